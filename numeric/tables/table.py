"""A table of cells, whose columns are read as numbers or labels with errors that name the line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.tables import cell_text
from numeric.tables.cells import Cells, Codes, TypedCells
from numeric.tables.decimals import LOOKED_AT, MARKS, marks_shown, read_with

MOST_LEVELS = 1000  # of a variable to be estimated
SUMS = ("total", "totals", "sum", "grand total")


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of `source` under their `names` as spelled there.

    `lines` holds each row's line in the file, if it has lines. `separator` is that of a text file.
    `decimal` settles numbers such as 1,234 that could be read either way, unless it is `decimal_in_doubt`,
    as it may have been meant for another file. Otherwise the columns that are `in_use` as numbers may settle
    them, or the error asks for `decimal_option`. `bom` says whether the file began with a byte-order mark.
    `notes` gathers what was assumed in reading, for the report.
    """

    source: str
    names: Sequence[str]
    columns: Sequence[Cells]
    lines: Codes | None = None
    separator: str | None = None
    decimal: str | None = None
    decimal_in_doubt: bool = False
    decimal_option: str = "--decimal"
    in_use: tuple[str, ...] = ()
    bom: bool = False
    notes: list[str] = field(default_factory=list)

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

    def row_labels(self) -> Any:
        """The number that `place` gives each row, as a pandas index."""
        import pandas

        return pandas.RangeIndex(1, len(self) + 1) if self.lines is None else pandas.Index(self.lines)

    def find(self, name: str) -> int | None:
        """The position of a column, in any letter case unless that leaves a choice."""
        for key, positions in zip((cell_text.tidy, cell_text.loose), self._positions, strict=True):
            found = positions.get(key(name), [])
            if len(found) > 1:
                raise ValueError(f"{self.source} has {len(found)} columns named {name!r}")
            if found:
                return found[0]
        return None

    @cached_property
    def _positions(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        loosely: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            exact.setdefault(cell_text.tidy(name), []).append(j)
            loosely.setdefault(cell_text.loose(name), []).append(j)
        return exact, loosely

    def crossed(self, variable: str) -> list[str]:
        """The columns that a variable such as `sex:age` or `sex,age` stands for, unless one is so named."""
        return (
            [variable]
            if self.find(variable) is not None
            else [name.strip() for name in re.split("[:,]", variable)]
        )

    def using_numbers(self, names: Iterable[str]) -> "Table":
        """The table with those of these columns `in_use` that it has, and that hold numbers."""
        numeric = [name for name in names if self.find(name) is not None and self.is_numeric(name)]
        return replace(self, in_use=(*self.in_use, *numeric))

    def cells(self, name: str) -> Cells:
        """A column that must be there."""
        position = self.find(name)
        if position is None:
            raise ValueError(
                f"{self.source} has no column {name!r}: {cell_text.suggestion(name, self.names)}"
            )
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
        if cells.holds_numbers():
            return True
        present = set(islice(filterfalse(cell_text.is_missing, cells.texts), LOOKED_AT))
        count = sum(any(np.isfinite(cell_text.number(cell, mark)) for mark in ".,") for cell in present)
        return 2 * count > len(present)

    def labels(self, name: str) -> tuple[list[str], Codes]:
        """A column's distinct labels, tidied, and the position of each row's among them."""
        cells = self.cells(name)
        used = np.zeros(len(cells.texts), dtype=bool)
        used[cells.codes] = True
        spellings = Cells.of(cells.texts[used].tolist())
        distinct = Cells.of([cell_text.tidy(cell) for cell in spellings.texts.tolist()])
        recode = np.zeros(len(used), distinct.codes.dtype)
        recode[used] = distinct.codes[spellings.codes]
        return distinct.texts.tolist(), recode.take(cells.codes)

    def categories(self, name: str, *, allow_missing: bool = False) -> tuple[list[str], Codes]:
        """`labels`, for a column with no list of levels to check against: none missing, none misspelled."""
        labels, codes = self.labels(name)
        spelled: dict[str, int] = {}
        for code, label in enumerate(labels):
            if allow_missing and cell_text.is_missing(label):
                continue
            twin = spelled.setdefault(cell_text.loose(label), code)
            if cell_text.is_missing(label) or twin != code:
                rows = codes == code
                what = f"is missing{_others(int(rows.sum()))}"
                if twin != code:
                    what = f"is {label!r} here but {labels[twin]!r} elsewhere: spell them alike, or apart"
                raise ValueError(f"{self.place(int(rows.argmax()))}: {name} {what}")
        return labels, codes

    def measures(self, name: str) -> Iterator[tuple[str, Array]]:
        """A numeric column, or an indicator for each level of a categorical one, with NaN where missing."""
        if self.is_numeric(name):
            return iter([(name, self.numbers(name, allow_missing=True))])
        labels, codes = self.labels(name)
        blank = np.array([np.nan if cell_text.is_missing(label) else 0.0 for label in labels])
        if np.isnan(blank).all() or len(labels) > MOST_LEVELS:
            raise ValueError(f"{self.source}: {name} must hold numbers, or from 1 to {MOST_LEVELS} levels")
        present = sorted(
            (label, code) for code, label in enumerate(labels) if not cell_text.is_missing(label)
        )
        return ((f"{name}={label}", blank[codes] + (codes == code)) for label, code in present)

    def refuse_sum_row(self) -> None:
        """Refuse a last row that adds up the others, since it would count as one more respondent."""
        last = len(self) - 1
        if self.lines is None or last < 3:
            return
        adding = other = 0
        for cells in self.columns:
            cell = cells.text(last)
            if cell_text.loose(cell).rstrip(":") in SUMS and all(
                cells.text(row) != cell for row in range(last)
            ):
                adding += 2
            elif any(cell_text.number(cell, mark) > 0 for mark in MARKS):
                adds = any(_last_adds_up(cells, mark) for mark in MARKS)
                adding, other = adding + int(adds), other + int(not adds)
                if other > 2:
                    break
        if adding > other:
            raise ValueError(f"{self.place(last)}: this row looks like a sum of the others. Remove it")

    @cached_property
    def mark(self) -> str:
        """The decimal mark in which numbers are written beside the file's own."""
        shown = self._marks_in_use
        if not shown and self.separator == ";" and not self.decimal:
            shown = marks_shown(self.columns)
        return next(iter(shown)) if len(shown) == 1 else self.given_mark or "."

    def mark_of(self, cells: Cells) -> str | None:
        """The decimal mark that a column has by its own spelling or by custom, if any."""
        if not cell_text.any_has(cells.texts, ",") and (
            self._point_is_decimal() or not cell_text.any_has(cells.texts, ".")
        ):
            return "."
        shown = marks_shown([cells])
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def _marks_in_use(self) -> set[str]:
        return marks_shown(map(self.cells, self.in_use))

    def _parse(self, name: str, cells: Cells) -> Array:
        """The value of each text, under the one decimal mark that reads them all."""
        readings, faults = {}, []
        for mark in self.mark_of(cells) or MARKS:
            values, wrong = read_with(cells, mark)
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
        row = cells.first_row(np.abs(readings["."] - readings[","]) > 0) if len(readings) == 2 else None
        if row is None:
            return readings.popitem()[1]
        either = {mark: f"{values[cells.codes[row]]:.12g}" for mark, values in readings.items()}
        return readings[self._settle(name, row, either)]

    def _point_is_decimal(self) -> bool:
        """Whether 1.234 can be taken as it stands."""
        if self.given_mark:
            return self.given_mark == "."
        if self._may_be_european or (self.decimal_in_doubt and self.separator != ","):
            return False
        return "," not in self._marks_in_use

    @property
    def _may_be_european(self) -> bool:
        """Semicolons go with the decimal comma, and a worksheet's text is as someone typed it."""
        return self.separator == ";" or (self.separator is None and self.lines is not None)

    @property
    def given_mark(self) -> str | None:
        """`decimal`, unless it is in doubt and the numbers in use do not bear it out."""
        return None if self.decimal_in_doubt and self._marks_in_use != {self.decimal} else self.decimal

    def _settle(self, name: str, row: int, either: dict[str, str]) -> str:
        """The mark of a column that has `either` value in this row."""
        cell = self.cells(name).text(row).strip()
        if self.given_mark:
            mark, reason = self.given_mark, f"{self.decimal_option} says"
        elif len(self._marks_in_use) == 1 and (self._may_be_european or "," in cell):
            mark, reason = next(iter(self._marks_in_use)), "the other numbers in use have"
        else:
            how = f", as {self.decimal_option} point or {self.decimal_option} comma"
            if self.decimal_in_doubt:
                how = " of each file, with --decimal and --totals-decimal"
            raise ValueError(
                f"{self.place(row)}: {name} is {cell!r}, which could be {either['.']} or {either[',']}. "
                f"Give the decimal mark{how}"
            )
        note = f"{name} in {self.source} has a decimal {MARKS[mark]}, as {reason}: {cell} is {either[mark]}."
        if note not in self.notes:
            self.notes.append(note)
        return mark


def _last_adds_up(cells: Cells, mark: str) -> bool:
    """Whether a column's last number is the sum of three or more above it."""
    last = cell_text.number(cells.text(-1), mark)
    some = cells.codes[: -1 : max(len(cells) // LOOKED_AT, 1)]
    values = np.nan_to_num(cell_text.numbers(cells.texts[some], mark))
    if not last > 0 or (values.min() >= 0 and values.sum() > 2 * last):
        return False
    above = np.nan_to_num(cell_text.numbers(cells.texts, mark))[cells.codes[:-1]]
    return bool(np.count_nonzero(above) > 2 and np.isclose(above.sum(), last, rtol=1e-4, atol=0))


def _others(count: int) -> str:
    return f" (and so in {count - 1:,} more row{'s' if count > 2 else ''})" if count > 1 else ""
