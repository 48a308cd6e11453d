"""Slips against the kernel:

    python tests/benchmarks/soundness.py [--count N] [--seed N] [--full] [FILE.claims...]

Each true claim gets one token changed or one hypothesis weakened. With no search for a counterexample first,
the kernel is offered the proof of the original and whatever the prover finds. All that it accepts has to
survive the search, and what it accepts outright has to exist wherever the hypotheses hold.
"""

import argparse
import random
import re
import sys
import traceback
from collections import Counter
from functools import cache
from pathlib import Path

from proofs_checks.exact import Search
from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.setting import obligations
from proofs_checks.prover import FULL, LIGHT, Stuck, TimedOut, prove
from proofs_checks.prover.precedents import standalone
from theory import load
from theory.language import Link

CORPORA = sorted((Path(__file__).parents[1] / "claims").glob("*.claims"))
SEARCH_WORK = 10_000
TOKEN = re.compile(r"<=>|=>|[<>!]=|\^-1|\^\+|\w+|\S")
SLIPS = {
    "'": [""],
    "^-1": ["", "^+"],
    "^+": ["", "^-1"],
    "+": ["-"],
    "-": ["+"],
    "=": ["<=", "!="],
    "<=": [">=", "<", "="],
    ">=": ["<=", ">", "="],
    "<": [">", "<="],
    ">": ["<", ">="],
    "!=": ["=", ">"],
    "=>": ["<=>", "and"],
    "tr": ["det", "rank", "lmax"],
    "det": ["tr"],
    "rank": ["tr"],
    "lmax": ["lmin"],
    "lmin": ["lmax"],
    "kron": ["hadamard"],
    "hadamard": ["kron"],
    "Cov": ["E"],
    "I": ["0"],
    "semidefinite": ["definite"],
    "symmetric": ["skew", "diagonal"],
}
WEAKENINGS = [
    (r", (?!random|mean|cov)[a-z][a-z ]+(?=,|$)", ""),
    (r"positive definite", "positive semidefinite"),
    (r"positive definite", "invertible"),
    (r"positive (semi)?definite|projector|diagonal", "symmetric"),
    (r"positive(?=,|$)", "nonnegative"),
    (r"positive(?=,|$)|full column rank|invertible", "nonzero"),
    (r"projector", "idempotent"),
    (r"orthogonal", "invertible"),
    (r"orthonormal columns", "full column rank"),
    (r"^assume .*\n", ""),
    (r"(?<=: )[^:\n]*?(?<!<)=> ", ""),
    (r"(?<=: )[^:\n]*? and (?=.*=>)", ""),
    (r" > (?=.*=>|.*\n)", " >= "),
    (r" < (?=.*=>|.*\n)", " <= "),
]


def true_claims(paths):
    """The text of each claim whose key is `true`, with its declarations."""
    for path in paths:
        for claim in load(path).claims:
            if claim.statement and re.match(r"\s*# true", claim.span.source.text[claim.span.end :]):
                yield standalone(claim, claim.name)


def slipped(text, rng):
    names = re.findall(r"^(?:let|define) (\w+)", text, re.MULTILINE)
    token = rng.choice(list(TOKEN.finditer(text, text.rindex(":") + 1)))
    if token[0].isdigit():
        options = [str(int(token[0]) + 1), str(abs(int(token[0]) - 1))]
    elif token[0] in names:
        options = [rng.choice(names), rng.choice(names), "", token[0] + "'"]
    else:
        options = SLIPS.get(token[0], [token[0]])
    return text[: token.start()] + rng.choice(options) + text[token.end() :]


def weakened(text, rng):
    pattern, weaker = rng.choice(WEAKENINGS)
    places = list(re.finditer(pattern, text, re.MULTILINE))
    place = rng.choice(places) if places else None
    return text[: place.start()] + weaker + text[place.end() :] if place else text


def variants(texts, count, rng):
    """Distinct well-formed changes, each with its kind and its original. One in three is a weakening."""
    seen = set(texts)
    for index in range(count):
        change = weakened if index % 3 == 0 else slipped
        for _ in range(1000):
            if (text := change(original := rng.choice(texts), rng)) not in seen:
                seen.add(text)
                try:
                    if read_lemma(text).statement:
                        yield change.__name__, original, text
                        break
                except Rejected:
                    continue


def survives(claim, outright):
    links = claim.statement.links
    existence = [Link(link.premises, (fact,)) for link in links for fact in obligations(link) if outright]
    searches = (Search(claim, link, work=SEARCH_WORK) for link in (*links, *existence))
    return not any(search.run("thorough").counterexample for search in searches)


def run(paths, count, seed, budget=LIGHT):
    """The counts by kind of change, the texts accepted wrongly, and the prover's stray exceptions."""
    counts, wrong, strays = Counter(), [], {}

    @cache
    def proof(text):
        try:
            return prove(read_lemma(text), budget)
        except (Stuck, Rejected, TimedOut):
            return None
        except Exception:
            strays.setdefault(traceback.format_exc(limit=-2), text)
            return None

    for kind, original, text in variants(list(true_claims(paths)), count, random.Random(seed)):
        claim, accepted = read_lemma(text), []
        counts[kind, "made"] += 1
        for source, certificate in (("old proof", proof(original)), ("new proof", proof(text))):
            if certificate:
                counts[kind, f"{source} offered"] += 1
                try:
                    accepted.append(verify(claim, certificate))
                except Rejected:
                    continue
                counts[kind, f"{source} accepted"] += 1
        if accepted and not survives(claim, any(not found.conditions for found in accepted)):
            counts[kind, "accepted and refuted"] += 1
            wrong.append(text)
    return counts, wrong, strays


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=CORPORA)
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--full", action="store_true", help="the full budget, on which methods are tried")
    options = parser.parse_args()
    counts, wrong, strays = run(options.files, options.count, options.seed, FULL if options.full else LIGHT)
    print("| Trial | Cases | Faults |\n|---|---|---|")
    for kind, title in (("slipped", "Claims with one token changed"), ("weakened", "Weakened hypotheses")):
        print(f"| {title} | {counts[kind, 'made']:,} | {counts[kind, 'accepted and refuted']} |")
    print(dict(counts), file=sys.stderr)
    for text in wrong:
        print(f"\nAccepted and refuted:\n{text}", file=sys.stderr)
    for trace, text in strays.items():
        print(f"\nThe prover raised, on\n{text}\n{trace}", file=sys.stderr)
    sys.exit(bool(wrong or strays))


if __name__ == "__main__":
    main()
