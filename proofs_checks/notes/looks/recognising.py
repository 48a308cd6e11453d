"""A formula that has a name, and is one slip away from its known form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.formulary import FORMULARY
from proofs_checks.notes.looks.matching import ANY, Match, Matcher, Slip, is_any
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Sum, expanded, sums_in
from proofs_checks.notes.looks.sketches import sketch
from theory.notes.items import read_items
from theory.notes.macros import tokenize

_ALSO = "also "
_LOSABLE = {"sum", "log", "argmax", "argmin"}
_LONG = 7  # factors; in a shorter formula another symbol, or one less, makes another formula
_MOST_KEPT = 2000  # bulks, with the forms that they may hold
_LARGEST = 120  # factors, of a side that is looked at


class Bulk(NamedTuple):
    """What a formula is made of. One slip takes at most one factor or one transpose away."""

    marks: frozenset[str]  # its functions and operators, its fixed letters, and the bar of a mean
    factors: int
    transposes: int
    width: int  # the terms of its longest sum

    @classmethod
    def of(cls, total: Sum, fixed: frozenset[str]) -> "Bulk":
        sums = list(sums_in(total))
        factors = [x for each in sums for term in each for x in term.factors if x.key != ANY]
        marks = {factor.op for factor in factors} - _LOSABLE
        marks |= {x.letter for x in factors if x.letter in fixed}
        marks |= {"bar" for x in factors if x.symbol.accent == "bar"}
        widths = (sum(not is_any(term) for term in each) for each in sums)
        return cls(frozenset(marks), len(factors), sum(x.is_turned for x in factors), max(widths))

    def may_hold(self, other: "Bulk") -> bool:
        return (
            self.factors + 1 >= other.factors
            and (self.transposes > 0 or not other.transposes)  # with none, its symbols may be numbers
            and self.transposes + 1 >= other.transposes
            and self.width >= other.width
            and self.marks >= other.marks
        )


@dataclass(eq=False)
class Form:
    text: str
    fixed: frozenset[str]

    @cached_property
    def sides(self) -> list[Sum]:
        whole = sketch(read_items(tokenize(self.text)))
        return list(map(expanded, whole.parts[::2] if whole.op == "list" else [whole]))

    @cached_property
    def bulk(self) -> Bulk:
        return Bulk.of(self.sides[-1], self.fixed | {"I"})

    @property
    def has_matrices(self) -> bool:
        return "'" in self.text

    @property
    def shown(self) -> str:
        return self.text.removeprefix(f"{ANY} ").replace("^1 ", " ").replace(ANY, "\\cdots")

    @property
    def is_long(self) -> bool:
        return self.bulk.factors + len(self.sides) > _LONG and not self.text.startswith(ANY)

    def matches(self, lefts: Sequence[Sum], sums: Sequence[Sum]) -> Iterator[tuple[Sum, Match]]:
        """An equation is laid over the first of the `sums`, and else it is tried on each and its terms."""
        matcher, (*left, right) = Matcher(self.fixed, self.has_matrices), self.sides
        if left:
            likes = [side for side in lefts if len(side[0].factors) == len(left[0][0].factors)]
            for match in (each for side in likes for each in matcher.sums(left[0], side, Match())):
                if not match.slip or match.slip.rule is rules.EXPONENT:
                    yield from ((sums[0], each) for each in matcher.sums(right, sums[0], match))
        elif right[1:]:
            yield from ((total, match) for total in sums for match in matcher.sums(right, total, Match()))
        else:
            fewest = max(len(right[0].factors) - 1, 1)
            for term in (term for total in sums for term in total if len(term.factors) >= fewest):
                unsigned = term._replace(number=abs(term.number))
                yield from (((term,), match) for match in matcher.products(right[0], unsigned, Match()))


class Named(NamedTuple):
    name: str
    cue: re.Pattern[str]
    options: frozenset[str]
    models: list[Form]
    variants: list[Form]

    def counts(self, slip: Slip, form: Form) -> bool:
        if f"-{slip.rule.name}" in self.options or (slip.rule is rules.MARK and not form.has_matrices):
            return False
        is_telling = form.is_long or f"+{slip.rule.name}" in self.options
        return is_telling or slip.rule not in (rules.NAME, rules.FACTOR)

    def is_sure(self, slip: Slip, form: Form) -> bool:
        """Whether a left side or a word names it, or the slip leaves matrices that hardly conform."""
        is_of_matrices = form.has_matrices and slip.rule in (rules.MARK, rules.EXPONENT)
        return "brief" not in self.options and bool(form.sides[1:] or self.cue.pattern or is_of_matrices)

    def slips(
        self, forms: Sequence[Form], lefts: Sequence[Sum], sums: Sequence[Sum]
    ) -> Iterator[tuple[Slip, Form]]:
        found = [(form, *each) for form in forms for each in form.matches(lefts, sums)]
        if any(match.slip for *_, match in found):
            others = [(form, *each) for form in self.variants for each in form.matches(lefts, sums)]
            right = [part for _, part, match in found + others if not match.slip]
            for form, part, match in found:
                if match.slip and part not in right and self.counts(match.slip, form):
                    yield match.slip, form


@cache
def formulas() -> list[Named]:
    found = []
    for entry in re.split(r"\n(?=\S)", FORMULARY.strip()):
        head, *lines = entry.split("\n    ")
        head, _, said = head.partition(" ; ")
        name, _, cue = head.partition(" | ")
        options = frozenset(said.split())
        models = [Form(line, options) for line in lines if not line.startswith(_ALSO)]
        variants = [Form(line.removeprefix(_ALSO), options) for line in lines if line.startswith(_ALSO)]
        found.append(Named(name, re.compile(cue), options, models, variants))
    return found


@cache
def _telling_letters() -> frozenset[str]:
    return frozenset("I").union(*(named.options for named in formulas()))


@lru_cache(_MOST_KEPT)
def _candidates(bulk: Bulk, has_left: bool) -> list[tuple[Named, list[Form]]]:
    found = []
    for named in formulas():
        forms = [form for form in named.models if has_left or not form.sides[1:]]
        if forms := [form for form in forms if bulk.may_hold(form.bulk)]:
            found.append((named, forms))
    return found


def odd_formulas(equation: Equation) -> Oddities:
    totals = equation.totals
    for place, total in enumerate(totals):
        sums, bulk = list(sums_in(total)), Bulk.of(total, _telling_letters())
        lefts = [totals[each] for each in sorted({0, place - 1})] if place else []
        for named, forms in _candidates(bulk, has_left=bool(place)) if bulk.factors <= _LARGEST else ():
            if not named.cue.search(equation.topic):
                continue
            for slip, form in named.slips(forms, lefts, sums):
                message = f"this is nearly {named.name}, `{form.shown}`, but `{PART}` {slip.what}"
                doubts = [] if named.is_sure(slip, form) else [rules.BRIEF]
                yield place, Oddity(slip.part, message, (slip.rule, rules.NAMED_FORMULA, *doubts))
                break
