"""Exact instances: evaluation, the one generator, and the search for the smallest counterexample."""

from proofs_checks.exact.choices import Choices, Seeded
from proofs_checks.exact.conditions import holds
from proofs_checks.exact.evaluation import evaluate
from proofs_checks.exact.generator import Generator, draw
from proofs_checks.exact.instance import Instance, Undecided, Undefined
from proofs_checks.exact.search import Finding, Search

__all__ = [
    "Choices",
    "Finding",
    "Generator",
    "Instance",
    "Search",
    "Seeded",
    "Undecided",
    "Undefined",
    "draw",
    "evaluate",
    "holds",
]
