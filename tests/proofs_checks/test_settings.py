from pathlib import Path

import pytest

from proofs_checks.settings import Configuration
from theory.language import Problem


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Configuration()

    return write


def test_the_nearest_settings_win_and_are_not_merged(project):
    found = project({"loewner.toml": 'strict = true\nmacros = ["m.tex"]', "m.tex": "", "a/loewner.toml": ""})
    assert found.of(Path("b/c/x.tex")).macros == (Path("m.tex"),)
    assert found.of(Path("b/c/x.tex")).strict
    assert (found.of(Path("a/d/x.tex")).macros, found.of(Path("a/d/x.tex")).strict) == ((), False)


@pytest.mark.parametrize(
    "text", ["[tool.ruff]", "dependencies = ['loewner']", "not = = toml", "tool = 'loewner'"]
)
def test_a_pyproject_with_no_table_of_ours_is_passed_over(project, text):
    found = project({"pyproject.toml": "[tool.loewner]\nstrict = true", "a/pyproject.toml": text})
    assert found.of(Path("a/x.claims")).strict


def test_a_file_of_our_own_comes_before_the_pyproject(project):
    found = project({"pyproject.toml": "[tool.loewner]\nstrict = true", "loewner.toml": "strict = false"})
    assert not found.of(Path("x.claims")).strict


def test_the_command_line_overrides_strictness_and_adds_macros(project):
    project({"loewner.toml": 'strict = true\nmacros = ["m.tex"]', "m.tex": ""})
    settings = Configuration(macros=(Path("n.tex"),), strict=False).of(Path("x.tex"))
    assert (settings.strict, settings.macros) == (False, (Path("m.tex"), Path("n.tex")))
    assert not Configuration(isolated=True).of(Path("x.tex")).strict


def test_patterns_are_relative_to_their_file(project):
    text = 'exclude = ["drafts/", "./old.tex", "ch/*.md"]\nextend-exclude = ["*.Rmd"]'
    found = project({"p/loewner.toml": text, "p/x/drafts/loewner.toml": ""})
    out = ["p/x/drafts/a.tex", "p/old.tex", "p/ch/a.md", "p/x/a.Rmd"]
    kept = ["drafts/a.tex", "p/x/old.tex", "p/x/ch/a.md", "p/drafts.tex", "p"]
    assert [name for name in out + kept if found.excludes(Path(name))] == out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_read(project, encoding):
    found = project({"loewner.toml": 'exclude = ["Übungen"]\r\n'.encode(encoding)})
    assert found.excludes(Path("Übungen/a.tex"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "loewner.toml",
            "\nstrikt = true",
            "loewner.toml:2: `strikt` is not a setting (did you mean `strict`?)",
        ),
        ("loewner.toml", "[tool.loewner]", "loewner.toml:1: `tool` is not a setting (outside pyproject.toml"),
        ("loewner.toml", 'strict = "yes"', "loewner.toml:1: `strict` is true or false"),
        ("loewner.toml", 'exclude = "old"', "loewner.toml:1: `exclude` is a list of strings"),
        ("loewner.toml", "macros = [1]", "loewner.toml:1: `macros` is a list of strings"),
        ("loewner.toml", 'macros = ["m.tex"]', "loewner.toml:1: there is no file m.tex of macros"),
        ("loewner.toml", "exclude = ['a\\']", "loewner.toml:1: `exclude` has a faulty pattern"),
        ("loewner.toml", "strict = True", "loewner.toml is not TOML: Invalid value (at line 1, column 10)"),
        (
            "pyproject.toml",
            "[tool.mypy]\nstrict = true\n[tool.loewner]\nstrict = 1",
            "pyproject.toml:4: `strict`",
        ),
        ("pyproject.toml", "[tool]\nloewner = 1", "pyproject.toml:2: `tool.loewner` is a table"),
    ],
)
def test_a_fault_is_named_with_its_line(project, name, text, message):
    with pytest.raises(Problem) as caught:
        project({name: text}).of(Path("x.claims"))
    assert str(caught.value).startswith(message)
