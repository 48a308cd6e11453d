"""Claims files in an editor, through the real command and a real client."""

import random

import psutil
import pytest
from lsprotocol import types

from proofs_checks import check
from theory import parse

pytestmark = pytest.mark.asyncio(loop_scope="session")

SQUARES = """let A, B : n x n, symmetric
claim turned: (A B)' = B A
claim squares: A <= B => A^2 <= B^2
"""
OLS = """let X : n x p, full column rank
let β : p x 1
let σ : scalar, positive
let Y ~ N(X β, σ^2 I)
assume n > p
define b = (X'X)^-1 X'Y
define fit(β) = X β
claim unbiased: E[b] = β
"""


async def test_a_false_claim_is_flagged_at_its_cause_until_it_is_mended(editor):
    tab = editor.open("a.claims", SQUARES)
    (flag,) = await tab.shows(("refuted", "A^2 <= B^2"))
    assert flag.severity == types.DiagnosticSeverity.Error
    assert flag.message.startswith("refuted: it has a counterexample\nwith  n = 1")
    tab.replace("A^2 <= B^2", "tr(A) <= tr(B)")
    await tab.shows()
    assert await tab.hover("squares") == "proved"
    assert not list(editor.folder.iterdir())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_ranges_are_exact_after_greek_and_astral_letters(editor, end):
    lines = [
        "\ufefflet Σ : n × n # 𝔸\x0c\u2028",
        "let β : n × 1",
        "claim 𝛃𝟙é: β′Σβ = β′ Ω β",
        "claim 𝕩: Σ = 𝐀",
    ]
    tab = editor.open("a.claims", end.join(lines))
    await tab.shows(("ill-formed", "Ω"), ("ill-formed", "𝐀"))
    assert await tab.hover("β′|Σβ") == "let Sigma : n x n"
    (place,) = await tab.definition("Ω |β")
    assert (place.range.start, tab.under(place.range)) == (tab.at("β : n"), "β")


async def test_an_editor_that_counts_bytes_and_asks_again_for_hints(neovim):
    assert neovim.encoding == "utf-8"
    tab = neovim.open("a.claims", OLS + "claim 𝛃: σ β = Ω\nfind Cov[b] # of β̂\n")
    await tab.shows(("ill-formed", "Ω"))
    assert (await tab.hover("find")).startswith("proved\nanswer: ")
    (hint,) = await tab.hints()
    assert (hint.label, hint.position) == ("→ sigma^2 (X' X)^-1", tab.at("Cov[b]| #"))
    await tab.colours()
    await neovim.until(lambda: neovim.refreshes)


async def test_a_hover_gives_shapes_and_hypotheses(editor):
    tab = editor.open("a.claims", OLS + "assume X'X = I\nclaim tr(X'X) = p\n")
    assert await tab.hover("E[|b]") == "define b = (X' X)^-1 X' Y\n# b : p x 1"
    assert await tab.hover("tr(|X'X)") == "let X : n x p, full column rank\nassume X' X = I"
    assert await tab.hover("= (|X'X)") == "let X : n x p, full column rank"
    assert (await tab.hover("n > p")).endswith("any whole number from 1\nassume n > p")
    assert await tab.hover("= X |β") == "# beta is a parameter of this define"
    assert (await tab.hover("tr(X")).startswith("tr: ")


async def test_a_name_leads_to_its_declaration_in_its_own_section(editor):
    tab = editor.open("a.claims", OLS + "section Two\nlet b : m x 1\nclaim b'b >= 0\n")
    for use, declared in [
        ("E[|b]", "define |b"),
        ("|b'b", "let |b : m"),
        ("b] = |β", "let |β"),
        ("= X |β", "fit(|β)"),
        ("n > |p", "let |X"),
    ]:
        (place,) = await tab.definition(use)
        assert (place.uri, place.range.start) == (tab.uri, tab.at(declared))
    uses = await tab.client.text_document_document_highlight_async(
        types.DocumentHighlightParams(tab.id, tab.at("E[|b]"))
    )
    assert [use.range.start for use in uses] == [tab.at("define |b"), tab.at("E[|b]")]


