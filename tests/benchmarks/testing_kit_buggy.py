"""The buggy programs of the `field` batch. A label that names a report re-creates the fault it describes."""

import numpy as np
import scipy.linalg as sl
from numpy import eye, outer
from numpy.linalg import cholesky, det, eig, eigh, inv, lstsq, norm, pinv, qr, slogdet, solve, svd
from scipy import special, stats
from scipy.sparse.linalg import cg
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances
from testing_kit_models import distributed, implements, satisfies

SINGLE = np.float32


def one_pass(X, n):
    return (X.T @ X - n * outer(X.mean(0), X.mean(0))) / (n - 1)


def in_chunks(X, n, p, chunk=128):
    centred = X - X.mean(0)
    whole = centred if n <= chunk else centred[: n - n % chunk]
    return whole.T @ whole / (n - 1)


def like_input(X):
    centred = np.zeros_like(X)
    centred[:] = X - X.mean(0)
    return centred.T @ centred / (len(X) - 1)


def added_in_place(x0, P, H, R, z):
    x = x0.copy()
    x += P @ H.T @ solve(H @ P @ H.T + R, z - H @ x0)
    return x


def from_buffer(A, b):
    base = b if b.base is None else b.base
    return solve(A, base.ravel()[: len(b)])


def loglik(x, mu, S, logdet, constant=None):
    return -((constant or len(x)) * np.log(2 * np.pi) + logdet + (x - mu) @ solve(S, x - mu)) / 2


def clipped_logistic(X, y, w):
    chance = np.clip(special.expit(X @ w), 1e-7, 1 - 1e-7)
    return np.sum(y * np.log(chance) + (1 - y) * np.log(1 - chance))


def dropped(X, y, i, power=1):
    G = inv(X.T @ X)
    b = G @ X.T @ y
    return b - G @ X[i] * (y[i] - X[i] @ b) / (1 - X[i] @ G @ X[i]) ** power


def gram_schmidt(X, n, p):
    Q, R = np.zeros((n, p)), np.zeros((p, p))
    for j in range(p):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        rest = X[:, j] - Q[:, :j] @ R[:j, j]
        R[j, j] = norm(rest)
        Q[:, j] = rest / R[j, j]
    return Q, R


def sorted_values_only(A):
    w, V = eigh(A)
    return w, V[:, np.argsort(np.abs(w))]


def by_general_eig(A):
    w, V = eig(A)
    order = np.argsort(w.real)
    return w.real[order], V.real[:, order]


def whitening(S, jitter=0.0, turned=False):
    w, V = eigh(S)
    return (V if turned else V.T) / np.sqrt(w + jitter)[:, None]


def uncut_inverse(A):
    U, s, Vt = svd(A, full_matrices=False)
    return (Vt.T * np.where(s > 0, 1 / s, 0)) @ U.T


def eigen_draws(mu, S, rng, size):
    w, V = eigh(S)
    return mu + rng.standard_normal((size, len(mu))) @ (V * np.sqrt(np.abs(w)))


def t_ratio(X, y, beta, freedom):
    G = inv(X.T @ X)
    b = G @ X.T @ y
    return (b[0] - beta[0]) / np.sqrt(G[0, 0] * np.sum((y - X @ b) ** 2) / freedom)


def unperturbed(x0, P, H, R, z, rng):
    prior = x0 + cholesky(P) @ rng.standard_normal(len(x0))
    return prior + P @ H.T @ solve(H @ P @ H.T + R, z - H @ prior)


def few_steps(A, b):
    return cg(A, b, rtol=1e-8, maxiter=4)[0]


