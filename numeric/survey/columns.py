"""Calibration variables side by side: dense, sparse or categorical, never copied into one matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations_with_replacement, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from numeric.gram import gram, row_blocks
from numeric.inputs import Array

Positions: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Factor:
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


Part: TypeAlias = Any  # a two-dimensional array, a SciPy CSR matrix or a Factor


class Columns:
    """A matrix made of parts that have the same rows, with a name for each column."""

    def __init__(self, parts: Sequence[Part], names: Sequence[str] | None = None) -> None:
        self.parts = tuple(parts)
        edges = [0, *accumulate(part.shape[1] for part in self.parts)]
        self.shape: tuple[int, int] = self.parts[0].shape[0], edges[-1]
        self.names = tuple(f"column {j}" for j in range(edges[-1])) if names is None else tuple(names)
        self._spans = [slice(start, stop) for start, stop in pairwise(edges)]

    @classmethod
    def join(cls, blocks: Sequence["Columns"]) -> "Columns":
        """The blocks side by side."""
        return cls([p for block in blocks for p in block.parts], [n for block in blocks for n in block.names])

    def times(self, v: Array) -> Array:
        """X v, for a vector or a matrix v."""
        products = (_times(part, v[span]) for part, span in zip(self.parts, self._spans, strict=True))
        result = next(products)
        for product in products:
            result += product
        return result

    def totals(self, w: Array) -> Array:
        """X'w, for a vector or a matrix w."""
        return np.concatenate([_totals(part, w) for part in self.parts])

    def rows(self, which: slice | Positions) -> "Columns":
        """Some of the rows."""
        parts = [Factor(p.codes[which], p.levels) if isinstance(p, Factor) else p[which] for p in self.parts]
        return Columns(parts, self.names)

    def select(self, which: Positions) -> "Columns":
        """Some of the columns. The positions must ascend."""
        parts = []
        for part, span in zip(self.parts, self._spans, strict=True):
            own = which[(span.start <= which) & (which < span.stop)] - span.start
            if len(own):
                parts.append(part if len(own) == part.shape[1] else _select(part, own))
        return Columns(parts or [np.empty((self.shape[0], 0))], [self.names[j] for j in which])

    def toarray(self) -> Array:
        """The whole matrix, dense."""
        dense = [p if isinstance(p, np.ndarray) else p.tocsr().toarray() for p in self.parts]
        return dense[0] if len(dense) == 1 else np.hstack(dense)

    def chunks(self, width: int) -> Iterator[tuple[slice, "Columns"]]:
        """Runs of rows, so few that a dense matrix of this width stays small."""
        for rows in row_blocks(self.shape[0], width // 16):
            yield rows, self.rows(rows)

    def gram(self, w: Array) -> Array:
        """X' diag(w) X, for weights that are not negative."""
        result = np.zeros((self.shape[1],) * 2)
        placed = list(zip(self.parts, self._spans, strict=True))
        dense = [(part, span) for part, span in placed if isinstance(part, np.ndarray)]
        if dense:
            at = np.concatenate([np.arange(span.start, span.stop) for _, span in dense])
            result[at[:, None], at] = _dense_gram([part for part, _ in dense], w)
        for (left, rows), (right, columns) in combinations_with_replacement(placed, 2):
            if not (isinstance(left, np.ndarray) and isinstance(right, np.ndarray)):
                result[rows, columns] = _cross(left, right, w)
                result[columns, rows] = result[rows, columns].T
        return result


def _times(part: Part, v: Array) -> Array:
    if isinstance(part, Factor):
        return np.asarray(np.concatenate([v, np.zeros((1, *v.shape[1:]))]).take(part.codes, axis=0))
    return np.asarray(part @ v)


def _totals(part: Part, w: Array) -> Array:
    if isinstance(part, Factor) and w.ndim == 1:
        return np.asarray(np.bincount(part.codes, w, part.levels + 1)[:-1], dtype=np.float64)
    return np.asarray(_matrix(part).T @ w)


def _matrix(part: Part) -> Any:
    return part.tocsr() if isinstance(part, Factor) else part


def _select(part: Part, own: Positions) -> Part:
    if isinstance(part, Factor):
        recode = np.full(part.levels + 1, len(own), dtype=np.min_scalar_type(len(own)))
        recode[own] = np.arange(len(own))
        return Factor(recode.take(part.codes), len(own))
    return part.take(own, axis=1) if isinstance(part, np.ndarray) else part[:, own]


def _dense_gram(parts: list[Array], w: Array) -> Array:
    if len(parts) == 1:
        return gram(parts[0], weights=w)
    p = sum(part.shape[1] for part in parts)
    result = np.zeros((p, p))
    for rows in row_blocks(len(w), p):
        result += gram(np.hstack([part[rows] for part in parts]), weights=w[rows])
    return result


def _cross(left: Part, right: Part, w: Array) -> Array:
    """left' diag(w) right, where at most one of the two is dense."""
    if isinstance(left, Factor) and isinstance(right, Factor):
        if left is right:
            return np.diag(_totals(left, w))
        cells = left.codes.astype(np.intp)
        cells *= right.levels + 1
        cells += right.codes
        table = np.bincount(cells, w, (left.levels + 1) * (right.levels + 1))
        return np.asarray(table.reshape(left.levels + 1, -1)[:-1, :-1], dtype=np.float64)
    if isinstance(left, np.ndarray):
        return _cross(right, left, w).T
    product = (sparse.diags_array(w) @ _matrix(left)).T @ _matrix(right)
    return np.asarray(product.toarray() if sparse.issparse(product) else product)
