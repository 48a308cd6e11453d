"""Searches for certificates. It may be wrong without harm, because the kernel replays whatever it finds."""

from proofs_checks.algebra.budget import Budget, Doubt, TimedOut
from proofs_checks.prover.limits import FULL, LIGHT
from proofs_checks.prover.link import Stuck
from proofs_checks.prover.precedents import Lemma, Precedents
from proofs_checks.prover.proving import prove

__all__ = ["FULL", "LIGHT", "Budget", "Doubt", "Lemma", "Precedents", "Stuck", "TimedOut", "prove"]
