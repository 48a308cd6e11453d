"""The lectures' property tests: each function of `numeric` against its formula, and each domination claim.

Listing them imports neither NumPy nor SymPy.

`PROPERTIES` holds them, each with a `name` and a `run()`. The runs are seeded and write no file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class LectureProperty:
    """`name` is also that of its test, a function in the module `home`."""

    name: str
    home: str

    def run(self) -> str:
        """A short account of what was tried. Raises AssertionError, with the input, on a failure."""
        test: Callable[[], str] = getattr(import_module(f"{__package__}.{self.home}"), self.name)
        return test()


_ESTIMATORS = (
    "ols",
    "weighted_ols",
    "pcr",
    "pc_moments",
    "weighted_average",
    "woodbury_inverse",
    "gls",
    "mixed_blue",
    "ridge_path",
    "linear_calibration",
    "penalised_calibration",
    "partly_penalised_calibration",
)
_DOMINATIONS = ("pc_domination", "mixed_domination", "loss_grows_with_constraints")

PROPERTIES = (
    *(LectureProperty(name, "estimators") for name in _ESTIMATORS),
    *(LectureProperty(name, "dominations") for name in _DOMINATIONS),
    LectureProperty("pc_f_test", "significance"),
)
