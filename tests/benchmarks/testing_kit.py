"""How often `assert_implements` judges honest and buggy programs rightly, and how long it takes.

python tests/benchmarks/testing_kit.py [SEEDS [BATCH ...]]
"""

import inspect
import sys
import time
import warnings
from importlib import import_module
from statistics import median

from proofs_checks import assert_implements

BATCHES = ("basic", "varied")


def judge(function, formula, seed):
    """The share of the tolerance that was used, or None for a failure."""
    try:
        return assert_implements(function, formula, seed=seed).margin
    except AssertionError:
        return None


def together(functions):
    """One function with the results of several. They would each be given the same cases for one seed."""
    calls = [(function, inspect.signature(function).parameters) for function in functions]
    required = {name: None for _, own in calls for name, x in own.items() if x.default is x.empty}

    def all_of(**names):
        results = []
        for function, own in calls:
            first = [names[name] for name, x in own.items() if x.kind is x.POSITIONAL_ONLY]
            rest = [name for name, x in own.items() if x.kind is not x.POSITIONAL_ONLY and name in names]
            results.append(function(*first, **{name: names[name] for name in rest}))
        return results

    all_of.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in required]
    )
    return all_of


def verdicts(batch, seed):
    """Each program's kind, name and outcome."""
    for name, functions in batch.HONEST.items():
        shared = judge(together(functions.values()), [batch.model[name]] * len(functions), seed)
        for label, function in functions.items():
            yield (
                "honest",
                f"{name}, {label}",
                judge(function, batch.model[name], seed) if shared is None else shared,
            )
    for name, functions in batch.BUGGY.items():
        for label, function in functions.items():
            yield "buggy", f"{name}, {label}", judge(function, batch.model[name], seed)


def timings(batch, programs):
    """CPU seconds for one call on the first program of each formula."""
    for name, functions in programs.items():
        start = time.process_time()
        judge(next(iter(functions.values())), batch.model[name], 0)
        yield time.process_time() - start


def main():
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    warnings.simplefilter("ignore")
    runs, seconds = {"honest": [], "buggy": []}, {"honest": [], "buggy": []}
    for name in sys.argv[2:] or BATCHES:
        batch = import_module(f"testing_kit_{name}")
        for seed in range(seeds):
            for kind, label, margin in verdicts(batch, seed):
                runs[kind].append(is_wrong := (margin is None) == (kind == "honest"))
                if is_wrong:
                    print(f"judged wrongly: {kind} {label}, seed {seed}", file=sys.stderr)
        seconds["honest"] += timings(batch, batch.HONEST)
        seconds["buggy"] += timings(batch, batch.BUGGY)
    print("| Programs | Runs | Judged wrongly | Median s |\n|---|---|---|---|")
    for kind, wrong in runs.items():
        print(f"| Textbook formulas, {kind} | {len(wrong)} | {sum(wrong)} | {median(seconds[kind]):.2f} |")


if __name__ == "__main__":
    main()
