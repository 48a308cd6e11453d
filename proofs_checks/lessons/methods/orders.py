"""Inequalities: the gap is brought to a form that is semidefinite at sight."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from proofs_checks.lessons.derivation.signs import Signs
from proofs_checks.lessons.methods.equations import joined
from proofs_checks.lessons.methods.moments import OPEN, is_open, value, worked
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import multiplied_out, short_forms, simplified
from proofs_checks.lessons.working.expanding import TooLong
from proofs_checks.lessons.working.moves import inverted
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    covariance,
    equal,
    eye,
    factors_of,
    flip,
    inverse,
    is_squared_norm,
    length,
    meaning,
    minus,
    monomial,
    negative,
    ones,
    over,
    plus,
    power,
    selected,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import in_matrices
from theory.language import ONE, Fact, Property, Relation, Term
from theory.language.builders import is_zero, number, summands
from theory.language.properties import DEFINITE, SEMIDEFINITE

SQUARES = "write the gap as a square: `Z' F Z` is semidefinite whenever `F` is"
FAREBROTHER = "Farebrother's lemma: for a positive definite `R`, `R >= u u'` exactly when `u' R^-1 u <= 1`"
MOST_CLEARED = 4  # terms of a gap that has been cleared of inverses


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
                .then(sign.right, "a square", ">=")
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


def _finish(board: Board, order: Order, chain: Chain, reason: str) -> None:
    if chain.steps or not board.page.facts or quoted(board.page.facts[-1]) != quoted(order.like(order.gap)):
        board.write(chain.then(order.zero, reason, order.op))


def at_sight(board: Board, fact: Fact) -> None:
    order = closed(fact)
    if not (reason := sight(board, order.gap, order.strict)) or _projectors(board, order.gap):
        raise NoWay
    if is_zero(order.small) and meaning(order.large) != order.large:
        chain = Chain(order.large).then(meaning(order.large), f"the definition of {quoted(order.large)}")
        return _finish(board, order, chain, reason)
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


def by_simplifying(board: Board, fact: Fact) -> None:
    order = closed(fact)
    entries = [x for x in visible(order.gap) if x.op == "select" and x.args[1] == x.args[2]]
    as_entry = [selected(M, *x.args[1:]) for x in entries[:1] for M in _with_entry(board, order.gap, x)]
    for form in (order.gap, *as_entry, *short_forms(board, order.gap)):
        before = board.page.copy()
        with suppress(NoWay):
            if reason := _with_projectors(board, form, order.strict) or sight(board, form, order.strict):
                if reason.startswith("a square"):
                    board.idea(SQUARES)
                return _finish(board, order, joined(board, order.gap, form), reason)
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
        f"{quoted(v)} is uncorrelated with the difference {quoted(minus(u, v))}, so the gap is the covariance of that difference"
    )
    board.prove(key)
    spread = plus(order.large, negative(covariance(u, v)), negative(covariance(v, u)), order.small)
    chain = Chain(order.gap).then(spread, f"{quoted(key)}, which is symmetric")
    chain.then(covariance(minus(u, v)), "a covariance is linear in each argument")
    _finish(
        board, order, chain, "a covariance matrix is semidefinite" if not u.shape.is_scalar else "a variance"
    )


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
    board.prove(order.like(large, small))
    board.state(fact, "by the values above")


def by_monotonicity(board: Board, fact: Fact) -> None:
    """Both sides are the same monotone function of two matrices that are ordered."""
    order = Order(fact)
    large, small = meaning(order.large), meaning(order.small)
    for inner_large, inner_small, reason in _insides(board, large, small):
        inner = order.like(inner_large, inner_small)
        if board.seems(inner) and board.shows(inner):
            return board.state(fact, reason)
    raise NoWay


def _insides(board: Board, large: Term, small: Term) -> Iterator[tuple[Term, Term, str]]:
    if large.op == small.op == "MSE":
        square = large.args[0].shape._replace(cols=large.args[0].shape.rows)
        yield *(Term("MSEM", x.args, None, square) for x in (large, small)), "take traces"
    if large.op == small.op == "Var" and all(x.args[0].op == "select" for x in (large, small)):
        yield *(covariance(x.args[0].args[0]) for x in (large, small)), "compare the diagonal entries"
    if is_open(large, small):
        return
    if large.op == small.op and large.op in ("tr", "select") and large.args[1:] == small.args[1:]:
        why = "the trace of a semidefinite gap is the sum of its diagonal, which is not negative"
        yield (
            large.args[0],
            small.args[0],
            why if large.op == "tr" else "the diagonal of the gap has its sign",
        )
    if (A := inverted(large)) and (B := inverted(small)) and not (A.op == B.op == "var"):
        if sight(board, A, True):
            yield B, A, "inverting reverses the order of positive definite matrices"
    (s, ours), (t, theirs) = factors_of(large), factors_of(small)
    if s == t and len(ours) == len(theirs) > 2 and ours[0] == theirs[0] and ours[-1] == theirs[-1]:
        if board.routine.same(flip(ours[0]), ours[-1]) and sight(board, s, True) and length(large) > 3:
            why = (
                f"multiplying by {quoted(ours[0])} on the left and its transpose on the right keeps the order"
            )
            yield times(*ours[1:-1]), times(*theirs[1:-1]), why
    if s == t != UNIT and len(ours) == len(theirs) == 1 and sight(board, s, True):
        yield times(*ours), times(*theirs), f"multiply by {quoted(s)}"
    common = [x for x in summands(large) if x in summands(small)]
    if common and not (is_zero(large) or is_zero(small)):
        rests = [plus(zero(x.shape), *(y for y in summands(x) if y not in common)) for x in (large, small)]
        if all(x.op == "neg" for x in rests):
            yield rests[1].args[0], rests[0].args[0], f"subtract both sides from {quoted(plus(*common))}"


def weighted_squares(term: Term) -> list[tuple[Term, Term]]:
    """A scalar as a sum of terms u' W u: each W and u."""
    found = []
    for summand in summands(in_matrices(meaning(term))):
        scalar, word = factors_of(summand)
        squares = [x for x in monomial(summand).above if is_squared_norm(x) or x.op == "ref"]
        if len(word) > 1 and word[0] == flip(word[-1]):
            middle = times(*word[1:-1]) if len(word) > 2 else eye(word[-1].shape.rows)
            found.append((monomial(times(scalar, middle)).term, word[-1]))
        elif len(squares) == 1 and not word:
            rest = (
                monomial(summand)
                ._replace(above=tuple(x for x in monomial(summand).above if x not in squares))
                .term
            )
            if squares[0].op == "ref":
                found += [(monomial(times(rest, W)).term, u) for W, u in weighted_squares(squares[0])]
            else:
                u = squares[0].args[0].args[0]
                found.append((monomial(times(rest, eye(u.shape.rows))).term, u))
        else:
            raise NoWay
    return found


