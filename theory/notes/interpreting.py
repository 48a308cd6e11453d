"""One way to take a link, and the hypotheses and shapes that it then has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from theory.language import (
    Fact,
    Property,
    Relation,
    Size,
    Term,
    builders,
    terms_of,
)
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.shaping import Shapes, solve

_ROUNDS = 2  # of standing facts that bring in the symbols of others
_KEPT_WHEN_DEFINED = ("symmetric", "orthogonal", "positive definite")


@dataclass(frozen=True)
class Reading:
    """One way to take a link: the meanings in force, but for `instead`, under further hypotheses."""

    instead: Mapping[str, Meaning] = field(default_factory=dict)
    hypotheses: tuple[Fact, ...] = ()
    assuming: tuple[Fact, ...] = ()  # those of its hypotheses that the notes did not grant
    fixed: frozenset[str] = frozenset()  # not random
    sizes: tuple[tuple[Size, Size], ...] = ()  # to equate, such as the columns of X and p
    identity: Size | None = None  # the size of an I whose context does not give one
    also: tuple[Term, ...] = ()  # symbols to have in scope, since a sum may be over their rows
    scalars: frozenset[str] = frozenset()
    shaped: tuple[Fact, ...] = ()  # which have to conform, but are not claimed
    alike: Mapping[str, Term] = field(default_factory=dict)  # the symbols that have the shapes of terms
    uncorrelated: bool = False
    correlated: bool = False  # even vectors with a law are not taken to be independent
    without: frozenset[Fact] = frozenset()  # the guesses whose meanings are set aside
    doubted: frozenset[tuple[str, str]] = frozenset()  # the symbols' properties that are set aside
    memory: str = "all"
    is_formal: bool = False  # it is algebra that may hold of complex numbers too
    law: str = ""  # a family, or "independent": the link's `E[u] = k` then stands for `u ~ family(k)`


def standing_facts(knowledge: Knowledge, terms: Sequence[Term], reading: Reading) -> list[Fact]:
    """The standing hypotheses that bear on some terms. Those with a `reason` may bring in further symbols."""
    names = set(knowledge.closure(terms, reading.instead))
    facts: list[Fact] = []
    for _ in range(_ROUNDS):
        for fact in knowledge.standing:
            own = set(knowledge.closure(fact.terms, reading.instead))
            if fact not in facts and (own <= names or (fact.reason and own & names)):
                facts.append(fact)
                names |= own
    return facts


def unshared_letters(knowledge: Knowledge, facts: Sequence[Fact], reading: Reading) -> list[set[str]]:
    """For each side of the last fact, the letters of the free symbols that nothing else rests on."""
    given = [*reading.hypotheses, *facts[:-1]]
    given += standing_facts(knowledge, terms_of([*facts, *given]), reading)
    known = knowledge.closure(terms_of(given), reading.instead)
    sides = [knowledge.closure([term], reading.instead) for term in facts[-1].terms]

    def letters(names: Iterable[str]) -> set[str]:
        return {knowledge.notation.symbol(name).letter.lower() for name in names}

    return [
        letters(name for name in own if not own[name].terms and name not in knowledge.notation.sizes)
        - letters([*other, *known])
        for own, other in (sides, sides[::-1])
    ]


def shape_link(
    knowledge: Knowledge, facts: Sequence[Fact], reading: Reading, search: bool = True
) -> tuple[Shapes, list[Fact]]:
    """The shapes of a link, and its hypotheses. Raises Conflict or Unreadable."""
    hypotheses = [*reading.hypotheses]
    hypotheses += standing_facts(knowledge, terms_of([*facts, *hypotheses]), reading)
    ties = (Relation("=", builders.named(name), term) for name, term in reading.alike.items())
    facts = [*reading.shaped, *ties, *facts]
    meanings = knowledge.closure([*terms_of([*hypotheses, *facts]), *reading.also], reading.instead)
    for name, meaning in meanings.items():
        if meaning.body and name in reading.instead:
            kept = [said for said in knowledge[name].properties if said in _KEPT_WHEN_DEFINED]
            hypotheses += [Property(builders.named(name), said) for said in kept]
    kinds = dict.fromkeys(reading.scalars, "scalar") | dict.fromkeys(reading.alike, "matrix")
    return solve(knowledge, meanings, facts, hypotheses, reading.memory, search, kinds), hypotheses
