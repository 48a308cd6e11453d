"""Matrices with a row or a column left out. D is the identity without its column e, so D D' = I - e e'."""

from collections.abc import Iterator
from itertools import product

from proofs_checks.algebra.rewriting import Rewriter, RewriteRule
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import cuts, letters_of, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.indices import generic_numbers, is_unit, letters
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.indices import at_index, unit_laws
from proofs_checks.prover.tactics.inverses import rank_one_updates
from theory.language import ONE


def meet_deletion(context: Context, letter: str) -> None:
    logic, D, (e,) = context.logic, context.algebra.word(letter), context.algebra.atoms[letter].args
    if not is_unit(e):
        return
    if fixed := sole_atom(e, "injection"):
        before, after = fixed.args[0], e.rows - fixed.args[0] - ONE
        if not before.terms or not after.terms:
            first, last = logic.law("deletion_at_an_end", n=D.cols)
            context.learn(last if before.terms else first)
        elif context.algebra.at_least(before, 1) and context.algebra.at_least(after, 1):
            context.learn(*logic.law("deletion_inside", m=before, n=after))
    narrow, wide = logic.law("deletion", i=e)
    unit = unit_laws(context, e)[0]
    apart = logic.combine([(1, D.T, wide, e), (-1, None, narrow, D.T * e), (-1, D.T * e, unit, None)])
    context.learn(narrow, apart, wide)


def _deletions(context: Context) -> Iterator[tuple[Poly, Poly]]:
    return ((D, e) for D, (e,) in context.atoms("without") if is_unit(e))


def _shorter_ones(context: Context) -> None:
    """The ones of the size that a deletion leaves."""
    for (D, e), (column, _) in product(_deletions(context), context.atoms("ones")):
        if column.rows is D.cols and context.first("shorter", column, D):
            step = context.logic.scaled(context.logic.law("deletion_of_ones", i=e)[0], -1)
            context.meet(step.poly)
            if generic_numbers(e):
                context.system.add(step, context.logic.times(D, step))
            else:
                context.system.eliminate(sole_letter(column), step)


def shortened_diagonal(context: Context, letter: Poly) -> Step | None:
    """diag(D'u) = D' diag(u) D, if that is the letter."""
    algebra = context.algebra
    if not (atom := sole_atom(letter, "diagvec")):
        return None
    [(_, word)] = atom.args[0].terms
    deletion = sole_atom(algebra.word(word[0]).T, "without")
    if not deletion or not is_unit(deletion.args[0]):
        return None
    return context.logic.law("deletion_of_diag", i=deletion.args[0], u=algebra.word(word[1:]))[0]


def _unchanged(M: Poly) -> Poly:
    """The terms that are no outer product."""
    return M.like({(s, w): c for (s, w), c in M.terms.items() if len(M.algebra.pieces(w)) < 2})


def _as_update(context: Context, M: Poly) -> tuple[Poly, Step]:
    """M with each D D' written out, and that M minus it is zero. Only what that adds is simplified."""
    algebra, rewriter = context.algebra, Rewriter(context.logic, context.meter)
    equations = [shortened_diagonal(context, algebra.word(letter)) for letter in letters_of(M)]
    held = letters(M)
    equations += [
        context.logic.law("deletion", i=e)[1] for D, e in _deletions(context) if sole_letter(D) in held
    ]
    for step in filter(None, equations):
        lead = next(word for (_, word), c in step.poly.terms.items() if _is_lead(algebra, word))
        tail = [(s, w, -c) for (s, w), c in step.poly.terms.items() if w != lead]
        rewriter.plain[lead] = RewriteRule(step, "", lead, tail)
    N, equation = rewriter.to_normal(M)
    if N == M or M.is_scalar:
        return N, equation
    change, simpler = at_index(context, N - _unchanged(N))
    return _unchanged(N) + change, context.logic.changed(equation, simpler)


def _is_lead(algebra: Algebra, word: str) -> bool:
    """Whether it is D D', or a diagonal matrix on its own."""
    return [algebra.atoms[x].kind for x in word] in (["without", "transpose"], ["diagvec"])


def _as_minor(context: Context, M: Poly) -> tuple[Poly, Poly, Step] | None:
    """An invertible A, e, and that M is D'A D."""
    for D, e in _deletions(context):
        ends = sole_letter(D.T), sole_letter(D)
        if M.is_square and M.rows is D.cols and not M.is_scalar:
            if all(not word or (word[0], word[-1]) == ends for _, word in M.terms):
                A = Poly(context.algebra, e.rows, e.rows, {(s, w[1:-1]): c for (s, w), c in M.terms.items()})
                if (same := context.equal(M - D.T * A * D)) and (invertible := context.invertible(A)):
                    context.learn(invertible)
                    return A, e, same
    return None


def _inverse_of_minor(context: Context, invertible: Step, A: Poly, e: Poly, same: Step) -> list[Step]:
    logic = context.logic
    minor = logic.changed(invertible, logic.scaled(same, -1))
    context.known[minor.judgement] = minor
    context.learn(*context.use("minor_denominator", A=A, i=e))
    change = logic.substituted("pinv", invertible.poly, same)
    return [logic.changed(step, change) for step in context.use("inverse_of_minor", A=A, i=e)]


def inverses_after_deletion(context: Context, goal: Poly, level: int) -> None:
    """Writes them with the inverse of the whole matrix."""
    logic = context.logic
    _shorter_ones(context)
    for G, (M,) in context.atoms("pinv"):
        invertible = context.at_hand(INVERTIBLE, M)
        if not context.first("deleted", frozenset((G, G.T)), bool(invertible)):
            continue
        N, equation = _as_update(context, M)
        if N != M:
            context.learn(invertible and logic.changed(invertible, logic.scaled(equation, -1)))
            found = [logic.substituted("pinv", M, equation)]
        elif invertible and (minor := _as_minor(context, M)):
            found = _inverse_of_minor(context, invertible, *minor)
        else:
            continue
        for step in found:
            context.meet(step.poly)
            rank_one_updates(context, goal, level)
            context.system.eliminate(sole_letter(G), step)
    for _, (M,) in context.atoms("det"):
        N, equation = _as_update(context, M)
        if N != M and context.first("deleted det", M):
            context.learn(logic.substituted("det", M, equation))
        elif context.untried(level, "cofactor", M) and (minor := _as_minor(context, M)):
            A, e, same = minor
            change = logic.substituted("det", M, same)
            context.learn(*(logic.changed(step, change) for step in context.use("cofactor", A=A, i=e)))


def by_update(context: Context, M: Poly, level: int) -> Step | None:
    """A matrix that a deleted row has changed by u v' is invertible if 1 + v'A^-1 u is not zero."""
    N, equation = _as_update(context, M)
    if N == M or M.is_scalar:
        return None
    A = _unchanged(N)
    for u, row in cuts(N - A):
        if u.cols is ONE and (whole := context.invertible(A)):
            context.learn(whole)
            for step in context.use("update_is_invertible", level, A=A, u=u, v=row.T):
                return context.logic.changed(step, equation)
    return None
