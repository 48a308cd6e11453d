"""The SymPy matrix expression that stays as it was written.

SymPy's own operators simplify as they build (`A.I * A` is `I`), which would erase a step and the duty to
show that an inverse exists, and its own nodes refuse the ill-shaped slips that we want to report. So each
node here, scalars and sizes too, is an `Expression`, which holds its raw term and outranks SymPy's nodes
in every operator.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Rational
from typing import Any, NoReturn

import sympy

from theory.language import (
    Definition,
    Problem,
    Property,
    Scope,
    Statement,
    Term,
    limits,
    show,
    type_term,
)
from theory.language.latex import to_latex
from theory.language.parser import Parser, is_property, parse_word
from theory.language.printing import brief
from theory.language.terms import ROOTS, raised
from theory.symbolic.export import size_to_sympy, to_sympy
from theory.symbolic.facts import ColumnSpace, Law, distributed
from theory.symbolic.from_sympy import number_term
from theory.symbolic.places import here, later, latest, placed
from theory.symbolic.sizes import as_size, size_of
from theory.symbolic.statements import Assertion, Steps, checked_reason, refuse_truth, relate
from theory.symbolic.subscripts import selectors


def _binary(build: Callable[["Expression", "Expression"], "Expression"], reflected: bool = False) -> Any:
    def operator(self: "Expression", other: "Operand") -> "Expression":
        return build(lift(other), self) if reflected else build(self, lift(other))

    return operator


def _sum(left: "Expression", right: "Expression") -> "Expression":
    return apply("add", *(left.args if left.term.op == "add" else [left]), right)


def _difference(left: "Expression", right: "Expression") -> "Expression":
    return _sum(left, -right)


def _product(left: "Expression", right: "Expression") -> "Expression":
    return apply("mul", left, right)


def _quotient(left: "Expression", right: "Expression") -> "Expression":
    span = here()
    if span and (typed := re.search(r"\*\*(-?\d*[13579])/([248])$|\*\* *(1) */ *(\d+)$", span.text)):
        above, below = filter(None, typed.groups())
        advice = f"write `** Fraction({above}, {below})` for a root, or `(A**{above}) / {below}`"
        raise Problem("syntax", "Python takes this power first, and then divides", span, advice)
    return apply("div", left, right)


def _power(base: "Expression", exponent: "Expression") -> "Expression":
    value = _constant(exponent.term)
    if value is None and (size := as_size(exponent)) is not None:
        if size.constant is None:
            return apply("sizepower", base, value=size)
        value = Fraction(size.constant)
    if value is None or value.denominator not in ROOTS:
        return apply("realpower", exponent, base)
    span = here()
    return _checked(raised(placed(base.term, span), value, span), base.scope, base)


@dataclass(frozen=True, eq=False)
class Conditioned:
    """`u | v`, or `u | (v, w)`. It stands in a moment, or follows a distribution."""

    subject: "Expression"
    conditions: tuple["Expression", ...]

    def follows(self, law: Law, reason: str = "") -> Assertion:
        return distributed(self.subject, self.conditions, law, reason)


class Expression(Steps, sympy.MatrixExpr):  # type: ignore[misc]
    """A matrix, scalar or size. Comparisons give facts, and `doit()` or `to_sympy()` gives plain SymPy."""

    term: Term
    scope: Scope | None
    args: tuple["Expression", ...]
    _op_priority = 1000.0
    __array_ufunc__ = None

    def __new__(cls, term: Term, scope: Scope | None = None, *args: "Expression") -> "Expression":
        self: Expression = sympy.Basic.__new__(cls, *args)
        self.term, self.scope = term, scope
        return self

    __add__: Callable[["Expression", "Operand"], "Expression"] = _binary(_sum)
    __radd__: Callable[["Expression", "Operand"], "Expression"] = _binary(_sum, True)
    __sub__: Callable[["Expression", "Operand"], "Expression"] = _binary(_difference)
    __rsub__: Callable[["Expression", "Operand"], "Expression"] = _binary(_difference, True)
    __mul__: Callable[["Expression", "Operand"], "Expression"] = _binary(_product)
    __rmul__: Callable[["Expression", "Operand"], "Expression"] = _binary(_product, True)
    __truediv__: Callable[["Expression", "Operand"], "Expression"] = _binary(_quotient)
    __rtruediv__: Callable[["Expression", "Operand"], "Expression"] = _binary(_quotient, True)
    __pow__: Callable[["Expression", "Operand"], "Expression"] = _binary(_power)
    __rpow__: Callable[["Expression", "Operand"], "Expression"] = _binary(_power, True)
    __matmul__, __rmatmul__ = __mul__, __rmul__

    def __neg__(self) -> "Expression":
        return apply("neg", self)

    def __pos__(self) -> "Expression":
        return self

    def transpose(self) -> "Expression":
        return apply("transpose", self)

    def inverse(self) -> "Expression":
        return apply("inverse", self)

    def det(self) -> "Expression":
        return apply("det", self)

    inv = inverse

    @property
    def T(self) -> "Expression":
        return self.transpose()

    @property
    def I(self) -> "Expression":  # noqa: E743
        return self.inverse()

    def diff(self, name: "Expression") -> "Expression":
        return apply("diff", self, name)

    def __abs__(self) -> "Expression":
        return apply("abs", self)

    def __getitem__(self, key: object) -> "Expression":
        """Counted from 1, as in the claim language: `A[i, j]`, `A[i, :]`, `v[1:p]`, `v[-i]`."""
        return apply("select", self, *(apply(op, *places) for op, places in selectors(key, lift)))

    def __iter__(self) -> NoReturn:
        advice = "for a sum over an index, import `sum` from theory.symbolic and write `sum(i, v[i])`"
        raise Problem("syntax", "Python cannot loop over a symbol", here(), advice)

    def __or__(self, conditions: "Operand | tuple[Operand, ...]") -> Conditioned:
        several = conditions if isinstance(conditions, tuple) else (conditions,)
        if not several:
            raise Problem("syntax", "expected a condition after the bar", here())
        return Conditioned(self, tuple(map(lift, several)))

    def __ror__(self, subject: "Operand") -> Conditioned:
        return lift(subject) | self

    def is_(self, name: str, reason: str = "") -> Assertion:
        """`A.is_("positive definite")`, `H.is_("symmetric and idempotent")`."""
        span = here()
        if any(map(is_property, re.split(r"[,;&]|\band\b", checked_reason(reason)))):
            advice = "join two properties with `and`, or give the reason in more words"
            raise Problem(
                "syntax", f"`is_` takes one property and a reason, but {reason!r} is another", span, advice
            )
        words = name.split(" and ") if isinstance(name, str) else [name]
        names = [parse_word(word, Parser.property_name, span) for word in words]
        facts = tuple(Property(placed(self.term, span), name, span, reason) for name in names)
        return Assertion(Statement((facts,)), self.scope, None)

    def follows(self, law: Law, reason: str = "") -> Assertion:
        """`b.follows(N(beta, S))`."""
        return Conditioned(self, ()).follows(law, reason)

    def in_(self, space: ColumnSpace, reason: str = "") -> Assertion:
        """`A.in_(col(B))`."""
        return ColumnSpace(self).in_(space, reason)

    def _step(self, op: str, other: object, reason: str) -> Assertion:
        return relate(op, self, lift(other), reason)

    def _compare(self, op: str, other: "Operand") -> Assertion:
        # Python hands us `0 < s` as `s > 0`, so against a number it is not known where a chain would go on.
        fact = self._step(op, other, "")
        return fact if isinstance(other, Expression) else replace(fact, last=None)

    def __eq__(self, other: "Operand") -> Assertion:  # type: ignore[override]
        return self._compare("=", other)

    def __ne__(self, other: "Operand") -> Assertion:  # type: ignore[override]
        return self._compare("!=", other)

    def __le__(self, other: "Operand") -> Assertion:
        return self._compare("<=", other)

    def __lt__(self, other: "Operand") -> Assertion:
        return self._compare("<", other)

    def __ge__(self, other: "Operand") -> Assertion:
        return self._compare(">=", other)

    def __gt__(self, other: "Operand") -> Assertion:
        return self._compare(">", other)

    # By identity, so that a dict never has to ask `==`.
    __hash__ = object.__hash__

    def __bool__(self) -> NoReturn:
        refuse_truth()

    def __and__(self, other: object) -> NoReturn:
        refuse_truth()

    __rand__ = __and__

    def __xor__(self, other: object) -> NoReturn:
        raise Problem("syntax", "`^` is not a power in Python", here(), "write `A**2`, `A.I` or `A.T`")

    def __call__(self, *arguments: "Operand") -> "Expression":
        # No subclass for `I` or a define: Python would then turn `A <= I` round into `I >= A`.
        if self.term == Term("identity") and len(arguments) == 1:
            return apply("identity", value=(size_of(lift(arguments[0])),))
        meaning = self.scope.names.get(self.term.value) if self.scope and self.term.op == "name" else None
        if not isinstance(meaning, Definition) or not meaning.parameters:
            message = f"{brief(self.term)} is no function: only `I` takes a size, and a define its parameters"
            raise Problem("syntax", message, here(), "write a product with `*`")
        if len(arguments) != len(meaning.parameters):
            raise TypeError(
                f"{meaning.name}() takes {', '.join(meaning.parameters)}, but was given {len(arguments)}"
            )
        use = apply("use", *arguments, value=meaning.name)
        return Expression(use.term, later(self.scope, use.scope), *use.args)

    def _refuse_rewriting(self, *args: object, **options: object) -> NoReturn:
        message = "an expression of a model stays as it was written"
        raise Problem("syntax", message, here(), "call `.to_sympy()` first, and work on the result")

    func = subs = xreplace = replace = expand = simplify = _eval_simplify = _entry = _refuse_rewriting

    def _typed(self) -> Term:
        return type_term(self.term, (self.scope or Scope()).sizing(size_names(self)))

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(map(size_to_sympy, self._typed().shape))

    def to_sympy(self) -> Any:
        """A plain, unevaluated SymPy expression, with every `define` written out."""
        return to_sympy(self._typed())

    def doit(self, **hints: Any) -> Any:
        return self.to_sympy().doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return show(self.term)

    def _pretty(self, printer: Any) -> Any:
        return printer._print(show(self.term))

    def _latex(self, printer: Any) -> str:
        return to_latex(self.term)


Operand = Expression | int | float | Fraction


def size_names(expression: Expression) -> list[str]:
    """Those of its symbols that belong to no section, which are sizes."""
    found, seen, waiting = set[str](), set[int](), [expression]
    while waiting:
        part = waiting.pop()
        if id(part) not in seen:
            seen.add(id(part))
            waiting += part.args
            if part.term.op == "name" and part.scope is None:
                found.add(part.term.value)
    return sorted(found.difference(expression.scope.names if expression.scope else ()))


def _checked(term: Term, scope: Scope | None, *args: Expression) -> Expression:
    if term.depth > limits.NESTING or term.nodes > limits.NODES:
        message = f"this is nested more than {limits.NESTING} deep or has more than {limits.NODES:,} symbols"
        raise Problem("limit", message, term.span)
    return Expression(term, scope, *args)


def apply(op: str, *operands: object, value: object = None) -> Expression:
    """The node of one operator, placed at the user's line."""
    span, args = here(), [lift(operand) for operand in operands]
    term = Term(op, tuple(placed(arg.term, span) for arg in args), value, span=span)
    return _checked(term, latest(arg.scope for arg in args), *args)


