"""Generalised inverses."""

from proofs_checks.prover.context import Context


def meet_ginv(context: Context, letter: str) -> None:
    context.learn(context.logic.apply("generalised_inverse", *context.algebra.atoms[letter].args))
