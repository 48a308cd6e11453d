import subprocess
import sys

import mpmath
import numpy as np
import pandas as pd
import pytest

from numeric import lasso_path, ridge_path

KINDS = ["normal", "wide", "correlated", "duplicated", "dummies", "ties", "exact", "scales", "constant"]


def awkward(kind, seed):
    rng = np.random.default_rng(seed)
    n, p = (8, 20) if kind == "wide" else (30, 8)
    X, w = rng.normal(size=(n, p)), rng.uniform(0.5, 4, n)
    if kind == "correlated":
        X = X * 1e-3 + rng.normal(size=(n, 1))
    if kind == "duplicated":
        X[:, 3], X[:, 4], X[:, 5] = X[:, 1], -2 * X[:, 2], X[:, 1] + X[:, 2]
    if kind == "dummies":
        X = np.hstack([np.eye(4)[rng.integers(4, size=n)] for _ in range(2)])
    if kind == "ties":
        return rng.integers(2, size=(6, 9)).astype(float), rng.integers(3, size=6).astype(float), np.ones(6)
    y = X[:, 1:4].sum(axis=1) + (kind != "exact") * rng.normal(size=n)
    if kind == "scales":
        X *= 10.0 ** rng.integers(-3, 4, p)
    if kind == "constant":
        X[:, 5], w[:3] = 0.1, 0
    return X, y, w


def gradients(X, y, w, path, standardize, forced):
    """Minus the gradient of the sum of squares for each fit, each column's s_j, and a rounding allowance."""
    centred = X - np.average(X, axis=0, weights=w)
    sd = np.sqrt(np.average(centred**2, axis=0, weights=w))
    s = sd.copy() if standardize else np.ones(X.shape[1])
    s[forced] = 0
    residuals = y[:, None] - path.predict(X)
    assert np.abs(w @ residuals).max() < 1e-7
    assert path.rss == pytest.approx(w @ residuals**2, abs=1e-8)
    return 2 * (residuals.T * w) @ centred, s, 1e-9 * w.sum() * sd * y.std() + 1e-12


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("forced", [[], [0, 2]])
def test_the_lasso_meets_its_optimality_conditions(kind, standardize, forced):
    for seed in range(15):
        X, y, w = awkward(kind, seed)
        path = lasso_path(X, y, w, [*np.geomspace(1e3, 1e-5, 30), 0], standardize, forced)
        gradient, s, slack = gradients(X, y, w, path, standardize, forced)
        bound = path.lambdas[:, None] * s
        assert (np.abs(gradient) <= bound + slack).all()
        moved = np.abs(path.coefs) * X.std(axis=0) > 1e-11
        assert (np.abs(gradient - bound * np.sign(path.coefs)) <= slack)[moved].all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("forced", [[], [0, 2]])
def test_ridge_meets_its_optimality_conditions(kind, standardize, forced):
    for seed in range(5):
        X, y, w = awkward(kind, seed)
        path = ridge_path(X, y, w, [0, 0.01, 100, 1], standardize, forced)
        gradient, s, slack = gradients(X, y, w, path, standardize, forced)
        assert (np.abs(gradient - 2 * path.lambdas[:, None] * s**2 * path.coefs) <= slack).all()


@pytest.mark.parametrize("trouble", ["scales", "powers", "offset"])
def test_ridge_keeps_its_digits_on_badly_conditioned_columns(trouble):
    X, y, _ = awkward("normal", 0)
    X = {
        "scales": X * 10.0 ** np.array([0, 9, -6, 3, -9, 6, -3, 0]),
        "powers": np.linspace(1, 2, 30)[:, None] ** np.arange(1, 7),
        "offset": X + 1e8,
    }[trouble]
    with mpmath.workdps(80):
        Z = mpmath.matrix(np.column_stack([X, np.ones(30)]).tolist())
        exact = mpmath.lu_solve(Z.T * Z + mpmath.diag([1e-14] * X.shape[1] + [0]), Z.T * mpmath.matrix(y))
    path = ridge_path(X, y, lambdas=1e-14, standardize=False)
    assert [*path.coefs[0], path.intercepts[0]] == pytest.approx([float(b) for b in exact], rel=1e-7, abs=0)


