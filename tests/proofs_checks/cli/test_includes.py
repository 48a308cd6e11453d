from pathlib import Path

import pytest

MODEL = "let A : n x n\n"
USER = 'include "model.claims"\nclaim {}: A + A = 2 A\n'


def verdicts(outcome):
    return [(Path(claim["file"]).name, claim["name"], claim["verdict"]) for claim in outcome.data["claims"]]


@pytest.mark.parametrize("paths", [["."], ["a.claims", "b.claims", "model.claims"]])
def test_an_included_claim_is_checked_once(loewner, paths):
    files = {
        "model.claims": MODEL + "claim shared: A'' = A",
        "a.claims": USER.format("a"),
        "b.claims": USER.format("b"),
    }
    outcome = loewner("check", *paths, "--json", files=files)
    assert [name for _, name, _ in verdicts(outcome)] == ["shared", "a", "b"]
    assert verdicts(outcome)[0] == ("model.claims", "shared", "proved")


def test_an_included_claim_is_checked_under_each_set_of_hypotheses(loewner):
    files = {
        "part.claims": "claim shared: A = A'",
        "a.claims": 'let A : n x n, symmetric\ninclude "part.claims"',
        "b.claims": 'let A : n x n\ninclude "part.claims"',
    }
    outcome = loewner("check", ".", "--json", files=files)
    assert (outcome.exit_code, [verdict for *_, verdict in verdicts(outcome)]) == (1, ["proved", "refuted"])


@pytest.mark.parametrize("paths", [["."], ["a.claims", "part.claims"]])
def test_declarations_that_are_only_included_fail_no_run(loewner, paths):
    files = {"part.claims": "define G = A'A", "a.claims": MODEL + 'include "part.claims"\nclaim G >= 0'}
    assert loewner("check", *paths, files=files).exit_code == 0
    assert loewner("check", "part.claims").exit_code == 1


def test_a_faulty_included_line_is_told_once(loewner):
    files = {
        "model.claims": MODEL + "define G = Q",
        "a.claims": USER.format("a"),
        "b.claims": USER.format("b"),
    }
    outcome = loewner("check", ".", "--json", files=files)
    assert (outcome.exit_code, len(outcome.data["problems"])) == (1, 1)


def test_files_that_include_each_other_fail(loewner):
    files = {"a.claims": 'include "b.claims"', "b.claims": 'include "a.claims"', "c.claims": "claim 1 = 1"}
    outcome = loewner("check", ".", files=files)
    assert outcome.exit_code == 1 and "includes itself" in outcome.stdout


@pytest.mark.parametrize("command", [["check", "--certificates"], ["report", "-o"]])
def test_no_output_overwrites_an_included_file(loewner, command):
    files = {"empty.txt": "", "a.claims": 'include "empty.txt"\nclaim 1 = 1'}
    outcome = loewner(*command, "empty.txt", "a.claims", files=files)
    assert (outcome.exit_code, Path("empty.txt").read_text()) == (2, "")
