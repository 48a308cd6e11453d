"""What narrows a claim without saying so: written sizes, covariances, and what the hypotheses force.

Nothing that one line states outright is reported, such as n >= p for a matrix of full column rank.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, combinations, islice, permutations, product

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.pool import Pool
from proofs_checks.exact.sizing import Sizes
from theory.language import (
    ONE,
    Claim,
    Fact,
    Property,
    Relation,
    Scope,
    Size,
    Statement,
    Term,
    Variable,
    parse_statement,
    show,
    subterms,
    type_fact,
)
from theory.language.evident import is_semidefinite, rank_bounds, stated_bounds
from theory.language.existence import existence
from theory.language.operators import MOMENTS
from theory.language.properties import PROPERTIES, SEMIDEFINITE
from theory.language.scope import Correlation

SEARCH_WORK = 25_000  # for an instance that escapes one suspected narrowing
LONG_SEARCH_WORK = 150_000
_GRID = (1, 2, 3, 4)  # the sizes that are compared
_MOST_NAMES = 4  # of sizes, for the whole grid; more are compared two at a time, by search alone
_SIZES_TRIED, _DRAWS = 4, 6  # before that search
_FEWEST_INSTANCES = 5  # a search that meets fewer shows nothing
_REMEMBERED = 256
_SEARCHED = "since no other instance of the hypotheses was found"


@dataclass(frozen=True)
class Narrowing:
    """The claim says nothing where `fact` fails. It is in the claim language."""

    fact: str
    reason: str

    def __str__(self) -> str:
        return f"{self.fact}, {self.reason}"


def _at_least_one(size: Size) -> str:
    above = Size(tuple(term for term in size.terms if term[1] > 0 and term[0]))
    below = above - size
    if (below + ONE).surely_positive and below.terms:
        return f"{above} > {below}"
    return f"{above} >= {below + ONE}"


def _follows(size: Size, known: Iterable[Size]) -> bool:
    return size.surely_positive or any((size - other + ONE).surely_positive for other in known)


def _stated(scope: Scope, facts: Iterable[Fact]) -> list[Size]:
    """What is said outright to be at least 1."""
    declared = [size for one in scope.variables for size in one.bounds if size not in one.shape]
    return declared + [size for fact in facts for size in stated_bounds(fact)]


def _written_sizes(claim: Claim, known: list[Size]) -> Iterator[Narrowing]:
    for term in (*subterms(claim.scope.granted), *claim.terms):
        if term.op == "var" or (term.op in ("identity", "zeros", "ones") and term.value):
            for size in term.shape:
                if not _follows(size, known):
                    known.append(size)
                    yield Narrowing(_at_least_one(size), f"since {size} is written as a size")


def _escapes(scope: Scope, fact: Fact, work: int = SEARCH_WORK) -> bool:
    """Whether an instance may meet the hypotheses and not the fact: one is found, or too few of any kind."""
    statement = Statement(((fact,),))
    pool = Pool(Claim("", scope, None, statement), statement.links[0])
    return pool.counterexample(work) is not None or len(pool.seen) < _FEWEST_INSTANCES


def _covariances(scope: Scope) -> Iterator[Narrowing]:
    for variable in scope.variables:
        if variable.cov is None or is_semidefinite(variable.cov, scope):
            continue
        fact = Property(variable.cov, SEMIDEFINITE)
        if _holds_no_moment(variable.cov):
            fixed = tuple(replace(one, mean=None, cov=None) for one in scope.variables)
            assumed = tuple(one for one in scope.assumptions if all(map(_holds_no_moment, one.terms)))
            if not _escapes(replace(scope, variables=fixed, assumptions=assumed, correlations=()), fact):
                continue
        text = show(variable.cov)
        said = f"{text} >= 0" if variable.cov.shape.is_scalar else f"{text} is symmetric and {text} >= 0"
        yield Narrowing(said, f"since that is the covariance of {variable.name}")


def _identities(scope: Scope) -> Iterator[Narrowing]:
    """`orthogonal, projector` is not an orthogonal projector."""
    for variable in scope.variables:
        said = set(variable.properties)
        if said & {"idempotent", "projector"} and said & {"orthogonal", "invertible", "positive definite"}:
            yield Narrowing(f"{variable.name} = I", "since it is both idempotent and invertible")


def _settled_moments(scope: Scope, facts: Iterable[Fact]) -> Iterator[Narrowing]:
    """`Var[e] = Omega` does not give e another law: it leaves Omega no choice."""
    for fact in facts:
        if fact.kind != "zero":
            continue
        for moment, other in permutations(fact.terms, 2):
            names = {term.value for term in subterms([moment]) if term.op == "var"}
            subject = next((one for one in scope.variables if names == {one.name} and one.random), None)
            if subject and moment.op in MOMENTS and other.op == "var" and other not in subterms(subject.law):
                yield Narrowing(show(fact), f"which the declared law of {subject.name} settles")


def _holds_no_moment(term: Term) -> bool:
    return MOMENTS.isdisjoint(part.op for part in subterms([term]))


def _is_plain(variable: Variable) -> bool:
    traits = [PROPERTIES[said] for said in variable.properties]
    agree = len(traits) < 2 or all(trait.of_identity for trait in traits)
    return agree and not variable.restricts and len(variable.bounds) < 2


def _comparisons(names: Sequence[str]) -> Iterator[tuple[str, tuple[Size, ...]]]:
    """Each with what it says is at least 1. One that implies another stands before it."""
    sizes = [Size.of(name) for name in names]
    for size in sizes:
        for number in map(Size.of, _GRID[:-1]):
            yield f"{size} = {number}", (size - number + ONE, number - size + ONE)
    for left, right in combinations(sizes, 2):
        yield f"{left} = {right}", (left - right + ONE, right - left + ONE)
    for left, right in permutations(sizes, 2):
        yield f"{left} > {right}", (left - right,)
        yield f"{left} >= {right}", (left - right + ONE,)
    # One size above 3 may push the others past what a search can reach.
    tops = _GRID[:-1] if len(sizes) == 1 else _GRID[:-2]
    for size in sizes:
        for number in map(Size.of, tops):
            yield f"{size} <= {number}", (number - size + ONE,)
        for number in map(Size.of, reversed(_GRID[:-1])):
            yield f"{size} > {number}", (size - number,)


def _meets(sizes: Sizes, bounds: Iterable[Size]) -> bool:
    return all(bound.at(sizes) >= 1 for bound in bounds)


class _Hypotheses:
    """Those of a scope, with the instances that have been found of them."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.pool = scope, Pool(Claim("", scope, None, Statement(((),))))
        self.points = list(islice(self.pool.generic(), 1))
        self.facts = [*scope.hypotheses, *existence(scope.granted, granting=True)]

    def _is_escaped(self, text: str, work: int = SEARCH_WORK) -> bool:
        scope = self.scope.sizing(self.pool.sizing.names)
        (fact,) = parse_statement(text, scope.names).facts
        return _escapes(scope, type_fact(fact, scope), work)

    def _grid(self, bounds: list[Size]) -> list[Sizes]:
        """The small sizes that the conditions on sizes allow, the least first."""
        sizing, names = self.pool.sizing, self.pool.sizing.names
        if len(names) <= _MOST_NAMES:
            grid = [dict(zip(names, values, strict=True)) for values in product(_GRID, repeat=len(names))]
        else:
            plans = ([_GRID[-1] if name == large else 1 for name in names] for large in ("", *names))
            grid = list(filter(None, map(sizing.fit, plans)))
        allowed = (
            sizes
            for sizes in grid
            if _meets(sizes, bounds) and all(rule.test(sizes) for rule in sizing.rules)
        )
        return sorted(allowed, key=lambda sizes: sum(sizes.values()))

    def _has_instance_outside(self, bounds: Sequence[Size], candidates: list[Sizes]) -> bool:
        least = candidates[:_SIZES_TRIED]
        for sizes in filter(None, chain(least, map(self.pool.sizing.roomier, least))):
            if not _meets(sizes, bounds) and (found := list(islice(self.pool.at(sizes, _DRAWS), 1))):
                self.points += found
                return True
        # Where only special instances exist, one of them may extend.
        larger = (
            (point, sizes)
            for sizes in candidates
            for point in self.points
            if all(sizes[name] >= size for name, size in point.sizes.items())
        )
        return any(self.pool.padded(*pair) for pair in islice(larger, _SIZES_TRIED))

    def on_sizes(self, known: list[Size]) -> Iterator[Narrowing]:
        """`known` are the bounds that are stated or have been reported."""
        ranks = [bound for fact in self.facts for bound in rank_bounds(fact)]
        certain = [*known, *ranks]
        grid = self._grid(certain)
        equations = {frozenset(stated_bounds(fact)) for fact in self.facts if fact.kind == "zero"}
        for text, bounds in _comparisons(self.pool.sizing.names):
            if len(bounds) == 1 and _follows(bounds[0], known):
                continue
            if frozenset(bounds) in equations or not all(
                _meets(point.sizes, bounds) for point in self.points
            ):
                continue
            if all(_follows(bound, certain) for bound in bounds):
                yield Narrowing(text, "which the hypotheses force")
            elif not all(_follows(bound, [*certain, *known]) for bound in bounds):
                outside = [sizes for sizes in grid if not _meets(sizes, bounds)]
                if len(bounds) == 1 and not outside:
                    continue  # the stated bounds give it together, or it is beyond the grid
                # Large instances are hard to come by, so an upper bound is searched for longer.
                work = SEARCH_WORK if ">" in text else LONG_SEARCH_WORK
                if self._has_instance_outside(bounds, outside) or self._is_escaped(text, work):
                    continue
                yield Narrowing(text, _SEARCHED)
            known += bounds

    def on_values(self) -> Iterator[Narrowing]:
        said = {show(fact) for fact in self.facts}
        for variable in self.scope.variables:
            name = variable.name
            if variable.plainest_diagonal or not said.isdisjoint([f"{name} = 0", f"0 = {name}"]):
                continue
            values = (point.values[name] for point in chain(self.points, self.pool.generic()))
            if all(map(mx.is_zero, values)) and not self._is_escaped(f"{name} = 0"):
                yield Narrowing(f"{name} = 0", _SEARCHED)


