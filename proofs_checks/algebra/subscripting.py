"""Puts subscripts back for a reader: `I[:, i]' A I[:, j]` is `A[i, j]`."""

from contextlib import suppress

from theory.language import Fact, Problem, Scope, Shape, Term, type_term
from theory.language.builders import chained, factors, rebuilt, untyped
from theory.language.facts import PlainFact
from theory.language.sizes import ONE

_ALL = Term("all")


def _picked(term: Term) -> Term | None:
    """The selector, if the term is some columns of the identity."""
    is_pick = term.op == "select" and term.args[0].op == "identity" and term.args[1:-1] == (_ALL,)
    return term.args[2] if is_pick else None


def _matrix_shape(term: Term, scope: Scope) -> Shape | None:
    """None for a scalar, and for what has no shape on its own."""
    with suppress(Problem):
        shape = type_term(term, scope).shape
        return None if shape.is_scalar else shape
    return None


def _rows(matrix: Term, shape: Shape, selector: Term) -> Term:
    if matrix.op == "select" and matrix.args[1:-1] == (_ALL,):
        return Term("select", (matrix.args[0], selector, matrix.args[2]))
    if matrix.op == "transpose" and shape.cols is not ONE:
        return Term("transpose", (Term("select", (matrix.args[0], _ALL, selector)),))
    return Term("select", (matrix, selector) if shape.cols is ONE else (matrix, selector, _ALL))


def _joined(left: Term, right: Term, scope: Scope) -> Term | None:
    """Two factors as one, if either only picks from the other."""
    if (selector := _picked(right)) and (shape := _matrix_shape(left, scope)):
        if left.op == "select" and left.args[2:] == (_ALL,):
            return Term("select", (*left.args[:2], selector))
        if left.op != "transpose":
            return Term("select", (left, _ALL, selector))
        rows = _rows(left.args[0], Shape(shape.cols, shape.rows), selector)
        return rows if shape.rows is ONE and selector.op == "at" else Term("transpose", (rows,))
    if (
        left.op == "transpose"
        and (selector := _picked(left.args[0]))
        and (shape := _matrix_shape(right, scope))
    ):
        return _rows(right, shape, selector)
    return None


def _folded(term: Term, scope: Scope) -> Term:
    def change(part: Term) -> Term | None:
        if part.op != "mul":
            return None
        old, new = factors(part), list[Term]()
        for factor in (_folded(each, scope) for each in old):
            if new and (joined := _joined(new[-1], factor, scope)):
                new[-1] = joined
            else:
                new.append(factor)
        return part if new == old else chained(new)

    return rebuilt(term, change)


def subscripted(fact: Fact, scope: Scope) -> Fact:
    """The fact itself, unless it multiplies by columns of the identity."""
    if not scope.has_indices or not isinstance(fact, PlainFact):
        return fact
    raw = [untyped(term) for term in fact.terms]
    new = [_folded(term, scope) for term in raw]
    return fact.with_terms(b if b != a else term for term, a, b in zip(fact.terms, raw, new, strict=True))
