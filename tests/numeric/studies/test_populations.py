import numpy as np
import pytest

from numeric.studies.populations import SCENARIOS, Population, simulate
from numeric.studies.summary import residual_variance


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_has_the_moments_it_states(scenario):
    population = simulate(scenario, size=40_000, candidates=8)
    assert population.X.mean(axis=0) == pytest.approx([10] * 8, abs=0.03)
    assert population.X.std(axis=0) == pytest.approx([1] * 8, abs=0.1)
    assert residual_variance(population, population.signal) == pytest.approx(1, abs=0.03)
    assert population.y.var() == pytest.approx(1 if scenario == "noise" else 2, abs=0.05)


def grouped(strata, clusters):
    return Population(np.zeros((60, 1)), np.arange(60.0), ("x",), strata=strata, clusters=clusters)


@pytest.mark.parametrize("strata", [None, np.repeat(["a", "b"], [45, 15])])
@pytest.mark.parametrize("clusters", [None, np.sqrt(np.arange(60) * 9).astype(int)])
def test_every_unit_is_drawn_as_often_as_its_weight_says(strata, clusters):
    population, rng = grouped(strata, clusters), np.random.default_rng(0)
    samples = [population.draw(10, rng) for _ in range(1500)]
    mean_weight = np.mean([np.bincount(s.rows, s.weights, minlength=60) for s in samples], axis=0)
    assert mean_weight == pytest.approx(np.ones(60), abs=0.25)
    assert np.mean([len(s.rows) for s in samples]) == pytest.approx(population.expected_rows(10), rel=0.02)


def test_a_small_stratum_gives_two_units_or_all_it_has():
    assert grouped(np.repeat([0, 1, 2], [56, 3, 1]), None).allocation(10).tolist() == [7, 2, 1]


def test_a_sample_larger_than_the_population_is_refused():
    with pytest.raises(ValueError, match="between 2 and 60 units, not 61"):
        grouped(None, None).allocation(61)
