"""A question in each output, among certificates, in the cache and on a Model."""

import json
from pathlib import Path

import pytest

import proofs_checks.questions
from proofs_checks import Verdict, check, claim_tests
from proofs_checks.engine.checker import Checker
from theory import Model, parse
from theory.language import Problem, show
from theory.symbolic import Cov, E, grad

LINES = """let X : n x p, full column rank
let beta, c : p x 1
let k : scalar, positive
let Y ~ N(X beta, I)
define S = X'X
define ridge = (S + k I)^-1 X'Y
"""
TEXT = f"""{LINES}find bias: Bias[ridge, beta]
find unbiased: when E[ridge] = beta
find law: law of S^-1 X'Y using S, beta
find best: c where grad(norm(Y - X c)^2 + k c'c, c) = 0
"""
ANSWERS = ["-k (S + k I)^-1 beta", "beta = 0", "N(beta, S^-1)", "ridge"]
FILES = {"a.claims": TEXT}


def test_json_has_each_answer_and_says_whether_a_condition_is_necessary(loewner):
    outcome = loewner("check", "a.claims", "--json", files=FILES)
    claims = outcome.data["claims"]
    assert outcome.exit_code == 0
    assert [(claim["verdict"], claim["answer"]) for claim in claims] == [("proved", x) for x in ANSWERS]
    assert [claim.get("necessary") for claim in claims] == [None, True, None, None]
    assert claims[1]["statement"] == "beta = 0 <=> E[ridge] = beta"


def test_the_terminal_a_lesson_and_the_page_show_the_answer(loewner):
    assert (
        "answer: `beta = 0`, which is necessary and sufficient"
        in loewner("check", "a.claims", files=FILES).stdout
    )
    assert "answer: `-k (S + k I)^-1 beta`" in loewner("explain", "bias", "a.claims").stdout
    assert loewner("report", "a.claims", "-o", "a.html").exit_code == 0
    assert Path("a.html").read_text("utf-8").count('class="said answer"') == len(ANSWERS)


def test_a_question_with_no_answer_or_no_meaning_fails_in_each_output(loewner):
    files = {"b.claims": f"{LINES}find none: ridge using k\nfind bad: X X\nfind worse: when"}
    outcome = loewner("check", "b.claims", "--json", files=files)
    assert [claim["verdict"] for claim in outcome.data["claims"]] == ["unknown", "ill-formed", "ill-formed"]
    assert outcome.exit_code == loewner("check", "b.claims").exit_code == 1
    assert "no answer was found" in loewner("explain", "none", "b.claims").stdout
    loewner("report", "b.claims", "-o", "b.html")
    assert "no answer was found" in Path("b.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("ridge using S, kk", "`kk` is not declared"),
        ("ridge using", "name"),
        ("S where S = I", "`S` is not one"),
        ("c where k = 1", "says nothing of `c`"),
        ("ridge = c", "expected"),
        ("law of X", "n x p"),
    ],
)
def test_a_faulty_question_says_why(question, message):
    [claim] = parse(f"{LINES}find q: {question}").claims
    assert message in claim.problem.message


def test_a_declared_name_is_no_word_of_a_question():
    model = parse("let when, using, law, of : scalar\nfind when using + using when\nfind law of + of law")
    assert [sorted(result.answer.split()) for result in check(model)] == [
        ["2", "using", "when"],
        ["2", "law", "of"],
    ]


def test_verify_replays_the_saved_answers(loewner):
    loewner("check", "a.claims", "--certificates", "a.json", files=FILES)
    loewner("check", "a.claims", "--certificates", "a.json")
    assert len(json.loads(Path("a.json").read_text())["claims"]) == len(ANSWERS)
    outcome = loewner("verify", "a.claims", "a.json", "--json")
    assert [(x["status"], x["answer"]) for x in outcome.data["claims"]] == [("accepted", x) for x in ANSWERS]


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [
        ('"answer":"-k (S', '"answer":"k (S', "a.json"),
        ('"answer":"-k (S + k I)^-1 beta"', '"answer":"Bias[ridge, beta]"', "a.json"),
        ('"answer":"-k (S + k I)^-1 beta"', '"answer":7', "a.json"),
        ("Bias[ridge, beta]", "Bias[ridge, beta] using X, k, beta", "a.claims"),
    ],
)
def test_verify_rejects_what_does_not_answer_the_question(loewner, old, new, file):
    loewner("check", "a.claims", "--only", "bias", "--certificates", "a.json", files=FILES)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert loewner("verify", "a.claims", "a.json", "--json").data["claims"][0]["status"] == "rejected"


def test_a_cached_answer_needs_no_search(tmp_path, monkeypatch):
    monkeypatch.delenv("LOEWNER_NO_CACHE", raising=False)
    monkeypatch.setenv("LOEWNER_CACHE_DIR", str(tmp_path))
    check(parse(TEXT))
    monkeypatch.setattr(proofs_checks.questions, "candidates", lambda claim: iter(()))
    assert [result.answer for result in check(parse(TEXT))] == ANSWERS
    assert {result.verdict for result in check(parse(TEXT), cache=False)} == {Verdict.UNKNOWN}


def test_an_answer_is_a_lemma_for_the_claims_below():
    checker = Checker(parse(f"{LINES}find bias: Bias[ridge, beta]\nclaim E[ridge] = E[ridge]").claims)
    [lemma] = checker._lemmas_above(1)
    assert show(lemma.claim.raw) == f"Bias[ridge, beta] = {ANSWERS[0]}"


def test_questions_are_tests_and_read_back():
    model = parse(parse(TEXT).to_claims())
    assert [claim.question for claim in model.claims] == [claim.question for claim in parse(TEXT).claims]
    assert [test.values[0].check().answer for test in claim_tests(model)] == ANSWERS


def test_a_model_asks_each_kind_of_question():
    m = Model()
    (n,) = m.sizes("n")
    mu, x, V = m.vector("mu", n), m.vector("x", n), m.matrix("V", n, n, "positive definite")
    Y = m.normal("Y", mu, V)
    m.find("value", Cov(V**-1 * Y), using=[V])
    m.find("law", law_of=Y - mu)
    m.find("root", x, where=grad(x.T * V * x - 2 * mu.T * x, x) == 0)
    m.find("centred", when=E(V * Y) == 0)
    assert [result.answer for result in check(m)] == ["V^-1", "N(0, V)", "V^-1 mu", "mu = 0"]
    assert "find law" in m._repr_html_() and "find law" in m._repr_latex_()
    with pytest.raises(Problem, match="one of"):
        m.find("two", Y, law_of=Y)
    with pytest.raises(Problem, match="symbols"):
        m.find("sum", Y, using=[mu + x])
