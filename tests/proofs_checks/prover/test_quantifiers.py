"""Claims with quantifiers, column spaces and generalised inverses, from the verdict to the repair."""

import json
import re
from pathlib import Path

import pytest

from proofs_checks import check, lessons
from proofs_checks.engine.checking import check_claim
from proofs_checks.kernel import verify
from proofs_checks.prover import LIGHT, Stuck, prove
from proofs_checks.prover.precedents import as_lemma
from proofs_checks.reports.text import lesson_lines
from theory import load, parse
from theory.language import core_of, show

FOLDER = Path(__file__).parents[2] / "claims" / "course"
RIGHT = {"true": "proved", "false": "refuted"}
KEY = re.compile(r"[^#\n]*#\s*([a-z-]+)")
# True claims that are not reached. They must never be refuted.
OPEN = {"qu_every_design", "forms_24", "forms_53", "forms_56", "models_20"}
MODEL = """let X : n x p
let A : n x n
let x, y : n x 1
let c, beta : p x 1
let sigma : scalar, positive
let Y : n x 1, random, mean X beta, cov sigma^2 I
"""


def key_of(claim):
    return KEY.match(claim.span.source.text, claim.span.end)[1]


@pytest.mark.parametrize("name", ["quantifiers", "bound_names", "column_spaces"])
def test_each_claim_gets_the_verdict_of_its_key_and_can_serve_as_a_lemma(name):
    wrong = {}
    for result in check(load(FOLDER / f"{name}.claims"), repairs=False, jobs=1):
        claim, key = result.claim, key_of(result.claim)
        if result.verdict != RIGHT.get(key, key) and (claim.name not in OPEN or result.verdict == "refuted"):
            wrong[claim.name] = result.verdict
        if result.verdict == "proved":
            verify(core_of(claim), json.loads(json.dumps(result.certificate)))
            assert as_lemma(core_of(claim), "lemma", result.certificate), claim.name
    assert not wrong


@pytest.mark.parametrize("name", ["quantifiers", "bound_names", "column_spaces"])
def test_no_false_claim_is_proved_when_no_counterexample_is_sought(name):
    for claim in (core_of(one) for one in load(FOLDER / f"{name}.claims").claims if key_of(one) == "false"):
        with pytest.raises(Stuck):
            prove(claim, LIGHT)


def last(text, repairs=False):
    return list(check(parse(MODEL + text), repairs=repairs, jobs=1))[-1]


def test_what_no_bound_name_touches_may_be_a_condition():
    result = last("claim for all x: A^-1 A x = x")
    assert (result.verdict, list(map(show, result.conditions))) == ("conditional", ["A is invertible"])


def test_what_fails_to_exist_at_one_value_is_neither_proved_nor_refuted():
    assert last("claim for all x: (x'x)^-1 x'x = 1").verdict == "tested"


def test_the_outer_name_of_the_same_spelling_is_another():
    assert last("claim A x = 0 => (for all x: A x = 0)").verdict == "refuted"
    assert last("claim (for some x: A x = y) => A x = y").verdict == "refuted"
    assert last("claim A is symmetric => (for all A: A = A')").verdict == "refuted"
    assert last("claim (for all x: A x = 0) => A x = 0").verdict == "proved"


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("for some y: (for all x: y = A x)", "(for all x: (for some y: y = A x))"),
        ("(for some beta: E[x'Y] = c'beta) => X'x = c", "(for all beta: E[x' Y] = c' beta)"),
    ],
)
def test_a_wrong_quantifier_is_repaired(text, repaired):
    assert repaired in last(f"claim {text}", repairs=True).repairs[0].text


def test_a_mean_that_is_not_estimable_gets_its_value_and_then_the_column_space():
    value, assumed, *_ = last("claim E[c' ginv(X'X) X'Y] = c'beta", repairs=True).repairs
    assert value.text == "E[c' ginv(X' X) X' Y] = c' ginv(X' X) X' X beta"
    assert (assumed.kind, assumed.text) == ("assume", "c in col(X')")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y in col(X) => (for some c: X c = y)", "Take `c = X^+ y`"),
        ("(for all x: A x = 0) => A = 0", "comparing coefficients"),
    ],
)
def test_a_lesson_says_how_a_quantifier_was_used(text, words):
    [claim] = parse(f"{MODEL}claim {text}").claims
    assert words in "\n".join(map(str, lesson_lines(lessons.lesson(check_claim(claim)))))
