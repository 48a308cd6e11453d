"""A project in CI: its settings, the annotations, the hooks, and faults of ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

TRUE = "let A : n x n\nclaim twice: A'' = A\n"
FALSE = "let A, B : n x n\nclaim commute: A B = B A\n"
CONDITIONAL = "let A : n x n\nclaim cancels: A A^-1 = I\n"
NOTES = "Let $A$ and $B$ be $n \\times n$ matrices. Then $$(AB)\\tp = B\\tp A\\tp$$\n"
SLIP = "Let $A$ and $B$ be $n \\times n$ matrices. Then $$(AB)' = A'B'$$\n"
MACROS = "\\newcommand{\\tp}{^\\top}\n"


def checked(outcome):
    return [claim["file"] for claim in outcome.data["claims"]]


def test_each_file_is_as_strict_as_its_own_settings(loewner):
    files = {"a/loewner.toml": "strict = true", "a/x.claims": CONDITIONAL, "b/x.claims": CONDITIONAL}
    outcome = loewner("check", ".", "--json", files=files)
    assert ([claim["passed"] for claim in outcome.data["claims"]], outcome.exit_code) == ([False, True], 1)
    assert "--strict wants" in loewner("check", ".").stdout
    for arguments in (["b"], [".", "--no-strict"], [".", "--isolated"]):
        assert loewner("check", *arguments).exit_code == 0
    for arguments in (["b", "--strict"], ["b", "--config", "a/loewner.toml"]):
        assert loewner("check", *arguments).exit_code == 1
    loewner("check", ".", "--certificates", "p.json")
    assert [each["passed"] for each in loewner("verify", ".", "p.json", "--json").data["claims"]] == [
        False,
        True,
    ]


def test_every_command_takes_the_macros_of_the_settings_from_any_folder(loewner, monkeypatch):
    files = {"pyproject.toml": '[tool.loewner]\nmacros = ["_m.txt"]', "_m.txt": MACROS, "ch/a.md": NOTES}
    assert "1 proved" not in loewner("check", "ch", "--isolated", files=files).stdout
    monkeypatch.chdir("ch")
    assert "1 proved" in loewner("check", ".").stdout
    assert "(A B)' = B' A'" in loewner("draft", "a.md").stdout
    assert "proved" in loewner("why", "a.md:1").stdout
    assert "1 proved" in loewner("report", "a.md", "-o", "a.html").stdout


def test_what_is_excluded_is_checked_only_if_it_is_named(loewner):
    files = {"loewner.toml": 'exclude = ["old"]', "a.claims": TRUE, "old/b.claims": FALSE, "c.claims": TRUE}
    assert checked(loewner("check", ".", "--json", files=files)) == ["a.claims", "c.claims"]
    assert checked(loewner("check", ".", "--json", "--exclude", "c.*")) == ["a.claims"]
    for named in ("old", "old/b.claims"):
        assert checked(loewner("check", named, "--json")) == ["old/b.claims"]
        assert loewner("check", named, "--force-exclude").exit_code == 0


def test_an_excluded_chapter_is_left_out_of_its_book(loewner):
    main = "\\documentclass{book}\\begin{document}\n\\input{one}\n\\input{two}\n\\end{document}"
    files = {"main.tex": main, "one.tex": "\\chapter{A}\n" + SLIP, "two.tex": "\\chapter{B}\n" + SLIP}
    outcome = loewner("check", ".", "--json", files=files | {"loewner.toml": 'exclude = ["two.tex"]'})
    assert checked(outcome) == ["one.tex"]


@pytest.mark.parametrize("companion", ["a.claims", "a.md.claims"])
def test_forced_a_file_may_hold_no_claim_and_a_companion_stands_for_its_notes(loewner, companion):
    files = {"README.md": "Words.", "a.md": SLIP, companion: "let A, B : n x n"}
    assert loewner("check", "README.md", files=files).exit_code == 1
    assert loewner("check", "README.md", "--force-exclude").exit_code == 0
    assert checked(loewner("check", companion, "--force-exclude", "--json")) == ["a.md"]


def test_faulty_settings_are_a_wrong_call(loewner):
    outcome = loewner("check", "a.claims", files={"a.claims": TRUE, "loewner.toml": "stric = true"})
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert outcome.stderr == "Error: loewner.toml:1: `stric` is not a setting (did you mean `strict`?)\n"
    assert loewner("check", "a.claims", "--config", "none.toml").exit_code == 2


def test_annotations_give_the_place_and_the_whole_diagnostic(loewner):
    files = {"a.claims": CONDITIONAL, "b.claims": FALSE + "claim twice: A'' = A\n"}
    outcome = loewner("check", ".", "--output-format", "github", files=files)
    error, warning, summary = outcome.stdout.splitlines()
    start = "::error title=loewner (refuted),file=b.claims,line=2,endLine=2,col=16,endColumn=24::"
    assert error.replace("%0A", "\n") == start + loewner("check", "b.claims").stdout.split("\n\n")[0]
    assert warning.startswith("::warning title=loewner (conditional),file=a.claims,line=2,")
    assert (summary, outcome.exit_code) == ("3 claims: 1 proved, 1 conditional, 1 refuted", 1)
    assert loewner("check", "a.claims", "--output-format=github", "--strict").stdout.startswith("::error")


def test_users_text_cannot_end_an_annotation_or_start_another(loewner):
    name, text = (
        "a,b::c%0A\n::warning::.claims",
        "claim ##[error]50%0A: 1 = 2 # \x1b[2J\x85::stop-commands::x",
    )
    line, _ = loewner("check", name, "--output-format", "github", files={name: text}).stdout.splitlines()
    _, properties, message = line.split("::", 2)
    assert ",file=a%2Cb%3A%3Ac%250A%0A%3A%3Awarning%3A%3A.claims,line=1," in properties
    assert "50%250A" in message and message.isprintable()


def test_an_annotation_names_its_file_from_the_root_of_the_repository(loewner, monkeypatch):
    loewner("--help", files={"book/a.md": SLIP})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    monkeypatch.chdir("book")
    assert ",file=book/a.md,line=1," in loewner("check", ".", "--output-format", "github").stdout


def test_pre_commit_runs_the_hooks(loewner, tmp_path):
    """As local hooks, on the loewner that is under test, so that nothing need be installed."""
    pytest.importorskip("pre_commit")
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    root = Path(__file__).parents[3]
    hooks = yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text())
    command = f"{Path(sys.executable).as_posix()} -m proofs_checks.cli"
    for hook in hooks:
        hook |= {"language": "system", "entry": hook["entry"].replace("loewner", command, 1)}
    files = {".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})}
    files |= {"README.md": "Words.", "a.claims": TRUE, "b.claims": FALSE, "old.claims": FALSE}
    loewner("--help", files=files | {"loewner.toml": 'exclude = ["old.claims"]'})
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "add", "."], check=True)

    def run(*arguments):
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / ".home"), "PYTHONPATH": str(root)}
        call = [sys.executable, "-m", "pre_commit", *arguments]
        return subprocess.run(call, env=environment, capture_output=True, text=True)

    assert run("validate-manifest", str(root / ".pre-commit-hooks.yaml")).returncode == 0
    outcome = run("run", "--files", "README.md", "a.claims", "old.claims")
    staged, whole, *details = outcome.stdout.splitlines()
    assert staged.endswith("Passed") and whole.endswith("Failed")
    assert [line for line in details if "refuted:" in line] == ["b.claims:2: refuted: commute"]


@pytest.mark.parametrize(
    ("arguments", "faulty"),
    [
        (["why", "a.md:1"], "proofs_checks.notes.explaining.explanations"),
        (["draft", "a.md"], "proofs_checks.notes.draft"),
        (["report", "a.md", "-o", "a.html"], "proofs_checks.reports.page.page"),
        (["check", "a.md"], "theory.notes.books.Bookcase.chapters"),
    ],
)
def test_a_fault_of_ours_ends_any_command_in_one_line(loewner, monkeypatch, arguments, faulty):
    monkeypatch.setattr(faulty, lambda *_, **__: {}["lost"])
    with pytest.raises(KeyError):
        loewner(*arguments, files={"a.md": SLIP})
    monkeypatch.delenv("LOEWNER_DEBUG")
    outcome = loewner(*arguments)
    said = "Error: the command ended in an internal error, which is a bug in loewner: KeyError: 'lost'\n"
    assert (outcome.exit_code, outcome.stderr) == (2, said)


@pytest.mark.parametrize(
    ("faulty", "lost", "kept"),
    [
        ("proofs_checks.notes.checking.judged", "a.md", "a.b.claims"),
        ("proofs_checks.cli.named_files.load", "a.b.claims", "a.md"),
    ],
)
def test_a_fault_of_ours_in_one_input_spares_the_others(loewner, monkeypatch, faulty, lost, kept):
    monkeypatch.setattr(faulty, lambda *_, **__: {}["lost"])
    monkeypatch.delenv("LOEWNER_DEBUG")
    outcome = loewner("check", ".", "--json", files={"a.md": SLIP, "a.b.claims": TRUE})
    assert (checked(outcome), outcome.exit_code) == ([kept], 1)
    assert outcome.data["problems"][0]["message"].startswith(
        f"{lost} is not checked, after an internal error"
    )
