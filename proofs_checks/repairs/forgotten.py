"""The hypotheses that people forget: raw facts about a claim's own matrices, each with a cost.

The costs are on the scale of those of edits. A weak and usual hypothesis costs less than a strong one.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

from proofs_checks.algebra.relevance import bearing
from proofs_checks.repairs.variants import facts_of, nullable, spreads
from theory.language import Claim, Fact, Property, Relation, Term, Variable, terms_of
from theory.language.binders import free_names
from theory.language.builders import IDENTITY, applied, factors, named, number, product, toggled, untyped
from theory.language.evident import is_declared
from theory.language.facts import Inclusion
from theory.language.randomness import random_names

Guess = tuple[float, tuple[Fact, ...]]
MOST_MATRICES = 10

_OF_SCALAR = {"nonzero": 2.0, "nonnegative": 2.02, "positive": 2.04}
_OF_ANY = {"nonzero": 2.0}
_OF_OBLONG = {"full column rank": 2.05, "full row rank": 2.06, "orthonormal columns": 2.5}
_OF_SQUARE = {
    "symmetric": 2.02,
    "invertible": 2.05,
    "positive semidefinite": 2.2,
    "positive definite": 2.25,
    "orthogonal": 2.7,
    "idempotent": 2.72,
    "diagonal": 2.74,
    "projector": 2.76,
}
OF_PART, OF_PART_OF_PAIR = 0.1, 0.12  # the further cost of a fact about more than a variable
OF_BOTH = 0.5  # and of one property of two variables
LARGEST_PART, LONGEST_PART, MOST_SIZES = 6, 3, 6  # in symbols, and in factors


def _properties(term: Term) -> dict[str, float]:
    if term.shape.is_scalar:
        return _OF_SCALAR
    if term.shape.is_square:
        return _OF_ANY | _OF_SQUARE
    return _OF_ANY | ({} if 1 in (size.constant for size in term.shape) else _OF_OBLONG)


def _equal(left: list[Term], right: list[Term]) -> tuple[Fact]:
    return (Relation("=", product(left), product(right)),)


def _of_one(term: Term) -> Iterator[Guess]:
    """Of a variable: what goes beyond a property."""
    A = untyped(term)
    if term.shape.is_scalar:
        yield from ((2.3, (Relation(op, A, number(1)),)) for op in ("<=", ">="))
        yield 2.85, (Relation("=", A, number(1)),)
    elif term.shape.is_square:
        yield 2.15, _equal([A, toggled("transpose", A)], [toggled("transpose", A), A])
        yield from ((2.78, (Relation(op, A, IDENTITY),)) for op in ("<=", ">="))
        yield 2.8, (Relation(">", applied("det", A), number(0)),)
    elif term.shape.cols.constant != 1:
        yield 2.52, _equal([A, toggled("transpose", A)], [IDENTITY])


def _declared(claim: Claim, term: Term, rank: str) -> bool:
    return is_declared(term, f"full {rank} rank", claim.scope)


def _of_two(claim: Claim, first: Term, second: Term) -> Iterator[Guess]:
    """That one lies in the range of the other, that they are orthogonal, ordered, or unbiased weights.

    A product is not said to vanish where a factor of full rank would make the other one zero.
    """
    A, B = untyped(first), untyped(second)
    if first.shape.is_scalar or second.shape.is_scalar:
        return
    if first.shape.rows == second.shape.rows:
        if first.shape.cols.constant != 1:
            yield 2.2 if second.op == "ones" else 2.3, _equal([A, applied("pinv", A), B], [B])
        if not (_declared(claim, first, "row") or _declared(claim, second, "row")):
            yield 2.4, _equal([toggled("transpose", A), B], [number(0)])
    if first.shape.cols == second.shape.rows:
        if not (_declared(claim, first, "column") or _declared(claim, second, "row")):
            yield 2.39 if first.shape.is_square else 2.42, _equal([A, B], [number(0)])
        if first.shape.rows == second.shape.cols and not first.shape.is_square and claim.scope.random:
            yield 2.26, _equal([A, B], [IDENTITY])
        if first.shape.cols.constant != 1:
            yield 2.32, _equal([applied("pinv", A), A, B], [B])
    if first.shape == second.shape and first.shape.is_square:
        yield 2.55, (Relation("<=", A, B),)


def _of_entries(claim: Claim, variables: list[Variable]) -> Iterator[Guess]:
    """Where entries are written: that indices differ, weights are positive, data centred, or ones fitted."""
    if not any(term.op == "select" for term in claim.terms):
        return
    free = free_names(terms_of(facts_of(claim)))
    indices = [variable for variable in variables if variable.index_of and variable.name in free]
    for i, j in combinations(indices, 2):
        if i.index_of is j.index_of:
            yield 1.9, (Relation("!=", named(i.name), named(j.name)),)
            yield 2.6, (Relation("=", named(i.name), named(j.name)),)
    for variable in variables[:MOST_MATRICES]:
        (rows, cols), A = variable.shape, named(variable.name)
        ones = Term("ones", value=(rows,))
        if variable.random or variable.shape.is_square:
            continue
        if cols.constant == 1:
            yield 2.1, (Relation(">=", applied("diag", A), number(0)),)
            yield 2.12, (Relation(">", applied("diag", A), number(0)),)
            yield 2.3, _equal([toggled("transpose", ones), A], [number(0)])
            yield 2.35, _equal([toggled("transpose", ones), A], [number(1)])
        elif rows.constant != 1:
            yield 2.2, (Inclusion(ones, A),)


def _of_spaces(claim: Claim, variables: list[Term]) -> Iterator[Guess]:
    """Where a generalised inverse is written, one matrix may have to lie in the span of another."""
    if any(term.op == "ginv" for term in claim.terms):
        for a, b in permutations(variables, 2):
            A, B = untyped(a), untyped(b)
            if b.shape.cols.constant != 1 and a.shape.rows == b.shape.rows:
                yield 1.95, (Inclusion(A, B),)
            if b.shape.rows.constant != 1 and a.shape.rows == b.shape.cols and not b.shape.is_square:
                yield 1.95, (Inclusion(A, toggled("transpose", B)),)


def _guesses(claim: Claim) -> Iterator[Guess]:
    facts = facts_of(claim)
    yield from _of_entries(claim, bearing(claim, facts))
    variables = [variable.term for variable in bearing(claim, facts) if not variable.index_of][:MOST_MATRICES]
    variables = [term for term in variables if term.value not in claim.scope.random]
    parts = [
        term
        for term in claim.terms
        if term.op in ("ref", "block", "ones", "add", "mul")
        and len(factors(untyped(term))) <= LONGEST_PART
        and untyped(term).nodes <= LARGEST_PART
        and not term.shape.is_scalar
        and not random_names(term, claim.scope)
    ]
    parts = sorted(parts, key=lambda term: untyped(term).nodes)[:MOST_MATRICES]
    for term in (*variables, *parts):
        for name, cost in _properties(term).items():
            if term.op == "var":
                yield cost, (Property(untyped(term), name),)
            elif cost < 2.5 and term.op != "ones":
                yield cost + OF_PART, (Property(untyped(term), name),)
    yield from _of_spaces(claim, variables)
    yield from ((2.44, _equal([untyped(x)], [number(0)])) for x in nullable(claim) if x in variables)
    for term in variables:
        if term.value in spreads(claim) and term.shape.is_square and not term.shape.is_scalar:
            yield 2.68, _equal([untyped(term)], [IDENTITY])
        yield from _of_one(term)
    for a, b in permutations([*variables, *(term for term in parts if term.op == "ones")], 2):
        yield from _of_two(claim, a, b)
    squares = [x for x in (*variables, *parts) if x.shape.is_square and not x.shape.is_scalar]
    for a, b in combinations([x for x in squares if x.op != "add"], 2):
        if a.shape == b.shape:
            A, B = untyped(a), untyped(b)
            yield 2.1 + sum(OF_PART_OF_PAIR for x in (a, b) if x.op != "var"), _equal([A, B], [B, A])
    for m, n in combinations(claim.sizes[:MOST_SIZES], 2):
        yield from ((2.28, (Relation(op, named(m), named(n)),)) for op in ("<=", ">="))
        yield 2.45, (Relation("=", named(m), named(n)),)
    for a, b in combinations(variables, 2):
        for name, cost in _properties(a).items():
            if name in _properties(b) and cost < 2.3:
                yield cost + OF_BOTH, (Property(untyped(a), name), Property(untyped(b), name))
        if not a.shape.is_square and not b.shape.is_square:
            for x, y in permutations((a, b)):
                if x.shape.cols == y.shape.rows and y.shape.cols.constant != 1:
                    ranks = Property(untyped(x), "full column rank"), Property(untyped(y), "full row rank")
                    yield 2.5, ranks


def guesses(claim: Claim) -> list[Guess]:
    """The likeliest first."""
    return sorted(_guesses(claim), key=lambda guess: guess[0]) if claim.statement else []
