"""Students' mistakes get the value, or the condition, that was meant."""

from pathlib import Path

import pytest

from proofs_checks import Verdict
from proofs_checks.engine.checking import check_claim
from proofs_checks.repairs.course_rules import PATH
from proofs_checks.repairs.offers import rechecked
from proofs_checks.repairs.search import repaired, repairs
from theory import load

MISTAKES = Path(__file__).parents[2] / "claims" / "course" / "mistakes.claims"
MORE = MISTAKES.with_name("more-mistakes.claims")
CLAIMS = {claim.name: claim for path in (MISTAKES, MORE) for claim in load(path).claims}
MEANT = {
    "f1": "E[e' e / n] = sigma^2 (1 - p / n)",
    "f2": "Cov[e] = sigma^2 (I - H)",
    "f3": "Cov[ridge] = sigma^2 (X' X + k I)^-1 X' X (X' X + k I)^-1",
    "f4": "beta' ((X' X)^-1 + 2 I / k)^-1 beta <= sigma^2",
    "f5": "Var[y0 - x0' b] = sigma^2 (1 + x0' (X' X)^-1 x0)",
    "f6": "Cov[b] = (X' X)^-1 X' V X (X' X)^-1",
    "f7": "E[z' A z] = tr(A Sigma) + mu' A mu",
    "f8": "Var[z' A z] = 2 tr(A Sigma A Sigma) + 4 mu' A Sigma A mu",
    "f9": "[zeros(q, p), I(q)] b = (X2' M1 X2)^-1 X2' M1 y",
    "trace_of_residual_maker": "tr(M) = n - p",
    "variance_estimate_law": "(n - p) s2 / sigma^2 ~ chi2(n - p)",
    "determinant_lemma": "det(A + u v') = det(A) (1 + v' A^-1 u)",
    "block_determinant": "det([A, U; V, G]) = det(A) det(G - V A^-1 U)",
    "mean_of_product": "E[u' w] = E[u]' E[w] + tr(C)",
    "independent_forms": "A V B' = 0",
    "craig": "A B = 0",
    "gauss_markov": "L X = I",
    "null_hypothesis": "beta2 = 0 => y' M1 y / sigma^2 ~ chi2(n - p)",
    "gls_orthogonality": "X' V^-1 e = 0",
    "reml_reflexive": "P V P = P",
    "shrinkage_solution": "grad(norm(x - mu)^2 + lam mu' mu, mu) = 0 <=> mu = x / (1 + lam)",
}


@pytest.mark.parametrize("name", MEANT)
def test_what_was_meant_comes_first(name):
    assert repairs(check_claim(CLAIMS[name]))[0].text == MEANT[name]


@pytest.mark.parametrize("name", ["f2", "f5"])
def test_no_repair_speaks_of_another_random_vector(name):
    assert [repair.text for repair in repairs(check_claim(CLAIMS[name]))] == [MEANT[name]]


def test_notes_get_only_small_changes():
    assert MEANT["f6"] not in [x.repair.text for x in repaired(check_claim(CLAIMS["f6"]), deriving=False)]


def test_the_rules_of_a_course_are_true():
    assert {check_claim(claim).verdict for claim in load(PATH).claims} == {Verdict.PROVED}


MODEL = """
let X : n x p, full column rank
let V : n x n, positive definite
let A, B : n x n
let beta, a : p x 1
let sigma, k : scalar, positive
let j : index of p
let y ~ N(X beta, sigma^2 I)
let z ~ N(X beta, V)
assume n > p
define b = (X'X)^-1 X'y
define H = X (X'X)^-1 X'
define e = y - X b
define s2 = e'e / (n - p)
define ridge = (X'X + k I)^-1 X'y
define ols = (X'X)^-1 X'z
define gls = (X'V^-1 X)^-1 X'V^-1 z
"""
STUDENT = "(b[j] - beta[j]) / (s2 (X' X)^-1[j, j])^(1/2) ~ t(n - p)"


@pytest.mark.parametrize(
    ("mistake", "meant"),
    [
        ("Cov[A z] = A'V A", "Cov[A z] = A V A'"),
        ("E[b'b] = beta'beta", "E[b' b] = beta' beta + sigma^2 tr((X' X)^-1)"),
        ("Cov[V^-1 z] = I", "Cov[V^(-1/2) z] = I"),
        ("Cov[(X'V X)^-1 X'V z] <= Cov[ols]", "Cov[(X' V^-1 X)^-1 X' V^-1 z] <= Cov[ols]"),
        ("X'(z - X gls) = 0", "X' V^-1 (z - X gls) = 0"),
        ("Cov[gls] = Cov[ols]", "Cov[gls] <= Cov[ols]"),
        ("tr(X (X'X + k I)^-1 X') = p", "tr(X (X' X + k I)^-1 X') = p - k tr((X' X + k I)^-1)"),
        ("(A + B)^2 = A^2 + 2 A B + B^2", "(A + B)^2 = A^2 + A B + B A + B^2"),
        ("ridge = (X'X + k I)^-1 b", "ridge = (X' X + k I)^-1 X' X b"),
        ("H e = e", "H e = 0"),
        ("Var[e'e] = 2 (n - p) sigma^2", "Var[e' e] = 2 (n - p) sigma^4"),
        ("tr(A B) = tr(A) tr(B)", "tr(A B) = tr(B A)"),
        ("H = X'(X X')^-1 X", "H = X (X' X)^-1 X'"),
        ("(b[j] - beta[j]) / sqrt(s2 / (X'X)[j, j]) ~ t(n - p)", STUDENT),
        ("b[j] / sqrt(s2 (X'X)^-1[j, j]) ~ t(n - p)", STUDENT),
        ("(b[j] - beta[j]) / sqrt(s2 (X'X)^-1[j, j]) ~ N(0, 1)", STUDENT),
    ],
)
def test_a_repair_keeps_to_the_point(result_of, mistake, meant):
    assert repairs(result_of(MODEL, f"claim {mistake}"))[0].text == meant


