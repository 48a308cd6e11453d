"""The tolerance of a hard case: what a backward-stable program may lose, and no more.

Each input is moved by a few units in the last place of its largest entry. The formula is then worked in 384
bits, with each entry of each step rounded once. So X'C X with a centring C keeps its digits under an offset,
where a product of floats would not, and a matrix that the formula inverts may be formed and solved.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from flint import arb_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.precision import Precision
from proofs_checks.properties.reference import REFERENCE_VALUES
from proofs_checks.properties.tolerance import RUNS, SAFETY, UNROUNDED, Target, Unfair
from theory.language.operators import SELECTORS

_JUMPING = ("pinv", "rank", "ginv")  # at a lower rank


class _Rounding:
    """A table of operations, each of which rounds."""

    def __init__(self, precision: Precision) -> None:
        self.precision, self.random = precision, np.random.Generator(np.random.SFC64(0))
        self.table = {
            op: partial(self._apply, operation) if op not in (*SELECTORS, "var") else operation
            for op, operation in REFERENCE_VALUES.items()
        }

    def shaken(self, matrix: Matrix, by_entry: bool) -> Matrix:
        sizes = np.abs(to_array(matrix))
        noise = self.random.standard_normal(sizes.shape) * self.precision.hard_noise
        if mx.is_exact(matrix) and matrix == matrix.transpose():
            noise = np.triu(noise) + np.triu(noise, 1).T
        if not np.isfinite(sizes).all():  # an exponential may pass the range of floats on its way
            return mx.hadamard(matrix, arb_mat((1 + noise).tolist()))
        return arb_mat(matrix) + arb_mat((noise * (sizes if by_entry else sizes.max())).tolist())

    def _apply(self, operation: Callable[..., Matrix], point: Point, node: Node, *args: Matrix) -> Matrix:
        if not node.reads:
            return operation(point, node, *args)
        if node.op in _JUMPING:
            args = self.shaken(args[0], by_entry=False), *args[1:]
            if np.linalg.cond(to_array(args[0])) > self.precision.hard.condition:
                raise Unfair
        result = operation(point, node, *args)
        if node.op == "block":  # it is as much an input as its parts are
            return self.shaken(result, by_entry=False)
        return result if node.op in UNROUNDED else self.shaken(result, by_entry=True)


def stable_targets(
    point: Point, wanted: dict[Node, Array], precision: Precision, rtol: float
) -> list[Target]:
    """For nodes and their exact values. Raises one of `UNJUDGED`."""
    rounding, deviations = _Rounding(precision), dict.fromkeys(wanted, 0.0)
    moving = [name for name in point.values if not point.graph.variables[name].index_of]
    for _ in range(RUNS):
        moved = point.changed({name: rounding.shaken(point.values[name], by_entry=False) for name in moving})
        moved.table = rounding.table
        for node, value in wanted.items():
            deviations[node] = np.maximum(deviations[node], np.abs(to_array(moved.value(node)) - value).max())
    factor = SAFETY + rtol / precision.hard_noise
    targets = []
    for node, value in wanted.items():
        size = np.abs(value).max()
        if size and not 1 / precision.extent < size < precision.extent:
            raise Unfair
        targets.append(Target(value, float(factor * deviations[node] + (precision.floor + rtol) * size)))
    return targets
