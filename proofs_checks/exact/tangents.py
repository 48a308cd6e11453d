"""Derivatives by dual numbers: beside each node stands the node of its coefficient of e, where e^2 = 0.

A derivative is written out at the sizes in hand, with one tangent for each entry of its variable. What comes
out is made of the ordinary operations, so it has a value, floats, moments and a derivative of its own.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from flint import fmpq

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.entries import unrolled
from proofs_checks.exact.graph import LOOPS, Evaluator, Node, degree_of
from proofs_checks.exact.instance import Undecided
from theory.language.existence import has_open_sign
from theory.language.operators import DERIVATIVES, Degree
from theory.language.sizes import ONE

UNWRITTEN = LOOPS | DERIVATIVES  # the operations that `written_out` takes
MOST_OPERATIONS = 20_000  # in one derivative, once it is written out
_MOST_KEPT = 200  # derivatives, each at its sizes
_NODE_WORK = 3

Tangent = Node | None  # None is zero


class _TooLong(Exception):
    """A derivative is past the limit at these sizes."""


def written_out(point: Evaluator, node: Node) -> Node:
    """A sum or a derivative, in plainer operations. Raises `Undefined` unless the derivative exists here."""
    graph = point.graph
    if node.op in LOOPS:
        return unrolled(graph, node, point.sizes)
    function, variable = node.args
    if variable.op != "var":
        raise ValueError("a derivative is taken in a variable")
    point.value(function)
    key = node, *point.sizes.values()
    if key not in graph.derivatives:
        if len(graph.derivatives) >= _MOST_KEPT:
            del graph.derivatives[next(iter(graph.derivatives))]
        try:
            graph.derivatives[key] = TangentWriter(point).derivative(node)
        except _TooLong:
            graph.derivatives[key] = None
    if (found := graph.derivatives[key]) is None:
        raise Undecided("a derivative has too many terms")
    for reciprocal in found[1:]:
        point.value(reciprocal)
    return found[0]


class TangentWriter:
    """Makes the nodes of one derivative. They are kept out of the graph, since they suit these sizes only."""

    def __init__(self, point: Evaluator) -> None:
        self.point, self.graph = point, point.graph
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self._adjugates: dict[Node, Node] = {}

    def __call__(self, op: str, *args: Node, value: Any = None) -> Node:
        key = op, args, str(value)
        if key not in self._nodes:
            if len(self._nodes) > MOST_OPERATIONS:
                raise _TooLong
            self.point.meter.work += _NODE_WORK
            node = self._nodes[key] = Node(op, args, value)
            if node.is_moment:
                self.graph.correlate(node)
        return self._nodes[key]

    def shape(self, node: Node) -> tuple[int, int]:
        return mx.shape(self.point.value(node))

    def ones_at(self, rows: int, cols: int, places: Iterable[tuple[int, int]]) -> Node:
        entries = [0] * (rows * cols)
        for i, j in places:
            entries[i * cols + j] = 1
        return self("constant", value=(rows, cols, tuple(entries)))

    def units(self, rows: int, cols: int) -> Iterator[Node]:
        if rows * cols > MOST_OPERATIONS**0.5:
            raise _TooLong
        return (self.ones_at(rows, cols, [place]) for place in product(range(rows), range(cols)))

    def or_zero(self, tangent: Tangent, like: Node) -> Node:
        return tangent or self.ones_at(*self.shape(like), [])

    def total(self, parts: Iterable[Tangent]) -> Tangent:
        found = [part for part in parts if part]
        return self("add", *found) if len(found) > 1 else next(iter(found), None)

    def times(self, number: fmpq | int, node: Node) -> Node:
        return self("scale", self("number", value=fmpq(number)), node)

    def adjugate(self, A: Node) -> Node:
        """By the recurrence of Faddeev and LeVerrier, which needs no inverse."""
        if A not in self._adjugates:
            size = self.shape(A)[0]
            result = identity = self.ones_at(size, size, [(i, i) for i in range(size)])
            for k in range(1, size):
                step = self("mul", A, result)
                trace = self("scale", self.times(fmpq(1, k), self("tr", step)), identity)
                result = self("add", trace, self("neg", step))
            self._adjugates[A] = result
        return self._adjugates[A]

    def _steep(self, function: Node, name: str) -> list[Node]:
        """The roots, norms and bases in a function that must not be zero: see `existence.steep_parts`."""
        varies: dict[Node, bool] = {}

        def visit(node: Node) -> bool:
            if node not in varies:
                parts = (written_out(self.point, node),) if node.op in LOOPS else node.args
                varies[node] = any([*map(visit, parts), node.is_moment, name in node.reads])
            return varies[node]

        visit(function)
        found = []
        for node in filter(varies.get, varies):
            if node.op == "norm" or (node.op == "sqrt" and self.shape(node) == (1, 1)):
                found.append(node)
            elif node.op == "sizepower" and has_open_sign(node.value):
                found.append(node.args[0])
        return found

    def _partials(self, function: Node, variable: Node) -> list[Node]:
        duals = (Duals(self, {variable.value: unit}) for unit in self.units(*self.shape(variable)))
        return [self.or_zero(dual(function), function) for dual in duals]

    def derivative(self, node: Node) -> tuple[Node, ...]:
        """Its value, then the inverses that must exist."""
        function, variable = node.args
        reciprocals = [self("inverse", part) for part in self._steep(function, variable.value)]
        if node.op in ("grad", "hessian"):
            function = self("block", *self._partials(function, variable), value=self.shape(variable))
        if node.op != "grad":
            columns = self._partials(function, variable)
            function = self("block", *columns, value=(1, len(columns)))
        return function, *reciprocals


class Duals:
    """The tangents of nodes, where the variables have the tangents in `seeds`."""

    def __init__(self, write: TangentWriter, seeds: dict[str, Node]) -> None:
        self.write, self.seeds = write, seeds
        self._known: dict[Node, Tangent] = {}

    def __call__(self, node: Node) -> Tangent:
        if not self.may_move(node):
            return None
        if node not in self._known:
            self._known[node] = self._tangent(node)
        return self._known[node]

    def may_move(self, node: Node) -> bool:
        return not node.reads.isdisjoint(self.seeds)

    def of_variable(self, name: str) -> Tangent:
        return self.seeds.get(name)

    def of_moment(self, node: Node) -> Tangent:
        fixed = {name: seed for name, seed in self.seeds.items() if name not in self.write.graph.laws}
        return _Parameters(self.write, fixed).of_moment(node)

    def _tangent(self, node: Node) -> Tangent:
        write = self.write
        if node.op == "var":
            return self.of_variable(node.value)
        if node.op in UNWRITTEN:
            return self(written_out(write.point, node))
        if node.op == "given":
            raise Undecided("a derivative cannot pass through a conditional moment of this degree")
        if node.is_moment:
            return self.of_moment(node)
        parts = list(map(self, node.args))
        if not any(parts):
            return None
        if node.op == "add":
            return write.total(parts)
        if degree_of(node) is Degree.LINEAR:
            return write(node.op, *map(write.or_zero, parts, node.args), value=node.value)
        if degree_of(node) is Degree.PRODUCT:
            (a, b), (da, db), times = node.args, parts, partial(write, node.op, value=node.value)
            return write.total([da and times(da, b), db and times(a, db)])
        if node.op not in TANGENTS:
            raise Undecided(f"a derivative cannot pass through `{node.op}`")
        return TANGENTS[node.op](self, write, node, *node.args)


class _Noise(Duals):
    """Inside a moment, where the seeds move the noise. A random vector also moves with its mean."""

    def may_move(self, node: Node) -> bool:
        return node.random

    def of_variable(self, name: str) -> Tangent:
        law = self.write.graph.laws.get(name)
        return self.write.total([self.seeds.get(name), law and self(law[0])])


class _Parameters(_Noise):
    """Inside a moment, where the seeds move fixed variables and the noise is held still."""

    def may_move(self, node: Node) -> bool:
        return node.random or not node.reads.isdisjoint(self.seeds)

    def of_moment(self, node: Node) -> Tangent:
        write, u, v = self.write, node.args[0], node.args[-1]
        if node.op == "E":
            moved = write.total([self(u), *self._spread(u)])
            return moved and write("E", moved)
        if node.op in ("Cov", "Var"):
            u, v = (write("add", w, write("neg", write("E", w))) for w in (u, v))
        else:
            u = v = write("add", u, write("neg", v))
        if node.op == "MSE":
            u = write("mul", write("transpose", u), v)
        elif node.op != "Bias":
            u = write("mul", u, write("transpose", v))
        return self.of_moment(write("E", u))

    def _spread(self, u: Node) -> Iterator[Tangent]:
        """Price's theorem: a covariance that moves by dC moves E[u] by half of E[tr(dC hessian(u))]."""
        write, graph = self.write, self.write.graph
        names = graph.sources([u])
        blocks = [(name, name, graph.laws[name][1]) for name in names]
        blocks += [(*pair, C) for pair, C in graph.correlations.items() if set(pair) <= set(names)]
        for name, other, C in blocks:
            if change := self(C):
                is_column = graph.variables[other].shape.cols is ONE
                for unit in write.units(*write.shape(graph.laws[other][0])):
                    moved = write("mul", change, unit) if is_column else write("mul", unit, change)
                    first = _Noise(write, {name: moved})(u)
                    second = first and _Noise(write, {other: unit})(first)
                    yield write.times(fmpq(1, 2), second) if second and name == other else second


