"""One column of a file, kept so that it can be written out again unchanged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array
from numeric.tables.text import TEXT, Texts, cell_text

Codes: TypeAlias = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i holds `texts[codes[i]]`, so a categorical column takes a byte or two a row.

    A file with types also keeps its own: `floats` if the column is numeric, `arrow` for writing Parquet,
    and `aliases`, Stata's value label for each code.
    """

    codes: Codes
    texts: Texts
    floats: Array | None = None
    arrow: Any = None
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        """The column with these texts."""
        position = dict(zip(dict.fromkeys(texts), count()))
        codes = np.fromiter(map(position.__getitem__, texts), np.min_scalar_type(len(position)), len(texts))
        return cls(codes, np.array(list(position), dtype=TEXT))

    @classmethod
    def joined(cls, pieces: Sequence["Cells"]) -> "Cells":
        """The pieces one below another. A text may then appear more than once in `texts`."""
        starts = np.cumsum([0, *(len(piece.texts) for piece in pieces)])
        small = np.min_scalar_type(starts[-1])
        codes = [
            piece.codes.astype(small) + small.type(at) for piece, at in zip(pieces, starts, strict=False)
        ]
        return cls(np.concatenate(codes), np.concatenate([piece.texts for piece in pieces]))

    @classmethod
    def typed(cls, series: Any, arrow: Any = None) -> "Cells":
        """A pandas column. A missing value becomes empty text."""
        try:
            codes, distinct = series.factorize()
        except (TypeError, NotImplementedError):  # lists and records have no hash
            codes, distinct = series.map(str, na_action="ignore").factorize()
        texts = np.array([*map(cell_text, distinct.tolist()), ""], dtype=TEXT)
        codes = (codes % len(texts)).astype(np.min_scalar_type(len(texts)))
        numeric = series.dtype.kind in "biuf"
        return cls(codes, texts, series.to_numpy(np.float64, na_value=np.nan) if numeric else None, arrow)

    def first_row(self, wanted: NDArray[np.bool_]) -> int | None:
        """The first row whose text is one of those marked."""
        rows = wanted[self.codes]
        return int(rows.argmax()) if rows.any() else None

    def text(self, row: int) -> str:
        return str(self.texts[self.codes[row]])

    def listed(self, rows: slice) -> list[str]:
        """The texts of a run of rows."""
        codes = self.codes[rows]
        low, high = int(codes.min()), int(codes.max()) + 1
        near = high - low <= len(codes)  # then each text is turned into a Python string only once
        texts: list[str] = (
            self.texts[low:high].astype(object)[codes - low] if near else self.texts[codes]
        ).tolist()
        return texts

    def to_arrow(self) -> Any:
        """The column in its own type or, if it came as text, as numbers where that changes no spelling."""
        import pyarrow

        if self.arrow is not None:
            return self.arrow
        texts = self.texts.tolist()
        for kind in (int, float):
            values = _respelled_alike(texts, kind)
            if values is not None:
                return pyarrow.array(values).take(self.codes)
        return pyarrow.array(texts, pyarrow.string()).take(self.codes)


def _respelled_alike(texts: Iterable[str], kind: type[int] | type[float]) -> list[float | None] | None:
    values: list[float | None] = []
    for text in texts:
        try:
            value = kind(text) if text else None
        except ValueError:
            return None
        if value is not None and not (text in (str(value), cell_text(value)) and abs(value) < 2**63):
            return None
        values.append(value)
    return values
