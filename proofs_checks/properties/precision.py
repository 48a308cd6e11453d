"""What is drawn, and what rounding is allowed, in double and in single precision."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class DrawRange(NamedTuple):
    """What is drawn. `condition` bounds a matrix, and `definite_condition` one that is semidefinite."""

    styles: tuple[str, ...]
    condition: float
    definite_condition: float
    magnitude: float  # the largest entry of a nonzero variable is within this factor of 1, before its units
    is_clear: bool = True  # a strict hypothesis on several variables holds by a like margin


_STYLES = ("plain",) * 4 + ("generic",) * 2 + ("sparse", "aligned", "special", "scaled")

# WIDE keeps each hypothesis true in floating point, for X'X too. Within TAME, squaring a condition number
# costs less than the tolerance of a comparison allows, so that the normal equations count as honest.
WIDE = DrawRange(
    ("sparse", "plain", "generic", "aligned", "special", "scaled", "scaled"), 2**22, 2**36, 2**60
)
TAME = DrawRange(_STYLES, 2**12, 2**18, 2**14)


@dataclass(frozen=True)
class Precision:
    """A share is one of the largest entry of the answer."""

    dtype: type[np.floating[Any]]
    unit: float  # the relative error of one rounding
    noise: float  # in each input and step of a noisy evaluation
    hard_noise: float  # the same for a hard case, where the conditioning is meant to use up the digits
    floor: float  # the share that is always allowed
    hazard: float  # the share for each unit of what another route may lose
    erratic: float  # the largest share that the function's own rounding may excuse
    bias: float  # times that rounding, at a target of zero: LAPACK's iterations stop short without any noise
    doubt: float  # times its allowance: a hard case that misses by less is set aside
    useless: float  # a case that allows this share tests nothing
    plain_rank: float  # a singular value above this share of the largest is clearly not zero
    extent: float  # a result within this factor of 1 can be squared
    reach: float  # of changes of units, against those of double precision
    long_bits: int  # of entries that the next lower precision cannot hold
    tame: DrawRange
    hard: DrawRange  # it stops short of the cut-offs of LAPACK and SciPy
    offsets: tuple[int, ...]  # bits by which a hard case is shifted
    spreads: tuple[int, ...]  # bits between the units of its columns


DOUBLE = Precision(
    np.float64,
    unit=2.0**-53,
    noise=2.0**-44,
    hard_noise=2.0**-48,
    floor=2.0**-30,  # well above double precision, and well below single
    hazard=2.0**-46,
    erratic=2.0**-16,
    bias=2.0**14,
    doubt=64,
    useless=1e-3,
    plain_rank=2.0**-24,
    extent=2.0**400,
    reach=1,
    long_bits=32,
    tame=TAME,
    hard=DrawRange(_STYLES, 2**30, 2**30, 2**60, is_clear=False),
    offsets=(5, 9, 14, 18, 22, 24, 26),
    spreads=(12, 20, 26, 28, 29),
)
SINGLE = Precision(
    np.float32,
    unit=2.0**-24,
    noise=2.0**-22,
    hard_noise=2.0**-23,
    floor=2.0**-16,
    hazard=2.0**-21,
    erratic=2.0**-9,
    bias=2.0**8,
    doubt=2,
    useless=2.0**-5,
    plain_rank=2.0**-10,
    extent=2.0**48,
    reach=0.5,
    long_bits=14,
    tame=DrawRange(_STYLES, 2**6, 2**9, 2**7),
    hard=DrawRange(_STYLES, 2**13, 2**13, 2**24, is_clear=False),
    offsets=(4, 6, 7, 8, 9, 10),
    spreads=(6, 9, 11, 12),
)


def precision_of(dtype: Any) -> Precision:
    for precision in (DOUBLE, SINGLE):
        if np.dtype(dtype) == precision.dtype:
            return precision
    raise ValueError(f"dtype must be np.float64 or np.float32, not {np.dtype(dtype)}")
