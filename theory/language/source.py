"""Where a piece of mathematics was written, and what can be wrong with it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """A named text. Lines end in LF, CRLF or CR."""

    name: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))]

    def line_at(self, offset: int) -> int:
        """The number, from 1, of the line that holds this offset."""
        return bisect_right(self.line_starts, offset)

    def line_text(self, number: int) -> str:
        starts = self.line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


@dataclass(unsafe_hash=True, slots=True)
class Span:
    """The characters `start` to `end` of a source. Like a term, it is never changed, and is not frozen."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def column(self) -> int:
        """The offset, from 0, of the first character in its line."""
        return self.start - self.source.line_starts[self.line - 1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


def cover(first: Span | None, last: Span | None) -> Span | None:
    """The smallest span that holds both, where they are in one source."""
    if first is None or last is None or first.source is not last.source:
        return first or last
    return Span(first.source, min(first.start, last.start), max(first.end, last.end))


class Problem(ValueError):
    """Why a line is ill-formed. `kind` is syntax, name, shape, moment, limit or scope (an earlier line).

    In notes it may be `slip`: the line is well formed, and wrong.
    """

    def __init__(self, kind: str, message: str, span: Span | None = None, advice: str = "") -> None:
        super().__init__(kind, message, span, advice)
        self.kind, self.message, self.span, self.advice = kind, message, span, advice

    def __str__(self) -> str:
        place = f"{self.span.source.name}:{self.span.line}: " if self.span else ""
        return place + self.message + (f" ({self.advice})" if self.advice else "")


def suggestion(word: str, known: Iterable[str]) -> str:
    """Advice that names the known word nearest to a mistyped one, or nothing."""
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), spellings, n=1)
    return f"did you mean `{spellings[close[0]]}`?" if close else ""
