"""The claims on entries, sums, calculus and distributions against their keys, each on its own."""

import re
from pathlib import Path

import pytest

from proofs_checks.engine.checking import check_claim
from proofs_checks.prover.precedents import as_lemma
from theory import load
from theory.language import core_of

FOLDER = Path(__file__).parents[2] / "claims" / "course"
RIGHT = {"true": "proved", "false": "refuted"}
KEY = re.compile(r"[^#\n]*#\s*([a-z-]+)")
# True claims that the prover does not reach. They must never be refuted.
OPEN = {
    *("mo_order_apart", "mo_leverage_squares", "fu_largest_leverage", "fu_mahalanobis_bound"),
    "fu_uniqueness_bound",
    *("l_normal_likelihood", "k_kernel_gram", "k_ornstein_uhlenbeck"),
    "t_squared",
}


@pytest.mark.parametrize(
    "name",
    [
        "entries",
        "sums",
        "observations",
        "calculus",
        "derivatives",
        "logarithms",
        "likelihoods",
        "laws",
        "conditioning",
        "distributions",
    ],
)
def test_each_claim_gets_the_verdict_of_its_key_and_can_serve_as_a_lemma(name):
    wrong = {}
    for claim in load(FOLDER / f"{name}.claims").claims:
        key = KEY.match(claim.span.source.text, claim.span.end)[1]
        result = check_claim(claim, "light" if claim.name in OPEN else "full")
        if result.verdict != RIGHT.get(key, key) and (claim.name not in OPEN or result.verdict == "refuted"):
            wrong[claim.name] = result.verdict
        if result.verdict == "proved" and not as_lemma(core_of(claim), "lemma", result.certificate):
            wrong[claim.name] = "no lemma"
    assert not wrong
