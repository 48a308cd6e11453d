"""The cache saves time, and whatever happens to it changes no result."""

import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_checks import check
from proofs_checks.engine import cache, checker
from proofs_checks.engine.cache import Cache
from proofs_checks.repairs import search
from theory import parse

LETS = "let A, B : n x n\n"
CLAIMS = """claim transposes: (A B)' = B' A'
claim slip: (A B)' = A' B'
claim cancel: A^-1 A = I
claim both: A = B <=> A'A = B'B
claim chain: A = B <=> A - B = 0
"""
STEP = "claim roots: sqrt(A) <= sqrt(A + B)\n"
LED = "let A, B : n x n, positive semidefinite\n{}claim traces: tr(sqrt(A)) <= tr(sqrt(A + B))\n"


def results(model, **options):
    return [replace(result, seconds=0) for result in check(model, jobs=1, **options)]


def entries(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def model():
    return parse(LETS + CLAIMS)


@pytest.fixture(scope="module")
def right(model):
    return results(model, cache=False)


@pytest.fixture
def searched(monkeypatch):
    """The names of the claims that are searched from now on."""
    names, real = [], checker.decide
    monkeypatch.setattr(
        checker, "decide", lambda claim, *rest: names.append(claim.name) or real(claim, *rest)
    )
    return names


def test_a_second_run_searches_nothing_and_gives_the_same_results(model, right, searched):
    assert results(model) == right and len(searched) == 5
    assert results(model) == right and len(searched) == 5


def test_repairs_are_recalled_and_a_forged_one_is_not_offered(model, right, monkeypatch):
    assert results(model) == right and right[1].repairs
    with monkeypatch.context() as patch:
        patch.setattr(search, "searching", None)
        assert results(model) == right
    real = Cache.get
    forged = json.dumps(right[1].repairs[0].text), json.dumps("(A B)' = A B")
    monkeypatch.setattr(Cache, "get", lambda *args: json.loads(json.dumps(real(*args)).replace(*forged)))
    assert results(model) == right


def test_after_an_edit_only_the_new_claim_is_searched(model, searched):
    check(model, repairs=False)
    searched.clear()
    edited = parse(
        "# moved\nlet s : scalar\nclaim new: s + s = 2 s\n" + LETS + CLAIMS.replace("cancel", "renamed")
    )
    report = check(edited, repairs=False)
    assert searched == ["new"] and str(report) == str(check(edited, repairs=False, cache=False))


def test_a_changed_hypothesis_is_noticed():
    for properties, verdict in [(", symmetric", "proved"), ("", "refuted"), (", symmetric", "proved")]:
        assert (
            check(parse(f"let A : n x n{properties}\nclaim a: A' = A"), repairs=False)["a"].verdict == verdict
        )


def test_a_proof_is_recalled_only_with_the_lemmas_that_it_was_given(searched, monkeypatch):
    for _ in range(2):
        assert check(parse(LED.format(STEP)))["traces"].verdict == "proved"
    assert searched == ["roots", "traces"]
    monkeypatch.setattr(checker, "decide", lambda claim, *rest: checker.Result(claim, "searched again"))
    assert check(parse(LED.format("")))["traces"].verdict == "searched again"


def test_what_cannot_be_checked_again_is_not_kept(cache_folder):
    report = check(parse("let s : scalar, positive\nassume s < 0\nclaim a: s = s"))
    assert report["a"].verdict == "unknown" and not entries(cache_folder)


def test_another_version_reuses_nothing(model, searched, monkeypatch):
    check(model, repairs=False)
    monkeypatch.setattr(cache, "version", lambda: "another")
    check(model, repairs=False)
    assert len(searched) == 10


def test_the_version_follows_the_source(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.theory, "__path__", [str(tmp_path)])
    versions = set()
    for text in ("a = 1", "a = 2"):
        (tmp_path / "module.py").write_text(text)
        versions.add(cache.version.__wrapped__())
    assert len(versions) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[: len(own) // 2],
        lambda own, other: b"\xff" * 100,
        lambda own, other: own.replace(b'"1"', b'"7"').replace(b'"instances":', b'"instances":1'),
        lambda own, other: other,
    ],
)
def test_a_damaged_cache_changes_no_result(model, right, cache_folder, damage):
    results(model)
    paths = entries(cache_folder)
    texts = [path.read_bytes() for path in paths]
    for place, path in enumerate(paths):
        path.write_bytes(damage(texts[place], texts[place - 1]))
    assert results(model) == right


def test_forged_evidence_changes_no_verdict(model, right, cache_folder, monkeypatch):
    results(model)
    genuine = [json.loads(path.read_bytes().partition(b"\n")[2]) for path in entries(cache_folder)]
    for forged in [*genuine, 7, [], {"lemmas": None, "evidence": None}, {"lemmas": 1, "evidence": {}}]:
        monkeypatch.setattr(Cache, "get", lambda self, key, forged=forged: forged)
        assert [each.verdict for each in check(model, repairs=False)] == [each.verdict for each in right]


def test_a_forged_example_does_not_prove_an_empty_claim(cache_folder, monkeypatch):
    check(parse("let s : scalar, positive\nclaim a: s + s = 2 s"))
    (path,) = entries(cache_folder)
    monkeypatch.setattr(Cache, "get", lambda self, key: json.loads(path.read_bytes().partition(b"\n")[2]))
    empty = parse("let s : scalar, positive\nassume s < 0\nclaim a: s + s = 2 s")
    assert check(empty)["a"].verdict == "unknown"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_leaves_nothing_behind(model, right, cache_folder, monkeypatch, code):
    def fail(path, data):
        path.touch()
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "write_bytes", fail)
    assert results(model) == right and not entries(cache_folder)


def test_a_file_in_the_place_of_the_folder_is_left_alone(model, right, tmp_path, monkeypatch):
    (tmp_path / "taken").write_text("mine")
    monkeypatch.setenv("LOEWNER_CACHE_DIR", str(tmp_path / "taken"))
    assert results(model) == right and (tmp_path / "taken").read_text() == "mine"


def test_runs_at_once_read_only_whole_entries():
    def use(number):
        Cache().put("key", [number] * 5000)
        return Cache().get("key")

    with ThreadPoolExecutor(4) as threads:
        assert all(len(set(value)) == 1 and len(value) == 5000 for value in threads.map(use, range(100)))


def test_its_size_is_bounded_and_only_its_own_files_go(cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 80_000)
    monkeypatch.setattr(cache, "_SHELVES", 2)
    Cache().put("first", 1)
    theirs = entries(cache_folder)[0].with_name("thesis.tex")
    theirs.touch()
    for number in range(100):
        Cache().put(str(number), "x" * 5000)
    Cache().put("huge", "x" * 100_000)
    assert 20_000 < sum(path.stat().st_size for path in entries(cache_folder)) <= 80_000 and theirs.exists()


def test_it_can_be_turned_off(model, cache_folder, monkeypatch):
    check(model, repairs=False, cache=False)
    monkeypatch.setenv("LOEWNER_NO_CACHE", "1")
    check(model, repairs=False)
    assert not cache_folder.exists()
