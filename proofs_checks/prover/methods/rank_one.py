"""Farebrother's lemma: for a definite G, c b b' <= t G just when c b'G^-1 b <= t.

A difference of two matrix risks is D - K b b'K'. It is factored as K (t G - c b b') K' before anything is
multiplied out, and what is left to prove then no longer holds the vector b.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters, letters_of, scalar
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.bounds import definite_sum, over
from proofs_checks.prover.methods.cancelling import inverse_of, left_inverse
from proofs_checks.prover.methods.outer_products import (
    content,
    has_outer_product,
    one_outer_product,
    quotient,
    without_outer,
)
from proofs_checks.prover.methods.planning import Planner
from theory.language import ONE, Size


class Ellipsoid(NamedTuple):
    """The scalar t - c b'H b, where H is the inverse of G."""

    t: Poly
    c: Poly
    b: Poly
    H: Poly
    G: Poly

    @property
    def matrix(self) -> Poly:
        return self.t * self.G - self.c * self.b * self.b.T


def _columns(planner: Planner) -> list[Poly]:
    written = (x for A in planner.written for x in (A, A.T))
    return list(dict.fromkeys(x for x in written if x.cols is ONE and not x.is_scalar))


def _vector_in(b: Poly) -> Poly | None:
    """A vector that the column holds just once, as a term of its own, such as r in R beta - r."""
    for (scalars, word), c in b.terms.items():
        alone = not scalars and abs(c) == 1 and len(word) == 1 and b.algebra.atoms[word].kind in UNKNOWNS
        if alone and word not in all_letters([b - b.like({("", word): c})]):
            return b.algebra.word(word)
    return None


def _in_variable(planner: Planner, s: Poly, letter: str) -> Ellipsoid | None:
    """The scalar as a quadratic form in one vector."""
    algebra, b = planner.algebra, planner.algebra.word(letter)
    forms = b * b.T - b * b.T
    for (scalars, _), c in s.terms.items():
        for x in scalars:
            kind, args, _, _ = algebra.atoms[x]
            if kind == "tr" and args[0][0] + args[0][-1] == algebra.mirror(letter) + letter:
                middle = algebra.word(args[0][1:-1], b.rows)
                forms -= (scalar(algebra, scalars.replace(x, "", 1)) * (middle + middle.T)).scaled(c / 2)
                break
    if not forms or letter in all_letters([forms]):
        return None
    shifted = [x for x in _columns(planner) if x.conforms(b) and _vector_in(x) and letter in letters_of(x)]
    b = next((x for x in (b, *shifted) if letter not in all_letters([s + x.T * forms * x])), b)
    if letter in all_letters([t := s + b.T * forms * b]):
        return None
    c, H = content(forms)
    if not planner.oracle.allows_semidefinite(H):
        c, H = -c, -H
    G = inverse_of(planner, H)
    return Ellipsoid(t, c, b, H, G) if G else None


def _as_written(planner: Planner, s: Poly) -> Iterator[Ellipsoid]:
    """The scalar as a form of an inverse in a column that the author wrote."""
    algebra = planner.algebra
    for letter in reversed(letters_of(s)):
        kind, args, rows, cols = algebra.atoms[letter]
        if kind == "pinv" and rows is cols and rows is not ONE:
            H = algebra.word(letter)
            holding = s.like({m: c for m, c in s.terms.items() if letter in letters_of(s.like({m: c}))})
            for b in _columns(planner):
                c = quotient(-holding, b.T * H * b) if b.rows is rows and len(b.terms) > 1 else None
                if c and letter not in letters_of(c):
                    yield Ellipsoid(s - holding, c, b, H, args[0])


def _readings(planner: Planner, s: Poly) -> Iterator[Ellipsoid]:
    atoms = planner.algebra.atoms
    if s.is_scalar and len(s.terms) > 1:
        if len(s.terms) > 2:
            yield from (form for form in _as_written(planner, s) if not _vector_in(form.b))
        for letter in letters_of(s):
            kind, _, rows, cols = atoms[letter]
            if (
                kind in UNKNOWNS
                and cols is ONE
                and rows is not ONE
                and (found := _in_variable(planner, s, letter))
            ):
                yield found


def _as_matrix(planner: Planner, fact: Step, form: Ellipsoid) -> tuple[Step, Step | None] | None:
    """That t G - c b b' is semidefinite, and that it is invertible if the fact is strict."""
    values, strict = form._asdict(), planner.plain.at_hand(INVERTIBLE, fact.poly)
    if not (sign := planner.use("inside_ellipsoid", fact, **values)):
        return None
    return sign, strict and planner.use("strictly_inside_ellipsoid", fact, strict, **values)


