"""The estimate for a hard case: what a backward-stable program may lose, and no more.

Each input is moved by a few units in the last place of its largest entry. The formula is then worked in 384
bits, with each entry of each step rounded once. So X'C X with a centring C keeps its digits under an offset,
where a product of floats would not, and a matrix that the formula inverts may be formed and solved.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from flint import arb_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.precision import Precision
from proofs_checks.properties.reference import REFERENCE_VALUES, SPECTRAL, at_places, for_reference
from proofs_checks.properties.rounding_errors import RUNS, UNROUNDED, RoundingEstimate, Unfair, normal_like
from proofs_checks.properties.sampler import condition_number
from theory.language import Term
from theory.language.operators import SELECTORS

_JUMPING = ("pinv", "rank", "ginv")  # at a lower rank


class Stable(RoundingEstimate):
    def __init__(self, point: Point, precision: Precision) -> None:
        super().__init__(precision, precision.hard_noise)
        self.points = [for_reference(point)]
        table = {
            op: operation if op in (*SELECTORS, "var") else partial(self._rounded, operation)
            for op, operation in REFERENCE_VALUES.items()
        }
        moving = {name: x for name, x in point.values.items() if not point.graph.variables[name].index_of}
        for _ in range(RUNS):
            self.points.append(point.changed({name: self._shaken(x, False) for name, x in moving.items()}))
            self.points[-1].table = table

    def runs(self, term: Term) -> Array:
        node = self.points[0].graph.node(term)
        return np.array([to_array(point.value(node)) for point in self.points])

    def move_indices(self, places: Mapping[str, int]) -> None:
        self.points = [at_places(point, places) for point in self.points]

    def condition(self) -> float:
        return max((condition_number(x, x.rank()) for x in self.points[0].values.values()), default=1.0)

    def _shaken(self, matrix: Matrix, by_entry: bool) -> Matrix:
        array = to_array(matrix)
        noise, sizes = self.noise * normal_like(self.random, array), np.abs(array)
        if not np.isfinite(sizes).all():  # an exponential may pass the range of floats on its way
            return mx.hadamard(matrix, arb_mat((1 + noise).tolist()))
        return arb_mat(matrix) + arb_mat((noise * (sizes if by_entry else sizes.max())).tolist())

    def _rounded(self, operation: Callable[..., Matrix], point: Point, node: Node, *args: Matrix) -> Matrix:
        if not node.reads:
            return operation(point, node, *args)
        if node.op in SPECTRAL:
            args = ((args[0] + args[0].transpose()) / 2,)
        elif node.op in _JUMPING:
            args = self._shaken(args[0], False), *args[1:]
            if np.linalg.cond(to_array(args[0])) > self.precision.hard.condition:
                raise Unfair
        result = operation(point, node, *args)
        if node.op in ("block", *SPECTRAL):  # a block is as much an input as its parts are
            return self._shaken(result, False)
        return result if node.op in UNROUNDED else self._shaken(result, True)
