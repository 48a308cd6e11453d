"""Estimators and surveys on large inputs, beside a peer or floor: python tests/benchmarks/large_inputs.py

Each time is the least of interleaved runs. Memory is what a call allocates, or the peak of a command.
"""

import os
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import ceil
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import piqp
from command import LOEWNER, measure
from scipy import linalg, sparse
from sklearn import linear_model
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from numeric import Block, Design, gls, lasso_path, ols, pcr, select_subsets
from numeric.survey.columns import Columns
from numeric.survey.parts import Indicators

FOLDS = 10
ROUNDS, LONGEST = 5, 4  # no new round starts after LONGEST seconds
COPY = """
import pandas
data = pandas.read_csv('data.csv', dtype={'id': str})
data.assign(new=data['w'] / 3).to_csv('out.csv', index=False)
"""


def data(n, p):
    """Columns correlated 0.5, and noise as large as one column's effect."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    X += rng.normal(size=(n, 1))
    return X, X @ rng.normal(size=p) + rng.normal(size=n)


def problem(n, p):
    """An intercept, indicators and normal columns, with totals that move the weights by about 15%."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(n), rng.random((n, p // 2)) < 0.3, rng.normal(5, 1, (n, p - 1 - p // 2))])
    w0 = rng.lognormal(4, 0.5, n)
    tilt = (X - X.mean(axis=0)) @ rng.normal(size=p)
    return X, w0, X.T @ (w0 * (1 + 0.15 * tilt / tilt.std()))


def peer_pcr(X, y, q):
    return linear_model.LinearRegression().fit(PCA(q).fit_transform(X), y)


def peer_press(X, y):
    """One PCA and one regression a fold, whose coefficients serve every q since the scores are orthogonal."""
    press = 0
    for fold in range(FOLDS):
        test, pca = np.arange(len(y)) % FOLDS == fold, PCA()
        fit = linear_model.LinearRegression().fit(pca.fit_transform(X[~test]), y[~test])
        predicted = fit.intercept_ + np.cumsum(pca.transform(X[test]) * fit.coef_, axis=1)
        press += ((y[test, None] - predicted) ** 2).sum(axis=0)
    return press


def peer_lasso(X, y):
    """scikit-learn's path takes no intercept, so its user centres and scales."""
    return linear_model.lasso_path((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), eps=1e-4)


def peer_programme(X, w0, totals, exact, a, bounds):
    """The same programme in g - 1 and the soft misses, so that its matrices are sparse or thin."""
    n, p = X.shape
    scale = w0.mean()
    A = sparse.hstack([sparse.csc_matrix(X.T * w0 / scale), -sparse.eye(p, format="csc")[:, exact:]])
    P = sparse.diags(np.r_[w0 / scale, np.full(p - exact, 2 * a * scale)])
    lower, upper = (
        np.r_[np.full(n, bound - 1), np.full(p - exact, far)]
        for bound, far in zip(bounds, (-np.inf, np.inf), strict=True)
    )
    solver = piqp.SparseSolver()
    b = (totals - w0 @ X) / scale
    solver.setup(P.tocsc(), np.zeros(P.shape[0]), A.tocsc(), b, x_l=lower, x_u=upper)
    assert solver.solve() == piqp.PIQP_SOLVED
    return 1 + solver.result.x[:n]


def show(job, size, seconds, megabytes, against="", theirs=None):
    ratio = f"{seconds / theirs:.2g}" if theirs else ""
    print(f"| {job} | {size} | {seconds:.2g} | {ceil(megabytes)} | {against} | {ratio} |", flush=True)


def compare(job, size, ours, against="", *peers):
    """Against the fastest of the peers."""
    calls, start = [ours, *peers], time.process_time()
    best = [np.inf] * len(calls)
    for _ in range(ROUNDS):
        for i, call in enumerate(calls):
            before = time.process_time()
            call()
            best[i] = min(best[i], time.process_time() - before)
        if time.process_time() - start > LONGEST:
            break
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    show(job, size, best[0], peak / 1e6, against, min(best[1:], default=None))


