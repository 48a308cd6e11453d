"""Standard results: one that is the goal, or one that gives the value of a part of it."""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple

from proofs_checks.lessons.library.matching import Binding, Matcher, key, meanings, parts_by_value
from proofs_checks.lessons.library.reading import Theorem, theorems
from proofs_checks.lessons.library.telling import Teller
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import calculation
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    UNIT,
    count,
    equal,
    flip,
    holds_any,
    length,
    meaning,
    minus,
    monomial,
    negative,
    over,
    times,
    visible,
    with_args,
    zero,
)
from theory.language import Distribution, Fact, Independence, Problem, Relation, Size, Term, subterms
from theory.language.binders import written_out
from theory.language.builders import is_zero, number, summands
from theory.language.operators import DERIVATIVES, MOMENTS, SELECTORS
from theory.language.properties import DEFINITE, SEMIDEFINITE

OPEN = MOMENTS | DERIVATIVES | {"given"}
STARTING = "start from the standard result"  # the least of ideas
FEWEST_TERMS = 3  # of an equation that their values identify: with two, any true one would do


class Distance(IntEnum):
    """Between a fact and a theorem that says the same."""

    NONE = 0
    REARRANGED = 1
    RESPELLED = 2


class Use(NamedTuple):
    """At this binding, a conclusion of the theorem is an equation for a `part` of the goal."""

    theorem: Theorem
    binding: Binding
    conclusion: Relation
    part: Term


class Application(NamedTuple):
    """At this binding, a conclusion of the theorem is the fact, with its gap divided by the `factor`.

    That is None where the two agree only in the values of their terms.
    """

    fact: Fact
    theorem: Theorem
    binding: Binding
    conclusion: Fact
    factor: Term | None = UNIT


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


def _is_sidewise(board: Board, fact: Fact, other: Fact) -> bool:
    return {key(board, x) for x in fact.terms} == {key(board, x) for x in other.terms}


def _needs_multiplying_out(board: Board, fact: Fact, shown: Fact) -> bool:
    """Whether an equation differs from the one shown by more than the sides on which its terms stand."""
    if not isinstance(fact, Relation) or fact.op != "=" or any(holds_any(x, OPEN) for x in fact.terms):
        return False
    ours, theirs = (
        {
            key(board, z)
            for side in x.terms
            for y in summands(side)
            for z in (y, negative(y))
            if not is_zero(y)
        }
        for x in (fact, shown)
    )
    return ours != theirs


def _restate(board: Board, fact: Fact, shown: Fact, factor: Term) -> None:
    """From the theorem's way of writing its result to the user's."""
    names, is_sidewise = _new_names(fact, shown), _is_sidewise(board, fact, shown)
    if is_sidewise and board.respell(shown, fact, definitions_of(names) if names else ""):
        return None
    if {board.routine.key(x) for x in fact.terms} == {board.routine.key(x) for x in shown.terms}:
        return None
    if not is_sidewise and _needs_multiplying_out(board, fact, shown):
        with suppress(NoWay):
            return board.write(calculation(board, *sorted(fact.terms, key=length, reverse=True)))
    if is_sidewise or not isinstance(fact, Relation) or not isinstance(shown, Relation) or fact.op == "=":
        how = "the same, written out" if is_sidewise and not names else "rearrange that"
        how = "from above" if is_sidewise and names else how
        if is_sidewise and any(x.op == "sum" for y in fact.terms for x in visible(y)):
            how = "the same, written with sums"
        return board.state(fact, f"{how}; {definitions_of(names)}" if names else how)
    gap, theirs = minus(*fact.operands), minus(*shown.operands)
    chain = Chain(gap).then(
        theirs if factor == UNIT else times(factor, theirs),
        f"{definitions_of(names)}; collect the terms" if names else "collect the terms",
    )
    return board.write(chain.then(zero(gap.shape), "from above", ">" if fact.kind == DEFINITE else ">="))


def _differing(board: Board, ours: Term, theirs: Term) -> tuple[Term, Term] | None:
    """The parts in which two terms of one value are written differently, outside any moment."""
    if key(board, ours) == key(board, theirs):
        return None
    first, second = meaning(ours), meaning(theirs)
    if first.op == second.op and first.op in (*OPEN, "neg", "div") and len(first.args) == len(second.args):
        pairs = [x for x in zip(first.args, second.args, strict=True) if not board.routine.alike(*x)]
        if len(pairs) == 1 and len(set(map(board.routine.value_key, pairs[0]))) == 1:
            return _differing(board, *pairs[0])
    if holds_any(ours, OPEN):
        raise NoWay
    return ours, theirs


