"""Digits lost against the condition number of one input."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofs_checks.exact import Seeded, Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.calling import as_matrix, name_of
from proofs_checks.properties.cases import to_exact
from proofs_checks.properties.comparison import Comparison
from proofs_checks.properties.harness import PassedInstance
from proofs_checks.properties.options import Options
from theory import Formula
from theory.language import ONE
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER

Function = Callable[..., Any]

_EPSILON = 2.0**-53
ALL_DIGITS = float(-np.log10(_EPSILON))
_CONDITIONS = tuple(10.0**k for k in range(0, 15, 2))
_MOST_DRAWS = 40  # for one instance
_ROWS, _OTHER_SIZES = 10, 5


@dataclass(frozen=True, eq=False, repr=False)
class AccuracyProfile:
    """`lost[name][i]` is the median of the decimal digits lost, of 16, at `conditions[i]` of the input."""

    varied: str
    conditions: Array
    lost: dict[str, Array]

    @property
    def slopes(self) -> dict[str, float]:
        """Digits lost for each digit of the condition number, while some are left: 1 for QR, 2 for X'X."""
        slopes = {}
        for name, lost in self.lost.items():
            kept = lost < ALL_DIGITS - 1
            digits = np.log10(self.conditions[kept])
            slopes[name] = float(np.polyfit(digits, lost[kept], 1)[0]) if len(set(digits)) > 1 else np.nan
        return slopes

    def table(self) -> str:
        """As Markdown, which also reads as plain text."""
        rows = [[f"condition of {self.varied}", *self.lost]]
        for i, condition in enumerate(self.conditions):
            cells = ("all" if lost[i] >= ALL_DIGITS else f"{lost[i]:.1f}" for lost in self.lost.values())
            rows.append([f"{condition:.0e}", *cells])
        rows.append(["slope", *(f"{slope:.1f}" for slope in self.slopes.values())])
        widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * (width - 1) + ":" for width in widths])
        return "\n".join(f"| {' | '.join(map(str.rjust, row, widths))} |" for row in rows)

    def plot(self, ax: Any = None) -> Any:
        """Draws on these matplotlib axes, or on those of a new figure, and returns them."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        for name, lost in self.lost.items():
            ax.semilogx(self.conditions, lost, marker="o", label=name)
        ax.set(xlabel=f"condition number of {self.varied}", ylabel="digits lost", ylim=(-0.5, 16.5))
        ax.grid(alpha=0.3)
        ax.legend()
        return ax

    def __repr__(self) -> str:
        return f"Digits lost\n{self.table()}"


def accuracy_profile(
    functions: Function | Iterable[Function] | Mapping[str, Function],
    formula: Formula,
    *,
    vary: str | None = None,
    conditions: Iterable[float] = _CONDITIONS,
    sizes: Mapping[str, int] | None = None,
    repeats: int = 9,
    seed: int = 0,
) -> AccuracyProfile:
    """How many digits each function loses as the matrix `vary` (by default its first) gets worse conditioned.

    The error is relative to the largest entry of the formula's exact value at the very floats that were
    passed. A function that raises, or gives NaN, loses all the digits.

    No `assume` equation may tie `vary` to the other inputs. The table has the median over the `repeats`.
    """
    grid = np.array(list(conditions), dtype=float)
    if not isinstance(formula, Formula):
        raise TypeError(f'expected one formula, such as model["b"], not {formula!r}')
    if not len(grid) or not np.all((grid >= 1) & (grid < np.inf)) or repeats < 1:
        raise ValueError("a profile needs finite condition numbers of at least 1, and at least one repeat")
    named = _by_name(functions)
    first = Comparison(next(iter(named.values())), formula, Options())
    varied = _varied(first, vary)
    rows = first.generator.graph.variables[varied].shape.rows.names
    usual = [_ROWS if name in rows else _OTHER_SIZES for name in first.generator.sizing.names]
    wanted = {**(first.generator.sizing.fit(usual) or {}), **(sizes or {})}
    harnesses = {
        name: Comparison(function, formula, Options(sizes=wanted)) for name, function in named.items()
    }
    choices, random = Seeded(seed), np.random.default_rng(seed)
    lost = np.empty((len(harnesses), len(grid), repeats))
    with precisely():
        for i, j in np.ndindex(len(grid), repeats):
            point = _conditioned(next(iter(harnesses.values())), varied, grid[i], choices, random)
            lost[:, i, j] = [
                _digits_lost(harness, harness.point(point.instance())) for harness in harnesses.values()
            ]
    return AccuracyProfile(varied, grid, dict(zip(harnesses, np.median(lost, axis=2), strict=True)))


def _by_name(functions: Function | Iterable[Function] | Mapping[str, Function]) -> dict[str, Function]:
    if isinstance(functions, Mapping):
        named = dict(functions)
    else:
        listed = [functions] if callable(functions) else list(functions)
        named = {name_of(function): function for function in listed}
        if len(named) < len(listed):
            raise ValueError("two of the functions have one name: give them as a dict, with a label for each")
    if not named:
        raise ValueError("a profile needs at least one function")
    return named


def _varied(harness: Comparison, vary: str | None) -> str:
    matrices = [
        name for name, term in harness.call.terms.items() if term.op == "var" and ONE not in term.shape
    ]
    if not matrices or vary not in (None, *matrices):
        raise ValueError(f"`vary` must be a matrix parameter: {', '.join(matrices) or 'it has none'}")
    return vary or matrices[0]


def _conditioned(harness: Comparison, varied: str, condition: float, choices: Seeded, random: Any) -> Point:
    """An instance in floats, where one matrix has singular values from 1 to 1 / condition."""
    kinds = harness.generator.kinds[varied]
    for _ in range(_MOST_DRAWS):
        point = harness.sampler.draw(choices, style="generic")
        if point is None:
            continue
        rows, cols = harness.generator.shape(varied, point.sizes)
        if min(rows, cols) < 2:
            raise ValueError(
                f"{varied} is {rows} x {cols}, so its condition number is 1: give larger `sizes`"
            )
        left, right = (np.linalg.qr(random.standard_normal((n, min(rows, cols))))[0] for n in (rows, cols))
        values = np.geomspace(1, 1 / condition, min(rows, cols))
        if "diagonal" in kinds:
            matrix = np.diag(random.permutation(values))
        elif kinds & {DEFINITE, SEMIDEFINITE, "symmetric"}:
            matrix = (left * values) @ left.T
            matrix = (matrix + matrix.T) / 2
        elif kinds & {LOWER, UPPER}:
            triangle = np.linalg.qr((left * values) @ right.T, mode="complete")[1]
            matrix = (
                triangle if UPPER in kinds else np.linalg.qr(right @ (left * values).T, mode="complete")[1].T
            )
        else:
            matrix = (left * values) @ right.T
        point = point.changed({varied: to_exact(matrix)})
        try:
            if harness.sampler.admits(point) and to_array(point.value(harness.nodes[0])).any():
                return point
        except Undefined:
            continue
    raise ValueError(
        f"no instance was found in which {varied} has condition number {condition:.0e} and the formula is "
        "not zero: vary a matrix that the hypotheses leave free, or give other `conditions` or `sizes`"
    )


def _digits_lost(harness: Comparison, point: Point) -> float:
    exact, inputs = (
        to_array(point.value(harness.nodes[0])),
        harness.inputs(PassedInstance(point.instance(), {}, {})),
    )
    try:
        result = harness.call(inputs)
    except (ArithmeticError, ValueError, Warning):  # a refusal; LinAlgError is a ValueError
        return ALL_DIGITS
    got = as_matrix(result, harness.formulas[0].term.shape, exact.shape)
    error = np.abs(got - exact).max() / np.abs(exact).max()
    return float(np.log10(max(error / _EPSILON, 1))) if error < 1 else ALL_DIGITS
