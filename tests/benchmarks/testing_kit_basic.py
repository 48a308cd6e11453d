"""Honest and buggy programs for five formulas: least squares, GLS, ridge, the pseudo-inverse, the root."""

import numpy as np
import scipy.linalg as sl
from numpy.linalg import eigh, inv, lstsq, pinv, qr, solve, svd

from theory import parse

model = parse("""
section Least squares
let X : n x p, full column rank
let y : n x 1
define ols = (X'X)^-1 X'y

section Generalised least squares
let X : n x p, full column rank
let S : n x n, positive definite
let y : n x 1
define gls = (X' S^-1 X)^-1 X' S^-1 y

section Ridge regression
let X : n x p
let y : n x 1
let lam : scalar, positive
define ridge = (X'X + lam I)^-1 X'y

section The pseudo-inverse
let A : m x n
define pseudo = A^+

section The root
let A : n x n, positive semidefinite
define root = A^(1/2)
""")


def by_qr(X, y):
    Q, R = qr(X)
    return sl.solve_triangular(R, Q.T @ y)


def centres_in_place(X, y):
    b = lstsq(X, y)[0]
    y -= X @ b
    return b


def whitened(X, y, S, transposed=False):
    L = np.linalg.cholesky(S)
    L = L.T if transposed else L
    return lstsq(solve(L, X), solve(L, y))[0]


def ridge_by_svd(X, y, lam, cut=-1.0):
    U, s, Vt = svd(X, full_matrices=False)
    return Vt.T @ (np.where(s > cut, s / (s**2 + lam), 0) * (U.T @ y))


def ridge_dual(X, y, lam):
    return X.T @ solve(X @ X.T + lam * np.eye(len(X)), y)


def ridge_primal(X, y, lam):
    return solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def ridge_in_place(X, y, lam):
    b = ridge_primal(X, y, lam)
    X *= 1 + 1e-15
    return b


def pinv_by_svd(A, relative=0.0, absolute=0.0):
    U, s, Vt = svd(A, full_matrices=False)
    kept = s > relative * s[0] + absolute
    return (Vt[kept].T / s[kept]) @ U[:, kept].T


def spectral(A, f, transposed=True):
    values, V = eigh(A)
    return (V * f(values)) @ (V.T if transposed else V)


def clipped_root(values):
    return np.sqrt(np.maximum(values, 0))


def root_by_svd(A):
    U, s, _ = svd(A)
    return (U * np.sqrt(s)) @ U.T


def single(array):
    return np.float32(array)


HONEST = {
    "ols": {
        "lstsq": lambda X, y: lstsq(X, y)[0],
        "normal equations": lambda X, y: inv(X.T @ X) @ X.T @ y,
        "QR": by_qr,
        "pinv": lambda X, y: pinv(X) @ y,
    },
    "gls": {
        "whitened": whitened,
        "as written": lambda X, y, S: inv(X.T @ inv(S) @ X) @ X.T @ inv(S) @ y,
        "saddle point": lambda X, y, S, n, p: solve(
            np.block([[S, X], [X.T, np.zeros((p, p))]]), np.append(y, np.zeros(p))
        )[n:],
    },
    "ridge": {
        "primal": ridge_primal,
        "dual": ridge_dual,
        "SVD": ridge_by_svd,
        "augmented": lambda X, y, lam, p: lstsq(np.vstack([X, lam**0.5 * np.eye(p)]), np.append(y, [0] * p))[
            0
        ],
    },
    "pseudo": {
        "NumPy": lambda A: pinv(A),
        "SciPy": lambda A: sl.pinv(A),
        "relative cut-off": lambda A: pinv_by_svd(A, relative=1e-12),
    },
    "root": {"clipped eigenvalues": lambda A: spectral(A, clipped_root), "SVD": root_by_svd},
}

BUGGY = {
    "ols": {
        "jitter 1e-10": lambda X, y, p: solve(X.T @ X + 1e-10 * np.eye(p), X.T @ y),
        "single precision": lambda X, y: lstsq(single(X), single(y))[0],
        "X'X in single precision": lambda X, y: solve(single(X).T @ single(X), X.T @ y),
        "changes y": centres_in_place,
        "diagonal of X'X only": lambda X, y: X.T @ y / (X**2).sum(axis=0),
        "rounds to 10 decimals": lambda X, y: lstsq(X, y)[0].round(10),
        "square X is transposed": lambda X, y, n, p: solve(X.T, y) if n == p else lstsq(X, y)[0],
    },
    "gls": {
        "transposed Cholesky factor": lambda X, y, S: whitened(X, y, S, transposed=True),
        "S for its inverse": lambda X, y, S: solve(X.T @ S @ X, X.T @ S @ y),
        "diagonal of S only": lambda X, y, S: whitened(X, y, np.diag(np.diag(S))),
        "jitter 1e-8": lambda X, y, S, n: whitened(X, y, S + 1e-8 * np.eye(n)),
        "S in single precision": lambda X, y, S: solve(X.T @ inv(single(S)) @ X, X.T @ inv(single(S)) @ y),
    },
    "ridge": {
        "lam is broadcast": lambda X, y, lam: solve(X.T @ X + lam, X.T @ y),
        "wrong wide branch": lambda X, y, lam, n, p: ridge_dual(X, y, lam**2 if p > n else lam),
        "absolute cut-off 1e-5": lambda X, y, lam: ridge_by_svd(X, y, lam, cut=1e-5),
        "lam in single precision": lambda X, y, lam: ridge_primal(X, y, float(single(lam))),
        "floor on lam": lambda X, y, lam: ridge_primal(X, y, max(lam, 1e-8)),
        "changes X by one bit": ridge_in_place,
    },
    "pseudo": {
        "absolute cut-off 1e-10": lambda A: pinv_by_svd(A, absolute=1e-10),
        "no cut-off": lambda A: pinv_by_svd(A),
        "tall formula only": lambda A: solve(A.T @ A, A.T),
        "inverse if square": lambda A, m, n: inv(A) if m == n else pinv(A),
        "relative cut-off 1e-2": lambda A: pinv_by_svd(A, relative=1e-2),
    },
    "root": {
        "NaN if singular": lambda A: spectral(A, np.sqrt),
        "missing transpose": lambda A: spectral(A, clipped_root, transposed=False),
        "entrywise": lambda A: np.sqrt(np.abs(A)),
        "floor 1e-12": lambda A: spectral(A, lambda values: np.sqrt(np.maximum(values, 1e-12))),
    },
}
