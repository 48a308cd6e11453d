"""Signs, denominators and whole numbers."""

from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.algebra.words import UNKNOWNS, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.case_splits import from_absurdity
from proofs_checks.prover.tactics.loewner_order import semidefinite_inverses
from theory.language import Size


def meet_size(context: Context, letter: str) -> None:
    logic, algebra = context.logic, context.algebra
    n, size = algebra.word(letter), Size.of(algebra.atoms[letter].args[0])
    above = logic.apply("dimension", size)
    context.learn(above, logic.add([above, logic.identity(n.rows)]))
    context.known[Judgement(INVERTIBLE, n)] = Step(INVERTIBLE, n, lambda: _size_is_nonzero(logic, above, n))
    for other in sorted(logic.setting.claim.dimensions):
        if not other.surely_positive and size.names & other.names and context.first("dimension", other):
            context.learn(logic.apply("dimension", other))


def _size_is_nonzero(logic: Logic, above: Step, n: Poly) -> Step:
    zero = logic.apply("suppose", ZERO, n)
    below = logic.add([above, logic.scaled(zero, -1)])
    [absurd] = logic.law("order_is_antisymmetric", logic.identity(n.rows), below, A=logic.one)
    first = from_absurdity(logic, absurd, INVERTIBLE, n)
    return logic.apply("cases", n, 0, first, logic.apply("suppose", INVERTIBLE, n))


def whole_numbers(context: Context, goal: Poly, level: int) -> None:
    """A strict inequality between sizes and ranks holds with 1 to spare."""
    for fact in list(context.facts):
        nonzero = context.at_hand(INVERTIBLE, fact.poly)
        if nonzero and fact.poly.is_scalar and context.first("whole", fact):
            with context.meter.attempt(limits.LETTER_WORK):
                context.learn(context.logic.apply("whole", fact, nonzero))


def _denominator(context: Context, poly: Poly) -> Step | None:
    """That the last denominator of the polynomial, or its square, is nonnegative; it is also nonzero."""
    atoms = context.algebra.atoms
    for letter in sorted({x for s, _ in poly.terms for x in s if atoms[x].kind == "pinv"}, reverse=True):
        s = atoms[letter].args[0]
        if context.at_hand(INVERTIBLE, s) and not sole_letter(s):
            sign = context.at_hand(SEMIDEFINITE, s) or context.at_hand(SEMIDEFINITE, -s)
            return sign or context.logic.apply("sandwich", context.logic.identity(s.rows), s)
    return None


def signs(context: Context, goal: Poly, level: int) -> None:
    """The signs of inverses and eigenvalues, and the facts with their denominators cleared."""
    semidefinite_inverses(context, context.met, level)
    scalars = [s for _, (s,) in context.atoms("pinv") if s.is_scalar] + [s for s, _ in context.atoms("lmax")]
    scalars += [s for s, _ in context.atoms(*UNKNOWNS) if s.is_scalar]
    for s in scalars:
        known = context.at_hand(SEMIDEFINITE, s) or context.at_hand(SEMIDEFINITE, -s)
        if context.untried(level, "sign", s) and not any(fact is known for fact in context.facts):
            with context.meter.attempt(limits.GUESS_WORK[level]):
                context.learn(context.semidefinite(s, level - 1) or context.semidefinite(-s, level - 1))
    for fact in list(context.facts):
        if len(fact.poly.terms) > 1 and context.first("cleared", fact):
            cleared = fact
            for _ in range(limits.DEEPEST_CLEARING):
                if factor := _denominator(context, cleared.poly):
                    cleared = context.system.reduced(context.logic.apply("scale", factor, cleared))
            context.learn(cleared)
