"""The author's own statements of the claim language: in comments, or in a file beside the notes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from theory.language import (
    Claim,
    Definition,
    Document,
    Fact,
    Problem,
    Source,
    Span,
    Statement,
    Term,
    Variable,
    read_claims,
)
from theory.notes.finding import Help


class Asked(NamedTuple):
    """A `claim` of the author's, to be checked with what the notes have said so far."""

    name: str
    raw: Statement | Problem
    span: Span | None


@dataclass
class Part:
    """The statements under one `section` line, raw."""

    title: str = ""
    statements: list[Variable | Definition | Fact | Asked] = field(default_factory=list)


class Statements(Document):
    """Keeps statements raw, since they may use names that only the notes declare."""

    def __init__(self, text: Source | Span) -> None:
        super().__init__()
        self.parts = [Part()]
        read_claims(text, self)

    def add_section(self, title: str) -> None:
        self.parts.append(Part(title))

    def add_variable(self, raw: Variable) -> None:
        self.parts[-1].statements.append(raw)

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        self.parts[-1].statements.append(Definition(name, raw, None, span, tuple(parameters)))

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        self.parts[-1].statements += raw

    def add_claim(
        self,
        name: str | None,
        raw: Statement | Problem,
        span: Span | None = None,
        slip: bool = False,
        note: str = "",
    ) -> Claim:
        self.parts[-1].statements.append(Asked(name or "", raw, span))
        return Claim(name or "", self.scope, None, None)


def read_help(comment: Help) -> Statements:
    """The statements of a comment, in which `;` may stand for a new line."""
    source, start = comment.span.source, comment.span.start
    text = re.sub(r";(?=\s*(?:let|define|assume|claim)\s)", "\n", comment.text)
    if text == comment.span.text:
        return Statements(comment.span)
    return Statements(Source(source.name, "\n" * (source.line_at(start) - 1) + text))


def companion_of(path: Path) -> Path | None:
    """`notes.tex.claims`, or else `notes.claims`."""
    candidates = (path.with_name(path.name + ".claims"), path.with_suffix(".claims"))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def start_of(part: Part, source: Source, after: int) -> int | None:
    """The offset at which a section starts: `line N`, or the next line that holds its title."""
    if found := re.match(r"(?i)line (\d{1,9})\b", part.title):
        return source.line_starts[int(found[1]) - 1] if 0 < int(found[1]) <= len(source.line_starts) else None
    offset = source.text.find(part.title, after)
    return source.line_starts[source.line_at(offset) - 1] if offset >= 0 else None
