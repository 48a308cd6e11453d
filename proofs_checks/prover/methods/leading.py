"""The claims above, chained: each conclusion that is reached may be a hypothesis of another claim."""

from collections.abc import Sequence

from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.translation import Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.precedents import Lemma
from proofs_checks.prover.triggers import precedent_values


def follow(planner: Planner, lemmas: Sequence[Lemma], goal: Judgement) -> Step | None:
    """Keeps every conclusion that can be reached, until the goal is one. No rule is made of any."""
    logic = planner.logic

    def at_hand(need: Judgement) -> Step | None:
        return logic.given(*need) if need in logic.setting.givens else planner.plain.at_hand(*need)

    def shown(need: Judgement) -> Step | None:
        return at_hand(need) or planner.show(*need, 0)

    waiting = list(precedent_values(planner.plain, lemmas))
    show = at_hand
    while not (step := planner.plain.at_hand(*goal)):
        left = []
        for lemma, link, values in waiting:
            conclusions: list[Step] | None = []
            with planner.meter.attempt(limits.PRECEDENT_WORK):
                planner.meter.spend(60)
                conclusions = logic.instance(lemma, values, show, link)
            if conclusions is None:
                left.append((lemma, link, values))
            for conclusion in conclusions or ():
                planner.keep(conclusion)
        if len(left) == len(waiting) and show is shown:
            return None
        waiting, show = left, shown if len(left) == len(waiting) else at_hand
    return step
