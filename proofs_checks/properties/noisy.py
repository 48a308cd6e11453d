"""The estimate for an ordinary case: the formula as written, in floats, with noise in every step."""

from collections.abc import Collection, Mapping

import numpy as np

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node, degree_of
from proofs_checks.exact.numerical.floats import Array, Batch, to_array
from proofs_checks.properties.precision import Precision
from proofs_checks.properties.reference import at_places, for_reference
from proofs_checks.properties.rounding_errors import RUNS, UNROUNDED, RoundingEstimate, Unfair
from proofs_checks.properties.sampler import condition_number
from theory.language import Term
from theory.language.operators import Degree

_IS_NOISY = np.array([0.0] + [1.0] * RUNS)[:, None, None]


def _largest(array: Array) -> Array:
    return np.abs(array).max(axis=(-2, -1), keepdims=True)


def is_blurred(matrix: Array, rank: int, precision: Precision) -> bool:
    """Whether the singular values in floating point leave doubt about this rank."""
    values = np.linalg.svd(matrix.astype(precision.dtype), compute_uv=False)
    if rank and values[rank - 1] < values[0] * precision.plain_rank:
        return True
    return bool(rank < len(values) and values[rank] > values[0] * precision.unit)


class Noisy(RoundingEstimate, Batch):
    """`units` are the sizes of variables that may be zero, and those in `computed` hold rounding errors."""

    def __init__(
        self, point: Point, precision: Precision, units: Mapping[str, float], computed: Collection[str] = ()
    ) -> None:
        RoundingEstimate.__init__(self, precision, precision.noise)
        self.computed = frozenset(computed)
        given = (matrix for name, matrix in point.values.items() if name not in computed)
        self.hazard = self.input_condition = max((condition_number(x, x.rank()) for x in given), default=1.0)
        values = {}
        for name, matrix in point.values.items():
            if not point.graph.variables[name].index_of:
                array = to_array(matrix)
                values[name] = self._shaken(array, np.abs(array).max() or units.get(name, 1.0))
        Batch.__init__(self, for_reference(point), values, {})

    def _shaken(self, array: Array, size: Array) -> Array:
        level = size * self.noise * _IS_NOISY
        return array + level * self.random.standard_normal(level.shape[:-2] + array.shape[-2:])

    def value(self, node: Node) -> Array:
        if node.op == "given" and node not in self.known:  # it has no evaluation in floats
            exact = to_array(self.point.value(node))
            self.known[node] = self._shaken(exact, _largest(exact) * self.input_condition**2)
        return super().value(node)

    def runs(self, term: Term) -> Array:
        value = self.value(self.point.graph.node(term))
        return np.broadcast_to(value, (RUNS + 1, *value.shape[-2:]))

    def reference(self, term: Term) -> Array:
        return to_array(self.point.value(self.point.graph.node(term)))

    def move_indices(self, places: Mapping[str, int]) -> None:
        for kept in (self.known, self.constants):
            for node in [node for node in kept if not node.reads.isdisjoint(places)]:
                del kept[node]
        self.point = at_places(self.point, places)

    def apply(self, node: Node, args: list[Array]) -> Array:
        if node.op == "sqrt":
            # Absolute eigenvalues give a singular matrix the square root of the noise, as it deserves.
            values, vectors = np.linalg.eigh((args[0] + args[0].mT) / 2)
            result = (vectors * np.sqrt(np.abs(values))[..., None, :]) @ vectors.mT
        elif node.op in ("pinv", "rank"):
            result = self._at_plain_rank(node, args[0])
        elif node.op == "ginv":
            (A, Z), G = args, self._at_plain_rank(node, args[0])
            result = G + Z - G @ A @ Z @ A @ G
        else:
            result = super().apply(node, args)
        if node.op in UNROUNDED:
            return result
        if node.op in ("inverse", "pinv", "ginv"):
            self.hazard = max(self.hazard, (np.abs(args[0]).max() * np.abs(result).max()) ** 2)
        elif node.op == "add" and not node.random:
            self.imbalance = max(self.imbalance, _imbalance(args))
            self.hazard = max(self.hazard, self.input_condition * self.imbalance)
        elif node.op == "exp":
            self.hazard = max(self.hazard, np.exp(np.abs(args[0]).max()))
        size, extent = _size(node, args, result), self.precision.extent
        if not np.all(size < extent) or 0 < size.max() < 1 / extent:
            raise Unfair
        return self._shaken(result, size)

    def _at_plain_rank(self, node: Node, matrix: Array) -> Array:
        """These jump where the rank drops, so a case is fair only if rounding leaves the rank plain."""
        matrix = np.broadcast_to(matrix, (RUNS + 1, *matrix.shape[-2:]))
        left, values, right = np.linalg.svd(matrix, full_matrices=False)
        rank = self._rank(node.args[0], matrix[0], values[0])
        if node.op == "rank":
            return np.full((len(matrix), 1, 1), float(rank))
        return (right[:, :rank].mT / values[:, None, :rank]) @ left[..., :rank].mT

    def _rank(self, node: Node, matrix: Array, values: Array) -> int:
        precision = self.precision
        if not self.computed.isdisjoint(node.reads):
            rank = int(np.sum(values > values[0] * precision.noise))
            if rank and values[rank - 1] < values[0] * precision.plain_rank:
                raise Unfair
            return rank
        rank = self.point.rank(node)
        if is_blurred(matrix, rank, precision):
            raise Unfair
        is_rounded = not np.array_equal(matrix.astype(precision.dtype), to_array(self.point.value(node)))
        if rank < len(values) and is_rounded:
            raise Unfair
        return rank

    def condition(self) -> float:
        """The largest condition number of an input, or of a matrix that has been inverted."""
        inverted = [self.known[node.args[0]] for node in self.known if node.op == "inverse"]
        return float(max([self.input_condition, *(np.linalg.cond(x).max() for x in inverted)]))


def _imbalance(terms: list[Array]) -> float:
    """The largest term of a sum over the least, among those that are more than noise."""
    by_run = (_largest(term).ravel().tolist() for term in terms)
    sizes = [runs[0] for runs in by_run if 2 * runs[0] > max(runs)]
    return float(max(sizes) / min(sizes)) if sizes else 1.0


def _size(node: Node, args: list[Array], result: Array) -> Array:
    """What the rounding error of an operation is in proportion to."""
    if degree_of(node) is Degree.PRODUCT:
        return _largest(args[0]) * _largest(args[1])
    if node.op in ("add", "tr", "lmax", "lmin", "eig"):
        return sum(map(_largest, args)) / len(args)
    if node.op == "det":
        return _largest(args[0]) ** args[0].shape[-1]
    if node.op == "power":
        return np.maximum(_largest(args[0]) ** node.value, _largest(result))
    return _largest(result)
