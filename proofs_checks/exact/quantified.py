"""A quantified fact as a condition.

Where it is the same as an equation or an order on its coefficients, it becomes that, which a search can solve
and an outer quantifier can use. Otherwise its node only carries it, and it is decided at each point.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import FULL_RANKS, LINEAR_KINDS, ORDERS
from proofs_checks.exact.demands import Demand, Space, any_holds, kinds_of, opposite, residuals
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import QUANTIFIED, Condition, Graph, Node
from proofs_checks.exact.growth import degree_in
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.satisfying import degree_of_equation, is_satisfiable
from theory.language.binders import bound_name
from theory.language.facts import Fact, Quantified
from theory.language.properties import DEFINITE, SEMIDEFINITE
from theory.language.sizes import SCALAR

Conditions = tuple[Condition, ...]


class Implication(NamedTuple):
    premises: Conditions
    conclusions: Conditions


@dataclass(frozen=True)
class QuantifiedLinks:
    """For all values each of the `links` holds; or for some, the premises of the one link do."""

    quantifier: str
    names: tuple[str, ...]
    allowed: Conditions  # what their `let` lines say
    links: tuple[Implication, ...]

    def matrix(self, point: Point) -> Matrix:
        return mx.zeros(1, 1)

    def truth(self, point: Point) -> bool | None:
        if not self.links:
            return None
        names = frozenset(self.names)

        def is_met(true: Conditions, *false: Condition) -> bool | None:
            demands = [
                *(Demand(one, True, names) for one in (*self.allowed, *true)),
                *(Demand(one, False, names) for one in false),
            ]
            return is_satisfiable(point, self.names, demands)

        if self.quantifier == "some":
            return is_met(self.links[0].premises)
        return opposite(any_holds(is_met(ifs, then) for ifs, thens in self.links for then in thens))


@dataclass(frozen=True)
class CoefficientMatrix:
    """A matrix that settles polynomials in the bound names, on the space where the linear `premises` hold.

    By its `form`, it is the residuals of equations on a "lattice", the "bordered" matrix of a quadratic, the
    value at the "origin", or the "remainder" that linear equations leave at their least-squares solution.
    """

    form: Literal["lattice", "bordered", "origin", "remainder"]
    names: tuple[str, ...]
    premises: Conditions
    conclusions: Conditions
    degree: int = 1

    @property
    def nodes(self) -> list[Node]:
        return [one.node for one in self.conclusions]

    def is_linear_over(self, graph: Graph, names: frozenset[str]) -> bool:
        """Whether, as these names move, it is one linear function of the values of its `nodes`."""
        if self.form == "remainder" and any(
            degree_in(graph, x, names.union(self.names)) not in (0, 1) for x in self.nodes
        ):
            return False
        is_fixed = all(names.isdisjoint(one.node.reads) for one in self.premises)
        return is_fixed and all(one.kind in (*LINEAR_KINDS, *ORDERS) for one in self.conclusions)

    def _on(self, space: Space) -> Matrix:
        if self.form == "bordered":
            return space.bordered(self.nodes[0])
        if self.form == "origin":
            return space.corner().value(self.nodes[0])
        if self.form == "lattice":
            return mx.block([residuals(x, self.conclusions) for x in space.lattice(self.degree)], 1)
        system = space.system(self.conclusions)
        start, slopes = system * mx.eye(system.ncols(), 1), system * mx.diagonal([0] + [1] * len(space.basis))
        return start - slopes * (mx.pinv(slopes) * start)

    @property
    def is_smooth(self) -> bool:
        is_plain = all(one.kind == "zero" and one.is_smooth for one in self.conclusions)
        return self.form == "lattice" and not self.premises and is_plain

    def points(self, point: Point) -> list[Point]:
        """Its lattice, where it has no premises."""
        return list(Space.around(point, self.names).lattice(self.degree))

    def matrix(self, point: Point) -> Matrix:
        """What does not exist in it makes the fact neither true nor false."""
        try:
            space = Space.around(point, self.names).solving(self.premises)
            return mx.zeros(1, 1) if space is None else self._on(space)
        except Undefined as error:
            undecided = Undecided(*error.args)
            undecided.node = error.node
            raise undecided from None


def _without_roots(graph: Graph, said: Condition) -> Condition:
    """Norms compare as their squares do, which are polynomials."""
    if not said.sides or any(side.op != "norm" for side in said.sides):
        return said
    left, right = (graph.operation("power", [side], 2) for side in said.sides)
    graph.shapes[left] = SCALAR
    return Condition(said.kind, graph.difference(left, right), (left, right))


def _node(
    graph: Graph, op: str, value: QuantifiedLinks | CoefficientMatrix, parts: Iterable[Condition]
) -> Node:
    """Its arguments are the free names, so that it is known what it reads."""
    reads = {name for part in parts for name in part.node.reads}.difference(value.names)
    return graph.make(op, *(graph.make("var", value=name) for name in sorted(reads)), value=value)


def _stated(graph: Graph, statement: QuantifiedLinks) -> Condition:
    parts = (one for link in statement.links for side in link for one in side)
    return Condition(QUANTIFIED, _node(graph, QUANTIFIED, statement, (*statement.allowed, *parts)))


def _coefficients(graph: Graph, kind: str, value: CoefficientMatrix) -> Condition:
    return Condition(kind, _node(graph, "coefficients", value, (*value.premises, *value.conclusions)))


def _range_kinds(graph: Graph, names: tuple[str, ...]) -> set[str] | None:
    """The properties of the names, if each has at most one and nothing else is said of it."""
    variables = [graph.variables[name] for name in names]
    if any(v.index_of or v.conditions or len(v.properties) > 1 for v in variables):
        return None
    return set().union(*map(kinds_of, variables))


def _is_flat(graph: Graph, names: tuple[str, ...]) -> bool:
    """Whether they range over a whole linear space."""
    kinds = _range_kinds(graph, names)
    return kinds is not None and kinds <= set(LINEAR_KINDS)


def _are_linear(graph: Graph, names: tuple[str, ...], equations: Conditions) -> bool:
    return all(degree_of_equation(graph, one, frozenset(names)) == 1 for one in equations)


def _bordered(
    graph: Graph, names: tuple[str, ...], premises: Conditions, order: Condition
) -> Condition | None:
    """That the trace of a quadratic is nowhere negative."""
    if not _is_flat(graph, names) or not _are_linear(graph, names, premises):
        return None
    if order.kind not in ORDERS or degree_in(graph, order.node, frozenset(names)) not in (0, 1, 2):
        return None
    trace = Condition(SEMIDEFINITE, graph.make("tr", order.node))
    return _coefficients(graph, SEMIDEFINITE, CoefficientMatrix("bordered", names, premises, (trace,), 2))


def _by_coefficients(graph: Graph, names: tuple[str, ...], link: Implication) -> Condition | None:
    """An equation that holds on a set with an interior holds on all of its space."""
    match link.conclusions:
        case [Condition(kind, node, sides) as order] if kind == SEMIDEFINITE:
            shape = graph.shapes.get(node) or (graph.shapes.get(sides[0]) if sides else None)
            return _bordered(graph, names, link.premises, order) if shape == SCALAR else None
    kinds = _range_kinds(graph, names)
    is_thick = kinds is not None and kinds <= {*LINEAR_KINDS, *ORDERS, *FULL_RANKS, "nonzero"}
    if not (_is_flat(graph, names) if link.premises else is_thick) or not _are_linear(
        graph, names, link.premises
    ):
        return None
    degrees = [degree_of_equation(graph, one, frozenset(names)) for one in link.conclusions]
    if None in degrees:
        return None
    return _coefficients(
        graph, "zero", CoefficientMatrix("lattice", names, *link, max(filter(None, degrees), default=0))
    )


def _implied(graph: Graph, conditions: Conditions) -> Iterator[Condition]:
    """What follows from each `for all` of an order, in a form with which an outer quantifier can argue."""
    for said in (one.node.value for one in conditions if one.kind == QUANTIFIED):
        if said.quantifier != "all" or len(said.links) != 1:
            continue
        premises = said.links[0].premises
        is_cone = not premises and _range_kinds(graph, said.names) == {DEFINITE}  # whose tip is a limit
        for order in (one for one in said.links[0].conclusions if one.kind in ORDERS):
            if found := _bordered(graph, said.names, premises, order):
                yield found
            elif is_cone and degree_in(graph, order.node, frozenset(said.names)) is not None:
                yield _coefficients(
                    graph, SEMIDEFINITE, CoefficientMatrix("origin", said.names, (), (order,))
                )


def quantified(
    graph: Graph, fact: Quantified, conditions: Callable[[Iterable[Fact]], list[Condition]]
) -> Condition:
    """`conditions` gives those of the facts inside."""

    def inside(facts: Iterable[Fact]) -> Conditions:
        return tuple(_without_roots(graph, one) for one in conditions(facts))

    names = tuple(map(bound_name, fact.bound))
    if any(name not in graph.variables for name in names):  # the renamed index of a sum
        return _stated(graph, QuantifiedLinks(fact.quantifier, (), (), ()))
    allowed = inside(one for name in names for one in graph.variables[name].range)
    links = tuple(Implication(inside(link.premises), inside(link.conclusions)) for link in fact.body.links)
    if fact.quantifier == "all":
        found = _by_coefficients(graph, names, links[0]) if len(links) == 1 else None
        return found or _stated(graph, QuantifiedLinks("all", names, allowed, links))
    said = links[0].conclusions
    if fact.body.arrows:
        said = tuple(_stated(graph, QuantifiedLinks("all", (), (), (link,))) for link in links)
    if _is_flat(graph, names) and _are_linear(graph, names, said):
        return _coefficients(graph, "zero", CoefficientMatrix("remainder", names, (), said))
    return _stated(
        graph, QuantifiedLinks("some", names, allowed, (Implication((*said, *_implied(graph, said)), ()),))
    )
