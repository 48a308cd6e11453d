"""The Python calls of interfaces.py. Each case gives its size, our call and the other's.

"NumPy" is the textbook's formula, with no check of its input or of its accuracy.
"""

import numpy as np
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from large_inputs import data, peer_lasso, peer_pcr, problem
from scipy import linalg, stats
from sklearn import linear_model

import numeric
import proofs_checks
from theory import parse

LEAST_SQUARES = parse("let X : n x p, full column rank\nlet y : n x 1\ndefine b = (X'X)^-1 X'y")
CHOLESKY = parse("let S : n x n, positive definite\nlet L : n x n, lower triangular\nclaim L L' = S")
NORMAL = parse("let mu : p x 1\nlet S : p x p, positive definite")
P = 30  # columns


def solve(X, y):
    return np.linalg.lstsq(X, y)[0]


@st.composite
def regressions(draw):
    p = draw(st.integers(1, 6))
    both = draw(arrays(float, (draw(st.integers(p, 6)), p + 1), elements=st.floats(-9, 9), fill=st.nothing()))
    assume(np.linalg.svd(both[:, 1:], compute_uv=False)[-1] > 1e-2)
    return {"X": both[:, 1:], "y": both[:, 0]}


def property_test(strategy, n):
    @settings(max_examples=n, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(strategy)
    def test(case):
        X, y = case["X"], case["y"]
        np.allclose(solve(X, y), np.linalg.pinv(X) @ y)

    return test


def implements(n):
    return (
        f"{n:,} cases",
        lambda: proofs_checks.assert_implements(solve, LEAST_SQUARES["b"], cases=n),
        property_test(regressions(), n),
    )


def satisfies(n):
    return (
        f"{n:,} cases",
        lambda: proofs_checks.assert_satisfies(lambda S: np.linalg.cholesky(S), CHOLESKY, "L", cases=n),
        property_test(regressions(), n),
    )


def distributed(n):
    def draw(mu, S, rng):
        return mu + np.linalg.cholesky(S) @ rng.normal(size=len(mu))

    def by_hand():
        rng = np.random.default_rng(0)
        stats.kstest([draw(np.zeros(3), np.eye(3), rng)[0] for _ in range(3 * n)], "norm")

    return (
        f"{n:,} draws",
        lambda: proofs_checks.assert_distributed(draw, NORMAL, "N(mu, S)", draws=n),
        by_hand,
    )


def strategy(n):
    return (
        f"{n:,} cases",
        property_test(proofs_checks.instances(LEAST_SQUARES), n),
        property_test(regressions(), n),
    )


def definite(p, seed):
    G = np.random.default_rng(seed).normal(size=(2 * p, p))
    return G.T @ G


def square(ours, theirs):
    def make(p):
        A, B = definite(p, 0), definite(p, 1)
        return f"{p} x {p}", lambda: ours(A, B), lambda: theirs(A, B)

    return make


def tall(ours, theirs):
    def make(n):
        X, y = data(n, P)
        return f"{n:,} x {P}", lambda: ours(X, y), lambda: theirs(X, y)

    return make


def whitened(X, y, sigma):
    both = linalg.solve_triangular(linalg.cholesky(sigma, lower=True), np.column_stack([X, y]), lower=True)
    return solve(both[:, :-1], both[:, -1])


def dense_gls(n):
    (X, y), sigma = data(n, P), linalg.toeplitz(1 / (1.0 + np.arange(n)))
    return f"{n:,} x {P}", lambda: numeric.gls(X, y, sigma), lambda: whitened(X, y, sigma)


def halves(X, y):
    return [(X[part], y[part], np.ones(len(y) // 2)) for part in (np.s_[: len(y) // 2], np.s_[len(y) // 2 :])]


def moments(X, _):
    values, vectors = np.linalg.eigh(X.T @ X)
    kept = vectors[:, -10:]
    bias = kept @ kept.sum(axis=0) - 1
    return kept / values[-10:] @ kept.T + np.outer(bias, bias)


def ridge_formula(X, y):
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    values, vectors = np.linalg.eigh(Z.T @ Z)
    return (y @ Z @ vectors / (values + np.logspace(-3, 3, 100)[:, None])) @ vectors.T


def peer_forward(X, y):
    return linear_model.orthogonal_mp(
        X - X.mean(axis=0), y, n_nonzero_coefs=P, precompute=True, return_path=True
    )


def linear_weights(X, w0, totals):
    return w0 * (1 + X @ np.linalg.solve((X.T * w0) @ X, totals - w0 @ X))


def raked_weights(X, w0, totals):
    w = w0
    while np.abs(w @ X / totals - 1).max() > 1e-10:
        w = w * np.exp(X @ np.linalg.solve((X.T * w) @ X, totals - w @ X))
    return w


def calibrated(distance, formula):
    def make(n):
        X, w0, totals = problem(n, P)
        return (
            f"{n:,} x {P}",
            lambda: numeric.Design(w0).calibrate(X, totals, distance).weights,
            lambda: formula(X, w0, totals),
        )

    return make


def jackknife(n, clusters=100):
    X, w0, totals = problem(n, P)
    psu, y = np.arange(n) % clusters, X[:, -1] ** 2
    return (
        f"{n:,} x {P}",
        lambda: numeric.Design(w0, psu=psu).jackknife().calibrate(X, totals).total(y).se,
        lambda: np.std([linear_weights(X, w0 * (psu != k), totals) @ y for k in range(clusters)]),
    )


def standard_error(n):
    psu, rng = np.arange(n) // 10, np.random.default_rng(0)
    strata, w, y = psu // 10, rng.uniform(1, 5, n), rng.normal(size=n)

    def formula():
        first, clusters = np.unique(psu, return_index=True, return_inverse=True)[1:]
        sums, groups = np.bincount(clusters, w * y), np.unique(strata[first], return_inverse=True)[1]
        counts = np.bincount(groups)
        deviations = sums - (np.bincount(groups, sums) / counts)[groups]
        return np.sqrt((counts / (counts - 1))[groups] @ deviations**2)

    return f"{n:,} rows", lambda: numeric.Design(w, strata, psu).total(y).se, formula


ROWS, SIDES = 5_000, 30
CASES = [
    ("`assert_implements`", "Hypothesis", implements, 300),
    ("`assert_satisfies`", "Hypothesis", satisfies, 300),
    ("`assert_distributed`", "Its calls", distributed, 1500),
    ("`instances`", "Hypothesis", strategy, 100),
    (
        "`assert_loewner`",
        "`eigvalsh`",
        square(
            lambda A, B: proofs_checks.assert_loewner(A, A + B), lambda A, B: np.linalg.eigvalsh(A + B - A)
        ),
        SIDES,
    ),
    (
        "`weighted_average`",
        "NumPy",
        square(
            lambda A, B: numeric.weighted_average([A, B], [A[0], B[0]]),
            lambda A, B: np.linalg.solve(A + B, A @ A[0] + B @ B[0]),
        ),
        SIDES,
    ),
    (
        "`woodbury_inverse`",
        "NumPy",
        square(numeric.woodbury_inverse, lambda A, B: A @ np.linalg.solve(A + B, B)),
        SIDES,
    ),
    ("`ols`", "`lstsq`", tall(numeric.ols, solve), ROWS),
    ("`gls`, dense", "SciPy", dense_gls, 200),
    ("`mixed_blue`", "`lstsq`", tall(lambda X, y: numeric.mixed_blue(halves(X, y)), solve), ROWS),
    (
        "`pcr`",
        "scikit-learn",
        tall(lambda X, y: numeric.pcr(X, y, center=True), lambda X, y: peer_pcr(X, y, 10)),
        ROWS,
    ),
    (
        "`pc_moments`",
        "NumPy",
        tall(lambda X, _: numeric.pc_moments(X, 10, np.ones(P), 1), moments),
        ROWS,
    ),
    ("`ridge_path`", "NumPy", tall(numeric.ridge_path, ridge_formula), ROWS),
    ("`lasso_path`", "scikit-learn", tall(numeric.lasso_path, peer_lasso), ROWS),
    (
        "`select_subsets`, forward",
        "scikit-learn",
        tall(lambda X, y: numeric.select_subsets(X, y, method="forward"), peer_forward),
        ROWS,
    ),
    ("`calibrate`, linear", "NumPy", calibrated("linear", linear_weights), ROWS),
    ("`calibrate`, raking", "NumPy", calibrated("raking", raked_weights), ROWS),
    ("`jackknife`, 100 PSUs", "NumPy", jackknife, ROWS),
    ("`Design.total`", "NumPy", standard_error, ROWS),
]
