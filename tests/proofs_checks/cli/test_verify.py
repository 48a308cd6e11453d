import json
from pathlib import Path

import pytest

CLAIMS = """let X : n x p, full column rank
define H = X (X'X)^-1 X'
claim hat: H H = H
claim fitted: H X = X
"""


@pytest.fixture
def verify(loewner):
    """Saves the proofs of one text, and replays them against another."""

    def call(now=None, *options, then=CLAIMS):
        loewner("check", "a.claims", "--certificates", "a.json", files={"a.claims": then})
        outcome = loewner("verify", "a.claims", "a.json", "--json", *options, files={"a.claims": now or then})
        return outcome.exit_code, [claim["status"] for claim in outcome.data["claims"]]

    return call


def test_saved_proofs_are_accepted(verify):
    assert verify() == (0, ["accepted", "accepted"])
    assert sorted(path.name for path in Path().iterdir()) == ["a.claims", "a.json"]


def test_moving_and_renaming_a_claim_keeps_its_proof(verify):
    assert verify("\n\n" + CLAIMS.replace("hat:", "idempotent:")) == (0, ["accepted", "accepted"])


def test_a_changed_claim_is_rejected(verify):
    assert verify(CLAIMS.replace("H H = H", "H H = 2 H")) == (1, ["rejected", "accepted"])


def test_a_weaker_hypothesis_is_rejected(verify):
    assert verify(CLAIMS.replace(", full column rank", "")) == (1, ["rejected", "rejected"])


def test_what_accepted_means_is_said_only_if_a_proof_was(loewner, verify):
    for text, said in ((CLAIMS, True), (CLAIMS.replace(", full column rank", ""), False)):
        verify(text)
        assert ("An accepted claim" in loewner("verify", "a.claims", "a.json").stdout) == said


def test_a_new_claim_is_listed_as_missing_and_a_slip_needs_no_proof(verify):
    assert verify(CLAIMS + "claim H' = H\n") == (1, ["accepted", "accepted", "missing"])
    assert verify(CLAIMS + "slip H = I\n")[0] == 0


def test_a_faulty_line_or_an_empty_file_fails(verify):
    assert verify(CLAIMS + "let 3\n") == (1, ["accepted", "accepted"])
    assert verify("# nothing\n") == (1, [])


def test_many_claims_of_one_name_each_find_their_proof(verify):
    text = "".join(f"section\nlet s : scalar\nclaim same: {k} s + s = {k + 1} s\n" for k in range(2, 30))
    assert verify("\n" + text, then=text) == (0, ["accepted"] * 28)


def test_a_conditional_proof_is_reported_as_such(verify):
    text = "let A : n x n\nclaim A^-1 A = I\n"
    assert verify(then=text) == (0, ["conditional"])
    assert verify(None, "--strict", then=text) == (1, ["conditional"])


def test_a_vacuous_claim_is_not_called_proved(verify, loewner):
    then = "let s : scalar\nassume s > 0\nclaim s + s = 2 s\n"
    assert verify(then.replace("s > 0", "s > 0 and s < 0"), then=then) == (0, ["accepted"])
    output = loewner("verify", "a.claims", "a.json").stdout
    assert "proved" not in output and "Only `loewner check` shows that they can be met" in output


HEAD = {"format": "loewner certificates", "version": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a.json:1: this is not JSON"),
        (b'"\xff"', "not UTF-8"),
        ("[" * 100_000, "nested too deeply"),
        ('{"claims": []}', "not a file of certificates"),
        (json.dumps({**HEAD, "version": 2}), "format version 2"),
        (json.dumps({**HEAD, "claims": [3]}), "a list of objects"),
    ],
    ids=range(6),
)
def test_a_file_that_is_not_certificates_gets_one_line(loewner, text, message):
    outcome = loewner("verify", "a.claims", "a.json", files={"a.claims": CLAIMS, "a.json": text})
    assert outcome.exit_code == 2 and message in outcome.stderr and outcome.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "certificate", [None, "yes", [], {"lemmas": [], "links": [{"assumed": [], "steps": []}]}]
)
def test_a_certificate_with_no_proof_in_it_is_rejected(loewner, certificate):
    saved = json.dumps({**HEAD, "claims": [{"name": "hat", "certificate": certificate}]})
    outcome = loewner("verify", "a.claims", "a.json", files={"a.claims": CLAIMS, "a.json": saved})
    assert outcome.exit_code == 1 and "a.claims:3: rejected: hat" in outcome.stdout
