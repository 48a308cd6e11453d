"""Doubts about a repair that may well be true. The greatest adds to its cost, and an infinite one bars it.

An equation that holds after a small edit is almost surely what was meant. An inequality or a property is
easily made true by an edit that loses its point, and so is anything by a strong enough hypothesis.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf

from proofs_checks.algebra.relevance import variables_of
from proofs_checks.exact import Point, Pool, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.stating import condition
from proofs_checks.repairs.bench import Bench, is_lively
from proofs_checks.repairs.trivial import NormalForms
from proofs_checks.repairs.variants import facts_of, fails_at, holds_at, is_order, links, spreads
from theory.language import (
    ONE,
    Claim,
    Distribution,
    Fact,
    Independence,
    Problem,
    Property,
    Quantified,
    Relation,
    Shape,
    Statement,
    Term,
    subterms,
    terms_of,
    type_term,
)
from theory.language.binders import free_names
from theory.language.builders import IDENTITY, factors, gap, is_zero, named, negated, product, untyped
from theory.language.existence import existence
from theory.language.facts import PlainFact
from theory.language.operators import MOMENTS
from theory.language.randomness import degrees, random_names

# The costs up to which a slip is too common to doubt (a transpose, a sign, a stray inverse), and so on.
COMMON, USUAL, UNUSUAL, RARE, RAREST = 1.01, 1.3, 1.55, 1.6, 2.8

# The doubts. Beside them, an assumption costs 2 or more.
PREMISE_TOUCHED, PREMISE_CHANGED, PREMISE_GRANTS_MORE = 0.02, 0.9, 2.2
PREMISE_NOT_NEEDED = 1.6
OTHER_SUBJECT = 1.2  # a property is said of another matrix
OTHER_LEFT_SIDE = 0.35  # an equation gives the value of something else
OTHER_QUANTITIES = 1.8  # an order or a property has lost a variable, or is of other moments
OTHER_SHAPE, TURNED_SHAPE = 2.0, 0.2
MADE_TO_VANISH, VANISHES_BY_PREMISE, IDLE_FACTOR = 0.45, 1.0, 2.0
NOT_ATTAINED, STRICT = 1.4, 0.6
FORCES_SIZES = 1.2
CLUMSY = 0.8  # as in I A or n s / (n t): the same can be said more plainly


def doubt_of_place(claim: Claim, fact: Fact, is_first: bool, cost: float) -> float:
    """What is known of every edit of a typed fact's first side, or of another, before it is made."""
    if not any(fact in link.conclusions for link in links(claim)):
        return PREMISE_TOUCHED if cost <= COMMON else PREMISE_CHANGED
    if isinstance(fact, Quantified) and fact.quantifier == "some" and cost > COMMON:
        return inf  # nearly any edit leaves room for some witness
    if isinstance(fact, Property) and not fact.term.shape.is_scalar and cost > USUAL:
        return OTHER_SUBJECT
    if is_first and fact.kind == "zero" and cost > USUAL and free_names(fact.terms[1:]):
        return OTHER_LEFT_SIDE
    return 0.0


def _is_idle(moment: Term, claim: Claim) -> bool:
    """Whether nothing in a moment is random, or it is the error of something about itself."""
    same = len(moment.args) == 2 and moment.op != "Cov" and moment.args[0] == moment.args[1]
    averaged = moment.args if moment.op == "Cov" else moment.args[:1]
    return same or not all(random_names(arg, claim.scope) for arg in averaged)


def _fraction(raw: Term) -> tuple[set[Term], set[Term]]:
    """The factors above the bar, and those below it."""
    above, below = set[Term](), set[Term]()
    for factor in factors(raw):
        if factor.op == "div":
            (a, b), (c, d) = map(_fraction, factor.args)
            above, below = above | a | d, below | b | c
        else:
            above.add(factor)
    return above, below


def _is_its_own_condition(given: Term) -> bool:
    moment, *conditions = given.args
    return any(arg in conditions for arg in moment.args)


def _subjects(fact: Fact) -> tuple[Term, ...]:
    if isinstance(fact, Distribution):
        return (fact.subject,)
    return fact.terms if isinstance(fact, Independence) else ()


def _says_nothing(fact: Fact, claim: Claim) -> bool:
    """Whether it gives a distribution, or an independence, to what is fixed or is given."""
    given = fact.given if isinstance(fact, Distribution) else ()
    return any(term in given or not random_names(term, claim.scope) for term in _subjects(fact))


