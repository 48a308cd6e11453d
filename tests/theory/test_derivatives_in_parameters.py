"""A derivative in the parameter of a define never takes hold of a name that the function holds already."""

import pytest

from theory.language import Document, Source, read_claims

DECLARATIONS = """let X : n x p
let beta, b : p x 1
let Y ~ N(X beta, I(n))
define RSS(c) = norm(Y - X c)^2
define score(c) = grad(RSS(c), c)
define curvature(c) = hessian(E[RSS(c)], c)
define again(d) = curvature(d)
define slope(c, m) = grad(c'm, c)
define D(f, c) = grad(f, c)
"""


def problem(term):
    document = Document()
    read_claims(Source("<test>", f"{DECLARATIONS}claim {term} = 0\n"), document)
    return document.claims[0].problem


@pytest.mark.parametrize("term", ["curvature(beta)", "again(beta)", "slope(b, b)", "slope(b, 2 b + beta)"])
def test_a_name_that_would_move_twice_is_refused(term):
    assert "unclear whether the rest of the function moves" in problem(term).message


@pytest.mark.parametrize("term", ["curvature(b)", "E[score(beta)]", "slope(b, beta)", "D(b'b, b)"])
def test_a_name_that_moves_once_is_read(term):
    assert problem(term) is None
