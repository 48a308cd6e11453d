"""The named theorems of classics.claims, applied wherever a trigger matches what the claim writes."""

from collections.abc import Iterator
from functools import cache

from proofs_checks.algebra.patterns import Values, matches_each
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.methods.chords import bounded_matrices
from proofs_checks.prover.methods.consequences import after_order, compounds
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.stock import CLASSICS
from proofs_checks.prover.tactics.eigenvalues import eigenvalues_in
from proofs_checks.prover.triggers import Trigger, kinds_of, read_triggers, typed_patterns
from theory.language import Term


@cache
def _triggers() -> list[tuple[Trigger, set[str]]]:
    """Each with the kinds of letter that it needs."""
    triggers = read_triggers(CLASSICS.read_text("utf-8"))
    return [(one, {kind for pattern in one.patterns for kind in kinds_of(pattern)}) for one in triggers]


def _subjects(planner: Planner, pattern: Term, letters: list[str]) -> list[Poly]:
    """The letters of the pattern's function, or else all that is written."""
    atoms = planner.algebra.atoms
    if own := [planner.algebra.word(x) for x in letters if atoms[x].kind == pattern.op != "tr"]:
        return own
    return list(planner.written)


def _starts(planner: Planner, trigger: Trigger, goal: Poly) -> list[Values]:
    """The values that the trigger's options supply."""
    if trigger.bounded:
        found = bounded_matrices(planner, goal)
        return [{"V": V, "a": a, "b": b} for V, B, a, b in found if B == planner.algebra.identity(B.rows)]
    if trigger.placed:
        return [{"i": unit, "n": unit.rows} for _, unit in eigenvalues_in(goal).values()]
    if trigger.sliced:
        atoms = [planner.algebra.atoms[x] for x in sorted(all_letters([goal]))]
        cuts = (cut for kind, args, _, _ in atoms if kind == "injection" for cut in args[:2] if cut.terms)
        return [{"k": cut} for cut in dict.fromkeys(cuts)]
    return [{}]


def _matches(planner: Planner, trigger: Trigger, letters: list[str], goal: Poly) -> Iterator[Values]:
    """Nothing is compared with itself, and no theorem on matrices is applied to numbers."""
    if not (lemma := planner.logic.lemma(trigger.name)):
        return
    patterns = typed_patterns(trigger, lemma)
    subjects = [_subjects(planner, pattern, letters) for pattern in patterns]
    planner.meter.spend(3 * sum(map(len, subjects)))
    for start in _starts(planner, trigger, goal):
        for values in matches_each(patterns, subjects, planner.written, start):
            matrices = [A for A in values.values() if isinstance(A, Poly) and not A.is_scalar]
            if matrices and (len(patterns) == 1 or len(set(matrices)) == len(matrices)):
                yield values


def _instances(planner: Planner, goal: Poly) -> Iterator[tuple[str, Values]]:
    letters = sorted(all_letters([goal, *(step.poly for step in planner.theorems)]))
    kinds = {planner.algebra.atoms[x].kind for x in letters}
    for trigger, needed in _triggers():
        found: list[Values] = []
        if not needed <= kinds:
            continue
        for values in _matches(planner, trigger, letters, goal):
            if values not in found:
                found.append(values)
                yield trigger.name, values
            if len(found) == limits.MOST_CLASSIC_MATCHES:
                break


def _bears_on(goal: Poly, conclusion: Step, stated: set[str]) -> bool:
    """An equation between matrices may. Otherwise it has to speak of the functions in the claim."""
    if conclusion.kind == ZERO and (not conclusion.poly.is_scalar or not goal.is_scalar):
        return bool(conclusion.poly)
    own = compounds(conclusion.poly)
    return not own.isdisjoint(compounds(goal) or stated) or (not own and bool(conclusion.poly))


def _is_idle(planner: Planner, conclusion: Step) -> bool:
    """Whether it is an order between two forms of one matrix."""
    M = conclusion.poly
    if conclusion.kind != SEMIDEFINITE or M.is_scalar or not planner.oracle.allows_zero(M):
        return False
    return not planner.normal(M)[0]


def _applied(planner: Planner, title: str, values: Values, goal: Poly) -> list[Step]:
    """The conclusions, if they bear on the goal and the hypotheses can be shown."""
    logic, needs = planner.logic, list[Judgement]()

    def noted(need: Judgement) -> Step:
        needs.append(need)
        return logic.given(*need)

    stated = compounds(goal, *(step.poly for step in planner.theorems))
    hoped = [step for step in logic.using(title, noted, values) or () if _bears_on(goal, step, stated)]
    if not hoped or not all(map(planner.oracle.allows, needs)) or _is_idle(planner, hoped[0]):
        return []
    return logic.using(title, planner.premise, values) or []


def _from_one(planner: Planner, kind: str, goal: Poly, steps: list[Step]) -> Step | None:
    for step in steps:
        if step.judgement == (kind, goal):
            return step
    if (
        kind != ZERO
        and steps[0].kind == SEMIDEFINITE
        and (chained := after_order(planner, kind, goal, steps[0]))
    ):
        return chained
    return planner.by_tactics(kind, goal, 0, steps)


def _theorems(planner: Planner, goal: Poly) -> Iterator[list[Step]]:
    """The conclusions of each instance that applies. Only a goal that no method has set gets them."""
    seen: set[Judgement] = set()
    if planner.is_nested:
        return
    for title, values in _instances(planner, goal):
        steps = []
        with planner.meter.attempt(limits.CLASSIC_WORK):
            planner.meter.spend(60)
            steps = [step for step in _applied(planner, title, values, goal) if step.judgement not in seen]
        if steps:
            seen.update(step.judgement for step in steps)
            yield steps


def by_a_classic(planner: Planner, kind: str, goal: Poly) -> Step | None:
    for steps in _theorems(planner, goal):
        with planner.meter.attempt(limits.CLASSIC_WORK):
            if step := _from_one(planner, kind, goal, steps):
                planner.used_a_classic = True
                return step
    return None


def by_classics_together(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if not (steps := [step for steps in _theorems(planner, goal) for step in steps]):
        return None
    others = planner.holding([*planner.theorems, *steps], by_a_classic, by_classics_together)
    return planner.by_tactics(kind, goal, 1, steps) or others.by_methods(kind, goal)
