"""Facts, and the statements that join them.

`Fact` is a closed set. Every member has `terms`, `with_terms` and `kind`, and a `PlainFact` says its kind of
the difference of its `operands`. Code that tells them apart uses a `match` that ends in `assert_never`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import ClassVar, Literal

from theory.language import ratios
from theory.language.properties import RELATIONS
from theory.language.source import Span
from theory.language.terms import Term


@dataclass(frozen=True, slots=True)
class Relation:
    """`left op right`. In a derivation, `reason` says why."""

    op: str
    left: Term
    right: Term
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.left, self.right

    def with_terms(self, terms: Iterable[Term]) -> "Relation":
        left, right = terms
        return Relation(self.op, left, right, self.span, self.reason)

    @property
    def kind(self) -> str:
        """What it says of the difference of its `operands`: "zero", or a property."""
        return RELATIONS[self.op].of_difference

    @property
    def operands(self) -> tuple[Term, ...]:
        """The sides, the larger first."""
        return (self.right, self.left) if RELATIONS[self.op].rising else (self.left, self.right)


@dataclass(frozen=True, slots=True)
class Property:
    """`term is name`."""

    term: Term
    name: str
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.term,)

    def with_terms(self, terms: Iterable[Term]) -> "Property":
        (term,) = terms
        return Property(term, self.name, self.span, self.reason)

    @property
    def kind(self) -> str:
        return self.name

    @property
    def operands(self) -> tuple[Term, ...]:
        return (self.term,)


@dataclass(frozen=True, slots=True)
class Inclusion:
    """`left in col(right)`. Equal column spaces are two of these."""

    left: Term
    right: Term
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)
    kind: ClassVar[str] = "in col"

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.left, self.right

    def with_terms(self, terms: Iterable[Term]) -> "Inclusion":
        left, right = terms
        return replace(self, left=left, right=right)


@dataclass(frozen=True, slots=True)
class Distribution:
    """`subject | given ~ family(parameters)`. Like a moment, it speaks of distributions and not of values.

    The mean of a conditional one is right if it equals E[subject | given] with probability one.
    """

    subject: Term
    family: str
    parameters: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)
    random: frozenset[str] = field(default=frozenset(), compare=False, repr=False)  # such names, once typed
    kind: ClassVar[str] = "distribution"

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subject, *self.parameters, *self.given

    @property
    def required(self) -> tuple[Term, ...]:
        """The typed terms that exist wherever it has a meaning. A ratio need not at every value."""
        subject = self.subject
        if self.family in ("t", "F"):
            return *ratios.Ratio(subject, self.random).required, *self.parameters
        if self.given:
            mean = Term("E", (subject,), None, subject.shape)
            return Term("given", (mean, *self.given), None, subject.shape, self.span), *self.parameters
        return self.terms

    def with_terms(self, terms: Iterable[Term]) -> "Distribution":
        subject, *rest = terms
        count = len(self.parameters)
        return replace(self, subject=subject, parameters=tuple(rest[:count]), given=tuple(rest[count:]))


@dataclass(frozen=True, slots=True)
class Independence:
    """`independent(u, v, ...)`, mutually."""

    terms: tuple[Term, ...]
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)
    kind: ClassVar[str] = "independent"

    def with_terms(self, terms: Iterable[Term]) -> "Independence":
        return replace(self, terms=tuple(terms))


@dataclass(frozen=True, slots=True)
class Quantified:
    """`for all` or `for some` values that the `let` lines of the `bound` names allow, the body holds.

    Existence is settled inside it, for each value: a premise grants what it writes, and what a conclusion
    writes must exist. Its `terms` are all that it writes, so they hold bound names: see `outer_terms`.
    """

    quantifier: Literal["all", "some"]
    bound: tuple[Term, ...]
    body: "Statement"
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)
    kind: ClassVar[str] = "quantified"

    @property
    def terms(self) -> tuple[Term, ...]:
        return *self.bound, *terms_of(self.body.facts)

    def with_terms(self, terms: Iterable[Term]) -> "Quantified":
        rest = iter(terms)
        bound = tuple(islice(rest, len(self.bound)))
        body = self.body.with_facts(lambda fact: fact.with_terms(islice(rest, len(fact.terms))))
        return replace(self, bound=bound, body=body)

    @property
    def nesting(self) -> int:
        inner = (fact.nesting for fact in self.body.facts if isinstance(fact, Quantified))
        return 1 + max(inner, default=0)


PlainFact = Relation | Property
Fact = PlainFact | Inclusion | Distribution | Independence | Quantified


def terms_of(facts: Iterable[Fact]) -> list[Term]:
    return [term for fact in facts for term in fact.terms]


def outer_terms(facts: Iterable[Fact]) -> list[Term]:
    """Those that stand under no quantifier, whose existence is a matter for the link that they are in."""
    outer = (fact for fact in facts if not isinstance(fact, Quantified))
    return [
        term for fact in outer for term in (fact.required if isinstance(fact, Distribution) else fact.terms)
    ]


@dataclass(frozen=True, slots=True)
class Link:
    """One implication: the premises, which grant the existence of what they write, give the conclusions."""

    premises: tuple[Fact, ...]
    conclusions: tuple[Fact, ...]


@dataclass(frozen=True, slots=True)
class Statement:
    """Conjunctions joined by arrows, `=>` or `<=>`. A chain `a = b = c` is the conjunction of its steps."""

    parts: tuple[tuple[Fact, ...], ...]
    arrows: tuple[str, ...] = ()

    @property
    def facts(self) -> list[Fact]:
        return [fact for part in self.parts for fact in part]

    def with_facts(self, change: Callable[[Fact], Fact]) -> "Statement":
        return Statement(tuple(tuple(map(change, part)) for part in self.parts), self.arrows)

    @property
    def links(self) -> list[Link]:
        if not self.arrows:
            return [Link((), self.parts[0])]
        links = []
        for left, arrow, right in zip(self.parts, self.arrows, self.parts[1:], strict=False):
            links.append(Link(left, right))
            if arrow == "<=>":
                links.append(Link(right, left))
        return links
