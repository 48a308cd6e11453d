"""What is looked at, and what is odd about a part of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from proofs_checks.notes.looks.products import Sum, expanded
from proofs_checks.notes.looks.sketches import Sketch
from proofs_checks.notes.rules import Rule

PART = "<part>"


@dataclass
class Equation:
    """Sides that are all equal, or nearly. The `topic` is the words around them, in lower case."""

    sides: list[Sketch]
    signs: list[str]
    topic: str

    @cached_property
    def totals(self) -> list[Sum]:
        return list(map(expanded, self.sides))


class Oddity(NamedTuple):
    """Its `message` may have `PART`, for the part as it is typed."""

    part: Sketch
    message: str
    rules: tuple[Rule, ...]


Oddities = Iterator[tuple[int, Oddity]]  # each with the place of its side
