"""Gaps between risks: cleared of their inverses, and then a definite matrix less an outer product."""

from collections.abc import Iterator
from contextlib import suppress

from proofs_checks.lessons.methods.orders import Order, by_rescaling, closed, finish, sight
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import asked, multiplied_out
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.identities import inverted
from proofs_checks.lessons.working.notation import (
    UNIT,
    equal,
    eye,
    flip,
    inverse,
    is_open,
    meaning,
    minus,
    monomial,
    negative,
    over,
    plus,
    times,
)
from theory.language import ONE, Fact, Relation, Term
from theory.language.builders import number, summands
from theory.language.properties import DEFINITE, SEMIDEFINITE

FAREBROTHER = "Farebrother's lemma: for a positive definite `R`, `R >= u u'` exactly when `u' R^-1 u <= 1`"


MOST_CLEARED = 4  # terms of a gap that has been cleared of inverses


def congruent(board: Board, gap: Term) -> Iterator[tuple[Term, Term, Chain]]:
    """Sums M whose inverses flank a term of the gap, each with M gap M' multiplied out and the way there."""
    words = [monomial(x).word for x in summands(board.neat(gap))]
    ends = [w for w in words if len(w) > 1 and inverted(w[0]) and board.routine.same(flip(w[0]), w[-1])]
    for M in dict.fromkeys(inverted(word[0]) for word in ends):
        if M is None or meaning(M).op != "add":
            continue
        turned, D = board.neat(flip(M)), board.name(gap, ("D", "Delta", "G"))
        parts = [monomial(x) for x in summands(board.neat(gap))]
        spread = plus(*(x._replace(word=(M, *x.word, turned)).term for x in parts))
        with suppress(TooLong):
            chain = multiplied_out(
                board, Chain(times(M, D, turned)).then(spread, f"the definition of {quoted(D)}")
            )
            if len(summands(chain.end)) <= MOST_CLEARED:
                yield M, chain.end, chain


def _clearing(M: Term) -> str:
    return f"multiply the gap by {quoted(M)} on both sides, which clears its inverses and keeps its sign"


def by_congruence(board: Board, fact: Fact) -> None:
    order = closed(fact)
    for M, middle, chain in congruent(board, order.gap):
        board.idea(_clearing(M))
        if reason := sight(board, middle, order.strict):
            finish(board, order, chain, reason)
        else:
            board.write(chain)
            board.prove(order.like(middle))
        return board.state(fact, f"{quoted(M)} is invertible, so the gap has the same sign")
    raise NoWay


def _with_signed_scalar(board: Board, term: Term) -> Term:
    """With its scalar factored, if that shows its sign."""
    one = monomial(term)
    if one.weight < 0 or sight(board, one.scalar, True):
        return term
    return monomial(times(asked(board, one.scalar) or one.scalar, one.matrix)).term


def less_rank_one(board: Board, gap: Term) -> tuple[list[Term], Term, Term]:
    """The terms of R, the scalar c and the vector u, for a gap R - c u u'."""
    opened = [
        y for x in summands(gap) for y in (map(negative, summands(x.args[0])) if x.op == "neg" else [x])
    ]
    parts = [_with_signed_scalar(board, x) for x in summands(board.expander.by_matrix(plus(*opened)))]
    for part in parts:
        one = monomial(part)
        ends = [place for place, x in enumerate(one.word) if x.shape.cols is ONE]
        if one.weight < 0 and len(ends) == 1 and len(parts) > 1:
            u = times(*one.word[: ends[0] + 1])
            if board.routine.same(times(u, flip(u)), one.matrix):
                return [x for x in parts if x is not part], negative(one.scalar), u
    raise NoWay


def _inverse(R: Term) -> Term:
    one = monomial(R)
    return over(inverted(one.matrix) or inverse(one.matrix), one.scalar) if one.word else inverse(R)


