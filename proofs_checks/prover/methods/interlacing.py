"""The order of eigenvalues, by the principle of Courant and Fischer.

The j-th eigenvalue t of A has A <= t I + P, with P of rank below j, and A >= t I - N, with N of rank at most
n - j. Such bounds add up and can be compressed. If the ranks come to less than the size, some vector is blind
to all of them, and an inequality between the matrices gives one between their eigenvalues.
"""

from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, halves, letters_of, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eig, lmax, rank, sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.bounds import definite_sum
from proofs_checks.prover.methods.frames import of_largest
from proofs_checks.prover.methods.outer_products import linear_factors
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rational_signs import by_rational_sign
from proofs_checks.prover.tactics.eigenvalues import HALF, eigenvalues_in


class Slack(NamedTuple):
    """`order` says that 2 (t I - A) + R, or 2 (A - t I) + R, is semidefinite. `low_rank` bounds its rank."""

    R: Poly
    order: Step
    low_rank: Step

    @property
    def most(self) -> Poly:
        return self.low_rank.poly + rank(self.R)


def slack(planner: Planner, A: Poly, unit: Poly, value: Poly, sign: int) -> Slack:
    """For sign (t I - A), where t is the eigenvalue at this place."""
    logic = planner.logic
    M = (A + A.T).scaled(HALF) - value * planner.algebra.identity(A.rows)
    count = logic.apply("eigenvalue_order_theorem", A, unit, 0 if sign > 0 else 1)
    order = logic.law("below_its_positive_part", M=M.scaled(sign))[-1]
    return Slack(sqrt(M * M) + M.scaled(sign), order, count)


def _above_largest(planner: Planner, A: Poly) -> Slack | None:
    """For lmax(A) I - A, which needs nothing."""
    logic, bound = planner.logic, planner.use("largest_eigenvalue", A=A)
    low_rank = logic.law("rank_of_zero", R=A - A)[-1]
    return Slack(A - A, logic.add([bound, bound]), low_rank) if bound else None


def _below_largest(planner: Planner, A: Poly, value: Poly) -> Slack | None:
    """For A - lmax(A) I, which is made up by a singular matrix."""
    R = (value * planner.algebra.identity(A.rows) - A).scaled(2)
    if not (frame := of_largest(planner, A)):
        return None
    premises = (frame.rules.to_normal(poly)[1] for poly in (R * frame.v, frame.v.T * frame.v))
    count = planner.logic.law("rank_with_null_vector", *premises, R=R, v=frame.v)[-1]
    return Slack(R, planner.logic.given(SEMIDEFINITE, R - R), count)


def _compression(A: Poly, small: Poly) -> Poly | None:
    """Z, with orthonormal columns if all is well, that takes a matrix to the size and basis of another."""
    algebra = A.algebra
    ends = dict.fromkeys(word[k:] for _, word in small.terms for k in reversed(range(len(word))))
    fitting = [Z for Z in (*map(algebra.word, ends), *halves(A)) if Z.rows is A.rows and Z.cols is small.rows]
    plain = algebra.identity(A.rows) if A.rows is small.rows else next(iter(fitting), None)
    return next((Z for Z in fitting if Z.T * A * Z in (small, -small)), plain)


def compressed(planner: Planner, part: Slack, weight: Step, Z: Poly) -> Slack:
    logic = planner.logic
    order = logic.apply("scale", weight, logic.apply("sandwich", part.order, Z))
    count = logic.law("rank_of_compression", part.low_rank, R=part.R, Z=Z, s=weight.poly, r=part.most)[-1]
    return Slack(weight.poly * Z.T * part.R * Z, order, count)


def added(planner: Planner, first: Slack, second: Slack) -> Slack:
    logic = planner.logic
    summed = logic.law("rank_of_sum", A=first.R, B=second.R)[-1]
    count = logic.add([first.low_rank, second.low_rank, summed])
    return Slack(first.R + second.R, logic.add([first.order, second.order]), count)


