"""A link with its outer quantifiers dropped, so that a search moves the bound names as it moves all others.

Each instance of such a part is an instance of the link, and a counterexample to it is one to the link. A name
is freed only where nothing else in the link speaks of it.
"""

from collections.abc import Iterator

from theory.language.binders import bound_name
from theory.language.facts import Fact, Link, Quantified
from theory.language.scope import Scope


def _is_free_to_move(fact: Fact, quantifier: str, scope: Scope, others: tuple[Fact, ...]) -> bool:
    if not isinstance(fact, Quantified) or fact.quantifier != quantifier:
        return False
    return scope.facts_depend_on(others).isdisjoint(map(bound_name, fact.bound))


def with_witnesses(scope: Scope, link: Link) -> Link:
    """With what each `for some` among the hypotheses says, said of the names themselves."""
    premises, waiting = link.premises, [*scope.assumptions, *link.premises]
    for fact in waiting:
        if _is_free_to_move(fact, "some", scope, (*premises, *link.conclusions)):
            assert isinstance(fact, Quantified)
            if not fact.body.arrows:
                premises = (*premises, *fact.body.facts)
                waiting += fact.body.facts
    return Link(premises, link.conclusions)


def _opened(scope: Scope, link: Link) -> Iterator[tuple[tuple[Fact, ...], Fact]]:
    for fact in link.conclusions:
        if not _is_free_to_move(fact, "all", scope, link.premises):
            yield link.premises, fact
            continue
        assert isinstance(fact, Quantified)
        for inner in fact.body.links:
            yield from _opened(scope, Link((*link.premises, *inner.premises), inner.conclusions))


def parts(scope: Scope, link: Link) -> list[Link]:
    """One for each set of premises under which a `for all` among the conclusions says something."""
    found: dict[tuple[Fact, ...], list[Fact]] = {}
    for premises, conclusion in _opened(scope, link):
        found.setdefault(premises, []).append(conclusion)
    return [Link(premises, tuple(conclusions)) for premises, conclusions in found.items()] or [link]
