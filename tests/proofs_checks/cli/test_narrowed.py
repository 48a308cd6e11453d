"""A claim that is narrowed says so in every output."""

from pathlib import Path

import pytest

from proofs_checks import check
from theory import parse

NARROWED = (Path(__file__).parents[2] / "fixtures" / "faults" / "narrowed.claims").read_text("utf-8")
FACTS = ["n = p", "A B is symmetric and A B >= 0", "n > p"]
SAID = "speaks only of the case"


@pytest.fixture(autouse=True)
def saved(loewner):
    """This run fills the cache, so the outputs below are of recalled results."""
    outcome = loewner("check", "a.claims", "--certificates", "a.json", files={"a.claims": NARROWED})
    assert outcome.exit_code == 0 and outcome.stdout.count(SAID) == 3


@pytest.mark.parametrize("command", ["check a.claims", "check a.claims -q", "verify a.claims a.json"])
def test_in_the_terminal_and_in_json(loewner, command):
    assert all(f"{SAID} `{fact}`" in loewner(*command.split()).stdout for fact in FACTS)
    claims = loewner(*command.split(), "--json").data["claims"]
    assert [each["fact"] for claim in claims for each in claim["narrowed"]] == FACTS


@pytest.mark.parametrize("options", [[], ["--latex"]])
def test_in_a_lesson(loewner, options):
    assert SAID in loewner("explain", "tall", "a.claims", *options).stdout


def test_on_the_page(loewner):
    loewner("report", "a.claims", "-o", "a.html")
    assert Path("a.html").read_text("utf-8").count(SAID) == 3


def test_in_python():
    report = check(parse(NARROWED))
    assert str(report).count(SAID) == report._repr_html_().count(SAID) == 3
    assert repr(report["tall"]) == "proved: tall (only where n > p)"


def test_verify_sees_a_hypothesis_that_was_added_after_the_proof(loewner):
    text = "let A : n x n\n{}claim twice: A + A = 2 A\n"
    loewner("check", "b.claims", "--certificates", "b.json", files={"b.claims": text.format("")})
    assert SAID not in loewner("verify", "b.claims", "b.json").stdout
    outcome = loewner("verify", "b.claims", "b.json", files={"b.claims": text.format("assume A'A = 0\n")})
    assert outcome.exit_code == 0 and f"{SAID} `A = 0`" in outcome.stdout
    empty = loewner("verify", "b.claims", "b.json", files={"b.claims": text.format("assume 0 < A < 0\n")})
    assert empty.exit_code == 0 and "Only `loewner check` shows that they can be met" in empty.stdout
