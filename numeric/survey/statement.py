"""The variables and totals as the user gives them, checked and joined into a `CalibrationProblem`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.columns import Columns, sparse_parts
from numeric.survey.households import Units
from numeric.survey.problem import CalibrationProblem
from numeric.survey.weight_bounds import Limits

MOST_TOTALS = 10_000


@dataclass(frozen=True, eq=False)
class Block:
    """Totals to be met only roughly: the block adds a |X'w - totals|^2 to the distance.

    `se` is the standard error of each total, if they are independent estimates, and `cov` their
    covariance matrix if they are not. Either enters the standard errors of estimates, and without `a`
    it also sets each total's penalty, to the mean design weight over 2 se^2.

    `a` is one number, or one a column. Totals with only an `a` are taken as true, and the others as
    independent of the sample. With bounds or raking, a penalty with a sum(w0 x^2) above about 1e16 (1e12 on a
    variable of many levels) may end in an error: make that total exact, or give its `se`.
    """

    X: Any
    totals: Any
    a: Any = None
    se: Any = None
    cov: Any = None

    def __post_init__(self) -> None:
        if self.a is None and self.se is None and self.cov is None:
            raise ValueError("a Block needs its penalty a, the standard errors se of its totals, or both")
        if self.se is not None and self.cov is not None:
            raise ValueError("a Block takes se or cov, not both")


def read_blocks(X: Any, totals: Any, soft: Sequence[Block] | Block | None) -> dict[str, Block]:
    """The exact block and the soft ones, each under the words that follow its arguments in a message."""
    if (X is None) != (totals is None):
        raise ValueError("X and totals must be given together")
    blocks = {} if X is None else {"": Block(X, totals, a=np.inf)}
    for k, block in enumerate([soft] if isinstance(soft, Block) else soft or ()):
        if not isinstance(block, Block):
            raise ValueError(f"soft must hold Block objects, but one is a {type(block).__name__}")
        blocks[f" of soft block {k + 1}"] = block
    if not blocks:
        raise ValueError("there is nothing to calibrate on: give X and totals, or a soft block")
    return blocks


def state_problem(
    w0: Array, blocks: dict[str, Block], limits: Limits, units: Units, row_labels: inputs.Labels
) -> CalibrationProblem:
    """Check and join the blocks."""
    targets: list[Array] = []
    matrices, softness, covariances = [], [], []
    for of, block in blocks.items():
        columns = _as_columns(block.X, len(w0), of)
        p, start = columns.shape[1], sum(map(len, targets))
        matrices.append(columns)
        targets.append(_per_column(block.totals, block.X, p, "totals", of))
        covariance = _covariance(block, p, of)
        if covariance is not None:
            covariances.append((slice(start, start + p), covariance))
        if block.a is None and covariance is not None:
            softness.append(covariance.diagonal() * np.count_nonzero(w0) / w0.sum())
        else:
            with np.errstate(divide="ignore", over="ignore"):
                softness.append(0.5 / _sizes(block.a, block.X, p, "a", of))
    joined = Columns.join(matrices)
    if joined.shape[1] > MOST_TOTALS:
        raise ValueError(f"there are {joined.shape[1]:,} totals, and the limit is {MOST_TOTALS:,}")
    return CalibrationProblem(
        X=units.columns(joined),
        totals=np.concatenate(targets),
        softness=np.concatenate(softness),
        covariances=tuple(covariances),
        distance=limits.on_units(w0, units, row_labels),
        limits=limits,
        units=units,
    )


def _as_columns(X: Any, n: int, of: str) -> Columns:
    if not isinstance(X, Columns):
        if sparse.issparse(X):
            part = sparse.csr_array(X, dtype=np.float64)
        else:
            part = inputs.as_floats(X, f"X{of}")
            if part.shape != (n, 0):
                part = inputs.as_matrix(part, f"X{of}", check_finite=False)
        labels = inputs.column_labels(X)
        names = (f"column {j}{of}" for j in range(part.shape[1])) if labels is None else map(str, labels)
        X = Columns(sparse_parts(part) if sparse.issparse(part) else [part], list(names))
    if X.shape[0] != n:
        raise ValueError(f"X{of} has {X.shape[0]} rows, but there are {n} weights")
    columns: Columns = X
    return columns


def _by_label(values: Any, X: Any, name: str) -> Any:
    """A mapping, or a Series that has labels, in the order of X's columns. None may be left over."""
    labels = inputs.column_labels(X)
    if inputs.is_pandas(values) and values.ndim == 1 and labels is not None:
        numbered = list(values.index) == list(range(len(values))) and 0 not in labels
        if numbered or values.index.equals(labels):
            return values
        if not values.index.is_unique:
            raise ValueError(f"{name} has {values.index[values.index.duplicated()][0]!r} twice")
        values = values.to_dict()
    if not isinstance(values, Mapping):
        return values
    if labels is None:
        raise ValueError(f"{name} is given by name, so X must be a DataFrame")
    for label in labels:
        if label not in values:
            raise ValueError(f"{name} has no entry for the column {label!r}")
    for label in values:
        if label not in labels:
            raise ValueError(f"{name} has an entry for {label!r}, which is not a column")
    return [values[label] for label in labels]


def _per_column(values: Any, X: Any, p: int, name: str, of: str) -> Array:
    values = _by_label(values, X, name + of)
    values = [values] if np.isscalar(values) else values
    return inputs.as_vector(values, name + of, p, unit="columns", against=f"X{of}")


def _sizes(values: Any, X: Any, p: int, name: str, of: str) -> Array:
    """One number for all the columns, or one for each, and none negative."""
    sizes = inputs.as_floats(_by_label(values, X, name + of), name + of)
    if sizes.shape not in ((), (p,)):
        raise ValueError(f"{name}{of} must be one number or {p}, but its shape is {sizes.shape}")
    if not np.all(sizes >= 0):
        raise ValueError(f"{name}{of} must not be negative or missing")
    return np.abs(np.broadcast_to(sizes, p))


def _covariance(block: Block, p: int, of: str) -> Any:
    if block.se is not None:
        se = _sizes(block.se, block.X, p, "se", of)
        inputs.require_finite(se, f"se{of}")
        return sparse.diags_array(se**2)
    if block.cov is None:
        return None
    cov, labels = block.cov, inputs.column_labels(block.X)
    if inputs.is_pandas(cov):
        cov = inputs.in_column_order(inputs.in_column_order(cov, labels, f"cov{of}").T, labels, f"cov{of}")
    V = inputs.as_matrix(cov, f"cov{of}")
    if V.shape != (p, p):
        raise ValueError(f"cov{of} must be {p} x {p}, but its shape is {V.shape}")
    scale = np.sqrt(np.abs(V.diagonal())) + (V.diagonal() == 0)
    correlation = V / scale / scale[:, None]
    if not np.allclose(correlation, correlation.T) or np.linalg.eigvalsh(correlation)[0] < -1e-8:
        raise ValueError(f"cov{of} must be symmetric and positive semidefinite")
    return V
