"""Every interface beside a peer or floor: python tests/benchmarks/interfaces.py PART [WORD...].

PART is `features`, `workflows`, `surveys` or `calls`. Each row is timed on a usual input and on ten times it.
A ratio is our CPU time over the other's, each the best of interleaved runs on one BLAS thread. With words,
only the rows whose name holds one are run. It needs Linux.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import interfaces_commands
from command import measure


def best(ours, theirs, rounds, total):
    """The least of each figure of two runs, in at least `rounds` rounds and `total` of CPU time."""
    found = []
    while len(found) < rounds or sum(a[0] + b[0] for a, b in found) < total:
        found.append((ours(), theirs()))
    return [list(map(min, zip(*side, strict=True))) for side in zip(*found, strict=True)]


def time_commands(folder, make, n, usual):
    """The first run of a usual input compiles its bytecode, so a longer input needs only one."""
    size, ours, theirs = make(folder, n)
    mine, other = best(lambda: measure(ours, folder), lambda: measure(theirs, folder), 1 + usual, 2)
    return size, mine[0], other[0]


def time_calls(make, n, _):
    size, ours, theirs = make(n)

    def run(call):
        start = time.process_time()
        call()
        return [1000 * (time.process_time() - start)]

    (mine,), (other,) = best(lambda: run(ours), lambda: run(theirs), 2, 500)
    return size, mine, other


def table(unit, cases, timer, words):
    print(f"| Job | Against | Usual | {unit} | Ratio | Ten times: {unit} | Ratio |\n{'|---' * 7}|")
    for name, against, make, usual in cases:
        if any(word in name for word in words):
            figures = [timer(make, usual, True), *([timer(make, 10 * usual, False)] if usual else [])]
            cells = [f"{float(f'{ours:.2g}'):,g} | {ours / theirs:.2g}" for _, ours, theirs in figures]
            filled = " | ".join(cells) + ("" if usual else " | |")
            print(f"| {name} | {against} | {figures[0][0]} | {filled} |", flush=True)


def main(part, *words):
    if part == "calls":
        import interfaces_calls  # only here, because a child's peak memory starts from its parent's

        table("ms", interfaces_calls.CASES, time_calls, words or [""])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            table("s", interfaces_commands.PARTS[part], partial(time_commands, Path(scratch)), words or [""])


if __name__ == "__main__":
    os.environ["LOEWNER_NO_CACHE"] = "1"
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # NumPy has not been loaded yet
    main(*sys.argv[1:])
