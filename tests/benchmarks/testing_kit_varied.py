"""Honest and buggy programs for filters, moments, determinants, equations, ranks and powers."""

import numpy as np
import scipy.linalg as sl
from numpy import eye, outer, trace
from numpy.linalg import cholesky, det, eigh, eigvalsh, inv, lstsq, matrix_power, norm, pinv, qr, solve, svd

from theory import parse

model = parse("""
section Kalman update
let P : n x n, positive semidefinite
let H : m x n
let R : m x m, positive definite
let x : n x 1
let z : m x 1
define K = P H' (H P H' + R)^-1
define posterior = (I - K H) P
define state = x + K (z - H x)

section Information filter
let P : n x n, positive definite
let H : m x n
let R : m x m, positive definite
define information = (P^-1 + H' R^-1 H)^-1

section Rank one update
let A : n x n, positive definite
let u : n x 1
define updated = (A + u u')^-1
define volume = det(A + u u')
define distance = sqrt(u' A^-1 u)
define whiten = A^(-1/2)

section Geometric mean
let A, B : n x n, positive definite
define geometric = A^(1/2) (A^(-1/2) B A^(-1/2))^(1/2) A^(1/2)

section Any matrix
let X : n x p
let y : n x 1
define shortest = X^+ y
define hat = X (X'X)^+ X'
define independent = rank(X)
define spectral = sqrt(lmax(X'X))
define modulus = (X'X)^(1/2)

section Square matrices
let A, B : n x n
define determinant = det(A)
define inverse = A^-1
define to_the_size = A^n
define mapped = kron(A, B) vec(A)

section Sample covariance
let X : n x p
assume n > 1
define covariance = X' (I - ones(n) ones(n)' / n) X / (n - 1)

section Quadratic forms
let A : n x n, symmetric
let S : n x n, positive semidefinite
let mu : n x 1
let y : n x 1, random, normal, mean mu, cov S
define form_mean = E[y' A y]
define form_variance = Var[y' A y]

section Risk of ridge
let X : n x p
let beta : p x 1
let sigma, lam : scalar, positive
let y : n x 1, random, mean X beta, cov sigma^2 I
define risk = MSE[(X'X + lam I)^-1 X'y, beta]

section Lyapunov equation
let A : n x n, positive definite
let X, C : n x n
assume A X + X A = C
define lyapunov = X

section Polar decomposition
let A : n x n, invertible
let Q : n x n, orthogonal
let S : n x n, positive definite
assume A = Q S
define rotation = Q

section Restricted least squares
let X : n x p, full column rank
let C : k x p, full row rank
let y : n x 1
let d : k x 1
define G = (X'X)^-1
define restricted = G X'y - G C' (C G C')^-1 (C G X'y - d)

section Schur complement
let A : n x n, symmetric
let B : n x m
let D : m x m, symmetric
assume [A, B; B', D] is positive definite
define schur = A - B D^-1 B'

section Consistent equations
let A : m x n
let x : n x 1
let b : m x 1
assume A x = b
define solution = A^+ b

section Projectors
let P : n x n, projector
let v : n x 1
define resolvent = (I + P)^-1 v
define dimension = rank(P)
""")


def gain(P, H, R):
    return solve(H @ P @ H.T + R, H @ P).T


def joseph(P, H, R, n, noise=1):
    K = gain(P, H, R)
    return (eye(n) - K @ H) @ P @ (eye(n) - K @ H).T + noise * K @ R @ K.T


def sequential(P, H, R, whiten=True):
    rows = solve(cholesky(R), H) if whiten else H / np.sqrt(np.diag(R))[:, None]
    for h in rows:
        P = P - outer(P @ h, P @ h) / (h @ P @ h + 1)
    return P


def state_in_place(x, P, H, R, z):
    x += gain(P, H, R) @ (z - H @ x)
    return x


def power(A, exponent, floor=0.0):
    values, V = eigh(A)
    return (V * np.maximum(values, floor) ** exponent) @ V.T


def sherman_morrison(A, u, sign=1):
    v = solve(A, u)
    return inv(A) - outer(v, v) / (1 + sign * u @ v)


def geometric_by_cholesky(A, B):
    L = cholesky(A)
    return L @ power(inv(L) @ B @ inv(L).T, 0.5) @ L.T


def modulus_by_svd(X):
    _, s, Vt = svd(X, full_matrices=False)
    return (Vt.T * s) @ Vt


def projector(Q):
    return Q @ Q.T


def cofactors(A):
    if len(A) > 4 or len(A) == 1:
        return det(A)
    return sum((-1) ** j * A[0, j] * cofactors(np.delete(A[1:], j, 1)) for j in range(len(A)))


