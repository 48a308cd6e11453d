"""Long formulas, on a phone, on a projector and on paper."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main
from proofs_checks.reports.html import math
from theory.language import Problem, parse_statement
from theory.language.mathml import to_mathml

CLAIMS = Path(__file__).with_name("wide.claims")
MARGIN = 16 / 25.4  # of the printed page, in inches
A4_TEXT = round((210 / 25.4 - 2 * MARGIN) * 96)  # in pixels
MEDIA = [("screen", 390), ("screen", 800), ("screen", 1920), ("print", A4_TEXT)]

SPILLING = """() => [...document.querySelectorAll('.formula math, .matrix')].filter((piece) => {
    if (!piece.checkVisibility()) return false;
    const boxes = ['.wide, .reason, p, li', '.card, .setting, body'].map((each) => piece.closest(each));
    return [piece, ...piece.children].some((part) => boxes.some((box) => {
        const [ink, room] = [part, box].map((each) => each.getBoundingClientRect());
        return ink.left < room.left - 1 || ink.right > room.right + 1;
    }));
}).map((piece) => piece.textContent)"""

OVERPRINTED = """() => [...document.querySelectorAll('.card')].flatMap((card) => {
    const pieces = [...card.querySelectorAll('math, .reason')].filter((each) => each.checkVisibility());
    const boxes = pieces.map((each) => each.getBoundingClientRect());
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    return pieces.filter((piece, i) =>
        pieces.some((other, j) => i < j && !piece.contains(other) && meet(boxes[i], boxes[j]))
    ).map((piece) => piece.textContent);
})"""

# What follows a piece must not start above that piece's last line, or it would be read too early.
OUT_OF_ORDER = """() => [...document.querySelectorAll('.run > *, .left')].filter((piece) => {
    const lines = (each) => [each, ...each.querySelectorAll('math')]
        .filter((part) => part.matches('math') && !part.closest('.cell') && part.checkVisibility())
        .map((part) => part.getBoundingClientRect());
    const next = piece.nextElementSibling;
    const [last, first] = [lines(piece).at(-1), next && lines(next)[0]];
    if (!last || !first || first.top >= last.bottom - 2) return false;
    return first.bottom <= last.top + 2 || first.left < last.right - 1;
}).map((piece) => piece.textContent)"""

# The first character of each line of a formula.
LINE_STARTS = """(formula) => {
    const crosses = [...formula.querySelectorAll('.times')].filter((each) => {
        const style = getComputedStyle(each, '::before');
        return parseFloat(style.width) < 1.1 * parseFloat(style.fontSize);
    });
    let bottom = -Infinity;
    return [...formula.querySelectorAll('math')].flatMap((piece) => {
        const box = piece.getBoundingClientRect();
        const isNew = box.top >= bottom - 1;
        bottom = Math.max(bottom, box.bottom);
        const crossed = crosses.some((cross) => cross.parentNode.querySelector('math') === piece);
        return crossed ? [isNew ? '×' : 'a cross within a line'] : isNew ? [piece.textContent[0]] : [];
    });
}"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    arguments = ["report", "-j1", str(CLAIMS), "-o", str(folder / "wide.html")]
    assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    return folder


def unfolded(visit, medium, width):
    tab = visit("wide", viewport={"width": width, "height": 900})
    tab.emulate_media(media=medium)
    tab.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    return tab


@pytest.mark.parametrize(("medium", "width"), MEDIA)
def test_no_formula_leaves_its_box_covers_another_or_is_read_out_of_order(visit, medium, width):
    tab = unfolded(visit, medium, width)
    assert tab.locator(".step").count() > 30 and tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.evaluate(SPILLING) == []
    assert tab.evaluate(OVERPRINTED) == []
    assert tab.evaluate(OUT_OF_ORDER) == []


@pytest.mark.parametrize(
    ("claim", "starts"),
    [("woodbury", {"=", "−"}), ("implication", {"⟹"}), ("product", {"×", "="}), ("deep", {"+", "="})],
)
def test_a_line_goes_on_with_the_loosest_sign_and_only_where_it_must(visit, claim, starts):
    def later_lines(width):
        tab = visit("wide", viewport={"width": width, "height": 900})
        return set(tab.locator(f"#{claim} .statement").evaluate(LINE_STARTS)[1:])

    assert set() < later_lines(390) <= starts and later_lines(1920) == set()


def test_on_a_phone_only_a_wide_matrix_is_set_in_small_type(visit):
    small = unfolded(visit, "screen", 390).evaluate(
        """[...document.querySelectorAll('.statement .formula:not(:has(.matrix, mtable))')]
            .filter((each) => parseFloat(getComputedStyle(each).fontSize) < 13)
            .map((each) => each.textContent)"""
    )
    assert small == []


def test_reasons_are_typeset(visit):
    reasons = unfolded(visit, "screen", 1920).locator(".reason")
    assert reasons.locator("math").count() > 10
    assert [text for text in reasons.all_text_contents() if "^" in text or "`" in text] == []


def test_the_printed_page_keeps_every_word_within_its_margins(visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    visit("wide").pdf(path=tmp_path / "wide.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "wide.pdf", "-"])
    words = list(ElementTree.fromstring(text).iterfind(".//{*}word"))
    assert sum(word.text == "Proof" for word in words) >= 8
    assert max(float(word.get("xMax")) for word in words) <= (210 / 25.4 - MARGIN) * 72 + 1
    # Chromium would shrink a page on which something sticks out, and its title with it.
    title = next(word for word in words if word.text == CLAIMS.name)
    tab = unfolded(visit, "print", A4_TEXT)
    wanted = tab.locator("h1").evaluate("(h1) => ((h1.style.width = 'fit-content'), h1.offsetWidth)")
    assert float(title.get("xMax")) - float(title.get("xMin")) == pytest.approx(wanted * 72 / 96, rel=0.02)


@pytest.mark.parametrize("level", ["(A + {})'", "tr(A + {})", "1 / (s + {})", "[A, {}; A, A]"])
def test_a_formula_is_broken_however_deep_the_reader_lets_it_be(level):
    text = "A"
    with pytest.raises(Problem):
        while True:
            deepest, text = parse_statement(f"{text} = A"), level.format(text)
    assert characters(math(deepest)).count("A") == characters(to_mathml(deepest)).count("A") > 1


def characters(markup):
    """Without square brackets, which a grid draws with its borders."""
    return "".join(ElementTree.fromstring(markup).itertext()).replace("[", "").replace("]", "")


def test_breaking_keeps_every_character_in_its_order():
    lines = [line for line in CLAIMS.read_text().splitlines() if line.startswith(("claim", "slip"))]
    for line in lines:
        statement = parse_statement(line.partition(": ")[2])
        assert characters(math(statement)) == characters(to_mathml(statement)), line
