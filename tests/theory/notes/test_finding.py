"""Finding the mathematics, expanding macros, and what a fault or a limit costs."""

import json
import subprocess
import sys

import pytest

from theory.language import Problem
from theory.notes import limits
from theory.notes.document import Math, Unread
from theory.notes.finding import Finder


def pieces(path, text, *macro_files):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(Finder(path, macro_files).pieces())


def formulas(found):
    return [
        p.fault or "".join(t.text for t in p.tokens).replace(" ", "") for p in found if isinstance(p, Math)
    ]


def test_the_suffixes_load_no_reader():
    code = (
        "import sys, theory.notes; sys.exit('theory.notes.finding' in sys.modules or 'flint' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_markdown_skips_programs_and_reads_theorem_blocks(tmp_path):
    text = (
        "It costs $5 or $6, and `$code$`. <!-- $old$ -->\n\n```{r}\nx$y; z$w\n```\n\n```{theorem}\n$a$\n```\n"
        "```{math}\n:label: one\nb\n```\n> $$\n> c\n> $$\n\\[d\\] \\(e\\)"
    )
    assert formulas(pieces(tmp_path / "a.Rmd", text)) == list("abcde")


def test_latex_skips_chunks_comments_and_verbatim(tmp_path):
    text = (
        "<<a>>=\nx$y$\n@\n% $no$\n5\\% $a$$b$ \\verb|$c$|\n\\begin{verbatim}$d$\\end{verbatim}\\\\[2pt] $$e$$"
    )
    assert formulas(pieces(tmp_path / "a.Rnw", text)) == list("abe")


def test_macros_take_arguments_and_change_in_order(tmp_path):
    text = r"""\newcommand{\E}[2][n]{E_#1[#2]} \def\t#1{#1'} \let\u\t $\E{\u x} \E[m]y$
        \renewcommand\t{T} \providecommand{\t}{U} \DeclareMathOperator*{\tr}{tr} $\t \u a \tr$"""
    assert formulas(pieces(tmp_path / "a.tex", text)) == ["E_n[x']E_m[y]", r"Ta'\operatorname{tr}"]


def test_macros_may_come_from_any_text_file(tmp_path):
    (tmp_path / "config.yml").write_text('macros:\n  vx: "\\\\mathbf{x}"\nheader: \\newcommand{\\y}{Y}')
    assert formulas(pieces(tmp_path / "a.md", r"$\vx \y$", tmp_path / "config.yml")) == [r"\mathbf{x}Y"]


def test_what_a_macro_produces_has_the_place_of_its_call(tmp_path):
    (math,) = (
        p for p in pieces(tmp_path / "a.tex", "\\def\\a{BC}\r\n\r\n$$\r\n\\a$$") if isinstance(p, Math)
    )
    span = math.passage.span(math.tokens[-1].start, math.tokens[-1].end)
    assert (span.line, span.text) == (4, "\\a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\def\a{\a} $$\a$$", "recurses"),
        (r"\def\a#1{\a{#1#1}} $$\a x$$", "recurses"),
        (r"\def\a#1{#1} $$\a{x$$", "unbalanced"),
        ("$$ x\n\nThe text goes on", "never closed"),
        ("\\begin{align} x", "never closed"),
        ("$$" + "x+" * limits.FORMULA_CHARACTERS + "x$$", "longer than"),
    ],
    ids=range(6),
)
def test_a_fault_costs_only_its_display(tmp_path, text, message):
    fault, after = formulas(pieces(tmp_path / "a.tex", text + "\n\nThen we have $$y$$"))
    assert message in fault
    assert after == "y"


def test_inputs_are_read_once_and_a_missing_one_is_reported(tmp_path):
    (tmp_path / "b.tex").write_text(r"\def\a{A} $b$ \input{a}")
    found = pieces(tmp_path / "a.tex", r"\input{b} \input{gone} $\a$")
    assert formulas(found) == ["b", "A"]
    cycle, missing = (piece.reason for piece in found if isinstance(piece, Unread))
    assert "inputs itself" in cycle
    assert "`gone` was not found" in missing


@pytest.mark.parametrize("name", ["../secret", "link", "{root}/secret"])
def test_an_input_outside_the_project_is_not_read(tmp_path, name):
    (tmp_path / "secret.tex").write_text("$s$")
    (tmp_path / "project/.git").mkdir(parents=True)
    (tmp_path / "project/link.tex").symlink_to(tmp_path / "secret.tex")
    found = pieces(tmp_path / "project/a.tex", f"\\input{{{name.format(root=tmp_path)}}} $a$")
    assert formulas(found) == ["a"]
    assert any(isinstance(piece, Unread) and "outside" in piece.reason for piece in found)


def test_a_notebook_gives_the_cell_and_the_line_as_saved(tmp_path):
    cells = [
        {"cell_type": "code", "source": ["$no$"]},
        {"cell_type": "markdown", "source": ["é😀\n", "$\\beta$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (math,) = (piece for piece in pieces(tmp_path / "a.ipynb", text) if isinstance(piece, Math))
    assert (math.passage.cell, math.span.text) == (2, "\\\\beta")
    assert "beta" in text.splitlines()[math.span.line - 1]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.ipynb", b"{", "not a Jupyter"),
        ("a.ipynb", b"[1]", "not a Jupyter"),
        ("a.md", b"PK\3\4\0\0", "not text"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, data, message):
    with pytest.raises(Problem, match=f"{name}.*{message}"):
        pieces(tmp_path / name, data)


def test_prose_in_another_encoding_does_no_harm(tmp_path):
    assert formulas(pieces(tmp_path / "a.tex", "Größe $x$".encode("latin-1"))) == ["x"]
