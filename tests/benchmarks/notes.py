"""Scores the checking of notes: python tests/benchmarks/notes.py [FILE...]

With no files it takes the fixtures, and the published chapters beside the checkout if they are there.
Each file is checked as it is, and then with one slip at a time planted in a link that held.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from proofs_checks.notes import check_notes
from proofs_checks.notes.walking import walk
from theory.notes import SUFFIXES
from theory.notes.books import read_chapters

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures/notes"
PLANTED = 12  # slips in each file
SLIPS = {
    "transpose dropped": (r"\^\{?\\(?:top|prime|mathrm\{T\})\}?(?!\})|\^T|\^\{T\}|\\T\b|'", ""),
    "inverse dropped": (r"\^\{-1\}", ""),
    "plus for minus": (r"(?<![{^_(])-(?!1\})", "+"),
    "minus for plus": (r"(?<![{^_k])\+", "-"),
    "square dropped": (r"(?<=\\sigma)\^\{?2\}?", ""),
}


def macros_of(path):
    return [path.with_name("macros.tex")] if path.with_name("macros.tex").exists() else []


def planted(path, report):
    """Texts with one slip each, and the lines that the slip may be blamed on: its own and the next link's."""
    text, places = path.read_bytes().decode("utf-8-sig", "replace"), []
    held = [r.claim.span for r in report if r.passes() and r.claim.span.source.name == str(path)]
    for span, following in zip(held, [*held[1:], *held[-1:]], strict=True):
        for kind, (pattern, new) in SLIPS.items():
            for found in re.compile(pattern).finditer(text, span.start, span.end):
                lines = range(
                    span.line, max(span.source.line_at(span.end), min(following.line, span.line + 2)) + 1
                )
                places.append((kind, found.start(), found.end(), new, lines))
    for kind, start, end, new, lines in random.Random(0).sample(places, min(PLANTED, len(places))):
        yield kind, text[:start] + " " + new + text[end:], lines


def score_slips(path, report, folder):
    """How many planted slips were found, missed and blamed on another line. A slip may happen to be right."""
    macros = [*macros_of(path), *sorted(path.parent.glob("../../latex-math/*.tex"))]
    before = {finding.span.line for finding in walk(*read_chapters(path, macros)).findings if finding.slip}
    found = missed = elsewhere = 0
    for kind, text, lines in planted(path, report):
        copy = folder / path.name
        copy.write_bytes(text.encode())
        findings = walk(*read_chapters(copy, macros)).findings
        flagged = {finding.span.line for finding in findings if finding.slip} - before
        elsewhere += len(flagged.difference(lines))
        held = sum(bool(f.claim) for f in findings if f.span.line == lines[0])
        if flagged.intersection(lines):
            found += 1
        elif held < sum(r.claim.span.line == lines[0] for r in report):
            missed += 1
            print(f"missed: {path.name}:{lines[0]}: {kind}", file=sys.stderr)
        else:
            print(f"still holds: {path.name}:{lines[0]}: {kind}", file=sys.stderr)
    return found, missed, elsewhere


def main():
    published = sorted((ROOT.parent / "shared/notes").glob("*/**/*.*"))
    known = [path for path in (*sorted(FIXTURES.iterdir()), *published) if "math" not in path.parent.name]
    paths = list(map(Path, sys.argv[1:])) or [
        path for path in known if path.suffix.lower() in SUFFIXES and path.stem != "macros"
    ]
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            scores.append(score_slips(path, check_notes(path, macros_of(path)), Path(folder)))
            print(path.name, *scores[-1], file=sys.stderr)
    print("| Chapters | Slips found | Missed | Blamed on another line |\n|---|---|---|---|")
    print(f"| {len(paths)} | {' | '.join(str(sum(column)) for column in zip(*scores, strict=True))} |")


if __name__ == "__main__":
    main()
