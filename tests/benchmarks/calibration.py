"""Time calibration against one weighted Gram matrix and against PIQP, and rake two million rows.

Run as `python tests/benchmarks/calibration.py`. Times are CPU seconds on one thread, the best of
interleaved runs. The first table needs Linux or macOS, and 1 GB of scratch space.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import piqp
from scipy import sparse
from threadpoolctl import threadpool_limits

from numeric import Block, Design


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


def write_survey(folder, n, variables, levels):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"id": [f"{i:09d}" for i in range(n)], "w": rng.lognormal(4, 0.5, n).round(4)})
    totals = []
    for j in range(variables):
        names = [f"L{level}" for level in range(levels)]
        data[f"v{j}"] = pd.Categorical.from_codes(rng.integers(levels, size=n), names)
        shares = rng.uniform(0.85, 1.15, levels)
        totals += [(f"v{j}", name, share) for name, share in zip(names, shares / shares.sum(), strict=True)]
    data.to_csv(folder / "data.csv", index=False)
    pd.DataFrame(totals, columns=["variable", "level", "share"]).to_csv(folder / "totals.csv", index=False)


def from_the_command_line(variables, levels, n=2_000_000):
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so another process makes the files.
        subprocess.run([sys.executable, __file__, folder, *map(str, (n, variables, levels))], check=True)
        program = "from numeric.commands.calibrate import calibrate; calibrate()"
        arguments = ["data.csv", "totals.csv", "-w", "w", "--distance", "raking", "-o", "out.csv"]
        child = subprocess.Popen(
            [sys.executable, "-c", program, *arguments],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
    seconds = usage.ru_utime + usage.ru_stime
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"| {n:,} rows, {variables} x {levels} levels | {seconds:.0f} | {peak / 1e9:.2f} |")


def main():
    print("| Raked from CSV to CSV | seconds | peak GB |\n|---|---|---|")
    from_the_command_line(5, 100)
    from_the_command_line(50, 10)
    with threadpool_limits(1):
        print()
        against_gram()
        print("\n| Quadratic programme | seconds | PIQP | ratio | largest gap in g |\n|---|---|---|---|---|")
        against_piqp(20_000)
        against_piqp(200_000)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_survey(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    else:
        main()
