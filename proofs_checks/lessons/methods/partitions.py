"""Block matrices: Schur complements in determinants and orders, and regression on two groups of columns."""

from collections.abc import Iterator
from itertools import permutations

from proofs_checks.lessons.methods.equations import joined, sides
from proofs_checks.lessons.methods.orders import Order, closed, sight
from proofs_checks.lessons.working.board import Board, Chain, NoWay, quoted
from proofs_checks.lessons.working.calculator import folded
from proofs_checks.lessons.working.notation import (
    block,
    call,
    equal,
    eye,
    flip,
    holds_any,
    inverse,
    meaning,
    minus,
    monomial,
    negative,
    plus,
    selected,
    times,
    visible,
    zero,
)
from theory.language import ONE, Fact, Property, Relation, Shape, Term, subterms
from theory.language.builders import summands
from theory.language.properties import DEFINITE, SEMIDEFINITE

PARTIALLING = "partial out the other columns: multiply by the matrix that projects them away"


def _quarters(term: Term) -> tuple[Term, ...]:
    inner = meaning(term)
    if inner.op != "block" or inner.value != (2, 2) or not inner.args[0].shape.is_square:
        raise NoWay
    return inner.args


def _triangle(top: Term, corner: Term, bottom: Term, is_lower: bool) -> Term:
    nothing = zero(Shape(corner.shape.cols, corner.shape.rows))
    return block([[top, nothing], [corner, bottom]] if is_lower else [[top, corner], [nothing, bottom]])


def _eliminated(board: Board, whole: Term, by_first: bool) -> Chain:
    """From the determinant of a block matrix to those of one corner and its Schur complement."""
    A, B, C, D = _quarters(whole)
    first, last = eye(A.shape.rows), eye(D.shape.rows)
    if by_first:
        corner, rest = A, folded(board, minus(D, times(C, inverse(A), B)))
        factors = _triangle(first, board.neat(times(C, inverse(A))), last, True), _triangle(A, B, rest, False)
    else:
        corner, rest = D, folded(board, minus(A, times(B, inverse(D), C)))
        factors = _triangle(first, board.neat(times(B, inverse(D))), last, False), _triangle(rest, C, D, True)
    board.state(equal(whole, times(*factors)), "multiply the blocks out")
    parts = [
        x if x.shape.is_scalar else call("det", x)
        for x in (corner, rest)
        if x.op not in ("identity", "number")
    ]
    why = (
        "the determinant of a product is the product, and that of a block triangle is the product over "
        "its diagonal"
    )
    return Chain(call("det", whole)).then(times(*parts), why)


def by_block_determinant(board: Board, fact: Fact) -> None:
    for left, right in (sides(fact), sides(fact)[::-1]):
        if left.op == "det" and meaning(left.args[0]).op == "block":
            board.idea(
                "block elimination factors the matrix into triangles, one of which holds the Schur complement"
            )
            A, _, _, D = _quarters(left.args[0])
            by_first = board.seems(Property(A, "invertible")) and (
                A in visible(right) and not holds_inverse_of(right, D)
            )
            chain = _eliminated(board, left.args[0], by_first)
            return board.write(chain.along(joined(board, chain.end, right)))
    raise NoWay


def holds_inverse_of(term: Term, matrix: Term) -> bool:
    return inverse(matrix) in subterms([term])


def by_determinant_lemma(board: Board, fact: Fact) -> None:
    """det(A + U V), as that of a bordered matrix which is eliminated in two ways."""
    for left, right in (sides(fact), sides(fact)[::-1]):
        parts = summands(meaning(left.args[0])) if left.op == "det" else []
        if len(parts) != 2:
            continue
        for A, update in (parts, parts[::-1]):
            one = monomial(update)
            if len(one.word) < 2 or not board.seems(Property(A, "invertible")):
                continue
            U, V = board.neat(times(one.scalar, one.word[0])), times(*one.word[1:])
            whole = block([[A, negative(U)], [V, eye(V.shape.rows)]])
            board.idea("border the matrix, and take the Schur complement of each corner in turn")
            board.write(there := _eliminated(board, whole, False))
            board.write(back := _eliminated(board, whole, True))
            chain = (
                Chain(left)
                .then(there.end, "rearrange")
                .then(back.end, "both are the determinant of the bordered matrix")
            )
            return board.write(chain.along(joined(board, chain.end, right)))
    raise NoWay


