"""Where the generator takes its choices from."""

from collections.abc import Sequence
from random import Random
from typing import Protocol, TypeVar

T = TypeVar("T")


class Choices(Protocol):
    def choose(self, count: int, /) -> int:
        """One of 0, ..., count - 1, for a count of at least 1. The generator makes 0 the simplest."""


class Seeded:
    """Uniform choices that depend on the seed alone."""

    def __init__(self, seed: int | str = 0) -> None:
        self._uniform = Random(seed).random  # the one method whose sequence Python keeps between versions

    def choose(self, count: int, /) -> int:
        return int(self._uniform() * count)


def pick(choices: Choices, options: Sequence[T]) -> T:
    return options[choices.choose(len(options))]


def chance(choices: Choices, times: int, out_of: int) -> bool:
    """True `times` in `out_of`, and False for the simplest choice."""
    return choices.choose(out_of) >= out_of - times


def shuffled(choices: Choices, items: Sequence[T]) -> list[T]:
    rest = list(items)
    return [rest.pop(choices.choose(len(rest))) for _ in items]
