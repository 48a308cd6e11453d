"""Inverses: that they exist, and what is known of a Moore-Penrose inverse where they may not."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import permutations

from flint import fmpq

from proofs_checks.algebra.factoring import as_multiple, by_word
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import (
    UNKNOWNS,
    all_letters,
    cuts,
    letters_of,
    monomial_factors,
    proportion,
    row_partition,
    sole_letter,
    solved_for,
)
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Square
from proofs_checks.prover.squares import decompose, summed, unfolded, vanishing
from proofs_checks.prover.tactics.blocks import inverse_by_blocks, split_letter
from proofs_checks.prover.tactics.loewner_order import plain_squares, semidefinite_inverses
from theory.language import ONE


def _simpler_pinv(context: Context, M: Poly, invertible: Step | None) -> Step | None:
    """An equation that gives the Moore-Penrose inverse of M by those of simpler things."""
    logic = context.logic
    if (M.cols is ONE) != (M.rows is ONE):
        found = context.use("pinv_by_gram", A=M if M.cols is ONE else M.T)
        return found[-1] if found else None
    if multiple := as_multiple(M):
        context.learn(*(context.invertible(factor) for factor in multiple if invertible))
        return next(iter(context.use("pinv_of_multiple", s=multiple[0], A=multiple[1])), None)
    if invertible and (blockwise := inverse_by_blocks(context, M)):
        Y, product = blockwise
        return logic.combine([(1, None, logic.inverse(invertible)[1], Y), (-1, pinv(M), product, None)])
    rest, equation = context.system.to_normal(M)
    if len(rest.terms) == 1 < len(M.terms):
        context.learn(invertible and logic.changed(invertible, logic.scaled(equation, -1)))
        return logic.substituted("pinv", M, equation)
    return None


def meet_pinv(context: Context, letter: str) -> None:
    G, (M,) = context.algebra.word(letter), context.algebra.atoms[letter].args
    invertible = context.at_hand(INVERTIBLE, M)
    if simpler := _simpler_pinv(context, M, invertible):
        context.meet(simpler.poly)
        context.system.eliminate(letter, simpler)
    else:
        split_letter(context, G, row_partition(M.T), row_partition(M))
    if M.is_square and M != M.T and (symmetric := context.equal(M - M.T)):
        context.system.add(context.logic.substituted("pinv", M, symmetric))
    if invertible:
        context.activate(invertible)
    elif not simpler:
        context.system.add(*context.logic.penrose(M))


def wake_inverses(context: Context, goal: Poly, level: int) -> None:
    """The inverse of the gap in a strict inequality seldom helps, so it comes last."""
    if level:
        context.learn(
            *(context.at_hand(INVERTIBLE, context.algebra.count(v.rows)) for v, _ in context.atoms("ones"))
        )
    for step in list(context.dormant):
        if (
            level > 1
            or step.poly.is_scalar
            or not context.at_hand(SEMIDEFINITE, step.poly)
            or row_partition(step.poly)
        ):
            context.activate(step)


def hidden_inverses(context: Context, goal: Poly, level: int) -> None:
    """Finds that a matrix is invertible, or has full rank, where nothing written says so."""
    related = {x for step in context.system.sources for x in letters_of(step.poly)}
    related |= {x for fact in context.facts if len(fact.poly.terms) > 1 for x in letters_of(fact.poly)}
    guesses = [A for A, _ in context.atoms(*UNKNOWNS, "sqrt") if sole_letter(A) in related and A.is_square]
    for _, (M,) in context.atoms("pinv", "rank"):
        guesses += [M] if M.is_square else [M.T * M, M * M.T]
    for rule in context.system.plain.values():
        # A B = a A + b B + c I says that (A - b I)(B - a I) is a multiple of I.
        if (
            level > 1
            and len(rule.word) == 2
            and rule.step.poly.is_square
            and all(w in ("", *rule.word) for _, w, _ in rule.tail)
        ):
            A = context.algebra.word(rule.word[0])
            shift = A.like({(s, ""): c for s, w, c in rule.tail if w == rule.word[1]})
            if shift and A.is_square:
                guesses.append(A - shift)
    for A in guesses:
        if not context.at_hand(INVERTIBLE, A) and context.untried(level, "invertible", A):
            with context.meter.attempt(limits.GUESS_WORK[level]):
                if step := context.invertible(A, level - 1):
                    context.learn(step)
                    context.activate(step)


def checked_inverse(context: Context, M: Poly, Y: Poly, level: int) -> Step | None:
    """That M is invertible, because Y is its inverse."""
    product = context.prove(ZERO, M * Y - context.algebra.identity(M.rows), level)
    return product and context.logic.invertible_by(product, M, Y)


def checked_pinv(context: Context, M: Poly, Y: Poly, level: int) -> Step | None:
    """That Y is the Moore-Penrose inverse of M, because it meets the four equations."""
    Y, change = context.system.to_normal(Y)
    found = context.logic.using("pinv_is_unique", lambda need: context.attack(*need, level), {"A": M, "X": Y})
    return context.logic.changed(found[-1], context.logic.scaled(change, -1)) if found else None


def solved_inverses(context: Context, goal: Poly, level: int) -> None:
    for M, Y in solved_for(goal, "pinv"):
        if context.untried(level, "solved", M, Y) and context.oracle.allows_zero(pinv(M) - Y):
            if not context.at_hand(INVERTIBLE, M):
                context.learn(checked_pinv(context, M, Y, level - 1))


def _factorisations(context: Context, A: Poly) -> Iterator[Sequence[Poly]]:
    if factors := monomial_factors(A):
        yield factors
    elif multiple := as_multiple(A):
        yield list(multiple)
    else:
        yield from ([left, right] for left, right in cuts(A) if left.is_square)
        yield from (pair for pair in context.written.factors(A) if all(part.is_square for part in pair))


def by_factors(context: Context, A: Poly, level: int) -> Step | None:
    """Products and inverses of invertible matrices are invertible, and so is what equals one."""
    logic = context.logic
    for factors in _factorisations(context, A):
        steps = [context.prove(INVERTIBLE, factor, level if factor.is_scalar else 0) for factor in factors]
        if all(steps):
            return reduce(logic.invertible_product, filter(None, steps))
    atom = context.algebra.atoms.get(sole_letter(A))
    if atom and atom.kind == "pinv" and (inner := context.prove(INVERTIBLE, atom.args[0], level)):
        context.learn(inner)
        return context.at_hand(INVERTIBLE, A)
    if atom and atom.kind == "sqrt" and (inner := context.prove(INVERTIBLE, atom.args[0], level)):
        if square := context.restated(inner, A * A):
            return logic.invertible_by(logic.inverse(square)[0], A, A * pinv(A * A))
    rest, change = context.system.to_normal(A)
    if not rest:
        return None
    for (kind, other), step in list(context.known.items()):
        if kind == INVERTIBLE and other.conforms(A) and (ratio := proportion(rest, context.normal(other))):
            multiple = logic.invertible_product(logic.given(INVERTIBLE, context.algebra.number(ratio)), step)
            return context.restated(multiple, A)
    if (
        len(rest.terms) == 1
        and rest != A
        and (shorter := context.at_hand(INVERTIBLE, rest) or by_factors(context, rest, 0))
    ):
        return logic.changed(shorter, change)
    return None


def by_null_space(context: Context, M: Poly, level: int) -> Step | None:
    """M is invertible if M x = 0 forces x = 0. Each square in M + M' vanishes on such an x."""
    if M.is_scalar:
        return None
    logic = context.logic
    x, annihilated, conclude = logic.null_space(M)
    semidefinite_inverses(context, all_letters([M]), 0)
    half = (M + M.T).scaled(fmpq(1, 2))
    squares, sign = context.squares.get(half) or plain_squares(context, half), 1
    if squares is None or [square.F and square.F.poly for square in unfolded(context, squares)] == [half]:
        # That M itself is semidefinite says nothing of its null space.
        others = context.fork()
        others.facts = [fact for fact in context.facts if fact.poly != half]
        squares = decompose(others, half, 0) or squares
    if level:
        sign = 1 if context.oracle.allows_semidefinite(half) else -1
        if context.oracle.allows_semidefinite(half.scaled(sign)):
            squares = decompose(context, half.scaled(sign), level, fullest=True) or squares
    inner = context.fork()
    inner.reopen(blind=True)
    if squares:
        form = logic.times(x.T, annihilated)
        total = logic.combine([(fmpq(sign, 2), None, each, None) for each in (form, logic.transposed(form))])
        inner.learn(
            *vanishing(
                inner, total, [square._replace(Z=square.Z * x) for square in unfolded(context, squares)]
            )
        )
        if zero := inner.equal(x):
            return conclude(zero)
    inner.learn(annihilated)
    zero = (
        inner.attack(ZERO, x, level)
        if level and context.depth < limits.DEEPEST_CASE
        else inner.prove(ZERO, x)
    )
    return zero and conclude(zero)


