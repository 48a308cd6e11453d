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
    """Each determinant, or its logarithm, that is added is bounded by its tangent at the one subtracted."""
    logic, algebra = planner.logic, planner.algebra
    plain = {x: atom.args[0] for x in letters_of(goal) if (atom := sole_atom(algebra.word(x), "det"))}
    logs = {x: atom.args[0] for x in letters_of(goal) if (atom := sole_atom(algebra.word(x), "log"))}
    matrices = plain or {x: atom.args[0] for x, s in logs.items() if (atom := sole_atom(s, "det"))}
    factors = linear_factors(goal, set(matrices))
    if kind != SEMIDEFINITE or len(factors) < 3:
        return None
    below = [x for x, factor in factors.items() if not planner.oracle.allows_semidefinite(factor)]
    if len(below) != 1:
        return None
    title, A, parts = "det_above_tangent" if plain else "log_determinant_inequality", matrices[below[0]], []
    for letter in [x for x in factors if x not in below]:
        weight, B = planner.show(SEMIDEFINITE, factors[letter]), matrices[letter]
        if not weight or not A.conforms(B) or not (tangent := planner.use(title, A=A, B=B)):
            return None
        parts.append(logic.apply("scale", weight, tangent))
    rest = planner.show(SEMIDEFINITE, goal - logic.add(parts).poly)
    return rest and logic.add([*parts, rest])
