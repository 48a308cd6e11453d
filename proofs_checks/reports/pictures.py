"""The pictures of the built-in lectures, computed with `numeric`."""

from collections.abc import Callable

import numpy as np
from markupsafe import Markup

from numeric.regression import mixed_blue, pc_moments, pc_risk
from proofs_checks.reports.drawing import Canvas, Figure, plane
from proofs_checks.reports.html import math
from theory.language import parse_statement

# The design whose region of domination is drawn: one component is kept, and two are dropped. Sigma is 1.
EIGENVALUES = np.array([9.0, 1.0, 0.25])
_NINE_IN_TEN = -2 * np.log(0.1)  # the 90% point of chi-squared on two degrees of freedom


def risk_curves() -> Figure:
    """Variance, squared bias and their sum, against the number of components kept."""
    p = 10
    qs = np.arange(1, p + 1)
    risk = pc_risk(np.diag(np.sqrt(7 * 0.72 ** np.arange(p))), 2.0 * 0.74 ** np.arange(p), 1.0)
    top = 2 * np.ceil(risk.mse.max() / 2)
    canvas = Canvas([1, 0], [p, top], 460, 320, margin=38)
    for level in np.arange(0, top + 1, 2):
        canvas.line([[1, level], [p, level]], "axis")
        canvas.text([1, level], f"{level:g}", dx=-16, dy=4)
    for q in qs:
        canvas.text([q, 0], str(q), dy=18)
    canvas.text([(1 + p) / 2, 0], "components kept, q", dy=35)
    for curve, kind in ((risk.mse, "third"), (risk.variance, "first"), (risk.squared_bias, "second")):
        canvas.line(list(zip(qs, curve, strict=True)), kind)
        canvas.dots(list(zip(qs, curve, strict=True)), f"large {kind}")
    best, least = risk.best_q, risk.mse[risk.best_q - 1]
    canvas.text([best, least], f"least at q = {best}", dy=-22, kind="strong")
    canvas.text([p, risk.mse[-1]], "least squares", dx=8, dy=-12, kind="strong end")
    caption = (
        "Each component kept removes bias and adds variance, and those with the smallest eigenvalues "
        f"add the most. In this design of {p} columns, keeping {best} cuts the MSE of least squares from "
        f"{risk.mse[-1]:.1f} to {least:.1f}."
    )
    legend = [("first", "variance"), ("second", "squared bias"), ("third", "MSE")]
    return Figure(
        canvas.svg("Variance, squared bias and MSE against q"), legend, caption, "Bias against variance"
    )


def domination_region() -> Figure:
    """The values of P2' beta at which the principal component estimator beats least squares."""
    X, beta = np.diag(np.sqrt(EIGENVALUES)), np.zeros(3)
    # The gap in risk is the variance that is dropped, less the outer product of the bias.
    dropped = (pc_moments(X, 3, beta, 1.0).cov - pc_moments(X, 1, beta, 1.0).cov)[:0:-1, :0:-1]
    canvas = plane(2.4, 460, 400, ("last component", "last but one"))
    canvas.ellipse(dropped, "first")
    canvas.ellipse(dropped[1, 1] * np.eye(2), "third")
    canvas.line([[0, 0], [0, 0]], "guide ray")
    canvas.dots([[0, 0]], "huge marker")
    canvas.dots([[0, 0]], "handle")
    controls = {"across": dropped[0, 0], "up": dropped[1, 1], "scale": canvas.scale[0]}
    legend: list[tuple[str, Markup | str]] = [
        ("first", Markup("it dominates: ") + math(parse_statement("beta' P2 L2 P2' beta <= sigma^2"))),
        ("third", Markup("sufficient: ") + math(parse_statement("lmax(L2) norm(P2' beta)^2 <= sigma^2"))),
    ]
    caption = (
        "The plane holds the part of β along the two dropped eigenvectors. Inside the ellipse, dropping them "
        "raises the risk in no direction. The lecture's sufficient condition sees only the disc. "
        "Drag the dot, or use the sliders."
    )
    svg = canvas.svg("An ellipse of domination, with the disc of the sufficient condition inside it")
    return Figure(svg, legend, caption, "Where it dominates least squares", controls)


def mixed_ellipses() -> Figure:
    """The covariance of the mixed BLUE inside those of its parts, with simulated estimates."""
    rng, draws = np.random.default_rng(1), 250
    designs = [np.column_stack([np.ones(8), np.linspace(*ends, 8)]) for ends in ((0.1, 1.7), (-1.7, -0.1))]
    fits = [mixed_blue([(X, rng.standard_normal(8)) for X in designs]) for _ in range(draws)]
    first, second = zip(*(fit.fits for fit in fits), strict=True)
    canvas = plane(1.9, 460, 380, ("error in the intercept", "error in the slope"))
    for kind, group in (("first", first), ("second", second), ("third", fits)):
        canvas.ellipse(_NINE_IN_TEN * group[0].cov_unscaled, kind)
        canvas.dots([fit.coef for fit in group], kind)
    legend = [("first", "first sample"), ("second", "second sample"), ("third", "mixed BLUE")]
    caption = (
        f"Two samples fit one straight line, from opposite sides of the origin. The dots are {draws} "
        "simulated estimates of each kind, and each ellipse should hold nine in ten of its own. Each sample "
        "is precise where the other is not, and the mixed BLUE lies inside both."
    )
    return Figure(
        canvas.svg("A small ellipse inside two larger ones"), legend, caption, "Inside both of its parts"
    )


# By the names of `theory.lectures`.
FIGURES: dict[str, tuple[Callable[[], Figure], ...]] = {
    "principal_components": (risk_curves, domination_region),
    "mixed_blue": (mixed_ellipses,),
}
