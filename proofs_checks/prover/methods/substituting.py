"""Values for scalar letters, put in under reciprocals too."""

from collections.abc import Callable, Iterable

from proofs_checks.algebra.completion import RuleSystem
from proofs_checks.algebra.steps import Step
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rational_signs import note_nonzero, scalar_letters
from proofs_checks.prover.tactics.eigenvalues import eigenvalues_in


def scalar_rules(planner: Planner, polys: Iterable[Poly], value: Callable[[str], Step | None]) -> RuleSystem:
    """`value` gives the equation that replaces a letter, if there is one."""
    rules = RuleSystem(planner.logic, planner.meter)
    for letter in sorted(set().union(*map(scalar_letters, polys))):
        kind, args, _, _ = planner.algebra.atoms[letter]
        if kind != "pinv":
            if (equation := value(letter)) and equation.poly:
                rules.eliminate(letter, equation)
        elif nonzero := planner.plain.at_hand(INVERTIBLE, args[0]):
            rest, change = rules.to_normal(args[0])
            if letter not in scalar_letters(pinv(rest)):
                planner.keep(reduced := rules.reduced(nonzero))
                note_nonzero(planner.plain, reduced)
                rules.eliminate(letter, planner.logic.substituted("pinv", args[0], change))
    return rules


def with_normal_traces(planner: Planner, polys: list[Poly]) -> RuleSystem:
    """Each trace on its own is put in normal form, so that no reciprocal beside it is multiplied in."""
    algebra, context = planner.algebra, planner.focused(polys[0])

    def normal(letter: str) -> Step | None:
        if algebra.atoms[letter].kind != "tr" or letter in eigenvalues_in(*polys):
            return None
        context.meet(algebra.word(letter))
        context.system.complete(0)
        return context.system.to_normal(algebra.word(letter))[1]

    return scalar_rules(planner, polys, normal)
