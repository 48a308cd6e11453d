"""The value of a term at an instance: exact, or a rigorous enclosure where it is irrational."""

from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpq, fmpq_mat

from proofs_checks.exact import enclosures, structure
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.distributions import LAW_VALUES
from proofs_checks.exact.entries import ENTRY_VALUES
from proofs_checks.exact.generalised import choices_at, generalised_inverse, value_of_name
from proofs_checks.exact.graph import BINDING, Condition, Graph, Meter, Node
from proofs_checks.exact.instance import Instance, Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.moments import MOMENT_VALUES, Expansions, Noise
from proofs_checks.exact.spectra import eigenvalue_column
from proofs_checks.exact.t_and_f import ratio_value
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from proofs_checks.exact.transcendental import SCALAR_VALUES
from theory.language.scope import Scope
from theory.language.terms import Term

_MOST_BITS = 1 << 22  # in all the entries of a power to a size
_SHORT = 60  # bits; a longer number costs more work
_LONG_NUMBER_COSTS = {"inverse": 4, "pinv": 8, "power": 4, "sizepower": 4, "det": 2}
_ENCLOSURE_COSTS = {"sqrt": 60, "lmax": 60, "lmin": 60, "eig": 120}
_AVERAGES = {**MOMENT_VALUES, **LAW_VALUES, "t": ratio_value, "F": ratio_value}


class Point:
    """Sizes and values, with the nodes evaluated at them so far. One operation costs `weight`."""

    __slots__ = ("expansions", "graph", "known", "met", "meter", "sizes", "table", "values", "weight")

    def __init__(
        self,
        graph: Graph,
        sizes: dict[str, int],
        values: dict[str, Matrix],
        meter: Meter | None = None,
        weight: float = 1,
    ) -> None:
        self.graph, self.sizes, self.values = graph, sizes, values
        self.meter, self.weight, self.table = meter or Meter(), weight, VALUES
        self.known: dict[Node, Matrix] = {}
        self.met: set[Condition] = set()  # the conditions that were found to hold
        self.expansions: Expansions | None = None

    def changed(self, values: Mapping[str, Matrix]) -> "Point":
        """The point with other values for some variables, keeping what does not depend on them."""
        point = Point(self.graph, self.sizes, {**self.values, **values}, self.meter, self.weight)
        untouched = frozenset(values).isdisjoint
        point.known = {node: value for node, value in self.known.items() if untouched(node.reads)}
        point.met = {goal for goal in self.met if untouched(goal.node.reads)}
        self.meter.work += 2 + len(self.known) / 20
        return point

    def instance(self) -> Instance:
        return Instance(dict(self.sizes), self.values | choices_at(self))

    def value(self, node: Node) -> Matrix:
        """Nearly all the time of a search is spent here, so the usual numbers of arguments are spelt out."""
        known = self.known
        if node in known:
            return known[node]
        self.meter.work += self.weight
        args = node.args
        try:
            if node.is_moment:
                self.expansions = self.expansions or Expansions({}, {}, {})
                value = _AVERAGES[node.op](Noise(self, self.expansions), node)
            elif node.op in UNWRITTEN:
                value = self.value(written_out(self, node))
            elif len(args) == 2:
                value = self.table[node.op](self, node, self.value(args[0]), self.value(args[1]))
            elif len(args) == 1:
                value = self.table[node.op](self, node, self.value(args[0]))
            else:
                value = self.table[node.op](self, node, *map(self.value, args))
        except Undefined as error:
            error.node = error.node or node
            raise
        if type(value) is not fmpq_mat:
            self.meter.work += self.weight * _ENCLOSURE_COSTS.get(node.op, 6)
            if all(x.is_exact() for x in value.entries()):
                value = enclosures.midpoint(value)
        elif value[0, 0].height_bits() > _SHORT:
            self.meter.work += self.effort(value) * _LONG_NUMBER_COSTS.get(node.op, 1)
        known[node] = value
        return value

    def apply(self, node: Node, *args: Matrix) -> Matrix:
        """The operation of a node on other arguments than its own."""
        try:
            return self.table[node.op](self, node, *args)
        except Undefined as error:
            error.node = error.node or node
            raise

    def call(self, op: str, *args: Matrix, value: Any = None) -> Matrix:
        """An operation of the table on matrices that are no terms' values. Use it under `precisely()`."""
        nodes = tuple(Node("constant", (), None) for _ in args)
        self.known.update(zip(nodes, args, strict=True))
        return self.value(Node(op, nodes, value))

    def effort(self, matrix: Matrix) -> float:
        """The cost of one operation on this matrix, which grows with the length of its numbers."""
        if type(matrix) is not fmpq_mat or (bits := matrix[0, 0].height_bits()) <= _SHORT:
            return self.weight
        return float(self.weight * round((bits / _SHORT) ** 1.3, 2))

    def is_symmetric(self, node: Node) -> bool | None:
        matrix = self.value(node)
        if mx.is_exact(matrix):
            return bool(matrix == matrix.transpose())
        if matrix.nrows() == 1:
            return True
        if enclosures.is_zero(matrix - matrix.transpose()) is False:
            return False
        self.meter.work += 30 * self.weight
        return structure.form(self, node) == structure.form(self, node, flipped=True) or None

    def is_semidefinite(self, node: Node, strictly: bool = False) -> bool | None:
        matrix = self.value(node)
        self.meter.work += 3 * self.effort(matrix)
        if type(matrix) is fmpq_mat:
            return matrix == matrix.transpose() and mx.is_semidefinite(matrix, strictly)
        symmetric = self.is_symmetric(node)
        if symmetric is False:
            return False
        if node.op == "sqrt":
            return self.is_semidefinite(node.args[0], strictly)
        self.meter.work += 40 * self.weight
        of_form = enclosures.form_is_semidefinite(matrix, strictly)
        # A matrix that may not be symmetric is still not semidefinite if its quadratic form is not.
        return of_form if symmetric or of_form is False else None

    def rank(self, node: Node) -> int:
        matrix = self.value(node)
        if mx.is_exact(matrix):
            return int(matrix.rank())
        if node.op == "sqrt":
            return self.rank(node.args[0])
        _pinv(self, node, matrix)
        return min(mx.shape(matrix))


