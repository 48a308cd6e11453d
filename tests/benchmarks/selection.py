"""The lasso path against scikit-learn's, and exhaustive search, in CPU time on one thread."""

import time
from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.linear_model import lasso_path as peer_lasso_path
from threadpoolctl import threadpool_limits

from numeric import lasso_path, select_subsets


def data(n, p, effects, correlation=0.3, seed=0):
    """Columns with one correlation for every pair, or with `correlation` = "AR 0.9" a chain of them."""
    rng = np.random.default_rng(seed)
    lags = np.abs(np.subtract.outer(range(p), range(p)))
    covariance = 0.9**lags if correlation == "AR 0.9" else np.where(lags, correlation, 1.0)
    X = rng.normal(size=(n, p)) @ np.linalg.cholesky(covariance).T
    return (
        X,
        X[:, rng.choice(p, effects, replace=False)].sum(axis=1) + rng.normal(size=n),
        rng.uniform(1, 5, n),
    )


def best_times(*calls, repeats=5):
    """The least CPU time of each call, in milliseconds, over interleaved runs."""
    times = np.zeros((repeats, len(calls)))
    for run, i in np.ndindex(times.shape):
        start = time.process_time()
        calls[i]()
        times[run, i] = time.process_time() - start
    return 1000 * times.min(axis=0)


def prepared(X, y, w):
    """scikit-learn's path takes neither weights nor an intercept, so its user centres and scales."""
    root = np.sqrt(w)
    centred = X - w @ X / w.sum()
    centred *= root[:, None]
    return centred, (y - w @ y / w.sum()) * root


def peer(X, y, lambdas):
    return peer_lasso_path(X, y, alphas=lambdas / (2 * len(y)))[1].T


def lasso_row(n, p):
    X, y, w = data(n, p, 10)
    ours = partial(lasso_path, X, y, w, standardize=False)
    path, ready = ours(), prepared(X, y, w)
    times = best_times(
        ours, lambda: peer(*prepared(X, y, w), path.lambdas), lambda: peer(*ready, path.lambdas)
    )
    error = np.abs(peer(*ready, path.lambdas) - path.coefs).max()
    peers = " | ".join(f"{t:.1f} ({t / times[0]:.1f}x)" for t in times[1:])
    return f"| {n:,} x {p} | {times[0]:.1f} | {peers} | {error:.0e} |"


def search_or_refuse(X, y, w):
    with suppress(ValueError):
        return select_subsets(X, y, w)


def search_row(p, effects, correlation):
    cases = [data(1000, p, effects, correlation, seed) for seed in range(5)]
    times = best_times(*(partial(search_or_refuse, *case) for case in cases), repeats=3)
    refused = sum(search_or_refuse(*case) is None for case in cases)
    return f"| {p} | {effects} | {correlation} | {np.median(times):.0f} | {times.max():.0f} | {refused} |"


def main():
    with threadpool_limits(1):
        print("| Lasso path | loewner, ms | scikit-learn, ms | centred beforehand | Largest difference |")
        print("|---|---|---|---|---|")
        for n, p in [(200_000, 60), (20_000, 200), (5_000, 500), (200, 50), (100, 1000)]:
            print(lasso_row(n, p), flush=True)
        print("\n| Columns | With an effect | Correlation | Median of 5 data sets, ms | Slowest | Refused |")
        print("|---|---|---|---|---|---|")
        for case in [
            (35, 5, 0.0),
            (35, 5, 0.3),
            (35, 5, "AR 0.9"),
            (35, 0, 0.3),
            (50, 5, 0.3),
            (120, 5, 0.3),
        ]:
            print(search_row(*case), flush=True)


if __name__ == "__main__":
    main()
