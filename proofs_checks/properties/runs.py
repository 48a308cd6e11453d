"""Hypothesis runs that are the same every time and leave no file behind, for `loewner check`."""

from collections.abc import Callable
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from proofs_checks.exact import Choices
from proofs_checks.exact.enclosures import precisely
from proofs_checks.properties.strategies import Drawn, driving

T = TypeVar("T")


class _Flipped(Drawn):
    """Hypothesis makes the first choices, which are the style and the sizes, and a seed for the entries.

    It makes them by coin flips. To draw an integer it would mix in constants from the modules that happen to
    be loaded, and cache those in the working directory.
    """

    recorded = 4

    def below(self, count: int) -> int:
        flips = [self.draw(st.booleans()) for _ in range(count.bit_length() + 1)]
        return sum(flip << place for place, flip in enumerate(reversed(flips))) * count >> len(flips)


def for_all(make: Callable[[Choices], T | None], test: Callable[[T], None], cases: int) -> None:
    """Runs the test on so many of the values that `make` builds, and raises its first failure."""

    @seed(0)
    @settings(
        settings.get_profile("default"),
        max_examples=cases,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @given(driving(make, _Flipped))
    def run(value: T) -> None:
        with precisely():
            test(value)

    run()
