"""Equations that are affine in some variables, solved exactly for those variables."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import Choices, chance, shuffled
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import LAWS, Node, degree_of
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from theory.language.operators import Degree
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER

_MOST_UNKNOWNS = 64
_MOST_COEFFICIENTS = 200_000
_MOST_WEIGHT = 2_000  # of all the unknowns together
_MOST_SHUFFLED = 400
NONLINEAR = 99


class Equation(NamedTuple):
    """`residual(value of node) = 0`, for an affine residual."""

    node: Node
    residual: Callable[[Matrix], Matrix]


def degree(point: Point, node: Node, names: frozenset[str]) -> int:
    """A bound on the degree as a polynomial in these variables; NONLINEAR or more if it is none."""
    graph, found = point.graph, dict[tuple[Node, bool], int]()

    def visit(node: Node, averaged: bool) -> int:
        if names.isdisjoint(node.averaged if averaged else node.reads):
            return 0
        if (node, averaged) not in found:
            found[node, averaged] = compute(node, averaged)
        return found[node, averaged]

    def compute(node: Node, averaged: bool) -> int:
        if node.op in UNWRITTEN:
            return visit(written_out(point, node), averaged)
        if node.op == "coefficients" and node.value.is_linear_over(graph, names):
            return max(visit(part, False) for part in node.value.nodes)
        if node.op == "ginv" and not visit(node.args[0], averaged):
            return 1
        if node.op == "var":
            return max(visit(x, True) for x in graph.laws[node.value]) if averaged and node.random else 1
        if node.op == "given" or (
            node.is_moment and any(visit(C, False) for C in graph.correlations.values())
        ):
            return NONLINEAR
        if node.op in LAWS:
            # That of two scalars is linear in each, where their covariance is held still.
            spreads = [graph.laws[name][1] for name in graph.sources(node.args)]
            is_plain = node.op == "dependence" and node.value and not any(visit(x, False) for x in spreads)
            return sum(visit(arg, True) for arg in node.args) if is_plain else NONLINEAR
        if node.op in ("Cov", "Var", "MSEM", "MSE"):
            # A covariance enters once where a mean enters twice.
            means = [graph.laws[name][0] for name in graph.sources(node.args)]
            if all(names.isdisjoint(x.reads) for x in (*node.args, *means)):
                return max(visit(arg, True) for arg in node.args)
            parts = [visit(arg, True) for arg in node.args]
            return 2 * max(parts) if node.op[0] == "M" else parts[0] + parts[-1]
        parts = [visit(arg, averaged or node.op in ("E", "Bias")) for arg in node.args]
        if degree_of(node) is Degree.LINEAR or node.is_moment or (node.op == "div" and not parts[1]):
            return max(parts)
        if degree_of(node) is Degree.PRODUCT:
            return sum(parts)
        return parts[0] * int(node.value) if node.op == "power" else NONLINEAR

    return visit(node, False)


Direction = tuple[tuple[int, int, int], ...]  # row, column and sign of each nonzero entry


def directions(rows: int, cols: int, kinds: Collection[str]) -> list[Direction]:
    """A basis of the matrices that have the linear ones of these properties."""
    if LOWER in kinds or UPPER in kinds:
        return [
            direction
            for direction in directions(rows, cols, set(kinds) - {LOWER, UPPER})
            if not any((i < j and LOWER in kinds) or (i > j and UPPER in kinds) for i, j, _ in direction)
        ]
    diagonal: list[Direction] = [((i, i, 1),) for i in range(rows)]
    if INDEX in kinds:
        return []
    if "diagonal" in kinds:
        return diagonal
    if "skew" in kinds:
        return [((i, j, 1), (j, i, -1)) for i in range(rows) for j in range(i)]
    if any(kind in kinds for kind in ("symmetric", "projector", DEFINITE, SEMIDEFINITE)):
        return diagonal + [((i, j, 1), (j, i, 1)) for i in range(rows) for j in range(i)]
    return [((i, j, 1),) for i in range(rows) for j in range(cols)]


def moved(point: Point, unknowns: Sequence[tuple[str, Direction]], steps: Sequence[fmpq | int]) -> Point:
    values: dict[str, Matrix] = {}
    for (name, direction), step in zip(unknowns, steps, strict=True):
        if name not in values:
            values[name] = fmpq_mat(point.values[name])
        for i, j, sign in direction:
            values[name][i, j] += sign * step
    return point.changed(values)


def solve(
    point: Point, equations: Sequence[Equation], kinds: dict[str, Collection[str]], choices: Choices
) -> Point | None:
    """A solution for the variables of `kinds`: the nearest one, or one that changes few entries."""

    def residuals(at: Point) -> list[fmpq] | None:
        parts = [equation.residual(at.value(equation.node)) for equation in equations]
        return [x for part in parts for x in part.entries()] if all(map(mx.is_exact, parts)) else None

    unknowns = [(name, d) for name in kinds for d in directions(*mx.shape(point.values[name]), kinds[name])]
    nearest = chance(choices, 1, 2 if any(DEFINITE in k or SEMIDEFINITE in k for k in kinds.values()) else 6)
    start = residuals(point)
    if start is None or not unknowns:
        return None
    most = min(_MOST_UNKNOWNS, _MOST_COEFFICIENTS // len(start), int(_MOST_WEIGHT / point.weight))
    if not nearest:
        most = min(most, 3 * len(start) + 3)
    unknowns = (shuffled(choices, unknowns) if len(unknowns) <= _MOST_SHUFFLED else unknowns)[: max(most, 1)]
    columns = []
    for unknown in unknowns:
        column = residuals(moved(point, [unknown], [1]))
        if column is None:
            return None
        columns.append(column)
    offset = fmpq_mat(len(start), 1, start)
    system = fmpq_mat(columns).transpose() - offset * fmpq_mat(1, len(unknowns), [1] * len(unknowns))
    point.meter.work += len(start) * len(unknowns) / 4
    rows, pivots = mx.echelon(mx.block([system, -offset], 2))
    if not pivots or pivots[-1] == len(unknowns):
        return None
    if nearest:
        reduced, right = fmpq_mat([row[:-1] for row in rows]), fmpq_mat([row[-1:] for row in rows])
        # An entry off the diagonal counts twice, so that the distance is the Frobenius one.
        spread = mx.diagonal([fmpq(1, len(direction)) for _, direction in unknowns]) * reduced.transpose()
        return moved(point, unknowns, (spread * (reduced * spread).solve(right)).entries())
    return moved(point, [unknowns[pivot] for pivot in pivots], [row[-1] for row in rows])
