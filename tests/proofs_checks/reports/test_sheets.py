"""The page of notes shows the author's own formulas."""

import json

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main
from proofs_checks.reports.authors_latex import rows_of
from theory.notes.macros import tokenize

MARKUP = "<img src=x onerror=alert(1)>"
LONG = " + ".join(["A B A'"] * 14)
NOTES = rf"""\newcommand{{\t}}{{^\top}}
\section{{Products {MARKUP}}}
Let $A$ and $B$ be $n \times n$ matrices. Then
\[ (AB)\t = B\t A\t \]
Also
\begin{{align}} (A + B)^2 &= (A + B)(A + B) \label{{one}} \\[2pt]
  &= A^2 + AB - BA + B^2 \end{{align}}
Now we integrate.
\[ \oint \mathbf{{f}} \text{{ for $x$ in {MARKUP}}} \href{{javascript:1}}{{z}} \unknown \]
Lastly,
\[ {LONG} = 14 A B A' \]
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    (folder / "a.tex").write_text(NOTES)
    cells = [{"cell_type": "markdown", "source": [text]} for text in ("Words.", NOTES[NOTES.index("Let") :])]
    (folder / "b.ipynb").write_text(json.dumps({"cells": cells}, indent=1))
    for name in ("a.tex", "b.ipynb"):
        call = ["report", str(folder / name), "-o", str(folder / f"{name[0]}.html")]
        assert CliRunner().invoke(main, call, catch_exceptions=False).exit_code == 0
    return folder


def test_each_formula_is_marked_in_order_with_its_place(visit):
    tab = visit("a")
    assert tab.locator(".written > header .badge").all_text_contents() == [
        "holds",
        "wrong",
        "unchecked",
        "holds",
    ]
    places = tab.locator(".written > header .place").all_text_contents()
    assert [place.rpartition("a.tex:")[2] for place in places] == ["4", "6", "9", "11"]
    assert tab.locator(".written.refuted .line").all_text_contents() == ["6", "7"]
    assert "".join(tab.locator(".row > .wrong").all_text_contents()) == "=A2+AB−BA+B2"
    assert "(cell 2)" in visit("b").locator(".written > header .place").first.text_content()


def test_the_authors_text_stays_text(visit):
    tab = visit("a")
    assert tab.locator("img, .lines [href]").count() == 0
    shown = tab.locator(".written.skipped .row").text_content().replace("\xa0", " ")
    assert shown == f"∮\N{MATHEMATICAL BOLD SMALL F} for x in {MARKUP}z\\unknown"


@pytest.mark.parametrize(("width", "media"), [(360, "screen"), (680, "print")])
def test_a_long_formula_wraps_on_a_phone_and_on_paper(visit, width, media):
    tab = visit("a", viewport={"width": width, "height": 800})
    tab.emulate_media(media=media)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.evaluate(
        "[...document.querySelectorAll('.proved .lines')].every(x => x.scrollWidth <= x.clientWidth)"
    )
    assert tab.locator(".written > header .place").first.is_visible()


def test_the_page_can_show_only_the_alarms(visit):
    tab = visit("a")
    tab.check(".alarms-only input")
    assert tab.locator(".written:visible > header .badge").all_text_contents() == ["wrong"]


def test_a_row_that_starts_with_a_bracket_keeps_it():
    rows = rows_of(tokenize(r"a \\[1ex] b \\[c] d"))
    assert ["".join(token.text for token in row[0].tokens).strip() for row in rows] == ["a", "b", "[c] d"]


def test_a_negated_sign_is_struck_through():
    ((piece,),) = rows_of(tokenize(r"a \not\in b"))
    assert "\N{NOT AN ELEMENT OF}" in piece.html