def _drops_conditions(original: Claim, repaired: Claim) -> bool:
    """Whether every condition has become a fixed one, which changes nothing."""
    written = subterms(terms_of(original.raw.facts if original.raw else ()))
    kept = subterms(terms_of(repaired.raw.facts if repaired.raw else ()))
    is_idle = all(term.op != "given" for term in repaired.terms)
    return is_idle and any(term.op == "given" and term not in written for term in kept)


def _aims_at_random(terms: Iterable[Term], claim: Claim) -> bool:
    """Whether a risk among the terms has a random target."""
    return any(x.op in ("MSE", "MSEM") and random_names(x.args[1], claim.scope) for x in terms)


def _always(pool: Pool, term: Term, test: Callable[[Matrix], bool]) -> bool:
    values = (point.value(point.graph.node(term)) for point in pool.seen)
    return all(mx.is_exact(value) and test(value) for value in values)


def _is_multiple_of_identity(value: Matrix) -> bool:
    return bool(value.nrows() == value.ncols() and value == mx.eye(value.nrows()) * value[0, 0])


def _is_forced_to_be_scalar(pool: Pool, square: Term) -> bool:
    """One instance may be so by chance."""
    larger = [point for point in pool.seen if square.shape.rows.at(point.sizes) > 1]
    return len(larger) > 1 and _always(pool, square, _is_multiple_of_identity)


def _collapses(pool: Pool, term: Term) -> bool:
    """Whether a formula only comes to one of its own variables."""
    variables = (x for x in subterms(term.args) if x.op == "var" and x.shape == term.shape)
    return any(_always(pool, gap(Relation(">=", term, x)), mx.is_zero) for x in variables)


def _has_an_idle_factor(pool: Pool, fact: Fact) -> bool:
    """Whether it says that a product is zero, which is zero without its first or its last factor."""
    parts = [untyped(factor) for factor in factors(fact.terms[0])]
    if len(parts) < 3 or not is_zero(fact.terms[-1]):
        return False
    with suppress(Problem):
        shorter = (type_term(product(some), pool.claim.scope) for some in (parts[1:], parts[:-1]))
        return any(_always(pool, term, mx.is_zero) for term in shorter)
    return False


def _by_signs_alone(fact: Relation, points: Iterable[Point]) -> bool:
    """Whether the smaller side of an order is never positive, and the larger never negative."""
    large, small = fact.operands
    signs = [Property(x, "positive semidefinite") for x in (large, negated(small))]
    return not any(map(is_zero, fact.terms)) and not any(fails_at(x, sign) for x in points for sign in signs)


def _inside(facts: Iterable[Fact]) -> Iterator[Fact]:
    """The facts under quantifiers."""
    for fact in facts:
        if isinstance(fact, Quantified):
            yield from (*fact.body.facts, *_inside(fact.body.facts))


def _is_attained(point: Point, fact: Fact) -> bool:
    """Whether the gap of an order is singular there, though its sides are not."""
    between = point.value(condition(point.graph, fact).node)
    sides = [point.value(point.graph.node(side)) for side in fact.terms if not is_zero(side)]
    if not all(map(mx.is_exact, (between, *sides))):
        return False
    return bool(between.rank() < (between.nrows() if len(sides) == 1 else min(side.rank() for side in sides)))


def _forces_sizes(pool: Pool) -> bool:
    """Whether the hypotheses make an oblong variable square, or a size 1, as far as some draws can tell."""
    sizing = pool.sizing
    shapes = [pool.graph.variables[name].shape for name in pool.problem.active]
    pairs = {*(tuple(shape) for shape in shapes), *((size, ONE) for shape in shapes for size in shape)}
    seen = [point.sizes for point in pool.seen]
    for rows, cols in sorted(pair for pair in pairs if pair[0] != pair[1]):
        for name in sorted(rows.names | cols.names):
            if all(rows.at(sizes) == cols.at(sizes) for sizes in seen):
                wanted = sizing.fit([5 if x == name else 2 if x in cols.names else 1 for x in sizing.names])
                if wanted and rows.at(wanted) != cols.at(wanted) and any(pool.at(wanted, 3)):
                    seen.append(wanted)
        if all(rows.at(sizes) == cols.at(sizes) for sizes in seen):
            return True
    return False


def _symmetric_defines(claim: Claim, points: Sequence[Point]) -> Iterator[Term]:
    """Those that the claim does not transpose, and that are symmetric at these points."""
    transposed = {term.args[0] for term in claim.terms if term.op == "transpose"}
    for term in claim.terms:
        is_square = term.op == "ref" and term.shape.is_square and term not in transposed
        if is_square and points and all(holds_at(point, Property(term, "symmetric")) for point in points):
            yield term


