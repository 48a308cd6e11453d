"""A chapter of notes for the page: the author's formulas in order, each with what became of its links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from proofs_checks.engine.results import Query, Report, Result, Skipped, Verdict
from proofs_checks.reports.authors_latex import rows_of
from proofs_checks.reports.excerpts import place
from theory.language import Span
from theory.notes.books import Chapter
from theory.notes.document import Heading, Math

_LONGEST_SOURCE = 2000  # characters shown of a formula that cannot be typeset
_WRONG = (Verdict.REFUTED, Verdict.ILL_FORMED)


class Row(NamedTuple):
    """Each piece comes with the class of the alarm that it is part of, if any."""

    line: int
    pieces: list[tuple[Markup, str]]


@dataclass
class SheetFormula:
    math: Math
    heading: str = ""  # the latest, if no formula has come since
    results: list[Result] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def slips(self) -> list[Result]:
        return [result for result in self.results if result.verdict in _WRONG]

    @property
    def others(self) -> list[Result]:
        return [result for result in self.results if result.verdict not in _WRONG]

    @property
    def mark(self) -> tuple[str, str]:
        """Its word, and the class that colours it. It `holds` only if every link of it is proved."""
        verdicts = {result.verdict for result in self.results}
        if self.slips:
            return "wrong", "refuted"
        if self.queries:
            return "queried", "query"
        if not verdicts & {Verdict.PROVED, Verdict.CONDITIONAL}:
            return ("tested", "tested") if verdicts else ("unchecked", "skipped")
        if self.skipped or not verdicts <= {Verdict.PROVED, Verdict.CONDITIONAL}:
            return "holds in part", "conditional"
        return (
            ("holds", "proved") if verdicts == {Verdict.PROVED} else ("holds, with conditions", "conditional")
        )

    @property
    def place(self) -> str:
        return place(self.math.span, self.math.passage.cell)

    @property
    def source(self) -> str:
        return self.math.span.text.strip()[:_LONGEST_SOURCE]

    def rows(self) -> Iterator[Row]:
        alarms = [(slip.claim.span, "wrong") for slip in self.slips]
        alarms += [(query.span, "doubted") for query in self.queries]
        for row in rows_of(self.math.tokens):
            spans = [self.math.passage.span(piece.start, piece.end) for piece in row]
            marks = [next((name for alarm, name in alarms if _overlap(span, alarm)), "") for span in spans]
            yield Row(spans[0].line, [(piece.html, mark) for piece, mark in zip(row, marks, strict=True)])


class Sheet(NamedTuple):
    formulas: list[SheetFormula]
    rest: Report  # what belongs to no formula, such as a claim in a comment


def _overlap(one: Span, other: Span | None) -> bool:
    return other is not None and one.start < other.end and other.start < one.end


def sheet(chapter: Chapter, report: Report) -> Sheet:
    """Every display, and each inline formula that has a verdict or an alarm."""
    formulas = {piece: SheetFormula(piece) for piece in chapter.pieces() if isinstance(piece, Math)}
    results, queries, skipped = list[Result](), list[Query](), list[Skipped]()

    def home(span: Span | None) -> SheetFormula | None:
        math = chapter.formula_at(span) if span else None
        return formulas[math] if math else None

    for result in report:
        (formula.results if (formula := home(result.claim.span)) else results).append(result)
    for query in report.queries:
        (formula.queries if (formula := home(query.span)) else queries).append(query)
    for skip in report.skipped:
        (formula.skipped if (formula := home(skip.span)) else skipped).append(skip)
    shown, heading = [], ""
    for piece in chapter.pieces():
        if isinstance(piece, Heading):
            heading = re.sub(r"\\label\{[^{}]*\}", "", piece.title)
        elif isinstance(piece, Math):
            each = formulas[piece]
            if piece.display or each.results or each.queries or any(skip.dismissed for skip in each.skipped):
                each.heading, heading = heading, ""
                shown.append(each)
    return Sheet(shown, Report(tuple(results), (), tuple(skipped), tuple(queries)))
