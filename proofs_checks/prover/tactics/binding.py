"""What the tactics for quantifiers share: statements, fresh letters, and contexts that hold them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_atom
from proofs_checks.exact.opening import parts
from proofs_checks.kernel.algebra import Poly, Rejected
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.indices import apart
from proofs_checks.kernel.quantifiers import atom_of, bound_letters, said_at, statement
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.oracle import Oracle
from theory.language import Link

TOPICS = frozenset({"all", "some"})
Attack = Callable[[Context, Judgement, int], Step | None]  # up to a level


def quantifier_of(judgement: Judgement) -> str:
    """Nothing, unless it says that a statement holds."""
    return next((word for word in TOPICS if judgement.kind == ZERO and sole_atom(judgement.poly, word)), "")


def opened(letter: Poly, quantifier: str, values: Sequence[Poly]) -> tuple[list[Judgement], list[Judgement]]:
    ifs, thens = said_at(letter, quantifier, values)
    return [Judgement(*said) for said in ifs], [Judgement(*said) for said in thens]


def fresh_letters(context: Context, letter: Poly, quantifier: str, *others: Poly) -> list[Poly]:
    return apart(bound_letters(letter, quantifier), [letter, *others, *context.supposed])


def numbers_of(free: Sequence[Poly]) -> list[int]:
    return [atom_of(x, "generic", "index").args[0] for x in free]


def everywhere(
    context: Context, free: Sequence[Poly], ifs: Sequence[Judgement], steps: Sequence[Step]
) -> Step:
    """What has been shown at generic letters, under these suppositions, as a `for all`."""
    letter = statement("all", free, ifs, [step.judgement for step in steps])
    return context.logic.apply("generalise", letter, numbers_of(free), list(steps))


def at_values(context: Context, every: Step, values: Sequence[Poly], level: int = 0) -> list[Step]:
    """The thens of a `for all` at these values, or none if its ifs cannot be shown there."""
    with context.meter.attempt(limits.PRECEDENT_WORK):
        context.meter.spend(100)
        (ifs, thens), premises = opened(every.poly, "all", values), []
        for need in ifs:
            step = context.prove(*need) or (level and context.likely(*need, level))
            if not step:
                return []
            premises.append(step)
        return [
            Step(*then, ("at_values", (every, list(values), premises, k))) for k, then in enumerate(thens)
        ]
    return []


def rename(context: Context, bound: Sequence[Poly], values: Sequence[Poly]) -> None:
    """What the author wrote of some bound names now suggests what to try at these values."""
    atoms = (sole_atom(x, "generic") for x in bound)
    context.written = context.written.at(
        {a.args[1]: value for a, value in zip(atoms, values, strict=True) if a}
    )


def under(context: Context, free: Sequence[Poly], ifs: Sequence[Judgement]) -> Context:
    """A fork in which some things are supposed of generic letters."""
    inner = context.fork()
    inner.reopen()
    inner.retry()
    inner.supposed = (*context.supposed, *free, *(one.poly for one in ifs))
    rename(inner, free, free)
    steps = [context.logic.apply("suppose", *one) for one in ifs]
    inner.known.update((step.judgement, step) for step in steps)
    inner.oracle = _oracle(inner, ifs)
    for step in steps:
        with context.meter.attempt(limits.FACT_WORK):
            inner.assume(step)
    return inner


def _oracle(inner: Context, ifs: Sequence[Judgement]) -> Oracle:
    """Premises that the claim itself writes have instances of their own. Others only sift the old ones."""
    claim, link = inner.logic.setting.claim, inner.logic.setting.link
    oracle, rest = inner.oracle, ifs
    if ifs:
        for part in parts(claim.scope, link):
            with suppress(Rejected):
                added = part.premises[len(link.premises) :]
                said = [one for fact in added for one in inner.written.translator.judgements(fact)]
                if any(one in ifs for one in said) and all(inner.at_hand(*one) for one in said):
                    oracle = Oracle.of(claim, Link(part.premises, part.conclusions), inner.meter)
                    rest = [one for one in ifs if one not in said]
                    break
    for one in rest:
        oracle = oracle.where(one)
    return oracle


def shown_in_turn(
    context: Context, goals: Sequence[Judgement], attack: Attack, top: int
) -> list[Step] | None:
    """Each goal helps those after it."""
    steps = []
    for goal in goals:
        if not (step := context.at_hand(*goal) or attack(context, goal, top)):
            return None
        steps.append(step)
        if goal is not goals[-1]:
            with context.meter.attempt(limits.FACT_WORK):
                context.theorems.append(step)
                if step.kind != ZERO or context.normal(step.poly):
                    context.learn(step)
    return steps


def undoing(context: Context, L: Poly) -> Poly:
    """A simple G with L G L = L: plus or minus I for an idempotent, or else the Moore-Penrose inverse."""
    if L.is_square and not context.at_hand(INVERTIBLE, L):
        for sign in (1, -1):
            if context.equal(L * L - L.scaled(sign)):
                return context.algebra.identity(L.rows).scaled(sign)
    return -pinv(-L) if all(c < 0 for c in L.terms.values()) else pinv(L)
