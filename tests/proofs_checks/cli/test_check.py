from pathlib import Path

import pytest

from proofs_checks.cli.named_files import CommandInput
from proofs_checks.engine import checker
from proofs_checks.notes import recalling
from theory import parse

TRUE = "let A : n x n\nclaim twice: A + A = 2 A\n"
FALSE = "let A, B : n x n\nclaim commute: A B = B A\n"
CONDITIONAL = "let A : n x n\nclaim cancel: A^-1 A = I\n"
MODULE = """from theory import Model
print("building")
model = Model("Mine")
(n,) = model.sizes("n")
A = model.matrix("A", n, n)
model.claim("doubled", A + A == 2 * A)
model.slip("symmetric", A == A.T, "Not every matrix is.")
if __name__ == "__main__":
    raise SystemExit(3)
"""
NOTES = "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n$$\n(AB)' = B'A'\n$$\n"


def verdicts(outcome):
    return {claim["name"]: claim["verdict"] for claim in outcome.data["claims"]}


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        (TRUE, [], 0),
        (TRUE, ["--strict"], 0),
        (FALSE, [], 1),
        (FALSE.replace("claim", "slip"), [], 0),
        (TRUE.replace("claim", "slip"), [], 1),
        (CONDITIONAL, [], 0),
        (CONDITIONAL, ["--strict"], 1),
        (TRUE + "claim A + = A\n", [], 1),
        ("let s : scalar\nassume s > 0 and s < 0\nclaim s = 1\n", [], 1),
        (TRUE, ["--no-such-option"], 2),
    ],
)
def test_the_exit_code_follows_the_verdicts(loewner, text, options, code):
    assert loewner("check", "a.claims", *options, files={"a.claims": text}).exit_code == code


def test_json_has_the_place_and_every_value_of_a_counterexample(loewner):
    outcome = loewner("check", "a.claims", "--json", files={"a.claims": "let s : scalar\n" + FALSE})
    (claim,) = outcome.data["claims"]
    assert (claim["name"], claim["file"], claim["line"], claim["verdict"]) == (
        "commute",
        "a.claims",
        3,
        "refuted",
    )
    assert claim["counterexample"]["sizes"] == {"n": 2}
    assert set(claim["counterexample"]["values"]) == {"s", "A", "B"}
    assert outcome.data["skipped"] == [] and outcome.data["passed"] is False


def test_a_repair_reaches_the_json_and_the_help_line(loewner):
    files = {"a.claims": "let A, B : n x n\nclaim (A B)' = A' B'\n"}
    (claim,) = loewner("check", "a.claims", "--json", files=files).data["claims"]
    assert claim["repairs"][0]["kind"] == "edit"
    assert f"help: did you mean `{claim['repairs'][0]['statement']}`?" in loewner("check", "a.claims").stdout
    assert "help" not in loewner("check", "a.claims", "--no-repairs").stdout


def test_a_faulty_declaration_fails_the_run_even_if_no_claim_follows(loewner):
    outcome = loewner("check", "a.claims", files={"a.claims": TRUE + "let B : n x n, symetric\n"})
    assert outcome.exit_code == 1
    assert "a.claims:3: error:" in outcome.stdout and "did you mean `symmetric`?" in outcome.stdout
    assert loewner("check", "a.claims", "--json", "--only", "twice").data["passed"] is False


@pytest.mark.parametrize("name", ["a.claims", "a.md", "a.py"])
def test_a_file_with_no_claim_is_not_a_pass(loewner, name):
    outcome = loewner("check", name, "b.claims", files={name: "# nothing\n", "b.claims": TRUE})
    assert outcome.exit_code == 1 and f"{name}: no claim was found" in outcome.stdout


def test_a_file_that_is_not_text_does_not_stop_the_others(loewner):
    outcome = loewner(
        "check", "a.claims", "b.claims", "--json", files={"a.claims": b"\xff\xfe", "b.claims": TRUE}
    )
    assert outcome.exit_code == 1 and verdicts(outcome) == {"twice": "proved"}
    assert "a.claims" in outcome.data["problems"][0]["message"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "a.claim"], "a.claim: no such file (did you mean `a.claims`?)"),
        (["check", "a.claims", "--macros", "none.sty"], "none.sty: no such file"),
        (["check", "a.claims", "--only", "twice", "--only", "twise"], "(did you mean `twice`?)"),
        (["check", "empty"], "empty holds no claims files"),
        (["check", "a.claims", "--certificates", "a.claims"], "is an input file"),
        (["check", "--certificates", "b.claims", "a.claims"], "holds other work"),
        (["check", "a.claims", "--certificates", "none/out.json"], "there is no folder"),
        (["draft", "a.claims"], "is not notes"),
        (["chek"], "did you mean `check`?"),
    ],
)
def test_a_wrong_call_gets_one_line(loewner, arguments, message):
    outcome = loewner(*arguments, files={"a.claims": TRUE, "b.claims": TRUE, "empty/data.csv": ""})
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr and outcome.stderr.count("\n") == 1
    assert Path("a.claims").read_text() == Path("b.claims").read_text() == TRUE


