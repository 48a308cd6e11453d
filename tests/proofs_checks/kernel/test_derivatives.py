"""The kernel's derivatives have the values that dual numbers give, wherever those exist."""

import random
import re
from contextlib import suppress

import pytest
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance, Point, Undefined, enclosures, evaluate
from proofs_checks.exact.graph import Graph
from proofs_checks.kernel import Rejected, derivatives, functions
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.setting import Setting, obligations
from proofs_checks.kernel.translation import Translator
from proofs_checks.prover.oracle import Valuation
from theory import parse
from theory.language import ONE, Size, make_claim, parse_statement, parse_term, show, type_term

LINES = """let A, B, C : n x n
let S : n x n, symmetric
let X : n x p
let u, v : n x 1
let w : p x 1
let s, t : scalar
let i, j : index of n
let Y ~ N(A u, B B' + s^2 S S)
let Z : n x 1, normal, mean C Y, cov I
let M : p x n, normal, mean X', row cov S
let e : n x 1, random, mean u, cov S
let f : p x 1, random, mean w, cov I
assume Cov[e, f] = t X
"""
CLAIM = read_lemma(LINES + "claim 1 = 1")
SCOPE = CLAIM.scope
TERMS = """
    hessian(det(A + u u'), u)  grad(tr(grad(det(A), A) B), A)  diff(diff(t^3 A, t) t, t)
    grad(u' S v, S)  grad(tr(S A S'), S)  grad(det(A), A)  grad(det(A) + log(det(B B')), A)
    diff(det(A + t B), t)  diff(diff(det(A + t B), t), t)  diff(grad(det(A + t B), A), t)  grad(det(A^n), A)
    diff(det(t^n I(n)), t)  grad(log(det(A)^2), A)  grad(log(det(A^n)^2), A)  grad(1 / det(X'X), X)
    grad(det(A A')^(-1/2), A)  hessian(log(det(I + u u')), u)  grad(log(exp(u'v) / sqrt(u'u)), u)
    diff(log(t^2 + 1), t)  diff(t^(n - 2), t)  diff(diff(t^(n - 1), t), t)  diff((A + t I)^n, t)
    grad(tr(A^n), A)  grad(tr(A^(-n)), A)  diff((t^2)^(s t / 2), t)  grad(norm(X), X)  hessian(norm(u)^3, u)
    hessian(norm(u)^4, u)  diff(pi abs(s) t^2, t)  diff(t^2 A^+, t)  grad(tr(hadamard(A, B A) C), A)
    grad(u' diag(A v) B u, v)  grad(tr(kron(X X', A) kron(B, A)), A)  grad(vec(X)' kron(X'X, A) vec(X), X)
    jacobian(vec(u w'), u)  jacobian(kron(u, u), u)  jacobian(diag(u) A u, u)  jacobian([u; X'u], u)
    diff([t A, u; v', t^2]^-1, t)  grad(sum(i, u[i]^3 v[j]), u)  grad(prod(i, u[i]), u)
    hessian(sum(i, exp(X[i, :] w)), w)  sum(i, grad(u[i] sum(j, A[i, j] u[j]), u))  jacobian(A[-i, :] u, u)
    grad(E[Y' C Y], B)  grad(E[Y' C Y], S)  grad(E[Y'Y], u)  E[grad(norm(Y - A u)^2, u)]
    grad(E[Y'Y] + u'Y, Y)  E[grad(Y' C Y, Y) Y']  diff(Var[Y' C Y], s)  diff(diff(Cov[Y, Z], s), s)
    grad(MSE[Z, Y], C)  diff(Bias[Y, s v], s)  grad(tr(E[M A M']), S)  grad(E[e' X f], X)
    diff(Cov[X'e + f], t)  grad(E[e' A e], S)  jacobian(E[Y | Z], Z)  diff(Cov[Y | Z], s)
    grad(E[grad(Y' A Y, Y)' A u], A)  jacobian(jacobian(A u, u) u, u)
"""
TEXTS = [text.strip() for line in TERMS.strip().splitlines() for text in line.strip().split("  ")]


def typed(text):
    return type_term(parse_term(text, SCOPE.names), SCOPE)


def drawn(rng, scope, sizes):
    """Small whole entries, so that many matrices are singular."""
    values = {}
    for variable in scope.variables:
        rows, cols = (size.at(sizes) for size in variable.shape)
        entries = range(1, variable.index_of.at(sizes) + 1) if variable.index_of else (-1, 0, 0, 1, 1, 2)
        value = fmpq_mat(rows, cols, rng.choices(entries, k=rows * cols))
        values[variable.name] = value * value.transpose() if variable.properties else value
    return Instance(sizes, values)


