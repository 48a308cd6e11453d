"""Matrices with a row or a column left out. D is the identity without its column e, so D D' = I - e e'."""

from collections.abc import Iterator

from proofs_checks.algebra.rewriting import Rewriter, Rule
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import cuts, sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import ones
from proofs_checks.kernel.indices import generic_numbers, is_unit
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.indices import unit_laws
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


def _shorter_letters(context: Context) -> None:
    """The ones, and a diagonal matrix, of the size that a deletion leaves."""
    for D, e in _deletions(context):
        for letter, (arg,) in context.atoms("ones", "diagvec"):
            if letter.rows is D.cols and context.first("shorter", letter, D):
                if letter == ones(letter):
                    [step] = context.logic.law("deletion_of_ones", i=e)
                    step = context.logic.scaled(step, -1)
                elif (word := next(iter(arg.terms))[1]).startswith(sole_letter(D.T)):
                    [step] = context.logic.law("deletion_of_diag", i=e, u=context.algebra.word(word[1:]))
                else:
                    continue
                context.meet(step.poly)
                if generic_numbers(e):
                    context.system.add(step, context.logic.times(D, step))
                else:
                    context.system.eliminate(sole_letter(letter), step)


def _as_update(context: Context, M: Poly) -> tuple[Poly, Step]:
    """M with each D D' written out and nothing else changed, and that M minus it is zero."""
    rewriter = Rewriter(context.logic, context.meter)
    for D, e in _deletions(context):
        if any(sole_letter(D) + sole_letter(D.T) in word for _, word in M.terms):
            wide, word = context.logic.law("deletion", i=e)[1], sole_letter(D) + sole_letter(D.T)
            tail = [(s, w, -c) for (s, w), c in wide.poly.terms.items() if w != word]
            rewriter.plain[word] = Rule(wide, "", word, tail)
    return rewriter.to_normal(M)


def _as_minor(context: Context, M: Poly) -> tuple[Poly, Poly] | None:
    """An invertible A and e, if M is D'A D."""
    for D, e in _deletions(context):
        ends = sole_letter(D.T), sole_letter(D)
        if M.is_square and M.rows is D.cols and not M.is_scalar:
            if all(not word or (word[0], word[-1]) == ends for _, word in M.terms):
                A = Poly(context.algebra, e.rows, e.rows, {(s, w[1:-1]): c for (s, w), c in M.terms.items()})
                if D.T * A * D == M and (invertible := context.invertible(A)):
                    context.learn(invertible)
                    return A, e
    return None


def inverses_after_deletion(context: Context, goal: Poly, level: int) -> None:
    """Writes them with the inverse of the whole matrix."""
    logic = context.logic
    _shorter_letters(context)
    for G, (M,) in context.atoms("pinv"):
        invertible = context.at_hand(INVERTIBLE, M)
        if not context.first("deleted", frozenset((G, G.T)), bool(invertible)):
            continue
        N, equation = _as_update(context, M)
        if N != M:
            context.learn(invertible and logic.changed(invertible, logic.scaled(equation, -1)))
            found = [logic.substituted("pinv", M, equation)]
        elif invertible and (minor := _as_minor(context, M)):
            context.learn(*context.use("minor_denominator", A=minor[0], i=minor[1]))
            found = context.use("inverse_of_minor", A=minor[0], i=minor[1])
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
            context.learn(*context.use("cofactor", A=minor[0], i=minor[1]))


def by_update(context: Context, M: Poly, level: int) -> Step | None:
    """A matrix that a deleted row has changed by u v' is invertible if 1 + v'A^-1 u is not zero."""
    N, equation = _as_update(context, M)
    if N == M or M.is_scalar:
        return None
    pieces = context.algebra.pieces
    A = N.like({(s, w): c for (s, w), c in N.terms.items() if len(pieces(w)) < 2})
    for u, row in cuts(N - A):
        if u.cols is ONE and (whole := context.invertible(A)):
            context.learn(whole)
            for step in context.use("update_is_invertible", level, A=A, u=u, v=row.T):
                return context.logic.changed(step, equation)
    return None
