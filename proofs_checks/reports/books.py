"""A book in brief, for the terminal: its slips, its queries, and a line for each chapter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from proofs_checks.engine.results import Report, Verdict
from proofs_checks.reports import terminal, wording
from proofs_checks.reports.excerpts import excerpt, headline, place, plural, printable, problem_lines

if TYPE_CHECKING:
    from theory.notes.books import Chapter

_MOST_UNREAD = 5
_COMMONEST_REASONS = 3
_WIDEST_TITLE = 50


def alarm_groups(report: Report, strict: bool, quiet: bool) -> Iterator[list[str]]:
    """The errors, the slips, whatever else fails the run, and the queries. The surest come first."""
    yield from map(problem_lines, report.problems)
    failing = [result for result in report if not result.passes(strict)]
    failing.sort(key=lambda each: (each.verdict in (Verdict.TESTED, Verdict.CONDITIONAL), -each.sureness))
    yield from map(terminal.result_lines, failing)
    if strict or not quiet:
        for query in sorted(report.queries, key=lambda each: -each.sureness):
            yield [headline(wording.whereabouts(query), "query", query.reason), *excerpt(query.span)]


def unread_lines(chapters: Iterable["Chapter"]) -> Iterator[str]:
    """The inputs and settings that were not read, each once. Their macros may be why links are skipped."""
    from theory.notes.document import Unread

    places: dict[str, str] = {}
    for piece in (piece for chapter in chapters for piece in chapter.pieces()):
        if isinstance(piece, Unread) and not piece.chapter:
            places.setdefault(piece.reason, place(piece.span))
    for reason, where in list(places.items())[:_MOST_UNREAD]:
        yield headline(where, "skipped", reason)
    if len(places) > _MOST_UNREAD:
        yield f"And {plural(len(places) - _MOST_UNREAD, 'other input')}."


def chapter_lines(chapters: Sequence[tuple[str, Report]]) -> Iterator[str]:
    """What was decided in each chapter, and why the rest was not."""
    decided = [
        (printable(title), each) for title, each in chapters if each.results or each.queries or each.problems
    ]
    width = min(max((len(title) for title, _ in decided), default=0), _WIDEST_TITLE)
    if len(chapters) > 1:
        yield from (f"{title:{width}}  {terminal.counts(report)}" for title, report in decided)
        if len(decided) < len(chapters):
            yield f"Nothing was checked in {plural(len(chapters) - len(decided), 'chapter')}."
    reasons = Counter(each.reason for _, report in chapters for each in report.skipped if not each.dismissed)
    if reasons:
        yield "Skipped most often (--all lists every link):"
        for reason, count in reasons.most_common(_COMMONEST_REASONS):
            yield f"{count:7,}  {printable(reason)}"
    if len(chapters) > 1 or reasons:
        yield ""
