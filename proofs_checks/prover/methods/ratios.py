"""A scalar goal as a rational function of the traces and forms that are left in its normal form."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rational_signs import by_rational_sign, note_nonzero, scalar_letters
from proofs_checks.prover.methods.substituting import with_normal_traces


def by_rational_function(planner: Planner, kind: str, goal: Poly) -> Step | None:
    if not goal.is_scalar:
        return None
    algebra, plain = planner.algebra, planner.plain
    facts = [fact for fact in planner.facts if fact.poly.is_scalar]
    for function, args, _, _ in map(algebra.atoms.__getitem__, sorted(scalar_letters(goal))):
        if kind != ZERO and function == "pinv" and not sole_letter(base := args[0]):
            facts += filter(None, [planner.show(SEMIDEFINITE, base) or planner.show(SEMIDEFINITE, -base)])
    rules = with_normal_traces(planner, [goal, *(fact.poly for fact in facts)])
    for fact in facts:
        if strict := plain.at_hand(INVERTIBLE, fact.poly):
            note_nonzero(plain, rules.reduced(strict))
    rest, change = rules.to_normal(goal)
    step = by_rational_sign(plain, kind, rest, list(map(rules.reduced, facts)))
    return step and planner.logic.changed(step, change)
