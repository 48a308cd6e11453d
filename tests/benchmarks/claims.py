"""Reach and time by corpus: python tests/benchmarks/claims.py [--peers] [--list] [FILE.claims...].

The key of a claim is the first word of its trailing comment. Times are CPU time on one thread, a claim at a
time in the order of its file, with no repairs. Exits 1 if loewner gives a wrong verdict. A proved claim that
restates an axiom or a trusted theorem shows no reasoning, so those are also counted apart.
"""

import argparse
import os
import re
import signal
import sys
import time
from functools import partial
from math import ceil
from pathlib import Path
from statistics import median
from typing import NamedTuple

from claims_restated import restates

from proofs_checks.engine.checker import Checker
from theory import load

CORPORA = sorted((Path(__file__).parents[1] / "claims").glob("*.claims"))
CAP = 2.0  # CPU seconds that a peer may spend on one claim
FOR_PEERS = ("lectures", "traps")  # SymPy needs minutes for the others
RIGHT = {
    "true": "proved",
    "false": "refuted",
    "conditional": "conditional",
    "vacuous": "unknown",
    "ill-formed": "ill-formed",
}
KEY = re.compile(rf"[^#\n]*#\s*({'|'.join(RIGHT)})\b")
OTHERS = ("conditional", "vacuous", "ill-formed")


class Score(NamedTuple):
    claim: object
    key: str
    verdict: str
    seconds: float
    restated: bool = False

    @property
    def right(self):
        return self.verdict == RIGHT[self.key]

    @property
    def wrong(self):
        """To say less than the key is a miss. To say something else is wrong."""
        modest = ("tested", "unknown", "conditional") if self.key == "true" else ("tested", "unknown")
        return not self.right and self.verdict not in modest


def key_of(claim):
    if not (found := KEY.match(claim.span.source.text, claim.span.end)):
        sys.exit(f"{claim.span.source.name}:{claim.span.line}: the claim has no key in a trailing comment")
    return found[1]


def timed(call):
    start = time.process_time()
    return call(), time.process_time() - start


def by_loewner(claims):
    checker = Checker(claims)
    results = [timed(partial(checker.result, place)) for place in range(len(claims))]
    return [Score(r.claim, key_of(r.claim), str(r.verdict), seconds, restates(r)) for r, seconds in results]


class OutOfTime(BaseException):
    """No `except Exception` in a peer may swallow it."""


def capped(judge, claim):
    def stop(*_):
        raise OutOfTime

    signal.signal(signal.SIGPROF, stop)
    try:
        signal.setitimer(signal.ITIMER_PROF, CAP)
        return judge(claim)
    except OutOfTime:
        return "unknown"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def by_peer(judge, claims):
    """A peer is given only the true and the false claims, since it has no other verdicts."""
    given = [claim for claim in claims if claim.statement and key_of(claim) not in OTHERS]
    return [Score(claim, key_of(claim), *timed(partial(capped, judge, claim))) for claim in given]


def share(scores, key):
    keyed = [score for score in scores if score.key == key]
    return f"{sum(score.right for score in keyed)} of {len(keyed)}"


def percentile(scores, level):
    return sorted(score.seconds for score in scores)[ceil(level * len(scores)) - 1]


COLUMNS = {
    "True, proved": lambda scores: share(scores, "true"),
    "Restate a trusted one": lambda scores: sum(score.restated for score in scores),
    "False, refuted": lambda scores: share(scores, "false"),
    "Wrong": lambda scores: sum(score.wrong for score in scores),
    "Median ms": lambda scores: f"{1000 * median(score.seconds for score in scores):.1f}",
    "95% ms": lambda scores: f"{1000 * percentile(scores, 0.95):.0f}",
    "All, s": lambda scores: f"{sum(score.seconds for score in scores):.1f}",
}


def peers(corpora, ours):
    # Imported only now, so that SymPy's objects do not slow the garbage collector during our own turn.
    import claims_sampling
    import claims_sympy

    names = [name for name in corpora if name in FOR_PEERS] or list(corpora)
    claims = [claim for name in names for claim in corpora[name]]
    return {
        "loewner, on the peers' files": [s for name in names for s in ours[name] if s.key not in OTHERS],
        "SymPy": by_peer(claims_sympy.judge, claims),
        "NumPy sampling": by_peer(claims_sampling.judge, claims),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=CORPORA)
    parser.add_argument("--peers", action="store_true", help="the totals, beside SymPy and NumPy sampling")
    parser.add_argument("--list", action="store_true", help="name the misses and the restatements")
    options = parser.parse_args()
    corpora = {path.stem: load(path).claims for path in options.files}

    ours = {name: by_loewner(claims) for name, claims in corpora.items()}
    everything = [score for scores in ours.values() for score in scores]
    rows = {"loewner, on all": everything} | (peers(corpora, ours) if options.peers else ours)
    print(f"| | {' | '.join(COLUMNS)} |\n|{'---|' * (1 + len(COLUMNS))}")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(str(cell(scores)) for cell in COLUMNS.values())} |")
    for score in everything:
        if score.wrong or (options.list and (score.restated or not score.right)):
            remark = "WRONG" if score.wrong else "restated" if score.restated else "missed"
            print(f"{remark}: {score.claim.name} is {score.key}, {score.verdict}", file=sys.stderr)
    return int(any(score.wrong for score in everything))


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # NumPy has not been loaded yet
    sys.exit(main())
