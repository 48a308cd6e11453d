"""Slips that show in the look of a formula: each right line passes, and its twin with one slip is found."""

from random import Random

import numpy as np
import pytest

from proofs_checks.notes import check_notes
from proofs_checks.notes.looks.habits import broken_habits
from proofs_checks.notes.looks.looking import CHECKS
from proofs_checks.notes.looks.oddities import Equation
from proofs_checks.notes.looks.products import expanded, key_of
from proofs_checks.notes.looks.recognising import formulas, odd_formulas
from proofs_checks.notes.looks.sketches import sketch
from proofs_checks.notes.rules import points
from proofs_checks.reports import wording
from theory.notes.items import read_items
from theory.notes.macros import Unreadable, tokenize


def sketches(formula):
    return [sketch(read_items(tokenize(side))) for side in formula.split(" = ")]


def equation(formula, topic=""):
    return Equation(sketches(formula), ["="] * formula.count(" = "), topic)


def found(formula, topic=""):
    with np.errstate(all="ignore"):
        return {oddity.rules[0].name for check in CHECKS for _, oddity in check(equation(formula, topic))}


@pytest.mark.parametrize(
    ("topic", "formula", "part", "slip", "rule"),
    [
        ("", r"c = \sum_{r=1}^R \operatorname{med}\{u_r, 0\}", "u_r", "u_j", "stray-index"),
        ("", r"c = \prod_{i=1}^m d_i", "d_i", "d_m", "stray-index"),
        ("", r"c = \sum_{i=1}^9 W_i^3", "W_i", "W_1", "stray-index"),
        ("", r"c = \sum_{i=1}^m d_i", "i=1", "i-1", "stray-index"),
        ("", r"r_a = \sum_{b \in B} w_{ab}", r"b \in", r"a \in", "stray-index"),
        ("", r"P(U=j) = \sum_i w_{ij} = c_j", "_i", "_j", "stray-index"),
        ("", r"g(u) = \sum_{j=1}^m a_j |u - c_j|", "c_j", "c_i", "stray-index"),
        ("", r"c = \sum_{i=1}^m \sum_{j=1}^m w_{ij}", "j=1", "i=1", "stray-index"),
        ("", r"w_i = \frac{a_i}{\sum_{j=1}^m a_j c_j}", "a_j c_j", "a_i c_i", "stray-index"),
        ("", r"c = \sum_{t=1}^T u_{it} / n_i", "t=1", "j=1", "stray-index"),
        ("", r"c = a_1 u_1 + \dots + a_q u_q", "u_q", "w_q", "broken-series"),
        ("", r"c = \frac{1}{m} \sum_{i=1}^m d_i", "^m", "^n", "other-count"),
        ("", r"c = a_1 u_1 + a_2 u_2 + \dots + a_q u_q", "a_2", "a_1", "broken-series"),
        ("", r"c = a_1 u_1 + a_2 u_2 + \dots + a_q u_q", "u_q", "u_r", "broken-series"),
        ("", r"c = u_1 + u_2 + \dots + u_q", "u_1", "u_2", "broken-series"),
        ("", r"M = \begin{pmatrix} m_{11} & m_{12} & m_{13} \end{pmatrix}", "12", "22", "broken-series"),
        ("", r"c = \sum_{r=1}^q a_r u_{n-r}", "a_r", "a_q", "stray-index"),
        ("", r"c = \sum_{j=1}^m \hat{w_j}", "w_j", "w_i", "stray-index"),
        ("", r"\|w\|^2 = \sum_j w_j^2", r"\|^2", r"\|", "units"),
        ("", r"\operatorname{se}(b) = \sigma / \sqrt{S}", r"\sigma", r"\sigma^2", "units"),
        ("", r"V = F S F' + G N G'", "G'", "G", "mark"),
        ("", r"p(y) = (2\pi)^{-n/2} \exp(-\sum_{i=1}^n y_i^2 / 2)", "-n/2", "-1/2", "misfit"),
        ("", r"c = \int_0^1 \frac{1}{\sqrt{8\pi}} e^{-u^2 / 8} du", "/ 8", "/ 4", "number"),
        ("", r"p(\tau^2 | y) = \frac{b^a}{\Gamma(a)} (\tau^2)^{-a-1} e^{-b / \tau^2}",
         "-a-1", "-a", "exponent"),
        ("", r"J = -\log(\sqrt{2\pi} \sigma) - E[u^2 / (2\sigma^2)]", "-", "", "monotone"),
        ("", r"d = g(u, 1) - g(u, 0)", "0", "1", "repeated-term"),
        ("", r"G = Z_1 (Z_1^\top Z_1)^{-1} Z_1^\top", r"} Z_1^\top", "} Z_1", "mark"),
        ("", r"\hat\gamma = (Z'Z + k I)^{-1} Z'w", "^{-1}", "", "exponent"),
        ("", r"\hat\gamma = (Z'Q^{-1}Z)^{-1} Z'Q^{-1}w", "Q^{-1}w", "Qw", "exponent"),
        ("", r"G = S C^T (C S C^T + N)^{-1}", "C^T +", "C +", "mark"),
        ("", r"(D + F G H)^{-1} = D^{-1} - D^{-1} F (G^{-1} + H D^{-1} F)^{-1} H D^{-1}", "} - ", "} + ",
         "sign"),
        ("", r"\bar w = \frac1m \sum_{j=1}^m w_j", r"\frac1m", "", "lost-count"),
        ("", r"\bar w = \sum_{j=1}^m w_j / m", r"\sum_{j=1}^m", "", "lost-sum"),
        ("steepest descent", r"w_{k+1} = w_k - \eta \nabla J(w_k)", "-", "+", "sign"),
        ("likelihood", r"\hat a = \arg\max_a \sum_i \log f(u_i; a)", "max", "min", "optimum"),
        ("reflection", r"G = I - 2 \frac{w w^\top}{w^\top w}", "2", "", "number"),
        ("overflow", r"c = m + \log \sum_j e^{u_j - m}", r"\log", "", "stray-function"),
        ("", r"c = \lim_{d \to 0} \frac{g(u + d w) - g(u)}{d}", "g(u)", "g(w)", "symbol"),
    ],
)  # fmt: skip
def test_a_right_formula_passes_and_its_twin_is_found(topic, formula, part, slip, rule):
    assert not found(formula, topic)
    assert rule in found(formula.replace(part, slip, 1), topic)


