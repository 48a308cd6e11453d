"""Plain SymPy expressions to raw terms, node for node. Names and shapes are the scope's, never SymPy's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import isfinite
from numbers import Rational
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from theory.language import Problem, Scope, Size, Span, Term, Variable, limits
from theory.language.builders import size_term
from theory.language.cores import written_names
from theory.language.printing import number_text
from theory.language.terms import ROOTS, raised
from theory.symbolic.binders import MatrixDerivative, MatrixSum
from theory.symbolic.mended import Length, without_lengths
from theory.symbolic.nodes import Call, Selection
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
    (sympy.Abs, "abs"),
    (sympy.log, "log"),
    (sympy.exp, "exp"),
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
    def __init__(self, scope: Scope, bound: Mapping[Any, Any]) -> None:
        # `bound` gives each symbol that SymPy has bound in the model's names: k from 0 is i - 1.
        self.scope, self.bound, self.span = scope, bound, here()

    def binding(self, symbol: Any, meaning: Any) -> "_Reader":
        return _Reader(self.scope, {**self.bound, symbol: meaning})

    def node(self, op: str, *args: Term, value: object = None) -> Term:
        return Term(op, args, value, span=self.span)

    def size(self, expression: Any) -> Size:
        expression = without_lengths(expression)
        if not expression.free_symbols.isdisjoint(self.bound):
            raise Problem("shape", f"the size `{expression}` varies with a bound symbol", self.span)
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
        if symbol in self.bound:
            return _Reader(self.scope, {}).term(self.bound[symbol])
        if isinstance(symbol, sympy.Dummy):
            raise Problem("name", f"`{symbol}` is a dummy symbol, and no name of the model", self.span)
        if symbol.is_Symbol and symbol.is_real is False:
            raise Problem("name", f"`{symbol}` is not real, and every name of a model is", self.span)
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
        exponent = without_lengths(exponent)
        if exponent.is_Rational and exponent.q in ROOTS:
            return raised(self.term(base), Fraction(exponent.p, exponent.q), self.span)
        if all(symbol.name not in self.scope.names for symbol in exponent.free_symbols):
            with suppress(Problem):
                return self.node("sizepower", self.term(base), value=self.size(exponent))
        return self.node("realpower", self.term(exponent), self.term(base))

    def place(self, offset: Any) -> Term:
        """SymPy counts entries from 0."""
        place = sympy.expand(without_lengths(offset).xreplace(self.bound) + 1)
        if all(symbol.name not in self.scope.names for symbol in place.free_symbols):
            return size_term(_Reader(self.scope, {}).size(place))
        if not place.is_Symbol:
            advice = "SymPy counts entries from 0 and an index runs from 1, so `v[i]` is `v[i - 1, 0]` there"
            raise Problem("shape", f"the place `{place}` is neither an index nor a size", self.span, advice)
        return self.node("name", value=place.name)

    def selector(self, start: Any, stop: Any, kept: Any, size: Any) -> Term:
        start, stop, size = map(without_lengths, (start, stop, size))
        if sympy.expand(stop - start) == 1:
            return self.node("at" if kept else "without", self.place(start))
        if not kept:
            raise Problem("syntax", "the claim language leaves out one place at a time", self.span)
        if start == 0 and sympy.expand(stop - size) == 0:
            return self.node("all")
        return self.node("span", self.place(start), self.place(stop - 1))

    def selected(self, matrix: Any, *sides: Sequence[Any]) -> Term:
        pairs = zip(sides, matrix.shape, strict=True)
        selectors = [
            self.selector(start, stop, kept, size) for (start, stop, kept), size in pairs if size != 1
        ]
        return self.node("select", self.term(matrix), *selectors) if selectors else self.term(matrix)

    def names_behind(self, symbols: Iterable[Any]) -> set[str]:
        """The model's names that these symbols stand for, and those that their defines write."""
        names = {name.name for symbol in symbols for name in self.bound.get(symbol, symbol).free_symbols}
        for one in reversed(self.scope.definitions):
            if one.name in names:
                names |= written_names([one.raw])
        return names

    def over_index(self, op: str, body: Any, symbol: Any, first: Any, last: Any) -> Term:
        """A sum or product, over a declared index that captures nothing."""
        count = self.size(last - first + 1)
        taken = self.names_behind(body.free_symbols - {symbol})
        free = [one.name for one in self.scope.variables if one.index_of is count and one.name not in taken]
        if not free:
            message = f"there is no free index of {count} for `{symbol}` to be"
            raise Problem("name", message, self.span, f"declare another index of {count}")
        index = symbol.name if symbol.name in free else free[0]
        inside = self.binding(symbol, sympy.Symbol(index) + sympy.S(first).xreplace(self.bound) - 1)
        return self.node(op, self.node("name", value=index), inside.term(body))

    def derivative(self, e: Any) -> Term:
        term, is_matrix = self.term(e.expr), e.expr.is_Matrix and e.expr.shape != (1, 1)
        for variable in e.variables:
            if variable.is_Matrix and is_matrix:
                raise Problem(
                    "syntax", "the claim language has no derivative of a matrix in a matrix", self.span
                )
            term = self.node("grad" if variable.is_Matrix else "diff", term, self.term(variable))
            is_matrix = is_matrix or variable.is_Matrix
        return term

    def matrix_derivative(self, e: MatrixDerivative) -> Term:
        _, function, variable, point = e.args
        at = self.term(point)
        if at.op != "name" or at.value in self.names_behind(function.free_symbols):
            raise Problem(
                "syntax", f"a derivative is taken in a name, and not at the value `{point}`", self.span
            )
        return self.node(e.op, self.binding(variable, self.bound.get(point, point)).term(function), at)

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
            case Length():
                return self.term(e.doit())
            case Call():
                return self.node(e.op, *map(self.term, e.args[1:]))
            case sympy.Identity():
                return self.node("identity", value=(self.size(e.rows),))
            case sympy.ZeroMatrix():
                return self.node("zeros", value=tuple(map(self.size, e.shape)))
            case sympy.OneMatrix():
                left, right = (self.node("ones", value=(self.size(size),)) for size in e.shape)
                return left if e.cols == 1 else self.node("mul", left, self.node("transpose", right))
            case MatrixElement():
                return self.selected(e.parent, *((place, place + 1, True) for place in e.indices))
            case sympy.MatrixSlice() if e.rowslice[2] == e.colslice[2] == 1:
                return self.selected(e.parent, *((start, stop, True) for start, stop, _ in e.args[1:]))
            case Selection():
                return self.selected(*e.args)
            case MatrixSum():
                return self.over_index("sum", e.args[0], e.args[1], 1, e.args[2])
            case sympy.Sum() | sympy.Product():
                *inner, outer = e.limits
                body = e.func(e.function, *inner) if inner else e.function
                return self.over_index("sum" if isinstance(e, sympy.Sum) else "prod", body, *outer)
            case MatrixDerivative():
                return self.matrix_derivative(e)
            case sympy.Derivative():
                return self.derivative(e)
            case sympy.NumberSymbol() if e is sympy.pi:
                return self.node("pi")
            case sympy.NumberSymbol() if e is sympy.E:
                return self.node("exp", self.term(1))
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
            if isinstance(e, kind) and (op != "log" or len(e.args) == 1):
                return self.node(op, self.term(e.args[0]))
        if isinstance(e, sympy.Pow | sympy.MatPow):
            return self.power(e.base, e.exp)
        raise Problem("syntax", f"the claim language has no counterpart of `{type(e).__name__}`", self.span)


def from_sympy(expression: Any, scope: Scope) -> Term:
    """The raw term of a plain SymPy expression."""
    return _Reader(scope, {}).term(expression)
