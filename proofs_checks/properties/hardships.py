"""The cases that `hard=True` adds: large offsets, a unit for each column, and integers."""

from collections.abc import Callable

import numpy as np
from flint import fmpq

from proofs_checks.exact import Choices
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick, shuffled
from proofs_checks.exact.conditions import FULL_RANKS
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import to_array
from proofs_checks.properties.cases import to_exact
from proofs_checks.properties.precision import Precision
from proofs_checks.properties.sampler import Sampler, largest_entry

_UNSTRUCTURED = frozenset({"nonzero", *FULL_RANKS})
_UNROUND = 4 / np.pi  # a factor that gives an offset all its bits
_STEP_BACK = 2  # bits, while a case is out of range


def _some_of(choices: Choices, names: list[str]) -> list[str]:
    """All of them, or one."""
    return names if not names or chance(choices, 1, 2) else [pick(choices, names)]


def _in_range(
    sampler: Sampler, precision: Precision, bits: int, changed: Callable[[int], Point]
) -> Point | None:
    """The point that is changed by so many bits, or by fewer if need be."""
    for fewer in range(bits, 0, -_STEP_BACK):
        point = changed(fewer)
        if sampler.in_range(point, precision.hard) and sampler.admits(point):
            return point
    return None


def shifted(sampler: Sampler, precision: Precision, choices: Choices, point: Point) -> Point | None:
    """Data that lie far from zero. Several variables share the offset, as observations and their mean do."""
    free = [name for name, kinds in sampler.generator.kinds.items() if kinds <= _UNSTRUCTURED]
    names = _some_of(choices, [x for x in free if not sampler.generator.graph.variables[x].shape.is_scalar])
    if not names:
        return None
    point = sampler.lengthened(choices, point, precision.long_bits)
    size = max(largest_entry(point.values[name]) for name in names) or 1.0
    offset = size * _UNROUND * pick(choices, (1, 1, -1))

    def changed(bits: int) -> Point:
        arrays = {name: to_array(point.values[name]) + offset * 2.0**bits for name in names}
        return point.changed({name: to_exact(x.astype(precision.dtype)) for name, x in arrays.items()})

    return _in_range(sampler, precision, pick(choices, precision.offsets), changed)


def in_column_units(sampler: Sampler, precision: Precision, choices: Choices, point: Point) -> Point | None:
    """Each column in a unit of its own. A symmetric matrix has those units on its rows too."""
    names = _some_of(choices, [name for name, value in point.values.items() if value.ncols() > 1])
    if not names:
        return None
    shares = {}  # of the spread, for each column, by the number of columns
    for count in sorted({point.values[name].ncols() for name in names}):
        shares[count] = shuffled(choices, [0, 1, *(choices.choose(9) / 8 for _ in range(count - 2))])

    def scaled(value: Matrix, bits: int) -> Matrix:
        is_symmetric = value == value.transpose()
        spread = bits / 2 if is_symmetric else bits
        units = mx.diagonal([fmpq(1, 2 ** int(share * spread)) for share in shares[value.ncols()]])
        return units * value * units if is_symmetric else value * units

    def changed(bits: int) -> Point:
        return point.changed({name: scaled(point.values[name], bits) for name in names})

    return _in_range(sampler, precision, pick(choices, precision.spreads), changed)


def in_integers(sampler: Sampler, precision: Precision, choices: Choices, point: Point) -> Point | None:
    """With the denominators cleared wherever the hypotheses allow it."""
    for name, value in point.values.items():
        moved = point.changed({name: value * value.numer_denom()[1]})
        point = moved if sampler.admits(moved) and sampler.in_range(moved) else point
    return point
