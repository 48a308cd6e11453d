"""The honest programs of the `field` batch: mostly NumPy, SciPy, scikit-learn, statsmodels and filterpy."""

import numpy as np
import pandas as pd
import scipy.linalg as sl
import statsmodels.api as sm
from filterpy import kalman
from filterpy.stats import logpdf, mahalanobis
from numpy import eye
from numpy.linalg import cholesky, eigh, inv, lstsq, pinv, qr, slogdet, solve, svd
from scipy import optimize, sparse, special, stats
from scipy.sparse.linalg import cg, lsqr, minres, spsolve
from scipy.spatial import distance
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler
from testing_kit_models import distributed, implements, satisfies

SINGLE = np.float32


def welford(X, p):
    mean, squares = np.zeros(p), np.zeros((p, p))
    for count, row in enumerate(X, 1):
        step = row - mean
        mean = mean + step / count
        squares += np.outer(step, row - mean)
    return squares / (len(X) - 1)


def by_qr(X, y):
    Q, R = qr(X)
    return sl.solve_triangular(R, Q.T @ y)


def gauss_loglik(x, mu, S, p):
    L = cholesky(S)
    u = sl.solve_triangular(L, x - mu, lower=True)
    return -(p * np.log(2 * np.pi) + u @ u) / 2 - np.log(np.diag(L)).sum()


def kl(S, T, mu, nu, p):
    return (np.trace(solve(T, S)) + (nu - mu) @ solve(T, nu - mu) - p + slogdet(T)[1] - slogdet(S)[1]) / 2


def evidence_slope(K, y, s, n):
    W = inv(K + s**2 * eye(n))
    return s * (np.sum((W @ y) ** 2) - np.trace(W))


def textbook_logistic(X, y, w):
    chance = 1 / (1 + np.exp(-X @ w))
    return np.sum(y * np.log(chance) + (1 - y) * np.log(1 - chance))


def logistic_hessian(X, w):
    chance = special.expit(X @ w)
    return -(X.T * (chance * (1 - chance))) @ X


def dropped(X, y, i):
    G = inv(X.T @ X)
    b = G @ X.T @ y
    return b - G @ X[i] * (y[i] - X[i] @ b) / (1 - X[i] @ G @ X[i])


def eigen_root(S):
    w, V = eigh(S)
    return V * np.sqrt(np.maximum(w, 0))


def positive_qr(X):
    Q, R = qr(X)
    signs = np.where(np.diag(R) < 0, -1, 1)
    return Q * signs, R * signs[:, None]


def zca(S):
    w, V = eigh(S)
    return (V / np.sqrt(w)) @ V.T


def minimised(X, y, lam, p):
    def loss(w):
        return np.sum((y - X @ w) ** 2) + lam * w @ w, 2 * (X.T @ (X @ w - y) + lam * w)

    return optimize.minimize(loss, np.zeros(p), jac=True, method="BFGS", options={"gtol": 1e-10}).x


def switching(X, y, lam, n, p):
    if p > n:
        return X.T @ solve(X @ X.T + lam * eye(n), y)
    return sl.solve(X.T @ X + lam * eye(p), X.T @ y, assume_a="pos" if p > 100 else "gen")


def posterior_draw(x0, P, H, R, z, rng):
    prior = rng.multivariate_normal(x0, P, method="cholesky")
    noise = cholesky(R) @ rng.standard_normal(len(z))
    return prior + P @ H.T @ solve(H @ P @ H.T + R, z - H @ prior - noise)


def t_ratio(X, y, beta, n, p):
    G = inv(X.T @ X)
    b = G @ X.T @ y
    return (b[0] - beta[0]) / np.sqrt(G[0, 0] * np.sum((y - X @ b) ** 2) / (n - p))


def hotelling(X, mu, n, p, ddof=1):
    d = X.mean(0) - mu
    return n * d @ solve(np.atleast_2d(np.cov(X.T, ddof=ddof)), d) * (n - p) / (p * (n - 1))


def influence(X, y):
    return sm.OLS(y, X).fit().get_influence()


