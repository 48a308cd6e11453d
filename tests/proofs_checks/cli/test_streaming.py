"""Verdicts appear as they are reached, and a slow repair holds none back."""

import click
import pytest

from proofs_checks import check, running
from proofs_checks.engine import checker
from proofs_checks.repairs import search
from theory import parse

CLAIMS = "let A, B : n x n\nclaim false: (A B)' = A' B'\nclaim true: A + A = 2 A\n"
HELP = "  help: did you mean"


@pytest.fixture
def slow(monkeypatch):
    """Every search for repairs is slow, and says when it starts and when it goes on."""
    real = search.searching

    def searching(result):
        click.echo("started", err=True)
        yield None
        click.echo("resumed", err=True)
        yield from real(result)

    monkeypatch.setattr(search, "searching", searching)


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_a_verdict_is_printed_before_the_next_claim_is_searched(loewner, monkeypatch):
    real = checker.decide
    monkeypatch.setattr(
        checker, "decide", lambda claim, *rest: click.echo(f"<{claim.name}>") or real(claim, *rest)
    )
    output = loewner("check", "a.claims", files={"a.claims": CLAIMS}).output
    assert in_order(output, "<false>", "refuted: false", HELP, "<true>", "proved: true")


def test_a_slow_repair_comes_after_every_verdict_with_or_without_the_cache(loewner, slow):
    files = {"a.claims": CLAIMS, "b.md": "Let $A$ be an $n \\times n$ matrix. Then\n\n$$(A')' = A$$\n"}
    cold, warm = (loewner("check", "a.claims", "b.md", "--all", files=files) for _ in range(2))
    late = "a.claims:2: repair: false"
    assert in_order(
        cold.output, "refuted: false", "proved: true", "b.md:3: proved", "resumed", late, HELP, "3 claims"
    )
    assert (cold.stderr, warm.stderr, warm.stdout) == ("started\nresumed\n", "", cold.stdout)


@pytest.mark.parametrize("paused", [0, 1])
def test_json_and_python_get_a_slow_repair_in_its_place(loewner, slow, monkeypatch, paused):
    monkeypatch.setattr(running, "_MOST_PAUSED", paused)
    claims = loewner("check", "a.claims", "--json", "--no-cache", files={"a.claims": CLAIMS}).data["claims"]
    assert [claim["name"] for claim in claims] == ["false", "true"] and claims[0]["repairs"]
    told = []
    report = check(parse(CLAIMS), progress=told.append)
    assert told == [report["true"], report["false"]] and report.results[0].repairs


def test_a_fault_in_a_repair_leaves_the_verdict(loewner, monkeypatch):
    monkeypatch.delenv("LOEWNER_DEBUG")
    monkeypatch.setattr(search, "searching", lambda result: 1 / 0)
    outcome = loewner("check", "a.claims", files={"a.claims": CLAIMS})
    assert in_order(outcome.stdout, "refuted: false", "a bug in loewner: ZeroDivisionError", "proved: true")


def test_no_cache_leaves_none(loewner, cache_folder):
    for command in ("check", "explain true", "report -o a.html"):
        loewner(*command.split(), "a.claims", "--no-cache", files={"a.claims": CLAIMS})
    assert not cache_folder.exists()
