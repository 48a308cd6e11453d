# The order of the two sides is what is being tested.
import inspect
import runpy
from fractions import Fraction

import numpy as np
import pytest
import sympy

from theory import Model, parse, symbolic
from theory.language import Problem, parse_statement, parse_term, show
from theory.language.operators import FUNCTIONS
from theory.symbolic import Cov, E, I, block, diag, hstack, ones, pinv, sqrt, symbol, tr, vstack, zeros

n, p = Model().sizes("n p")


@pytest.fixture
def m():
    model = Model("Example")
    model.matrices("A B C", n, n)
    model.matrix("X", n, p, "full column rank")
    model.scalar("s", "positive")
    return model


def test_expressions_are_sympy_and_stay_as_written(m):
    A, B, X, s = m.symbols("A B X s")
    for expression, text in [
        (A.I * A, "A^-1 A"),
        (A.T.T.inv(), "A''^-1"),
        (A - A + 0, "A - A + 0"),
        (1 * A @ I, "1 A I"),
        ((n - p) / (n - p), "(n - p) / (n - p)"),
        (-(A * B), "-A B"),
        (sqrt(A**2), "sqrt(A^2)"),
        (A**-2 * A**0 * A**1, "A^-2 A^0 A^1"),
        (A**-0.5 * A ** sympy.Rational(3, 2), "A^(-1/2) A^(3/2)"),
        ((-1) ** n * A ** (n - p), "(-1)^n A^(n - p)"),
        (0.1 * s + Fraction(1, 3), "0.1 s + 1 / 3"),
        (sympy.Rational(1, 2) * A + sympy.Integer(2) / s * B, "0.5 A + 2 / s B"),
        (np.int64(2) * A + np.float64(0.5) * B, "2 A + 0.5 B"),
        (I(n + 1) + zeros(2 * n, p) + ones(n * p), "I(n + 1) + zeros(2 n, p) + ones(n p)"),
        (block([[A, X], [X.T, 0]]), "[A, X; X', 0]"),
        (block([[A, X], [B]]), "[A, X; B]"),
        (hstack(vstack(A, B), hstack(X)), "[[A; B], X]"),
        (diag(A, pinv(X)) + Cov(A, B) + A.det(), "diag(A, X^+) + Cov[A, B] + det(A)"),
    ]:
        assert isinstance(expression, sympy.MatrixExpr)
        assert expression.term == parse_term(text), text


def test_every_function_of_the_language_can_be_written(m):
    (A,) = m.symbols("A")
    for name, record in FUNCTIONS.items():
        fewest = record.fewest
        assert getattr(symbolic, name)(*[A] * fewest).term == parse_term(f"{name}({', '.join('A' * fewest)})")


def test_sympy_prints_an_expression_and_evaluates_it_only_when_asked(m):
    A, X = m.symbols("A X")
    assert (str(A.I * A), sympy.latex(X.T)) == ("A^-1 A", r"X^{\prime}")
    assert sympy.pretty(A.I * A) == "A^-1 A"
    assert (A.I * A).doit() == sympy.Identity(sympy.Symbol("n"))
    assert X.T.shape == sympy.symbols("p n")


def test_every_kind_of_statement_can_be_written(m):
    A, B, C, s = m.symbols("A B C s")
    for statement, text in [
        ((A == B) & (A != C) & (A < B) & (A >= 0), "A = B and A != C and A < B and A >= 0"),
        ((A <= I).le(B) & (A == I(n)), "A <= I <= B and A = I(n)"),
        (A.eq(B).le(C).lt(A).ge(B).gt(C).ne(0), "A = B <= C < A >= B > C != 0"),
        ((s > 0).iff(A == B).eq(C).implies(A.is_("skew")), "s > 0 <=> A = B = C => A is skew"),
    ]:
        assert m.claim("c", statement).raw == parse_statement(text)


def test_each_step_keeps_its_reason(m):
    A, B, C = m.symbols("A B C")
    claim = m.claim("c", (A == B).because("given").implies(A.eq(C, "first").le(B), "second"), "A note.")
    assert [fact.reason for fact in claim.statement.facts] == ["given", "first", "second"]
    assert claim.note == "A note."


