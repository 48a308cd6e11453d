"""The three kinds of part that `Columns` is made of, and each operation on one part."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from numeric.gram import gram, row_blocks
from numeric.inputs import Array

Positions: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Indicators:
    """The indicator columns of a categorical variable, held as one code a row.

    A row whose code is `levels` is in none of the columns.
    """

    codes: NDArray[np.integer[Any]]
    levels: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.levels

    def tocsr(self) -> Any:
        n = len(self.codes)
        entries = np.ones(n), self.codes, np.arange(n + 1)
        return sparse.csr_array(entries, shape=(n, self.levels + 1))[:, :-1]


Part: TypeAlias = Any  # a two-dimensional array, a SciPy CSR matrix or `Indicators`


def crossed_factor(left: Indicators, columns: Any, right: Indicators) -> tuple[Indicators, Any]:
    """The factor of both, and the matrix that takes its cells to [left columns, right]."""
    count = (left.levels + 1) * (right.levels + 1) - 1  # the last cell is in no column of either
    codes = left.codes.astype(np.uint16) * np.uint16(right.levels + 1) + right.codes.astype(np.uint16)
    in_left, in_right = np.divmod(np.arange(count), right.levels + 1)
    own = [Indicators(in_left, left.levels).tocsr() @ columns, Indicators(in_right, right.levels).tocsr()]
    return Indicators(codes.astype(np.uint8), count), sparse.hstack(own)


def dense(matrix: Any) -> Array:
    """A dense or sparse matrix as an array."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def summing(codes: Positions, count: int, weights: Array | None = None) -> Any:
    """The sparse matrix that adds up the rows with each code, weighted."""
    n = len(codes)
    entries = np.ones(n) if weights is None else weights, codes, np.arange(n + 1)
    return sparse.csc_array(entries, shape=(count, n)).tocsr()


def part_times(part: Part, v: Array) -> Array:
    if isinstance(part, Indicators):
        return np.asarray(np.concatenate([v, np.zeros((1, *v.shape[1:]))]).take(part.codes, axis=0))
    return np.asarray(part @ v)


def part_totals(part: Part, w: Array) -> Array:
    if isinstance(part, Indicators) and w.ndim == 1:
        return np.asarray(np.bincount(part.codes, w, part.levels + 1)[:-1], dtype=np.float64)
    if isinstance(part, Indicators) and isinstance(w, np.ndarray) and w.shape[1] == 1:
        return part_totals(part, w[:, 0])[:, None]
    return dense(as_operand(part).T @ w)


def part_squares(part: Part, w: Array) -> Array:
    if isinstance(part, np.ndarray):
        return np.asarray(np.einsum("i,ij,ij->j", w, part, part))
    return part_totals(part if isinstance(part, Indicators) else part.power(2), w)


def was_single(values: Array) -> bool:
    """Whether fractions are float32 numbers, or could be those as printed: nine digits at most."""
    values = np.abs(values[(values != 0) & (np.abs(values) < 1e9)])
    if np.array_equal(values, np.round(values)) or values.min() < 1e-37:
        return False
    digits = values * 10 ** (8 - np.floor(np.log10(values)))
    return np.array_equal(values, values.astype(np.float32)) or np.allclose(digits, np.round(digits), 0, 1e-5)


def positive_part(part: Part, sign: float) -> Part:
    if isinstance(part, Indicators):
        return part if sign > 0 else sparse.csr_array(part.shape)
    return np.maximum(sign * part, 0) if isinstance(part, np.ndarray) else (sign * part).maximum(0)


def as_operand(part: Part) -> Any:
    return part.tocsr() if isinstance(part, Indicators) else part


def part_columns(part: Part, own: Positions) -> Part:
    if isinstance(part, Indicators):
        recode = np.full(part.levels + 1, len(own), dtype=np.min_scalar_type(len(own)))
        recode[own] = np.arange(len(own))
        return Indicators(recode.take(part.codes), len(own))
    return part.take(own, axis=1) if isinstance(part, np.ndarray) else part[:, own]


def dense_gram(parts: list[Array], w: Array) -> Array:
    if len(parts) == 1:
        return gram(parts[0], weights=w)
    p = sum(part.shape[1] for part in parts)
    result = np.zeros((p, p))
    for rows in row_blocks(len(w), p):
        result += gram(np.hstack([part[rows] for part in parts]), weights=w[rows])
    return result


def cross_products(left: Part, right: Part, w: Array) -> Array:
    """left' diag(w) right, where at most one of the two is dense."""
    if isinstance(left, Indicators) and isinstance(right, Indicators):
        if left is right:
            return np.diag(part_totals(left, w))
        count = (left.levels + 1) * (right.levels + 1)
        cells = left.codes.astype(np.min_scalar_type(count))
        cells *= right.levels + 1
        np.add(cells, right.codes, out=cells, casting="unsafe")
        table = np.bincount(cells, w, count)
        return np.asarray(table.reshape(left.levels + 1, -1)[:-1, :-1], dtype=np.float64)
    if isinstance(left, np.ndarray):
        return cross_products(right, left, w).T
    return dense((sparse.diags_array(w) @ as_operand(left)).T @ as_operand(right))
