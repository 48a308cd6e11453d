"""What is said of a stretch of a buffer, as plain data. Offsets count characters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import NamedTuple

import click

from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.reports import terminal, wording
from proofs_checks.reports.excerpts import place
from theory.language import Problem, Source, Span


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Fix:
    """Edits that may mend a claim. They are in order, and are offered only once they have been tried."""

    title: str
    edits: tuple[Edit, ...]
    definition: str = ""  # `NAME = BODY`, where the edits only write out this better define

    def applied(self, text: str) -> str:
        for start, end, new in reversed(self.edits):
            text = text[:start] + new + text[end:]
        return text

    def after(self, offset: int) -> int:
        """Where an offset goes. One inside an edit, or at an insertion, goes to the end of the new text."""
        moved = offset
        for start, end, new in self.edits:
            if start <= offset:
                moved += len(new) - (min(end, offset) - start)
        return moved


@dataclass(frozen=True)
class Mark:
    """A hover shows it from `start` to `end`. One with a `severity` is also a diagnostic, at its `cause`."""

    start: int
    end: int
    word: str  # a verdict, `query`, `skipped` or `error`; empty for a name
    gist: str
    details: str = ""
    severity: wording.Level | None = None
    cause: tuple[int, int] = (0, 0)
    answer: str = ""  # of a `find`
    fixes: tuple[Fix, ...] = ()
    origins: tuple[tuple[str, int], ...] = ()  # in notes: each file and line that its hypotheses come from

    @property
    def text(self) -> str:
        headline = ": ".join(filter(None, (self.word, self.gist)))
        return f"{headline}\n{self.details}".rstrip()

    def moved(self, by: int) -> "Mark":
        fixes = (
            replace(fix, edits=tuple(Edit(start + by, end + by, text) for start, end, text in fix.edits))
            for fix in self.fixes
        )
        cause = (self.cause[0] + by, self.cause[1] + by)
        return replace(self, start=self.start + by, end=self.end + by, cause=cause, fixes=tuple(fixes))


def holds(outer: Span, inner: Span | None) -> bool:
    if inner is None or inner.source.name != outer.source.name:
        return False
    return outer.start <= inner.start <= inner.end <= outer.end


def _plain(lines: Iterable[str]) -> str:
    return dedent(click.unstyle("\n".join(lines)))


def _gist(result: Result) -> str:
    if result.claim.problem:
        return result.claim.problem.message
    if result.claim.slip:
        return "a slip, as expected" if result.passes() else "it is marked as a slip"
    if result.verdict == Verdict.PROVED and result.narrowed:
        return wording.only_where(result.narrowed[0])
    return {
        Verdict.REFUTED: "it has a counterexample",
        Verdict.UNKNOWN: "it was not decided",
        Verdict.TESTED: "neither a proof nor a counterexample was found",
        Verdict.CONDITIONAL: "it needs more than is stated",
    }.get(result.verdict, "")


def _answer(result: Result) -> str:
    if result.verdict != Verdict.PROVED or not result.answer:
        return ""
    return f"{result.answer} (sufficient)" if result.necessary is False else result.answer


def result_mark(result: Result, extent: Span, strict: bool, fixes: Iterable[Fix] = ()) -> Mark:
    """`extent` is where the claim stands in the buffer, or else the line that includes it."""
    blamed, gist = wording.blamed(result), _gist(result)
    cause = blamed if blamed and holds(extent, blamed) else extent
    lines = terminal.detail_lines(result, hypotheses=True)
    lines = [line for line in lines if not (gist and line.endswith(gist))]
    if result.claim.note and result.verdict == Verdict.PROVED:
        lines.insert(0, f"  {result.claim.note}")
    if result.claim.span and result.claim.span.source.name != extent.source.name:
        gist = ", ".join(filter(None, (f"{result.name} at {place(result.claim.span)}", gist)))
    return Mark(
        extent.start,
        extent.end,
        wording.verdict(result),
        gist,
        _plain(lines),
        wording.level(result, strict),
        (cause.start, cause.end),
        _answer(result) if holds(extent, result.claim.span) else "",
        tuple(fixes),
        tuple(dict.fromkeys((each.file, each.line) for each in result.hypotheses or ())),
    )


def problem_mark(problem: Problem, fallback: Span) -> Mark:
    """One that is in another file, or in none, is shown at `fallback`."""
    span, message = problem.span, problem.message
    if span is None or span.source.name != fallback.source.name:
        span, message = fallback, f"{place(span)}: {message}" if span else message
    details = f"help: {problem.advice}" if problem.advice else ""
    return Mark(span.start, span.end, "error", message, details, "error", (span.start, span.end))


def first_line(source: Source) -> Span:
    return Span(source, 0, len(source.line_text(1)))


def as_problem(error: Exception) -> Problem:
    """Of an error that is being handled."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, OSError):
        return Problem("name", f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return Problem("limit", f"the check was stopped by {fault_remark(error)}")
