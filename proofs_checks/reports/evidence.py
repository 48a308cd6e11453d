"""An instance as a reader wants it: the values that matter, and why a fact fails there.

A name that is only bound gets no value. For a `for all`, a few tries look for values at which it fails, which
may differ from those in JSON. A large matrix is only in the JSON.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context
from typing import assert_never

from flint import fmpq, fmpq_mat

from proofs_checks.engine.results import Result
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import is_zero, midpoint, precisely
from proofs_checks.exact.matrices import Matrix
from proofs_checks.lessons.contents import Example, Value
from proofs_checks.lessons.examples import sides_of, work_out_failure
from theory.language import Distribution, Fact, Inclusion, Independence, Property, Quantified, Relation, Term
from theory.language.binders import bound_name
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

    def only_given(self) -> "Evidence":
        """The values of the `let` names, and nothing that is worked out from them."""
        return Evidence(self.sizes, tuple(value for value in self.given if value.term.op == "var"))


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
    """As `cells`. A declared name or a choice is never rounded, since the reader may want to try it."""
    return cells(value.matrix, value.term.op in ("var", "ginv"))


def _number(matrix: Matrix) -> str:
    rows, exact = cells(matrix)
    return rows[0][0] if exact else f"about {rows[0][0]}"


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
    return "so the sides differ" + (entry if rows * cols > 1 else "") + amount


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


def _inclusion(fact: Inclusion, left: Matrix, right: Matrix) -> tuple[list[Value], str]:
    which = "the first" if left.ncols() == 1 else "some column of the first"
    return [Value(fact.left, left), Value(fact.right, right)], f"so {which} is outside the span of the second"


def _differ(left: Matrix, right: Matrix) -> bool:
    return is_zero(left - right) is False


def _distribution(fact: Distribution, sides: list[Value]) -> tuple[list[Value], str]:
    if fact.family not in ("N", "chi2"):
        return sides, f"so it does not have this {fact.family} distribution"
    mean, cov, first, *rest = (side.matrix for side in sides)
    if fact.family == "N" and _differ(mean, first):
        return [sides[0], sides[2]], "so the mean is another"
    if fact.family == "N" and _differ(cov, rest[0]):
        return [sides[1], sides[3]], "so the covariance is another"
    if fact.family == "chi2":
        noncentrality = rest[0] if rest else first * 0
        for side, name, wanted in zip(
            sides, ("mean", "variance"), (first + noncentrality, first * 2 + noncentrality * 4), strict=False
        ):
            if _differ(side.matrix, wanted):
                return [side], f"so it lacks the {name} {_number(wanted)} of this chi-squared"
    return sides[:2], "so two moments are right, but the distribution is another"


def _independence(covariances: list[Value]) -> tuple[list[Value], str]:
    for covariance in covariances:
        if is_zero(covariance.matrix) is False:
            return [covariance], "so they are correlated"
    return (
        covariances,
        "so they are uncorrelated; their dependence does not show in these moments"
        if covariances
        else "so they are dependent",
    )


def _quantified(fact: Quantified) -> tuple[list[Value], str]:
    names = ", ".join(map(bound_name, fact.bound))
    return [], f"it fails for {'some' if fact.quantifier == 'all' else 'every'} {names}"


def _why_not(fact: Fact, sides: list[Value]) -> tuple[list[Value], str]:
    """The values that show a fact to be false, and the words that follow them."""
    match fact:
        case Property():
            return _property(fact, sides[0].matrix)
        case Relation():
            return _relation(fact, sides[0].matrix, sides[1].matrix)
        case Inclusion():
            return _inclusion(fact, sides[0].matrix, sides[1].matrix)
        case Distribution():
            return _distribution(fact, sides)
        case Independence():
            return _independence(sides)
        case Quantified():
            return _quantified(fact)
        case _:
            assert_never(fact)


def _written(values: Iterable[Value]) -> tuple[Value, ...]:
    """Without those that would read `0 = 0`."""
    return tuple(value for value in values if value.term.op not in ("number", "zeros"))


def holding(example: Example) -> Evidence:
    """An instance at which a claim holds, with each side worked out."""
    given = (*example.variables, *example.definitions)
    named = {value.term for value in given}
    found = _written(
        value for value in (*example.biases, *example.sides, *example.gaps) if value.term not in named
    )
    return Evidence(example.sizes, given, found)


def failing(example: Example) -> Evidence:
    """An instance at which the one fact of the example is false, and why it is."""
    (fact,), known = example.facts, {value.term: value.matrix for value in example.sides}
    if not known.keys() >= set(sides_of(fact)):
        return Evidence(example.sizes, (*example.variables, *example.definitions))
    with precisely():
        found, reason = _why_not(fact, [Value(term, known[term]) for term in sides_of(fact)])
    if example.dependence:
        found, reason = (
            [*found, example.dependence],
            "so they are uncorrelated, but functions of them are not",
        )
    sides = {value.term for value in found}
    given = (*example.variables, *(value for value in example.definitions if value.term not in sides))
    return Evidence(example.sizes, given, _written(found), reason)


def counterexample(result: Result) -> Example | None:
    """The counterexample of a refuted claim, worked out for the fact that it breaks."""
    statement = result.claim.statement
    if not (result.counterexample and result.failed and statement):
        return None
    return work_out_failure(result.claim, result.counterexample, result.failed, statement.facts)
