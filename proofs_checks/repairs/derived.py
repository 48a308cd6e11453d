"""Repairs that are worked out: the value of a moment, and the condition for an order of risks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from proofs_checks.engine.results import Repair, Result
from proofs_checks.repairs.variants import facts_of, is_order, links
from theory.language import Claim, Problem, Question, Relation, Term, parse_term, show, subterms
from theory.language.binders import free_names
from theory.language.operators import DERIVATIVES, MOMENTS


class Subject(NamedTuple):
    """The false relation, raw and typed, and which of its sides are to be worked out."""

    place: int
    raw: Relation
    typed: Relation
    sides: tuple[int, ...]


def _is_worked_out(term: Term) -> bool:
    return any(part.op in MOMENTS or part.op in DERIVATIVES for part in subterms([term]))


def _is_estimator(term: Term, claim: Claim) -> bool:
    return term.op == "ref" and not claim.scope.random.isdisjoint(free_names([term]))


def subject_of(result: Result) -> Subject | None:
    """An equation with a moment, a derivative or an estimator on just one side, or an order of moments."""
    claim, typed = result.claim, result.failed
    if not isinstance(typed, Relation) or claim.raw is None or typed not in facts_of(claim):
        return None
    place = facts_of(claim).index(typed)
    raw = claim.raw.facts[place]
    assert isinstance(raw, Relation)
    sides = tuple(k for k, term in enumerate(typed.terms) if _is_worked_out(term))
    if is_order(typed):
        return Subject(place, raw, typed, sides) if sides else None
    sides = sides or tuple(k for k, term in enumerate(typed.terms) if _is_estimator(term, claim))
    return Subject(place, raw, typed, sides) if typed.op == "=" and len(sides) == 1 else None


def derivations(result: Result, subject: Subject) -> Iterator[Repair]:
    """The best first. None has been proved."""
    from proofs_checks.questions import candidates

    claim, raw = result.claim, subject.raw
    assert claim.raw
    premises = next(link.premises for link in links(claim) if subject.typed in link.conclusions)
    scope = replace(claim.scope, assumptions=(*claim.scope.assumptions, *premises))
    if is_order(raw):
        asked = Claim("", scope, None, None, question=Question("when", facts=(raw,)))
        yield from (Repair("assume", answer.text) for answer in candidates(asked))
        return
    [kept] = subject.sides
    for answer in candidates(Claim("", scope, None, None, question=Question("value", raw.terms[kept]))):
        with suppress(Problem):
            value = parse_term(answer.text, scope.names)
            if not _is_worked_out(value) and value != raw.terms[kept]:
                new = raw.with_terms((raw.left, value) if kept == 0 else (value, raw.right))
                yield Repair("edit", show(claim.raw.with_facts(lambda x, new=new: new if x is raw else x)))  # type: ignore[misc]


def _edited(subject: Subject, claim: Claim) -> Relation | None:
    facts = facts_of(claim)
    fact = facts[subject.place] if subject.place < len(facts) else None
    return fact if isinstance(fact, Relation) else None


def does_as_well(subject: Subject, repair: Repair, claim: Claim) -> bool:
    """Whether a guessed edit also gives the value of the side that is kept, or only turns an order round.

    One that changes that side does, if the other writes names on which only the new side depends.
    """
    new, old = _edited(subject, claim), subject.typed
    if repair.kind != "edit" or new is None:
        return False
    if is_order(old):
        return set(new.terms) == set(old.terms)
    [kept] = subject.sides
    if new.op != "=" or new.terms[1 - kept] != old.terms[1 - kept]:
        return new.op == "=" and new.terms[kept] == old.terms[kept]
    strangers = free_names([old.terms[1 - kept]]) - claim.scope.depends_on([old.terms[kept]])
    return not strangers.isdisjoint(claim.scope.depends_on([new.terms[kept]]))


def changes_the_subject(subject: Subject, claim: Claim) -> bool:
    """Whether a guessed edit takes a moment of other random things than the author's."""

    def spoken_of(fact: Relation) -> set[Term]:
        parts = subterms(fact.terms[k] for k in subject.sides)
        return {
            x for x in parts if x.op in ("var", "ref") and not claim.scope.random.isdisjoint(free_names([x]))
        }

    new = _edited(subject, claim)
    return new is not None and not spoken_of(subject.typed) <= spoken_of(new)
