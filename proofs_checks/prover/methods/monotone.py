"""Functions that keep an order, and the tangent of the determinant."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, sides, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from proofs_checks.prover.methods.outer_products import linear_factors
from proofs_checks.prover.methods.planning import Planner

# For f(B) - f(A): the lemmas on A and B by which it is nonnegative, and not zero.
_LEMMAS = {
    "sqrt": {SEMIDEFINITE: "root_keeps_order", INVERTIBLE: "root_keeps_strict_order"},
    "det": {SEMIDEFINITE: "det_keeps_order", INVERTIBLE: "det_keeps_strict_order"},
    "lmax": {SEMIDEFINITE: "lmax_keeps_order"},
}


def by_monotone_function(planner: Planner, kind: str, goal: Poly) -> Step | None:
    larger, smaller = sides(goal)
    for function, lemmas in _LEMMAS.items():
        B, A = sole_atom(larger, function), sole_atom(smaller, function)
        if A and B and kind in lemmas and A.args[0].conforms(B.args[0]):
            return planner.use(lemmas[kind], A=A.args[0], B=B.args[0])
    return None


def by_tangent_of_determinant(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Each determinant that is added is bounded by its tangent at the one that is subtracted."""
    logic, atoms = planner.logic, planner.algebra.atoms
    factors = linear_factors(goal, {x for x in letters_of(goal) if atoms[x].kind == "det"})
    if kind != SEMIDEFINITE or len(factors) < 3:
        return None
    below = [x for x, factor in factors.items() if not planner.oracle.allows_semidefinite(factor)]
    if len(below) != 1:
        return None
    B, parts = atoms[below[0]].args[0], []
    for letter in [x for x in factors if x not in below]:
        A = atoms[letter].args[0]
        weight = planner.show(SEMIDEFINITE, factors[letter])
        if not weight or not A.conforms(B) or not (tangent := planner.use("det_above_tangent", A=A, B=B)):
            return None
        parts.append(logic.apply("scale", weight, tangent))
    rest = planner.show(SEMIDEFINITE, goal - logic.add(parts).poly)
    return rest and logic.add([*parts, rest])
