"""Steps that hold because the entries are real: a sum of squares is zero only if each square is."""

from collections.abc import Iterator
from itertools import combinations

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import common_prefix, cuts, row_partition, sides, without_prefix
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, injections
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Square
from proofs_checks.prover.squares import decompose, is_count, vanishing
from proofs_checks.prover.tactics.loewner_order import plain_squares, semidefinite_inverses
from theory.language import ONE


def form_vanishes(context: Context, F: Step | None, Z: Poly, level: int | None, traced: bool = False) -> bool:
    """Learns F Z = 0 if -Z' F Z is a sum of squares. With no level, only if Z' F Z reduces to zero."""
    form = Z.T * (F.poly * Z if F else Z)
    context.meter.spend(len(form.terms))
    form = context.algebra.trace(form) if traced else form
    rest, total = context.system.to_normal(form)
    squares = [Square(UNIT, (), F, Z)]
    if rest:
        others = None if level is None else decompose(context, -form, level, seeds=[Z])
        if others is None:
            return False
        squares += others
        total = context.logic.given(ZERO, form.scaled(0))
    context.learn(*vanishing(context, total, squares))
    return True


def _zero_forms(context: Context, rest: Poly) -> Iterator[tuple[Step | None, Poly]]:
    """F and Z for which F Z = 0 would help: Z is the goal, with or without its first letters."""
    for g in dict.fromkeys((rest, rest.T)):
        facts = [fact for fact in context.facts if fact.poly.rows is g.rows and not g.is_scalar]
        yield from (
            (F, g) for F in (None, *facts[: limits.MOST_WEIGHTS]) if not F or context.normal(F.poly * g)
        )
    for prefix, Z in _stripped(rest):
        if F := context.at_hand(SEMIDEFINITE, context.algebra.word(prefix[-1])):
            yield F, Z


def by_zero_square(context: Context, goal: Poly, level: int) -> Step | None:
    """g = 0, because g' F g, or its trace, is at most zero."""
    semidefinite_inverses(context, context.met, 0)
    for effort in (None, *range(level)):
        rest = context.normal(goal)
        if not 0 < len(rest.terms) <= (limits.LONGEST_SQUARED if effort is None else limits.LONG):
            return None
        for F, Z in _zero_forms(context, rest):
            for traced in (False,) if Z.cols is ONE or context.blind else (True, False):
                if traced and effort is None and F is None:
                    context.system.close_traces([context.algebra.trace(Z.T * Z)])
                if form_vanishes(context, F, Z, effort, traced):
                    context.system.complete(level)
                    if step := context.equal(goal):
                        return step
    return None


def complementary_projectors(context: Context, goal: Poly, level: int) -> None:
    """The projectors onto two orthogonal ranges sum to I if their traces sum to the size."""
    grams = [
        (G, X) for G, (M,) in context.atoms("pinv") for Xt, X in cuts(M) if Xt == X.T and not X.is_square
    ]
    for (G, X), (H, K) in combinations(dict.fromkeys(grams), 2):
        if X.rows is K.rows and X.cols + K.cols == X.rows and context.untried(1, "complement", X, K):
            form_vanishes(
                context, None, context.algebra.identity(X.rows) - X * G * X.T - K * H * K.T, None, True
            )


def zero_sums(context: Context, goal: Poly, level: int) -> None:
    """A hypothesis that sets a sum of squares to zero, or below it, makes each of them zero."""
    for step, earlier in context.stated:
        likely = level > 1 or step.poly.is_scalar or not all(sides(step.poly))
        if likely and step.poly.is_square and context.first("zero sum", level, step):
            with context.meter.attempt(limits.ZERO_SUM_WORK[level]):
                split_zero_sum(earlier.fork(), context, step, level - 1)
    for fact in [fact for fact in context.facts if not is_count(context.normal(fact.poly))][
        : limits.MOST_FACTS
    ]:
        if context.untried(level, "zero fact", fact) and not context.at_hand(INVERTIBLE, fact.poly):
            if context.oracle.allows_zero(fact.poly) and (
                context.oracle.has_instances
                or len(fact.poly.terms) > 1
                or context.normal(fact.poly) != fact.poly
            ):
                with context.meter.attempt(limits.ZERO_SUM_WORK[level]):
                    I = context.algebra.identity(fact.poly.rows)
                    if not form_vanishes(context, fact, I, level - 1, traced=True):
                        form_vanishes(context, fact, I, level - 1)


