"""Changes of units: a power of two for each variable, such that the terms of each sum stay comparable.

If each variable is multiplied by 2^e, a term is multiplied by 2 to a linear form in the e: its degree. Terms
that are added, stacked or equated should have equal degrees, and those equations leave a space of exponents.
"""

from collections.abc import Iterable, Sequence
from math import lcm

import numpy as np
from flint import fmpq

from proofs_checks.exact import Choices, Generator
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node, degree_of
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.cases import to_exact
from theory.language.graphs import below
from theory.language.operators import DERIVATIVES, Degree

Exponents = dict[str, int]

REACH = 20  # of the exponent along one free direction; 10 misses absolute thresholds
FAR = (-34, -34, -30, 30)  # along all directions at once, past the 1e-8 of `allclose`
TOGETHER = (-13, -13, -6, 6, 13)  # short of the absolute eps that SciPy's iterations add to a divisor
FURTHEST = 70  # of any exponent
IMBALANCE = 8  # of two terms of a sum; at 20, honest rearrangements of a formula cancel too much

_RIGID = ("orthogonal", "orthonormal columns", "idempotent", "projector")
_POWERS = {"inverse": -1, "pinv": -1, "sqrt": 0.5, "rank": 0, "Var": 2, "MSEM": 2, "MSE": 2, "ginv": -1}
_SIZED = ("det", "sizepower", "prod", "realpower")  # their degree may depend on the sizes
_PLACES = ("at", "without", "span", "bound")


class _Degrees:
    """The degree of each node below some roots (None for zero), and the forms that should vanish."""

    def __init__(self, point: Point, names: Sequence[str], roots: Iterable[Node]) -> None:
        self.point, self.names = point, names
        self.none = np.zeros(len(names))
        self.of: dict[Node, Array | None] = {}
        self.balances: list[Array] = []
        nodes = below(roots)
        self._visit(nodes)
        graph = point.graph
        averaged = graph.sources(below(node for node in nodes if node.is_moment))
        for name in averaged:
            node, (mean, cov) = graph.make("var", value=name), graph.laws[name]
            self._visit(below([node, mean, cov]))
            spread = self.of[cov]
            self._common([self.of[node], self.of[mean], None if spread is None else spread / 2])
        for pair, C in graph.correlations.items():
            if set(pair) <= set(averaged):
                self._visit(below([C]))
                self._common([np.array([float(name in pair) for name in names]), self.of[C]])

    def _visit(self, nodes: list[Node]) -> None:
        for node in nodes:
            if node not in self.of:
                self.of[node] = self._degree(node, [self.of[arg] for arg in node.args])

    def _common(self, degrees: Sequence[Array | None]) -> Array | None:
        first, *rest = [degree for degree in degrees if degree is not None] or [None]
        self.balances += [first - other for other in rest]
        return first

    def _degree(self, node: Node, args: list[Array | None]) -> Array | None:
        if node.op in (*_PLACES, "log"):  # other units only add a constant to a logarithm
            return self.none
        if not args:
            if node.op == "zeros" or (node.op == "number" and not node.value):
                return None
            return np.array([float(node.op == "var" and name == node.value) for name in self.names])
        if degree_of(node) is Degree.PRODUCT or node.op in ("div", "Cov"):
            left, right = args[0], args[-1]
            if left is None or right is None:
                return None
            return left - right if node.op == "div" else left + right
        if node.op in ("given", "ginv"):
            return None if args[0] is None else args[0] * self._power(node)
        if node.op in DERIVATIVES:
            function, variable = args
            order = 2 if node.op == "hessian" else 1
            return None if function is None or variable is None else function - order * variable
        if node.op == "realpower" and not node.args[0].reads:
            return None if args[1] is None else args[1] * self._exponent(node.args[0])
        if node.op in ("exp", "realpower"):
            return self._common([self.none, *args])
        degree = self._common(args)
        return None if degree is None else degree * self._power(node)

    def _exponent(self, node: Node) -> float:
        return float(self.point.value(node)[0, 0])

    def _power(self, node: Node) -> float:
        if node.op == "prod":
            return int(node.value[1].at(self.point.sizes))
        if node.op == "det":
            return self.point.graph.shapes[node.args[0]].rows.at(self.point.sizes)
        if node.op in ("power", "sizepower"):
            return int(node.value if node.op == "power" else node.value.at(self.point.sizes))
        return _POWERS.get(node.op, 1)


