"""Rank: as the trace of a projector, and by its inequalities for products, sums and blocks."""

from collections.abc import Iterator
from itertools import permutations

from proofs_checks.algebra.words import all_letters, common_factor, cuts, row_partition, sides, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv, rank
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, injections
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.kronecker import mixed_products

MOST_RANKS = 30


def _use(context: Context, title: str, level: int = 0, /, **values: Poly) -> None:
    if context.untried(level, title, *values.values()):
        context.learn(*context.use(title, level, **values)[-1:])


def _matrices(context: Context) -> list[Poly]:
    return [M for _, (M,) in context.atoms("rank")][:MOST_RANKS]


def _inner_inverse(context: Context, M: Poly) -> Poly | None:
    """G with M G M = M, among the identity and what is written."""
    guesses = [context.algebra.identity(M.rows), *(G for G in context.written if len(G.terms) == 1)]
    guesses += [pinv(N) for N in _matrices(context) if N != M and sole_letter(N) and len(M.terms) > 1]
    fitting = [G for G in guesses if G.rows is M.cols and G.cols is M.rows and not G.is_scalar]
    for G in fitting[:8]:
        mixed_products(context, gap := M * G * M - M, 0)
        if context.prove(ZERO, gap):
            return G
    return None


def ranks_as_traces(context: Context, goal: Poly, level: int) -> None:
    """The Moore-Penrose inverse of a sum brings many equations with it, so that is the last resort."""
    algebra = context.algebra
    for M in _matrices(context):
        words = [word for _, word in M.terms if word]
        written = (rank(M) in context.written or (M.is_square and M in context.written)) and len(
            M.terms
        ) <= 12
        if words and written and context.first("inner inverse", M) and (G := _inner_inverse(context, M)):
            _use(context, "rank_by_inner_inverse", X=M, Y=G)
        plain = len(words) == 1 == len(algebra.pieces(words[0])) and len(M.terms) == 1
        wanted = rank(M) in context.written and (level > 1 or plain or sole_letter(pinv(M)) in context.met)
        if (wanted or not words) and context.first("rank", M):
            context.learn(*context.use("rank", X=M))


def _products(context: Context, M: Poly, level: int) -> None:
    written = (pair for pair in context.products.get(M, ()) if not any(factor.is_scalar for factor in pair))
    for A, B in [*written, *cuts(M)][:4]:
        for left, right in ((A, B), (B.T, A.T)):
            _use(context, "rank_of_product", A=left, B=right)
            if (
                level > 1
                and rank(left) in context.written
                and context.oracle.allows_zero(rank(M) - rank(left))
            ):
                _use(context, "rank_cancels", 1, A=left, B=right)
        if A == B.T:
            _use(context, "rank_of_gram", A=B)
        else:
            _use(context, "frobenius_rank_inequality", A=A, B=context.algebra.identity(A.cols), C=B)
        for middle, C in cuts(B):
            if all(rank(part) in context.written for part in (middle, A * middle, B)):
                _use(context, "frobenius_rank_inequality", A=A, B=middle, C=C)
    factor, rest = common_factor(M)
    if rest != M:
        _use(context, "rank_of_multiple", s=factor, A=rest)


def _blocks(context: Context, M: Poly) -> bool:
    halves = []
    for way in (M, M.T):
        lengths = row_partition(way.T)
        halves.append(injections(context.algebra, [lengths[0], way.cols - lengths[0]]) if lengths else [])
    if all(halves):
        corners = dict(zip("ABCD", (P.T * M * J for P in halves[1] for J in halves[0]), strict=True))
        if not corners["B"] and not corners["C"]:
            _use(context, "rank_of_diagonal_blocks", A=corners["A"], D=corners["D"])
            return True
        if rank(M) in context.written and corners["A"] == corners["D"] and corners["B"] == corners["C"]:
            # Sums and differences of the block rows and columns make [A, B; B, A] block diagonal.
            P, Q = ((J + K) * J.T + (J - K) * K.T for J, K in reversed(halves))
            _use(context, "rank_of_equivalent", P=P, A=M, Q=Q)
            return True
        opposite = dict(zip(corners, reversed(corners.values()), strict=True))
        tried = [("rank_by_upper_corner", corners), ("rank_by_lower_corner", opposite)]
        tried = [(title, values) for title, values in tried if context.invertible(values["A"])]
        for title, values in tried:
            _use(context, title, **values)
        if tried:
            return True
    for way, pair in zip((M, M.T), halves, strict=True):
        if pair:
            for title in ("rank_of_blocks", "rank_grows_with_blocks", "rank_of_blocks_at_most"):
                _use(context, title, A=way * pair[0], B=way * pair[1])
            _use(context, "rank_of_swapped_blocks", A=way * pair[1], B=way * pair[0])
            for mix in (
                (pair[0] + pair[1], pair[0] - pair[1], pair[1] - pair[0]) if pair[0].conforms(pair[1]) else ()
            ):
                if rank(way * mix) in context.written:
                    _use(context, "rank_of_product", A=way, B=mix)
    return any(halves)


