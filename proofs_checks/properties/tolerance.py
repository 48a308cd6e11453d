"""How far rounding may take an honest program from the exact value of a formula.

The formula is evaluated as written, several times over, with noise of a few hundred units in the last place
in every input and every intermediate result. The spread of the answers is its conditioning at that point.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from proofs_checks.exact import Undefined
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node, degree_of
from proofs_checks.exact.numerical.floats import Array, Batch, to_array
from proofs_checks.properties.reference import for_reference
from proofs_checks.properties.sampler import condition_number
from proofs_checks.properties.scaling import Exponents
from theory.language.operators import Degree

NOISE = 2.0**-44
RUNS = 3
SAFETY = 32  # times the worst deviation of a noisy run
FLOOR = 2.0**-30  # of the largest entry: well above double precision, and well below single
HAZARD = 2.0**-46  # of the largest entry, for each unit of `hazard`
USELESS = 1e-3  # a case that allows this share of its answer tests nothing
_EXTENT = 2.0**400  # a result within this factor of 1 can be squared
_EXACT = frozenset({"neg", "transpose", "block", "diag", "diagvec", "vec", "rank"})
_LEVELS = np.array([0.0] + [NOISE] * RUNS)[:, None, None]  # the first run has no noise


class Target(NamedTuple):
    """The exact value, rounded, and the largest error that an entry may have."""

    value: Array
    allowance: float


class _Unfair(ArithmeticError):
    """Floating point cannot be expected to get this case right."""


def _largest(array: Array) -> Array:
    return np.abs(array).max(axis=(-2, -1), keepdims=True)


class _Noisy(Batch):
    def __init__(self, point: Point, exponents: Exponents) -> None:
        self.random = np.random.Generator(np.random.SFC64(0))
        # What another honest route may lose where the formula does not: the square of the condition number
        # of a matrix that is inverted, or that of an input times the ratio between the terms of a sum.
        conditions = (condition_number(matrix, matrix.rank()) for matrix in point.values.values())
        self.hazard = self.input_condition = max(conditions, default=1.0)
        values = {}
        for name, matrix in point.values.items():
            array = to_array(matrix)
            values[name] = self._shaken(array, np.abs(array).max() or 2.0 ** exponents.get(name, 0))
        super().__init__(point, values, {})

    def _shaken(self, array: Array, size: Array) -> Array:
        level = size * _LEVELS
        return array + level * self.random.standard_normal(level.shape[:-2] + array.shape[-2:])

    def apply(self, node: Node, args: list[Array]) -> Array:
        if node.op == "sqrt":
            # Absolute eigenvalues give a singular matrix the square root of the noise, as it deserves.
            values, vectors = np.linalg.eigh((args[0] + args[0].mT) / 2)
            result = (vectors * np.sqrt(np.abs(values))[..., None, :]) @ vectors.mT
        elif node.op in ("pinv", "rank"):
            result = self._at_exact_rank(node, args[0])
        else:
            result = super().apply(node, args)
        if node.op in _EXACT:
            return result
        if node.op in ("inverse", "pinv"):
            self.hazard = max(self.hazard, (np.abs(args[0]).max() * np.abs(result).max()) ** 2)
        elif node.op == "add" and not node.random:
            self.hazard = max(self.hazard, self.input_condition * _imbalance(args))
        size = _size(node, args, result)
        if not np.all(size < _EXTENT) or 0 < size.max() < 1 / _EXTENT:
            raise _Unfair
        return self._shaken(result, size)

    def _at_exact_rank(self, node: Node, matrix: Array) -> Array:
        """These two jump where the rank drops, so a case is fair only if rounding leaves the rank plain."""
        argument = node.args[0]
        rank = self.point.rank(argument)
        left, values, right = np.linalg.svd(matrix, full_matrices=False)
        plain = values[0]
        if rank and plain[rank - 1] < plain[0] * 2.0**-24:
            raise _Unfair
        if rank < len(plain):
            unrounded = np.array_equal(matrix[0], to_array(self.point.value(argument)))
            if not unrounded or plain[rank] > plain[0] * 2.0**-53:
                raise _Unfair
        if node.op == "rank":
            return np.full((len(matrix), 1, 1), float(rank))
        return (right[:, :rank].mT / values[:, None, :rank]) @ left[..., :rank].mT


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


def targets(point: Point, nodes: Sequence[Node], exponents: Exponents) -> list[Target] | None:
    """A target for each node, or None if the case is too ill-conditioned to judge by.

    `exponents` give the units of a variable that is zero.
    """
    found, point = [], for_reference(point)
    try:
        with np.errstate(all="ignore"):
            noisy = _Noisy(point, exponents)
            for node in nodes:
                runs, value = noisy.value(node), to_array(point.value(node))
                size = np.abs(value).max()
                floor = FLOOR + HAZARD * noisy.hazard
                allowance = float(SAFETY * np.abs(runs - value).max() + floor * size)
                if not allowance < (USELESS * size or np.inf):
                    return None
                found.append(Target(value, allowance))
    except (_Unfair, Undefined, OverflowError, np.linalg.LinAlgError):
        return None
    return found
