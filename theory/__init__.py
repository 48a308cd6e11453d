"""What is claimed: the claim language, and the lectures' derivations. No verdicts and no floats."""

from theory.model import Formula, Model, load, parse

__all__ = ["Formula", "Model", "load", "parse"]
