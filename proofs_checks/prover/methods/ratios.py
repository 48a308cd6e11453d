"""A scalar goal as a rational function of the traces and forms that are left in its normal form."""

from proofs_checks.algebra.completion import RuleSystem
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.positivity import by_positivity, note_nonzero, scalar_letters


def by_rational_function(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if not goal.is_scalar:
        return None
    logic, algebra, plain = planner.logic, planner.algebra, planner.plain
    facts = [fact for fact in planner.facts if fact.poly.is_scalar]
    rules, context = RuleSystem(logic, planner.meter), planner.focused(goal)
    for letter in sorted(scalar_letters(goal).union(*(scalar_letters(fact.poly) for fact in facts))):
        function, args, _, _ = algebra.atoms[letter]
        if function == "tr":
            context.meet(algebra.word(letter))
            context.system.complete(0)
            rules.add(context.system.to_normal(algebra.word(letter))[1])
        elif function == "pinv" and (nonzero := plain.at_hand(INVERTIBLE, base := args[0])):
            if kind != ZERO and not sole_letter(base) and letter in scalar_letters(goal):
                facts += filter(None, [planner.show(SEMIDEFINITE, base) or planner.show(SEMIDEFINITE, -base)])
            rest, change = rules.to_normal(base)
            if rest != base and letter not in scalar_letters(pinv(rest)):
                note_nonzero(plain, rules.reduced(nonzero))
                rules.eliminate(letter, logic.substituted("pinv", base, change))
    for fact in facts:
        if strict := plain.at_hand(INVERTIBLE, fact.poly):
            note_nonzero(plain, rules.reduced(strict))
    rest, change = rules.to_normal(goal)
    step = by_positivity(plain, kind, rest, list(map(rules.reduced, facts)))
    return step and logic.changed(step, change)
