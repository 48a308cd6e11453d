"""What a false claim is about. A repair that keeps to it is likelier to be what was meant."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import NamedTuple

from proofs_checks.engine.results import Result
from proofs_checks.repairs.variants import facts_of, is_order, is_standard_normal, parameters
from theory.language import Claim, Fact, Independence, Problem, Relation, Term, subterms, type_term
from theory.language.binders import free_names
from theory.language.builders import is_zero
from theory.language.operators import DERIVATIVES, MOMENTS

# The doubts, which put a guess behind the value or the condition that is worked out.
INSIDE, ASSUMES, OTHER_ESTIMATOR, STRAYS = 0.4, 0.6, 1.3, 2.0
AFTER_THE_VALUE = 1.5  # for the hypothesis of a known result, where one side has a value to give first
OTHER_QUESTION = 0.6  # the left side of an equation is changed
NOT_STANDARD = 0.8  # whoever writes N(0, 1) has tried to standardise
OTHER_VECTORS = 0.7  # are said to be independent
OTHER_MOMENT = 1.6  # than the one that an ill-shaped equation speaks of
SLIP_OF_THE_PEN = 1.1  # the cost of a direction, a mark, a sign or a similar name
SLIP_THROUGHOUT = 1.35  # and of one that is made at several places
SLIP_OF_A_NAME = 1.65
_COUNTING = ("tr", "rank", "sum")


def is_worked_out(term: Term) -> bool:
    """Whether it holds a moment or a derivative."""
    return any(part.op in MOMENTS or part.op in DERIVATIVES for part in subterms([term]))


def _is_random(term: Term, claim: Claim) -> bool:
    return not claim.scope.random.isdisjoint(free_names([term]))


class Subject(NamedTuple):
    """The false fact, raw and typed, and its sides that a repair should keep, if any stand out."""

    raw: Fact
    typed: Fact
    place: int  # from the end, since a repair may put a premise before it
    sides: tuple[int, ...]

    @property
    def asks_for_a_value(self) -> bool:
        """Whether it sets a moment of an expression equal to a formula."""
        return self.typed.kind == "zero" and len(self.sides) == 1 and not is_zero(self.typed.terms[-1])

    def doubt(self, repaired: Claim, cost: float, assumes: bool) -> float:
        """About a guessed repair."""
        if not self.sides:
            return 0.0 if assumes else self._of_plain_edit(repaired, cost)
        if assumes:
            return ASSUMES
        if self.typed in facts_of(repaired):  # a premise has changed
            is_solution = repaired.raw is not None and repaired.raw.arrows == ("<=>",)
            return 0.0 if cost <= SLIP_OF_THE_PEN or is_solution else STRAYS
        new = facts_of(repaired)[self.place :][0]
        if not isinstance(new, Relation) or self._is_kept(new, repaired):
            return 0.0
        before, after = (_random_parts((x.terms[k] for k in self.sides), repaired) for x in (self.typed, new))
        is_inside = new.kind == self.typed.kind and all(
            new.terms[k].op == self.typed.terms[k].op and new.terms[k].shape == self.typed.terms[k].shape
            for k in self.sides
        )
        is_inside &= _mentions(new.terms, repaired) == _mentions(self.typed.terms, repaired)
        if before and before == after and is_inside and cost <= SLIP_THROUGHOUT:
            return 0.0 if is_order(new) else INSIDE  # a mark or a sign inside the moment
        return STRAYS if before <= after else inf

    def _of_plain_edit(self, repaired: Claim, cost: float) -> float:
        """Where no side stands out, the left one is still more often the question."""
        assert repaired.raw
        old, new = self.raw, repaired.raw.facts[self.place :][0]
        if self._loses_its_estimator(repaired):
            return OTHER_ESTIMATOR
        if is_standard_normal(old) and new.terms[0] == old.terms[0] and new.terms != old.terms:
            return NOT_STANDARD if getattr(new, "family", "") == "N" else 0.0
        if isinstance(old, Independence) and new.terms != old.terms and cost > SLIP_OF_A_NAME:
            return OTHER_VECTORS
        is_formula = self.typed.kind == "zero" and old.terms[0].args and free_names(self.typed.terms[1:])
        return OTHER_QUESTION if is_formula and new.terms[0] != old.terms[0] else 0.0

    def _loses_its_estimator(self, repaired: Claim) -> bool:
        """Whether an estimating equation has become that of another estimator."""
        if self.typed.kind != "zero" or not is_zero(self.typed.terms[-1]):
            return False
        shapes = {parameter.shape for parameter in parameters(repaired)}
        lost = _random_parts(self.typed.terms, repaired).difference(repaired.terms)
        return any(term.op == "ref" and term.shape in shapes for term in lost)

    def _is_kept(self, new: Relation, claim: Claim) -> bool:
        """Whether an edit gives the value of the side that is kept, or bounds it, or turns an order round.

        One that changes that side does as well, if it brings in what the other side speaks of.
        """
        old = self.typed.terms
        if all(new.terms[k] == old[k] for k in self.sides):
            return is_order(new) == is_order(self.typed)
        if is_order(self.typed) or is_order(new):
            return (is_order(self.typed) == is_order(new) and _moments(new.terms) == _moments(old)) or set(
                new.terms
            ) == set(old)
        [kept], depends_on = self.sides, claim.scope.depends_on
        if _mentions([new.terms[kept]], claim) < _mentions([old[kept]], claim):
            return False
        other, edited = [old[1 - kept]], [new.terms[kept]]
        strangers = free_names(other) - depends_on([old[kept]])
        named = _random_parts(other, claim) - _random_parts([old[kept]], claim)
        return new.terms[1 - kept] in other and bool(
            strangers & depends_on(edited) or named & _random_parts(edited, claim)
        )


def _moments(terms: Iterable[Term]) -> set[Term]:
    return {x for x in subterms(terms) if x.op in MOMENTS}


def _random_parts(terms: Iterable[Term], claim: Claim) -> set[Term]:
    return {x for x in subterms(terms) if x.op in ("var", "ref") and _is_random(x, claim)}


def _mentions(terms: Iterable[Term], claim: Claim) -> int:
    """How often something random is named, with powers written out."""
    count = 0
    for term in terms:
        if term.op in ("var", "ref"):
            count += _is_random(term, claim)
        else:
            count += _mentions(term.args, claim) * (term.value if term.op == "power" else 1)
    return count


def _kept_sides(fact: Relation, claim: Claim) -> tuple[int, ...]:
    """An order's moments. An equation's first moment or derivative, its only estimator, or what it counts."""
    worked_out = tuple(k for k, term in enumerate(fact.terms) if is_worked_out(term))
    if fact.op != "=":
        return worked_out if is_order(fact) else ()
    if worked_out:
        return worked_out[:1]
    if fact.left.op in _COUNTING and not free_names([fact.right]) and not is_zero(fact.right):
        return (0,)
    estimators = tuple(k for k, term in enumerate(fact.terms) if term.op == "ref" and _is_random(term, claim))
    is_solved = len(estimators) == 1 and fact.right not in subterms(fact.left.args)
    return estimators if is_solved else ()


def sound_side(claim: Claim, raw: Fact) -> tuple[Term, float] | None:
    """The well-formed moment or left side of an ill-shaped equation, and the doubt of changing it."""
    if claim.statement is None and raw.kind == "zero":
        side = next(filter(is_worked_out, raw.terms), raw.terms[0])
        with suppress(Problem):
            type_term(side, claim.scope)
            return side, OTHER_MOMENT if is_worked_out(side) else OTHER_QUESTION
    return None


def subject_of(result: Result) -> Subject | None:
    claim, typed = result.claim, result.failed
    if typed is None or claim.raw is None or typed not in facts_of(claim):
        return None
    place = facts_of(claim).index(typed)
    sides = _kept_sides(typed, claim) if isinstance(typed, Relation) else ()
    return Subject(claim.raw.facts[place], typed, place - len(claim.raw.facts), sides)
