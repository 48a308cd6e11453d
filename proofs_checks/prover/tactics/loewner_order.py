"""Tactics that show a polynomial to be semidefinite."""

from collections.abc import Container
from itertools import permutations

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, rotations, sole_letter
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Square
from proofs_checks.prover.gram_basis import LINEAR
from proofs_checks.prover.squares import decompose, is_count, summed


def semidefinite_inverses(context: Context, letters: Container[str], level: int) -> None:
    """The Moore-Penrose inverse G of a semidefinite M is G' M G."""
    for G, (M,) in context.atoms("pinv"):
        if M.is_square and sole_letter(G) in letters and not context.at_hand(SEMIDEFINITE, G):
            if context.untried(level, "semidefinite", frozenset((G, G.T))) and not context.normal(M - M.T):
                with context.meter.attempt(limits.LETTER_WORK):
                    step = context.semidefinite(M, level) if level else context.prove(SEMIDEFINITE, M)
                    context.learn(step and context.restated(context.logic.apply("sandwich", step, G), G))
                    if M.is_scalar:
                        context.learn(step)


def _palindrome(context: Context, word: str, size: Poly) -> Square | None:
    """The word as Z' Z, or as Z' F Z for a semidefinite letter F."""
    algebra, half = context.algebra, len(word) // 2
    left, middle, right = word[:half], word[half : len(word) - half], word[len(word) - half :]
    F = context.at_hand(SEMIDEFINITE, algebra.word(middle)) if middle else None
    if left != algebra.mirror(right) or (middle and not F):
        return None
    return Square(UNIT, (), F, algebra.word(right, F.poly.cols if F else size.cols))


def _traced_palindrome(context: Context, letter: str) -> Square | None:
    kind, args, _, _ = context.algebra.atoms[letter]
    turns = rotations(args[0]) if kind == "tr" else ()
    return next(filter(None, (_palindrome(context, word, context.logic.one) for word in turns)), None)


def _plain_term(context: Context, goal: Poly, scalars: str, word: str) -> Square | None:
    algebra, square = context.algebra, _palindrome(context, word, goal)
    for letter in reversed(scalars):
        if goal.is_scalar and scalars.count(letter) % 2 and (traced := _traced_palindrome(context, letter)):
            square, scalars = traced, scalars.replace(letter, "", 1)
            break
    for letter in dict.fromkeys(scalars):
        if square is None:
            return None
        half, odd = divmod(scalars.count(letter), 2)
        for _ in range(half):
            square = square._replace(Z=square.Z * algebra.word(letter))
        if odd:
            sign = trace_sign(context, letter)
            square = square._replace(factors=(*square.factors, sign)) if sign else None
    return square


def trace_sign(context: Context, letter: str) -> Step | None:
    """That a scalar letter is nonnegative, if that is known or it has the form tr(Z' F Z)."""
    logic, s = context.logic, context.algebra.word(letter)
    if not context.at_hand(SEMIDEFINITE, s) and (square := _traced_palindrome(context, letter)):
        form = logic.apply("sandwich", square.F or logic.identity(square.Z.rows), square.Z)
        context.known[Judgement(SEMIDEFINITE, s)] = logic.apply("trace", form)
    return context.at_hand(SEMIDEFINITE, s)


def plain_squares(context: Context, goal: Poly) -> list[Square] | None:
    """The goal as it is written, if each of its terms is a square or the whole is a fact."""
    squares = []
    for (scalars, word), c in goal.terms.items():
        if c < 0 or (square := _plain_term(context, goal, scalars, word)) is None:
            fact = next((fact for fact in context.facts if fact.poly == goal), None)
            return [Square(UNIT, (), fact, context.algebra.identity(goal.rows))] if fact else None
        squares.append(square._replace(weight=c))
    return squares


def _written_square(context: Context, goal: Poly) -> list[Square] | None:
    """The goal as it is written, if that is Z' Z or Z' F Z, or is under the root of a norm."""
    written = context.written
    for (Z,) in written.all_parts("norm"):
        if goal.is_scalar and context.algebra.trace(Z.T * Z) == goal:
            return [Square(UNIT, (), None, Z)]
    for left, Z in written.parts(goal, "mul"):
        if left == Z.T:
            return [Square(UNIT, (), None, Z)]
        for first, middle in written.parts(left, "mul"):
            if first == Z.T and (F := context.at_hand(SEMIDEFINITE, middle)):
                return [Square(UNIT, (), F, Z)]
    return None


def by_inspection(context: Context, goal: Poly, level: int) -> Step | None:
    semidefinite_inverses(context, all_letters([goal]), 0)
    squares = plain_squares(context, goal) or _written_square(context, goal)
    if (squares := squares or plain_squares(context, context.normal(goal))) is None:
        return None
    context.squares[goal] = squares
    return summed(context, goal, squares)


def by_squares(context: Context, goal: Poly, level: int, extra: tuple[Step, ...] = ()) -> Step | None:
    """Searches for a sum of squares, with cheaper choices first."""
    if goal != goal.T and not context.prove(ZERO, goal - goal.T, level):
        return None
    context.system.complete(min(level, 1))
    if level or not context.nested:
        semidefinite_inverses(context, context.met, 0)
    rest = context.normal(goal)
    if level and rest.is_scalar and context.first("closed", context.system.version, rest):
        context.system.close_traces([rest])
    for scalars, word in rest.terms:
        if word or len(scalars) > 1:
            context.learn(*(trace_sign(context, letter) for letter in scalars))
    seeds = [v for v, _ in context.atoms("eigenvector")]
    linear = (
        rest.is_scalar and sum(fact.poly.is_scalar and len(fact.poly.terms) > 1 for fact in context.facts) > 2
    )
    if is_count(rest) and "rank" in context.topics and all(len(s) < 2 for s, _ in rest.terms):
        level = 0  # what the lemmas say of ranks is linear
    for effort in range(LINEAR if linear else 0, level + 1):
        if (squares := decompose(context, goal, effort, extra, seeds)) is not None:
            context.squares[goal] = squares
            return summed(context, goal, squares)
    return None


def projectors(context: Context, goal: Poly, level: int) -> None:
    """A projector P is P' P: those written, their complements, and the gaps between nested ones."""
    written = [
        P for P in context.written if P.is_square and not P.is_scalar and 0 < len(P.terms) <= limits.SHORT
    ]
    found = [P for P in dict.fromkeys(map(context.normal, written)) if any(word for _, word in P.terms)]
    found = [P for P in found if context.equal(P - P.T) and context.equal(P * P - P)]
    gaps = [
        Q - P
        for P, Q in permutations(found[: limits.MOST_WEIGHTS], 2)
        if P.conforms(Q) and context.equal(Q * P - P)
    ]
    for P in (*found, *(context.algebra.identity(P.rows) - P for P in found), *gaps):
        if context.first("projector", P):
            square = context.logic.apply("sandwich", context.logic.identity(P.rows), P)
            context.learn(context.restated(square, P))
