"""Budgets count work, never seconds, so that a verdict does not depend on the machine."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from proofs_checks.kernel import Rejected

BACKSTOP = 60.0  # CPU seconds, against runaway input; the largest budget of work takes one or two


class Exhausted(Exception):
    """The work allowed for an attempt has been spent."""


class TimedOut(Exception):
    """The backstop on time has struck."""


class Budget(NamedTuple):
    """The highest level of tactics, the work for a whole claim, and a backstop in CPU seconds."""

    top: int
    work: int
    seconds: float = BACKSTOP


# Called with an amount of work, each time that the prover's own has doubled, so that a search for a
# counterexample can keep pace with it. It raises to stop a search for a proof that cannot succeed.
Doubt = Callable[[float], None]
FIRST_DOUBT = 30_000


class SearchMeter:
    """One unit is about one operation on a term of a polynomial."""

    def __init__(self, budget: Budget, doubt: Doubt | None = None) -> None:
        self.spent, self.limit = 0, budget.work
        self.deadline = time.process_time() + budget.seconds
        self._doubt, self._next_doubt, self._next_look = doubt, FIRST_DOUBT, 0

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self._next_look:
            self._look_up()
        if self.spent > self.limit:
            raise Exhausted

    def _look_up(self) -> None:
        self._next_look = self.spent + 2000
        if self._doubt and self.spent > self._next_doubt:
            self._doubt(self._next_doubt / 3)
            self._next_doubt *= 2
        if time.process_time() > self.deadline:
            raise TimedOut

    @contextmanager
    def attempt(self, work: int) -> Iterator[None]:
        """Abandons the block when it has spent this much, or when the kernel refuses one of its steps."""
        self._look_up()
        outer = self.limit
        self.limit = min(outer, self.spent + work)
        try:
            yield
        except (Exhausted, Rejected):
            if self.spent > outer:
                raise Exhausted from None
        finally:
            self.limit = outer