def ellipsoids(planner: Planner, size: Size, goal: Poly) -> Iterator[tuple[Step, Step | None]]:
    """The scalar hypotheses on a vector of this size, as orders between matrices."""
    for fact in planner.facts:
        if fact.poly == goal:
            continue
        for form in _readings(planner, fact.poly):
            if form.b.rows is size and (found := _as_matrix(planner, fact, form)):
                yield found


def _factorisations(planner: Planner, M: Poly, form: Ellipsoid) -> Iterator[tuple[Poly, Poly, Poly, Step]]:
    """r, s, K and an equation, by which r M less s K (t G - c b b') K' is free of b b'."""
    one, N = planner.logic.one, form.matrix
    if not (vector := _vector_in(form.b)):
        for r, s in dict.fromkeys([(one, one), (form.t, one), (form.c, one)]):
            if M.conforms(N):
                yield r, s, planner.algebra.identity(M.rows), planner.logic.given(ZERO, M.like({}))
        return
    _, U, equation = without_outer(planner, M)
    if U and (found := one_outer_product(U, vector)):
        ratio = quotient(found[0], form.c)
        yield (one, ratio, found[1], equation) if ratio else (form.c, *found, equation)


def _signs(planner: Planner, s: Poly) -> tuple[Step, Step] | None:
    sign, nonzero = planner.show(SEMIDEFINITE, s), planner.show(INVERTIBLE, s)
    return (sign, nonzero) if sign and nonzero else None


def _matrix_from_scalar(planner: Planner, kind: str, M: Poly, fact: Step, form: Ellipsoid) -> Step | None:
    logic = planner.logic
    for r, s, K, equation in _factorisations(planner, M, form):
        gap = r * (M - equation.poly) - s * K * form.matrix * K.T
        if not planner.oracle.allows_semidefinite(gap) or not (inside := _as_matrix(planner, fact, form)):
            continue
        rest = planner.show_zero_or_semidefinite(gap)
        if not rest or not (scale := _signs(planner, r)) or not (weight := planner.show(SEMIDEFINITE, s)):
            continue
        part = logic.apply("scale", weight, logic.apply("sandwich", inside[0], K.T))
        if kind == SEMIDEFINITE:
            total = logic.add([part, rest])
        elif nonzero := planner.show(INVERTIBLE, gap):
            total = definite_sum(logic, rest, nonzero, part)
        elif (
            inside[1]
            and (nonzero := planner.show(INVERTIBLE, s))
            and (full := planner.show(INVERTIBLE, K) if K.is_square else None)
        ):
            factors = nonzero, full, inside[1], logic.invertible_transpose(full)
            total = definite_sum(logic, part, reduce(logic.invertible_product, factors), rest)
        else:
            continue
        return over(logic, logic.changed(total, logic.times(r, equation)), *scale, M)
    return None


def _scalar_from_matrix(planner: Planner, kind: str, fact: Step, form: Ellipsoid) -> Step | None:
    logic, M, N = planner.logic, fact.poly, form.matrix
    for r, s, K, equation in _factorisations(planner, M, form):
        gap = s * K * N * K.T - r * (M - equation.poly)
        if not planner.oracle.allows_semidefinite(gap) or not (undoing := left_inverse(planner, K)):
            continue
        rest = planner.show_zero_or_semidefinite(gap)
        if not rest or not (scale := _signs(planner, s)) or not (weight := planner.show(SEMIDEFINITE, r)):
            continue
        L, product = undoing
        back = logic.combine([(-1, s, product, N * K.T * L.T), (-1, s * N, logic.transposed(product), None)])
        change = logic.times(-r, equation)
        part = logic.changed(logic.apply("scale", weight, fact), change)
        whole = logic.add([part, rest])
        sign = over(logic, logic.changed(logic.apply("sandwich", whole, L.T), back), *scale, N)
        if kind == SEMIDEFINITE:
            return planner.use("ellipsoid_from_order", sign, **form._asdict())
        if (strict := planner.plain.at_hand(INVERTIBLE, M)) and (factor := planner.show(INVERTIBLE, r)):
            definite = definite_sum(
                logic, part, logic.changed(logic.invertible_product(factor, strict), change), rest
            )
            values = {"A": whole.poly, "Z": L.T, "K": K.T}
            compressed = logic.law(
                "definite_compression", whole, definite, logic.transposed(product), **values
            )[-1]
            nonzero = over(logic, logic.changed(compressed, back), *scale, N)
            return planner.use("ellipsoid_from_strict_order", sign, nonzero, **form._asdict())
    return None


def by_farebrother(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if kind == ZERO:
        return None
    for fact in planner.facts:
        if has_outer_product(goal):
            for form in _readings(planner, fact.poly):
                if step := _matrix_from_scalar(planner, kind, goal, fact, form):
                    return step
        elif has_outer_product(fact.poly):
            for form in _readings(planner, goal):
                if step := _scalar_from_matrix(planner, kind, fact, form):
                    return step
    return None
