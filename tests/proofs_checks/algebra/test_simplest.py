import pytest

from proofs_checks import Verdict
from proofs_checks.algebra.simplest import simplest
from theory import parse
from theory.language import show

REGRESSION = """
let X : n x p, full column rank
let beta : p x 1
let sigma : scalar, positive
let Y : n x 1, random, mean X beta, cov sigma^2 I
define S = X' X
define H = X S^-1 X'
define b = S^-1 X' Y
"""
SQUARES = "let A, B : n x n"
CASES = [
    (REGRESSION, "Cov[b]", "sigma^2 S^-1"),
    (REGRESSION, "E[b]", "beta"),
    (REGRESSION, "H H H'", "H"),
    (REGRESSION, "(I - H) X", "0"),
    (REGRESSION, "X (X' X)^-1 X' Y", "H Y"),
    (REGRESSION, "tr(I - H)", "n - p"),
    (REGRESSION, "Cov[Y - X b]", "sigma^2 (I - H)"),
    (SQUARES, "(A + B)^2 - A B - B A - B^2", "A^2"),
    (SQUARES, "(A + B) (A + B)^-1 A", "A"),
    (SQUARES, "A A^+ A B'", "A B'"),
    (SQUARES, "A B - B A", "A B - B A"),
    (f"{SQUARES}\nassume A B = B A", "A B A - A A B", "0"),
    ("let P : n x n, orthogonal\nlet A : n x n", "tr(P' A P)", "tr(A)"),
]


def simplified(scope, text, premise=""):
    claim = parse(f"{scope}\nclaim {premise}{text} = {text}").claims[0]
    link = claim.statement.links[0]
    return show(simplest(link.conclusions[0].left, claim.scope, link.premises))


@pytest.mark.parametrize(("scope", "text", "expected"), CASES)
def test_the_simplest_form_is_in_the_users_names_and_is_proved(result_of, scope, text, expected):
    assert simplified(scope, text) == expected
    assert result_of(scope, f"claim {text} = {expected}").verdict in (Verdict.PROVED, Verdict.CONDITIONAL)


def test_a_premise_is_used():
    assert simplified(SQUARES, "A A A B", "A is idempotent => ") == "A B"


def test_a_term_too_large_to_multiply_out_is_left_as_it_is():
    assert simplified(SQUARES, "(A + B + A' + B')^12") == "(A + B + A' + B')^12"
