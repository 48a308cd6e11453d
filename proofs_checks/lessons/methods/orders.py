"""Inequalities: the gap is brought to a form that is semidefinite at sight."""

from collections.abc import Iterator
from contextlib import suppress

from proofs_checks.lessons.derivation.signs import Signs
from proofs_checks.lessons.library.finding import applications
from proofs_checks.lessons.library.matching import follows
from proofs_checks.lessons.methods.equations import joined
from proofs_checks.lessons.methods.moments import value, worked
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import asked, short_forms, simplified
from proofs_checks.lessons.working.identities import as_inner_product, inverted
from proofs_checks.lessons.working.notation import (
    OPEN,
    UNIT,
    covariance,
    equal,
    eye,
    factors_of,
    flip,
    inverse,
    is_open,
    length,
    mean,
    meaning,
    minus,
    monomial,
    negative,
    ones,
    over,
    plus,
    power,
    replaced,
    selected,
    times,
    visible,
    zero,
)
from theory.language import Fact, Property, Relation, Term, subterms
from theory.language.builders import is_zero, summands
from theory.language.properties import DEFINITE, SEMIDEFINITE

SHORT_GAP = 12  # symbols of a gap in which a reader sees what cancels
SHORT_FACTOR = 6  # symbols of a scalar whose sign a reader sees from the hypotheses
INVERTING = "inverting reverses the order of positive definite matrices"
SQUARES = "write the gap as a square: `Z' F Z` is semidefinite whenever `F` is"


class Order:
    """`large` exceeds `small`, strictly or not."""

    def __init__(self, fact: Fact) -> None:
        if isinstance(fact, Relation) and fact.kind in (DEFINITE, SEMIDEFINITE):
            self.large, self.small = fact.operands
        elif isinstance(fact, Property) and fact.name in (DEFINITE, SEMIDEFINITE, "positive", "nonnegative"):
            self.large, self.small = fact.term, zero(fact.term.shape)
        else:
            raise NoWay
        self.strict = fact.kind in (DEFINITE, "positive")
        self.op = ">" if self.strict else ">="
        self.gap = minus(self.large, self.small)
        self.zero = zero(self.gap.shape)

    def like(self, large: Term, small: Term | None = None) -> Relation:
        return Relation(self.op, large, small or zero(large.shape))


def closed(fact: Fact) -> Order:
    if is_open(*fact.terms):
        raise NoWay
    return Order(fact)


def sight(board: Board, term: Term, strict: bool = False, *more: Fact) -> str:
    """Why a term is semidefinite, or definite, at sight. Empty if it is not."""
    shown = [x for x in board.page.facts if x.kind in (DEFINITE, SEMIDEFINITE, "projector", "invertible")]
    return Signs(board.known, [*shown, *more]).at_sight(term, strict)


def _with_projectors(board: Board, term: Term, strict: bool) -> str:
    """As `sight`, after lines to show that a projector in the term is semidefinite."""
    for P in _projectors(board, term):
        sign = Relation(">=", P, zero(P.shape))
        if (reason := sight(board, term, strict, sign)) and board.shows(equal(times(P, P), P)):
            board.idea("a symmetric idempotent matrix is its own square, and so is semidefinite")
            board.write(
                Chain(P)
                .then(times(flip(P), P), "it is symmetric and idempotent")
                .then(sign.right, "a Gram matrix", ">=")
            )
            board.learn(sign, "from above")
            return reason
    return ""


def _projectors(board: Board, term: Term) -> list[Term]:
    """Those that it shows, and that are not yet known to be semidefinite."""
    parts = [
        x
        for x in visible(term)
        if x.op in ("ref", "add", "var") and x.shape.is_square and not x.shape.is_scalar
    ]
    shown = [x.terms[0] for x in board.page.facts if x.kind == SEMIDEFINITE]
    return [x for x in parts if x not in shown and board.seems(Property(x, "projector"))]


def finish(board: Board, order: Order, chain: Chain, reason: str) -> None:
    if chain.steps or not board.page.facts or quoted(board.page.facts[-1]) != quoted(order.like(order.gap)):
        board.write(chain.then(order.zero, reason, order.op))


