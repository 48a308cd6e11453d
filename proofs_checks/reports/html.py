"""Mathematics and sentences as HTML. Users' text is escaped here and by the templates.

The filters read two variables of the template that calls them: `links`, the address of each name that has
one, and `scope`, which tells the formulas in a note from its words.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from proofs_checks.lessons.prose import pieces
from proofs_checks.reports import typesetting
from proofs_checks.reports.breaking import broken
from proofs_checks.reports.outline import Sentence
from theory.language import Definition, Scope, Span
from theory.language.layout import Box, Printable, layout

_CONTEXT = 200  # characters on each side of a marked span
_PUNCTUATION = re.compile(r"[.,;:?!)]*")


def math(thing: Box | Printable, links: Mapping[str, str] | None = None, ending: str = "") -> Markup:
    links = links or {}
    if isinstance(thing, Definition):
        links = {name: address for name, address in links.items() if name not in thing.parameters}
    return broken(thing if isinstance(thing, Box) else layout(thing), links, ending)


def prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


def _mixed(context: Context, parts: Sequence[str | Box | Printable]) -> Markup:
    """Words and formulas. A formula takes the punctuation that follows it, lest that start a line."""
    html, ending = Markup(), ""
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if isinstance(part, str):
            html += prose(part.removeprefix(ending))
            ending = ""
        else:
            found = _PUNCTUATION.match(following) if isinstance(following, str) else None
            ending = found[0] if found else ""
            html += math(part, context.get("links"), ending)
    return html


@pass_context
def linked_math(context: Context, thing: Box | Printable) -> Markup:
    return math(thing, context.get("links"))


@pass_context
def sentence(context: Context, said: Sentence) -> Markup:
    parts: list[str | Box | Printable] = []
    for piece in said.pieces:
        if said.kind == "error" and isinstance(piece, str) and "`" not in piece:
            parts += typesetting.with_shapes(piece)
        else:
            parts.append(piece)
    return _mixed(context, parts)


@pass_context
def typeset(context: Context, text: str) -> Markup:
    """A reason or a note, with its formulas set as mathematics."""
    return _mixed(context, pieces(text, context.get("scope") or Scope()))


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
    environment.filters |= {each.__name__: each for each in (prose, typeset, sentence, marked)}
    environment.filters["math"] = linked_math
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals["typesetting"] = typesetting
    return environment
