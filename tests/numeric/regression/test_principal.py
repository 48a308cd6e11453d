"""Principal component regression, its risks and the choice of q."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from numeric import ols, pc_moments, pc_risk, pcr
from numeric.regression import TiedEigenvaluesWarning, folds

every_preparation = pytest.mark.parametrize(
    ("center", "scale"), [(False, False), (True, False), (False, True), (True, True)]
)


def by_definition(X, y, center, scale):
    """Coefficients and intercepts from a 60-digit eigendecomposition. Null components add nothing."""
    with mpmath.workdps(60):
        data = np.vectorize(mpmath.mpf)(np.column_stack([X, y]))
        means = data.sum(axis=0) / len(y)
        spreads = [mpmath.sqrt(s / (len(y) - 1)) for s in ((data - means) ** 2).sum(axis=0)[:-1]]
        scales = np.array([s if scale and s > 1e-40 else mpmath.mpf(1) for s in spreads])
        means = means * int(center)
        Z, response = (data - means)[:, :-1] / scales, (data - means)[:, -1]
        values, vectors = mpmath.eigsy(mpmath.matrix((Z.T @ Z).tolist()))
        coef, coefs = 0, []
        for value, v in zip(list(values)[::-1], np.array(vectors.tolist()).T[::-1], strict=True):
            coef = coef + v / scales * (v @ Z.T @ response / value if value > 1e-40 else 0)
            coefs.append(coef)
        return np.array(coefs).astype(float), (means[-1] - np.array(coefs) @ means[:-1]).astype(float)


def press_by_definition(X, y, center, scale, labels):
    press = 0
    for label in set(labels):
        test = labels == label
        coefs, intercepts = by_definition(X[~test], y[~test], center, scale)
        press += ((y[test, None] - X[test] @ coefs.T - intercepts) ** 2).sum(axis=0)
    return press


def sample(kind="plain", n=24):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4)) + rng.normal(size=(n, 1))
    y = X @ [1, 2, 0, -1] + rng.normal(size=n) * (1e-5 if kind == "precise" else 1)
    changed = {
        "graded": X * [1e-6, 1e6, 1, 1e3],
        "offset": X + np.array([1e5, 0, -300, 2]),
        "collinear": np.column_stack([X[:, :3], X[:, 0] + 1e-5 * X[:, 3]]),
        "outlier": X * np.r_[1e5, np.ones(n - 1)][:, None],
        "rare": np.column_stack([X[:, :3], np.arange(n) == 3]),
    }
    return changed.get(kind, X), y


@every_preparation
@pytest.mark.parametrize("kind", ["plain", "precise", "graded", "offset", "collinear", "outlier", "rare"])
def test_every_q_and_its_press_follow_the_definition(kind, center, scale):
    X, y = sample(kind)
    coefs, intercepts = by_definition(X, y, center, scale)
    full = ols(np.column_stack([X, np.ones(24)]) if center else X, y)
    for path in (pcr(X, y, center, scale), pcr(X, y, center, scale, folds=3)):
        assert (np.abs(path.coefs - coefs).max(axis=1) < 1e-9 * np.abs(coefs).max(axis=1)).all()
        assert np.abs(path.intercepts - intercepts).max() <= 1e-9 * np.abs(intercepts).max()
        np.testing.assert_allclose(path.sigma2, full.sigma2, rtol=1e-9)
        np.testing.assert_allclose(path.fit(4).se, full.se[:4], rtol=1e-8)
    np.testing.assert_allclose(path.press, press_by_definition(X, y, center, scale, np.arange(24) % 3), 1e-8)


@pytest.mark.parametrize("labels", [list("abbcccddddaabbcccddddddd"), list(range(24)), [0] * 21 + [1] * 3])
def test_folds_may_be_any_labels(labels):
    X, y = sample()
    expected = press_by_definition(X, y, True, True, np.array(labels))
    np.testing.assert_allclose(pcr(X, y, True, True, pd.Series(labels)).press, expected, rtol=1e-9)


def test_both_routes_agree_over_many_blocks(monkeypatch):
    X, y = sample(n=40_000)
    by_grams = pcr(X + 50, y, True, True, folds=40)
    monkeypatch.setattr(folds, "MOST_GRAM_ENTRIES", 0)
    by_triangles = pcr(X + 50, y, True, True, folds=40)
    np.testing.assert_allclose(by_grams.press, by_triangles.press, rtol=1e-11)
    np.testing.assert_allclose(by_triangles.coefs, pcr(X + 50, y, True, True).coefs, atol=1e-10)


def test_a_square_x_has_every_estimate_and_keeps_all_components():
    path = pcr([[3, 0], [0, 1]], [6, 5])
    np.testing.assert_allclose(path.coefs, [[2, 0], [2, 5]])
    assert path.q == path.choose_q("plug-in") == 2 and np.isnan(path.sigma2)


def test_a_q_that_splits_a_tie_is_reported_and_never_chosen():
    rng = np.random.default_rng(1)
    U, V = np.linalg.qr(rng.normal(size=(20, 3)))[0], np.linalg.qr(rng.normal(size=(3, 3)))[0]
    X = U * [2, 2, 1] @ V
    with pytest.warns(TiedEigenvaluesWarning, match="q = 1 splits"):
        path = pcr(X, rng.normal(size=20), folds=4)
    assert path.tied == pc_risk(X, [0, 0, 0], 1).tied == [1]
    assert min(path.choose_q(rule) for rule in ("f-test", "plug-in", "cv")) == 2
    assert pc_risk(X, [0, 0, 0], 1).best_q == 2
    for call in (lambda: path.fit(1), lambda: pc_moments(X, 1, [1, 2, 3], 1)):
        with pytest.raises(ValueError, match="not unique"):
            call()


def test_the_rules_follow_their_definitions():
    rng, seen = np.random.default_rng(2), set()
    for _ in range(40):
        X = rng.normal(size=(20, 4)) * [3, 1, 0.5, 0.3]
        y = X @ rng.normal(size=4) + rng.normal(size=20)
        path, full = pcr(X, y, folds=5), ols(X, y)
        values, vectors = np.linalg.eigh(X.T @ X)
        values, gamma = values[::-1], full.coef @ vectors[:, ::-1]
        F = [values[q:] @ gamma[q:] ** 2 / (4 - q) / full.sigma2 for q in (1, 2, 3)]
        passes = [F[q - 1] < stats.ncf.ppf(0.95, 4 - q, 16, 1) for q in (1, 2, 3)]
        small = [values[q] * (gamma[q:] @ gamma[q:]) <= full.sigma2 for q in (1, 2, 3)]
        assert path.q == path.choose_q("f-test") == [*passes, True].index(True) + 1
        assert path.choose_q("plug-in") == [*small, True].index(True) + 1
        assert path.choose_q("cv") == path.press.argmin() + 1
        seen.add(path.q)
    assert seen == {1, 2, 3, 4}


def test_the_f_test_has_its_level_on_the_boundary_of_domination():
    rng = np.random.default_rng(3)
    X = np.linalg.qr(rng.normal(size=(12, 3)))[0] * [4, 2, 1]
    mean = X @ [5, 0.3, 0.8]  # the dropped signal is 0.6^2 + 0.8^2 = sigma^2
    p_values = [pcr(X, mean + rng.normal(size=12)).p_values[0] for _ in range(1500)]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


@pytest.mark.parametrize("signal", [1.0, 10.0, 40.0])
def test_small_p_values_keep_their_digits(signal):
    rng = np.random.default_rng(3)
    X = np.linalg.qr(rng.normal(size=(40, 3)))[0] * [4, 2, 1]
    y = X @ [5, 0.3, signal] + rng.normal(size=40)
    path = pcr(X, y)
    below = ols(X, y).rss / ols(X[:, :1], y).rss
    # The noncentral F is a Poisson mixture of central ones.
    tail = sum(stats.poisson.pmf(j, 0.5) * stats.beta.cdf(below, 37 / 2, 1 + j) for j in range(60))
    assert path.p_values[0] == pytest.approx(tail, rel=1e-9, abs=0)
    assert path.p_values[0] == pytest.approx(
        stats.ncf.sf((1 / below - 1) * 37 / 2, 2, 37, 1), rel=1e-9, abs=0
    )


def test_unknown_rules_and_missing_folds_are_refused():
    path = pcr(*sample())
    with pytest.raises(ValueError, match="needs folds"):
        path.choose_q("cv")
    with pytest.raises(ValueError, match="rule must be one of"):
        path.choose_q("aic")


def test_moments_and_curves_are_those_of_the_linear_map():
    X, _ = sample()
    beta, seen = np.array([1, 1.2, 0.9, 1.1]), set()
    maps = np.stack([pcr(X, unit).coefs for unit in np.eye(24)], axis=-1)
    for sigma in (0.1, 2):
        curves = pc_risk(X, beta, sigma)
        for q, A in enumerate(maps, 1):
            risk, bias = pc_moments(X, q, beta, sigma), A @ X @ beta - beta
            msem = sigma**2 * A @ A.T + np.outer(bias, bias)
            np.testing.assert_allclose([risk.mean, risk.bias], [beta + bias, bias], atol=1e-12)
            np.testing.assert_allclose([risk.cov, risk.msem], [sigma**2 * A @ A.T, msem], atol=1e-12)
            assert risk.mse == curves.mse[q - 1] == pytest.approx(np.trace(msem))
            assert curves.prediction_mse[q - 1] == pytest.approx(np.trace(X @ msem @ X.T))
            gap = np.linalg.eigvalsh(sigma**2 * np.linalg.inv(X.T @ X) - msem)[0]
            assert risk.dominates == curves.dominates[q - 1] == (gap > -1e-12)
            seen.add(risk.dominates)
    assert seen == {True, False}


def test_labels_carry_through():
    values, y = sample()
    X = pd.DataFrame(values, range(50, 74), list("abcd"))
    path = pcr(X, y, center=True, folds=4)
    pd.testing.assert_series_equal(path.coef, path.to_frame().loc[path.q], check_names=False)
    pd.testing.assert_series_equal(path.predict(X[list("dcba")], 2), X @ path.coefs[1] + path.intercepts[1])
    assert list(path.fit(2).cov.columns) == list("abcd")
    assert "2 of 4 components" in path.fit(2).summary() and "press" in path.summary()
    beta = pd.Series([1.0, 2, 3, 4], list("abcd"))
    pd.testing.assert_series_equal(pc_moments(X, 4, beta[::-1], 1).mean, beta)
