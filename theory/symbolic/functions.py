"""The functions and constants of the claim language, under the same names."""

from collections.abc import Callable, Sequence

from theory.language import Problem, Term
from theory.language.operators import Operator
from theory.symbolic.expressions import Conditioned, Expression, Operand, apply, lift, size_of
from theory.symbolic.places import here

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
