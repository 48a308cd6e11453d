"""A book in brief, alarms that are put aside, and the cache of chapters."""

import json
import pickle
import re
import zlib
from base64 import b64encode
from pathlib import Path

import pytest

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.signing import SignedCache
from proofs_checks.notes import probing, recalling, verdicts
from proofs_checks.repairs import offers, search

OPENING = "Let $A$ and $B$ be $n \\times n$ matrices. Then\n\n"
RIGHT, WRONG, ALSO_WRONG = "$$(AB)' = B'A'$$\n\n", "$$(AB)' = A'B'$$\n\n", "$$(A - B)' = A' + B'$$\n\n"
BOOK = {"a.md": OPENING + RIGHT + "$$\\oint f$$\n", "b.md": OPENING + WRONG, "c.md": "Words."}


def slips(outcome):
    return [(each["file"], each["line"]) for each in outcome.data["claims"] if not each["passed"]]


def test_a_book_gives_its_slips_and_then_a_line_for_each_chapter(loewner):
    brief, everything = loewner("check", ".", files=BOOK), loewner("check", ".", "--all")
    assert brief.output.startswith("b.md:3: refuted")
    assert (
        "\na.md  1 proved, 1 display skipped\nb.md  1 refuted\nNothing was checked in 1 chapter."
        in brief.output
    )
    for line in ("a.md:3: proved", "a.md:5: skipped"):
        assert line in everything.output
        assert line not in brief.output
    assert brief.exit_code == everything.exit_code == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "<!-- loewner: ignore (a mistake to discuss) -->\n\n" + WRONG),
        ("a.md", WRONG.strip() + " <!-- loewner: ignore -->\n\n"),
        ("a.tex", "% loewner: ignore\n\\begin{equation}\n(AB)'\n= A'B'\n\\end{equation}\n"),
        ("a.tex", "\\[\n(AB)' = A'B' % loewner: ignore\n\\]\n"),
    ],
)
def test_a_comment_dismisses_its_own_alarm_and_no_other(loewner, name, text):
    assert loewner("check", name, files={name: OPENING + text}).exit_code == 0
    outcome = loewner("check", name, "--json", files={name: OPENING + text + "Also\n" + ALSO_WRONG})
    assert slips(outcome) == [(name, (OPENING + text).count("\n") + 2)]
    assert sum(each.get("dismissed", 0) for each in outcome.data["skipped"]) == 1


def test_a_baseline_survives_moved_lines_and_hides_no_new_slip(loewner):
    assert "with 1 alarm" in loewner("check", ".", "--write-baseline", "old.json", files=BOOK).output
    moved = {"b.md": "New words.\n\n" + OPENING + WRONG.replace(" = ", "\n  = ")}
    assert loewner("check", ".", "--baseline", "old.json", files=moved).exit_code == 0
    more = {"b.md": OPENING + ALSO_WRONG + WRONG + "Once more,\n" + WRONG}
    assert slips(loewner("check", ".", "--baseline", "old.json", "--json", files=more)) == [
        ("b.md", 3),
        ("b.md", 8),
    ]


def test_writing_a_baseline_keeps_what_it_says_of_other_files_and_replaces_no_other_work(loewner):
    loewner(
        "check", ".", "--write-baseline", "old.json", files=BOOK | {"a.md": OPENING + WRONG, "x.json": "{}"}
    )
    loewner("check", "a.md", "--write-baseline", "old.json", files=BOOK)
    assert [each["file"] for each in json.loads(Path("old.json").read_text())["alarms"]] == ["b.md"]
    for option in ("--write-baseline", "--baseline"):
        refused = loewner("check", ".", option, "x.json")
        assert (refused.exit_code, Path("x.json").read_text()) == (2, "{}")
        assert "x.json is not a baseline" in refused.output


@pytest.fixture
def walked(monkeypatch):
    paths, real = [], recalling.walk
    monkeypatch.setattr(recalling, "walk", lambda chapter: paths.append(chapter.title) or real(chapter))
    return paths


def test_after_an_edit_only_its_chapter_is_read_and_nothing_known_is_searched(loewner, walked, monkeypatch):
    text = f"\\def\\t{{'}}\\chapter{{One}}\n{OPENING}{RIGHT}\\chapter{{Two}}\n{OPENING}$$(AB)\\t = A'B'$$"
    cold = loewner("check", "a.tex", "--hypotheses", files={"a.tex": text})
    with monkeypatch.context() as patch:
        patch.setattr(verdicts, "check_claim", None)
        warm = loewner("check", "a.tex", "--hypotheses", files={"a.tex": text.replace("One", "First")})
    assert (warm.output, walked) == (cold.output, ["One", "Two", "First"])
    loewner("check", "a.tex", files={"a.tex": text.replace("{'}", "{^T}").replace("One", "First")})
    assert walked[3:] == ["Two"]


@pytest.mark.parametrize(
    ("second", "is_read_again"),
    [
        (OPENING + RIGHT + WRONG, False),
        ("% loewner: let A, B : n x n\n" + WRONG, True),
        (
            "Let $X$ be an $n \\times p$ matrix.\n\nThe $p \\times n$ matrix $X$ is as above.\n\n" + RIGHT,
            True,
        ),
    ],
)
def test_a_chapter_that_has_moved_is_read_again_only_if_it_names_lines(
    loewner, walked, second, is_read_again
):
    text = f"\\chapter{{One}}\nWords.\n\\chapter{{Two}}\n{second}"
    loewner("check", "a.tex", files={"a.tex": text})
    moved = loewner(
        "check", "a.tex", "--hypotheses", files={"a.tex": text.replace("Words.", "More\n\nwords.")}
    )
    assert ("Two" in walked[2:]) == is_read_again
    assert moved.output == loewner("check", "a.tex", "--hypotheses", "--no-cache").output


