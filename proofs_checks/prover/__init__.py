"""Searches for certificates. It may be wrong without harm, because the kernel replays whatever it finds."""

from proofs_checks.prover.lemmas import Lemma, as_lemma
from proofs_checks.prover.link import Stuck
from proofs_checks.prover.search import prove

__all__ = ["Lemma", "Stuck", "as_lemma", "prove"]
