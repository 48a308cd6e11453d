"""Reading entries, sums, parameters, derivatives, distributions and quantifiers."""

import pytest

from theory import load, parse
from theory.language import show, subterms
from theory.language.binders import free_names
from theory.language.existence import existence

NAMES = """
let X : n x p
let A, B : n x n
let S : n x n, positive definite
let v, w : n x 1
let s, k : scalar, positive
let i, j : index of n
let l : index of p
let Y, Z ~ N(v, S)
let u : n x 1, random, mean 0, cov I
define avg(z) = sum(i, z[i]) / n
define ridge(k) = (X'X + k I)^-1 X'Y
"""


def read(lines):
    model = parse(NAMES + lines.replace(" || ", "\n"))
    assert model.problems == []
    return model.claims[-1]


def problem(lines):
    model = parse(NAMES + lines.replace(" || ", "\n"))
    return model.problems[0] if model.problems else model.claims[-1].problem


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("v[i]", "1 x 1"),
        ("v'[-i]", "1 x (n - 1)"),
        ("X[i, :]'", "p x 1"),
        ("X[-i, -l]", "(n - 1) x (p - 1)"),
        ("X[1:p, p]", "p x 1"),
        ("v[-n]", "(n - 1) x 1"),
        ("A^-1[i, j]", "1 x 1"),
        ("v[1:p][l]", "1 x 1"),
        ("s^2[n - p]", "1 x 1"),
        ("sum(i, X[i, :])", "1 x p"),
        ("ridge(0)", "p x 1"),
        ("grad(tr(X'A X), X)", "n x p"),
        ("jacobian(X'v, v)", "p x n"),
        ("hessian(v'A v, v)", "n x n"),
        ("X^- v", "p x 1"),
        ("(X'X)^-X'", "p x n"),
        ("X^{-}", "p x n"),
        ("(2 pi)^(-n/2) s^k s^-k s^(1/3)", "1 x 1"),
        ("Cov[X'Y, Y | Z, v'Y]", "p x n"),
    ],
)
def test_a_term_has_its_shape_and_prints_back(text, shape):
    model = parse(NAMES)
    term = model.formula(text).term
    assert str(term.shape) == shape
    assert show(model.formula(show(term)).term) == show(term)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("A is symmetric and idempotent and B = A", "A is symmetric and A is idempotent and B = A"),
        ("col(A) = col(X)", "A in col(X) and X in col(A)"),
        ("Y'Y ∼ χ²(n)", "Y' Y ~ chi2(n)"),
        ("Y | Z ~ N(v, S)", "Y | Z ~ N(v, S)"),
        ("for all w: A w = 0 => w = 0", "(for all w: A w = 0 => w = 0)"),
        ("(∃ k, i: v[i] < k) => A = B", "(for some k, i: v[i] < k) => A = B"),
        ("v[1:p] = v[1:p]", "v[1:p] = v[1:p]"),
    ],
)
def test_a_statement_prints_as_it_is_meant(text, printed):
    assert show(read(f"claim {text}").statement) == printed


def test_an_index_in_an_argument_is_not_captured():
    (fact,) = read("claim avg(v[i] w) = 0").statement.facts
    assert free_names([fact.left]) == {"v", "w", "i"}


def test_a_sum_binds_its_index_inside_a_define():
    (fact,) = read("define h = v[i] || claim sum(i, h) = 0").statement.facts
    assert free_names([fact.left]) == {"v"}


def test_a_parameter_hides_a_name_in_its_own_line_alone():
    (fact,) = read("define g = 2 k || define f(k) = k g || claim f(s) = 0").statement.facts
    assert free_names([fact.left]) == {"s", "k"}


def test_one_expression_has_one_generalised_inverse():
    claim = read("define G = X'A || claim ginv(B G' X') = ginv(B (X'A)' X') + ginv(A + B) - ginv(B + A)")
    assert len({term.value for term in claim.terms if term.op == "ginv"}) == 3


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("sum(i, 1 / v[i] + 1 / s)", ["(for all i: v[i] is invertible)", "s is invertible"]),
        ("log(v'v) + s^k", ["v' v is positive", "s is positive"]),
        ("grad(norm(v) + norm(A v)^2 + norm(w), v)", ["v is nonzero"]),
        ("E[Y | Z, X'Y]", ["Cov[[Z; X' Y]] is invertible"]),
    ],
)
def test_what_must_exist(text, needs):
    assert list(map(show, existence([parse(NAMES).formula(text).term]))) == needs


def test_a_subscript_says_that_it_is_in_range():
    assert "n - 2" in map(str, read("claim v[3] = 0").dimensions)


