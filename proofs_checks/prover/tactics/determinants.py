"""Determinants as a multiplicative calculus: each is factored in every way, and rewriting does the rest."""

from collections.abc import Iterator
from itertools import product

from proofs_checks.algebra.factoring import by_word
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import (
    common_factor,
    cuts,
    first_term,
    letters_of,
    row_partition,
    sole_letter,
)
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det, pinv, sqrt
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, injections
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context


def _same(context: Context, M: Poly, N: Poly) -> Step | None:
    """det(M) = det(N), if M and N reduce alike."""
    equation = context.equal(M - N)
    return equation and context.logic.substituted("det", M, equation)


def _through(context: Context, M: Poly, N: Poly, found: list[Step]) -> bool:
    """Learns what `found` says of det(N), as said of det(M)."""
    same = _same(context, M, N) if found else None
    if same:
        context.learn(context.logic.changed(found[-1], same))
    return bool(same)


def _product(context: Context, M: Poly, A: Poly, B: Poly) -> bool:
    A, B = context.normal(A), context.normal(B)
    return context.first("det", M, A, B) and _through(
        context, M, A * B, context.use("det_of_product", A=A, B=B)
    )


def _blocks(context: Context, M: Poly, level: int) -> bool:
    lengths = row_partition(M) or row_partition(M.T)
    for k in range(1, len(lengths)):
        top = sum(lengths[1:k], lengths[0])
        J, K = injections(context.algebra, [top, M.rows - top])
        A, B, C, D = (context.normal(left.T * M * right) for left in (J, K) for right in (J, K))
        whole = J * A * J.T + J * B * K.T + K * C * J.T + K * D * K.T
        if not (B and C):
            flipped = (M.T, whole.T, A.T, C.T, D.T) if C else (M, whole, A, B, D)
            return _through(
                context,
                *flipped[:2],
                context.use("det_of_triangle", A=flipped[2], C=flipped[3], D=flipped[4]),
            )
        I, shear = context.algebra.identity(M.rows), J * K.T if A.conforms(D) else None
        if shear and not context.normal(B + D - A - C):
            # Adding the block rows and subtracting the block columns leaves a triangle.
            _product(context, context.normal((I + shear) * M), I + shear, M)
            _product(context, context.normal((I + shear) * M * (I - shear)), (I + shear) * M, I - shear)
        for title, corner in (("det_by_upper_corner", A), ("det_by_lower_corner", D)):
            if context.logic.lemma(title) and (invertible := context.invertible(corner, min(level, 1))):
                context.learn(invertible)
                _through(context, M, whole, context.use(title, A=A, B=B, C=C, D=D))
        if level and not context.at_hand(INVERTIBLE, A) and not context.at_hand(INVERTIBLE, D):
            if context.oracle.allows_zero(A * pinv(A) * B - B) and context.semidefinite(M):
                _through(context, M, whole, context.use("det_by_range", level, A=A, B=B, C=C, D=D))
    return bool(lengths)


def _holds_new_inverse(context: Context, A: Poly) -> bool:
    """Whether it holds the inverse of a matrix that nobody wrote. Inverting it in turn would never end."""
    inverted = (atom.args[0] for x in letters_of(A) if (atom := context.algebra.atoms[x]).kind == "pinv")
    return any(
        pinv(M) not in context.written and pinv(M.T) not in context.written
        for M in inverted
        if not M.is_scalar
    )


def _bases(context: Context, M: Poly) -> Iterator[Poly]:
    """Invertible matrices that M may be an update of."""
    terms = by_word(M)
    parts = [*terms, *(M - term for term in terms)] if len(terms) <= limits.SHORT else []
    others = [
        N
        for _, (N,) in context.atoms("det", "pinv")
        if N.conforms(M) and N != M and context.at_hand(INVERTIBLE, N)
    ]
    for A in dict.fromkeys([*parts, *(N for N in others if len(context.normal(M - N).terms) == 1)]):
        if not A or A == M or _holds_new_inverse(context, A):
            continue
        step = context.at_hand(INVERTIBLE, A)
        if not step and len(by_word(A)) <= 2 and context.untried(0, "base", A):
            step = context.invertible(A)
        if step:
            context.learn(step)
            context.activate(step)
            yield A