def test_only_leaves_out_the_other_claims(loewner):
    outcome = loewner(
        "check", "a.claims", "--only", "twice", "--json", files={"a.claims": TRUE + "claim A = 0"}
    )
    assert outcome.exit_code == 0 and verdicts(outcome) == {"twice": "proved"}


def test_a_module_is_imported_and_what_it_prints_stays_out_of_the_json(loewner):
    outcome = loewner("check", "mine.py", "--json", files={"mine.py": MODULE})
    assert outcome.exit_code == 0 and verdicts(outcome) == {"doubled": "proved", "symmetric": "refuted"}
    assert outcome.data["claims"][0]["line"] == 6


@pytest.mark.parametrize("line", ["1 / 0", "def (", "raise SystemExit(0)", "import no_such_module"])
def test_a_module_that_stops_is_blamed_at_its_line(loewner, line):
    outcome = loewner("check", "mine.py", files={"mine.py": f"import theory\n{line}\n"})
    assert outcome.exit_code == 1 and outcome.stdout.startswith("mine.py:2: error: the module stopped with")


def test_a_folder_means_its_files_once_each_and_runs_no_other_script(loewner):
    files = {
        "course/a.claims": TRUE,
        "course/week 2/B.CLAIMS": CONDITIONAL,
        "course/.hidden/c.claims": FALSE,
        "course/README.md": "No mathematics.",
        "course/setup.py": "open('ran', 'w')",
    }
    outcome = loewner("check", "course", "course/a.claims", "--json", files=files)
    assert [claim["name"] for claim in outcome.data["claims"]] == ["twice", "cancel"]
    assert outcome.exit_code == 0 and not Path("ran").exists()


def test_a_folder_whose_files_hold_no_claim_is_not_a_pass(loewner):
    assert loewner("check", "course", files={"course/README.md": "No mathematics."}).exit_code == 1


def test_notes_are_checked_and_their_draft_checks_alike(loewner):
    (link,) = loewner("check", "a.md", "--json", files={"a.md": NOTES}).data["claims"]
    assert (link["line"], link["verdict"]) == (4, "proved")
    draft = loewner("draft", "a.md").stdout
    assert list(verdicts(loewner("check", "b.claims", "--json", files={"b.claims": draft})).values()) == [
        "proved"
    ]


def test_an_internal_error_fails_one_claim_loudly_and_the_rest_are_checked(loewner, monkeypatch):
    real = checker.decide
    monkeypatch.delenv("LOEWNER_DEBUG")
    monkeypatch.setattr(
        checker, "decide", lambda claim, *rest: real(claim, *rest) if claim.name == "twice" else 1 / 0
    )
    outcome = loewner("check", "a.claims", files={"a.claims": TRUE + "claim A = A\n"})
    assert outcome.exit_code == 1 and "proved: twice" in outcome.stdout
    assert "a bug in loewner: ZeroDivisionError" in outcome.stdout


def test_an_internal_error_fails_one_chapter_loudly_and_the_rest_are_checked(loewner, monkeypatch):
    real = recalling.walk
    monkeypatch.delenv("LOEWNER_DEBUG")
    monkeypatch.setattr(
        recalling, "walk", lambda chapter: real(chapter) if chapter.path.name == "b.md" else 1 / 0
    )
    notes = "$$(AB)' = B'A'$$\n"
    outcome = loewner("check", "a.md", "b.md", "--json", files={"a.md": notes, "b.md": notes})
    assert outcome.exit_code == 1 and list(verdicts(outcome).values()) == ["proved"]
    assert "a.md is not checked, after an internal error" in outcome.stdout


def test_piped_output_has_no_escape_codes_even_from_the_file(loewner):
    outcome = loewner("check", "a.claims", files={"a.claims": FALSE.replace("commute", "\x1b]0;title\x07")})
    assert "refuted" in outcome.stdout and "\x1b" not in outcome.output and outcome.stderr == ""


@pytest.mark.parametrize("works", [True, False])
def test_with_no_file_the_lectures_and_the_estimators_both_decide_the_exit_code(loewner, monkeypatch, works):
    class Property:
        name = "ols"

        def run(self):
            assert works, "ols is wrong at X = [[1]]"
            return "agreed on 3 inputs"

    lecture = CommandInput("Sums", model=parse(TRUE + "slip zero: A = 0\n"))
    monkeypatch.setattr("proofs_checks.cli.check.gather", lambda *_: [lecture])
    monkeypatch.setattr("proofs_checks.properties.lectures.PROPERTIES", [Property()])
    outcome = loewner("check")
    assert outcome.exit_code == (not works)
    assert "Sums  1 proved, 1 slip caught" in outcome.stdout
    assert ("passed  ols  agreed on 3 inputs" if works else "failed  ols  ols is wrong") in outcome.stdout
    assert outcome.stdout.splitlines()[-1].startswith("All as expected." if works else "Not all")
    assert loewner("check", "--json").data["passed"] is works


def test_the_survey_commands_are_mounted(loewner):
    assert all(name in loewner("--help").stdout for name in ("calibrate", "select", "study"))
    assert "TOTALS" in loewner("calibrate", "--help").stdout
