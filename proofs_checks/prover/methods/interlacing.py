"""The order of eigenvalues, by the principle of Courant and Fischer.

The j-th eigenvalue t of A has A <= t I + P, with P of rank below j, and A >= t I - N, with N of rank at most
n - j. Such bounds add up and can be compressed. If the ranks come to less than the size, some vector is blind
to all of them, and an inequality between the matrices gives one between their eigenvalues.
"""

from collections.abc import Iterator
from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, scalar
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import rank, sqrt
from proofs_checks.kernel.indices import is_unit
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from proofs_checks.prover.methods.frames import HALF, is_eigenvalue
from proofs_checks.prover.methods.planning import Planner


class Slack(NamedTuple):
    """`order` says that some matrix plus R is semidefinite, and `count` that a number less rank(R) is."""

    R: Poly
    order: Step
    count: Step

    @property
    def most(self) -> Poly:
        return self.count.poly + rank(self.R)


def eigenvalues_in(poly: Poly) -> dict[str, tuple[Poly, Poly]]:
    """The letters that are one eigenvalue, each with its matrix and its column of the identity."""
    algebra, found = poly.algebra, {}
    for letter in sorted(all_letters([poly])):
        kind, args, _, _ = algebra.atoms[letter]
        if kind == "tr" and is_eigenvalue(poly, args[0]):
            word = args[0] if algebra.atoms[args[0][-1]].kind == "eig" else algebra.mirror(args[0])
            if is_unit(unit := algebra.word(word[:-1]).T):
                found[letter] = algebra.atoms[word[-1]].args[0], unit
    return found


def _slack(planner: Planner, A: Poly, unit: Poly, value: Poly, sign: int) -> Slack | None:
    """For sign (t I - A), where t is the eigenvalue at this place."""
    logic = planner.logic
    M = (A + A.T).scaled(HALF) - value * planner.algebra.identity(A.rows)
    count = logic.apply("eigenvalue_order_theorem", A, unit, 0 if sign > 0 else 1)
    order = logic.law("below_its_positive_part", M=M.scaled(sign))[-1]
    return Slack(sqrt(M * M) + M.scaled(sign), order, count)


def _compressions(planner: Planner, A: Poly, small: Poly) -> Iterator[Poly]:
    """Matrices with orthonormal columns that may take a larger matrix to the size of a smaller one."""
    algebra = planner.algebra
    if A.rows is small.rows:
        yield algebra.identity(A.rows)
        return
    for end in dict.fromkeys(word[k:] for _, word in small.terms for k in reversed(range(len(word)))):
        if (Z := algebra.word(end)).rows is A.rows:
            yield Z


def _terms(goal: Poly, letters: set[str]) -> dict[str, Poly] | None:
    """The coefficient of each of these letters and, under "", the rest, if the goal is linear in them."""
    found = {"": goal.like({})}
    for (scalars, _), c in goal.terms.items():
        letter = "".join(x for x in scalars if x in letters)
        if len(letter) > 1:
            return None
        found[letter] = found.get(letter, goal.like({})) + scalar(
            goal.algebra, scalars.replace(letter, "", 1)
        ).scaled(c)
    return found


def _added(planner: Planner, total: Slack | None, part: Slack, weight: Step, Z: Poly) -> Slack:
    logic = planner.logic
    order = logic.apply("scale", weight, logic.apply("sandwich", part.order, Z))
    count = logic.law("rank_of_compression", part.count, R=part.R, Z=Z, s=weight.poly, r=part.most)[-1]
    R = weight.poly * Z.T * part.R * Z
    if total is None:
        return Slack(R, order, count)
    summed = logic.law("rank_of_sum", A=total.R, B=R)[-1]
    return Slack(total.R + R, logic.add([total.order, order]), logic.add([total.count, count, summed]))


def _remainder(planner: Planner, total: Slack, gap: Poly) -> Slack | None:
    """With the gap between the matrices added, which is semidefinite or else of a low rank."""
    logic = planner.logic
    if sign := planner.show(SEMIDEFINITE, gap):
        return total._replace(order=logic.add([total.order, sign]))
    if not (count := planner.show(SEMIDEFINITE, logic.one - rank(-gap))):
        return None
    summed = logic.law("rank_of_sum", A=total.R, B=-gap)[-1]
    return Slack(total.R - gap, total.order, logic.add([total.count, count, summed]))


def _nonnegative(planner: Planner, goal: Poly, margin: Poly | None = None) -> Step | None:
    logic, algebra, values = planner.logic, planner.algebra, eigenvalues_in(goal)
    if not (terms := _terms(goal, set(values))) or len(terms) < 2:
        return None
    matrices = [values[letter][0] for letter in terms if letter]
    small = next((B for B in matrices if all(any(_compressions(planner, A, B)) for A in matrices)), None)
    total = None
    for letter, factor in terms.items() if small else ():
        if letter:
            (A, unit), sign = values[letter], 1 if planner.oracle.allows_semidefinite(factor) else -1
            weight = planner.show(SEMIDEFINITE, factor.scaled(sign))
            if not weight or not (part := _slack(planner, A, unit, algebra.word(letter), sign)):
                return None
            total = _added(planner, total, part, weight, next(_compressions(planner, A, small)))
    if total is None:
        return None
    identity = algebra.identity(total.R.rows)
    if not (total := _remainder(planner, total, (goal * identity).scaled(2) + total.R - total.order.poly)):
        return None
    room = planner.show(SEMIDEFINITE, algebra.count(identity.rows) - logic.one - total.most)
    if not room:
        return None
    return logic.law("blind_to_a_low_rank", total.order, logic.add([total.count, room]), R=total.R, s=goal)[
        -1
    ]


def by_interlacing(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """A goal that is linear in eigenvalues."""
    if not goal.is_scalar or not eigenvalues_in(goal):
        return None
    if kind == INVERTIBLE:
        return None
    above = _nonnegative(planner, goal)
    if kind == SEMIDEFINITE or not above:
        return above
    below = _nonnegative(planner, -goal)
    return below and planner.logic.law("order_is_antisymmetric", above, below, A=goal)[0]