@pytest.mark.parametrize("offset", [0, 1.5, 1e6, "unseen"])
def test_long_data_give_least_squares_wherever_the_means_lie(offset):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(30_000, 5)), rng.uniform(1, 5, 30_000)
    y = X.sum(axis=1) + rng.normal(size=30_000)
    if offset == "unseen":  # the rows that the guess is made from have no weight, and lie elsewhere
        w[::117], X[::117], offset = 0, -1e6, 1e6
    X += offset
    expected = np.linalg.lstsq(np.column_stack([X - offset, w * 0 + 1]) * w[:, None] ** 0.5, y * w**0.5)[0]
    path = ridge_path(X, y, w, 0)
    assert path.coefs[0] == pytest.approx(expected[:-1], rel=1e-11)
    assert path.intercepts[0] == pytest.approx(expected[-1] - offset * expected[:-1].sum(), rel=1e-10)


@pytest.mark.parametrize("fit", [lasso_path, ridge_path])
class TestBothPaths:
    def test_the_default_has_100_lambdas_on_a_log_scale_from_no_fit_to_least_squares(self, fit):
        X, y, w = awkward("normal", 1)
        path = fit(X, y, w)
        steps = np.diff(np.log(path.lambdas))
        assert steps == pytest.approx([steps[0]] * 99)
        assert path.coefs[0] == pytest.approx(np.zeros(8), abs=3e-3)
        assert path.coefs[-1] == pytest.approx(fit(X, y, w, 0).coefs[0], abs=3e-3)
        assert path.df[[0, -1]] == pytest.approx([1, 9], abs=0.01)

    def test_a_constant_response_or_one_row_is_fitted_by_the_intercept(self, fit):
        for X in (awkward("normal", 0)[0], np.ones((1, 2))):
            path = fit(X, np.full(len(X), 0.1))
            assert not path.coefs.any()
            assert path.intercepts == pytest.approx([0.1] * 100)

    def test_with_every_column_forced_there_is_no_penalty(self, fit):
        X, y, w = awkward("normal", 0)
        assert fit(X, y, w, 1e6, forced=range(8)).coefs == pytest.approx(fit(X, y, w, 0).coefs)

    def test_a_data_frame_is_read_by_label_and_left_unchanged(self, fit):
        X, y, w = awkward("normal", 0)
        frame = pd.DataFrame(X, columns=list("abcdefgh"))
        path = fit(frame, y, w, forced=["c"])
        assert path.predict(frame.iloc[:, ::-1]) == pytest.approx(fit(X, y, w, forced=[2]).predict(X))
        assert np.array_equal(frame, awkward("normal", 0)[0])

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"X": [[1], [np.nan], [3]]}, "missing value .* row 1, column 0"),
            ({"X": [[1e200], [2], [3]]}, "overflow"),
            ({"y": [1, 2]}, "y has 2 entries"),
            ({"weights": [1, -1, 1]}, "row 1 is -1"),
            ({"lambdas": [1, -1]}, "negative"),
            ({"lambdas": []}, "empty"),
            ({"forced": [3]}, "forced names 3"),
            ({"forced": "age"}, "forced names 'age'"),
            ({"forced": [True]}, "mask"),
        ],
    )
    def test_bad_input_is_refused_with_its_cause(self, fit, change, message):
        with pytest.raises(ValueError, match=message):
            fit(**{"X": [[1], [2], [4]], "y": [1, 2, 3], **change})


def test_arrays_need_neither_pandas_nor_matplotlib():
    code = (
        "import sys, numeric\n"
        "for f in numeric.lasso_path, numeric.ridge_path, numeric.select_subsets: f([1, 2, 4], [1, 2, 3])\n"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
