import random
from fractions import Fraction
from pathlib import Path

import pytest

from theory import parse
from theory.language import Term, type_term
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


def _any_raw(rng, depth):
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
    op, count, value = rng.choice(
        [
            *((op, 1, None) for op in ("neg", "transpose", "inverse", "pinv", "sqrt", "tr", "E", "diag")),
            *((op, 2, None) for op in ("add", "mul", "mul", "mul", "div", "kron", "Cov", "MSEM")),
            *(("add", 3, None), ("power", 1, rng.randrange(4)), ("sizepower", 1, size)),
            *(("block", 2, (1, 2)), ("block", 2, (2, 1)), ("block", 4, (2, 2))),
        ]
    )
    return Term(op, tuple(_any_raw(rng, depth - 1) for _ in range(count)), value)


@pytest.fixture(scope="session")
def raw_terms():
    rng = random.Random(1)
    return [_any_raw(rng, 4) for _ in range(500)]


@pytest.fixture(scope="session")
def typed_terms(declared):
    """Seeded well-formed terms, grown by keeping whichever random combinations conform."""
    rng, found = random.Random(2), {}
    pool = [Term("name", value=name) for name in ["A", "B", "X", "u", "v", "s", "t", "G", "n"]] + [
        Term("number", value=Fraction(3))
    ]
    forms = [
        *((op, 1, None) for op in ("neg", "transpose", "transpose", "tr", "diag", "vec", "det")),
        *((op, 2, None) for op in ("add", "add", "mul", "mul", "mul", "mul", "hadamard", "diag", "kron")),
        *(("power", 1, 2), ("block", 2, (1, 2)), ("block", 2, (2, 1))),
    ]
    while len(found) < 150:
        op, count, value = rng.choice(forms)
        raw = Term(op, tuple(rng.choice(pool) for _ in range(count)), value)
        try:
            typed = type_term(raw, declared.scope)
        except ValueError:
            continue
        if raw.nodes < 12 and all(size.at({"n": 2, "p": 3}) < 7 for size in typed.shape):
            pool.append(raw)
            found[typed] = None
    return list(found)
