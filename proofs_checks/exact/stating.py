"""Each kind of fact as a condition, and the truth of a fact at a point."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from math import prod

from proofs_checks.exact import enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import condition_of, decide
from proofs_checks.exact.demands import all_hold
from proofs_checks.exact.distributions import Law, law_condition
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.generalised import inclusion, is_included
from proofs_checks.exact.graph import Condition, Graph
from proofs_checks.exact.instance import Instance, Undecided
from proofs_checks.exact.quantified import quantified
from theory.language.binders import bound_name, free_names
from theory.language.facts import Fact, Inclusion, PlainFact, Quantified, Statement
from theory.language.scope import Scope
from theory.language.sizes import ONE, Shape
from theory.language.terms import Term


def condition(graph: Graph, fact: Fact) -> Condition:
    if isinstance(fact, Law):
        return law_condition(graph, fact)
    if isinstance(fact, Quantified) and is_indexwise(fact, graph.scope):
        return _at_each_index(graph, fact)
    if isinstance(fact, Quantified):
        return quantified(graph, fact, partial(conditions, graph))
    if isinstance(fact, Inclusion):
        return inclusion(graph, fact)
    return condition_of(graph, fact, [graph.node(term) for term in fact.operands])


def conditions(graph: Graph, facts: Iterable[Fact]) -> list[Condition]:
    return [condition(graph, part) for fact in facts for part in conjuncts(fact)]


def conjuncts(fact: Fact) -> list[Fact]:
    """A `for all` as one for each of its conclusions, each of which a search can meet by itself."""
    if not isinstance(fact, Quantified) or fact.quantifier != "all":
        return [fact]
    bodies = (
        Statement((link.premises, (part,)), ("=>",)) if link.premises else Statement(((part,),))
        for link in fact.body.links
        for conclusion in link.conclusions
        for part in conjuncts(conclusion)
    )
    return [replace(fact, body=body) for body in bodies]


def is_indexwise(fact: Quantified, scope: Scope) -> bool:
    """Whether it is `for all i: ...` of one fact, which then holds just when it does of a block diagonal."""
    names = set(map(bound_name, fact.bound))
    (inner, *others) = fact.body.facts
    if others or fact.quantifier != "all" or any(term.op != "at" for term in fact.bound):
        return False
    if any(v.range for v in scope.variables if v.name in names) or names & free_names(
        scope.laws_behind(fact.terms)
    ):
        return False
    if isinstance(inner, Quantified):
        return is_indexwise(inner, scope)
    return isinstance(inner, PlainFact) and (inner.kind != "nonzero" or inner.operands[0].shape.is_scalar)


def _at_each_index(graph: Graph, fact: Quantified) -> Condition:
    """Only where `is_indexwise`."""
    inner: Fact = fact
    bound: list[Term] = []
    while isinstance(inner, Quantified):
        bound += inner.bound
        [inner] = inner.body.facts
    assert isinstance(inner, PlainFact)
    found = condition_of(graph, inner, [graph.loop("each", bound, side) for side in inner.operands])
    blocks = prod((at.shape.rows for at in bound), start=ONE)
    graph.shapes[found.node] = Shape(*(blocks * size for size in inner.operands[0].shape))
    return found._replace(kind="invertible") if found.kind == "nonzero" else found


def truth(point: Point, fact: Fact) -> bool | None:
    """None where an enclosure cannot tell. Raises `Undefined` where a part surely does not exist."""
    try:
        with enclosures.precisely():
            if isinstance(fact, Inclusion):
                A, B = (point.value(point.graph.node(term)) for term in fact.terms)
                if mx.is_exact(A) and mx.is_exact(B):
                    return is_included(A, B)
            if isinstance(fact, Quantified):
                parts = (decide(point, part) for part in conditions(point.graph, [fact]))
                return all_hold(parts)
            return decide(point, condition(point.graph, fact))
    except Undecided:
        return None


def holds(fact: Fact, instance: Instance, scope: Scope) -> bool | None:
    """True or False, or None where an enclosure cannot decide. Raises `Undefined` as `evaluate` does."""
    return truth(Point(Graph(scope), instance.sizes, instance.values), fact)