@pytest.mark.parametrize("mistake", ["Cov[A z] <= Cov[B z]", "tr(A B) = tr(A) tr(B)"])
def test_no_repair_assumes_the_claim_or_makes_a_matrix_a_scalar(result_of, mistake):
    offered = {repair.text for repair in repairs(result_of(MODEL, f"claim {mistake}"))}
    assert not offered & {"A V A' <= B V B'", "tr(A k) = tr(A) tr(k)", "tr(k B) = tr(k) tr(B)"}


def test_a_premise_about_indices_is_not_replaced_by_the_conclusion(result_of):
    result = result_of(MODEL, "let i, l : index of n", "claim i != l => Cov[e[i], e[l]] = 0")
    assert [repair.text for repair in repairs(result)] == ["i != l => Cov[e[i], e[l]] = -sigma^2 H[i, l]"]


NESTED = """
let X1 : n x p
let X2 : n x q
let beta : p x 1
let y ~ N(X1 beta, I)
define X = [X1, X2]
assume X is full column rank and n > p + q
define H = X (X'X)^-1 X'
define H1 = X1 (X1'X1)^-1 X1'
"""


def test_no_form_is_made_independent_by_making_it_zero(result_of):
    found = repairs(result_of(NESTED, "claim independent(y'(I - H1) y, y'(I - H) y)"))
    assert found and all(repair.text.endswith(", y' (I - H) y)") for repair in found)


def test_an_f_gets_its_mean_squares(result_of):
    found = repairs(result_of(NESTED, "claim y'(H - H1) y / (y'(I - H) y) ~ F(q, n - p - q)"))
    assert found[0].text == "y' (H - H1) y / q / (y' (I - H) y / (n - p - q)) ~ F(q, n - p - q)"


PARTITIONED = """
let A, B : p x p, positive definite
let D : q x q, positive definite
let C : p x q
define S = [A, C; C', D]
assume S is positive definite
"""


@pytest.mark.parametrize(
    ("left", "mistake", "meant"),
    [
        ("S^-1[1:p, 1:p]", "A^-1", "(A - C D^-1 C')^-1"),
        ("S^-1[p+1:p+q, p+1:p+q]", "D^-1", "(D - C' A^-1 C)^-1"),
        ("(A + B)^-1", "A^-1 + B^-1", "A^-1 (A^-1 + B^-1)^-1 B^-1"),
    ],
)
def test_an_inverse_taken_part_by_part_gets_its_rule(result_of, left, mistake, meant):
    [repair] = repairs(result_of(PARTITIONED, f"claim {left} = {mistake}"))
    assert repair.text.endswith(f" = {meant}")


@pytest.mark.parametrize(
    ("declared", "mistake", "meant"),
    [
        ("let A, B : n x n", "(A + B) B = B A + B B", "(A + B) B = A B + B B"),
        ("let P : n x n, projector", "(I - 2 P)^2 = I - 2 P", "(I - 2 P)^2 = I"),
        ("let A : n x n\nlet t : scalar", "(t A)^2 = t A^2", "(t A)^2 = t^2 A^2"),
        ("let P, Q : n x n, projector", "P + Q - P Q is projector", "P Q = Q P"),
        ("let A, B : n x n, projector\nlet z ~ N(0, I(n))", "independent(z'A z, z'B z)", "A B = 0"),
        (
            "let V, W : p x p, positive definite\nlet x ~ N(0, V + W)",
            "x'(V - W) x ~ chi2(p)",
            "x' (V + W)^-1 x ~ chi2(p)",
        ),
    ],
)
def test_a_misremembered_rule_is_put_right(result_of, declared, mistake, meant):
    assert repairs(result_of(declared, f"claim {mistake}"))[0].text == meant


def test_a_slip_in_a_define_is_mended_there(result_of):
    result = result_of("let X : n x p, full column rank", "define G = X (X'X) X'", "claim G G = G")
    [mended, *_] = repaired(result)
    assert mended.repair.definition == "G = X (X' X)^-1 X'"
    assert rechecked(result.claim, [mended.to_json()]) == (mended.repair,)
    assert rechecked(result.claim, [mended.to_json() | {"definition": "G = X X'"}]) is None


def test_a_slice_that_is_the_whole_says_nothing(result_of):
    found = repaired(result_of(PARTITIONED, "claim S^-1[1:p, 1:p] = A^-1"), deriving=False)
    assert "A^-1[1:p, 1:p] = A^-1" not in [mended.repair.text for mended in found]
