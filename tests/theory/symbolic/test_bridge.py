from functools import partial, reduce

import numpy as np
import pytest
import scipy.linalg
import sympy

from theory import Formula, parse
from theory.language import Problem, show, subterms
from theory.language.binders import bound_name
from theory.language.operators import BINDERS, DERIVATIVES, MOMENTS, OPERATORS
from theory.symbolic.export import to_sympy
from theory.symbolic.mended import without_lengths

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
    "r": [[3]],
    "i": [[2]],
    "j": [[1]],
    "l": [[3]],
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
    "eig": lambda A: np.linalg.eigvalsh(A)[::-1],
    "pi": lambda: np.pi,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "realpower": lambda exponent, base: base**exponent,
}
STEP = 1e-4


def places(selector, values):
    everywhere = range(selector.shape.rows.at(SIZES))
    if selector.op == "without":
        return [place for place in everywhere if place not in places(selector.args[0], values)]
    if selector.op == "at":
        return [values[bound_name(selector)][0][0] - 1]
    return (
        everywhere
        if selector.op == "all"
        else everywhere[selector.value[0].at(SIZES) - 1 : selector.value[1].at(SIZES)]
    )


def slopes(function, name, values):
    """By central differences: an array with the axes of the function, and then those of the variable."""
    point = np.array(values[name], dtype=float)
    steps = STEP * np.identity(point.size).reshape(-1, *point.shape)
    rises = [function(values | {name: point + h}) - function(values | {name: point - h}) for h in steps]
    return np.stack(rises, axis=-1) / (2 * STEP)


def value_under_binder(term, values):
    if term.op in BINDERS:
        index, body = term.args
        terms = [
            value(body, values | {bound_name(index): [[k + 1]]}) for k in range(index.shape.rows.at(SIZES))
        ]
        return getattr(np, term.op)(terms, axis=0)
    function, name = partial(value, term.args[0]), term.args[1].value
    return slopes(partial(slopes, function, name) if term.op == "hessian" else function, name, values)


def value(term, values=VALUES):
    """A typed term in NumPy."""
    shape = [size.at(SIZES) for size in term.shape]
    if term.op in BINDERS | DERIVATIVES:
        return value_under_binder(term, values).reshape(shape)
    if term.op == "select":
        return value(term.args[0], values)[np.ix_(*(places(one, values) for one in term.args[1:]))]
    parts = [value(arg, values) for arg in term.args]
    match term.op:
        case "var" | "size" | "number":
            result = (values | SIZES).get(term.value, term.value)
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
    expression = expression.xreplace(
        {sympy.Symbol(name): sympy.Integer(size) for name, size in SIZES.items()}
    )
    values = {}
    for symbol in expression.free_symbols:
        rows = VALUES[symbol.name]
        values[symbol] = sympy.ImmutableMatrix(rows) if symbol.is_Matrix else sympy.Integer(rows[0][0])
    # SymPy's `doit` does not go inside a DiagMatrix.
    result = (
        expression.subs(values)
        .replace(sympy.DiagMatrix, lambda v: sympy.diag(*v.doit().as_explicit()).as_immutable())
        .doit()
    )
    return np.array(result.as_explicit() if result.is_Matrix else [[result]], dtype=float)


@pytest.fixture(scope="module")
def fixed(every_operator, typed_terms, declared):
    terms = [*(formula.term for formula in every_operator), *typed_terms]
    return [
        Formula(t, declared.scope)
        for t in terms
        if not any(s.op in (*MOMENTS, "ginv") for s in subterms([t]))
    ]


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
        "X[i, :] X[j, :]' + A[1, n] u[i]",
        "S[-i, -j] u[1:n-1]",
        "sum(i, sum(l, X[i, l])) prod(j, u[j])",
        "sum(i, X[i, :]' v[j])",
        "log(exp(r)) abs(-s) r^s pi^(-n / 2)",
        "diff(s s, s)",
        "hessian(u' A u, u) grad(E[Y'Y], u)",
        "Cov[Y, Z | u'Y, v'Z] E[Z | Y]",
        "X ginv(X) eig(S)",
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


def test_sympy_s_own_nodes_serve_where_it_has_them(declared):
    (n, i, s), A = sympy.symbols("n i s"), declared["A"].to_sympy()
    for text, expected in [
        ("A[i, n]", A[i - 1, n - 1]),
        ("A[i, 2:n]", A[i - 1, 1:n]),
        ("sum(i, A[i, i])", sympy.Sum(A[i - 1, i - 1], (i, 1, n))),
        ("prod(i, A[i, 1])", sympy.Product(A[i - 1, 0], (i, 1, n))),
        ("diff(exp(s), s)", sympy.Derivative(sympy.exp(s), s)),
        ("pi^log(abs(s))", sympy.pi ** sympy.log(abs(s))),
    ]:
        found = declared.formula(text).to_sympy()
        assert isinstance(found, type(expected)) and without_lengths(found.doit()) == expected.doit(), text
        assert declared["A"].from_sympy(found) == declared["A"].from_sympy(expected), text


