"""How often `assert_implements` judges honest and buggy programs rightly, and how long it takes.

python tests/benchmarks/testing_kit.py [SEEDS [BATCH ...]]
"""

import sys
import time
import warnings
from importlib import import_module
from statistics import median

from proofs_checks import assert_implements

BATCHES = ("basic", "varied")


def judge(function, formula, seed):
    """The share of the tolerance that was used, or None for a failure, and the CPU time."""
    start = time.process_time()
    try:
        margin = assert_implements(function, formula, seed=seed).margin
    except AssertionError:
        margin = None
    return margin, time.process_time() - start


def main():
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    warnings.simplefilter("ignore")
    print("| Batch | Programs | Runs | Judged rightly | Largest share of the tolerance | Median s | Most s |")
    print("|---|---|---|---|---|---|---|")
    wrong = []
    for name in sys.argv[2:] or BATCHES:
        batch = import_module(f"testing_kit_{name}")
        for kind, programs in (("honest", batch.HONEST), ("buggy", batch.BUGGY)):
            runs, right = [], 0
            for formula, functions in programs.items():
                for label, function in functions.items():
                    own = [judge(function, batch.model[formula], seed) for seed in range(seeds)]
                    missed = [seed for seed, run in enumerate(own) if (run[0] is None) == (kind == "honest")]
                    wrong += [f"{kind} {formula}, {label}: seeds {missed}"] * bool(missed)
                    runs, right = runs + own, right + seeds - len(missed)
            margins, seconds = zip(*runs, strict=True)
            share = f"{max(filter(None, margins), default=0):.2g}" if kind == "honest" else ""
            print(
                f"| {name} | {len(runs) // seeds} {kind} | {len(runs)} | {right} | {share} "
                f"| {median(seconds):.2f} | {max(seconds):.2f} |",
                flush=True,
            )
    print(*(f"\nJudged wrongly: {line}" for line in wrong))


if __name__ == "__main__":
    main()
