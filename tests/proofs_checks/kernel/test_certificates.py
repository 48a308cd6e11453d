"""Certificates written by hand: what the kernel grants, what it demands, and how it reads them."""

import pytest

from proofs_checks.kernel import Rejected, library, replay, verify
from proofs_checks.kernel.replay import read_lemma
from theory.language import show

SCOPE = """let A, B : n x n
let s : scalar
let mu : n x 1
let Y : n x 1, random, mean mu, cov I
"""
N = ["size", [["1", ["n"]]]]


def link(*steps, assumed=()):
    return {"assumed": list(assumed), "steps": list(steps)}


def lemma(key, text, *links):
    return {"key": key, "text": text, "links": list(links) or [link()]}


def replayed(text, *links, lemmas=()):
    """With no links given, each link gets an empty proof."""
    claim = read_lemma(SCOPE + text)
    links = links or [link()] * len(claim.statement.links)
    return verify(claim, {"lemmas": list(lemmas), "links": list(links)})


@pytest.mark.parametrize(
    "text",
    [
        "claim (A B)' = B' A'",
        "claim A is symmetric => A B = A' B",
        "claim A^-1 = B => A is invertible",
        "claim sqrt(A) = B => A >= 0",
        "claim lmin(A) = s => A is symmetric",
        "claim A / s = B => s != 0",
        "claim A^(-n) = B => A is invertible",
        "assume A^-1 = B\nclaim A^-1 = A^-1",
        "let Z : n x 1, random, mean A^-1 mu, cov B\nclaim A is invertible and B >= 0",
        "define C = A^-1\nclaim A = A",
        "claim A^(n - 1) = A^(n - 1)",
        "claim E[Y'Y] = mu'mu + n",
    ],
)
def test_what_is_stated_or_granted_needs_no_step(text):
    assert replayed(text) == ((), ())


@pytest.mark.parametrize(
    "text",
    [
        "claim A = A'",
        "claim A is invertible => A = A'",
        "claim A is skew => A = A'",
        "claim A is idempotent => A = A'",
        "claim A is orthogonal => A = A'",
        "claim A is symmetric <=> A B = A' B",
        "claim A is symmetric => B = B => A = A'",
        "define C = B\nclaim C is symmetric => A = A'",
        "claim A >= 0 => A > 0",
        "claim A is invertible => A > 0",
        "claim A >= B => A <= B",
        "claim A is idempotent => A is projector",
        "claim A is symmetric => A is projector",
        "claim A is nonzero => A is invertible",
        "claim A = A and A = B",
        "claim A^+ = B => A is invertible",
        "claim A^(n - 2) = B => A is invertible",
        "claim A^-1 = B <=> A^-1 = B => B = B => A is invertible",
        "define C = A^-1\nclaim A is invertible",
        "claim Y'Y = 1 => E[Y'Y] = 1",
        "claim E[Y] = Y",
        "claim Y = mu",
        "let Z : n x 1, random, mean mu, cov I\nclaim Cov[Y, Z] = I",
        "claim n >= 2",
    ],
)
def test_nothing_else_is_granted(text):
    with pytest.raises(Rejected, match="do not reach"):
        replayed(text)


@pytest.mark.parametrize(
    ("term", "condition"),
    [
        ("A^-1", "A is invertible"),
        ("A^-2", "A is invertible"),
        ("0 A^-1", "A is invertible"),
        ("(A^-1)^0", "A is invertible"),
        ("A / s", "s is invertible"),
        ("A^(-n)", "A is invertible"),
        ("A^(n - 2)", "A is invertible"),
        ("sqrt(A)", "A is positive semidefinite"),
        ("lmax(A)", "A is symmetric"),
        ("lmin(A)", "A is symmetric"),
        ("E[A^-1 Y]", "A is invertible"),
    ],
)
def test_what_a_conclusion_writes_is_shown_to_exist_or_listed(term, condition):
    text = f"define C = {term}\nclaim C = C"
    with pytest.raises(Rejected, match="do not reach"):
        replayed(text)
    assert list(map(show, replayed(text, link(assumed=[0])).conditions)) == [condition]


