"""A formula as HTML that breaks where a typesetter would break it, at any width and with no script.

Browsers never break MathML. So a long formula is cut at its loosest signs, each piece at its own loosest, and
so on into brackets, fractions and the cells of a matrix. Each piece is a box that moves to the
next line whole, and breaks inside only if a line of its own is too short. `formula.css` has the rest.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from theory.language.layout import Box, is_tall
from theory.language.mathml import element

# Lengths are in ems.
_WHOLE = 9.0  # a piece this short is never cut
_SHORTEST = 3.0  # nor one this short, however little room is left to it
_CRAMPED = 4.5  # with less room than this, lines no longer hang from their brackets
_STRAY = 1.7  # a factor shorter than this stays with its neighbour
_INDENT = 1.0  # of a line that goes on, as in formula.css
_GAP = 0.8  # between columns
_SCRIPT = 0.75  # the scale of a subscript or superscript
_MINUS = 0.8  # of a negation, which has no space around it
_SIGN_WIDTHS = {"": 0.15, ",": 0.45, "/": 0.5, "⟹": 2.1, "⟺": 2.2, "∑": 1.65, "∏": 1.5}

# From the loosest to the tightest. A line starts with its sign, but ends with its punctuation.
_LEVELS = ({": "}, {"⟹", "⟺"}, {" and ", ", "}, {*"=≠≤≥<>≔≈∼∈"}, {"∣"}, {","}, {*"+−"}, {*"⊗∘"}, {"", "⋅"})
_RELATION = 3  # the level of other words too, such as "is symmetric"
_ENDING = (": ", ", ", ",", "")
_PRIME = Box("function", "′")
_TIMES = Box("sign")  # between factors that stand side by side
_NOTHING = Box("text")  # with something on each side of it, a sign is spaced as an infix


class _Piece(NamedTuple):
    html: Markup
    least: float  # its width when it is broken wherever it can be


def _letter_width(letter: str) -> float:
    if letter in "′()[]|, ":
        return 0.4
    if letter in "MWmw":
        return 1.05
    return 0.85 if letter.isupper() else 0.5 if letter.isdigit() else 0.58


def _width(*boxes: Box) -> float:
    """An estimate, on the generous side, since the reader's font is not known."""
    total = 0.0
    for box in boxes:
        match box.kind:
            case "sign":
                total += _SIGN_WIDTHS.get(box.text, 1.35)
            case "sub" | "sup" | "subsup":
                total += _width(box.parts[0]) + _SCRIPT * max(map(_width, box.parts[1:]))
            case "fraction":
                total += max(map(_width, box.parts)) + 0.3
            case "table":
                columns = zip(*(line.parts for line in box.parts), strict=True)
                total += sum(max(map(_width, column)) + _GAP for column in columns)
            case "row" if box.parts and box.parts[0].text == "−":
                total += _MINUS + _width(*box.parts[1:])
            case "accent":
                total += _width(*box.parts)
            case _:
                total += sum(map(_letter_width, box.text)) + _width(*box.parts)
    return total


def _stacked(box: Box) -> Box:
    """A superscript stands over a subscript, as in TeX. A prime is raised by its font already."""
    parts = tuple(map(_stacked, box.parts))
    if box.kind == "sup" and parts[1].text == "′":
        if is_tall(parts[0]):
            return Box("sup", parts=(parts[0], _PRIME))
        base, *index = parts[0].parts if parts[0].kind == "sub" else parts[:1]
        primed = Box("row", parts=(base, _PRIME))
        return Box("sub", parts=(primed, *index), name=parts[0].name) if index else primed
    if box.kind == "sup" and parts[0].kind == "sub":
        letter, below = (part._replace(name=parts[0].name or part.name) for part in parts[0].parts)
        return Box("subsup", parts=(letter, below, parts[1]))
    return box._replace(parts=parts) if parts else box


