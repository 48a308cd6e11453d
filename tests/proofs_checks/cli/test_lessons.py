"""`loewner explain` and `loewner report`."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_checks import Result, Verdict
from proofs_checks.reports.outline import upshot
from theory import parse
from theory.language import Statement, show

FILES = {
    "a.claims": """let X : n x p, full column rank
define H = X (X'X)^-1 X'
claim hat_100%: H H = H
claim chain: H X = X (X'X)^-1 X'X = 2 X
claim root: norm(H) <= 1
claim shapes: X X = X
let beta : p x 1
let sigma, k : scalar, positive
let y : n x 1, random, mean X beta, cov sigma^2 I
define ridge(k) = (X'X + k I)^-1 X'y
claim risk: k beta'beta <= 2 sigma^2 => MSEM[ridge(k), beta] <= MSEM[ridge(0), beta]
find bias: Bias[ridge(k), beta]
"""
}


def test_a_true_claim_is_explained_with_its_proof_an_example_and_its_hypotheses(loewner):
    outcome = loewner("explain", "hat_100%", "a.claims", files=FILES)
    lines = outcome.stdout.splitlines()
    assert outcome.exit_code == 0 and lines[0] == "a.claims:3: proved: hat_100%"
    assert {"  define H = X (X' X)^-1 X'", "Proof", "Worked example", "Why each hypothesis is there"} < set(
        lines
    )
    assert "Without assuming that `X is full column rank`, the claim may be undefined." in outcome.stdout


def test_with_no_name_every_claim_of_the_file_is_explained(loewner):
    files = {"a.claims": "let A : n x n\nclaim gram: (A'A)' = A'A\nclaim turned: A = A'\n"}
    text = loewner("explain", "a.claims", files=files).stdout
    assert text.index("proved: gram") < text.index("Proof") < text.index("turned")
    assert loewner("explain", "a.claims", "--latex", files=files).stdout.count(r"\begingroup") == 2


def test_a_false_chain_is_explained_at_its_first_broken_step(loewner):
    assert "Step 2 is the first found to fail" in loewner("explain", "chain", "a.claims", files=FILES).stdout


def test_with_no_file_the_name_is_one_of_the_lectures(loewner):
    assert "X'X cancels its inverse" in loewner("explain", "ols_mean").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "chian", "a.claims"], "did you mean `chain`?"),
        (["explain", "b.claims"], "b.claims"),
        (["explain", "a.claims", "chain"], "the name of the claim comes first"),
        (["report", "a.claims", "-o", "a.claims"], "is an input file"),
        (["report", "a.claims", "-o", "."], "not an ordinary file"),
    ],
)
def test_a_wrong_call_gets_one_line(loewner, arguments, message):
    outcome = loewner(*arguments, files=FILES)
    assert outcome.exit_code == 2 and message in outcome.stderr and outcome.stderr.count("\n") == 1


def test_a_report_of_nothing_leaves_the_old_page(loewner):
    page = '<body class="loewner">\nas before'
    outcome = loewner("report", "a.claims", "-o", "a.html", files={"a.claims": "", "a.html": page})
    assert outcome.exit_code == 1 and Path("a.html").read_text() == page


def test_latex_escapes_names_and_compiles(loewner):
    names = ("hat_100%", "chain", "root", "shapes", "risk", "bias")
    body = "\n".join(loewner("explain", name, "a.claims", "--latex", files=FILES).stdout for name in names)
    assert r"hat\_100\%" in body and r"\begin{align*}" in body and body.isascii()
    assert r"(X^{\prime} X + k I)^{- 1} \beta \]" in body  # the answer
    assert not any(raw in body for raw in ("textasciicircum", "sigma^2", "X'"))
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    start = r"\documentclass{article}\usepackage{amsmath, amssymb}\begin{document}"
    Path("a.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-draftmode", "a.tex"], capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("derivation", "ends"),
    [
        ("a = b = c", "a = c"),
        ("a = b <= c", "a <= c"),
        ("a >= b > c", "a > c"),
        ("a <= b >= c", None),
        ("a != b != c", None),
        ("a = b and c = a", None),
        ("a = b <=> b = c <=> c = a", "a = b <=> c = a"),
        ("a = b <=> b = c => c = a", "a = b => c = a"),
    ],
)
def test_a_derivation_is_headed_by_its_ends_only_where_they_follow(derivation, ends):
    (claim,) = parse(f"let a, b, c : scalar\nclaim {derivation}\n").claims
    parts = tuple(tuple(replace(fact, reason="why") for fact in part) for part in claim.raw.parts)
    claim = replace(claim, raw=Statement(parts, claim.raw.arrows))
    assert show(upshot(Result(claim, Verdict.PROVED))) == (ends or derivation)
    assert show(upshot(Result(claim, Verdict.REFUTED))) == derivation
