import json
import subprocess
import sys

import pytest

from proofs_checks.repairs import limits
from proofs_checks.repairs.offers import rechecked
from proofs_checks.repairs.search import repaired, repairs, searching
from theory import parse
from theory.language import show

SCOPE = "let A, B : n x n, positive definite"
EDITED, ASSUMING = "claim (A B)^-1 = A^-1 B^-1", "claim A <= B => A^2 <= B^2"


def stored(result):
    return json.loads(json.dumps([mended.to_json() for mended in repaired(result)]))


@pytest.mark.parametrize("line", [EDITED, ASSUMING])
def test_stored_repairs_are_checked_again_to_the_same_repairs(result_of, line):
    result = result_of(SCOPE, line)
    assert rechecked(result.claim, stored(result)) == repairs(result) != ()


@pytest.mark.parametrize(
    "damage",
    [
        {"text": "(A B)^-1 = B^-1 A"},
        {"text": "(A B"},
        {"text": None},
        {"kind": "assume"},
        {"kind": "other"},
        {"certificate": {"lemmas": [], "links": [{"assumed": [], "steps": []}]}},
        {"certificate": 3},
        {"instances": []},
        {"instances": [{"sizes": {"n": 1}, "values": {"A": [["-1"]], "B": [["1"]]}}]},
    ],
)
def test_damaged_evidence_gives_no_repair(result_of, damage):
    result = result_of(SCOPE, EDITED)
    assert rechecked(result.claim, [stored(result)[0] | damage]) is None


def test_checking_again_loads_no_search():
    code = "import sys, proofs_checks.repairs.offers; print('proofs_checks.prover' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_only_a_slow_search_pauses_and_a_pause_changes_nothing(result_of, monkeypatch):
    result = result_of(SCOPE, EDITED)
    quick = list(searching(result))
    assert quick and None not in quick
    monkeypatch.setattr(limits, "SLOW", 0)
    slow = list(searching(result))
    assert slow[0] is None and [x.repair for x in slow if x] == [x.repair for x in quick]


@pytest.mark.parametrize(
    ("scope", "line"),
    [
        ("let A : n x n, invertible\nlet a : scalar, positive", "(a A)^-1 = (1 / a) A"),
        ("let A : n x n, positive definite", "(A^(1/2))^-2 = A^(-1/2)"),
        ("let X : n x p", "tr(X' X)^2 = norm(X)^2"),
    ],
)
def test_an_edit_reads_back_from_a_file_as_the_claim_that_was_proved(result_of, scope, line):
    edits = [x for x in repaired(result_of(scope, f"claim {line}")) if not x.assumed]
    assert edits
    for mended in edits:
        (claim,) = parse(f"{scope}\nclaim {mended.repair.text}").claims
        assert claim.statement == mended.claim.statement and show(claim.raw) == mended.repair.text
