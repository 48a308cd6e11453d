import numpy as np
import pandas as pd
import pytest

from numeric import Design, Infeasible, Selector, ridge_path
from numeric.selection.adaptive import learned_variances
from numeric.selection.strategies import STRATEGIES
from numeric.selection.tradeoff import tradeoff
from numeric.studies.populations import simulate

POPULATION = simulate("sparse", size=4000, candidates=12)
TOTALS, SIZE = POPULATION.totals, POPULATION.size


def sample(n=120, seed=0):
    rng = np.random.default_rng(seed)
    rows = POPULATION.draw(n, rng).rows
    return Design(SIZE / n * rng.uniform(0.7, 1.3, n)), POPULATION.X[rows], POPULATION.y[rows]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_weights_meet_the_forced_totals_and_give_the_regression_estimate(strategy):
    design, X, y = sample()
    selector = Selector(design, X, y, forced=[7, 9])
    done = selector.calibrate(TOTALS, SIZE, strategy)
    assert [done.weights.sum(), *done.weights @ X[:, [7, 9]]] == pytest.approx([SIZE, *TOTALS[[7, 9]]])
    problem = selector.problem
    intercepts, coefs = problem.coefficients(STRATEGIES[strategy](problem).coefficients(problem)[None])
    assert done.total.value == pytest.approx(intercepts[0] * SIZE + coefs[0] @ TOTALS, rel=1e-10)
    assert done.total.se >= done.naive.se


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_units_of_the_variables_do_not_change_the_weights(strategy):
    design, X, y = sample()
    units = 10.0 ** np.arange(-6, 6)
    plain = Selector(design, X, y).calibrate(TOTALS, SIZE, strategy)
    scaled = Selector(design, X * units, 1e3 * y + 5).calibrate(TOTALS * units, SIZE, strategy)
    assert scaled.weights == pytest.approx(plain.weights, rel=1e-6)


def test_the_ridge_strategy_is_ridge_regression():
    design, X, y = sample()
    selector = Selector(design, X, y)
    done = selector.calibrate(TOTALS, SIZE, "ridge")
    a = np.array(list(done.penalties.values()))
    path = ridge_path(X * np.sqrt(2 * a), y, design.weights, 1.0, standardize=False)
    assert done.total.value == pytest.approx(
        path.intercepts[0] * SIZE + path.coefs[0] @ (TOTALS * np.sqrt(2 * a))
    )


def test_the_default_holds_the_variables_that_matter_most_closely():
    design, X, y = sample(n=1000)
    penalties = Selector(design, X, y).calibrate(TOTALS, SIZE).penalties
    assert min(penalties[j] for j in range(5)) > 5 * max(penalties[j] for j in range(5, 12))


def test_a_very_large_effect_is_not_shrunk():
    design, X, y = sample()
    done = Selector(design, X, y + 1e3 * X[:, 8]).calibrate(TOTALS, SIZE)
    assert abs(1e3 * (done.weights @ X[:, 8] - TOTALS[8])) < 0.01 * done.total.se


def test_with_one_psu_a_fold_the_standard_error_is_that_of_the_deleted_residuals():
    design, X, y = sample(n=30)
    w = design.weights
    Z = np.column_stack([np.ones(30), X])
    hat = Z @ np.linalg.solve(Z.T * w @ Z, Z.T * w)
    expected = design.total((y - hat @ y) / (1 - hat.diagonal())).se * SIZE / w.sum()
    assert Selector(design, X, y, folds=30).calibrate(TOTALS, SIZE, "all").total.se == pytest.approx(expected)


def test_folds_keep_clusters_whole_and_spread_each_stratum():
    _, X, y = sample()
    strata, psu = np.arange(120) % 4, np.arange(120) // 24
    fold = Selector(Design(np.ones(120), strata, psu), X, y, folds=5).fold
    assert len(set(zip(strata, psu, fold, strict=True))) == len(set(zip(strata, fold, strict=True))) == 20