def _inner(u: Term, W: Term, v: Term) -> Term:
    one = monomial(W)
    if u == v and not one.word:
        return monomial(times(one.scalar, power(call("norm", u), 2))).term
    whole = times(flip(u), W, v)
    return monomial(whole if whole.shape.is_scalar else call("tr", whole)).term


def _cross_term(board: Board, parts: list[tuple[Term, Term, Term]]) -> Relation:
    """That the cross terms d' W b add up to 0, without a last factor that every d has, up to its sign."""
    words = [monomial(d).word for _, _, d in parts]
    if len(parts) == 1 and len(words[0]) == 1 and monomial(parts[0][2]).above:
        W, b, d = parts[0]
        return equal(board.neat(_inner(words[0][0], W, b)), number(0))
    if all(words) and max(map(len, words)) > 1:
        last, rows = words[0][-1], []
        for (W, b, d), word in zip(parts, words, strict=True):
            sign = UNIT if board.routine.same(word[-1], last) else negative(UNIT)
            rows.append(times(sign, monomial(d).scalar, *map(flip, word[-2::-1]), W, b))
        if len({row.shape for row in rows}) == 1 and board.seems(
            fact := equal(board.neat(plus(*rows)), zero(last.shape))
        ):
            return fact
        if len(rows) == 1:
            board.write(chain := simplified(board, Chain(board.neat(rows[0]))))
            board.learn(equal(chain.start, chain.end), "from above")
            board.page.rules[chain.start] = chain.end
    return equal(plus(*(_inner(d, W, b) for W, b, d in parts)), number(0))


