"""Quadratic forms, and products of the blocks of a partitioned matrix."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Factor, Product, is_difference, sums_in
from proofs_checks.notes.looks.values import symbols_in

_INDICES = tuple("ijkt")


class Block(NamedTuple):
    letter: str
    row: str
    column: str

    @property
    def is_diagonal(self) -> bool:
        return self.row == self.column


def _block(factor: Factor) -> Block | None:
    """`A_12` or `Sigma_ab`. The subscripts of an inverse or a transpose are the other way round."""
    script = factor.symbol.script("_")
    if not script or not factor.letter[:1].isupper() or factor.symbol.op != "_" or abs(factor.power) != 1:
        return None
    places = list(script.op) if script.op.isdigit() else [x.key for x in script.parts if x.op != ","]
    is_named = factor.letter == "Sigma" and all(x.isalpha() and x not in _INDICES for x in places)
    if len(places) != 2 or script.op == "add" or not (is_named or all(map(str.isdigit, places))):
        return None
    return Block(factor.letter, *(places[::-1] if factor.is_turned != (factor.power < 0) else places))


def _dominoes(term: Product) -> Iterator[Oddity]:
    """Beside an inverted block, as in a conditional law."""
    for left, right in pairwise(term.factors):
        one, other = _block(left), _block(right)
        if (
            one
            and other
            and one.letter == other.letter
            and left.power != right.power
            and one.column != other.row
        ):
            (pivot, beside), part = ((one, other), left) if left.power < 0 else ((other, one), right)
            if pivot.is_diagonal and pivot.row in beside[1:] and part.written.op == "^":
                message = f"the subscripts of the block `{PART}` do not meet those of the one beside it"
                yield Oddity(part.written, message, (rules.DOMINO,))


def _complement(first: Product, second: Product) -> Iterator[Oddity]:
    """`A_11 - A_12 A_22^-1 A_21`."""
    if (len(first.factors), len(second.factors)) != (1, 3):
        return
    corner, left, pivot, right = map(_block, first.factors + second.factors)
    if not left or left.is_diagonal or first.factors[0].power < 0:
        return
    letter, row, column = left
    if (corner, pivot, right) != ((letter, row, row), (letter, column, column), (letter, column, row)):
        return
    if second.factors[1].power < 0 < first.number * second.number and second.factors[1].written.op == "^":
        message = f"in a Schur complement, as in a conditional covariance, `{PART}` is subtracted"
        yield Oddity(second.written.unsigned, message, (rules.COMPLEMENT,))


def _is_vector(factor: Factor) -> bool:
    """Whether it is a difference, and not of matrices."""
    lasts = [term.factors[-1] for term in factor.args[0] if term.factors] if is_difference(factor) else []
    is_matrix = all(last.letter[:1].isupper() or last.is_turned for last in lasts)
    return len(lasts) > 1 and not is_matrix and factor.power == 1


def _unturned(term: Product) -> Iterator[Oddity]:
    """`u M u`, where u is a difference of vectors and M a matrix. Nobody writes scalars so."""
    if any(factor.is_turned and is_difference(factor) for factor in term.factors):
        return
    for (start, first), (end, last) in combinations(enumerate(term.factors), 2):
        if first.key == last.key and _is_vector(first) and _is_vector(last) and end > start + 1:
            between = term.factors[start + 1 : end]
            symbols = symbols_in((term._replace(factors=between),)).values()
            is_marked = any(x.written.op == "^" and (x.is_turned or x.power == -1) for x in between)
            if any(x.letter[:1].isupper() for x in symbols) and (
                is_marked or between[0].letter[:1].isupper()
            ):
                message = f"this quadratic form has `{PART}` on both sides, and no transpose"
                yield Oddity(first.written, message, (rules.UNTURNED, *([] if is_marked else [rules.BRIEF])))


def odd_matrices(equation: Equation) -> Oddities:
    for place, side in enumerate(equation.totals):
        for total in sums_in(side):
            found = [oddity for pair in pairwise(total) for oddity in _complement(*pair)]
            for term in (term for term in total if term.factors[1:]):
                found += [*_dominoes(term), *_unturned(term)]
            yield from ((place, oddity) for oddity in found)
