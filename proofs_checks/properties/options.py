"""What the caller may ask of the cases and of the tolerance. `assert_implements` explains each option."""

from collections.abc import Mapping
from dataclasses import dataclass

from proofs_checks.properties.precision import DOUBLE, Precision

MOST_EXACT = 32  # a larger size that is fixed leaves only cases in floating point


@dataclass(frozen=True)
class Options:
    cases: int | None = None
    seed: int = 0
    sizes: Mapping[str, int] | None = None
    largest: int | None = None
    hard: bool = False
    precision: Precision = DOUBLE
    rtol: float = 0.0
    units: bool = True

    def __post_init__(self) -> None:
        if self.cases is not None and self.cases < 1:
            raise ValueError(f"cases must be at least 1, not {self.cases}")
        if not 0 <= self.rtol <= 0.01:
            raise ValueError(f"rtol must lie between 0 and 0.01, not {self.rtol}")

    @property
    def is_only_large(self) -> bool:
        return any(size > MOST_EXACT for size in (self.sizes or {}).values())

    @property
    def useless(self) -> float:
        """A case that allows this share of its answer tests nothing."""
        return float(max(self.precision.useless, 2 * self.rtol**0.5))