def _has_room(planner: Planner, room: Poly, values: list[tuple[Poly, Poly]]) -> Step | None:
    """That a count of places is nonnegative. Each place lies between 1 and its size."""
    if not planner.oracle.allows_semidefinite(room):
        return None
    logic, atoms = planner.logic, planner.algebra.atoms
    facts = [fact for fact in planner.facts if fact.poly.is_scalar]
    for fact in list(facts):
        nonzero = planner.plain.at_hand(INVERTIBLE, fact.poly)
        if nonzero and "place" in {atoms[x].kind for x in letters_of(fact.poly)}:
            facts.append(logic.apply("whole", fact, nonzero))
    for A, unit in values:
        for sign in (1, -1):
            part = slack(planner, A, unit, unit.T * eig(A), sign)
            facts.append(logic.add([part.low_rank, logic.law("rank_is_nonnegative", A=part.R)[-1]]))
    if step := by_rational_sign(planner.plain, SEMIDEFINITE, room, facts):
        return step
    counts = [fact for fact in facts if "rank" not in {atoms[x].kind for x in letters_of(fact.poly)}]
    return planner.by_tactics(SEMIDEFINITE, room, 1, counts)


def concluded(planner: Planner, kind: str, goal: Poly, total: Slack) -> Step | None:
    """The gap that is left between the matrices is semidefinite, or else of a low rank."""
    logic, identity = planner.logic, planner.algebra.identity(total.R.rows)
    gap = (goal * identity).scaled(2) + total.R - total.order.poly
    if sign := planner.show(SEMIDEFINITE, gap):
        order = logic.add([total.order, sign])
    else:
        count = logic.given(SEMIDEFINITE, goal - goal)
        total = added(planner, total, Slack(-gap, logic.given(SEMIDEFINITE, gap - gap), count))
        order = total.order
    room = planner.algebra.count(identity.rows) - logic.one - total.most
    if not (enough := _has_room(planner, room, list(eigenvalues_in(goal).values()))):
        return None
    count = logic.add([total.low_rank, enough])
    if kind == SEMIDEFINITE:
        return logic.law("blind_to_a_low_rank", order, count, R=total.R, s=goal)[-1]
    if not sign or not (nonzero := planner.show(INVERTIBLE, gap)):
        return None
    definite = definite_sum(logic, sign, nonzero, total.order)
    return logic.law("lifted_from_a_low_rank", definite, count, R=total.R, s=goal)[-1]


def _positive(planner: Planner, kind: str, goal: Poly) -> Step | None:
    algebra, values = planner.algebra, eigenvalues_in(goal)
    largest = {x: atom.args[0] for x in letters_of(goal) if (atom := sole_atom(algebra.word(x), "lmax"))}
    matrices = {x: A for x, (A, _) in values.items()} | largest
    factors = linear_factors(goal, set(matrices)) or linear_factors(goal, set(values))
    used = sorted(
        (matrices[letter] for letter in factors), key=lambda A: (bool(halves(A)), -len(all_letters([A])))
    )
    small = next((B for B in used if all(_compression(A, B) for A in used)), None)
    total = None
    for letter, factor in factors.items():
        A, value = matrices[letter], algebra.word(letter)
        sign = 1 if planner.oracle.allows_semidefinite(factor) else -1
        if letter in values:
            part: Slack | None = slack(planner, A, values[letter][1], value, sign)
        else:
            part = _above_largest(planner, A) if sign > 0 else _below_largest(planner, A, value)
        Z = small and _compression(A, small)
        if Z and letters_of(factor) and planner.oracle.allows_zero(factor - lmax((Z.T * Z).scaled(sign))):
            factor = algebra.number(sign)  # Ostrowski's theorem: the congruence itself scales by that much
        if not part or not Z or not (weight := planner.show(SEMIDEFINITE, factor.scaled(sign))):
            return None
        part = compressed(planner, part, weight, Z)
        total = added(planner, total, part) if total else part
    return total and concluded(planner, kind, goal, total)


def by_interlacing(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """A goal that is linear in eigenvalues."""
    largest = [x for x in letters_of(goal) if planner.algebra.atoms[x].kind == "lmax"]
    if not goal.is_scalar or not (eigenvalues_in(goal) or largest):
        return None
    if kind != ZERO:
        return _positive(planner, kind, goal)
    above = _positive(planner, SEMIDEFINITE, goal)
    below = above and _positive(planner, SEMIDEFINITE, -goal)
    return above and below and planner.logic.law("order_is_antisymmetric", above, below, A=goal)[0]
