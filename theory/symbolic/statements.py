"""Facts, derivations and implications, as they are written in Python."""

import ast
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn, Protocol

from theory.language import Problem, Relation, Scope, Span, Statement, Term, show
from theory.language.latex import to_latex
from theory.symbolic.places import here, later, placed

_HOW_TO_JOIN = (
    "write `A.le(B).le(C)` for a chain, `(A <= B) & (C <= D)` for `and`, and `.implies(...)` for `if`"
)


class FactSide(Protocol):
    """An expression, as a side of a fact."""

    term: Term
    scope: Scope | None

    @property
    def args(self) -> tuple["FactSide", ...]: ...

    def _step(self, op: str, other: object, reason: str) -> "Assertion": ...


def refuse_truth() -> NoReturn:
    message = "Python cannot chain, join or test facts: it would drop one of them"
    raise Problem("syntax", message, here(), _HOW_TO_JOIN)


def _is_python_chain(span: Span | None) -> bool:
    with suppress(SyntaxError):
        node = ast.parse(f"({span.text if span else ''})", mode="eval").body
        return isinstance(node, ast.Compare) and len(node.ops) > 1
    return False


def checked_reason(reason: object) -> str:
    """A second fact or side, where the reason stands, would be dropped unseen."""
    if not isinstance(reason, str):
        message = f"expected a reason in words, but found a value of type {type(reason).__name__}"
        raise Problem("syntax", message, here(), _HOW_TO_JOIN)
    return reason


def relate(op: str, left: FactSide, right: FactSide, reason: str = "") -> "Assertion":
    span = here()
    # In `sympy.S(0) != A <= B` SymPy answers the first link itself, and we would see only the second.
    if _is_python_chain(span):
        refuse_truth()
    fact = Relation(op, placed(left.term, span), placed(right.term, span), span, checked_reason(reason))
    return Assertion(Statement(((fact,),)), later(left.scope, right.scope), right)


class Steps:
    """The steps of a derivation. Each relates the last expression to the next, for a reason."""

    def _step(self, op: str, other: object, reason: str) -> "Assertion":
        raise NotImplementedError

    def eq(self, other: object, reason: str = "") -> "Assertion":
        return self._step("=", other, reason)

    def ne(self, other: object, reason: str = "") -> "Assertion":
        return self._step("!=", other, reason)

    def le(self, other: object, reason: str = "") -> "Assertion":
        return self._step("<=", other, reason)

    def lt(self, other: object, reason: str = "") -> "Assertion":
        return self._step("<", other, reason)

    def ge(self, other: object, reason: str = "") -> "Assertion":
        return self._step(">=", other, reason)

    def gt(self, other: object, reason: str = "") -> "Assertion":
        return self._step(">", other, reason)


@dataclass(frozen=True, eq=False, repr=False)
class Assertion(Steps):
    """A raw statement under construction. `last` is the expression from which a chain goes on."""

    statement: Statement
    scope: Scope | None
    last: FactSide | None

    def _joined(self, other: "Assertion", arrow: str = "") -> "Assertion":
        other = assertion(other)
        if other.statement.arrows:
            advice = "`P.implies(Q).implies(R)` states both links, and `(P & Q).implies(R)` has two premises"
            raise Problem("syntax", "an implication cannot stand inside another statement", here(), advice)
        (facts,), parts, arrows = other.statement.parts, self.statement.parts, self.statement.arrows
        parts = (*parts, facts) if arrow else (*parts[:-1], parts[-1] + facts)
        arrows = (*arrows, arrow) if arrow else arrows
        return Assertion(Statement(parts, arrows), later(self.scope, other.scope), other.last)

    def _step(self, op: str, other: object, reason: str) -> "Assertion":
        if self.last is None:
            message = "a chain goes on only from a comparison, and not from an operator with a plain number"
            raise Problem("syntax", message, here(), "write `s.gt(0).gt(t)`, or join facts with `&`")
        return self._joined(self.last._step(op, other, reason))

    def because(self, reason: str) -> "Assertion":
        """Gives the reason to each fact after the last arrow that has none yet."""
        *earlier, last = self.statement.parts
        checked_reason(reason)
        last = tuple(replace(fact, reason=fact.reason or reason) for fact in last)
        return replace(self, statement=replace(self.statement, parts=(*earlier, last)))

    def implies(self, other: "Assertion", reason: str = "") -> "Assertion":
        return self._joined(other, "=>").because(reason)

    def iff(self, other: "Assertion", reason: str = "") -> "Assertion":
        return self._joined(other, "<=>").because(reason)

    def __and__(self, other: "Assertion") -> "Assertion":
        # An implication goes on the right, where it is refused.
        return assertion(other)._joined(self) if self.statement.arrows else self._joined(other)

    def __bool__(self) -> NoReturn:
        refuse_truth()

    def __repr__(self) -> str:
        return show(self.statement)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {to_latex(self.statement)}$"


def assertion(value: object) -> Assertion:
    if isinstance(value, Assertion):
        return value
    advice = 'compare the symbols of the model, as in `X.T * X == I`, `A <= B` or `A.is_("symmetric")`'
    raise Problem(
        "syntax", f"expected a fact, but found a value of type {type(value).__name__}", here(), advice
    )