class Critic:
    """Doubts the repairs of one claim."""

    def __init__(self, original: Claim, bench: Bench) -> None:
        self.original, self.bench = original, bench
        self.forms = NormalForms(original, _symmetric_defines(original, bench.dense))
        scope = original.scope
        self.symmetric = {untyped(x) for x in self.forms.symmetric if x.op in ("var", "ref")}
        self.matrices = {named(x.name) for x in scope.variables if not x.shape.is_scalar}
        self.matrices |= {named(x.name) for x in scope.definitions if x.body and not x.body.shape.is_scalar}
        self.sides, self.parts = set(terms_of(facts_of(original))), set(original.terms)
        self.variables = variables_of(original, self.sides)
        written = subterms(terms_of(original.raw.facts if original.raw else ()))
        self.names = {term.value for term in written if term.op == "name"}

    @cached_property
    def _general_squares(self) -> list[Term]:
        """The claim's square variables that need not be multiples of I."""
        behind = subterms(self.original.scope.laws_behind(self.sides))
        squares = (x for x in {*self.parts, *behind} if x.op == "var" and x.shape.is_square)
        values = ((x, point.values[x.value]) for x in squares for point in self.bench.dense)
        return [x for x, value in values if mx.is_exact(value) and not _is_multiple_of_identity(value)]

    def _edited(self, repaired: Claim) -> list[Fact]:
        """The facts whose sides are not those of a fact of the original."""
        unedited = [set(fact.terms) for fact in facts_of(self.original)]
        return [fact for fact in facts_of(repaired) if set(fact.terms) not in unedited]

    def _is_clumsy(self, raw: Term) -> bool:
        """Whether it multiplies a matrix by I, cancels a factor, or transposes a symmetric name."""
        if raw.op == "transpose":
            return raw.args[0] in self.symmetric
        if raw.op not in ("mul", "div"):
            return False
        above, below = _fraction(raw)
        return not above.isdisjoint(below) or (IDENTITY in above and not self.matrices.isdisjoint(above))

    def _clumsy_parts(self, raw: Statement | None) -> int:
        """Also the facts whose sides have one scalar factor."""
        facts = raw.facts if raw else []
        firsts = ((factors(x.left)[0], factors(x.right)[0]) for x in facts if isinstance(x, Relation))
        shared = sum(a == b and not a.args and a not in self.matrices for a, b in firsts)
        return shared + sum(map(self._is_clumsy, subterms(terms_of(facts))))

    def of_form(self, repaired: Claim, cost: float) -> float:
        """What can be seen without new instances."""
        original, edited = self.original, self._edited(repaired)
        new = [term for term in subterms(terms_of(edited)) if term not in self.parts]
        if any(term.op in MOMENTS and _is_idle(term, repaired) for term in new):
            return inf
        if any(term.op == "given" and _is_its_own_condition(term) for term in new):
            return inf
        if any(_says_nothing(fact, repaired) for fact in edited) or _drops_conditions(original, repaired):
            return inf
        if self.forms.is_trivial(repaired):
            return inf
        clumsy = CLUMSY if self._clumsy_parts(repaired.raw) > self._clumsy_parts(original.raw) else 0.0
        if original.statement is None:
            kept = any(term.op in ("var", "ref") and term.value in self.names for term in repaired.terms)
            return clumsy if kept else inf
        if _aims_at_random(new, repaired) and not _aims_at_random(self.parts, original):
            return inf
        variables = variables_of(repaired, terms_of(facts_of(repaired)))
        if self.variables and self.variables.isdisjoint(variables):
            return inf
        if (variables - self.variables) & original.scope.random and any(map(_subjects, edited)):
            return inf  # it gives the distribution, or the independence, of another random vector
        strays = not variables >= self.variables or (cost > UNUSUAL and any(x.op in MOMENTS for x in new))
        return max([clumsy, *(x for fact in edited for x in self._of_fact(repaired, fact, cost, strays))])

    def _of_fact(self, repaired: Claim, fact: Fact, cost: float, strays: bool) -> Iterator[float]:
        """`strays` says that the edit has dropped a variable, or meddled with a moment."""
        concluding = [link for link in links(repaired) if fact in link.conclusions]
        start, has_zero = self.bench.counterexample, any(map(is_zero, fact.terms))
        if not concluding:
            yield doubt_of_place(repaired, fact, False, cost)
            if start and any(fails_at(start, granted) for granted in existence(fact.terms)):
                yield PREMISE_GRANTS_MORE
        elif fact.kind != "zero":
            yield doubt_of_place(repaired, fact, False, cost)
            squares = [x for x in fact.terms if x.op == "power" and x.args[0] in self.parts]
            if not self.parts.issuperset(squares) and (has_zero or len(fact.terms) == 1):
                yield inf
            if strays:
                yield OTHER_QUANTITIES
        elif has_zero and cost > RARE:
            yield VANISHES_BY_PREMISE if any(link.premises for link in concluding) else MADE_TO_VANISH
        for link in concluding:
            apart = [x for x in self.bench.points if not all(holds_at(x, y) for y in link.premises)]
            if len(apart) > 1 and all(holds_at(x, fact) for x in apart):
                yield PREMISE_NOT_NEEDED
        first = fact.terms[0]
        new = [x for x in subterms(fact.terms) if x not in self.parts]
        if has_zero and any(x.op == "E" and x not in fact.terms and x.args[0] in self.parts for x in new):
            yield OTHER_QUANTITIES  # the mean of one factor
        if concluding and all(first.shape != side.shape for side in self.sides) and first.op != "tr":
            yield TURNED_SHAPE if cost <= USUAL and not is_order(fact) else OTHER_SHAPE

    def of_values(self, cost: float, pool: Pool) -> float:
        """What the instances of one link of a repaired claim show."""
        with suppress(Undefined), precisely():
            return self._of_values(pool.claim, cost, pool)
        return inf

    def _of_values(self, repaired: Claim, cost: float, pool: Pool) -> float:
        if not is_lively(pool):
            return inf
        doubt, edited = 0.0, self._edited(repaired)
        evident = self.original.statement is None and cost <= USUAL  # a usual slip that the shapes betray
        assumed = repaired.scope.assumptions[len(self.original.scope.assumptions) :]
        for subject in (term for fact in edited for term in _subjects(fact) if term not in self.sides):
            highest = 2 if subject.shape.is_scalar else 1  # the degree up to which a covariance is known
            has_spread = subject.shape.cols is ONE and degrees([subject], repaired.scope)[subject] <= highest
            spread = Term("Cov", (subject,), None, Shape(subject.shape.rows, subject.shape.rows))
            if has_spread and _always(pool, spread, mx.is_zero):
                return inf
        for fact in _inside(x for x in pool.link.conclusions if x in edited):
            if isinstance(fact, Relation) and is_order(fact) and _by_signs_alone(fact, pool.seen):
                return inf
        for fact in (
            x for x in pool.link.conclusions if isinstance(x, PlainFact) and (assumed or x in edited)
        ):
            if not any(map(is_zero, fact.terms)) and all(_always(pool, x, mx.is_zero) for x in fact.terms):
                return inf
            if fact.kind == "zero" and not assumed and _has_an_idle_factor(pool, fact):
                doubt = max(doubt, IDLE_FACTOR)
            if isinstance(fact, Property) and not fact.term.shape.is_scalar:
                if _always(pool, fact.term, _is_multiple_of_identity):
                    return inf
                if not assumed and _collapses(pool, fact.term):
                    return inf
            elif isinstance(fact, Relation) and is_order(fact):
                if _by_signs_alone(fact, pool.seen) or (not assumed and _always(pool, gap(fact), mx.is_zero)):
                    return inf
                if not assumed and not evident and cost < RAREST and not self._is_sharp(fact, pool):
                    doubt = max(doubt, STRICT if fact.op in "<>" else NOT_ATTAINED)
        is_spherical = any(map(self._is_spherical, assumed))
        if (
            assumed
            and not is_spherical
            and any(_is_forced_to_be_scalar(pool, x) for x in self._general_squares)
        ):
            return inf
        says_sizes = any(x.kind == "zero" and x.terms[0].op == "size" for x in assumed)
        return FORCES_SIZES if assumed and not says_sizes and _forces_sizes(pool) else doubt

    def _is_spherical(self, fact: Fact) -> bool:
        """Whether it says outright that a covariance is I, which many results of a course assume."""
        is_identity = fact.kind == "zero" and [term.op for term in fact.terms] == ["var", "identity"]
        return is_identity and fact.terms[0].value in spreads(self.original)

    def _is_sharp(self, fact: Fact, pool: Pool) -> bool:
        """Whether an order is attained. A size that an edit writes in undoes the edit where it is 1."""
        sizes = [x.value for x in subterms(fact.terms) if x.op == "size" and x not in self.parts]
        points = (point for point in pool.seen if all(point.sizes[name] > 1 for name in sizes))
        return any(_is_attained(point, fact) for point in points)
