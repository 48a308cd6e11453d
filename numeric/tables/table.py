"""A table of cells, whose columns are read as numbers or labels with errors that name the line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.tables import text
from numeric.tables.cells import Cells, Codes, TypedCells

MOST_LEVELS = 1000  # of a variable to be estimated
SUMS = ("total", "totals", "sum", "grand total")


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of `source` under their `names` as spelled there.

    `lines` holds each row's line in the file, if it has lines. `separator` is that of a text file.
    `decimal` settles numbers such as 1,234 that could be read either way.
    """

    source: str
    names: Sequence[str]
    columns: Sequence[Cells]
    lines: Codes | None = None
    separator: str | None = None
    decimal: str | None = None

    @classmethod
    def from_frame(cls, frame: Any, source: str = "the data") -> "Table":
        """The columns of a DataFrame."""
        return cls(source, list(map(str, frame.columns)), [TypedCells(column) for _, column in frame.items()])

    def __len__(self) -> int:
        return len(self.columns[0])

    def place(self, row: int) -> str:
        """A row as a message names it."""
        if self.lines is None:
            return f"{self.source}, row {row + 1}"
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def find(self, name: str) -> int | None:
        """The position of a column, in any letter case unless that leaves a choice."""
        for key in (text.tidy, text.loose):
            found = [j for j, own in enumerate(self.names) if key(own) == key(name)]
            if len(found) > 1:
                raise ValueError(f"{self.source} has {len(found)} columns named {name!r}")
            if found:
                return found[0]
        return None

    def cells(self, name: str) -> Cells:
        """A column that must be there."""
        position = self.find(name)
        if position is None:
            raise ValueError(f"{self.source} has no column {name!r}: {text.suggestion(name, self.names)}")
        return self.columns[position]

    def numbers(self, name: str, *, allow_missing: bool = False) -> Array:
        """A column as floats. A missing value is an error, or NaN if allowed."""
        cells = self.cells(name)
        values = cells.floats()
        if values is None:
            values = self._parse(name, cells)[cells.codes]
        wrong = np.isinf(values) if allow_missing else ~np.isfinite(values)
        if wrong.any():
            row = int(wrong.argmax())
            what = "missing" if np.isnan(values[row]) else "infinite"
            raise ValueError(f"{self.place(row)}: {name} is {what}{_others(int(wrong.sum()))}")
        return values

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column's distinct values are numbers, leaving aside missing ones."""
        cells = self.cells(name)
        if cells.floats() is not None:
            return True
        present = list(islice(filterfalse(text.is_missing, cells.texts), 1000))
        count = sum(any(np.isfinite(text.number(cell, mark)) for mark in ".,") for cell in present)
        return 2 * count > len(present)

    def labels(self, name: str) -> tuple[list[str], Codes]:
        """A column's distinct labels, tidied, and the position of each row's among them."""
        cells = self.cells(name)
        used = np.bincount(cells.codes, minlength=len(cells.texts)) > 0
        distinct = Cells.of([text.tidy(cell) for cell in cells.texts[used]])
        recode = np.zeros(len(used), distinct.codes.dtype)
        recode[used] = distinct.codes
        return distinct.texts.tolist(), recode[cells.codes]

    def categories(self, name: str) -> tuple[list[str], Codes]:
        """`labels`, for a column with no list of levels to check against: none missing, none misspelled."""
        labels, codes = self.labels(name)
        spelled: dict[str, int] = {}
        for code, label in enumerate(labels):
            twin = spelled.setdefault(text.loose(label), code)
            if text.is_missing(label) or twin != code:
                rows = codes == code
                what = f"is missing{_others(int(rows.sum()))}"
                if twin != code:
                    what = f"is {label!r} here but {labels[twin]!r} elsewhere: spell them alike, or apart"
                raise ValueError(f"{self.place(int(rows.argmax()))}: {name} {what}")
        return labels, codes

    def measures(self, name: str) -> Iterator[tuple[str, Array]]:
        """A numeric column, or an indicator for each level of a categorical one, with NaN where missing."""
        if self.is_numeric(name):
            yield name, self.numbers(name, allow_missing=True)
            return
        labels, codes = self.labels(name)
        blank = np.array([np.nan if text.is_missing(label) else 0.0 for label in labels])
        if np.isnan(blank).all() or len(labels) > MOST_LEVELS:
            raise ValueError(f"{self.source}: {name} must hold numbers, or from 1 to {MOST_LEVELS} levels")
        for label in sorted(label for label in labels if not text.is_missing(label)):
            yield f"{name}={label}", blank[codes] + (codes == labels.index(label))

    def refuse_sum_row(self) -> None:
        """Refuse a last row that adds up the others, since it would count as one more respondent."""
        last = len(self) - 1
        if self.lines is None or last < 3:
            return
        adding = other = 0
        for cells in self.columns:
            cell = cells.text(last)
            if text.loose(cell).rstrip(":") in SUMS and all(cells.text(row) != cell for row in range(last)):
                adding += 2
            elif (value := text.number(cell, self.mark or ".")) > 0:
                above = np.nan_to_num(text.numbers(cells.texts, self.mark or "."))[cells.codes[:-1]]
                adds = np.count_nonzero(above) > 2 and np.isclose(above.sum(), value, rtol=1e-4, atol=0)
                adding, other = adding + int(adds), other + int(not adds)
                if other > 2:
                    break
        if adding > other:
            raise ValueError(f"{self.place(last)}: this row looks like a sum of the others. Remove it")

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that the file's own numbers show, if they agree on one."""
        seen = set()
        for cells in self.columns if self.separator else ():
            for cell in cells.texts[:200].tolist():
                marks = [mark for mark in ".," if np.isfinite(text.number(cell, mark))]
                seen.update(marks if len(marks) == 1 else [])
        # Between commas, "1,2" is as likely to be a list of answers as a number.
        return seen.pop() if len(seen) == 1 and self.separator not in seen else None

    def _parse(self, name: str, cells: Cells) -> Array:
        """The value of each text, under the one decimal mark that reads them all."""
        european = self.separator == ";" or "," in (self.decimal, self.mark)
        marks = (
            ".," if text.any_has(cells.texts, ",") or (european and text.any_has(cells.texts, ".")) else "."
        )
        readings = {}
        faults = []
        for mark in marks:
            values = text.numbers(cells.texts, mark)
            wrong = np.isnan(values)
            wrong[wrong] = [not text.is_missing(cell) for cell in cells.texts[wrong]]
            row = cells.first_row(wrong)
            if row is None:
                readings[mark] = values
            else:
                faults.append((int(wrong[cells.codes].sum()), row))
        if not readings:
            count, row = min(faults)
            raise ValueError(
                f"{self.place(row)}: {name} is {cells.text(row)!r}, not a number{_others(count)}"
            )
        if len(readings) == 1:
            return readings.popitem()[1]
        row = cells.first_row(np.abs(readings["."] - readings[","]) > 0)
        if row is None or self.decimal or self.mark:
            return readings[self.decimal or self.mark or "."]
        either = " or ".join(f"{values[cells.codes[row]]:g}" for values in readings.values())
        raise ValueError(
            f"{self.place(row)}: {name} is {cells.text(row)!r}, which could be {either}. "
            "Give the decimal mark, as --decimal point or --decimal comma"
        )


def _others(count: int) -> str:
    return f" (and so in {count - 1:,} more row{'s' * (count > 2)})" if count > 1 else ""
