"""Replays oversized certificates: python tests/benchmarks/kernel_limits.py [NAME...].

Each one makes something grow without bound: a number, a word, a size, a nesting or a count of steps.
It runs in a process of its own, and has to be rejected within seconds and under 2 GB.
"""

import resource
import signal
import subprocess
import sys
import time

from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import read_lemma

CLAIM = "let A, B : n x n\nlet s : scalar\nlet C : 8 x 8\nlet D : (n - m) x (m - k)\nclaim A = B"
OPENING = [
    *(["var", name] for name in "ABsC"),
    ["size", [["1", []]]],
    ["size", [["1", ["n"]]]],
    ["identity", 4],
    ["sum", 5, 5, [["1", 0], ["1", 1]]],
]
A, B, S, C, ONE, N, UNIT, SUM = range(len(OPENING))
NEXT = len(OPENING)


def proof(steps, lemmas=()):
    return {"lemmas": list(lemmas), "links": [{"assumed": [], "steps": [*OPENING, *steps]}]}


def iterated(first, step, count=200):
    """The first step, then each further one made from the place of the one before."""
    return proof([first, *(step(NEXT + i) for i in range(count))])


def squared(first):
    return iterated(first, lambda last: ["product", [last, last]])


def of_long_sum(step, many):
    """Many steps on one polynomial of 16,384 terms."""
    return proof([["product", [SUM] * 14], *[step] * many])


def lemma(text, links=1):
    return {"key": "lemma", "text": text, "links": [{"assumed": [], "steps": []}] * links}


def doubling(count):
    return "define d0 = I\n" + "".join(f"define d{i + 1} = d{i} + d{i}\n" for i in range(count))


def wide_size():
    names = [
        ["n"] * i + ["m"] * j + ["k"] * k for i in range(7) for j in range(7 - i) for k in range(7 - i - j)
    ]
    return ["size", [["1", each] for each in names]]


