"""Students' mistakes get the value, or the condition, that was meant."""

from pathlib import Path

import pytest

from proofs_checks import Verdict
from proofs_checks.engine.checking import check_claim
from proofs_checks.repairs.course_rules import PATH
from proofs_checks.repairs.search import repaired, repairs
from theory import load

MISTAKES = Path(__file__).parents[2] / "claims" / "course" / "mistakes.claims"
MORE = MISTAKES.with_name("more-mistakes.claims")
CLAIMS = {claim.name: claim for path in (MISTAKES, MORE) for claim in load(path).claims}
MEANT = {
    "f1": "E[e' e / n] = sigma^2 (1 - p / n)",
    "f2": "Cov[e] = sigma^2 (I - H)",
    "f3": "Cov[ridge] = sigma^2 X' X (X' X + k I)^-2",
    "f4": "beta' ((X' X)^-1 + 2 I / k)^-1 beta <= sigma^2",
    "f5": "Var[y0 - x0' b] = sigma^2 (1 + x0' (X' X)^-1 x0)",
    "f6": "Cov[b] = (X' X)^-1 X' V X (X' X)^-1",
    "f7": "E[z' A z] = mu' A mu + tr(Sigma A)",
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
