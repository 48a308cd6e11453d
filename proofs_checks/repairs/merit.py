"""Doubts about a repair that may well be true. Each adds to its cost, and an infinite one bars it.

An equation that holds after a small edit is almost surely what was meant. An inequality or a property is
easily made true by an edit that loses its point, and so is anything by a strong enough hypothesis.
"""

from collections.abc import Callable, Iterable
from math import inf

from proofs_checks.algebra.relevance import variables_of
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.conditions import condition
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.matrices import Matrix
from proofs_checks.repairs.trials import Bench, Trial, links
from proofs_checks.repairs.trivial import is_trivial
from theory.language import ONE, Claim, Fact, Property, Relation, Term, subterms, terms_of
from theory.language.builders import gap, is_zero
from theory.language.degrees import random_names
from theory.language.facts import existence
from theory.language.operators import MOMENTS

COMMON = 1.01  # the cost up to which a slip is too common to doubt: a transpose, a sign, a stray inverse


def _facts(claim: Claim) -> list[Fact]:
    return claim.statement.facts if claim.statement else []


def is_order(fact: Fact) -> bool:
    return isinstance(fact, Relation) and fact.op[0] in "<>"


def _edited(original: Claim, repaired: Claim) -> list[Fact]:
    """The facts that have a side that the original has not."""
    sides = set(terms_of(_facts(original)))
    return [fact for fact in _facts(repaired) if not sides.issuperset(fact.terms)]


def _is_idle(moment: Term, claim: Claim) -> bool:
    """Whether nothing in a moment is random, or it is the error of something about itself."""
    same = len(moment.args) == 2 and moment.op != "Cov" and moment.args[0] == moment.args[1]
    return same or not random_names(moment.args[0], claim.scope)


def _aims_at_random(terms: Iterable[Term], claim: Claim) -> bool:
    """Whether a risk among the terms has a random target."""
    return any(x.op in ("MSE", "MSEM") and random_names(x.args[1], claim.scope) for x in terms)


def doubt_of_form(original: Claim, repaired: Claim, cost: float, bench: Bench) -> float:
    """What can be seen without new instances. The bench starts with the original's counterexample."""
    if is_trivial(repaired, original):
        return inf
    edited, old = _edited(original, repaired), set(original.terms)
    new = [term for term in subterms(terms_of(edited)) if term not in old]
    if any(term.op in MOMENTS and _is_idle(term, repaired) for term in new):
        return inf
    if _aims_at_random(new, repaired) and original.statement and not _aims_at_random(old, original):
        return inf
    written = subterms(terms_of(original.raw.facts if original.raw else ()))
    names = {term.value for term in written if term.op == "name"}
    ours = variables_of(repaired, terms_of(_facts(repaired)))
    if original.statement is None:
        kept = any(term.op in ("var", "ref") and term.value in names for term in repaired.terms)
        return 0.0 if kept else inf
    theirs = variables_of(original, terms_of(_facts(original)))
    if theirs and not ours & theirs:
        return inf
    doubt, shapes = 0.0, {fact.terms[0].shape for fact in _facts(original)}
    conclusions = {fact for link in links(repaired) for fact in link.conclusions}
    for fact in edited:
        if fact not in conclusions:
            granted = existence(fact.terms)
            smuggles = any(bench.refutes(duty, point) for duty in granted for point in bench.points[:1])
            doubt = max(doubt, 2.2 if smuggles else 0.02 if cost <= COMMON else 0.9)
        elif not (isinstance(fact, Relation) and fact.op == "="):
            squared = any(side in new and side.op == "power" and side.args[0] in old for side in fact.terms)
            if squared and (isinstance(fact, Property) or any(map(is_zero, fact.terms))):
                return inf
            meddles = cost > 1.55 and any(term.op in MOMENTS for term in new)
            doubt = max(doubt, 1.8 * (meddles or bool(theirs - ours)))
            if isinstance(fact, Property) and not fact.term.shape.is_scalar and cost > 1.3:
                doubt = max(doubt, 1.2)
        elif any(map(is_zero, fact.terms)) and cost > 1.6:
            doubt = max(doubt, 1.0)
        for link in links(repaired):
            apart = [x for x in bench.points if not all(bench.truth(y, x) for y in link.premises)]
            if fact in link.conclusions and len(apart) > 1 and all(bench.truth(fact, x) for x in apart):
                doubt = max(doubt, 1.6)  # the premises have lost their point
        if fact.terms[0].shape not in shapes and fact.terms[0].op != "tr":
            doubt = max(doubt, 0.2 if cost <= 1.3 and not is_order(fact) else 2.0)
    return doubt


