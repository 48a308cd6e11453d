"""The estimators beside SciPy and scikit-learn: python tests/benchmarks/regression.py [quick]"""

import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy import linalg
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

from numeric import gls, ols, pcr

SHAPES = [(200, 10), (2_000, 20), (2_000, 100), (20_000, 50), (300_000, 10), (150_000, 80), (1_000_000, 100)]
DENSE_SIZES = [3_000, 10_000]
FOLDS = 10


def data(n, p):
    """Columns correlated 0.5, and noise as large as one column's effect."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    X += rng.normal(size=(n, 1))
    return X, X @ rng.normal(size=p) + rng.normal(size=n)


def best_times(calls, seconds=5.0):
    """The least CPU time of each call, over interleaved rounds that go on for `seconds`."""
    best, start = [np.inf] * len(calls), time.process_time()
    while time.process_time() - start < seconds:
        for i, call in enumerate(calls):
            before = time.process_time()
            call()
            best[i] = min(best[i], time.process_time() - before)
    return best


def peer_pcr(X, y, q):
    return LinearRegression().fit(PCA(q).fit_transform(X), y)


def peer_press(X, y):
    """One PCA and one regression a fold, whose coefficients serve every q since the scores are orthogonal."""
    press = 0
    for fold in range(FOLDS):
        test, pca = np.arange(len(y)) % FOLDS == fold, PCA()
        fit = LinearRegression().fit(pca.fit_transform(X[~test]), y[~test])
        predicted = fit.intercept_ + np.cumsum(pca.transform(X[test]) * fit.coef_, axis=1)
        press += ((y[test, None] - predicted) ** 2).sum(axis=0)
    return press


def extra_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def tall_row(n, p):
    X, y = data(n, p)
    drivers = [
        partial(linalg.lstsq, X, y, lapack_driver=d, check_finite=False) for d in ("gelsy", "gelsd", "gelss")
    ]
    ours = [partial(ols, X, y), partial(pcr, X, y, center=True), partial(pcr, X, y, center=True, folds=FOLDS)]
    peers = [drivers, [partial(peer_pcr, X, y, p // 2)], [partial(peer_press, X, y)]]
    cells = []
    for call, others in zip(ours, peers, strict=True):
        own, *theirs = best_times([call, *others])
        cells.append(f"{own * 1e3:.3g} ms, {min(theirs) / own:.1f}x")
    memory = max(map(extra_memory, [*ours, partial(gls, X, y, np.linspace(1, 2, n))])) / X.nbytes
    return f"| {n:,} x {p} | {' | '.join(cells)} | {memory:.2f} |"


def dense_row(n, p):
    X, y = data(n, p)
    sigma = linalg.toeplitz(1 / (1.0 + np.arange(n)))
    own, factorisation = best_times(
        [partial(gls, X, y, sigma), partial(linalg.cholesky, sigma, lower=True, check_finite=False)]
    )
    return f"| {n:,} x {p} | {own:.3g} s | {own / factorisation:.2f} |"


def main():
    end = -1 if "quick" in sys.argv[1:] else None
    with threadpool_limits(1):
        print("| X | ols, against lstsq | pcr, against one q | pcr with 10 folds | extra memory / X |")
        print("|---|---|---|---|---|")
        for n, p in SHAPES[:end]:
            print(tall_row(n, p), flush=True)
        print("\n| X | dense gls | time / Cholesky |\n|---|---|---|")
        for n in DENSE_SIZES[:end]:
            for p in (10, 100):
                print(dense_row(n, p), flush=True)


if __name__ == "__main__":
    main()
