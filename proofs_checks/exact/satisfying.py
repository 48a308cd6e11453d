"""Whether some values of the bound names meet some demands: yes by an example, and no only by an argument.

The arguments are a loop over an index, elimination for linear equations, the values of a polynomial on a
lattice that settles its degree, the bordered matrix of a scalar quadratic (also on a sphere or a ball), and
the real roots in one free scalar. Without one the fact is undecided: it meets no hypothesis and refutes
nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations

from flint import fmpq

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import Seeded
from proofs_checks.exact.conditions import FULL_RANKS, LINEAR_KINDS, RESIDUALS
from proofs_checks.exact.demands import Demand, Space, all_hold, any_holds, kinds_of, residuals
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition, Graph
from proofs_checks.exact.growth import degree_in
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.matrix_families import MatrixFamilies
from proofs_checks.exact.one_scalar import is_met_on_line
from theory.language.properties import DEFINITE, SEMIDEFINITE

_TRIES = (("generic", 1), ("sparse", 1), ("plain", fmpq(1, 64)), ("plain", 64))  # a style and a factor
# The signs of a scalar at which a condition holds.
_SIGNS = {
    "zero": {0},
    SEMIDEFINITE: {0, 1},
    DEFINITE: {1},
    **{kind: {-1, 1} for kind in ("nonzero", *FULL_RANKS)},
}


def degree_of_equation(graph: Graph, condition: Condition, names: frozenset[str]) -> int | None:
    """That of what an equation says is zero, or None if it is no equation or no polynomial."""
    degree = degree_in(graph, condition.node, names) if condition.kind in RESIDUALS else None
    return degree if degree is None or condition.kind in LINEAR_KINDS else 2 * degree


def is_satisfiable(point: Point, names: Sequence[str], demands: Sequence[Demand]) -> bool | None:
    """The values that the point itself gives the names are tried first."""
    for name in names:
        if size := point.graph.variables[name].index_of:
            others = [other for other in names if other != name]
            places = (point.changed({name: mx.scalar(k + 1)}) for k in range(size.at(point.sizes)))
            return any_holds(is_satisfiable(place, others, demands) for place in places)
    moving = [demand for demand in demands if not demand.condition.node.reads.isdisjoint(names)]
    fixed = all_hold(demand.status(point) for demand in demands if demand not in moving)
    if fixed is False or not moving or _meets(point, moving):
        return fixed
    try:
        found = _in_space(Space.around(point, names), moving)
    except Undefined:
        found = None
    if found is None and any(_meets(other, moving) for other in redrawn(point, names)):
        found = True
    return all_hold([fixed, found])


def _meets(point: Point, demands: Sequence[Demand]) -> bool:
    return all(demand.status(point) for demand in demands)


def redrawn(point: Point, names: Sequence[str]) -> Iterator[Point]:
    choices, variables = Seeded(), [point.graph.variables[name] for name in names]
    for style, factor in _TRIES:
        draw = MatrixFamilies(choices, style)
        point.meter.work += 15 * len(names) * point.weight
        values = {}
        for variable in variables:
            rows, cols = (size.at(point.sizes) for size in variable.shape)
            values[variable.name] = draw.matrix(rows, cols, kinds_of(variable)) * factor
        yield point.changed(values)


def _in_space(whole: Space, demands: Sequence[Demand]) -> bool | None:
    graph, names = whole.point.graph, frozenset(whole.names)
    linear = [x for x in demands if x.wanted and degree_of_equation(graph, x.condition, names) in (0, 1)]
    space = whole.solving([demand.condition for demand in linear])
    if space is None:
        return False
    rest = [demand for demand in demands if demand not in linear]
    if not rest or not space.basis:
        return all_hold(demand.status(space.corner()) for demand in rest)
    if any(_is_constant(space, demand) and demand.status(space.corner()) is False for demand in rest):
        return False
    if len(space.basis) == 1:
        return is_met_on_line(names, lambda t: space.at([t]), rest)
    if (found := _by_quadratics(space, rest)) is not None:
        return found
    steps = MatrixFamilies(Seeded(), "generic").numbers(len(space.basis))
    tries = (
        space.corner(),
        space.corner(0),
        *(space.at([x * factor for x in steps]) for _, factor in _TRIES[1:]),
    )
    return any(_meets(point, rest) for point in tries) or None


def _is_constant(space: Space, demand: Demand) -> bool:
    """Whether what decides it is the same polynomial everywhere."""
    graph, names, condition = space.point.graph, frozenset(space.names), demand.condition
    if condition.kind in _SIGNS:
        condition = Condition("zero", condition.node)
    degree = degree_of_equation(graph, condition, names)
    if degree is None:
        return False
    try:
        start = residuals(space.corner(), [condition])
        return mx.is_exact(start) and all(residuals(x, [condition]) == start for x in space.lattice(degree))
    except Undecided:
        return False


def _quadratics(space: Space, demands: Sequence[Demand]) -> Iterator[tuple[Demand, Matrix, set[int]]]:
    """Each demand on a scalar of degree at most 2, with its bordered matrix and the signs that meet it."""
    for demand in demands:
        kind, node, _ = demand.condition
        degree = degree_in(space.point.graph, node, frozenset(space.names))
        if kind in _SIGNS and degree in (0, 1, 2) and mx.shape(space.corner().value(node)) == (1, 1):
            yield (
                demand,
                space.bordered(node),
                _SIGNS[kind] if demand.wanted else {-1, 0, 1} - _SIGNS[kind],
            )


def _by_quadratics(space: Space, demands: Sequence[Demand]) -> bool | None:
    found = list(_quadratics(space, demands))
    for demand, H, signs in found:
        # A quadratic takes a sign unless its matrix forbids that, and with both it takes 0 too.
        taken = {sign for sign in (-1, 1) if not mx.is_semidefinite(H * -sign)}
        if len(taken) == 2 or signs & taken:
            if len(demands) == 1:
                return True
        elif 0 not in signs:
            return False
        else:
            # A semidefinite form is 0 just on the null space of its matrix.
            part = space.where(H)
            return part is not None and _in_space(part, [other for other in demands if other is not demand])
    return False if any(_excludes(one[1:], other[1:]) for one, other in permutations(found, 2)) else None


def _excludes(first: tuple[Matrix, set[int]], second: tuple[Matrix, set[int]]) -> bool:
    """Whether the second has the wrong sign wherever the first has the right one, as on a sphere.

    The multiple of the first that is tried is the one that cancels the constant term.
    """
    (G, allowed), (H, signs) = first, second
    if not G[0, 0] or signs not in ({1}, {-1}):
        return False
    H = H * min(signs)
    ratio = H[0, 0] / G[0, 0]
    return all(ratio * sign <= 0 for sign in allowed) and mx.is_semidefinite(G * ratio - H)
