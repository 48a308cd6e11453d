"""Rules for second moments, derived from the definition by subtracting the mean."""

from fractions import Fraction
from itertools import permutations

from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.notation import (
    Monomial,
    call,
    covariance,
    equal,
    flip,
    mean,
    minus,
    monomial,
    plus,
    replaced,
    times,
    visible,
    zero,
)
from theory.language import Fact, Relation, Term
from theory.language.builders import number, summands
from theory.language.operators import MOMENTS

SPLITTING = "add and subtract the mean: the cross terms have mean 0"


def by_splitting(board: Board, fact: Fact) -> None:
    """A second moment about a fixed point, where the claim is that it is a covariance plus a square."""
    if not isinstance(fact, Relation) or fact.op != "=":
        raise NoWay
    moments = [x for side in fact.terms for x in visible(side) if x.op in MOMENTS]
    for second, spread in permutations(moments, 2):
        u = spread.args[0]
        if spread != covariance(u) and spread != Term("Cov", (u,), None, spread.shape):
            continue
        is_risk = second.op in ("MSE", "MSEM") and second.args[0] == u and not board.degree(second.args[1])
        if is_risk or (second.op == "E" and board.routine.same(second.args[0], times(u, flip(u)))):
            chain = split(board, second, u, second.args[1] if is_risk else None)
            ends = [board.neat(replaced(side, {second: chain.end}.get)) for side in fact.terms]
            if board.routine.same(*ends):
                board.idea(SPLITTING)
                if second in fact.terms:
                    return board.write(
                        chain.then(fact.right if fact.left == second else fact.left, "simplify")
                    )
                board.write(chain)
                return board.state(fact, "rearrange that")
    raise NoWay


def by_bilinearity(board: Board, fact: Fact) -> None:
    """The covariance of a sum of two, where the claim gives it in the covariances of the two."""
    if not isinstance(fact, Relation) or fact.op != "=" or fact.left.op not in ("Cov", "Var"):
        raise NoWay
    whole = fact.left.args[0]
    parts = [x.args[0] if x.op == "neg" else x for x in summands(whole)]
    moments = [x for x in visible(fact.right) if x.op in MOMENTS]
    if len(fact.left.args) > 1 or len(parts) != 2 or len(moments) < 3:
        raise NoWay
    if any(x.op not in ("Cov", "Var") or not set(x.args) <= set(parts) for x in moments):
        raise NoWay
    board.idea("subtract the means, and multiply out inside the expectation")
    centred = {x: board.name(minus(x, mean(x)), "dewz") for x in parts}
    total = replaced(whole, centred.get)
    pairs = (monomial(times(x, flip(y))) for x in summands(total) for y in summands(total))
    spread = plus(*(times(x.scalar, mean(x.matrix)) if x.word else _signed_mean(x) for x in pairs))
    chain = Chain(fact.left).then(mean(times(total, flip(total))), "the definition of covariance")
    chain.then(board.neat(spread), "multiply out; a mean is linear")
    board.write(chain.then(fact.right, "the definition of covariance, for each term"))


def _signed_mean(product: Monomial) -> Term:
    """The mean of a product of scalars, with its number outside."""
    return times(number(product.weight), mean(product._replace(weight=Fraction(1)).term))


def split(board: Board, second: Term, u: Term, target: Term | None) -> Chain:
    """From a second moment of u, about a target or about 0, to its covariance plus a square."""

    def square(x: Term, y: Term) -> Term:
        return times(flip(x), y) if second.shape.is_scalar else times(x, flip(y))

    d = board.name(minus(u, mean(u)), "dwz")
    b = Term("Bias", (u, target), None, u.shape) if target else mean(u)
    error, parts = minus(u, target) if target else u, plus(d, b)
    chain = Chain(second).then(mean(square(error, error)), "the definition of risk")
    chain.then(mean(square(parts, parts)), "add and subtract the mean")
    cross = plus(square(mean(d), b), square(b, mean(d)))
    chain.then(plus(mean(square(d, d)), cross, square(b, b)), f"multiply out; {quoted(b)} is fixed")
    chain.then(plus(mean(square(d, d)), square(b, b)), quoted(equal(mean(d), zero(u.shape))))
    if second.shape.is_scalar and not u.shape.is_scalar:
        why = (
            f"{quoted(equal(square(d, d), call('tr', times(d, flip(d)))))}, and a mean passes through a trace"
        )
        return chain.then(plus(call("tr", covariance(u)), square(b, b)), why)
    return chain.then(plus(covariance(u), square(b, b)), "the definition of covariance")
