"""An instance as a reader wants it: the values that matter, and why a fact fails there."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context

from flint import fmpq, fmpq_mat

from proofs_checks.engine.results import Result
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import is_zero, midpoint, precisely
from proofs_checks.exact.matrices import Matrix
from proofs_checks.lessons.contents import Example, Value
from proofs_checks.lessons.examples import work_out
from theory.language import Property, Relation, Term
from theory.language.builders import gap

MOST_SHOWN = 10  # rows or columns of a matrix; amsmath sets no more columns
_LONGEST = 16  # characters of an exact number that is derived; a longer one is rounded


@dataclass(frozen=True)
class Evidence:
    """`given` are the declared names, `found` what follows from them, and `reason` ends the sentence."""

    sizes: tuple[tuple[str, int], ...]
    given: tuple[Value, ...]
    found: tuple[Value, ...] = ()
    reason: str = ""


def _rounded(number: fmpq) -> str:
    return f"{Context(prec=6).divide(int(number.p), int(number.q)):g}"


def cells(matrix: Matrix, in_full: bool = False) -> tuple[list[list[str]], bool]:
    """The entries as text, and whether they are exact. Long rationals are rounded, unless `in_full`."""
    if mx.is_exact(matrix):
        rows = [list(map(str, row)) for row in matrix.tolist()]
        if in_full or all(len(text) <= _LONGEST for row in rows for text in row):
            return rows, True
        return [list(map(_rounded, row)) for row in matrix.tolist()], False
    with precisely():
        pairs = zip(matrix.tolist(), midpoint(matrix).tolist(), strict=True)
        return [
            ["0" if ball.contains(0) else _rounded(x) for ball, x in zip(*pair, strict=True)]
            for pair in pairs
        ], False


def entries(value: Value) -> tuple[list[list[str]], bool]:
    """As `cells`. A declared name is never rounded, since the reader may want to try it."""
    return cells(value.matrix, value.term.op == "var")


def _number(matrix: Matrix) -> str:
    rows, exact = cells(matrix)
    return "about " * (not exact) + rows[0][0]


def _negative_direction(matrix: Matrix) -> Matrix | None:
    """A vector of whole numbers with v' M v < 0, by eliminating one row at a time."""
    size = matrix.nrows()
    basis = [mx.part(mx.eye(size), range(size), [i]) for i in range(size)]

    def form(u: Matrix, v: Matrix) -> fmpq:
        return (u.transpose() * matrix * v)[0, 0]

    while basis:
        v = basis.pop(0)
        if (pivot := form(v, v)) > 0:
            basis = [u - v * (form(u, v) / pivot) for u in basis]
            continue
        if pivot == 0:
            if (u := next((u for u in basis if form(u, v) != 0), None)) is None:
                continue
            v = u - v * ((abs(form(u, u)) + 1) / form(u, v))
        return fmpq_mat(v.numer_denom()[0])
    return None


def _asymmetry(matrix: Matrix) -> str:
    return "is not symmetric" if is_zero(matrix - matrix.transpose()) is False else ""


def _not_definite(matrix: Matrix) -> str:
    """Why a matrix is not positive semidefinite or, if it is, not definite."""
    size = matrix.nrows()
    if reason := _asymmetry(matrix):
        return reason
    for i in range(size):
        if matrix[i, i] < 0:
            return "is negative" if size == 1 else f"has {_number(mx.scalar(matrix[i, i]))} on its diagonal"
    if (determinant := matrix.det()) < 0:
        return f"has determinant {_number(mx.scalar(determinant))}"
    if not mx.is_exact(matrix) or size > MOST_SHOWN:
        return "has an eigenvalue that is not positive"
    if (v := _negative_direction(matrix)) is None:
        return "is zero" if mx.is_zero(matrix) else "is singular"
    point = ", ".join(row[0] for row in cells(v)[0])
    return f"has the quadratic form {_number(v.transpose() * matrix * v)} at ({point})"


def _unequal(left: Matrix, right: Matrix) -> str:
    error = left - right
    rows, cols = mx.shape(error)
    places = ((i, j) for i in range(rows) for j in range(cols) if error[i, j] < 0 or error[i, j] > 0)
    i, j = next(places, (0, 0))
    entry = f" in entry ({i + 1}, {j + 1})" if min(rows, cols) > 1 else f" in entry {i + j + 1}"
    plain = cells(left)[1] and cells(right)[1]
    amount = "" if plain else f" by {_number(mx.scalar(abs(error[i, j])))}"
    return "so the sides differ" + entry * (rows * cols > 1) + amount


def _property(fact: Property, value: Matrix) -> tuple[list[Value], str]:
    term, name = fact.term, fact.name
    shown = [Value(term, value)]
    if name.startswith("positive") or name == "nonnegative":
        return shown, _not_definite(value)
    if (name == "invertible" or name.startswith("full")) and mx.is_exact(value):
        return shown, f"has rank {value.rank()}"
    if name == "projector" and (reason := _asymmetry(value)):
        return shown, reason
    if name in ("idempotent", "projector"):
        return [*shown, Value(Term("power", (term,), 2), value * value)], "so it is not its own square"
    if name.startswith("ortho"):
        gram = Term("mul", (Term("transpose", (term,)), term))
        return [*shown, Value(gram, value.transpose() * value)], "is not the identity"
    return shown, "is zero" if name == "nonzero" else f"is not {name}"


def _relation(fact: Relation, left: Matrix, right: Matrix) -> tuple[list[Value], str]:
    sides = [Value(fact.left, left), Value(fact.right, right)]
    if fact.op == "=":
        return sides, _unequal(left, right)
    margin = right - left if fact.op[0] == "<" else left - right
    if fact.op != "!=" and mx.shape(margin) != (1, 1):
        return [Value(gap(fact), margin)], _not_definite(margin)
    if not margin[0, 0] < 0:
        return sides, "so the sides are equal"
    return sides, f"so the left side is {'larger' if fact.op[0] == '<' else 'smaller'} by {_number(-margin)}"


def _written(values: Iterable[Value]) -> tuple[Value, ...]:
    """Without those that would read `0 = 0`."""
    return tuple(value for value in values if value.term.op not in ("number", "zeros"))


def holding(example: Example) -> Evidence:
    """An instance at which a claim holds, with each side worked out."""
    given = (*example.variables, *example.definitions)
    named = {value.term for value in given}
    found = _written(value for value in (*example.sides, *example.gaps) if value.term not in named)
    return Evidence(example.sizes, given, found)


def failing(example: Example) -> Evidence:
    """An instance at which the one fact of the example is false, and why it is."""
    (fact,), known = example.facts, {value.term: value.matrix for value in example.sides}
    if not known.keys() >= set(fact.terms):
        return Evidence(example.sizes, example.variables)
    with precisely():
        if isinstance(fact, Property):
            found, reason = _property(fact, known[fact.term])
        else:
            found, reason = _relation(fact, known[fact.left], known[fact.right])
    return Evidence(example.sizes, example.variables, _written(found), reason)


def counterexample(result: Result) -> Example | None:
    """The counterexample of a refuted claim, worked out for the fact that it breaks."""
    statement = result.claim.statement
    if not (result.counterexample and result.failed and statement):
        return None
    return work_out(result.claim, result.counterexample, [result.failed], statement.facts)
