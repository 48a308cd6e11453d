"""Subscripts by slicing, and sums and products by writing out every term.

The value of a selector is the column of the places that it picks, from 1. In the body of a sum its index is a
`bound` node, which has no value, so a body means something only once it has been `unrolled`.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from flint import fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Graph, Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix

INDEX = "index"  # the kind of a variable that is one
MOST_UNROLLED = 200_000  # operations in all the written-out sums of one problem


def places(selector: Matrix) -> list[int]:
    """From 0."""
    return [int(place) - 1 for place in selector.entries()]


def _column(chosen: list[int]) -> Matrix:
    return fmpq_mat(len(chosen), 1, chosen)


def is_place(value: Matrix, size: int) -> bool:
    return bool(mx.is_exact(value) and value[0, 0].q == 1 and 1 <= value[0, 0] <= size)


def _at(point: Any, node: Node, value: Matrix) -> Matrix:
    if not is_place(value, node.value.at(point.sizes)):
        raise Undefined("an index is out of its range")
    return value


def _span(point: Any, node: Node) -> Matrix:
    first, last = (size.at(point.sizes) for size in node.value)
    return _column(list(range(first, last + 1)))


def _without(point: Any, node: Node, place: Matrix) -> Matrix:
    return _column([k for k in range(1, node.value.at(point.sizes) + 1) if k != place[0, 0]])


def _select(point: Any, node: Node, selector: Matrix, matrix: Matrix) -> Matrix:
    rows, cols = mx.shape(matrix)
    chosen = places(selector)
    if not chosen or chosen[0] < 0 or chosen[-1] >= (rows if node.value == "rows" else cols):
        raise Undefined("a subscript is out of its range")
    if node.value == "rows":
        return mx.part(matrix, chosen, range(cols))
    return mx.part(matrix, range(rows), chosen)


def _bound(point: Any, node: Node) -> Matrix:
    raise Undecided("an index stands outside its sum")


ENTRY_VALUES: dict[str, Callable[..., Matrix]] = {
    "at": _at,
    "span": _span,
    "without": _without,
    "select": _select,
    "bound": _bound,
}


def with_selected(node: Node, selector: Matrix, matrix: Matrix, part: Matrix) -> Matrix:
    """An exact matrix with other values in the rows or columns that a `select` picks."""
    is_rows = node.value == "rows"
    lines, new = (A.tolist() if is_rows else A.transpose().tolist() for A in (matrix, part))
    for place, line in zip(places(selector), new, strict=True):
        lines[place] = line
    return fmpq_mat(lines) if is_rows else fmpq_mat(lines).transpose()


def _at_place(graph: Graph, body: Node, name: str, place: int) -> Node:
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if name not in node.bound:
            return node
        if node not in done:
            if node.op == "bound":
                done[node] = graph.constant(mx.scalar(place))
            else:
                done[node] = graph.make(node.op, *map(visit, node.args), value=node.value)
        return done[node]

    return visit(body)


def _multiplied(graph: Graph, factors: list[Node]) -> Node:
    """By halves, so that a long product is not deep."""
    half = len(factors) // 2
    parts = [_multiplied(graph, part) for part in (factors[:half], factors[half:])] if half else factors
    return reduce(lambda a, b: graph.make("scale", a, b), parts)


def joined(graph: Graph, loop: str, terms: list[Node]) -> Node:
    if loop == "prod":
        return _multiplied(graph, terms)
    return graph.make("add" if loop == "sum" else "diag", *terms)


def unrolled(graph: Graph, node: Node, sizes: Mapping[str, int]) -> Node:
    """A `sum`, a `prod` or the block diagonal `each`, with its terms written out at these sizes."""
    name, size = node.value
    key = node, size.at(sizes)
    if key not in graph.unrolled:
        if len(graph.nodes) + key[1] > MOST_UNROLLED:
            raise Undecided("a sum has too many terms")
        terms = [_at_place(graph, node.args[0], name, place + 1) for place in range(key[1])]
        graph.unrolled[key] = joined(graph, node.op, terms)
    return graph.unrolled[key]
