"""Laws and lemmas, applied in rounds to what is in play, since each may bring new letters."""

from functools import cache
from itertools import product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import vec
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.congruence import equal_arguments, words_in_play
from proofs_checks.prover.tactics.entrywise import column_laws, letter_laws
from proofs_checks.prover.tactics.kronecker import kronecker_laws
from proofs_checks.prover.triggers import all_triggers, fire
from theory.language import ONE


def _hidden_products(context: Context) -> list[tuple[str, bool]]:
    """Each written Kronecker product times each written `vec`, since an inverse may stand between them."""
    if not context.topics >= {"pinv", "kron", "vec"}:
        return []
    atoms = context.algebra.atoms
    letters = [x for x in sorted(all_letters(context.written)) if atoms[x].kind in ("kron", "vec")]
    pairs = product(letters[: limits.MOST_PAIRED_LETTERS], repeat=2)
    return [(x + y, False) for x, y in pairs if atoms[y].kind == "vec" and atoms[x].cols is atoms[y].rows]


def laws_in_play(context: Context, goal: Poly, level: int) -> None:
    """The triggers of level 0, and the laws that replace a letter or need a diagonal factor."""
    triggers = [each for each in all_triggers() if not (each.level or each.met or each.goal)]
    start = context.version
    for _ in range(limits.LAW_ROUNDS[level]):
        version, words = (
            context.version,
            cache(lambda: [*_hidden_products(context), *words_in_play(context, goal)]),
        )
        kronecker_laws(context)
        letter_laws(context)
        fire(context, triggers, 0, words)
        if context.topics & {"hadamard", "diagvec"}:
            for word, _ in words():
                column_laws(context, word, 0 if "subscript" in context.topics else level)
        if context.version != start:
            equal_arguments(context, goal, level)
        if context.version == version or len(context.met) > limits.MOST_LETTERS or not context.normal(goal):
            return


def lemmas_in_play(context: Context, goal: Poly, level: int) -> None:
    """The triggers of the higher levels, and those whose hypotheses failed when their letters were met."""
    triggers = [each for each in all_triggers() if each.met or 0 < each.level <= level]
    for _ in range(limits.LEMMA_ROUNDS):
        letters = len(context.met)
        fire(context, (each for each in triggers if not each.patient), level)
        if len(context.met) == letters:
            break
    fire(context, (each for each in triggers if each.patient), level)


def by_vec(context: Context, goal: Poly, level: int) -> Step | None:
    if ONE in (goal.rows, goal.cols):
        return None
    context.meet(vec(goal))
    laws_in_play(context, vec(goal), level)
    return next(iter(context.use("vec_is_injective", A=goal)), None)
