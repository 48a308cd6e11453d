"""The speed of the command: python tests/benchmarks/command.py [start] [lectures] [scaling].

CPU time includes the workers, and memory is the peak of the largest process. Short calls are the best of
several interleaved runs, with Python's bytecode cached, as it is after an install. Our own cache is off
unless a row says otherwise.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOEWNER = [sys.executable, "-m", "proofs_checks.cli"]
LECTURES = Path(__file__).parents[1] / "claims" / "lectures.claims"
SECTION = """section {k}
let X : n x p, full column rank
let A, B : n x n
define H = X (X'X)^-1 X'
claim {k} H H + H = {next} H
claim tr({k} A B) = {k} tr(B A)
claim {k} A'A >= 0
claim (A + {k} B)' = A' + {k} B'
claim {k} A = {next} A
"""


def measure(command, folder, cache=False):
    """CPU seconds, seconds on the clock, and megabytes."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    environment.update(LOEWNER_STATE_DIR=str(folder / "state"))
    environment.update(LOEWNER_CACHE_DIR=str(folder / "results"), LOEWNER_NO_CACHE="" if cache else "1")
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(commands, folder, runs):
    rounds = [[measure(command, folder) for command in commands.values()] for _ in range(runs)]
    for name, figures in zip(commands, zip(*rounds, strict=True), strict=True):
        print_row(name, figures)


def print_row(name, figures):
    cpu, clock, memory = map(min, zip(*figures, strict=True))
    print(f"| {name} | {cpu:.2f} | {clock:.2f} | {memory:.0f} |", flush=True)


def after_an_edit(path, folder):
    """Each time a new claim is added at the top, and the file is checked in a new process."""
    edited, figures = folder / "edited.claims", []
    for k in range(2, 8):
        edited.write_text(
            f"let A : n x n\nclaim {k} A + A = {k + 1} A\nsection\n" + path.read_text("utf-8"), "utf-8"
        )
        figures.append(measure([*LOEWNER, "check", edited], folder, cache=True))
    print_row(f"{path.name}, filling the cache", figures[:1])
    print_row(f"{path.name}, after an edit", figures[1:])


def own_lets(total):
    return "".join(f"let A{k}, B{k} : n x n\nclaim (A{k} B{k})' = B{k}' A{k}'\n" for k in range(total))


def many_claims(total):
    """Easy claims, all different, so that the command's own costs show. One in five is false."""
    return "".join(SECTION.format(k=k, next=k + 1) for k in range(2, 2 + total // 5))


def main():
    parts = sys.argv[1:] or ["start", "lectures", "scaling"]
    print("| Call | CPU s | Clock s | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        one = folder / "one.claims"
        one.write_text("let X : n x p, full column rank\nclaim X'X is positive definite\n")
        measure([*LOEWNER, "report", "--only", "slip_ols_split", "-o", folder / "warm.html"], folder)
        measure(
            [sys.executable, "-c", "import hypothesis.strategies, numeric.survey, numeric.selection"], folder
        )
        if "start" in parts:
            calls = {
                "one claim": [*LOEWNER, "check", one],
                "`import sympy`": [sys.executable, "-c", "import sympy"],
            }
            compare(calls, folder, 7)
        if "lectures" in parts:
            calls = {
                "lectures.claims": [*LOEWNER, "check", LECTURES],
                "lectures.claims, `--no-repairs`": [*LOEWNER, "check", LECTURES, "--no-repairs"],
                "`loewner check`": [*LOEWNER, "check"],
                "`loewner report`": [*LOEWNER, "report", "-o", folder / "lectures.html"],
            }
            compare(calls, folder, 2)
            after_an_edit(LECTURES, folder)
        if "scaling" in parts:
            calls = {}
            for total in (500, 5000):
                (folder / f"{total}.claims").write_text(many_claims(total))
                calls[f"{total:,} claims"] = [
                    *LOEWNER,
                    "check",
                    folder / f"{total}.claims",
                    "--json",
                    "--no-repairs",
                ]
            calls["5,000 claims, `--jobs 1`"] = [*calls["5,000 claims"], "--jobs", "1"]
            for total in (100, 900):
                (folder / f"lets{total}.claims").write_text(own_lets(total))
                calls[f"{total} claims with their own `let`s"] = [
                    *LOEWNER,
                    "check",
                    folder / f"lets{total}.claims",
                ]
            compare(calls, folder, 1)


if __name__ == "__main__":
    main()
