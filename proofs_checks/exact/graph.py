"""Terms as a graph in which equal subterms are one node, so that each is evaluated once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from flint import fmpq

from proofs_checks.exact.matrices import Matrix
from theory.language.binders import bound_name, substituted
from theory.language.existence import stacked
from theory.language.graphs import below
from theory.language.operators import MOMENTS, OPERATORS, Degree
from theory.language.randomness import degrees
from theory.language.scope import Scope, Variable
from theory.language.sizes import ONE, Shape
from theory.language.terms import Term

_NOTHING: frozenset[str] = frozenset()
_TRANSCENDENTAL = frozenset({"log", "exp", "pi", "realpower"})
LOOPS = frozenset({"sum", "prod", "each"})  # see `entries.unrolled`
LAWS = frozenset({"curvature", "dependence", "chi2", "t", "F"})  # see `distributions`
QUANTIFIED = "quantified"  # the kind of a condition, and the operation of its node
BINDING = frozenset({QUANTIFIED, "coefficients"})  # see quantified.py


class Node:
    """An operation. A constant matrix holds its shape as `value`, and a scaling has its scalar first.

    `reads` are the variables that its value depends on, and `averaged` those that its moments depend on.
    `bound` are the indices in it that a sum around it runs over.
    """

    __slots__ = (
        "args",
        "averaged",
        "bound",
        "is_moment",
        "is_transcendental",
        "op",
        "random",
        "reads",
        "value",
    )

    def __init__(self, op: str, args: tuple["Node", ...], value: Any) -> None:
        self.op, self.args, self.value = op, args, value
        self.reads = self.averaged = _NOTHING
        self.random = False
        if args:
            self.reads, self.averaged, self.random = args[0].reads, args[0].averaged, args[0].random
        for arg in args[1:]:
            self.reads |= arg.reads
            self.averaged |= arg.averaged
            self.random |= arg.random
        self.bound = frozenset([value]) if op == "bound" else _NOTHING
        self.is_transcendental = op in _TRANSCENDENTAL
        for arg in args:
            self.is_transcendental |= arg.is_transcendental
            if arg.bound:
                self.bound |= arg.bound - {value[0]} if op in LOOPS else arg.bound
        self.is_moment = op in MOMENTS or op in LAWS or op == "given"
        if op == "given":  # the mean of its first argument, as a function of its second
            self.reads = self.averaged | args[1].reads
        elif self.is_moment:
            self.reads, self.random = self.averaged, False


class Condition(NamedTuple):
    """`node is kind`. The node of a relation is the difference of its `sides`, the larger first."""

    kind: str
    node: Node
    sides: tuple[Node, ...] = ()

    @property
    def defines(self) -> frozenset[str]:
        """The variables that an equation gives a value to: alone on one side, or blocks of it."""
        if self.kind != "zero":
            return _NOTHING
        names = set()
        for side, other in zip(self.sides, self.sides[::-1], strict=True):
            pieces = side.args if side.op in ("block", "diag") else (side,)
            names |= {piece.value for piece in pieces if piece.op == "var"} - other.reads
        return frozenset(names)

    @property
    def is_smooth(self) -> bool:
        """Whether a search in floating point can steer towards it."""
        if self.node.op == "coefficients":
            return self.kind != "defined" and bool(self.node.reads) and bool(self.node.value.is_smooth)
        movable = self.kind != "defined" and bool(self.node.reads)
        return movable and all(
            node.op not in ("rank", "given", *LAWS, *BINDING) for node in below([self.node])
        )


@dataclass
class Meter:
    """Work done, in operations on small matrices. It is what every budget counts."""

    work: float = 0

    def is_below(self, limit: float) -> bool:
        return self.work < limit


class Evaluator(Protocol):
    """What the parts of the evaluator need of a point."""

    graph: "Graph"
    sizes: dict[str, int]
    meter: Meter

    def value(self, node: Node) -> Matrix: ...

    def apply(self, node: Node, *args: Matrix) -> Matrix: ...

    def call(self, op: str, *args: Matrix) -> Matrix: ...


class Graph:
    """The nodes of some terms of one scope, and the shapes that those terms have."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.variables = {variable.name: variable for variable in scope.variables}
        self.laws: dict[str, tuple[Node, Node]] = {}  # the mean and covariance of each random vector
        self.correlations: dict[tuple[str, str], Node] = {}  # those that bear on some moment
        self.inverses: dict[str, Node] = {}  # each `ginv`, by the name of its hidden variable
        self.nodes: dict[tuple[Any, ...], Node] = {}
        self.shapes: dict[Node, Shape] = {}
        self.unrolled: dict[tuple[Node, int], Node] = {}  # each sum, by its number of terms
        self.derivatives: dict[tuple[Any, ...], tuple[Node, ...] | None] = {}  # see `tangents.written_out`
        self._seen: dict[int, tuple[Term, Node]] = {}

    def make(self, op: str, *args: Node, value: Any = None) -> Node:
        # An fmpq hashes far more slowly than its text.
        node = self.nodes.get(key := (op, args, str(value) if op in ("number", "constant") else value))
        if node is None:
            node = self.nodes[key] = Node(op, args, value)
            if op == "var":
                self._declare(node)
            elif node.is_moment and self.scope.correlations:
                self.correlate(node)
        return node

    def _declare(self, node: Node) -> None:
        variable = self.variables[node.value]
        node.reads = node.averaged = frozenset([variable.name])
        if variable.mean is not None and variable.cov is not None:
            mean, cov = self.laws[variable.name] = self.node(variable.mean), self.node(variable.cov)
            node.random, node.averaged = True, mean.averaged | cov.reads

    def sources(self, nodes: Iterable[Node]) -> list[str]:
        """The random vectors that some nodes read, with those that their means hold, as they are declared."""
        names = set().union(*(node.reads for node in nodes))
        found = []
        for name in reversed(self.variables):
            if name in names and name in self.laws:
                names |= self.laws[name][0].reads
                found.append(name)
        return found[::-1]

    def correlate(self, moment: Node) -> None:
        names = self.sources(moment.args)
        for one in self.scope.correlations:
            if one.first in names and one.second in names:
                C = self.correlations[one.first, one.second] = self.node(one.covariance)
                moment.reads, moment.averaged = moment.reads | C.reads, moment.averaged | C.reads

    def conditional(self, moment: Term, conditions: Sequence[Term]) -> Node:
        """An affine column has its regression and its Schur complement. Any other mean is a `given` node."""
        make, v, degree = self.make, self.node(stacked(conditions)), degrees(moment.args, self.scope)
        u, w = self.node(moment.args[0]), self.node(moment.args[-1])
        if moment.args[0].shape.cols is ONE and all(degree[arg] <= 1 for arg in moment.args):
            gain = make("mul", make("Cov", u, v), make("inverse", make("Cov", v)))
            if moment.op == "E":
                return make("add", make("E", u), make("mul", gain, self.difference(v, make("E", v))))
            return self.difference(make("Cov", u, w), make("mul", gain, make("Cov", v, w)))
        if moment.op == "E":
            return make("given", u, v)
        means = make("mul", make("given", u, v), self.transposed(make("given", w, v)))
        return self.difference(make("given", make("mul", u, self.transposed(w)), v), means)

    def constant(self, matrix: Matrix) -> Node:
        return self.make("constant", value=(matrix.nrows(), matrix.ncols(), tuple(matrix.entries())))

    def unknown(self, name: str) -> Node:
        """A variable that the scope does not declare."""
        node = self.nodes.setdefault(("var", (), name), Node("var", (), name))
        node.reads = node.averaged = frozenset([name])
        return node

    def difference(self, left: Node, right: Node) -> Node:
        if right.op == "zeros" or (right.op == "number" and not right.value):
            return left
        return self.make("add", left, self.make("neg", right))

    def transposed(self, node: Node) -> Node:
        return node.args[0] if node.op == "transpose" else self.make("transpose", node)

    def node(self, term: Term) -> Node:
        seen = self._seen.get(id(term))
        if seen is None:
            seen = self._seen[id(term)] = term, self._build(term)
            self.shapes[seen[1]] = term.shape
        return seen[1]

    def index(self, name: str) -> Node:
        """The selector of a declared index, which has a value only where that is in its range."""
        return self.make("at", self.make("var", value=name), value=self.variables[name].index_of)

    def loop(self, op: str, indices: Sequence[Term], body: Term) -> Node:
        """One of the `LOOPS`, over the `at` of each index."""
        node = self.node(
            substituted(body, {at.args[0]: Term("bound", value=bound_name(at)) for at in indices})
        )
        for at in reversed(indices):
            node = self.make(op, node, value=(bound_name(at), at.shape.rows))
        return node

    def _selected(self, matrix: Term, *selectors: Term) -> Node:
        node = self.node(matrix)
        for side, selector in zip(("rows", "cols"), selectors, strict=True):
            if selector.op != "all":
                node = self.make("select", self.node(selector), node, value=side)
        return node

    def _build(self, term: Term) -> Node:
        if term.op in LOOPS:
            return self.loop(term.op, term.args[:1], term.args[1])
        if term.op == "select":
            return self._selected(*term.args)
        if term.op == "given":
            return self.conditional(term.args[0], term.args[1:])
        if term.op == "ginv":
            if self.variables.setdefault(term.value, Variable(term.value, term.shape)).shape != term.shape:
                return self.make("bound", value=term.value)  # one text, such as ginv(I), names two choices
            choice = self.make("var", value=term.value)
            return self.inverses.setdefault(term.value, self.make("ginv", self.node(term.args[0]), choice))
        if term.op == "span":
            return self.make("span", value=term.value)
        if term.op in ("at", "without"):
            return self.make(term.op, self.node(term.args[0]), value=term.shape.rows)
        op, value, args = term.op, term.value, list(map(self.node, term.args))
        if op == "ref":
            return args[0]
        if op in ("identity", "zeros", "ones"):
            value = term.shape
        elif op == "number":
            value = fmpq(value.numerator, value.denominator)
        elif op == "scale" and not term.args[0].shape.is_scalar:
            args.reverse()
        return self.operation(op, args, value)

    def operation(self, op: str, args: Sequence[Node], value: Any = None) -> Node:
        """The node of an operation, in the form that is best evaluated."""
        if op == "transpose":
            return self.transposed(args[0])
        if op == "power" and args[0].op == "norm" and value % 2 == 0:
            # A squared norm is a polynomial: it stays exact, and it has moments.
            inner = args[0].args[0]
            is_column = inner in self.shapes and self.shapes[inner].cols == ONE
            column = inner if is_column else self.make("vec", inner)
            square = self.make("mul", self.transposed(column), column)
            return square if value == 2 else self.make("power", square, value=value // 2)
        if op in ("inverse", "pinv") and args[0].op == "sqrt":
            # The two commute and exist together, and this way round the rank is found exactly.
            return self.make("sqrt", self.make(op, *args[0].args))
        return self.make(op, *args, value=value)


def degree_of(node: Node) -> Degree:
    """A constant, which only searches make, has no record."""
    if node.op in ("select", "each"):
        return Degree.PRODUCT if node.op == "select" else Degree.LINEAR
    return OPERATORS[node.op].degree if node.op in OPERATORS and node.args else Degree.OTHER
