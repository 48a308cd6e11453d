"""Reports as one page that works offline, and as output in a notebook.

The page's content security policy forbids any request. It follows the reader's theme, its type grows with the
window, and printing unfolds every proof. A report in a notebook shows at most 200 claims, failures first.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from hashlib import sha256
from importlib.resources import files
from operator import attrgetter, is_
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.engine.signing import SignedCache
from proofs_checks.engine.workers import spread
from proofs_checks.lessons import Lesson
from proofs_checks.reports import questions, wording
from proofs_checks.reports.anchors import Anchors
from proofs_checks.reports.data import result_data
from proofs_checks.reports.drawing import Figure
from proofs_checks.reports.ellipses import order_figure
from proofs_checks.reports.excerpts import place
from proofs_checks.reports.html import templates
from proofs_checks.reports.outline import (
    Block,
    Part,
    Sentence,
    outline,
    setting,
    shown_example,
    taken_from_notes,
    taught,
    upshot,
)
from theory.language import Scope, Source, Span, content_key, show

if TYPE_CHECKING:
    from proofs_checks.reports.sheets import Sheet

_MOST_IN_NOTEBOOK = 200  # claims shown in full
_MOST_NAMED = 150  # claims in an overview that starts with their names shown
_OF_A_PLACE = ("name", "file", "line", "cell", "hypotheses", "problem")  # among the data of a result
_RISK_LINKS = dict.fromkeys(("Bias()", "MSEM()", "MSE()"), "#notation.risks")


@dataclass(frozen=True)
class PageChapter:
    """One model or one set of notes. Each claim of `notes` was read with declarations of its own."""

    title: str
    report: Report
    introduction: str = ""
    figures: Sequence[Figure] = ()
    notes: bool = False
    sheet: "Sheet | None" = None  # of notes: their own formulas, among which the claims are shown


@dataclass(frozen=True)
class _Entry:
    """A claim, after the heading and the declarations that are new since the claim before it.

    `links` has the address of each name in force. With `own_setting`, its card holds the declarations.
    """

    result: Result
    anchor: str = ""
    heading: str | None = None
    setting: Sequence[Sentence] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    own_setting: bool = True


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("templates", name).read_text(encoding="utf-8"))


def _style(*names: str) -> Markup:
    return Markup().join(map(_asset, ("formula.css", "card.css", *names)))


def _source(result: Result) -> Span | None:
    """The lines of a faulty claim. Those of a Python model say less than its mathematics does."""
    span = wording.blamed(result) if result.claim.problem else None
    return None if span and result.claim.raw and span.source.name.endswith(".py") else span


class _Body(NamedTuple):
    """The HTML of a lesson, above and below what it takes from the notes. That names lines, and so moves."""

    above: str
    below: str


def _html(blocks: Sequence[Block], entry: _Entry, figure: Figure | None = None) -> Markup:
    if not blocks:
        return Markup()
    template, scope = templates().get_template("blocks.html"), entry.result.claim.scope
    return Markup(template.render(blocks=blocks, links=entry.links, scope=scope, figure=figure))


def _body(lesson: Lesson, entry: _Entry) -> _Body:
    result, example = lesson.result, shown_example(lesson)
    # The card sets a question and its answer itself, in the place of the statement.
    blocks = [
        block
        for block in outline(lesson)
        if not (isinstance(block, Sentence) and block.kind in ("question", "answer"))
    ]
    if entry.own_setting and (lines := setting(result.claim.scope)):
        blocks.append(Part(Sentence(("Declarations and hypotheses",), "setting"), tuple(lines)))
    taken = taken_from_notes(result)
    cut = blocks.index(taken[0]) if taken else len(blocks)
    figure = order_figure(example, result.verdict != Verdict.REFUTED) if example else None
    return _Body(_html(blocks[:cut], entry, figure), _html(blocks[cut + 1 :], entry, figure))


def _card(entry: _Entry, body: _Body) -> Markup:
    result, claim = entry.result, entry.result.claim
    repeats = claim.raw and claim.note.endswith(show(claim.raw))
    card = (
        templates()
        .get_template("card.html")
        .render(
            result=result,
            anchor=entry.anchor,
            links=entry.links,
            scope=claim.scope,
            kind=wording.kind(result),
            verdict=wording.verdict(result),
            place=place(claim.span, result.cell).replace("\\", "/").rpartition("/")[2],
            note="" if repeats else claim.note,
            question=claim.question and questions.asked(claim.question),
            statement=questions.answer(claim) or upshot(result),
            source=_source(result),
            body=Markup(body.above) + _html(taken_from_notes(result), entry) + Markup(body.below),
        )
    )
    return Markup(card)


@lru_cache(maxsize=8)
def _digest(source: Source) -> str:
    return sha256(source.text.encode(errors="surrogatepass")).hexdigest()


def _body_key(entry: _Entry) -> str | None:
    """All that a body is made from. A module has none, since its notes and reasons may come from anywhere.

    A claim of notes stands alone, so its place and the rest of its file play no part.
    """
    result, claim = entry.result, entry.result.claim
    if not claim.span or claim.span.source.name.endswith(".py"):
        return None
    found = result_data(result) | {"seconds": 0, "certificate": result.certificate}
    if result.hypotheses is None:
        found["texts"] = [_digest(span.source) for span in (claim.span, _source(result)) if span]
    else:
        found = {key: value for key, value in found.items() if key not in _OF_A_PLACE}
        found["remarks"] = list(wording.remarks(result))
        found["reasons"] = [fact.reason for fact in claim.raw.facts] if claim.raw else None
        found["kinds"] = bool(result.hypotheses), claim.problem and claim.problem.kind
    return "lesson " + json.dumps([content_key(claim), found, entry.links])


def _taught_card(entries: Sequence[_Entry], kept: SignedCache, number: int) -> Markup:
    """Lessons take most of the time of a page, so those that an edit does not bear on are kept."""
    entry = entries[number]
    key = kept.secret and _body_key(entry)
    if key and (body := kept.get(key)):
        return _card(entry, _Body(*body))
    body = _body(taught(entry.result), entry)
    if key:
        kept.put(key, body)
    return _card(entry, body)


def _extends(scope: Scope, before: Scope) -> bool:
    """Whether it has the very declarations of an earlier scope, and so is not a new section of that title."""
    lines = attrgetter("variables", "definitions", "correlations", "assumptions")
    pairs = zip(lines(scope), lines(before), strict=True)
    return all(len(new) >= len(old) and all(map(is_, new, old)) for new, old in pairs)


def _entries(chapter: PageChapter, claim_anchors: Iterator[str], anchors: Anchors) -> Iterator[_Entry]:
    before: Scope | None = None
    links: dict[str, str] = {}
    for result in chapter.report:
        scope = result.claim.scope
        if before and not (
            scope.section.title == before.section.title and (chapter.notes or _extends(scope, before))
        ):
            before = None
        heading = None if before or scope.section.title in ("", chapter.title) else scope.section.title
        if chapter.notes or not before:
            links = dict(_RISK_LINKS)
        anchor = next(claim_anchors)
        owner = anchor if chapter.notes else ""  # so that no edit of another link moves its symbols
        if new := [name for name in scope.names if name not in links and name not in dict(scope.broken)]:
            links = links | {name: "#" + anchors.new("symbol", owner, name) for name in new}
        lines = [] if chapter.notes else setting(scope, before)
        yield _Entry(result, anchor, heading, lines, links, own_setting=chapter.notes)
        before = scope


def page(
    title: str,
    chapters: Sequence[PageChapter],
    progress: Callable[[object], None] | None = None,
    jobs: int | None = None,
    cache: bool = True,
) -> str:
    """The whole page, with a lesson for each claim."""
    anchors = Anchors("unfold")  # the one fixed `id` that a claim could have for its name
    titled = [(chapter.title, result) for chapter in chapters for result in chapter.report]
    claim_anchors = iter(anchors.of_claims(titled))
    contents = [
        (chapter, anchors.new("chapter", chapter.title), list(_entries(chapter, claim_anchors, anchors)))
        for chapter in chapters
    ]
    entries = [entry for _, _, some in contents for entry in some]
    cards, teach = {}, partial(_taught_card, entries, SignedCache(Cache(cache)))
    for number, card in enumerate(spread(teach, range(len(entries)), jobs)):
        cards[entries[number].anchor] = card
        if progress:
            progress(card)
    addresses = {id(entry.result): entry.anchor for entry in entries}
    script = _asset("page.js")
    return (
        templates()
        .get_template("page.html")
        .render(
            title=title,
            whole=Report.joined(chapter.report for chapter in chapters),
            chapters=contents,
            cards=cards,
            anchor_of=lambda result: addresses[id(result)],
            sheets=any(chapter.sheet for chapter in chapters),
            show=show,
            named=len(entries) <= _MOST_NAMED,
            wording=wording,
            place=place,
            style=_style("page.css", "sheet.css"),
            script=script,
            digest=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _in_notebook(results: Sequence[Result], report: Report | None = None) -> str:
    """What has been found already, so that showing it takes no search."""
    cards = [_card(entry, _body(Lesson(entry.result), entry)) for entry in map(_Entry, results)]
    template = templates().get_template("notebook.html")
    return template.render(cards=cards, report=report, wording=wording, place=place, style=_style())


def result_html(result: Result) -> str:
    return _in_notebook([result])


def report_html(report: Report) -> str:
    """Of a long report, the claims that fail come first and the rest are only counted."""
    results = report.results
    if len(results) > _MOST_IN_NOTEBOOK:
        results = tuple(sorted(results, key=Result.passes)[:_MOST_IN_NOTEBOOK])
    return _in_notebook(results, report)
