"""Distributions, independence, column spaces and quantifiers, as they are written in Python."""

from collections.abc import Sequence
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
from theory.symbolic.places import here, latest, placed
from theory.symbolic.statements import Assertion, FactSide, assertion, checked_reason


def _terms(*expressions: FactSide) -> tuple[Term, ...]:
    span = here()
    return tuple(placed(expression.term, span) for expression in expressions)


@dataclass(frozen=True, eq=False)
class Law:
    """What follows `~`."""

    family: str
    parameters: tuple[FactSide, ...]


def distributed(subject: FactSide, conditions: Sequence[FactSide], law: Law, reason: str) -> Assertion:
    if not isinstance(law, Law):
        advice = "write `N(mean, cov)`, `chi2(k)`, `t(k)` or `F(k, m)`, from theory.symbolic"
        raise Problem("syntax", "expected a distribution", here(), advice)
    parts = (subject, *law.parameters, *conditions)
    (term,), parameters = _terms(subject), _terms(*law.parameters)
    fact = Distribution(term, law.family, parameters, _terms(*conditions), here(), checked_reason(reason))
    return Assertion(Statement(((fact,),)), latest(part.scope for part in parts), None)


def independence(parts: Sequence[FactSide]) -> Assertion:
    fact = Independence(_terms(*parts), here())
    return Assertion(Statement(((fact,),)), latest(part.scope for part in parts), None)


class ColumnSpace:
    """What `col` gives."""

    def __init__(self, matrix: FactSide) -> None:
        self.matrix = matrix

    def in_(self, space: "ColumnSpace", reason: str = "") -> Assertion:
        if not isinstance(space, ColumnSpace):
            raise Problem("syntax", "expected a column space", here(), "write `col(B)`")
        left, right = _terms(self.matrix, space.matrix)
        fact = Inclusion(left, right, here(), checked_reason(reason))
        return Assertion(Statement(((fact,),)), latest([self.matrix.scope, space.matrix.scope]), None)

    def eq(self, space: "ColumnSpace", reason: str = "") -> Assertion:
        return self.in_(space, reason) & space.in_(self, reason)

    def __eq__(self, space: "ColumnSpace") -> Assertion:  # type: ignore[override]
        return self.eq(space)

    def __contains__(self, other: object) -> NoReturn:
        raise Problem("syntax", "Python makes a truth value of `in`", here(), "write `A.in_(col(B))`")


def quantified(quantifier: Literal["all", "some"], bound: Sequence[FactSide], statement: object) -> Assertion:
    body = assertion(statement)
    fact = Quantified(quantifier, _terms(*bound), body.statement, here())
    if fact.nesting > limits.QUANTIFIERS:
        raise Problem("limit", f"quantifiers may be nested {limits.QUANTIFIERS} deep", fact.span)
    return Assertion(Statement(((fact,),)), latest([body.scope, *(name.scope for name in bound)]), None)
