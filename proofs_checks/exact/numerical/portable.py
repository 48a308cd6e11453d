"""Linear algebra on batches of small matrices, whose results are the same to the last bit on any processor.

A search magnifies the last bit, and BLAS and LAPACK round in their own way on each processor, as do NumPy's
exp, log and power. So this package uses only +, -, *, / and sqrt, which IEEE 754 defines, in a fixed order.
"""

from itertools import combinations
from typing import Any

import numpy as np

Array = Any
_CHEQUERED = np.array([[1.0, -1.0], [-1.0, 1.0]])
_FEW_TERMS = 3  # of an inner product, which a loop then adds faster
_MOST_SWEEPS = 10
_RANK_TOLERANCE = 1e-13  # of an eigenvalue of A'A, against the largest
_ROOT_OF_TWO, _LOG_OF_TWO = 1.4142135623730951, 0.6931471805599453
_SERIES_TERMS, _WIDEST_EXPONENT = 13, 700
_DIAGONAL_ENOUGH = 1e-18  # the squares off the diagonal over those on it; an eigenvalue errs by about this


def product(a: Array, b: Array) -> Array:
    if a.shape[-1] > _FEW_TERMS:
        return np.add.reduce(a[..., None] * b[..., None, :, :], axis=-2)
    total = a[..., :1] * b[..., :1, :]
    for k in range(1, a.shape[-1]):
        total += a[..., k, None] * b[..., k, None, :]
    return total


