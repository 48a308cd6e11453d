"""Standard results: one that is the goal, or one that gives the value of a part of it."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.lessons.library.matching import Binding, Matcher, key, meanings
from proofs_checks.lessons.library.reading import Theorem, theorems
from proofs_checks.lessons.library.telling import Teller
from proofs_checks.lessons.working.board import Board, Chain, NoWay
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    UNIT,
    count,
    holds_any,
    length,
    minus,
    monomial,
    over,
    times,
    visible,
    with_args,
    zero,
)
from theory.language import Fact, Problem, Relation, Size, Term, subterms
from theory.language.binders import written_out
from theory.language.builders import number
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.properties import DEFINITE, SEMIDEFINITE

OPEN = MOMENTS | DERIVATIVES | {"given"}


class Use(NamedTuple):
    """At this binding, a conclusion of the theorem is an equation for a `part` of the goal."""

    theorem: Theorem
    binding: Binding
    conclusion: Relation
    part: Term


def _new_names(fact: Fact, shown: Fact) -> list[Term]:
    """Those of the claim that the last line has not used."""
    used = subterms(shown.terms)
    return [x for side in fact.terms for x in visible(side) if x.op == "ref" and x not in used]


def _multiples(board: Board, fact: Fact) -> Iterator[tuple[Term, Fact]]:
    """The fact, and an order between scalars with its gap divided by a plainly positive factor."""
    yield UNIT, fact
    if isinstance(fact, Relation) and fact.kind in (DEFINITE, SEMIDEFINITE) and fact.left.shape.is_scalar:
        sizes = [UNIT, *(count(Size.of(x)) for x in board.scope.sizes)]
        for factor in (monomial(times(number(x), y)).term for x in (1, Fraction(1, 2), 2) for y in sizes):
            gap = over(minus(*fact.operands), factor)
            yield factor, Relation(">" if fact.kind == DEFINITE else ">=", gap, zero(gap.shape))


def _restate(board: Board, fact: Fact, shown: Fact, factor: Term) -> None:
    """From the theorem's way of writing its result to the user's."""
    if {board.routine.key(x) for x in fact.terms} == {board.routine.key(x) for x in shown.terms}:
        return None
    names = _new_names(fact, shown)
    is_sidewise = {key(board, x) for x in fact.terms} == {key(board, x) for x in shown.terms}
    if is_sidewise or not isinstance(fact, Relation) or not isinstance(shown, Relation) or fact.op == "=":
        how = "the same, written out" if is_sidewise and not names else "rearrange that"
        how = "from above" if is_sidewise and names else how
        return board.state(fact, f"{how}, with {definitions_of(names)}" if names else how)
    gap, theirs = minus(*fact.operands), minus(*shown.operands)
    chain = Chain(gap).then(
        theirs if factor == UNIT else times(factor, theirs),
        f"{definitions_of(names)}; collect the terms" if names else "collect the terms",
    )
    return board.write(chain.then(zero(gap.shape), "from above", ">" if fact.kind == DEFINITE else ">="))


def by_theorem(board: Board, fact: Fact, special: bool = False) -> None:
    matcher = Matcher(board, fact.terms, special)
    wanted = {x: factor for factor, one in [*_multiples(board, fact)][::-1] for x in meanings(board, one)}
    for theorem in theorems().values():
        for conclusion in theorem.link.conclusions:
            if conclusion.kind != fact.kind or (len(theorem.link.conclusions) > 1 and len(board.goals) > 1):
                continue
            for binding in matcher.bindings(theorem, conclusion.terms):
                if found := meanings(board, binding.fact(conclusion)) & wanted.keys():
                    before = board.page.copy()
                    with suppress(NoWay, Problem):
                        (teller := Teller(board, theorem, binding)).tell()
                        return _restate(board, fact, teller.fact(conclusion), wanted[found.pop()])
                    board.page = before
    raise NoWay


def uses(board: Board, terms: tuple[Term, ...], parts: list[Term], special: bool = False) -> list[Use]:
    """The equations of the library whose left side is one of these parts of the terms, the largest first."""
    matcher, found = Matcher(board, terms, special), []
    keys = {key(board, x): x for x in parts if x.args and x.op != "at"}
    for theorem in theorems().values():
        for conclusion in theorem.link.conclusions:
            if isinstance(conclusion, Relation) and conclusion.op == "=":
                for binding in matcher.bindings(theorem, (conclusion.left,)):
                    if part := keys.get(key(board, binding.term(conclusion.left))):
                        found.append(Use(theorem, binding, conclusion, part))
                        break
    return sorted(found, key=lambda use: -length(written_out(use.part)))


def told(board: Board, use: Use) -> Term:
    """Writes the proof of the equation, and returns the value that it gives."""
    (teller := Teller(board, use.theorem, use.binding)).tell()
    shown = teller.fact(use.conclusion)
    _restate(board, Relation("=", use.part, shown.terms[1]), shown, UNIT)
    return shown.terms[1]


def recalled(board: Board, moment: Term) -> Term | None:
    """The value of a moment, if a line above, an earlier claim or a standard result gives it."""
    ours = key(board, moment)
    for fact in (x for x in board.page.facts if isinstance(x, Relation) and x.op == "="):
        if fact.reason == "from above" and fact.left.op in OPEN and key(board, fact.left) == ours:
            return fact.right
    for fact in board.earlier():
        if isinstance(fact, Relation) and fact.op == "=" and fact.left == moment and board.cites(fact):
            return fact.right
    for use in uses(board, (moment,), [moment]):
        if holds_any(use.conclusion.right, OPEN):
            continue
        before = board.page.copy()
        with suppress(NoWay, Problem):
            return told(board, use)
        board.page = before
    return None


def with_value(term: Term, part: Term, value: Term) -> Term:
    """A name that holds the part is written out."""
    if term == part:
        return value
    if part not in subterms([term]):
        return term
    args = [with_value(x, part, value) for x in term.args]
    return args[0] if term.op == "ref" else with_args(term, args)
