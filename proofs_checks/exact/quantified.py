"""A quantified fact as a condition.

Where it is the same as an equation or an order on its coefficients, it becomes that, which a search can solve
and an outer quantifier can use. Otherwise its node only carries it, and it is decided at each point.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import FULL_RANKS, LINEAR_KINDS, ORDERS, condition, conjuncts
from proofs_checks.exact.demands import Demand, Space, any_holds, kinds_of, opposite, residuals
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import QUANTIFIED, Condition, Graph, Node
from proofs_checks.exact.growth import degree_in
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.satisfying import degree_of_equation, is_satisfiable
from theory.language.binders import bound_name
from theory.language.facts import Fact, Quantified
from theory.language.properties import SEMIDEFINITE
from theory.language.sizes import SCALAR

Conditions = tuple[Condition, ...]


class Implication(NamedTuple):
    premises: Conditions
    conclusions: Conditions


@dataclass(frozen=True)
class Statement:
    """For all values each of the `links` holds; or for some, the premises of the one link do."""

    quantifier: str
    names: tuple[str, ...]
    links: tuple[Implication, ...]

    def matrix(self, point: Point) -> Matrix:
        return mx.zeros(1, 1)

    def truth(self, point: Point) -> bool | None:
        if not self.links:
            return None
        names = frozenset(self.names)

        def is_met(true: Conditions, *false: Condition) -> bool | None:
            demands = [
                *(Demand(one, True, names) for one in true),
                *(Demand(one, False, names) for one in false),
            ]
            return is_satisfiable(point, self.names, demands)

        if self.quantifier == "some":
            return is_met(self.links[0].premises)
        return opposite(any_holds(is_met(ifs, then) for ifs, thens in self.links for then in thens))


@dataclass(frozen=True)
class Coefficients:
    """What settles polynomials in the bound names, on the space where the linear `premises` hold.

    For equations, that is their residuals on a lattice. For a quadratic `>= 0`, it is its bordered matrix.
    """

    names: tuple[str, ...]
    premises: Conditions
    conclusions: Conditions
    degree: int

    @property
    def nodes(self) -> list[Node]:
        return [one.node for one in self.conclusions]

    def is_linear_over(self, names: frozenset[str]) -> bool:
        """Whether, as these names move, it is one linear function of the values of its `nodes`."""
        is_fixed = all(names.isdisjoint(one.node.reads) for one in self.premises)
        return is_fixed and all(one.kind in (*LINEAR_KINDS, SEMIDEFINITE) for one in self.conclusions)

    def matrix(self, point: Point) -> Matrix:
        """What does not exist in it makes the fact neither true nor false."""
        try:
            space = Space.around(point, self.names).solving(self.premises)
            if space is None:
                return mx.zeros(1, 1)
            if self.conclusions[0].kind == SEMIDEFINITE:
                return space.bordered(self.conclusions[0].node)
            return mx.block([residuals(x, self.conclusions) for x in space.lattice(self.degree)], 1)
        except Undefined as error:
            undecided = Undecided(*error.args)
            undecided.node = error.node
            raise undecided from None


def _conditions(graph: Graph, facts: Iterable[Fact]) -> Conditions:
    return tuple(_without_roots(graph, condition(graph, part)) for fact in facts for part in conjuncts(fact))


def _without_roots(graph: Graph, said: Condition) -> Condition:
    """Norms compare as their squares do, which are polynomials."""
    if not said.sides or any(side.op != "norm" for side in said.sides):
        return said
    left, right = (graph.operation("power", [side], 2) for side in said.sides)
    graph.shapes[left] = SCALAR
    return Condition(said.kind, graph.difference(left, right), (left, right))


def _node(graph: Graph, op: str, value: Statement | Coefficients, parts: Iterable[Condition]) -> Node:
    """Its arguments are the free names, so that it is known what it reads."""
    reads = {name for part in parts for name in part.node.reads}.difference(value.names)
    return graph.make(op, *(graph.make("var", value=name) for name in sorted(reads)), value=value)


def _stated(graph: Graph, quantifier: str, names: tuple[str, ...], links: Iterable[Implication]) -> Condition:
    statement = Statement(quantifier, names, tuple(links))
    parts = (one for link in statement.links for side in link for one in side)
    return Condition(QUANTIFIED, _node(graph, QUANTIFIED, statement, parts))


def _by_coefficients(graph: Graph, names: tuple[str, ...], link: Implication) -> Condition | None:
    """An equation that holds on a set with an interior holds on all of its space."""
    variables, bound = [graph.variables[name] for name in names], frozenset(names)
    if any(v.index_of or v.conditions or len(v.properties) > 1 for v in variables):
        return None
    kinds = set().union(*map(kinds_of, variables))
    is_flat = kinds <= set(LINEAR_KINDS)
    if not is_flat and (link.premises or not kinds <= {*LINEAR_KINDS, *ORDERS, *FULL_RANKS, "nonzero"}):
        return None
    if any(degree_of_equation(graph, one, bound) != 1 for one in link.premises):
        return None
    degrees = [degree_of_equation(graph, one, bound) for one in link.conclusions]
    match link.conclusions:
        case [Condition(kind, node, sides)] if kind == SEMIDEFINITE and is_flat:
            shape = graph.shapes.get(node) or (graph.shapes.get(sides[0]) if sides else None)
            is_quadratic = degree_in(graph, node, bound) in (0, 1, 2)
            degrees = [2 if is_quadratic and shape is not None and shape.is_scalar else None]
        case _:
            kind = "zero"
    if None in degrees:
        return None
    value = Coefficients(names, *link, max(degree or 0 for degree in degrees))
    return Condition(kind, _node(graph, "coefficients", value, (*link.premises, *link.conclusions)))


def quantified(graph: Graph, fact: Quantified) -> Condition:
    names = tuple(map(bound_name, fact.bound))
    if any(name not in graph.variables for name in names):  # the renamed index of a sum
        return _stated(graph, fact.quantifier, (), ())
    allowed = _conditions(graph, (one for name in names for one in graph.variables[name].range))
    links = [
        Implication(_conditions(graph, link.premises), _conditions(graph, link.conclusions))
        for link in fact.body.links
    ]
    if fact.quantifier == "some":
        said = (
            tuple(_stated(graph, "all", (), [link]) for link in links)
            if fact.body.arrows
            else links[0].conclusions
        )
        return _stated(graph, "some", names, [Implication((*allowed, *said), ())])
    if len(links) == 1 and (found := _by_coefficients(graph, names, links[0])):
        return found
    return _stated(graph, "all", names, (Implication((*allowed, *ifs), thens) for ifs, thens in links))
