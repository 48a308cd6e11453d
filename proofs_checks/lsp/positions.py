"""Offsets as lines and columns, in the units that the editor chose: by default those of UTF-16.

pygls has the like, but it also ends lines at form feeds and at U+2028, which the protocol does not.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from theory.language import Source


class Positions:
    def __init__(self, source: Source, codec: PositionCodec) -> None:
        self.source, self.codec = source, codec
        self._columns: dict[int, list[int]] = {}

    def columns(self, line: int) -> Sequence[int]:
        """The column of each character of a line, and of its end. Lines count from 0."""
        if line not in self._columns:
            text = self.source.line_text(line + 1)
            if text.isascii():
                return range(len(text) + 1)
            self._columns[line] = [0, *accumulate(map(self.codec.client_num_units, text))]
        return self._columns[line]

    def position(self, offset: int) -> types.Position:
        line = self.source.line_at(offset) - 1
        columns = self.columns(line)
        return types.Position(line, columns[min(offset - self.source.line_starts[line], len(columns) - 1)])

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """One past the end of a line, or of the text, stands for that end."""
        if position.line >= len(self.source.line_starts):
            return len(self.source.text)
        column = bisect_right(self.columns(position.line), position.character) - 1
        return self.source.line_starts[position.line] + column
