"""The meaning of the kernel's polynomials at an exact instance, computed without its normal forms."""

import runpy
from fractions import Fraction
from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.kernel.algebra import Poly


class Irrational(Exception):
    """A root or an eigenvector has no rational value here."""


def _spectrum(A):
    return np.linalg.eigh(np.array((A + A.transpose()).tolist(), dtype=float) / 2)


def _rational(array):
    rows = [[Fraction(x).limit_denominator(1000) for x in row] for row in np.atleast_2d(array)]
    if not np.allclose(np.array(rows, dtype=float), array, rtol=0, atol=1e-13):
        raise Irrational
    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


def _sqrt(A):
    values, vectors = _spectrum(A)
    root = _rational(vectors * np.sqrt(np.where(values > 1e-12, values, 0)) @ vectors.T)
    if mx.is_semidefinite(A) and A == A.transpose() and root * root != A:
        raise Irrational
    return root


def _without(e):
    entries = e.entries()
    kept = [k for k in range(len(entries)) if k != entries.index(max(entries))]
    return mx.part(mx.eye(len(entries)), range(len(entries)), kept)


def _transcendental(A):
    raise Irrational


def _adjugate(A, B=None):
    """By cofactors. With B, each column of a minor is taken from B in turn."""
    size = A.nrows()

    def cofactor(i, j):
        rows, cols = ([k for k in range(size) if k != gone] for gone in (i, j))
        turns = [None] if B is None else cols
        minors = ([(B if c == turn else A)[r, c] for r in rows for c in cols] for turn in turns)
        return (-1) ** (i + j) * sum(fmpq_mat(size - 1, size - 1, minor).det() for minor in minors)

    return fmpq_mat([[cofactor(j, i) for j in range(size)] for i in range(size)])


MEANINGS = {
    **dict.fromkeys(("log", "exp", "pi"), _transcendental),
    **dict.fromkeys(("adjugate", "adjugate_slope"), _adjugate),
    "pinv": mx.pinv,
    "sqrt": _sqrt,
    "det": lambda A: mx.scalar(A.det()),
    "lmax": lambda A: _rational(_spectrum(A)[0][-1]),
    "eigenvector": lambda A: _rational(_spectrum(A)[1][:, -1:]),
    "eig": lambda A: _rational(_spectrum(A)[0][::-1, None]),
    "eigenbasis": lambda A: _rational(_spectrum(A)[1][:, ::-1]),
    "rank": lambda A: mx.scalar(fmpq(A.rank())),
    "name": lambda A: A,
    "power": lambda A, k: mx.power(mx.pinv(A) if k < 0 else A, abs(k)),
    "ones": lambda A: fmpq_mat([[1]] * A.nrows()),
    "place": lambda e: mx.scalar(sum(k * x for k, x in enumerate(e.entries(), 1))),
    "without": _without,
    "vec": mx.vec,
    "diagvec": lambda v: mx.diagonal(v.entries()),
    "kron": mx.kron,
    "hadamard": mx.hadamard,
    "injection": lambda offset, length, total: fmpq_mat(
        [[int(i == offset + j) for j in range(length)] for i in range(total)]
    ),
}


class Meaning:
    Irrational = Irrational

    def __init__(self, algebra, instance, places=None):
        self.algebra, self.instance, self.places = algebra, instance, places or {}
        self.atoms, self.sizes, self.values = algebra.atoms, instance.sizes, instance.values
        self.letter = cache(self._letter)

    def where(self, places):
        """With these places, from 1, for the indices that have these numbers."""
        return Meaning(self.algebra, self.instance, self.places | places)

    def _letter(self, letter):
        kind, args, _, _ = self.atoms[letter]
        if kind == "index":
            place = self.values[args[0]][0, 0] if isinstance(args[0], str) else self.places[args[0]]
            return fmpq_mat([[int(k + 1 == place)] for k in range(args[1].at(self.sizes))])
        if kind == "summation":
            number, size = self.atoms["".join(*args[0].terms)].args
            first, *rest = (self.where({number: k + 1})(args[1]) for k in range(size.at(self.sizes)))
            return sum(rest, first)
        if kind == "var":
            return self.values[args[0]]
        if kind == "ginv":
            A = self(args[1])
            G, Z = mx.pinv(A), fmpq_mat([[len(args[0]) + k for k in range(A.nrows())]] * A.ncols())
            return self.values.get(args[0], G + Z - G * A * Z * A * G)
        if kind == "size":
            return mx.scalar(fmpq(self.sizes[args[0]]))
        if kind in ("tr", "transpose"):
            word = reduce(lambda left, right: left * right, map(self.letter, args[0]))
            return mx.scalar(mx.trace(word)) if kind == "tr" else word.transpose()
        return MEANINGS[kind](*(self(arg) if isinstance(arg, Poly) else arg.at(self.sizes) for arg in args))

    def __call__(self, poly):
        rows, cols = poly.rows.at(self.sizes), poly.cols.at(self.sizes)
        assert min(rows, cols) >= 1
        total = fmpq_mat(rows, cols)
        for (scalars, word), c in poly.terms.items():
            term = reduce(lambda left, right: left * right, map(self.letter, word), mx.eye(rows))
            for letter in scalars:
                c *= self.letter(letter)[0, 0]
            total += term * c
        return total

    def holds(self, judgement):
        kind, A = judgement.kind, self(judgement.poly)
        if kind == "zero":
            return mx.is_zero(A)
        if not judgement.poly.is_square:
            return False
        return A.det() != 0 if kind == "invertible" else A == A.transpose() and mx.is_semidefinite(A)


@pytest.fixture(scope="session")
def meaning():
    return Meaning


@pytest.fixture(scope="session")
def script():
    """The names of a script in tests/benchmarks."""
    return lambda name: runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / f"{name}.py"))