# Each is built from a count, which says how often its step or its line is repeated.
CERTIFICATES = {
    "a number squared": lambda many: squared(["sum", ONE, ONE, [["3/7", UNIT]]]),
    "a scalar squared": lambda many: squared(["var", "s"]),
    "a word squared": lambda many: squared(["var", "A"]),
    "a sum squared": lambda many: squared(["product", [SUM]]),
    "a product of long numbers": lambda many: proof(
        [["sum", ONE, ONE, [["7" * 999 + "/" + "9" * 998, UNIT]]], ["product", [NEXT] * 50_000]]
    ),
    "a sum of fractions": lambda many: proof(
        [["sum", ONE, ONE, [[f"1/{10**99 + i}", UNIT] for i in range(many // 3)]]]
    ),
    "a sum of long sums": lambda many: of_long_sum(["sum", N, N, [["1", NEXT]] * 1000], many),
    "products of long sums": lambda many: proof(
        [["product", [SUM] * 8], *(step for i in range(999) for step in _fresh_product(NEXT + 1 + 2 * i))]
    ),
    "transposes of a long sum": lambda many: of_long_sum(["apply", "transpose", [NEXT]], many),
    "traces of a long sum": lambda many: of_long_sum(["apply", "tr", [NEXT]], many),
    "vec of a long sum": lambda many: of_long_sum(["apply", "vec", [NEXT]], many),
    "traces of long words": lambda many: proof(
        [["product", [A] * 4000], *(step for i in range(9999) for step in _longer_trace(NEXT + 2 * i))]
    ),
    "powers of powers": lambda many: proof(
        [
            ["size", [["200", []]]],
            ["var", "s"],
            *(["apply", "power", [NEXT + 1 + i, NEXT]] for i in range(99)),
        ]
    ),
    "powers of one": lambda many: proof(
        [["size", [["200", []]]], *[["apply", "power", [UNIT, NEXT]]] * many]
    ),
    "kron of kron": lambda many: iterated(["var", "A"], lambda last: ["apply", "kron", [last, last]]),
    "kron of a fixed size": lambda many: iterated(["var", "C"], lambda last: ["apply", "kron", [last, last]]),
    "nested functions": lambda many: iterated(["var", "A"], lambda last: ["apply", "name", [last]], many),
    "determinants": lambda many: proof([["laplace", C]] * 1000),
    "determinants of zero": lambda many: proof([*_zero(), *[["laplace", NEXT + 1]] * many]),
    "multiples of one matrix": lambda many: proof(
        step for i in range(many // 2) for step in (["sum", N, N, [[str(i), A]]], ["unfold", NEXT + 2 * i])
    ),
    "a long partition": lambda many: proof([["partition", [ONE] * 20_000]] * 100),
    "partitions of wide sizes": lambda many: proof([wide_size(), *[["partition", [NEXT] * 100]] * 1000]),
    "counts of a wide size": lambda many: proof([wide_size(), *[["count", NEXT]] * many]),
    "laws at a wide size": lambda many: proof(
        [wide_size(), *[["instance", "kron_is_associative", 0, dict.fromkeys("mnpqr", NEXT), {}, [], 0]] * 99]
    ),
    "many laws": lambda many: proof([["instance", "penrose", 0, {"m": N, "n": N}, {"X": A}, [], 0]] * many),
    "many steps": lambda many: proof([["var", "A"]] * 10 * many),
    "many lemmas": lambda many: proof([], (lemma(f"claim {i} = {i}") for i in range(many))),
    "lemmas with many names": lambda many: proof(
        [],
        (lemma(f"let {','.join(f'a{k}' for k in range(i, 1999))} : n x n\nclaim 1 = 1") for i in range(999)),
    ),
    "a lemma with many links": lambda many: proof(
        [], [lemma("claim " + " => ".join(["1 = 1"] * 2000), 1999)]
    ),
    "a long lemma": lambda many: proof([], [lemma("assume 1 = 1\n" * many + "claim 1 = 1")]),
    "a lemma whose defines double": lambda many: proof(
        [], [lemma(doubling(7) + "assume d7 = d7\n" * 1000 + "claim 1 = 1")]
    ),
    "lemmas whose defines double": lambda many: proof(
        [], (lemma(doubling(7) + f"claim {i} = {i}") for i in range(99))
    ),
    "a lemma with a high power": lambda many: proof(
        [], [lemma("let A, B : n x n\nclaim (A + B)^40 = (B + A)^40")]
    ),
    "nested lists": lambda many: proof([], [{**lemma("claim 1 = 1"), "links": [_nested(100_000)]}]),
}


def _fresh_product(place):
    return ["apply", "name", [place - 2 if place > NEXT + 1 else A]], ["product", [NEXT, place, NEXT]]


def _longer_trace(place):
    return ["apply", "tr", [place]], ["product", [place, B]]


def _zero():
    return [["size", [["8", []]]], ["sum", NEXT, NEXT, []]]


def _nested(depth):
    data = []
    for _ in range(depth):
        data = [data]
    return data


def replay(name):
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    claim, certificate, start = read_lemma(CLAIM), CERTIFICATES[name](300_000), time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 15)
    try:
        verify(claim, certificate)
    except Rejected as refusal:
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{time.process_time() - start:.1f} | {megabytes} | {refusal}")


def main():
    if sys.argv[1:2] == ["--one"]:
        return replay(sys.argv[2])
    names, costs = sys.argv[1:] or CERTIFICATES, []
    for name in names:
        run = subprocess.run([sys.executable, __file__, "--one", name], capture_output=True, text=True)
        print(name, run.stdout.strip() or f"FAULT {run.returncode} {run.stderr[-99:]!r}", file=sys.stderr)
        if run.stdout and not run.returncode:
            costs.append([float(cell) for cell in run.stdout.split("|")[:2]])
    seconds, megabytes = map(max, zip([0, 0], *costs, strict=True))
    faults = len(names) - len(costs)
    print("| Trial | Cases | Faults |\n|---|---|---|")
    cost = f"{seconds} s and {megabytes:.0f} MB"
    print(f"| Oversized certificates, refused within {cost} | {len(names)} | {faults} |")
    return sys.exit(bool(faults))


if __name__ == "__main__":
    main()