def estimators():
    (X, y), size = data(300_000, 100), "300,000 x 100"
    solve = partial(linalg.lstsq, X, y, check_finite=False)
    drivers = [partial(solve, lapack_driver=name) for name in ("gelsy", "gelsd", "gelss")]
    compare("`ols`", size, partial(ols, X, y), "SciPy's fastest `lstsq`", *drivers)
    ours = partial(pcr, X, y, center=True, folds=FOLDS)
    compare("`pcr`, 10 folds", size, ours, "scikit-learn", partial(peer_press, X, y))
    (X, y), sigma = data(3_000, 100), linalg.toeplitz(1 / (1.0 + np.arange(3_000)))
    factor = partial(linalg.cholesky, sigma, lower=True, check_finite=False)
    compare("`gls`, dense", "3,000 x 100", partial(gls, X, y, sigma), "Cholesky", factor)
    rng = np.random.default_rng(1)
    X = rng.normal(size=(20_000, 200)) + 0.6 * rng.normal(size=(20_000, 1))
    y = X[:, :10].sum(axis=1) + rng.normal(size=len(X))
    ours = partial(lasso_path, X, y)
    compare("`lasso_path`", "20,000 x 200", ours, "scikit-learn", partial(peer_lasso, X, y))
    X, _ = data(1_000, 35)
    y = X[:, :5].sum(axis=1) + rng.normal(size=len(X))
    compare("Exhaustive subsets", "1,000 x 35", partial(select_subsets, X, y))


def calibration(exact=10, a=1e-4, bounds=(0.75, 1.25)):
    (X, w0, totals), size = problem(200_000, 60), "200,000 x 60"
    for distance in ("linear", "raking"):
        ours = partial(Design(w0).calibrate, X, totals, distance)
        compare(f"`calibrate`, {distance}", size, ours, "One Gram matrix", lambda: (X * w0[:, None]).T @ X)
    soft = [Block(X[:, exact:].copy(), totals[exact:], a=a)]
    ours = partial(Design(w0).calibrate, X[:, :exact].copy(), totals[:exact], "linear", bounds, soft)
    compare(
        "Bounds, 50 soft totals", size, ours, "PIQP", partial(peer_programme, X, w0, totals, exact, a, bounds)
    )


def many_levels(rows=900_000, levels=9_000):
    rng = np.random.default_rng(0)
    w0, y, group = rng.lognormal(4, 0.5, rows), rng.normal(size=rows), rng.permutation(rows) % levels
    design = Design(w0, np.arange(rows) % 10, np.arange(rows) // 200)
    margins = Columns([Indicators(rng.integers(10, size=rows), 10), Indicators(group, levels)])
    totals = margins.totals(w0 * rng.uniform(0.8, 1.4, rows))
    job, size = f"Raking to {levels:,} levels", f"{rows:,} rows"
    compare(job, size, lambda: design.calibrate(margins, totals, "raking").mean(y))
    compare(f"Means of {levels:,} groups", size, lambda: design.means_by(y, group))


def write_survey(folder, n, variables=5, levels=100):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"{i:09d}" for i in range(n)], "w": rng.lognormal(4, 0.5, n).round(4)})
    names, totals = [f"L{level}" for level in range(levels)], []
    for j in range(variables):
        frame[f"v{j}"] = pd.Categorical.from_codes(rng.integers(levels, size=n), names)
        shares = rng.uniform(0.85, 1.15, levels)
        totals += [(f"v{j}", name, share) for name, share in zip(names, shares / shares.sum(), strict=True)]
    frame.to_csv(folder / "data.csv", index=False)
    pd.DataFrame(totals, columns=["variable", "level", "share"]).to_csv(folder / "totals.csv", index=False)


def files(n=2_000_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so another process makes the files.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_survey, folder, n).result()
        data, totals, out = (folder / f"{stem}.csv" for stem in ("data", "totals", "out"))
        measure([*LOEWNER, "calibrate"], folder)  # compiles the bytecode
        raking = [*LOEWNER, "calibrate", data, totals, "-w", "w", "--distance", "raking", "-o", out]
        seconds, _, megabytes = measure(raking, folder)
        copy = measure([sys.executable, "-c", f"import os; os.chdir({os.fspath(folder)!r}){COPY}"], folder)
    show("Raking a CSV, 500 levels", f"{n:,} rows", seconds, megabytes, "pandas copying it", copy[0])


if __name__ == "__main__":
    print("| Job | Size | Seconds | MB | Against | Ratio |\n|---|---|---|---|---|---|")
    with threadpool_limits(1):
        files()
        estimators()
        calibration()
        many_levels()
