"""An equivalence between two relations whose gaps differ by a factor: one identity shows both ways."""

from collections.abc import Iterator
from fractions import Fraction

from proofs_checks.lessons.methods.equations import joined
from proofs_checks.lessons.methods.orders import sight
from proofs_checks.lessons.working.board import Board, NoWay, quoted
from proofs_checks.lessons.working.notation import (
    UNIT,
    equal,
    is_open,
    length,
    minus,
    monomial,
    negative,
    over,
    times,
)
from theory.language import Fact, Relation, Term, subterms
from theory.language.builders import number
from theory.language.properties import DEFINITE, SEMIDEFINITE

LONGEST_FACTOR = 6  # symbols
_SIGNS = {DEFINITE: "positive", SEMIDEFINITE: "nonnegative", "zero": "0"}


def _factors(board: Board, gaps: list[Term], has_any_sign: bool) -> Iterator[Term]:
    parts = [x for x in subterms(gaps) if x.shape.is_scalar and length(x) <= LONGEST_FACTOR]
    positive = [x for x in parts if x.op != "number" and not is_open(x) and sight(board, x, True)]
    for scalar in (UNIT, *positive, *(over(UNIT, x) for x in positive)):
        for weight in (1, 2, Fraction(1, 2)):
            yield (factor := monomial(times(number(weight), scalar)).term)
            if has_any_sign:
                yield negative(factor)


def by_one_identity(board: Board, first: Fact, second: Fact) -> None:
    if not isinstance(first, Relation) or not isinstance(second, Relation):
        raise NoWay
    if first.kind != second.kind or first.kind not in _SIGNS or first.left.shape != second.left.shape:
        raise NoWay
    gaps = [minus(*x.operands) for x in (first, second)]
    for factor in _factors(board, gaps, first.kind == "zero"):
        multiple = gaps[1] if factor == UNIT else times(factor, gaps[1])
        if board.seems(equal(gaps[0], multiple)):
            break
    else:
        raise NoWay
    board.idea("one identity gives both directions: the two gaps differ only by a factor")
    if is_open(gaps[0], multiple):
        board.prove(equal(gaps[0], multiple))
    else:
        board.write(joined(board, gaps[0], multiple))
    sign = _SIGNS[first.kind] if gaps[0].shape.is_scalar or first.kind == "zero" else first.kind
    why = "" if factor == UNIT else f", since {quoted(factor)} is {'not 0' if sign == '0' else 'positive'}"
    board.say(f"So {quoted(gaps[0])} is {sign} exactly when {quoted(gaps[1])} is{why}.")
