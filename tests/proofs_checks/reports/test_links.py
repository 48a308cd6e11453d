"""Links to claims, from symbols to their definitions, and what the page says of its notation."""

import pytest
from click.testing import CliRunner

from proofs_checks.cli import main

FIRST = """section Ridge
let X : n x p, full column rank
let beta_1, c : p x 1
let y ~ N(X beta_1, I)
define b = (X'X)^-1 X'y
define twice(c) = 2 c
"""
REST = """claim risk: MSEM[b, beta_1] = Cov[b]
claim unfold: twice(beta_1') = 2 beta_1'
claim X'X >= 0
find spread: Cov[b]
find ordered: when c'c <= 0
section Order
let X : n x n, positive definite
claim inverse: X^-1 > 0
"""
FILES = {
    "before": {"a.claims": FIRST + REST},
    "after": {"a.claims": FIRST + "claim c = c\n" + REST},
    "shared": dict.fromkeys(("a.claims", "b.claims"), "let A : n x n\nclaim same: A = A\n"),
    "notes": {"a.md": "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n$$(AB)' = B'A'$$\n"},
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for page, files in FILES.items():
        for name, text in files.items():
            (folder / name).write_text(text)
        arguments = ["report", "-j1", *(str(folder / name) for name in files), "-o", f"{folder / page}.html"]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    return folder


def anchors(tab):
    return [each.get_attribute("id") for each in tab.locator(".anchor").all()]


def test_a_link_stays_with_its_claim_when_another_is_added(visit):
    before, after = anchors(visit("before")), anchors(visit("after"))
    assert before[0] == "risk" and after[1:] == before and after[0] not in before


def test_a_name_that_two_claims_have_is_qualified(visit):
    assert anchors(visit("shared")) == ["a-claims.same", "b-claims.same"]


def test_a_card_offers_its_link(visit):
    tab = visit("before")
    tab.get_by_role("link", name="Link to inverse").click()
    assert tab.url.endswith("#inverse") and tab.inner_text(":target h4") == "inverse"


@pytest.mark.parametrize("page", FILES)
def test_each_link_has_one_target(visit, page):
    tab = visit(page)
    ids = tab.evaluate("[...document.querySelectorAll('[id]')].map((each) => each.id)")
    links = tab.evaluate("[...document.querySelectorAll('a')].map((each) => each.getAttribute('href'))")
    assert len(set(ids)) == len(ids) and {link[1:] for link in links} <= set(ids)


def test_a_symbol_leads_to_the_definition_of_its_own_section(visit):
    tab = visit("before")
    for claim, said in (("inverse", "positive definite"), ("unfold\\~2", "≔")):
        tab.locator(f"#{claim} .statement a").first.click()
        assert said in tab.locator(".said:target").text_content().replace("\xa0", " ")


def test_a_symbol_is_reached_by_tab_and_shows_its_definition_in_place(visit):
    tab = visit("before")
    tab.focus("#inverse .own-link")
    tab.keyboard.press("Tab")
    assert tab.is_visible(".peek") and "definite" in tab.text_content(".peek")
    tab.keyboard.press("Enter")
    assert "definite" in tab.text_content(".said:target")


def test_a_parameter_does_not_lead_to_the_name_that_it_hides(visit):
    links = visit("before").locator("[id='symbol.twice'] a").all()
    assert [link.text_content() for link in links] == ["twice"]


def test_a_symbol_of_notes_unfolds_its_declaration(visit):
    tab = visit("notes")
    tab.click(".held > summary")
    tab.locator(".statement a").first.click()
    tab.wait_for_selector(".said.let:target")


def test_the_order_and_msem_are_explained_once_and_msem_only_where_it_is_used(visit):
    tab = visit("before")
    text = tab.text_content("body")
    assert text.count("Loewner order") == text.count("mean squared error matrix") == 1
    tab.locator("#risk .statement a").first.click()
    assert "mean squared error matrix" in tab.text_content(":target")
    assert "mean squared error matrix" not in visit("shared").text_content("body")


def test_a_question_and_its_answer_are_typeset(visit):
    tab = visit("before")
    assert tab.text_content("#spread .find .formula") == "Cov[b]"
    assert tab.text_content("#spread .answer .formula").replace("\u2062", "") == "(X′X)−1"
    assert "necessary and sufficient" in tab.inner_text("#ordered")
    assert tab.locator("#ordered .answer math").count()
    assert not tab.locator(".find code, .answer code").count()