def power(a: Array, exponent: int) -> Array:
    if exponent < 2:
        return a if exponent else np.broadcast_to(np.eye(a.shape[-1]), a.shape)
    half = power(product(a, a), exponent // 2)
    return product(half, a) if exponent % 2 else half


def log(a: Array) -> Array:
    """From the series of artanh, after taking out a power of 2. It is not a number unless a > 0."""
    mantissa, exponent = np.frexp(np.where(a > 0, a, np.nan) * _ROOT_OF_TWO)
    mantissa = mantissa * _ROOT_OF_TWO
    z = (mantissa - 1) / (mantissa + 1)
    total = np.zeros_like(z)
    for k in reversed(range(_SERIES_TERMS)):
        total = total * z * z + 1 / (2 * k + 1)
    return 2 * z * total + (exponent - 1) * _LOG_OF_TWO


def exp(a: Array) -> Array:
    """From its series, after taking out a power of 2."""
    a = np.clip(a, -_WIDEST_EXPONENT, _WIDEST_EXPONENT)
    exponent = np.rint(np.nan_to_num(a) / _LOG_OF_TWO)
    rest, total = a - exponent * _LOG_OF_TWO, np.ones_like(exponent)
    for k in range(_SERIES_TERMS, 0, -1):
        total = total * rest / k + 1
    return np.ldexp(total, exponent.astype(int))


def _eliminated(a: Array, b: Array) -> tuple[Array, list[Array], list[Array]]:
    """A^-1 B by Gauss-Jordan elimination on a flat batch, with the pivots and how far down each one was."""
    size = a.shape[-1]
    rows = np.empty((*a.shape[:-1], size + b.shape[-1]))
    rows[..., :size], rows[..., size:] = a, b
    rows = rows.reshape(-1, *rows.shape[-2:])
    each, pivots, depths = np.arange(len(rows)), [], []
    for k in range(size):
        depths.append(np.abs(rows[:, k:, k]).argmax(axis=1))
        place = each, depths[-1] + k
        row = rows[place]
        rows[place] = rows[:, k]
        pivots.append(row[:, k])
        row = row / row[:, k, None]
        rows -= rows[:, :, k, None] * row[:, None]
        rows[:, k] = row
    return rows[..., size:], pivots, depths


def determinant(a: Array) -> Array:
    if a.shape[-1] == 2:
        return a[..., 0, 0] * a[..., 1, 1] - a[..., 0, 1] * a[..., 1, 0]
    with np.errstate(all="ignore"):
        _, pivots, depths = _eliminated(a, a[..., :0])
    signed = np.where(depths, np.negative(pivots), pivots)
    return np.where(signed.all(axis=0), signed.prod(axis=0), 0).reshape(a.shape[:-2])


def inverse(a: Array) -> Array:
    """A singular matrix gives infinities."""
    if a.shape[-1] == 1:
        return 1 / a
    if a.shape[-1] == 2:
        return a.mT[..., ::-1, ::-1] * _CHEQUERED / determinant(a)[..., None, None]
    return _eliminated(a, np.eye(a.shape[-1]))[0].reshape(a.shape)


def solve_definite(a: Array, b: Array) -> Array:
    """A^-1 b for one definite matrix, which needs no pivoting."""
    rows = np.concatenate([a, b[:, None]], axis=1)
    for k in range(len(rows)):
        row = rows[k] / rows[k, k]
        rows -= rows[:, k, None] * row
        rows[k] = row
    return rows[:, -1]


def spectrum(a: Array, with_vectors: bool = False) -> tuple[Array, Array]:
    """The eigenvalues of the symmetric part, in no order, and its eigenvectors, by Jacobi's rotations."""
    batch, size = a.shape[:-2], a.shape[-1]
    # Each entry is an array over the batch, since NumPy is quickest on those.
    whole = np.ascontiguousarray(((a + a.mT) / 2).reshape(-1, size, size).transpose(1, 2, 0))
    entries, pairs = [list(row) for row in whole], list(combinations(range(size), 2))
    vectors = list(np.eye(size)[:, :, None] + np.zeros(whole.shape[-1])) if with_vectors else []
    enough = _DIAGONAL_ENOUGH * (whole * whole).sum(axis=(0, 1))
    for _ in range(_MOST_SWEEPS):
        if not np.any(sum(entries[p][q] * entries[p][q] for p, q in pairs) > enough):
            break
        for p, q in pairs:
            off, half = entries[p][q], (entries[q][q] - entries[p][p]) * 0.5
            tangent = off / (half + np.copysign(np.sqrt(half * half + off * off) + 1e-300, half))
            shift, cosine = tangent * off, 1 / np.sqrt(1 + tangent * tangent)
            entries[p][p], entries[q][q] = entries[p][p] - shift, entries[q][q] + shift
            entries[p][q] = entries[q][p] = shift * 0
            sine = tangent * cosine
            for k in range(size):
                if k not in (p, q):
                    x, y = entries[k][p], entries[k][q]
                    entries[k][p] = entries[p][k] = cosine * x - sine * y
                    entries[k][q] = entries[q][k] = sine * x + cosine * y
            if with_vectors:
                x, y = vectors[p], vectors[q]
                vectors[p], vectors[q] = cosine * x - sine * y, sine * x + cosine * y
    values = np.array([entries[k][k] for k in range(size)]).T.reshape(*batch, size)
    return values, np.array(vectors).T.reshape(a.shape) if with_vectors else None


def eigenvalues(a: Array) -> Array:
    """Of the symmetric part, rising."""
    return a[..., 0] if a.shape[-1] == 1 else np.sort(spectrum(a)[0], axis=-1)


def recomposed(vectors: Array, values: Array) -> Array:
    return product(vectors * values[..., None, :], vectors.mT)


def sqrt(a: Array) -> Array:
    if a.shape[-1] == 1:
        return np.sqrt(a)
    values, vectors = spectrum(a, with_vectors=True)
    is_negative = values < -1e-9 * values.max(axis=-1, keepdims=True)
    return recomposed(vectors, np.sqrt(np.where(is_negative, np.nan, np.maximum(values, 0))))


def _is_clear(squares: Array) -> Array:
    return squares > _RANK_TOLERANCE * squares.max(axis=-1, keepdims=True)


def rank(a: Array) -> Array:
    return _is_clear(eigenvalues(product(a.mT, a))).sum(axis=-1, dtype=float)


def pinv(a: Array) -> Array:
    if a.shape[-2] < a.shape[-1]:
        return pinv(a.mT).mT
    squares, vectors = spectrum(product(a.mT, a), with_vectors=True)
    return product(recomposed(vectors, 1 / np.where(_is_clear(squares), squares, np.inf)), a.mT)


def real_power(base: Array, exponent: Array) -> Array:
    return exp(exponent * log(base))


def noise(random: np.random.Generator, *shape: int) -> Array:
    """Nearly standard normal numbers."""
    return (random.random((3, *shape)).sum(axis=0) - 1.5) * 2
