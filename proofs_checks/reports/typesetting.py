"""Values and derivations as the boxes of `theory.language.layout`, for LaTeX and for MathML."""

import re
from collections.abc import Iterator

from proofs_checks.lessons import Value
from proofs_checks.reports.evidence import MOST_SHOWN, entries
from theory.language import Statement
from theory.language.layout import Box, layout, row, size_row, step_rows
from theory.language.printing import steps

NOTHING = Box("row")
_SIZE = r"\([\w +-]+\)|\w+"
_SHAPE = re.compile(rf"({_SIZE}) x ({_SIZE})")


def _number(text: str) -> Box:
    digits, _, exponent = text.removeprefix("-").partition("e")
    box = Box("number", digits)
    if exponent:
        box = row(
            box, Box("sign", "×"), Box("sup", parts=(Box("number", "10"), _number(exponent.lstrip("+"))))
        )
    return row(Box("sign", "−"), box) if text.startswith("-") else box


def _matrix(value: Value) -> tuple[Box, Box]:
    """The sign before a value, and the value."""
    rows, exact = entries(value)
    sign = Box("sign", "=" if exact else "≈")
    if max(len(rows), len(rows[0])) > MOST_SHOWN:
        return sign, Box("text", f"a {len(rows)} x {len(rows[0])} matrix")
    if len(rows) == len(rows[0]) == 1:
        return sign, _number(rows[0][0])
    table = Box("table", parts=tuple(Box("row", parts=tuple(map(_number, cells))) for cells in rows))
    return sign, Box("fence", "[]", (table,))


def value_box(value: Value) -> Box:
    return row(layout(value.term), *_matrix(value))


def size_box(name: str, size: int) -> Box:
    return row(size_row(name), Box("sign", "="), Box("number", str(size)))


def with_shapes(message: str) -> Iterator[str | Box]:
    """The words of a message, and each `n x p` in it as mathematics."""
    done = 0
    for shape in _SHAPE.finditer(message):
        yield message[done : shape.start()]
        rows, cols = (size_row(size.strip("()"), bracketed=True) for size in shape.groups())
        yield row(rows, Box("sign", "×"), cols)
        done = shape.end()
    yield message[done:]


def chains(statement: Statement) -> list[tuple[Box, list[tuple[Box, str]]]]:
    """The steps and their reasons, under the left side that they share. A step on its own is left whole."""
    found: list[tuple[Box, list[tuple[Box, str]]]] = []
    for (box, reason), (joint, _, continues) in zip(step_rows(statement), steps(statement), strict=True):
        if joint == "and" and not statement.arrows:
            box = row(*box.parts[1:])  # a new line says as much
        if not continues:
            found.append((NOTHING, []))
        elif found[-1][0] == NOTHING:
            ((first, why),) = found[-1][1]
            found[-1] = row(*first.parts[:-2]), [(row(*first.parts[-2:]), why)]
        found[-1][1].append((box, reason))
    return found
