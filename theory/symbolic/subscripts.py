"""Python's subscripts to the language's. They count from 1, and a range includes both of its ends.

What only Python would write (`v[0]`, `v[-1]`, `v[:p]`, a step) would mean something else, and is refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from theory.language import Problem, Term, Variable, subterms
from theory.language.printing import brief
from theory.symbolic.places import here
from theory.symbolic.sizes import as_size
from theory.symbolic.statements import FactSide

Lift = Callable[[object], FactSide]
_HOW = "subscripts count from 1 and include both ends, as in `v[1]`, `v[n]`, `v[1:p]` and `A[i, :]`"


@dataclass(frozen=True)
class without:  # noqa: N801
    """The subscript of all places but one: `v[without(1)]`. For an index, `v[-i]` says the same."""

    place: object


def _refuse(message: str, advice: str = _HOW) -> NoReturn:
    raise Problem("syntax", message, here(), advice)


def _may_count(part: Term, place: FactSide) -> bool:
    if part.op == "number":
        return bool(part.value.denominator == 1)
    if part.op != "name":
        return part.op in ("add", "neg", "mul")
    meaning = place.scope.names.get(part.value) if place.scope else None
    return meaning is None or (isinstance(meaning, Variable) and meaning.index_of is not None)


def _checked(place: FactSide) -> FactSide:
    if not all(_may_count(part, place) for part in subterms([place.term])):
        _refuse(f"{brief(place.term)} is neither an index nor a size")
    if (size := as_size(place)) is not None and all(coefficient < 0 for _, coefficient in size.terms):
        advice = f"{_HOW}; all but the first is `v[without(1)]`"
        _refuse(f"the subscript {brief(place.term)} would mean something else than it does in Python", advice)
    return place


def _selector(key: object, lift: Lift) -> tuple[str, Sequence[FactSide]]:
    if isinstance(key, slice):
        if key.step is not None:
            _refuse("a range takes no step")
        if key.start is None and key.stop is None:
            return "all", ()
        if key.start is None or key.stop is None:
            _refuse("a range needs both of its ends")
        return "span", [_checked(lift(key.start)), _checked(lift(key.stop))]
    if isinstance(key, without):
        return "without", [_checked(lift(key.place))]
    place = _checked(lift(key))
    return ("without", place.args) if place.term.op == "neg" else ("at", [place])


def selectors(key: object, lift: Lift) -> list[tuple[str, Sequence[FactSide]]]:
    """The operator of each subscript, and its places. `lift` makes an expression of a number."""
    keys = key if isinstance(key, tuple) else (key,)
    if len(keys) not in (1, 2):
        _refuse("a vector takes one subscript, and a matrix two")
    return [_selector(one, lift) for one in keys]
