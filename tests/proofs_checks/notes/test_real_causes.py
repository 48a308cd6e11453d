"""Small cases of what goes wrong on real books: right lines that look wrong, and slips that hide."""

from pathlib import Path

import pytest

from proofs_checks.notes import check_notes

CASES = Path(__file__).resolve().parents[2] / "fixtures/faults"
HOLDING = ("proved", "conditional")
SLIPS = {
    "block-gram-mean-for-vector.md": {12},
    "chain-of-laws-lost-factor.md": {25},
    "false-identities-as-assumptions.md": {3, 4, 5},
    "gradient-inside-expectation.tex": {5},
    "lost-matrix-factor.md": {9},
    "mean-of-product-with-correlation.md": {6},
    "mgf-argument-transpose.md": {12},
    "norm-without-square.tex": {4},
    "normal-equation-lost-count.md": {11},
    "prime-as-a-name.md": {12},
    "result-read-as-definition.md": {6},
    "score-sign-and-factor.md": {10},
    "shape-restated-in-words.md": {8},
    "stray-transpose-in-chain.md": {9},
    "trace-identity-equal-to-zero.md": {10},
    "zero-of-wrong-length-with-dots.md": {6},
}
TRUE = {
    "gradient.md": {5, 6},
    "index-sums.md": {4, 5},
    "log-likelihood.md": {4, 5},
    "plain-tex.tex": {4, 5, 6},
    "variance-read-as-law.md": {5},
}


def alarms(report):
    flagged = {result.claim.span.line for result in report if not result.passes()}
    return flagged | {query.line for query in report.queries}


def holding(report):
    return {result.claim.span.line for result in report if result.verdict in HOLDING}


@pytest.mark.parametrize("path", sorted((CASES / "false-alarms").iterdir()), ids=lambda path: path.name)
def test_a_right_line_raises_no_alarm(path):
    assert alarms(check_notes(path)) == ({10} if path.name == "knock-on.md" else set())


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_flagged_or_queried(name):
    assert SLIPS[name] <= alarms(check_notes(CASES / "missed" / name))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_line_holds(name):
    assert holding(check_notes(CASES / "missed" / name)) == TRUE[name]


def labelled():
    for line in (CASES / "labelled-notes.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split(maxsplit=1)


@pytest.mark.parametrize(("label", "text"), list(labelled()))
def test_the_last_line_of_a_note_gets_its_label(tmp_path, label, text):
    path = tmp_path / "notes.md"
    path.write_text(text.replace(" // ", "\n"), encoding="utf-8")
    report, last = check_notes(path), text.count(" // ") + 1
    flagged = {result.claim.span.line for result in report if not result.passes()}
    found = "slip" if last in flagged else "query" if last in alarms(report) else ""
    assert (found or ("holds" if last in holding(report) else "nothing")) == label
    assert alarms(report) <= {last}
