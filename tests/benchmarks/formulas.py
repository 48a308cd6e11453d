"""The time of a called formula beside that of the same formula written sensibly in NumPy.

    python tests/benchmarks/formulas.py [--sizes 2000x50 20x3 ...]

A formula also checks its inputs and hypotheses, which the NumPy code does not. Each time is the least of
several rounds of CPU time, with a new `k` at each call, as in a plot. It fails if a value differs, or if a
formula takes more than twice as long at 2,000 x 50. Those in ONE_PASS are known to miss that, and are only
shown: NumPy takes less time for them than the checks do.
"""

import argparse
import sys
import time

import numpy as np
from numpy.linalg import inv, slogdet, solve

from theory import parse

MODEL = parse("""
let X : n x p
let y, w : n x 1
let beta : p x 1
let k, sigma : scalar, positive
let i : index of n
let Y ~ N(X beta, sigma^2 I)
define G = (X'X + k I)^-1
define H = X G X'
define C = I(n) - ones(n) ones(n)' / n
define logistic = sum(i, y[i] X[i, :] beta - log(1 + exp(X[i, :] beta)))

section Full rank
let Z : n x p, full column rank
let u : n x 1
let gamma : p x 1
let s : scalar, positive
let U ~ N(Z gamma, s^2 I)
define b = (Z'Z)^-1 Z'u
""")
TARGET, TARGET_SIZE = 2, (2000, 50)
ONE_PASS = ("likelihood", "one product")
ROUNDS, ROUND_SECONDS = 7, 0.01


def gram(X, k):
    return X.T @ X + k * np.eye(X.shape[1])


def risk(X, beta, k, sigma):
    S = X.T @ X
    G = inv(S + k * np.eye(len(S)))
    bias = k * G @ beta
    return sigma**2 * np.sum(G @ S * G) + bias @ bias


def covariance(X):
    centred = X - X.mean(axis=0)
    return centred.T @ centred / (len(X) - 1)


def press(X, y, k):
    K = solve(gram(X, k), X.T)
    return np.sum(((y - X @ (K @ y)) / (1 - np.einsum("ij,ji->i", X, K))) ** 2)


def degrees(X, k):
    S = X.T @ X
    return np.trace(solve(S + k * np.eye(len(S)), S))


def information(X, beta):
    mean = 1 / (1 + np.exp(-X @ beta))
    return -(X.T * (mean * (1 - mean))) @ X


def variance(Z, u):
    residuals = u - Z @ solve(Z.T @ Z, Z.T @ u)
    return residuals @ residuals / (Z.shape[0] - Z.shape[1])


def likelihood(Z, u, gamma, s):
    residuals = u - Z @ gamma
    return -len(u) / 2 * np.log(2 * np.pi * s**2) - residuals @ residuals / (2 * s**2)


def sandwich(Z, u):
    G = inv(Z.T @ Z)
    scores = Z * (u - Z @ (G @ (Z.T @ u)))[:, None]
    return G @ (scores.T @ scores) @ G


CASES = {
    "ridge": ("G X'y", lambda X, y, k: solve(gram(X, k), X.T @ y)),
    "risk of ridge": ("MSE[G X'Y, beta]", risk),
    "degrees of freedom": ("tr(H)", degrees),
    "PRESS": ("sum(i, ((y - H y)[i] / (1 - H[i, i]))^2)", press),
    "weighted fit": ("(X' diag(w) X)^-1 X' diag(w) y", lambda X, y, w: solve((A := X.T * w) @ X, A @ y)),
    "sample covariance": ("X'C X / (n - 1)", covariance),
    "log determinant": ("log(det(X'X + k I))", lambda X, k: slogdet(gram(X, k))[1]),
    "logistic Hessian": ("hessian(logistic, beta)", information),
    "logistic gradient": ("grad(logistic, beta)", lambda X, y, beta: X.T @ (y - 1 / (1 + np.exp(-X @ beta)))),
    "least squares": ("b", lambda Z, u: solve(Z.T @ Z, Z.T @ u)),
    "its covariance": ("Cov[(Z'Z)^-1 Z'U]", lambda Z, s: s**2 * inv(Z.T @ Z)),
    "residual variance": ("u'(I - Z (Z'Z)^-1 Z') u / (n - p)", variance),
    "sandwich": ("(Z'Z)^-1 Z' diag(u - Z b)^2 Z (Z'Z)^-1", sandwich),
    "likelihood": ("-n/2 log(2 pi s^2) - norm(u - Z gamma)^2 / (2 s^2)", likelihood),
    "one product": ("X beta", lambda X, beta: X @ beta),
}


def seconds(functions, values):
    """Of one call of each. They take turns, so that a busy machine slows both."""

    def timed(function, calls):
        inputs = [values | {"k": 0.5 + call} if "k" in values else values for call in range(calls)]
        start = time.process_time()
        for one in inputs:
            function(**one)
        return (time.process_time() - start) / calls

    calls = max(1, int(ROUND_SECONDS / timed(functions[0], 3)))
    return np.min([[timed(function, calls) for function in functions] for _ in range(ROUNDS)], axis=0)


def ratios(n, p):
    random = np.random.default_rng(0)
    X, y, beta = random.standard_normal((n, p)), random.standard_normal(n), random.standard_normal(p) / p
    data = {"X": X, "Z": X, "y": y, "u": y, "w": 1 + y * y, "beta": beta, "k": 0.5, "sigma": 2.0, "s": 2.0}
    data["gamma"] = beta
    print(
        f"{n} x {p}: microseconds of the formula, of NumPy, their ratio, and the first call", file=sys.stderr
    )
    for name, (text, by_hand) in CASES.items():
        code, formula = by_hand.__code__, MODEL.formula(text)
        values = {name: data[name] for name in code.co_varnames[: code.co_argcount]}
        start = time.process_time()
        found = formula(**values)
        first = time.process_time() - start
        np.testing.assert_allclose(found, by_hand(**values), rtol=1e-7, atol=1e-10)
        ours, theirs = seconds([formula, by_hand], values)
        cells = f"{ours * 1e6:10.0f}{theirs * 1e6:10.0f}{ours / theirs:7.2f}{first * 1e6:10.0f}"
        print(f"  {name:20}{cells}", file=sys.stderr)
        yield name, ours / theirs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["200x10", "2000x50", "20000x50"])
    found = {}
    for text in parser.parse_args().sizes:
        size = tuple(map(int, text.split("x")))
        found[size] = dict(ratios(*size))
    sizes = " | ".join(f"{n:,} x {p}" for n, p in found)
    print(f"| Ratio of {len(CASES)} called formulas to NumPy | {sizes} |\n{'|---' * (len(found) + 1)}|")
    for title, summary in (("Median", np.median), ("Worst", max)):
        print(f"| {title} | {' | '.join(f'{summary([*each.values()]):.1f}' for each in found.values())} |")
    slow = [name for name, ratio in found.get(TARGET_SIZE, {}).items() if ratio > TARGET]
    sys.exit(int(any(name not in ONE_PASS for name in slow)))
