"""Hypothesis strategies. They drive the one generator, which meets the hypotheses by construction.

Singular, wide, tied and badly scaled matrices are among the cases. Far scales lie below 1, so that
`np.allclose(..., 0)` keeps its meaning. The size of a matrix is a number or a strategy, and None means 1 to
6.
"""

from collections.abc import Mapping
from functools import cache, cached_property
from math import floor, log2
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from proofs_checks.exact import Choices, Seeded
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.cases import Case, to_exact
from proofs_checks.properties.precision import WIDE
from proofs_checks.properties.sampler import Sampler, condition_number, largest_entry
from theory import Formula, Model, parse
from theory.language import Scope

Side = int | st.SearchStrategy[int] | None

_RECORDED = 600  # choices for one case; a drawn seed makes the rest, and any retries
_SEEDS = 1 << 14
_RETRIES = 30
_CEILING = 2**9  # of a rescaled variable's largest entry times its condition number


@cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


class _Drawn:
    """The generator's choices as Hypothesis's, which it can then shrink and replay."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw, self._made = draw, 0

    def choose(self, count: int, /) -> int:
        if count == 1:
            return 0
        self._made += 1
        return self.draw(_below(count)) if self._made <= _RECORDED else self.seeded.choose(count)

    @cached_property
    def seeded(self) -> Seeded:
        return Seeded(self.draw(_below(_SEEDS)))


def _draw(sampler: Sampler, choices: Choices) -> Point | None:
    style = pick(choices, sampler.within.styles)
    point = sampler.draw(choices, style=style)
    if point is None or not (style == "scaled" or chance(choices, 1, 4)):
        return point
    if style == "scaled" and chance(choices, 1, 2):
        point = sampler.graded(choices, point)
    exponents = sampler.units.draw(choices, point)
    # Far scales lie below 1 rather than above it, so that a test's absolute tolerance keeps its meaning.
    capped = {
        name: min(exponents.get(name, 0), floor(log2(_CEILING / reach)))
        for name, value in point.values.items()
        if (reach := largest_entry(value) * condition_number(value, value.rank()))
    }
    downwards = {name: -e for name, e in exponents.items()} if sum(exponents.values()) > 0 else exponents
    return sampler.in_units(point, capped) or sampler.in_units(point, downwards) or point


def _scope_of(model: Model, section: str | None) -> Scope:
    scopes = [scope for scope in model.scopes if scope.names or scope.faults]
    chosen = [scope for scope in scopes if section in (None, scope.section.title)]
    if not chosen:
        titles = ", ".join(repr(scope.section.title) for scope in scopes)
        raise ValueError(
            f"no section is titled {section!r}: there are {titles}" if scopes else "the model is empty"
        )
    return chosen[-1]


def instances(
    model: Model | Formula,
    *,
    section: str | None = None,
    sizes: Mapping[str, int] | None = None,
    largest: int = 6,
) -> st.SearchStrategy[Case]:
    """Cases that meet the hypotheses of a model's last section, or of the one with this title.

    For a formula, they meet its hypotheses and it exists. `sizes` fixes some sizes, and the others run from 1
    to `largest`, or further where the hypotheses demand it.
    """
    if isinstance(model, Formula):
        sampler = Sampler(model.scope, WIDE, [model.term], sizes=sizes, largest=largest)
    elif isinstance(model, Model):
        sampler = Sampler(_scope_of(model, section), WIDE, sizes=sizes, largest=largest)
    else:
        raise TypeError(
            f"expected a Model or one of its formulas, not {model!r}: `parse` reads one from text"
        )

    @st.composite
    def instances(draw: st.DrawFn) -> Case:
        choices = _Drawn(draw)
        with precisely():
            for attempt in range(_RETRIES):
                point = _draw(sampler, choices.seeded if attempt else choices)
                if point is not None:
                    return Case(point.instance(), sampler.scope)
        return reject()

    return instances()


@cache
def _declared(text: str, **sizes: int) -> st.SearchStrategy[dict[str, Any]]:
    """The exact values of the variables that a text declares."""
    return instances(parse(text), sizes=sizes).map(lambda case: case.exact.values)


def _sides(size: Side, least: int = 1) -> st.SearchStrategy[int]:
    if size is None:
        return st.integers(least, max(least, 6))
    if isinstance(size, st.SearchStrategy):
        return size.filter(lambda n: n >= least)
    if not isinstance(size, int | np.integer) or size < least:
        raise ValueError(f"a size must be a whole number of at least {least} here, not {size!r}")
    return st.just(int(size))


def _square(kind: str, size: Side) -> st.SearchStrategy[Array]:
    drawn = _sides(size).flatmap(lambda n: _declared(f"let A : n x n, {kind}", n=n))
    return drawn.map(lambda values: to_array(values["A"]))


def definite_matrices(size: Side = None) -> st.SearchStrategy[Array]:
    """Symmetric positive definite matrices. A size is a number or a strategy, and by default 1 to 6."""
    return _square("positive definite", size)


def semidefinite_matrices(size: Side = None) -> st.SearchStrategy[Array]:
    """Symmetric positive semidefinite matrices of every rank."""
    return _square("positive semidefinite", size)


def orthogonal_matrices(size: Side = None) -> st.SearchStrategy[Array]:
    """Rotations and reflections."""
    return _square("orthogonal", size)


def matrices_of_rank(rows: Side, cols: Side, rank: int) -> st.SearchStrategy[Array]:
    """Matrices of exactly this rank, which `numpy.linalg.matrix_rank` also finds."""
    if not isinstance(rank, int | np.integer) or rank < 0:
        raise ValueError(f"the rank must be a whole number of at least 0, not {rank!r}")
    shapes = st.tuples(_sides(rows, max(rank, 1)), _sides(cols, max(rank, 1)))
    if rank == 0:
        return shapes.map(np.zeros)
    text = "let B : n x r, full column rank\nlet C : r x p, full row rank"
    factors = shapes.flatmap(lambda shape: _declared(text, n=shape[0], p=shape[1], r=rank))
    products = factors.map(lambda values: values["B"] * values["C"])
    return products.filter(lambda A: _is_binary(A) and condition_number(A, rank) < 2**36).map(to_array)


def ordered_pairs(
    size: Side = None, *, strict: bool = False, lower: str = "positive semidefinite"
) -> st.SearchStrategy[tuple[Array, Array]]:
    """Pairs (A, B) with A <= B in the Loewner order, exactly as floats, or with `strict` A < B.

    `lower` is what A is: "symmetric", "positive semidefinite" or "positive definite".
    """
    if lower not in ("symmetric", "positive semidefinite", "positive definite"):
        raise ValueError(
            f"lower must be symmetric, positive semidefinite or positive definite, not {lower!r}"
        )
    gap = "positive definite" if strict else "positive semidefinite"
    text = f"let A : n x n, {lower}\nlet G : n x n, {gap}"

    def is_clear(A: Any, G: Any) -> bool:
        least = np.linalg.eigvalsh(to_array(G))[0]
        return _is_binary(A) and _is_binary(A + G) and (not strict or least > 1e-7 * largest_entry(A + G))

    parts = _sides(size).flatmap(lambda n: _declared(text, n=n)).filter(lambda values: is_clear(**values))
    return parts.map(lambda values: (to_array(values["A"]), to_array(values["A"] + values["G"])))


def _is_binary(matrix: Any) -> bool:
    """Whether rounding leaves an exact matrix as it is."""
    return bool(to_exact(to_array(matrix)) == matrix)
