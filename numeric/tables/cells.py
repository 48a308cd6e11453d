"""One column of a file, kept so that it can be written out again unchanged."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array
from numeric.tables.cell_text import TEXT, Texts, cell_text

Codes: TypeAlias = NDArray[np.integer[Any]]


class Cells:
    """A column of text. Row i holds `texts[codes[i]]`, so a categorical column takes a byte or two a row.

    `aliases` gives Stata's value label for each code.
    """

    def __init__(self, codes: Codes, texts: Texts) -> None:
        self._coded = codes, texts
        self.aliases: Mapping[str, str] = {}

    @staticmethod
    def of(texts: Sequence[str]) -> "Cells":
        """The column with these texts."""
        position = dict(zip(dict.fromkeys(texts), count()))
        codes = np.fromiter(map(position.__getitem__, texts), np.min_scalar_type(len(position)), len(texts))
        return Cells(codes, np.array(list(position), dtype=TEXT))

    @staticmethod
    def joined(pieces: Sequence["Cells"]) -> "Cells":
        """The pieces one below another. A text may then appear more than once in `texts`."""
        starts = np.cumsum([0, *(len(piece.texts) for piece in pieces)])
        small = np.min_scalar_type(starts[-1])
        codes = [
            piece.codes.astype(small) + small.type(at) for piece, at in zip(pieces, starts, strict=False)
        ]
        return Cells(np.concatenate(codes), np.concatenate([piece.texts for piece in pieces]))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def codes(self) -> Codes:
        return self._coded[0]

    @property
    def texts(self) -> Texts:
        return self._coded[1]

    def holds_numbers(self) -> bool:
        """Whether the column is stored as numbers."""
        return False

    def floats(self) -> Array | None:
        """Each row's number, if the column is stored as numbers."""
        return None

    def stored_numbers(self) -> Array | None:
        """For each of `texts`, the number that the cell holds or else NaN, if any cell holds one."""
        return None

    def typed_values(self) -> list[Any] | None:
        """The value behind each of `texts`, if the file gives its cells types."""
        return None

    def first_row(self, wanted: NDArray[np.bool_]) -> int | None:
        """The first row whose text is one of those marked."""
        rows = wanted[self.codes]
        return int(rows.argmax()) if rows.any() else None

    def text(self, row: int) -> str:
        return str(self.texts[self.codes[row]])

    def run(self, rows: slice) -> tuple[list[str], Codes]:
        """The texts and codes of a run of rows."""
        codes = self.codes[rows]
        low, high = int(codes.min()), int(codes.max())
        if high - low > 2 * len(codes):
            return self.texts[codes].tolist(), np.arange(len(codes))
        return self.texts[low : high + 1].tolist(), codes - low

    def labelled(self) -> "Cells":
        """The column with its value labels in place of its codes, if each code has a label of its own."""
        if not self.aliases:
            return self
        shown = [self.aliases.get(code, None if code else "") for code in self.texts.tolist()]
        if None in shown or len(set(shown)) < len(set(self.texts.tolist())):
            return self
        return Cells(self.codes, np.array(shown, dtype=TEXT))

    def to_arrow(self) -> Any:
        """The column as numbers if that changes no cell's spelling, and otherwise as text."""
        import pyarrow

        texts = self.texts.tolist()
        for kind in (int, float):
            values = _respelled_alike(texts, kind)
            if values is not None:
                return pyarrow.array(values).take(self.codes)
        return pyarrow.array(texts, pyarrow.string()).take(self.codes)


class MixedCells(Cells):
    """A column of a worksheet, where each cell is a text, a number, a truth value or a date."""

    def __init__(self, values: Sequence[Any]) -> None:
        keys = [(type(value), value) for value in values]  # since True == 1
        position = dict(zip(dict.fromkeys(keys), count()))
        codes = np.fromiter(map(position.__getitem__, keys), np.min_scalar_type(len(position)), len(keys))
        self._values = [value for _, value in position]
        super().__init__(codes, np.array(list(map(cell_text, self._values)), dtype=TEXT))

    def stored_numbers(self) -> Array:
        return np.array([x if isinstance(x, int | float) else np.nan for x in self._values], dtype=np.float64)

    def typed_values(self) -> list[Any]:
        return self._values


class TypedCells(Cells):
    """A pandas column, turned into text only if it is needed as text. A missing value is then empty."""

    def __init__(self, series: Any, arrow: Any = None) -> None:
        self.series, self.arrow = series, arrow
        self.aliases = {}

    def __len__(self) -> int:
        return len(self.series)

    @cached_property
    def _coded(self) -> tuple[Codes, Texts]:  # type: ignore[override]
        codes, values = self._factorized()
        texts = np.array(list(map(cell_text, values)), dtype=TEXT)
        return (codes % len(texts)).astype(np.min_scalar_type(len(texts))), texts

    def holds_numbers(self) -> bool:
        return self.series.dtype.kind in "biuf"

    def floats(self) -> Array | None:
        return self.series.to_numpy(np.float64, na_value=np.nan) if self.holds_numbers() else None

    def typed_values(self) -> list[Any]:
        return self._factorized()[1]

    def _factorized(self) -> tuple[Codes, list[Any]]:
        """Each row's position among the distinct values. A missing value is at -1."""
        try:
            codes, distinct = self.series.factorize()
        except (TypeError, NotImplementedError):  # lists and records
            texts = Cells.of(self.run(slice(None))[0])
            return texts.codes.astype(np.intp), [*texts.texts.tolist(), None]
        return codes.astype(np.intp), [*distinct.tolist(), None]

    def run(self, rows: slice) -> tuple[list[str], Codes]:
        run = self.series.iloc[rows]
        pairs = zip(run.tolist(), run.isna(), strict=True)
        return ["" if absent else cell_text(value) for value, absent in pairs], np.arange(len(run))

    def to_arrow(self) -> Any:
        """The column in its own type."""
        import pyarrow

        return pyarrow.array(self.series, from_pandas=True) if self.arrow is None else self.arrow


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
