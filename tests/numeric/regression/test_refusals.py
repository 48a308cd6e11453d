"""Bad input raises a ValueError that names the place and the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from numeric import gls, mixed_blue, ols, pc_moments, pcr

ESTIMATORS = {
    "ols": ols,
    "weighted": lambda X, y: ols(X, y, np.arange(1, len(X) + 1)),
    "gls": lambda X, y: gls(X, y, np.eye(len(X)) + 0.5),
    "mixed": lambda X, y: mixed_blue([(X, y), (X, y)]),
    "pcr": pcr,
    "scaled": lambda X, y: pcr(X, y, center=True, scale=True),
    "validated": lambda X, y: pcr(X, y, center=True, folds=2),
}
every_estimator = pytest.mark.parametrize("fit", ESTIMATORS.values(), ids=ESTIMATORS)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def X():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)), list("stuvwxyz"), list("abc"))


@pytest.fixture
def y(X):
    return pd.Series([3.0, 1, 4, 1, 5, 9, 2, 6], X.index)


@every_estimator
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinite"), (-np.inf, "infinite")])
def test_a_value_that_is_not_finite_is_located(fit, X, y, value, word):
    with pytest.raises(ValueError, match=f"y has .*{word}.* in row 'v'"):
        fit(X, y.mask(y.index == "v", value))
    X.loc["u", "b"] = value
    with pytest.raises(ValueError, match=f"X has .*{word}.* in row 'u', column 'b'"):
        fit(X, y)
    with pytest.raises(ValueError, match="in row 2, column 1"):
        fit(X.to_numpy(), y)


@every_estimator
def test_rows_must_pair_up(fit, X, y):
    with pytest.raises(ValueError, match="y has 7 entries, but X has 8 rows"):
        fit(X, y[1:])
    with pytest.raises(ValueError, match="different row labels: at position 0, 's' and 'z'"):
        fit(X, y[::-1])


@every_estimator
def test_dependent_columns_are_named(fit, X, y):
    with pytest.raises(ValueError, match="column 'd' is a linear combination of columns 'a' and 'c'"):
        fit(X.assign(d=1e9 * (X.a - 0.1 * X.c), e=X.b**2), y)
    with pytest.raises(ValueError, match=r"column 'b' is zero|constant in column 'b'|column 'b' is constant"):
        fit(X.assign(b=0), y)
    with pytest.raises(ValueError, match="rank deficient"):
        fit(X[:2], y[:2])


def test_the_dummy_variable_trap_is_found_among_many_rows():
    group = np.random.default_rng(1).integers(3, size=300_000)
    X = np.column_stack([np.full(len(group), 0.1), *(group == level for level in range(3))])
    with pytest.raises(ValueError, match="column 3 is a linear combination of columns 0, 1 and 2"):
        ols(X, group)
    with pytest.raises(ValueError, match="column 0 is constant"):
        pcr(X[:, :3], group, center=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(b="text"), "column 'b' of X must be .* real numbers"),
        (lambda X: X.assign(b=pd.Timestamp("2020-01-01")), "column 'b' of X must be .* real numbers"),
        (lambda X: X.assign(b=pd.array([1, None] * 4, "Int64")), "NaN.* row 't', column 'b'"),
        (lambda X: X.assign(b=[1, pd.NA] * 4), "NaN.* row 't', column 'b'"),
        (lambda X: np.ma.masked_equal(np.arange(24).reshape(8, 3), 4), "NaN.* row 1, column 1"),
        (lambda X: X.to_numpy() * 1j, "real numbers"),
        (lambda X: [[1, 2], [3]], "rectangular"),
        (lambda X: X[:0], "empty"),
        (lambda X: np.ones((8, 2, 2)), "must be a matrix"),
        (lambda X: sparse.csr_array(X.to_numpy()), "sparse"),
    ],
)
def test_x_must_be_a_real_matrix(X, y, change, message):
    with pytest.raises(ValueError, match=message):
        ols(change(X), y)


def test_weights_and_variances_are_checked(X, y):
    with pytest.raises(ValueError, match="weights must not be negative, but row 't' is -1"):
        ols(X, y, y - 2)
    with pytest.raises(ValueError, match="no entry above zero"):
        ols(X, y, 0 * y)
    with pytest.raises(ValueError, match="sigma must be positive, but row 't' is 0"):
        gls(X, y, y - 1)
    with pytest.raises(ValueError, match=r"sigma must be 8 x 8 .* \(7, 7\)"):
        gls(X, y, np.eye(7))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({(290, 5): 0.5}, "not symmetric: row 5, column 290 is 0, but row 290, column 5 is 0.5"),
        ({(7, 2): 2, (2, 7): 2}, "not positive definite: .* row and column 7"),
        ({(4, 4): 0}, "not positive definite: .* row and column 4"),
        ({(7, 2): np.nan}, "NaN.* row 7, column 2"),
        ({(7, 2): np.inf, (2, 7): np.inf}, "infinite value in row 2, column 7"),
        ({(3, 3): np.inf}, "infinite value in row 3, column 3"),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-30])
def test_a_covariance_must_be_symmetric_and_definite(entries, message, unit):
    sigma = np.eye(300)
    for place, value in entries.items():
        sigma[place] = value
    with pytest.raises(ValueError, match=message if unit == 1 else message.split(":")[0]):
        gls(np.ones(300), np.arange(300), unit * sigma)


@pytest.mark.parametrize("n", [2, 3, 10, 60])
def test_a_singular_covariance_is_refused_however_it_rounds(n):
    rng = np.random.default_rng(n)
    for _ in range(100):
        B = rng.normal(size=(n, n - 1))
        with pytest.raises(ValueError, match="not positive definite"):
            gls(np.ones(n), np.arange(n), B @ B.T)


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (1, "from 2 to the 8 rows"),
        (9, "from 2 to the 8 rows"),
        (2.5, "whole number"),
        ([0, 1], "each of the 8 rows"),
        (["a"] * 8, "two different labels"),
        ([0, 1, np.nan, 1] * 2, "no label in row 2"),
        (["a", None, "b", "a"] * 2, "no label in row 1"),
    ],
)
def test_folds_are_checked(X, y, folds, message):
    with pytest.raises(ValueError, match=message):
        pcr(X, y, folds=folds)


@pytest.mark.parametrize(
    ("q", "beta", "sigma", "message"),
    [
        (0, [1, 2, 3], 1, "q must be a whole number from 1 to the 3"),
        (1.5, [1, 2, 3], 1, "q must be a whole number"),
        (1, [1, 2], 1, "beta has 2 entries, but X has 3 columns"),
        (1, [1, 2, 3], -1, "sigma must be one standard deviation"),
        (1, [1, 2, 3], np.nan, "sigma must be one standard deviation"),
    ],
)
def test_the_stated_truth_is_checked(X, q, beta, sigma, message):
    with pytest.raises(ValueError, match=message):
        pc_moments(X, q, beta, sigma)