def agree(poly, term, scope, instance):
    """Raises Undefined where the term does not exist."""
    expected = evaluate(term, instance, scope)
    with enclosures.precisely():
        found = Valuation(Point(Graph(scope), instance.sizes, instance.values))._value(poly)
        return enclosures.is_zero(found - expected) is not False


def setting_of(lines):
    claim = read_lemma(lines + "claim 1 = 1")
    return Setting(claim, claim.statement.links[0])


@pytest.mark.parametrize("text", TEXTS)
def test_a_derivative_has_its_value_also_where_a_lemma_makes_a_size_one(text):
    rng, term, compared = random.Random(text), typed(text), 0
    for n, p in (("n", "p"), ("n", "1"), ("1", "p")):
        if n == "1" and "-i" in text:
            continue
        lines = re.sub(r"\bp\b", p, re.sub(r"\bn\b", n, LINES))
        setting = setting_of(lines + ("let shorter : (n - 1) x 1\n" if "-i" in text else ""))
        sizes = {key: ONE if size == "1" else Size.of(size) for key, size in (("n", n), ("p", p))}
        poly = Translator(setting.algebra, SCOPE, setting.variable, sizes).poly(term)
        for _ in range(5):
            numbers = {key: 1 if size is ONE else rng.randint(2, 3) for key, size in sizes.items()}
            with suppress(Undefined):
                assert agree(poly, term, SCOPE, drawn(rng, SCOPE, numbers)), (n, p)
                compared += 1
    assert compared >= 3


def test_random_derivatives_have_their_values(declared, random_terms):
    rng, scope, compared = random.Random(0), declared.scope, 0
    claim = make_claim("any", parse_statement("u[-i] = u[1:n-1]"), scope)
    subjects = [("quotients",), ("scalars",), ("moments",), ("entries",)]
    for seed, more in enumerate(subjects):
        setting = Setting(claim, claim.statement.links[0])
        for term in random_terms(150, "derivatives", "derivatives", *more, seed=seed):
            with suppress(Undefined, Rejected):
                poly = setting.translator.poly(term)
                assert agree(poly, term, scope, drawn(rng, scope, {"n": 2, "p": 3})), show(term)
                compared += 1
    assert compared > 400


def test_a_lemma_is_differentiated_before_its_variables_get_their_values():
    setting = setting_of(LINES)
    u, A = setting.variable("u"), setting.variable("A")
    values = {variable.name: setting.variable(variable.name) for variable in SCOPE.variables}
    values |= {"u": A * u, "v": A * u}
    poly = Translator(setting.algebra, SCOPE, values.__getitem__).poly(typed("grad(u'v, u)"))
    assert poly == A * u


@pytest.mark.parametrize(
    "text",
    [
        "diff((A + t B)^n, t)",
        "grad(tr(B A^n), A)",
        "diff(diff(diff(det(A + t B), t), t), t)",
    ],
)
def test_a_derivative_with_no_closed_form_is_refused(text):
    with pytest.raises(Rejected):
        setting_of(LINES).translator.poly(typed(text))


@pytest.mark.parametrize("function", ["sqrt", "lmax", "rank", "name"])
def test_no_derivative_passes_through_other_functions(function):
    setting = setting_of(LINES)
    t = derivatives.fresh(setting.variable("t"))
    with pytest.raises(Rejected):
        derivatives.derivative("diff", functions.FUNCTIONS[function](t * setting.variable("A")), t, t)


@pytest.mark.parametrize(
    ("function", "names"),
    [("log", "A"), ("exp", "u"), ("adjugate", "X"), ("adjugate_slope", "XX"), ("adjugate_slope", "AX")],
)
def test_a_function_refuses_other_shapes(function, names):
    with pytest.raises(Rejected):
        functions.apply(function, list(map(setting_of(LINES).variable, names)))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("grad(norm(u), u)", "u is nonzero"),
        ("diff(sqrt(t^2), t)", "t^2 is positive"),
        ("diff(t^(n - 2), t)", "t is invertible"),
        ("diff(sqrt(Var[u'Y]), s)", "Var[u' Y] is positive"),
    ],
)
def test_both_witnesses_know_where_a_derivative_does_not_exist(text, needed):
    claim = read_lemma(f"{LINES}claim {text} = {text}")
    assert needed in map(show, obligations(claim.statement.links[0]))
    instance = drawn(random.Random(0), SCOPE, {"n": 3, "p": 2})
    zeros = Instance(instance.sizes, {**instance.values, "u": fmpq_mat(3, 1), "t": fmpq_mat([[fmpq(0)]])})
    with pytest.raises(Undefined):
        evaluate(typed(text), zeros, SCOPE)


def test_a_derivative_does_not_pass_through_a_root_in_a_distribution():
    [claim] = parse("let v : scalar, nonnegative\nlet Y ~ N(sqrt(v), 1)\nclaim diff(E[Y], v) >= 0").claims
    assert "cannot pass through the mean or covariance" in claim.problem.message
