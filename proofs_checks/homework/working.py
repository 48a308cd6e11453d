"""The answer to a `claim` of an exercise: it states that claim, with some working."""

from collections.abc import Container, Iterable, Sequence

from proofs_checks.homework.forms import Said, said, zero
from theory.language import Fact, Link, Quantified, Statement, Term, terms_of
from theory.language.binders import free_names
from theory.language.properties import DEFINITE, SEMIDEFINITE

_STEPS = {"zero": ("zero",), SEMIDEFINITE: ("zero", SEMIDEFINITE, DEFINITE)}
_STEPS[DEFINITE] = _STEPS[SEMIDEFINITE]


def _is_chained(kind: str, large: Term, small: Term, known: Sequence[Said]) -> bool:
    """Whether steps lead down from one side to the other. A strict order needs a strict step."""
    below: dict[Term, list[tuple[Term, bool]]] = {}
    for step in known:
        if step.kind in _STEPS[kind]:
            below.setdefault(step.sides[0], []).append((step.sides[1], step.kind == DEFINITE))
        if step.kind == "zero":
            below.setdefault(step.sides[1], []).append((step.sides[0], False))
    reached, waiting = set(), [(large, kind != DEFINITE)]
    while waiting:
        side, is_enough = place = waiting.pop()
        if place not in reached:
            reached.add(place)
            waiting += ((lower, is_enough or is_strict) for lower, is_strict in below.get(side, ()))
    return (small, True) in reached


def _is_among(wanted: Said, known: Sequence[Said]) -> bool:
    if any(each.says(wanted) for each in known):
        return True
    if wanted.kind not in _STEPS:
        return False
    ends = [wanted.sides, (wanted.difference, zero(wanted.sides[0].shape))]
    return any(_is_chained(wanted.kind, large, small, known) for large, small in ends)


def all_follow(facts: Iterable[Fact], known: Sequence[Fact]) -> bool:
    """Whether each is one of those that are known, or joins the ends of a chain of them."""
    forms = [one for fact in known for one in said(fact)]

    def follows(fact: Fact) -> bool:
        if isinstance(fact, Quantified):
            quantified = (each for each in known if isinstance(each, Quantified))
            alike = (
                each for each in quantified if (each.quantifier, each.bound) == (fact.quantifier, fact.bound)
            )
            return any(states(each.body, fact.body) for each in alike)
        return all(_is_among(one, forms) for one in said(fact))

    return all(map(follows, facts))


def _states_link(working: Statement, link: Link) -> bool:
    known, unused = list(link.premises), working.links
    while not all_follow(link.conclusions, known):
        left = []
        for step in unused:
            if all_follow(step.premises, known):
                known += step.conclusions
            else:
                left.append(step)
        if len(left) == len(unused):
            return False
        unused = left[::-1]  # a chain of `<=>` may have to be followed backwards
    return True


def states(working: Statement, wanted: Statement) -> bool:
    """Whether it leads from the premises of each link of a statement, and no others, to the conclusions."""
    return all(_states_link(working, link) for link in wanted.links)


def _plain_facts(statement: Statement) -> list[Fact]:
    facts: list[Fact] = []
    for fact in statement.facts:
        facts += _plain_facts(fact.body) if isinstance(fact, Quantified) else [fact]
    return facts


def sides_of(statements: Iterable[Statement], kept: Container[str]) -> set[Term]:
    facts = (fact for statement in statements for fact in _plain_facts(statement))
    return {side for fact in facts for one in said(fact, kept) for side in one.sides}


def has_step(working: Statement, wanted: Statement, given: set[Term], kept: Container[str]) -> bool:
    """Whether it says something of the claim's matrices, in a term that is not among the `given` sides."""
    names = free_names(terms_of(wanted.facts))
    for fact in _plain_facts(working):
        if not names or names & free_names(fact.terms):
            for one in said(fact, kept):
                if len(set(one.sides)) == len(one.sides) and not given.issuperset(one.sides):
                    return True
    return False
