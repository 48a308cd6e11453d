"""The events of a probability or a density."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from theory.language import Span, Term
from theory.language.builders import applied
from theory.notes import trees
from theory.notes.symbols import Notation, Symbol

_MOVES = re.compile(
    r"(?i)markov chain|transition|propos(?:al|ed)|metropolis|hastings|acceptance|balance|reversib"
)
_FAR = 1500  # characters
PROBABILITIES, _DENSITIES = frozenset({"P", "Pr", "Prob"}), frozenset({"p", "q", "f", "pi"})
_SEPARATOR = re.compile(r" ([,|;]) ")
_ORDER = re.compile(r"\{\}(?: [<>]=? \{\})+")


def follows_moves(span: Span) -> bool:
    """Whether the text before it speaks of moves, whose `q(x | y)` and `q(y | x)` need no joint law."""
    return bool(_MOVES.search(span.source.text, max(span.start - _FAR, 0), span.start))


class Event(NamedTuple):
    """`template` has `{}` for each part. It is `>` or `>=` where the one part is compared with zero."""

    template: str
    parts: tuple[Term, ...]


class Probability(NamedTuple):
    events: list[Event]
    conditions: list[Event]

    @property
    def is_of_events(self) -> bool:
        """Whether it has no conditions, and says what it is of, as `P(X > a)` does and `p(x, y)` does not."""
        return not self.conditions and all(event.template != "{}" for event in self.events)


def _events(template: str, parts: Iterator[Term]) -> Iterator[Event]:
    own = tuple(next(parts) for _ in range(template.count("{}")))
    if not _ORDER.fullmatch(template):
        yield Event(template, own)
        return
    for place, sign in enumerate(template.split()[1::2]):
        small, large = own[place : place + 2][:: 1 if "<" in sign else -1]
        yield Event(sign.replace("<", ">"), (applied("add", large, applied("neg", small)),))


def _is_conditioned(notation: Notation, head: Symbol) -> bool:
    """Whether a function is anywhere written with a bar, so that the order of its arguments means nothing."""
    calls = ((name, notation.calls.get(name)) for name in notation.by_letter[head.letter])
    return any(call and "|" in call.template and notation.symbol(name).head == head for name, call in calls)


def probability(notation: Notation, name: str) -> Probability | None:
    """What the value of a function is the probability of. Parameters after `;` are further conditions."""
    symbol, call = notation.symbol(name), notation.calls[name]
    is_of_events = symbol.letter in PROBABILITIES and re.search("[<>=]", call.template)
    if symbol.bold or symbol.letter not in PROBABILITIES | _DENSITIES or call.template.count("|") > 1:
        return None
    if (symbol.letter == "f" and symbol.subscript) or not (
        is_of_events or _is_conditioned(notation, symbol.head)
    ):
        return None
    found, parts, is_given = Probability([], []), iter(call.parts), False
    for piece in _SEPARATOR.split(call.template):
        is_given |= piece in ("|", ";")
        (found.conditions if is_given else found.events).extend(
            _events(piece, parts) if "{}" in piece else ()
        )
    bare = (event.parts[0] for event in (*found.events, *found.conditions) if event.template == "{}")
    return found if all(map(trees.names_in, bare)) else None  # `p(1, 2)` is not `p(2, 1)`
