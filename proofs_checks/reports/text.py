"""Matrices and lessons as lines of text."""

import re
from collections.abc import Iterable, Iterator
from textwrap import wrap

import click

from proofs_checks.lessons import Lesson, Value
from proofs_checks.lessons.prose import marked
from proofs_checks.reports import wording
from proofs_checks.reports.evidence import MOST_SHOWN, Evidence, entries
from proofs_checks.reports.excerpts import WIDTH, excerpt, printable
from proofs_checks.reports.outline import Block, Part, Sentence, bearing_setting, outline, upshot
from theory.language import Statement, show
from theory.language.printing import step_texts, steps

_LEAD, _STEP = " " * 8, " " * 4
_WIDEST_LEFT, _WIDEST_STEP = (
    32,
    70,
)  # characters of a left side that the signs line up after, and of a step with a reason beside it


def _value(value: Value) -> list[str]:
    rows, exact = entries(value)
    start = f"{show(value.term)} {'=' if exact else '≈'} "
    if max(len(rows), len(rows[0])) > MOST_SHOWN:
        return [f"{start}a {len(rows)} x {len(rows[0])} matrix"]
    if len(rows) == len(rows[0]) == 1:
        return [start + rows[0][0]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"[{' '.join(map(str.rjust, row, widths))}]" for row in rows]
    if len(start) + len(lines[0]) > WIDTH - len(_LEAD):
        return [start, *(f"    {line}" for line in lines)]
    return [start + lines[0], *(" " * len(start) + line for line in lines[1:])]


def _side_by_side(blocks: Iterable[list[str]], word: str) -> list[str]:
    """Blocks of lines from left to right, going on below when the width is used up."""
    bands: list[list[str]] = [[]]
    for block in blocks:
        used = max(map(len, bands[-1]), default=-3) + 3
        if used and used + max(map(len, block)) > WIDTH - len(_LEAD):
            bands.append([])
            used = 0
        band = bands[-1]
        band += [""] * (len(block) - len(band))
        for row, line in enumerate(block):
            band[row] = band[row].ljust(used) + line
    lines = [line.rstrip() for band in bands for line in band]
    return [(_LEAD if row else f"  {word:6}") + line for row, line in enumerate(lines)]


def evidence_lines(evidence: Evidence) -> list[str]:
    sizes = ", ".join(f"{name} = {size}" for name, size in evidence.sizes)
    given = [[sizes]] if sizes else []
    given += map(_value, evidence.given)
    found = list(map(_value, evidence.found))
    if evidence.reason:
        found.append([evidence.reason])
    return _side_by_side(given, "with") + _side_by_side(found, "then")


def _sentence(sentence: Sentence) -> str:
    return printable(
        "".join(piece if isinstance(piece, str) else f"`{show(piece)}`" for piece in sentence.pieces)
    )


def _wrapped(text: str, room: int, quote: str = "`") -> list[str]:
    """No line ends inside a formula."""
    whole = re.sub(r"`([^`]*)`", lambda found: quote + found[1].replace(" ", "\0") + quote, text)
    return [
        line.replace("\0", " ") for line in wrap(whole, room, break_long_words=False, break_on_hyphens=False)
    ]


def _step_lines(statement: Statement) -> Iterator[str]:
    """The signs of a chain stand under each other. A reason stands beside its step or, if long, under it."""
    texts, indent = [], 0
    for text, (joint, fact, continues) in zip(step_texts(statement), steps(statement), strict=True):
        if not continues:
            indent = len(f"{joint} {show(fact.terms[0])} ".lstrip())
            indent = indent if indent < _WIDEST_LEFT else 4
        texts.append(" " * indent + text if continues else text)
    column = max((len(text) for text in texts if len(text) < _WIDEST_STEP), default=0)
    for text, fact in zip(texts, statement.facts, strict=True):
        reason = f"({printable(fact.reason)})" if fact.reason else ""
        if not reason or (len(text) <= column and column + len(reason) + len(_STEP) + 3 <= WIDTH):
            yield f"{_STEP}{text:{column}}   {click.style(reason, dim=True) if reason else ''}".rstrip()
        else:
            margin = _STEP + " " * (min(indent, _WIDEST_LEFT) + 4)
            yield _STEP + text
            yield from (
                margin + click.style(x, dim=True)
                for x in _wrapped(f"({printable(marked(fact.reason))})", WIDTH - len(margin), "")
            )


def _lines(block: Block, inner: bool = False) -> Iterator[str]:
    match block:
        case Sentence():
            text = f"{block.kind}: {_sentence(block)}" if block.kind else _sentence(block)
            is_prose = block.kind in ("", "idea")
            yield from (f"  {line}" for line in (_wrapped(text, WIDTH - 2) if is_prose else [text]))
        case Statement():
            yield from _step_lines(block)
        case Evidence():
            yield from evidence_lines(block)
        case Part():
            title = _sentence(block.title)
            yield from [f"  {title}"] if inner else ["", click.style(title, bold=True)]
            margin = "  " if inner else ""
            yield from (margin + line for each in block.blocks for line in _lines(each, True))


def lesson_lines(lesson: Lesson) -> Iterator[str]:
    """One claim as a lesson, for the terminal."""
    result, claim = lesson.result, lesson.result.claim
    yield wording.result_headline(result)
    if claim.note:
        yield printable(claim.note)
    yield ""
    for line in bearing_setting(lesson):
        yield ("  assume " if line.kind == "assume" else "  ") + _sentence(line).strip("`")
    if statement := upshot(result):
        yield "  claim " + click.style(show(statement), bold=True)
    if claim.problem:
        yield from ("", *excerpt(wording.blamed(result)))
    apart = True
    for block in outline(lesson):
        if apart and isinstance(block, Sentence):
            yield ""
        yield from _lines(block)
        apart = isinstance(block, Part)