async def test_words_are_coloured_by_what_they_stand_for(editor):
    tab = editor.open("a.claims", "let x : n x 1, nonzero # 𝕩\nclaim c: tr(x x') $\n  >= 0")
    assert " ".join(f"{word}/{kind}" for word, kind in await tab.colours()) == (
        "let/keyword x/variable n/type x/keyword 1/number nonzero/keyword # 𝕩/comment claim/keyword c/string"
        " tr/function x/variable x/variable '/operator >=/operator 0/number"
    )


async def test_the_answer_of_a_question_is_a_hint_that_follows_the_declarations(editor):
    tab = editor.open("a.claims", OLS + "find mean: E[b]\n")
    assert [hint.label for hint in await tab.hints()] == ["→ beta"]
    tab.replace("N(X β,", "N(2 X β,")
    assert [hint.label for hint in await tab.hints()] == ["→ 2 beta"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= B A", "= A B"),
        (", symmetric", ""),
        ("claim turned", "section Other\nclaim turned"),
        ("B A\n", "B A\n  + I\n"),
        ("claim turned", "assume\nclaim turned"),
    ],
)
async def test_no_verdict_outlives_the_text_that_it_was_reached_for(editor, old, new):
    tab = editor.open("a.claims", SQUARES)
    assert await tab.hover("turned") == "proved"
    tab.replace(old, new)
    assert (await tab.hover("turned")).startswith(("refuted", "ill-formed"))


async def test_an_include_is_read_from_its_buffer_or_else_from_the_disk(editor):
    editor.save("setting.claims", "let A : n x n, symmetric\n")
    tab = editor.open("a.claims", 'include "setting.claims"\nclaim same: A\' = A\n')
    assert await tab.hover("same") == "proved"
    (place,) = await tab.definition("= |A")
    assert (place.uri, place.range.start) == (
        (editor.folder / "setting.claims").as_uri(),
        types.Position(0, 4),
    )
    assert (await tab.definition("include"))[0].uri == place.uri

    other = editor.open("setting.claims", "let A : n x n\nclaim zero: A = 0\n")
    assert (await tab.hover("same")).startswith("refuted")
    flags = await tab.shows(("refuted", 'include "setting.claims"'), ("refuted", "A' = A"))
    assert "zero at " in flags[0].message
    other.close()
    assert await tab.hover("same") == "proved"
    editor.save("setting.claims", "let A : n x n, skew\n")
    assert (await tab.hover("same")).startswith("refuted")
    (editor.folder / "setting.claims").unlink()
    await tab.shows(("error", ' "setting.claims"'))


async def test_one_faulty_line_is_one_diagnostic(editor):
    tab = editor.open("a.claims", SQUARES.replace("symmetric", "symetric") + "slip A B = B A\n")
    assert "not checked, because line 1 is faulty" in await tab.hover("squares")
    (flag,) = await tab.shows(("error", "symetric"))
    assert flag.message.endswith("help: did you mean `symmetric`?")
    tab.replace("symetric", "symmetric")
    assert (await tab.hover("slip")).startswith("refuted: a slip, as expected")
    await tab.shows(("refuted", "A^2 <= B^2"))


async def test_the_settings_of_the_project_apply_and_are_followed(editor):
    tab = editor.open("a.claims", "let A : n x n\nclaim A^-1 A = I\n")
    flagged = ("conditional", "claim A^-1 A = I")
    assert (await tab.shows(flagged))[0].severity == types.DiagnosticSeverity.Warning
    editor.save("loewner.toml", "strict = maybe\n")
    assert "is not TOML" in (await tab.shows(("error", "let A : n x n")))[0].message
    settings = editor.open("loewner.toml", "strict = true\n", "toml")
    assert (await tab.shows(flagged))[0].severity == types.DiagnosticSeverity.Error
    settings.type('exclude = ["a.claims"]\n')
    await tab.shows()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("claim (A Σ)' = A' Σ  # why", "claim (A Σ)' = Σ A'  # why"),
        ("claim 𝕔: (Σ A)ᵀ  # first\r\n   = A′ Σ⁻¹", "claim 𝕔: (Σ A)ᵀ  # first\r\n   = A′ Σ"),
        ("claim X X'X = X'X X'", None),
        ("  claim (A + Σ)^2 = A^2 + 2 A Σ + Σ^2", None),
        ("claim A >= 0 and A <= Σ => A^2 <= Σ^2", None),
    ],
)
async def test_each_quick_fix_gives_a_file_whose_claim_is_proved(editor, before, after):
    above = "let A : n x n\r\nlet Σ : n x n, positive definite\r\nlet X : n x p\r\n"
    tab = editor.open("a.claims", above + before)
    texts = await tab.fixed("claim")
    assert not after or above + after in texts
    for text in texts:
        assert "Sigma" not in text and "\n" not in text.replace("\r\n", "")
        assert check(parse(text), repairs=False).passes(strict=True), text


