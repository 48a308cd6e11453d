"""Calibration variables side by side: dense, sparse or categorical, never copied into one matrix."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from numeric.gram import row_blocks
from numeric.inputs import Array, Labels, first_row_labels, require_finite, require_same_rows
from numeric.survey.parts import (
    Indicators,
    Part,
    Positions,
    as_operand,
    cross_products,
    crossed_factor,
    dense,
    dense_gram,
    part_columns,
    part_squares,
    part_times,
    part_totals,
    positive_part,
    was_single,
)

MANY_LEVELS = 200  # from here on, a categorical variable gets no dense square matrix
SINGLE_PRECISION = 2.0**-23
BUNDLED_ROWS = 100_000  # more than one of `chunks` has, since those are read only once
BUNDLED_CELLS = 256  # a code is then one byte, and the table of two fits in cache
MOST_CELLS = 4_000  # of all the bundles, whose Gram matrix is dense


class Columns:
    """A matrix made of parts that have the same rows, with a name for each column.

    `row_labels` is the index of the pandas object that the rows came from, if they did.
    """

    def __init__(
        self, parts: Sequence[Part], names: Sequence[str] | None = None, row_labels: Labels = None
    ) -> None:
        self.parts, self.row_labels = tuple(parts), row_labels
        edges = [0, *accumulate(part.shape[1] for part in self.parts)]
        self.shape: tuple[int, int] = self.parts[0].shape[0], edges[-1]
        self.names = tuple(f"column {j}" for j in range(edges[-1])) if names is None else tuple(names)
        self._spans = [slice(start, stop) for start, stop in pairwise(edges)]

    @classmethod
    def join(cls, blocks: Sequence["Columns"]) -> "Columns":
        """The blocks side by side."""
        require_same_rows(**{f"block {k}": block for k, block in enumerate(blocks)})
        parts, names = [p for b in blocks for p in b.parts], [n for b in blocks for n in b.names]
        return cls(parts, names, first_row_labels(*blocks))

    def many_levels(self) -> Positions:
        """The columns of the categorical variable that has the most levels, if it has MANY_LEVELS."""
        spans = [
            span for part, span in zip(self.parts, self._spans, strict=True) if isinstance(part, Indicators)
        ]
        widest = max((np.arange(span.start, span.stop) for span in spans), key=len, default=np.arange(0))
        return widest if len(widest) >= MANY_LEVELS else widest[:0]

    @cached_property
    def _bundled(self) -> "_Bundled | None":
        """For many rows: neighbouring small factors crossed into one, to save passes in each product."""
        if self.shape[0] < BUNDLED_ROWS:
            return None
        parts: list[Part] = []
        columns: list[Any] = []
        for part in self.parts:
            last = parts[-1] if parts else None
            if (
                isinstance(last, Indicators)
                and isinstance(part, Indicators)
                and (last.levels + 1) * (part.levels + 1) <= BUNDLED_CELLS
            ):
                parts[-1], columns[-1] = crossed_factor(last, columns[-1], part)
            else:
                parts.append(part)
                columns.append(sparse.eye_array(part.shape[1]))
        if len(parts) == len(self.parts) or sum(part.shape[1] for part in parts) > MOST_CELLS:
            return None
        return _Bundled(Columns(parts), sparse.block_diag(columns, format="csr"))

    def times(self, v: Array) -> Array:
        """X v, for a vector or a matrix v."""
        if self._bundled is not None:
            return self._bundled.cells.times(self._bundled.columns @ v)
        products = (part_times(part, v[span]) for part, span in zip(self.parts, self._spans, strict=True))
        result = next(products)
        for product in products:
            result += product
        return result

    def totals(self, w: Any) -> Array:
        """X'w, for a vector or a matrix w, which may be sparse."""
        if self._bundled is not None:
            return np.asarray(self._bundled.columns.T @ self._bundled.cells.totals(w))
        return np.concatenate([part_totals(part, w) for part in self.parts])

    def rows(self, which: slice | Positions) -> "Columns":
        """Some of the rows."""
        parts = [
            Indicators(p.codes[which], p.levels) if isinstance(p, Indicators) else p[which]
            for p in self.parts
        ]
        return Columns(parts, self.names)

    def select(self, which: Positions) -> "Columns":
        """Some of the columns. The positions must ascend."""
        parts = []
        for part, span in zip(self.parts, self._spans, strict=True):
            own = which[(span.start <= which) & (which < span.stop)] - span.start
            if len(own):
                parts.append(part if len(own) == part.shape[1] else part_columns(part, own))
        names = [self.names[j] for j in which]
        return Columns(parts or [np.empty((self.shape[0], 0))], names, self.row_labels)

    def factor(self, which: Positions) -> Indicators:
        """Some columns of one categorical variable."""
        factor: Indicators = (
            self.select(which).parts[0] if len(which) else Indicators(np.zeros(self.shape[0], int), 0)
        )
        return factor

    def combined(self, A: Any) -> "Columns":
        """A X, for a sparse matrix A."""
        return Columns([A @ as_operand(part) for part in self.parts], self.names)

    def positive_part(self, sign: float) -> "Columns":
        """max(sign X, 0), entry by entry."""
        return Columns([positive_part(part, sign) for part in self.parts], self.names)

    def toarray(self) -> Array:
        """The whole matrix, dense."""
        arrays = [dense(as_operand(part)) for part in self.parts]
        return arrays[0] if len(arrays) == 1 else np.hstack(arrays)

    def chunks(self, width: int) -> Iterator[tuple[slice, "Columns"]]:
        """Runs of rows, so few that a dense matrix of this width stays small."""
        for rows in row_blocks(self.shape[0], width // 16):
            yield rows, self.rows(rows)

    def squares(self, w: Array) -> Array:
        """The diagonal of `gram`."""
        return np.concatenate([part_squares(part, w) for part in self.parts])

    def finite_gram(self, w: Array) -> Array:
        """`gram`, after seeing in its diagonal that every entry of X is finite."""
        with np.errstate(over="ignore", invalid="ignore"):
            result = self.gram(w)
        self.require_finite(result.diagonal())
        return result

    def rounding(self) -> Array:
        """The relative error of each column, if it has been through single precision, and else 0."""
        columns = (self.select(np.array([j])) for j in range(self.shape[1]))
        return np.array(
            [SINGLE_PRECISION if was_single(column.toarray()[:, 0]) else 0.0 for column in columns]
        )

    def require_finite(self, squares: Array) -> None:
        """Refuse a column that is not finite, which shows in its sum of `squares`."""
        for j in np.flatnonzero(~np.isfinite(squares)):
            require_finite(self.select(np.array([j])).toarray()[:, 0], self.names[j], self)
            raise ValueError(f"{self.names[j]} is too large to square: rescale it and its total")

    def cross(self, levels: Indicators, w: Array) -> Array:
        """The totals X'w within each level: one row a level."""
        return np.hstack([cross_products(levels, part, w) for part in self.parts])

    def gram_as_stored(self) -> Any:
        """X'X, which is sparse if X has a wide sparse part."""
        if not any(sparse.issparse(part) and part.shape[1] >= MANY_LEVELS for part in self.parts):
            return self.gram(np.ones(self.shape[0]))
        whole = sparse.hstack([sparse.csr_array(as_operand(part)) for part in self.parts], format="csr")
        return (whole.T @ whole).tocsr()

    def gram(self, w: Array) -> Array:
        """X' diag(w) X, for weights that are not negative."""
        if self._bundled is not None:
            cells, columns = self._bundled
            return np.asarray(columns.T @ (columns.T @ cells.gram(w)).T)
        result = np.zeros((self.shape[1],) * 2)
        placed = list(zip(self.parts, self._spans, strict=True))
        arrays = [(part, span) for part, span in placed if isinstance(part, np.ndarray)]
        if arrays:
            at = np.concatenate([np.arange(span.start, span.stop) for _, span in arrays])
            result[at[:, None], at] = dense_gram([part for part, _ in arrays], w)
        for (left, rows), (right, columns) in combinations_with_replacement(placed, 2):
            if not (isinstance(left, np.ndarray) and isinstance(right, np.ndarray)):
                result[rows, columns] = cross_products(left, right, w)
                result[columns, rows] = result[rows, columns].T
        return result


class _Bundled(NamedTuple):
    """A matrix as the product of `cells` and the sparse matrix `columns`."""

    cells: Columns
    columns: Any


def sparse_parts(matrix: Any) -> list[Part]:
    """A CSR matrix as parts, with a Indicators for its longest run of indicators that never overlap."""
    n, p = matrix.shape
    if p < MANY_LEVELS or not matrix.has_canonical_format:
        return [matrix]
    row, column = np.repeat(np.arange(n), np.diff(matrix.indptr)), matrix.indices
    barrier = np.full(p, -1)  # the last column that cannot be in a run with this one
    same_row = row[1:] == row[:-1]
    np.maximum.at(barrier, column[1:][same_row], column[:-1][same_row])
    barrier[column[matrix.data != 1]] = column[matrix.data != 1]
    starts = np.maximum.accumulate(barrier) + 1
    stop = int((np.arange(p) - starts).argmax()) + 1
    start = int(starts[stop - 1])
    if stop - start < MANY_LEVELS:
        return [matrix]
    codes, inside = np.full(n, stop - start), (start <= column) & (column < stop)
    codes[row[inside]] = column[inside] - start
    return [
        part
        for part in (matrix[:, :start], Indicators(codes, stop - start), matrix[:, stop:])
        if part.shape[1]
    ]
