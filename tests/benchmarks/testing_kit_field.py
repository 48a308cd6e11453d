"""The testing kit on library code and on re-created bugs, and its rate of false alarms for distributions.

python tests/benchmarks/testing_kit_field.py [SEEDS]
python tests/benchmarks/testing_kit_field.py alarms [RUNS]
"""

import sys
import time
import warnings
from itertools import cycle
from statistics import median

import testing_kit_buggy
import testing_kit_honest

ALPHA = 0.2  # so large that false alarms can be counted
CHEAP_LAWS = ("multivariate_normal", "one draw at a time", "t ratio", "noncentral chi-squared")


def passes(check, **options):
    try:
        check(**options)
    except AssertionError:
        return False
    return True


def verdicts(seeds):
    for kind, batch in (("honest", testing_kit_honest), ("buggy", testing_kit_buggy)):
        wrong, seconds = 0, []
        for label, check in batch.PROGRAMS.items():
            for seed in range(seeds):
                start = time.process_time()
                if passes(check, seed=seed) != (kind == "honest"):
                    wrong += 1
                    print(f"judged wrongly: {kind} {label}, seed {seed}", file=sys.stderr)
                seconds.append(time.process_time() - start)
        print(f"| From the field, {kind} | {len(seconds)} | {wrong} | {median(seconds):.2f} |")


def alarms(runs):
    checks = cycle(testing_kit_honest.PROGRAMS[label] for label in CHEAP_LAWS)
    failed = sum(not passes(next(checks), seed=seed, alpha=ALPHA, draws=500) for seed in range(runs))
    print(f"| Right samplers at `alpha={ALPHA}` | {runs} | {failed} | |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Programs | Runs | Judged wrongly | Median s |\n|---|---|---|---|")
    if sys.argv[1:2] == ["alarms"]:
        alarms(int(sys.argv[2]) if sys.argv[2:] else 1000)
    else:
        verdicts(int(sys.argv[1]) if sys.argv[1:] else 10)
