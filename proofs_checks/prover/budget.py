"""Budgets count work, never seconds, so that a verdict does not depend on the machine."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from proofs_checks.kernel import Rejected


class Exhausted(Exception):
    """The work allowed for an attempt has been spent."""


class TimedOut(Exception):
    """The backstop on time has struck."""


class Budget(NamedTuple):
    """The highest level of tactics, the work for a whole claim, and a backstop in CPU seconds."""

    top: int
    work: int
    seconds: float = float("inf")


FULL = Budget(3, 1_000_000, 4.0)
LIGHT = Budget(1, 80_000, 4.0)


class Meter:
    """One unit is about one operation on a term of a polynomial."""

    def __init__(self, budget: Budget) -> None:
        self.spent, self.limit = 0, budget.work
        self.deadline = time.process_time() + budget.seconds
        self._next_look = 0

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self._next_look:
            self._look_at_clock()
        if self.spent > self.limit:
            raise Exhausted

    def _look_at_clock(self) -> None:
        self._next_look = self.spent + 2000
        if time.process_time() > self.deadline:
            raise TimedOut

    @contextmanager
    def attempt(self, work: int) -> Iterator[None]:
        """Abandons the block when it has spent this much, or when the kernel refuses one of its steps."""
        self._look_at_clock()
        outer = self.limit
        self.limit = min(outer, self.spent + work)
        try:
            yield
        except (Exhausted, Rejected):
            if self.spent > outer:
                raise Exhausted from None
        finally:
            self.limit = outer
