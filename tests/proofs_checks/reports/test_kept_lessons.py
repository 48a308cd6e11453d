"""The lessons of an unchanged file come from the cache, and no edit leaves a stale one."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main
from proofs_checks.reports import page

FILES = {
    "lets.claims": "let A, B : n x n, symmetric\n",
    "a.claims": 'include "lets.claims"\n# A remark.\nclaim turned: (A B)\' = B A\n',
    "b.md": "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n$$(AB)' = B'A'$$\n",
}


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Gives the page, and the names of the claims that were taught for it."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    names, taught = [], page.taught
    monkeypatch.setattr(page, "taught", lambda result: names.append(result.name) or taught(result))

    def written(*options):
        names.clear()
        arguments = ["report", "a.claims", "b.md", "-o", "page.html", "-j1", *options]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        return Path("page.html").read_text("utf-8"), list(names)

    return written


def test_an_unchanged_page_is_the_same_and_teaches_nothing(report):
    text, names = report()
    assert names == ["turned", "line_3"]
    assert report() == (text, [])
    assert report("--no-cache") == (text, names)


@pytest.mark.parametrize(
    ("name", "old", "new", "taught"),
    [
        ("lets.claims", "symmetric", "skew", "turned"),
        ("lets.claims", "symmetric", "invertible", "turned"),
        ("a.claims", "A remark", "Another", "turned"),
        ("b.md", "B'A'", "A'B'", "line_3"),
    ],
)
def test_an_edit_renews_the_lessons_that_it_bears_on(report, name, old, new, taught):
    report()
    Path(name).write_text(FILES[name].replace(old, new))
    assert report() == (report("--no-cache")[0], [taught])


def test_the_lesson_of_a_link_outlives_an_edit_above_it(report):
    report()
    Path("b.md").write_text(FILES["b.md"].replace("Then", "Clearly\n\n$$(A + B)' = A' + B'$$\n\nand then"))
    assert report() == (report("--no-cache")[0], ["line_3"])
    Path("b.md").write_text("\n\n" + Path("b.md").read_text())
    assert report() == (report("--no-cache")[0], [])