def split_zero_sum(before: Context, after: Context, equation: Step, level: int) -> None:
    """Finds the squares in what was known before the equation, which reduces them to nothing."""
    before.reopen()
    before.meet(equation.poly)
    semidefinite_inverses(before, before.met, 0)
    if before.normal(equation.poly - equation.poly.T):
        return
    for sign in (1, -1):
        total = before.logic.scaled(equation, sign)
        squares = plain_squares(before, total.poly)
        if squares is None or (level and len(squares) == 1):
            before.system.complete(level)
            squares = decompose(before, total.poly, level, fullest=level > 0) or squares
        if squares:
            after.learn(*vanishing(before, total, squares))
            return


def _stripped(poly: Poly) -> Iterator[tuple[str, Poly]]:
    for way in (poly, poly.T):
        prefix = common_prefix(way)
        for i in range(1, min(len(prefix), limits.LONGEST_STRIPPED) + 1):
            yield prefix[:i], without_prefix(way, i)


def cancellations(context: Context, goal: Poly, level: int) -> None:
    """From X' X A = 0, X A = 0: a rule with its first letters removed may have a zero square."""
    context.system.complete(level)
    rules = sorted(context.system.rules, key=lambda rule: len(rule.word))
    for rule in [rule for rule in rules if len(rule.tail) <= limits.MEDIUM][: limits.MOST_RULES_TRIED[level]]:
        for _, g in _stripped(rule.step.poly):
            if context.untried(level, "cancel", g) and (g := context.normal(g)):
                facts = [
                    fact for fact in context.facts if fact.poly.rows is g.rows and len(fact.poly.terms) == 1
                ]
                any(
                    form_vanishes(context, F, g, None)
                    for F in (None, *facts[: limits.MOST_WEIGHTS])
                    if not F or context.normal(F.poly * g)
                )


def _null_projectors(context: Context) -> Iterator[Poly]:
    for _, (M,) in context.atoms("pinv"):
        if not context.at_hand(INVERTIBLE, M) and not M.is_scalar:
            yield context.normal(context.algebra.identity(M.cols) - pinv(M) * M)


def ranges(context: Context, goal: Poly, level: int) -> None:
    """A semidefinite matrix annihilates each null space on which its form is at most zero."""
    projectors = list(filter(None, _null_projectors(context)))
    for F in [fact for fact in context.facts if not fact.poly.is_scalar]:
        lengths = row_partition(F.poly)
        places = [
            *injections(context.algebra, lengths or [F.poly.rows]),
            context.algebra.identity(F.poly.rows),
        ]
        guesses = [J * N for J in places for N in projectors if J.cols is N.rows] + places[: len(lengths)]
        for Z in dict.fromkeys(guesses):
            if context.untried(level, "range", F, Z) and context.normal(F.poly * Z):
                if not form_vanishes(context, F, Z, None) and context.oracle.allows_zero(F.poly * Z):
                    with context.meter.attempt(limits.GUESS_WORK[level]):
                        form_vanishes(context, F, Z, level - 1)
    for _, (M,) in context.atoms("pinv"):
        if M.is_square and not context.at_hand(INVERTIBLE, M) and context.untried(level, "null space", M):
            N = context.algebra.identity(M.cols) - pinv(M) * M
            squares = plain_squares(context, M) or (
                context.semidefinite(M, level - 1) and context.squares.get(M)
            )
            if squares and not M.is_scalar and (total := context.equal(N.T * M * N)):
                context.learn(
                    *vanishing(context, total, [square._replace(Z=square.Z * N) for square in squares])
                )
