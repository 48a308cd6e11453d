"""Eigenvalues and ranks, by the spectral theorem."""

from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

from proofs_checks.lessons.methods.equations import joined, sides
from proofs_checks.lessons.methods.orders import Order, closed, over_one_denominator, sight
from proofs_checks.lessons.methods.pythagoras import weighted_squares
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import folded
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    count,
    equal,
    eye,
    flip,
    holds_any,
    inverse,
    meaning,
    minus,
    monomial,
    negative,
    over,
    power,
    replaced,
    times,
    visible,
    zero,
)
from theory.language import ONE, SCALAR, Fact, Property, Relation, Shape, Term, subterms
from theory.language.builders import is_zero, number, summands
from theory.language.properties import DEFINITE, SEMIDEFINITE

IDEA = "the spectral theorem: a symmetric matrix is diagonal in an orthonormal basis of eigenvectors"
MOST_BOUNDS = 3  # that are added up


def _diagonalised(board: Board, A: Term) -> str:
    Q, L = (
        next(x for x in names if x not in board.scope.names)
        for names in (("Q", "U", "Gamma", "Q_0"), ("Lambda", "D", "Delta", "D_0"))
    )
    return (
        f"`{quoted(A)[1:-1]} = {Q} {L} {Q}'` with `{Q}` orthogonal and the eigenvalues on the diagonal "
        f"of `{L}`"
    )


def _extremes(parts: Sequence[Term]) -> Iterator[tuple[Term, Term, bool]]:
    """Each extreme eigenvalue, its matrix, and whether it is the largest."""
    for part in parts:
        if part.op in ("lmax", "lmin"):
            yield part, part.args[0], part.op == "lmax"
        elif (
            part.op == "select"
            and part.args[0].op == "eig"
            and part.args[1].op == "span"
            and part.shape.is_scalar
        ):
            yield part, part.args[0].args[0], part.args[1].value[0] is ONE


def _bounds(board: Board, term: Term) -> Iterator[tuple[Term, Term, str]]:
    """The semidefinite gaps that the eigenvalues in a term give, each with the matrix in it, and why."""
    for value, A, is_largest in _extremes(subterms([term])):
        one, start = eye(A.shape.rows), _diagonalised(board, A)
        gap = minus(times(value, one), A) if is_largest else minus(A, times(value, one))
        yield (
            gap,
            A,
            f"{start}; in that basis this is diagonal, and no eigenvalue is "
            f"{'above' if is_largest else 'below'} {quoted(value)}",
        )
        gap = minus(inverse(A), over(one, value)) if is_largest else minus(over(one, value), inverse(A))
        if sight(board, A, True):
            yield (
                gap,
                inverse(A),
                f"{start}; in that basis this is diagonal, since the inverse has the reciprocal eigenvalues",
            )


def _use(board: Board, bound: Term, reason: str) -> None:
    board.idea(IDEA)
    board.state(fact := Relation(">=", bound, zero(bound.shape)), reason)
    board.learn(fact, "from above")


def _with_bound(board: Board, term: Term, A: Term, bound: Term) -> Term:
    """With a bound in the place of the matrix A, but for its own eigenvalues."""

    def change(part: Term) -> Term | None:
        if part.op in ("lmax", "lmin", "eig"):
            return part
        return bound if board.routine.same(part, A) else None

    return board.neat(replaced(term, change))


def by_rayleigh(board: Board, fact: Fact) -> None:
    """The gap is a form in, or the trace of, the gap between a matrix and its extreme eigenvalue."""
    order = closed(fact)
    for bound, A, reason in _bounds(board, order.gap):
        if board.routine.alike(bound, order.gap):
            board.idea(IDEA)
            return board.state(fact, reason)
        for part in summands(board.neat(order.gap)):
            core = negative(part) if part.op == "neg" else part
            form = _with_bound(board, core, A, bound)
            if form != board.neat(core) and board.routine.alike(order.gap, form):
                if not any(
                    board.routine.same(bound, Order(x).gap)
                    for x in board.page.facts
                    if x.kind == SEMIDEFINITE
                ):
                    _use(board, bound, reason)
                chain = joined(board, order.gap, form)
                if why := sight(board, form, order.strict):
                    return board.write(chain.then(order.zero, why, order.op))
                board.write(chain)
                return by_root(board, order.like(form))
    raise NoWay


