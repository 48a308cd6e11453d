"""Inputs on vastly different scales get the answers of exact arithmetic."""

from fractions import Fraction

import flint
import numpy as np
import pytest

from numeric import lasso_path, mixed_blue, ols, ridge_path


def rational(matrix):
    return flint.fmpq_mat([[flint.fmpq(*Fraction(x).as_integer_ratio()) for x in row] for row in matrix])


def floats(matrix):
    return np.array([[float(x) for x in row] for row in matrix.tolist()])


def stiff_parts(rng):
    """Parts of any rank, some with the same rows, and a last one that determines every coefficient."""
    p, parts = int(rng.integers(2, 6)), []
    units, span = 2.0 ** rng.integers(-10, 11, p), rng.integers(-4, 5, (p, p))
    for _ in range(rng.integers(1, 4)):
        n, rank, scale = rng.integers(1, 9), rng.integers(1, p + 1), 2.0 ** rng.choice([-20, 0, 20])
        X = rng.integers(-4, 5, (n, rank)) @ span[:rank]
        parts.append((X * units * scale, rng.normal(size=n) * scale))
    return [
        *parts,
        (rng.normal(size=(p + 4, p)) * units * 2.0**-20, rng.normal(size=p + 4) * 2.0**-20),
    ], units


def test_the_mixed_blue_of_parts_whose_scales_are_far_apart_is_exact():
    rng = np.random.default_rng(0)
    for _ in range(300):
        parts, units = stiff_parts(rng)
        X, y = rational(np.vstack([X for X, _ in parts])), rational(np.hstack([y for _, y in parts])[:, None])
        inverse = (X.transpose() * X).inv()
        coef, first = inverse * X.transpose() * y, rational(parts[0][0])
        fit, expected = mixed_blue(parts), floats(coef)[:, 0] * units
        assert np.abs(fit.coef * units - expected).max() < 1e-9 * np.abs(expected).max()
        assert fit.cov_unscaled.diagonal() == pytest.approx(floats(inverse).diagonal(), rel=1e-9, abs=0)
        assert fit.rss == pytest.approx(np.square(floats(y - X * coef)).sum(), rel=1e-9, abs=0)
        error = fit.weights[0] - floats(inverse * first.transpose() * first)
        assert np.abs(error * units[:, None] / units).max() < 1e-9


def test_parts_on_different_scales_that_share_a_dependency_are_refused():
    rng = np.random.default_rng(0)
    parts = [(rng.normal(size=(6, 2)) @ [[1, 0, 1], [0, 1, 1]] * s, rng.normal(size=6)) for s in (1, 2.0**40)]
    with pytest.raises(ValueError, match="rank deficient"):
        mixed_blue(parts)


@pytest.mark.parametrize("path", [ridge_path, lasso_path])
@pytest.mark.parametrize("s", [1e4, 1e8, 1e9, 1e30])
def test_no_penalty_gives_least_squares_whatever_the_scales(path, s):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(30, 3))
    y = Z @ [1, 2, -1] + rng.normal(size=30)
    Z *= [s, s, 1 / s]
    expected = ols(np.c_[np.ones(30), Z], y).coef[1:]
    assert path(Z, y, lambdas=[0], standardize=False).coefs[0] == pytest.approx(expected, rel=1e-11, abs=0)


def test_ridge_on_columns_of_any_scale_and_rank_is_exact():
    rng = np.random.default_rng(0)
    for _ in range(200):
        n, p = rng.integers(4, 20), rng.integers(2, 8)
        Z = rng.integers(-50, 50, (n, p))[:, rng.integers(p, size=p)]
        units, y = 2.0 ** rng.integers(-35, 36, p), rng.normal(size=n)
        penalty = float(rng.choice(units) ** 2 * 100)
        centring = rational(np.eye(n)) - rational(np.ones((n, n))) / int(n)
        X = centring * rational(Z * units)
        b = (X.transpose() * X + rational(penalty * np.eye(p))).solve(X.transpose() * rational(y[:, None]))
        expected = floats(b)[:, 0] * units
        found = ridge_path(Z * units, y, lambdas=[penalty], standardize=False).coefs[0] * units
        assert np.abs(found - expected).max() < 1e-9 * np.abs(expected).max()
