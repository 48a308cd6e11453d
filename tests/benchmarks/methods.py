"""How many claims need each method: python tests/benchmarks/methods.py FILE.claims...

A claim needs a method if it is proved on its own, with that method's help, and is not proved without it.
"""

import sys
from collections import Counter
from functools import wraps

from proofs_checks.engine.checking import check_claim
from proofs_checks.prover import methods
from theory import load

ALL = list(methods.METHODS)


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
    return used if check_claim(claim).verdict == "proved" else []


def main():
    served, needed = Counter(), Counter()
    for claim in (claim for path in sys.argv[1:] for claim in load(path).claims):
        for method in serving(claim):
            methods.METHODS[:] = [other for other in ALL if other is not method]
            served[method] += 1
            needed[method] += check_claim(claim).verdict != "proved"
    print("| Method | Serves | Needed by |\n|---|---|---|")
    for method in ALL:
        print(f"| `{method.__name__}` | {served[method]} | {needed[method]} |")


if __name__ == "__main__":
    main()
