"""The kit as an engineer would call it, on library routines and textbook code."""

import numpy as np
from hypothesis import given, settings
from scipy.special import expit
from sklearn.linear_model import Ridge

from proofs_checks import assert_distributed, assert_implements, assert_satisfies, ordered_pairs
from theory import parse

ridge = parse("""
let X : n x p
let y : n x 1
let lam : scalar, positive
define b = (X'X + lam I)^-1 X'y
""")


def test_scikit_learn():
    assert_implements(lambda X, y, lam: Ridge(lam, fit_intercept=False).fit(X, y).coef_, ridge["b"])


def dual_ridge(X, y, lam):
    n, p = X.shape
    if p > n:
        return X.T @ np.linalg.solve(X @ X.T + lam * np.eye(n), y)
    return np.linalg.solve(X.T @ X + lam * np.eye(p), X.T @ y)


def test_ridge_at_large_sizes():
    assert_implements(dual_ridge, ridge["b"], largest=200)


def augmented(X, y, lam, p):
    return np.linalg.lstsq(np.vstack([X, lam**0.5 * np.eye(p)]), np.append(y, np.zeros(p)))[0]


def test_a_stable_version():
    assert_implements(augmented, ridge["b"], hard=True)


logistic = parse("""
let X : n x p
let y : n x 1
let w : p x 1
let i : index of n
define loglik = sum(i, y[i] X[i, :] w - log(1 + exp(X[i, :] w)))
""")
course = parse("""
section Conditioning
let P : n x n, positive definite
let H : m x n
let x ~ N(0, P)
let z ~ N(H x, I(m))
define estimate = E[x | z]

section Leaving one out
let X : n x p, full column rank
let y : n x 1
let i : index of n
assume n > p
define without = X[-i, :]^+ y[-i]
""")


def test_the_course():
    assert_implements(lambda X, y, w: X.T @ (y - expit(X @ w)), logistic.formula("grad(loglik, w)"))
    assert_implements(
        lambda P, H, z, m: P @ H.T @ np.linalg.solve(H @ P @ H.T + np.eye(m), z), course["estimate"]
    )
    assert_implements(
        lambda X, y, i: np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0], course["without"]
    )


factors = parse("""
section Cholesky
let S : n x n, positive definite
let L : n x n, lower triangular
let i : index of n
claim L L' = S and L[i, i] > 0

section Eigenvectors
let A : n x n, symmetric
let V : n x n, orthogonal
let w : n x 1
claim A V = V diag(w)
claim rising: -w = eig(-A)

section Generalised inverse
let A : m x n
let G : n x m
claim A G A = A
""")


def test_factors():
    assert_satisfies(lambda S: np.linalg.cholesky(S), factors, "L")
    assert_satisfies(lambda A: np.linalg.eigh(A), factors, ("w", "V"), hard=True)
    assert_satisfies(lambda A: np.linalg.pinv(A), factors, "G")


sampler = parse("""
let mu : p x 1
let S : p x p, positive semidefinite
""")
regression = parse("""
let X : n x p, full column rank
let beta : p x 1
let sigma : scalar, positive
let y ~ N(X beta, sigma^2 I)
assume n > p
""")


def test_distributions():
    assert_distributed(lambda mu, S, rng, size: rng.multivariate_normal(mu, S, size), sampler, "N(mu, S)")
    assert_distributed(lambda X, y, sigma: np.linalg.lstsq(X, y)[1][0] / sigma**2, regression, "chi2(n - p)")


@settings(derandomize=True, database=None, deadline=None)
@given(ordered_pairs(lower="positive definite"))
def test_the_determinant_keeps_the_order(pair):
    A, B = pair
    assert np.linalg.slogdet(A)[1] <= np.linalg.slogdet(B)[1] + 1e-3
