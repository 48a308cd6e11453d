"""What a method starts from: the theorems of one link so far, and a way to set subgoals.

Tactics share one context, which holds the equations of every inverse in the claim. A method takes a goal
apart first, and has each part proved in a context that holds only what bears on that part.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context

Method = Callable[["Planner", str, Poly], Step | None]
_PLAIN = (*UNKNOWNS, "transpose", "tr", "size", "injection", "lmax", "ones", "index", "place")


class Planner:
    """`theorems` are the hypotheses and whatever has been shown from them."""

    def __init__(self, context: Context, methods: Sequence[Method]) -> None:
        self.logic, self.algebra, self.meter = context.logic, context.algebra, context.meter
        self.oracle, self.written, self._whole = context.oracle, context.written, context
        self.theorems, self._methods = list(context.theorems), methods
        self._focused: dict[frozenset[str], Context] = {}
        self._settled: dict[Judgement, Step | None] = {}
        self._depth = 0
        self.used_a_classic = False

    def holding(self, theorems: Sequence[Step], *done: Method) -> "Planner":
        """One that starts from other theorems. Methods that are `done` hand their goal on to the others."""
        names = {method.__name__ for method in done}
        other = Planner(self._whole, [method for method in self._methods if method.__name__ not in names])
        other.theorems, other._depth = list(theorems), self._depth - 1 if done else self._depth
        return other

    @property
    def is_nested(self) -> bool:
        """Whether the goal in hand was set by a method."""
        return self._depth > 1

    def _empty(self) -> Context:
        whole = self._whole
        context = Context(self.logic, self.meter, self.oracle, self.written, whole.strategy)
        context.depth, context.supposed, context.universals = whole.depth, whole.supposed, whole.universals
        for step in self.theorems:
            context.known[step.judgement] = step
            if step.kind == INVERTIBLE:
                context.known.setdefault(
                    Judgement(INVERTIBLE, step.poly.T), self.logic.invertible_transpose(step)
                )
        return context

    @cached_property
    def plain(self) -> Context:
        """A context that knows the theorems, but has met no function of a matrix."""
        return self.focused()

    @property
    def facts(self) -> list[Step]:
        return [step for step in self.theorems if step.kind == SEMIDEFINITE]

    def keep(self, step: Step) -> None:
        """Adds a theorem for every later subgoal."""
        if self.plain.at_hand(*step.judgement) is None:
            self.theorems.append(step)
            self._focused = {frozenset(): self.plain}
            self._settled = {goal: found for goal, found in self._settled.items() if found}
            self.plain.known[step.judgement] = step

    def _functions(self, *polys: Poly) -> frozenset[str]:
        atoms = self.algebra.atoms
        plain = {x for x in all_letters(polys) if atoms[x].kind == "pinv" and atoms[x].args[0].is_scalar}
        return frozenset(x for x in all_letters(polys) - plain if atoms[x].kind not in _PLAIN)

    def focused(self, *polys: Poly) -> Context:
        """A context with the theorems that hold no other functions than these polynomials do."""
        if (letters := self._functions(*polys)) not in self._focused:
            context = self._empty()
            for step in self.theorems:
                if self._functions(step.poly) <= letters:
                    context.assume(step)
            self._focused[letters] = context
        return self._focused[letters]

    def normal(self, poly: Poly) -> tuple[Poly, Step]:
        """The normal form under its own letters' equations, and that the polynomial less it is zero."""
        context = self.focused(poly)
        context.meet(poly)
        context.system.complete(0)
        return context.system.to_normal(poly)

    def by_methods(self, kind: str, goal: Poly) -> Step | None:
        self._depth += 1
        try:
            if self._depth > limits.DEEPEST_PLAN:
                return None
            for method in self._methods:
                with self.meter.attempt(limits.METHOD_WORK):
                    if step := method(self, kind, goal):
                        assert step.judgement == (kind, goal), method
                        return step
        finally:
            self._depth -= 1
        return None

    def by_tactics(self, kind: str, goal: Poly, level: int, more: Sequence[Step] = ()) -> Step | None:
        with self.meter.attempt(limits.PART_WORK[level]):
            context = self.focused(goal, *(step.poly for step in more))
            context = context.fork() if level else context
            context.learn(*more)
            return context.attack(kind, goal, level)
        return None

    def show(self, kind: str, goal: Poly, level: int = 1) -> Step | None:
        """By the quick tactics and, from level 1, by the methods and then the other tactics."""
        judgement = Judgement(kind, goal)
        if step := self.plain.at_hand(kind, goal):
            return step
        if judgement in self._settled or not self.oracle.allows(judgement):
            return self._settled.get(judgement)
        if not level:
            return self.by_tactics(kind, goal, 0)
        self._settled[judgement] = None
        step = self.by_tactics(kind, goal, 0) or self.by_methods(kind, goal) or self.by_tactics(kind, goal, 1)
        self._settled[judgement] = step
        return step

    def premise(self, need: Judgement) -> Step | None:
        """A hypothesis of a lemma. It may follow from a theorem that is said in other functions."""
        step = self.show(*need, 0) or self._whole.fork().attack(*need, 0) or self.show(*need)
        if step and step.kind == INVERTIBLE:
            self.keep(step)
        return step

    def show_zero_or_semidefinite(self, gap: Poly) -> Step | None:
        """That it is semidefinite. What is left by a good guess is often zero."""
        zero = self.show(ZERO, gap)
        return self.logic.add([zero]) if zero else self.show(SEMIDEFINITE, gap)

    def restated(self, step: Step | None, poly: Poly) -> Step | None:
        """What a step says, said of a polynomial that equals its own."""
        equation = step and self.show(ZERO, poly - step.poly)
        return step and equation and self.logic.changed(step, equation)

    def use(self, title: str, *premises: Step, **values: Poly) -> Step | None:
        """The conclusion of a lemma, whose hypotheses are among the premises or can be shown."""
        shown = {premise.judgement: premise for premise in premises}
        found = self.logic.using(title, lambda need: shown.get(need) or self.show(*need), values)
        return found[-1] if found else None
