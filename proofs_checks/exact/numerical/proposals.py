"""Which float search to run, and what to do when it breaks down."""

from collections.abc import Iterator

import numpy as np

from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.numerical import evolution, marquardt
from proofs_checks.exact.refutation import Refutation


def proposals(
    problem: Refutation, start: Point, against: Condition | None, descend: bool, seed: int, budget: float
) -> Iterator[Point]:
    """Exact points to check, at the sizes of `start`: from the evolution strategy or Newton's method."""
    if descend and against is not None:
        points = evolution.descend(problem, start, against, seed, budget)
    else:
        points = marquardt.solve(problem, start, against, seed, budget)
    while True:
        try:
            with np.errstate(all="ignore"):
                point = next(points, None)
        except ArithmeticError:
            return  # an overflow ends this start, and the next begins elsewhere
        if point is None:
            return
        yield point
