"""Choosing variables with design weights: ridge, the lasso and subset search, with forced-in columns."""

from numeric.selection.lasso import lasso_path
from numeric.selection.paths import Path
from numeric.selection.ridge import ridge_path
from numeric.selection.selector import Selected, Selector
from numeric.selection.subsets import Subset, Subsets, select_subsets

__all__ = ["Path", "Selected", "Selector", "Subset", "Subsets", "lasso_path", "ridge_path", "select_subsets"]
