"""What follows in one line from a known order: multiples, congruences, their traces and strict forms."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters, proportion
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import name
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.methods.bounds import over, scaled_by
from proofs_checks.prover.methods.outer_products import linear_factors, quotient
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.sandwiches import sandwiched, summed_as
from theory.language import Relation, Shape, Term


def _proportion(planner: Planner, goal: Poly, form: Poly) -> tuple[Poly, Poly] | None:
    """r and s for which r times the goal may be s times the form."""
    one = planner.logic.one
    if planner.oracle.allows_zero(name(goal) - name(form)):
        return one, one
    if not goal.is_scalar:
        first, second = (coefficients(planner.normal(poly)[0]) for poly in (goal, form))
        word = min(first.keys() & second.keys(), key=lambda w: (len(first[w].terms), w), default=None)
        return None if word is None else (second[word], first[word])
    ratio = proportion(goal, form)
    return (one, one.scaled(ratio)) if ratio else None


def _as_multiple(planner: Planner, goal: Poly, step: Step, ratio: tuple[Poly, Poly]) -> Step | None:
    """What the step says, said of the goal, where r times the goal is s times its polynomial."""
    logic, (r, s) = planner.logic, ratio
    if not planner.oracle.allows_semidefinite(r):
        r, s = -r, -s
    signs = [planner.show(*need) for need in ((step.kind, s), (SEMIDEFINITE, r), (INVERTIBLE, r))]
    if not (signs[0] and signs[2]) or (step.kind == SEMIDEFINITE and not signs[1]):
        return None
    product = planner.restated(scaled_by(logic, signs[0], step), r * goal)
    return product and over(logic, product, signs[1], signs[2], goal)


def _outer_matrices(planner: Planner, F: Poly, goal: Poly) -> Iterator[Poly]:
    """Each Z for which the goal may be Z F Z', or its trace."""
    for Z in dict.fromkeys(
        [planner.algebra.identity(F.rows), *(x for A in planner.written for x in (A, A.T))]
    ):
        if (
            Z
            and Z.cols is F.rows
            and (goal.is_scalar or Z.rows is goal.rows)
            and len(Z.terms) <= limits.MEDIUM
        ):
            yield Z


def _seems_alike(planner: Planner, goal: Poly, F: Poly, Z: Poly) -> bool:
    """Asked of letters, so that nothing is multiplied out."""
    trace, G, form = planner.algebra.trace, name(goal), name(Z) * name(F) * name(Z).T
    planner.meter.spend(40)
    if goal.is_scalar:
        return planner.oracle.allows_zero(G - trace(form)) or len(Z.terms) == 1
    return planner.oracle.allows_zero(trace(G) * form - trace(form) * G)


def from_order(planner: Planner, kind: str, goal: Poly, F: Poly) -> Step | None:
    trace = planner.algebra.trace
    for Z in _outer_matrices(planner, F, goal):
        if not _seems_alike(planner, goal, F, Z):
            continue
        form = Z * F * Z.T
        if not form or not (ratio := _proportion(planner, goal, trace(form) if goal.is_scalar else form)):
            continue
        if goal.is_scalar and kind == INVERTIBLE:
            step = planner.use("definite_trace", A=F, Z=Z.T)
        elif (step := sandwiched(planner, kind, Z, F)) and goal.is_scalar:
            step = planner.logic.apply("trace", step)
        if step and (step := _as_multiple(planner, goal, step, ratio)):
            return step
    return None


def by_a_known_order(planner: Planner, kind: str, goal: Poly) -> Step | None:
    orders = [fact.poly for fact in reversed(planner.facts) if len(fact.poly.terms) > 1]
    if kind != ZERO:
        for F in orders[: limits.MOST_ORDERS]:
            if (
                (goal.is_scalar or not F.is_scalar)
                and (kind == SEMIDEFINITE or planner.plain.at_hand(INVERTIBLE, F))
                and (step := from_order(planner, kind, goal, F))
            ):
                return step
    return None


def compounds(*polys: Poly) -> set[str]:
    """The letters that are functions of something."""
    atoms = polys[0].algebra.atoms
    return {
        x for x in all_letters(polys) if atoms[x].kind not in (*UNKNOWNS, "transpose", "size", "injection")
    }


def _shared_terms(goal: Poly, F: Poly) -> Iterator[tuple[Poly, Poly]]:
    """The coefficients in F and in the goal of each word, or each function, that both hold linearly."""
    if not goal.is_scalar:
        own, other = coefficients(goal), coefficients(F)
        yield from ((other[word], own[word]) for word in sorted(own.keys() & other.keys(), key=len)[::-1])
        return
    for x in sorted(compounds(goal) & compounds(F), reverse=True):
        own, other = linear_factors(goal, {x}), linear_factors(F, {x})
        if own and other and goal.algebra.atoms[x].kind != "pinv":
            yield other[x], own[x]


def after_order(planner: Planner, kind: str, goal: Poly, fact: Step) -> Step | None:
    """r times the goal is s times the fact, and a rest from which some function has gone."""
    logic, oracle, F = planner.logic, planner.oracle, fact.poly
    if F.conforms(goal):
        for r, s in dict.fromkeys(_shared_terms(goal, F)):
            if ratio := quotient(s, r):
                r, s = logic.one, ratio
            elif not oracle.allows_semidefinite(r):
                r, s = -r, -s
            rest = r * goal - s * F
            planner.meter.spend(20 + len(rest.terms))
            if compounds(goal) <= compounds(rest) or not all(map(oracle.allows_semidefinite, (r, s, rest))):
                continue
            weight, sign, nonzero = (
                planner.show(*need) for need in ((SEMIDEFINITE, s), (SEMIDEFINITE, r), (INVERTIBLE, r))
            )
            if weight and sign and nonzero and (left := planner.show_zero_or_semidefinite(rest)):
                total = summed_as(planner, kind, left, logic.apply("scale", weight, fact))
                return total and over(logic, total, sign, nonzero, goal)
    return None


def by_transitivity(planner: Planner, kind: str, goal: Poly) -> Step | None:
    orders = [fact for fact in reversed(planner.facts) if len(fact.poly.terms) > 1]
    if kind == SEMIDEFINITE:
        for fact in orders[: limits.MOST_ORDERS]:
            if step := after_order(planner, kind, goal, fact):
                return step
    return None


def by_matrix_risk(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """An order between two mean squared errors, as the trace of that between their matrices."""
    translator = planner.logic.setting.translator
    if kind != ZERO:
        for fact in planner.logic.setting.link.conclusions:
            if isinstance(fact, Relation) and all(term.op == "MSE" for term in fact.operands):
                sizes = [term.args[0].shape.rows for term in fact.operands]
                if sizes[0] is sizes[1] and translator.judgements(fact)[0].poly == goal:
                    shape = Shape(sizes[0], sizes[0])
                    larger, smaller = (
                        translator.poly(Term("MSEM", x.args, None, shape)) for x in fact.operands
                    )
                    if (sign := planner.show(SEMIDEFINITE, larger - smaller)) and planner.show(
                        kind, sign.poly
                    ):
                        return from_order(planner, kind, goal, sign.poly)
    return None
