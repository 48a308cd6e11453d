"""Equations along a line of matrices, where a term is a rational function of one number."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.instance import Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.matrix_families import MatrixFamilies

_MOST_CHORDS, _SHORT = 24, 1 << 12
_SAMPLES, _SPARE_SAMPLES = 14, 4


def numerator(function: Callable[[fmpq], Any]) -> Any:
    """The numerator of a rational function of low degree, by interpolation; None if it seems to be none."""
    rows = []
    for t in range(1, _SAMPLES + _SPARE_SAMPLES + 1):
        try:
            value = function(fmpq(t))
        except Undefined:
            continue
        if type(value) is not fmpq:
            return None
        # p(t) - f(t) q(t) = 0, with the unknowns in order of degree so that the first solution is reduced.
        top, bottom = -int(value.p), int(value.q)
        rows.append([x * t**k for k in range(_SAMPLES // 2) for x in (bottom, top)])
        if len(rows) == _SAMPLES:
            solution = next(mx.null_space(fmpq_mat(fmpz_mat(rows))), None)
            return fmpq_poly(solution[::2]) if solution else None
    return None


def near_root(function: Callable[[fmpq], fmpq]) -> fmpq | None:
    """The short fraction near where the method of chords ends. Nothing shows that it is a root."""
    t, step = fmpq(1), fmpq(1, 16)
    value = function(t)
    for _ in range(_MOST_CHORDS):
        try:
            ahead = function(t + step)
        except Undefined:
            step /= 4
            continue
        t += step
        if ahead == value or abs(t) > _SHORT:
            return None
        step, value = step * ahead / (value - ahead), ahead
        if abs(step) * _SHORT**3 < 1:
            return _shortened(t, _SHORT)
        step = fmpq((step * _SHORT**4).floor(), _SHORT**4)
    return None


def _shortened(x: fmpq, denominator: int) -> fmpq:
    return fmpq(*Fraction(int(x.p), int(x.q)).limit_denominator(denominator).as_integer_ratio())


def _companion(factor: Any) -> Matrix:
    size = factor.degree()
    matrix = fmpq_mat(size, size, [int(i == j + 1) for i in range(size) for j in range(size)])
    for i in range(size):
        matrix[i, size - 1] = -fmpq(factor[i]) / factor[size]
    return matrix


def matrix_root(draw: MatrixFamilies, polynomial: Any, size: int, symmetric: bool) -> Matrix | None:
    """A matrix that a polynomial annihilates: companion blocks of its divisors, in another basis."""
    divisors = [factor**k for factor, most in polynomial.factor()[1] for k in range(1, most + 1)]
    blocks, left = [], size
    while left:
        fitting = [divisor for divisor in divisors if divisor.degree() <= (1 if symmetric else left)]
        if not fitting:
            return None
        blocks.append(_companion(pick(draw.choices, fitting)))
        left -= blocks[-1].nrows()
    matrix = mx.block_diagonal(blocks)
    if size > mx.SMALL or not chance(draw.choices, 2, 3):
        return matrix
    return draw.in_bases(matrix) if symmetric or draw.style == "aligned" else draw.similar(matrix)


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """A multiple of the largest power of 1/2 that has one in the middle of an interval."""
    margin, unit = (high - low) / 8, fmpq(1)
    while margin and (found := ((low + margin) / unit).ceil() * unit) > high - margin:
        unit /= 2
    return fmpq(found) if margin else low