@pytest.mark.parametrize(
    "formula",
    [
        r"c = \sum_{i=1}^m \beta_0",
        r"c = \frac1N \sum_{g=1}^m \sum_{i \in g} u_i",
        r"c = \sum_{i=1}^m a_i u_i + b_i",
        r"c = w_{11} + w_{12} + \dots + w_{mm}",
        r"\hat\gamma = (Z Z')^{-1} Z w",
        r"G = Z (Z'Z)^{-1}",
        r"G = \frac{u'w}{w'w} w",
        r"S = \frac{1}{n-1} \sum_i (u_i - \bar u)(u_i - \bar u)'",
        r"Var(U) = E(U^2) - (\frac1r)^2",
        r"w_{k+1} = w_k + \eta \nabla J(w_k)",
        r"G = I - w w'",
        r"p(s | y) = c \exp(-b / s^2)",
        r"f(t) = \frac{\Gamma((k+1)/2)}{\Gamma(k/2) \sqrt{\pi k}} (1 + t^2/k)^{-(k+1)/2}",
        r"p(u | w) = \exp(-(v - m)' A (v - m) / 2 + (w - m)' B (w - m) / 2)",
        r"H(U) = \sum_u p(u) \log \frac{1}{p(u)}",
        r"C = (I - w w') K (I - w w')",
        r"c = \sum_{n=1}^N \log E_{q_n} g(z_n) = h(u_n)",
        r"c = g(u_0, w_1, w_2, \dots, w_m)",
        r"c = \sum_{i=1}^m a_j \unknown",
        r"c = (2 \pi v)^{1/2} \exp(\frac{(\sum_{i=1}^n u_i)^2}{2 v})",
    ],
)
def test_what_may_be_meant_is_left_alone(formula):
    assert not found(formula)


@pytest.mark.parametrize(
    ("usual", "count", "odd", "sureness"),
    [
        ("c = Z'w", 5, "d = w'w - b'Z w", 70),
        ("c = Z'w", 4, "d = w'w - b'Z w", 45),
        ("c = Z'w", 3, "d = Z w", 0),
        ("c = Z'w", 9, "d = w'Z w", 0),
        ("c = Z w", 9, "d = Z'w", 0),
        ("C = G S G'", 3, "D = G (I + S)^{-1} G H'", 70),
        ("C = G S G'", 2, "D = G (I + S)^{-1} G H'", 0),
    ],
)
def test_a_transpose_is_missed_where_the_chapter_always_has_one(usual, count, odd, sureness):
    found = broken_habits([*sketches(usual) * count, *sketches(odd)])
    assert max((points(oddity.rules) for _, oddity in found), default=0) == sureness


def test_fractions_and_roots_are_the_same_however_they_are_arranged():
    ways = [r"s / \sqrt{n}", r"\sqrt{\frac{s^2}{n}}", r"\frac{1}{\sqrt n} s", r"n^{-1/2} s"]
    assert len({key_of(expanded(sketches(way)[0])) for way in ways}) == 1


def test_each_named_formula_fits_itself_and_is_no_slip_of_another():
    for named in formulas():
        for form in named.models:
            if "?" not in form.text.removeprefix("? "):
                own = form.text.removeprefix("? ")
                sides = list(map(expanded, sketches(own)))
                assert any(not match.slip for _, match in form.matches(sides[:-1], sides[-1:])), own
                assert not list(odd_formulas(equation(own))), own


def test_any_marks_have_a_sketch():
    typed = r"x 2 0 ^ _ ' ! / ( ) | \| + - , { } \frac \sqrt \sum \int d \hat \log \dots E \arg ² . ?"
    typed += r" \exp \pi \sigma p ="
    random, count = Random(0), 0
    for _ in range(600):
        try:
            count += isinstance(found(" ".join(random.choices(typed.split(), k=random.randint(1, 12)))), set)
        except Unreadable:
            continue
    assert count > 100


@pytest.mark.parametrize("deep", ["(" * 900 + "x" + ")" * 900, "x" + "'" * 2000 + "_1", "x" + "!" * 2000])
def test_no_depth_is_too_great(deep):
    assert not found(f"c = {deep}")


def test_no_number_is_too_large():
    assert not found("p(x | a) = " + r"999999999 \cdot " * 20 + "e^{-a x}")


def test_the_slip_is_shown_at_its_symbol_in_the_notes(tmp_path):
    (tmp_path / "notes.md").write_text(
        "The fit is $\\mathbf{Z} (\\mathbf{Z}^T \\mathbf{Z})^{-1}\n\\mathbf{Z} w$.\n"
    )
    (slip,) = check_notes(tmp_path / "notes.md", cache=False)
    assert (slip.claim.span.line, wording.kind(slip)) == (2, "wrong")
    assert slip.claim.problem.message.endswith("`\\mathbf{Z}` lacks its transpose")
