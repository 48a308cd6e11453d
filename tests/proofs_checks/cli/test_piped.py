"""`loewner check -`."""

import codecs
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main

CLAIMS = "let Σ : n x n, symmetric\nclaim same: Σ' = Σ\n"
NOTES = "Let $A$ and $B$ be $n \\times n$ matrices. Then $$(A + B)\\T = B\\T + A\\T = A\\T - B\\T$$\n"


@pytest.fixture
def pipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda data, *options: CliRunner().invoke(main, ["check", *options], data, catch_exceptions=False)


def verdicts(outcome):
    return [(each["file"], each["verdict"]) for each in json.loads(outcome.stdout)["claims"]]


@pytest.mark.parametrize(
    "data",
    [CLAIMS.encode(), codecs.BOM_UTF8 + CLAIMS.replace("\n", "\r\n").encode(), CLAIMS.encode("utf-16")],
)
def test_standard_input_is_read_as_a_claims_file_is(pipe, data):
    outcome = pipe(data, "-", "--json")
    assert (outcome.exit_code, verdicts(outcome)) == (0, [("<stdin>", "proved")])


def test_it_may_stand_among_files_and_save_its_proofs(pipe):
    Path("a.claims").write_text("claim 1 = 2\n")
    outcome = pipe(CLAIMS, "a.claims", "-", "-", "--json", "--certificates", "proofs.json")
    assert verdicts(outcome) == [("a.claims", "refuted"), ("<stdin>", "proved")]
    assert len(json.loads(Path("proofs.json").read_text())["claims"]) == 1


def test_its_name_gives_the_includes_and_the_settings_and_the_file_is_left_alone(pipe):
    Path("part").mkdir()
    Path("part/setting.claims").write_text("let A : n x n\n")
    Path("part/loewner.toml").write_text("strict = true\n")
    Path("part/a.claims").write_text("claim 1 = 1\n")
    outcome = pipe(
        'include "setting.claims"\nclaim A^-1 A = I\n', "--stdin-filename", "part/a.claims", "--json"
    )
    assert (outcome.exit_code, verdicts(outcome)) == (1, [(str(Path("part/a.claims")), "conditional")])
    assert Path("part/a.claims").read_text() == "claim 1 = 1\n"


def test_its_name_gives_the_format_and_the_macros(pipe):
    Path("loewner.toml").write_text('macros = ["mine.sty"]\nexclude = ["drafts"]\n')
    Path("mine.sty").write_text("\\newcommand{\\T}{^\\top}\n")
    outcome = pipe(NOTES, "-", "--stdin-filename", "new.md", "--json")
    assert verdicts(outcome) == [("new.md", "proved"), ("new.md", "refuted")]
    assert pipe(NOTES, "--stdin-filename", "drafts/new.md", "--force-exclude").exit_code == 0


def test_nothing_on_standard_input_is_no_pass(pipe):
    outcome = pipe("", "-")
    assert outcome.exit_code == 1
    assert "<stdin>: no claim was found" in outcome.stdout


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["-", "--stdin-filename", "model.py"], "run only from its file"),
        (["-", "--stdin-filename", "."], "is a folder"),
        ([".", "--stdin-filename", "a.claims"], "`-` is not among the files"),
        (["-", "--watch"], "cannot go with standard input"),
    ],
)
def test_a_wrong_call_is_refused(pipe, options, said):
    outcome = pipe(CLAIMS, *options)
    assert outcome.exit_code == 2
    assert said in outcome.stderr


def test_input_past_the_limit_is_refused(pipe):
    assert "<stdin> is larger than the limit of 10 MB" in pipe(b"#" * (10**7 + 1), "-").stderr