def test_python_never_drops_a_link(m):
    A, B, C = m.symbols("A B C")
    for write in [
        lambda: A <= B <= C,
        lambda: A == B == C,
        lambda: A == A <= C,
        lambda: A != B <= C,
        lambda: sympy.Integer(0) != A <= B,
        lambda: sympy.MatrixSymbol("Z", 2, 2) != A <= B,
        lambda: (A == B) and (B == C),
        lambda: (A == B) or (B == C),
        lambda: bool(A == B),
        lambda: A <= B & B <= C,
        lambda: bool(A),
    ]:
        with pytest.raises(Problem, match=r"A\.le\(B\)\.le\(C\)"):
            write()


def test_a_bare_sympy_expression_is_refused_with_the_way_to_write_it(m):
    (A,) = m.symbols("A")
    Z = sympy.MatrixSymbol("A", *sympy.symbols("n n"))
    for write in [
        lambda: A * Z,
        lambda: Z * A,
        lambda: Z.I * Z + A,
        lambda: A.eq(Z),
        lambda: sympy.Symbol("s") * A,
        lambda: tr(sympy.eye(2)),
        lambda: A * sympy.Transpose(A),
        lambda: m.define("D", Z.I * Z),
    ]:
        with pytest.raises(Problem, match=r"bare SymPy.*m\.matrix.*m\.from_sympy"):
            write()


def test_other_misuse_is_refused_with_its_cause(m):
    A, B, s = m.symbols("A B s")
    for write, words in [
        (lambda: (1 / 3) * A, "not an exact number"),
        (lambda: float("nan") * A, "not an exact number"),
        (lambda: 10**5000 * A, "at most 100 digits"),
        (lambda: A + "B", "of type str"),
        (lambda: np.eye(2) * A, "of type ndarray"),
        (lambda: A ^ 2, "not a power"),
        (lambda: I(s), "`s` is not a size"),
        (lambda: A.is_("symetric"), "did you mean `symmetric`"),
        (lambda: A.is_("skew").eq(B), "only from a comparison"),
        (lambda: (0 < s).lt(1), "plain number"),
        (lambda: A(B), "only `I` takes a size"),
        (lambda: (A * B).subs(A, B), "to_sympy"),
        (lambda: sympy.expand(A * B), "to_sympy"),
        (lambda: sympy.simplify(A * B), "to_sympy"),
        (lambda: block([A, B]), "list of rows"),
        (lambda: (A == B).implies((A == 0).implies(B == 0)), "cannot stand inside"),
        (lambda: (A == B).implies(A == 0) & (B == 0), "cannot stand inside"),
        (lambda: m.claim("c", True), "expected a fact"),
        (lambda: m.claim("c", A), "expected a fact"),
        (lambda: m.claim("c", A == B, B == A), "one statement"),
        (lambda: m.claim("a: b", A == B), "starts with its name"),
        (lambda: m.symbols("Z"), "not declared"),
        (lambda: m.sizes("I"), "cannot be a size"),
    ]:
        with pytest.raises(Problem, match=words):
            write()
    assert not m.claims


def test_nesting_past_the_limit_is_refused(m):
    (A,) = m.symbols("A")
    with pytest.raises(Problem, match="nested more than"):
        for _ in range(5000):
            A = A.T


def test_a_symbol_of_another_section_or_model_is_refused(m):
    (old,) = m.symbols("A")
    m.section("Two")
    new, other = m.matrix("A", n, n, "symmetric"), Model().matrix("A", n, n)
    for write in [lambda: old * new, lambda: m.claim("c", old == old.T), lambda: m.claim("c", other == 0)]:
        with pytest.raises(Problem, match="another section or another model"):
            write()


def test_a_function_that_a_declared_name_hides_is_refused(m):
    errors = m.matrix("E", n, 1)
    with pytest.raises(Problem, match="hides the built-in"):
        m.claim("c", E(errors) == 0)


