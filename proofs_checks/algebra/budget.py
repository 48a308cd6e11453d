"""Budgets count work, never seconds, so that a verdict does not depend on the machine."""

import time
from collections.abc import Callable
from typing import NamedTuple

from proofs_checks.algebra.limits import BACKSTOP, FIRST_DOUBT
from proofs_checks.kernel import Rejected

_BETWEEN_LOOKS = 2000  # the work between two looks at the clock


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


class SearchMeter:
    """One unit is about one operation on a term of a polynomial."""

    def __init__(self, budget: Budget, doubt: Doubt | None = None) -> None:
        self.spent, self.limit = 0, budget.work
        self.deadline = time.process_time() + budget.seconds
        self._doubt, self._next_doubt, self._next_look = doubt, FIRST_DOUBT, 0
        self._outer_limits: list[int] = []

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
        self._next_look = self.spent + _BETWEEN_LOOKS
        if self._doubt and self.spent > self._next_doubt:
            self._doubt(self._next_doubt / 3)
            self._next_doubt *= 2
        if time.process_time() > self.deadline:
            raise TimedOut

    def attempt(self, work: float) -> "SearchMeter":
        """A `with` block that is abandoned when it has spent this much, or the kernel refuses a step."""
        self._outer_limits.append(self.limit)
        self.limit = min(self.limit, self.spent + int(work))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self.limit = self._outer_limits.pop()
        if not isinstance(error, Exhausted | Rejected):
            return False
        if self.spent > self.limit:
            raise Exhausted from None
        return True
