"""Exact instances: evaluation, the one generator, and the search for the smallest counterexample."""

from proofs_checks.instances.choices import Choices, Seeded
from proofs_checks.instances.conditions import holds
from proofs_checks.instances.evaluation import evaluate
from proofs_checks.instances.generator import Generator, draw
from proofs_checks.instances.instance import Instance, Undecided, Undefined
from proofs_checks.instances.search import Finding, Search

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