def by_rank_one(board: Board, fact: Fact) -> None:
    """R - c u u', by the bound of u u' by its trace, or by Farebrother's lemma."""
    order = closed(fact)
    rest, c, u = less_rank_one(board, order.gap)
    one, square = eye(u.shape.rows), times(flip(u), u)
    for part in (x for x in rest if not monomial(x).word):
        margin = minus(monomial(part).scalar, board.neat(times(c, square)))
        others = [x for x in rest if x is not part]
        is_strict_anyway = bool(others and sight(board, plus(*others), True))
        condition = Relation(">=" if is_strict_anyway else order.op, margin, number(0))
        if (not others or sight(board, plus(*others))) and board.seems(condition) and board.shows(condition):
            bound = minus(times(square, one), times(u, flip(u)))
            board.idea(f"bound the outer product {quoted(times(u, flip(u)))} by {quoted(times(square, one))}")
            why = (
                f"by Cauchy-Schwarz, `(z' {quoted(u)[1:-1]})^2 <= ({quoted(square)[1:-1]}) (z' z)` for "
                "every `z`"
            )
            board.state(Relation(">=", bound, order.zero), why)
            form = plus(*others, times(margin, one), times(c, bound) if c != UNIT else bound)
            reason = "each term is semidefinite" + (", and one is definite" if order.strict else "")
            return finish(board, order, Chain(order.gap).then(form, "add and subtract"), reason)
    R = plus(*rest)
    if not (why := sight(board, R, True)) or R.op == "var":
        raise NoWay
    board.idea(FAREBROTHER)
    board.write(Chain(order.gap).then(minus(R, board.neat(times(c, u, flip(u)))), "collect the terms"))
    board.state(Relation(">", R, order.zero), why)
    board.prove(order.like(UNIT, board.neat(times(c, flip(u), _inverse(R), u))))
    return board.state(fact, "by Farebrother's lemma")


def _at_the_worst_vector(board: Board, gap: Term, R: Term, u: Term, q: Term) -> None:
    z = board.name(times(inverse(R), u), "zwv")
    board.idea(f"take the quadratic form of the gap at the vector {quoted(z.args[0])}")
    chain = Chain(number(0)).then(times(flip(z), gap, z), "the form of a semidefinite matrix", "<=")
    size = times(flip(u), inverse(R), u)
    board.write(
        chain.then(times(size, minus(UNIT, q)), f"multiply out, with {quoted(equal(times(R, z), u))}")
    )


def by_known_rank_one(board: Board, fact: Fact) -> None:
    """A scalar condition, from a known order whose gap comes to R - c u u'."""
    order = closed(fact)
    for known in (
        x for x in board.page.facts if isinstance(x, Relation) and x.kind in (DEFINITE, SEMIDEFINITE)
    ):
        if is_open(*known.terms) or known.left.shape.is_scalar or not order.gap.shape.is_scalar:
            continue
        given = Order(known)
        for M, middle, chain in [(None, given.gap, Chain(given.gap)), *congruent(board, given.gap)]:
            before = board.page.copy()
            with suppress(NoWay):
                rest, c, u = less_rank_one(board, middle)
                R = plus(*rest)
                if not sight(board, R, True):
                    raise NoWay
                if M is not None:
                    board.idea(_clearing(M))
                    board.write(
                        chain.then(
                            given.zero,
                            f"the gap keeps its sign between {quoted(M)} and its transpose",
                            given.op,
                        )
                    )
                q = board.neat(times(c, flip(u), inverse(R), u))
                condition = given.like(UNIT, q)
                if R.op == "var":
                    _at_the_worst_vector(board, middle, R, u, q)
                    board.state(
                        condition,
                        "the first factor is positive; or else it is 0, and then so is the right side",
                    )
                else:
                    board.idea(FAREBROTHER)
                    board.state(condition, f"by Farebrother's lemma, since {quoted(R)} is positive definite")
                board.learn(condition, "from above")
                if not board.routine.same(Order(condition).gap, order.gap):
                    by_rescaling(board, fact)
                return
            board.page = before
    raise NoWay
