"""What is odd about a part of a sketch."""

from typing import NamedTuple

from proofs_checks.notes.looks.sketches import Sketch
from proofs_checks.notes.rules import Rule

PART = "<part>"


class Oddity(NamedTuple):
    """Its `message` may have `PART`, for the part as it is typed."""

    part: Sketch
    message: str
    rules: tuple[Rule, ...]
