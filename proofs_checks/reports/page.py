"""Reports as one page that works offline, and as output in a notebook."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files
from itertools import count
from operator import attrgetter, is_

from markupsafe import Markup

from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.engine.workers import spread
from proofs_checks.lessons import Lesson
from proofs_checks.reports import wording
from proofs_checks.reports.drawing import Figure
from proofs_checks.reports.ellipses import order_figure
from proofs_checks.reports.excerpts import place
from proofs_checks.reports.html import templates
from proofs_checks.reports.outline import Part, Sentence, outline, setting, shown_example, taught, upshot
from theory.language import Scope, show

_MOST_IN_NOTEBOOK = 200  # claims shown in full


@dataclass(frozen=True)
class Chapter:
    """One model or one set of notes. Each claim of `notes` was read with declarations of its own."""

    title: str
    report: Report
    introduction: str = ""
    figures: Sequence[Figure] = ()
    notes: bool = False


@dataclass(frozen=True)
class _Entry:
    """A claim, after the heading and the declarations that are new since the claim before it."""

    number: int
    result: Result
    card: Markup
    heading: str | None
    setting: Sequence[Sentence]


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("templates", name).read_text(encoding="utf-8"))


def _card(lesson: Lesson, with_setting: bool) -> Markup:
    result, example = lesson.result, shown_example(lesson)
    blocks, claim = outline(lesson), result.claim
    if with_setting and (lines := setting(claim.scope)):
        blocks.append(Part(Sentence(("Declarations and hypotheses",), "setting"), tuple(lines)))
    where = place(claim.span, result.cell).replace("\\", "/").rpartition("/")[2]
    card = (
        templates()
        .get_template("card.html")
        .render(
            result=result,
            kind=wording.kind(result),
            place=where,
            note=""
            if claim.raw and claim.note.endswith(show(claim.raw))
            else claim.note,  # said once is enough
            statement=upshot(result),
            source=wording.blamed(result) if claim.problem else None,
            blocks=blocks,
            figure=example and order_figure(example, result.verdict != Verdict.REFUTED),
        )
    )
    return Markup(card)


def _taught_card(results: Sequence[tuple[Result, bool]], number: int) -> Markup:
    result, with_setting = results[number]
    return _card(taught(result), with_setting)


def _extends(scope: Scope, before: Scope) -> bool:
    """Whether it has the very declarations of an earlier scope, and so is not a new section of that title."""
    lines = attrgetter("variables", "definitions", "correlations", "assumptions")
    pairs = zip(lines(scope), lines(before), strict=True)
    return all(len(new) >= len(old) and all(map(is_, new, old)) for new, old in pairs)


def _entries(chapter: Chapter, cards: Iterator[Markup], numbers: Iterator[int]) -> Iterator[_Entry]:
    before: Scope | None = None
    for result in chapter.report:
        scope = result.claim.scope
        if before and not (
            scope.section.title == before.section.title and (chapter.notes or _extends(scope, before))
        ):
            before = None
        heading = None if before or scope.section.title in ("", chapter.title) else scope.section.title
        lines = [] if chapter.notes else setting(scope, before)
        yield _Entry(next(numbers), result, next(cards), heading, lines)
        before = scope


def page(
    title: str,
    chapters: Sequence[Chapter],
    progress: Callable[[object], None] | None = None,
    jobs: int | None = None,
) -> str:
    """The whole page, with a lesson for each claim."""
    results = [(result, chapter.notes) for chapter in chapters for result in chapter.report]
    cards, numbers = [], count(1)
    for card in spread(partial(_taught_card, results), range(len(results)), jobs):
        cards.append(card)
        if progress:
            progress(card)
    unused = iter(cards)
    script = _asset("page.js")
    return (
        templates()
        .get_template("page.html")
        .render(
            title=title,
            whole=Report.joined(chapter.report for chapter in chapters),
            chapters=[(chapter, list(_entries(chapter, unused, numbers))) for chapter in chapters],
            wording=wording,
            place=place,
            style=_asset("card.css") + _asset("page.css"),
            script=script,
            digest=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _in_notebook(results: Sequence[Result], report: Report | None = None) -> str:
    """What has been found already, so that showing it takes no search."""
    cards = [_card(Lesson(result), True) for result in results]
    template = templates().get_template("notebook.html")
    return template.render(cards=cards, report=report, wording=wording, place=place, style=_asset("card.css"))


def result_html(result: Result) -> str:
    return _in_notebook([result])


def report_html(report: Report) -> str:
    """Of a long report, the claims that fail come first and the rest are only counted."""
    results = report.results
    if len(results) > _MOST_IN_NOTEBOOK:
        results = tuple(sorted(results, key=Result.passes)[:_MOST_IN_NOTEBOOK])
    return _in_notebook(results, report)
