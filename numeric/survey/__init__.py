"""Survey designs, calibration weights and their standard errors."""

from numeric.survey.columns import Columns
from numeric.survey.design import Calibrated, Design
from numeric.survey.diagnostics import Diagnostics
from numeric.survey.estimates import Estimate
from numeric.survey.infeasible import Infeasible
from numeric.survey.problem import Block

__all__ = ["Block", "Calibrated", "Columns", "Design", "Diagnostics", "Estimate", "Infeasible"]
