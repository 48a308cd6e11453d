"""The search for a proof of one link: what is given, then that everything exists, then each conclusion."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from proofs_checks.algebra.budget import Exhausted, SearchMeter
from proofs_checks.algebra.patterns import Written
from proofs_checks.algebra.relevance import relevant_hypotheses
from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.algebra.words import sole_letter, solved_for
from proofs_checks.exact import Pool
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.indices import generic_numbers
from proofs_checks.kernel.setting import Setting, obligations
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.oracle import Oracle
from proofs_checks.prover.precedents import Lemma
from proofs_checks.prover.tactics import STRATEGY
from proofs_checks.prover.tactics.binding import quantifier_of
from proofs_checks.prover.tactics.distributions import unnamed, without_names
from proofs_checks.prover.tactics.indices import lift_equations
from proofs_checks.prover.tactics.inverses import checked_inverse, checked_pinv
from proofs_checks.prover.tactics.statements import prove_statement
from proofs_checks.prover.triggers import apply_precedents
from proofs_checks.prover.writer import StepWriter, in_order
from theory.language import Claim, Fact, Link, Relation, show, subterms, terms_of
from theory.language.definitions import parts_of, sufficient


class LinkProof(NamedTuple):
    data: dict[str, Any]
    lemmas: list[Claim]


class Stuck(Exception):
    """No proof was found. `fact` is what was left, and `remaining` what it had been reduced to."""

    def __init__(self, fact: Fact, remaining: str) -> None:
        self.fact, self.remaining = fact, remaining


class LinkSearch:
    """`precedents` gives the proved claims above, and is called only when the quick tactics fail.

    `general` proves a more general claim, unless this one is such a claim itself.
    """

    def __init__(
        self,
        claim: Claim,
        link: Link,
        meter: SearchMeter,
        lemma: Callable[[str], Claim | None],
        precedents: Callable[[], Sequence[Lemma]],
        general: Callable[[Claim], Lemma | None] | None = None,
    ) -> None:
        self.link, self.meter = link, meter
        self.precedents, self.general = precedents, general
        self.setting = Setting(claim, link)
        self.judgements = self.setting.translator.judgements
        self.hypotheses = relevant_hypotheses(self.setting)
        written = Written(self.setting.translator, terms_of([*link.conclusions, *self.hypotheses]))
        self.context = Context(
            Logic(self.setting, lemma), meter, Oracle.of(claim, link, meter), written, STRATEGY
        )
        self.steps: list[Step] = []
        self.assumed: list[int] = []
        self.pool_of = cache(partial(Pool, claim))
        self.top = 0  # the highest level for the link; a witness is tried with less
        # Whether the methods come first. Only they know `eig`, and once one has served another is likely to.
        self.planning = any(term.op == "eig" for term in subterms(written.roots))
        wanted = [(fact, part) for fact in link.conclusions for part in sufficient(fact)]
        self.goals = [(fact, goal) for fact, part in wanted for goal in self.judgements(part)]
        self.needs = [(fact, goal) for fact in obligations(link) for goal in self.judgements(fact)]

    def _load(self) -> None:
        context = self.context
        givens: list[Step] = []
        for fact in self.hypotheses:
            with suppress(Rejected):
                givens += [context.logic.given(*judgement) for judgement in self.judgements(fact)]
        context.known.update((step.judgement, step) for step in givens)
        if any(term.op == "select" for term in subterms(context.written.roots)):
            context.topics.add("subscript")
        if self.setting.claim.scope.has_indices:
            stated = (*context.known, *(goal for _, goal in (*self.needs, *self.goals)))
            context.universals = [one for one in dict.fromkeys(stated) if generic_numbers(one.poly)]
            with self.meter.attempt(limits.FACT_WORK):
                lift_equations(context)
        for step in givens:
            with self.meter.attempt(limits.FACT_WORK):
                context.assume(unnamed(context, step))

    def _advised(self) -> Context | None:
        """The context with what earlier claims say. It is kept apart, because that can crowd out a proof."""
        advised = self.context.fork()
        with self.meter.attempt(self.meter.left * limits.ADVICE_SHARE):
            apply_precedents(advised, self.precedents())
        return advised if advised.version != self.context.version else None

    def _planned(self, goal: Judgement) -> Step | None:
        """By the chain of the claims above, and then by the methods, with what that chain has given."""
        from proofs_checks.prover.methods import METHODS, Planner, follow  # few claims need them

        with self.meter.attempt(self.meter.left * limits.METHODS_SHARE):
            planner, step = Planner(self.context, METHODS), None
            with self.meter.attempt(self.meter.left * limits.ADVICE_SHARE):
                step = follow(planner, self.precedents(), goal)
            if step := step or planner.by_methods(*goal):
                in_order([step])  # its steps are made only now, and one may need a lemma that is not in stock
                self.planning |= not planner.used_a_classic  # that says nothing of the next goal
                return step
        return None

    def _generalised(self, goal: Judgement) -> Step | None:
        """From the same claim about any matrix in place of a define."""
        if not self.general or not self.setting.claim.scope.definitions:
            return None
        from proofs_checks.prover.generalising import general_lemmas  # few claims need it
        from proofs_checks.prover.methods import METHODS, Planner, follow

        with self.meter.attempt(self.meter.left * limits.GENERALISATION_SHARE):
            planner = Planner(self.context, METHODS)
            for lemma in general_lemmas(planner, self.general):
                if step := follow(planner, [lemma], goal):
                    return step
        return None

    def _attack(self, goal: Judgement, top: int) -> Step | None:
        """Methods and earlier claims are called on after the first two levels, and before the costly ones."""
        context, meter = self.context, self.meter
        if quantifier := quantifier_of(goal):
            return self._attack_statement(goal, top, quantifier)
        early = self.planning
        if early and (step := context.at_hand(*goal) or self._planned(goal)):
            return step
        if top < 2:
            return context.attack(*goal, top) or (self._planned(goal) if self.top > 1 and not early else None)
        step = None
        with meter.attempt(meter.left * limits.EARLY_SHARE):
            step = context.attack(*goal, 1)
        if not step and not early:
            step = self._planned(goal)
        step = step or self._generalised(goal)
        advised = None if step else self._advised()
        if advised:
            with meter.attempt(meter.left * limits.ADVISED_SHARE):
                step = advised.attack(*goal, 1)
        with meter.attempt(meter.left * limits.UNADVISED_SHARE if advised else meter.left):
            step = step or context.attack(*goal, top, 2)
        return step or (advised.attack(*goal, top, 2) if advised else None)

    def _attack_in(self, context: Context, goal: Judgement, top: int) -> Step | None:
        """A part of a statement gets all that a conclusion gets."""
        outer, self.context = self.context, context
        try:
            return (self._by_penrose(goal.poly, top) if goal.kind == ZERO else None) or self._attack(
                goal, top
            )
        finally:
            self.context = outer

    def _attack_statement(self, goal: Judgement, top: int, quantifier: str) -> Step | None:
        """An earlier claim may have the witness that a `for some` needs."""
        if quantifier == "all" or top < 2:
            return prove_statement(self.context, goal, self._attack_in, top)
        with self.meter.attempt(self.meter.left * limits.UNADVISED_SHARE):
            if step := prove_statement(self.context, goal, self._attack_in, top):
                return step
        advised = self._advised()
        return prove_statement(advised, goal, self._attack_in, 1) if advised else None

    def _claimed_inverses(self) -> dict[Poly, Poly]:
        return {M: Y for _, goal in self.goals if goal.kind == ZERO for M, Y in solved_for(goal.poly, "pinv")}

    def _exists(self, goal: Judgement, claimed: dict[Poly, Poly], level: int) -> Step | None:
        context, M = self.context, goal.poly
        if goal.kind == INVERTIBLE and M in claimed and not context.at_hand(*goal):
            inner = context.fork()
            inner.extend(M * claimed[M], 0)
            if step := checked_inverse(inner, M, claimed[M], level):
                return step
        if level == (1 if self.planning else 2) and (step := self._planned(goal)):
            return step
        if level == 2 and (advised := self._advised()) and (step := advised.attack(*goal, 1)):
            return step
        return context.attack(*goal, level, level)

    def _show_existence(self, top: int) -> None:
        """Small inverses first, then those whose value is claimed. What is not shown is assumed."""
        claimed = self._claimed_inverses()
        waiting = sorted(
            self.needs, key=lambda need: len(need[1].poly.terms) if need[1].poly in claimed else 0
        )
        level = 0
        while waiting:
            left = []
            for fact, goal in waiting:
                step = None
                share = self.meter.left * limits.EXISTENCE_SHARE
                if self.context.at_hand(*goal) or not self._sometimes_fails(fact, limits.GLANCE_WORK):
                    with self.meter.attempt(min(limits.EXISTENCE_WORK[level], share)):
                        step = self._exists(goal, claimed, level)
                if step:
                    self._keep(step)
                else:
                    left.append((fact, goal))
            if len(left) < len(waiting):
                level = 0
            elif level < top and not self._sometimes_fails(left[0][0], limits.DOUBT_WORK):
                level += 1
            else:
                fact, goal = left.pop(0)
                self.assumed.append(obligations(self.link).index(fact))
                self.context.assume(self.context.logic.given(*goal))
                level = 0
            waiting = left

    def _sometimes_fails(self, fact: Fact, work: int) -> bool:
        """Whether it is false at some instance of the hypotheses and of what has been assumed so far."""
        needed = obligations(self.link)
        premises = (*self.link.premises, *(needed[index] for index in self.assumed))
        return self.pool_of(Link(premises, (fact,))).counterexample(work) is not None

    def _keep(self, step: Step) -> None:
        self.steps.append(step)
        with self.meter.attempt(limits.FACT_WORK):
            step = unnamed(self.context, step)
            self.context.theorems.append(step)
            if step.kind != ZERO or self.context.normal(step.poly):
                self.context.learn(step)

    def _by_penrose(self, goal: Poly, top: int) -> Step | None:
        """Checks the claimed value of a Moore-Penrose inverse, before its own equations crowd the rules."""
        context = self.context
        for M, Y in solved_for(goal, "pinv"):
            if sole_letter(pinv(M)) not in context.met and not context.at_hand(INVERTIBLE, M):
                with self.meter.attempt(self.meter.left * limits.PENROSE_SHARE):
                    inner = context.fork()
                    inner.meet(Y)
                    if step := checked_pinv(inner, M, Y, min(top, 1) if len(M.terms) > 1 else 0):
                        return context.logic.scaled(step, goal.terms[next(iter(pinv(M).terms))])
            break
        return None

    def _reach(self, goal: Judgement, top: int) -> Step | None:
        if goal.kind != ZERO:
            return self._attack(goal, top)
        rest, same = without_names(self.context, goal.poly)
        step = self._by_penrose(rest, top) or self._attack(Judgement(ZERO, rest), top)
        return self.context.logic.changed(step, same) if step and same else step

    def _settle_numerators(self, top: int) -> None:
        """Learns what each t or F hypothesis says, where its denominator can be shown to be as it should."""
        context = self.context
        for place, fact in enumerate(self.setting.hypotheses):
            if (parts := parts_of(fact)) and parts.is_reversible and fact in self.hypotheses:
                needs = [need for part in parts.denominator for need in self.judgements(part)]
                shown: list[Step] = []
                with self.meter.attempt(self.meter.left * limits.NUMERATOR_SHARE):
                    while len(shown) < len(needs) and (step := self._reach(needs[len(shown)], min(top, 1))):
                        shown.append(step)
                        context.learn(None if step.kind == ZERO else step)
                for i in range(len(self.judgements(parts.numerator)) if len(shown) == len(needs) else 0):
                    step = context.logic.apply("mellin_cancellation_theorem", place, shown, i)
                    with self.meter.attempt(limits.FACT_WORK):
                        context.assume(unnamed(context, step))

    def run(self, top: int) -> LinkProof:
        """Raises Stuck if the tactics up to level `top` do not reach it."""
        context = self.context
        (fact, goal), self.top = self.goals[0], top
        try:
            self._load()
            self._show_existence(top)
            self._settle_numerators(top)
            for fact, goal in self.goals:  # noqa: B007
                if not (step := self._reach(goal, top)):
                    break
                if goal is self.goals[-1][1]:
                    writer = StepWriter(context.algebra, [*self.steps, step])
                    return LinkProof(
                        {"assumed": sorted(self.assumed), "steps": writer.steps}, list(writer.lemmas)
                    )
                self._keep(step)
        except Exhausted:
            pass
        remaining = self._remaining(goal) or show(fact)
        if isinstance(fact, Relation) and len(self.judgements(fact)) == 1:
            remaining = min(show(fact), remaining, key=len)
        raise Stuck(fact, remaining)

    def _remaining(self, goal: Judgement) -> str | None:
        from proofs_checks.prover.remainder import remainder  # most claims are decided

        if quantifier_of(goal) or self.top < 2 or not self.general:  # nobody reads what those leave
            return None
        self.meter.limit = self.meter.spent + limits.REMAINDER_WORK
        forms = []
        with suppress(Exhausted, Rejected):
            forms.append(without_names(self.context, goal.poly)[0])
            forms.insert(0, self.context.normal(forms[0]))
        return remainder(self.setting, self.context.known, goal.kind, forms)
