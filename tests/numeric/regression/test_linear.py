"""ols, gls and their fits, against exact rational solutions and statsmodels."""

import subprocess
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from flint import fmpq, fmpq_mat

from numeric import gls, ols, pcr


def exact(array):
    return fmpq_mat([[fmpq(*value.as_integer_ratio()) for value in row] for row in array.tolist()])


def exact_coef(X, y, weights=None):
    A = exact(X)
    left = A.transpose() if weights is None else A.transpose() * exact(np.diag(weights))
    solution = (left * A).solve(left * exact(y[:, None]))
    return np.array([float(Fraction(int(value.p), int(value.q))) for value in solution.entries()])


def conditioned(rng, n, p, condition):
    U, V = np.linalg.qr(rng.normal(size=(n, p)))[0], np.linalg.qr(rng.normal(size=(p, p)))[0]
    return U * np.geomspace(1, 1 / condition, p) @ V


@pytest.fixture
def frame():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(30, 3)), columns=["a", "b", "c"], index=range(100, 130))
    return X, X @ np.array([1.0, 0.0, -2.0]) + rng.normal(size=30)


@pytest.mark.parametrize("condition", [1, 1e2, 1e4, 1e8, 1e12])
@pytest.mark.parametrize("noise", [0, 1e-6, 1])
@pytest.mark.parametrize("n", [60, 12_000])
def test_ols_is_as_accurate_as_an_orthogonal_solver_or_has_thirteen_digits(condition, noise, n):
    rng = np.random.default_rng(2)
    X = conditioned(rng, n, 6, condition)
    y = X @ rng.normal(size=6) + noise * rng.normal(size=n) / n**0.5
    truth = exact_coef(X, y)
    peer = np.abs(np.linalg.lstsq(X, y, rcond=0)[0] - truth).max()
    assert np.abs(ols(X, y).coef - truth).max() <= max(peer, 1e-13 * np.abs(truth).max())


def test_weights_of_very_different_sizes_cost_no_digits():
    rng = np.random.default_rng(3)
    X, y, weights = rng.normal(size=(20, 4)), rng.normal(size=20), np.r_[1e18, 1e15, rng.uniform(1, 2, 18)]
    np.testing.assert_allclose(ols(X, y, weights).coef, exact_coef(X, y, weights), rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-200, 1e-30, 1e30, 1e200])
def test_the_units_of_a_column_do_not_matter(frame, unit):
    X, y = frame
    units = np.array([unit, 1, 1])
    fit, plain = ols(X * units, y), ols(X, y)
    np.testing.assert_allclose(fit.coef * units, plain.coef, rtol=1e-12)
    np.testing.assert_allclose(fit.se * units, plain.se, rtol=1e-12)


def test_a_square_system_has_coefficients_but_no_variance():
    fit = ols([[2, 1], [1, 3]], [4, 7])
    np.testing.assert_allclose(fit.coef, [1, 2], rtol=1e-15)
    assert np.isnan(fit.sigma2) and np.isnan(fit.cov).all()
    np.testing.assert_allclose(fit.cov_unscaled, np.linalg.inv([[5, 5], [5, 10]]))
    assert "0 degrees of freedom" in fit.summary()


def test_a_zero_response_gives_zero_coefficients(frame):
    fit = ols(frame[0], np.zeros(30))
    assert not fit.coef.any() and fit.sigma2 == 0


