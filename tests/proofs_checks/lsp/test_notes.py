"""Notes in an editor, through the real command and a real client."""

import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")

MACROS = "\\newcommand{\\bX}{\\mathbf{X}}\n\\newcommand{\\inv}{^{-1}}\n"
BOOK = "\\documentclass{book}\n\\input{macros}\n\\begin{document}\n\\include{parts/hat}\n\\end{document}\n"
HAT = r"""\chapter{The hat matrix}
Let $\bX$ be an $n \times p$ matrix of full column rank.
Let $H = \bX(\bX'\bX)\inv\bX'$. Then
\begin{align}
H H &= \bX(\bX'\bX)\inv\bX'\bX(\bX'\bX)\inv\bX' \\ % 𝐗
 &= \bX(\bX'\bX)\bX' \label{two} \\
 &= H.
\end{align}
"""
SLIP = ("refuted", r"\bX(\bX'\bX)\bX'")


@pytest.fixture
def chapter(editor):
    """On disk it is empty."""
    for name, text in {"LICENSE": "", "main.tex": BOOK, "macros.tex": MACROS, "parts/hat.tex": ""}.items():
        editor.save(name, text)
    return editor.open("parts/hat.tex", HAT.replace("\n", "\r\n"), "latex")


async def test_an_unsaved_chapter_has_the_macros_of_its_book_and_its_slip_has_a_fix(chapter):
    await chapter.shows(SLIP)
    hover = await chapter.hover("&= |H.")
    assert "proved\nread as: " in hover
    assert "using: `X is full column rank` (line 2)" in hover
    assert (await chapter.hover(r"H H &= \b|X")).startswith(
        "X : n x p  (line 2)\nX is full column rank  (line 2)"
    )
    (place,) = await chapter.definition("&= |H.")
    assert (place.uri, place.range.start.line) == (chapter.uri, 2)
    (action,) = await chapter.actions(r"\label")
    mended = chapter.edited(action)
    assert mended == chapter.text.replace(SLIP[1], r"\bX(\bX'\bX)^{-1} \bX'")
    chapter.type(mended)
    await chapter.shows()
    assert "proved" in await chapter.hover(r"^{-1}")


async def test_after_an_edit_of_the_prose_no_link_is_proved_until_it_is_read_again(chapter):
    assert "proved" in await chapter.hover("&= |H.")
    chapter.replace(r"Let $H = \bX", "\r\n" + r"Let $H = 2\bX")
    found = await chapter.client.text_document_hover_async(
        types.HoverParams(chapter.id, chapter.at("&= |H."))
    )
    assert found is None or not any(line.startswith("proved") for line in found.contents.value.splitlines())


async def test_an_alarm_moves_with_its_line_and_says_that_it_is_not_current(editor, chapter):
    await chapter.shows(SLIP)
    chapter.replace("Let $H", "\r\n\r\nLet $H")
    await chapter.shows(SLIP)
    (flag,) = next(one for one in editor.history if (one.uri, one.version) == (chapter.uri, 2)).diagnostics
    assert (flag.range.start.line, chapter.under(flag.range)) == (7, SLIP[1])
    assert flag.message.endswith("is being checked again")
    chapter.replace(r"\label{two}", r"\label{two} % loewner: ignore" + "\r\n")
    await chapter.shows()


async def test_unsaved_macros_count(editor, chapter):
    assert "proved" in await chapter.hover("&= |H.")
    editor.open("macros.tex", MACROS.replace("^{-1}", ""), "latex")
    assert "^-1" not in await chapter.hover("&= |H.")


async def test_markdown_has_the_macros_that_the_settings_name(editor):
    editor.save("loewner.toml", 'macros = ["mine.sty"]\n')
    editor.save("mine.sty", "\\newcommand{\\T}{^\\top}\n")
    text = "Let $A$ and $B$ be $n \\times n$ matrices. 😀 Then $$(A + B)\\T = B\\T + A\\T = A\\T - B\\T$$\n"
    tab = editor.open("new.md", text, "markdown")
    await tab.shows(("refuted", "A\\T - B\\T"))
    assert await tab.colours() == []


async def test_a_companion_is_read_with_its_notes_and_not_alone(editor):
    editor.save("notes.md", "Let $A$ be a symmetric $n \\times n$ matrix. Then $$(A A)' = A A$$\n")
    tab = editor.open("notes.claims", "claim same: A' = A\nclaim square: A A = A\n")
    await tab.shows(("refuted", "A A = A"))
    assert (await tab.hover("same")).startswith("proved")


async def test_notes_that_cannot_be_read_say_why(editor):
    tab = editor.open("broken.ipynb", "{ half\n", "json")
    assert "is not a Jupyter notebook" in (await tab.shows(("error", "{ half")))[0].message


@pytest.mark.parametrize(
    ("formula", "mended"),
    [
        (r"W^{-1}W_1 + W^{-1}W_1 = I_p", r"W^{-1}W_2 + W^{-1}W_1 = I_p"),
        (
            r"\text{tr}(W'_1 W^2) = \text{tr}(W^2 W'_1) = -\text{tr}(W^2 W'_1 I)",
            r"\text{tr}(W'_1 W^2) = \text{tr}(W^2 W'_1) = \text{tr}(W^2 W'_1 I)",
        ),
    ],
)
async def test_a_fix_may_be_on_either_side_and_keeps_the_authors_spelling(editor, formula, mended):
    text = "Suppose $W_1 > 0$ and $W_2 > 0$ are $p \\times p$ matrices. Let $W = W_1 + W_2$. Then\n$${}$$\n"
    tab = editor.open("a.md", text.format(formula), "markdown")
    assert await tab.fixed(formula) == [text.format(mended)]


async def test_the_edit_that_a_query_suggests_is_a_fix_once_it_is_proved(editor):
    text = "Let $A$ and $B$ be $n \\times n$ matrices. Suppose that\n$$(AB)' = A'B'$$\n"
    tab = editor.open("a.md", text, "markdown")
    await tab.shows(("query", "A'B'"))
    (mended,) = await tab.fixed("(AB)")
    assert mended.replace(" A'", "A'") == text.replace("A'B'", "B'A'")
