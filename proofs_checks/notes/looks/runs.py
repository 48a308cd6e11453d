"""Like terms in a row, as in `b_1 x_1 + b_2 x_2 + ... + b_k x_k`, count in step and agree in all else."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.sketches import DOTS, Sketch
from theory.notes.vocabulary import is_letter

_IN_ROWS = (",", "&")
_SHORTEST_REPEAT = 4  # symbols and signs, of a term that nobody writes twice
Column = tuple[str, ...]  # what the terms of a run have in one place


class Filled(NamedTuple):
    """A term as a frame with gaps, and what fills them: each letter or digit, and if it is in a script."""

    frame: str
    filling: list[tuple[str, bool]]


def _filled(part: Sketch, is_script: bool = False) -> Filled:
    if not part.parts:
        marks = list(part.op) if is_script and part.op.isdigit() else [part.op]
        return Filled("." * len(marks), [(mark, is_script) for mark in marks])
    is_scripted = part.op in ("_", "^")
    inner = [_filled(x, is_script or (is_scripted and place > 0)) for place, x in enumerate(part.parts)]
    frames, filling = [x.frame for x in inner], [mark for x in inner for mark in x.filling]
    is_juxtaposed = part.op == "mul" and is_script
    return Filled("".join(frames) if is_juxtaposed else f"{part.op}({' '.join(frames)})", filling)


def _counts(column: Column, has_dots: bool) -> bool:
    """Whether it goes 1, 2, 3, and then perhaps after dots on to a letter."""
    numbers = column[:-1] if has_dots and is_letter(column[-1]) else column
    return all(map(str.isdecimal, numbers)) and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def _may_run_over_pairs(last: Sketch, ends: set[str]) -> bool:
    """As `a_11 + a_12 + ... + a_mn` does, and `x_1 x_1 + x_1 x_2 + ... + x_n x_n`."""
    symbols = list(last.symbols())
    has_both = any(sum(leaf.op in ends for leaf in symbol.leaves[1:]) > 1 for symbol in symbols)
    return has_both or len({symbol.core for symbol in symbols}) < len(symbols)


def _odd_place(run: Sequence[Sketch], has_dots: bool) -> int | None:
    """That of the one term that is out of step."""
    gaps = list(zip(*(_filled(term).filling for term in run), strict=True))
    varied = [(tuple(mark for mark, _ in gap), gap[0][1]) for gap in gaps if len(set(gap)) > 1]
    counting = [column for column, is_script in varied if is_script and _counts(column, has_dots)]
    others = [each for each in varied if each[0] not in counting]
    is_of_pairs = has_dots and _may_run_over_pairs(run[-1], {column[-1] for column, _ in varied})
    if not counting:
        is_repeat = has_dots and len(run) == 3 and run[0] == run[1] and len(set(others)) == 1
        return 1 if is_repeat and others[0][1] else None
    if not others:
        are_in_step = len({column[:-1] for column in counting}) == 1
        return len(run) - 1 if are_in_step and len(set(counting)) > 1 and not is_of_pairs else None
    if len(others) > 1:
        return None
    column, is_script = others[0]
    if len(run) == 2:
        return 1 if not is_script and all(map(is_letter, column)) and counting[1:] else None
    wrong = [place for place, mark in enumerate(column) if mark != counting[0][place]]
    if is_script and len(wrong) == 1:
        return None if is_of_pairs and column[0] == column[1] else wrong[0]
    (usual, count), *_ = Counter(column).most_common()
    is_constant = count == len(run) - 1 and (is_script or is_letter(usual))
    if not is_constant or (is_of_pairs and is_script and column[-1] != usual):
        return None
    place = next(place for place, mark in enumerate(column) if mark != usual)
    return place if place or is_script else None  # a start may have a letter of its own


def _rows(part: Sketch) -> Iterator[list[Sketch]]:
    """The terms of a sum, the factors of a product, and the entries of a list, a row or a column."""
    if part.op == "add":
        yield [term.unsigned for term in part.parts]
    elif part.op == "mul" and DOTS in part.parts:
        yield list(part.parts)
    elif part.op == "list" and all(x.op in (*_IN_ROWS, "\\\\") for x in part.parts if x.is_separator):
        rows = [list(row) for is_end, row in groupby(part.parts, lambda x: x.op == "\\\\") if not is_end]
        cells = [[x.unsigned for x in row if x.op not in _IN_ROWS] for row in rows]
        yield from cells
        if cells[1:] and len(set(map(len, cells))) == 1:
            yield from map(list, zip(*cells, strict=True))


def _runs(row: Sequence[Sketch]) -> Iterator[tuple[list[Sketch], bool]]:
    """Like terms, and whether dots stand before the last."""
    frames = ["" if term == DOTS else _filled(term).frame for term in row]
    start = 0
    while start < len(row):
        end = start + 1
        while end < len(row) and frames[end] == frames[start]:
            end += 1
        has_dots = frames[end : end + 2] == ["", frames[start]]
        run = [*row[start:end], *(row[end + 1 : end + 2] if has_dots else ())]
        if frames[start] and len(run) > (1 if has_dots else 2):
            yield run, has_dots
        start = end + 2 if has_dots else end


def odd_runs(equation: Equation) -> Oddities:
    for number, side in enumerate(equation.sides):
        rows = (row for part in side.walk() if part.parts[2:] for row in _rows(part) if row[2:])
        for run, has_dots in (each for row in rows for each in _runs(row)):
            if (place := _odd_place(run, has_dots)) is not None:
                message = f"`{PART}` breaks the pattern of the terms beside it"
                yield number, Oddity(run[place], message, (rules.BROKEN_SERIES,))


def repeated_terms(equation: Equation) -> Oddities:
    """What a symbol is said to be, if that is the sum or the difference of a term with itself.

    Two halves may well turn out to be the same.
    """
    sides = equation.sides
    if len(sides) > 1 and not any(side.op == "0" for side in sides) and len(sides[0].terms) == 1:
        one, *others = (term.unsigned for term in sides[1].terms)
        if others == [one] and len(one.leaves) >= _SHORTEST_REPEAT and one.factors[0].op != "\\frac":
            yield 1, Oddity(others[0], f"both terms are `{PART}`", (rules.REPEATED,))