@pytest.mark.parametrize("kind", ["plain", "weighted", "diagonal", "dense"])
def test_inference_matches_statsmodels(frame, kind):
    X, y = frame
    variances, dense = np.linspace(1, 5, 30), 0.6 ** np.abs(np.subtract.outer(range(30), range(30)))
    fit, model = {
        "plain": (ols(X, y), sm.OLS(y, X)),
        "weighted": (ols(X, y, 1 / variances), sm.WLS(y, X, 1 / variances)),
        "diagonal": (gls(X, y, variances), sm.GLS(y, X, variances)),
        "dense": (gls(X, y, dense), sm.GLS(y, X, dense)),
    }[kind]
    peer = model.fit()
    pd.testing.assert_frame_equal(fit.cov, peer.cov_params(), rtol=1e-11, atol=0)
    pairs = [(fit.coef, peer.params), (fit.se, peer.bse), (fit.t_values, peer.tvalues)]
    for ours, theirs in [*pairs, (fit.p_values, peer.pvalues), (fit.predict(X), peer.fittedvalues)]:
        pd.testing.assert_series_equal(ours, theirs, rtol=1e-10, atol=0)
    np.testing.assert_allclose(fit.conf_int(0.9), peer.conf_int(0.1), rtol=1e-9)
    np.testing.assert_allclose(fit.predict_se(X), peer.get_prediction(X).se_mean, rtol=1e-11)


def test_a_row_of_zero_weight_is_a_row_left_out(frame):
    X, y = frame
    fit, fewer = ols(X, y, np.arange(30) >= 5), ols(X[5:], y[5:])
    assert fit.df == fewer.df
    np.testing.assert_allclose(fit.cov, fewer.cov)


def test_predictions_match_columns_by_label(frame):
    X, y = frame
    fit = ols(X, y)
    pd.testing.assert_series_equal(fit.predict(X[["c", "a", "b"]].assign(note="x")), fit.predict(X))
    assert fit.predict(X.loc[101][::-1])[101] == pytest.approx(fit.predict(X)[101])
    assert fit.predict([1, 0, 0]) == pytest.approx([fit.coef["a"]])
    with pytest.raises(ValueError, match="lacks column 'b'"):
        fit.predict(X[["a", "c"]])
    with pytest.raises(ValueError, match="X has 2 columns, but the model was fitted to 3"):
        fit.predict(np.ones((4, 2)))


def test_the_summary_is_a_table():
    fit = ols(pd.DataFrame({"const": 1, "dose": [0, 1, 2, 3]}), [1, 3, 4, 8])
    assert fit.summary().splitlines() == [
        "Ordinary least squares: 4 rows, 2 columns",
        "       coef        se     t       p      2.5%    97.5%",
        "const   0.7  0.793725  0.88   0.471  -2.71512  4.11512",
        "dose    2.2  0.424264  5.19  0.0352  0.374539  4.02546",
        "sigma2 = 0.9 on 2 degrees of freedom",
    ]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("condition", [2, 1e9])
def test_inputs_are_never_changed(order, condition):
    rng = np.random.default_rng(4)
    inputs = [conditioned(rng, 9, 3, condition), rng.normal(size=9), np.eye(9) + 0.5, np.arange(1.0, 10)]
    X, y, sigma, weights = given = [array.copy(order) for array in inputs]
    ols(X, y), ols(X, y, weights), gls(X, y, sigma), pcr(X, y, True, True, 3), pcr(X, y)
    assert all(map(np.array_equal, given, inputs))


@pytest.mark.parametrize(
    "call",
    [ols, lambda X, y: gls(X, y, 1 + y**2), pcr, lambda X, y: pcr(X, y, True, True, 10)],
    ids=["ols", "diagonal gls", "pcr", "cross-validation"],
)
@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_extra_memory_is_under_a_quarter_of_x(call, wrap):
    rng = np.random.default_rng(5)
    X, y = wrap(rng.uniform(5, 6, size=(100_000, 30))), rng.normal(size=100_000)
    tracemalloc.start()
    call(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.size / 4


def test_arrays_need_neither_pandas_nor_matplotlib():
    script = """
import sys, numeric
assert "numpy" not in sys.modules
X, y = [[1, 0], [1, 1], [1, 3], [1, 4]], [1, 2, 2, 5]
print(numeric.mixed_blue([(X, y)]), numeric.pcr(X, y, folds=2), numeric.pc_risk(X, [1, 1], 1))
assert not {"pandas", "matplotlib", "theory", "proofs_checks"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
