"""Expressions that stand for sizes."""

from theory.language import Problem, Size, Term
from theory.language.printing import brief
from theory.language.sizes import check_size
from theory.symbolic.places import here
from theory.symbolic.statements import FactSide


def as_size(expression: FactSide) -> Size | None:
    """Its normal form, if it is a sum of products of sizes and whole numbers."""

    def polynomial(term: Term) -> Size | None:
        if term.op == "name" and expression.scope is None:
            return Size.of(term.value)
        if term.op == "number" and term.value.denominator == 1:
            return Size.of(int(term.value))
        if term.op not in ("add", "neg", "mul"):
            return None
        parts = [part for part in map(polynomial, term.args) if part is not None]
        if len(parts) < len(term.args):
            return None
        size, *rest = parts
        size = -size if term.op == "neg" else size * rest[0] if term.op == "mul" else sum(rest, size)
        check_size(size, term.span)
        return size

    return polynomial(expression.term)


def size_of(expression: FactSide) -> Size:
    if (size := as_size(expression)) is None:
        advice = "a size is a sum of products of whole numbers and of names from `m.sizes`"
        raise Problem("shape", f"{brief(expression.term)} is not a size", here(), advice)
    return size
