"""Finite populations with a known truth, and probability samples from them.

>>> population = simulate("sparse", size=5_000)
>>> sample = population.draw(200, np.random.default_rng(1))
>>> X, y = population.X[sample.rows], population.y[sample.rows]
>>> X.shape, float(sample.weights.sum()), population.totals.shape
((200, 50), 5000.0, (50,))
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

CORRELATION = 0.3
STRONG = 5
MEAN = 10.0

SCENARIOS = {
    "sparse": "normal candidates, of which 5 matter equally",
    "weak": "normal candidates, each with a small effect of random size and sign",
    "aligned": "normal candidates, all with the same small effect",
    "noise": "normal candidates, of which none matters",
    "skewed": "lognormal candidates, of which 5 matter equally",
}


@dataclass(frozen=True)
class Sample:
    """The rows drawn, and what `Design(weights, strata, psu, fpc)` needs to know about the draw."""

    rows: NDArray[np.intp]
    weights: NDArray[np.float64]
    strata: NDArray[np.intp]
    psu: NDArray[np.intp]
    fpc: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Population:
    """Every unit's candidate variables `X` (with no column of ones) and outcome `y`.

    `signal` holds the positions of the columns that matter, where that is known. `strata` and `clusters`
    hold one label a unit, and say how samples are drawn. `y` is NaN where it is missing: such units are
    sampled and calibrated like the others, and add nothing to its total.
    """

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    names: tuple[str, ...]
    signal: tuple[int, ...] | None = None
    strata: NDArray[np.generic] | None = None
    clusters: NDArray[np.generic] | None = None

    @property
    def size(self) -> int:
        """The number of units, which is the total of the column of ones."""
        return len(self.y)

    @cached_property
    def totals(self) -> NDArray[np.float64]:
        """The true total of each column of `X`."""
        return np.asarray(self.X.sum(axis=0))

    @cached_property
    def _frame(self) -> tuple[NDArray[np.intp], list[NDArray[np.intp]]]:
        """Each row's sampling unit, and the sampling units of each stratum."""
        stratum = np.zeros(self.size, np.intp) if self.strata is None else _codes(self.strata)
        unit = np.arange(self.size)
        if self.clusters is not None:
            unit = _codes(stratum * self.size + _codes(self.clusters))
        return unit, [np.unique(unit[stratum == h]) for h in range(stratum.max() + 1)]

    def allocation(self, n: int) -> NDArray[np.intp]:
        """How many of `n` sampling units each stratum gives: in proportion to its size, and at least two."""
        sizes = np.array([len(units) for units in self._frame[1]])
        least = np.minimum(sizes, 2)
        if not least.sum() <= n <= sizes.sum():
            unit = "units" if self.clusters is None else "clusters"
            raise ValueError(f"a sample needs between {least.sum()} and {sizes.sum()} {unit}, not {n}")
        quota = n * sizes / sizes.sum()
        counts: NDArray[np.intp] = np.maximum(quota.astype(np.intp), least)
        while (short := n - counts.sum()) != 0:
            movable = np.flatnonzero(counts < sizes if short > 0 else counts > least)
            counts[movable[np.argmax(short * (quota - counts)[movable])]] += np.sign(short)
        return counts

    def expected_rows(self, n: int) -> float:
        """The mean number of rows in a sample of `n`, which differs from `n` if there are clusters."""
        unit, frames = self._frame
        rows = np.bincount(unit)
        return float(sum(k * rows[u].sum() / len(u) for u, k in zip(frames, self.allocation(n), strict=True)))

    def draw(self, n: int, rng: np.random.Generator) -> Sample:
        """Draw `n` units (whole clusters, if there are any) without replacement, within each stratum."""
        unit, frames = self._frame
        counts = self.allocation(n)
        sizes = np.array([len(units) for units in frames], dtype=float)
        drawn = np.concatenate([rng.choice(u, k, replace=False) for u, k in zip(frames, counts, strict=True)])
        rows, strata = drawn, np.repeat(np.arange(len(frames)), counts)
        if self.clusters is not None:
            stratum_of_unit = np.full(self.size, -1)
            stratum_of_unit[drawn] = strata
            rows = np.flatnonzero(stratum_of_unit[unit] >= 0)
            strata = stratum_of_unit[unit[rows]]
        return Sample(rows, (sizes / counts)[strata], strata, unit[rows], sizes[strata])


def simulate(
    scenario: str = "sparse", size: int = 100_000, candidates: int = 50, seed: int = 0
) -> Population:
    """One of `SCENARIOS`: candidates of mean 10 and variance 1, and y linear in them with R² = 1/2.

    The noise is standard normal, and the normals behind any two candidates have correlation 0.3.
    """
    if scenario not in SCENARIOS:
        raise ValueError(f"scenario must be one of {', '.join(SCENARIOS)}, not {scenario!r}")
    if size < 2 or candidates < 1:
        raise ValueError("a population needs at least two units and one candidate variable")
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - CORRELATION) * rng.standard_normal((size, candidates))
    X += np.sqrt(CORRELATION) * rng.standard_normal((size, 1))
    if scenario == "skewed":
        X = (np.exp(X) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))
    y = MEAN + rng.standard_normal(size)
    effects = np.zeros(candidates)
    if scenario == "weak":
        effects = rng.standard_normal(candidates)
    elif scenario != "noise":
        effects[: candidates if scenario == "aligned" else STRONG] = 1.0
    if effects.any():
        explained = X @ effects
        y += explained / explained.std()
    names = tuple(f"x{j + 1}" for j in range(candidates))
    return Population(X + MEAN, y, names, signal=tuple(np.flatnonzero(effects).tolist()))


def _codes(labels: NDArray[np.generic]) -> NDArray[np.intp]:
    return np.asarray(np.unique(labels, return_inverse=True)[1])
