"""Every claim in tests/claims/ against its key."""

import re
from functools import cache
from pathlib import Path

import pytest

from proofs_checks import check
from proofs_checks.engine.checker import Checker
from proofs_checks.engine.checking import check_claim
from theory import load, parse

FOLDER = Path(__file__).parents[1] / "claims"
RIGHT = {"true": "proved", "false": "refuted", "vacuous": "unknown"}
KEY = re.compile(r"[^#\n]*#\s*([a-z-]+)")

# True claims that the prover does not reach. They get a small budget, and must never be refuted.
OPEN = {
    *("st_three_returns_in_volume", "st_centring_mahalanobis_bound", "st_poststrat_weight_signs"),
    *("tr_root_of_minus_identity", "u4_oppenheim", "u5_skew_rank_not_one", "u6_manova_error_rank"),
    "u8_det_commuting_squares",
    *("dom_restricted_ridge", "dom_bloomfield_watson"),
}


def expected(claim):
    key = KEY.match(claim.span.source.text, claim.span.end)[1]
    return RIGHT.get(key, key)


@cache
def claims(name):
    return load(FOLDER / name).claims


PARTS = [
    (path.name, start)
    for path in sorted(FOLDER.glob("*.claims"))
    for start in range(0, len(claims(path.name)), 60)
]


@pytest.mark.parametrize(("name", "start"), PARTS)
def test_each_claim_gets_the_verdict_of_its_key(name, start):
    checker, wrong = Checker(claims(name)), {}
    for place, claim in list(enumerate(claims(name)))[start : start + 60]:
        if claim.name in OPEN:
            right = check_claim(claim, "light").verdict in ("tested", "unknown", "proved")
        else:
            result = checker.result(place)
            right = result.verdict == expected(claim) and not result.remark
        if not right:
            wrong[claim.name] = expected(claim)
    assert not wrong


def test_the_lectures_are_judged_without_their_comments_and_names():
    text = re.sub(r"#.*", "", (FOLDER / "lectures.claims").read_text("utf-8"))
    report = check(parse(re.sub(r"claim \w+:", "claim", text)), repairs=False, jobs=1)
    assert [result.verdict for result in report] == list(map(expected, claims("lectures.claims")))
    assert report.counts == {"proved": 66, "refuted": 13, "ill-formed": 4}
