"""Rank as the trace of a projector, and the ranks that may bear on a goal. Its inequalities are lemmas."""

from collections.abc import Sequence
from itertools import combinations, islice, product

from proofs_checks.algebra.words import all_letters, cuts, halves, proportion, sides, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv, rank
from proofs_checks.kernel.translation import INVERTIBLE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.laws import laws_in_play


def _matrices(context: Context) -> list[Poly]:
    return [M for _, (M,) in islice(context.atoms("rank"), limits.MOST_RANKS)]


def _inner_inverse(context: Context, M: Poly) -> Poly | None:
    """G with M G M = M, among the multiples of the identity and of what is written."""
    guesses = [context.algebra.identity(M.rows), *sorted(context.written, key=lambda G: len(G.terms))]
    guesses += [pinv(N) for N in _matrices(context) if N != M and sole_letter(N) and len(M.terms) > 1]
    fitting = [G for G in guesses if G.rows is M.cols and G.cols is M.rows and not G.is_scalar]
    for G in fitting[: limits.MOST_INNER_INVERSES]:
        if ratio := proportion(context.normal(M), context.normal(M * G * M)):
            return G.scaled(ratio)
        if context.oracle.allows_zero(gap := M * G * M - M):
            laws_in_play(context, gap, 0)
            if context.prove(ZERO, gap):
                return G
    return None


def ranks_as_traces(context: Context, goal: Poly, level: int) -> None:
    """The Moore-Penrose inverse of a sum brings many equations with it, so that is the last resort."""
    for M in _matrices(context):
        words = [word for _, word in M.terms if word]
        written = rank(M) in context.written or (M.is_square and M in context.written)
        if words and written and len(M.terms) <= limits.LONG and context.first("inner inverse", M):
            if G := _inner_inverse(context, M):
                context.learn(*context.use("rank_by_inner_inverse", X=M, Y=G))
        plain = len(words) == 1 == len(context.algebra.pieces(words[0])) and len(M.terms) == 1
        wanted = rank(M) in context.written and (level > 1 or plain or sole_letter(pinv(M)) in context.met)
        if (wanted or not words) and context.first("rank", M):
            context.learn(*context.use("rank", X=M))


def _mixed_blocks(context: Context, M: Poly) -> None:
    """Sums and differences of block rows and columns keep the rank, and make [A, B; B, A] block diagonal."""
    rows, cols = halves(M), halves(M.T)
    match [P.T * M * J for P in rows for J in cols]:
        case [A, B, C, D] if B and A == D and B == C:
            P, Q = ((J + K) * J.T + (J - K) * K.T for J, K in (rows, cols))
            context.learn(*context.use("rank_of_equivalent", P=P, A=M, Q=Q))
            context.first("taken apart", rank(M), 0)


def related_ranks(context: Context, goal: Poly, level: int) -> None:
    """Brings into play the ranks of full-rank matrices, of the sides of equations, and of normal forms."""
    algebra, logic = context.algebra, context.logic
    if all(algebra.atoms[x].kind == "size" for x in all_letters([goal])):
        for kind, gram in list(context.known):
            if kind == INVERTIBLE and len(gram.terms) == 1:
                for B in (B for A, B in cuts(gram) if A == B.T):
                    context.meet(rank(B))
    if "rank" not in context.topics:
        return
    for step, _ in context.stated:
        left, right = sides(step.poly)
        if not step.poly.is_scalar and len(step.poly.terms) <= 2 and context.first("rank of sides", step):
            context.learn(logic.substituted("rank", left, step))
            context.meet(rank(right))
    for M in _matrices(context):
        if context.untried(level, "rank", M):
            context.learn(logic.substituted("rank", M, context.system.to_normal(M)[1]))
            if rank(M) in context.written:
                _mixed_blocks(context, M)
    grams = {context.normal(M) for M in _matrices(context) if M.is_square and rank(M) in context.written}
    for M in (way for N in _matrices(context) if len(N.terms) <= limits.SHORT for way in (N, N.T)):
        if grams and context.normal(M.T * M) in grams and context.first("gram", M):
            context.learn(*context.use("rank_of_gram", A=M))


def _is_idempotent(context: Context, M: Poly) -> bool:
    return not context.normal(M * M - M)


def additive_ranks(context: Context, goal: Poly, level: int) -> None:
    """Cochran's theorem: if matrices add up to an idempotent, and their ranks to its own, each is one too.

    A weight G, such as a covariance, may multiply them all.
    """
    stated = dict.fromkeys(x for step, _ in context.stated for x in all_letters([step.poly]))
    ranked = [
        M for M in _matrices(context) if sole_letter(rank(M)) in stated and M.is_square and not M.is_scalar
    ]
    if 1 < len(ranked) <= limits.MOST_ADDED_RANKS:
        for M in ranked:
            I = context.algebra.identity(M.rows)
            weights = [G for G in context.written if G.conforms(M) and len(G.terms) == 1 and G not in ranked]
            others = [N for N in ranked if N != M and N.conforms(M)]
            subsets = [some for count in range(len(others), 0, -1) for some in combinations(others, count)]
            for G, some in product(dict.fromkeys([I, *weights[: limits.MOST_INNER_INVERSES]]), subsets):
                if _is_idempotent(context, sum(some, M) * G) and context.oracle.allows_zero(
                    M * G * M * G - M * G
                ):
                    if not _is_idempotent(context, M * G) and context.untried(level, "cochran", M):
                        _split_off(context, M, some, G)
                    break


def _split_off(context: Context, M: Poly, others: Sequence[Poly], G: Poly) -> None:
    """The rank of I - M G is at most what the other summands and the complement of their sum leave."""
    inner, I = context.fork(), context.algebra.identity(M.rows)
    total = sum(others, M) * G
    rest = I - total
    inner.learn(
        *inner.use("rank_by_inner_inverse", X=rest, Y=I), *inner.use("rank_by_inner_inverse", X=total, Y=I)
    )
    for N in (M, *others):
        inner.learn(*inner.use("rank_of_product", A=N, B=G)[-1:])
        if N is not M:
            inner.learn(*inner.use("rank_of_sum", A=rest, B=N * G)[-1:])
            rest += N * G
    context.learn(*inner.use("cochran", A=M * G)[-1:])
