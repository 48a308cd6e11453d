"""Claims with derivatives and logarithms, from the verdict to the repair and the lesson."""

import pytest

from proofs_checks import check
from proofs_checks.engine.checking import check_claim
from proofs_checks.lessons.proofs import proof
from proofs_checks.repairs.search import repairs
from theory import parse


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("x = a => grad(x'a, x) = 2 a", "refuted"),  # a hypothesis holds at the point only
        ("grad(a' S x, S) = grad(x' S a, S)", "refuted"),  # every entry of a symmetric matrix is free
        ("grad(det(S), S) = det(S) S^+", "refuted"),
        ("t diff(sqrt(t^2), t) = abs(t)", "conditional"),
        ("diff((S + t a x')^n, t) = diff((S + t a x')^n, t) + 0 S", "tested"),
        ("diff(log(t^2 + 1), t) = 2 t / (1 + t^2)", "proved"),
    ],
)
def test_the_traps_of_a_derivative(claim, verdict):
    text = f"let x, a : n x 1\nlet S : n x n, symmetric\nlet t : scalar\nclaim {claim}"
    assert [result.verdict for result in check(parse(text), repairs=False, jobs=1)] == [verdict]


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("grad(norm(A x - a)^2, x) = A' (A x - a)", "grad(norm(A x - a)^2, x) = 2 A' (A x - a)"),
        ("grad(x' A a, A) = a x'", "grad(x' A a, A) = x a'"),
        ("grad(a' A x, x) = A a", "grad(a' A x, x) = A' a"),
        ("sqrt(det(A A')) = det(A)", "det(A A')^(1/2) = abs(det(A))"),
    ],
)
def test_a_slip_is_mended(slip, mended):
    [claim] = parse(f"let x, a : n x 1\nlet A : n x n\nclaim {slip}").claims
    assert mended in [repair.text for repair in repairs(check_claim(claim))]


def test_a_lesson_names_the_rules_of_differentiation():
    model = parse("let S : n x n, positive definite\nclaim c: grad(log(det(S)) + tr(S^-1), S) = S^-1 - S^-2")
    [derivation] = proof(check_claim(model.claims[0])).derivations
    assert derivation.steps.facts[0].reason == "by Jacobi's formula and the rule for an inverse"
    text = " ".join(passage for passage in derivation.passages if isinstance(passage, str))
    assert "its logarithm by tr(A^-1 D)" in text and "-A^-1 D A^-1" in text
