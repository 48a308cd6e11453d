"""Facts, and the statements that join them.

`Fact` is a closed set. Every member has `terms`, `with_terms`, `kind` and `operands`, which is all that most
code needs. Code that must tell them apart does so with a `match` that ends in `assert_never`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from theory.language.operators import OPERATORS
from theory.language.properties import RELATIONS
from theory.language.sizes import ONE
from theory.language.source import Span
from theory.language.terms import Term, subterms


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


Fact = Relation | Property


def terms_of(facts: Iterable[Fact]) -> list[Term]:
    return [term for fact in facts for term in fact.terms]


def existence(terms: Iterable[Term], granting: bool = False) -> list[Fact]:
    """What must hold for everything in these typed terms to exist, innermost first.

    Where an exponent's sign is open, its base has to be shown invertible, but is not granted to be.
    """
    facts: dict[Fact, None] = {}
    for term in subterms(terms):
        needs = OPERATORS[term.op].needs
        if term.op == "sizepower":
            negative, natural = (-term.value).surely_positive, (term.value + ONE).surely_positive
            if negative or not (natural or granting):
                needs = "invertible"
        if needs:
            facts[Property(term.args[-1], needs, term.span)] = None
    return list(facts)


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