def at_sight(board: Board, fact: Fact) -> None:
    order = closed(fact)
    if not (reason := sight(board, order.gap, order.strict)) or _projectors(board, order.gap):
        raise NoWay
    if reason.startswith("a sum"):
        board.hint("each term is plainly semidefinite, and a sum of such matrices is so too")
    if is_zero(order.small) and meaning(order.large) != order.large:
        chain = Chain(order.large).then(meaning(order.large), f"the definition of {quoted(order.large)}")
        return finish(board, order, chain, reason)
    return board.state(fact, reason)


def _with_entry(board: Board, gap: Term, entry: Term) -> Iterator[Term]:
    """Matrices of which a sum of diagonal entries and constants is a diagonal entry."""
    size = entry.args[0].shape.rows
    for unit in (eye(size), times(ones(size), flip(ones(size)))):
        parts = []
        for part in summands(board.neat(gap)):
            one = monomial(part)
            picks = [x for x in one.above if x.op == "select" and x.args[1:] == entry.args[1:]]
            rest = one._replace(above=tuple(x for x in one.above if x not in picks)).term
            parts.append(times(rest, picks[0].args[0] if picks else unit))
        yield board.neat(plus(*parts))


def _as_one_form(board: Board, gap: Term) -> Iterator[Term]:
    """x' A x - x' B x as x' (A - B) x."""
    parts = [factors_of(replaced(x, as_inner_product)) for x in summands(board.neat(gap))]
    ends = {(word[0], word[-1]) if len(word) > 1 else None for _, word in parts}
    if len(parts) > 1 and len(ends) == 1 and (pair := ends.pop()) and pair[0] == flip(pair[1]):
        middles = [times(scalar, eye(pair[1].shape.rows), *word[1:-1]) for scalar, word in parts]
        yield times(pair[0], board.neat(plus(*middles)), pair[1])


def by_simplifying(board: Board, fact: Fact) -> None:
    order = closed(fact)
    entries = [x for x in visible(order.gap) if x.op == "select" and x.args[1] == x.args[2]]
    as_entry = [selected(M, *x.args[1:]) for x in entries[:1] for M in _with_entry(board, order.gap, x)]
    spread = board.expander.expanded(order.gap) if length(order.gap) <= SHORT_GAP else order.gap
    for form in (
        min(order.gap, spread, key=length),
        meaning(order.gap),
        *as_entry,
        *_as_one_form(board, order.gap),
        *short_forms(board, order.gap),
    ):
        before = board.page.copy()
        with suppress(NoWay):
            if reason := _with_projectors(board, form, order.strict) or sight(board, form, order.strict):
                if reason.startswith(("a square", "a quadratic form", "a product", "a Gram")):
                    board.idea(SQUARES)
                return finish(board, order, joined(board, order.gap, form), reason)
        board.page = before
    raise NoWay


def by_orthogonality(board: Board, fact: Fact) -> None:
    """Cov[u] exceeds Cov[v] where v is uncorrelated with u - v."""
    order = Order(fact)
    if order.strict or any(x.op not in ("Cov", "Var") or len(x.args) > 1 for x in (order.large, order.small)):
        raise NoWay
    u, v = order.large.args[0], order.small.args[0]
    if u.op == v.op == "select" and u.args[1:] == v.args[1:]:
        raise NoWay
    key = equal(covariance(u, v), order.small)
    if not board.seems(key):
        raise NoWay
    board.idea(
        f"{quoted(v)} is uncorrelated with the difference {quoted(minus(u, v))}, "
        "so the gap is the covariance of that difference"
    )
    board.prove(key)
    spread = plus(order.large, negative(covariance(u, v)), negative(covariance(v, u)), order.small)
    chain = Chain(order.gap).then(spread, f"{quoted(key)}, which is symmetric")
    chain.then(covariance(minus(u, v)), "a covariance is linear in each argument")
    finish(
        board, order, chain, "a covariance matrix is semidefinite" if not u.shape.is_scalar else "a variance"
    )