def _updates(context: Context, M: Poly, level: int) -> None:
    """det(A + U V) = det(A) det(I + V A^-1 U)."""
    algebra = context.algebra
    for A in _bases(context, M):
        factor, change = common_factor(M - A)
        splits = [(U, V) for U, V in cuts(change) if not (U.is_square and len(change.terms) > 1)]
        if not splits and A != algebra.identity(M.rows):
            splits = [(algebra.identity(M.rows), change)]
        if splits and level > 1 and det(M) in context.written:
            U, V = splits[0]
            if U.is_square and context.at_hand(SEMIDEFINITE, U) and context.normal(change - change.T):
                context.meet(sqrt(U))
                splits.insert(0, (sqrt(U), sqrt(U) * V))
        for U, V in splits[: limits.MOST_SPLITS]:
            if context.first("det update", A, U, V):
                _through(context, M, A + U * factor * V, context.use("det_of_update", A=A, U=U, V=factor * V))


def _factor(context: Context, M: Poly, level: int) -> None:
    algebra, I = context.algebra, context.algebra.identity(M.rows)
    for way in dict.fromkeys((M, M.T)):
        context.learn(_same(context, way, rest) if (rest := context.normal(way)) != way else None)
    if len(context.normal(M).terms) == 1 < len(M.terms):
        return None
    if not any(word for _, word in M.terms):
        s = Poly(algebra, context.logic.one.rows, context.logic.one.rows, M.terms)
        return context.learn(*context.use("det_of_multiple", s=s, n=M.rows))
    factor, rest = common_factor(M)
    if rest != M and context.first("det multiple", M):
        return context.learn(*context.use("det_of_product", A=factor * I, B=rest))
    for A, B in [*(pair for pair in cuts(M) if pair[0].is_square), *context.written.factors(M)][
        : limits.MOST_SPLITS
    ]:
        if A.conforms(B):
            context.learn(*context.use("det_of_product", A=A, B=B))
    atom = algebra.atoms.get(sole_letter(M))
    if atom and atom.kind == "power" and algebra.at_least(atom.args[1], 1):
        context.learn(*context.use("det_of_power", A=atom.args[0], k=atom.args[1]))
    if atom and atom.kind == "sqrt":
        _product(context, atom.args[0], M, M)
    if atom and atom.kind == "pinv" and context.at_hand(INVERTIBLE, atom.args[0]):
        _product(context, I, M, atom.args[0])
    if context.normal(M) == M or len(M.terms) <= limits.SHORT:
        if not _blocks(context, M, level) and len(M.terms) > 1:
            _updates(context, M, level)
    for x in dict.fromkeys(word[0] for _, word in M.terms if len(word) > 2):
        # A similarity T^-1 A T shows once the first factor is multiplied away.
        if (
            len(M.terms) > 1
            and det(M) in context.written
            and context.at_hand(INVERTIBLE, T := algebra.word(x))
        ):
            _product(context, context.normal(pinv(T) * M), pinv(T), M)
            _product(context, I, pinv(T), T)
    return None


def matrices_of(context: Context) -> list[Poly]:
    return [M for _, (M,) in context.atoms("det")]


def factorisations(context: Context, goal: Poly, level: int) -> None:
    context.system.complete(level)
    for step, _ in context.stated:
        if (
            level
            and step.poly.is_square
            and len(step.poly.terms) == 2
            and context.first("det of sides", step)
        ):
            left = first_term(step.poly)
            context.learn(_same(context, left, left - step.poly))
    for _ in range(limits.DETERMINANT_ROUNDS):
        for M in matrices_of(context)[: limits.MOST_DETERMINANTS[level]]:
            if context.untried(level, "det", M):
                with context.meter.attempt(limits.LETTER_WORK):
                    _factor(context, M, level)
        if goal.is_scalar and not context.normal(goal):
            return
    matrices = [
        M for M in matrices_of(context)[: limits.MOST_PAIRED_LETTERS] if any(word for _, word in M.terms)
    ]
    forms = {context.normal(way): way for M in matrices_of(context) for way in (M, M.T)}
    for A, B in product(matrices, repeat=2):
        for left, right in dict.fromkeys([(A, B), (A.T, B), (A, B.T)]):
            if A.conforms(B) and context.untried(level, "det pair", left, right):
                both = context.normal(left * right)
                if both in forms or not any(word for _, word in both.terms):
                    _product(context, forms.get(both, both), left, right)
    for M in matrices_of(context):
        if not any(word for _, word in M.terms) and context.untried(level, "det", M):
            _factor(context, M, level)
