"""Read text separated by commas, semicolons, tabs or bars.

The csv module defines what is read, and finds every fault. A batch of lines in which it would find nothing
to pass over or refuse goes to the parser of pandas, which is several times faster.
"""

import csv
import io
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.collector import collector_paused
from numeric.tables.cell_text import TEXT
from numeric.tables.cells import Cells, Codes
from numeric.tables.decoding import ENCODING_NAMES, decode
from numeric.tables.rows import Row, filled, find_header, without_empty_columns
from numeric.tables.table import Table

SEPARATORS = [",", ";", "\t", "|"]
SNIFFED = 20_000  # characters
FIRST_ROWS = 2_000  # show which columns repeat their values
BATCH = 4_000_000  # characters
WORD, MOST_WORDS = 8, 4  # a cell of so few words of so many bytes is parsed without a Python string
LONGEST_CELL = 2**31 - 1  # the most that the csv module takes on every system


def read_delimited(path: Path, wanted: Collection[str], encoding: str | None, ragged: bool) -> Table:
    """The table in a text file. If `ragged`, a row may stop short."""
    decoded = decode(path, encoding)
    sample = "".join(decoded.open().readlines(SNIFFED))[: 5 * SNIFFED]
    if "\0" in sample[:4]:
        raise ValueError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as CSV UTF-8")
    with _long_cells(), collector_paused():
        reader = _Reader(path, sample, ragged)
        names, columns, lines = reader.read(decoded.open(), wanted)
    notes = []
    if decoded.encoding != "utf_8":
        name = ENCODING_NAMES.get(decoded.encoding, encoding)
        advice = "" if encoding or decoded.bom else " If letters look wrong, give its --encoding."
        notes.append(f"{path} is read as {name}.{advice}")
    return Table(str(path), names, columns, lines, reader.separator, bom=decoded.bom, notes=notes)


def _separator(sample: str) -> str:
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) == 1 and all(present[0] in line for line in sample.splitlines()):
        return present[0]
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample.replace("\0", ""), delimiters=SEPARATORS)
    return (dialect and dialect.delimiter) or ","