async def test_a_missing_hypothesis_is_offered_as_a_premise_and_as_an_assumption(editor):
    text = "let A, B : n x n\nclaim squares: 0 <= A <= B => A^2 <= B^2\nclaim turned: (A B)' = B'A'\n"
    tab = editor.open("a.claims", text)
    texts = await tab.fixed("squares")
    assert text.replace("0 <= A", "A B = B A and 0 <= A") in texts
    assert text.replace("claim squares", "assume A B = B A\nclaim squares") in texts
    assert not await tab.actions("turned")


async def test_a_slip_in_a_define_is_fixed_there_wherever_the_claim_has_moved(editor):
    text = "let X : n x p, full column rank\ndefine G = X(X'X) X'  # the hat\nclaim G G = G\n"
    tab = editor.open("a.claims", text)
    assert (await tab.fixed("claim"))[0] == text.replace("(X'X)", "(X'X)^-1")
    tab.replace("claim", "# It is a projector.\n\nclaim")
    assert (await tab.fixed("claim"))[0] == tab.text.replace("(X'X)", "(X'X)^-1")


async def test_a_define_of_another_file_is_written_out_in_the_claim(editor):
    editor.save("hat.claims", "let X : n x p, full column rank\ndefine G = X (X'X) X'\n")
    tab = editor.open("a.claims", 'include "hat.claims"\nclaim G G = G\n')
    mended, *_ = await tab.fixed("claim G")
    assert "^-1" in mended and "G" not in mended


async def test_a_text_that_was_never_saved_is_checked_and_a_closed_one_is_cleared(editor):
    tab = editor.open("untitled:Untitled-1", SQUARES)
    await tab.shows(("refuted", "A^2 <= B^2"))
    tab.close()
    await editor.until(lambda: not editor.published[tab.uri].diagnostics)


async def test_half_typed_text_breaks_nothing_and_leaves_no_work_behind(editor):
    text, rng = (
        OLS + 'find law of b\ninclude "\0"\nclaim (for all β: E[b] = β) and σ⁻¹ > 0\n',
        random.Random(1),
    )
    tab = editor.open("a.claims", "")
    for end in range(0, len(text), 5):
        cut = rng.randrange(end + 1)
        tab.type(text[:cut] + text[cut + rng.randrange(3) : end])
        where = types.Position(rng.randrange(12), rng.randrange(30))
        await tab.colours()
        await tab.client.text_document_definition_async(types.DefinitionParams(tab.id, where))
        await tab.client.text_document_document_highlight_async(types.DocumentHighlightParams(tab.id, where))
    tab.type(SQUARES.replace("A^2 <= B^2", "A <= B"))
    assert await tab.hover("squares") == "proved"
    await tab.shows()
    helpers = psutil.Process(tab.client._server.pid).children()
    await editor.until(lambda: not any(helper.children() for helper in helpers))


async def test_a_file_that_is_also_open_through_a_link_has_a_verdict_for_each_text(editor):
    editor.save("a.claims", "")
    (editor.folder / "link.claims").symlink_to("a.claims")
    false, true = editor.open("a.claims", "claim one: 1 = 2"), editor.open("link.claims", "claim one: 1 = 1")
    assert await true.hover("one") == "proved"
    assert (await false.hover("one")).startswith("refuted")


async def test_a_text_past_the_limit_is_refused(editor):
    tab = editor.open("a.claims", "claim 1 = 1\n" + "#" * 10**7)
    assert "larger than the limit" in (await tab.shows(("error", "claim 1 = 1")))[0].message
