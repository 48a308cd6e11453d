import random
from fractions import Fraction
from pathlib import Path

import pytest

from theory import parse
from theory.language import Term, parse_term
from theory.language.builders import rebuilt
from theory.language.sizes import Size

DECLARATIONS = """
let A, B : n x n
let S : n x n, positive definite
let X : n x p
let u, v : n x 1
let s, t : scalar
let Y : n x 1, random, normal, mean u, cov S
define G = X'X
"""


@pytest.fixture(scope="session")
def claims_folder():
    return Path(__file__).parents[1] / "claims"


@pytest.fixture(scope="session")
def read():
    """The last claim of a text that follows the usual declarations."""
    return lambda text: parse(DECLARATIONS + text).claims[-1]


def _any_binding(rng, names, a, b):
    """A subscript, sum, derivative, condition, real power or use of a define."""
    form = rng.choice(
        [
            *("a[i]", "a[n - 1, :]", "a[-i, 1:p + 1]", "a[-(n - 1)]", "sum(i, a)", "grad(a, u)", "E[a | b]"),
            *("Cov[a, b | u, a]", "a^(s b)", "a^(-s)", "a^(1/3)", "quadratic(a, b)"),
        ]
    )
    if form.startswith("a[") and (a.op == "number" or a.value in ("rank", "E")):
        a = parse_term("A")  # a number or a size has no entries
    return rebuilt(parse_term(form, names), {parse_term("a"): a, parse_term("b"): b}.get)


def _any_raw(rng, names, depth):
    """A raw term of the kind that the parser makes, whether or not its shapes conform."""
    size = rng.choice([Size.of("n"), Size.of("T"), -Size.of("T"), Size.of("n") - Size.of(2) * Size.of("p")])
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(
            [
                *(Term("name", value=name) for name in ("A", "x1", "beta_hat", "T", "e", "rank", "E")),
                *(Term("number", value=Fraction(text)) for text in ("0", "2", "0.125", "1e-9")),
                Term("identity"),
                Term("identity", value=(size,)),
                Term("ones", value=(size,)),
                Term("zeros", value=(size, Size.of(3))),
            ]
        )
    if rng.random() < 0.2:
        return _any_binding(rng, names, *(_any_raw(rng, names, depth - 1) for _ in "ab"))
    op, count, value = rng.choice(
        [
            *((op, 1, None) for op in ("log", "abs", "eig", "ginv")),
            *((op, 1, None) for op in ("neg", "transpose", "inverse", "pinv", "sqrt", "tr", "E", "diag")),
            *((op, 2, None) for op in ("add", "mul", "mul", "mul", "div", "kron", "Cov", "MSEM")),
            *(("add", 3, None), ("power", 1, rng.randrange(4)), ("sizepower", 1, size)),
            *(("block", 2, (1, 2)), ("block", 2, (2, 1)), ("block", 4, (2, 2))),
        ]
    )
    return Term(op, tuple(_any_raw(rng, names, depth - 1) for _ in range(count)), value)


@pytest.fixture(scope="session")
def raw_terms(declared):
    """To be read with the names of `declared`."""
    rng = random.Random(1)
    return [_any_raw(rng, declared.scope.names, 4) for _ in range(500)]


@pytest.fixture(scope="session")
def typed_terms(random_terms):
    """Polynomials, which exist everywhere."""
    return random_terms(150)


@pytest.fixture(scope="session")
def course_terms(random_terms):
    """Every construct, inside every other."""
    subjects = ("quotients", "moments", "entries", "scalars", "derivatives", "conditioning", "ginv", "eig")
    return random_terms(500, *subjects)
