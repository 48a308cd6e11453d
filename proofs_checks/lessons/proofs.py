"""Proofs to read."""

from proofs_checks.lessons.parts import Derivation, Proof
from proofs_checks.results import Result


def proof(result: Result) -> Proof | None:
    """The proof of a proved or conditional claim."""
    statement = result.claim.statement
    if statement is None or result.certificate is None or not any(x.reason for x in statement.facts):
        return None
    return Proof((Derivation((), (), statement),), authored=True)
