"""The speed of the command: python tests/benchmarks/command.py [start] [lectures] [scaling].

CPU time includes the workers, and memory is the peak of the largest process. Short calls are the best of
several interleaved runs, with Python's bytecode cached, as it is after an install.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

LOEWNER = [sys.executable, "-m", "proofs_checks.cli"]
LECTURES = Path(__file__).parents[1] / "claims" / "lectures.claims"


def measure(command, folder):
    """CPU seconds, seconds on the clock, and megabytes."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(commands, folder, runs):
    rounds = [[measure(command, folder) for command in commands.values()] for _ in range(runs)]
    for name, figures in zip(commands, zip(*rounds, strict=True), strict=True):
        cpu, clock, memory = map(min, zip(*figures, strict=True))
        print(f"| {name} | {cpu:.2f} | {clock:.2f} | {memory:.0f} |", flush=True)


def many_claims(total):
    """The lectures' claims over and over, each copy with size names of its own."""
    text = re.sub(r"\s*#.*", "", LECTURES.read_text())
    copies = (re.sub(r"\b([nqrp])\b", rf"\1_{copy}", text) for copy in count())
    blocks = (block for copy in copies for block in re.split(r"(?m)(?<=\n)(?=claim )", copy + "\n"))
    lines = "".join(islice(blocks, 2 * total))
    return lines[: [found.start() for found in re.finditer(r"(?m)^claim ", lines)][total]]


def main():
    parts = sys.argv[1:] or ["start", "lectures", "scaling"]
    print("| Call | CPU s | Clock s | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        one = folder / "one.claims"
        one.write_text("let X : n x p, full column rank\nclaim X'X is positive definite\n")
        measure([*LOEWNER, "check", one], folder)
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
            calls["500 claims, `--jobs 1`"] = [*calls["500 claims"], "--jobs", "1"]
            compare(calls, folder, 1)


if __name__ == "__main__":
    main()
