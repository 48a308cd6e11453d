"""Sums over an index, written as products of matrices."""

from contextlib import suppress

from proofs_checks.lessons.working.board import Board
from proofs_checks.lessons.working.notation import (
    Monomial,
    call,
    flip,
    inverse,
    letters,
    meaning,
    monomial,
    ones,
    plus,
    replaced,
    selected,
    times,
)
from theory.language import ONE, Shape, Term
from theory.language.binders import bound_name, free_names
from theory.language.builders import summands


class _NoForm(Exception):
    """The summand depends on its index in some other way."""


class _Sum:
    def __init__(self, index: Term) -> None:
        self.index, self.name, self.size = index, bound_name(index), index.shape.rows

    def _moves(self, term: Term) -> bool:
        return self.name in free_names([term])

    def _stacked(self, row: Term) -> Term:
        """The matrix with these rows."""
        if not self._moves(row):
            return times(ones(self.size), row)
        if row.op == "ref":
            return self._stacked(row.args[0])
        if row.op == "add":
            return plus(*map(self._stacked, row.args))
        inner = row.args[0] if row.op == "transpose" else row
        if meaning(inner).op == "add":
            return plus(*(self._stacked(flip(x)) for x in meaning(inner).args))
        if inner.op == "select" and not self._moves(inner.args[0]):
            matrix, down, across = inner.args
            if down == self.index and not self._moves(across) and (inner is row or row.shape.is_scalar):
                return selected(matrix, None, across)
            if across == self.index and not self._moves(down) and (inner is not row or row.shape.is_scalar):
                return flip(selected(matrix, down))
            raise _NoForm
        one = monomial(row)
        moving = [x for x in (*one.above, *one.word) if self._moves(x)]
        if row.op == "mul" and one.above == (row,):
            word = letters(row) if self._moves(letters(row)[0]) else [flip(x) for x in letters(row)[::-1]]
            if not any(map(self._moves, word[1:])):
                return times(self._stacked(word[0]), *word[1:])
        elif len(moving) == 1 and moving[0] != row and not any(map(self._moves, (*one.below, *one.word[1:]))):
            rest = [x for x in (*one.above, *one.word) if x != moving[0]]
            return times(Monomial(one.weight, below=one.below).term, self._stacked(moving[0]), *rest)
        raise _NoForm

    def _diagonal(self, scalar: Term) -> Term:
        return Term("diagvec", (self._stacked(scalar),), None, Shape(self.size, self.size))

    def _traced(self, scalar: Term) -> Term | None:
        if scalar.op == "select" and scalar.args[1] == scalar.args[2] == self.index:
            return call("tr", scalar.args[0])
        word = letters(scalar)
        if len(word) > 1 and self._moves(word[0]) and self._moves(word[-1]):
            return call("tr", times(self._stacked(word[0]), *word[1:-1], flip(self._stacked(flip(word[-1])))))
        return None

    def total(self, summand: Term) -> Term:
        while summand.op == "ref" and self._moves(summand):
            summand = summand.args[0]
        if summand.op == "add":
            with suppress(_NoForm):
                if summand.shape.is_scalar:
                    return times(flip(ones(self.size)), self._stacked(summand))
            return plus(*map(self.total, summands(summand)))
        one = monomial(summand)
        above = [x for x in one.above if self._moves(x)]
        below = [x for x in one.below if self._moves(x)]
        still = [tuple(x for x in part if not self._moves(x)) for part in (one.above, one.below)]
        fixed = Monomial(one.weight, still[0], still[1]).term
        if len(above) == 1 and not below and not one.word and (traced := self._traced(above[0])):
            return times(fixed, traced)
        word, ends = list(one.word), list[Term]()
        places = [place for place, x in enumerate(word) if self._moves(x)]
        column = next((word[x] for x in places if word[x].shape.cols is ONE), None)
        row = next((word[x] for x in places if word[x].shape.rows is ONE), None)
        if len(places) != (column is not None) + (row is not None) or (word and not places):
            raise _NoForm
        if column is not None:
            ends.append(flip(self._stacked(flip(column))))
        last = self._stacked(row or above.pop()) if row or above else ones(self.size)
        if column is None:
            ends.append(flip(self._stacked(above.pop()) if above else ones(self.size)))
        weights = [*map(self._diagonal, above), *(inverse(self._diagonal(x)) for x in below)]
        before, after = (word[: places[0]], word[places[-1] + 1 :]) if places else ([], [])
        return times(fixed, *before, *ends, *weights, last, *after)


def vectorised(board: Board, term: Term) -> Term:
    """With products for its sums, and C x for the deviations of x from its mean, where C centres."""

    def change(part: Term) -> Term | None:
        C = board.centring.get(part.shape.rows) if part.op == "add" and part.shape.cols is ONE else None
        varying = [x for x in part.args if monomial(x).word != (ones(part.shape.rows),)] if C else []
        if C and varying and board.routine.alike(part, times(C, plus(*varying))):
            return times(C, plus(*varying))
        return None

    def once(part: Term) -> Term | None:
        word = letters(part)
        kept = [
            x
            for x, y in zip(word, [*word[1:], None], strict=True)
            if x != y or x not in board.centring.values()
        ]
        return times(*kept) if len(kept) < len(word) else None

    products = in_matrices(term)
    return (
        term
        if products == term
        else board.neat(replaced(board.neat(replaced(board.neat(products), change)), once))
    )


def in_matrices(term: Term) -> Term:
    """With each sum that it shows as a product, where it is one."""

    def change(part: Term) -> Term | None:
        if part.op != "sum":
            return None
        try:
            return _Sum(part.args[0]).total(in_matrices(part.args[1]))
        except _NoForm:
            return part

    return replaced(term, change)
