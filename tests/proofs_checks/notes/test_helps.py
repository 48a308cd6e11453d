"""Each construct of the claim language works in the comments of notes, or is refused by name."""

import pytest

from proofs_checks.notes import check_notes

HEAD = "Let $A$ be an $n \\times n$ matrix and $x$ an $n \\times 1$ vector.\n"


def report_of(tmp_path, comments, display="x'Ax = x'A'x"):
    helps = "".join(f"<!-- loewner: {comment} -->\n" for comment in comments)
    (tmp_path / "notes.md").write_text(f"{HEAD}{helps}$${display}$$")
    return check_notes(tmp_path / "notes.md")


@pytest.mark.parametrize(
    "comment",
    [
        "claim grad(x'A x, x) = (A + A')x",
        "claim A ginv(A) A = A",
        "claim A[1, 2] = A'[2, 1]",
        "let d : scalar, 0 < d < 1; claim d^2 < d",
        "let y ~ N(0, I(n)); claim E[y'y] = n",
    ],
)
def test_a_construct_that_works(tmp_path, comment):
    assert [result.verdict for result in report_of(tmp_path, [comment])] == ["proved", "proved"]


@pytest.mark.parametrize(
    "comment",
    [
        "let i : index of n",
        "define f(z) = z'A z",
        "let Y : n x p, random, mean 0, row cov I",
        "assume x in col(A)",
        "assume (for all x: A x = 0)",
        "claim x'x ~ chi2(n)",
        "claim sum(i, A[i, i]) = tr(A)",
        "let u, v : n x 1, random, mean 0, cov I; assume independent(u, v)",
        "let u, v : n x 1, random, mean 0, cov I; claim E[u | v] = 0",
        'include "other.claims"',
    ],
)
def test_a_construct_that_is_refused(tmp_path, comment):
    report = report_of(tmp_path, [comment])
    problems = [*report.problems, *(result.claim.problem for result in report if result.claim.problem)]
    assert ["cannot hold" in problem.message for problem in problems] == [True]
    assert not report.passes()


@pytest.mark.parametrize("order", [1, -1])
def test_a_random_mean_is_not_taken_as_fixed(tmp_path, order):
    laws = ["let u ~ N(0, I(n))", "let v : n x 1, random, mean u, cov I"]
    report = report_of(tmp_path, laws[::order], "Var(2v) = 4I")
    assert not any(result.passes() for result in report)
