"""The value of a polynomial at one instance, in floating point."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proofs_checks.exact import Instance
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement

Array = NDArray[np.float64]
NOISE = 1e-10  # below this share of its terms, a value is rounding error
PLAIN = 1e-6  # above this share, it is not


def _spectrum(A: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh((A + A.T) / 2)
    return np.asarray(values), np.asarray(vectors)


def _pinv(A: Array, noise: float) -> Array:
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return np.asarray(Vt[s > noise].T / s[s > noise] @ U[:, s > noise].T)


def _sqrt(A: Array, noise: float) -> Array:
    values, vectors = _spectrum(A)
    return np.asarray(vectors * np.sqrt(np.where(values > noise, values, 0)) @ vectors.T)


def _rank(A: Array, noise: float) -> int:
    return int((np.linalg.svd(A, compute_uv=False) > noise).sum())


# Each takes the noise level of its first argument last.
_VALUES: dict[str, Callable[..., Any]] = {
    "pinv": _pinv,
    "sqrt": _sqrt,
    "rank": _rank,
    "det": lambda A, noise: np.linalg.det(A) if _rank(A, noise) == len(A) else 0,
    "lmax": lambda A, noise: top if abs(top := _spectrum(A)[0][-1]) > noise else 0,
    "eigenvector": lambda A, _: _spectrum(A)[1][:, -1:],
    "name": lambda A, noise: np.where(abs(A) > noise, A, 0),
    "power": lambda A, k, noise: np.linalg.matrix_power(A if k >= 0 else _pinv(A, noise), abs(k)),
    "ones": lambda A, _: np.ones((len(A), 1)),
    "vec": lambda A, _: A.reshape(-1, 1, order="F"),
    "diagvec": lambda v, _: np.diag(v[:, 0]),
    "kron": lambda A, B, _: np.kron(A, B),
    "hadamard": lambda A, B, _: A * B,
}


class Sample:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self._words: dict[str, tuple[Array, float]] = {}

    def _letter(self, algebra: Algebra, letter: str) -> tuple[Any, float]:
        """The value, and a size against which its rounding error is small, if that is not its own."""
        kind, args, _, _ = algebra.atoms[letter]
        sizes = self.instance.sizes
        match kind:
            case "var":
                return [[float(x) for x in row] for row in self.instance.values[args[0]].tolist()], 0
            case "size":
                return sizes[args[0]], 0
            case "injection":
                offset, length, total = (size.at(sizes) for size in args)
                return np.eye(total)[:, offset : offset + length], 0
            case "tr" | "transpose":
                value, size = self.word(algebra, args[0])
                return np.trace(value) if kind == "tr" else value.T, size
        values = [self.value(arg) if isinstance(arg, Poly) else (arg.at(sizes), 0) for arg in args]
        return _VALUES[kind](*(value for value, _ in values), NOISE * values[0][1]), 0

    def word(self, algebra: Algebra, word: str) -> tuple[Array, float]:
        if word not in self._words:
            if len(word) == 1:
                found, size = self._letter(algebra, word)
                value = np.atleast_2d(np.asarray(found, dtype=float))
                self._words[word] = value, max(size, float(abs(value).max()))
            else:
                (A, a), (B, b) = self.word(algebra, word[:-1]), self.word(algebra, word[-1])
                self._words[word] = A @ B, a * b
        return self._words[word]

    def value(self, poly: Poly) -> tuple[Array, float]:
        """The value, and the size of the terms that were summed for it."""
        algebra, sizes = poly.algebra, self.instance.sizes
        total, bound = np.zeros((poly.rows.at(sizes), poly.cols.at(sizes))), 0.0
        for (scalars, word), c in poly.terms.items():
            value, size = self.word(algebra, word) if word else (np.eye(len(total)), 1.0)
            factors = [self.word(algebra, x) for x in scalars]
            total += reduce(lambda product, factor: product * factor[0][0, 0], factors, float(c)) * value
            bound += reduce(lambda product, factor: product * factor[1], factors, abs(float(c))) * size
        return total, bound

    def holds(self, judgement: Judgement) -> bool | None:
        """None where the arithmetic breaks down."""
        try:
            with np.errstate(all="raise", under="ignore"):
                A, bound = self.value(judgement.poly)
                if judgement.kind == INVERTIBLE:
                    return _rank(A, 1e-14 * bound) == len(A)
                if judgement.kind == ZERO:
                    return bool(abs(A).max() <= PLAIN * bound)
                return bool(max(abs(A - A.T).max(), -_spectrum(A)[0][0]) <= PLAIN * bound)
        except (ArithmeticError, np.linalg.LinAlgError):
            return None