def test_an_assumed_covariance_replaces_independence():
    scope = read("assume Cov[Y, Z] = A || claim Y = Z").scope
    assert (scope.assumptions, show(scope.hypotheses[-1])) == ((), "[S, A; A', S] is positive semidefinite")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("claim i = 1", "no number"),
        ("claim i = l", "no number"),
        ("claim i + j = j + i", "no number"),
        ("define h = i", "no number"),
        ("claim v[l] = 0", "an index of p, not of n"),
        ("claim v[0] = 0", "not within"),
        ("claim v[n + 1] = 0", "not within"),
        ("claim A[i] = 0", "two subscripts"),
        ("claim s[1] = 0", "no entries"),
        ("claim sum(k, k) = 0", "declared index"),
        ("claim ridge = 0", "an argument for each"),
        ("claim ridge(k, k) = 0", "an argument for each"),
        ("claim ridge(X) = 0", "in `ridge(X)`"),
        ("define f(z) = z + later", "not declared"),
        ("define f(m) = I(m)", "cannot be a size"),
        ("define total(z) = sum(i, z) || claim total(v[i]) = 0", "unclear"),
        ("let y ~ N(v[i], 1) || claim sum(i, y) = 0", "one random vector"),
        ("claim grad(v'v, 2 v) = 0", "`let` name"),
        ("claim diff(abs(s), s) = 1", "cannot pass"),
        ("claim grad(tr(S^(1/2)), S) = 0", "cannot pass"),
        ("let y ~ N(abs(s), 1) || claim diff(E[y], s) = 1", "cannot pass"),
        ("claim u ~ N(0, I)", "not declared normal"),
        ("let y ~ N(u, S) || claim y ~ N(0, S + I)", "`u` is not declared normal"),
        ("claim (Y'Y)^2 ~ chi2(n)", "degree at most 2"),
        ("claim Y'Y ~ chi2(Z'Z)", "be fixed"),
        ("claim 1 + Y[i] / Z[i] ~ t(1)", "each factor"),
        ("claim E[Y | Z'Z] = v", "degree at most 1"),
        ("let y ~ N(s, I)", "does not follow"),
        ("assume w ~ N(v, S)", "not random"),
        ("claim for all Y: Y = Y", "only a fixed"),
        ("assume E[Y] = w || claim for all v: v = v", "a hypothesis writes it"),
        ("let d : scalar, d < k || claim for some k: k < d", "a hypothesis writes it"),
        ("let y ~ N(0, A) || claim for all A: A >= 0", "assumes something"),
        ("claim for all A: A ginv(A) A = A", "one choice"),
        ("claim " + "for all v: " * 5 + "v = v", "nested 4 deep"),
        ("claim " + "sum(i, " * 5 + "v" + ")" * 5 + " = v", "nested 4 deep"),
        ("claim " + "diff(" * 5 + "s" + ", s)" * 5 + " = 0", "nested 4 deep"),
    ],
)
def test_what_has_no_one_meaning_is_refused(lines, cause):
    assert cause in problem(lines).message


def test_a_model_prints_back():
    lines = "let d : scalar, 0 < d < 1\nlet W : n x p, random, mean X, row cov I\nassume Cov[Y, Z] = A\n"
    model = parse(f"{NAMES}{lines}claim ridge(d) = W'Y avg(Z)\n")
    (before,), (after,) = model.claims, parse(model.to_claims()).claims
    for part in ("variables", "definitions", "correlations"):
        assert getattr(after.scope, part) == getattr(before.scope, part)
    assert subterms(after.statement.facts[0].terms) == subterms(before.statement.facts[0].terms)


def test_a_file_includes_another_beside_it(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "a.claims").write_text('include "b.claims"  # the names\nclaim first: A = A\n')
    (tmp_path / "parts" / "b.claims").write_text("let A : n x n\n")
    (tmp_path / "main.claims").write_text('include "parts/a.claims"\nclaim second: A = A\n')
    claims = load(tmp_path / "main.claims").claims
    assert [(claim.problem, claim.span.source.name[-8:]) for claim in claims] == [
        (None, "a.claims"),
        (None, "n.claims"),
    ]


@pytest.mark.parametrize(("name", "cause"), [("main.claims", "includes itself"), ("no.claims", "no file")])
def test_a_faulty_include_bars_what_follows(tmp_path, name, cause):
    (tmp_path / "main.claims").write_text(f'include "{name}"\nclaim 1 = 1\n')
    model = load(tmp_path / "main.claims")
    assert cause in model.problems[0].message and model.claims[-1].statement is None


def test_only_a_claims_file_is_included(tmp_path):
    (tmp_path / "private.txt").write_text("a secret")
    (tmp_path / "main.claims").write_text('include "private.txt"\n')
    (problem,) = load(tmp_path / "main.claims").problems
    assert "no `.claims` file" in problem.message


@pytest.mark.parametrize(
    "exponent", ["exp(0)", "exp(n - n)", "log(2) - log(2)", "E(n)", "1 + abs(0) + s - s"]
)
def test_a_function_in_an_exponent_is_not_taken_for_a_size(exponent):
    assert parse(NAMES).formula(f"k^({exponent})").term.op == "realpower"