def by_unbiasedness(board: Board, fact: Fact) -> None:
    """The risks of two unbiased estimators are ordered as a standard result orders their covariances."""
    order = Order(fact)
    if order.large.op != order.small.op or order.large.op not in ("MSE", "MSEM"):
        raise NoWay
    (u, target), (v, other) = order.large.args, order.small.args
    means = [equal(mean(x), target) for x in (v, u)]
    inner = order.like(covariance(u), covariance(v))
    if target != other or board.degree(target) or not all(map(board.seems, (*means, inner))):
        raise NoWay
    if not applications(board, inner):
        raise NoWay  # the values of the two risks will do as well
    for step in (*means, inner):
        board.prove(step)
    what = "their covariances" if order.large.op == "MSEM" else "the traces of their covariances"
    board.state(fact, f"both are unbiased, so their risks are {what}")


def evaluated(board: Board, term: Term) -> Term:
    """Its value without moments, after the lines that work that out."""
    if not is_open(term):
        return term
    if term.op in OPEN:
        return value(board, term)[0]
    board.write(chain := simplified(board, worked(board, term)))
    return chain.end


def by_values(board: Board, fact: Fact) -> None:
    order = Order(fact)
    if not is_open(*fact.terms):
        raise NoWay
    large, small = evaluated(board, order.large), evaluated(board, order.small)
    board.prove(inner := order.like(large, small))
    if not board.respell(inner, fact, "the values above"):
        board.state(fact, "by the values above")


def by_monotonicity(board: Board, fact: Fact) -> None:
    """Both sides are the same monotone function of two matrices that are ordered."""
    order = Order(fact)
    large, small = meaning(order.large), meaning(order.small)
    for inner_large, inner_small, reason in _insides(board, large, small):
        inner = order.like(inner_large, inner_small)
        place = len(board.page.ideas)
        if board.seems(inner) and board.shows(inner):
            if reason == INVERTING:
                board.page.ideas.insert(place, f"compare the inverses of the two sides: {reason}")
            board.hint(
                "compare what is inside the two sides first, and then apply an operation that keeps or "
                "reverses the order"
            )
            return board.state(fact, reason)
    raise NoWay


def _insides(board: Board, large: Term, small: Term) -> Iterator[tuple[Term, Term, str]]:
    A, B = large.args[0] if large.args else large, small.args[0] if small.args else small
    if large.op == small.op and A.shape == B.shape:
        if large.op == "MSE":
            square = A.shape._replace(cols=A.shape.rows)
            yield (
                Term("MSEM", large.args, None, square),
                Term("MSEM", small.args, None, square),
                "take traces",
            )
        elif large.op == "Var" and A.op == B.op == "select":
            yield covariance(A.args[0]), covariance(B.args[0]), "compare the diagonal entries"
        elif large.op == "tr":
            yield A, B, "the trace of a semidefinite gap is the sum of its diagonal, which is not negative"
        elif large.op == "select" and large.args[1] == large.args[2] and large.args[1:] == small.args[1:]:
            yield A, B, "a diagonal entry of the gap is its quadratic form at a unit vector"
        elif large.op == "det" and (B.op == "Cov" or sight(board, B)) and not A.op == B.op == "var":
            yield A, B, "the determinant, a product of eigenvalues, keeps the order of semidefinite matrices"
    if large.op == small.op == "norm":
        yield power(large, 2), power(small, 2), "take square roots"
    if is_open(large, small):
        return
    M, N = inverted(large), inverted(small)
    is_the_rule = M and N and M.op == N.op == "var"
    if M and N and not is_the_rule and sight(board, M, True):
        yield N, M, INVERTING
    if N and not M and sight(board, large, True) and inverse(large) in summands(N):
        yield N, inverse(large), INVERTING
    (s, ours), (t, theirs) = factors_of(large), factors_of(small)
    is_flanked = s == t and len(ours) == len(theirs) > 2 and (ours[0], ours[-1]) == (theirs[0], theirs[-1])
    if (
        is_flanked
        and board.routine.same(flip(ours[0]), ours[-1])
        and sight(board, s, True)
        and length(large) > 3
    ):
        why = f"multiplying by {quoted(ours[0])} on the left and its transpose on the right keeps the order"
        yield times(*ours[1:-1]), times(*theirs[1:-1]), why
    if s == t != UNIT and len(ours) == len(theirs) == 1 and sight(board, s, True):
        yield times(*ours), times(*theirs), f"multiply by {quoted(s)}"
    if large.shape.is_scalar:
        both = monomial(large), monomial(small)
        for x in (x for x in both[0].above if x in both[1].above and sight(board, x, True)):
            factor = power(x, min(one.above.count(x) for one in both))
            yield (
                board.neat(over(large, factor)),
                board.neat(over(small, factor)),
                f"multiply by the positive {quoted(factor)}",
            )
    common = [x for x in summands(large) if x in summands(small)]
    if common and not (is_zero(large) or is_zero(small)):
        rests = [plus(zero(x.shape), *(y for y in summands(x) if y not in common)) for x in (large, small)]
        if all(x.op == "neg" for x in rests):
            yield rests[1].args[0], rests[0].args[0], f"subtract both sides from {quoted(plus(*common))}"


