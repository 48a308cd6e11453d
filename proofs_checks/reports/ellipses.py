"""The Loewner order as nested ellipses.

The ellipse of a semidefinite M reaches sqrt(v' M v) in each unit direction v. So S <= L just when the ellipse
of S lies inside that of L, and where it does not, some direction shows it poking out.

Three steps keep the order, and the caption names each that is taken. Past size 2, both sides are projected on
the extreme eigenvectors of L - S. A multiple of I is added if one is not semidefinite, and a congruence is
applied if the ellipses are too thin. Nothing is drawn for a scalar, a side that is 0 or not symmetric, or
sides that look equal. A picture decides nothing.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from proofs_checks.exact.enclosures import midpoint, precisely
from proofs_checks.exact.matrices import Matrix
from proofs_checks.lessons import Example
from proofs_checks.reports.drawing import Figure, plane
from proofs_checks.reports.html import math
from theory.language import Relation

_NOISE = 1e-12
_CLEAR = 0.15  # a gap, as a share of the larger ellipse, that is seen from the back of a room
_VISIBLE = 0.02


@dataclass(frozen=True)
class Shadows:
    """Two 2 x 2 semidefinite matrices on one scale, and where the smaller reaches beyond the other."""

    smaller: Any
    larger: Any
    direction: Any | None
    gap: float  # how far it does or, if it nowhere does, the most by which it falls short
    shifted: bool  # the same multiple of I was added to both, which keeps the order
    stretched: bool  # the same congruence was applied to both, which does too


def _reach(matrix: Any, directions: Any) -> Any:
    return np.sqrt(np.maximum(np.einsum("...i,ij,...j", directions, matrix, directions), 0))


def _projected(S: Any, L: Any, shifted: bool, stretched: bool) -> Shadows:
    """Both, on the plane of the extreme eigenvectors of their gap."""
    if len(S) > 2:
        basis = np.linalg.eigh(L - S)[1][:, [0, -1]]
        S, L = basis.T @ S @ basis, basis.T @ L @ basis
    angles = np.linspace(0, np.pi, 360, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    size = max(_reach(S, directions).max(), _reach(L, directions).max(), _NOISE)
    excess = (_reach(S, directions) - _reach(L, directions)) / size
    fails = np.linalg.eigvalsh(L - S)[0] < -_NOISE
    direction = directions[excess.argmax()] if fails else None
    return Shadows(
        S / size**2, L / size**2, direction, (excess if fails else -excess).max(), shifted, stretched
    )


def shadows(smaller: Matrix, larger: Matrix) -> Shadows | None:
    """Two sides of an order, made fit to draw. None if a picture would show nothing."""
    with precisely():
        exact = midpoint(smaller), midpoint(larger)
    top = max(abs(x) for matrix in exact for x in matrix.entries())
    if top == 0 or smaller.nrows() < 2:
        return None
    S, L = (np.array([[float(x / top) for x in row] for row in matrix.tolist()]) for matrix in exact)
    if max(abs(S - S.T).max(), abs(L - L.T).max()) > _NOISE:
        return None
    least = np.linalg.eigvalsh([S, L]).min()
    if shifted := bool(least < -_NOISE):
        S, L = (matrix - 1.5 * least * np.eye(len(S)) for matrix in (S, L))
    found = _projected(S, L, shifted, False)
    if found.gap < _CLEAR:
        # A thin ellipse hides the gap, so the axes are stretched until the two together are round.
        values, vectors = np.linalg.eigh(S + L)
        root = vectors / np.sqrt(np.maximum(values, 1e-3 * values[-1])) @ vectors.T
        rounder = _projected(root @ S @ root, root @ L @ root, shifted, True)
        if rounder.gap > 1.5 * found.gap and (rounder.direction is None) == (found.direction is None):
            found = rounder
    return found if found.gap > _VISIBLE or (found.direction is not None and found.gap > 0) else None


def _figure(fact: Relation, found: Shadows, size: int) -> Figure:
    canvas, v = plane(1.35, 300, 260), found.direction
    canvas.ellipse(found.larger, "first")
    canvas.ellipse(found.smaller, "second")
    said = "The ellipse of the smaller side lies inside that of the larger."
    if v is not None:
        across = np.array([-v[1], v[0]]) * 1.2
        for matrix, kind in ((found.larger, "first"), (found.smaller, "second")):
            canvas.line([_reach(matrix, v) * v + sign * across for sign in (-1, 1)], f"guide {kind}")
        furthest = found.smaller @ v / _reach(found.smaller, v)
        canvas.arrow(furthest, furthest + 0.3 * v, "alarm")
        said = "Along the arrow, the side that should be smaller reaches further, so its ellipse pokes out."
    caption = said
    if found.gap < _VISIBLE:
        caption += " It does so by too little to see."
    if size > 2:
        caption += f" These are shadows on a plane, from {size} dimensions."
    if found.shifted:
        caption += " The same multiple of I was added to both sides, to make them semidefinite."
    if found.stretched:
        caption += " The axes are stretched, for both alike, to make the gap visible."
    smaller, larger = fact.terms if fact.op[0] == "<" else fact.terms[::-1]
    legend: list[tuple[str, Markup | str]] = [("first", math(larger)), ("second", math(smaller))]
    return Figure(canvas.svg(said), legend, caption)


def order_figure(example: Example, holds: bool) -> Figure | None:
    """An order between two matrices in an example, if the picture shows that it `holds`, or not."""
    known = {value.term: value.matrix for value in example.sides}
    for fact in (example.facts[-1], *example.facts):
        drawable = all(term in known and term.op != "zeros" for term in fact.terms)
        if isinstance(fact, Relation) and fact.op[0] in "<>" and drawable:
            sides = [known[term] for term in (fact.terms if fact.op[0] == "<" else fact.terms[::-1])]
            if (found := shadows(*sides)) and (found.direction is None) == holds:
                return _figure(fact, found, sides[0].nrows())
    return None
