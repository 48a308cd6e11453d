"""What each further calibration variable buys in variance, and costs in the spread of the weights."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric.selection.problem import Positions
from numeric.selection.selector import Selector
from numeric.selection.strategies import Choice
from numeric.selection.subsets import bic, mallows_cp, search

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class TradeoffStep:
    """Calibration on `columns`. With the population size and without redundancy they make `q` totals."""

    q: int
    columns: tuple[Any, ...]
    cp: float
    bic: float
    se: float  # with the search repeated in every fold
    naive_se: float
    spread: float  # the standard deviation of w / w0
    negative: int | None  # the number of weights below zero, if the totals are known


def tradeoff(
    selector: Selector,
    totals: Any = None,
    size: float | None = None,
    method: str = "forward",
    most: int | None = None,
) -> list[TradeoffStep]:
    """One step for each number of columns added to the forced ones, from none up to `most`.

    Without `totals`, the spread is what sampling error in the Horvitz-Thompson totals would give on average.
    """
    problem, w = selector.problem, selector.design.weights
    models = search(problem, method, most, selector.labels)
    # A fold can lose a rare category or make two columns equal, which only the forward search gets past.
    by_fold = [
        search(part, method if len(part.spectrum[0]) == len(part.free) else "forward", most)
        for part in selector.training
    ]
    steps = []
    for k, (columns, rss) in enumerate(models):
        choices = [
            Choice.exact(part, found[min(k, len(found) - 1)][0])
            for part, found in zip(selector.training, by_fold, strict=True)
        ]
        done = selector.apply(
            Choice.exact(problem, columns),
            choices,
            w @ selector.X if totals is None else totals,
            float(w.sum()) if size is None else size,
        )
        q = problem.fixed + len(columns)
        known = totals is not None
        steps.append(
            TradeoffStep(
                q,
                done.exact,
                mallows_cp(problem, q, rss),
                bic(problem, q, rss),
                done.total.se,
                done.naive.se,
                done.spread if known else _expected_spread(selector, columns),
                int((done.weights < 0).sum()) if known else None,
            )
        )
    return steps


def plot_tradeoff(steps: list[TradeoffStep]) -> "Figure":
    """The two standard errors against q, beside the spread of the weights. Save it with `savefig`."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    q = [step.q for step in steps]
    left.plot(q, [step.se for step in steps], ".-", label="search repeated in each fold")
    left.plot(q, [step.naive_se for step in steps], "--", label="naive")
    left.set(xlabel="q, the number of totals met", ylabel="standard error of the total")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.legend()
    right.plot(q, [step.spread for step in steps], ".-")
    right.set(xlabel="q, the number of totals met", ylabel="standard deviation of w / w0")
    return figure


def _expected_spread(selector: Selector, added: Positions) -> float:
    """The variance of w / w0 is the squared miss of the totals of an orthonormal basis, over Σ w0."""
    problem, w = selector.problem, selector.design.weights
    columns = np.append(problem.forced, problem.free[added])
    root = np.sqrt(w)[:, None]
    centred = (selector.X[:, columns] - w @ selector.X[:, columns] / w.sum()) * root
    lengths = np.linalg.norm(centred, axis=0)
    rank = problem.fixed - 1 + len(added)
    if not rank:
        return 0.0
    basis = np.linalg.svd(centred / np.where(lengths > 0, lengths, 1.0), full_matrices=False)[0][:, :rank]
    return float(np.sqrt(selector.design.variance_of_sum(basis * root).sum() / w.sum()))
