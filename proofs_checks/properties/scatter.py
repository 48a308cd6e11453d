"""What the function itself shows of its rounding, when it is called again at inputs that are barely moved.

A formula cannot tell how large the rounding errors are in a residual whose target is zero, or how much a
`define` lost when it was rounded. A fault of logic moves smoothly with the input, and rounding does not.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import numpy as np

from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.precision import Precision
from proofs_checks.properties.rounding_errors import RUNS, SAFETY, normal_like

Run = Callable[[dict[str, Any]], Array | None]  # a result, unless the function fails outright

_ERRATIC_TRIES = 16


class Scatter:
    def __init__(self, run: Run, inputs: dict[str, Any], result: Array, precision: Precision) -> None:
        self.run, self.inputs, self.result, self.precision = run, inputs, result, precision
        self.random = np.random.Generator(np.random.SFC64(0))

    def _moved(self, value: Any, share: float) -> Any:
        if isinstance(value, int):
            return value
        moved = value + share * np.abs(value).max() * normal_like(self.random, value)
        return moved.astype(value.dtype) if isinstance(value, np.ndarray) else float(moved)

    def _changes(self, names: Collection[str], shares: Iterable[float]) -> Iterator[float]:
        for share in shares:
            other = self.run(self.inputs | {name: self._moved(self.inputs[name], share) for name in names})
            if other is not None:
                yield float(np.abs(other - self.result).max())

    def from_rounding(self, names: Collection[str]) -> float:
        """What rounding these inputs explains. The move is long, so that the slope shows above any noise."""
        lever: float = self.precision.unit**-0.3
        changes = self._changes(names, [lever * self.precision.unit] * RUNS)
        return SAFETY * max(changes, default=0.0) / lever

    def is_noise(self, miss: float, safety: float) -> bool:
        """Whether the last bits of the inputs move the result by a `safety`th of what it misses."""
        # A short move may leave every rounding as it was, so they grow to a quarter of the digits.
        unit = self.precision.unit
        changes = self._changes(self.inputs, np.geomspace(4 * unit, unit**0.75, _ERRATIC_TRIES).tolist())
        return any(safety * change >= miss for change in changes)
