"""The functions, constants, distributions and quantifiers of the claim language, under the same names."""

from collections.abc import Callable, Sequence

from theory.language import Problem, Term
from theory.language.operators import Operator
from theory.language.properties import Family
from theory.symbolic.as_written import Conditioned, Expression, Operand, apply, lift
from theory.symbolic.facts import ColumnSpace, Law, independence, quantified
from theory.symbolic.places import here
from theory.symbolic.sizes import size_of
from theory.symbolic.statements import Assertion

# It takes its size from the context, and `I(n)` has one.
I = Expression(Term("identity"))
pi = Expression(Term("pi"))


def zeros(rows: Operand, cols: Operand) -> Expression:
    """A plain 0 takes its shape from the context."""
    return apply("zeros", value=(size_of(lift(rows)), size_of(lift(cols))))


def ones(rows: Operand) -> Expression:
    """The column of ones."""
    return apply("ones", value=(size_of(lift(rows)),))


def block(rows: Sequence[Sequence[Operand]]) -> Expression:
    """`block([[A, B], [C, D]])`."""
    if not isinstance(rows, Sequence) or not rows or not all(isinstance(r, Sequence) and r for r in rows):
        raise Problem("syntax", "a block matrix is a list of rows", here(), "write `block([[A, B], [C, D]])`")
    if len({len(row) for row in rows}) > 1:
        return vstack(*(hstack(*row) for row in rows))
    cells = [cell for row in rows for cell in row]
    return lift(cells[0]) if len(cells) == 1 else apply("block", *cells, value=(len(rows), len(rows[0])))


def hstack(*blocks: Operand) -> Expression:
    """Blocks side by side: `[A, B]`."""
    return block([blocks])


def vstack(*blocks: Operand) -> Expression:
    """Blocks one above the other: `[A; B]`."""
    return block([[cell] for cell in blocks])


def _cut_at_bar(operands: Sequence[Operand | Conditioned]) -> tuple[list[object], list[object]]:
    """Python hands us `Cov(u, w | v, z)` as three arguments, of which the second holds the bar."""
    for place, operand in enumerate(operands):
        if isinstance(operand, Conditioned):
            return [*operands[:place], operand.subject], [*operand.conditions, *operands[place + 1 :]]
    return list(operands), []


def function(record: Operator) -> Callable[..., Expression]:
    """The Python function for one of the language's."""

    def call(*operands: Operand | Conditioned) -> Expression:
        subjects, conditions = _cut_at_bar(operands) if record.is_moment else (list(operands), [])
        if not record.accepts(len(subjects)):
            raise TypeError(f"{record.name}() takes {record.arity}, but was given {len(subjects)}")
        value = apply(record.name, *subjects)
        return apply("given", value, *conditions) if conditions else value

    call.__name__ = call.__qualname__ = record.name
    call.__doc__ = record.summary
    return call


def law_of(family: Family) -> Callable[..., Law]:
    """The Python function for one of the language's families."""

    def call(*parameters: Operand) -> Law:
        if not family.fewest <= len(parameters) <= len(family.parameters):
            raise TypeError(f"{family.name}() takes: {', '.join(family.parameters)}")
        return Law(family.name, tuple(map(lift, parameters)))

    call.__name__ = call.__qualname__ = family.name
    call.__doc__ = f"A distribution for `follows`, with its {', '.join(family.parameters)}."
    return call


def independent(*operands: Operand) -> Assertion:
    """They are mutually independent."""
    if len(operands) < 2:
        raise TypeError(f"independent() takes 2 or more arguments, but was given {len(operands)}")
    return independence([lift(operand) for operand in operands])


def col(matrix: Operand) -> ColumnSpace:
    """A column space: `A.in_(col(B))`, `col(A) == col(B)`."""
    return ColumnSpace(lift(matrix))


def _bound(arguments: Sequence[object]) -> list[Expression]:
    """All the arguments of a quantifier but the last."""
    names = arguments[:-1]
    if len(names) == 1 and isinstance(names[0], tuple | list):
        names = names[0]
    bound = [name for name in names if isinstance(name, Expression) and name.term.op == "name"]
    if not bound or len(bound) < len(names):
        message = "a quantifier takes declared names, and then one statement"
        raise Problem("syntax", message, here(), "write `for_all(x, y, A * x == y)`")
    return bound


def for_all(*names_then_statement: object) -> Assertion:
    """`for_all(beta, E(A * Y) == beta)`."""
    return quantified("all", _bound(names_then_statement), names_then_statement[-1])


def for_some(*names_then_statement: object) -> Assertion:
    """`for_some(B, V * X == X * B)`."""
    return quantified("some", _bound(names_then_statement), names_then_statement[-1])
