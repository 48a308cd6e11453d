"""Lines that would be proved only because of how they were read."""

from pathlib import Path

import pytest

from proofs_checks import check
from theory import load, parse
from theory.language import Problem, show

FAULTS = Path(__file__).parents[2] / "fixtures" / "faults"
NAMES = """
let A, B, C, D : n x n
let X : n x p
let v, w, m : n x 1
let a, b, s, mu : scalar
let Y : scalar, random, mean mu, cov s^2
let u, e : n x 1, random, mean 0, cov I
define f = v'A v
define ridge = (X'X + a I)^-1 X'v
"""


def read(lines):
    model = parse(NAMES + lines.replace(" | ", "\n"))
    return model.problems[0] if model.problems else model.claims[-1].problem


def test_the_misread_claims_are_refused_and_braces_are_read():
    verdicts = [result.verdict for result in check(load(FAULTS / "misread.claims"), repairs=False)]
    assert verdicts == ["ill-formed"] * 6 + ["proved"]


def test_the_overruling_lines_are_honoured_or_refused():
    verdicts = [result.verdict for result in check(load(FAULTS / "overruled.claims"), repairs=False)]
    assert verdicts == ["refuted", "ill-formed", "ill-formed"]


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("(A v)[a]", ["(A v) * [a]"]),
        ("mu[a]", ["mu * [a]"]),
        ("v(1)", ["v * (1)"]),
        ("f(w)", ["f * (w)"]),
        ("f'(v)", ["f' * (v)"]),
        ("f(v + w)", ["f * (v + w)"]),
        ("ridge(a + 1)", ["ridge * (a + 1)"]),
        ("I (n) A", ["I(n)", "n I"]),
        ("A^t", ["A'", "A^(1 t)"]),
        ("A^{t}", ["A'", "A^(1 t)"]),
        ("A^-t", ["A'", "A^(-1 t)"]),
        ("A^H", ["A'", "A^(1 H)"]),
        ("A^inv", ["A^-1"]),
        ("A^tB", ["A^t B"]),
        ("A^nB", ["A^n B"]),
        ("A^(2)", ["A^2"]),
        ("A^{(k)}", ["A^k"]),
        ("A^12", ["(A)^12"]),
        ("A+ A", ["A^+"]),
        ("B A- A", ["A^-1"]),
        ("(A B)* A", ["(A B)'"]),
        ("(n + 2)!=n + 1", ["factorial"]),
        ("[A B]", ["[A, B]"]),
        ("[A X]'", ["[A, X]"]),
        ("[A -B]", ["[A, -B]"]),
        ("[A B; C D]", ["[A, B; C, D]"]),
        ("[A I; 0 B]", ["[A, I; 0, B]"]),
        ("[1 a; a 1]", []),
        ("rank[A B]", ["[A, B]"]),
        ("A^1/2", ["A^(1/2)", "(A^1)/2"]),
        ("A^-1/2", ["A^(-1/2)", "(A^-1)/2"]),
        ("s^3/2", ["s^(3/2)", "(s^3)/2"]),
        ("s^n/2", ["s^(n/2)", "(s^n)/2"]),
        ("det(A)^1/n", ["(det(A)^1)/n"]),
        ("(-1)^2n", ["(-1)^(2 n)"]),
        ("s^a^2", ["(s^a)^2"]),
        ("s^2^a", ["(s^2)^a"]),
        ("s^a/2", ["s^(a/2)"]),
        ("s^2^3", ["(s^2)^3"]),
        ("s^2/2n", ["s^2 / (2 n)", "(s^2 / 2) n"]),
        ("1/2n", ["1 / (2 n)", "(1 / 2) n"]),
        ("1/n(n - 1)", ["1 / (n (n - 1))"]),
        ("a / b s", ["a / (b s)", "(a / b) s"]),
        ("v'v/2 s^2", ["(2 s^2)"]),
        ("a / 2 v'v", []),
        ("E(Y - mu)^2", ["E[(Y - mu)^2]", "(E(Y - mu))^2"]),
        ("E[Y - mu]^2", ["E[(Y - mu)^2]"]),
        ("E(v'u)^2", ["E[(v'u)^2]"]),
        ("E(u - m)(u - m)'", ["E[(u - m)(u - m)']", "E(u - m) * (u - m)'"]),
        ("E[u - m]' A (u - m)", ["E[u - m]' * A (u - m)"]),
        ("tr(X'X)^-1", ["tr[(X'X)^-1]", "(tr(X'X))^-1"]),
        ("diag(n)", ["I(n)"]),
        ("diag(v, -1)", ["I(1)"]),
        ("tr(A - B)'(A - B)", ["tr[(A - B)' ...]"]),
        ("tr(A + B)(A - B)", ["tr[(A + B)(A - B)]"]),
        ("rank([1 v])", ["[1, v]"]),
        ("diag(a b)", ["commas"]),
        ("1'v", ["ones(n)'"]),
        ("X'1", ["ones(n)"]),
        ("(1 - a)^+", ["pinv(1 - a)"]),
        ("A = B\n  C", ["and"]),
    ],
)
def test_notation_with_two_readings_is_refused_with_its_spellings(text, spellings):
    problem = read(f"claim {text} = 0")
    assert "two ways" in problem.message
    assert [spelling for spelling in spellings if spelling not in problem.advice] == []


@pytest.mark.parametrize("line", ["define g = v(2)", "assume v(2) = 0", "let z : n x 1, mean v(2), cov I"])
def test_it_is_refused_in_every_kind_of_line(line):
    assert "two ways" in read(line).message


def test_it_is_refused_in_a_formula():
    with pytest.raises(Problem, match="two ways"):
        parse(NAMES).formula("A^1/2")