def by_root(board: Board, fact: Fact) -> None:
    """The trace of a product of two semidefinite matrices."""
    order = closed(fact)
    word = monomial(order.gap.args[0]).word if order.gap.op == "tr" else ()
    if len(word) != 2 or not all(sight(board, x, order.strict) for x in word):
        raise NoWay
    root = call("sqrt", word[1])
    board.idea("split one factor into its square roots, and rotate them under the trace")
    chain = Chain(order.gap).then(
        call("tr", times(word[0], root, root)), f"{quoted(word[1])} has a symmetric square root"
    )
    chain.then(
        form := call("tr", times(root, word[0], root)), "a trace is unchanged when its factors are rotated"
    )
    board.write(chain.then(order.zero, sight(board, form, order.strict) or "the trace of a square", order.op))


def by_bounding(board: Board, fact: Fact) -> None:
    """No eigenvalue of M exceeds t if t I - M is a sum of semidefinite matrices; and likewise from below."""
    order = closed(fact)
    for value, other, op in ((order.small, order.large, "lmax"), (order.large, order.small, "lmin")):
        if value.op != op or order.strict:
            continue
        M, multiple = value.args[0], times(other, eye(value.args[0].shape.rows))
        gap = minus(multiple, M) if op == "lmax" else minus(M, multiple)
        known = [Order(x).gap for x in board.page.facts if x.kind in (DEFINITE, SEMIDEFINITE)]
        parts = [(x, "") for x in known] + [(x, why) for x, _, why in _bounds(board, other)]
        parts = [part for part in parts if part[0].shape == gap.shape]
        for chosen in (x for size in range(1, MOST_BOUNDS + 1) for x in combinations(parts, size)):
            total = (
                Term("add", tuple(x for x, _ in chosen), None, gap.shape) if len(chosen) > 1 else chosen[0][0]
            )
            if board.routine.alike(total, gap):
                for bound, why in chosen:
                    if why:
                        _use(board, bound, why)
                board.write(
                    Chain(gap).then(total, "regroup").then(zero(gap.shape), "each term is semidefinite", ">=")
                )
                return board.state(
                    fact, f"take the quadratic form of that matrix at a unit eigenvector for {quoted(value)}"
                )
    raise NoWay


def _at_eigenvalue(board: Board, term: Term, A: Term, value: Term) -> Term:
    """A function of the matrix A, as the same function of a number."""
    if term.shape.is_scalar:
        return term
    if board.routine.alike(term, A):
        return value
    if term.op == "identity":
        return UNIT
    word = list(monomial(term).word) if term.op == "mul" else []
    for place in range(len(word) - 1):
        if board.routine.alike(times(*word[place : place + 2]), A):
            rest = [
                _at_eigenvalue(board, times(*x), A, value) for x in (word[:place], word[place + 2 :]) if x
            ]
            return times(monomial(term).scalar, value, *rest)
    if term.op not in ("ref", "add", "neg", "mul", "scale", "div", "inverse", "power", "sqrt", "transpose"):
        raise NoWay
    args = tuple(_at_eigenvalue(board, arg, A, value) for arg in term.args)
    if term.op in ("ref", "transpose"):
        return args[0]
    return Term("scale" if term.op == "mul" else term.op, args, term.value, SCALAR)


def _gathered(board: Board, term: Term, A: Term) -> Term:
    """With the factors of each trace rotated and named so that A is seen."""

    def change(part: Term) -> Term | None:
        word = monomial(meaning(part.args[0])).word if part.op == "tr" else ()
        if len(word) > 2 and board.routine.alike(times(word[-1], word[0]), A):
            return call("tr", times(monomial(meaning(part.args[0])).scalar, A, *word[1:-1]))
        return None

    return board.neat(replaced(term, change))


