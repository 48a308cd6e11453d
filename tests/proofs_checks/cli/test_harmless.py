"""No command runs code that was not named, or destroys work."""

import json
from pathlib import Path

import pytest

TWO = "let A : n x n\nclaim twice: A + A = 2 A\nclaim thrice: A + A + A = 3 A\n"
SCRIPT = "import theory\nopen('ran', 'w')\nmodel = theory.parse('claim sum: 1 + 1 = 2')\n"
NOTES = "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\\[ (AB)' = B'A' \\]\n"
WRITERS = [["check", "--certificates"], ["report", "-o"], ["draft", "-o"]]


@pytest.mark.parametrize("command", ["check .", "report . -o a.html", "verify . a.json", "explain twice ."])
def test_a_folder_run_executes_nothing_and_says_what_it_passed_over(loewner, command):
    files = {"a.claims": TWO, "model.py": SCRIPT, "sub/B.PY": SCRIPT, "_chapters/b.claims": "claim 1 = 2"}
    loewner("check", "a.claims", "--certificates", "a.json", files=files)
    Path("linked").symlink_to("_chapters")
    Path("gone.claims").symlink_to("nowhere")
    outcome = loewner(*command.split())
    assert outcome.exit_code == 0 and not Path("ran").exists()
    assert all(name in outcome.stderr for name in ("model.py", "B.PY", "_chapters", "linked", "gone.claims"))


def test_what_is_named_beside_its_folder_is_checked_and_not_passed_over(loewner):
    outcome = loewner("check", ".", "model.py", "_old", files={"model.py": SCRIPT, "_old/a.claims": TWO})
    assert (outcome.exit_code, outcome.stderr) == (0, "") and "3 claims: 3 proved" in outcome.stdout


def test_a_folder_of_modules_alone_is_not_a_pass(loewner):
    outcome = loewner("check", ".", files={"model.py": SCRIPT})
    assert outcome.exit_code == 2 and "model.py: a Python file is run only if it is named" in outcome.stderr


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", ["table.inc", "empty.inc", "link", "data.json", "index.html", "old.claims"])
def test_no_output_replaces_an_indirect_input_or_other_work(loewner, writer, name):
    files = {
        "main.tex": "\\input{table.inc}\n\\input{empty.inc}\n" + NOTES,
        "table.inc": "1 & 2",
        "empty.inc": "",
        "data.json": '{"claims": []}',
        "index.html": "<!doctype html>\n<body>\n",
        "old.claims": TWO,
    }
    Path("link").symlink_to("table.inc")
    outcome = loewner(*writer, name, "main.tex", files=files)
    assert outcome.exit_code == 2 and "is not overwritten" in outcome.stderr
    assert {each: Path(each).read_text() for each in files} == files


def test_a_page_replaces_an_empty_file_and_an_earlier_page(loewner):
    assert loewner("report", "a.claims", "-o", "a.html", files={"a.claims": TWO, "a.html": ""}).exit_code == 0
    assert loewner("report", "a.claims", "-o", "a.html", "--title", "Second").exit_code == 0
    assert "<title>Second" in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TWO, []),
        (TWO, ["--only", "twice"]),
        ("\n\n" + TWO, []),
        (b"\x81\x00", []),
        (TWO.replace("n x n", "n by n"), []),
        (TWO.replace("3 A", "4 A"), []),
        ("", []),
    ],
)
def test_saving_again_neither_loses_nor_doubles_a_proof(loewner, text, options):
    loewner("check", "a.claims", "--certificates", "a.json", files={"a.claims": TWO})
    loewner("check", "a.claims", "--certificates", "a.json", *options, files={"a.claims": text})
    assert len(json.loads(Path("a.json").read_text())["claims"]) == 2
    assert loewner("verify", "a.claims", "a.json", files={"a.claims": TWO}).exit_code == 0


def test_an_outright_proof_outlives_a_conditional_one_of_its_namesake(loewner):
    claim = "\nclaim cancel: A^-1 A = I"
    files = {"a.claims": "let A : n x n, positive definite" + claim, "b.claims": "let A : n x n" + claim}
    for name in files:
        loewner("check", name, "--certificates", "both.json", files=files)
    assert loewner("verify", "a.claims", "both.json", "--strict").exit_code == 0
    assert loewner("verify", "b.claims", "both.json").exit_code == 0
