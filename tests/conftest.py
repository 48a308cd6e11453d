import gc
import os
import random
import re
from itertools import count
from pathlib import Path

import pytest

from numeric.collector import collect_seldom
from theory import parse
from theory.language import Problem, parse_term, type_term
from theory.language.builders import rebuilt

_TESTS = count()

DECLARATIONS = """
let A, B : n x n
let S : n x n, positive definite
let X : n x p
let u, v : n x 1
let s, t : scalar
let r : scalar, positive
let i, j : index of n
let l : index of p
let Y : n x 1, random, normal, mean u, cov S
let Z ~ N(A Y, I)
define G = X'X
define quadratic(M, z) = z' M z
define average(z) = sum(i, z[i]) / n
"""
# Between them they hold every typed operator, on matrices and on scalars. Two spaces part one from the next.
EXAMPLES = {
    "matrices": """
        A + B - I  -A B  s A / t  A t  A'  A^-1  X^+  A^3  A^-2  A^0  S^(1/2)  S^(-1/2)  A^n  n G  0.25 A
        zeros(n, p)  ones(n)  I(n)  [A, u]  [A, u; v', s]  [s; t]  diag(A, G)  diag(s, A)  diag(u)  diag(u')
        tr(A)  det(A)  rank(X)  norm(u)  norm(X)  lmax(S)  lmin(S)  kron(A, X)  kron(s, A)  hadamard(A, B)
        vec(X)  u'v  u'v A  (u'v)^-1  u' A v / s  -(u'v)  s t + 1  s'  s^-1  s^+  s^2  sqrt(s^2)  (-1)^n
        det(s)  vec(s)  diag(s)  kron(s, t)  hadamard(s, t)  I(1)  ones(1)  zeros(1, 1)  norm(s)  u u' (u'v)
        A + 0  tr(s)  quadratic(A B, u - v)  quadratic(I, X)
    """,
    "moments": "E[Y]  E[Y'Y]  Var[u'Y]  Cov[Y]  Cov[Y, X'Y]  Bias[Y, v]  MSEM[Y, v]  MSE[Y, v]",
    "entries": """
        u[i]  u'[j]  A[i, j]  A[1, n]  X[i, :]  X[:, l]  X[i, :]'  u[1:n-1]  X[2:n, 1:p-1]  u[-i]  u[-1]
        X[-i, :]  S[-j, -j]  X[-i, l]  A[:, :]  A^-1[j, j]  (A B)[i, j]^2  X[i, :][l]  I(n)[:, i]  [u; v][n+1]
        sum(i, u[i])  sum(i, X[i, :]' X[i, :])  sum(i, sum(j, A[i, j] u[i] v[j]))  sum(i, s)  sum(l, X[i, l])
        sum(i, A[-i, -i])  prod(i, A[i, i])  prod(l, s + X[i, l])  average(u[i] v)  sum(i, u[i]) v[i]  u[-n]
    """,
    "scalars": "log(r)  log(det(S))  exp(s)  exp(-u'u / 2)  abs(s)  pi  (2 pi)^(-n/2)  r^s  r^(1/3)  2^(-s)",
    "derivatives": """
        grad(u' A u, u)  grad(tr(X' A X), X)  grad(log(det(S)), S)  grad(s^3 t, s)  grad(v'v, u)
        grad(norm(u), u)  hessian(u' A u, u)  hessian(s^3, s)  jacobian(X'u, u)  jacobian((u'v) u, u)
        jacobian(u'v, u)  jacobian(s v, s)  diff(s^2 A, s)  diff((S + r I)^-1, r)  diff(diff(exp(s t), s), t)
    """,
    "conditioning": "E[Y | Z]  Cov[Y | Z]  Var[u'Z | Y]  Cov[Y, X'Z | Z]  E[Z | u'Y, v'Z]  Cov[E[Z | Y]]",
    "ginv": "ginv(X)  X ginv(G) X'  ginv(s)",
    "eig": "eig(S)  eig(S)[1]  eig(s)  sum(i, eig(S)[i])",
}
# How random terms grow: `a` and `b` stand for any two that were found before.
FORMS = {
    "matrices": """
        -a  a'  a'  tr(a)  diag(a)  vec(a)  det(a)  a + b  a - b  a b  a b  a b  a' b  hadamard(a, b)
        diag(a, b)  kron(a, b)  a^2  [a, b]  [a; b]
    """,
    "quotients": "a^-1  a^+  a / b  sqrt(a)  a^n  norm(a)  rank(a)  quadratic(a, b)  average(a)",
    "moments": "Y  a Y  E[a]  Cov[a]  Cov[a, b]  MSE[a, b]",
    "entries": """
        a[i]  a[j]  a[l]  a[1]  a[n]  a[-i]  a[1:n-1]  a[i, j]  a[i, l]  a[i, :]  a[:, j]  a[:, l]  a[-i, :]
        a[-j, -j]  a[2:n, 1]  a[-1, j]  sum(i, a)  sum(j, a)  sum(l, a)  prod(i, a)  sum(i, a b)
    """,
    "scalars": "r  pi  log(a)  exp(a)  abs(a)  r^(a)  a^(b)  a^(-n/2)  a^(1/3)  a^(-b)",
    "derivatives": "grad(a, u)  grad(a, A)  grad(a, X)  hessian(a, u)  jacobian(a, v)  diff(a, s)",
    "conditioning": "Y  Z  a Z  E[a | b]  E[a | Z]  Cov[a | Y]  Cov[a, b | Z]  Var[a | b, Z]",
    "ginv": "ginv(a)",
    "eig": "S  eig(a)  eig(a' a)",
}


