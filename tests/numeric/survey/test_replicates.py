"""The bootstrap, replicate weights that come with the data, and handing replicates on."""

import numpy as np
import pandas as pd
import pytest

from numeric import Design, Infeasible

rng = np.random.default_rng(0)
i = np.arange(52)
stratum, psu = i // 16, i // 4  # the last stratum has one PSU
w, x = rng.uniform(5, 15, 52), rng.uniform(1, 9, 52)
y = x + 3 * rng.normal(size=52)
X = np.c_[np.ones(52), x]
TOTALS = 1.05 * w @ X
clusters = Design(w, psu=psu)


def matrix(sample):
    return np.column_stack(list(sample.replicates.weights()))


@pytest.mark.parametrize("lonely", ["certainty", "adjust", "average"])
def test_over_many_draws_the_bootstrap_has_the_linearised_variance_of_every_stage(lonely):
    design = Design(w, stratum, np.c_[psu, i // 2, i], np.tile([5, 3, 4], (52, 1)), lonely=lonely)
    resampled = design.bootstrap(4000)
    Y = np.c_[y, y - 5 * (stratum < 3), np.where(i % 2, 1, -1) / w]  # the last varies at the last stage alone
    assert resampled.total(Y).se == pytest.approx(design.total(Y).se, rel=0.035)
    assert matrix(resampled).min() >= 0


def test_a_bootstrap_draws_one_psu_fewer_than_each_stratum_has_and_follows_its_seed():
    design = Design(w[:48], stratum[:48], psu[:48])
    draws = (matrix(design.bootstrap(30)) / w[:48, None] * 3 / 4)[::4]
    assert draws == pytest.approx(draws.round())
    assert draws.reshape(3, 4, 30).sum(axis=1) == pytest.approx(3)
    assert np.array_equal(matrix(design.bootstrap(5)), matrix(design.bootstrap(30))[:, :5])
    assert not np.array_equal(matrix(design.bootstrap(5)), matrix(design.bootstrap(5, seed=1)))


@pytest.mark.parametrize("method", ["jackknife", "bootstrap"])
def test_replicates_that_are_handed_on_give_the_same_standard_errors(method):
    design = clusters.jackknife() if method == "jackknife" else clusters.bootstrap(40)
    options = {"distance": "raking", "equal_within": i // 2}
    done = design.calibrate(X, TOTALS, **options)
    weights = matrix(done)
    assert weights.T @ X == pytest.approx(np.tile(TOTALS, (weights.shape[1], 1)))
    assert np.array_equal(weights[::2], weights[1::2])
    received = Design(done.weights).with_replicates(weights, method)
    calibrated_later = Design(w).with_replicates(matrix(design), method).calibrate(X, TOTALS, **options)
    for sample in (received, calibrated_later):
        assert sample.mean(y).se == pytest.approx(done.mean(y).se, rel=1e-10)


def test_the_instructions_give_every_scale():
    design = Design(w, psu > 3, psu).jackknife()
    r, stata = design.replicates.instructions("w", [f"r{k}" for k in range(13)])
    multipliers = " ".join(["0.75"] * 4 + ["0.888888888888889"] * 9)
    assert f"rscales = rep(c(0.75, {8 / 9:.15g}), c(4, 9))" in r and "mse = TRUE, degf = 11" in r
    assert f"jkrweight(r0-r12, multiplier({multipliers})) vce(jackknife) mse" in stata
    r, stata = clusters.bootstrap(4).replicates.instructions("w", list("abcd"))
    assert "scale = 0.25, rscales = rep(1, 4)" in r and "bsrweight(a-d) vce(bootstrap) mse dof(12)" in stata


def test_a_replicate_that_cannot_be_calibrated_is_named():
    with pytest.raises(Infeasible, match=r"in bootstrap replicate \d+, column 1 is zero in every"):
        clusters.bootstrap(20).calibrate(np.c_[np.ones(52), psu == 3], [520, 40])


GIVEN = pd.DataFrame(matrix(clusters.bootstrap(6))).add_prefix("r")


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (GIVEN, {}, "need their scales, or their method"),
        (GIVEN, {"scales": [1, 2]}, "scales has 2 entries"),
        (GIVEN, {"method": "sdr", "rho": 0.5}, "for brr alone"),
        (GIVEN[1:], {"scales": 1}, "must have 52 rows"),
        (GIVEN.assign(r2=-w), {"scales": 1}, "column 'r2' must not be negative, but row 0"),
        (GIVEN.div(w, axis=0), {"scales": 1}, "If they are factors"),
        (matrix(Design(w, psu > 6, psu).jackknife()), {"method": "jackknife"}, "made within strata"),
    ],
)
def test_faulty_replicate_weights_are_refused(weights, options, message):
    with pytest.raises(ValueError, match=message):
        Design(w).with_replicates(weights, **options)