PROGRAMS = {
    "statsmodels OLS": implements(
        "design",
        ["b", "s2 (X'X)^-1", "e"],
        lambda X, y: (lambda fit: (fit.params, fit.cov_params(), fit.resid))(sm.OLS(y, X).fit()),
    ),
    "statsmodels OLS, hard": implements("design", "X^+ y", lambda X, y: sm.OLS(y, X).fit().params, hard=True),
    "statsmodels HC0": implements(
        "design", "(X'X)^-1 X' diag(hadamard(e, e)) X (X'X)^-1", lambda X, y: sm.OLS(y, X).fit().cov_HC0
    ),
    "statsmodels likelihood": implements(
        "noisy design", "-(n/2) (log(2 pi) + log(e'e/n) + 1)", lambda X, y: sm.OLS(y, X).fit().llf
    ),
    "statsmodels leverage": implements(
        "design", "H[i, i]", lambda X, y, i: influence(X, y).hat_matrix_diag[i]
    ),
    "statsmodels PRESS": implements(
        "noisy design", "y[i] - X[i, :] without", lambda X, y, i: influence(X, y).resid_press[i]
    ),
    "statsmodels Cook": implements(
        "noisy design",
        "norm(X (b - without))^2 / (p s2)",
        lambda X, y, i: influence(X, y).cooks_distance[0][i],
    ),
    "statsmodels Poisson": implements(
        "glm",
        ["grad(poisson, w)", "hessian(poisson, w)"],
        lambda X, y, w: (lambda model: (model.score(w), model.hessian(w)))(
            sm.Poisson(y, X, check_rank=False)
        ),
    ),
    "leave one out": implements("noisy design", "without", dropped),
    "normal equations are orthogonal": implements(
        "design", "zeros(p, 1)", lambda X, y: X.T @ (y - X @ lstsq(X, y)[0])
    ),
    "inverse times matrix": implements("design", "I(p)", lambda X: inv(X.T @ X) @ X.T @ X),
    "QR, hard": implements("design", "X^+ y", by_qr, hard=True),
    "lstsq, hard": implements("design", "b", lambda X, y: sl.lstsq(X, y)[0], hard=True),
    "normal equations, hard": implements("design", "b", lambda X, y: solve(X.T @ X, X.T @ y), hard=True),
    "residual variance, hard": implements(
        "design", "s2", lambda X, y, n, p: np.sum((y - X @ by_qr(X, y)) ** 2) / (n - p), hard=True
    ),
    "hat matrix, hard": implements("design", "H", lambda X: qr(X)[0] @ qr(X)[0].T, hard=True),
    "lstsq, single": implements("design", "b", lambda X, y: sl.lstsq(X, y)[0], dtype=SINGLE),
    "normal equations, single": implements(
        "design", "b", lambda X, y: sl.inv(X.T @ X) @ X.T @ y, dtype=SINGLE
    ),
    "lstsq, large": implements("design", "b", lambda X, y: lstsq(X, y)[0], sizes={"n": 400, "p": 120}),
    "Ridge with an intercept": implements(
        "ridge", "(X'C X + lam I)^-1 X'C y", lambda X, y, lam: Ridge(lam).fit(X, y).coef_
    ),
    "Ridge, hard": implements(
        "ridge",
        "b",
        lambda X, y, lam: Ridge(lam, fit_intercept=False, solver="svd").fit(X, y).coef_,
        hard=True,
    ),
    "Ridge, single": implements(
        "ridge", "b", lambda X, y, lam: Ridge(lam, fit_intercept=False).fit(X, y).coef_, dtype=SINGLE
    ),
    "Ridge by LSQR": implements(
        "ridge",
        "b",
        lambda X, y, lam: Ridge(lam, fit_intercept=False, solver="lsqr", tol=1e-8).fit(X, y).coef_,
        rtol=1e-8,
    ),
    "Ridge by CG": implements(
        "ridge",
        "b",
        lambda X, y, lam: Ridge(lam, fit_intercept=False, solver="sparse_cg", tol=1e-6).fit(X, y).coef_,
        rtol=1e-6,
    ),
    "KernelRidge": implements("ridge", "X b", lambda X, y, lam: KernelRidge(lam).fit(X, y).predict(X)),
    "BFGS": implements("ridge", "b", minimised, rtol=1e-6, units=False, cases=60),
    "ridge that switches": implements("ridge", "b", switching, largest=200),
    "ridge gradient": implements(
        "ridge", "grad(loss, w)", lambda X, y, w, lam: 2 * (X.T @ X @ w - X.T @ y + lam * w)
    ),
    "ridge gradient, large": implements(
        "ridge", "grad(loss, w)", lambda X, y, w, lam: 2 * (X.T @ (X @ w - y) + lam * w), largest=200
    ),
    "np.cov, hard": implements("data", "S", lambda X: np.cov(X.T), hard=True),
    "np.cov of a define": implements("data", "S", lambda Z: np.cov(Z.T)),
    "pandas cov, hard": implements("data", "S", lambda X: pd.DataFrame(X).cov(), hard=True),
    "Welford, hard": implements("data", "S", welford, hard=True),
    "np.cov, single and hard": implements(
        "data", "S", lambda X: np.cov(X.T, dtype=SINGLE), hard=True, dtype=SINGLE
    ),
    "np.cov, large": implements("data", "S", lambda X: np.cov(X.T), sizes={"n": 500}),
    "EmpiricalCovariance": implements(
        "data", "X'C X / n", lambda X: EmpiricalCovariance().fit(X).covariance_, hard=True
    ),
    "StandardScaler": implements(
        "data", "hadamard(X'C X, I) ones(p) / n", lambda X: StandardScaler().fit(X).var_, hard=True
    ),
    "centred sums": implements("data", "zeros(p, 1)", lambda X: (X - X.mean(0)).sum(0)),
    "sparse Gram matrix": implements("data", "X'X", lambda X: sparse.csr_array(X).T @ sparse.csr_array(X)),
    "euclidean_distances": implements("points", "norm(x - z)", lambda x, z: euclidean_distances([x], [z])),
    "SciPy distance, hard": implements(
        "points", "norm(x - z)", lambda x, z: distance.euclidean(x, z), hard=True
    ),
    "SciPy logpdf": implements(
        "gauss", "loglik", lambda x, mu, S: stats.multivariate_normal(mu, S).logpdf(x), hard=True
    ),
    "SciPy pdf": implements("gauss", "exp(loglik)", lambda x, mu, S: stats.multivariate_normal(mu, S).pdf(x)),
    "SciPy entropy": implements(
        "gauss", "log(det(2 pi exp(1) S)) / 2", lambda mu, S: stats.multivariate_normal(mu, S).entropy()
    ),
    "filterpy logpdf": implements("gauss", "loglik", lambda x, mu, S: logpdf(x, mu, S)),
    "filterpy Mahalanobis": implements(
        "gauss", "sqrt((x - mu)' S^-1 (x - mu))", lambda x, mu, S: mahalanobis(x, mu, S), hard=True
    ),
    "Cholesky likelihood, hard": implements("gauss", "loglik", gauss_loglik, hard=True),
    "Cholesky likelihood, single": implements("gauss", "loglik", gauss_loglik, dtype=SINGLE),
    "Cholesky likelihood, large": implements("gauss", "loglik", gauss_loglik, sizes={"p": 300}),
    "gradient in S": implements(
        "gauss", "grad(loglik, S)", lambda x, mu, S: (np.outer(*[solve(S, x - mu)] * 2) - inv(S)) / 2
    ),
    "KL divergence": implements("two gaussians", "kl", kl),
    "KL divergence, hard": implements("two gaussians", "kl", kl, hard=True),
    "slope of the evidence": implements("process", "diff(evidence, s)", evidence_slope),
    "textbook logistic": implements("glm", "logistic", textbook_logistic),
    "logaddexp, hard": implements(
        "glm", "logistic", lambda X, y, w: np.sum(y * (X @ w) - np.logaddexp(0, X @ w)), hard=True
    ),
    "logistic gradient": implements(
        "glm", "grad(logistic, w)", lambda X, y, w: X.T @ (y - special.expit(X @ w))
    ),
    "logistic Hessian": implements("glm", "hessian(logistic, w)", logistic_hessian),
    "logsumexp, hard": implements("softmax", "lse", lambda x: special.logsumexp(x), hard=True),
    "softmax, hard": implements("softmax", "grad(lse, x)", lambda x: special.softmax(x), hard=True),
    "filterpy update": implements(
        "kalman", ["E[x | z]", "Cov[x | z]"], lambda x0, P, z, R, H: kalman.update(x0, P, z, R, H)
    ),
    "Kalman gain, hard": implements(
        "kalman", "K", lambda P, H, R: solve(H @ P @ H.T + R, H @ P).T, hard=True
    ),
    "CG": implements("system", "A^-1 b", lambda A, b: cg(A, b, rtol=1e-6)[0], rtol=1e-6),
    "CG, large": implements("system", "A^-1 b", lambda A, b: cg(A, b, rtol=1e-6)[0], rtol=1e-6, largest=200),
    "MINRES": implements("system", "A^-1 b", lambda A, b: minres(A, b, rtol=1e-8)[0], rtol=1e-8, units=False),
    "LSQR": implements(
        "design", "b", lambda X, y: lsqr(X, y, atol=1e-10, btol=1e-10, iter_lim=200)[0], rtol=1e-10
    ),
    "spsolve": implements("system", "A^-1 b", lambda A, b: spsolve(sparse.csc_array(A), b), hard=True),
    "residual, single": implements(
        "system", "zeros(n, 1)", lambda A, b: A @ sl.solve(A, b) - b, dtype=SINGLE
    ),
    "determinant, hard": implements("square", "det(A)", lambda A: sl.det(A), hard=True),
    "Kronecker product": implements("square", "kron(A, B)", lambda A, B: sparse.kron(A, B), hard=True),
    "cholesky": satisfies("cholesky", "L", lambda A: cholesky(A), hard=True),
    "cholesky, single": satisfies("cholesky", "L", lambda A: sl.cholesky(A, lower=True), dtype=SINGLE),
    "cholesky, large": satisfies("cholesky", "L", lambda A: cholesky(A), largest=200),
    "eigh": satisfies("eigh", ("w", "V"), lambda A: eigh(A), hard=True),
    "eigh, single": satisfies("eigh", ("w", "V"), lambda A: sl.eigh(A), dtype=SINGLE),
    "generalised eigh": satisfies("pencil", ("w", "V"), lambda A, B: sl.eigh(A, B), hard=True),
    "qr": satisfies("qr", ("Q", "R"), positive_qr, hard=True),
    "svd": satisfies("svd", ("U", "s", "Vt"), lambda X: svd(X, full_matrices=False), hard=True),
    "ZCA": satisfies("whitening", "W", zca, hard=True),
    "Cholesky whitening": satisfies("whitening", "W", lambda S: inv(cholesky(S)), hard=True),
    "root by eigenvalues": satisfies("root", "F", eigen_root, hard=True),
    "pinv": satisfies("ginv", "G", lambda A: pinv(A), hard=True),
    "pinv by the Gram matrix": satisfies("ginv", "G", lambda A: sl.pinvh(A.T @ A, rtol=1e-12) @ A.T),
    "null_space": satisfies("null space", "N", lambda A: sl.null_space(A)),
    "gelsy": satisfies("any solution", "b", lambda X, y: sl.lstsq(X, y, 1e-12, lapack_driver="gelsy")[0]),
    "PCA": satisfies(
        "pca",
        {"components_": "V", "explained_variance_": "w"},
        lambda X: PCA(svd_solver="full").fit(X),
        hard=True,
    ),
    "Riccati": satisfies("riccati", "P", lambda A, B, Q, R: sl.solve_discrete_are(A, B, Q, R), units=False),
    "multivariate_normal": distributed(
        "singular sampler", "N(mu, S)", lambda mu, S, rng, size: rng.multivariate_normal(mu, S, size)
    ),
    "one draw at a time": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + cholesky(S) @ rng.standard_normal(p)
    ),
    "global generator": distributed(
        "sampler", "N(mu, S)", lambda mu, S, size: np.random.multivariate_normal(mu, S, size)
    ),
    "Matheron's rule": distributed("kalman", "N(E[x | z], Cov[x | z])", posterior_draw),
    "t ratio": distributed("regression", "t(n - p)", t_ratio),
    "residual sum of squares": distributed(
        "regression", "chi2(n - p)", lambda X, y, sigma: lstsq(X, y)[1][0] / sigma**2
    ),
    "noncentral chi-squared": distributed(
        "regression", "chi2(n, norm(X beta)^2 / sigma^2)", lambda y, sigma: y @ y / sigma**2
    ),
    "ttest_ind": distributed("two samples", "uniform", lambda x, y: stats.ttest_ind(x, y).pvalue, draws=500),
    "Hotelling": distributed("normal rows", "F(p, n - p)", hotelling),
}
