"""A triangular property as an equation in the other operators. Trusted: the kernel reads it this way.

A is lower triangular when hadamard(A, T) = A, where T has ones on and below the diagonal. T is made from (I -
N)^-1, where N moves each row one down. No axiom speaks of T, so the prover can seldom use it.
"""

from theory.language.facts import Fact, Relation
from theory.language.properties import LOWER
from theory.language.sizes import ONE, Shape, Size
from theory.language.terms import Term


def _turned(A: Term) -> Term:
    return Term("transpose", (A,), None, Shape(A.shape.cols, A.shape.rows))


def _product(A: Term, B: Term) -> Term:
    return Term("mul", (A, B), None, Shape(A.shape.rows, B.shape.cols))


def _columns(first: Size, count: Size, total: Size) -> Term:
    """So many columns of I(total), from `first` on."""
    return Term("span", (Term("zeros"),), (first, first + count - ONE), Shape(total, count))


def _lower_ones(shape: Shape) -> Term:
    """Ones on and below the diagonal: (I - N)^-1 = I + N + N^2 + ..., where N moves each row one down."""
    total, square = shape.rows + shape.cols, Shape(shape.rows, shape.rows)
    top = _turned(_columns(ONE, shape.rows, total))
    N = _product(top, _columns(ONE + ONE, shape.rows, total))
    steps = Term("add", (Term("identity", shape=square), Term("neg", (N,), None, square)), None, square)
    return _product(Term("inverse", (steps,), None, square), _product(top, _columns(ONE, shape.cols, total)))


def as_equation(fact: Fact) -> Relation:
    """A matrix is lower triangular where it equals its own lower part, and upper where its transpose does."""
    A = fact.terms[0] if fact.kind == LOWER else _turned(fact.terms[0])
    return Relation("=", Term("hadamard", (A, _lower_ones(A.shape)), None, A.shape), A)
