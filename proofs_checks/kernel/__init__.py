"""The only code that can say "proved": exact arithmetic, no search, no floats and no solver."""

from proofs_checks.kernel.algebra import Rejected, TooLarge
from proofs_checks.kernel.lemmas import library
from proofs_checks.kernel.replay import Acceptance, verify

__all__ = ["Acceptance", "Rejected", "TooLarge", "library", "verify"]