def lift(value: object) -> Expression:
    """A model's own expression, or an exact number. Anything else is refused."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, Rational | float) and not isinstance(value, bool):
        return held(number_term(value, here()))
    if isinstance(value, Conditioned):
        advice = "write `E(u | v, w)`, `Cov(u, w | v)` or `(u | v).follows(N(m, S))`"
        raise Problem("syntax", "a bar stands once in a moment, or before a distribution", here(), advice)
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        message = f"a bare SymPy {type(value).__name__} may already have been simplified into something else"
        advice = (
            'build it from symbols such as `A = m.matrix("A", n, n)`, as in `A.I * A`, with `I`, `tr`, '
            "`sqrt` and the rest from theory.symbolic; or take it as it is with `m.from_sympy(expression)`"
        )
        raise Problem("syntax", message, here(), advice)
    message = f"expected a symbol of the model or a number, but found a value of type {type(value).__name__}"
    raise Problem("syntax", message, here())


def held(term: Term, scope: Scope | None = None) -> Expression:
    """The expression of a raw term."""
    return _checked(term, scope, *(held(arg, scope) for arg in term.args))


def _constant(term: Term) -> Fraction | None:
    parts = [_constant(arg) for arg in term.args]
    match term.op, parts:
        case "number", _:
            return Fraction(term.value)
        case "neg", [Fraction() as value]:
            return -value
        case "div", [Fraction() as above, Fraction() as below] if below:
            return above / below
    return None
