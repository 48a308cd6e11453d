"""The Loewner order as nested ellipses.

The ellipse of a semidefinite M reaches sqrt(v' M v) in each unit direction v. So S <= L just when the ellipse
of S lies inside that of L, and where it does not, some direction shows it poking out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from proofs_checks.instances.enclosures import midpoint, precisely
from proofs_checks.instances.matrices import Matrix
from proofs_checks.lessons import Example
from proofs_checks.reports.drawing import Figure, plane
from proofs_checks.reports.html import math
from theory.language import Relation

_NOISE = 1e-12
_VISIBLE = 0.02  # of the larger ellipse: a smaller gap cannot be seen, so nothing is drawn


@dataclass(frozen=True)
class Shadows:
    """Two 2 x 2 semidefinite matrices on one scale, and where the smaller reaches beyond the other."""

    smaller: Any
    larger: Any
    direction: Any | None
    shifted: bool  # the same multiple of I was added to both, which keeps the order


def _reach(matrix: Any, directions: Any) -> Any:
    return np.sqrt(np.maximum(np.einsum("...i,ij,...j", directions, matrix, directions), 0))


def shadows(smaller: Matrix, larger: Matrix) -> Shadows | None:
    """Both, on the plane of the extreme eigenvectors of their gap. None if a picture would show nothing."""
    with precisely():
        exact = midpoint(smaller), midpoint(larger)
    top = max(abs(x) for matrix in exact for x in matrix.entries())
    if top == 0 or smaller.nrows() < 2:
        return None
    S, L = (np.array([[float(x / top) for x in row] for row in matrix.tolist()]) for matrix in exact)
    if max(abs(S - S.T).max(), abs(L - L.T).max()) > _NOISE:
        return None
    if len(S) > 2:
        basis = np.linalg.eigh(L - S)[1][:, [0, -1]]
        S, L = basis.T @ S @ basis, basis.T @ L @ basis
    least = min(np.linalg.eigvalsh(S)[0], np.linalg.eigvalsh(L)[0])
    if shifted := bool(least < -_NOISE):
        S, L = S - 1.5 * least * np.eye(2), L - 1.5 * least * np.eye(2)
    angles = np.linspace(0, np.pi, 360, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    size = max(_reach(S, directions).max(), _reach(L, directions).max())
    excess = _reach(S, directions) - _reach(L, directions)
    fails = np.linalg.eigvalsh(L - S)[0] < -_NOISE
    if (excess if fails else -excess).max() <= max(_VISIBLE * size, 1e-6):
        return None
    return Shadows(S / size**2, L / size**2, directions[excess.argmax()] if fails else None, shifted)


def _figure(fact: Relation, found: Shadows, size: int) -> Figure:
    canvas, v = plane(1.3, 280, 240), found.direction
    canvas.ellipse(found.larger, "first")
    canvas.ellipse(found.smaller, "second")
    said = "The ellipse of the smaller side lies inside that of the larger."
    if v is not None:
        across = np.array([-v[1], v[0]]) * 1.2
        for matrix, kind in ((found.larger, "first"), (found.smaller, "second")):
            canvas.line([_reach(matrix, v) * v + sign * across for sign in (-1, 1)], f"guide {kind}")
        canvas.arrow([0, 0], (_reach(found.smaller, v) + 0.22) * v, "alarm")
        said = "Along the arrow, the side that should be smaller reaches further, so its ellipse pokes out."
    caption = said + f" These are shadows on a plane, from {size} dimensions." * (size > 2)
    caption += " The same multiple of I was added to both sides, to make them semidefinite." * found.shifted
    smaller, larger = fact.terms if fact.op[0] == "<" else fact.terms[::-1]
    legend: list[tuple[str, Markup | str]] = [("first", math(larger)), ("second", math(smaller))]
    return Figure(canvas.svg(said), legend, caption)


def order_figure(example: Example, holds: bool) -> Figure | None:
    """The last order between two matrices in an example, if the picture shows that it `holds`, or not."""
    known = {value.term: value.matrix for value in example.sides}
    for fact in reversed(example.facts):
        drawable = all(term in known and term.op != "zeros" for term in fact.terms)
        if isinstance(fact, Relation) and fact.op[0] in "<>" and drawable:
            sides = [known[term] for term in (fact.terms if fact.op[0] == "<" else fact.terms[::-1])]
            if (found := shadows(*sides)) and (found.direction is None) == holds:
                return _figure(fact, found, sides[0].nrows())
    return None
