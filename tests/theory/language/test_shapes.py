import pickle

import pytest

from theory.language import Size, limits, subterms
from theory.language.operators import OPERATORS
from theory.language.shapes import NODES, SHAPES


@pytest.mark.parametrize(
    ("text", "op", "shape"),
    [
        ("X'A", "mul", "p x n"),
        ("s X", "scale", "n x p"),
        ("X (u'v)", "scale", "n x p"),
        ("u'v", "mul", "1 x 1"),
        ("u v'", "mul", "n x n"),
        ("X^+", "pinv", "p x n"),
        ("[X, u]", "block", "n x (p + 1)"),
        ("[A, X; X', G]", "block", "(n + p) x (n + p)"),
        ("diag(X, s)", "diag", "(n + 1) x (p + 1)"),
        ("diag(u)", "diagvec", "n x n"),
        ("diag(u')", "diagvec", "n x n"),
        ("kron(X, u)", "kron", "(n n) x p"),
        ("vec(X)", "vec", "(n p) x 1"),
        ("Cov[Y, X'Y]", "Cov", "n x p"),
        ("MSE[Y, u]", "MSE", "1 x 1"),
        ("n", "size", "1 x 1"),
        ("G", "ref", "p x p"),
    ],
)
def test_a_term_gets_its_operator_and_shape(declared, text, op, shape):
    term = declared.formula(text).term
    assert (term.op, str(term.shape)) == (op, shape)


@pytest.mark.parametrize(
    ("statement", "shapes"),
    [
        ("X + I X = X", ["n x n"]),
        ("X I = X", ["p x p"]),
        ("s I = G", ["p x p"]),
        ("X' = 0", ["p x n"]),
        ("[A, 0; 0, G] is symmetric", ["n x p", "p x n"]),
        ("[I, X; X', I] >= 0", ["n x n", "p x p", "(n + p) x (n + p)"]),
        ("diag(A, I) = diag(A, G)", ["p x p"]),
        ("kron(I, A) vec(X) = vec(A X)", ["p x p"]),
        ("s + 0 = I", ["1 x 1"]),
    ],
)
def test_identity_and_zero_take_their_size_from_the_context(read, statement, shapes):
    terms = read(f"claim {statement}").terms
    assert [str(term.shape) for term in terms if term.op in ("identity", "zeros")] == shapes


def test_a_define_without_a_size_takes_one_at_each_use(read):
    terms = read("define J = s I\nclaim J X = X J").terms
    assert [str(term.shape) for term in terms if term.op == "ref"] == ["n x n", "p x p"]


def test_a_relation_between_multiples_of_the_identity_is_about_every_size(read):
    (fact,) = read("claim s I = t I").statement.facts
    assert fact.left.shape.rows.constant is None


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("X X = X", "`X` is n x p and `X` is n x p"),
        ("A + s = A", "only if you write the I"),
        ("A = G", "`A` is n x n and `G` is p x p"),
        ("A / B = A", "only a scalar can divide"),
        ("X >= 0", "needs a square matrix"),
        ("X^-1 = X'", "an inverse needs a square matrix"),
        ("X is symmetric", "needs a square matrix"),
        ("A is positive", "is said of a scalar"),
        ("diag(A) = A", "needs a column vector"),
        ("[A, G] = 0", "one height"),
        ("[A; G] = 0", "one width"),
        ("Cov[A] = A", "needs a column vector"),
        ("tr(I) = n", "does not follow from its context"),
        ("det(s I) = s", "does not follow from its context"),
        ("rank([A, 0]) = rank(A)", "does not follow from its context"),
        ("diag(G, I) = A", "does not follow from its context"),
    ],
)
def test_shapes_that_do_not_conform_are_ill_formed(read, statement, words):
    problem = read(f"claim {statement}").problem
    assert problem.kind == "shape"
    assert words in str(problem)


def test_an_assumed_equality_of_sizes_does_not_make_shapes_conform(read):
    assert read("assume n = p\nclaim X is symmetric").problem.kind == "shape"


def test_sizes_are_compared_in_normal_form(read):
    assert read("let C : (p + n) x (2 n - n)\nclaim C = [A; X']").statement
    n, p = Size.of("n"), Size.of("p")
    assert (n + p) * (n - p) == n * n - p * p


@pytest.mark.parametrize(
    ("moment", "determined"),
    [
        ("E[Z'Z]", True),
        ("E[norm(Z)^2]", True),
        ("Var[Y'Y]", True),
        ("E[(Z'E[Z]) (Z'u)]", True),
        ("Var[Z'Z]", False),
        ("Var[Z'Y]", False),
        ("E[(Y'Y)^3]", False),
        ("E[norm(Y)]", False),
        ("E[1 / (Y'Y)]", False),
        ("E[det(Y Y')]", False),
    ],
)
def test_only_moments_that_the_declarations_determine_are_well_formed(read, moment, determined):
    claim = read(f"let Z : n x 1, random, mean 0, cov I\nclaim {moment} = 1")
    assert claim.statement if determined else claim.problem.kind == "moment"


def test_a_vector_stays_random_behind_a_faulty_define_of_its_name(read):
    assert read("define q = Y'Y\ndefine Y = u\nclaim E[q^3] = 1").problem.kind == "moment"


@pytest.mark.parametrize(
    "text",
    [
        "claim " + "(" * 5000 + "A" + ")" * 5000 + " = A",
        "claim A" + "'" * 5000 + " = A",
        "claim " + "A " * 5000 + "= A",
        "claim " + "9" * 5000 + " = 1",
        "claim 1e999999999 = 1",
        "claim 99e99 = 1",
        "claim 1e-99 = 1",
        "claim A^1001 = A",
        "claim (A^999)^999 = A",
        "claim I(201) = I",
        "claim I(n n n n n n n) = I",
        "define d0 = A\n" + "".join(f"define d{i + 1} = d{i} + d{i}\n" for i in range(40)) + "claim d40 = A",
        "define d0 = I\n" + "".join(f"define d{i + 1} = -d{i}\n" for i in range(120)) + "claim d120 = A",
    ],
    ids=lambda text: text[:24],
)
def test_input_past_a_limit_is_refused(read, text):
    assert read(text).problem.kind == "limit"


@pytest.mark.parametrize("line", ["let a{} : scalar", "define a{} = 1", "define a{} = (", "assume s < {}"])
def test_a_section_past_its_limit_bars_its_claims(read, line, monkeypatch):
    monkeypatch.setattr(limits, "DECLARATIONS", 20)
    lines = [line.format(i) + "\n" for i in range(11)]  # after the ten usual names
    assert read("".join(lines[:10]) + "claim A = A").statement
    assert read("".join(lines) + "claim A = A").problem.kind == "scope"


def test_a_long_sum_is_within_the_limits(read):
    assert read("claim " + "A + " * 2000 + "A = 2001 A").statement


def test_every_operator_has_a_shape_rule_and_an_example(every_operator):
    made_by_the_checker = {"var", "size", "ref", "scale", "diagvec"}
    assert {*SHAPES, *NODES} - {"realpower"} == {
        name for name, record in OPERATORS.items() if not record.gives
    } - made_by_the_checker
    assert {term.op for term in subterms(formula.term for formula in every_operator)} == set(OPERATORS)


def test_terms_survive_pickling(every_operator):
    terms = [formula.term for formula in every_operator]
    assert set(pickle.loads(pickle.dumps(terms))) == set(terms)