def _pairs(board: Board, fact: Fact, theirs: Fact) -> list[tuple[Term, Term]]:
    """The sides of the two, or else their terms, paired by value. Empty where they do not agree."""
    value = board.routine.value_key
    sides = [x.operands if isinstance(x, Relation) else x.terms for x in (fact, theirs)]
    is_plain = fact.kind == "zero" and not any(holds_any(x, OPEN) for x in fact.terms)
    if not is_plain and list(map(value, sides[0])) == list(map(value, sides[1])):
        return list(zip(*sides, strict=True))
    ours, other = parts_by_value(board, fact), parts_by_value(board, theirs)
    if ours.keys() != other.keys() or (is_plain and len(ours) < FEWEST_TERMS):
        return []
    return [(ours[x], other[x]) for x in ours]


def _respell(board: Board, fact: Fact, shown: Fact) -> None:
    """From the theorem's result to one whose terms have the same values, and are written otherwise."""
    is_ratio = isinstance(fact, Distribution) and fact.family in ("t", "F")
    if is_ratio and board.respell(shown, fact):
        return None
    if _is_sidewise(board, fact, shown):
        return _restate(board, fact, shown, UNIT)
    if not (pairs := _pairs(board, fact, shown)):
        raise NoWay
    for differing in filter(None, (_differing(board, *pair) for pair in pairs)):
        board.prove(equal(*differing))
    return board.state(fact, "from above")


def _agreeing(board: Board, fact: Fact, theirs: Fact) -> Fact | None:
    """The fact, or an equation turned round, if its terms have the values of the theorem's."""
    ways = [fact, fact.with_terms(fact.terms[::-1])] if fact.kind == "zero" else [fact]
    return next((x for x in ways if _pairs(board, x, theirs)), None)


def _apply(board: Board, application: Application) -> None:
    fact, theorem, binding, conclusion, factor = application
    teller = Teller(board, theorem, binding)
    if len(board.goals) > 1 and teller.may_quote and factor in (UNIT, None):
        return teller.quote(fact)
    teller.tell(len(board.goals) == 1 or all(x.kind in (DEFINITE, SEMIDEFINITE) for x in board.goals))
    shown = teller.fact(conclusion)
    return _restate(board, fact, shown, factor) if factor else _respell(board, fact, shown)


def _spelled(fact: Fact) -> set[str]:
    """Its sides, but for brackets and names."""
    return {quoted(written_out(x)).replace("(", "").replace(")", "") for x in fact.terms}


def _unshared(board: Board, fact: Fact, theirs: Fact) -> int:
    """How many parts only one of the two writes."""
    ours, other = (
        {key(board, x) for x in subterms(one.terms) if x.op not in SELECTORS} for one in (fact, theirs)
    )
    return len(ours ^ other)


def _applications(board: Board, fact: Fact, special: bool) -> list[Application]:
    """First those of the theorems that are written most as the fact is."""
    matcher, ranked, is_lemma = Matcher(board, fact.terms, special), [], len(board.goals) > 1
    wanted = {x: factor for factor, one in [*_multiples(board, fact)][::-1] for x in meanings(board, one)}
    is_random = isinstance(fact, Distribution | Independence) or any(holds_any(x, OPEN) for x in fact.terms)
    has_sums = any(x.op == "sum" for side in fact.terms for x in visible(side))
    for theorem in theorems().values():
        if not theorem.stands_alone or (is_lemma and theorem.is_basic):
            continue
        for conclusion in (x for x in theorem.link.conclusions if _kind(x) == _kind(fact)):
            for binding in matcher.bindings(theorem, conclusion.terms):
                theirs, one = binding.fact(conclusion), Application(fact, theorem, binding, conclusion)
                found = meanings(board, theirs) & wanted.keys()
                if theorem.is_basic and board.routine.alike(theirs.terms[0], theirs.terms[-1]):
                    if _spelled(theirs) != _spelled(fact) or not (found or len(fact.terms) > 1):
                        continue
                    distance = Distance.NONE
                elif found:
                    one, turned = (
                        one._replace(factor=wanted[found.pop()]),
                        theirs.with_terms(map(flip, theirs.terms)),
                    )
                    is_near = _is_sidewise(board, fact, theirs) or _is_sidewise(board, fact, turned)
                    distance = Distance.NONE if is_near else Distance.REARRANGED
                elif (special or is_random or theorem.has_any_spelling) and (
                    way := _agreeing(board, fact, theirs)
                ):
                    one, distance = one._replace(fact=way, factor=None), Distance.RESPELLED
                else:
                    continue
                if is_lemma and distance and not (special or theorem.citation or is_random):
                    continue  # a detour, for what is only a step
                if (
                    distance == Distance.REARRANGED
                    and not (special or is_lemma)
                    and _needs_multiplying_out(board, fact, theirs)
                ):
                    continue  # a calculation may do better, and quote it
                if (
                    has_sums
                    and not theorem.is_basic
                    and board.routine.alike(*theirs.terms[:1], theirs.terms[-1])
                    and fact.kind == "zero"
                ):
                    continue  # multiplying out under the sum keeps the user's notation
                ranked.append(((distance, _unshared(board, fact, theirs)), one))
    return [one for _, one in sorted(ranked, key=itemgetter(0))]


