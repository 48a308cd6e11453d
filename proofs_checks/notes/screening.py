"""Sifts many variants of one relation at one instance. They share most subterms, which are evaluated once."""

from typing import TypeAlias

from flint import fmpq, fmpq_mat

from proofs_checks.exact import Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.matrices import eye
from theory.language import Problem, Relation, Scope, Term, type_term
from theory.language.shapes import SizeNotGiven

Value: TypeAlias = fmpq_mat | fmpq  # a number stands for that multiple of an I or 0 that has no size yet


class _Unsure(Exception):
    """The value is not rational, or needs a size from its context."""


def _is_scalar(value: fmpq_mat) -> bool:
    return bool(value.nrows() == value.ncols() == 1)


def _add(left: Value, right: Value) -> Value:
    if isinstance(left, fmpq) == isinstance(right, fmpq):
        return left + right
    number, matrix = (left, right) if isinstance(left, fmpq) else (right, left)
    assert isinstance(matrix, fmpq_mat)
    return matrix + eye(matrix.nrows(), matrix.nrows()) * number if number else matrix


def _multiply(left: Value, right: Value) -> Value:
    if isinstance(left, fmpq_mat) and _is_scalar(left):
        return right * left[0, 0]
    if isinstance(right, fmpq_mat) and _is_scalar(right):
        return left * right[0, 0]
    return left * right


class Screen:
    def __init__(self, point: Point, scope: Scope) -> None:
        self.point, self.scope = point, scope
        self.known: dict[Term, Value] = {}

    def value(self, raw: Term) -> Value:
        if raw not in self.known:
            self.known[raw] = self._compute(raw)
        return self.known[raw]

    def _compute(self, raw: Term) -> Value:
        match raw.op, raw.args:
            case "identity" | "number", _ if not raw.value:
                return fmpq(int(raw.op == "identity"))
            case "add", (first, *rest):
                total = self.value(first)
                for arg in rest:
                    total = _add(total, self.value(arg))
                return total
            case "neg", (arg,):
                return -self.value(arg)
            case "mul", (left, right):
                return _multiply(self.value(left), self.value(right))
            case "transpose" | "inverse", (arg,) if isinstance(matrix := self.value(arg), fmpq_mat):
                return matrix.transpose() if raw.op == "transpose" else matrix.inv()
        try:
            with precisely():
                value = self.point.value(self.point.graph.node(type_term(raw, self.scope)))
        except SizeNotGiven:
            raise _Unsure from None
        if not isinstance(value, fmpq_mat):
            raise _Unsure
        return value

    def passes(self, raw: Relation) -> bool:
        """False only where the relation is surely ill-formed or false."""
        try:
            gap = _add(self.value(raw.left), -self.value(raw.right))
        except _Unsure:
            return True
        except (Problem, Undefined, ValueError, ZeroDivisionError):
            return False
        return not (any(gap.entries()) if isinstance(gap, fmpq_mat) else gap)
