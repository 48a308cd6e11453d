"""Students' mistakes get the value, or the condition, that was meant."""

from pathlib import Path

import pytest

from proofs_checks.engine.checking import check_claim
from proofs_checks.repairs.search import repaired, repairs
from theory import load

MISTAKES = Path(__file__).parents[2] / "claims" / "course" / "mistakes.claims"
CLAIMS = {claim.name: claim for claim in load(MISTAKES).claims}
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
}


@pytest.mark.parametrize("name", MEANT)
def test_what_was_meant_comes_first(name):
    assert repairs(check_claim(CLAIMS[name]))[0].text == MEANT[name]


@pytest.mark.parametrize("name", ["f2", "f5"])
def test_no_repair_speaks_of_another_random_vector(name):
    assert [repair.text for repair in repairs(check_claim(CLAIMS[name]))] == [MEANT[name]]


def test_notes_get_only_small_changes():
    assert MEANT["f6"] not in [x.repair.text for x in repaired(check_claim(CLAIMS["f6"]), deriving=False)]
