"""The pieces of a diagnostic: a headline, the source with carets, and labelled lines."""

import unicodedata
from typing import Any

import click

from theory.language import Problem, Span

WIDTH = 110
_MOST_LINES = 4
_COLOURS = {
    **dict.fromkeys(("proved", "accepted", "passed", "caught"), "green"),
    **dict.fromkeys(("conditional", "tested", "query", "skipped"), "yellow"),
}


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " if letter.isspace() else "?" for letter in text)


def noun_for(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun_for(count, noun)}"


def coloured(word: str, like: str = "") -> str:
    """A verdict in its colour, or in that of another. `click.echo` takes the colour out when piped."""
    return click.style(word, fg=_COLOURS.get(like or word, "red"), bold=True)


def place(span: Span | None, cell: int | None = None) -> str:
    if span is None:
        return ""
    line = f"{span.source.name}:{span.line}"
    return line if cell is None else f"{line} (cell {cell})"


def headline(where: str, word: str, subject: str, like: str = "") -> str:
    said = f"{coloured(word, like)}: {printable(subject)}"
    return f"{printable(where)}: {said}" if where else said


def labelled(label: str, text: str) -> str:
    return f"  {click.style(label + ':', bold=True)} {printable(text)}"


def _columns(text: str) -> int:
    widths = (2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)
    return sum(widths)


def excerpt(span: Span | None) -> list[str]:
    """The lines of a span, with carets under it. A long line is cut around them."""
    if span is None or not span.source.text:
        return []
    source, lines = span.source, []
    last = source.line_at(max(span.start, span.end - 1))
    for number in range(span.line, min(last + 1, span.line + _MOST_LINES)):
        text, offset = source.line_text(number), source.line_starts[number - 1]
        start = span.start - offset if number == span.line else len(text) - len(text.lstrip())
        end = min(span.end - offset, len(text))
        left = max(start - 20, 0) if end > 2 * WIDTH else 0
        before = ("..." if left else "") + printable(text[left:start])
        shown = before + printable(text[start : left + 2 * WIDTH])
        if len(text) > left + 2 * WIDTH:
            shown += "..."
        carets = "^" * max(_columns(text[start : min(end, left + 2 * WIDTH)]), 1)
        lines.append(f"{number:5} | {shown}")
        lines.append(f"{'':{len(f'{number:5}')}} | {' ' * _columns(before)}{coloured(carets)}")
    return lines


def problem_lines(problem: Problem) -> list[str]:
    """A faulty line that is not a claim, or a file that could not be read."""
    advice = [labelled("help", problem.advice)] if problem.advice else []
    return [headline(place(problem.span), "error", problem.message), *excerpt(problem.span), *advice]


def located(span: Span | None) -> dict[str, Any]:
    """A place, for JSON."""
    return {"file": span and span.source.name, "line": span and span.line}


def problem_data(problem: Problem) -> dict[str, Any]:
    """A problem, for JSON. Columns count from 1."""
    data = {**located(problem.span), "column": problem.span and problem.span.column + 1}
    return {**data, "kind": problem.kind, "message": problem.message, "advice": problem.advice}
