"""The tree of blocks, with labels and references."""

import pytest

from theory.notes.document import Block, Kind, Math, Prose
from theory.notes.finding import Finder
from theory.notes.references import targets


@pytest.fixture
def tree(tmp_path):
    def read(text, name="a.md"):
        (tmp_path / name).write_bytes(text.encode())
        return Finder(tmp_path / name).document()

    return read


def places(root):
    """Each formula, with the kinds of the blocks around it."""
    return {
        "".join(token.text for token in piece.tokens).strip(): " ".join(block.kind for block in piece.blocks)
        for piece in root.pieces()
        if isinstance(piece, Math)
    }


def test_latex_environments_nest(tree):
    root = tree(
        r"""\newtheorem{satz}{Lemma} \def\bp{\begin{proof}} \def\ep{\end{proof}}
\chapter{One} $a$ \section{Two} \begin{satz}[Named]\label{s} $b$\footnote{See $c$.} $d$ \end{satz}
\bp \begin{itemize} \item $e$ \end{itemize} $f$ \ep $g$
\begin{frame}{Slide} \begin{tabular}{c} $h$ \end{tabular} \section{Never closed} $i$ \chapter{Three} $j$""",
        "a.tex",
    )
    assert places(root) == {
        "a": "section",
        "b": "section section theorem",
        "c": "section section theorem",
        "d": "section section theorem",
        "e": "section section proof",
        "f": "section section proof",
        "g": "section section",
        "h": "section section frame",
        "i": "section section",
        "j": "section",
    }
    (lemma,) = (node for node in root.nodes() if isinstance(node, Block) and node.kind == Kind.THEOREM)
    assert (lemma.title, lemma.span.line) == ("Named", 2)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("::: {#thm-one}\n## A title\n$a$\n:::", "theorem"),
        ('::: {.example #two name="A proof"}\n$a$\n:::', "example"),
        ("::: {.callout-note}\n## Proof\n$a$\n:::", "proof"),
        ("```{lemma, three}\n$a$\n```", "theorem"),
        ("````{prf:definition} Rank\n:label: four\n```{math}\na\n```\n````", "definition"),
        ("```{solution-start} five\n```\n$a$\n```{solution-end}\n```", "solution"),
        ('???+ question "One"\n    Words.\n\n    $a$', "exercise"),
        ("1. One\n\n    - $a$\n\n    Words.\n2. Two", ""),
    ],
)
def test_markdown_blocks_end_where_they_should(tree, text, kinds, newline):
    assert places(tree(f"{text}\n\nThen $b$.\n".replace("\n", newline))) == {"a": kinds, "b": ""}


def test_indented_code_is_not_read_and_a_formula_may_have_a_line_that_starts_with_greater(tree):
    assert list(places(tree("Type:\n\n    $$a$$\n\n$$\nb\n> c\n$$\n\n> $$d\n> > e$$"))) == ["b > c", "d > e"]


@pytest.mark.parametrize(
    ("name", "display", "mention"),
    [
        ("a.tex", r"\begin{equation} a \label{one} \end{equation}", r"\eqref{one}"),
        ("a.tex", r"$$ a \eqno(3) $$", "(3)"),
        ("a.md", r"$$ a \tag{3} $$", "equation 3"),
        ("a.Rmd", r"\begin{equation} a (\#eq:one) \end{equation}", r"\@ref(eq:one)"),
        ("a.qmd", "$$ a $$ {#eq-one}", "@eq-one"),
        ("a.md", "$$\na\n$$ (one)", "{eq}`one`"),
        ("a.md", "```{math}\n:label: one\na\n```", "{eq}`one`"),
    ],
)
def test_a_reference_finds_its_display(tree, name, display, mention):
    root = tree(f"{display}\n\n$$z$$\n\nBy {mention} and f(3), it holds.", name)
    ((reference, cited),) = targets(root.pieces()).items()
    assert cited is next(piece for piece in root.pieces() if isinstance(piece, Math))
    (prose,) = (piece for piece in root.pieces() if isinstance(piece, Prose) and piece.references)
    assert prose.text[: reference.at].endswith("By ")
