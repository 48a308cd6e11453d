"""Arithmetic in double precision, by BLAS and LAPACK. What does not exist raises `ArithmeticError`."""

from math import isfinite

import numpy as np
from scipy.linalg import lapack

from theory.values.operations import Array, length

EPSILON = float(np.finfo(float).eps)
SLACK = 1e-9  # of a matrix's size: by how much rounding may keep it from being symmetric or semidefinite
_CUT_OFF = 4 * EPSILON  # times the longer side: the share of the largest singular value that counts as 0
_PLAINLY_REGULAR = 1e-10  # a reciprocal condition number
_BALANCING_SWEEPS = 4
_SPARE_ROWS = 10

product, power, determinant, inverse = np.matmul, np.linalg.matrix_power, np.linalg.det, np.linalg.inv
log, exp, root = np.log, np.exp, np.sqrt


def array(numbers: Array) -> Array:
    return np.asarray(numbers, dtype=float)


def pi() -> Array:
    return array([[np.pi]])


def real_power(base: Array, exponent: Array) -> Array:
    if not (base > 0).all():
        raise ArithmeticError("the base is not positive")
    return base**exponent


def pinv(a: Array) -> Array:
    return np.linalg.pinv(a, rtol=_CUT_OFF * max(a.shape))


def rank(a: Array) -> float:
    return float(np.linalg.matrix_rank(a, rtol=_CUT_OFF * max(a.shape)))


def _symmetric(a: Array) -> Array:
    if length(a - a.T) > SLACK * length(a):
        raise ArithmeticError("the matrix is not symmetric")
    return a


def eigenvalues(a: Array) -> Array:
    return np.linalg.eigvalsh(_symmetric(a))


def sqrt(a: Array) -> Array:
    values, vectors = np.linalg.eigh(_symmetric(a))
    if values[0] < -SLACK * values[-1]:
        raise ArithmeticError("the matrix is not positive semidefinite")
    return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T


def is_finite(a: Array) -> bool:
    flat = a.ravel("K")
    return isfinite(flat.dot(flat)) or bool(np.isfinite(flat).all())


def has_full_column_rank(a: Array, gram: "Factored | None" = None) -> bool:
    """Whatever the units of the columns. As a rule A'A settles it, or else a few of the rows do."""
    if gram is None:
        some = a[:: max(len(a) // (a.shape[1] + _SPARE_ROWS), 1)]
        if Factored(some.T @ some, True).regularity > _PLAINLY_REGULAR:
            return True
        gram = Factored(a.T @ a, True)
    if gram.regularity > _PLAINLY_REGULAR:
        return True
    largest = np.abs(a).max(axis=0)
    return bool(largest.all()) and rank(a / largest) == a.shape[1]


def is_semidefinite(factored: "Factored", slack: float) -> bool:
    return bool(factored.is_definite or np.linalg.eigvalsh(factored.matrix)[0] >= -slack)


def _balancing(a: Array) -> tuple[Array, Array]:
    """Powers of 2 for the rows and the columns, which bring the largest entry of each near to 1."""
    rows, cols, sizes = np.ones((len(a), 1)), np.ones((1, len(a))), np.abs(a)
    for _ in range(_BALANCING_SWEEPS):
        scaled = sizes * rows * cols
        rows = np.ldexp(rows, -(np.frexp(scaled.max(axis=1, keepdims=True))[1] // 2))
        cols = np.ldexp(cols, -(np.frexp(scaled.max(axis=0, keepdims=True))[1] // 2))
    return rows, cols


class Factored:
    """A square matrix by Cholesky if it is symmetric and definite, and otherwise by LU.

    `regularity` estimates the reciprocal of its condition number. One that seems nearly singular is first
    balanced, so that no choice of units can make it so.
    """

    def __init__(self, matrix: Array, is_symmetric: bool) -> None:
        self.matrix = matrix
        self.scales: tuple[Array, Array] | None = None
        self._factor(matrix, is_symmetric)
        if self.regularity < _PLAINLY_REGULAR:
            diagonal = matrix.diagonal()[:, None]
            if is_symmetric and (diagonal > 0).all():
                rows = np.ldexp(1.0, -(np.frexp(diagonal)[1] // 2))
                self.scales = rows, rows.T
            else:
                self.scales = _balancing(matrix)
            self._factor(matrix * self.scales[0] * self.scales[1], is_symmetric)
        self.is_invertible = self.regularity > EPSILON
        self.is_definite = self.pivots is None and self.is_invertible

    def _factor(self, a: Array, is_symmetric: bool) -> None:
        size, self.pivots = lapack.dlange("I", a.T), None
        if is_symmetric:
            self.factors, failed = lapack.dpotrf(a.T, lower=True, clean=False)
            if not failed:
                self.regularity = lapack.dpocon(self.factors, size, uplo="L")[0]
                return
        self.factors, self.pivots, failed = lapack.dgetrf(a)
        self.regularity = 0 if failed else lapack.dgecon(self.factors, size)[0]

    def require_inverse(self) -> None:
        if not self.is_invertible:
            raise ZeroDivisionError("the matrix is singular, or too nearly so for double precision")

    def solve(self, b: Array) -> Array:
        self.require_inverse()
        if self.scales:
            b = b * self.scales[0]
        if self.pivots is None:
            x = lapack.dpotrs(self.factors, b, lower=True)[0]
        else:
            x = lapack.dgetrs(self.factors, self.pivots, b)[0]
        return x * self.scales[1].T if self.scales else x

    def logdet(self) -> float:
        self.require_inverse()
        diagonal = self.factors.diagonal()
        total = np.log(np.abs(diagonal)).sum()
        if self.pivots is None:
            total *= 2
        elif (np.count_nonzero(diagonal < 0) + np.count_nonzero(self.pivots != np.arange(len(diagonal)))) % 2:
            raise ArithmeticError("the determinant is negative")
        return float(total - sum(np.log(scale).sum() for scale in self.scales or ()))