def _solutions(forms: list[Array], count: int) -> Array:
    """Rows of whole numbers that span the exponents at which all the forms vanish."""
    basis = mx.null_space(to_exact(np.array([np.zeros(count), *forms]))) if count else []
    rows = [[int(x * lcm(*(int(y.q) for y in row))) for x in row] for row in basis]
    return np.array(rows, dtype=int).reshape(len(rows), count)


def _signed(choices: Choices, reach: int) -> int:
    """One of 0, -1, 1, -2, ... up to the reach."""
    choice = choices.choose(2 * reach + 1)
    return -(choice + 1) // 2 if choice % 2 else choice // 2


class UnitSpace:
    """Exponents that keep a generator's hypotheses, and that balance the sums in some formulas."""

    def __init__(self, generator: Generator, formulas: Sequence[Node]) -> None:
        self.names = [name for name, kinds in generator.kinds.items() if INDEX not in kinds]
        self.formulas = formulas
        self.hypotheses = [goal for goal in generator.conditions if goal.kind != "defined"]
        self.sized = any(node.op in _SIZED for node in generator.graph.nodes.values())
        self._spaces: dict[tuple[int, ...], tuple[Array, Array, Array]] = {}

    def _space(self, point: Point) -> tuple[Array, Array, Array]:
        """The exponents that keep the hypotheses, those that also keep the balance, and its forms."""
        key = tuple(point.sizes.values()) if self.sized else ()
        if key not in self._spaces:
            assumed = _Degrees(point, self.names, [goal.node for goal in self.hypotheses])
            fixed = [assumed.of[goal.node] for goal in self.hypotheses if goal.kind in _RIGID]
            hard = assumed.balances + [degree for degree in fixed if degree is not None]
            soft, count = _Degrees(point, self.names, self.formulas).balances, len(self.names)
            forms = np.array([np.zeros(count), *soft])
            self._spaces[key] = _solutions(hard, count), _solutions(hard + soft, count), forms
        return self._spaces[key]

    def draw(self, choices: Choices, point: Point, reach: float = 1) -> Exponents:
        """`reach` is a share of the usual range."""
        allowed, balanced, _ = self._space(point)
        if chance(choices, 1, 6):
            steps = np.full(len(balanced), int(pick(choices, FAR) * reach))
        else:
            steps = np.array([_signed(choices, int(REACH * reach)) for _ in balanced], dtype=int)
        while np.abs(steps @ balanced).max(initial=0) > FURTHEST * reach:
            steps = np.trunc(steps * 0.75).astype(int)
        for lean in (4, 2, 1):
            tilt = np.array([_signed(choices, lean) for _ in allowed], dtype=int) @ allowed
            if self._balances(point, tilt):
                return self._named(steps @ balanced + tilt)
        return self._named(steps @ balanced)

    def draw_together(self, choices: Choices, point: Point) -> Exponents:
        """One step along all directions, since a test to stop may add the norms of two inputs."""
        balanced = self._space(point)[1]
        return self._named(np.full(len(balanced), pick(choices, TOGETHER)) @ balanced)

    def neighbours(self, point: Point, exponents: Exponents) -> list[Exponents]:
        """Balanced exponents near these, and none at all, with the plainest first."""
        allowed, balanced, _ = self._space(point)
        now = np.array([exponents.get(name, 0) for name in self.names], dtype=int)
        steps = [sign * length for length in (1, 2, 4, 8, 16) for sign in (1, -1)]
        options = [now * 0, *(now + step * row for row in (*balanced, *allowed) for step in steps)]
        distinct = sorted({tuple(x): x for x in options}.values(), key=lambda x: np.abs(x).sum())
        return [self._named(x) for x in distinct if self._balances(point, x)]

    def _balances(self, point: Point, exponents: Array) -> bool:
        return bool(np.abs(self._space(point)[2] @ exponents).max() <= IMBALANCE)

    def _named(self, exponents: Array) -> Exponents:
        return {name: e for name, e in zip(self.names, exponents.tolist(), strict=True) if e}


def rescaled(point: Point, exponents: Exponents) -> Point:
    """The point in other units. It is for the caller to check that the hypotheses still hold."""
    return point.changed({name: point.values[name] * fmpq(2) ** e for name, e in exponents.items()})