def _of_power(d: Duals, write: TangentWriter, node: Node, A: Node) -> Tangent:
    """By halving the exponent."""
    k = node.value if node.op == "power" else node.value.at(write.point.sizes)
    if k < 0:
        return d(write("power", write("inverse", A), value=-k))
    if k < 2:
        return d(A) if k else None
    left, right = (A if part == 1 else write("power", A, value=part) for part in (k // 2, k - k // 2))
    return d(write("mul", left, right))


def _of_quotient(d: Duals, write: TangentWriter, node: Node, A: Node, s: Node) -> Tangent:
    ds = d(s)
    top = write.total([d(A), ds and write("scale", write("neg", ds), node)])
    return top and write("div", top, s)


def _of_norm(d: Duals, write: TangentWriter, node: Node, A: Node) -> Tangent:
    dA = d(A)
    return dA and write("div", write("tr", write("mul", write("transpose", A), dA)), node)


def _relative(d: Duals, write: TangentWriter, s: Node) -> Tangent:
    """ds / s, factor by factor, so that it stays rational beside a factor such as pi."""
    if not d.may_move(s):
        return None
    if s.op == "exp":
        return d(s.args[0])
    counts: Sequence[fmpq | int] = {
        "scale": [1, 1],
        "div": [1, -1],
        "inverse": [-1],
        "sqrt": [fmpq(1, 2)],
    }.get(s.op, [])
    factors = s.args
    if s.op == "det" and (A := s.args[0]).op == "scale":
        counts, factors = [write.shape(A)[0], 1], (A.args[0], write("det", A.args[1]))
    if not counts:
        ds = d(s)
        return ds and write("div", ds, s)
    rates = (_relative(d, write, factor) for factor in factors)
    return write.total(rate and write.times(k, rate) for k, rate in zip(counts, rates, strict=True))


def _of_real_power(d: Duals, write: TangentWriter, node: Node, t: Node, s: Node) -> Tangent:
    dt, ds = d(t), d(s)
    rate = write.total(
        [dt and write("mul", dt, write("log", s)), ds and write("div", write("mul", t, ds), s)]
    )
    return rate and write("mul", rate, node)


# The operations that are neither linear nor products. The tangent of an only argument is not zero.
TANGENTS: dict[str, Callable[..., Tangent]] = {
    "power": _of_power,
    "sizepower": _of_power,
    "div": _of_quotient,
    "realpower": _of_real_power,
    "inverse": lambda d, write, G, A: write("neg", write("mul", G, write("mul", d(A), G))),
    "det": lambda d, write, _, A: write("tr", write("mul", write.adjugate(A), d(A))),
    "sqrt": lambda d, write, root, s: write("div", d(s), write.times(2, root)),
    "norm": _of_norm,
    "log": lambda d, write, _, s: _relative(d, write, s),
    "exp": lambda d, write, value, s: write("mul", d(s), value),
}