def ridge_risk(X, beta, sigma, lam, *, exponent=2):
    M = solve(X.T @ X + lam * eye(len(beta)), X.T)
    return sigma**exponent * (M**2).sum() + norm(M @ X @ beta - beta) ** 2


def ridge_risk_by_eigenvalues(X, beta, sigma, lam):
    values, V = eigh(X.T @ X)
    return ((sigma**2 * values + lam**2 * (V.T @ beta) ** 2) / (values + lam) ** 2).sum()


def lyapunov_by_eigenvalues(A, C):
    values, V = eigh(A)
    return V @ (V.T @ C @ V / (values + values[:, None])) @ V.T


def newton_polar(A, steps):
    Q = A / norm(A)
    for _ in range(steps):
        Q = (Q + inv(Q).T) / 2
    return Q


def bordered(X, y, C, d, k, p, /, sign=1):
    return solve(np.block([[X.T @ X, C.T], [C, np.zeros((k, k))]]), np.append(X.T @ y, sign * d))[:p]


def by_null_space(X, y, C, d):
    start, N = pinv(C) @ d, sl.null_space(C)
    return start + N @ lstsq(X @ N, y - X @ start)[0]


HONEST = {
    "posterior": {
        "short form": lambda P, H, R: P - gain(P, H, R) @ H @ P,
        "Joseph form": joseph,
        "one measurement at a time": sequential,
        "push-through": lambda P, H, R, n: solve(eye(n) + P @ H.T @ solve(R, H), P),
    },
    "state": {"keywords": lambda *, x, z, P, H, R: x + gain(P, H, R) @ (z - H @ x)},
    "information": {
        "covariance form": lambda P, H, R: P - gain(P, H, R) @ H @ P,
        "Joseph form": joseph,
    },
    "updated": {"Sherman-Morrison": sherman_morrison},
    "volume": {
        "determinant lemma": lambda A, u: det(A) * (1 + u @ solve(A, u)),
        "logarithms": lambda A, u: np.exp(2 * np.log(np.diag(cholesky(A + outer(u, u)))).sum()),
    },
    "distance": {"Cholesky": lambda A, u: norm(solve(cholesky(A), u))},
    "whiten": {"SciPy": lambda A: sl.fractional_matrix_power(A, -0.5), "sqrtm": lambda A: inv(sl.sqrtm(A))},
    "geometric": {"Cholesky": geometric_by_cholesky, "sqrtm": lambda A, B: A @ sl.sqrtm(solve(A, B))},
    "shortest": {
        "NumPy": lambda X, y: lstsq(X, y)[0],
        "SciPy": lambda X, y: sl.lstsq(X, y)[0],
        "Gram matrix": lambda X, y: pinv(X.T @ X, hermitian=True, rtol=1e-13) @ X.T @ y,
    },
    "hat": {"pinv": lambda X: X @ pinv(X), "basis": lambda X: projector(sl.orth(X))},
    "independent": {"NumPy": lambda X: np.linalg.matrix_rank(X)},
    "spectral": {"NumPy": lambda X: norm(X, 2)},
    "modulus": {"SVD": modulus_by_svd, "eigenvalues": lambda X: power(X.T @ X, 0.5)},
    "determinant": {
        "LU": lambda A: det(A),
        "cofactors": cofactors,
        "eigenvalues": lambda A: sl.eigvals(A).prod(),
    },
    "inverse": {"QR": lambda A: solve(qr(A)[1], qr(A)[0].T), "Gram matrix": lambda A: solve(A.T @ A, A.T)},
    "to_the_size": {"NumPy": lambda A, n: matrix_power(A, n)},
    "mapped": {"reshaped": lambda A, B: (B @ A @ A.T).ravel("F")},
    "covariance": {
        "NumPy": lambda X: np.cov(X, rowvar=False),
        "one pass": lambda X, n: (X.T @ X - outer(X.sum(0), X.sum(0)) / n) / (n - 1),
    },
    "form_mean": {"trace": lambda A, S, mu: trace(A @ S) + mu @ A @ mu},
    "form_variance": {"trace": lambda A, S, mu: 2 * trace(A @ S @ A @ S) + 4 * mu @ A @ S @ A @ mu},
    "risk": {"direct": ridge_risk, "eigenvalues": ridge_risk_by_eigenvalues},
    "lyapunov": {"SciPy": lambda A, C: sl.solve_sylvester(A, A, C), "eigenvalues": lyapunov_by_eigenvalues},
    "rotation": {"SciPy": lambda A: sl.polar(A)[0], "Newton": lambda A, steps=40: newton_polar(A, steps)},
    "restricted": {"bordered": bordered, "null space": by_null_space},
    "schur": {"block of the inverse": lambda A, B, D, n: inv(inv(np.block([[A, B], [B.T, D]]))[:n, :n])},
    "solution": {"lstsq": lambda A, b: lstsq(A, b)[0]},
    "resolvent": {"halved": lambda P, v: v - P @ v / 2},
    "dimension": {"trace": lambda P: trace(P)},
}