def narrowings(claim: Claim) -> tuple[Narrowing, ...]:
    """Of the core of a well-formed claim, whose hypotheses have an instance."""
    assert claim.statement is not None
    scope, statement = claim.scope, claim.statement
    # Neither side of `<=>` narrows anything: the claim speaks of every instance.
    premises = statement.parts[0] if statement.arrows[:1] == ("=>",) else ()
    known = _stated(scope, [*scope.assumptions, *premises])
    found = [*_written_sizes(claim, known), *_identities(scope)]
    found += _settled_moments(scope, scope.assumptions)
    # A term that equals itself says no more than that its sizes are at least 1.
    sized = (term for term in claim.terms if not term.args and not scope.dimensions.issuperset(term.shape))
    written = (
        Relation("=", one, one) for one in sized if not all(size.surely_positive for size in one.shape)
    )
    assumed = (*scope.assumptions, *premises, *written)
    found += _forced(scope.sizes, scope.variables, assumed, scope.correlations, tuple(known))
    concluded = {show(fact) for fact in statement.parts[-1]} if statement.arrows else set()
    return tuple(one for one in found if one.fact not in concluded)


@lru_cache(maxsize=_REMEMBERED)
def _forced(
    sizes: tuple[str, ...],
    variables: tuple[Variable, ...],
    assumptions: tuple[Fact, ...],
    correlations: tuple[Correlation, ...],
    known: tuple[Size, ...],
) -> tuple[Narrowing, ...]:
    """By content, since the claims of a section mostly share their hypotheses."""
    scope = Scope(sizes=sizes, variables=variables, assumptions=assumptions, correlations=correlations)
    opposed = any(_follows(Size.of(2) - bound, known) for bound in known)
    if not (assumptions or correlations or opposed) and all(map(_is_plain, variables)):
        return ()
    hypotheses = _Hypotheses(scope)
    return (*_covariances(scope), *hypotheses.on_sizes(list(known)), *hypotheses.on_values())
