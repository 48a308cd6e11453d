"""Whether rows of numbers are independent and standard normal. Every p-value is exact or too large."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, chdtr, chdtrc, ndtr

from proofs_checks.exact.numerical.floats import Array

_TAILS = (0.05, 0.01, 0.001)  # the shares of the draws beyond which they are counted


class Departure(NamedTuple):
    p_value: float
    feature: str


def _of_squares(total: Array, count: int) -> float:
    """Of sums of so many squares, both ways, with Bonferroni's factor for their number."""
    return float(2 * np.size(total) * np.min(np.minimum(chdtr(count, total), chdtrc(count, total))))


def _of_shape(uniform: Array) -> float:
    """Of the Kolmogorov-Smirnov distance of each column, by the Dvoretzky-Kiefer-Wolfowitz bound."""
    count, columns = uniform.shape
    gap = np.abs(np.sort(uniform, axis=0) - (np.arange(count)[:, None] + 0.5) / count).max() + 0.5 / count
    return float(2 * columns * np.exp(-2 * count * gap**2))


def _of_tails(uniform: Array) -> float:
    count, p_values = uniform.size, []
    for share in _TAILS:
        for beyond in (np.sum(uniform < share), np.sum(uniform > 1 - share)):
            p_values += [bdtr(beyond, count, share), bdtrc(beyond - 1, count, share) if beyond else 1.0]
    return float(len(p_values) * min(p_values))


def _departures(scores: Array) -> Iterator[Departure]:
    count, columns = scores.shape
    gram, uniform = scores.T @ scores, ndtr(scores)
    squares = np.diag(gram)
    yield Departure(float(chdtrc(columns, np.sum(scores.sum(axis=0) ** 2) / count)), "mean")
    yield Departure(_of_squares(squares.sum(), scores.size), "spread")
    yield Departure(_of_shape(uniform.reshape(-1, 1)), "shape")
    yield Departure(_of_tails(uniform), "weight of the tails")
    pairs = count // 2
    steps = scores[: pairs * 2 : 2] - scores[1 : pairs * 2 : 2]
    yield Departure(_of_squares(np.sum(steps**2) / 2, pairs * columns), "variation from one draw to the next")
    if columns > 1:
        i, j = np.triu_indices(columns, 1)
        diagonals = [(squares[i] + squares[j]) / 2 + sign * gram[i, j] for sign in (1, -1)]
        yield Departure(_of_squares(np.concatenate([squares, *diagonals]), count), "covariance")
        lengths = chdtr(columns, np.sum(scores**2, axis=1))
        yield Departure(_of_shape(np.column_stack([uniform, lengths])), "shape")


def worst_departure(scores: Array) -> Departure:
    """If the rows are standard normal, its p-value is below x with probability x at most."""
    found = list(_departures(scores))
    p_value, feature = min(found)
    return Departure(p_value * len(found), feature)
