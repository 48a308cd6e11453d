"""Nodes evaluated in floating point at a whole batch of points: arrays of shape (..., rows, cols)."""

from collections.abc import Callable
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.moments import BILINEAR
from theory.language.operators import MOMENTS

Array = Any
_RANK_TOLERANCE = 1e-10
_COSTS = {"inverse": 5, "det": 3, "pinv": 30, "rank": 15, "sqrt": 20, "lmax": 10, "lmin": 10}


def to_array(matrix: Matrix) -> Array:
    return np.array([[float(x) for x in row] for row in matrix.tolist()])


def length(a: Array) -> Array:
    return np.sqrt((a * a).sum(axis=(-2, -1)))


def eigenvalues(a: Array) -> Array:
    """Of the symmetric part, rising."""
    return (
        a[..., 0] if a.shape[-1] == 1 else np.linalg.eigvalsh(np.nan_to_num(a + a.mT, posinf=0, neginf=0) / 2)
    )


def _root(a: Array) -> Array:
    values, vectors = np.linalg.eigh(np.nan_to_num(a, posinf=0, neginf=0))
    roots = np.sqrt(np.where(values < -1e-9 * values[..., -1:], np.nan, np.maximum(values, 0)))
    return (vectors * roots[..., None, :]) @ vectors.mT


def _scalar(numbers: Array) -> Array:
    return np.asarray(numbers, dtype=float)[..., None, None]


def _block(parts: tuple[Array, ...], width: int) -> Array:
    batch = np.broadcast_shapes(*(a.shape[:-2] for a in parts))
    full = [np.broadcast_to(a, batch + a.shape[-2:]) for a in parts]
    return np.concatenate([np.concatenate(full[i : i + width], -1) for i in range(0, len(full), width)], -2)


def _block_diagonal(node: Node, *parts: Array) -> Array:
    pairs = product(enumerate(parts), repeat=2)
    grid = tuple(a if i == j else np.zeros((a.shape[-2], b.shape[-1])) for (i, a), (j, b) in pairs)
    return _block(grid, len(parts))


def _kron(node: Node, a: Array, b: Array) -> Array:
    entries = a[..., :, None, :, None] * b[..., None, :, None, :]
    return entries.reshape(*entries.shape[:-4], a.shape[-2] * b.shape[-2], -1)


OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": lambda node, first, *rest: sum(rest, first),
    "neg": lambda node, a: -a,
    "mul": lambda node, a, b: a @ b,
    "scale": lambda node, s, a: s * a,
    "hadamard": lambda node, a, b: a * b,
    "div": lambda node, a, s: a / s,
    "transpose": lambda node, a: a.mT,
    "inverse": lambda node, a: 1 / a if a.shape[-1] == 1 else np.linalg.inv(a),
    "pinv": lambda node, a: np.linalg.pinv(np.nan_to_num(a, posinf=0, neginf=0), rtol=_RANK_TOLERANCE),
    "power": lambda node, a: np.linalg.matrix_power(a, node.value),
    "sqrt": lambda node, a: _root(a),
    "block": lambda node, *parts: _block(parts, node.value[1]),
    "diag": _block_diagonal,
    "diagvec": lambda node, v: v * np.eye(v.shape[-2]),
    "tr": lambda node, a: _scalar(np.trace(a, axis1=-2, axis2=-1)),
    "det": lambda node, a: _scalar(np.linalg.det(a)),
    "rank": lambda node, a: _scalar(np.linalg.matrix_rank(np.nan_to_num(a, posinf=0, neginf=0), tol=1e-8)),
    "norm": lambda node, a: _scalar(length(a)),
    "lmax": lambda node, a: _scalar(eigenvalues(a)[..., -1]),
    "lmin": lambda node, a: _scalar(eigenvalues(a)[..., 0]),
    "vec": lambda node, a: a.mT.reshape(*a.shape[:-2], -1, 1),
    "kron": _kron,
}


@cache
def _cubature(size: int, quartic: bool) -> tuple[Array, Array]:
    """Points and weights that give the standard normal moments to degree 3, or to degree 5."""
    axes = np.vstack([np.eye(size), -np.eye(size)])
    if not quartic:
        return axes * size**0.5, np.full(2 * size, 0.5 / size)
    pairs = [
        s * axes[i] + t * axes[j] for i, j in combinations(range(size), 2) for s in (1, -1) for t in (1, -1)
    ]
    weights = [1 + (size * size - 7 * size) / 18] + [(4 - size) / 18] * 2 * size + [1 / 36] * len(pairs)
    return np.vstack([np.zeros(size), axes, *pairs]) * 3**0.5, np.array(weights)


def _noise_degree(node: Node) -> int:
    if not node.random or node.op == "var":
        return int(node.random)
    parts = [_noise_degree(arg) for arg in node.args]
    return sum(parts) if node.op in BILINEAR else max(parts) * (node.value if node.op == "power" else 1)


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
        if node.op in MOMENTS:
            return self._moment(node)
        return self.apply(node, [self.value(arg) for arg in node.args])

    def apply(self, node: Node, args: list[Array]) -> Array:
        """The operation of a node on these arguments. Every one passes here, for a subclass to alter."""
        self.charge(args[0], _COSTS.get(node.op, 1))
        if node.op == "sizepower":
            return np.linalg.matrix_power(args[0], node.value.at(self.point.sizes))
        result = OPERATIONS[node.op](node, *args)
        self.charge(result, 2)
        return result

    def _moment(self, node: Node) -> Array:
        """A weighted sum over cubature points, which lie along a new first axis."""
        laws = {
            name: (self.value(mean), _root(self.value(cov)))
            for name, (mean, cov) in self.point.graph.laws.items()
            if any(name in arg.reads for arg in node.args)
        }
        degree = max(map(_noise_degree, node.args)) * (1 if node.op in ("E", "Bias") else 2)
        points, weights = _cubature(sum(mean.shape[-2] for mean, _ in laws.values()) or 1, degree > 3)
        samples: dict[Node, Array] = {}
        start = 0
        for name, (mean, root) in laws.items():
            self.charge(root, 20)
            noise = points[:, None, start : (start := start + mean.shape[-2]), None]
            samples[self.point.graph.make("var", value=name)] = mean + root @ noise

        def sample(node: Node) -> Array:
            if node not in samples:
                samples[node] = (
                    self.apply(node, list(map(sample, node.args))) if node.random else self.value(node)
                )
            return samples[node]

        def average(a: Array) -> Array:
            self.charge(a, 3)
            return np.tensordot(weights, a, 1) if a.ndim == 4 else a

        u, v = sample(node.args[0]), sample(node.args[-1])
        if node.op in ("E", "Bias"):
            return average(u if node.op == "E" else u - v)
        if node.op in ("Cov", "Var"):
            return average((u - average(u)) * (v - average(v)).mT)
        return average((u - v) * (u - v).mT if node.op == "MSEM" else (u - v).mT @ (u - v))
