"""Each question of the corpora gets an answer that says what its key does, and is about as short."""

import re
from functools import cache
from pathlib import Path

import pytest

from proofs_checks import Verdict
from proofs_checks.engine.checker import Checker
from proofs_checks.engine.checking import check_claim
from proofs_checks.reports.wording import remarks
from theory import load, parse
from theory.language import Answer, Relation, Statement, make_claim
from theory.language.questions import answered

FOLDER = Path(__file__).parents[2] / "claims" / "course"
KEYS = {
    (file, name): (kind, key)
    for file in ("questions.claims", "more-questions.claims")
    for name, kind, key in re.findall(r"find (\w+):.*# (\w+): (.*)", (FOLDER / file).read_text("utf-8"))
}


@cache
def checker(file):
    return Checker(load(FOLDER / file).claims)


def is_proved(claim, statement):
    return check_claim(make_claim("", statement, claim.scope)).verdict == Verdict.PROVED


@pytest.mark.parametrize(("file", "name"), KEYS)
def test_the_answer_is_proved_to_say_what_the_key_does(file, name):
    claims, (kind, key) = checker(file).claims, KEYS[file, name]
    place = next(place for place, claim in enumerate(claims) if claim.name == name)
    result = checker(file).result(place)
    assert result.verdict == Verdict.PROVED and result.claim.answer.necessary
    ours, theirs = result.claim.raw, answered(claims[place], Answer(key, kind == "answer"))
    if kind == "answer":
        assert len(result.answer.replace(" ", "")) <= 1.5 * len(key.replace(" ", ""))
    if claims[place].question.kind == "when":
        # Ours is equivalent to what was asked, so it is to any key that is.
        assert ours == theirs.raw or check_claim(theirs).verdict == Verdict.PROVED
    else:
        pairs = zip(ours.facts[-1].terms[1:], theirs.raw.facts[-1].terms[1:], strict=True)
        equations = tuple(Relation("=", *pair) for pair in pairs if pair[0] != pair[1])
        assert not equations or is_proved(result.claim, Statement((equations,)))


def asked(lines, question):
    return Checker(parse(f"{lines}\nfind q: {question}").claims).result(0)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("A + B", "A + B"),
        ("S A S + S B S", "S (A + B) S"),
        ("C", "A B"),
        ("A - A", "0"),
        ("when S >= 0", "0 = 0"),
        ("when t I <= S", "t <= lmin(S)"),
    ],
)
def test_a_questions_own_words_answer_it_only_if_nothing_is_simpler(question, answer):
    lines = "let A, B : n x n\nlet S : n x n, positive definite\nlet t : scalar\ndefine C = A B"
    assert asked(lines, question).answer == answer


@pytest.mark.parametrize(
    ("question", "remark"),
    [
        ("x where A x = a", "`A^-1 a` is one if you add `assume A is invertible`"),
        ("t where t^2 = 1", "no answer was found"),
        ("A a using A, x", "no answer was found"),
        ("law of 3 Y'Y", "no answer was found"),
        ("when Y'Y < 0", "no answer was found"),
    ],
)
def test_with_no_answer_the_verdict_is_unknown(question, remark):
    result = asked("let A : n x n\nlet a, x : n x 1\nlet t : scalar\nlet Y ~ N(0, I(n))", question)
    assert (result.verdict, result.answer) == (Verdict.UNKNOWN, None)
    assert remark in result.remark and not result.passes()


def test_contradictory_hypotheses_give_no_answer():
    assert asked("let t : scalar, positive\nassume t < 0", "t + t").verdict == Verdict.UNKNOWN


def test_a_condition_is_necessary_only_if_that_is_proved_and_has_an_instance(monkeypatch):
    offered = [Answer("u = 0"), Answer("u'u < 0", necessary=False), Answer("u = 0", necessary=False)]
    monkeypatch.setattr("proofs_checks.questions.candidates", lambda claim: iter(offered))
    result = asked("let C : n x n\nlet u : n x 1\nlet Y ~ N(u, I)", "when E[C Y] = 0")
    assert (result.verdict, result.answer, result.necessary) == (Verdict.PROVED, "u = 0", False)
    assert "which is sufficient, and was not shown to be necessary" in dict(remarks(result))["answer"]


def test_a_rank_of_a_matrix_that_is_not_square_can_be_asked_about():
    assert asked("let C : n x m", "when C is full row rank").answer == "C is full row rank"


def test_an_answer_may_use_a_define_whose_variables_only_an_assumption_ties_to_the_question():
    lines = """let U : (p + q) x p
let V : (p + q) x q
let Z : (p + q) x k, full column rank
assume [U, V] is orthogonal
define H = Z Z^+
define M = V V'"""
    assert asked(lines, "I - U U'").answer == "M"


def test_a_difference_of_sizes_is_not_taken_for_the_number_that_it_was_at_every_draw():
    lines = """let X : n x p, full column rank
let beta : p x 1
let sigma : scalar, positive
let i : index of n
let Y ~ N(X beta, sigma^2 I)
assume n > p
define b = (X'X)^-1 X'Y"""
    assert asked(lines, "law of norm(Y - X b)^2 / sigma^2").answer == "chi2(n - p)"
