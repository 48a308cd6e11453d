"""Probabilities and densities, in terms of those of intersections.

`P(A | B)` is `P(A B) / P(B)`, and unions and complements go by inclusion and exclusion. Then Bayes' rule, the
product rule and the addition rule are identities between the probabilities of intersections.
"""

import re
from collections import Counter
from collections.abc import Sequence

from theory.language import Term, subterms
from theory.language.builders import ONE_TERM, applied, number, rebuilt, total
from theory.notes import vocabulary as words
from theory.notes.items import Item, depths, flat, is_enclosed, plain, split
from theory.notes.macros import Unreadable
from theory.notes.scalars.trees import (
    BINDING,
    INFINITY,
    SURE,
    free_names,
    is_bindable,
    monomial,
    powers,
    replaced,
    times,
)
from theory.notes.trees import rewrite

Intersection = frozenset[Term]
_OR, _AND = ("\\cup", "\\vee", "\\lor"), ("\\cap", "\\wedge", "\\land", ",", ";")
_COMPLEMENTS = ("^{c}", "^{C}", "^{complement}")
_MOST_INTERSECTIONS = 64


def read_event(items: Sequence[Item]) -> Term:
    if not items or any(item.text in ("\\dots", "\\cdot", "|") for item, depth in depths(items) if not depth):
        raise Unreadable("its event is not clear")
    if len(parts := split(items, ",", ";")) > 1:
        return applied("and", *map(read_event, parts))
    unions, intersections = split(items, *_OR), split(items, *_AND)
    if len(unions) > 1 < len(intersections):
        raise Unreadable("its union and intersection need brackets")
    if len(unions) > 1 or len(intersections) > 1:
        parts = unions if unions[1:] else intersections
        return applied("or" if unions[1:] else "and", *map(read_event, parts))
    if len(items) > 2 and is_enclosed(items):
        return read_event(items[1:-1])
    if plain(items[-1:]) in _COMPLEMENTS and items[:-1] and len(split(items, *words.RELATIONS)) == 1:
        is_one = is_enclosed(items[:-1]) or all(item.text == "_" for item in items[1:-1])
        if is_one:
            return applied("not", read_event(items[:-1]))
    if items[0].text in ("\\neg", "\\lnot") and all(item.text == "_" for item in items[2:]):
        return applied("not", read_event(items[1:]))
    text = "".join(f"cal {plain([item])}" if item.font == "cal" else plain([item]) for item in items)
    return Term("event", value=(text, frozenset(item.letter for item in flat(items) if item.letter)))


def with_bars_as_complements(sides: list[Term]) -> list[Term]:
    """An event with a bar is the complement of one that is also written without it."""
    events = {part.value[0]: part for part in subterms(sides) if part.op == "event"}
    barred = (
        (events.get(f"{bar}{{{text}}}"), event)
        for text, event in events.items()
        for bar in ("bar", "overline")
    )
    table = {old: applied("not", event) for old, event in barred if old and event.value[0].isupper()}
    return [rebuilt(side, table.get) for side in sides] if table else sides


def _indicator(event: Term) -> dict[Intersection, int]:
    """That of an event, as a combination of those of intersections."""
    if event.op == "event":
        return {frozenset([event]): 1}
    if event.op == "or":
        return _indicator(applied("not", applied("and", *(applied("not", part) for part in event.args))))
    found = Counter[Intersection]({frozenset(): 1})
    if event.op == "not":
        found.subtract(_indicator(event.args[0]))
    for part in event.args if event.op == "and" else ():
        old, found = found, Counter()
        for other, weight in _indicator(part).items():
            for one, count in old.items():
                found[one | other] += count * weight
        if len(found) > _MOST_INTERSECTIONS:
            raise Unreadable("it holds too many events")
    return {each: count for each, count in found.items() if count}


def _joint(measure: str, events: Intersection) -> Term:
    return Term("joint", tuple(sorted(events, key=lambda x: x.value[0])), measure) if events else ONE_TERM


def _probability(measure: str, event: Term) -> Term:
    parts = ((count, _joint(measure, each)) for each, count in _indicator(event).items())
    scaled = ((count, times([number(abs(count)), joint])) for count, joint in parts)
    return total([part if count > 0 else applied("neg", part) for count, part in scaled])


def _mentions(factor: Term, variable: str) -> bool:
    """Whether it may vary with a variable, which may have scripts."""
    if factor.op != "joint":
        return re.split(r"[_^]", variable)[0] in {re.split(r"[_^]", x)[0] for x in free_names(factor)}
    return any(_overlaps(event, variable) for event in factor.args)


def _overlaps(event: Term, variable: str) -> bool:
    text, letters = event.value
    return variable in letters if words.is_letter(variable) else variable in text or variable.startswith(text)


def _marginal(series: Term) -> Term | None:
    """A sum or an integral over all values of a variable takes it out of the one joint law that has it."""
    counts, variable = powers(series.args[0]), series.value
    is_whole = series.args[1:] in ((), (applied("neg", INFINITY), INFINITY))
    varying = [factor for factor in counts if _mentions(factor, variable)]
    if not is_whole or len(varying) != 1 or (joint := varying[0]).op != "joint" or counts[joint] != 1:
        return None
    summed = [event for event in joint.args if _overlaps(event, variable)]
    if len(summed) != 1 or not re.fullmatch(rf"([\w{{}}]+=)?{re.escape(variable)}", summed[0].value[0]):
        return None
    is_mass = joint.value.startswith("P") and "=" in summed[0].value[0]
    if (is_mass and series.op == "integral") or (joint.value.startswith("P") and variable[0] in "ABEF"):
        return None  # it is no density, or those are events and no values
    return replaced(series.args[0], joint, _joint(joint.value, frozenset(joint.args) - {*summed}))


def _expanded(term: Term) -> Term:
    if term.op == "chance":
        event, given = term.args
        above = _probability(term.value, applied("and", event, given))
        return above if given == SURE else applied("div", above, _probability(term.value, given))
    return (term.op in ("sum", "integral") and _marginal(term)) or term


def by_intersections(term: Term) -> Term:
    """With a `joint`, whose arguments are events and whose value is their measure, for each `chance`."""
    new = rewrite(term, _expanded)
    if any(part.op in BINDING and not is_bindable(part.value) for part in subterms([new])):
        raise Unreadable("its variable has scripts")
    return new


def ratio(left: Term, right: Term, head: Term) -> Term | None:
    """That of two products of `joint` laws, if it varies only with the conditions of the chance `head`."""
    counts = powers(applied("div", left, right))
    variables = [part.value[0].split("=")[0] for part in subterms(head.args[:1]) if part.op == "event"]
    conditions = set(subterms(head.args[1:]))
    if all(
        x.op == "joint"
        and conditions.issuperset(x.args)
        and not any(_mentions(x, variable) for variable in variables)
        for x in counts
    ):
        return monomial(counts)
    return None
