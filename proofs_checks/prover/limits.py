"""Every cap on the search for a proof."""

from proofs_checks.algebra.budget import Budget

FULL = Budget(3, 1_000_000)
LIGHT = Budget(1, 80_000)
