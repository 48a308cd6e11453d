import numpy as np
import pytest
from numpy.linalg import cholesky, lstsq, solve
from scipy.special import ndtr, stdtr

from proofs_checks import assert_distributed
from proofs_checks.properties.normality import worst_departure
from theory import parse

SAMPLER = parse("let mu : p x 1\nlet S : p x p, positive definite")
SINGULAR = parse("let mu : p x 1\nlet S : p x p, positive semidefinite")
SAMPLE = parse("""
let mu : scalar
let s : scalar, positive
let e ~ N(0, s^2 I(n))
assume n > 1
define x = mu ones(n) + e
claim average: ones(n)'x / n ~ N(mu, s^2 / n)
claim other: x = x
""")
ROWS = parse("let S : p x p, positive definite\nlet X : n x p, random, normal, mean 0, row cov S")
FILTER = parse("let S : n x n, positive definite\nlet x ~ N(0, S)\nlet z ~ N(x, I)")


def t_ratio(x, mu, n, ddof=1):
    return (x.mean() - mu) * n**0.5 / x.std(ddof=ddof)


def posterior(S, z, n, rng, size, noise=1):
    x = rng.standard_normal((size, n)) @ cholesky(S).T
    return x + (z - x - noise * rng.standard_normal((size, n))) @ solve(S + np.eye(n), S)


@pytest.mark.parametrize(
    ("function", "model", "law"),
    [
        (lambda mu, S, p, rng: mu + cholesky(S) @ rng.standard_normal(p), SAMPLER, "N(mu, S)"),
        (lambda mu, S, size: np.random.multivariate_normal(mu, S, size, "ignore"), SINGULAR, "N(mu, S)"),
        (t_ratio, SAMPLE, "t(n - 1)"),
        (lambda x, n: t_ratio(x, 0, n), SAMPLE, "t(n - 1, sqrt(n) mu / s)"),
        (lambda x, mu, n: t_ratio(x, mu, n) ** 2, SAMPLE, "F(1, n - 1)"),
        (lambda x, mu, n: stdtr(n - 1, t_ratio(x, mu, n)), SAMPLE, "uniform"),
        (lambda x: x.mean(), SAMPLE, "average"),
        (lambda X, S: np.sum(lstsq(cholesky(S), X.T)[0] ** 2), ROWS, "chi2(n p)"),
        (posterior, FILTER, "N(E[x | z], Cov[x | z])"),
        (lambda x: x, FILTER, "N(E[x | z], Cov[x | z])"),
    ],
)
def test_a_right_function_follows_its_law(function, model, law):
    assert assert_distributed(function, model, law, draws=500).alpha == 1e-6


@pytest.mark.parametrize(
    ("function", "model", "law"),
    [
        (lambda mu, S, p, rng: mu + rng.standard_normal(p) @ cholesky(S), SAMPLER, "N(mu, S)"),
        (lambda mu, S, p, rng: mu + 1.05 * cholesky(S) @ rng.standard_normal(p), SAMPLER, "N(mu, S)"),
        (lambda mu, S, p, rng: mu + cholesky(S) @ rng.uniform(-1, 1, p) * 3**0.5, SAMPLER, "N(mu, S)"),
        (
            lambda mu, S, rng, size: rng.multivariate_normal(mu, S, size).repeat(2, 0)[:size],
            SAMPLER,
            "N(mu, S)",
        ),
        (lambda mu, S, p, rng: mu + np.diag(S) ** 0.5 * rng.normal(size=p), SINGULAR, "N(mu, S)"),
        (lambda mu: mu[1:], SAMPLER, "N(mu, S)"),
        (lambda x, mu, n: t_ratio(x, mu, n, ddof=0), SAMPLE, "t(n - 1)"),
        (t_ratio, SAMPLE, "t(n)"),
        (t_ratio, SAMPLE, "chi2(1)"),
        (lambda x, mu, n: ndtr(t_ratio(x, mu, n)), SAMPLE, "uniform"),
        (lambda S, z, n, rng, size: posterior(S, z, n, rng, size, 0), FILTER, "N(E[x | z], Cov[x | z])"),
    ],
)
def test_a_wrong_function_does_not(function, model, law):
    with pytest.raises(AssertionError, match="does not follow"):
        assert_distributed(function, model, law)


@pytest.mark.parametrize("columns", [1, 4])
def test_a_p_value_is_not_too_small(columns):
    random = np.random.default_rng(0)
    p_values = np.array([worst_departure(random.normal(size=(200, columns))).p_value for _ in range(1000)])
    assert np.mean(p_values < 0.1) <= 0.1 and np.mean(p_values < 0.02) <= 0.02


def test_the_global_generator_is_left_as_it_was():
    before = np.random.get_state()[1].copy()
    assert_distributed(lambda mu, s, size: np.random.normal(mu, s, size), SAMPLE, "N(mu, s^2)", draws=500)
    assert np.array_equal(before, np.random.get_state()[1])


@pytest.mark.parametrize(
    ("law", "options", "cause"),
    [
        ("other", {}, "must state one distribution"),
        ("F(1)", {}, "with its parameters"),
        ("N(mu, 0 s)", {}, "too few"),
        ("t(1)", {"alpha": 0}, "alpha must"),
    ],
)
def test_a_test_that_cannot_be_run_is_refused(law, options, cause):
    with pytest.raises(ValueError, match=cause):
        assert_distributed(lambda mu: mu, SAMPLE, law, **options)