def by_eigenvalues(board: Board, fact: Fact) -> None:
    """A trace or a determinant of a function of a matrix, as a sum or a product over its eigenvalues."""
    for left, right in (sides(fact), sides(fact)[::-1]):
        binders = [x for x in visible(right) if x.op in ("sum", "prod")]
        values = [x for x in subterms(binders) if x.op == "select" and meaning(x.args[0]).op == "eig"]
        if not values or not any(x.op in ("tr", "det") for x in visible(left)):
            continue
        value, A = values[0], meaning(values[0].args[0]).args[0]

        def change(part: Term) -> Term | None:
            if part.op not in ("tr", "det"):
                return None
            inner = board.neat(_at_eigenvalue(board, part.args[0], A, value))  # noqa: B023
            return Term("sum" if part.op == "tr" else "prod", (value.args[1], inner), None, SCALAR)  # noqa: B023

        board.idea(IDEA)
        chain = Chain(left).then(
            _gathered(board, left, A), "a trace is unchanged when its factors are rotated"
        )
        why = (
            f"{_diagonalised(board, A)}; in that basis the matrix is diagonal, "
            "and the change of basis leaves its "
        )
        chain.then(
            replaced(chain.end, change),
            why + ("trace" if binders[0].op == "sum" else "determinant") + " alone",
        )
        return board.write(chain.then(right, "simplify"))
    raise NoWay


def _split(board: Board, term: Term, A: Term, value: Term) -> tuple[tuple[Term, ...], Term, Term]:
    """A term as Z' f(A) Z or as the trace of f(A): Z, the term so written, and f at a number."""
    if is_zero(term):
        return (), term, number(0)
    one = monomial(_gathered(board, term, A))
    traces = [x for x in one.above if x.op == "tr"]
    if len(traces) == 1 and len(one.above) == 1:
        return (
            (UNIT,),
            one.term,
            one._replace(above=(_at_eigenvalue(board, folded(board, traces[0].args[0]), A, value),)).term,
        )
    if term.shape.is_scalar and board.routine.same(term, count(A.shape.rows)):
        return (UNIT,), call("tr", eye(A.shape.rows)), UNIT
    if not term.shape.is_scalar:
        return (), term, _at_eigenvalue(board, folded(board, term), A, value)
    [(W, u)] = weighted_squares(term)[:1]
    word = list(monomial(meaning(u)).word)
    inner = list(takewhile(lambda x: x.shape == A.shape, word))
    middle = board.neat(times(*map(flip, inner[::-1]), W, *inner))
    Z = times(*word[len(inner) :])
    return (Z,), times(flip(Z), middle, Z), _at_eigenvalue(board, middle, A, value)


def by_comparing_eigenvalues(board: Board, fact: Fact) -> None:
    """Both sides are functions of one matrix, so it is enough to compare them at each of its eigenvalues."""
    order = closed(fact)
    sums = [x.args[0] for x in subterms(fact.terms) if x.op == "inverse" and meaning(x.args[0]).op == "add"]
    matrices = [monomial(x).matrix for whole in sums for x in summands(meaning(whole)) if monomial(x).word]
    if not matrices or not sight(board, A := matrices[0]):
        raise NoWay
    if A.op == "mul":
        board.names.append(A := board.name(A, "SAG"))
        board.introduce(A)
    sentence = (
        f"Write {_diagonalised(board, A)}. Functions of {quoted(A)} are diagonal in that basis, "
        "so compare them at each eigenvalue `@`."
    )
    value = board.name(call("lmax", A), ("lambda", "lam", "t"), sentence)
    (ours, large, f), (theirs, small, g) = (_split(board, x, A, value) for x in (order.large, order.small))
    if ours != theirs and not is_zero(small):
        raise NoWay
    gap = minus(board.neat(f), board.neat(g))
    form = over_one_denominator(board, gap)
    if not (reason := sight(board, form, order.strict)):
        raise NoWay
    board.idea(IDEA)
    for old, new in ((order.large, large), (order.small, small)):
        if holds_any(old, ["tr"]):
            why = "a trace is unchanged when its factors are rotated"
        elif new.op == "tr":
            why = "the trace of an identity matrix is its size"
        else:
            why = f"write it out as a quadratic form, whose matrix is a function of {quoted(A)}"
        board.write(Chain(old).then(new, why))
    board.write(Chain(gap).then(form, "put it over a common denominator").then(number(0), reason, order.op))
    how = (
        "add this up over the eigenvalues"
        if ours == (UNIT,)
        else "every eigenvalue of the difference has that sign"
    )
    board.state(fact, how)