BUGGY = {
    "posterior": {
        "Joseph form without the noise": lambda P, H, R, n: joseph(P, H, R, n, noise=0),
        "ignores correlated noise": lambda P, H, R: sequential(P, H, R, whiten=False),
        "inverts P": lambda P, H, R: inv(inv(P) + H.T @ solve(R, H)),
        "jitter 1e-12": lambda P, H, R, m: P - gain(P, H, R + 1e-12 * eye(m)) @ H @ P,
        "entrywise product": lambda P, H, R, n: (eye(n) - gain(P, H, R) @ H) * P,
        "pinv of P": lambda P, H, R: pinv(pinv(P) + H.T @ solve(R, H)),
    },
    "state": {
        "changes x": state_in_place,
        "skips a small innovation": lambda x, z, P, H, R: (
            x if np.allclose(z, H @ x) else x + gain(P, H, R) @ (z - H @ x)
        ),
        "broadcasts": lambda x, z, P, H, R: x[:, None] + gain(P, H, R) @ (z - H @ x),
    },
    "updated": {
        "sign": lambda A, u: sherman_morrison(A, u, -1),
        "inner for outer": lambda A, u: inv(A + u @ u.T),
    },
    "volume": {"single precision": lambda A, u: det(np.float32(A + outer(u, u)))},
    "distance": {"epsilon under the root": lambda A, u: np.sqrt(u @ solve(A, u) + 1e-12)},
    "whiten": {"Cholesky": lambda A: inv(cholesky(A)), "floor": lambda A: power(A, -0.5, floor=1e-6)},
    "geometric": {"as if they commuted": lambda A, B: power(A, 0.5) @ power(B, 0.5)},
    "shortest": {
        "tiny ridge": lambda X, y, p: solve(X.T @ X + 1e-13 * eye(p), X.T @ y),
        "relative cut-off 1e-3": lambda X, y: lstsq(X, y, rcond=1e-3)[0],
    },
    "hat": {"QR without pivoting": lambda X: projector(qr(X)[0])},
    "independent": {"absolute cut-off": lambda X: np.linalg.matrix_rank(X, tol=1e-8)},
    "spectral": {
        "Frobenius": lambda X: norm(X),
        "first eigenvalue": lambda X: abs(eigvalsh(X.T @ X)[0]) ** 0.5,
    },
    "determinant": {
        "loses the sign": lambda A: svd(A)[1].prod(),
        "zero when small": lambda A: 0.0 if abs(det(A)) < 1e-12 else det(A),
    },
    "inverse": {"refuses a small determinant": lambda A: inv(A) if abs(det(A)) > 1e-14 else pinv(A) * np.nan},
    "to_the_size": {"entrywise": lambda A, n: A**n},
    "mapped": {"by rows": lambda A, B: (B @ A @ A.T).ravel()},
    "covariance": {
        "divisor n": lambda X: np.cov(X, rowvar=False, bias=True),
        "guesses the orientation": lambda X, n, p: np.cov(X, rowvar=p > n),
        "drops rows past 8": lambda X: np.cov(X[:8], rowvar=False),
    },
    "form_mean": {"entrywise trace": lambda A, S, mu: trace(A * S) + mu @ A @ mu},
    "form_variance": {
        "as if they commuted": lambda A, S, mu: 2 * trace(A @ A @ S @ S) + 4 * mu @ A @ S @ A @ mu
    },
    "risk": {"sigma for its square": lambda X, beta, sigma, lam: ridge_risk(X, beta, sigma, lam, exponent=1)},
    "lyapunov": {"as if they commuted": lambda A, C: solve(A, C) / 2},
    "rotation": {"QR": lambda A: qr(A)[0], "stops early": lambda A: newton_polar(A, 9)},
    "restricted": {"sign": lambda X, y, C, d, k, p: bordered(X, y, C, d, k, p, sign=-1)},
    "schur": {"jitter 1e-9": lambda A, B, D, m: A - B @ solve(D + 1e-9 * eye(m), B.T)},
    "solution": {"any solution": lambda A, b, x: x},
    "resolvent": {"single precision": lambda P, v: v - np.float32(P) @ v / 2},
    "dimension": {"truncates the trace": lambda P: int(trace(P) - 1e-12)},
}
