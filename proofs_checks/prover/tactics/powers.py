"""Powers whose exponent is a size."""

from itertools import permutations

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.congruence import equal_arguments
from theory.language import ONE, Size


def _split_exponent(context: Context, A: Poly, exponent: Size) -> None:
    names, c = min(exponent.terms, key=lambda term: term[1])
    part = Size(((names, 1),))
    k, m = (exponent, part) if c < 0 else (exponent - part, part)
    if context.algebra.at_least(k, 1):
        context.learn(*context.use("power_of_sum", A=A, k=k, m=m))
    elif context.algebra.at_least(exponent + ONE, 1):
        context.learn(*context.use("power_of_successor", A=A, k=exponent + ONE))
    if context.first("commute", A, exponent) and not A.is_scalar:
        context.learn(*context.use("power_of_sum", A=A, k=ONE, m=exponent))
        context.learn(*context.use("power_of_sum", A=A, k=exponent, m=ONE))


def _split_base(context: Context, s: Poly, k: Size) -> None:
    algebra = context.algebra
    if not s:
        context.learn(*context.use("power_of_zero", k=k))
    elif len(s.terms) == 1:
        [((scalars, _), c)] = s.terms.items()
        if scalars and (c != 1 or len(scalars) > 1):
            rest = s.like({(scalars[1:], ""): c})
            context.learn(*context.use("power_of_product", s=algebra.word(scalars[0]), t=rest, k=k))
        elif not scalars and c != -1 and c < 0:
            context.learn(*context.use("power_of_product", s=-s, t=algebra.number(-1), k=k))
    if context.at_hand(INVERTIBLE, s):
        context.learn(*context.use("power_of_product", s=s, t=pinv(s), k=k))


def power_laws(context: Context, goal: Poly, level: int) -> None:
    for _ in range(limits.LAW_ROUNDS[0]):
        new = [(A, k) for letter, (A, k) in context.atoms("power") if context.first("power", letter)]
        for A, k in new[: limits.MOST_POWERS]:
            assert isinstance(k, Size)
            _split_exponent(context, A, k)
            if A.is_scalar and context.algebra.at_least(k, 1) and len(k.terms) == 1 == k.terms[0][1]:
                _split_base(context, A, k)
        if new:
            equal_arguments(context, goal, level)
    if not level:
        return
    scalars = [
        (s, k)
        for x, (s, k) in context.atoms("power")
        if s.is_scalar and isinstance(k, Size) and x in context.written
    ]
    for _, (s, k) in context.atoms("power"):
        if s.is_scalar and context.untried(1, "power sign", s, k):
            context.learn(*context.use("power_keeps_order", s=s, t=s, k=k))
    scalars += [(context.logic.one, k) for k in dict.fromkeys(k for _, k in scalars)]
    for (s, k), (t, m) in permutations(scalars[: limits.MOST_PAIRED], 2):
        if k == m and context.untried(level, "powers", s, t, k) and context.oracle.allows_semidefinite(t - s):
            context.learn(*context.use("power_keeps_order", level - 1, s=s, t=t, k=k))