def _kind(fact: Fact) -> str:
    return fact.family if isinstance(fact, Distribution) else fact.kind


def by_theorem(board: Board, fact: Fact, special: bool = False) -> None:
    for application in _applications(board, fact, special):
        before = board.page.copy()
        with suppress(NoWay, Problem):
            return _apply(board, application)
        board.page = before
    raise NoWay


def quotes(board: Board, fact: Fact) -> bool:
    """States the fact in one line, if it is a standard result that may be quoted."""
    for one in _applications(board, fact, False):
        if (teller := Teller(board, one.theorem, one.binding)).may_quote:
            with suppress(NoWay, Problem):
                teller.quote(fact)
                return True
    return False


def uses(board: Board, terms: tuple[Term, ...], parts: list[Term], special: bool = False) -> list[Use]:
    """The equations of the library whose left side is one of these parts of the terms, the largest first."""

    def look(term: Term) -> int:
        return board.routine.value_key(term) if term.op in OPEN else key(board, term)

    matcher, found = Matcher(board, terms, special), []
    keys = {look(x): x for x in parts if x.args and x.op != "at"}
    only_moments = all(x.op in OPEN for x in parts)
    for theorem in (x for x in theorems().values() if x.stands_alone and not x.is_basic):
        for conclusion in theorem.link.conclusions:
            if isinstance(conclusion, Relation) and conclusion.op == "=":
                if only_moments and conclusion.left.op not in OPEN:
                    continue
                for binding in matcher.bindings(theorem, (conclusion.left,)):
                    left, right = binding.fact(conclusion).terms
                    if (part := keys.get(look(left))) and not board.routine.alike(left, right):
                        found.append(Use(theorem, binding, conclusion, part))
                        break
    return sorted(found, key=lambda use: -length(written_out(use.part)))


def told(board: Board, use: Use) -> Term:
    """Quotes the equation or writes its proof, and returns the value that it gives."""
    teller = Teller(board, use.theorem, use.binding)
    is_claimed = any(use.part in goal.terms for goal in board.goals[:1])
    if teller.may_quote and not is_claimed:
        teller.quote(fact := equal(use.part, teller.value(use.conclusion)))
        board.hint(f"{STARTING} {quoted(fact)}")
        return fact.right
    teller.tell(is_claimed)
    shown = teller.fact(use.conclusion)
    fact = equal(use.part, shown.terms[1])
    _respell(board, fact, shown)
    return shown.terms[1]


def recalled(board: Board, moment: Term) -> Term | None:
    """The value of a moment, if a line above, an earlier claim or a standard result gives it."""
    ours = key(board, moment)
    for fact in (x for x in board.page.facts if isinstance(x, Relation) and x.op == "="):
        if fact.reason == "from above" and fact.left.op in OPEN and key(board, fact.left) == ours:
            return fact.right
    values = [x for x in board.earlier() if isinstance(x, Relation) and x.op == "=" and x.left == moment]
    for fact in sorted(values, key=lambda x: length(x.right)):
        if not holds_any(fact.right, OPEN) and board.cites(fact):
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