def test_a_condition_of_any_link_is_listed():
    found = replayed("claim A = A => A^-1 = A^-1 => B = B", link(assumed=[0]), link())
    assert list(map(show, found.conditions)) == ["A is invertible"]


@pytest.mark.parametrize("index", [1, -1, "0", None])
def test_only_an_obligation_can_be_assumed(index):
    with pytest.raises(Rejected, match="malformed"):
        replayed("claim A^-1 = A^-1", link(assumed=[index]))


def test_a_supposition_proves_nothing():
    with pytest.raises(Rejected, match="do not reach"):
        replayed("claim A = 0", link(["var", "A"], ["suppose", "zero", 0]))


@pytest.mark.parametrize("count", [1, 3])
def test_each_link_needs_its_proof(count):
    with pytest.raises(Rejected, match="each link"):
        replayed("claim A = A <=> B = B", *[link()] * count)


def test_an_ill_formed_claim_is_never_accepted():
    with pytest.raises(Rejected, match="claim is ill-formed"):
        verify(read_lemma("claim A = A"), {"lemmas": [], "links": []})


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (["axiom", 0], "no such rule"),
        (["unfold", 2], "earlier step"),
        (["unfold", 10**30], "earlier step"),
        (["unfold", 1], "right type"),
        (["trace", 0], "right type"),
        (["unfold", -2], "argument is malformed"),
        (["unfold", True], "argument is malformed"),
        (["unfold", 0.0], "argument is malformed"),
        (["eigenvector", 0, -1], "argument is malformed"),
        (["product", {"0": 0}], "argument is malformed"),
        (["size", [["1", "nn"]]], "argument is malformed"),
        (["sum", 1, 1, [[0.5, 0]]], "argument is malformed"),
        (["sum", 1, 1, [["1/0", 0]]], "not rational"),
        (["sum", 1, 1, [["9" * 1001, 0]]], "not rational"),
        (["size", [["1/2", ["n"]]]], "whole coefficients"),
        (["size", [["1", ["m"]]]], "not the claim's"),
        (["size", [["201", []]]], "past the limit"),
        (["instance", "fermat", 0, {}, {}, [], 0], "no such axiom"),
        (["instance", "rank", 1, {}, {}, [], 0], "is malformed"),
        (["instance", "rank", 0, {}, {}, [], 1], "is malformed"),
        (["unfold"], "is malformed"),
        (["unfold", 0, 0], "is malformed"),
        (["product", []], "is malformed"),
        (None, "is malformed"),
    ],
)
def test_a_damaged_step_is_refused_by_its_number(step, message):
    with pytest.raises(Rejected, match=f"step 2.*{message}"):
        replayed("claim A = A", link(["var", "A"], N, step))


@pytest.mark.parametrize("step", [["identity", 1], ["sum", 1, 0, []], ["sum", 0, 1, []]])
def test_no_matrix_has_a_size_that_may_be_zero(step):
    with pytest.raises(Rejected, match="at least 1"):
        replayed("claim A = A", link(N, ["size", [["1", ["n"]], ["-1", []]]], step))


@pytest.mark.parametrize(
    "certificate", [None, [], {}, {"lemmas": [1], "links": []}, {"lemmas": [], "links": [{"steps": []}]}]
)
def test_anything_else_is_refused_as_malformed(certificate):
    with pytest.raises(Rejected, match="malformed"):
        verify(read_lemma("claim 1 = 1"), certificate)


def applying(key, *steps):
    return link(N, ["var", "A"], *steps, ["instance", key, 0, {"n": 0}, {"A": 1}, [], 0])


SQUARE = "let A : n x n\n"
RANK = "claim rank(A) = tr(A A^+)"
BY_THE_LAW = link(N, ["var", "A"], ["instance", "rank", 0, {"m": 0, "n": 0}, {"X": 1}, [], 0])


