"""The signs of determinants, and their inequalities."""

from itertools import permutations, product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, letters_of, sides
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det, hadamard, pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.determinants import factorisations, matrices_of
from theory.language import Size


def _compare(context: Context, matrices: list[Poly], level: int) -> None:
    units = [context.algebra.identity(size) for size in dict.fromkeys(M.rows for M in matrices)]
    forms = {context.normal(M) for M in matrices}
    for A, B in permutations([*matrices, *units], 2):
        if A.conforms(B) and context.untried(level, "det order", A, B) and context.normal(det(A) - det(B)):
            with context.meter.attempt(limits.SUBGOAL_WORK[level]):
                if context.semidefinite(B - A, level):
                    if context.normal(B - A) in forms:
                        context.learn(*context.use("minkowski_determinant_inequality", A=A, B=B - A))
                    context.learn(*context.use("det_keeps_order", A=A, B=B))
                    if context.invertible(B - A):
                        context.learn(*context.use("det_keeps_strict_order", A=A, B=B))
                    _returns(context, A, B, [*matrices, *units], forms)


def _returns(context: Context, A: Poly, B: Poly, matrices: list[Poly], forms: set[Poly]) -> None:
    """Adding C raises the determinant of A by a greater factor than that of a larger B."""
    for M in matrices:
        if (
            M.conforms(A)
            and M not in (A, B)
            and context.normal(B + M - A) in forms
            and context.semidefinite(M - A)
        ):
            for step in context.use("det_returns_diminish", A=A, B=B, C=M - A):
                context.learn(step)


def _pairs(context: Context, goal: Poly, level: int) -> None:
    """det(K) det(L) against det(N) det(Q), by the order of K N^+ L and Q."""
    atoms, oracle = context.algebra.atoms, context.oracle
    if len(goal.terms) != 2:
        return
    below, above = (next(iter(side.terms), ("", ""))[0] for side in reversed(sides(goal)))
    small, large = (
        [atoms[x].args[0] for x in scalars if atoms[x].kind == "det"] for scalars in (below, above)
    )
    if len(small) != 2 or len(large) != 2 or not all(M.conforms(small[0]) for M in (*small, *large)):
        return
    for title, outer, inner, sign in (
        ("det_pair_below", small, large, 1),
        ("det_pair_above", large, small, -1),
    ):
        ways = [way for K, L in permutations(outer) for way in ((K, L), (K.T, L), (K, L.T))]
        for (K, L), (N, Q) in dict.fromkeys(product(ways, permutations(inner))):
            if context.untried(level, title, K, L, N, Q) and oracle.allows_semidefinite(N):
                if oracle.allows_semidefinite((Q - K * pinv(N) * L).scaled(sign)):
                    with context.meter.attempt(limits.PAIR_WORK[level]):
                        values: dict[str, Poly | Size] = {"K": K, "L": L, "N": N, "Q": Q}
                        if found := context.logic.using(
                            title, lambda need: _aside(context, need, level), values
                        ):
                            context.learn(found[-1])
                            return


def _aside(context: Context, need: Judgement, level: int) -> Step | None:
    """Proves a hypothesis of a lemma with all the extensions but those for determinants."""
    inner = context.fork()
    inner.met = {x: None for x in inner.met if context.algebra.atoms[x].kind != "det"}
    inner.topics.remove("det")
    return inner.attack(*need, level)


def _sign(context: Context, M: Poly, level: int) -> bool:
    """Whether M is semidefinite."""
    semidefinite = context.semidefinite(M, level - 1)
    if not context.normal(det(M)) and context.at_hand(INVERTIBLE, M):
        context.learn(*context.use("det_is_nonzero", A=M))
    if context.untried(level, "det sign", M) and semidefinite:
        context.learn(*context.use("det_is_nonnegative", A=M))
    return bool(semidefinite)


def determinant_bounds(context: Context, goal: Poly, level: int) -> None:
    """Signs, order, and the inequalities of Minkowski, Hadamard and the means."""
    algebra, letters = context.algebra, all_letters(matrices_of(context))
    gaps = [fact.poly for fact in context.facts if len(fact.poly.terms) == 2 and not fact.poly.is_scalar]
    for gap in gaps:
        if level > 1 and letters & all_letters([gap]) and context.first("det of a fact", gap):
            for M in (*sides(gap), gap):
                context.meet(det(M))
                if context.at_hand(INVERTIBLE, M):
                    context.learn(*context.use("det_is_nonzero", A=M))
    for (power, (s, k)), M in product(list(context.atoms("power")), matrices_of(context)):
        if (
            power in context.written
            and s.is_scalar
            and k == M.rows
            and context.first("det of a power", power)
        ):
            context.written.add(det(s * algebra.identity(k)))
            context.learn(*context.use("det_of_multiple", s=s, n=k))
    _pairs(context, goal, level)
    if goal.is_scalar and len(goal.terms) == 2 and context.prove(SEMIDEFINITE, goal):
        return
    matrices = [
        M for M in matrices_of(context) if any(word for _, word in M.terms) or det(M) in context.written
    ][: limits.MOST_SIGNED]
    semidefinite = [M for M in matrices if _sign(context, M, level)]
    if not goal.is_scalar or (context.oracle.has_instances and context.oracle.allows_zero(goal)):
        return
    bases = {x for _, (s, _) in context.atoms("power") for x in letters_of(s)}
    for M in semidefinite:
        if context.first("hadamard", M) and hadamard(M, algebra.identity(M.rows)) in matrices:
            context.learn(*context.use("hadamard_determinant_inequality", A=M))
        if bases.intersection(letters_of(algebra.trace(M))) and context.first("means", M):
            context.learn(*context.use("determinant_trace_inequality", A=M))
    written = [M for M in semidefinite if det(M) in context.written]
    if written and context.untried(level, "written determinants"):
        _compare(context, written, level)
        if context.prove(SEMIDEFINITE, goal):
            return
    _compare(context, semidefinite, level)
    factorisations(context, goal, level)
