"""The terms that are one slip away from one of the scalar reading."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import typed
from proofs_checks.notes.rules import Rule
from theory.language import Term, subterms
from theory.language.builders import ONE_TERM, applied, named, number, toggled, total
from theory.notes.scalars.natures import symbols_of
from theory.notes.scalars.trees import BINDING, SURE, called, constant, free_names, minus, operators, times

_TWO = number(2)
_TWINS = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh"}


class Edit(NamedTuple):
    """`advice` has `{}` for the `part` as it is typed."""

    rule: Rule
    new: Term
    part: Term
    advice: str


Change = tuple[Rule, Term, str]


def _typed(term: Term) -> str:
    """As it can stand in an advice."""
    return (typed(term.span) if term.span else str(term.value)).replace("{", "{{").replace("}", "}}")


def _letter(symbol: Term) -> str:
    return min(symbols_of(symbol)).replace("ell", "l").lower()


def _of_summand(term: Term) -> Iterator[Change]:
    """Of a side, an argument or one term of a sum."""
    yield rules.SIGN, toggled("neg", term), "the other sign on `{}`"
    if term.op != "number":
        yield rules.NUMBER, times([_TWO, term]), "twice `{}`"
        yield rules.NUMBER, applied("div", term, _TWO), "half of `{}`"


def _of_factor(term: Term, names: Sequence[Term]) -> Iterator[Change]:
    if term.op == "number" and term.value.denominator == 1:
        near = (
            term.value + 1,
            term.value - 1,
            2 * term.value,
            term.value / 2,
            term.value + 2,
            term.value - 2,
        )
        for value in dict.fromkeys(near):
            if value > 0 and value.denominator == 1:
                yield rules.NUMBER, number(value), f"`{value}` for `{term.value}` in `{{}}`"
    elif term.op == "pow":
        base, exponent = term.args
        yield rules.EXPONENT, base, "no exponent in `{}`"
        if constant(exponent) is None:
            yield (
                rules.EXPONENT,
                applied("pow", base, applied("add", exponent, ONE_TERM)),
                "one power more in `{}`",
            )
            yield rules.EXPONENT, applied("pow", base, minus(exponent, ONE_TERM)), "one power less in `{}`"
    elif term.op in ("name", "add", "call", "unknown", "mul"):
        yield rules.EXPONENT, applied("pow", term, _TWO), "the square of `{}`"
        yield rules.EXPONENT, called("sqrt", term), "the root of `{}`"
    for new in (new for new in names if new != term) if term in names else ():
        if new.value.startswith("bar ") != term.value.startswith("bar "):
            continue  # under a sum, a mean may well stand for its terms
        is_alike = _letter(new) == _letter(term)
        yield rules.NAME if is_alike else rules.OTHER_NAME, new, f"`{_typed(new)}` for `{{}}`"
    if term.op == "add":
        yield rules.TERM, applied("add", term, ONE_TERM), "1 more than `{}`"
        for place, part in enumerate(term.args):
            yield (
                rules.TERM,
                total([*term.args[:place], *term.args[place + 1 :]]),
                f"no term `{_typed(part)}` in `{{}}`",
            )
    if term.op == "div" or (term.op, term.value) == ("call", "binomial"):
        yield rules.ORDER, Term(term.op, term.args[::-1], term.value), "`{}` the other way up"
    if term.op == "call" and term.value in _TWINS:
        yield rules.NAME, called(_TWINS[term.value], *term.args), f"`{_TWINS[term.value]}` in `{{}}`"
    if term.op == "call" and term.value in ("log", "factorial"):
        yield rules.LOST_FUNCTION, term.args[0], f"no {term.value} in `{{}}`"
    if term.op in ("sum", "prod") and term.args[1:]:
        for place, step in ((1, 1), (1, -1), (2, 1), (2, -1)):
            limit = applied("add", term.args[place], number(Fraction(step)))
            advice = f"one term {'more' if (place == 2) == (step > 0) else 'less'} at the"
            yield rules.RANGE, _with(term, place, limit), f"{advice} {('start', 'end')[place - 1]} of `{{}}`"
    if term.op == "mul":
        for place, part in enumerate(term.args):
            rest = times([*term.args[:place], *term.args[place + 1 :]])
            rule = rules.NUMBER if part.op == "number" else rules.SCALAR
            if operators(part).isdisjoint(BINDING):  # which may be known to be 1
                yield rule, rest, f"no factor `{_typed(part)}` in `{{}}`"


def _of_event(event: Term, events: Sequence[Term]) -> Iterator[tuple[Term, str]]:
    if event.op in ("and", "or") and event.args:
        other, advice = ("or", "a union") if event.op == "and" else ("and", "an intersection")
        yield Term(other, event.args), f"{advice} in `{{}}`"
    if event != SURE:
        yield toggled("not", event), "a complement more or less in `{}`"
    if event.op == "event":
        yield from ((new, "another event in `{}`") for new in events)
    for place, part in enumerate(event.args):
        yield from ((_with(event, place, new), advice) for new, advice in _of_event(part, events))


def _with(term: Term, place: int, new: Term) -> Term:
    return Term(term.op, (*term.args[:place], new, *term.args[place + 1 :]), term.value)


class Editor:
    """Of the sides of one link."""

    def __init__(self, sides: Sequence[Term]) -> None:
        parts = subterms(sides)
        indices = {x for part in parts if part.op == "unknown" for x in subterms(part.args)}
        symbols = (x for x in parts if x.op == "name" or (x.op == "unknown" and not x.value.endswith("()")))
        self.names = [symbol for symbol in symbols if symbol.value not in ("e", "#")]
        free = [name for name in self.names if name.value in free_names(*sides) and name not in indices]
        self.factors = [*free, *(named(part.value) for part in parts if part.op == "integral")]
        self.events = [part for part in parts if part.op == "event"]
        are_plain = all(re.fullmatch(r"[^=<>]*", event.value[0]) for event in self.events)
        is_rule = sum(part.op == "chance" for part in parts) > 2 and are_plain
        self.has_sets = is_rule and any(part.op in ("or", "not") for part in parts)

    def edits(self, term: Term, is_summand: bool = True) -> Iterator[Edit]:
        changes = [*_of_factor(term, self.names)]
        if is_summand:
            changes += _of_summand(term)
            for name in (name for name in self.factors if name != term):
                changes.append((rules.SCALAR, times([name, term]), f"`{{}}` times `{_typed(name)}`"))
                changes.append((rules.SCALAR, applied("div", term, name), f"`{{}}` over `{_typed(name)}`"))
        if term.op == "chance" and self.has_sets:
            others = [event for event in self.events if event not in subterms([term])]
            for place, event in enumerate(term.args):
                changes += ((rules.EVENT, _with(term, place, x), say) for x, say in _of_event(event, others))
        yield from (Edit(rule, new, term, advice) for rule, new, advice in changes)
        if term.op in ("chance", "unknown"):  # of whose arguments anything may be known
            return
        for place, part in enumerate(term.args[:1] if term.op in (*BINDING, "derivative") else term.args):
            is_inner = term.op not in ("mul", "div", "neg") and (term.op != "pow" or bool(place))
            for edit in self.edits(part, is_inner):
                placed = edit.part if edit.part.span and edit.part.op != "number" else term
                yield edit._replace(new=_with(term, place, edit.new), part=placed)
