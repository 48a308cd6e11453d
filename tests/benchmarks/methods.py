"""How many claims need each method: python tests/benchmarks/methods.py FILE.claims...

A claim needs a method if it is proved on its own, with that method's help, and is not proved without it.
A failed search is slow, so the count stops at `ENOUGH`.
"""

import re
import sys
from collections import Counter
from functools import wraps

from proofs_checks.kernel import Rejected
from proofs_checks.prover import Stuck, methods, prove
from theory import load
from theory.language import core_of

ENOUGH = 5
ALL = list(methods.METHODS)


def is_proved(claim):
    try:
        return not any(link["assumed"] for link in prove(core_of(claim))["links"])
    except (Stuck, Rejected):
        return False


def is_true(claim):
    return re.match(r"[^#\n]*# true", claim.span.source.text[claim.span.end :])


def serving(claim):
    """The methods that prove some goal on the way to the claim, if that is proved."""
    used = []

    def noting(method):
        @wraps(method)
        def noted(*args):
            if (step := method(*args)) and method not in used:
                used.append(method)
            return step

        return noted

    methods.METHODS[:] = map(noting, ALL)
    if is_proved(claim):
        return used
    print(f"not proved: {claim.name}", flush=True)
    return []


def main():
    served, needed = Counter(), Counter()
    for claim in (claim for path in sys.argv[1:] for claim in load(path).claims if is_true(claim)):
        for method in serving(claim):
            methods.METHODS[:] = [other for other in ALL if other is not method]
            served[method] += 1
            if needed[method] < ENOUGH and not is_proved(claim):
                needed[method] += 1
    print("| Method | Serves | Needed by |\n|---|---|---|")
    for method in ALL:
        print(f"| `{method.__name__}` | {served[method]} | {needed[method]} |")


if __name__ == "__main__":
    main()
