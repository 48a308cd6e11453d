"""Fuzzes certificates and their files: python tests/benchmarks/fuzz_certificates.py [CPU_SECONDS] [SEED].

The proofs of the test corpora are mutated, and replayed against their own claims and against refuted claims.
A fault is an exception other than a refusal, a replay of over five CPU seconds, or a false claim accepted.
"""

import json
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from proofs_checks import Verdict, check
from proofs_checks.engine import certificates
from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import STEPS
from theory import load
from theory.language import Problem

CORPORA = Path(__file__).parents[1] / "claims"
ODD = [
    None,
    True,
    -1,
    0,
    1,
    2,
    10**30,
    1.5,
    float("inf"),
    "",
    "0",
    "-1",
    "1/0",
    "1/2",
    "9" * 900,
    [],
    [[]],
    {},
]


class Slow(BaseException):
    """A replay took too long."""


def slots(data):
    """Every (container, key) of a JSON value."""
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(item, list | dict):
            yield from slots(item)


def mutated(text, rng):
    certificate = json.loads(text)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        places = list(slots(certificate))
        if not places:
            break
        (holder, key), (other, its_key) = rng.choice(places), rng.choice(places)
        item, how = holder[key], rng.randrange(7)
        if how == 0:
            del holder[key]
        elif how == 1 and isinstance(holder, list):
            holder[key:key] = json.loads(json.dumps([item] * rng.choice([1, 1, 2, 30])))
        elif how == 2:
            holder[key] = json.loads(json.dumps(rng.choice(ODD)))
        elif type(item) is int:
            holder[key] = rng.choice([item + 1, item - 1, rng.randrange(abs(item) + 2)])
        elif isinstance(item, str) and item in STEPS:
            holder[key] = rng.choice(sorted(STEPS))
        elif isinstance(item, str) and len(item) > 20:
            holder[key] = garbled(item.encode(), rng).decode(errors="replace")
        else:
            holder[key] = json.loads(json.dumps(other[its_key]))
    return certificate


def garbled(data, rng):
    start = rng.randrange(len(data))
    source = rng.randrange(len(data))
    piece = rng.choice([b"", rng.randbytes(1), data[source : source + rng.randrange(40)], b"[" * 3000])
    return data[:start] + piece + data[start + rng.choice([0, 1, 1, 5, len(data)]) :]


def trial(proved, refuted, path, rng):
    """What became of one mutant."""
    claim, text = rng.choice(proved)
    try:
        if rng.random() < 0.15:
            path.write_bytes(
                garbled(
                    certificates.dumps(certificates.merged([(claim, json.loads(text))], [])).encode(), rng
                )
            )
            list(certificates.replay([claim], certificates.read(path)))
            return "file read"
        neighbours = refuted.get(claim.scope.section)
        target = rng.choice(neighbours) if neighbours and rng.random() < 0.3 else claim
        certificate = mutated(text, rng)
        path.write_text(json.dumps([target.name, certificate]))
        verify(target, certificate)
    except Rejected:
        return "rejected"
    except Problem:
        return "file refused"
    assert target is claim, f"the refuted claim {target.name} was accepted"
    return "still a proof"


def main():
    seconds, seed = (*map(int, sys.argv[1:]), *(600, 0)[len(sys.argv) - 1 :])
    files = [CORPORA / f"{name}.claims" for name in ("course", "identities", "lectures", "order", "traps")]
    results = [r for file in files for r in check(load(file), repairs=False, jobs=1)]
    proved = [(r.claim, json.dumps(r.certificate)) for r in results if r.certificate]
    refuted = {}
    for result in results:
        if result.verdict == Verdict.REFUTED:
            refuted.setdefault(result.claim.scope.section, []).append(result.claim)

    def stop(*_):
        raise Slow

    signal.signal(signal.SIGPROF, stop)
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    rng, counts, end = random.Random(seed), Counter(), time.process_time() + seconds
    path = Path(tempfile.mkdtemp(prefix="fuzz-certificates-"), "mutant.json")
    while time.process_time() < end:
        signal.setitimer(signal.ITIMER_PROF, 5)
        try:
            counts[trial(proved, refuted, path, rng)] += 1
        except (Exception, Slow):
            signal.setitimer(signal.ITIMER_PROF, 0)
            counts["FAULT"] += 1
            print(path.rename(path.with_name(f"fault-{counts['FAULT']}.json")), file=sys.stderr)
            traceback.print_exc(limit=-3)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(dict(counts), file=sys.stderr)
    print("| Trial | Cases | Faults |\n|---|---|---|")
    print(f"| Damaged certificates | {counts.total():,} | {counts['FAULT']} |")
    sys.exit(bool(counts["FAULT"]))


if __name__ == "__main__":
    main()
