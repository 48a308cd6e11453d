"""The ways to say a rule in the names of one claim."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from itertools import product as pairs
from typing import NamedTuple

from proofs_checks.exact import Point, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.repairs import limits
from proofs_checks.repairs.course_rules import Chapter, Rule
from proofs_checks.repairs.subject import is_worked_out
from theory.language import (
    ONE,
    Claim,
    Definition,
    Fact,
    Problem,
    Size,
    Statement,
    Term,
    Variable,
    subterms,
    terms_of,
    type_term,
)
from theory.language.binders import free_names
from theory.language.builders import (
    ONE_TERM,
    factors,
    is_zero,
    named,
    product,
    size_term,
    toggled,
    total,
    untyped,
)
from theory.language.operators import SELECTORS

Values = dict[str, Term]  # the author's raw terms, for the variables of a rule
_SIZED = ("identity", "zeros", "ones")
_SAME = {"Var": "Cov"}


class Binding(NamedTuple):
    values: Values
    sizes: dict[str, Size]
    matched: tuple[Term, Term] | None = None  # a side of the rule, and the author's spelling of it


class _Unbound(Exception):
    """A rule writes a size for which the claim has nothing."""


def _sized(size: Size, sizes: dict[str, Size]) -> Size:
    if not size.names <= sizes.keys():
        raise _Unbound
    return size.substitute(sizes)


def _tidy(term: Term) -> Term:
    """Without a mark that undoes another, a factor of 1, a term of 0, or brackets that do nothing."""
    first = term.args[0]
    match term.op:
        case "transpose" | "inverse" | "neg":
            return first if is_zero(first) else toggled(term.op, first)
        case "add":
            return total([part for part in term.args if not is_zero(part)])
        case "mul":
            return product(x for arg in term.args for x in factors(arg) if x != ONE_TERM)
        case "power" | "sqrt" if first == ONE_TERM:
            return first
        case "div" if term.args[1] == ONE_TERM:
            return first
    return term


class Speaker:
    """Knows the terms that an author has written or defined, by their forms and by their values."""

    def __init__(self, claim: Claim, facts: Sequence[Fact], points: Sequence[Point]) -> None:
        self.scope, self.points = claim.scope, points
        self.typed, self.defined = cache(self._typed), cache(self._defined)
        self.spelt, self.of_shape = cache(self._spelt), cache(self._of_shape)
        self.by_shapes, self.value = cache(self._by_shapes), cache(self._value)
        self._is_random = cache(self._holds_random)
        parts = [x for x in subterms(terms_of(facts)) if x.op not in SELECTORS and (x.op == "name" or x.args)]
        self.parts = sorted(parts, key=lambda part: part.nodes)
        written = [x for part in parts if part.op == "name" and (x := self.typed(part))]
        behind = subterms([*written, *self.scope.laws_behind(written)])
        indices = [x.term for x in self.scope.variables if x.index_of]
        names = (untyped(x) for x in (*written, *behind, *indices) if x.op in ("var", "ref"))
        self.names = list(dict.fromkeys(names))[: limits.MOST_BOUND_NAMES]
        self.givens = [name for name in self.names if self._is_given(name)]

    def _typed(self, raw: Term) -> Term | None:
        with suppress(Problem):
            return self._index(raw) or type_term(raw, self.scope)
        return None

    def _index(self, raw: Term) -> Term | None:
        declared = self.scope.names.get(raw.value) if raw.op == "name" else None
        return declared.term if isinstance(declared, Variable) and declared.index_of else None

    def _is_given(self, name: Term) -> bool:
        """Whether it could be part of a model, and is no estimate: nothing in it is inverted."""
        typed = self.typed(name)
        return typed is not None and all(x.op not in ("inverse", "div", "pinv") for x in subterms([typed]))

    def _is_scalar(self, raw: Term) -> bool:
        typed = self.typed(raw)
        return typed is not None and typed.shape.is_scalar

    def _holds_random(self, raw: Term) -> bool:
        typed = self.typed(raw)
        return typed is not None and not self.scope.random.isdisjoint(free_names([typed]))

    # Forms.

    def _matches(self, pattern: Term, raw: Term, values: Values, rule: Chapter) -> Iterator[Values]:
        """Each way to add to the values so that the pattern reads as the raw term does."""
        if pattern.op == "name":
            declared = rule.scope.names.get(pattern.value)
            if isinstance(declared, Definition):
                yield from self._matches(declared.raw, raw, values, rule)
            elif declared is None:  # a size, which the shapes settle
                yield values
            elif values.get(pattern.value, raw) == raw:
                yield {**values, pattern.value: raw}
        elif raw.op == "name":
            if isinstance(own := self.scope.names.get(raw.value), Definition):
                yield from self._matches(pattern, own.raw, values, rule)
        elif pattern.op == raw.op == "mul":
            yield from self._runs(factors(pattern), factors(raw), values, rule)
        elif _SAME.get(pattern.op, pattern.op) == _SAME.get(raw.op, raw.op):
            is_alike = pattern.op in (*_SIZED, "sizepower") or pattern.value == raw.value
            if is_alike and len(pattern.args) == len(raw.args):
                yield from self._each(pattern.args, raw.args, values, rule)
                if pattern.op == "add" and len(raw.args) == 2:
                    yield from self._each(pattern.args, raw.args[::-1], values, rule)

    def _each(
        self, patterns: Sequence[Term], raws: Sequence[Term], values: Values, rule: Chapter
    ) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        for more in self._matches(patterns[0], raws[0], values, rule):
            yield from self._each(patterns[1:], raws[1:], more, rule)

    def _runs(
        self, patterns: list[Term], raws: list[Term], values: Values, rule: Chapter
    ) -> Iterator[Values]:
        """One factor of a pattern may stand for several."""
        if len(patterns) == 1:
            yield from self._matches(patterns[0], product(raws), values, rule)
            return
        for cut in range(1, len(raws) - len(patterns) + 2):
            for more in self._matches(patterns[0], product(raws[:cut]), values, rule):
                yield from self._runs(patterns[1:], raws[cut:], more, rule)

    # Shapes.

    def _with(self, binding: Binding, variable: Variable, raw: Term) -> Binding | None:
        """The binding with one value more, if its shape fits."""
        typed = self.typed(raw)
        if typed is None or bool(variable.index_of) != bool(self._index(raw)):
            return None
        sides = list(zip(variable.shape, typed.shape, strict=True))
        if variable.index_of:
            sides = [(variable.index_of, self.scope.variable(raw.value).index_of or ONE)]
        sizes = dict(binding.sizes)
        for size, actual in sides:
            if len(size.terms) == len(size.names) == 1:
                size = sizes.setdefault(min(size.names), actual)
            elif size.names:
                size = size.substitute(sizes) if size.names <= sizes.keys() else actual
            if size is not actual:
                return None
        return Binding({**binding.values, variable.name: raw}, sizes)

    def _with_all(self, binding: Binding, values: Values, chapter: Chapter) -> Binding | None:
        found: Binding | None = binding
        for name, raw in values.items():
            found = found and self._with(found, chapter.scope.variable(name), raw)
        return found

    def _with_law(self, binding: Binding, variable: Variable, chapter: Chapter) -> Binding:
        """The names in the mean and the covariance of a random vector are read off the author's."""
        own = self.scope.names.get(binding.values[variable.name].value)
        for pattern, raw in zip(variable.law, own.law if isinstance(own, Variable) else (), strict=False):
            pattern, raw = untyped(pattern), untyped(raw)
            for written in (raw, product([Term("power", (ONE_TERM,), 2), raw])):
                matched = self._matches(pattern, written, binding.values, chapter)
                if found := next(filter(None, (self._with_all(binding, x, chapter) for x in matched)), None):
                    binding = found
                    break
        return binding

    def _completed(self, binding: Binding, variables: Sequence[str], chapter: Chapter) -> Iterator[Binding]:
        """With a name of the claim for each variable that has no value yet."""
        variable = next((chapter.scope.variable(x) for x in variables if x not in binding.values), None)
        is_model = chapter.is_model
        if is_model and len({ONE, *binding.sizes.values()}) <= len(binding.sizes):
            return
        if variable is None:
            yield binding
            return
        free = (
            name for name in (self.givens if is_model else self.names) if name not in binding.values.values()
        )
        names = [name for name in free if self._is_scalar(name) == variable.shape.is_scalar]
        if variable.random or is_model:
            fitting = [name for name in names if self._is_random(name) == variable.random]
            names = fitting if fitting or self.scope.random else names
        for name in names:
            if found := self._with(binding, variable, name):
                found = self._with_law(found, variable, chapter) if variable.random else found
                yield from self._completed(found, variables, chapter)

    def _by_shapes(self, variables: tuple[str, ...], chapter: Chapter) -> list[Binding]:
        return list(islice(self._completed(Binding({}, {}), variables, chapter), limits.MOST_BINDINGS))

    def by_form(self, rule: Rule, fact: Fact) -> Iterator[Binding]:
        """Those with which a side of the rule is a side of the fact."""
        chapter = rule.chapter
        for pattern, side in pairs(rule.conclusion.terms[:2], fact.terms[:2]):
            if pattern.args:
                for values in islice(self._matches(pattern, side, {}, chapter), limits.MOST_MATCHES):
                    if found := self._with_all(Binding({}, {}), values, chapter):
                        for binding in islice(
                            self._completed(found, rule.variables, chapter), limits.MOST_MATCHES
                        ):
                            yield binding._replace(matched=(pattern, side))

    # Values.

    def _value(self, raw: Term) -> Hashable:
        """Equal for terms with one value. The term itself, unless that is known exactly and is not 0."""
        if typed := self.typed(raw):
            with suppress(Undefined, KeyError), precisely():
                values = [point.value(point.graph.node(typed)) for point in self.points]
                if all(map(mx.is_exact, values)) and not all(map(mx.is_zero, values)):
                    return typed.shape, *map(mx.fingerprint, values)
        return raw

    def _of_shape(self, shape: Hashable) -> dict[Hashable, Term]:
        """By their values: the parts of the claim, and then the defines."""
        found: dict[Hashable, Term] = {}
        for raw in (*self.parts, *(named(x.name) for x in self.scope.definitions if x.body)):
            typed = self.typed(raw)
            if typed and typed.shape == shape and not self._index(raw) and not is_worked_out(typed):
                found.setdefault(self.value(raw), raw)
        return found

    def _spelt(self, raw: Term) -> Term:
        typed = self.typed(raw)
        known = self.of_shape(typed.shape) if typed else None
        return known.get(self.value(raw), raw) if known else raw

    def _defined(
        self,
        name: str,
        chapter: Chapter,
        values: tuple[tuple[str, Term], ...],
        sizes: tuple[tuple[str, Size], ...],
    ) -> Term:
        definition = chapter.scope.names[name]
        assert isinstance(definition, Definition)
        return self.spelt(self.said(definition.raw, Binding(dict(values), dict(sizes)), chapter))

    def said(self, raw: Term, binding: Binding, chapter: Chapter) -> Term:
        """A term of a rule, in the author's words."""
        if binding.matched and raw is binding.matched[0] and self.typed(binding.matched[1]):
            return binding.matched[1]
        if raw.op == "name":
            if raw.value in binding.values:
                return binding.values[raw.value]
            if raw.value in chapter.scope.sizes:
                return size_term(_sized(Size.of(raw.value), binding.sizes))
            values = tuple((name, binding.values[name]) for name in chapter.defines[raw.value])
            return self.defined(raw.value, chapter, values, tuple(sorted(binding.sizes.items())))
        value = raw.value
        if raw.op == "sizepower":
            value = _sized(value, binding.sizes)
        elif raw.op in _SIZED and value:
            value = tuple(_sized(size, binding.sizes) for size in value)
        args = tuple(self.said(arg, binding, chapter) for arg in raw.args)
        if raw.op == "mul" and not any(map(self._is_scalar, args)):
            args = tuple(arg for arg in args if arg.op != "identity") or args[:1]
        return _tidy(Term(raw.op, args, value)) if args else Term(raw.op, (), value)

    def bodies(self, chapter: Chapter, definition: Definition) -> Iterator[Term]:
        """What a define of a model may be, in the author's words."""
        for binding in self.by_shapes(chapter.defines[definition.name], chapter):
            with suppress(_Unbound):
                yield self.said(definition.raw, binding, chapter)

    def subject(self, rule: Rule, binding: Binding) -> Term | None:
        with suppress(_Unbound):
            return self.said(rule.conclusion.terms[0], binding, rule.chapter)
        return None

    def statement(self, rule: Rule, binding: Binding) -> Statement | None:
        with suppress(_Unbound):
            return rule.raw.with_facts(
                lambda x: x.with_terms([self.said(y, binding, rule.chapter) for y in x.terms])
            )
        return None
