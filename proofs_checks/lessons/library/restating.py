"""The last lines of a standard proof: from the theorem's way of writing its result to the user's."""

from contextlib import suppress

from proofs_checks.lessons.library.matching import key
from proofs_checks.lessons.working.board import Board, Chain, NoWay
from proofs_checks.lessons.working.calculator import calculation
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    OPEN,
    UNIT,
    equal,
    is_open,
    length,
    meaning,
    minus,
    negative,
    times,
    visible,
    zero,
)
from theory.language import Distribution, Fact, Property, Relation, Term, subterms
from theory.language.builders import is_zero, summands
from theory.language.properties import DEFINITE

FEWEST_TERMS = 3  # of an equation that their values identify: with two, any true one would do


def is_sidewise(board: Board, fact: Fact, other: Fact) -> bool:
    """Whether their sides are the same by routine."""
    return {key(board, x) for x in fact.terms} == {key(board, x) for x in other.terms}


def _signed_terms(fact: Fact) -> list[Term]:
    """Those of both sides of a relation, as if on one side."""
    if not isinstance(fact, Relation):
        return list(fact.terms)
    large, small = fact.operands
    return [x for x in (*summands(large), *map(negative, summands(small))) if not is_zero(x)]


def needs_multiplying_out(board: Board, fact: Fact, shown: Fact) -> bool:
    """Whether an equation differs from the one shown by more than the sides on which its terms stand."""
    if fact.kind != "zero" or is_open(*fact.terms):
        return False
    ours, theirs = (
        {key(board, z) for y in _signed_terms(x) for z in (y, negative(y))} for x in (fact, shown)
    )
    return ours != theirs


def paired_by_value(board: Board, fact: Fact, theirs: Fact) -> list[tuple[Term, Term]]:
    """The sides of the two, or else their terms. Empty where they do not agree."""
    value = board.routine.value_key
    sides = [x.operands if isinstance(x, Relation) else x.terms for x in (fact, theirs)]
    is_plain = fact.kind == "zero" and not is_open(*fact.terms)
    if not is_plain and list(map(value, sides[0])) == list(map(value, sides[1])):
        return list(zip(*sides, strict=True))
    ours, other = ({value(x): x for x in _signed_terms(one)} for one in (fact, theirs))
    if ours.keys() != other.keys() or (is_plain and len(ours) < FEWEST_TERMS):
        return []
    return [(ours[x], other[x]) for x in ours]


def restate(board: Board, fact: Fact, shown: Fact, factor: Term = UNIT) -> None:
    """By routine, the gap of the fact is the `factor` times that of the one shown."""
    used = subterms(shown.terms)
    names = [x for side in fact.terms for x in visible(side) if x.op == "ref" and x not in used]
    defining = definitions_of(names) if names else ""
    is_same = is_sidewise(board, fact, shown) or isinstance(fact, Property)
    if is_same and board.respell(shown, fact, defining):
        return None
    if {board.routine.key(x) for x in fact.terms} == {board.routine.key(x) for x in shown.terms}:
        return None
    if is_same:
        has_sums = any(x.op == "sum" for side in fact.terms for x in visible(side))
        how = (
            "the same, written with sums" if has_sums else "from above" if names else "the same, written out"
        )
        return board.state(fact, "; ".join(filter(None, [how, defining])))
    if needs_multiplying_out(board, fact, shown):
        with suppress(NoWay):
            large, small = sorted(fact.terms, key=length, reverse=True)
            return board.write(calculation(board, large, small))
    if not isinstance(fact, Relation) or not isinstance(shown, Relation) or fact.op == "=":
        return board.state(fact, "; ".join(filter(None, ["rearrange that", defining])))
    gap, theirs = minus(*fact.operands), minus(*shown.operands)
    why = "; ".join(filter(None, [defining, "collect the terms"]))
    chain = Chain(gap).then(theirs if factor == UNIT else times(factor, theirs), why)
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
    if is_open(ours):
        raise NoWay
    return ours, theirs


def respell(board: Board, fact: Fact, shown: Fact) -> None:
    """The terms of the fact have the values of those shown, and may be written otherwise."""
    is_ratio = isinstance(fact, Distribution) and fact.family in ("t", "F")
    if is_ratio and board.respell(shown, fact):
        return None
    if is_sidewise(board, fact, shown):
        return restate(board, fact, shown)
    if not (pairs := paired_by_value(board, fact, shown)):
        raise NoWay
    for differing in filter(None, (_differing(board, *pair) for pair in pairs)):
        board.prove(equal(*differing))
    return board.state(fact, "from above")
