import subprocess
import sys

import pytest

from proofs_checks import Verdict, check
from proofs_checks.repairs import search
from proofs_checks.repairs.search import repairs
from theory import parse

INTENDED = {
    "slip_ols_split": "b = (P1 L1^-1 P1' + P2 L2^-1 P2') X' Y",
    "slip_beta_without_hat": "b = (X' X)^-1 X' Y",
    "slip_cov_transpose": "Cov[bq] = sigma^2 P1 L1^-1 P1'",
    "slip_msem_argument": "MSEM[bq, beta] = sigma^2 P1 L1^-1 P1' + P2 P2' beta beta' (P2 P2')",
    "slip_gls_mean_zero": "E[b1] = beta",
    "slip_weight_transpose": "W1 = X1' S1^-1 X1",
    "slip_weights_sum": "W^-1 W1 + W^-1 W2 = I",
    "slip_always_rank_one": "P2' beta is nonzero",
    "greg_without_intercept": "X X^+ ones(n) = ones(n)",
}
SQUARES = "let A, B : n x n"
CASES = [
    (f"{SQUARES}, invertible", "(A B)^-1 = A^-1 B^-1", "edit", "(A B)^-1 = B^-1 A^-1"),
    (f"{SQUARES}, positive definite", "A <= B => A^-1 <= B^-1", "edit", "A <= B => A^-1 >= B^-1"),
    (f"{SQUARES}, positive semidefinite", "A <= B => A^2 <= B^2", "assume", "A B = B A"),
    (f"{SQUARES}, symmetric", "A B is symmetric", "assume", "A B = B A"),
    ("let A : n x n, invertible\nlet c : scalar", "c A is invertible", "assume", "c is nonzero"),
    ("let X : m x n\nlet B, C : n x k", "X B = X C => B = C", "assume", "X is full column rank"),
    ("let X : n x p, full column rank", "X^+ = (X X')^-1 X'", "edit", "X^+ = (X' X)^-1 X'"),
    ("let A : n x n\nlet k : scalar", "tr(A + k) = tr(A) + n k", "edit", "tr(A + k I) = tr(A) + n k"),
    ("let A1 : n x n", "tr(A1') = tr(A2)", "edit", "tr(A1') = tr(A1)"),
]


@pytest.mark.parametrize("name", INTENDED)
def test_a_slip_of_the_lectures_gets_the_intended_repair_first(lecture_claims, name):
    assert repairs(lecture_claims[name])[0].text == INTENDED[name]


@pytest.mark.parametrize(("scope", "claim", "kind", "text"), CASES)
def test_each_repair_outright_proof_as_printed_and_the_usual_one_is_first(
    result_of, scope, claim, kind, text
):
    found = repairs(result_of(scope, f"claim {claim}"))
    assert (found[0].kind, found[0].text) == (kind, text)
    for repair in found:
        lines = (
            [f"claim {repair.text}"] if repair.kind == "edit" else [f"assume {repair.text}", f"claim {claim}"]
        )
        assert result_of(scope, *lines).verdict == Verdict.PROVED


@pytest.mark.parametrize(
    ("scope", "claim", "empty"),
    [
        (SQUARES, "A B - B A = 0", {"A B = B A", "A B - A B = 0", "B A - B A = 0"}),
        (SQUARES, "A = B", {"A = A", "B = B"}),
        (SQUARES, "A is invertible", {"A is invertible", "A is positive definite", "I is invertible"}),
        ("let A : m x n\nlet B : n x m", "A B = I => B A = I", {"A B = I => A B = I", "B A = I => B A = I"}),
        (f"{SQUARES}, positive definite", "A <= B", {"-A <= B", "A <= A", "A <= B", "A <= B + A"}),
    ],
)
def test_a_repair_that_says_nothing_is_not_offered(result_of, scope, claim, empty):
    result = result_of(scope, f"claim {claim}")
    assert result.verdict == Verdict.REFUTED
    assert not empty & {repair.text for repair in repairs(result)}


def test_repairs_are_the_same_each_time(lecture_claims):
    assert repairs(lecture_claims["weights_symmetric"]) == repairs(lecture_claims["weights_symmetric"]) != ()


@pytest.mark.parametrize("lines", [["claim A = A"], ["claim A = = A"], ["assume A = Z", "claim A' = A"]])
def test_a_true_unreadable_or_barred_claim_gets_none(result_of, lines):
    assert repairs(result_of(SQUARES, *lines)) == ()


def test_importing_the_package_loads_nothing_else():
    code = "import sys, proofs_checks.lessons; print(any(x in sys.modules for x in ('flint', 'theory')))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_no_proof_is_tried_of_an_order_that_holds_at_whole_numbers_only(lecture_claims, monkeypatch):
    outcomes, outright_proof = [], search.outright_proof
    monkeypatch.setattr(
        search, "outright_proof", lambda *args: outcomes.append(outright_proof(*args)) or outcomes[-1]
    )
    (repair,) = repairs(lecture_claims["pc_sufficient_not_necessary"])
    assert repair.text == "lam norm(P2' beta)^2 <= sigma^2 => MSEM[bq, beta] <= MSEM[b, beta]"
    assert len(outcomes) == 1


def test_an_inverse_left_off_some_factors_of_a_product_is_put_back():
    model = parse("""
    let X : n x p, full column rank
    let sigma : scalar, positive
    let Y : n x 1, random, mean 0, cov sigma^2 I
    define b = (X'X)^-1 X'Y
    claim cov: Cov[b] = sigma^2 X'X
    """)
    assert check(model)["cov"].repairs[0].text == "Cov[b] = sigma^2 (X' X)^-1"


def test_a_converse_whose_telling_instances_are_rare_is_found(result_of):
    assert repairs(result_of("let A : n x n", "claim A^3 = 0 => A^2 = 0"))[0].text == "A^2 = 0 => A^3 = 0"
