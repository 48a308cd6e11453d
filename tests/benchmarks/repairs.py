"""How often repairs are found, how long they take, and how often a planted slip is undone.

python tests/benchmarks/repairs.py [SEED] [--list]
"""

import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import median, quantiles

from proofs_checks import Verdict, check
from proofs_checks.engine.checking import check_claim
from proofs_checks.repairs.search import repaired
from theory import load
from theory.language import Problem, make_claim, parse_statement, show

CLAIMS = Path(__file__).parents[1] / "claims"
FALSE = (Verdict.REFUTED, Verdict.ILL_FORMED)
NAME = r"(?<![\w^])(?!is\b|and\b)[A-Za-z]\w*\b(?![(\[])"
FACTOR = rf"{NAME}(?:'|\^-1|\^\+|\^2)*"

# Slips are planted in the text, so that they owe nothing to the way in which repairs edit a tree.
SLIPS = {
    "transpose dropped": (r"'", lambda found, name: ""),
    "transpose added": (rf"{NAME}(?!')", lambda found, name: found[0] + "'"),
    "inverse dropped": (r"\^-1\b", lambda found, name: ""),
    "inverse added": (rf"{NAME}(?!['^])", lambda found, name: found[0] + "^-1"),
    "sign": (r" [-+] ", lambda found, name: " + " if "-" in found[0] else " - "),
    "order of factors": (rf"({FACTOR}) ({FACTOR})(?!\^)", lambda found, name: f"{found[2]} {found[1]}"),
    "name": (NAME, lambda found, name: name(found[0])),
    "factor dropped": (rf"{FACTOR} (?={NAME}|\()", lambda found, name: ""),
    "power dropped": (r"\^2\b", lambda found, name: ""),
    "direction": (r"(?<= )[<>](?==? )", lambda found, name: "<" if found[0] == ">" else ">"),
}


def planted(claim, kind, random):
    """The claim with one slip of this kind, if that makes it false or ill-shaped."""
    pattern, change = SLIPS[kind]
    text, names = show(claim.raw), claim.scope.names

    def similar(old):
        alike = [x for x in names if x != old and x[0].lower() == old[0].lower()]
        return random.choice(alike or list(names))

    places = [
        found
        for found in re.finditer(pattern, text)
        if set(re.findall(NAME, found[0])) <= {*names, *claim.scope.sizes}
    ]
    for found in random.sample(places, min(len(places), 2)):
        try:
            raw = parse_statement(text[: found.start()] + change(found, similar) + text[found.end() :])
        except Problem:
            continue
        result = check_claim(make_claim(claim.name, raw, claim.scope), effort="light")
        if result.verdict in FALSE:
            return result
    return None


def spelling(claim):
    return re.sub(r"[ ()*]", "", show(claim.raw))


def timed(result):
    start = time.process_time()
    return repaired(result), time.process_time() - start


def main():
    numbers = [argument for argument in sys.argv[1:] if argument.isdigit()]
    random = Random(int(numbers[0]) if numbers else 0)
    corpora = ("errata", "identities", "lectures", "order", "statistics", "traps")
    results = [x for name in corpora for x in check(load(CLAIMS / f"{name}.claims"), repairs=False)]
    print("| Claims | Count | Repaired | Original first | Original offered | Median s | 90% within s |")
    print("|---|---|---|---|---|---|---|")

    def row(title, tally, seconds):
        shares = [
            f"{tally[key] / len(seconds):.0%}" if key in tally else "" for key in ("any", "first", "offered")
        ]
        times = f"{median(seconds):.2f} | {quantiles(seconds, n=10)[-1]:.2f}"
        print(f"| {title} | {len(seconds)} | {' | '.join(shares)} | {times} |", flush=True)

    found = [timed(result) for result in results if result.verdict in FALSE]
    row("false or ill-shaped as written", {"any": sum(bool(x) for x, _ in found)}, [x for _, x in found])
    tallies, times = defaultdict(Counter), defaultdict(list)
    for claim in (result.claim for result in results if result.verdict == Verdict.PROVED):
        kinds = random.sample(list(SLIPS), len(SLIPS))
        for kind, slip in ((kind, planted(claim, kind, random)) for kind in kinds):
            if slip:
                offered, seconds = timed(slip)
                restores = [not x.assumed and spelling(x.claim) == spelling(claim) for x in offered]
                for title in (kind, "all planted slips"):
                    tallies[title].update(
                        {"any": +bool(offered), "first": +any(restores[:1]), "offered": +any(restores)}
                    )
                    times[title].append(seconds)
                if "--list" in sys.argv and not any(restores[:1]):
                    texts = [show(claim.raw), show(slip.claim.raw), *(x.repair.text for x in offered[:1])]
                    print(claim.name, kind, *texts, sep="\n    ", file=sys.stderr)
                break
    for title in (*SLIPS, "all planted slips") if "--list" in sys.argv else ["all planted slips"]:
        row(title, tallies[title], times[title])


if __name__ == "__main__":
    main()
