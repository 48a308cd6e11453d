"""How often the first repair of a mistake is what was meant: python tests/benchmarks/meant.py [FILE...].

Each `# meant:` comment above a claim is a statement, or an `assume` line, that counts. Edits are compared by
the values of their sides, and assumptions by whether each gives the other.
"""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from proofs_checks import Verdict
from proofs_checks.engine.checking import check_claim
from proofs_checks.engine.results import Repair
from proofs_checks.exact import Pool, Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.repairs.offers import amended, as_read
from proofs_checks.repairs.search import repaired
from proofs_checks.repairs.variants import facts_of
from theory import load
from theory.language import Quantified, Relation, parse_statement, show

MISTAKES = Path(__file__).parents[1] / "claims" / "course" / "more-mistakes.claims"


def mistakes(path):
    """Each claim, with the texts that were meant."""
    found = re.findall(r"((?:^# meant: .*\n)+)claim (\w+):", Path(path).read_text("utf-8"), re.MULTILINE)
    meant = {name: re.findall(r"# meant: (.*)", lines) for lines, name in found}
    return [(claim, meant[claim.name]) for claim in load(path).claims]


def values(claim, points):
    """Those of every term, and what is said of them. An irrational one is rounded."""
    found = []
    for fact in facts_of(claim):
        is_turned = isinstance(fact, Relation) and fact.op in ("<", "<=")
        found.append(fact.kind + getattr(fact, "family", ""))
        for term in () if isinstance(fact, Quantified) else fact.terms[::-1] if is_turned else fact.terms:
            for point in points:
                with suppress(Undefined), precisely():
                    found.append([f"{float(x):.8g}" for x in point.value(point.graph.node(term)).entries()])
        if isinstance(fact, Quantified):
            found.append(show(fact))
    return found


def is_meant(claim, text, mended):
    if text.startswith("assume ") != bool(mended.assumed):
        return False
    if mended.assumed:
        both = parse_statement(f"{text.removeprefix('assume ')} <=> {mended.repair.text}", claim.scope.names)
        return check_claim(amended(claim, both), "light").verdict != Verdict.REFUTED
    meant = as_read(claim, Repair("edit", text))
    points = list(Pool(meant).assorted(2))
    return values(meant, points) == values(mended.claim, points)


def main():
    cases, right, seconds = [case for path in sys.argv[1:] or [MISTAKES] for case in mistakes(path)], 0, 0
    for claim, meant in cases:
        result, start = check_claim(claim), time.process_time()
        offered = repaired(result)
        seconds += time.process_time() - start
        if offered and any(is_meant(claim, text, offered[0]) for text in meant):
            right += 1
        else:
            texts = [f"{mended.repair.kind}: {mended.repair.text}" for mended in offered]
            print(
                f"{claim.name}, {result.verdict}: {claim.raw and show(claim.raw)}",
                *meant,
                *texts,
                sep="\n    ",
                file=sys.stderr,
            )
    print("| Mistakes | What was meant comes first | All, s |\n|---|---|---|")
    print(f"| {len(cases)} | {right} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
