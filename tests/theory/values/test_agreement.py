"""A called formula gives what the refuter's exact evaluator gives, which shares no code with it."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat

from proofs_checks.exact import Instance, Undecided, Undefined, evaluate
from proofs_checks.exact.enclosures import midpoint
from proofs_checks.exact.numerical.floats import to_array
from theory import parse
from theory.language import show
from theory.values import algebra
from theory.values.array_function import Calculator

SUBJECTS = ("quotients", "moments", "entries", "scalars", "derivatives", "conditioning", "ginv", "eig")
LAWS = """
let A : n x n
let X : n x p
let S : n x n, positive definite
let T : p x p, positive definite
let D : n x n, diagonal, positive definite
let u, v : n x 1
let c : p x 1
let r : scalar, positive
let i, j : index of n
let Y ~ N(X c, r S)
let W ~ N(u, diag(hadamard(u, u)) + I)
let M : n x p, random, normal, mean X, row cov T
let e : n x 1, random, normal, mean u, cov S + I
let f : n x 1, random, normal, mean v, cov D + I
assume Cov[e, f] = I / 2
define H = X (X'X + I)^-1 X'
define C = I(n) - ones(n) ones(n)' / n
define loo = (X[-i, :]' X[-i, :] + I)^-1 X[-i, :]' u[-i]
"""
HARDER = """
    Var[Y' A Y]  Cov[Y' A Y, Y]  E[(Y'Y)^2]  E[Y Y' A Y Y']  E[M' A M]  E[M T M']  Cov[vec(M)]  Var[tr(M'M)]
    Cov[e, f]  E[e | f]  Cov[e + f | f[1]]  Var[e'f]  E[e'e | f]  E[M'u | M c]  MSE[H Y, X c]  E[Y' (I - H) Y]
    Var[Y' (I - H) Y]  Cov[hadamard(Y, W)]  grad(E[Y'Y], c)  grad(Var[W'v], u)  grad(E[Y'A Y], S)
    E[grad(norm(Y - X c)^2, c)]  E[hessian(norm(Y - X c)^4, c)]  grad(E[e | f]'u, f)  diff(MSE[H Y, u], r)
    grad(det(A), A)  hessian(det(u u' + S), u)  grad(det(u v'), u)  grad(prod(i, u[i] - u[1]), u)
    hessian(sum(i, log(1 + exp(X[i, :] c))), c)  grad(tr(D A D), D)  grad(tr(S A), S)
    jacobian(diag(u) A u, u)  grad(log(det(X' diag(hadamard(u, u)) X + I)), u)
    grad(norm([u; X'u])^2, u)  grad(u' kron(c', A) vec(X), X)
    sum(i, (u[i] - X[i, :] loo)^2)  sum(i, loo loo')  sum(i, H[i, i]^2)  sum(i, u[i] (S + u[i]^2 I)^-1)
    sum(i, sum(j, (u[i] - u[j])^2 A[i, j]))  sum(i, sum(j, det(T + X[i, :]' X[j, :])))  X'C X  u'C A C v
    tr((I - H) D (I - H))  hadamard(C, I)  norm(I - H)  D^-1 u  D^(1/2) X  diag(S, T)^-1 [u; c]  (D)^11
    kron(T, S)^-1 vec(X)  kron(X, A) vec(X)  log((2 pi)^(-n/2) det(S)^(-1/2) exp(-u'S^-1 u / 2))
    log(prod(i, r + u[i]^2))  log(det(r D))  diff((r A)^10, r)  hessian(r^(u'v), u)  u' diag(A, D)[1:n, 1:n] v
"""


def drawn(scope, sizes, rng):
    values = {}
    for variable in scope.variables:
        rows, cols = (size.at(sizes) for size in variable.shape)
        value = np.array([[rng.randint(-4, 4) for _ in range(cols)] for _ in range(rows)])
        if variable.index_of:
            value = np.array([[rng.randint(1, variable.index_of.at(sizes))]])
        elif {"positive", "positive definite"} & set(variable.properties):
            value = value @ value.T + np.eye(rows, dtype=int)
        values[variable.name] = np.diag(value.diagonal()) if "diagonal" in variable.properties else value
    return values


def agrees(term, scope, sizes, rng):
    """Whether it has a value here. Both arithmetics must then give it."""
    values = drawn(scope, sizes, rng)
    instance = Instance(sizes, {name: fmpq_mat(value.tolist()) for name, value in values.items()})
    given = {v.name: values[v.name].item() if v.index_of else values[v.name] for v in scope.variables}
    calculator = Calculator(term, scope)
    try:
        right = evaluate(term, instance, scope)
    except Undecided:
        return False
    except Undefined:
        with pytest.raises(ValueError, match=r"has no value|subscripts that are written"):
            calculator.fractions(given)
        return False
    rounded = to_array(midpoint(right))
    if np.abs(rounded).max() > 1e100:
        return False
    found = calculator.floats(given)
    assert found.shape == rounded.shape, show(term)
    assert np.abs(found - rounded).max() < 1e-6 * (1 + np.abs(rounded).max()), show(term)
    try:
        exact = calculator.fractions(given)
    except ValueError as error:
        assert "no rational value" in str(error), show(term)
    else:
        assert all(type(x) is Fraction for x in exact.flat), show(term)
        if isinstance(right, fmpq_mat):
            assert list(map(str, exact.flat)) == list(map(str, right.entries())), show(term)
    return True


@pytest.fixture(params=["formed", "applied"])
def either_route(request, monkeypatch):
    """What large sizes do, at sizes that the exact evaluator can follow."""
    if request.param == "applied":
        monkeypatch.setattr(algebra, "FEW_ROWS", 0)


@pytest.mark.parametrize("sizes", [{"n": 4, "p": 2}, {"n": 2, "p": 3}], ids=str)
def test_every_operator(every_operator, sizes, either_route):
    rng = random.Random(0)
    found = [agrees(formula.term, formula.scope, sizes, rng) for formula in every_operator]
    assert sum(found) > 0.9 * len(found)


@pytest.mark.parametrize("sizes", [{"n": 4, "p": 2}, {"n": 2, "p": 1}], ids=str)
def test_the_formulas_of_a_course(sizes, either_route):
    model, rng = parse(LAWS), random.Random(0)
    for text in HARDER.replace("\n", "  ").split("  "):
        if text.strip():
            formula = model.formula(text)
            assert agrees(formula.term, formula.scope, sizes, rng), text


def test_every_construct_inside_every_other(declared, random_terms, either_route):
    rng, terms = random.Random(0), random_terms(400, *SUBJECTS)
    assert sum(agrees(term, declared.scope, {"n": 3, "p": 2}, rng) for term in terms) > 250
