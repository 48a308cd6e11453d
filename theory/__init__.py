"""What is claimed: the claim language, and the lectures' derivations. No verdicts."""

from theory.model import Formula, Model, load, parse

__all__ = ["Formula", "Model", "load", "parse"]