def by_null_space_of_transpose(context: Context, M: Poly, level: int) -> Step | None:
    step = by_null_space(context, M.T, level - 1) if context.normal(M - M.T) else None
    return step and context.logic.invertible_transpose(step)


def _outer_product(context: Context, R: Poly) -> tuple[Poly, Poly] | None:
    """u and v, if R is u v'."""
    for u, row in (*context.written.factors(R), *context.written.factors(-R), *cuts(R)):
        if u.cols is ONE and row.rows is ONE and not u.is_scalar and not row.is_scalar:
            return (u if u * row == R else -u), row.T
    return None


def rank_one_updates(context: Context, goal: Poly, level: int) -> None:
    """Writes the inverse of A + u v' with that of A, since its own equations breed scalars without end."""
    algebra = context.algebra
    inverted = [
        (G, M) for G, (M,) in context.atoms("pinv") if not M.is_scalar and context.at_hand(INVERTIBLE, M)
    ]
    for place, (G, M) in enumerate(inverted):
        if len(M.terms) > 1 and context.untried(0, "update", frozenset((G, G.T))):
            base = M.like({(s, w): c for (s, w), c in M.terms.items() if len(algebra.pieces(w)) < 2})
            last = [M - part for part in by_word(M - base)]
            for A in dict.fromkeys(
                [
                    base,
                    *(other for _, other in inverted[:place] if other.conforms(M)),
                    *last[: limits.MOST_FACTORS],
                ]
            ):
                pair = _outer_product(context, M - A) if A and A != M else None
                if pair and (
                    step := context.at_hand(INVERTIBLE, A)
                    or (by_factors(context, A, 0) if len(A.terms) == 1 else context.invertible(A))
                ):
                    values = {"A": A, "u": pair[0], "v": pair[1]}
                    if found := context.use("rank_one_update", **values):
                        context.learn(step, *context.use("rank_one_denominator", **values))
                        context.meet(found[-1].poly)
                        context.system.eliminate(sole_letter(G), found[-1])
                        return rank_one_updates(context, goal, level)
    return None


