"""Each function of `numeric` against the very formula that its lecture proves things about."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import numeric
from numeric.regression import TiedEigenvaluesWarning
from proofs_checks.exact import Seeded
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.calling import Formulas
from proofs_checks.properties.comparison import Comparison
from proofs_checks.properties.options import Options
from proofs_checks.properties.trials import reporting, try_cases
from theory.lectures import lecture


def _agrees(function: Callable[..., Any], formulas: Formulas, cases: int = 40, largest: int = 5) -> str:
    harness = Comparison(function, formulas, Options(cases, largest=largest))
    with reporting(harness):
        agreement = try_cases(harness, Seeded())
    passed, drawn = agreement.cases, agreement.cases + agreement.set_aside
    if 2 * passed < drawn:
        raise AssertionError(f"only {passed} of {drawn} cases were well enough conditioned to judge by")
    return f"{passed} cases agree with {', '.join(map(str, harness.formulas))}"


def ols() -> str:
    def ols(X: Array, y: Array) -> Any:
        return numeric.ols(X, y)

    model = lecture("least_squares")
    return _agrees(ols, {"coef": model["ols"], "sigma2": model["sigma2"], "cov": model["ols_cov"]})


def weighted_ols() -> str:
    def ols(X: Array, y: Array, D: Array) -> Any:
        return numeric.ols(X, y, weights=np.diag(D))

    model = lecture("least_squares")
    return _agrees(ols, {"coef": model["wls"], "sigma2": model["wls_sigma2"], "cov": model["wls_cov"]})


def pcr() -> str:
    def pcr(X: Array, Y: Array, q: int) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TiedEigenvaluesWarning)  # of another q: this one splits no tie
            return numeric.pcr(X, Y).coefs[q - 1]

    return _agrees(pcr, lecture("principal_components")["bq"], cases=25, largest=3)


def pc_moments() -> str:
    def pc_moments(X: Array, q: int, beta: Array, sigma: float) -> Any:
        return numeric.pc_moments(X, q, beta, sigma)

    model = lecture("principal_components")
    formulas = {name: model[f"pc_{name}"] for name in ("mean", "cov", "msem", "mse")}
    return _agrees(pc_moments, formulas, cases=25, largest=3)


def weighted_average() -> str:
    def weighted_average(W1: Array, W2: Array, V1: Array, V2: Array) -> Any:
        return numeric.weighted_average([W1, W2], [V1, V2])

    return _agrees(weighted_average, lecture("matrix_identities")["average"])


def woodbury_inverse() -> str:
    def woodbury_inverse(W1: Array, W2: Array) -> Any:
        return numeric.woodbury_inverse(np.linalg.inv(W1), np.linalg.inv(W2))

    return _agrees(woodbury_inverse, lecture("matrix_identities")["woodbury"])


def gls() -> str:
    def gls(X: Array, y: Array, S: Array, sigma: float) -> Any:
        fit = numeric.gls(X, y, S)
        return fit.coef, sigma**2 * fit.cov_unscaled

    model = lecture("mixed_blue")
    return _agrees(gls, (model["gls"], model["gls_cov"]))


def mixed_blue() -> str:
    def mixed_blue(X1: Array, Y1: Array, S1: Array, X2: Array, Y2: Array, S2: Array, sigma: float) -> Any:
        fit = numeric.mixed_blue([(X1, Y1, S1), (X2, Y2, S2)])
        return fit.coef, sigma**2 * fit.cov_unscaled, fit.weights[0]

    model = lecture("mixed_blue")
    return _agrees(mixed_blue, (model["bm"], model["mixed_cov"], model.formula("W^-1 W1")))


def ridge_path() -> str:
    def ridge_path(X: Array, y: Array, D: Array, a: float) -> Any:
        # The lecture has no intercept. Each row and its mirror image, about any centre and at half the
        # weight, have the lecture's slopes, and the fitted plane passes through that centre.
        path = numeric.ridge_path(
            np.vstack([X, -X]) + X.sum(axis=0),
            np.concatenate([y, -y]) + y.sum(),
            weights=np.tile(np.diag(D), 2) / 2,
            lambdas=[1 / (2 * a)],
            standardize=False,
        )
        return path.coefs[0], path.intercepts[0]

    model = lecture("calibration")
    return _agrees(ridge_path, (model["ridge"], model.formula("ones(n)' (y - X ridge)")))


def linear_calibration() -> str:
    def calibrate(X: Array, w0: Array, tx: Array) -> Any:
        return numeric.Design(w0).calibrate(X, tx).weights

    return _agrees(calibrate, lecture("calibration")["calibrated_weights"])


def penalised_calibration() -> str:
    def calibrate(X: Array, w0: Array, tx: Array, a: float) -> Any:
        return numeric.Design(w0).calibrate(soft=[numeric.Block(X, tx, a=a)]).weights

    return _agrees(calibrate, lecture("calibration")["penalised_weights"])


def partly_penalised_calibration() -> str:
    def calibrate(X0: Array, X1: Array, w0: Array, t0: Array, t1: Array, a: float) -> Any:
        return numeric.Design(w0).calibrate(X0, t0, soft=[numeric.Block(X1, t1, a=a)]).weights

    return _agrees(calibrate, lecture("calibration")["partly_penalised_weights"])