def _always(trial: Trial, term: Term, test: Callable[[Matrix], bool]) -> bool:
    values = (point.value(point.graph.node(term)) for point in trial.passed)
    return all(mx.is_exact(value) and test(value) for value in values)


def _is_multiple_of_identity(value: Matrix) -> bool:
    return bool(value.nrows() == value.ncols() and value == mx.eye(value.nrows()) * value[0, 0])


def _by_signs_alone(trial: Trial, fact: Relation) -> bool:
    """Whether the smaller side of an order is never positive, and the larger never negative."""
    large, small = (fact.right, fact.left) if fact.op[0] == "<" else (fact.left, fact.right)
    bench = Bench(trial.problem.claim.scope, trial.problem.generator.graph)
    signs = [Property(x, "positive semidefinite") for x in (large, Term("neg", (small,), shape=small.shape))]
    return not any(bench.refutes(sign, point) for point in trial.passed for sign in signs)


def _is_attained(point: Point, fact: Fact) -> bool:
    """Whether the gap of an order is singular there, though its sides are not."""
    between = point.value(condition(point.graph, fact).node)
    sides = [point.value(point.graph.node(side)) for side in fact.terms if not is_zero(side)]
    if not all(map(mx.is_exact, (between, *sides))):
        return False
    return bool(between.rank() < (between.nrows() if len(sides) == 1 else min(side.rank() for side in sides)))


def is_lively(trial: Trial) -> bool:
    """Whether at some instance no variable is zero, and some size is above 1."""
    problem = trial.problem
    return any(
        not any(mx.is_zero(point.values[name]) for name in problem.active)
        and (not problem.sizes or any(point.sizes[name] > 1 for name in problem.sizes))
        for point in trial.passed
    )


def doubt_of_values(original: Claim, repaired: Claim, cost: float, trial: Trial) -> float:
    """What the instances of one link show."""
    problem, points = trial.problem, trial.passed
    if not is_lively(trial):
        return inf
    doubt, edited = 0.0, _edited(original, repaired)
    assumed = repaired.scope.assumptions[len(original.scope.assumptions) :]
    for fact in problem.link.conclusions if assumed else (x for x in problem.link.conclusions if x in edited):
        has_zero = any(map(is_zero, fact.terms))
        if not has_zero and all(_always(trial, side, mx.is_zero) for side in fact.terms):
            return inf
        if isinstance(fact, Property) and not fact.term.shape.is_scalar:
            if _always(trial, fact.term, _is_multiple_of_identity):
                return inf
        elif isinstance(fact, Relation) and is_order(fact):
            if not has_zero and _by_signs_alone(trial, fact):
                return inf
            if not assumed and _always(trial, gap(fact), mx.is_zero):
                return inf
            if not assumed and cost < 2.8 and not any(_is_attained(point, fact) for point in points):
                doubt = max(doubt, 0.6 if fact.op in "<>" else 1.4)
    says_sizes = any(isinstance(x, Relation) and x.op == "=" and x.left.op == "size" for x in assumed)
    return max(doubt, 1.2) if assumed and not says_sizes and _forces_sizes(trial) else doubt


def _forces_sizes(trial: Trial) -> bool:
    """Whether the hypotheses make an oblong variable square, or a size 1, as far as some draws can tell."""
    sizing, variables = trial.problem.generator.sizing, trial.problem.generator.graph.variables
    shapes = [variables[name].shape for name in trial.problem.active]
    pairs = {*(tuple(shape) for shape in shapes), *((size, ONE) for shape in shapes for size in shape)}
    seen = [point.sizes for point in trial.passed]
    for rows, cols in sorted(pair for pair in pairs if pair[0] != pair[1]):
        for name in sorted(rows.names | cols.names):
            if all(rows.at(sizes) == cols.at(sizes) for sizes in seen):
                wanted = sizing.fit(
                    [5 if other == name else 1 + (other in cols.names) for other in sizing.names]
                )
                if wanted and rows.at(wanted) != cols.at(wanted) and any(trial.strategies.at(wanted, 3)):
                    seen.append(wanted)
        if all(rows.at(sizes) == cols.at(sizes) for sizes in seen):
            return True
    return False
