"""What a link takes from the text, each thing with the place where the text says it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from theory.language import Claim, Fact, Property, Relation, Span, Term, builders, show, subterms
from theory.notes import trees
from theory.notes.knowledge import Knowledge, Meaning


class Ground(NamedTuple):
    """A hypothesis in the claim language."""

    statement: str
    span: Span
    fact: Fact | None = None  # unless it is a shape, a family of laws or the definition of a mere name


def carried(knowledge: Knowledge, grounds: Iterable[Ground]) -> Iterator[Fact]:
    """The hypotheses from before the latest change of setting, which may have ended them."""
    if (turn := knowledge.turn) is None:
        return
    for ground in grounds:
        is_later = ground.span.source is turn.source and ground.span.start >= turn.end
        if ground.fact and not is_later:
            yield ground.fact


def _may_lapse(knowledge: Knowledge, fact: Fact) -> bool:
    """An estimator or a model is of its setting, but `H` stays the name that it was."""
    subject = fact.terms[0]
    if fact.reason == "author" or all(knowledge[name].pinned for name in trees.names_in(subject)):
        return False
    if not (isinstance(fact, Relation) and subject.op == "name" and knowledge.meaning(subject.value).body):
        return True
    return knowledge[subject.value].response or "hat" in knowledge.notation.symbol(subject.value).accents


def place_of(terms: Iterable[Term]) -> Span | None:
    return next((term.span for term in subterms(terms) if term.span), None)


def equations_of(name: str, meaning: Meaning) -> list[Relation]:
    """A definition or a law as facts."""
    symbol = builders.named(name)
    sides = (
        (symbol, meaning.body),
        (builders.applied("E", symbol), meaning.mean),
        (builders.applied("Cov", symbol), meaning.cov),
    )
    return [Relation("=", left, right, right.span) for left, right in sides if right is not None]


def grounds_of(
    knowledge: Knowledge,
    claim: Claim,
    meanings: Mapping[str, Meaning],
    facts: Iterable[Fact],
    guesses: list[Fact],
) -> Iterator[Ground]:
    """`facts` are its hypotheses other than the meanings of its symbols. The `guesses` have no place."""
    stated = list(facts)
    for variable in claim.scope.variables:
        entry = knowledge.entries.get(variable.name)
        if entry is None:
            continue
        if entry.firm and (span := entry.places.get("shape")):
            yield Ground(f"{variable.name} : {variable.shape}", span)
        for said in variable.properties:
            kin = (said, "full rank", "orthogonal")
            if span := next((entry.places[each] for each in kin if each in entry.places), None):
                stated.append(Property(builders.named(variable.name), said, span))
        if variable.normal and (span := entry.places.get("normal")):
            yield Ground(f"{variable.name} is normal", span)
    for name, meaning in meanings.items():
        stated += equations_of(name, meaning)
    for fact in stated:
        if fact not in guesses and (span := fact.span or place_of(fact.terms)):
            shown = trees.on_terms(fact, trees.shown)
            yield Ground(show(shown), span, shown if _may_lapse(knowledge, fact) else None)


def shapes_of(knowledge: Knowledge, terms: Iterable[Term]) -> Iterator[Ground]:
    """The grounds of a link whose shapes do not conform."""
    for name, meaning in knowledge.closure(terms).items():
        entry = knowledge[name]
        if entry.firm and entry.shape and (span := entry.places.get("shape")):
            yield Ground(f"{name} : {entry.shape}", span)
        for fact in equations_of(name, meaning):
            if fact.span:
                yield Ground(show(trees.on_terms(fact, trees.shown)), fact.span)