def _flat(box: Box) -> Iterator[Box]:
    """The boxes of a line, out of their rows."""
    if box.kind == "text" and box.text.startswith(", ") and box.text != ", ":
        yield from (Box("text", ", "), Box("text", box.text[2:]))
    elif box.kind != "row":
        yield box
    else:
        for place, part in enumerate(box.parts):
            if place == 0 and part.text == "−":
                yield Box("function", "−")  # a negation, which is neither spaced nor a place to break
            else:
                yield from _flat(part)


def _base(box: Box) -> Box:
    return box.parts[0] if box.kind in ("sub", "sup", "subsup") else box


def _brackets(box: Box) -> tuple[Box, Box] | None:
    """The two that stand around a formula. The closing one has the scripts."""
    base = _base(box)
    if base.kind != "fence" or base.parts[0].kind == "table":
        return None
    opening, closing = (Box("tall bracket" if is_tall(base) else "bracket", text) for text in base.text)
    return opening, closing if base is box else box._replace(parts=(closing, *box.parts[1:]))


def _unbracketed(box: Box) -> Iterator[Box]:
    """A long box as one line, in which brackets are mere characters and so cost no indent."""
    if (brackets := _brackets(box)) and _width(box) > _SHORTEST:
        yield brackets[0]
        for part in _flat(_base(box).parts[0]):
            yield from _unbracketed(part)
        yield brackets[1]
    else:
        yield box


def _level(box: Box) -> int | None:
    """How tightly it joins what stands on each side of it, if a line may be broken there."""
    if box.kind not in ("sign", "text"):
        return None
    other = _RELATION if box.kind == "text" else None
    return next((level for level, signs in enumerate(_LEVELS) if box.text in signs), other)


def _cut(boxes: Sequence[Box]) -> list[Sequence[Box]]:
    """The stretches between the loosest signs."""
    places: dict[int, list[int]] = {}
    for index, box in enumerate(boxes):
        place = index + 1 if box.text in _ENDING else index
        if (level := _level(box)) is not None and 0 < place < len(boxes):
            places.setdefault(level, []).append(place)
    cuts = [0]
    if places:
        for place in places[min(places)]:
            if boxes[place - 1] == _TIMES:
                left, right = boxes[cuts[-1] : place], boxes[place:]
                if min(_width(*left), _width(*right)) < _STRAY:
                    continue
            if place > cuts[-1]:
                cuts.append(place)
    return [boxes[start:end] for start, end in pairwise([*cuts, len(boxes)])]


def _span(kind: str, inside: Sequence[_Piece]) -> Markup:
    return Markup('<span class="{}">{}</span>').format(kind, Markup().join(piece.html for piece in inside))


def _side_by_side(*pieces: _Piece) -> _Piece:
    """On one line. Where one of them breaks, its lines hang clear of the others."""
    return _Piece(_span("hung", pieces), sum(piece.least for piece in pieces))


