"""Nonnegative scalars, as commutative polynomials whose proofs are made only if they are needed."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import prod

from flint import fmpq, fmpq_mpoly

from proofs_checks.algebra.factoring import ScalarRing
from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE
from theory.language import ONE

Later = Callable[[], Step]


class Bound:
    """`value` >= 0, by `sign()`. It is strict if `nonzero()` shows that the value is not 0."""

    def __init__(self, value: fmpq_mpoly, sign: Later, nonzero: Later | None = None) -> None:
        self.value, self.strict = value, nonzero is not None
        self._sign, self._nonzero = sign, nonzero

    @cached_property
    def sign(self) -> Step:
        return self._sign()

    @cached_property
    def nonzero(self) -> Step:
        assert self._nonzero
        return self._nonzero()


def definite_sum(logic: Logic, sign: Step, nonzero: Step, rest: Step) -> Step:
    """A + B is invertible, for a definite A and a semidefinite B."""
    return logic.law("definite_sum", sign, nonzero, rest, A=sign.poly, B=rest.poly)[-1]


def scaled_by(logic: Logic, factor: Step, step: Step) -> Step:
    """What is said of both a scalar s and A, said of s A."""
    if step.kind == SEMIDEFINITE:
        return logic.apply("scale", factor, step)
    return logic.invertible_product(factor, step)


def over(logic: Logic, product: Step, sign: Step | None, nonzero: Step, rest: Poly) -> Step:
    """What is said of s A, said of A, for a nonzero scalar s. Only an order needs the `sign` s >= 0."""
    s, one = nonzero.poly, logic.inverse(nonzero)[0]
    if product.kind == SEMIDEFINITE:
        scaled = logic.apply("scale", logic.apply("sandwich", sign, pinv(s)), product)
        return logic.changed(scaled, logic.times(-(s * pinv(s) + logic.one) * rest, one))
    if product.kind == INVERTIBLE:
        return logic.invertible_by(logic.inverse(product)[0], rest, s * pinv(product.poly))
    return logic.cancel(nonzero, product, rest)


class BoundMaker:
    """The ways to make one bound from others, in the letters of a ring."""

    def __init__(self, logic: Logic, ring: ScalarRing) -> None:
        self.logic, self.ring = logic, ring
        self.one = ring.exact(logic.one)

    def poly(self, value: fmpq_mpoly) -> Poly:
        return Poly(self.logic.algebra, ONE, ONE, self.ring.terms(value))

    def stated(self, sign: Step, nonzero: Step | None) -> Bound:
        return Bound(self.ring.exact(sign.poly), lambda: sign, (lambda: nonzero) if nonzero else None)

    def number(self, c: fmpq) -> Bound:
        poly = self.logic.algebra.number(c)
        return self.stated(
            self.logic.given(SEMIDEFINITE, poly), self.logic.given(INVERTIBLE, poly) if c else None
        )

    def square(self, value: fmpq_mpoly, nonzero: Later | None = None) -> Bound:
        logic = self.logic
        return Bound(
            value * value,
            lambda: logic.apply("sandwich", logic.identity(ONE), self.poly(value)),
            nonzero and (lambda: logic.invertible_product(nonzero(), nonzero())),
        )

    def product(self, factors: Sequence[Bound]) -> Bound:
        factors = [factor for factor in factors if factor.value != 1]
        if len(factors) < 2:
            return factors[0] if factors else self.number(fmpq(1))

        def sign() -> Step:
            return reduce(lambda a, b: self.logic.apply("scale", a, b), (x.sign for x in factors))

        def nonzero() -> Step:
            return reduce(self.logic.invertible_product, (x.nonzero for x in factors))

        strict = all(factor.strict for factor in factors)
        return Bound(prod(factor.value for factor in factors), sign, nonzero if strict else None)

    def total(self, parts: Sequence[Bound]) -> Bound:
        first, *others = sorted((x for x in parts if x.value), key=lambda x: not x.strict) or [
            self.number(fmpq(0))
        ]
        if not others:
            return first

        def nonzero() -> Step:
            return definite_sum(
                self.logic, first.sign, first.nonzero, self.logic.add([x.sign for x in others])
            )

        value = sum((part.value for part in others), first.value)
        return Bound(
            value,
            lambda: self.logic.add([x.sign for x in (first, *others)]),
            nonzero if first.strict else None,
        )

    def quotient(self, above: Bound, below: Bound, value: fmpq_mpoly) -> Bound:
        """Of the value that is multiplied by a strict bound to give another."""
        if below.value == 1:
            return above

        def divided(step: Step) -> Step:
            return over(self.logic, step, below.sign, below.nonzero, self.poly(value))

        return Bound(
            value, lambda: divided(above.sign), (lambda: divided(above.nonzero)) if above.strict else None
        )

    def changed(self, bound: Bound, value: fmpq_mpoly, equation: Later) -> Bound:
        """Of an equal value, where the equation says that it, less the old one, is zero."""
        return Bound(
            value,
            lambda: self.logic.changed(bound.sign, equation()),
            (lambda: self.logic.changed(bound.nonzero, equation())) if bound.strict else None,
        )
