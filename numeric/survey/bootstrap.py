"""The rescaled bootstrap of Rao, Wu and Yue, for every stage that adds to the variance.

Of a group's n units, n - 1 are drawn with replacement. A unit drawn m times has its weight multiplied by
1 + c (m n / (n - 1) - 1), whose variance is c^2. The factors of the stages multiply, and each c is set so
that, over all draws, a total has exactly its linearised variance. No c is above 1, so no weight is negative.
"""

from collections.abc import Iterator

import numpy as np

from numeric.inputs import Array
from numeric.survey.labels import one_each
from numeric.survey.replicates import Replicates
from numeric.survey.stages import Stage

MOST_REPLICATES = 100_000


class Bootstrap(Replicates):
    """Replicate r is drawn from the seed (`seed`, r) whenever it is needed, so none is stored."""

    method = "bootstrap"

    def __init__(self, stages: tuple[Stage, ...], w0: Array, lonely: str, count: int, seed: int) -> None:
        if not (isinstance(count, int | np.integer) and 2 <= count <= MOST_REPLICATES):
            raise ValueError(f"a bootstrap needs from 2 to {MOST_REPLICATES:,} replicates, not {count!r}")
        if not (isinstance(seed, int | np.integer) and seed >= 0):
            raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")
        self.w0, self.seed, self.df = w0, seed, stages[0].df
        inflation = max(stage.inflation(lonely) for stage in stages)
        self.scales = np.full(count, inflation / count)
        self._draws = []
        mean_square = np.ones(len(w0))  # of the product of the factors above each row
        for stage in stages:
            group_of_row = stage.group[stage.unit]
            adjusted = stage.lonely(lonely) & (lonely == "adjust")
            variance = stage.reach * (1 - stage.fraction) * stage.inflation(lonely) / inflation
            variance *= ((stage.counts > 1) | adjusted) / one_each(group_of_row, mean_square)
            self._draws.append(_Draw(stage, np.sqrt(variance)))
            mean_square *= 1 + variance[group_of_row]

    def weights(self) -> Iterator[Array]:
        for r in range(len(self.scales)):
            rng, weights = np.random.default_rng([self.seed, r]), self.w0.copy()
            for draw in self._draws:
                weights *= draw.factors(rng)
            yield weights


class _Draw:
    """The resampling of one stage. `spread` is each group's c."""

    def __init__(self, stage: Stage, spread: Array) -> None:
        counts = stage.counts[stage.group]
        self.unit, self.spread = stage.unit, spread[stage.group]
        self.growth = counts / np.maximum(counts - 1, 1)
        self.lonely = np.flatnonzero((counts == 1) & (self.spread > 0))
        self.by_group = np.argsort(stage.group, kind="stable")
        self.starts = np.repeat(np.cumsum(stage.counts) - stage.counts, stage.counts - 1)
        self.choices = np.repeat(stage.counts, stage.counts - 1)

    def factors(self, rng: np.random.Generator) -> Array:
        """What each row's weight is multiplied by."""
        drawn = self.by_group[self.starts + rng.integers(self.choices)]
        change = self.spread * (np.bincount(drawn, minlength=len(self.spread)) * self.growth - 1)
        # Under "adjust", a lonely unit goes up or down at the cost of all the units.
        change[self.lonely] = self.spread[self.lonely] * rng.choice([-1.0, 1.0], len(self.lonely))
        return np.asarray(((1 + change) * (1 - change[self.lonely].sum() / len(change)))[self.unit])
