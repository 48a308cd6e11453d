"""What the usual symbols of a first course stand for, on small data, in each of their conventions."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from proofs_checks.notes.laws.standard import Value

OBSERVATIONS = 11
MARGIN = "standard error"  # the name of what a quantile multiplies
REGRESSORS = (1, 2, 4)  # one set of data for each

# A spelling, as `textbook.spelling` gives it, and the quantities that it may stand for.
_MEANINGS = {
    "[nN]": "n",
    "[xX]_[ijt]": "x",
    "[yY]_[ijt]": "y",
    "bar [xX](?:_n)?": "x_mean",
    "bar [yY](?:_n)?": "y_mean",
    "hat mu": "x_mean y_mean",
    "hat [yY]_[ijt]": "fitted",
    "(?:e|r|hat (?:e|u|epsilon))_[ijt]": "residuals",
    "sigma": "sigma",
    "mu(?:_0)?": "mu",
    "[xX]_(?:0|h|new|\\*)|[xX]\\^\\*": "new",
    "s(?:_n)?|hat sigma(?:_n)?": "x_sd x_rms x_shrunk y_sd y_rms y_shrunk s rms",
    "S(?:_n)?": "x_sd x_rms y_sd y_rms s rms x_root x_var x_ms sxx",
    "[sS]_[xX]|hat sigma_[xX]|sd\\([xX]\\)": "x_sd x_rms x_root",
    "[sS]_[yY]|hat sigma_[yY]|sd\\([yY]\\)": "y_sd y_rms y_root",
    "[sS]_e|RSE|RMSE|SER": "s rms",
    "SS?_?(?:xx|XX)|s_xx|SST?_[xX]|SSX": "sxx x_var x_ms",
    "SS?_?(?:yy|YY)|s_yy|SS_[yY]|SSY": "tss y_var y_ms",
    "SS?_?(?:xy|XY)|s_(?:xy|XY)|cov\\([xX],[yY]\\)": "sxy cov mean_product",
    "var\\([xX]\\)": "x_var x_ms",
    "var\\([yY]\\)": "y_var y_ms",
    "(?:r|hat rho)(?:_(?:xy|XY))?|corr?\\([xX],[yY]\\)": "r",
    "hat beta(?:_1)?|b(?:_1)?|hat b": "slope",
    "hat beta_0|hat alpha|b_0|hat a": "intercept",
    "h_ii?": "leverage",
    "var\\((?:hat beta|b)_1\\)": "slope_var slope_var_hat",
    "var\\((?:hat beta|b)_0\\)": "intercept_var intercept_var_hat",
    "cov\\((?:hat beta|b)_0,(?:hat beta|b)_1\\)": "both_cov",
    "s[ed]\\((?:hat beta|b)_1\\)": "slope_se slope_sd",
    "s[ed]\\((?:hat beta|b)_0\\)": "intercept_se intercept_sd",
    "s[ed]\\(bar [xX]\\)|SEM?|sigma_barx": "x_se mean_sd",
    "SE|s[ed]\\(hat p\\)|SE_hatp": "p_se p0_se",
    "SE": "welch pooled_se",
    MARGIN: "x_se mean_sd p_se p0_se welch pooled_se s x_sd x_rms slope_se slope_sd "
    "intercept_se intercept_sd fit_se fit_sd forecast_se forecast_sd next_se next_sd",
    "var\\(hat (?:[yY]|mu)(?:_0|_h|\\^\\*)\\)": "fit_var fit_var_hat",
    "RSS|SS_?(?:[Rr]es.*|[Ee]rr.*|E|R)|ESS": "rss",
    "SS_?(?:[Rr]eg.*|[Mm]od.*|M|R|E)|ESS|MSS|RegSS": "ess",
    "TSS|SS_?(?:[Tt]ot.*|T|TO)": "tss",
    "MSE|MS_(?:[Rr]es.*|E)": "mse ms",
    "MSR|MS_[Rr]eg.*": "msr mse",
    "R(?:_j)?": "multiple_r",
    "R_[aA].*|bar R": "adjusted_r",
    "VIF(?:_j)?": "vif",
    "[kpdK]": "regressors parameters",
    "F": "f",
    "[tT]": "t y_t r_t welch_t pooled_t",
    "[zZ]": "z t y_z y_t p_z p0_z welch_t",
    "hat p": "p_hat",
    "p_0": "p0",
    "n_1": "n1",
    "n_2": "n2",
    "[sS]_1": "s1",
    "[sS]_2": "s2",
    "[sS]_(?:p|pool.*)": "pooled pooled_ml",
    "bar [xXyY]_1": "mean1",
    "bar [xXyY]_2": "mean2",
    "O_[ijk]": "observed",
    "E_[ijk]": "expected",
    "chi|X": "pearson",
    "X": "pearson_square",
    "T": "t_square",
    "(?:hat )?L(?:\\(.*)?": "likelihood loglik",
    "(?:hat )?(?:ell|l)(?:_[nT])?(?:\\(.*)?|loglik": "loglik",
    "AIC": "aic aic_more aic_mean aic_turned aic_half aic_half_turned aic_rss aic_rss_mean",
    "BIC": "bic bic_more bic_mean bic_turned bic_half bic_half_turned bic_rss bic_rss_mean",
    "TP": "tp",
    "FP": "fp",
    "FN": "fn",
    "TN": "tn",
    "(?i:precision|PPV)": "precision",
    "(?i:recall|sensitivity|TPR)": "recall",
    "(?i:specificity|TNR)": "specificity",
    "(?i:accuracy)": "accuracy",
    "FPR": "fpr",
    "FNR": "fnr",
    "NPV": "npv",
    "F_1": "f1",
}
_PATTERNS = {re.compile(spelling): names.split() for spelling, names in _MEANINGS.items()}
FUNCTIONS: dict[str, Callable[[Value], Value]] = {
    **dict.fromkeys(("sigma", "sigmoid", "logistic", "expit"), lambda z: 1 / (1 + np.exp(-z))),
    "logit": lambda p: np.log(p / (1 - p)),
    "softplus": lambda z: np.log(1 + np.exp(z)),
}


@cache
def meanings(spelling: str) -> list[str]:
    return [name for pattern, names in _PATTERNS.items() if pattern.fullmatch(spelling) for name in names]


def _of_regression(k: int) -> dict[str, Value]:
    n, random = OBSERVATIONS, np.random.default_rng(k)
    design = np.column_stack([np.ones(n), random.uniform(1, 4, (n, k))])
    x, y = design[:, 1], design.sum(axis=1) + random.normal(size=n)
    hat = design @ np.linalg.pinv(design)
    fitted, sigma, mu, new = hat @ y, 1.37, 0.81, 1.9
    sxx, sxy, tss = np.sum((x - x.mean()) ** 2), np.sum((x - x.mean()) * y), np.sum((y - y.mean()) ** 2)
    rss, r = np.sum((y - fitted) ** 2), sxy / np.sqrt(sxx * tss)
    mse, at_zero, loglik = rss / (n - k - 1), 1 / n + x.mean() ** 2 / sxx, -2.3
    found = {
        "n": n, "x": x, "y": y, "x_mean": x.mean(), "y_mean": y.mean(), "sigma": sigma, "mu": mu, "new": new,
        "fitted": fitted, "residuals": y - fitted, "leverage": np.diag(hat), "regressors": k,
        "parameters": k + 1, "sxx": sxx, "sxy": sxy, "cov": sxy / (n - 1), "mean_product": sxy / n, "r": r,
        "rss": rss, "ess": tss - rss, "tss": tss, "mse": mse, "ms": rss / n, "msr": (tss - rss) / k,
        "s": np.sqrt(mse), "rms": np.sqrt(rss / n), "f": (tss - rss) / k / mse, "vif": tss / rss,
        "multiple_r": np.sqrt(1 - rss / tss), "adjusted_r": np.sqrt(1 - mse / tss * (n - 1)),
        "slope": sxy / sxx, "intercept": y.mean() - sxy / sxx * x.mean(),
        "both_cov": -(sigma**2) * x.mean() / sxx,
        "x_se": x.std(ddof=1) / np.sqrt(n), "mean_sd": sigma / np.sqrt(n),
        "t": (x.mean() - mu) / x.std(ddof=1) * np.sqrt(n), "z": (x.mean() - mu) / sigma * np.sqrt(n),
        "y_t": (y.mean() - mu) / y.std(ddof=1) * np.sqrt(n), "y_z": (y.mean() - mu) / sigma * np.sqrt(n),
        "r_t": r * np.sqrt((n - 2) / (1 - r**2)), "loglik": loglik, "likelihood": np.exp(loglik),
        "observed": x, "expected": y, "pearson": np.sqrt(np.sum((x - y) ** 2 / y)),
    }  # fmt: skip
    for name, squares in (("x", sxx), ("y", tss)):
        found |= {
            f"{name}_var": squares / (n - 1),
            f"{name}_ms": squares / n,
            f"{name}_root": np.sqrt(squares),
        }
        found |= {f"{name}_sd": np.sqrt(squares / (n - 1)), f"{name}_rms": np.sqrt(squares / n)}
        found[f"{name}_shrunk"] = np.sqrt(squares / (n + 1))
    at_new = 1 / n + (new - x.mean()) ** 2 / sxx
    factors = {
        "slope": 1 / sxx,
        "intercept": at_zero,
        "fit": at_new,
        "forecast": 1 + at_new,
        "next": 1 + 1 / n,
    }
    for name, factor in factors.items():
        found |= {f"{name}_var": sigma**2 * factor, f"{name}_var_hat": mse * factor}
        found |= {f"{name}_sd": sigma * np.sqrt(factor), f"{name}_se": np.sqrt(mse * factor)}
    for name, penalty in (("aic", 2 * (k + 1)), ("bic", np.log(n) * (k + 1))):
        usual, by_rss = penalty - 2 * loglik, penalty + n * np.log(rss / n)
        found |= {
            name: usual,
            f"{name}_mean": usual / n,
            f"{name}_rss": by_rss,
            f"{name}_rss_mean": by_rss / n,
        }
        found |= {f"{name}_turned": -usual, f"{name}_half": usual / 2, f"{name}_half_turned": -usual / 2}
        found[f"{name}_more"] = usual + penalty / (k + 1)  # the variance is counted too
    return found | {"pearson_square": found["pearson"] ** 2, "t_square": found["t"] ** 2}


def _of_groups() -> dict[str, Value]:
    n, n1, n2, s1, s2, mean1, mean2, p_hat, p0 = OBSERVATIONS, 17, 23, 1.3, 2.1, 4.7, 3.1, 0.37, 0.29
    welch, pooled = (
        np.sqrt(s1**2 / n1 + s2**2 / n2),
        np.sqrt(((n1 - 1) * s1**2 + (n2 - 1) * s2**2) / (n1 + n2 - 2)),
    )
    pooled_se, p_se, p0_se = (
        pooled * np.sqrt(1 / n1 + 1 / n2),
        *(np.sqrt(p * (1 - p) / n) for p in (p_hat, p0)),
    )
    tp, fp, fn, tn = 31, 7, 13, 53
    return {
        "n1": n1, "n2": n2, "s1": s1, "s2": s2, "mean1": mean1, "mean2": mean2, "welch": welch,
        "pooled": pooled, "pooled_ml": np.sqrt((n1 * s1**2 + n2 * s2**2) / (n1 + n2 - 2)),
        "pooled_se": pooled_se, "welch_t": (mean1 - mean2) / welch, "pooled_t": (mean1 - mean2) / pooled_se,
        "p_hat": p_hat, "p0": p0, "p_se": p_se, "p0_se": p0_se,
        "p_z": (p_hat - p0) / p_se, "p0_z": (p_hat - p0) / p0_se,
        "tp": tp, "fp": fp, "fn": fn, "tn": tn, "precision": tp / (tp + fp), "recall": tp / (tp + fn),
        "specificity": tn / (tn + fp), "fpr": fp / (tn + fp), "fnr": fn / (tp + fn), "npv": tn / (tn + fn),
        "accuracy": (tp + tn) / (tp + fp + fn + tn), "f1": 2 * tp / (2 * tp + fp + fn),
    }  # fmt: skip


@cache
def quantities(regressors: int) -> dict[str, Value]:
    return _of_regression(regressors) | _of_groups()
