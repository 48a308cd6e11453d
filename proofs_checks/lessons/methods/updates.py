"""Leaving one case out: a rank-one update of the inverse, by the formula of Sherman and Morrison."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import folded
from proofs_checks.lessons.working.identities import inverted
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    equal,
    flip,
    inverse,
    is_squared_norm,
    meaning,
    minus,
    monomial,
    over,
    plus,
    power,
    selected,
    times,
    visible,
)
from theory.language import Fact, Term, subterms
from theory.language.builders import summands

IDEA = (
    "leaving out a case changes the Gram matrix by rank one, "
    "so the formula of Sherman and Morrison gives its inverse"
)


class _Deletion(NamedTuple):
    """`part` is `whole` without the `row`. `at` selects that row, if it has an index."""

    part: Term
    whole: Term
    row: Term
    at: Term | None


def _deletion(board: Board, part: Term) -> _Deletion | None:
    inner = meaning(part)
    if inner.op == "select" and inner.args[1].op == "without" and inner.args[2].op == "all":
        at = inner.args[1].args[0]
        return _Deletion(part, inner.args[0], selected(inner.args[0], at), at)
    for name in board.names:
        stack = meaning(name)
        if stack.op == "block" and stack.value == (2, 1) and stack.args[0] == part:
            return (
                _Deletion(part, name, stack.args[1], None)
                if stack.args[1].shape.rows is UNIT.shape.rows
                else None
            )
    return None


def _pairs(board: Board, parts: list[Term]) -> Iterator[tuple[Term, Term, _Deletion]]:
    """Each inverse of a Gram matrix with a row left out, that of the whole, and the row."""
    for small in (x for x in parts if x.op == "inverse"):
        for deletion in filter(None, (_deletion(board, x) for x in subterms(small.args))):
            whole = plus(small.args[0], times(flip(deletion.row), deletion.row))
            for large in subterms([*parts, *board.names]):
                if large.op == "inverse" and board.routine.alike(large.args[0], whole):
                    yield small, large, deletion


def _named(board: Board, term: Term, at: Term | None, wishes: str) -> Term:
    """The user's name for a scalar, which may be an entry of a named matrix; or else a new one."""
    for name in board.names:
        if (
            at
            and name.shape.rows == at.shape.rows
            and (name.shape.is_square or name.shape.cols is at.shape.cols)
        ):
            entry = selected(name, at, at if name.shape.is_square else None)
            if board.routine.alike(entry, term):
                return entry
    return board.name(term, wishes)


def by_pushing_through(board: Board, fact: Fact) -> None:
    """The inverses of X P X' + R and of P^-1 + X' R^-1 X, one in terms of the other."""
    inverses = [x for x in subterms(fact.terms) if x.op == "inverse" and meaning(x.args[0]).op == "add"]
    if any(x in visible(old) for old in board.page.rules for x in inverses):
        raise NoWay  # once is enough
    for first, second in permutations(inverses, 2):
        parts = [monomial(x) for x in summands(meaning(first.args[0]))]
        if len(parts) != 2:
            continue
        for outer, R in permutations(parts):
            if (
                len(outer.word) < 2
                or outer.word[0].shape.cols != second.shape.rows
                or outer.word[0].shape.is_square
            ):
                continue
            if inverted(R.matrix):
                continue
            gain, inner = times(*outer.word[1:]), [inverse(R.matrix)] if R.word else []
            for scalar in (
                UNIT,
                over(UNIT, R.scalar),
                outer.scalar,
                over(UNIT, outer.scalar),
                over(UNIT, times(R.scalar, outer.scalar)),
            ):
                rest = board.neat(times(scalar, outer.word[-1], *inner))
                old, new = times(*outer.word[1:], first), board.neat(times(folded(board, second), rest))
                if old not in board.page.rules and board.seems(equal(old, new)):
                    board.idea(
                        "push the matrix through the inverse, as in Woodbury's identity, "
                        "which trades one inverse for the other"
                    )
                    board.prove(equal(times(second.args[0], gain), board.neat(times(rest, first.args[0]))))
                    board.state(
                        equal(old, new),
                        f"multiply by {quoted(folded(board, second))} on the left, "
                        f"and by {quoted(first)} on the right",
                    )
                    board.learn(equal(old, new), "from above")
                    board.page.rules[old] = new
                    return board.prove_afresh(fact)
    raise NoWay


