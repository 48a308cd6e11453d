"""Sifts many raw variants of a fact at one point, before any is typed. Shared parts are evaluated once.

A raw term becomes a node by the shapes that its parts have at the point. The arithmetic is the evaluator's.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from flint import fmpq

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import condition_of, decide
from proofs_checks.exact.distributions import Law
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.entries import MOST_UNROLLED, joined
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.stating import truth
from theory.language import (
    Distribution,
    Fact,
    Link,
    Problem,
    Scope,
    Shape,
    Term,
    Variable,
    type_fact,
    type_term,
)
from theory.language.facts import PlainFact
from theory.language.operators import BINDERS, DERIVATIVES
from theory.language.shapes import SizeNotGiven


class Sifted(Enum):
    """A fact that HOLDS or FAILS may still be ill-shaped, since two sizes can be equal at one point only."""

    HOLDS = auto()
    FAILS = auto()  # it is false, or something in it does not exist
    MISSHAPEN = auto()
    UNSURE = auto()


class _Unsized(NamedTuple):
    """This scalar times a bare I. A bare 0 is one too."""

    factor: Node


# The arguments of these mean nothing on their own.
_TYPED_WHOLE = frozenset({"select", "use", "given", "ginv", "realpower", *BINDERS, *DERIVATIVES})
_TYPING_WORK = 8  # for each symbol

_Part = Node | _Unsized | Sifted


class Screen:
    def __init__(self, point: Point, scope: Scope) -> None:
        self.point, self.scope, self.graph = point, scope, point.graph
        self._parts: dict[Term, _Part] = {}
        self._facts: dict[Fact, Sifted] = {}
        self._placed: dict[tuple[Node, str, int], Node] = {}  # each with a number for an index

    def sift(self, raw: Fact) -> Sifted:
        found = self._facts.get(raw)
        if found is None:
            found = self._facts[raw] = self._sifted(raw)
        return found

    def _sifted(self, raw: Fact) -> Sifted:
        if isinstance(raw, Law):
            return self._sifted_law(raw)
        if not isinstance(raw, PlainFact):
            return Sifted.UNSURE
        with precisely():
            sides = self._sized([self._part(term) for term in raw.operands])
            if isinstance(sides, Sifted):
                return sides
            try:
                found = decide(self.point, condition_of(self.graph, raw, sides))
            except Undecided:
                return Sifted.UNSURE
            except (ValueError, IndexError):
                return Sifted.MISSHAPEN
        if found is None:
            return Sifted.UNSURE
        return Sifted.HOLDS if found else Sifted.FAILS

    def _sifted_law(self, raw: Law) -> Sifted:
        """It has to be typed, so its subject's shape is looked at first."""
        with precisely():
            parts = [self._part(term) for term in raw.terms]
        if Sifted.MISSHAPEN in parts:
            return Sifted.MISSHAPEN
        self.point.meter.work += _TYPING_WORK * sum(term.nodes for term in raw.terms)
        try:
            found = truth(self.point, type_fact(raw, self.scope))
        except Problem:
            return Sifted.MISSHAPEN
        except KeyError:  # the point has no number for a size name
            return Sifted.UNSURE
        except Undefined:
            return Sifted.FAILS
        if found is None and isinstance(raw, Distribution) and raw.family in ("t", "F"):
            return Sifted.FAILS  # it is none by its definition, which is all that a proof can use
        return {True: Sifted.HOLDS, False: Sifted.FAILS, None: Sifted.UNSURE}[found]

    def spoils(self, raw: Link) -> bool:
        """True only if it is ill-shaped, or its premises hold here and a conclusion fails."""
        conclusions = [self.sift(fact) for fact in raw.conclusions]
        if Sifted.FAILS not in conclusions:
            return Sifted.MISSHAPEN in conclusions
        premises = [self.sift(fact) for fact in raw.premises]
        return Sifted.MISSHAPEN in premises or premises.count(Sifted.HOLDS) == len(premises)

    def _shape(self, node: Node) -> tuple[int, int]:
        return mx.shape(self.point.value(node))

    def _sized(self, parts: Sequence[_Part]) -> list[Node] | Sifted:
        """Parts that must have one shape, with that shape given to each bare I and 0."""
        if stop := _obstacle(parts):
            return stop
        shapes = {self._shape(part) for part in parts if isinstance(part, Node)}
        if len(shapes) != 1:
            return Sifted.MISSHAPEN if shapes else Sifted.UNSURE
        (rows, cols), nodes = shapes.pop(), []
        for part in parts:
            if isinstance(part, Node):
                nodes.append(part)
            elif isinstance(part, _Unsized):
                if rows != cols and self.point.value(part.factor)[0, 0] != 0:
                    return Sifted.MISSHAPEN
                unit = self.graph.make("identity" if rows == cols else "zeros", value=Shape.of(rows, cols))
                nodes.append(self.graph.make("scale", part.factor, unit))
        return nodes

    def _part(self, raw: Term) -> _Part:
        part = self._parts.get(raw)
        if part is None:
            try:
                part = self._built(raw)
                if isinstance(part, Node):
                    self.point.value(part)
            except (Undecided, SizeNotGiven, KeyError):  # the point may have no number for a size name
                part = Sifted.UNSURE
            except Undefined:
                part = Sifted.FAILS
            except (Problem, ValueError, IndexError):
                part = Sifted.MISSHAPEN
            self._parts[raw] = part
        return part

    def _index(self, raw: Term) -> Variable | None:
        variable = self.graph.variables.get(raw.value) if raw.op == "name" else None
        return variable if variable and variable.index_of else None

    def _unrolled(self, op: str, index: Variable, body: Node) -> _Part:
        """A sum or a product, term by term. Of an edited body, only what holds the edit is made anew."""
        assert index.index_of is not None
        if op == "prod" and self._shape(body) != (1, 1):
            return Sifted.MISSHAPEN
        count = index.index_of.at(self.point.sizes)
        if len(self.graph.nodes) + count > MOST_UNROLLED:
            return Sifted.UNSURE
        return joined(self.graph, op, [self._at(body, index.name, place + 1) for place in range(count)])

    def _at(self, node: Node, index: str, place: int) -> Node:
        if index not in node.reads and index not in node.averaged:
            return node
        found = self._placed.get(key := (node, index, place))
        if found is None:
            if node.op == "var":
                found = self.graph.constant(mx.scalar(place)) if node.value == index else node
            else:
                args = [self._at(arg, index, place) for arg in node.args]
                found = self.graph.make(node.op, *args, value=node.value)
            self._placed[key] = found
        return found

    def _built(self, raw: Term) -> _Part:
        graph, op = self.graph, raw.op
        if op in BINDERS and (index := self._index(raw.args[0])):
            body = self._part(raw.args[1])
            if isinstance(body, Sifted):
                return body
            if isinstance(body, Node):
                return self._unrolled(op, index, body)
        if op in DERIVATIVES and self._part(raw.args[0]) is Sifted.MISSHAPEN:
            return Sifted.MISSHAPEN
        if op in _TYPED_WHOLE:
            return graph.node(type_term(raw, self.scope))
        if op == "name" and raw.value in graph.variables:
            return graph.make("var", value=raw.value)
        if op in ("identity", "number") and not raw.value:
            return _Unsized(graph.make("number", value=fmpq(1 if op == "identity" else 0)))
        parts = list(map(self._part, raw.args))
        nodes = [part for part in parts if isinstance(part, Node)]
        unsized = len(parts) - len(nodes)
        if unsized:
            if stop := _obstacle(parts):
                return stop
            nodes = [x if isinstance(x, Node) else x.factor for x in parts if not isinstance(x, Sifted)]
        if op == "mul":
            left, right = self._shape(nodes[0]) == (1, 1), self._shape(nodes[1]) == (1, 1)
            node = graph.make("scale" if left or right else "mul", *(nodes[::-1] if right else nodes))
            return _Unsized(node) if unsized and left and right else node
        if parts and not unsized and op != "diag":
            return graph.operation(op, nodes, raw.value)
        if op in ("add", "neg") and unsized == len(parts):
            return _Unsized(graph.make(op, *nodes))
        if op == "add":
            sized = self._sized(parts)
            return sized if isinstance(sized, Sifted) else graph.make("add", *sized)
        return graph.node(type_term(raw, self.scope))


def _obstacle(parts: Sequence[_Part]) -> Sifted | None:
    """What keeps one of the parts from having a value."""
    found = None
    for part in parts:
        if isinstance(part, Sifted) and found is not Sifted.MISSHAPEN:
            found = part
    return found