def pythagoras(board: Board, large: Term, small: Term, rest: Term | None = None) -> Chain:
    """From one sum of squares to the other plus the square of the difference, where the cross term is 0."""
    ours, theirs = weighted_squares(large), weighted_squares(small)
    if [W for W, _ in ours] != [W for W, _ in theirs]:
        raise NoWay
    hints = []
    with suppress(NoWay):
        hints = [board.neat(u) for _, u in weighted_squares(rest)] if rest else []
    parts = []
    for (W, a), (_, b) in zip(ours, theirs, strict=True):
        a, b = board.neat(a), board.neat(b)
        forms = [board.expander.expanded(minus(x, y)) for x in (a, meaning(a)) for y in (b, meaning(b))]
        d = next(
            (u for u in hints if u.shape == a.shape and board.seems(equal(a, plus(b, u)))),
            _factored(board, min(forms, key=length)),
        )
        parts.append((W, b, d))
        if not board.routine.alike(a, plus(b, d)):
            board.prove(equal(a, plus(b, d)))
    cross = plus(*(_inner(d, W, b) for W, b, d in parts))
    if not board.seems(equal(cross, number(0))):
        raise NoWay
    board.idea("Pythagoras: split the vector into two parts, whose cross term vanishes")
    board.prove(key := _cross_term(board, parts))
    squares = plus(*(_inner(d, W, d) for W, _, d in parts))
    sums = [(W, Term("add", (b, d), None, b.shape)) for W, b, d in parts]
    chain = Chain(large).then(plus(*(_inner(u, W, u) for W, u in sums)), "split the vector")
    chain.then(plus(small, board.neat(times(number(2), cross)), squares), "multiply out")
    return chain.then(plus(small, squares), f"the cross term vanishes, since {quoted(key)}")


def _factored(board: Board, term: Term) -> Term:
    """With a first factor that all the terms share outside a bracket."""
    parts = [monomial(x) for x in summands(term)]
    if len(parts) > 1 and all(x.word == parts[0].word for x in parts):
        return times(plus(*(x.scalar for x in parts)), parts[0].matrix)
    if len(parts) < 2 or any(len(x.word) < 2 or x.word[0] != parts[0].word[0] for x in parts):
        return term
    return times(parts[0].word[0], board.neat(plus(*(x.around(times(*x.word[1:])) for x in parts))))


def by_pythagoras(board: Board, fact: Fact) -> None:
    order = closed(fact)
    chain = pythagoras(board, order.large, order.small)
    extra = plus(*summands(chain.end)[len(summands(order.small)) :])
    if not (reason := sight(board, extra, order.strict)):
        raise NoWay
    board.write(
        chain.then(
            order.small,
            "what is added is a square" if reason == "a square" else f"in what is added, {reason}",
            order.op,
        )
    )


def by_pythagoras_exactly(board: Board, fact: Fact) -> None:
    """An equation between two sums of squares and a third term."""
    if (
        not isinstance(fact, Relation)
        or fact.op != "="
        or is_open(*fact.terms)
        or not fact.left.shape.is_scalar
    ):
        raise NoWay
    terms = [*summands(fact.left), *map(negative, summands(fact.right))]
    for large, small, rest in permutations(terms) if len(terms) == 3 else ():
        if large.op != "neg" and small.op == rest.op == "neg":
            before = board.page.copy()
            with suppress(NoWay):
                chain = pythagoras(board, large, small.args[0], rest.args[0])
                extra = plus(*summands(chain.end)[1:])
                is_plain = length(extra) < 12 and board.routine.alike(extra, rest.args[0])
                last = (
                    Chain(extra).then(rest.args[0], "the same square")
                    if is_plain
                    else joined(board, extra, rest.args[0])
                )
                for step in last.steps:
                    chain.then(plus(small.args[0], step.term), step.reason)
                return board.write(chain)
            board.page = before
    raise NoWay


def congruent(board: Board, gap: Term) -> Iterator[tuple[Term, Term, Chain]]:
    """Matrices M whose inverses flank a term of the gap, each with the short form of M gap M' and the way there."""
    words = [monomial(x).word for x in summands(board.neat(gap))]
    ends = [w for w in words if len(w) > 1 and inverted(w[0]) and board.routine.same(flip(w[0]), w[-1])]
    for M in dict.fromkeys(inverted(word[0]) for word in ends):
        assert M is not None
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
            _finish(board, order, chain, reason)
        else:
            board.write(chain)
            board.prove(order.like(middle))
        return board.state(fact, f"{quoted(M)} is invertible, so the gap has the same sign")
    raise NoWay


