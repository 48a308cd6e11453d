"""What the benchmarks of whole processes share: the command, its cost, and files of easy claims."""

import os
import subprocess
import sys
import time
from pathlib import Path

LOEWNER = [sys.executable, "-m", "proofs_checks.cli"]
LECTURES = Path(__file__).parents[1] / "claims" / "lectures.claims"
BYTECODE = Path(__file__).parent / "__pycache__" / "processes"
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
    """CPU seconds with the workers, seconds on the clock, and the megabytes of the largest process.

    Python's bytecode is cached, as it is after an install.
    """
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(BYTECODE)}
    environment.update(LOEWNER_STATE_DIR=str(folder / "state"))
    environment.update(LOEWNER_CACHE_DIR=str(folder / "results"), LOEWNER_NO_CACHE="" if cache else "1")
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    may_fail = "proofs_checks.cli" in str(command)  # on a false claim
    assert os.waitstatus_to_exitcode(status) in ((0, 1) if may_fail else (0,)), command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def many_claims(total):
    """Easy claims, all different, so that the command's own costs show. One in five is false."""
    return "".join(SECTION.format(k=k, next=k + 1) for k in range(2, 2 + total // 5))
