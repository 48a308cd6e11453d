"""Plain SymPy expressions to raw terms, node for node. Names and shapes are the scope's, never SymPy's."""

from fractions import Fraction
from functools import reduce
from math import isfinite
from numbers import Rational
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from theory.language import Problem, Scope, Size, Span, Term, Variable, limits
from theory.language.printing import number_text
from theory.language.terms import raised
from theory.symbolic.nodes import Call
from theory.symbolic.places import here

_FLOAT_DIGITS = 12
# Each subclass stands before its parent.
_NODES = (
    (sympy.Inverse, "inverse"),
    (sympy.Transpose, "transpose"),
    (sympy.Adjoint, "transpose"),
    (sympy.Trace, "tr"),
    (sympy.Determinant, "det"),
    (sympy.DiagMatrix, "diag"),
    (sympy.Abs, "norm"),
)


def number_term(number: Rational | float, span: Span | None) -> Term:
    """The term that the claim language reads for a number. A float is the short decimal that it prints as."""
    if not isinstance(number, float):
        value = Fraction(int(number.numerator), int(number.denominator))
    elif isfinite(number) and float(text := f"{number:.{_FLOAT_DIGITS}g}") == number:
        value = Fraction(text)
    else:
        advice = "divide the expression, as in `A / 3`, or use `Fraction(1, 3)`"
        raise Problem("syntax", f"the float {number} is not an exact number", span, advice)
    if max(abs(value.numerator), value.denominator) >= 10**limits.DIGITS:
        raise Problem("limit", f"a number may have at most {limits.DIGITS} digits", span)
    term = Term("number", value=abs(value), span=span)
    if "/" in (text := number_text(term.value)) or len(text) > limits.DIGITS:
        term = Term("div", tuple(number_term(n, span) for n in term.value.as_integer_ratio()), span=span)
    return Term("neg", (term,), span=span) if value < 0 else term


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.span = scope, here()

    def node(self, op: str, *args: Term, value: object = None) -> Term:
        return Term(op, args, value, span=self.span)

    def size(self, expression: Any) -> Size:
        terms = []
        for monomial, coefficient in sympy.expand(expression).as_coefficients_dict().items():
            powers = {} if monomial == 1 else monomial.as_powers_dict()
            if not coefficient.is_Integer or not all(
                base.is_Symbol and sympy.S(k).is_Integer and 0 < k <= limits.SIZE_DEGREE
                for base, k in powers.items()
            ):
                raise Problem("shape", f"`{expression}` is not a size", self.span)
            names = sorted(base.name for base, k in powers.items() for _ in range(k))
            terms.append((tuple(names), int(coefficient)))
        return Size.sum(terms)

    def name(self, symbol: Any) -> Term:
        # SymPy may have reordered or simplified by a shape that the name does not have.
        known = self.scope.names.get(symbol.name)
        shape = tuple(map(self.size, symbol.shape if symbol.is_Matrix else (1, 1)))
        meaning = known if isinstance(known, Variable) else getattr(known, "body", None)
        if meaning is not None and meaning.shape != shape:
            message = f"`{symbol.name}` is {meaning.shape} in the model, but has another shape in SymPy"
            raise Problem("shape", message, self.span)
        return self.node("name", value=symbol.name)

    def product(self, factors: tuple[Any, ...]) -> Term:
        if factors[0] is sympy.S.NegativeOne and len(factors) > 1:
            return self.node("neg", self.product(factors[1:]))
        term = self.term(factors[0])
        for factor in factors[1:]:
            if isinstance(factor, sympy.Pow) and factor.exp == -1:
                term = self.node("div", term, self.term(factor.base))
            else:
                term = self.node("mul", term, self.term(factor))
        return term

    def power(self, base: Any, exponent: Any) -> Term:
        if exponent.is_Rational:
            return raised(self.term(base), Fraction(exponent.p, exponent.q), self.span)
        return self.node("sizepower", self.term(base), value=self.size(exponent))

    def block(self, cells: Any) -> Term:
        terms = [self.term(cell) for cell in cells]
        return terms[0] if len(terms) == 1 else self.node("block", *terms, value=tuple(map(int, cells.shape)))

    def term(self, e: Any) -> Term:
        match e:
            case int() | sympy.Rational():
                return number_term(sympy.Rational(e), self.span)
            case sympy.Float():
                return number_term(float(e), self.span)
            case sympy.Symbol() | sympy.MatrixSymbol():
                return self.name(e)
            case Call():
                return self.node(e.op, *map(self.term, e.args[1:]))
            case sympy.Identity():
                return self.node("identity", value=(self.size(e.rows),))
            case sympy.ZeroMatrix():
                return self.node("zeros", value=tuple(map(self.size, e.shape)))
            case sympy.OneMatrix():
                left, right = (self.node("ones", value=(self.size(size),)) for size in e.shape)
                return left if e.cols == 1 else self.node("mul", left, self.node("transpose", right))
            case MatrixElement() if e.parent.shape == (1, 1):
                return self.term(e.parent)
            case sympy.MatrixBase() if len(e):
                return self.block(e)
            case sympy.Mul() | sympy.MatMul():
                return self.product(e.args)
            case sympy.Add() | sympy.MatAdd() | sympy.BlockDiagMatrix():
                terms = [self.term(arg) for arg in e.args]
                op = "diag" if isinstance(e, sympy.BlockDiagMatrix) else "add"
                return terms[0] if len(terms) == 1 else self.node(op, *terms)
            case sympy.BlockMatrix():
                return self.block(e.blocks)
            case sympy.KroneckerProduct() | sympy.HadamardProduct():
                op = "kron" if isinstance(e, sympy.KroneckerProduct) else "hadamard"
                return reduce(lambda left, right: self.node(op, left, right), map(self.term, e.args))
        for kind, op in _NODES:
            if isinstance(e, kind):
                return self.node(op, self.term(e.args[0]))
        if isinstance(e, sympy.Pow | sympy.MatPow):
            return self.power(e.base, e.exp)
        raise Problem("syntax", f"the claim language has no counterpart of `{type(e).__name__}`", self.span)


def from_sympy(expression: Any, scope: Scope) -> Term:
    """The raw term of a plain SymPy expression."""
    return _Reader(scope).term(expression)