def ordered_inverses(context: Context, goal: Poly, level: int) -> None:
    """Where two inverted matrices are in order, their inverses are in the opposite order."""
    inverted = [M for G, (M,) in context.atoms("pinv") if context.at_hand(SEMIDEFINITE, G)]
    inverted = [M for M in inverted if context.at_hand(INVERTIBLE, M) and not M.is_scalar]
    for A, B in permutations(inverted[: limits.MOST_PAIRED], 2):
        if A.conforms(B) and context.untried(level, "antitone", A, B) and context.normal(B - A):
            with context.meter.attempt(limits.GUESS_WORK[level]):
                if (gap := context.semidefinite(B - A, level)) and (F := context.semidefinite(A, level)):
                    D = pinv(A) - pinv(B)
                    context.squares[D] = [Square(UNIT, (), gap, pinv(B)), Square(UNIT, (), F, D)]
                    context.learn(summed(context, D, context.squares[D]))


def ranges_of_powers(context: Context, goal: Poly, level: int) -> None:
    """Where a power of A is zero, the projectors onto the ranges of lower powers give its traces."""
    for rule in context.system.rules:
        if not rule.tail and len(set(rule.word)) == 1 < len(rule.word) <= limits.HIGHEST_NILPOTENT:
            for k in range(1, len(rule.word)):
                context.meet(pinv(context.algebra.word(rule.word[:k])))
