"""The examples of the manual run, and print what their pages show."""

import json
import re
import runpy
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from hypothesis import settings

from proofs_checks import check
from proofs_checks.cli import main
from theory import parse
from theory.language.operators import FUNCTIONS
from theory.language.properties import PROPERTIES

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follow(page):
    """Saves each file of a page and runs each command, in order, as a reader would."""
    for language, name, text in page.fenced:
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "console":
            command, _, shown = text.partition("\n")
            arguments = shlex.split(command.removeprefix("$ loewner "))
            printed = CliRunner().invoke(main, arguments, catch_exceptions=False).output
            assert page.elided(printed, shown) == shown, command


def run_tests(names):
    """Calls each test among the names that a page defines, as pytest would."""
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert tests
    for test in tests:
        if hasattr(test, "hypothesis"):
            settings(derandomize=True, database=None, deadline=None)(test)()
        elif hasattr(test, "pytestmark"):
            for parameter in test.pytestmark[0].args[1]:
                test(*parameter.values)
        else:
            test()


@pytest.mark.parametrize("reader", ["lecturer", "student"])
def test_a_tutorial_shows_what_its_commands_print(manual, reader):
    page = manual("tutorial.md", f"For a {reader}")
    assert page.blocks("console")
    follow(page)


def test_the_page_on_workflows_shows_what_its_command_prints(manual):
    page = manual("workflows.md")
    assert page.blocks("console")
    follow(page)


def test_the_page_on_notes_shows_what_its_command_prints(manual):
    page = manual("notes.md")
    assert page.blocks("console")
    follow(page)


def test_the_engineers_tests_pass_and_the_hasty_version_fails_as_shown(manual):
    page = manual("tutorial.md", "For an engineer")
    follow(page)
    run_tests(names := page.run())
    assert CliRunner().invoke(main, ["check", "ridge.claims", "--strict"]).exit_code == 0
    with pytest.raises(AssertionError) as caught:
        names["assert_implements"](names["hasty"], names["model"]["b"])
    (shown,) = page.blocks("text")
    assert page.elided(f"{caught.value}\n", shown) == shown


def test_the_lecturers_result_needs_its_step_and_its_hypotheses(manual):
    follow(manual("tutorial.md", "For a lecturer"))
    text = Path("roots.claims").read_text()
    Path("alone.claims").write_text(re.sub("claim roots.*", "", text))
    assert "1 claim: 1 tested" in CliRunner().invoke(main, ["check", "alone.claims"]).output
    Path("roots.claims").write_text(text.replace("positive semidefinite", "symmetric"))
    assert "2 rejected" in CliRunner().invoke(main, ["verify", "roots.claims", "proofs.json"]).output


def test_the_json_that_is_shown_is_part_of_what_the_command_prints(manual):
    (shown,) = json.loads(*manual("command-line.md").blocks("json"))["claims"]
    Path("notes.claims").write_text("let A, B : n x n\nclaim commute: A B = B A")
    outcome = CliRunner().invoke(main, ["check", "notes.claims", "--json"])
    (printed,) = json.loads(outcome.stdout)["claims"]
    assert outcome.exit_code == 1
    assert {key: printed[key] for key in shown} == shown | {"seconds": printed["seconds"]}


def test_the_estimators_print_what_is_shown(manual, capsys):
    page = manual("estimators.md")
    page.run()
    assert capsys.readouterr().out in page.blocks("text")


def test_the_survey_examples_report_the_conflict(manual, capsys):
    manual("surveys.md").run()
    assert "('sex=F',) (0.875" in capsys.readouterr().out


class TestTheTestingPage:
    @pytest.fixture
    def page(self, manual):
        return manual("testing.md")

    def test_its_tests_pass(self, page):
        run_tests(page.run())

    def test_the_failure_and_the_slopes_are_those_shown(self, page):
        names = page.run()
        with pytest.raises(AssertionError) as caught:
            names["assert_implements"](names["jittered"], names["kalman"]["cov"])
        headline, sizes = str(caught.value).splitlines()[:2]
        assert headline.split(" by ")[0] in page.text and sizes in page.text
        shown = re.search(r"slopes are (\S+) and (\S+)\.", page.text).groups()
        assert list(names["profile"].slopes.values()) == pytest.approx(list(map(float, shown)), abs=0.2)


def test_the_questions_get_the_answers_shown(manual):
    page = manual("language.md", "Questions")
    assert page.blocks("console")
    follow(page)


def test_the_readme_shows_what_its_command_prints(manual):
    page = manual("../README.md")
    assert page.blocks("console")
    follow(page)


def test_the_lessons_are_those_shown(manual):
    page = manual("command-line.md")
    assert "assert" in page.blocks("python")[0]
    page.run()


def test_the_sheet_holds_and_names_every_property_and_function(manual):
    page = manual("sheet.md")
    assert check(parse(*page.blocks("claims")), repairs=False).passes(strict=True)
    written = " ".join(re.findall(r"`([^`\n]+)`", page.text))
    names = [*PROPERTIES, *FUNCTIONS]
    assert [name for name in names if not re.search(rf"\b{name}\b", written)] == []


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(path):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", path.read_text("utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@each_page
def test_every_option_that_is_mentioned_exists(path):
    commands = [main.get_command(click.Context(main), name) for name in main.list_commands(None)]
    known = {
        name for command in commands for each in command.params for name in each.opts + each.secondary_opts
    }
    others = {"--help", "--loewner-strict", "--book"}  # of click, pytest and the benchmarks
    spans = re.findall(r"`(--[^`\n]*)`|\bloewner ([^`\n]*)", path.read_text("utf-8"))
    mentioned = set(re.findall(r"--[a-z][a-z-]*", " ".join(map("".join, spans))))
    assert mentioned - known - others == set()


def test_the_source_mentions_only_pages_that_exist():
    files = [
        path for package in ("numeric", "proofs_checks", "theory") for path in (ROOT / package).rglob("*.*")
    ]
    texts = [path.read_text("utf-8") for path in files if path.suffix in (".py", ".claims")]
    assert [
        name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text) if not (ROOT / name).exists()
    ] == []


def test_the_page_of_benchmarks_is_as_its_command_writes_it():
    script = runpy.run_path(str(ROOT / "tests" / "benchmarks" / "run_all.py"))
    page = script["PAGE"].read_text("utf-8")
    machine = script["MACHINE"].search(page)[1]
    assert script["render"](machine, script["written_tables"]()) == page