def less_rank_one(board: Board, gap: Term) -> tuple[list[Term], Term, Term]:
    """The terms of R, the scalar c and the vector u, for a gap R - c u u'."""
    parts = summands(board.neat(gap))
    for part in parts:
        one = monomial(part)
        ends = [place for place, x in enumerate(one.word) if x.shape.cols is ONE]
        if one.weight < 0 and len(ends) == 1 and len(parts) > 1:
            u = times(*one.word[: ends[0] + 1])
            if board.routine.same(times(u, flip(u)), one.matrix):
                return [x for x in parts if x is not part], negative(one.scalar), u
    raise NoWay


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
            why = f"by Cauchy-Schwarz, `(z' {quoted(u)[1:-1]})^2 <= ({quoted(square)[1:-1]}) (z' z)` for every `z`"
            board.state(Relation(">=", bound, order.zero), why)
            form = plus(*others, times(margin, one), times(c, bound) if c != UNIT else bound)
            reason = "each term is semidefinite" + (", and one is definite" if order.strict else "")
            return _finish(board, order, Chain(order.gap).then(form, "add and subtract"), reason)
    R = plus(*rest)
    if not (why := sight(board, R, True)) or R.op == "var":
        raise NoWay
    board.idea(FAREBROTHER)
    board.state(Relation(">", R, order.zero), why)
    board.prove(order.like(UNIT, board.neat(times(c, flip(u), inverse(R), u))))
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


def by_factoring(board: Board, fact: Fact) -> None:
    """The gap is Z F Z', where F takes a proof of its own."""
    order = closed(fact)
    for form in short_forms(board, order.gap):
        scalar, word = factors_of(form)
        middle = word[len(word) // 2] if len(word) % 2 and len(word) > 1 else None
        if middle is not None and middle.op == "add" and board.seems(inner := order.like(middle)):
            chain = joined(board, order.gap, form)
            board.prove(inner)
            if reason := sight(board, form, order.strict):
                board.idea(SQUARES)
                return _finish(board, order, chain, reason)
    raise NoWay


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
                    return _finish(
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


def by_cauchy_schwarz(board: Board, fact: Fact) -> None:
    """(x' A y)^2 against a product of two forms, perhaps with one of them moved to the other side."""
    order = closed(fact)
    small, large = monomial(order.small), monomial(order.large)
    if (
        order.strict
        or len(small.above) != 2
        or small.above[0] != small.above[1]
        or small.weight != large.weight
    ):
        raise NoWay
    forms = [in_matrices(meaning(x)) for x in (*large.above, *small.below)]
    squares = [found[0] for x in forms if len(found := weighted_squares(x)) == 1]
    if len(squares) != 2 or large.below:
        raise NoWay
    for (A, a), (B, b) in sorted(permutations(squares), key=lambda pair: length(pair[0][0])):
        root, is_plain = call("sqrt", A), A.op == "identity"
        for x, y in (
            [(a, b)]
            if is_plain
            else [(times(root, a), times(root, b)), (times(root, a), times(inverse(root), b))]
        ):
            inner = power(times(flip(x), y), 2)
            norms = times(power(call("norm", x), 2), power(call("norm", y), 2))
            whole = times(*large.above, *small.below)
            if (is_plain and B.op == "identity" and a.op == b.op == "var") or not sight(board, A):
                continue
            if board.seems(equal(inner, power(small.above[0], 2))) and board.seems(equal(norms, whole)):
                board.idea(f"the Cauchy-Schwarz inequality, for {quoted(x)} and {quoted(y)}")
                why = (
                    "write the sums as products"
                    if is_plain
                    else f"{quoted(A)} has the symmetric square root {quoted(root)}"
                )
                chain = Chain(power(small.above[0], 2)).then(inner, why).then(norms, "Cauchy-Schwarz", "<=")
                board.write(chain.then(whole, "write out the squared norms"))
                if small.below:
                    board.state(fact, f"divide by the positive {quoted(times(*small.below))}")
                return
    raise NoWay
