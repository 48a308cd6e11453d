"""The conditions of a distribution, whose coefficients the kernel has left as names."""

from proofs_checks.algebra.completion import RuleSystem
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.context import Context


def without_names(context: Context, poly: Poly) -> tuple[Poly, Step | None]:
    """The polynomial with the normal form of what each name stands for, and that it equals that."""
    logic, atoms = context.logic, context.algebra.atoms
    names = [letter for letter in letters_of(poly) if atoms[letter].kind == "name"]
    if not names:
        return poly, None
    values = RuleSystem(logic, context.meter)
    for letter in dict.fromkeys(min(letter, context.algebra.mirror(letter)) for letter in names):
        [A] = atoms[letter].args
        context.meet(A)
        if context.first("coefficient", letter):
            context.extend(A, 0)
        _, simplified = context.system.to_normal(A)
        values.eliminate(letter, logic.changed(logic.apply("unfold", A), simplified))
    return values.to_normal(poly)


def unnamed(context: Context, given: Step) -> Step:
    """An equation, restated without names."""
    _, same = without_names(context, given.poly)
    return given if same is None else context.logic.changed(given, context.logic.scaled(same, -1))


def singular_traces(context: Context, goal: Poly, level: int) -> None:
    """V M V = 0 gives tr(V M) = 0, although a covariance V may be singular: multiply by V^+."""
    if not goal.is_scalar or not context.logic.setting.claim.scope.random:
        return
    for step, _ in context.stated:
        ends = {word[:1] + word[-1:] for _, word in step.poly.terms}
        if len(ends) == 1 and (both := ends.pop()) and both[0] == both[1]:
            V = context.algebra.word(both[0])
            if not context.at_hand(INVERTIBLE, V) and context.first("singular trace", step.poly):
                context.meet(pinv(V))
                context.learn(context.logic.traced(context.logic.times(None, step, pinv(V))))