def test_an_ill_shaped_slip_is_kept_and_points_at_its_python(m):
    A, X = m.symbols("A X")
    line, σ = inspect.currentframe().f_lineno + 1, 2
    claim = m.slip("lost_transpose", A == σ * A + X * X, "A transpose is missing.")
    assert (claim.slip, claim.statement, claim.problem.kind) == (True, None, "shape")
    span = claim.problem.span
    assert (span.source.name, span.line, span.text) == (__file__, line, "X * X")
    assert claim.span.line == line
    assert m.slip("stray", symbol("Q") == A).problem.kind == "name"
    assert not m.problems


def test_each_step_of_a_chain_points_at_its_own_line(m):
    A, B = m.symbols("A B")
    line = inspect.currentframe().f_lineno + 3
    chain = (
        (A + B)
        .eq(B + A, "addition commutes, as the first step of this derivation says")
        .eq(B + A + 0, "and adding zero changes nothing, as the second one says")
    )
    assert [fact.span.line for fact in m.claim("c", chain).statement.facts] == [line, line + 1]


def test_a_model_can_be_built_where_python_has_no_source():
    names = {"Model": Model}
    exec("m = Model(); s = m.scalar('s'); claim = m.claim('c', s * s >= 0)", names)
    assert (show(names["claim"]), names["claim"].span) == ("claim c: s s >= 0", None)


@pytest.mark.parametrize(
    "declare",
    [
        lambda m, A, X: m.matrix("A", n, n),
        lambda m, A, X: m.matrix("two words", n, n),
        lambda m, A, X: m.matrix("D", n, p, "symmetric"),
        lambda m, A, X: m.matrix("D", n, n, "postive definite"),
        lambda m, A, X: m.matrix("D", n / 2, n),
        lambda m, A, X: m.matrix("D", 0, n),
        lambda m, A, X: m.random("Y", n, mean=X, cov=I),
        lambda m, A, X: m.assume(A == X),
        lambda m, A, X: m.assume(False),
        lambda m, A, X: m.assume((A == 0).implies(X == 0)),
    ],
)
def test_a_faulty_declaration_raises_and_bars_later_claims(m, declare):
    A, X = m.symbols("A X")
    with pytest.raises(Problem) as caught:
        declare(m, A, X)
    assert caught.value.span.source.name == __file__
    assert m.problems == [caught.value]
    assert m.claim("c", A == A).problem.kind == "scope"


def test_declarations_mean_what_they_do_in_text():
    m = Model()
    X = m.matrix("X", "n", "p + 1", "Full Column Rank")
    Y = m.random("Y", n, "nonzero", mean=X * m.vector("β", p + 1), cov=I, normal=True)
    m.assume(n > p, m.define("u", X.T * Y) != 0)
    read = parse(
        "let X : n x (p + 1), full column rank\nlet beta : (p + 1) x 1\n"
        "let Y : n x 1, nonzero, random, normal, mean X beta, cov I\ndefine u = X'Y\nassume n > p and u != 0"
    )
    assert (m.scope.variables, m.scope.hypotheses) == (read.scope.variables, read.scope.hypotheses)


@pytest.mark.parametrize(
    "call",
    [
        lambda A, B: A.is_("symmetric", "positive definite"),
        lambda A, B: A.is_("symmetric", "and Invertible"),
        lambda A, B: A.is_("symmetric", A == B),
        lambda A, B: (A == B).implies(A * B == B * A, A == 2 * B),
        lambda A, B: (A == B).iff(B == A, A == 2 * B),
        lambda A, B: (A == B).because(A == 2 * B),
        lambda A, B: (A + B).eq(B + A, A - B),
        lambda A, B: A.le(A).le(A, 0),
    ],
)
def test_an_argument_is_never_dropped_as_a_reason(call):
    with pytest.raises(Problem, match="reason"):
        call(*Model().matrices("A B", "n", "n"))


def test_a_property_is_never_dropped_as_a_note():
    m = Model()
    with pytest.raises(Problem, match="one statement and then a note"):
        m.claim("c", m.matrix("A", "n", "n").is_("symmetric"), "positive definite")


def test_a_root_that_python_would_read_as_a_quotient_is_refused(tmp_path):
    (tmp_path / "root.py").write_text("S**-1 / 2\nS**-1/2\n")
    with pytest.raises(Problem, match=r"root.py:2: Python takes this power first"):
        runpy.run_path(str(tmp_path / "root.py"), {"S": Model().matrix("S", "n", "n")})
