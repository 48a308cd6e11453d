"""Exact instances: evaluation, the one generator, and the search for the smallest counterexample."""

from proofs_checks.exact.choices import Choices, Seeded
from proofs_checks.exact.evaluation import Point, evaluate
from proofs_checks.exact.generator import Generator, draw
from proofs_checks.exact.instance import Instance, Undecided, Undefined
from proofs_checks.exact.pool import Pool
from proofs_checks.exact.refutation import completed, first_false
from proofs_checks.exact.screening import Screen, Sifted
from proofs_checks.exact.search import Finding, Search
from proofs_checks.exact.stating import holds, truth

__all__ = [
    "Choices",
    "Finding",
    "Generator",
    "Instance",
    "Point",
    "Pool",
    "Screen",
    "Search",
    "Seeded",
    "Sifted",
    "Undecided",
    "Undefined",
    "completed",
    "draw",
    "evaluate",
    "first_false",
    "holds",
    "truth",
]
