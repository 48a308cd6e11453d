"""Nodes evaluated in floating point at a whole batch of points: arrays of shape (..., rows, cols)."""

from functools import cache
from itertools import combinations
from itertools import product as pairs_of
from typing import Any

import numpy as np

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.moments import noise_degree
from proofs_checks.exact.numerical import portable
from proofs_checks.exact.numerical.portable import Array, eigenvalues, product
from proofs_checks.exact.tangents import UNWRITTEN, written_out
from theory.values.operations import block, block_diagonal, length, operations

OPERATIONS = operations(portable)
_COSTS = {"inverse": 5, "det": 5, "pinv": 30, "rank": 15, "sqrt": 20, "lmax": 10, "lmin": 10, "eig": 10}


__all__ = ["OPERATIONS", "Array", "Batch", "eigenvalues", "length", "to_array"]


def to_array(matrix: Matrix) -> Array:
    return np.array(list(map(float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


@cache
def _cubature(size: int, quartic: bool) -> tuple[Array, Array]:
    """Points and weights that give the standard normal moments to degree 3, or to degree 5."""
    axes = np.vstack([np.eye(size), -np.eye(size)])
    if not quartic:
        return axes * np.sqrt(size), np.full(2 * size, 0.5 / size)
    pairs = [
        s * axes[i] + t * axes[j] for i, j in combinations(range(size), 2) for s in (1, -1) for t in (1, -1)
    ]
    weights = [1 + (size * size - 7 * size) / 18] + [(4 - size) / 18] * 2 * size + [1 / 36] * len(pairs)
    return np.vstack([np.zeros(size), axes, *pairs]) * np.sqrt(3), np.array(weights)


class Batch:
    """Float values for some variables. The other variables keep their values at the exact point."""

    def __init__(self, point: Point, values: dict[str, Array], constants: dict[Node, Array]) -> None:
        self.point, self.values, self.constants = point, values, constants
        self.known: dict[Node, Array] = {}

    def charge(self, array: Array, cost: float = 1) -> None:
        self.point.meter.work += 2 + cost * array.size / 300

    def value(self, node: Node) -> Array:
        if node not in self.known:
            self.known[node] = self._compute(node)
        return self.known[node]

    def _compute(self, node: Node) -> Array:
        if node.reads.isdisjoint(self.values):
            if node not in self.constants:
                self.constants[node] = to_array(self.point.value(node))
            return self.constants[node]
        if node.op == "var":
            return self.values[node.value]
        if node.op in UNWRITTEN:
            return self.value(written_out(self.point, node))
        if node.is_moment:
            return self._moment(node)
        if node.op == "coefficients":
            return self._on_lattice(node.value)
        return self.apply(node, [self.value(arg) for arg in node.args])

    def _on_lattice(self, equations: Any) -> Array:
        """What a `for all` says is zero, at each point that settles it, in one column."""
        free = {name: value for name, value in self.values.items() if name not in equations.names}
        batches = [Batch(point, free, {}) for point in equations.points(self.point)]
        parts = [batch.value(node) for batch in batches for node in equations.nodes]
        return block(tuple(part.reshape(*part.shape[:-2], -1, 1) for part in parts), 1)

    def apply(self, node: Node, args: list[Array]) -> Array:
        """The operation of a node on these arguments. Every one passes here, for a subclass to alter."""
        self.charge(args[0], _COSTS.get(node.op, 1))
        if node.op == "sizepower":
            exponent = node.value.at(self.point.sizes)
            return portable.power(portable.inverse(args[0]) if exponent < 0 else args[0], abs(exponent))
        result = OPERATIONS[node.op](node, *args)
        self.charge(result, 2)
        return result

    def _covariance(self, name: str, other: str, shape: tuple[int, int]) -> Array:
        """Of the entries of two noises, row by row."""
        graph = self.point.graph
        if name == other:
            C = self.value(graph.laws[name][1])
            return block_diagonal(*[C] * (shape[0] // C.shape[-1]))
        if (other, name) in graph.correlations:
            return self.value(graph.correlations[other, name]).mT
        is_given = (name, other) in graph.correlations
        return self.value(graph.correlations[name, other]) if is_given else np.zeros(shape)

    def _noises(self, names: list[str], shapes: list[list[int]], points: Array) -> list[Array]:
        """The noise of each name, at each of some points of the standard normal."""
        lengths = {name: rows * cols for name, (rows, cols) in zip(names, shapes, strict=True)}
        groups = [names] if self.point.graph.correlations and names else [[name] for name in names]
        parts: list[Array] = []
        start = 0
        for group in groups:
            blocks = (self._covariance(a, b, (lengths[a], lengths[b])) for a, b in pairs_of(group, repeat=2))
            root = portable.sqrt(block(tuple(blocks), len(group)))
            self.charge(root, 20)
            noise = product(root, points[:, None, start : (start := start + root.shape[-1]), None])
            parts += np.split(noise, np.cumsum([lengths[name] for name in group[:-1]], dtype=int), axis=-2)
        return [part.reshape(*part.shape[:-2], *shape) for part, shape in zip(parts, shapes, strict=True)]

    def _moment(self, node: Node) -> Array:
        """A weighted sum over cubature points, which lie along a new first axis."""
        graph = self.point.graph
        names = graph.sources(node.args)
        shapes = [[size.at(self.point.sizes) for size in graph.variables[name].shape] for name in names]
        degree = max(map(noise_degree, node.args)) * (1 if node.op in ("E", "Bias") else 2)
        points, weights = _cubature(sum(rows * cols for rows, cols in shapes) or 1, degree > 3)
        noises = dict(zip(names, self._noises(names, shapes, points), strict=True))
        samples: dict[Node, Array] = {}

        def sample(node: Node) -> Array:
            if node.op in UNWRITTEN:
                return sample(written_out(self.point, node))
            if node not in samples and node.op == "var" and node.random:
                samples[node] = sample(graph.laws[node.value][0]) + noises[node.value]
            if node not in samples:
                samples[node] = (
                    self.apply(node, list(map(sample, node.args))) if node.random else self.value(node)
                )
            return samples[node]

        def average(a: Array) -> Array:
            self.charge(a, 3)
            return (weights[:, None, None, None] * a).sum(axis=0) if a.ndim == 4 else a

        u, v = sample(node.args[0]), sample(node.args[-1])
        if node.op in ("E", "Bias"):
            return average(u if node.op == "E" else u - v)
        if node.op in ("Cov", "Var"):
            return average((u - average(u)) * (v - average(v)).mT)
        return average((u - v) * (u - v).mT if node.op == "MSEM" else product((u - v).mT, u - v))