@contextmanager
def _long_cells() -> Iterator[None]:
    before = csv.field_size_limit(LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(before)


class _Reader:
    """One pass through a file, which counts its lines and gathers each column in pieces."""

    def __init__(self, path: Path, sample: str, ragged: bool) -> None:
        self.separator = _separator(sample)
        self.padded = f'{self.separator} "' in sample and f'{self.separator}"' not in sample
        self.path, self.ragged = path, ragged
        self.lines_read = 0
        self.lines: list[Codes] = []

    def read(self, file: io.TextIOWrapper, wanted: Collection[str]) -> tuple[list[str], list[Cells], Codes]:
        """The names, the columns and each row's line."""
        first = list(islice(filled(self._records(file)), FIRST_ROWS))
        at = find_header(first, wanted, str(self.path))
        self.header_line, self.header = first[at]
        self.pieces: list[list[Cells]] = [[] for _ in self.header]
        self._add_rows(first[at + 1 :])
        self.kinds = [_narrow_kind(cells) for (cells,) in self.pieces]
        while batch := file.read(BATCH) + file.readline():
            if not self._add_if_plain(batch):
                lines = io.StringIO(batch, newline="").readlines()
                self._add_rows(list(filled(self._records(chain(lines, file), len(lines)))))
        columns = (Cells.joined(self.pieces.pop(0)) for _ in self.header)
        return *without_empty_columns(self.header, columns), np.concatenate(self.lines)

    def _records(self, lines: Iterable[str], enough: float = math.inf) -> Iterator[Row]:
        """The records that start in the next `enough` lines. One with a quoted line end may run on."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=True)
        start = self.lines_read
        try:
            for cells in reader:
                line, self.lines_read = self.lines_read + 1, start + reader.line_num
                yield line, cells
                if reader.line_num >= enough:
                    return
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, line {self.lines_read + 1}: "
                f"a quotation mark is unmatched or misplaced ({error})"
            ) from None

    def _add_rows(self, rows: list[Row]) -> None:
        if not rows:
            return
        width = len(self.header)
        records = [cells if len(cells) == width else self._fitted(line, cells) for line, cells in rows]
        self.lines.append(np.array([line for line, _ in rows], dtype=np.uint32))
        for pieces, texts in zip(self.pieces, zip(*records, strict=True), strict=True):
            pieces.append(Cells.of(texts))

    def _fitted(self, line: int, cells: Sequence[str]) -> list[str]:
        """A row as wide as the header, if only empty cells at its end make the difference."""
        width = len(self.header)
        short = not self.ragged and any(map(str.strip, self.header[len(cells) :]))
        if short or any(map(str.strip, cells[width:])):
            raise ValueError(
                f"{self.path}, line {line}: the row has {len(cells)} field(s), "
                f"but the header (line {self.header_line}) has {width}"
            )
        return [*cells, *[""] * width][:width]

    def _add_if_plain(self, batch: str) -> bool:
        """Add a batch in which each line is one row, as wide as the header and not empty."""
        count = batch.count("\n") + int(not batch.endswith("\n"))
        columns = self._parsed(batch, count) if self._is_regular(batch, count) else []
        if not columns or _has_empty_row(columns):
            return False
        self.lines.append(np.arange(self.lines_read + 1, self.lines_read + count + 1, dtype=np.uint32))
        self.lines_read += count
        for pieces, cells in zip(self.pieces, columns, strict=True):
            pieces.append(cells)
        return True

    def _is_regular(self, batch: str, count: int) -> bool:
        width = len(self.header)
        if "\0" in batch or batch.startswith("\ufeff"):
            return False
        if "\r" in batch and batch.count("\r") != batch.count("\r\n"):
            return False
        if '"' not in batch:
            # pandas refuses a row that is longer than the first, so then none is shorter either.
            return batch.count(self.separator) == count * (width - 1)
        lines = batch.removesuffix("\n").split("\n")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=True)
        try:
            return list(map(len, reader)) == [width] * count
        except csv.Error:
            return False

    def _parsed(self, batch: str, count: int) -> list[Cells]:
        import pandas

        try:
            frame = pandas.read_csv(
                io.BytesIO(batch.encode()),
                sep=self.separator,
                header=None,
                dtype=dict(enumerate(self.kinds)),  # "category" would turn 007 into 7
                skipinitialspace=self.padded,
                na_filter=False,
                skip_blank_lines=False,
                low_memory=False,
            )
        except (pandas.errors.ParserError, pandas.errors.EmptyDataError):
            return []
        if frame.shape != (count, len(self.header)):
            return []
        arrays = [np.ascontiguousarray(frame[j].to_numpy(), kind) for j, kind in enumerate(self.kinds)]
        cut = [j for j, array in enumerate(arrays) if _may_be_cut(array)]
        if cut:
            self.kinds = [np.dtype(object) if j in cut else kind for j, kind in enumerate(self.kinds)]
            return self._parsed(batch, count)
        return [_coded(array, first) for array, (first, *_) in zip(arrays, self.pieces, strict=True)]


def _narrow_kind(first: Cells) -> np.dtype[Any]:
    """Bytes of a fixed width with room to spare, if the first cells of a column are short."""
    words = (max(len(text.encode()) for text in first.texts.tolist()) + 1) // WORD + 1
    return np.dtype(f"S{WORD * words}" if words <= MOST_WORDS else object)


def _may_be_cut(array: NDArray[Any]) -> bool:
    """Whether a cell fills its fixed width to the last byte."""
    return array.dtype.kind == "S" and bool(array.view(np.uint8)[array.itemsize - 1 :: array.itemsize].any())


def _coded(array: NDArray[Any], first: Cells) -> Cells:
    """Finding the distinct values pays only if the first cells of the column repeat theirs."""
    from pandas import factorize

    if 2 * len(first.texts) >= len(first):
        codes = np.arange(len(array))
    elif array.dtype == f"S{WORD}":
        codes, distinct = factorize(array.view(np.uint64))
        array = distinct.view(array.dtype)
    else:
        codes, array = factorize(array)
    return Cells(codes.astype(np.min_scalar_type(len(array))), array.astype(TEXT))


def _has_empty_row(columns: Sequence[Cells]) -> bool:
    empty = np.ones(len(columns[0]), dtype=bool)
    for cells in columns:
        empty &= ((cells.texts == "") | np.strings.isspace(cells.texts))[cells.codes]
        if not empty.any():
            return False
    return True
