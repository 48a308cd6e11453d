"""Mathematics and sentences as HTML. Users' text is escaped here and by the templates."""

import re
from collections.abc import Iterator
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from proofs_checks.reports import typesetting
from proofs_checks.reports.outline import Sentence
from theory.language import Span
from theory.language.layout import Box, Printable, layout
from theory.language.mathml import box_to_mathml

_BREAKS = frozenset("=≠≤≥<>⟹⟺+−≔≈∼")
_SYMBOLS = {"<=>": "⟺", "=>": "⟹", "<=": "≤", ">=": "≥", "!=": "≠", "^-1": "⁻¹", "^2": "²", "^+": "⁺"}
_SPELLED = re.compile(r"<=>|=>|[<>!]=|\^(-1|2|\+)(?![0-9])")
_CONTEXT = 200  # characters on each side of a marked span


def _has_table(box: Box) -> bool:
    return box.kind == "table" or any(map(_has_table, box.parts))


def _stacked(box: Box) -> Box:
    """A superscript stands over a subscript, as in TeX. A prime is raised by its font already."""
    parts = tuple(map(_stacked, box.parts))
    if box.kind == "sup" and parts[1].text == "′" and not _has_table(parts[0]):
        base, *index = parts[0].parts if parts[0].kind == "sub" else parts[:1]
        primed = Box("row", parts=(base, Box("function", "′")))
        return Box("sub", parts=(primed, *index)) if index else primed
    if box.kind == "sup" and parts[0].kind == "sub":
        return Box("subsup", parts=(*parts[0].parts, parts[1]))
    return box._replace(parts=parts) if parts else box


def _flat(box: Box) -> Iterator[Box]:
    if box.kind == "row" and not (box.parts and box.parts[0].text == "−"):  # a negation keeps its own row
        for part in box.parts:
            yield from _flat(part)
    else:
        yield box


def math(thing: Box | Printable) -> Markup:
    """Browsers do not break a formula, so it is cut before each outermost sign into pieces that can wrap."""
    pieces: list[list[Box]] = [[]]
    for box in _flat(_stacked(thing if isinstance(thing, Box) else layout(thing))):
        last = pieces[-1][-1] if pieces[-1] else None
        if box.kind == "sign" and box.text in _BREAKS:
            pieces.append([Box("text")])  # with something before it, a sign is spaced as an infix
        elif box.kind == "text" and box.text.startswith(", "):
            pieces[-1].append(Box("text", ", "))
            pieces.append([])
            box = Box("text", box.text[2:])
        elif box.kind == "text" and last:
            pieces.append([])
        pieces[-1].append(box)
    formulas = (box_to_mathml(Box("row", parts=tuple(piece))) for piece in pieces if piece)
    return Markup(
        "<wbr>".join(formulas).replace(' xmlns="http://www.w3.org/1998/Math/MathML" display="inline"', "")
    )


def prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


def reason(text: str) -> Markup:
    """A reason is prose with scraps of the claim language in it, whose signs read better as symbols."""
    return prose(_SPELLED.sub(lambda found: _SYMBOLS[found[0]], text))


def sentence(said: Sentence) -> Markup:
    return Markup().join(prose(piece) if isinstance(piece, str) else math(piece) for piece in said.pieces)


def marked(span: Span) -> Markup:
    """The lines of a span, with the span marked."""
    source = span.source
    last = source.line_at(span.end)
    start = max(source.line_starts[span.line - 1], span.start - _CONTEXT)
    end = min(source.line_starts[last - 1] + len(source.line_text(last)), span.end + _CONTEXT)
    before, after = source.text[start : span.start], source.text[span.end : end]
    return Markup("{}<mark>{}</mark>{}").format(before, span.text[: 10 * _CONTEXT] or " ", after)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {each.__name__: each for each in (math, prose, reason, sentence, marked)}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals["typesetting"] = typesetting
    return environment
