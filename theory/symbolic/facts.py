"""Distributions, independence, column spaces and quantifiers, as they are written in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NoReturn

from theory.language import (
    Distribution,
    Inclusion,
    Independence,
    Problem,
    Quantified,
    Statement,
    Term,
    limits,
)
from theory.language.properties import Family
from theory.symbolic.expressions import Conditioned, Expression, Operand, lift
from theory.symbolic.places import here, latest, placed
from theory.symbolic.statements import Assertion, assertion, checked_reason


def _terms(*expressions: Expression) -> tuple[Term, ...]:
    span = here()
    return tuple(placed(expression.term, span) for expression in expressions)


@dataclass(frozen=True, eq=False)
class Law:
    """What follows `~`."""

    family: str
    parameters: tuple[Expression, ...]


def law_of(family: Family) -> Callable[..., Law]:
    """The Python function for one of the language's families."""

    def call(*parameters: Operand) -> Law:
        if not family.fewest <= len(parameters) <= len(family.parameters):
            raise TypeError(f"{family.name}() takes: {', '.join(family.parameters)}")
        return Law(family.name, tuple(map(lift, parameters)))

    call.__name__ = call.__qualname__ = family.name
    call.__doc__ = f"A distribution for `follows`, with its {', '.join(family.parameters)}."
    return call


def distributed(subject: Conditioned, law: Law, reason: str) -> Assertion:
    if not isinstance(law, Law):
        advice = "write `N(mean, cov)`, `chi2(k)`, `t(k)` or `F(k, m)`, from theory.symbolic"
        raise Problem("syntax", "expected a distribution", here(), advice)
    parts = (subject.subject, *law.parameters, *subject.conditions)
    (term,), parameters = _terms(subject.subject), _terms(*law.parameters)
    fact = Distribution(
        term, law.family, parameters, _terms(*subject.conditions), here(), checked_reason(reason)
    )
    return Assertion(Statement(((fact,),)), latest(part.scope for part in parts), None)


def independent(*operands: Operand) -> Assertion:
    """They are mutually independent."""
    parts = [lift(operand) for operand in operands]
    if len(parts) < 2:
        raise TypeError(f"independent() takes 2 or more arguments, but was given {len(parts)}")
    fact = Independence(_terms(*parts), here())
    return Assertion(Statement(((fact,),)), latest(part.scope for part in parts), None)


class col:  # noqa: N801
    """A column space: `A.in_(col(B))`, `col(A) == col(B)`."""

    def __init__(self, matrix: Operand) -> None:
        self.matrix = lift(matrix)

    def in_(self, space: "col", reason: str = "") -> Assertion:
        if not isinstance(space, col):
            raise Problem("syntax", "expected a column space", here(), "write `col(B)`")
        left, right = _terms(self.matrix, space.matrix)
        fact = Inclusion(left, right, here(), checked_reason(reason))
        return Assertion(Statement(((fact,),)), latest([self.matrix.scope, space.matrix.scope]), None)

    def eq(self, space: "col", reason: str = "") -> Assertion:
        return self.in_(space, reason) & space.in_(self, reason)

    def __eq__(self, space: "col") -> Assertion:  # type: ignore[override]
        return self.eq(space)

    def __contains__(self, other: object) -> NoReturn:
        raise Problem("syntax", "Python makes a truth value of `in`", here(), "write `A.in_(col(B))`")


def _quantified(quantifier: Literal["all", "some"], arguments: tuple[object, ...]) -> Assertion:
    span, names = here(), arguments[:-1]
    if len(names) == 1 and isinstance(names[0], tuple | list):
        names = tuple(names[0])
    bound = [name for name in names if isinstance(name, Expression) and name.term.op == "name"]
    if not bound or len(bound) < len(names):
        message = f"`for_{quantifier}` takes declared names, and then one statement"
        raise Problem("syntax", message, span, f"write `for_{quantifier}(x, y, A * x == y)`")
    body = assertion(arguments[-1])
    fact = Quantified(quantifier, _terms(*bound), body.statement, span)
    if fact.nesting > limits.QUANTIFIERS:
        raise Problem("limit", f"quantifiers may be nested {limits.QUANTIFIERS} deep", span)
    return Assertion(Statement(((fact,),)), latest([body.scope, *(name.scope for name in bound)]), None)


def for_all(*names_then_statement: object) -> Assertion:
    """`for_all(beta, E(A * Y) == beta)`."""
    return _quantified("all", names_then_statement)


def for_some(*names_then_statement: object) -> Assertion:
    """`for_some(B, V * X == X * B)`."""
    return _quantified("some", names_then_statement)
