"""Least squares, the mixed BLUE and principal component regression."""

from numeric.regression.averages import weighted_average, woodbury_inverse
from numeric.regression.fit import Fit
from numeric.regression.linear import gls, ols
from numeric.regression.mixed import MixedFit, mixed_blue
from numeric.regression.principal import PCFit, PCPath, TiedEigenvaluesWarning, pcr
from numeric.regression.qr import RankDeficient
from numeric.regression.risk import PCMoments, PCRisk, pc_moments, pc_risk

__all__ = [
    "Fit",
    "MixedFit",
    "PCFit",
    "PCMoments",
    "PCPath",
    "PCRisk",
    "RankDeficient",
    "TiedEigenvaluesWarning",
    "gls",
    "mixed_blue",
    "ols",
    "pc_moments",
    "pc_risk",
    "pcr",
    "weighted_average",
    "woodbury_inverse",
]
