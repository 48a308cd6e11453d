import os
import socket
from dataclasses import replace

import numpy as np
import pytest

from numeric.studies.backends import run_batches
from numeric.studies.populations import simulate
from numeric.studies.study import Plan, Study, run_study
from numeric.studies.summary import inflation, summarise

PLAN = Plan(simulate("sparse", size=500, candidates=8), 40, ["all", "adaptive"], seed=3)


@pytest.fixture(scope="module")
def alone():
    return run_study(PLAN, 23, jobs=1).results


def test_several_processes_give_identical_results(alone):
    assert np.array_equal(run_study(PLAN, 23, jobs=2).results, alone)


def test_a_dask_cluster_gives_identical_results(alone):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert np.array_equal(run_study(PLAN, 23, scheduler=cluster.scheduler_address).results, alone)


def test_a_scheduler_that_does_not_answer_is_named():
    dask = pytest.importorskip("dask")
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match=f"no Dask scheduler answers at {address}"):
            run_study(PLAN, 2, scheduler=address)


def test_a_replicate_does_not_depend_on_how_many_there_are(alone):
    done = []
    assert np.array_equal(run_study(PLAN, 12, jobs=1, advance=done.append).results, alone[:12])
    assert sum(done) == 12


def test_normal_regressors_inflate_the_variance_as_the_formula_says():
    plan = Plan(simulate("noise", size=20_000, candidates=10), 30, ["first:10"])
    [row] = inflation(run_study(plan, 400, jobs=1))
    assert row.normal == 28 / 18
    for figure in (row.observed, row.from_weights):
        assert abs(figure.value - row.finite) < 3 * figure.error < 0.4


def test_monte_carlo_errors_match_the_spread_between_studies():
    plan = Plan(PLAN.population, 40, ["all", "true", "adaptive"])
    rng = np.random.default_rng(0)
    gaps = []
    for _ in range(200):
        results = np.zeros((2000, 3, 5))
        results[:, :, 0] = rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 1)) * [1, 0, 0.5]
        gaps.append(summarise(Study(plan, results))[2].gap_closed)
    values, errors = np.transpose(gaps)
    assert values.mean() == pytest.approx(0.75, abs=0.005)
    assert errors.mean() == pytest.approx(values.std(), rel=0.15)


def test_samples_with_no_weights_are_counted():
    plan = Plan(PLAN.population, 40, ["all", "adaptive"], bounds=(0.99, 1.01))
    assert [row.infeasible for row in summarise(run_study(plan, 3, jobs=1))] == [3, 0]


@pytest.mark.parametrize(
    ("n", "strategy", "message"),
    [(40, "best", "must be one of"), (40, "first:9", "more than the 8"), (500, "all", "whole population")],
)
def test_a_plan_that_cannot_run_is_refused_at_once(n, strategy, message):
    with pytest.raises(ValueError, match=message):
        Plan(PLAN.population, n, [strategy])


def test_intervals_cover_the_total_of_the_units_that_have_an_outcome():
    y = np.where(np.arange(500) % 10 == 0, np.nan, PLAN.population.y)
    plan = Plan(replace(PLAN.population, y=y), 80, ["bic"])
    [row] = summarise(run_study(plan, 100, jobs=1))
    assert abs(row.bias.value) < 3 * row.bias.error
    assert row.coverage.value > 0.88


def test_a_killed_worker_is_one_plain_error():
    with pytest.raises(ChildProcessError, match="a worker process was killed"):
        list(run_batches(lambda batch: os._exit(1), [range(1), range(1, 2)], jobs=2))
