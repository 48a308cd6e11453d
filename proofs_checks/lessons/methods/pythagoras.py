"""Sums of squares: the theorem of Pythagoras, and the inequality of Cauchy and Schwarz."""

from contextlib import suppress
from itertools import permutations

from proofs_checks.lessons.methods.equations import joined
from proofs_checks.lessons.methods.orders import closed, sight
from proofs_checks.lessons.prose import listed
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import calculation, multiplied_out, short_forms
from proofs_checks.lessons.working.identities import shared_first_factor
from proofs_checks.lessons.working.moves import definitions_of
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    equal,
    eye,
    factors_of,
    flip,
    holds_any,
    inverse,
    is_open,
    is_squared_norm,
    length,
    meaning,
    minus,
    monomial,
    negative,
    ones,
    plus,
    power,
    replaced,
    selected,
    times,
    visible,
    zero,
)
from proofs_checks.lessons.working.vectors import in_matrices
from theory.language import ONE, Fact, Property, Relation, Size, Term
from theory.language.builders import number, summands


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
            start = board.neat(rows[0])
            opened = replaced(start, lambda x: x.args[0] if x.op == "ref" and x.shape.cols is ONE else None)
            end = next(short_forms(board, multiplied_out(board, Chain(opened)).end))
            board.write(chain := calculation(board, start, end))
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
    splits = listed(quoted(equal(a, u)) for (_, a), (_, u) in zip(ours, sums, strict=True))
    chain = Chain(large).then(plus(*(_inner(u, W, u) for W, u in sums)), splits)
    chain.then(plus(small, board.neat(times(number(2), cross)), squares), "multiply out")
    return chain.then(plus(small, squares), f"the cross term vanishes, since {quoted(key)}")


def _factored(board: Board, term: Term) -> Term:
    """With a first factor that all the terms share outside a bracket."""
    parts = [monomial(x) for x in summands(term)]
    if len(parts) > 1 and all(x.word == parts[0].word for x in parts):
        return board.expander.by_matrix(term)
    return board.neat(shared_first_factor(term) or term)


def by_pythagoras(board: Board, fact: Fact) -> None:
    order = closed(fact)
    chain = pythagoras(board, order.large, order.small)
    extra = plus(*summands(chain.end)[len(summands(order.small)) :])
    if not (reason := sight(board, extra, order.strict)):
        raise NoWay
    board.write(
        chain.then(
            order.small,
            f"what is added is {reason}" if reason.startswith("a ") else f"in what is added, {reason}",
            order.op,
        )
    )


def _respelling(square: Term) -> str:
    names = [x for x in monomial(square).above if x.op == "ref"]
    return definitions_of(names) if names else "a squared norm is an inner product"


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
    if len(terms) != 3:
        raise NoWay
    for large, small, rest in permutations(terms):
        if large.op != "neg" and small.op == rest.op == "neg":
            before = board.page.copy()
            with suppress(NoWay):
                chain = pythagoras(board, large, small.args[0], rest.args[0])
                extra = plus(*summands(chain.end)[1:])
                opened = replaced(
                    rest.args[0], lambda x: meaning(x) if x.op == "ref" and x.shape.is_scalar else None
                )
                is_plain = length(extra) < 12 and board.routine.same(extra, opened)
                is_plain = is_plain and holds_any(extra, ["ones"]) == any(
                    x.op == "ones" for x in visible(rest.args[0])
                )
                last = (
                    Chain(extra).then(rest.args[0], _respelling(rest.args[0]))
                    if is_plain
                    else joined(board, extra, rest.args[0])
                )
                for step in last.steps:
                    chain.then(plus(small.args[0], step.term), step.reason)
                return board.write(chain)
            board.page = before
    raise NoWay


def _as_square(scalar: Term) -> tuple[Term, Term]:
    """W and u, for a scalar u' W u. A size is the squared length of a column of ones."""
    inner = meaning(scalar)
    if inner.op == "size":
        return eye(Size.of(inner.value)), ones(Size.of(inner.value))
    if inner.op == "select" and inner.args[1] == inner.args[2]:
        return inner.args[0], selected(eye(inner.args[1].shape.rows), None, inner.args[1])
    found = weighted_squares(inner)
    if len(found) != 1:
        raise NoWay
    return found[0]


def by_cauchy_schwarz(board: Board, fact: Fact) -> None:
    """(x' A y)^2 against a product of two forms, perhaps with one of them moved to the other side."""
    order = closed(fact)
    small, large = monomial(order.small), monomial(order.large)
    forms, square = (*large.above, *small.below), small._replace(below=()).term
    if order.strict or len(forms) != 2 or large.below or len(set(small.above)) > 1:
        raise NoWay
    for (A, a), (B, b) in sorted(permutations(map(_as_square, forms)), key=lambda pair: length(pair[0][0])):
        root, is_plain = call("sqrt", A), A.op == "identity"
        is_the_rule = (
            is_plain and B.op == "identity" and a.op == b.op == "var" and not holds_any(square, ["sum"])
        )
        if is_the_rule or a.shape != b.shape or not sight(board, A):
            continue
        # What multiplies b in the inequality, and what then stands in a' . b and in b' . b.
        one = eye(A.shape.rows)
        for Z, between, beside in (
            [(one, A, A)] if is_plain else [(root, A, A), (inverse(root), one, inverse(A))]
        ):
            x, y = (a, b) if is_plain else (times(root, a), times(Z, b))
            inner = power(times(flip(x), y), 2)
            norms = times(power(call("norm", x), 2), power(call("norm", y), 2))
            if board.seems(equal(inner, square)) and board.seems(equal(norms, times(*forms))):
                for written, found in (
                    (square, power(_inner(a, between, b), 2)),
                    (times(*forms), times(_inner(a, A, a), _inner(b, beside, b))),
                ):
                    if not board.routine.alike(written, found):
                        if not is_plain and board.seems(Property(A, "projector")):
                            raise NoWay  # its own square: no root is wanted
                        board.prove(equal(board.neat(found), written))
                board.idea(f"the Cauchy-Schwarz inequality, for {quoted(x)} and {quoted(y)}")
                why = f"{quoted(A)} has the symmetric square root {quoted(root)}"
                chain = Chain(square).then(inner, "write it as an inner product" if is_plain else why)
                chain.then(norms, "Cauchy-Schwarz", "<=")
                board.write(chain.then(times(*forms), "write out the squared norms"))
                if small.below:
                    board.state(fact, f"divide by the positive {quoted(times(*small.below))}")
                return
    raise NoWay
