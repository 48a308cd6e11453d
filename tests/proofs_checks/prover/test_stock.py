import pytest

from proofs_checks.kernel import verify
from proofs_checks.prover import restock
from proofs_checks.prover.stock import CLASSICS, PROOFS, STATEMENTS, stock_lemma
from theory import load

LEMMAS = [*load(STATEMENTS).claims, *load(CLASSICS).claims]


@pytest.mark.parametrize("claim", LEMMAS, ids=lambda claim: claim.name)
def test_each_stock_lemma_has_a_proof_that_the_kernel_accepts(claim):
    *uses, entry = stock_lemma(claim.name).entries
    assert verify(claim, {"lemmas": uses, "links": entry["links"]}).conditions == ()


def test_the_saved_proofs_are_up_to_date():
    assert "".join(restock.lines()) == PROOFS.read_text("utf-8")
