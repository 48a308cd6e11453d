"""A hypothesis is taken apart as a goal would be: F N F' >= 0 gives N >= 0, where F can be undone."""

from collections.abc import Iterator
from itertools import product

from proofs_checks.algebra.factoring import by_word
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, proportion, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.bounds import over
from proofs_checks.prover.methods.cancelling import left_inverse
from proofs_checks.prover.methods.monotone import inverted_sides, reversed_order
from proofs_checks.prover.methods.outer_products import content, has_outer_product
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.sandwiches import Factoring, cleared_inverses, outer_factors

Said = list[Step]  # of one matrix: that it is zero or semidefinite, and then perhaps that it is invertible


def _changed(planner: Planner, said: Said, equation: Step) -> Said:
    """Of the matrix less the polynomial of the equation."""
    return [planner.logic.changed(step, planner.logic.scaled(equation, -1)) for step in said]


def _without_scalar(planner: Planner, said: Said) -> Iterator[Said]:
    s, A = content(said[0].poly)
    if s == planner.logic.one:
        return
    for sign in (1, -1):
        weight = planner.show(SEMIDEFINITE, s.scaled(sign))
        if weight and (nonzero := planner.show(INVERTIBLE, weight.poly)):
            yield [over(planner.logic, step, weight, nonzero, A.scaled(sign)) for step in said]


def _inverted(planner: Planner, said: Said) -> Iterator[Said]:
    logic, M = planner.logic, said[0].poly
    if said[0].kind == ZERO:
        parts = by_word(M)
        if len(parts) == 2 and all(sole_atom(A, "pinv") or sole_atom(-A, "pinv") for A in parts):
            yield [logic.substituted("pinv", parts[0], said[0])]
    elif (found := inverted_sides(planner, M)) and all(_holds_inverse(side) for side in found[:2]):
        steps = [reversed_order(planner, step.kind, *found, *said) for step in said]
        if all(steps):
            yield list(filter(None, steps))


def _holds_inverse(M: Poly) -> bool:
    atoms = [M.algebra.atoms[x] for x in letters_of(M)]
    return any(atom.kind == "pinv" and not atom.args[0].is_scalar for atom in atoms)


def _inner(planner: Planner, said: Said, factorings: Iterator[Factoring]) -> Iterator[Said]:
    logic = planner.logic
    for F, N, equation in factorings:
        if undoing := left_inverse(planner, F):
            (L, undone), (first, *strict) = undoing, _changed(planner, said, equation)
            if first.kind == ZERO:
                steps = [logic.times(L, first, L.T)]
            else:
                steps = [logic.apply("sandwich", first, L.T)]
            for nonzero in strict:
                premises = first, nonzero, logic.transposed(undone)
                steps.append(logic.law("definite_compression", *premises, A=first.poly, Z=L.T, K=F.T)[-1])
            back = logic.combine([(1, None, undone, N * F.T * L.T), (1, N, logic.transposed(undone), None)])
            yield _changed(planner, steps, back)


def _normal(planner: Planner, said: Said) -> Iterator[Said]:
    rest, change = planner.normal(said[0].poly)
    if len(rest.terms) <= len(said[0].poly.terms):
        yield _changed(planner, said, change)


def _simpler(planner: Planner, said: Said) -> Iterator[Said]:
    yield from _without_scalar(planner, said)
    yield from _inverted(planner, said)
    yield from _inner(planner, said, outer_factors(planner, said[0].poly))
    yield from _normal(planner, said)
    yield from _inner(planner, said, cleared_inverses(planner, said[0].poly))


def _simplified(planner: Planner, said: Said) -> Iterator[Said]:
    """Each form is simpler than the last."""
    seen = {said[0].poly}
    for _ in range(limits.MOST_SIMPLIFICATIONS):
        new = (form for form in _simpler(planner, said) if form[0].poly and form[0].poly not in seen)
        if not (said := next(new, [])):
            return
        seen.add(said[0].poly)
        yield said


def _as_square(planner: Planner, equation: Step, goal: Poly) -> Step | None:
    """The goal Z = 0, where the equation says Z'W Z = 0 for a definite W."""
    logic, M = planner.logic, equation.poly
    weights = [step.poly for step in planner.theorems if step.kind == INVERTIBLE and not step.poly.is_scalar]
    for W, Z in product([*weights, *map(pinv, weights)], dict.fromkeys((goal, goal.T))):
        if W.cols is not Z.rows or Z.cols is not M.cols or len(W.terms) > limits.MEDIUM:
            continue
        form = Z.T * W * Z
        context = planner.focused(M, form)
        context.meet(M - form)
        if ratio := proportion(context.normal(form), context.normal(M)):
            zero = planner.restated(logic.scaled(equation, ratio), form)
            found = zero and planner.use("definite_form_vanishes", zero, W=W, Z=Z)
            return found if not found or Z == goal else logic.transposed(found)
    return None


def by_a_simpler_hypothesis(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if planner.is_nested:
        return None
    for stated in planner.theorems:
        M = stated.poly
        if stated.kind == INVERTIBLE or not M.is_square or M.is_scalar or len(M.terms) < 2:
            continue
        if not _holds_inverse(M) or (has_outer_product(M) and goal.is_scalar):
            continue
        others = planner.holding([step for step in planner.theorems if step.poly != M])
        if kind == stated.kind == ZERO and (step := _as_square(others, stated, goal)):
            return step
        said = [stated, *filter(None, [planner.plain.at_hand(INVERTIBLE, M)])]
        forms = []
        for form in _simplified(others, said):
            if found := next((step for step in form if step.judgement == (kind, goal)), None):
                return found
            forms.append(form)
        if forms:
            simpler = others.holding([*others.theorems, *forms[-1]], by_a_simpler_hypothesis)
            if step := simpler.show(kind, goal):
                return step
    return None
