"""Scalars that are positive by their form: what logarithms, roots and real powers are taken of."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import cuts, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from proofs_checks.prover.context import Context
from theory.language import ONE, Size


class Positive(NamedTuple):
    nonnegative: Step
    nonzero: Step

    @property
    def poly(self) -> Poly:
        return self.nonzero.poly


def meet_exp(context: Context, letter: str) -> None:
    context.learn(*context.use("exp_is_positive", s=context.algebra.atoms[letter].args[0]))


def meet_pi(context: Context, letter: str) -> None:
    context.learn(*context.use("pi_is_positive"))


def kept(context: Context, found: Positive) -> Positive:
    for step in found:
        context.known.setdefault(step.judgement, step)
    return found


def product_of(context: Context, factors: Sequence[Positive]) -> Positive:
    logic = context.logic

    def times(a: Positive, b: Positive) -> Positive:
        return Positive(logic.apply("scale", a[0], b[0]), logic.invertible_product(a[1], b[1]))

    one = Positive(logic.identity(ONE), logic.given(INVERTIBLE, logic.one))
    return kept(context, reduce(times, factors) if factors else one)


def _reciprocal(context: Context, G: Poly, level: int, s: Poly) -> Positive | None:
    if not (base := positive(context, s, level)):
        return None
    logic = context.logic
    right, left = logic.inverse(base.nonzero)
    sign = logic.changed(logic.apply("sandwich", base.nonnegative, G), logic.times(-G, right))
    return Positive(sign, logic.invertible_by(left, G, s))


def _root(context: Context, root: Poly, level: int, s: Poly) -> Positive | None:
    if not (base := positive(context, s, level)):
        return None
    logic = context.logic
    sign, square = logic.law("root", base.nonnegative, A=s)
    context.learn(sign, square)
    return Positive(sign, logic.invertible_factor(logic.changed(base.nonzero, square), root))


def _power(context: Context, _: Poly, level: int, s: Poly, k: Size) -> Positive | None:
    if not context.algebra.at_least(k, 0) or not (base := positive(context, s, level)):
        return None
    return Positive(*context.logic.law("log_of_power", *base, s=s, k=k + ONE)[:2])


def _determinant(context: Context, value: Poly, level: int, M: Poly) -> Positive | None:
    """That of a definite matrix, or of a product whose factors have positive ones."""
    logic = context.logic
    is_symmetric = not context.normal(M - M.T)
    if (
        is_symmetric
        and (sign := context.semidefinite(M, level))
        and (invertible := context.invertible(M, level))
    ):
        found = logic.using("det_is_nonnegative", lambda _: sign, {"A": M})
        nonzero = logic.using("det_is_nonzero", lambda _: invertible, {"A": M})
        return Positive(found[0], nonzero[0]) if found and nonzero else None
    for A, B in cuts(M):
        if (
            A.conforms(B)
            and (a := positive(context, det(A), level))
            and (b := positive(context, det(B), level))
        ):
            [split] = logic.law("det_of_product", A=A, B=B)
            return Positive(*(logic.changed(step, split) for step in product_of(context, [a, b])))
    return None


_BY_KIND = {"pinv": _reciprocal, "sqrt": _root, "power": _power, "det": _determinant}


def _by_form(context: Context, s: Poly, level: int) -> Positive | None:
    algebra = context.algebra
    if not s.is_scalar or len(s.terms) != 1:
        return None
    [((scalars, _), c)] = s.terms.items()
    if c < 0 or not scalars:
        return None
    if c != 1 or len(scalars) > 1:
        factors = [positive(context, x, level) for x in (algebra.number(c), *map(algebra.word, scalars))]
        return product_of(context, list(filter(None, factors))) if all(factors) else None
    kind, args, _, _ = algebra.atoms[sole_letter(s)]
    found = _BY_KIND[kind](context, s, level, *args) if kind in _BY_KIND else None  # type: ignore[operator]
    return found and kept(context, found)


def positive(context: Context, s: Poly, level: int = 0) -> Positive | None:
    context.meet(s)
    nonnegative, nonzero = context.at_hand(SEMIDEFINITE, s), context.at_hand(INVERTIBLE, s)
    if nonnegative and nonzero:
        return Positive(nonnegative, nonzero)
    if found := _by_form(context, s, level):
        return found
    if sole_atom(s, "det") and not (level or nonnegative):
        return None
    nonnegative = context.semidefinite(s, level)
    nonzero = nonnegative and context.invertible(s, level)
    return Positive(nonnegative, nonzero) if nonnegative and nonzero else None


def by_positive_factors(context: Context, goal: Poly, level: int) -> Step | None:
    found = _by_form(context, goal, level)
    return found and found.nonnegative
