"""Taking polynomials apart: their scalar factors, and their outer products u v'."""

from functools import reduce

from proofs_checks.algebra.factoring import ScalarRing, coefficients
from proofs_checks.algebra.steps import Multiple, Step
from proofs_checks.algebra.words import scalar, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import ZERO
from proofs_checks.prover.methods.planning import Planner
from theory.language import ONE


def content(poly: Poly) -> tuple[Poly, Poly]:
    """s and A with poly = s A, where the coefficients of A have no common factor."""
    algebra, ring, parts = poly.algebra, ScalarRing(poly), coefficients(poly)
    if not ring.letters:
        return algebra.number(1), poly
    exact = {word: ring.exact(part) for word, part in parts.items()}
    common = reduce(lambda a, b: a.gcd(b), exact.values())
    rest = {m: c for word, value in exact.items() for m, c in ring.terms(value / common, word).items()}
    return Poly(algebra, ONE, ONE, ring.terms(common)), poly.like(rest)


def quotient(above: Poly, below: Poly) -> Poly | None:
    """Of two scalars, if it is a polynomial."""
    ring = ScalarRing(above, below)
    if not ring.letters:
        return above * pinv(below)
    whole, remainder = divmod(ring.exact(above), ring.exact(below))
    return None if remainder else above.like(ring.terms(whole))


def linear_factors(goal: Poly, letters: set[str]) -> dict[str, Poly]:
    """The coefficient of each of these letters, unless the goal is not linear in them."""
    found: dict[str, Poly] = {}
    for (scalars, _), c in goal.terms.items():
        letter = "".join(x for x in scalars if x in letters)
        if len(letter) > 1:
            return {}
        if letter:
            term = scalar(goal.algebra, scalars.replace(letter, "", 1)).scaled(c)
            found[letter] = found[letter] + term if letter in found else term
    return found


def has_outer_product(M: Poly) -> bool:
    return not M.is_scalar and any(len(M.algebra.pieces(word)) == 2 for _, word in M.terms)


def without_outer(planner: Planner, M: Poly) -> tuple[Poly, Poly, Step]:
    """D and U, and that M less (D - U) is zero. U holds the outer products, with normal columns."""
    algebra, logic = planner.algebra, planner.logic
    outer = {word: part for word, part in coefficients(M).items() if len(algebra.pieces(word)) == 2}
    D = M.like({(s, word): c for (s, word), c in M.terms.items() if word not in outer})
    context = planner.focused(M - D)
    context.meet(M - D)
    context.system.complete(0)
    terms: list[Multiple] = [(1, None, logic.given(ZERO, M.like({})), None)]
    for word, factor in outer.items():
        column, row = map(algebra.word, algebra.pieces(word))
        (left, first), (_, second) = map(context.system.to_normal, (column, row.T))
        terms += [(1, factor, first, row), (1, factor * left, logic.transposed(second), None)]
    equation = logic.combine(terms)
    for word, factor in coefficients(M - D - equation.poly).items():
        equation = logic.changed(
            equation, logic.times(algebra.word(word), context.system.to_normal(factor)[1])
        )
    return D, D + equation.poly - M, equation


def one_outer_product(U: Poly, b: Poly) -> tuple[Poly, Poly] | None:
    """s and K for which the terms of U that hold b b' are s K b b'K'."""
    algebra, letter = U.algebra, sole_letter(b)
    U = U.like({(s, word): c for (s, word), c in U.terms.items() if letter + algebra.mirror(letter) in word})
    pieces = {word: algebra.pieces(word) for word in coefficients(U)}
    row = next((second for first, second in pieces.values() if first == algebra.mirror(second)), None)
    if not row:
        return None
    column = {(s, pieces[word][0][:-1]): c for (s, word), c in U.terms.items() if pieces[word][1] == row}
    K = content(Poly(algebra, U.rows, b.rows, column))[1]
    product, word = K * b * (K * b).T, algebra.mirror(row) + row
    s = quotient(coefficients(U)[word], coefficients(product)[word])
    return (s, K) if s and s * product == U else None
