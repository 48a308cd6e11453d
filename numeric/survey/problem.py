"""A calibration problem, and its solution for one set of design weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis
from numeric.survey.columns import Columns
from numeric.survey.distances import Distance
from numeric.survey.households import Units
from numeric.survey.infeasible import ExactTotals, Infeasible, contradiction, explain
from numeric.survey.newton import Multipliers, solve
from numeric.survey.parts import Positions
from numeric.survey.weight_bounds import Limits
from numeric.survey.wide import find_basis

STAGE = 16.0
VANISHING = 1e-10  # a ratio this far below the mean one is on its way to zero


@dataclass(frozen=True, eq=False)
class Solved:
    """Each unit's ratio `g`, a multiplier for every column, and the totals `achieved` on the basis."""

    g: Array
    multipliers: Array
    achieved: Array
    steps: int


@dataclass(frozen=True, eq=False)
class CalibrationProblem:
    """All the columns, exact ones first, with one row for each of the `units`.

    `softness` is 1 / (2 a): 0 if exact, and infinite if a = 0.
    """

    X: Columns
    totals: Array
    softness: Array
    covariances: tuple[tuple[slice, Any], ...]  # of the blocks whose totals are estimates
    distance: Distance
    limits: Limits
    units: Units

    @property
    def used(self) -> Positions:
        """The columns that have any effect on the weights."""
        return np.flatnonzero(self.softness < np.inf)

    @cached_property
    def emptied(self) -> NDArray[np.bool_]:
        """The rows that must get weight zero, since they count towards a total of zero and none is negative.

        Raking would only approach that, with a multiplier that falls for ever.
        """
        n = self.X.shape[0]
        zero = np.flatnonzero((self.totals == 0) & (self.softness == 0))
        if not len(zero) or np.any(self.distance.lower != 0):
            return np.zeros(n, dtype=bool)
        above, below = (self.X.select(zero).positive_part(sign) for sign in (1.0, -1.0))
        one_sign = 1.0 * ((above.totals(np.ones(n)) == 0) | (below.totals(np.ones(n)) == 0))
        return above.times(one_sign) + below.times(one_sign) > 0

    def basis(self, w0: Array) -> ColumnBasis:
        """The problem on independent columns. Raises Infeasible if redundant totals disagree."""
        basis = self._eased(w0, 1.0)
        if basis.contradiction is not None:
            v = np.zeros(len(self.totals))
            v[self.used] = basis.contradiction
            exact = np.flatnonzero(self.softness == 0)
            raise contradiction([self.X.names[j] for j in exact], self.totals[exact], v[exact])
        return basis

    def _eased(self, w0: Array, easing: float) -> ColumnBasis:
        """The basis with the penalties divided by `easing`."""
        used = self.used
        X = self.X if len(used) == len(self.softness) else self.X.select(used)
        return find_basis(X, w0, self.totals[used], self.softness[used] * easing)

    def solve(self, whole: ColumnBasis) -> Solved:
        """The weights' ratios and multipliers. Weights that miss an exact total are never returned."""
        basis = self._eased(whole.w0 * ~self.emptied, 1.0) if self.emptied.any() else whole
        possible = basis.contradiction is None
        solution = solve(basis, self.distance) if possible else None
        if solution is None and (error := self._infeasible(whole.w0)):
            raise error
        if solution is None and possible:
            solution = self._by_stages(basis)
        if solution is None:
            raise ValueError(self._failure())
        basis, solution = self._without_vanishing_rows(basis, solution)
        multipliers = np.zeros(len(self.totals))
        multipliers[self.used[basis.kept]] = solution.mu
        if basis is whole:
            return Solved(solution.g, multipliers, solution.achieved, solution.steps)
        g = np.where(basis.w0 > 0, solution.g, 0.0)
        return Solved(g, multipliers, whole.X.totals(whole.w0 * g), solution.steps)

    def _without_vanishing_rows(
        self, basis: ColumnBasis, solution: Multipliers
    ) -> tuple[ColumnBasis, Multipliers]:
        """Solve again if several totals together force weights to zero, as the approach costs digits."""
        if self.distance.piecewise_linear or np.any(self.distance.lower != 0):
            return basis, solution
        vanishing = basis.w0 * (solution.g * basis.w0.sum() < VANISHING * (basis.w0 @ solution.g))
        if vanishing.any():
            rest = self._eased(basis.w0 - vanishing, 1.0)
            if rest.contradiction is None and (again := solve(rest, self.distance)):
                return rest, again
        return basis, solution

    def _failure(self) -> str:
        causes = []
        if self.distance.bounded and (self.softness == 0).any():
            causes.append(f"the totals are at the very edge of what weights {self.limits} can meet")
        if (self.softness[self.used] > 0).any():
            causes.append("a penalty is too large for the scale of its variables")
        return f"the weights did not converge: {', or '.join(causes) or 'the variables are nearly dependent'}"

    def _by_stages(self, basis: ColumnBasis) -> Multipliers | None:
        """Raise the penalties from mild to their own, since a stiff one with bounds is all corners."""
        softness = self.softness[self.used][basis.kept][~basis.exact]
        stiffness = np.max(basis.lengths[~basis.exact] ** 2 / softness, initial=1.0)
        solution = None
        for stage in reversed(range(int(np.log(stiffness) / np.log(STAGE)))):
            # A power of 4 scales the penalties exactly, so every stage keeps the same columns.
            eased = self._eased(basis.w0, STAGE**stage)
            eased.gram_is_safe = False  # the few rows off their bounds need every digit
            solution = solve(eased, self.distance, solution)
            if solution is None:
                break
        return solution

    def _infeasible(self, w0: Array) -> Infeasible | None:
        which = np.flatnonzero(self.softness == 0)
        return explain(ExactTotals(self.X.select(which), w0, self.totals[which]), self.distance, self.limits)
