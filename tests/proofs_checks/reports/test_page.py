"""The page, in headless Chromium."""

import numpy as np
import pytest
from click.testing import CliRunner

from numeric import pc_moments
from proofs_checks import check
from proofs_checks.cli import main
from proofs_checks.reports.pictures import EIGENVALUES
from theory import parse

MARKUP = "</title></style><script>document.title = 'ran'</script><img src=x>"
CLAIMS = """let A, B : n x n, positive definite
claim inverses: A <= B => B^-1 <= A^-1
claim squares: A <= B => A^2 <= B^2
claim long: (A + B)^3 = A^3 + A^2 B + A B A + A B^2 + B A^2 + B A B + B^2 A + B^3
claim shapes: [A, B] A = A
claim cancel: (A - B)^-1 (A - B) = I
"""
MODULE = f"""from theory import Model
model = Model({MARKUP!r})
model.section({MARKUP + "!"!r})
s = model.scalar("s", "positive")
model.claim('x" hidden "y &amp;', (s + s).eq(2 * s, {MARKUP!r}), {MARKUP!r})
"""
NOTES = "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n$$(AB)' = B'A'$$\n\n$$\\int f = \\oint g$$\n"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The page of a few claims of the lectures, and that of a user's files."""
    folder = tmp_path_factory.mktemp("pages")
    files = {"a.claims": CLAIMS + f"let {MARKUP}\nclaim {MARKUP}\n", "b.py": MODULE, "<b>notes.md": NOTES}
    for name, text in files.items():
        (folder / name).write_text(text)
    calls = {
        "lectures": (["--only", "pc_mean", "--only", "slip_ols_split", "--only", "gls_whitened"], 0),
        "files": ([str(folder), str(folder / "b.py"), "--title", MARKUP], 1),
    }
    for name, (arguments, code) in calls.items():
        arguments = ["report", "-j1", *arguments, "-o", str(folder / f"{name}.html")]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == code
    return folder


def card(tab, name):
    return tab.locator("article", has=tab.locator(f"h4:text-is('{name}')"))


def test_the_overview_counts_the_verdicts_and_leads_to_each_claim(visit):
    tab = visit("files")
    assert tab.locator(".tally .refuted").inner_text() == "1 refuted"
    assert tab.locator(".marks a").count() == tab.locator("article h4").count() == 8
    tab.click(".marks a.refuted")
    assert tab.locator(":target h4").inner_text() == "squares"


def test_claims_show_their_lessons_and_notes_what_was_skipped(visit):
    tab = visit("files")
    assert card(tab, "inverses").locator("> details > summary").all_inner_texts() == [
        "Proof",
        "Worked example",
        "Why each hypothesis is there",
    ]
    assert card(tab, "squares").locator("svg .alarm").first.is_visible()
    assert card(tab, "squares").locator(".help math").count() > 0
    assert card(tab, "shapes").locator("mark").inner_text() == "[A, B] A"
    assert "Not checked on line 5" in tab.locator(".written.skipped").inner_text()
    assert "internal error" not in tab.content() and tab.locator("section > figure").count() == 0


def test_markup_in_titles_names_notes_and_reasons_stays_text(visit):
    tab = visit("files")
    assert tab.title() == MARKUP
    assert tab.locator("script").count() == 1 and tab.locator("img, h2 b").count() == 0
    assert (
        tab.locator(".marks [hidden]").count() == 0
        and 'x" hidden "y &amp;' in tab.locator("h4").all_inner_texts()
    )
    for selector in ("h1", "h2", "h3", ".meaning", ".reason", "pre"):
        assert any(MARKUP in text for text in tab.locator(selector).all_text_contents()), selector


def test_the_control_crosses_the_boundary_by_keyboard_where_numeric_says(visit):
    tab = visit("lectures")
    assert tab.locator("section > figure").count() == 3
    tab.focus("input[name=length]")
    states = []
    for keys in (["Home"], ["PageUp"] * 5, ["PageUp"] * 3, ["Tab", "Home"], ["PageUp"] * 2):
        for key in keys:
            tab.keyboard.press(key)
        length, angle = (float(tab.input_value(f"input[name={name}]")) for name in ("length", "angle"))
        beta = [0, length * np.sin(np.radians(angle)), length * np.cos(np.radians(angle))]
        states.append(tab.get_attribute("figure.region", "data-state"))
        dominates = pc_moments(np.diag(np.sqrt(EIGENVALUES)), 1, beta, 1.0).dominates
        assert (states[-1] != "outside") == dominates == ("It dominates" in tab.inner_text("output"))
    assert states == ["sufficient", "dominates", "outside", "dominates", "outside"]


def dot_and_sliders(tab):
    """Where the dot is drawn, in the units of the picture, and where the sliders say that it is."""
    dot, frame = tab.locator(".marker").bounding_box(), tab.locator(".region svg").bounding_box()
    unit = float(tab.get_attribute(".region", "data-scale")) * frame["width"] / 460
    length, angle = (float(tab.input_value(f"input[name={name}]")) for name in ("length", "angle"))
    drawn = (middle(dot) - middle(frame)) * [1, -1] / unit
    return drawn, length * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])


