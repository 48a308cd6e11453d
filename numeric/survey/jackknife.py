"""The delete-one-PSU jackknife: JKn within strata, which is JK1 when there is one stratum.

A replicate's scale is (1 - f)(n - 1) / n, in a stratum of n PSUs. So that it always agrees with the
linearised variance of a Horvitz-Thompson total, it differs from R's in two places: the linearised terms of
later stages are added, and "adjust" and "average" mean what they do in `Design`. The weights that it hands on
lack those later terms.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from numeric.gram import row_blocks
from numeric.inputs import Array
from numeric.survey.parts import dense, summing
from numeric.survey.replicates import Replicates
from numeric.survey.stages import Stage


class Jackknife(Replicates):
    """One replicate for each PSU of a stratum that varies. It drops the PSU and scales up the others."""

    method = "jackknife"

    def __init__(self, stages: tuple[Stage, ...], w0: Array, lonely: str) -> None:
        stage = self.stage = stages[0]
        self.w0, self.df, self.stages_unseen = w0, stage.df, len(stages) - 1
        alone = stage.lonely(lonely)
        counts = stage.counts
        scales = (1 - stage.fraction) * (counts - 1) / counts * stage.inflation(lonely)
        # A lonely PSU has no others in its stratum, so under "adjust" all the other PSUs make up for it.
        self._adjusted = alone & (lonely == "adjust")
        scales[self._adjusted] = (1 - stage.fraction[self._adjusted]) * (1 - 1 / len(stage.group)) ** 2
        self.units = np.flatnonzero(scales[stage.group] > 0)
        self.scales = scales[stage.group[self.units]]
        self._peers = np.where(self._adjusted, len(stage.group), counts)

    def weights(self) -> Iterator[Array]:
        stratum_of_row = self.stage.group[self.stage.unit]
        for unit in self.units:
            stratum = self.stage.group[unit]
            peers = (stratum_of_row == stratum) | self._adjusted[stratum]
            growth = 1 + peers / (self._peers[stratum] - 1)
            yield np.where(self.stage.unit == unit, 0.0, self.w0 * growth)

    def describe(self, r: int) -> str:
        first = int((self.stage.unit == self.units[r]).argmax())
        return f"the jackknife replicate without the PSU of row {first} (counted from 0)"

    def totals(self, Y: Any) -> Iterator[Array]:
        """From the sums of the PSUs, with no pass over the rows for each replicate."""
        sums = summing(self.stage.unit, len(self.stage.group), self.w0) @ Y
        by_stratum, whole = summing(self.stage.group, len(self._peers)) @ sums, sums.sum(axis=0)
        for rows in row_blocks(len(self.units), min(Y.shape[1], 256)):
            own, strata = dense(sums[self.units[rows]]), self.stage.group[self.units[rows]]
            pooled = np.where(self._adjusted[strata, None], whole, dense(by_stratum[strata]))
            yield whole - own + (pooled - own) / (self._peers[strata, None] - 1)
