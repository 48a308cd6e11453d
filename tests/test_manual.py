"""The examples of the manual run, and print what their pages show."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from proofs_checks.cli import main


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
            assert CliRunner().invoke(main, arguments, catch_exceptions=False).output == shown, command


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


def without_figures(text):
    """The last digits of a floating-point result depend on the machine."""
    return re.sub(r"\d+\.\d{6,}", lambda found: f"{float(found[0]):.4g}", text)


@pytest.mark.parametrize("reader", ["lecturer", "student"])
def test_a_tutorial_shows_what_its_commands_print(manual, reader):
    page = manual(f"tutorial-{reader}.md")
    assert page.blocks("console")
    follow(page)


def test_the_page_on_books_shows_what_its_command_prints(manual):
    page = manual("books.md")
    assert page.blocks("console")
    follow(page)


def test_the_engineers_tests_pass_and_the_hasty_version_fails_as_shown(manual, capsys):
    page = manual("tutorial-engineer.md")
    follow(page)
    run_tests(page.run())
    assert [without_figures(capsys.readouterr().out)] == list(map(without_figures, page.blocks("text")))


def test_the_json_of_the_language_page_is_part_of_what_the_command_prints(manual):
    (shown,) = json.loads(*manual("language.md").blocks("json"))["claims"]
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
    assert "('column 0', 'column 1') (0.973" in capsys.readouterr().out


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
        shown = re.search(r"slope \|(.*)\|(.*)\|", page.text).groups()
        assert list(names["profile"].slopes.values()) == pytest.approx(list(map(float, shown)), abs=0.2)


def test_the_questions_get_the_answers_shown(manual):
    page = manual("questions.md")
    assert page.blocks("console")
    follow(page)


def test_the_readme_shows_what_its_command_prints(manual):
    page = manual("../README.md")
    assert page.blocks("console")
    follow(page)
