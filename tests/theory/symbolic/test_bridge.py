from functools import reduce

import numpy as np
import pytest
import scipy.linalg
import sympy

from theory import Formula, parse
from theory.language import Problem, show, subterms
from theory.language.operators import MOMENTS, OPERATORS
from theory.symbolic.export import to_sympy

SIZES = {"n": 2, "p": 3}
VALUES = {
    "A": [[1, 2], [-3, 5]],
    "B": [[0, 7], [1, -2]],
    "S": [[5, 4], [4, 5]],
    "X": [[1, 0, 2], [-1, 3, 1]],
    "u": [[2], [-1]],
    "v": [[3], [4]],
    "s": [[-2]],
    "t": [[5]],
}
NUMPY = {
    "ref": np.asarray,
    "neg": np.negative,
    "transpose": np.transpose,
    "mul": np.matmul,
    "div": np.divide,
    "scale": np.multiply,
    "hadamard": np.multiply,
    "kron": np.kron,
    "tr": np.trace,
    "inverse": np.linalg.inv,
    "pinv": np.linalg.pinv,
    "det": np.linalg.det,
    "norm": np.linalg.norm,
    "rank": np.linalg.matrix_rank,
    "sqrt": scipy.linalg.sqrtm,
    "diag": scipy.linalg.block_diag,
    "add": lambda *parts: reduce(np.add, parts),
    "diagvec": np.diagflat,
    "vec": lambda A: A.T.reshape(-1, 1),
    "lmax": lambda A: np.linalg.eigvalsh(A)[-1],
    "lmin": lambda A: np.linalg.eigvalsh(A)[0],
}


def value(term):
    """A typed term at VALUES, in NumPy."""
    parts, shape = [value(arg) for arg in term.args], [size.at(SIZES) for size in term.shape]
    match term.op:
        case "var" | "size" | "number":
            result = (VALUES | SIZES).get(term.value, term.value)
        case "identity" | "zeros" | "ones":
            result = np.identity(shape[0]) if term.op == "identity" else getattr(np, term.op)(shape)
        case "power" | "sizepower":
            result = np.linalg.matrix_power(
                *parts, term.value if term.op == "power" else term.value.at(SIZES)
            )
        case "block":
            result = np.block([parts[i : i + term.value[1]] for i in range(0, len(parts), term.value[1])])
        case op:
            result = NUMPY[op](*parts)
    return np.array(result, dtype=float).reshape(shape)


def substituted(expression):
    values = {sympy.Symbol(name): sympy.Integer(size) for name, size in SIZES.items()}
    for symbol in expression.free_symbols - set(values):
        rows = VALUES[symbol.name]
        values[symbol] = sympy.ImmutableMatrix(rows) if symbol.is_Matrix else sympy.Integer(rows[0][0])
    result = expression.xreplace(values).doit()
    return np.array(result.as_explicit() if result.is_Matrix else [[result]], dtype=float)


@pytest.fixture(scope="module")
def fixed(every_operator, typed_terms, declared):
    terms = [*(formula.term for formula in every_operator), *typed_terms]
    return [Formula(t, declared.scope) for t in terms if not any(s.op in MOMENTS for s in subterms([t]))]


def test_every_operator_is_exported(every_operator):
    terms = subterms(formula.term for formula in every_operator)
    assert {term.op for term in terms if to_sympy(term) is not None} == set(OPERATORS)


def test_sympy_gives_an_exported_formula_its_value(fixed):
    for formula in fixed:
        assert np.allclose(substituted(formula.to_sympy()), value(formula.term)), formula


def test_the_way_back_keeps_shape_and_value(fixed):
    for formula in fixed:
        back = formula.from_sympy(formula.to_sympy())
        assert back.term.shape == formula.term.shape, formula
        assert np.allclose(value(back.term), value(formula.term)), formula


def test_sympy_can_print_every_exported_formula(every_operator):
    for formula in every_operator:
        expression = formula.to_sympy()
        assert str(expression) and sympy.latex(expression) and sympy.pretty(expression)


@pytest.mark.parametrize(
    "text",
    [
        "A^-1 A",
        "(X X')^-1 X X' u",
        "A - A",
        "(n - p) / (n - p)",
        "(A^2)^(1/2)",
        "E[Y'Y] Cov[Y, A Y]",
        "MSE[Y, u]",
    ],
)
def test_nothing_simplifies_on_the_way_out_or_back(declared, text):
    formula = declared.formula(text)
    assert formula.from_sympy(formula.to_sympy()).term == formula.term


def test_sympy_cannot_take_the_root_of_a_square_for_the_matrix(declared):
    assert declared.formula("sqrt(A^2)").to_sympy().doit() != declared["A"].to_sympy()


def test_exported_symbols_are_the_ones_that_a_user_would_make(declared):
    X = sympy.MatrixSymbol("X", *sympy.symbols("n p"))
    assert declared["G"].to_sympy().doit() == X.T * X


def test_plain_sympy_can_be_adopted_into_a_claim():
    m = parse("let A, B : n x n")
    A, B = m.symbols("A B")
    expanded = sympy.expand(((A + B) * A).to_sympy().doit())
    (fact,) = m.claim("c", ((A + B) * A).eq(m.from_sympy(expanded))).statement.facts
    assert set(map(show, fact.right.args)) == {"A^2", "B A"}


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (sympy.sin(sympy.Symbol("s")), "no counterpart of `sin`"),
        (sympy.Symbol("z"), "not declared"),
        (sympy.Symbol("A") * sympy.Symbol("B"), "another shape in SymPy"),
        (sympy.Identity(sympy.Symbol("n") / 2), "not a size"),
        ("A + B", "no counterpart of `str`"),
    ],
)
def test_what_the_language_cannot_say_is_refused(declared, expression, words):
    with pytest.raises(Problem, match=words):
        declared["A"].from_sympy(expression)
