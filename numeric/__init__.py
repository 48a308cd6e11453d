"""Estimators and survey calibration on NumPy and SciPy.

Each name is imported when it is first used, so `import numeric` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numeric.regression import gls as gls
    from numeric.regression import mixed_blue as mixed_blue
    from numeric.regression import ols as ols
    from numeric.regression import pc_moments as pc_moments
    from numeric.regression import pc_risk as pc_risk
    from numeric.regression import pcr as pcr
    from numeric.regression import weighted_average as weighted_average
    from numeric.regression import woodbury_inverse as woodbury_inverse
    from numeric.selection import Selector as Selector
    from numeric.selection import lasso_path as lasso_path
    from numeric.selection import ridge_path as ridge_path
    from numeric.selection import select_subsets as select_subsets
    from numeric.survey import Block as Block
    from numeric.survey import Design as Design
    from numeric.survey import Infeasible as Infeasible

_HOMES = {
    "gls": "numeric.regression",
    "mixed_blue": "numeric.regression",
    "ols": "numeric.regression",
    "pc_moments": "numeric.regression",
    "pc_risk": "numeric.regression",
    "pcr": "numeric.regression",
    "weighted_average": "numeric.regression",
    "woodbury_inverse": "numeric.regression",
    "Selector": "numeric.selection",
    "lasso_path": "numeric.selection",
    "ridge_path": "numeric.selection",
    "select_subsets": "numeric.selection",
    "Block": "numeric.survey",
    "Design": "numeric.survey",
    "Infeasible": "numeric.survey",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'numeric' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
