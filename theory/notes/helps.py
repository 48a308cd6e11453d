"""The author's own statements of the claim language: in comments, or in a file beside the notes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from theory.language import (
    ONE,
    Claim,
    Definition,
    Document,
    Fact,
    Problem,
    Property,
    Relation,
    Source,
    Span,
    Statement,
    Term,
    Variable,
    read_claims,
    subterms,
    terms_of,
)
from theory.notes.document import Help

_INCLUDE = re.compile(r"(?im)^[ \t]*(include)\b")
_BEYOND_NOTES = {"sum": "a sum over an index", "prod": "a product over an index", "given": "a condition"}


class Asked(NamedTuple):
    """A `claim` of the author's, to be checked with what the notes have said so far."""

    name: str
    raw: Statement | Problem
    span: Span | None


@dataclass
class RawSection:
    """The statements under one `section` line, raw."""

    title: str = ""
    statements: list[Variable | Definition | Fact | Asked] = field(default_factory=list)


def _unsupported(what: str, span: Span | None) -> Problem:
    advice = "state it in a `.claims` file of its own; `loewner draft` writes one from the notes"
    return Problem("scope", f"the statements that help notes cannot hold {what}", span, advice)


def _beyond_notes(facts: Sequence[Fact], terms: Iterable[Term]) -> str:
    """The first construct of the claim language that the links of notes have no place for, if any."""
    for fact in facts:
        if not isinstance(fact, Relation | Property):
            return "a distribution, an independence, a column space or a quantifier"
    for term in subterms([*terms_of(facts), *terms]):
        if term.op in _BEYOND_NOTES:
            return _BEYOND_NOTES[term.op]
    return ""


class Statements(Document):
    """Keeps statements raw, since they may use names that only the notes declare."""

    def __init__(self, text: Source | Span) -> None:
        super().__init__()
        self.parts = [RawSection()]
        span = text if isinstance(text, Span) else Span(text, 0, len(text.text))
        if found := _INCLUDE.search(span.text):  # it could read a file outside the notes' project
            self._fault(
                "`include`", Span(span.source, span.start + found.start(1), span.start + found.end(1))
            )
        else:
            read_claims(text, self)

    def add_section(self, title: str) -> None:
        self.parts.append(RawSection(title))

    def add_variable(self, raw: Variable) -> None:
        if raw.index_of:
            raise self._fault("an index", raw.span)
        if raw.random and raw.shape.cols != ONE:
            raise self._fault("a random matrix", raw.span)
        self._check(raw.conditions, raw.law, raw.span)
        self.parts[-1].statements += [replace(raw, conditions=()), *raw.conditions]

    def _fault(self, what: str, span: Span | None) -> Problem:
        self.problems.append(_unsupported(what, span))
        return self.problems[-1]

    def _check(self, facts: Sequence[Fact], terms: Iterable[Term], span: Span | None) -> None:
        if what := _beyond_notes(facts, terms):
            raise self._fault(what, span)

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        if parameters:
            raise self._fault("a `define` with parameters", span)
        self._check((), [raw], span)
        self.parts[-1].statements.append(Definition(name, raw, None, span))

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        facts = list(raw)
        self._check(facts, (), facts[0].span if facts else None)
        self.parts[-1].statements += facts

    def add_claim(
        self,
        name: str | None,
        raw: Statement | Problem,
        span: Span | None = None,
        slip: bool = False,
        note: str = "",
    ) -> Claim:
        if isinstance(raw, Statement) and (what := _beyond_notes(raw.facts, ())):
            raw = _unsupported(what, span)
        self.parts[-1].statements.append(Asked(name or "", raw, span))
        return Claim(name or "", self.scope, None, None)


def read_help(comment: Help) -> Statements:
    """The statements of a comment, in which `;` may stand for a new line."""
    source, start = comment.span.source, comment.span.start
    text = re.sub(r";(?=\s*(?:let|define|assume|claim)\s)", "\n", comment.text)
    if text == comment.span.text:
        return Statements(comment.span)
    return Statements(Source(source.name, "\n" * (source.line_at(start) - 1) + text))


def start_of(part: RawSection, source: Source, after: int) -> int | None:
    """The offset at which a section starts: `line N`, or the next line that holds its title."""
    if found := re.match(r"(?i)line (\d{1,9})\b", part.title):
        return source.line_starts[int(found[1]) - 1] if 0 < int(found[1]) <= len(source.line_starts) else None
    offset = source.text.find(part.title, after)
    return source.line_starts[source.line_at(offset) - 1] if offset >= 0 else None
