"""Time calibration against one weighted Gram matrix and against PIQP, and with many groups or levels.

Run as `python tests/benchmarks/calibration.py`. Times are CPU seconds on one thread, the best of
interleaved runs.
"""

import time
import tracemalloc

import numpy as np
import piqp
from scipy import sparse
from threadpoolctl import threadpool_limits

from numeric import Block, Design
from numeric.survey.columns import Columns
from numeric.survey.parts import Indicators


def best_times(jobs, repeats):
    best = dict.fromkeys(jobs, np.inf)
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            best[name] = min(best[name], time.process_time() - start)
    return best


def problem(n, p):
    """An intercept, indicators and normal columns, with totals that move the weights by about 15%."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(n), rng.random((n, p // 2)) < 0.3, rng.normal(5, 1, (n, p - 1 - p // 2))])
    w0 = rng.lognormal(4, 0.5, n)
    tilt = (X - X.mean(axis=0)) @ rng.normal(size=p)
    return X, w0, X.T @ (w0 * (1 + 0.15 * tilt / tilt.std()))


def against_gram(n=200_000, p=60):
    X, w0, totals = problem(n, p)
    options = {
        "linear": {},
        "bounded": {"bounds": (0.75, 1.25)},
        "raking": {"distance": "raking"},
        "logit": {"distance": "logit", "bounds": (0.5, 2)},
    }
    jobs = {name: lambda o=o: Design(w0).calibrate(X, totals, **o) for name, o in options.items()}
    times = best_times({"unit": lambda: (X * w0[:, None]).T @ X, **jobs}, 9)
    print(f"| {n:,} x {p} | seconds | Gram units |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.3f} | {seconds / times['unit']:.2f} |")


def piqp_ratios(X, w0, totals, exact, a, bounds):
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


def against_piqp(n, p=60, exact=10, a=1e-4, bounds=(0.75, 1.25)):
    X, w0, totals = problem(n, p)
    hard, soft = X[:, :exact].copy(), [Block(X[:, exact:].copy(), totals[exact:], a=a)]
    found = {}
    jobs = {
        "ours": lambda: found.update(
            ours=Design(w0).calibrate(hard, totals[:exact], "linear", bounds, soft).g
        ),
        "piqp": lambda: found.update(piqp=piqp_ratios(X, w0, totals, exact, a, bounds)),
    }
    times = best_times(jobs, 3)
    gap = np.abs(found["ours"] - found["piqp"]).max()
    ratio = times["piqp"] / times["ours"]
    print(f"| {n:,} x {p} | {times['ours']:.3f} | {times['piqp']:.2f} | {ratio:.0f} | {gap:.0e} |")


def scale(rows, groups):
    """Seconds for estimates by groups and for raking to as many levels, and the memory that raking takes."""
    rng = np.random.default_rng(0)
    w0, y, group = rng.lognormal(4, 0.5, rows), rng.normal(size=rows), rng.permutation(rows) % groups
    design = Design(w0, np.arange(rows) % 10, np.arange(rows) // 200)
    few = Columns([Indicators(rng.integers(levels, size=rows), levels) for levels in (2, 10)])
    many, w = Columns.join([few, Columns([Indicators(group, groups)])]), w0 * rng.uniform(0.8, 1.4, rows)
    jobs = {
        "by": lambda: design.calibrate(few, few.totals(w), "raking").means_by(y, group),
        "levels": lambda: design.calibrate(many, many.totals(w), "raking").mean(y),
    }
    times = best_times(jobs, 3)
    tracemalloc.start()
    jobs["levels"]()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {rows:,} | {groups:,} | {times['by']:.3f} | {times['levels']:.3f} | {peak / 1e6:.0f} |")


def main():
    against_gram()
    print("\n| Quadratic programme | seconds | PIQP | ratio | largest gap in g |\n|---|---|---|---|---|")
    against_piqp(20_000)
    against_piqp(200_000)
    print("\n| Rows | groups or levels | means by groups | raking to the levels | its MB |")
    print("|---|---|---|---|---|")
    for rows, groups in [(10_000, 100), (100_000, 1_000), (900_000, 9_000)]:
        scale(rows, groups)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