def test_sympy_s_own_way_of_counting_is_read(declared):
    (n, k, m, i, s), A = sympy.symbols("n k m i s"), declared["A"].to_sympy()
    for expression, text in [
        (A[0, n - 1], "A[1, n]"),
        (A[1:, :], "A[2:n, :]"),
        (sympy.Sum(A[k, m], (k, 0, n - 1), (m, 0, n - 1)), "sum(i, sum(j, A[j, i]))"),
        (sympy.Sum(A[k, i - 1], (k, 0, n - 1)), "sum(j, A[j, i])"),
        (sympy.Sum(A[s, s], (s, 0, n - 1)), "sum(i, A[i, i])"),
        (sympy.Derivative(sympy.Trace(A), A), "grad(tr(A), A)"),
        (sympy.Derivative(s**3, s, 2), "diff(diff(s^3, s), s)"),
        (sympy.E * s ** sympy.Rational(1, 3), "exp(1) s^(1 / 3)"),
    ]:
        assert str(declared["A"].from_sympy(expression)) == text


def test_sympy_cannot_differentiate_a_moment_whose_distribution_it_does_not_see():
    model = parse("let t : scalar\nlet y : scalar, random, mean t, cov 1")
    formula = model.formula("diff(E[y], t)")
    assert formula.from_sympy(formula.to_sympy().doit()).term == formula.term


def test_a_value_for_an_index_is_not_captured_by_a_sum(declared):
    formula, (i, j) = declared.formula("sum(i, A[i, j] u)"), sympy.symbols("i j")
    assert str(formula.from_sympy(formula.to_sympy().subs(j, i))) == "sum(j, A[j, i] u)"


N, K = sympy.symbols("n k")
U = sympy.MatrixSymbol("u", N, 1)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (sympy.sin(sympy.Symbol("s")), "no counterpart of `sin`"),
        (sympy.Symbol("z"), "not declared"),
        (sympy.Symbol("A") * sympy.Symbol("B"), "another shape in SymPy"),
        (sympy.Identity(sympy.Symbol("n") / 2), "not a size"),
        (U[sympy.Symbol("i"), 0], "neither an index nor a size"),
        (U[::2, :], "no counterpart of `MatrixSlice`"),
        (sympy.Sum(U[K, 0], (K, 1, N - 1)), "no free index of n - 1"),
        (sympy.Sum(K * U[K - 1, 0], (K, 1, N)), "no number"),
        (sympy.Sum(2**K, (K, 1, N)), "no number"),
        (sympy.log(N, 2, evaluate=False), "no counterpart of `log`"),
        (sympy.Derivative(U, U), "matrix in a matrix"),
        ("A + B", "no counterpart of `str`"),
    ],
)
def test_what_the_language_cannot_say_is_refused(declared, expression, words):
    with pytest.raises(Problem, match=words):
        declared["A"].from_sympy(expression)


def test_a_symbol_that_is_not_real_is_refused():
    model = parse("let z : scalar")
    with pytest.raises(Problem, match="not real"):
        model.from_sympy(sympy.Symbol("z", imaginary=True) ** 2)


def self_sized(formula):
    """Whether its matrices give every size that it writes."""
    parts = subterms([formula.term])
    given = {size for part in parts if part.op == "var" for size in part.shape}
    written = {name for part in parts for size in part.shape for name in size.names}
    written |= {"n" for part in parts if part.op in ("size", "sizepower")}
    return written <= set(map(str, given))


def test_values_for_the_matrices_settle_the_sizes(every_operator, declared):
    for formula in filter(self_sized, [*every_operator, declared.formula("(X'X + r I)^-1 X'u / (n - p)")]):
        ops = {part.op for part in subterms([formula.term])}
        if ops & {*MOMENTS, "ginv"}:
            continue
        plain, right = formula.to_sympy(), value(formula.term)
        symbols = list(plain.free_symbols)
        arrays = [np.array(VALUES[x.name]) if x.is_Matrix else VALUES[x.name][0][0] for x in symbols]
        exact = [sympy.ImmutableMatrix(a) if np.ndim(a) else a for a in arrays]
        found = plain.subs(dict(zip(symbols, exact, strict=True))).doit()
        assert isinstance(found, sympy.MatrixBase) or found.is_number, formula
        assert np.allclose(np.array(found, dtype=float), right), formula
        if not ops & DERIVATIVES:
            floats = [a / 1 if x.name not in "ijl" else a for x, a in zip(symbols, arrays, strict=True)]
            assert np.allclose(sympy.lambdify(symbols, plain)(*floats), right), formula
