import pytest

from proofs_checks.kernel import verify
from proofs_checks.prover import restock
from proofs_checks.prover.stock import CLASSICS, PROOFS, STATEMENTS, stock_lemma
from proofs_checks.prover.triggers import read_triggers, typed_patterns
from theory import load
from theory.language import subterms

LEMMAS = [*load(STATEMENTS).claims, *load(CLASSICS).claims]


@pytest.mark.parametrize("claim", LEMMAS, ids=lambda claim: claim.name)
def test_each_stock_lemma_has_a_proof_that_the_kernel_accepts(claim):
    *uses, entry = stock_lemma(claim.name).entries
    assert verify(claim, {"lemmas": uses, "links": entry["links"]}).conditions == ()


def test_the_saved_proofs_are_up_to_date():
    assert "".join(restock.lines()) == PROOFS.read_text("utf-8")


@pytest.mark.parametrize(
    "trigger", list(read_triggers(CLASSICS.read_text("utf-8"))), ids=lambda one: one.name
)
def test_the_trigger_of_a_classic_gives_a_value_to_each_letter_that_may_not_be_zero(trigger):
    lemma = stock_lemma(trigger.name).claim
    matched = {term.value for term in subterms(typed_patterns(trigger, lemma)) if term.op == "var"}
    nonzero = {"positive definite", "invertible", "full column rank", "orthonormal columns", "positive"}
    assert {one.name for one in lemma.scope.variables if nonzero.intersection(one.properties)} <= matched