def test_an_edit_repeats_no_test_of_the_links_that_it_leaves_alone(loewner, monkeypatch):
    text = OPENING + RIGHT + "Moreover\n\n$$(A + B)^2 = A B A - 7 B^3$$\n\n"
    loewner("check", "a.md", files={"a.md": text})
    pools, real = [], probing.Pool
    monkeypatch.setattr(probing, "Pool", lambda *given: pools.append(given) or real(*given))
    loewner("check", "a.md", files={"a.md": text + "That is all."})
    assert not pools
    edited = loewner("check", "a.md", "--all", files={"a.md": text.replace("B'A'", "A'B'")})
    assert pools
    assert "a.md:3: refuted" in edited.output
    assert edited.output == loewner("check", "a.md", "--all", "--no-cache").output


def test_the_repair_of_a_slip_is_sought_once_and_proved_each_time(loewner, monkeypatch):
    text = "<!-- loewner: let A, B : n x n, invertible -->\nHence\n$$\\det(A B^{-1}) = \\det(A) - \\det(B)$$"
    cold = loewner("check", "a.md", files={"a.md": text}).output
    assert "did you mean" in cold
    monkeypatch.setattr(search, "repaired", lambda result, deriving: ())
    assert loewner("check", "a.md").output == cold
    monkeypatch.setattr(offers, "accepts", lambda claim, certificate: False)
    assert "did you mean" not in loewner("check", "a.md").output


def test_a_cached_verdict_is_checked_again(loewner, monkeypatch):
    kept = []
    monkeypatch.setattr(Cache, "put", lambda self, key, value: kept.append(value))
    loewner("check", "a.md", files=BOOK)
    proof = next(value for value in kept if isinstance(value, dict) and "evidence" in value)
    monkeypatch.setattr(Cache, "get", lambda self, key: proof if key.startswith("link") else None)
    assert slips(loewner("check", "b.md", "--json")) == [("b.md", 3)]


@pytest.mark.parametrize("change", ["nothing", "swapped", "edited", "foreign", "no secret"])
def test_a_reading_that_we_did_not_sign_is_only_missed(loewner, walked, monkeypatch, tmp_path, change):
    kept = {}
    monkeypatch.setattr(Cache, "put", lambda self, key, value: kept.update({key: value}))
    monkeypatch.setattr(Cache, "get", lambda self, key: kept.get(key))
    for name in ("a.md", "b.md"):
        loewner("check", name, files=BOOK)
    right, wrong = (key for key in kept if key.startswith("chapter"))
    if change == "swapped":
        kept[wrong] = kept[right]
    elif change == "edited":
        kept[wrong]["text"] = kept[right]["text"]
    elif change == "foreign":
        monkeypatch.setenv("LOEWNER_STATE_DIR", str(tmp_path / "another user"))
    elif change == "no secret":
        monkeypatch.setenv("LOEWNER_STATE_DIR", str(Path("a.md", "below a file").absolute()))
    assert slips(loewner("check", "b.md", "--json")) == [("b.md", 3)]
    assert len(walked) == (2 if change == "nothing" else 3)


def test_a_cached_reading_calls_no_function(loewner, monkeypatch):
    class Call:
        def __reduce__(self):
            return open, ("made", "w")

    entry = b64encode(zlib.compress(pickle.dumps(Call()))).decode()
    monkeypatch.setattr(SignedCache, "get", lambda self, key: entry if key.startswith("chapter") else None)
    assert slips(loewner("check", "b.md", "--json", files=BOOK)) == [("b.md", 3)]
    assert not Path("made").exists()


def test_settings_that_cannot_be_read_are_named_once(loewner):
    output = loewner("check", ".", files=BOOK | {"_quarto.yml": "book:\n\tchapters: []"}).output
    assert output.count("skipped: the settings in _quarto.yml are not read") == 1


def test_why_gives_the_reading_its_grounds_and_points_that_add_up(loewner):
    output = loewner("why", "b.md:3", files=BOOK).output
    assert output.startswith("b.md:3: refuted")
    assert "read as: (A B)' = A' B'\n" in output
    assert "using: `A : n x n` (b.md:1)" in output
    points = dict(re.findall(r"(?m)^ +([-+]\d+)  ([\w-]+):", output)).items()
    listed = loewner("why", "--rules").output
    assert points
    assert all(f"{number}  {name}: " in listed for number, name in points)
    assert f"points: {sum(map(int, re.findall(r'(?m)^ +([-+][0-9]+)  ', output)))} " in output


@pytest.mark.parametrize(
    ("place", "code", "words"),
    [
        ("a.md:3", 0, "a.md:3: proved"),
        ("a.md:5", 0, "a.md:5: skipped"),
        ("a.md:2", 1, "no formula was found on line 2"),
        ("a.md", 2, "give either a place"),
        ("z.md:1", 2, "no such file"),
    ],
)
def test_why_answers_for_any_place(loewner, place, code, words):
    outcome = loewner("why", place, files=BOOK)
    assert outcome.exit_code == code
    assert words in outcome.output
