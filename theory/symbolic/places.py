"""Where in a user's Python something was written, and in which section of a model."""

import linecache
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, reduce
from types import CodeType

from theory.language import Problem, Scope, Source, Span, Term

_OURS = ("theory.symbolic.", "theory.model.", "sympy.")
_source = lru_cache(maxsize=64)(Source)


@lru_cache(maxsize=64)
def _positions(code: CodeType, filename: str) -> list[tuple[int | None, int | None, int | None, int | None]]:
    linecache.checkcache(filename)
    return list(code.co_positions())


def here() -> Span | None:
    """The expression that the user's code is evaluating, where Python has its text."""
    frame = sys._getframe(1)
    while frame.f_back and f"{frame.f_globals.get('__name__')}.".startswith(_OURS):
        frame = frame.f_back
    filename = frame.f_code.co_filename
    first, last, start, end = _positions(frame.f_code, filename)[frame.f_lasti // 2]
    lines = linecache.getlines(filename, frame.f_globals)
    if not first or not last or last > len(lines):
        return None
    source = _source(filename, "".join(lines))

    def offset(line: int, column: int | None) -> int:
        # Python counts columns in bytes of UTF-8.
        return source.line_starts[line - 1] + len(lines[line - 1].encode()[:column].decode(errors="ignore"))

    return Span(source, offset(first, start or 0), offset(last, end))


def placed(term: Term, span: Span | None) -> Term:
    """The term as used at `span`: a symbol is blamed where it is used, not where it was declared."""
    own = term.span
    if span is None or (own and own.source is span.source and span.start <= own.start <= own.end <= span.end):
        return term
    return replace(term, span=span)


def later(first: Scope | None, second: Scope | None) -> Scope | None:
    """The later of two scopes, which must belong to one section of one model."""
    if first is None or second is None:
        return first or second
    if first.section is not second.section:
        advice = "a name holds to the end of its section, so declare it again"
        raise Problem("scope", "this uses a symbol of another section or another model", here(), advice)
    return max(first, second, key=lambda scope: len(scope.names))


def latest(scopes: Iterable[Scope | None]) -> Scope | None:
    return reduce(later, scopes, None)