def test_design_weights_on_another_scale_give_the_same_answer():
    design, X, y = sample()
    right, relative = (Selector(Design(design.weights / k), X, y).calibrate(TOTALS, SIZE) for k in (1, 30))
    assert (relative.total.value, relative.total.se) == pytest.approx((right.total.value, right.total.se))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("kind", ["duplicate", "constant", "exact", "flat", "forced"])
def test_degenerate_data_still_give_an_estimate(strategy, kind):
    design, X, y = sample()
    totals = TOTALS.copy()
    if kind == "duplicate":
        X[:, 6], totals[6] = X[:, 0], totals[0]
    if kind == "constant":
        X[:, 6], totals[6] = 0, 0
    y = {"exact": X[:, 0], "flat": np.ones(120)}.get(kind, y)
    truth = {"exact": TOTALS[0], "flat": SIZE}.get(kind, POPULATION.y.sum())
    done = Selector(design, X, y, range(12) if kind == "forced" else ()).calibrate(totals, SIZE, strategy)
    assert abs(done.total.value - truth) <= 4 * done.total.se + 1e-9 * truth


def test_more_candidates_than_rows_suit_the_default_but_not_calibration_on_all():
    selector = Selector(*sample(n=10))
    assert np.isfinite(learned_variances(selector.problem)).all()
    assert selector.calibrate(TOTALS, SIZE).weights.sum() == pytest.approx(SIZE)
    with pytest.raises(Infeasible):
        selector.calibrate(TOTALS, SIZE, "all")


def test_totals_are_matched_by_label_and_bounds_are_kept():
    design, X, y = sample()
    selector = Selector(design, pd.DataFrame(X, columns=POPULATION.names), y, forced=["x9"])
    totals = pd.Series(TOTALS, POPULATION.names)[::-1]
    for given in (totals, totals.to_dict()):
        done = selector.calibrate(given, SIZE, bounds=(0.9, 1.1))
        assert done.exact == ("x9",)
        assert done.weights @ X[:, 8] == pytest.approx(totals["x9"])
        assert np.abs(done.calibrated.g - 1).max() <= 0.1 + 1e-12
    with pytest.raises(ValueError, match="totals lacks column 'x2'"):
        selector.calibrate(totals.drop("x2").to_dict(), SIZE)


def test_along_the_tradeoff_the_weights_spread_and_the_naive_error_flatters():
    _, X, y = sample()
    steps = tradeoff(
        Selector(Design(np.full(120, SIZE / 120)), X, y, forced=[11]), TOTALS, SIZE, "exhaustive"
    )
    assert [step.q for step in steps] == list(range(2, 14))
    assert all(11 in step.columns for step in steps)
    assert steps[-1].spread == max(step.spread for step in steps)
    assert steps[-1].se > steps[-1].naive_se


def test_without_totals_the_spread_is_the_root_of_k_over_n_in_a_simple_random_sample():
    _, X, y = sample()
    steps = tradeoff(Selector(Design(np.full(120, 7.0)), X, y), most=4)
    assert [step.spread for step in steps] == pytest.approx(np.sqrt(np.arange(5) / 119))


@pytest.mark.parametrize("strategy", ["bic", "components", "adaptive"])
def test_with_missing_outcomes_the_choice_is_that_of_the_rows_that_have_one(strategy):
    rng = np.random.default_rng(0)
    X, w, known = rng.normal(size=(300, 8)), rng.uniform(5, 15, 300), rng.random(300) < 0.8
    y, totals = np.where(known, 10 + X[:, 0] - X[:, 3] + rng.normal(size=300), np.nan), np.zeros(8)
    with pytest.raises(ValueError, match="y has a missing value"):
        Selector(Design(w), X, y)
    found = Selector(Design(w), X, y, missing="omit").calibrate(totals, 3000, strategy)
    complete = Selector(Design(w[known]), X[known], y[known]).calibrate(totals, 3000, strategy)
    assert (found.exact, found.penalties) == (complete.exact, pytest.approx(complete.penalties))
    assert found.weights.sum() == pytest.approx(3000)
    assert (found.total.value, found.total.omitted) == (
        pytest.approx(np.nansum(found.weights * y)),
        300 - known.sum(),
    )
    assert found.naive.se <= found.total.se < 1.1 * found.naive.se