class _Breaker:
    def __init__(self, links: Mapping[str, str]) -> None:
        self.links = links

    def whole(self, *boxes: Box) -> _Piece:
        if not boxes:
            return _Piece(Markup(), 0)
        before = [_NOTHING] if boxes[0].kind == "sign" else []
        after = [_NOTHING] if boxes[-1].kind == "sign" else []
        inside = "".join(element(box, self.links) for box in (*before, *boxes, *after))
        return _Piece(Markup(f"<math>{inside}</math>"), _width(*boxes))

    def line(self, boxes: Sequence[Box], room: float, after: Sequence[Box] = ()) -> _Piece:
        """`after` closes what was opened before these boxes, and stays with the last of them."""
        if not boxes or _width(*boxes, *after) <= max(room, _SHORTEST):
            return self.whole(*boxes, *after)
        first, *rest = boxes
        if rest and (first.text == " and " or (first.kind == "sign" and _level(first) is not None)):
            return _side_by_side(self.whole(first), self.line(rest, room - _width(first), after))
        if len(stretches := _cut(boxes)) > 1:
            return self.run(stretches, room, after)
        place = max(range(len(boxes)), key=lambda index: _width(boxes[index]))
        return self.opened(boxes[:place], boxes[place], [*boxes[place + 1 :], *after], room)

    def run(self, stretches: Sequence[Sequence[Box]], room: float, after: Sequence[Box]) -> _Piece:
        """Stretches that fill one line after another. A factor that starts a line gets a cross."""
        *others, last = stretches
        pieces = [*(self.line(stretch, room) for stretch in others), self.line(last, room, after)]
        least = _INDENT + max(piece.least for piece in pieces)
        if not any(stretch[-1] == _TIMES for stretch in others):
            return _Piece(_span("run", pieces), least)
        for place, before in enumerate(others, 1):
            if before[-1] == _TIMES:
                pieces[place] = _side_by_side(_Piece(_span("times", []), 0), pieces[place])
        return _Piece(_span("run product", pieces), least)

    def opened(self, before: Sequence[Box], box: Box, after: Sequence[Box], room: float) -> _Piece:
        """A stretch with no sign to break at, broken inside its widest box."""
        base = _base(box)
        if brackets := _brackets(box):
            if room < _CRAMPED and _width(box) > _WHOLE:
                return self.line([*before, *_unbracketed(box)], room, after)
            start = self.whole(*before, brackets[0])
            inside = self.line(list(_flat(base.parts[0])), room - start.least, [brackets[1], *after])
            return _side_by_side(start, inside)
        if base.kind == "fence" and _width(base) > 2 * _WHOLE:
            middle = self.matrix(base.parts[0], room)
            if base is not box:
                middle = self.scripted(middle, box)
        elif box.kind == "fraction" and _width(box) > _WHOLE:
            halves = [self.cell(part, room) for part in box.parts]
            middle = _Piece(_span("fraction", halves), max(half.least for half in halves))
        elif box.kind == "text" and len(words := re.findall(r" *[^ ]+ *", box.text)) > 1:
            first, *others = (Box("text", word) for word in words)
            return self.run([[*before, first], *([word] for word in others)], room, after)
        else:
            return self.whole(*before, box, *after)
        # In a block of its own it is centred on the line, and not aligned by its first row.
        centred = middle._replace(html=_span("cell", [middle]))
        return _side_by_side(self.whole(*before), centred, self.whole(*after))

    def cell(self, box: Box, room: float) -> _Piece:
        piece = self.line(list(_flat(box)), room)
        return piece._replace(html=_span("cell", [piece]))

    def matrix(self, table: Box, room: float) -> _Piece:
        """A grid whose cells can break."""
        count = len(table.parts[0].parts)
        rows = [[self.cell(cell, room / count) for cell in line.parts] for line in table.parts]
        cells = Markup().join(cell.html for line in rows for cell in line)
        grid = Markup('<span class="matrix" style="--columns:{}">{}</span>').format(count, cells)
        least = sum(max(cell.least for cell in column) + _GAP for column in zip(*rows, strict=True))
        return _Piece(grid, least + _GAP)

    def scripted(self, grid: _Piece, box: Box) -> _Piece:
        """A grid with the subscript and the superscript of the box that it is the base of."""
        kinds = ("sub", "sup") if box.kind == "subsup" else (box.kind,)
        scripts = [self.whole(script) for script in box.parts[1:]]
        html = Markup().join(_span(kind, [script]) for kind, script in zip(kinds, scripts, strict=True))
        least = grid.least + max(script.least for script in scripts)
        return _Piece(Markup('<span class="scripted">{}{}</span>').format(grid.html, html), least)


def broken(box: Box, links: Mapping[str, str], ending: str = "") -> Markup:
    """`ending` is punctuation that must not start a line. What no break can fit is set smaller."""
    after = [Box("text", ending)] if ending else []
    piece = _Breaker(links).line(list(_flat(_stacked(box))), _WHOLE, after)
    size = Markup(' style="--least:{:.0f}"').format(piece.least) if piece.least > _WHOLE else ""
    return Markup('<span class="formula"{}>{}</span>').format(size, piece.html)