def middle(box):
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def test_the_dot_is_dragged_and_the_sliders_follow(visit):
    tab = visit("lectures")
    tab.locator(".region").scroll_into_view_if_needed()
    goal = middle(tab.locator(".region svg").bounding_box()) + np.array([-60, 130])
    tab.mouse.move(*middle(tab.locator(".marker").bounding_box()))
    tab.mouse.down()
    tab.mouse.move(*goal, steps=3)
    tab.mouse.up()
    tab.mouse.move(*(goal + 20))
    assert middle(tab.locator(".marker").bounding_box()) == pytest.approx(goal, abs=3)
    drawn, said = dot_and_sliders(tab)
    assert drawn == pytest.approx(said, abs=0.02) and "does not dominate" in tab.inner_text("output")


def test_a_finger_drags_the_dot_and_not_the_page(visit):
    tab = visit("lectures", viewport={"width": 390, "height": 800}, has_touch=True)
    tab.locator(".region svg").scroll_into_view_if_needed()
    (x, y), top = middle(tab.locator(".marker").bounding_box()), tab.evaluate("scrollY")
    screen = tab.context.new_cdp_session(tab)
    for kind, rise in (("touchStart", 0), ("touchMove", 30), ("touchMove", 70)):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.wait_for_selector(".region[data-state=outside]")
    assert tab.evaluate("scrollY") == top


def test_after_back_the_picture_agrees_with_the_sliders(visit):
    tab = visit("lectures")
    tab.press("input[name=length]", "End")
    tab.goto("about:blank")
    tab.go_back()
    tab.wait_for_selector(".region[data-state=outside]")
    drawn, said = dot_and_sliders(tab)
    assert tab.input_value("input[name=length]") == "2.4" and drawn == pytest.approx(said, abs=0.02)


COVERING = """() => [...document.querySelectorAll('svg text')].filter((label) => {
    const {x, y, width, height} = label.getBBox();
    return [...label.closest('svg').querySelectorAll('.shape, .line:not(.axis, .guide)')].some((path) => {
        const along = (_, k) => path.getPointAtLength((path.getTotalLength() * k) / 400);
        const inside = (p) => x < p.x && p.x < x + width && y < p.y && p.y < y + height;
        return Array.from({length: 400}, along).some(inside);
    });
}).map((label) => label.textContent)"""


@pytest.mark.parametrize("width", [390, 1920])
def test_no_label_covers_an_ellipse_or_a_curve(visit, width):
    tab = visit("lectures", viewport={"width": width, "height": 800})
    assert tab.locator("svg text").count() > 10 and tab.evaluate(COVERING) == []


def test_a_slip_of_a_python_model_shows_mathematics_and_no_source(visit):
    slip = card(visit("lectures"), "slip_ols_split")
    assert slip.locator(".statement math").count() and slip.locator(".said.error math").count()
    assert slip.locator("pre, code").count() == 0 and "(q+r)×r" in slip.locator(".said.error").text_content()


def test_the_overview_names_each_claim_and_tab_reaches_it(visit):
    tab = visit("files")
    marks = tab.locator(".marks a")
    names = marks.all_inner_texts()
    assert names == tab.locator("article h4").all_text_contents()
    tab.press(".naming", "Enter")
    assert not any(marks.all_inner_texts())
    reached = []
    for _ in range(tab.locator(".alarms-only input, nav a").count()):
        tab.keyboard.press("Tab")
        reached += tab.locator(".marks a:focus").all_inner_texts()
    assert reached == names


def test_a_mark_opens_the_folded_line_that_it_names(visit):
    tab = visit("files")
    folded = tab.locator("details.held .anchor").first
    assert not folded.is_visible()
    tab.locator(f'.marks a[href="#{folded.get_attribute("id")}"]').click()
    folded.wait_for(state="visible")


def test_proofs_fold_by_keyboard_and_are_all_printed(visit):
    tab = visit("lectures")
    steps = card(tab, "pc_mean").locator(".steps").last
    assert not steps.is_visible()
    tab.press("#unfold", "Enter")
    assert steps.is_visible()
    card(tab, "pc_mean").locator("summary").first.press("Enter")
    assert not steps.is_visible()
    tab.emulate_media(media="print", color_scheme="dark")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert steps.is_visible() and not tab.is_visible("#unfold")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


@pytest.mark.parametrize("name", ["lectures", "files"])
def test_nothing_is_wider_than_a_phone(visit, name):
    tab = visit(name, viewport={"width": 360, "height": 700})
    tab.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.evaluate(
        "[...document.querySelectorAll('.statement')].every((e) => e.scrollWidth <= e.clientWidth + 2)"
    )


PAINT = """() => [...document.querySelectorAll('h4, .badge, .label, .statement, strong')].map((e) => {
    const pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    return [e.closest('.card') ?? document.body, null].map((ground) => {
        pen.fillStyle = ground ? getComputedStyle(ground).backgroundColor : getComputedStyle(e).color;
        pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
    });
})"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks(visit, scheme):
    colours = np.array(visit("files", color_scheme=scheme).evaluate(PAINT)) / 255
    linear = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    assert (light.max(axis=1) / light.min(axis=1)).min() >= 4.5
    assert (light[:, 0] < light[:, 1]).all() == (scheme == "dark")


def test_a_notebook_shows_results_and_reports_typeset():
    report = check(parse(f"section {MARKUP}\n{CLAIMS}let {MARKUP}\n"), {"inverses", "squares"})
    whole, one = report._repr_html_(), report["squares"]._repr_html_()
    assert whole.count("<article") == 3 and one.count("<article") == 1
    assert "<mtable>" in one and "<svg" in one and "<script" not in whole and "&lt;script" in whole


def test_a_notebook_saves_a_line_of_plain_text_for_each_result():
    report = check(parse(CLAIMS), "inverses")
    assert repr(report) == repr(report["inverses"]) == "proved: inverses"
