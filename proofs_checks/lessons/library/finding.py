"""Searches the library for the results that are a goal, or that give the value of a part of one."""

from collections.abc import Hashable, Iterator
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.lessons.library.matching import Binding, Matcher, key, meanings
from proofs_checks.lessons.library.reading import Theorem, theorems
from proofs_checks.lessons.library.restating import is_sidewise, needs_multiplying_out, paired_by_value
from proofs_checks.lessons.working.board import Board, unbracketed
from proofs_checks.lessons.working.notation import (
    OPEN,
    UNIT,
    count,
    flip,
    is_open,
    length,
    minus,
    monomial,
    over,
    times,
    visible,
    zero,
)
from theory.language import Distribution, Fact, Independence, Relation, Size, Term, subterms
from theory.language.binders import written_out
from theory.language.builders import number
from theory.language.operators import SELECTORS
from theory.language.properties import DEFINITE, SEMIDEFINITE


class Distance(IntEnum):
    """Between a fact and a theorem that says the same."""

    NONE = 0  # each side is the same by routine
    REARRANGED = 1  # their gaps are
    RESPELLED = 2  # their terms have the same values


class Application(NamedTuple):
    """At this binding, the theorem says the fact, or says it with its gap divided by the `factor`."""

    fact: Fact
    theorem: Theorem
    binding: Binding
    distance: Distance = Distance.NONE
    factor: Term = UNIT

    @property
    def theirs(self) -> Fact:
        return self.binding.fact(self.theorem.conclusion)


class Use(NamedTuple):
    """At this binding, the theorem is an equation for a `part` of the goal."""

    theorem: Theorem
    binding: Binding
    part: Term


def _multiples(board: Board, fact: Fact) -> Iterator[tuple[Term, Fact]]:
    """The fact, and an order between scalars with its gap divided by a plainly positive factor."""
    yield UNIT, fact
    if isinstance(fact, Relation) and fact.kind in (DEFINITE, SEMIDEFINITE) and fact.left.shape.is_scalar:
        sizes = [UNIT, *(count(Size.of(x)) for x in board.scope.sizes)]
        for factor in (monomial(times(number(x), y)).term for x in (1, Fraction(1, 2), 2) for y in sizes):
            gap = over(minus(*fact.operands), factor)
            yield factor, Relation(">" if fact.kind == DEFINITE else ">=", gap, zero(gap.shape))


def _kind(fact: Fact) -> str:
    return fact.family if isinstance(fact, Distribution) else fact.kind


def _spelled(fact: Fact) -> set[str]:
    """Its sides, but for brackets and names."""
    return {unbracketed(written_out(x)) for x in fact.terms}


class _Search:
    """For the theorems that say one fact. A `special` one takes special cases and detours too."""

    def __init__(self, board: Board, fact: Fact, special: bool) -> None:
        self.board, self.fact, self.special = board, fact, special
        self.is_step = len(board.goals) > 1
        self.is_about_laws = isinstance(fact, Distribution | Independence) or is_open(*fact.terms)
        self.shapes = {x.shape for term in fact.terms for x in (term, flip(term))}
        multiples = [*_multiples(board, fact)][::-1]
        self.factors: dict[Hashable, Term] = {x: by for by, one in multiples for x in meanings(board, one)}

    def _compared(self, theorem: Theorem, binding: Binding) -> Application | None:
        board, fact, one = self.board, self.fact, Application(self.fact, theorem, binding)
        theirs = one.theirs
        found = meanings(board, theirs) & self.factors.keys()
        if len(fact.terms) > 1 and board.routine.alike(*theirs.terms[:2]) and theorem.is_basic:
            return one if _spelled(theirs) == _spelled(fact) else None  # only its spelling tells it apart
        if found:
            is_near = any(
                is_sidewise(board, fact, x) for x in (theirs, theirs.with_terms(map(flip, theirs.terms)))
            )
            distance = Distance.NONE if is_near else Distance.REARRANGED
            return one._replace(distance=distance, factor=self.factors[found.pop()])
        if self.special or self.is_about_laws or theorem.has_any_spelling:
            for way in (fact, fact.with_terms(fact.terms[::-1])) if fact.kind == "zero" else (fact,):
                if paired_by_value(board, way, theirs):
                    return one._replace(fact=way, distance=Distance.RESPELLED)
        return None

    def _is_detour(self, one: Application) -> bool:
        """Whether a calculation is likely to do better."""
        has_sums = any(x.op == "sum" for side in self.fact.terms for x in visible(side))
        is_routine = self.fact.kind == "zero" and self.board.routine.alike(*one.theirs.terms)
        if has_sums and is_routine and not one.theorem.is_basic:
            return True  # multiplying out under the sum keeps the user's notation
        if self.special or one.distance == Distance.NONE:
            return False
        if self.is_step:
            return not (one.theorem.citation or self.is_about_laws)
        return one.distance == Distance.REARRANGED and needs_multiplying_out(self.board, one.fact, one.theirs)

    def _unlikeness(self, one: Application) -> tuple[Distance, int]:
        """After the distance, how many parts only one of the two writes."""
        ours, theirs = (
            {key(self.board, x) for x in subterms(fact.terms) if x.op not in SELECTORS}
            for fact in (self.fact, one.theirs)
        )
        return one.distance, len(ours ^ theirs)

    def found(self) -> list[Application]:
        matcher = Matcher(self.board, self.fact.terms, self.special)
        compared = (
            self._compared(theorem, binding)
            for theorem in theorems(matcher.marks)
            if theorem.stands_alone and _kind(theorem.conclusion) == _kind(self.fact)
            if not (self.is_step and theorem.is_basic)
            for binding in matcher.bindings(theorem, theorem.conclusion.terms)
            if binding.shape(theorem.conclusion.terms[0].shape) in self.shapes
        )
        return sorted((x for x in compared if x and not self._is_detour(x)), key=self._unlikeness)


def applications(board: Board, fact: Fact, special: bool = False) -> list[Application]:
    """First those of the theorems that are written most as the fact is."""
    return _Search(board, fact, special).found()


def uses(board: Board, terms: tuple[Term, ...], parts: list[Term], special: bool = False) -> list[Use]:
    """The equations of the library whose left side is one of these parts of the terms, the largest first."""

    def look(term: Term) -> int:
        return board.routine.value_key(term) if term.op in OPEN else key(board, term)

    matcher, found = Matcher(board, terms, special), []
    keys = {look(x): x for x in parts if x.args and x.op != "at"}
    only_moments = all(x.op in OPEN for x in parts)
    for theorem in (x for x in theorems(matcher.marks) if x.stands_alone and not x.is_basic):
        equation = theorem.conclusion
        if equation.kind != "zero" or (only_moments and equation.terms[0].op not in OPEN):
            continue
        for binding in matcher.bindings(theorem, equation.terms[:1]):
            left, right = binding.fact(equation).terms
            if (part := keys.get(look(left))) and not board.routine.alike(left, right):
                found.append(Use(theorem, binding, part))
                break
    return sorted(found, key=lambda use: -length(written_out(use.part)))
