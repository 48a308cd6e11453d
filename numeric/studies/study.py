"""Draw many samples, apply each strategy to each, and keep what is needed to judge them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from numeric.inputs import Array
from numeric.selection.problem import SelectionProblem, forced_positions
from numeric.selection.selector import Selector
from numeric.selection.strategies import STRATEGIES, Choice, Rule
from numeric.studies.backends import run_batches
from numeric.studies.populations import Population
from numeric.survey import Design, Infeasible

BATCH = 10
MEASURES = ("error", "covered", "naive_covered", "spread", "negative")


@dataclass(frozen=True, eq=False)
class Plan:
    """Samples of `n` from `population`, each calibrated in every way that `strategies` names.

    Besides the strategies of `Selector`, "true" calibrates on the columns that matter, and "first:K" on the
    first K that are not forced. Replicate r draws from the seed (`seed`, r), wherever it is run.
    """

    population: Population
    n: int
    strategies: Sequence[str]
    forced: Sequence[int] = ()
    seed: int = 0
    bounds: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not self.strategies:
            raise ValueError("a study needs at least one strategy")
        if self.population.expected_rows(self.n) >= self.population.size:
            raise ValueError(f"a sample of {self.n} is the whole population, so there is no error to study")
        for name in self.strategies:
            self.fixed_columns(name)

    def fixed_columns(self, strategy: str) -> list[int] | None:
        """The columns that a strategy uses in every sample, or None if it chooses them."""
        p = len(self.population.names)
        forced = forced_positions(self.forced, None, p).tolist()
        free = [j for j in range(p) if j not in forced]
        kind, _, count = strategy.partition(":")
        if kind == "first" and count.isdecimal():
            if int(count) > len(free):
                raise ValueError(f"{strategy} asks for more than the {len(free)} candidates there are")
            return [*forced, *free[: int(count)]]
        if strategy == "true":
            if self.population.signal is None:
                raise ValueError('the strategy "true" needs a simulated population')
            return sorted({*forced, *self.population.signal})
        if strategy not in STRATEGIES:
            raise ValueError(
                f"strategy must be one of {', '.join(STRATEGIES)}, true, first:K, not {strategy!r}"
            )
        return {"none": forced, "all": list(range(p))}.get(strategy)

    def __call__(self, replicates: range) -> Array:
        """Replicates by strategies by `MEASURES`, with NaN where no weights exist."""
        rules = [self._rule(name) for name in self.strategies]
        return np.array([self._replicate(r, rules) for r in replicates])

    def _rule(self, strategy: str) -> Rule:
        columns = self.fixed_columns(strategy)
        return STRATEGIES[strategy] if columns is None else partial(_these, columns)

    def _replicate(self, number: int, rules: list[Rule]) -> Array:
        population = self.population
        sample = population.draw(self.n, np.random.default_rng([self.seed, number]))
        design = Design(sample.weights, sample.strata, sample.psu, sample.fpc)
        X, y = population.X[sample.rows], population.y[sample.rows]
        selector = Selector(design, X, y, self.forced, missing="omit")
        truth = np.nansum(population.y)
        measures = np.full((len(rules), len(MEASURES)), np.nan)
        for row, rule in zip(measures, rules, strict=True):
            try:
                done = selector.calibrate(population.totals, population.size, rule, self.bounds)
            except Infeasible:
                continue
            covered = [low <= truth <= high for low, high in (done.total.interval(), done.naive.interval())]
            negative = (done.weights < 0).mean()
            row[:] = done.total.value - truth, *covered, done.spread, negative
        return measures


def _these(columns: list[int], problem: SelectionProblem) -> Choice:
    return Choice.exact(problem, np.flatnonzero(np.isin(problem.free, columns)))


@dataclass(frozen=True, eq=False)
class Study:
    """A plan and its results: replicates by strategies by `MEASURES`."""

    plan: Plan
    results: Array

    def measure(self, strategy: str, name: str) -> Array:
        """One of `MEASURES` in every replicate."""
        return self.results[:, list(self.plan.strategies).index(strategy), MEASURES.index(name)]


def run_study(
    plan: Plan,
    replicates: int,
    jobs: int = -1,
    scheduler: str | None = None,
    advance: Callable[[int], object] | None = None,
) -> Study:
    """Run on `jobs` processes (-1 is one a core), or on the Dask cluster whose address is `scheduler`.

    `advance` is told how many more replicates are done, after each batch.
    """
    if replicates < 2:
        raise ValueError(f"a study needs at least 2 replicates, not {replicates}")
    batches = [range(replicates)[start : start + BATCH] for start in range(0, replicates, BATCH)]
    parts = []
    with closing(run_batches(plan, batches, jobs, scheduler)) as results:
        for part in results:
            parts.append(part)
            if advance is not None:
                advance(len(part))
    return Study(plan, np.concatenate(parts))