def by_update(board: Board, fact: Fact) -> None:
    parts = subterms(fact.terms)
    if (
        not (found := next(_pairs(board, parts), None))
        or found[0] in board.page.rules
        or found[0] not in subterms(board.goals[0].terms)
    ):
        raise NoWay
    small, large, deletion = found
    board.idea(IDEA)
    G, row = folded(board, large), deletion.row
    x = flip(row) if deletion.at is None else board.name(flip(row), ("x", "z", "u"))
    leverage = times(flip(x), G, x)
    h = _named(board, leverage, deletion.at, "hlg")
    if h.op == "select":
        board.state(equal(leverage, h), f"the definition of {quoted(h.args[0])}")
    board.learn(equal(leverage, h))
    gram = minus(large.args[0], times(x, flip(x)))
    board.state(equal(small.args[0], gram), "a Gram matrix is the sum of the outer products of the rows")
    update = plus(G, over(times(G, x, flip(x), G), minus(UNIT, h)))
    board.state(
        equal(small, update), f"the formula of Sherman and Morrison, with {quoted(equal(leverage, h))}"
    )
    board.page.rules[small] = update
    if deletion.at is not None:
        board.page.rules[row] = flip(x)
        board.page.sealed.add(x)
    names = {meaning(x): x for x in parts if x.op in ("ref", "mul")}  # the outermost comes last
    for fit in names.values():
        word = monomial(meaning(fit)).word
        if len(word) == 3 and word[0] == small and (response := _deletion(board, word[2])):
            _refitted(board, fit, word, update, G, x, h, deletion, response)
    for square in (x for x in parts if is_squared_norm(x) and x.args[0].args[0].op == "add"):
        _without_a_term(board, square)
    board.prove_afresh(fact)


def _refitted(
    board: Board,
    fit: Term,
    word: tuple[Term, ...],
    update: Term,
    G: Term,
    x: Term,
    h: Term,
    rows: _Deletion,
    response: _Deletion,
) -> None:
    """The estimate without the case, from the estimate with it."""
    y0, total = response.row, times(flip(rows.whole), response.whole)
    b = board.name(times(G, total), "bc")
    residual = minus(y0, times(flip(x), b))
    e = _named(board, residual, rows.at, "erd")
    rest, slack = minus(total, times(x, y0)), minus(UNIT, h)
    chain = Chain(fit).then(times(*word), f"the definition of {quoted(fit)}")
    chain.then(times(update, rest), f"from above, and likewise {quoted(equal(times(*word[1:]), rest))}")
    spread = plus(minus(b, times(G, x, y0)), over(times(G, x, minus(times(flip(x), b), times(h, y0))), slack))
    chain.then(
        spread,
        f"multiply out, with {quoted(equal(times(G, total), b))} and "
        f"{quoted(equal(times(flip(x), G, x), h))}",
    )
    chain.then(minus(b, over(times(G, x, residual), slack)), "collect the terms over a common denominator")
    board.write(chain.then(minus(b, over(times(G, x, e), slack)), quoted(equal(e, residual))))
    board.page.rules[fit] = chain.end
    board.page.rules[y0] = plus(times(flip(x), b), e)


def _without_a_term(board: Board, square: Term) -> None:
    """A sum of squared residuals with one left out."""
    response, *rest = square.args[0].args[0].args
    one = monomial(rest[0])
    if (
        len(rest) == 1
        and len(one.word) == 2
        and (y := _deletion(board, response))
        and (X := _deletion(board, one.word[0]))
    ):
        whole = power(call("norm", minus(y.whole, times(X.whole, one.word[1]))), 2)
        value = minus(whole, power(minus(y.row, times(X.row, one.word[1])), 2))
        board.state(equal(square, value), "one term of the sum of squares is left out")
        board.page.rules[square] = value
