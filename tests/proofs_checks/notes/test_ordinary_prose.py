"""Markup and ordinary English put nothing in doubt."""

import pytest

from proofs_checks.notes import check_notes

HAT = r"Define $H = X (X'X)^{-1} X'$. "


def last_verdict(tmp_path, text):
    path = tmp_path / "notes.Rmd"
    path.write_text(text, encoding="utf-8")
    return [result.verdict for result in check_notes(path) if result.claim.span.line == text.count("\n") + 1]


@pytest.mark.parametrize(
    ("prose", "line"),
    [
        (HAT + r"Using the definition of $H$ in Equation \@ref(eq:hat-def), we see that", "H H = H"),
        (HAT + "Using the definition of $H$ in @eq-smoother [@seber2003], we see that", "H H = H"),
        (HAT + "Under the assumptions summarized in Section 2,", "H H = H"),
        (HAT + "Assume that $X$ has full rank ($n > p$ and no column is a sum of others).", "H H = H"),
        ("The random variable $Y$ is a lifetime.", "(Y + 1)^2 = Y^2 + 2 Y + 1"),
        (r"A coin shows heads with probability $\theta$.", r"\theta (1 - \theta) = \theta - \theta^2"),
        (
            "Let $y$ be a random vector. The table is a handy list of all the variances.",
            r"\mathrm{Var}(2 y) = 4 \mathrm{Var}(y)",
        ),
        ("We get", r"2 \mathtt{body\_mass} + 3 \mathtt{body\_mass} = 5 \mathtt{body\_mass}"),
    ],
)
def test_a_true_line_holds(tmp_path, prose, line):
    assert last_verdict(tmp_path, f"{prose}\n$${line}$$") in (["proved"], ["conditional"])


@pytest.mark.parametrize(
    ("prose", "line"),
    [
        ("We get", r"\mathtt{body\_mass} - \mathtt{body\_length} = 0"),
        ("The rotation valued random variables $R$ and $S$ are given.", "R S R = R^2 S"),
        ("Let $A$ be symmetric. Now $A$ is tilted (i.e., $A$ is not symmetric).", "A' = A"),
    ],
)
def test_a_false_line_does_not(tmp_path, prose, line):
    assert {"proved", "conditional"}.isdisjoint(last_verdict(tmp_path, f"{prose}\n$${line}$$"))


def test_a_clash_that_takes_two_edits_to_mend_is_flagged(tmp_path):
    shapes = r"Let $X$ be an $n \times p$ matrix and $y$ an $n \times 1$ random vector. We know that"
    assert last_verdict(tmp_path, shapes + "\n" + r"$$\mathrm{Var}(y X) = \sigma^2 I$$") == ["ill-formed"]
