"""Rank: as the trace of a projector, and by its inequalities for products, sums and blocks."""

from itertools import permutations

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv, rank
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, injections
from proofs_checks.prover.context import Context
from proofs_checks.prover.words import all_letters, cuts, row_partition

MOST_RANKS = 24


def ranks_as_traces(context: Context, goal: Poly, level: int) -> None:
    """Only for the ranks that are written: each brings a Moore-Penrose inverse with it."""
    for letter, (M,) in context.atoms("rank"):
        if (letter in context.written or not any(word for _, word in M.terms)) and context.first(
            "rank", letter
        ):
            context.learn(*context.use("rank", X=M))


def _use(context: Context, title: str, level: int = 0, **values: Poly) -> None:
    if context.untried(level, title, *values.values()):
        context.learn(*context.use(title, level, **values)[-1:])


def _factors(context: Context, M: Poly) -> None:
    algebra = context.algebra
    for A, B in [
        *cuts(M),
        *(pair for pair in context.products.get(M, ()) if not any(f.is_scalar for f in pair)),
    ][:4]:
        _use(context, "rank_of_product", A=A, B=B)
        _use(context, "rank_of_product", A=B.T, B=A.T)
        if A == B.T:
            _use(context, "rank_of_gram", A=B)
        else:
            _use(context, "frobenius_rank_inequality", A=A, B=algebra.identity(A.cols), C=B)
        for B1, C in list(cuts(B))[:2] if len(list(context.atoms("rank"))) > 3 else ():
            if all(rank(part) in context.written for part in (B1, A * B1, B)):
                _use(context, "frobenius_rank_inequality", A=A, B=B1, C=C)
    for way in (M, M.T):
        if lengths := row_partition(way.T):
            J, K = injections(algebra, [lengths[0], way.cols - lengths[0]])
            A, B = way * J, way * K
            if A * J.T + B * K.T == way:
                _use(context, "rank_of_blocks", A=A, B=B)
                _use(context, "rank_grows_with_blocks", A=A, B=B)
            if way is M and (heights := row_partition(M)):
                P, Q = injections(algebra, [heights[0], M.rows - heights[0]])
                corners = dict(A=P.T * A, B=P.T * B, C=Q.T * A, D=Q.T * B)
                if not corners["B"] and not corners["C"]:
                    _use(context, "rank_of_diagonal_blocks", A=corners["A"], D=corners["D"])
                opposite = dict(zip(corners, reversed(corners.values()), strict=True))
                for title, values in (("rank_by_upper_corner", corners), ("rank_by_lower_corner", opposite)):
                    if context.invertible(values["A"]):
                        _use(context, title, **values)


def _extremes(context: Context, M: Poly, level: int) -> None:
    _use(context, "rank_is_nonnegative", A=M)
    for way in (M, M.T):
        _use(context, "rank_at_most_width", A=way)
        gram = way if way.is_square else way.T * way
        if context.at_hand(INVERTIBLE, gram) or (rank(M) in context.written and context.invertible(gram)):
            _use(context, "full_rank" if not way.is_square else "rank_of_invertible", A=way)
        elif context.oracle.allows_zero(rank(M) - context.algebra.count(way.cols)) and context.oracle.samples:
            if context.untried(level, "full", way) and context.prove(
                ZERO, rank(M) - context.algebra.count(way.cols), level
            ):
                _use(context, "full_rank_conversely", A=way)
    if context.oracle.allows_zero(M) and context.untried(level, "zero rank", M):
        _use(context, "zero_rank", level, A=M)


def rank_relations(context: Context, goal: Poly, level: int) -> None:
    algebra = context.algebra
    if any(algebra.atoms[x].kind == "size" for x in all_letters([goal])):
        for (kind, gram), _ in list(context.known.items()):
            for A, B in cuts(gram) if kind == INVERTIBLE and len(gram.terms) == 1 else ():
                if (
                    A == B.T
                    and not B.is_square
                    and all(algebra.atoms[x].kind == "size" for x in all_letters([goal]))
                ):
                    context.meet(rank(B))
    for _ in range(3):
        for _, (M,) in list(context.atoms("rank"))[:MOST_RANKS]:
            if any(word for _, word in M.terms) and context.untried(level, "rank", M):
                with context.meter.attempt(30_000):
                    _factors(context, M)
                    if (rest := context.system.to_normal(M))[0] != M:
                        context.learn(context.logic.apply("substitute", "rank", [M], 0, rest[1]))
    ranks_as_traces(context, goal, level)
    matrices = [M for _, (M,) in context.atoms("rank")][:MOST_RANKS]
    for M in matrices:
        with context.meter.attempt(20_000):
            _extremes(context, M, level)
    written = [way for M in matrices if rank(M) in context.written for way in dict.fromkeys((M, M.T))]
    for A, B in permutations(written, 2):
        if A.conforms(B) and A != B.T:
            if any(not context.normal(A + B - M) for M in written if M.conforms(A)):
                _use(context, "rank_of_sum", A=A, B=B)
            if any(not context.normal(A - B - M) for M in written if M.conforms(A)):
                _use(context, "rank_of_difference", A=A, B=B)
        if A.rows is B.rows and A != B.T and context.oracle.allows_zero(B * pinv(B) * A - A):
            with context.meter.attempt(10_000 * level):
                _use(context, "rank_in_range", level, A=A, B=B)
