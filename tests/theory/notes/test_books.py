"""The main file, the order of chapters and the macros of a book, as its author builds it."""

from pathlib import Path

import pytest

from proofs_checks.cli.named_files import gather
from theory.notes import limits
from theory.notes.books import read_chapters
from theory.notes.document import Help, Math, Unread

MAIN = "\\documentclass{{book}}\n{}\n\\begin{{document}}\n{}\n\\end{{document}}\n"
DEFINITION = r"\newcommand{\m}{M}"


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in {"LICENSE": "", **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    return write


def formulas(chapters):
    found = (piece for chapter in chapters for piece in chapter.pieces() if isinstance(piece, Math))
    return [math.fault or "".join(token.text for token in math.tokens).replace(" ", "") for math in found]


def whole():
    return [each.chapter for each in gather([Path()])]


@pytest.mark.parametrize(
    ("chapter", "files"),
    [
        (
            "one.tex",
            {"main.tex": MAIN.format(r"\usepackage{amsmath,own}", r"\include{one}"), "own.sty": DEFINITION},
        ),
        ("c/one.tex", {"b.tex": MAIN.format(DEFINITION + r"\def\dir{c}", r"\input{\dir/one} \def\m{N}")}),
        (
            "c/one.tex",
            {"tex/b.tex": MAIN.format(DEFINITION, r"\input{../c/all}"), "c/all.tex": r"\input{one}"},
        ),
        ("one.tex", {"b.tex": MAIN.format(DEFINITION, r"%\input{one}")}),
        (
            "one.tex",
            {
                "b.tex": MAIN.format(r"\def\input@path{{s/}}\input{defs}", r"\input{one}"),
                "s/defs.tex": DEFINITION,
            },
        ),
        ("1.Rmd", {"index.Rmd": f"---\nsite: bookdown::bookdown_site\n---\n{DEFINITION}"}),
        ("2.Rmd", {"_bookdown.yml": "", "1.Rmd": DEFINITION, "3.Rmd": r"\def\m{N}"}),
        ("1.Rmd", {"_output.yml": "pdf_book:\n  includes:\n    in_header: p.tex", "p.tex": DEFINITION}),
        ("c/a.qmd", {"_quarto.yml": "format:\n  pdf:\n    include-in-header:\n      text: " + DEFINITION}),
        ("c/a.md", {"_config.yml": "sphinx:\n  mathjax3_config:\n    macros:\n      m: '\\relax M'"}),
        ("a.md", {"myst.yml": "project:\n  math:\n    '\\m': '\\relax M'"}),
        ("_posts/a.md", {"_includes/head.html": '<script>MathJax = {macros: {m: "\\\\relax M"}}</script>'}),
        ("docs/a.md", {"mkdocs.yml": "extra_javascript: [j.js]", "docs/j.js": 'macros: {m: "\\\\relax M"}'}),
    ],
)
def test_a_chapter_has_the_same_macros_alone_and_in_its_folder(book, chapter, files):
    book({chapter: "Words $\\m$.\n", **files})
    assert formulas(read_chapters(chapter)) == formulas(whole())
    assert formulas(whole()) in (["M"], ["\\relaxM"])


def test_a_header_or_a_chunk_may_name_the_file_of_macros(book):
    header = "---\noutput:\n  includes:\n    in_header: p.tex\n---\n$\\m$"
    book({"p.tex": DEFINITION, "a.Rmd": header, "b.Rmd": '```{r}\ncat(readLines("p.tex"))\n```\n$\\m$'})
    assert formulas(whole()) == ["M", "M"]


def test_prose_that_speaks_of_macros_defines_none(book):
    book({"a.md": "MathJax macros are nice: $\\{x: \\alpha\\}$, 'x': '\\beta' and $\\x$"})
    assert formulas(whole())[-1] == "\\x"


@pytest.mark.parametrize(
    "settings",
    [
        {"_bookdown.yml": "rmd_files: [z.Rmd, a.Rmd]"},
        {"_quarto.yml": "book:\n  chapters:\n    - z.Rmd\n    - part: One\n      chapters: [a.Rmd]"},
        {"_toc.yml": "root: z\nchapters:\n- file: a"},
    ],
)
def test_chapters_come_in_the_order_of_the_book_and_other_files_after_them(book, settings):
    book({"a.Rmd": "$a$", "b.Rmd": "$b$", "z.Rmd": "$z$", **settings})
    assert formulas(whole()) == ["z", "a", "b"]


def test_each_chapter_is_read_once(book):
    book(
        {
            "all.tex": MAIN.format("", r"\chapter{A} $a$ \include{two} \include{one}"),
            "handout.tex": MAIN.format("", r"\input{one} $h$"),
            "one.tex": r"\chapter{B} $b$ \input{part}",
            "two.tex": r"\chapter{C} $c$",
            "part.tex": "$p$",
        }
    )
    assert [(str(each.path), formulas([each])) for each in whole()] == [
        ("all.tex", ["a"]),
        ("two.tex", ["c"]),
        ("one.tex", ["b", "p"]),
        ("handout.tex", ["h"]),
    ]


def test_a_built_copy_is_passed_over_and_said_to_be(book, capsys):
    built = dict.fromkeys(("a.md", "a.knit.md", "b.tex", "docs/a.md", "merged.Rmd"), "$built$")
    sources = {"a.Rmd": "$a$", "a.tex": "$t$", "b.Rnw": "$b$"}
    book({"_bookdown.yml": "output_dir: docs\nbook_filename: merged", **sources, **built})
    assert sorted(formulas(whole())) == ["a", "b", "t"]
    assert "a built copy is read only if it is named" in capsys.readouterr().err
    assert formulas(read_chapters("a.md")) == ["built"]


def test_what_the_author_declares_before_the_first_chapter_holds_in_each(book):
    book({"a.tex": MAIN.format("% loewner: let A : n x n", r"\chapter{A} $a$ \chapter{B} $b$")})
    assert [sum(isinstance(piece, Help) for piece in each.pieces()) for each in whole()] == [1, 1]


def test_settings_that_cannot_be_read_are_named_and_the_chapter_is_still_read(book):
    book({"_quarto.yml": "book: [", "a.qmd": "$a$"})
    (fault,) = (piece for piece in whole()[0].pieces() if isinstance(piece, Unread))
    assert "_quarto.yml are not read" in fault.reason
    assert formulas(whole()) == ["a"]


def test_settings_reach_no_file_outside_the_project(book):
    settings = "include-in-header: ../secret.tex\nchapters: [../secret.md]"
    book({"secret.tex": DEFINITION, "secret.md": "$s$", "p/_quarto.yml": settings, "p/a.qmd": "$\\m$"})
    assert formulas(each.chapter for each in gather([Path("p")])) == ["\\m"]


def test_a_namesake_in_another_course_lends_no_macros(book):
    book({"a/main.tex": MAIN.format(DEFINITION, r"\input{one}"), "a/one.tex": "", "b/one.tex": "$\\m$"})
    assert formulas(read_chapters("b/one.tex")) == ["\\m"]


def test_inputs_past_the_limit_of_depth_are_an_error(book):
    book({f"{n}.tex": f"${n}$ \\input{{{n + 1}}}" for n in range(limits.INPUT_DEPTH + 5)})
    (chapter,) = read_chapters("0.tex")
    (fault,) = (piece for piece in chapter.pieces() if isinstance(piece, Unread))
    assert (fault.chapter, len(formulas([chapter]))) == (True, limits.INPUT_DEPTH + 1)
    assert "past the limit" in fault.reason


def test_blocks_past_the_limit_of_depth_lose_no_formula(book):
    book({"a.tex": "\\begin{proof} $a$ " * 1000})
    assert formulas(whole()) == ["a"] * 1000


def test_settings_that_repeat_themselves_by_aliases_are_read_once(book):
    lines = (f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]" for n in range(1, 60))
    book({"_quarto.yml": "\n".join([f"k0: &k0 ['{DEFINITION}']", *lines]), "a.qmd": "$\\m$"})
    assert formulas(whole()) == ["M"]


def test_the_search_for_missing_inputs_ends_with_an_error(book):
    book({"a.tex": "\\input{gone}" * (2 * limits.INPUT_FILES)})
    *missed, last = (piece for piece in whole()[0].pieces() if isinstance(piece, Unread))
    assert (len(missed), last.chapter) == (limits.INPUT_FILES, True)
    assert "no more are tried" in last.reason
