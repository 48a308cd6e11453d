"""Worked examples: the smallest instance that shows something."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product
from math import inf

from proofs_checks.algebra.relevance import bearing
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.exact import Instance, Pool, Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Graph
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.satisfying import redrawn
from proofs_checks.exact.sizing import Sizes
from proofs_checks.lessons.contents import Example, Value
from proofs_checks.lessons.working.notation import flip, power, times
from proofs_checks.repairs.variants import broken, is_order, links
from theory.language import (
    ONE,
    Claim,
    Distribution,
    Fact,
    Independence,
    Link,
    Property,
    Quantified,
    Relation,
    Scope,
    Shape,
    Statement,
    Term,
    Variable,
    subterms,
    terms_of,
)
from theory.language.binders import bound_name, free_names
from theory.language.builders import gap, is_zero, summands
from theory.language.operators import BINDERS, SELECTORS
from theory.language.randomness import degrees
from theory.language.terms import Use

EXAMPLE_DRAWS, EXAMPLE_WORK = 100, 10_000
MOST_SIZES = 8  # that are chosen to be telling
SIZES_TRIED = (1, 2, 3, 4, 5)
SINGLE, SQUARE, WIDE = (
    6,
    1.6,
    0.5,
)  # in rows: too small a size, and a matrix that is square by accident or wide
MOST_WATCHED = 60  # parts of a claim in which an example is to have no coincidence
MOST_TRIED = 50  # values of the names that a false `for all` binds
MOST_PAIRED = 6  # of independent terms, whose covariances are worked out
DULL, PLAIN, SPARSE = 60, 12, 6  # in clutter: a zero or two equal sides, a matrix like I, a 0 in a vector


def _moment(op: str, terms: tuple[Term, ...], given: tuple[Term, ...] = ()) -> Term:
    shape = Shape(terms[0].shape.rows, ONE if op == "E" else terms[-1].shape.rows)
    moment = Term(op, terms, None, shape)
    return Term("given", (moment, *given), None, shape) if given else moment


def sides_of(fact: Fact) -> list[Term]:
    """The terms whose values say something about a fact. Those of a distribution are its moments."""
    match fact:
        case Quantified():
            return []
        case Distribution(family="N" | "chi2"):
            return [*(_moment(op, (fact.subject,), fact.given) for op in ("E", "Cov")), *fact.parameters]
        case Distribution():
            return list(fact.parameters)
        case Independence():
            columns = [term for term in fact.terms if term.shape.cols is ONE]
            return [_moment("Cov", pair) for pair in combinations(columns[:MOST_PAIRED], 2)]
    return list(fact.terms)


def _of_squares(fact: Fact) -> list[Term]:
    """Covariances with squared lengths, which may show that uncorrelated terms are dependent."""
    if not isinstance(fact, Independence):
        return []
    squares = {x: power(x, 2) if x.shape.is_scalar else times(flip(x), x) for x in fact.terms}
    return [
        _moment("Cov", pair)
        for u, v in (x.args for x in sides_of(fact))
        for pair in ((squares[u], v), (u, squares[v]), (squares[u], squares[v]))
    ]


def _bound_names(facts: Iterable[Fact]) -> set[str]:
    names = set()
    for fact in facts:
        if isinstance(fact, Quantified):
            names |= {*map(bound_name, fact.bound), *_bound_names(fact.body.facts)}
        names |= {bound_name(part.args[0]) for part in subterms(fact.terms) if part.op in BINDERS}
    return names


def _defines(parts: Sequence[Term], bound: set[str], scope: Scope) -> list[Term]:
    """Those with one value and a name for it. In the body of f(z), g(z) would be named by the parameter."""
    uses = {part for part in parts if part.op == "ref" and isinstance(part.value, Use)}
    nameless = uses.intersection(subterms(use.args[0] for use in uses))
    defines = [part for part in parts if part.op == "ref" and part not in nameless]
    return [part for part in defines if not bound or bound.isdisjoint(scope.depends_on([part]))]


def _biases(facts: Sequence[Fact]) -> list[Term]:
    risks = [
        x for x in subterms(side for fact in facts for side in sides_of(fact)) if x.op in ("MSE", "MSEM")
    ]
    return [Term("Bias", risk.args, None, risk.args[0].shape) for risk in risks]


def _plays_a_part(point: Point, variable: Variable, facts: Sequence[Fact], scope: Scope) -> bool:
    """A moment does not depend on the value of a random vector, and need not on all that its law holds."""
    name = variable.name
    if name in free_names(x for fact in facts if isinstance(fact, Distribution) for x in fact.given):
        return True
    if name not in scope.facts_depend_on([*facts, *scope.assumptions]):
        return False
    is_plain = all(isinstance(fact, Relation | Property) for fact in facts)
    if name in free_names(terms_of([*facts, *scope.assumed])) or not is_plain:
        return True
    old = point.values[name]
    moved = point.changed({name: old * 2 + mx.eye(*mx.shape(old))})
    with suppress(Undefined), precisely():
        nodes = [point.graph.node(side) for side in terms_of(facts)]
        return any(point.value(node) != moved.value(node) for node in nodes)
    return True


def work_out(claim: Claim, instance: Instance, facts: Sequence[Fact], given: Sequence[Fact] = ()) -> Example:
    """The facts at an instance, with the variables of `given` too. What does not exist there is left out."""
    point = Point(Graph(claim.scope), instance.sizes, instance.values)

    def values(terms: Iterable[Term]) -> tuple[Value, ...]:
        found = []
        for term in dict.fromkeys(terms):
            with suppress(Undefined), precisely():
                found.append(Value(term, point.value(point.graph.node(term))))
        return tuple(found)

    variables, parts = bearing(claim, [*facts, *given]), list(subterms(terms_of([*facts, *given])))
    bound = _bound_names([*facts, *given, *claim.scope.assumptions])
    if bound:
        free = claim.scope.facts_depend_on([*facts, *given, *claim.scope.assumptions])
        variables = [variable for variable in variables if variable.name not in bound - free]
    variables = [x for x in variables if _plays_a_part(point, x, [*facts, *given], claim.scope)]
    shown = {variable.name for variable in variables}
    defines = [x for x in _defines(parts, bound, claim.scope) if claim.scope.depends_on([x]) <= shown]
    choices = {part.value: part for part in parts if part.op == "ginv"}
    shapes = [*(variable.shape for variable in variables), *(part.shape for part in parts)]
    names = {name for shape in shapes for size in shape for name in size.names}
    names.update(part.value for part in parts if part.op == "size")
    names.update(name for part in parts if part.op == "sizepower" for name in part.value.names)
    orders = [fact for fact in facts if isinstance(fact, Relation) and is_order(fact)]
    return Example(
        instance,
        tuple(facts),
        tuple((name, size) for name, size in instance.sizes.items() if name in names),
        values([*(variable.term for variable in variables), *choices.values()]),
        values(defines),
        values(side for fact in facts for side in sides_of(fact)),
        values(gap(x) for x in orders if not x.left.shape.is_scalar and not any(map(is_zero, x.terms))),
        values(_biases(facts)),
    )


def _values_to_try(point: Point, fact: Quantified) -> Iterator[Point]:
    """Other values of the bound names: every place of the indices, and a few draws of the rest."""
    places = {
        bound_name(at): range(1, at.shape.rows.at(point.sizes) + 1) for at in fact.bound if at.op == "at"
    }
    others = [name for name in map(bound_name, fact.bound) if name not in places]
    for drawn in [point, *(redrawn(point, others) if others else ())]:
        for chosen in product(*places.values()):
            yield drawn.changed(dict(zip(places, map(mx.scalar, chosen), strict=True)))


def work_out_failure(claim: Claim, instance: Instance, fact: Fact, given: Sequence[Fact] = ()) -> Example:
    """A false fact. In place of a `for all`, the false fact inside it, if a few tries find such values."""
    if isinstance(fact, Quantified) and fact.quantifier == "all":
        variables = [claim.scope.variable(name) for name in map(bound_name, fact.bound)]
        allowed = [one for variable in variables for one in variable.range]
        start = Point(Graph(claim.scope), instance.sizes, instance.values)
        for point in islice(_values_to_try(start, fact), MOST_TRIED):
            for link in fact.body.links:
                if inner := broken(point, Link((*allowed, *link.premises), link.conclusions)):
                    moved = Instance(instance.sizes, point.values)
                    return work_out_failure(claim, moved, inner, [*given, *link.premises])
    example = work_out(claim, instance, [fact], given)
    if all(mx.is_exact(x.matrix) and mx.is_zero(x.matrix) for x in example.sides):
        point = Point(Graph(claim.scope), instance.sizes, instance.values)
        for term in _of_squares(fact):
            with suppress(Undefined), precisely():
                if mx.is_exact(matrix := point.value(point.graph.node(term))) and not mx.is_zero(matrix):
                    return replace(example, dependence=Value(term, matrix))
    return example


def clutter(matrix: Matrix) -> float:
    """How hard a matrix is to read: long numbers, fractions and irrational numbers count against it."""
    if not mx.is_exact(matrix):
        return float(12 * matrix.nrows() * matrix.ncols())
    return float(sum(x.height_bits() ** 2 / 4 + (0 if x.q == 1 else 2) for x in matrix.entries() if x))


def _is_plain(matrix: Matrix) -> bool:
    """Whether it is zero, or so much like an identity that multiplying by it shows nothing."""
    return mx.is_exact(matrix) and (mx.is_zero(matrix) or matrix == mx.eye(*mx.shape(matrix)))


def _is_diagonal(matrix: Matrix) -> bool:
    return (
        mx.is_exact(matrix) and matrix.nrows() == matrix.ncols() > 1 and mx.is_zero(mx.off_diagonal(matrix))
    )


def _headline(statement: Statement) -> list[Fact]:
    """The facts at the two ends of a statement. Of a plain `for all`, those inside it."""
    ends = dict.fromkeys((*statement.parts[0], *statement.parts[-1]))
    is_open = {x: isinstance(x, Quantified) and x.quantifier == "all" and not x.body.arrows for x in ends}
    return [y for x in ends for y in (_headline(x.body) if isinstance(x, Quantified) and is_open[x] else [x])]


def _telling_sizes(pool: Pool, facts: Sequence[Fact], least: int) -> Sizes | None:
    """Small sizes, if possible none below the least, with no matrix square by accident, and designs tall."""
    generator, names = pool.problem.generator, pool.problem.sizes
    declared = [generator.graph.variables[name].shape for name in pool.problem.active]
    blocks = [x.shape for x in subterms(terms_of(facts)) if x.op == "block"]
    oblong = [x for x in dict.fromkeys([*declared, *blocks]) if not x.is_square and ONE not in x]

    def dullness(sizes: Sizes | None) -> float:
        if sizes is None:
            return float("inf")
        excesses = [shape.rows.at(sizes) - shape.cols.at(sizes) for shape in oblong]
        accidents = sum(SQUARE if x == 0 else WIDE if x < 0 else 0 for x in excesses)
        return SINGLE * sum(sizes[name] < least for name in names) + accidents + sum(sizes.values())

    def fitted(wanted: dict[str, int]) -> Sizes | None:
        return generator.sizing.fit([wanted.get(name, 1) for name in generator.sizing.names])

    best = dict.fromkeys(names, least)
    for name in names[:MOST_SIZES] * 2:
        best = min((best | {name: size} for size in SIZES_TRIED), key=lambda plan: dullness(fitted(plan)))
    return fitted(best)


def _main_terms(facts: Sequence[Fact]) -> list[Term]:
    """The sides, and the terms of those that are sums."""
    return list(dict.fromkeys(y for fact in facts for x in sides_of(fact) for y in (x, *summands(x))))


def _inner_terms(facts: Sequence[Fact], scope: Scope) -> list[Term]:
    """The parts that have one value, the means of the random vectors among them, and the biases."""
    bound, sides = _bound_names(facts), [*terms_of(facts), *_main_terms(facts)]
    laws = scope.laws_behind(sides)
    parts = [x for x in subterms([*sides, *laws]) if x.op not in SELECTORS]
    parts = [x for x in parts if not bound or bound.isdisjoint(scope.depends_on([x]))]
    degree = degrees(parts, scope)
    means = [_moment("E", (x,)) for x in parts if degree[x] == 1 and x.shape.cols is ONE]
    return [*_biases(facts), *parts[:MOST_WATCHED], *means[:MOST_WATCHED]]


def _coincidences(point: Point, terms: Sequence[Term]) -> set[tuple[Term, ...]]:
    """Each term that is zero or an identity at a point, and each pair of matrices that are equal there."""
    found: set[tuple[Term, ...]] = set()
    matrices: list[tuple[Term, Matrix]] = []
    for term in terms:
        with suppress(Undefined):
            if mx.is_exact(matrix := point.value(point.graph.node(term))):
                rows, cols = mx.shape(matrix)
                if mx.is_zero(matrix) or (rows == cols > 1 and _is_plain(matrix)):
                    found.add((term,))
                elif rows * cols > 1:
                    found.update((other, term) for other, value in matrices if value == matrix)
                    matrices.append((term, matrix))
    return found


def _inherent(points: Iterable[Point], terms: Sequence[Term]) -> set[tuple[Term, ...]]:
    """The coincidences that are at every point. Only the terms of those that are left are evaluated."""
    left: set[tuple[Term, ...]] | None = None
    for point in points:
        found = _coincidences(point, terms)
        if (common := found if left is None else left & found) != left:
            left, involved = common, set().union(*common)
            terms = [term for term in terms if term in involved]
    return left or set()


def _gaps(matrix: Matrix) -> float:
    """Zeros hide what a product does, and whole rows or columns of them most of all."""
    if not mx.is_exact(matrix):
        return 0
    lines = [x for x in (*matrix.tolist(), *matrix.transpose().tolist()) if not any(x)]
    return SPARSE * len(lines) + sum(not entry for entry in matrix.entries())


def _dullness_of_values(pool: Pool, point: Point) -> float:
    values = [point.values[name] for name in pool.problem.active]
    return sum(2 * clutter(x) + _gaps(x) + PLAIN * _is_plain(x) + SPARSE * _is_diagonal(x) for x in values)


def _dullness_of_sides(point: Point, facts: Sequence[Fact]) -> float:
    score = 0.0
    for fact in facts:
        sides = [point.value(point.graph.node(term)) for term in sides_of(fact) if not is_zero(term)]
        exact = [side for side in sides if mx.is_exact(side)]
        score += sum(clutter(x) + _gaps(x) + PLAIN * _is_plain(x) for x in sides) / len(facts)
        if fact.kind != "zero" and len(exact) == 2 and exact[0] == exact[1]:
            score += DULL
    return score


def _draws(pool: Pool, sizes: Sizes | None) -> Iterator[Point]:
    start = pool.meter.work
    for point in pool.at(sizes, EXAMPLE_DRAWS) if sizes is not None else ():
        if not pool.problem.fails(point):
            yield point
        if pool.meter.work - start > EXAMPLE_WORK:
            return


def _most_telling(pool: Pool, points: Sequence[Point], facts: Sequence[Fact]) -> Point | None:
    """None if at each a side or a term of one is zero or an identity where it need not be."""
    main = _main_terms(facts)
    watched = list(dict.fromkeys([*main, *_inner_terms(facts, pool.claim.scope)]))
    inherent = _inherent((*pool.generic(), *points), watched)
    fatal = {(term,) for term in main} - inherent
    best, least = None, (inf, 0)  # a score, and of equals the first that was drawn
    for floor, place in sorted((_dullness_of_values(pool, x), place) for place, x in enumerate(points)):
        if (floor, place) > least:
            break
        if fatal.isdisjoint(found := _coincidences(point := points[place], watched)):
            score = floor + _dullness_of_sides(point, facts) + DULL * len({x[0] for x in found - inherent})
            if (score, place) < least:
                best, least = point, (score, place)
    return best


def worked_example(result: Result) -> Example | None:
    """An instance of a claim that holds, in small numbers. None if all that were found are degenerate."""
    claim = result.claim
    if (
        result.verdict in (Verdict.ILL_FORMED, Verdict.REFUTED)
        or result.example is None
        or not claim.statement
    ):
        return None
    pool, facts = Pool(claim, links(claim)[0]), _headline(claim.statement)
    with precisely():
        for least in (2, 3):
            points = [*_draws(pool, _telling_sizes(pool, facts, least))]
            if best := _most_telling(pool, points, facts):
                return work_out(claim, best.instance(), facts)
        best = _most_telling(pool, [pool.point(result.example)], facts)
    return work_out(claim, result.example, facts) if best else None