def _summands(context: Context, M: Poly) -> Iterator[tuple[Poly, Poly]]:
    if rank(M) in context.written and 1 < len(M.terms) <= 3 and not any(cuts(M)):
        first = M.like(dict([next(iter(M.terms.items()))]))
        yield first, M - first
        yield from ((M, -part) for part in (first, M - first) if rank(M - part) in context.written)
    written = [
        way for N in _matrices(context) if rank(N) in context.written for way in dict.fromkeys((N, N.T))
    ]
    for A, B in permutations([N for N in written if N.conforms(M)], 2):
        yield from ((A, other) for other in (B, -B) if M in written and not context.normal(A + other - M))


def _extremes(context: Context, M: Poly, level: int) -> None:
    _use(context, "rank_is_nonnegative", A=M)
    for way in (M, M.T):
        _use(context, "rank_at_most_width", A=way)
        gram, shortfall = way if way.is_square else way.T * way, rank(M) - context.algebra.count(way.cols)
        if context.at_hand(INVERTIBLE, gram) or (len(gram.terms) <= 4 and context.invertible(gram)):
            _use(context, "rank_of_invertible" if way.is_square else "full_rank", A=way)
        elif context.oracle.allows_zero(shortfall) and context.untried(level, "full", way):
            with context.meter.attempt(10_000 * level):
                if context.prove(ZERO, shortfall, level):
                    _use(context, "full_rank_conversely", A=way)
    if context.oracle.allows_zero(M) and context.normal(M):
        _use(context, "zero_rank", level, A=M)


def rank_relations(context: Context, goal: Poly, level: int) -> None:
    algebra = context.algebra
    if all(algebra.atoms[x].kind == "size" for x in all_letters([goal])):
        for kind, gram in list(context.known):
            for A, B in cuts(gram) if kind == INVERTIBLE and len(gram.terms) == 1 else ():
                context.meet(rank(B) if A == B.T else goal)
    if not _matrices(context):
        return
    for step, _ in context.stated:
        left, right = sides(step.poly)
        if not step.poly.is_scalar and len(step.poly.terms) <= 2 and context.first("rank of sides", step):
            context.learn(context.logic.apply("substitute", "rank", [left], 0, step))
            context.meet(rank(right))
    for _ in range(3):
        for M in _matrices(context):
            if any(word for _, word in M.terms) and context.untried(level, "rank", M):
                with context.meter.attempt(20_000):
                    rest, step = context.system.to_normal(M)
                    context.learn(context.logic.apply("substitute", "rank", [M], 0, step))
                    if not _blocks(context, M):
                        _products(context, M, level)
                        for A, B in list(_summands(context, M)) if rest else ():
                            _use(context, "rank_of_sum", A=A, B=B)
    ranks_as_traces(context, goal, level)
    for M in _matrices(context):
        with context.meter.attempt(20_000):
            _extremes(context, M, level)
    written = [
        way for M in _matrices(context) if rank(M) in context.written for way in dict.fromkeys((M, M.T))
    ]
    grams = {context.normal(M) for M in written if M.is_square}
    for way in (way for M in _matrices(context) if len(M.terms) <= 4 for way in (M, M.T)):
        if context.normal(way.T * way) in grams:
            _use(context, "rank_of_gram", A=way)
    for A, B in permutations(written, 2):
        if A.rows is B.rows and A != B.T and context.oracle.allows_zero(B * pinv(B) * A - A):
            if level > 1 or sole_letter(pinv(B)) in context.met:
                with context.meter.attempt(10_000 * level):
                    _use(context, "rank_in_range", level, A=A, B=B)
                    if context.oracle.allows_zero(rank(A) - rank(B)):
                        _use(context, "equal_ranges", level, A=A, B=B)
