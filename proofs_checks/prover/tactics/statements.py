"""Quantified statements, as goals and as what is known. The work is done by modules that load on demand."""

from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.quantifiers import bound_letters, witness
from proofs_checks.kernel.translation import ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.binding import (
    Attack,
    fresh_letters,
    numbers_of,
    opened,
    quantifier_of,
    rename,
    shown_in_turn,
    under,
)


def _learn(context: Context, steps: list[Step]) -> None:
    for step in steps:
        if step.judgement not in context.known and (step.kind != ZERO or step.poly):
            with context.meter.attempt(limits.FACT_WORK):
                context.assume(step)


def consequences(context: Context, goal: Poly, level: int) -> None:
    """A `for some` gives witnesses. A `for all` gives coefficients, and instances if those fall short."""
    from proofs_checks.prover.tactics import for_all

    for _ in range(limits.STATEMENT_ROUNDS):
        for step in [step for judgement, step in context.known.items() if quantifier_of(judgement)]:
            is_new = context.first("opened", step.poly)
            if quantifier_of(step.judgement) == "some":
                if is_new:
                    bound = bound_letters(step.poly, "some")
                    rename(context, bound, [witness(step.poly, place) for place in range(len(bound))])
                    _learn(context, for_all.at_witnesses(context, step))
                continue
            if is_new:
                with context.meter.attempt(limits.FACT_WORK):
                    found = for_all.Coefficients(context, step)
                    _learn(context, found.steps)
                    if found.is_whole:
                        context.first("whole", step.poly)
                with context.meter.attempt(limits.FACT_WORK):
                    _learn(
                        context,
                        [] if context.done("whole", step.poly) else list(for_all.limits_of(context, step)),
                    )
            if not context.done("whole", step.poly) and context.untried(
                level, "instantiated", step.poly, goal
            ):
                _learn(context, list(for_all.instances(context, step, level)))


def prove_statement(context: Context, goal: Judgement, attack: Attack, top: int) -> Step | None:
    """`attack` proves the parts, which may be statements again."""
    if step := context.at_hand(*goal):
        return step
    if goal.poly in context.inside or len(context.inside) >= limits.DEEPEST_STATEMENT:
        return None
    if quantifier_of(goal) == "some":
        from proofs_checks.prover.tactics.for_some import by_denial, by_witness

        with context.meter.attempt(limits.TACTIC_WORK[1]):
            consequences(context, goal.poly, 0)
        inner = context.fork()
        inner.inside += (goal.poly,)
        return by_witness(inner, goal.poly, attack, top) or by_denial(inner, goal.poly, top)
    free = fresh_letters(context, goal.poly, "all")
    ifs, thens = opened(goal.poly, "all", free)
    inner = under(context, free, ifs)
    inner.inside += (goal.poly,)
    for x in free:
        inner.meet(x)
    steps = shown_in_turn(inner, thens, attack, top)
    return None if steps is None else context.logic.apply("generalise", goal.poly, numbers_of(free), steps)


def _attack(context: Context, goal: Judgement, top: int) -> Step | None:
    return prove_statement(context, goal, _attack, top) if quantifier_of(goal) else context.attack(*goal, top)


def by_parts(context: Context, goal: Poly, level: int) -> Step | None:
    """A statement that a lemma or another statement asks for."""
    return _attack(context, Judgement(ZERO, goal), level) if quantifier_of(Judgement(ZERO, goal)) else None