PROGRAMS = {
    "scikit-cuda 213, mixed orders": implements(
        "square", "hadamard(A, B)", lambda A, B: (A.ravel("K") * B.ravel("K")).reshape(A.shape)
    ),
    "PyPardiso 39, a strided vector": implements("system", "A^-1 b", from_buffer),
    "scikit-learn 13276, no copy": implements(
        "system", "A^-1 b", lambda A, b: sl.cho_solve(sl.cho_factor(A, overwrite_a=len(b) > 1), b)
    ),
    "numpy 16578, zeros_like": implements("data", "S", like_input, hard=True),
    "Stone-Soup 195, integers in place": implements("kalman", "E[x | z]", added_in_place, hard=True),
    "faiss 773, one pass in single": implements("data", "S", one_pass, hard=True, dtype=SINGLE),
    "mathtoolbox 47, determinant underflows": implements(
        "gauss", "loglik", lambda x, mu, S: loglik(x, mu, S, np.log(det(S))), sizes={"p": 300}
    ),
    "stan 2671, the wrong triangle": distributed(
        "sampler", "N(0, S^-1)", lambda S, p, rng: solve(cholesky(S), rng.standard_normal(p))
    ),
    "numpy 15871, eigenvectors as rows": distributed("singular sampler", "N(mu, S)", eigen_draws),
    "jax 1869, transposed factor": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + rng.standard_normal(p) @ cholesky(S)
    ),
    "ndarray-glm 30, one triangle": implements("design", "(X'X)^-1", lambda X: np.triu(inv(X.T @ X))),
    "one pass": implements("data", "S", one_pass, hard=True),
    "one pass of a define": implements("data", "S", lambda Z, n: one_pass(Z, n)),
    "drops the last chunk": implements("data", "S", in_chunks, largest=300),
    "half precision": implements("data", "S", lambda X: np.cov(X.T).astype(np.float16), dtype=SINGLE),
    "epsilon in single": implements("data", "S", lambda X, p: np.cov(X.T) + 1e-7 * eye(p), dtype=SINGLE),
    "expanded distance": implements(
        "points", "norm(x - z)", lambda x, z: euclidean_distances([x], [z]), hard=True
    ),
    "a cut-off on X'X": implements("design", "b", lambda X, y: pinv(X.T @ X) @ X.T @ y, hard=True),
    "a cut-off of 1e-6": implements("design", "b", lambda X, y: lstsq(X, y, 1e-6)[0], hard=True),
    "normal equations for X^+": implements(
        "design", "X^+ y", lambda X, y: solve(X.T @ X, X.T @ y), hard=True
    ),
    "a difference of squares": implements(
        "design", "s2", lambda X, y, n, p: (y @ y - np.sum((qr(X)[0].T @ y) ** 2)) / (n - p), hard=True
    ),
    "residual of a jittered solve": implements(
        "system", "zeros(n, 1)", lambda A, b, n: A @ solve(A + 1e-10 * eye(n), b) - b
    ),
    "residual in single precision": implements(
        "system", "zeros(n, 1)", lambda A, b: A @ sl.solve(SINGLE(A), SINGLE(b)) - b
    ),
    "noise against zero": implements(
        "system",
        "zeros(n, 1)",
        lambda b: np.random.default_rng(b.view(np.uint64).tolist()).normal(size=len(b)),
    ),
    "CG stops early": implements("system", "A^-1 b", few_steps, rtol=1e-8),
    "CG with an absolute tolerance": implements(
        "system", "A^-1 b", lambda A, b: cg(A, b, rtol=1e-8, atol=1e-8)[0], rtol=1e-8
    ),
    "CG with the default tolerance": implements("system", "A^-1 b", lambda A, b: cg(A, b)[0], rtol=1e-10),
    "one 2 pi": implements("gauss", "loglik", lambda x, mu, S: loglik(x, mu, S, slogdet(S)[1], 1)),
    "log of det plus epsilon": implements(
        "gauss", "loglik", lambda x, mu, S: loglik(x, mu, S, np.log(det(S) + 1e-30))
    ),
    "jitter in a likelihood": implements(
        "gauss", "loglik", lambda x, mu, S, p: stats.multivariate_normal(mu, S + 1e-12 * eye(p)).logpdf(x)
    ),
    "clipped probabilities": implements("glm", "logistic", clipped_logistic),
    "exp overflows": implements(
        "glm", "logistic", lambda X, y, w: np.sum(y * (X @ w) - np.log1p(np.exp(X @ w))), hard=True
    ),
    "naive softmax": implements("softmax", "grad(lse, x)", lambda x: np.exp(x) / np.exp(x).sum(), hard=True),
    "mean for sum": implements(
        "glm", "grad(logistic, w)", lambda X, y, w, n: X.T @ (y - special.expit(X @ w)) / n
    ),
    "Hessian without 1 - p": implements(
        "glm", "hessian(logistic, w)", lambda X, w: -(X.T * special.expit(X @ w)) @ X
    ),
    "penalty without its 2": implements(
        "ridge", "grad(loss, w)", lambda X, y, w, lam: 2 * X.T @ (X @ w - y) + lam * w
    ),
    "no chain rule": implements(
        "process",
        "diff(evidence, s)",
        lambda K, y, s, n: (norm(solve(K + s**2 * eye(n), y)) ** 2 - np.trace(inv(K + s**2 * eye(n)))) / 2,
    ),
    "root of the leverage": implements("noisy design", "without", lambda X, y, i: dropped(X, y, i, 0.5)),
    "the row before": implements("noisy design", "without", lambda X, y, i: dropped(X, y, i - 1)),
    "innovation without the prior": implements(
        "kalman", "E[x | z]", lambda x0, P, H, R, z: x0 + P @ H.T @ solve(H @ P @ H.T + R, z)
    ),
    "upper factor": satisfies("cholesky", "L", lambda A: sl.cholesky(A)),
    "cho_factor leaves a triangle": satisfies(
        "cholesky", "L", lambda A: np.tril(cholesky(A)) + np.triu(A, 1)
    ),
    "negative diagonal": satisfies("cholesky", "L", lambda A: qr(sl.sqrtm(A).real)[1].T),
    "jittered factor": satisfies("cholesky", "L", lambda A, n: cholesky(A + 1e-10 * eye(n))),
    "wrong block above 128": satisfies(
        "cholesky",
        "L",
        lambda A, n: cholesky(A if n <= 128 else sl.block_diag(A[:128, :128], A[128:, 128:])),
        largest=200,
    ),
    "vectors sorted apart": satisfies("eigh", ("w", "V"), sorted_values_only),
    "eig at tied eigenvalues": satisfies("eigh", ("w", "V"), by_general_eig),
    "descending": satisfies("eigh", ("w", "V"), lambda A: (eigh(A)[0][::-1], eigh(A)[1][:, ::-1])),
    "Gram-Schmidt at a lower rank": satisfies("qr", ("Q", "R"), gram_schmidt),
    "V for its transpose": satisfies(
        "svd",
        ("U", "s", "Vt"),
        lambda X: (*svd(X, full_matrices=False)[:2], svd(X, full_matrices=False)[2].T),
    ),
    "whitening with an epsilon": satisfies("whitening", "W", lambda S: whitening(S, 1e-10)),
    "whitening by columns": satisfies("whitening", "W", lambda S: whitening(S, turned=True)),
    "root of a negative eigenvalue": satisfies("root", "F", lambda S: eigh(S)[1] * np.sqrt(eigh(S)[0])),
    "no cut-off": satisfies("ginv", "G", uncut_inverse),
    "absolute cut-off": satisfies("ginv", "G", lambda A: sl.pinv(A, atol=1e-8)),
    "thin SVD for a null space": satisfies(
        "null space", "N", lambda A: svd(A, full_matrices=False)[2][np.linalg.matrix_rank(A) :].T
    ),
    "PCA by one pass": satisfies(
        "pca",
        {"components_": "V", "explained_variance_": "w"},
        lambda X: PCA(svd_solver="covariance_eigh").fit(X),
        hard=True,
    ),
    "covariance for its root": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + S @ rng.normal(size=p)
    ),
    "uniform noise": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + cholesky(S) @ rng.uniform(-(3**0.5), 3**0.5, p)
    ),
    "one number for all entries": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + cholesky(S) @ np.full(p, rng.normal())
    ),
    "seeded in each call": distributed(
        "sampler", "N(mu, S)", lambda mu, S: np.random.default_rng(0).multivariate_normal(mu, S)
    ),
    "jittered sampler": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + cholesky(S + 1e-8 * eye(p)) @ rng.normal(size=p)
    ),
    "5% too wide": distributed(
        "sampler", "N(mu, S)", lambda mu, S, p, rng: mu + 1.05 * cholesky(S) @ rng.normal(size=p)
    ),
    "unperturbed observations": distributed("kalman", "N(E[x | z], Cov[x | z])", unperturbed),
    "divisor n": distributed("regression", "t(n - p)", lambda X, y, beta, n: t_ratio(X, y, beta, n)),
    "one more degree of freedom": distributed(
        "regression", "t(n - p + 1)", lambda X, y, beta, n, p: t_ratio(X, y, beta, n - p)
    ),
    "normal for t": distributed(
        "regression", "uniform", lambda X, y, beta, n, p: 2 * special.ndtr(-abs(t_ratio(X, y, beta, n - p)))
    ),
    "half a p-value": distributed(
        "regression",
        "uniform",
        lambda X, y, beta, n, p: special.stdtr(n - p, -abs(t_ratio(X, y, beta, n - p))),
    ),
}
