"""Entries, sums, parameters, derivatives, laws and quantifiers in the builder, against their text."""

import builtins
import runpy
from fractions import Fraction

import pytest
import sympy

from theory import Model, parse, symbolic
from theory.language import Problem, show
from theory.symbolic import (
    Bias,
    Cov,
    E,
    F,
    I,
    N,
    Var,
    chi2,
    col,
    diff,
    eig,
    exp,
    for_all,
    for_some,
    ginv,
    grad,
    hessian,
    independent,
    jacobian,
    log,
    norm,
    ones,
    pi,
    pinv,
    prod,
    sqrt,
    sum,
    t,
    tr,
    without,
)

n, p = Model().sizes("n p")
TEXT = """
section Everything
let X : n x p, full column rank
let A, S : n x n, symmetric
let v : n x 1
let beta, c : p x 1
let k, T : scalar, positive
let d : scalar, d > 0 and d < 1
let i, j : index of n
let l : index of p
let h : index of n, h != j
let Y ~ N(X beta, k I)
let Z ~ N(A Y, I)
let W : n x p, random, normal, mean X, row cov X'X
let w : n x 1, random, mean v, row cov d
let e, f : p x 1, random, mean 0, cov I
assume Cov[e, f] = d I
define ridge(k) = (X'X + k I)^-1 X'Y
define entry(M, a, b) = M[a, b]
define RSS(c) = norm(Y - X c)^2
define b = ridge(0)
"""


@pytest.fixture
def m():
    m = Model("Everything")
    X = m.matrix("X", n, p, "full column rank")
    A, _ = m.matrices("A S", n, n, "symmetric")
    v, beta, _ = m.vector("v", n), m.vector("beta", p), m.vector("c", p)
    k, _ = m.scalar("k", "positive"), m.scalar("T", "positive")
    d = m.scalar("d", where=lambda d: (d > 0) & (d < 1))
    _, j = m.indices("i j", n)
    m.index("l", p)
    m.index("h", n, where=lambda h: h != j)
    Y = m.normal("Y", X * beta, k * I)
    m.normal("Z", mean=A * Y, cov=I)
    m.random_matrix("W", n, p, mean=X, row_cov=X.T * X, normal=True)
    m.random_matrix("w", n, 1, mean=v, row_cov=d)
    m.assume(Cov(m.random("e", p, mean=0, cov=I), m.random("f", p, mean=0, cov=I)) == d * I)
    ridge = m.define("ridge", lambda k: (X.T * X + k * I).I * X.T * Y)
    m.define("entry", lambda M, a, b: M[a, b])
    m.define("RSS", lambda c: norm(Y - X * c) ** 2)
    m.define("b", ridge(0))
    return m


def declarations(model):
    return model.scope.variables, model.scope.definitions, model.scope.correlations, model.scope.hypotheses


def test_declarations_are_those_of_their_text(m):
    assert declarations(m) == declarations(parse(TEXT)) == declarations(parse(m.to_claims()))


