"""The work that a worker does for a buffer of notes, or for their companion."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.results import Query, Report, Result, Verdict
from proofs_checks.lsp.fixes import link_fixes
from proofs_checks.lsp.marks import Fix, Mark, as_problem, first_line, holds, problem_mark, result_mark
from proofs_checks.notes.checking import check_chapter
from proofs_checks.notes.dismissing import alarms
from proofs_checks.reports import wording
from proofs_checks.settings import Configuration
from theory.language import Problem, Source, Span, Term, read_source, terms_of
from theory.language.source import cover
from theory.language.tokens import tokenize
from theory.language.views import FileView, Stamp, view_in_force
from theory.notes.books import Bookcase, Chapter
from theory.notes.files import most_bytes


class Seen(NamedTuple):
    """The files on which the marks that follow depend."""

    files: Mapping[str, str | Stamp]


class Marked(NamedTuple):
    """All the marks of the chapter that stands from `start` to `end` of the buffer."""

    start: int
    end: int
    marks: list[Mark]


class _Checked:
    """The chapters that bear on a buffer. A book may spell the buffer's path in a way of its own."""

    def __init__(self, path: Path, notes: Path) -> None:
        self.real, self.settings = path.resolve(), Configuration().of(notes)
        self.source = read_source(path, most_bytes(path))
        chapters = Bookcase(self.settings.macros).chapters([notes])
        self.chapters = [one for one in chapters if path != notes or one.problem or self.real in one.files]
        self._own: dict[str, bool] = {}

    def is_own(self, span: Span | None) -> bool:
        if span and span.source.name not in self._own:
            self._own[span.source.name] = Path(span.source.name).resolve() == self.real
        return span is not None and self._own[span.source.name]

    def stretch(self, chapter: Chapter) -> tuple[int, int]:
        spans = [piece.span for piece in chapter.pieces() if self.is_own(piece.span)]
        return min((span.start for span in spans), default=0), max((span.end for span in spans), default=0)

    def distance(self, chapter: Chapter, offset: int) -> int:
        start, end = self.stretch(chapter)
        return max(start - offset, offset - end, 0)

    def marks(self, chapter: Chapter, report: Report) -> Iterator[Mark]:
        for problem in report.problems:
            own = problem.span.source if problem.span and self.is_own(problem.span) else self.source
            yield problem_mark(problem, first_line(own))
        for result in report:
            if self.is_own(result.claim.span):
                yield from _link_marks(result, chapter, self.settings.strict)
        for query in report.queries:
            if query.span and self.is_own(query.span):
                yield _query_mark(query, query.span, chapter, self.settings.strict)
        for skipped in report.skipped:
            if skipped.span and self.is_own(skipped.span):
                yield Mark(skipped.span.start, skipped.span.end, "skipped", skipped.reason)


def _names(term: Term) -> Iterator[Term]:
    """At each place where one is written."""
    if term.op == "name":
        yield term
    for arg in term.args:
        yield from _names(arg)


def _words(statement: str) -> list[str]:
    try:
        return [token.text for token in tokenize(Source("", statement), 0, len(statement))]
    except Problem:
        return statement.split()


def _name_marks(result: Result, extent: Span) -> Iterator[Mark]:
    """What the link took from the text about each of its symbols, its own declarations first."""
    stated = [(_words(each.statement), each) for each in result.hypotheses or ()]
    for side in terms_of(result.claim.raw.facts) if result.claim.raw else ():
        for name in _names(side):
            about = [each for words, each in stated if name.value in words]
            own = [each for words, each in stated if words[0] == name.value]
            if about and name.span and holds(extent, name.span):
                lines = (
                    f"{each.statement}  ({wording.origin(each, result)})"
                    for each in dict.fromkeys(own + about)
                )
                origins = tuple(dict.fromkeys((each.file, each.line) for each in own or about))
                yield Mark(name.span.start, name.span.end, "", "\n".join(lines), origins=origins)


def _link_marks(result: Result, chapter: Chapter, strict: bool) -> Iterator[Mark]:
    """A link covers its sides, except one that is on an earlier line or in another formula."""
    span, raw = result.claim.span, result.claim.raw
    assert span
    math, extent = chapter.formula_at(span), span
    for side in raw.facts[-1].terms if raw else ():
        if math and side.span and holds(math.span, side.span) and side.span.line >= span.line:
            extent = cover(side.span, extent) or extent
    mark = result_mark(
        result, extent, strict, link_fixes(raw, result.repairs, math.span) if raw and math else ()
    )
    yield replace(mark, cause=(span.start, span.end)) if mark.cause == (extent.start, extent.end) else mark
    yield from _name_marks(result, extent)


def _query_mark(query: Query, span: Span, chapter: Chapter, strict: bool) -> Mark:
    cause = span.start, span.end
    mark = Mark(*cause, "query", query.reason, "", "error" if strict else "warning", cause)
    if query.suggestion and (math := chapter.formula_at(span)):
        raw, repair = query.suggestion
        return replace(mark, fixes=tuple(link_fixes(raw, [repair], math.span)))
    return mark


def _report(chapter: Chapter) -> Report:
    try:
        return check_chapter(chapter, Cache())
    except (OSError, Problem) as error:
        return Report(problems=(as_problem(error),))


def judge_notes(path: Path, notes: Path, edited: int) -> Iterator[Seen | Marked]:
    """The chapter nearest to the offset comes first. `path` is that of the notes, or of their companion."""
    try:
        checked = _Checked(path, notes)
    finally:
        yield Seen(view_in_force().seen)
    for chapter in sorted(checked.chapters, key=lambda chapter: checked.distance(chapter, edited)):
        marks = list(checked.marks(chapter, _report(chapter)))
        yield Seen(view_in_force().seen)
        yield Marked(*checked.stretch(chapter), marks)


def _around(path: Path, offset: int) -> tuple[list[Result], int]:
    """The links of the buffer in the chapter at the offset, and the number of alarms in that chapter."""
    checked = _Checked(path, path)
    report = _report(min(checked.chapters, key=lambda chapter: checked.distance(chapter, offset)))
    own = [result for result in report if checked.is_own(result.claim.span)]
    return own, len(report.problems) + len(list(alarms(report)))


def try_link_fixes(path: Path, mark: Mark) -> Iterator[Fix]:
    """Those after which the link is proved, outright or conditionally, and its chapter has fewer alarms."""
    text, (_, before) = read_source(path, most_bytes(path)).text, _around(path, mark.start)
    for fix in mark.fixes:
        with FileView({**view_in_force().unsaved, os.path.realpath(path): fix.applied(text)}).in_force():
            results, after = _around(path, mark.start)
        end = fix.after(mark.end)
        for result in results:
            if (
                after < before
                and result.claim.span
                and result.claim.span.start < end <= result.claim.span.end
            ):
                if result.verdict == Verdict.PROVED:
                    yield fix
                elif result.verdict == Verdict.CONDITIONAL:
                    yield replace(fix, title=f"{fix.title}, which is conditional")
                break
