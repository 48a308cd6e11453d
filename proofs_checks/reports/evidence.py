"""An instance as a reader wants it: the values that matter, and why a fact fails there."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from proofs_checks.instances import Instance, Undefined, evaluate
from proofs_checks.instances import matrices as mx
from proofs_checks.instances.enclosures import is_zero, midpoint, precisely
from proofs_checks.instances.matrices import Matrix
from theory.language import Claim, Fact, Property, Relation, Scope, Term, subterms, terms_of

Value = tuple[Term, Matrix]
_LONGEST = 24  # characters of an exact number that is derived; a longer one is rounded


@dataclass(frozen=True)
class Evidence:
    """`given` are the declared names, `found` what follows from them, and `reason` ends the sentence."""

    sizes: dict[str, int]
    given: tuple[Value, ...]
    found: tuple[Value, ...] = ()
    reason: str = ""


def rounded(number: fmpq, digits: int = 6) -> str:
    from decimal import Context

    return f"{Context(prec=digits).divide(int(number.p), int(number.q)):g}"


def cells(matrix: Matrix, digits: int = 6) -> tuple[list[list[str]], bool]:
    """The entries as text, and whether they are exact."""
    if mx.is_exact(matrix):
        rows = [list(map(str, row)) for row in matrix.tolist()]
        if all(len(text) <= _LONGEST for row in rows for text in row):
            return rows, True
        return [[rounded(x, digits) for x in row] for row in matrix.tolist()], False
    with precisely():
        entries = zip(matrix.tolist(), midpoint(matrix).tolist(), strict=True)
        return [
            ["0" if ball.contains(0) else rounded(x, digits) for ball, x in zip(*pair, strict=True)]
            for pair in entries
        ], False


def _number(matrix: Matrix) -> str:
    rows, exact = cells(matrix)
    return "about " * (not exact) + rows[0][0]


def _names(terms: Iterable[Term]) -> set[str]:
    return {term.value for term in subterms(terms) if term.op == "var"}


def given(claim: Claim, instance: Instance, also: Iterable[Fact] = ()) -> tuple[Value, ...]:
    """The names that the claim uses, and those that a hypothesis or a law ties to them."""
    scope = claim.scope
    used = _names([*claim.terms, *terms_of(also)])
    ties = [_names(fact.terms) for fact in scope.assumptions]
    ties += [_names(filter(None, (v.term, v.mean, v.cov))) for v in scope.variables if v.random]
    while more := [tie for tie in ties if tie & used and not tie <= used]:
        used.update(*more)
    used &= instance.values.keys()
    return tuple((v.term, instance.values[v.name]) for v in scope.variables if v.name in used)


def difference(larger: Term, smaller: Term) -> Term:
    if smaller.op == "zeros":
        return larger
    negated = Term("neg", (smaller,), shape=smaller.shape)
    return negated if larger.op == "zeros" else Term("add", (larger, negated), shape=larger.shape)


def ordered(fact: Relation) -> tuple[Term, Term]:
    """The side that is said to be larger, then the other."""
    return (fact.right, fact.left) if fact.op in ("<", "<=") else (fact.left, fact.right)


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
    if not mx.is_exact(matrix):
        return "has an eigenvalue that is not positive"
    if (v := _negative_direction(matrix)) is None:
        return "is zero" if mx.is_zero(matrix) else "is singular"
    entries = ", ".join(row[0] for row in cells(v)[0])
    return f"has the quadratic form {_number(v.transpose() * matrix * v)} at ({entries})"


def _unequal(left: Matrix, right: Matrix) -> str:
    gap = left - right
    rows, cols = mx.shape(gap)
    i, j = next((i, j) for i in range(rows) for j in range(cols) if gap[i, j] < 0 or gap[i, j] > 0)
    where = (
        ""
        if rows == cols == 1
        else f" in entry {i + j + 1}"
        if min(rows, cols) == 1
        else f" in entry ({i + 1}, {j + 1})"
    )
    hidden = cells(left)[0][i][j] == cells(right)[0][i][j] or not mx.is_exact(gap)
    return f"so the sides differ{where}" + f" by {_number(mx.scalar(abs(gap[i, j])))}" * hidden


def _property(fact: Property, instance: Instance, scope: Scope) -> tuple[list[Value], str]:
    term, name = fact.term, fact.name
    value = evaluate(term, instance, scope)
    if name.startswith("positive") or name == "nonnegative":
        return [(term, value)], _not_definite(value)
    if (name == "invertible" or name.startswith("full")) and mx.is_exact(value):
        return [(term, value)], f"has rank {value.rank()}"
    if name == "projector" and (reason := _asymmetry(value)):
        return [(term, value)], reason
    if name in ("idempotent", "projector"):
        return [(term, value), (Term("power", (term,), 2), value * value)], "so it is not its own square"
    if name.startswith("ortho"):
        gram = Term("mul", (Term("transpose", (term,)), term))
        return [(term, value), (gram, value.transpose() * value)], "is not the identity"
    return [(term, value)], "is zero" if name == "nonzero" else f"is not {name}"


def _relation(fact: Relation, instance: Instance, scope: Scope) -> tuple[list[Value], str]:
    sides = [(term, evaluate(term, instance, scope)) for term in fact.terms]
    if fact.op == "!=":
        return sides, "so the sides are equal"
    if fact.op == "=":
        return sides, _unequal(sides[0][1], sides[1][1])
    larger, smaller = ordered(fact)
    gap = evaluate(larger, instance, scope) - evaluate(smaller, instance, scope)
    if mx.shape(gap) != (1, 1):
        return [(difference(larger, smaller), gap)], _not_definite(gap)
    if not gap[0, 0] < 0:
        return sides, "so the sides are equal"
    return sides, f"so the left side is {'larger' if fact.op[0] == '<' else 'smaller'} by {_number(-gap)}"


def refutation(claim: Claim, instance: Instance, failed: Fact | None) -> Evidence:
    """A counterexample, and what goes wrong at it."""
    found: list[Value] = []
    reason = ""
    with suppress(Undefined, StopIteration), precisely():
        if isinstance(failed, Property):
            found, reason = _property(failed, instance, claim.scope)
        elif failed:
            found, reason = _relation(failed, instance, claim.scope)
    shown = tuple((term, value) for term, value in found if term.op not in ("number", "zeros"))
    return Evidence(instance.sizes, given(claim, instance), shown, reason)