def test_each_statement_is_that_of_its_text_and_reads_back(m):
    X, A, S, v, beta, c, k, T, d, i, j, l, Y, Z, W, b = m.symbols("X A S v beta c k T d i j l Y Z W b")
    ridge, entry, RSS = m.symbols("ridge entry RSS")
    s2 = RSS(b) / (n - p)
    table = [
        (A[i, j] + v[i] == A[1, n] * v[n - 1], "A[i, j] + v[i] = A[1, n] v[n - 1]"),
        (X[i, :] * X[j, :].T == X[:, l].T[i], "X[i, :] X[j, :]' = X[:, l]'[i]"),
        (A[1:p, p + 1 : n] != 0, "A[1:p, p+1:n] != 0"),
        (S[-j, -j] * v[-i] == X[without(1), :] * beta, "S[-j, -j] v[-i] = X[-1, :] beta"),
        ((X.T * X).I[l, l] == (A**2)[i, i] ** 2, "(X'X)^-1[l, l] = (A^2)[i, i]^2"),
        (I(n)[:, i] == v[1:n], "I(n)[:, i] = v[1:n]"),
        ((i < j).implies((i != j) & (j >= i)), "i < j => i != j and j >= i"),
        (sum(i, X[i, :].T * v[i]) == prod(l, c[l]) * c, "sum(i, X[i, :]' v[i]) = prod(l, c[l]) c"),
        (entry(A * S, i, 1) == RSS(ridge(2 * k)), "entry(A S, i, 1) = RSS(ridge(2 k))"),
        (log(k) + exp(-d) == abs(tr(A)) * pi, "log(k) + exp(-d) = abs(tr(A)) pi"),
        ((2 * pi) ** (-n / 2) == k**d * 2**-d, "(2 pi)^((-n) / 2) = k^d 2^(-d)"),
        (k ** Fraction(1, 3) == k**0.3 * k ** (n * d) * 2**pi, "k^(1/3) = k^0.3 k^(n d) 2^pi"),
        (k**T == k**-T, "k^((T)) = k^((-T))"),
        (grad(RSS(c), c) == hessian(RSS(c), c) * c, "grad(RSS(c), c) = hessian(RSS(c), c) c"),
        (jacobian(X * c, c) == diff(k * X, k).diff(d), "jacobian(X c, c) = diff(diff(k X, k), d)"),
        (E(Y | Z) == E(A * Y + v | Z, X), "E[Y | Z] = E[A Y + v | Z, X]"),
        (Cov(Y, Z | v.T * Y, Z[1]) == Cov(Y | (Z, v)), "Cov[Y, Z | v'Y, Z[1]] = Cov[Y | Z, v]"),
        (Cov(Y | Z, v.T * Y) == Var(Y | Z), "Cov[Y | Z, v'Y] = Var[Y | Z]"),
        (b.follows(N(beta, k * (X.T * X).I)), "b ~ N(beta, k (X'X)^-1)"),
        ((Z | Y).follows(N(A * Y, I)), "Z | Y ~ N(A Y, I)"),
        ((Z | (Y[1], Y[n])).follows(N(0, I)), "Z | Y[1], Y[n] ~ N(0, I)"),
        (
            RSS(b).follows(chi2(n - p)) & RSS(c).follows(chi2(n, d)),
            "RSS(b) ~ chi2(n - p) and RSS(c) ~ chi2(n, d)",
        ),
        ((b[l] / sqrt(s2)).follows(t(n - p, d)), "b[l] / sqrt(RSS(b) / (n - p)) ~ t(n - p, d)"),
        ((RSS(c) / s2).follows(F(n, n - p, d)), "RSS(c) / (RSS(b) / (n - p)) ~ F(n, n - p, d)"),
        (independent(b, RSS(b), W) & (k > 0), "independent(b, RSS(b), W) and k > 0"),
        (for_all(beta, E(b) == beta).implies(A >= 0), "(for all beta: E[b] = beta) => A >= 0"),
        (
            for_some(k, c, for_all((v, i), (v[i] > 0).implies(c[1] > k))),
            "for some k, c: for all v, i: v[i] > 0 => c[1] > k",
        ),
        (ones(n).in_(col(X)) & col(X).in_(col(A)), "ones(n) in col(X) and col(X) in col(A)"),
        ((col(A * X) == col(X)).iff(col(A).eq(col(S))), "col(A X) = col(X) <=> col(A) = col(S)"),
        (X * ginv(X.T * X) * X.T == X * pinv(X), "X (X'X)^- X' = X X^+"),
        (eig(A)[1] >= eig(A)[i], "eig(A)[1] >= eig(A)[i]"),
        (A.is_("symmetric and idempotent"), "A is symmetric and idempotent"),
    ]
    for statement, text in table:
        claim = m.claim("c", statement)
        assert claim.problem is None
        assert claim.statement == parse(f"{TEXT}claim {text}").claims[0].statement, text
    assert [claim.statement for claim in parse(m.to_claims()).claims] == [c.statement for c in m.claims]


def test_every_kind_of_fact_keeps_its_reason(m):
    A, v, Y, Z = m.symbols("A v Y Z")
    statement = (
        Y.follows(N(0, I), "first")
        & v.in_(col(A), "second")
        & independent(Y, Z).because("third")
        & for_all(v, (v.T * v).ge(0, "inside")).because("fourth")
    )
    facts = m.claim("c", statement).statement.facts
    assert [fact.reason for fact in facts] == ["first", "second", "third", "fourth"]
    assert facts[-1].body.facts[0].reason == "inside"


