"""Exact arithmetic on arrays of FLINT's rationals. An irrational value raises `Irrational`."""

from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from flint import fmpq, fmpq_mat

from theory.values.operations import Array


class Irrational(ArithmeticError):
    def __init__(self) -> None:
        super().__init__("no rational value was found for it; call the formula itself for a float")


def _rational(number: Any) -> fmpq:
    return fmpq(*Fraction(number).as_integer_ratio())


def array(numbers: Array) -> Array:
    return np.frompyfunc(_rational, 1, 1)(np.asarray(numbers, dtype=object))


def fractions(a: Array) -> Array:
    return np.frompyfunc(lambda x: Fraction(int(x.p), int(x.q)), 1, 1)(a)


def _matrix(a: Array) -> fmpq_mat:
    return fmpq_mat(a.tolist())


def _array(matrix: fmpq_mat) -> Array:
    return np.array(matrix.tolist(), dtype=object)


def product(a: Array, b: Array) -> Array:
    return _array(_matrix(a) * _matrix(b))


def power(a: Array, exponent: int) -> Array:
    return _array(_matrix(a) ** exponent)


def determinant(a: Array) -> fmpq:
    return _matrix(a).det()


def rank(a: Array) -> fmpq:
    return fmpq(_matrix(a).rank())


def pinv(a: Array) -> Array:
    """R' (B'A R')^-1 B', where the rows of R and the columns of B are bases for those of A."""
    A = _matrix(a)
    (across, count), (down, _) = A.rref(), A.transpose().rref()
    if not count:
        return a.T
    Rt, Bt = fmpq_mat(across.tolist()[:count]).transpose(), fmpq_mat(down.tolist()[:count])
    return _array(Rt * (Bt * A * Rt).solve(Bt))


def pi() -> NoReturn:
    raise Irrational


def log(a: Array) -> Array:
    if (a <= 0).any():
        raise ArithmeticError("its argument is not positive")
    if (a != 1).any():
        raise Irrational
    return a - 1


def exp(a: Array) -> Array:
    if (a != 0).any():
        raise Irrational
    return a + 1


def _number_power(base: fmpq, exponent: fmpq) -> fmpq:
    if base < 0:
        raise ArithmeticError("a root is taken of a negative number")
    degree = int(exponent.q)
    if base in (0, 1):
        return base
    if degree > base.height_bits():
        raise Irrational
    found = fmpq(base.p.root(degree), base.q.root(degree))
    if found**degree != base:
        raise Irrational
    return found ** int(exponent.p)


def real_power(base: Array, exponent: Array) -> Array:
    if (base <= 0).any():
        raise ArithmeticError("the base is not positive")
    return np.frompyfunc(_number_power, 2, 1)(base, exponent)


def root(a: Array) -> Array:
    return np.frompyfunc(lambda x: _number_power(x, fmpq(1, 2)), 1, 1)(a)


def eigenvalues(a: Array) -> Array:
    if (a != a.T).any():
        raise ArithmeticError("the matrix is not symmetric")
    values = sorted(value for value, times in _matrix(a).charpoly().roots() for _ in range(times))
    if len(values) < len(a):
        raise Irrational
    return np.array(values, dtype=object)


def sqrt(a: Array) -> Array:
    """By Lagrange's polynomial through the roots of the eigenvalues."""
    values, identity = set(eigenvalues(a)), array(np.eye(len(a)))
    total = a * 0
    for value in values:
        term = identity * _number_power(value, fmpq(1, 2))
        for other in values - {value}:
            term = product(term, (a - identity * other) / (value - other))
        total = total + term
    return total


def has_full_column_rank(a: Array, gram: "Factored | None" = None) -> bool:
    return bool(rank(a) == a.shape[1])


def is_semidefinite(factored: "Factored", slack: Any = 0) -> bool:
    """Of a symmetric matrix: the coefficients of det(x I + A) are not negative."""
    return all(coefficient >= 0 for coefficient in (-factored.matrix).charpoly().coeffs())


class Factored:
    def __init__(self, matrix: Array, is_symmetric: bool) -> None:
        self.matrix = _matrix(matrix)

    @cached_property
    def is_invertible(self) -> bool:
        return bool(self.matrix.det())

    @property
    def is_definite(self) -> bool:
        return self.is_invertible and is_semidefinite(self)

    def require_inverse(self) -> None:
        if not self.is_invertible:
            raise ZeroDivisionError("the matrix is singular")

    def solve(self, b: Array) -> Array:
        self.require_inverse()
        return _array(self.matrix.solve(_matrix(b)))

    def logdet(self) -> fmpq:
        return log(np.array([self.matrix.det()]))[0]
