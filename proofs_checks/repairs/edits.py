"""The slips that people make, undone: raw statements a token or two from a claim, each with a cost.

A cost says how unlikely the slip is. Among equal costs the later place comes first, since it is the copy
of a term that is left unchanged by mistake.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from theory.language import Claim, Definition, Fact, Property, Relation, Shape, Statement, Term, Variable
from theory.language.builders import (
    IDENTITY,
    applied,
    factors,
    named,
    number,
    product,
    raised,
    rebuilt,
    summands,
    toggled,
    total,
    with_terms,
)
from theory.language.facts import terms_of
from theory.language.printing import steps
from theory.language.terms import subterms

Change = tuple[float, Term]
MOST_NAMES = 24
LONGEST_PRODUCT = 12  # in which factors are moved about

_CONFUSED = {
    "lmax": ("lmin",),
    "lmin": ("lmax",),
    "inverse": ("pinv",),
    "tr": ("det",),
    "det": ("tr",),
    "MSE": ("MSEM",),
    "MSEM": ("MSE",),
    "kron": ("hadamard",),
    "hadamard": ("kron",),
}
_RELATIONS = {
    "<=": ((0.9, ">="),),
    ">=": ((0.9, "<="),),
    "<": ((0.9, ">"), (1.4, "<="), (2.4, ">=")),
    ">": ((0.9, "<"), (1.4, ">="), (2.4, "<=")),
    "=": ((2.6, "<="), (2.6, ">=")),
    "!=": ((1.4, "="),),
}
_PROPERTIES = {
    "positive definite": "positive semidefinite",
    "positive": "nonnegative",
    "projector": "idempotent",
    "symmetric": "skew",
    "skew": "symmetric",
    "full column rank": "full row rank",
    "full row rank": "full column rank",
    "invertible": "positive semidefinite",
}


class Edit(NamedTuple):
    cost: float
    statement: Statement


def _likeness(old: str, new: str) -> float:
    """The cost of writing one name for another: least for a wrong index, hat or case."""
    if old[0].lower() == new[0].lower():
        return 1.05
    return 1.45 if old[1:] == new[1:] else 1.55


class Editor:
    """The edits of one claim. `suspects` says of each fact whether its sides are worth editing."""

    def __init__(self, claim: Claim, statement: Statement, suspects: Sequence[bool]) -> None:
        self.statement = statement
        self.shapes: dict[str, Shape | None] = dict.fromkeys(claim.scope.sizes, Shape.of(1, 1))
        for name, meaning in claim.scope.names.items():
            if isinstance(meaning, Variable):
                self.shapes[name] = meaning.shape
            elif isinstance(meaning, Definition):
                self.shapes[name] = meaning.body.shape if meaning.body else None
        self.sizes, self.misshapen = claim.scope.sizes, claim.statement is None
        self.written = [x.value for x in subterms(terms_of(statement.facts)) if x.op == "name"]
        self.names = [x for x in dict.fromkeys([*self.written, *reversed(self.shapes)]) if x in self.shapes]
        del self.names[MOST_NAMES:]
        # The sides in reading order. The middle of a chain is one side, shared by two facts.
        self.sides: list[Term] = []
        self.places: list[range] = []
        for _, fact, continues in steps(statement):
            self.sides += fact.terms[continues:]
            self.places.append(range(len(self.sides) - len(fact.terms), len(self.sides)))
        self.suspects = {i for place, yes in zip(self.places, suspects, strict=True) if yes for i in place}

    def _with(self, facts: Sequence[Fact]) -> Statement:
        rest = iter(facts)
        parts = tuple(tuple(next(rest) for _ in part) for part in self.statement.parts)
        return Statement(parts, self.statement.arrows)

    def _with_sides(self, changed: dict[int, Term]) -> Statement:
        return self._with(
            [
                with_terms(fact, (changed.get(i, self.sides[i]) for i in place))
                if any(i in changed for i in place)
                else fact
                for fact, place in zip(self.statement.facts, self.places, strict=True)
            ]
        )

    def _is_scalar(self, name: str) -> bool:
        return (shape := self.shapes.get(name)) is not None and shape.is_scalar

    def _common(self, term: Term) -> Iterator[Change]:
        """The commonest slips in one factor: a transpose, an inverse, a power or a name."""
        if term.op in ("number", "identity", "zeros"):
            return
        scalar = term.op in ("tr", "det", "norm", "rank", "lmax", "lmin") or self._is_scalar(term.value)
        if not scalar:
            yield 0.95 if term.op == "transpose" else 1.0, toggled("transpose", term)
        yield 0.95 if term.op == "inverse" else 1.01, toggled("inverse", term)
        if term.op in ("power", "sqrt", "pinv", "sizepower"):
            yield 1.2, term.args[0]
        if term.op != "power":
            yield 1.2 if scalar else 1.5, raised(term, 2)
        if term.op == "name":
            shape = self.shapes.get(term.value)
            for name in self.names:
                if name != term.value:
                    odd = (name in self.sizes) != (term.value in self.sizes)
                    odd |= not self.misshapen and shape is not None and self.shapes[name] != shape
                    yield _likeness(term.value, name) + 0.4 * odd, named(name)

    def _rarer(self, term: Term) -> Iterator[Change]:
        args = term.args
        for op in _CONFUSED.get(term.op, ()):
            yield 1.3, applied(op, *args)
        if term.op in ("kron", "Cov", "Bias", "diag") and len(args) == 2:
            yield 1.25, applied(term.op, *args[::-1])
        if term.op in ("E", "tr", "det", "norm", "vec"):
            yield 1.9, args[0]
        if term.op == "power":
            yield from ((1.35, raised(args[0], n)) for n in (term.value + 1, term.value - 1) if n > 1)
        elif term.op == "div":
            yield 1.3, product(args)
            yield 1.6, args[0]
        elif term.op == "number":
            near = (term.value + 1, term.value - 1, 2 * term.value, term.value / 2, round(term.value))
            yield from ((1.4, number(n)) for n in near if 0 < n == int(n))
            yield from ((1.5, named(name)) for name in self.names if not term.value or self._is_scalar(name))
            if (ratio := term.value.limit_denominator(12)) != term.value and ratio.denominator > 1:
                yield 1.4, applied("div", number(ratio.numerator), number(ratio.denominator))
            yield 1.3 if term.value == 1 else 1.6, IDENTITY
        elif term.op == "identity":
            yield from [(1.6, number(1))] * self.misshapen
            yield from ((1.75, named(name)) for name in self.names if not self._is_scalar(name))
        elif term.op == "name":
            yield 1.8, applied("sqrt", term)
            yield 1.8, applied("pinv", term)
            yield 1.9, applied("E", term)
            yield 1.95, IDENTITY
        if self.misshapen and term.op not in ("number", "identity"):
            yield 1.8, applied("tr", term)

    def _missing(self) -> Iterator[Change]:
        """The matrix factors that may have been left out."""
        for name in self.names:
            if not self._is_scalar(name):
                cost = 1.7 if name in self.written else 1.75
                yield cost, named(name)
                yield cost + 0.05, applied("transpose", named(name))
                if (shape := self.shapes[name]) is None or shape.is_square:
                    yield cost + 0.05, applied("inverse", named(name))

    def _of_product(self, term: Term) -> Iterator[Change]:
        """The order of the factors, and one too many or too few."""
        parts = factors(term)
        count = len(parts)
        for i, j in combinations(range(count), 2) if count <= LONGEST_PRODUCT else ():
            before, first, inner, last, after = (
                parts[:i],
                parts[i],
                parts[i + 1 : j],
                parts[j],
                parts[j + 1 :],
            )
            yield 1.5 if inner else 1.15, product([*before, last, *inner, first, *after])
            ends = toggled("transpose", first), toggled("transpose", last)
            if "transpose" in (first.op, last.op):
                yield 1.25, product([*before, ends[0], *inner, ends[1], *after])
                yield 1.3, product([*before, ends[1], *inner, ends[0], *after])
            if before or after:
                yield 1.55, product([*before, applied("inverse", product(parts[i : j + 1])), *after])
            if inner:
                yield 1.6, product([*before, *inner, last, first, *after])
                yield 1.6, product([*before, last, first, *inner, *after])
        if count > 1:
            for i in range(count):
                yield 1.65, product(parts[:i] + parts[i + 1 :])
            yield 1.6, applied("inverse", term)
            yield 1.6, applied("transpose", term)
        if self.misshapen:
            yield 1.1, IDENTITY if term == number(1) else product([term, IDENTITY])
        if term != number(0):
            scalars = [named(name) for name in self.names if self._is_scalar(name)]
            for factor in (
                number(2),
                *scalars,
                *(raised(x, 2) for x in scalars if x.value not in self.sizes),
            ):
                yield 1.6, factor if term == number(1) else product([factor, term])
                yield 1.7, applied("div", term, factor)
            for i in range(count + 1) if count <= LONGEST_PRODUCT else ():
                for cost, factor in self._missing():
                    yield cost, product([*parts[:i], factor, *parts[i:]])

    def _of_sum(self, term: Term, rare: bool, is_side: bool = False) -> Iterator[Change]:
        """A whole side, argument or bracket: the signs of its terms, and the edits of each."""
        parts = summands(term)
        for i, part in enumerate(parts):
            before, after = parts[:i], parts[i + 1 :]
            if len(parts) > 1 or part.op == "neg" or (is_side and part != number(0)):
                yield (
                    1.0 if len(parts) > 1 or part.op == "neg" else 1.1,
                    total([*before, toggled("neg", part), *after]),
                )
            body = part.args[0] if part.op == "neg" else part
            for cost, new in self._of_summand(body, rare):
                yield cost, total([*before, applied("neg", new) if part.op == "neg" else new, *after])
            if rare and len(parts) > 1:
                yield 1.85, total(before + after)
        if rare and len(parts) == 2 and parts[1].op == "neg":
            yield 1.2, total([parts[1].args[0], toggled("neg", parts[0])])
        if rare and term != number(0):
            for extra in (IDENTITY, number(1), *map(named, self.names)):
                yield 2.45, total([term, extra])
                yield 2.45, total([term, applied("neg", extra)])

    def _of_summand(self, term: Term, rare: bool) -> Iterator[Change]:
        if rare:
            yield from self._of_product(term)
        parts = factors(term)
        for i, part in enumerate(parts):
            for cost, new in self._of_factor(part, rare):
                yield cost, product([*parts[:i], *[new] * (new != number(1)), *parts[i + 1 :]])

    def _of_factor(self, term: Term, rare: bool) -> Iterator[Change]:
        if term.op in ("add", "neg"):
            yield from self._of_sum(term, rare)
        if term.op != "div":
            yield from self._common(term)
        if rare:
            yield from self._rarer(term)
        for i, arg in enumerate(term.args) if term.op not in ("add", "neg") else ():
            bare = term.op in ("transpose", "inverse", "power", "sqrt", "pinv") and arg.op == "name"
            for cost, new in self._of_sum(arg, rare):
                if not (bare and new.op in (term.op, "identity")):
                    yield cost, Term(term.op, (*term.args[:i], new, *term.args[i + 1 :]), term.value)

    def _everywhere(self, side: Term) -> Iterator[Change]:
        """One slip made at each place where a part occurs, and two names that have changed places."""
        parts = [part for part in subterms([side]) if part.op not in ("mul", "add", "neg", "div")]
        counts = Counter(_occurrences(side))
        for part in (part for part in parts if counts[part] > 1):
            for cost, new in (*self._common(part), *self._rarer(part)):
                yield cost + 0.3, rebuilt(side, {part: new}.get)
        for op in ("inverse", "lmax", "lmin"):
            yield 1.6, _with_op(side, op, _CONFUSED[op][0])
        names = [part for part in parts if part.op == "name"][:MOST_NAMES]
        for a, b in combinations(names, 2):
            if self.shapes.get(a.value) == self.shapes.get(b.value):
                yield 1.5, rebuilt(side, {a: b, b: a}.get)

    def _of_facts(self) -> Iterator[Edit]:
        """The relations, the properties and the arrows."""
        facts, (parts, arrows) = self.statement.facts, (self.statement.parts, self.statement.arrows)
        for i, fact in reversed(list(enumerate(facts))):
            changed: list[tuple[float, Fact]] = []
            if isinstance(fact, Relation):
                changed += [(cost, replace(fact, op=op)) for cost, op in _RELATIONS[fact.op]]
                if fact.op[0] in "<>" and len(self.sides) == sum(len(other.terms) for other in facts):
                    traces = (applied("tr", term) if term != number(0) else term for term in fact.terms)
                    changed.append((2.9, with_terms(fact, traces)))
            elif isinstance(fact, Property) and fact.name in _PROPERTIES:
                changed.append((2.35, replace(fact, name=_PROPERTIES[fact.name])))
            yield from (Edit(cost, self._with([*facts[:i], new, *facts[i + 1 :]])) for cost, new in changed)
        for i, arrow in enumerate(arrows):
            if arrow == "<=>":
                yield Edit(1.9, Statement(parts, (*arrows[:i], "=>", *arrows[i + 1 :])))
        if len(arrows) == 1:
            yield Edit(2.35, Statement(parts[::-1], ("=>",)))

    def ranked(self, most: int) -> Iterator[Edit]:
        """The likeliest edits, likeliest first: single slips, and then pairs of the commonest."""
        changes: list[tuple[float, dict[int, Term]]] = []
        for i, side in ((i, self.sides[i]) for i in sorted(self.suspects)):
            # The first side is what the claim is about, so the slip is more likely elsewhere.
            subject = 0.04 * (i == 0)
            found = (*self._everywhere(side), *self._of_sum(side, rare=True, is_side=True))
            changes += [(cost + subject, {i: new}) for cost, new in found]
        for old in (name for name in self.written if len(self.sides) > 1):
            for cost, new in self._common(named(old)):
                sides = {i: rebuilt(side, {named(old): new}.get) for i, side in enumerate(self.sides)}
                if sum(sides[i] is not side for i, side in enumerate(self.sides)) > 1 and new.op == "name":
                    changes.append((cost + 1.3, sides))
        changes.reverse()
        changes = sorted(changes, key=lambda change: change[0])[:most]
        edits = sorted(self._of_facts(), key=lambda edit: edit.cost)
        for cost, change in changes:
            while edits and edits[0].cost <= cost:
                yield edits.pop(0)
            yield Edit(cost, self._with_sides(change))
        yield from edits

    def pairs(self) -> Iterator[Edit]:
        """Two of the commonest slips at once."""
        firsts = [
            (cost, i, new)
            for i, side in enumerate(self.sides)
            for cost, new in self._of_sum(side, rare=False, is_side=True)
            if cost <= 1.2
        ]
        for cost, i, new in reversed(firsts):
            for j in range(i, len(self.sides)):
                for other, newer in self._of_sum(new if i == j else self.sides[j], rare=False):
                    if other == cost:
                        yield Edit(3.0, self._with_sides({i: new, j: newer}))


def _occurrences(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _occurrences(arg)


def _with_op(term: Term, old: str, new: str) -> Term:
    args = tuple(_with_op(arg, old, new) for arg in term.args)
    return Term(new if term.op == old else term.op, args, term.value)