def test_what_python_would_read_otherwise_is_refused(m):
    A, v, k, i, Y, Z, ridge, b = m.symbols("A v k i Y Z ridge b")
    for write, words in [
        (lambda: v[0], "count from 1"),
        (lambda: v[-1], r"without\(1\)"),
        (lambda: v[-n], r"without\(1\)"),
        (lambda: v[0:p], "count from 1"),
        (lambda: v[1:-1], "count from 1"),
        (lambda: v[:p], "both of its ends"),
        (lambda: v[p:], "both of its ends"),
        (lambda: v[1:n:2], "no step"),
        (lambda: A[i, i, i], "a matrix two"),
        (lambda: v[k], "neither an index nor a size"),
        (lambda: v[A], "neither an index nor a size"),
        (lambda: v[1.5], "neither an index nor a size"),
        (lambda: v[[1, 2]], "of type list"),
        (lambda: v[True], "of type bool"),
        (lambda: builtins.sum(i, v[i]), "import `sum`"),
        (lambda: list(v), "cannot loop"),
        (lambda: v in col(A), r"A\.in_"),
        (lambda: v.in_(A), "expected a column space"),
        (lambda: v.in_(col(A), col(A)), "reason"),
        (lambda: col(A) == A, "expected a column space"),
        (lambda: col(A) != col(A), "cannot chain"),
        (lambda: col(A) == col(A) == col(A), "cannot chain"),
        (lambda: A == col(A), "of type ColumnSpace"),
        (lambda: tr(Y | Z), "a bar stands once"),
        (lambda: E(Y | Z | v), "a bar stands once"),
        (lambda: Cov(Y | Z, Y | v), "a bar stands once"),
        (lambda: E(Y | Z == v), "a bar stands once"),
        (lambda: E(Y | ()), "a condition"),
        (lambda: Y.follows("normal"), "expected a distribution"),
        (lambda: Y.follows(N(0, I), N(0, A)), "reason"),
        (lambda: independent(Y, Z).eq(v), "only from a comparison"),
        (lambda: for_all(2 * v, v == 0), "declared names"),
        (lambda: for_all(v == 0), "declared names"),
        (lambda: for_all(v, v == 0, A == 0), "declared names"),
        (lambda: for_all(v, A), "expected a fact"),
        (lambda: b(0), "no function"),
        (lambda: I(n, p), "no function"),
        (lambda: sympy.log(k) * A, "SymPy|to_sympy"),
    ]:
        with pytest.raises(Problem, match=words):
            write()
    for write in [
        lambda: ridge(),
        lambda: ridge(k, k),
        lambda: chi2(1, 2, 3),
        lambda: N(0),
        lambda: E(Y, Z | v),
    ]:
        with pytest.raises(TypeError, match="takes"):
            write()


def test_what_the_language_finds_ill_formed_is_kept_as_a_claim(m):
    A, v, k, i, Y, Z, ridge = m.symbols("A v k i Y Z ridge")
    for statement, words in [
        (A**k == A, "needs a scalar"),
        (A ** Fraction(1, 3) == A, "needs a scalar"),
        (sum(v[i], i) == 0, "declared index"),
        (v[i + 1] == 0, "neither an index nor a size"),
        (Bias(Y, v | Z) == 0, "may be conditional"),
        (for_all(Y, Y == 0), "only a fixed"),
        (ridge == 0, "an argument for each parameter"),
    ]:
        assert words in m.claim("c", statement).problem.message


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda m, A, outer: m.define("g", lambda k: k + outer), "would hide the `k`"),
        (lambda m, A, outer: m.define("g", lambda n: n * symbolic.symbol("n")), "would hide the `n`"),
        (lambda m, A, outer: m.define("g", lambda tr: tr * symbolic.tr(A)), "hides the built-in"),
        (lambda m, A, outer: m.define("g", lambda z, B=A: B * z), "no default"),
        (lambda m, A, outer: m.define("g", lambda *z: A), "plain name"),
        (lambda m, A, outer: m.define("g", lambda: A), "one parameter or more"),
        (lambda m, A, outer: m.define("g", lambda z: I(z)), "not a size"),
        (lambda m, A, outer: m.define("g", lambda z: z == A), "of type Assertion"),
        (lambda m, A, outer: m.scalar("g", where=outer > 0), "a function of the new name"),
        (lambda m, A, outer: m.scalar("g", where=lambda g: 0 < g < 1), "cannot chain"),
        (lambda m, A, outer: m.scalar("g", where=lambda g: outer > 1), "does not write `g`"),
        (lambda m, A, outer: m.scalar("g", where=lambda g: (g > 0).implies(g > 1)), "not an implication"),
        (lambda m, A, outer: m.normal("g", outer, I), "does not follow"),
        (lambda m, A, outer: m.include("no-such.claims"), "there is no file"),
    ],
)
def test_a_faulty_declaration_raises_and_is_recorded(m, declare, words):
    with pytest.raises(Problem, match=words):
        declare(m, *m.symbols("A k"))
    assert len(m.problems) == 1


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("pi", lambda v: pi * v == v),
        ("col", lambda v: for_some(v, v.in_(col(v)))),
        ("for", lambda v: for_all(v, v == v)),
    ],
)
def test_a_word_that_a_declared_name_hides_is_refused(m, name, write):
    m.scalar(name)
    with pytest.raises(Problem, match="hides the built-in"):
        m.claim("c", write(*m.symbols("v")))


def test_a_star_import_leaves_python_s_own_functions_alone():
    names = {}
    exec("from theory.symbolic import *\nresult = sum([abs(-1), 2])", names)
    assert names["result"] == 3 and "for_all" in names


def test_an_included_file_is_found_beside_the_python_file(tmp_path):
    (tmp_path / "model.claims").write_text("let X : n x p\ndefine G = X'X\n")
    (tmp_path / "lecture.py").write_text("m.include('model.claims')\nm.claim('c', m.symbols('G')[0] >= 0)\n")
    m = Model()
    runpy.run_path(str(tmp_path / "lecture.py"), {"m": m})
    assert (m.included, show(m.claims[0])) == ([tmp_path / "model.claims"], "claim c: G >= 0")
    assert m.to_claims().startswith("let X : n x p\n")