def listed(table, subjects):
    return [text for subject in subjects for text in re.split(r"\s\s+", table[subject].strip())]


def pytest_configure():
    """A fault of ours, which costs a user only one proof, fails a test. No cache is used outside a test."""
    os.environ.update(LOEWNER_DEBUG="1", LOEWNER_NO_CACHE="1")
    collect_seldom()  # as the command does, so that the pace does not depend on whether a test has run it


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests are no garbage


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of its own, and its own secret to sign entries with."""
    folder = tmp_path_factory.getbasetemp() / "caches" / str(next(_TESTS))
    monkeypatch.setenv("LOEWNER_CACHE_DIR", str(folder))
    monkeypatch.setenv("LOEWNER_STATE_DIR", str(folder.with_suffix(".state")))
    monkeypatch.delenv("LOEWNER_NO_CACHE")
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and published notes beside the checkout, which is not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference material is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def declared():
    """A model with something of every shape. Tests must not add to it."""
    return parse(DECLARATIONS)


@pytest.fixture(scope="session")
def examples_of(declared):
    """`examples_of("entries", "eig")` lists the formulas of those parts of EXAMPLES."""
    return lambda *subjects: [declared.formula(text) for text in listed(EXAMPLES, subjects)]


@pytest.fixture(scope="session")
def random_terms(declared):
    """`random_terms(100, "entries", seed=1)`: terms in `declared.scope`, from those parts of FORMS.

    Polynomials are always mixed in. The terms are well-formed, but need not exist: log(-3) is one.
    """

    def grown(count, *subjects, seed=0):
        rng, found, names = random.Random(seed), {}, declared.scope.names
        pool = [parse_term(text) for text in "A B X u v s t G n 3".split()]  # noqa: SIM905
        kinds = [
            [parse_term(text, {**names, "a": None, "b": None}) for text in listed(FORMS, [one])]
            for one in ("matrices", *subjects)
        ]
        while len(found) < count:
            parts = {parse_term(name): rng.choice(pool) for name in "ab"}
            raw = rebuilt(rng.choice(rng.choice(kinds)), parts.get)
            try:
                typed = type_term(raw, declared.scope)
            except Problem:
                continue
            if raw.nodes < 16 and all(0 < size.at({"n": 2, "p": 3}) < 7 for size in typed.shape):
                pool.append(raw)
                found[typed] = None
        return list(found)

    return grown


@pytest.fixture(scope="session")
def every_operator(examples_of):
    return examples_of(*EXAMPLES)


class Page:
    """A page of the manual, and its examples."""

    def __init__(self, name, heading=None):
        self.text = (Path(__file__).parents[1] / "docs" / name).read_text("utf-8")
        if heading:
            self.text = self.text.split(f"\n## {heading}\n")[1].partition("\n## ")[0]
        # Each is its language, the name in ```claims file=NAME if there is one, and its text.
        self.fenced = re.findall(r"(?ms)^```(\w*)(?: file=(\S+))?\n(.*?)^```", self.text)

    def blocks(self, language):
        found = [text for kind, _, text in self.fenced if kind == language]
        assert found, f"the page has no {language} example"
        return found

    @staticmethod
    def elided(printed, shown):
        """`shown`, if it is `printed` with `...` for some runs of lines; else `printed`, to compare with."""
        parts = re.split(r"(?m)^\.\.\.\n", shown)
        return shown if re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, parts)), printed) else printed

    def run(self):
        """Runs the Python examples as one module, and gives its names."""
        names = {"__name__": "page"}
        exec("\n".join(self.blocks("python")), names)
        return names


@pytest.fixture(scope="session")
def manual():
    """`manual("testing.md")` is that Page, and with a heading only that section of it."""
    return Page
