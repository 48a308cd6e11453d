"""Functions that keep an order, and the tangent of the determinant."""

from proofs_checks.algebra.factoring import by_word, coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, letters_of, sides, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.cancelling import inverse_by_factors
from proofs_checks.prover.methods.outer_products import linear_factors
from proofs_checks.prover.methods.planning import Planner

# For f(B) - f(A): the lemmas on A and B by which it is nonnegative, and not zero.
_LEMMAS = {
    "sqrt": {SEMIDEFINITE: "root_keeps_order", INVERTIBLE: "root_keeps_strict_order"},
    "det": {SEMIDEFINITE: "det_keeps_order", INVERTIBLE: "det_keeps_strict_order"},
    "lmax": {SEMIDEFINITE: "lmax_keeps_order"},
}


def inverted_sides(planner: Planner, M: Poly) -> tuple[Poly, Poly, Poly, Poly] | None:
    """A, B and their inverses, if M is B - A for single words, of which A is an inverse."""
    parts, atoms = by_word(M), planner.algebra.atoms
    if len(parts) != 2 or M.is_scalar:
        return None
    for B, A in ((parts[0], -parts[1]), (parts[1], -parts[0])):
        [word] = coefficients(A)
        if len(word) == 1 and atoms[word].kind == "pinv" and planner.oracle.allows_semidefinite(A):
            P, Q = (inverse_by_factors(planner, side) for side in (A, B))
            return (A, B, P, Q) if P and Q else None
    return None


def reversed_order(
    planner: Planner, kind: str, A: Poly, B: Poly, P: Poly, Q: Poly, *premises: Step
) -> Step | None:
    """That P - Q is semidefinite, or invertible, because B - A is. P and Q are the inverses of A and B."""
    title = "inverse_reverses_order" if kind == SEMIDEFINITE else "inverse_reverses_strict_order"
    return planner.use(title, *premises, A=A, B=B, P=P, Q=Q)


def by_monotone_function(planner: Planner, kind: str, goal: Poly) -> Step | None:
    larger, smaller = sides(goal)
    for function, lemmas in _LEMMAS.items():
        B, A = sole_atom(larger, function), sole_atom(smaller, function)
        if A and B and kind in lemmas and A.args[0].conforms(B.args[0]):
            return planner.use(lemmas[kind], A=A.args[0], B=B.args[0])
    return None


def by_inverting(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if kind == ZERO or not (found := inverted_sides(planner, goal)):
        return None
    Q, P, B, A = found
    return reversed_order(planner, kind, A, B, P, Q)


def by_both_signs(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """abs(t) <= r and t^2 <= r^2, from t <= r and -t <= r."""
    if kind != SEMIDEFINITE or not goal.is_scalar:
        return None
    planner = planner.holding(planner.theorems, by_both_signs)
    for (t,) in planner.written.all_parts("abs"):
        if len((r := goal + sqrt(t * t)).terms) < len(goal.terms):
            return planner.use("abs_within", t=t, r=r)
    for (t,) in planner.written.all_parts("power"):
        if not t.is_scalar or len(t.terms) < 2:
            continue
        own = all_letters([t]) - all_letters([q := goal + t * t])
        if any(planner.algebra.atoms[x].kind in ("eig", "lmax") for x in own):
            return planner.use("square_within", t=t, q=q)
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