def _require(truth: bool | None, message: str) -> None:
    if not truth:
        raise Undecided(f"cannot tell whether {message}") if truth is None else Undefined(message)


def _inverse(point: Point, node: Node, matrix: Matrix) -> Matrix:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        if mx.is_exact(matrix):
            raise Undefined("a singular matrix has no inverse, and zero does not divide") from None
        raise Undecided("cannot tell whether a matrix is invertible") from None


def _pinv(point: Point, node: Node, matrix: Matrix) -> Matrix:
    point.meter.work += 5 * point.weight
    try:
        return mx.pinv(matrix) if mx.is_exact(matrix) else mx.full_rank_pinv(matrix)
    except ZeroDivisionError:
        raise Undecided("cannot tell the rank of a matrix") from None


def _power(point: Point, node: Node, matrix: Matrix) -> Matrix:
    base = node.args[0]
    if base.op == "sqrt" and node.value % 2 == 0:
        return mx.power(point.value(base.args[0]), node.value // 2)
    return mx.power(matrix, node.value)


def _size_power(point: Point, node: Node, matrix: Matrix) -> Matrix:
    exponent = node.value.at(point.sizes)
    base = _inverse(point, node, matrix) if exponent < 0 else matrix
    if mx.is_exact(base) and abs(exponent) * mx.height(base) * base.nrows() ** 2 > _MOST_BITS:
        raise Undecided("a power is too large")
    return mx.power(base, abs(exponent))


def _root(point: Point, node: Node, matrix: Matrix) -> Matrix:
    _require(point.is_semidefinite(node.args[0]), "a root is taken of a matrix that is not semidefinite")
    point.meter.work += 25 * point.effort(matrix) * min(matrix.nrows() - 1, 3)
    return enclosures.root(matrix)


def _eigenvalue(point: Point, node: Node, matrix: Matrix) -> Matrix:
    _require(point.is_symmetric(node.args[0]), "an eigenvalue is taken of a matrix that is not symmetric")
    point.meter.work += 10 * point.effort(matrix) * min(matrix.nrows() - 1, 3)
    if node.op == "eig":
        return eigenvalue_column(matrix)
    sign = 1 if node.op == "lmax" else -1
    return mx.scalar(sign * enclosures.largest_eigenvalue(matrix * sign))


def _constant(point: Point, node: Node) -> Matrix:
    rows, cols = node.value.rows.at(point.sizes), node.value.cols.at(point.sizes)
    if node.op == "ones":
        return fmpq_mat(rows, 1, [1] * rows)
    return mx.eye(rows) if node.op == "identity" else fmpq_mat(rows, cols)


# A `ref` is its body in the graph, and the moments are in MOMENT_VALUES.
VALUES: dict[str, Callable[..., Matrix]] = {
    "var": value_of_name,
    "size": lambda point, node: mx.scalar(point.sizes[node.value]),
    "number": lambda point, node: mx.scalar(node.value),
    **dict.fromkeys(("identity", "zeros", "ones"), _constant),
    "constant": lambda point, node: fmpq_mat(*node.value[:2], list(node.value[2])),  # made by searches only
    "add": lambda point, node, first, *rest: sum(rest, first),
    "neg": lambda point, node, a: -a,
    "mul": lambda point, node, a, b: a * b,
    "scale": lambda point, node, s, a: mx.scaled(a, s[0, 0]),
    "div": lambda point, node, a, s: mx.scaled(a, _inverse(point, node, s)[0, 0]),
    "transpose": lambda point, node, a: a.transpose(),
    "inverse": _inverse,
    "pinv": _pinv,
    "ginv": generalised_inverse,
    **dict.fromkeys(BINDING, lambda point, node, *free: node.value.matrix(point)),
    "power": _power,
    "sizepower": _size_power,
    "sqrt": _root,
    "block": lambda point, node, *parts: mx.block(parts, node.value[1]),
    "diag": lambda point, node, *parts: mx.block_diagonal(parts),
    "diagvec": lambda point, node, v: mx.diagonal(v.entries()),
    "tr": lambda point, node, a: mx.scalar(mx.trace(a)),
    "det": lambda point, node, a: mx.scalar(a.det()),
    "rank": lambda point, node, a: mx.scalar(fmpq(point.rank(node.args[0]))),
    "norm": lambda point, node, a: mx.scalar(enclosures.number_root(mx.squared_norm(a))),
    "lmax": _eigenvalue,
    "lmin": _eigenvalue,
    "eig": _eigenvalue,
    "vec": lambda point, node, a: mx.vec(a),
    "kron": lambda point, node, a, b: mx.kron(a, b),
    "hadamard": lambda point, node, a, b: mx.hadamard(a, b),
    **ENTRY_VALUES,
    **SCALAR_VALUES,
}


def evaluate(term: Term, instance: Instance, scope: Scope) -> Matrix:
    """An `fmpq_mat`, or an `arb_mat` that encloses an irrational value. A scalar is 1 x 1.

    Raises `Undefined` where an inverse, root, quotient or eigenvalue does not exist, and its subclass
    `Undecided` where an enclosure cannot show that it does.
    """
    graph = Graph(scope)
    with enclosures.precisely():
        return Point(graph, instance.sizes, instance.values).value(graph.node(term))