def by_idempotence(board: Board, fact: Fact) -> None:
    """The rank of an idempotent matrix is its trace."""
    for left, right in (sides(fact), sides(fact)[::-1]):
        if (
            left.op == "rank"
            and left.args[0].shape.is_square
            and board.shows(equal(times(P := left.args[0], P), P))
        ):
            board.idea(
                "an idempotent matrix has only the eigenvalues 0 and 1, "
                "and its rank and its trace both count the ones"
            )
            why = f"{quoted(P)} is idempotent, so its eigenvalues are 0 or 1, and both sides count the ones"
            return board.write(
                Chain(left).then(call("tr", P), why).along(joined(board, call("tr", P), right))
            )
    raise NoWay


def _null_spaces(board: Board, X: Term) -> Term:
    board.idea("compare null spaces, through the squared length of the image")
    v = board.variable("vuzw", Shape(X.shape.cols, ONE))
    board.say(f"For any vector {quoted(v)},")
    board.state(
        equal(times(flip(v), flip(X), X, v), power(call("norm", times(X, v)), 2)),
        "a squared norm is an inner product",
    )
    return v


def by_null_space(board: Board, fact: Fact) -> None:
    """X' X has the rank of X, and is definite exactly when X has full column rank."""
    if isinstance(fact, Property) and fact.name == "full column rank":
        X, gram = fact.term, times(flip(fact.term), fact.term)
        for known in (x for x in board.page.facts if x.kind in (DEFINITE, "invertible")):
            whole = monomial(
                meaning(board.neat(minus(*known.operands) if isinstance(known, Relation) else known.terms[0]))
            )
            if board.routine.alike(whole.matrix, gram):
                v = _null_spaces(board, X)
                return board.state(
                    fact,
                    f"if {quoted(times(X, v))} is 0 then so is {quoted(times(gram, v))}, "
                    f"and so {quoted(v)} is 0, since {quoted(known)}",
                )
        raise NoWay
    for left, right in (sides(fact), sides(fact)[::-1]):
        if left.op != "rank" or right.op != "rank":
            continue
        for X in (right.args[0], flip(right.args[0])):
            if board.routine.alike(left.args[0], times(flip(X), X)):
                v = _null_spaces(board, X)
                board.say(
                    f"So {quoted(times(flip(X), X, v))} is 0 only where {quoted(times(X, v))} is, "
                    "and the converse is plain."
                )
                return board.state(
                    fact, "the matrices have the same null space and the same number of columns"
                )
    raise NoWay


def by_extremes(board: Board, fact: Fact) -> None:
    """An extreme eigenvalue of an inverse, of a multiple or of a shift of A, from one of A."""
    for left, right in (sides(fact), sides(fact)[::-1]):
        if left.op not in ("lmax", "lmin"):
            continue
        for value, A, _ in _extremes(visible(right)):
            is_monotone = sum(board.routine.alike(x, A) for x in visible(meaning(left.args[0]))) == 1
            if is_monotone and board.routine.alike(_at_eigenvalue(board, left.args[0], A, value), right):
                board.idea(IDEA)
                way = "keeps" if (left.op == "lmax") == (value.op == "lmax") else "reverses"
                t = Term("name", value="t")
                why = (
                    f"{_diagonalised(board, A)}; so each eigenvalue `t` gives the eigenvalue "
                    f"{quoted(board.neat(_at_eigenvalue(board, left.args[0], A, t)))}"
                )
                return board.state(fact, f"{why} of {quoted(left.args[0])}, and that {way} their order")
    raise NoWay


def by_one_eigenvalue(board: Board, fact: Fact) -> None:
    """The trace of a semidefinite matrix is at least its largest eigenvalue."""
    order, one = closed(fact), monomial(closed(fact).large)
    traces = [x for x in one.above if x.op == "tr"]
    if len(traces) != 1 or order.strict or not (why := sight(board, traces[0].args[0])):
        raise NoWay
    scalar, largest = board.neat(over(order.large, traces[0])), call("lmax", traces[0].args[0])
    board.prove(value := equal(largest, board.neat(over(order.small, scalar))))
    board.idea("the trace is the sum of the eigenvalues, and none of them is negative")
    chain = Chain(order.large).then(
        board.neat(times(scalar, largest)),
        f"the other eigenvalues of {quoted(largest.args[0])} are not negative, {why}",
        ">=",
    )
    board.write(chain.then(order.small, quoted(value)))