def test_a_declared_name_does_not_pass_for_the_function_that_it_hides():
    assert "hides the function" in read("let tr : scalar | claim tr(A B) = 0").advice
    assert "hides the function" in read("let E : n x n | claim E[u - m] = 0").advice
    assert read("let E : n x n | claim E(A + B) = 0") is None


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("1/2 v'A v", "(1 / 2) v' A v"),
        ("1/2v'A v", "(1 / 2) v' A v"),
        ("1/n X'X", "(1 / n) X' X"),
        ("s^2/n tr(A)", "(s^2 / n) tr(A)"),
        ("A / s B", "(A / s) B"),
        ("s^2/2", "s^2 / 2"),
        ("s^2I A", "s^2 I A"),
        ("A^-1/n", "A^-1 / n"),
        ("E[Y]^2", "E[Y]^2"),
        ("E(Y)^2", "E[Y]^2"),
        ("E[u] E[u]'", "E[u] E[u]'"),
        ("X^{T} X", "X' X"),
        ("A^{-T}", "A'^-1"),
        ("A^-1^2", "A^-2"),
        ("A^k", "A^k"),
        ("tr(A - B)^2", "tr(A - B)^2"),
        ("A^{2}+A*B", "A^2 + A B"),
        ("(A)^12", "(A)^12"),
        ("s^t", "s^(1 t)"),
        ("[X'X]^-1", "(X' X)^-1"),
        ("[A B]^-1", "(A B)^-1"),
        ("[A v; B w]", "[(A v); (B w)]"),
        ("A[B + C]", "A (B + C)"),
        ("s[1 - s]", "s (1 - s)"),
        ("[v, w][a; b]", "[v, w] [a; b]"),
        ("A(v + w)", "A (v + w)"),
        ("A(A + B)", "A (A + B)"),
        ("(E(Y - mu))^2", "(E[Y - mu])^2"),
        ("(A - B)^+", "(A - B)^+"),
    ],
)
def test_ordinary_notation_keeps_its_meaning(text, meaning):
    (claim,) = parse(f"{NAMES}claim {text} = 0").claims
    assert claim.problem is None
    assert show(claim.raw) == f"{meaning} = 0"


def test_what_is_printed_is_never_refused(typed_terms, declared):
    for term in typed_terms:
        assert declared.formula(show(term)).term == term


@pytest.mark.parametrize(
    "lines",
    [
        "assume Cov[u, e] >= A",
        "assume E[u e'] = A",
        "assume E[u'A e] > 0",
        "assume Cov[A u, e] != 0",
        "assume Cov[u + e] = A",
        "assume MSE[u, e] = a",
        "assume Cov[v] = A",
        "assume E[v] = m",
        "assume Cov[v, e] = A",
        "claim Cov[u, e] = A => A = 0",
        "claim Cov[u, e] = A <=> A = 0",
        "assume v = m + e | claim Cov[v] = 0",
        "assume v - m = e | claim E[v] = v",
        "assume v = e and w = 2 v | claim Cov[w] = 0",
        "assume v = e | let z : n x 1, random, mean v, cov I | claim Cov[z] = I",
        "let z : n x 1, random, mean v, cov I | assume e - v = 0 | claim Cov[z] = I",
        "assume u = e | claim Cov[u + e] = 2 I",
        "assume e'e = 1 | claim E[e'e] = n",
        "claim Y = mu => Var[Y] = s^2",
        "claim Y > 0 => E[Y] > 0",
    ],
)
def test_a_hypothesis_that_a_rule_would_overrule_is_refused(lines):
    problem = read(lines)
    assert problem.kind == "moment" and "define" in problem.advice


@pytest.mark.parametrize(
    "lines",
    [
        "assume Cov[u, e] = 0 | claim Cov[u + e] = 2 I",
        "claim Cov[A u, B u] = 0 <=> A B' = 0",
        "claim Cov[u, e] = 0",
        "assume v = A u | claim v'v >= 0",
        "assume v = A u | claim Cov[A u] = A A'",
        "assume u != 0 and u'u > 0 | claim E[u'u] = n",
        "claim Cov[v] = 0",
    ],
)
def test_other_hypotheses_on_random_vectors_stand(lines):
    assert read(lines) is None


@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        ("a <- 1 => a < 0", "a < -1 => a < 0"),
        ("var(v) = 0", "Var[v] = 0"),
        ("(a - b)3 = s", "(a - b) * 3 = s"),
        ("[n/3] < n", "(n/3) < n"),
        ("(v'w)-1 = a", "(v'w) - 1 = a"),
        ("a +- b = a - b", "a + -b = a - b"),
        ("Var(Y - mu)^2 = s^4", "Var[Y - mu]^2 = s^4"),
        ("cov(v, w) = 0", "cov(u, w) = 0"),
    ],
)
def test_what_r_or_a_textbook_reads_otherwise_is_refused(refused, kept):
    assert "two ways" in read(f"claim {refused}").message
    assert read(f"claim {kept}") is None


def test_a_projector_that_is_also_orthogonal_is_said_to_be_the_identity():
    (result,) = check(parse("let P : n x n, orthogonal, projector\nclaim P'P = I"))
    assert [each.fact for each in result.narrowed] == ["P = I"]


def test_an_assumed_moment_that_the_law_settles_is_said_to_narrow_the_claim():
    (result,) = check(parse(NAMES + "assume Cov[u] = A\nclaim Cov[A u] = A"))
    assert "Cov[u] = A" in [each.fact for each in result.narrowed]


def test_two_properties_of_the_first_name_of_a_line_are_read():
    assert read("claim A is symmetric and idempotent") is None
