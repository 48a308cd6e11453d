"""Survey designs, calibration weights and their standard errors."""

from numeric.survey.columns import Columns
from numeric.survey.design import Calibrated, Design
from numeric.survey.diagnostics import Diagnostics
from numeric.survey.infeasible import Infeasible
from numeric.survey.intervals import Estimate
from numeric.survey.labels import cross
from numeric.survey.statement import Block

__all__ = ["Block", "Calibrated", "Columns", "Design", "Diagnostics", "Estimate", "Infeasible", "cross"]
