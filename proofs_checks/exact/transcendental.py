"""Logarithms, exponentials and real powers: exact where they are plainly rational, and otherwise balls."""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix, Number

LARGEST_EXPONENT = 5_000  # in absolute value; the digits of a larger power cost too much to compare
_MOST_ROOT_BITS = 12  # in the exponent of a power that is tested for being rational


def _logarithm(number: Number) -> Number:
    if number <= 0:
        raise Undefined("a logarithm or a real power is taken of a number that is not positive")
    if not number > 0:
        raise Undecided("cannot tell whether a number is positive")
    return arb(number).log()


def _exponential(number: Number) -> Number:
    if not abs(number) < LARGEST_EXPONENT:
        raise Undecided("an exponential is out of range")
    return arb(number).exp()


def _real_power(point: Any, node: Node, exponents: Matrix, bases: Matrix) -> Matrix:
    exponent, base = exponents[0, 0], bases[0, 0]
    ball = _exponential(_logarithm(base) * exponent)
    if type(exponent) is fmpq and type(base) is fmpq and exponent.height_bits() <= _MOST_ROOT_BITS:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return mx.scalar(root ** int(exponent.p))
    return mx.scalar(ball)


SCALAR_VALUES: dict[str, Callable[..., Matrix]] = {
    "pi": lambda point, node: mx.scalar(arb.pi()),
    "log": lambda point, node, s: mx.scalar(_logarithm(s[0, 0])),
    "exp": lambda point, node, s: mx.scalar(_exponential(s[0, 0])),
    "abs": lambda point, node, s: mx.scalar(abs(s[0, 0])),
    "realpower": _real_power,
}