def _complements(board: Board, whole: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each corner that is definite, its Schur complement, and the Z for which that is Z' M Z."""
    A, B, C, D = _quarters(whole)
    if sight(board, A, True):
        yield (
            A,
            folded(board, minus(D, times(C, inverse(A), B))),
            block([[negative(times(inverse(A), B))], [eye(D.shape.rows)]]),
        )
    if sight(board, D, True):
        yield (
            D,
            folded(board, minus(A, times(B, inverse(D), C))),
            block([[eye(A.shape.rows)], [negative(times(inverse(D), C))]]),
        )


def by_schur_complement(board: Board, fact: Fact) -> None:
    order = closed(fact)
    idea = "block elimination is a congruence, which keeps the sign, and leaves the Schur complement"
    if meaning(order.gap).op == "block":
        A, B, _, D = _quarters(order.gap)
        for corner, rest, _ in _complements(board, order.gap):
            if board.shows(order.like(rest)):
                board.idea(idea)
                first, last, is_first = eye(A.shape.rows), eye(D.shape.rows), corner is A
                T = _triangle(first, times(inverse(corner), B if is_first else flip(B)), last, not is_first)
                middle = _triangle(A if is_first else rest, zero(B.shape), rest if is_first else D, False)
                chain = Chain(order.gap).then(times(flip(T), middle, T), "multiply the blocks out")
                why = (
                    "both diagonal blocks are definite, and the triangle is invertible"
                    if order.strict
                    else "both diagonal blocks are semidefinite"
                )
                return board.write(chain.then(order.zero, why, order.op))
    for known in (x for x in board.page.facts if x.kind in (DEFINITE, SEMIDEFINITE)):
        whole = Order(known).gap
        if meaning(whole).op != "block":
            continue
        for _, rest, Z in _complements(board, whole):
            if board.routine.alike(rest, order.gap) and Order(known).strict >= order.strict:
                board.idea(idea)
                chain = Chain(order.gap).then(times(flip(Z), whole, Z), "multiply the blocks out")
                why = f"a congruence keeps the sign, since {quoted(known)}" + (
                    " and the outer factor has independent columns" if order.strict else ""
                )
                return board.write(chain.then(order.zero, why, order.op))
    raise NoWay


def _splits(board: Board, X: Term, parts: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The columns of X in two groups, each way round."""
    inner = meaning(X)
    if inner.op == "block" and inner.value == (1, 2):
        yield from ((inner.args[0], inner.args[1]), (inner.args[1], inner.args[0]))
    columns = [x for x in parts if x.op == "select" and x.args[0] == X and x.args[1].op == "all"]
    for first in columns:
        if first.args[2].op == "without":
            yield folded(board, first), folded(board, selected(X, None, first.args[2].args[0]))
        for second in columns:
            if first.args[2].op == second.args[2].op == "span" and first != second:
                yield folded(board, first), folded(board, second)


def _annihilator(board: Board, X1: Term) -> Term:
    return board.name(
        minus(eye(X1.shape.rows), times(X1, inverse(times(flip(X1), X1)), flip(X1))), ("M", "M1", "Q")
    )


def by_partialling(board: Board, fact: Fact) -> None:
    """The theorem of Frisch, Waugh and Lovell, for some coefficients or for a block of the inverse."""
    parts = subterms(fact.terms)
    if not isinstance(fact, Relation):
        raise NoWay
    picks = [x for side in fact.terms for x in visible(side) if _is_picked(x) and x not in board.page.rules]
    for G in (x for x in parts if x.op == "inverse"):
        word = monomial(meaning(G.args[0])).word
        if len(word) != 2 or word[0] != flip(word[1]):
            continue
        for X1, X2 in _splits(board, word[1], parts):
            if _by_normal_equations(board, picks, G, word[1], X1, X2, parts):
                return board.prove_afresh(fact)
            if any(_partialled(board, pick, G, word[1], X1, X2, parts) for pick in picks):
                board.idea(PARTIALLING)
                return board.prove_afresh(fact)
    raise NoWay


def _is_picked(term: Term) -> bool:
    """Whether it is some entries of a matrix, by subscripts or by blocks of I and 0."""
    inner = meaning(term)
    return inner.op == "select" or (
        inner.op == "mul" and any(x.op == "block" for x in visible(inner)) and holds_any(inner, ["inverse"])
    )


def _residuals(board: Board, M: Term, *parts: Term) -> None:
    """The user's names for what is left of a vector after the other columns."""
    vectors = [
        x
        for x in dict.fromkeys(parts)
        if x.shape == Shape(M.shape.rows, ONE) and x.op in ("var", "ref", "select")
    ]
    for name in (x for x in vectors if x.op == "ref" and x not in board.page.rules):
        if z := next((x for x in vectors if board.routine.alike(name, times(M, x))), None):
            board.state(equal(name, times(M, z)), f"the definitions of {quoted(name)} and {quoted(M)}")
            board.page.rules[name] = times(M, z)


def _by_normal_equations(
    board: Board, picks: list[Term], G: Term, X: Term, X1: Term, X2: Term, parts: list[Term]
) -> bool:
    """Where the claim writes both groups of coefficients: the normal equations of the first group."""
    for b1, b2 in permutations([x for x in picks if x.shape.cols is ONE], 2):
        for y in (x for x in parts if x.op == "var" and x.shape == Shape(X.shape.rows, ONE)):
            is_done = any(times(flip(x), y) in board.page.rules for x in (X1, X2))
            if (b1.shape.rows, b2.shape.rows) != (X1.shape.cols, X2.shape.cols) or is_done:
                continue
            fact = equal(times(flip(X1), y), plus(times(flip(X1), X1, b1), times(flip(X1), X2, b2)))
            if board.seems(fact):
                board.idea("split the normal equations by the two groups of columns")
                b = board.name(times(G, flip(X), y), "bc")
                board.prove(equal(times(flip(X), X, b), times(flip(X), y)))
                fit = equal(times(X, b), plus(times(X1, b1), times(X2, b2)))
                board.state(fact, f"the rows of that for {quoted(X1)}, with {quoted(fit)}")
                board.page.rules[fact.left] = fact.right
                board.page.sealed.add(b)
                return True
    return False


def _partialled(board: Board, pick: Term, G: Term, X: Term, X1: Term, X2: Term, parts: list[Term]) -> bool:
    if pick.shape.rows != X2.shape.cols or board.page.sealed & set(subterms([pick])):
        return False
    M = _annihilator(board, X1)
    schur = times(flip(X2), M, X2)
    if board.seems(equal(pick, inverse(schur))):
        rest = minus(times(flip(X2), X2), times(flip(X2), X1, inverse(times(flip(X1), X1)), flip(X1), X2))
        why = (
            f"{quoted(G.args[0])} has the blocks {quoted(times(flip(X1), X1))}, "
            f"{quoted(times(flip(X1), X2))} and "
        )
        why += (
            f"{quoted(times(flip(X2), X2))}, and a diagonal block of an inverse is the inverse of the "
            "Schur complement"
        )
        board.write(
            Chain(pick).then(inverse(rest), why).then(inverse(schur), f"the definition of {quoted(M)}")
        )
        board.learn(equal(pick, inverse(schur)), "from above")
        board.page.rules[pick] = inverse(schur)
        _residuals(board, M, X2, *parts)
        return True
    for y in (x for x in parts if x.op == "var" and x.shape == Shape(X.shape.rows, pick.shape.cols)):
        value = times(inverse(schur), flip(X2), M, y)
        if board.seems(equal(pick, value)):
            b = board.name(times(G, flip(X), y), "bc")
            e = board.name(minus(y, times(X, b)), "er")
            others = times(inverse(times(flip(X1), X1)), flip(X1), minus(y, times(X2, pick)))
            b1 = board.name(
                others, ("b1", "c", "a"), f"Let `@` be the entries of {quoted(b)} that go with {quoted(X1)}."
            )
            board.prove(equal(times(flip(X), e), zero(b.shape)))
            board.prove(equal(times(M, X1), zero(X1.shape)))
            board.state(
                equal(times(M, e), e),
                f"{quoted(X1)} is some columns of {quoted(X)}, so {quoted(times(flip(X1), e))} is 0",
            )
            chain = Chain(times(flip(X2), M, y))
            chain.then(times(flip(X2), M, plus(times(X1, b1), times(X2, pick), e)), "fit plus residual")
            chain.then(plus(times(schur, pick), times(flip(X2), e)), "from above")
            board.write(chain.then(times(schur, pick), f"{quoted(X2)} is some columns of {quoted(X)}"))
            board.state(equal(pick, value), f"{quoted(schur)} is invertible")
            board.learn(equal(pick, value), "from above")
            board.page.rules[pick] = value
            _residuals(board, M, X2, *parts)
            return True
    return False


def by_block_inverse(board: Board, fact: Fact) -> None:
    """Puts in the inverse of a block matrix, in terms of a Schur complement that the claim inverts."""
    parts = subterms(fact.terms)
    for G in (
        x for side in fact.terms for x in visible(side)[1:] if x.op == "inverse" and x not in board.page.rules
    ):
        if meaning(G.args[0]).op != "block":
            continue
        A, B, C, D = _quarters(G.args[0])
        for is_first, (P, Q, R, T) in ((True, (A, B, C, D)), (False, (D, C, B, A))):
            rest = minus(T, times(R, inverse(P), Q))
            if not any(x.op in ("add", "ref") and board.routine.alike(x, rest) for x in parts):
                continue
            board.idea("invert the block matrix by its Schur complement")
            W, V = inverse(board.name(rest, "SKM")), inverse(P)
            cells = [[plus(V, times(V, Q, W, R, V)), negative(times(V, Q, W))], [negative(times(W, R, V)), W]]
            value = block(cells if is_first else [row[::-1] for row in cells[::-1]])
            board.say(f"We first check that {quoted(equal(G, value))}.", value)
            board.prove(equal(G, value))
            board.page.rules[G] = value
            return board.prove_afresh(fact)
    raise NoWay
