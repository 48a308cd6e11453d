"""`loewner calibrate` from CSV to CSV, beside pandas alone: python tests/benchmarks/survey_files.py [ROWS].

Each figure is the CPU time and the peak memory of a whole process, on one thread. pandas only reads the file
and writes it with one more column of floats.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

CALIBRATE = "from numeric.commands.calibrate import calibrate; calibrate()"
RAKING = ["data.csv", "totals.csv", "-w", "w", "--distance", "raking", "-o", "out.csv"]
PANDAS = (
    "import pandas; data = pandas.read_csv('data.csv', dtype={'id': str});"
    "data.assign(new=data['w'] / 3).to_csv('out.csv', index=False)"
)


def write_survey(folder, n, variables, levels):
    import numpy as np
    import pandas as pd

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


def measure(folder, program, *arguments):
    child = subprocess.Popen(
        [sys.executable, "-c", program, *arguments],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.1f} | {peak / 1e9:.2f}"


def main(n=2_000_000):
    print("| Raked from CSV to CSV | seconds | peak GB | pandas: seconds | peak GB |\n|---|---|---|---|---|")
    for variables, levels in [(5, 100), (50, 10)]:
        with tempfile.TemporaryDirectory() as folder:
            # A child's peak memory starts from its parent's, so another process makes the files.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_survey, Path(folder), n, variables, levels).result()
            ours, plain = measure(folder, CALIBRATE, *RAKING), measure(folder, PANDAS)
        print(f"| {n:,} rows, {variables} x {levels} levels | {ours} | {plain} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
