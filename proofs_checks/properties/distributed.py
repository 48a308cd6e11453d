"""Testing a sampler or a test statistic against its distribution.

Many cases get a few draws, and the most suspect get more. Those only choose where to look. The verdict comes
from new draws at one case, so the choice does not add to the rate of false alarms.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofs_checks.exact import Seeded
from proofs_checks.properties.duties import scope_with
from proofs_checks.properties.experiments import Experiment, Simulation
from proofs_checks.properties.harness import Mismatch
from proofs_checks.properties.normality import worst_departure
from proofs_checks.properties.options import Options
from proofs_checks.properties.rounding_errors import UNJUDGED
from proofs_checks.properties.standardising import claimed_law, read_law
from proofs_checks.properties.trials import Disagreement, reporting, too_few
from theory import Model

_ROUNDS = ((32, 1 / 50), (8, 1 / 12), (3, 1 / 4))  # cases, and the share of `draws` that each gets
_ATTEMPTS = 640
_LOOKS = (1, 4, 16)  # times `draws`. Each is taken only if the last was suspect.
_SUSPECT = 0.05  # a p-value
DRAWS, _FEWEST_DRAWS = 1500, 500
_SIZE_FACTOR = 10  # more draws, where one call gives them all


@dataclass(frozen=True)
class DistributionFit:
    """What a passing function was tried on. A right one fails with probability `alpha` at most."""

    cases: int
    draws: int
    alpha: float


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """For code that draws from `np.random` itself."""
    state = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(state)


def _experiments(simulation: Simulation, wanted: int) -> list[Experiment]:
    choices, found = Seeded(simulation.options.seed), list[Experiment]()
    for _ in range(_ATTEMPTS):
        if case := simulation.draw(choices):
            with suppress(*UNJUDGED):
                found.append(Experiment(simulation, case))
        if len(found) == wanted:
            return found
    raise too_few(len(found), _ATTEMPTS)


def _most_suspect(experiments: list[Experiment], draws: int) -> tuple[Experiment, int]:
    """And the number of draws that it took to choose."""
    seen: dict[Experiment, list[Any]] = {experiment: [] for experiment in experiments}
    total = 0
    for cases, share in _ROUNDS:
        experiments, count = experiments[:cases], round(share * draws)
        for experiment in experiments:
            seen[experiment].append(experiment.scores(count))
        experiments.sort(key=lambda x: worst_departure(np.concatenate(seen[x])).p_value)
        total += cases * count
    return experiments[0], total


def assert_distributed(
    function: Callable[..., Any],
    model: Model,
    law: str,
    *,
    alpha: float = 1e-6,
    draws: int | None = None,
    seed: int = 0,
    section: str | None = None,
    sizes: Mapping[str, int] | None = None,
    largest: int | None = None,
    units: bool = True,
) -> DistributionFit:
    """Raises AssertionError unless what `function` returns follows `law`, such as "t(n - p)" or "uniform".

    `law` may also be the name of a claim that states one. Each random `let` is drawn anew for each call. A
    parameter `rng` gets a NumPy generator, and a parameter `size` the number of draws to return as rows.
    A function that is right fails with probability `alpha` at most.

    A random `let` that the law holds is a condition, and stays fixed. Code that uses `np.random` is seeded
    too. `draws` is 1,500 by default, or 15,000 with `size`, and the function is called about three times as
    often. The mean, covariance, shape, tails and change from draw to draw are tested, at small sizes, so a
    wrong divisor shows, as does a standard deviation that is 5% off. An asymptotic test or a Markov chain
    fails.
    """
    __tracebackhide__ = True
    if not 0 < alpha < 1 or (draws is not None and draws < _FEWEST_DRAWS):
        raise ValueError(f"alpha must lie between 0 and 1, and draws be at least {_FEWEST_DRAWS}")
    scope = scope_with(model, (), section)
    stated, scope = claimed_law(model, law) or (read_law(law, scope), scope)
    simulation = Simulation(function, scope, stated, Options(None, seed, sizes, largest, units=units))
    draws = draws or DRAWS * (_SIZE_FACTOR if "size" in simulation.call.extras else 1)
    with _seeded_globally(seed), reporting(simulation):
        experiments = _experiments(simulation, _ROUNDS[0][0])
        suspect, total = _most_suspect(experiments, draws)
        for look in _LOOKS:
            p_value, feature = worst_departure(suspect.scores(look * draws))
            total += look * draws
            if p_value < alpha / len(_LOOKS):
                cause = f"the {feature} of {look * draws} draws is off (p = {p_value:.2g}, alpha = {alpha:g})"
                failure = Mismatch("law", cause, suspect.case, suspect.inputs)
                raise Disagreement(simulation.report(failure, "The case"), suspect.inputs)
            if p_value > _SUSPECT:
                break
    return DistributionFit(len(experiments), total, alpha)
