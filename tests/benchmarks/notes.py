"""Scores and times the checking of notes: python tests/benchmarks/notes.py [FILE...]

With no files it takes the fixtures, the published chapters beside the checkout if they are there, and a
made-up book. Each file is checked as it is, and then with one slip at a time planted in a link that held.
"""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

from proofs_checks.engine.results import Verdict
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


def book(folder, chapters=100):
    """About 300 pages: the regression fixture over and over, with another X so that claims differ."""
    head, _, body = (FIXTURES / "regression.tex").read_text().partition("\\begin{document}")
    body = body.replace("\\end{document}", "The text goes on in plain words for a while. " * 150)
    text = head + "".join(f"\\renewcommand{{\\X}}{{\\mat X_{{{i}}}}}\n{body}" for i in range(chapters))
    (folder / "book.tex").write_text(text)
    return folder / "book.tex"


def main():
    print(
        "| Notes | Proved | Conditional | Tested | Flagged | Skipped | CPU s | Slips: found, missed, stray |"
    )
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [Path(argument) for argument in sys.argv[1:]]
        if not paths:
            published = [
                path
                for path in sorted((ROOT.parent / "shared/notes").glob("*/**/*.*"))
                if "math" not in path.parent.name
            ]
            paths = [
                p
                for p in (*sorted(FIXTURES.iterdir()), *published)
                if p.suffix.lower() in SUFFIXES and p.stem != "macros"
            ]
            paths.append(book(folder))
        for path in paths:
            start = time.process_time()
            report = check_notes(path, macros_of(path))
            seconds, counts = time.process_time() - start, report.counts
            slips = ", ".join(map(str, score_slips(path, report, folder))) if path.parent != folder else "-"
            flagged = counts[Verdict.REFUTED] + counts[Verdict.ILL_FORMED]
            cells = (counts[Verdict.PROVED], counts[Verdict.CONDITIONAL], counts[Verdict.TESTED], flagged)
            row = (path.name, *cells, len(report.skipped), f"{seconds:.1f}", slips)
            print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
