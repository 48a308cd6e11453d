"""What repairs and lessons both ask of the many variants of a claim that they look at."""

from collections.abc import Iterable
from dataclasses import replace

from proofs_checks.exact import Point, Undefined, truth
from theory.language import (
    ONE,
    Claim,
    Distribution,
    Fact,
    Link,
    Relation,
    Statement,
    Term,
)
from theory.language.binders import free_names
from theory.language.builders import ONE_TERM, ZERO_TERM
from theory.language.properties import RELATIONS


def is_order(fact: Fact) -> bool:
    return isinstance(fact, Relation) and RELATIONS[fact.op].is_order


def is_standard_normal(raw: Fact) -> bool:
    return isinstance(raw, Distribution) and raw.family == "N" and raw.parameters == (ZERO_TERM, ONE_TERM)


def facts_of(claim: Claim) -> list[Fact]:
    return claim.statement.facts if claim.statement else []


def links(claim: Claim) -> list[Link]:
    return claim.statement.links if claim.statement else []


def stating(claim: Claim, premises: Iterable[Fact], *conclusions: Fact) -> Claim:
    """One implication between typed facts, in the claim's scope."""
    given = tuple(premises)
    statement = Statement((given, conclusions), ("=>",)) if given else Statement((conclusions,))
    return replace(claim, raw=None, statement=statement)


def with_fact(statement: Statement, old: Fact, new: Fact) -> Statement:
    return statement.with_facts(lambda fact: new if fact is old else fact)


def parameters(claim: Claim) -> list[Term]:
    """The fixed vectors and scalars on which the means of random vectors depend."""
    scope = claim.scope
    names = free_names(x.mean for x in scope.variables if x.mean) - scope.random
    return [x.term for x in scope.variables if x.name in names and x.shape.cols is ONE]


def spreads(claim: Claim) -> set[str]:
    """The names that the covariances of random vectors write."""
    return set(free_names(x.cov for x in claim.scope.variables if x.cov))


def nullable(claim: Claim) -> list[Term]:
    """What a null hypothesis may set to zero: a parameter, a pair's covariance, a block off the diagonal."""
    pairs = (x.terms for x in claim.scope.assumptions if x.kind == "zero" and x.terms[0].op == "Cov")
    corners = (x.args[1] for x in claim.terms if x.op == "block" and x.value == (2, 2))
    return [*parameters(claim), *(x for x in (*(value for _, value in pairs), *corners) if x.op == "var")]


def holds_at(point: Point, fact: Fact) -> bool | None:
    """None where it cannot be told, or where something in the fact does not exist."""
    try:
        return truth(point, fact)
    except (Undefined, KeyError):  # the point may have no number for a size name
        return None


def fails_at(point: Point, fact: Fact) -> bool:
    """Whether it is surely false there, or writes something that surely does not exist."""
    try:
        return truth(point, fact) is False
    except Undefined:
        return True


def broken(point: Point, link: Link) -> Fact | None:
    """The first conclusion that is false at a point that meets the premises."""
    if not all(holds_at(point, fact) for fact in link.premises):
        return None
    return next((fact for fact in link.conclusions if holds_at(point, fact) is False), None)
