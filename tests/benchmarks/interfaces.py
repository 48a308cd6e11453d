"""Every interface beside a peer or floor: python tests/benchmarks/interfaces.py [commands] [calls] [WORD...].

Each is timed on a usual input and on ten times it, and the rows are ranked by the larger of the two gaps.
A gap is our CPU time over the other's, workers and start-up included, each the best of interleaved runs on
one BLAS thread. With words, only the rows whose name holds one are run. It needs Linux.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import interfaces_commands
from command import measure

PARTS = ("commands", "calls")
UNITS = {"s": 1, "ms": 1e-3}


class Figure(NamedTuple):
    size: str
    ours: float
    theirs: float
    megabytes: float | None = None

    @property
    def gap(self):
        return self.ours / self.theirs


def best(ours, theirs, rounds, seconds):
    """The least of each figure of two runs, in at least `rounds` rounds and `seconds` of CPU time."""
    found = []
    while len(found) < rounds or sum(a[0] + b[0] for a, b in found) < seconds:
        found.append((ours(), theirs()))
    return [list(map(min, zip(*side, strict=True))) for side in zip(*found, strict=True)]


def time_commands(folder, make, n, usual):
    """The first run of a usual input compiles its bytecode, so a longer input needs only one."""
    size, ours, theirs = make(folder, n)
    mine, other = best(lambda: measure(ours, folder), lambda: measure(theirs, folder), 1 + usual, 3)
    return Figure(size, mine[0], other[0], mine[2])


def time_calls(make, n, _):
    size, ours, theirs = make(n)

    def run(call):
        start = time.process_time()
        call()
        return [time.process_time() - start]

    (mine,), (other,) = best(lambda: run(ours), lambda: run(theirs), 2, 0.5)
    return Figure(size, mine, other)


def cells(figure, unit):
    memory = f", {figure.megabytes:.0f} MB" if figure.megabytes else ""
    ours, theirs = (f"{float(f'{seconds / UNITS[unit]:.3g}'):,g}" for seconds in (figure.ours, figure.theirs))
    return [figure.size, ours + memory, theirs, f"{figure.gap:.2f}"]


def table(title, unit, rows):
    ranked = sorted(rows, key=lambda row: -max(figure.gap for figure in row[2]))
    half = f"Ours, {unit} | Other | Gap"
    print(f"| {title} | Against | Usual | {half} | Ten times | {half} |\n|{'---|' * 10}")
    for name, against, figures in ranked:
        filled = [cell for figure in figures for cell in cells(figure, unit)]
        print(f"| {' | '.join([name, against, *filled, *[''] * (8 - len(filled))])} |")
    print(flush=True)


def main():
    parts = [word for word in sys.argv[1:] if word in PARTS] or PARTS
    words = [word for word in sys.argv[1:] if word not in PARTS] or [""]

    def rows(cases, timer):
        for name, against, make, sizes in cases:
            if any(word in name for word in words):
                figures = [timer(make, n, n == sizes[0]) for n in sizes]
                print(
                    name, *(f"{f.ours:.3g} s / {f.theirs:.3g} s" for f in figures), sep=", ", file=sys.stderr
                )
                yield name, against, figures

    # The commands come first, because a child's peak memory starts from its parent's.
    if "commands" in parts:
        with tempfile.TemporaryDirectory() as scratch:
            table("Command", "s", rows(interfaces_commands.CASES, partial(time_commands, Path(scratch))))
    if "calls" in parts:
        import interfaces_calls

        table("Call", "ms", rows(interfaces_calls.CASES, time_calls))


if __name__ == "__main__":
    os.environ["LOEWNER_NO_CACHE"] = "1"
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # NumPy has not been loaded yet
    main()