def by_factoring(board: Board, fact: Fact) -> None:
    """The gap is Z F Z', where F takes a proof of its own."""
    order = closed(fact)
    for form in short_forms(board, order.gap):
        _scalar, word = factors_of(form)
        middle = word[len(word) // 2] if len(word) % 2 and len(word) > 1 else None
        if middle is not None and middle.op == "add" and board.seems(inner := order.like(middle)):
            chain = joined(board, order.gap, form)
            board.prove(inner)
            if reason := sight(board, form, order.strict):
                board.idea(SQUARES)
                return finish(board, order, chain, reason)
    raise NoWay


def over_one_denominator(board: Board, scalar: Term) -> Term:
    parts = [monomial(x) for x in summands(board.neat(scalar))]
    below = [
        x
        for x in dict.fromkeys(y for one in parts for y in one.below)
        for _ in range(max(one.below.count(x) for one in parts))
    ]
    top = plus(*(board.neat(times(*below, one.term)) for one in parts))
    top = board.expander.expanded(top)
    if not sight(board, top):
        top = asked(board, top) or top
    return board.neat(over(top, times(*below)))


def by_arithmetic(board: Board, fact: Fact) -> None:
    """A gap between fractions is one fraction, each of whose factors has a sign by the hypotheses."""
    order = closed(fact)
    if not all(x.shape.is_scalar for x in subterms([order.gap])):
        raise NoWay
    one = monomial(form := over_one_denominator(board, order.gap))
    factors = [x for x in dict.fromkeys((*one.above, *one.below)) if not sight(board, x, order.strict)]
    signs = [order.like(x) for x in factors]
    if one.weight < 0 or not one.below or any(length(x) > SHORT_FACTOR for x in factors):
        raise NoWay
    if not all(follows(board, x) for x in signs):
        raise NoWay
    why = "every factor is positive" if order.strict else "no factor is negative"
    if signs:
        why += f": by the hypotheses, {listed(map(quoted, signs))}"
    finish(board, order, Chain(order.gap).then(form, "put it over a common denominator"), why)


def by_rescaling(board: Board, fact: Fact) -> None:
    """The gap is a positive multiple of that of a known inequality between scalars."""
    order = closed(fact)
    for known in board.page.facts:
        if (
            known.kind not in (DEFINITE, SEMIDEFINITE)
            or not isinstance(known, Relation)
            or is_open(*known.terms)
        ):
            continue
        given = Order(known)
        if given.gap.shape.is_scalar and order.gap.shape.is_scalar and (given.strict or not order.strict):
            for factor in _multiples(board, order.gap, given.gap):
                form = times(factor, given.gap)
                if sight(board, factor, True) and board.seems(equal(order.gap, form)):
                    form = given.gap if factor == UNIT else form
                    is_plain = board.routine.alike(order.gap, form)
                    chain = (
                        Chain(order.gap).then(form, "take out a positive factor")
                        if is_plain
                        else joined(board, order.gap, form)
                    )
                    return finish(
                        board,
                        order,
                        chain,
                        known.reason if length(given.gap) > 12 else f"since {quoted(known)}",
                    )
    raise NoWay


def _multiples(board: Board, term: Term, other: Term) -> Iterator[Term]:
    """The ratios of their plainest terms, one of which may be the ratio of the two."""
    yield UNIT
    for x in summands(board.neat(term)):
        for y in summands(board.neat(other)):
            yield board.neat(over(x, y))
