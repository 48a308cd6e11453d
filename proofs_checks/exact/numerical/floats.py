"""Nodes evaluated in floating point at a whole batch of points: arrays of shape (..., rows, cols)."""

from collections.abc import Callable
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

_RANK_TOLERANCE = 1e-13  # of an eigenvalue of A'A, against the largest
_COSTS = {"inverse": 5, "det": 5, "pinv": 30, "rank": 15, "sqrt": 20, "lmax": 10, "lmin": 10, "eig": 10}


__all__ = ["OPERATIONS", "Array", "Batch", "eigenvalues", "length", "to_array"]


def to_array(matrix: Matrix) -> Array:
    return np.array(list(map(float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


def length(a: Array) -> Array:
    return np.sqrt((a * a).sum(axis=(-2, -1)))


def _root(a: Array) -> Array:
    if a.shape[-1] == 1:
        return np.sqrt(a)
    values, vectors = portable.spectrum(a, with_vectors=True)
    is_negative = values < -1e-9 * values.max(axis=-1, keepdims=True)
    return portable.recomposed(vectors, np.sqrt(np.where(is_negative, np.nan, np.maximum(values, 0))))


def _is_clear(squares: Array) -> Array:
    return squares > _RANK_TOLERANCE * squares.max(axis=-1, keepdims=True)


def _pinv(a: Array) -> Array:
    if a.shape[-2] < a.shape[-1]:
        return _pinv(a.mT).mT
    squares, vectors = portable.spectrum(product(a.mT, a), with_vectors=True)
    return product(portable.recomposed(vectors, 1 / np.where(_is_clear(squares), squares, np.inf)), a.mT)


def _power(a: Array, exponent: int) -> Array:
    return portable.power(portable.inverse(a) if exponent < 0 else a, abs(exponent))


def _scalar(numbers: Array) -> Array:
    return np.asarray(numbers, dtype=float)[..., None, None]


def _block(parts: tuple[Array, ...], width: int) -> Array:
    batch = np.broadcast_shapes(*(a.shape[:-2] for a in parts))
    full = [np.broadcast_to(a, batch + a.shape[-2:]) for a in parts]
    return np.concatenate([np.concatenate(full[i : i + width], -1) for i in range(0, len(full), width)], -2)


def _block_diagonal(node: Node, *parts: Array) -> Array:
    pairs = pairs_of(enumerate(parts), repeat=2)
    grid = tuple(a if i == j else np.zeros((a.shape[-2], b.shape[-1])) for (i, a), (j, b) in pairs)
    return _block(grid, len(parts))


def _kron(node: Node, a: Array, b: Array) -> Array:
    entries = a[..., :, None, :, None] * b[..., None, :, None, :]
    return entries.reshape(*entries.shape[:-4], a.shape[-2] * b.shape[-2], -1)


OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": lambda node, first, *rest: sum(rest, first),
    "neg": lambda node, a: -a,
    "mul": lambda node, a, b: product(a, b),
    "scale": lambda node, s, a: s * a,
    "hadamard": lambda node, a, b: a * b,
    "div": lambda node, a, s: a / s,
    "transpose": lambda node, a: a.mT,
    "inverse": lambda node, a: portable.inverse(a),
    "pinv": lambda node, a: _pinv(a),
    "ginv": lambda node, a, z: (g := _pinv(a)) + z - product(product(product(g, a), z), product(a, g)),
    "power": lambda node, a: _power(a, node.value),
    "sqrt": lambda node, a: _root(a),
    "block": lambda node, *parts: _block(parts, node.value[1]),
    "diag": _block_diagonal,
    "diagvec": lambda node, v: v * np.eye(v.shape[-2]),
    "tr": lambda node, a: _scalar(np.trace(a, axis1=-2, axis2=-1)),
    "det": lambda node, a: _scalar(portable.determinant(a)),
    "rank": lambda node, a: _scalar(_is_clear(eigenvalues(product(a.mT, a))).sum(axis=-1)),
    "norm": lambda node, a: _scalar(length(a)),
    "lmax": lambda node, a: _scalar(eigenvalues(a)[..., -1]),
    "lmin": lambda node, a: _scalar(eigenvalues(a)[..., 0]),
    "eig": lambda node, a: eigenvalues(a)[..., ::-1, None],
    "vec": lambda node, a: a.mT.reshape(*a.shape[:-2], -1, 1),
    "kron": _kron,
    "log": lambda node, s: portable.log(s),
    "exp": lambda node, s: portable.exp(s),
    "abs": lambda node, s: np.abs(s),
    "realpower": lambda node, t, s: portable.exp(t * portable.log(s)),
    "select": lambda node, at, a: np.take(
        a, at[:, 0].astype(int) - 1, axis=-2 if node.value == "rows" else -1
    ),
}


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
        return _block(tuple(part.reshape(*part.shape[:-2], -1, 1) for part in parts), 1)

    def apply(self, node: Node, args: list[Array]) -> Array:
        """The operation of a node on these arguments. Every one passes here, for a subclass to alter."""
        self.charge(args[0], _COSTS.get(node.op, 1))
        if node.op == "sizepower":
            return _power(args[0], node.value.at(self.point.sizes))
        result = OPERATIONS[node.op](node, *args)
        self.charge(result, 2)
        return result

    def _covariance(self, name: str, other: str, shape: tuple[int, int]) -> Array:
        """Of the entries of two noises, row by row."""
        graph = self.point.graph
        if name == other:
            C = self.value(graph.laws[name][1])
            return _block_diagonal(graph.laws[name][1], *[C] * (shape[0] // C.shape[-1]))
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
            root = _root(_block(tuple(blocks), len(group)))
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