def test_a_proved_lemma_may_be_applied():
    assert replayed(RANK, applying("mine"), lemmas=[lemma("mine", SQUARE + RANK, BY_THE_LAW)]) == ((), ())


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (lemma("mine", SQUARE + "claim A = 0"), "do not reach"),
        (lemma("mine", SQUARE + "claim A = 0", applying("mine")), "no such axiom"),
        (lemma("mine", SQUARE + "claim A^-1 = A^-1", link(assumed=[0])), "outright"),
        (lemma("mine", SQUARE + "assume A = 0\nclaim A = 0"), "is not shown"),
        (lemma("mine", "let A : n x n, symmetric\nclaim A = A'"), "is not shown"),
        (lemma("mine", SQUARE + "claim A^-1 = A^-1 => A is invertible"), "is not shown"),
        (lemma("mine", SQUARE + "let Y : n x 1, random, mean 0, cov A\nclaim A >= 0"), "is not shown"),
        (lemma("mine", SQUARE + "let B : (n - 1) x 1\nclaim A = A"), "at least 1"),
        (lemma("mine", SQUARE + "claim I(n - 1) = I(n - 1)"), "at least 1"),
        (lemma("mine", SQUARE + "define B = )\nclaim A = A"), "lemma is ill-formed"),
        (lemma("mine", SQUARE + "claim A = = A"), "lemma is ill-formed"),
        (lemma("mine", SQUARE + "claim A = 0\nclaim A = A"), "only one claim"),
        (lemma("mine", SQUARE), "needs a claim"),
        (lemma("mine", "#" * 20_000 + "\nclaim 1 = 1"), "20,000 characters"),
        (
            lemma("mine", SQUARE + f"define B = {' + '.join('A' * 200)}\nclaim {' + '.join('B' * 200)} = A"),
            "20,000 symbols",
        ),
        (lemma("mine", "claim " + " => ".join(["1 = 1"] * 200), *[link()] * 199), "lemmas pass the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lemma_gives_nothing_unless_it_is_proved_and_its_hypotheses_are_shown(entry, message):
    with pytest.raises(Rejected, match=message):
        replayed("claim A = 0", applying("mine"), lemmas=[entry])


def test_a_lemma_that_was_accepted_is_replayed_again_when_its_proof_or_its_lemmas_change():
    first, second = (
        lemma("first", SQUARE + RANK, BY_THE_LAW),
        lemma("second", SQUARE + RANK, applying("first")),
    )
    assert replayed("claim A = A", lemmas=[first, second])
    hiding = lemma("rank", "claim 1 = 1")
    for lemmas in (
        [second],
        [lemma("first", SQUARE + RANK)],
        [lemma("first", SQUARE + "claim A = A"), second],
        [hiding, first],
    ):
        with pytest.raises(Rejected):
            replayed("claim A = A", lemmas=lemmas)


def test_a_trusted_theorem_is_reported_through_a_lemma_every_time():
    name = "frobenius_rank_inequality"
    entry = lemma("mine", "claim 1 = 1", link(["instance", name, 0, {}, {}, [], 0]))
    assert name in library("theorems")
    assert [replayed("claim A = A", lemmas=[entry]).rests_on for _ in range(2)] == [(name,)] * 2


def test_a_lemma_under_the_name_of_a_theorem_is_not_that_theorem():
    name = "frobenius_rank_inequality"
    assert replayed(RANK, applying(name), lemmas=[lemma(name, SQUARE + RANK, BY_THE_LAW)]).rests_on == ()


def test_links_and_lemmas_share_one_limit_on_work(monkeypatch):
    monkeypatch.setattr(replay, "MOST_WORK", 15_000)
    long_term = [["var", "s"], ["product", [0] * 320], ["size", [["1", []]]]]
    heavy = link(*long_term, *[["sum", 2, 2, [["1", 1]] * 100]] * 5)
    assert replayed("claim A = A", heavy)
    with pytest.raises(Rejected, match="work of one proof"):
        replayed("claim A = A <=> B = B", heavy, heavy)
    with pytest.raises(Rejected, match="work of one proof"):
        replayed("claim A = A", heavy, lemmas=[lemma("mine", "let s : scalar\nclaim s = s", heavy)])
