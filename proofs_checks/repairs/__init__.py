"""The true statements that are nearest to a false one: likely edits, and forgotten hypotheses."""

from proofs_checks.repairs.search import Mended, repaired, repairs

__all__ = ["Mended", "repaired", "repairs"]
