"""Changing a drawn point until it meets its conditions, one condition at a time.

A move undoes the operations of a term down to one variable (X'X = S), solves the equations that are affine in
one (A B = B A), scales or shifts one and bisects to the edge, finds rational roots along a line (a^2 + b^2 =
1), builds from the factors of a polynomial (A^3 = A), or tries each pattern.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from flint import fmpq, fmpq_mat

from proofs_checks.exact import affine, enclosures, lines
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.affine import Equation
from proofs_checks.exact.choices import chance, pick, shuffled
from proofs_checks.exact.conditions import (
    FULL_RANKS,
    LINEAR_KINDS,
    ORDERS,
    RESIDUALS,
    SYNONYMS,
    decide,
    is_met,
)
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import QUANTIFIED, Condition, Node
from proofs_checks.exact.instance import Undefined
from proofs_checks.exact.inversion import Inversion
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.matrix_families import MatrixFamilies
from proofs_checks.exact.sizing import HEAVY, Sizes
from proofs_checks.exact.special_matrices import LONG_PATTERNS, PATTERNS
from theory.language.operators import OPERATORS
from theory.language.properties import DEFINITE, SEMIDEFINITE, TRIANGLES
from theory.language.scope import Variable
from theory.language.sizes import Shape

RIGID = frozenset({"orthogonal", "orthonormal columns", "idempotent", "projector", INDEX})
TRIES = 3  # moves for one condition, unless the caller gives more
_MOST_BITS = 400  # in an entry that a move makes

Unmet = tuple[int, Condition]
Move = Callable[[Point, Condition, str], Point | None]


def unmet(point: Point, conditions: Sequence[Condition]) -> Unmet | None:
    """The place of the first condition that is not met, and it or what it needs in order to exist."""
    for index, goal in enumerate(conditions):
        try:
            if goal not in point.met and decide(point, goal) is not True:
                return index, goal
        except Undefined as error:
            node = error.node
            if node is None or node.op not in OPERATORS:
                return index, Condition("defined", goal.node)
            needs = "invertible" if node.op == "sizepower" else OPERATORS[node.op].needs
            needs = SYNONYMS.get(needs, needs)
            return index, Condition(needs, node.args[-1]) if needs else Condition("defined", goal.node)
    return None


class Adjuster:
    """The moves that may make a condition true. None of them is trusted: every result is checked."""

    def __init__(
        self, draw: MatrixFamilies, kinds: dict[str, frozenset[str]], conditions: Sequence[Condition]
    ):
        self.draw, self.choices, self.kinds, self.conditions = draw, draw.choices, kinds, conditions
        self.kept: Sequence[Condition] = ()  # the conditions that the present move should not break

    def drawn(self, variable: Variable, sizes: Sizes) -> Matrix:
        if variable.index_of:
            return mx.scalar(1 + self.choices.choose(variable.index_of.at(sizes)))
        rows, cols = variable.shape
        return self.draw.matrix(rows.at(sizes), cols.at(sizes), self.kinds[variable.name])

    def run(self, point: Point, tries: int = TRIES) -> Point | None:
        """A point that meets every condition, within about this many moves for each."""
        left = tries * 2 + len(self.conditions)
        fault = unmet(point, self.conditions)
        while fault is not None:
            index, goal = fault
            self.kept = self.conditions[:index]
            fallback: tuple[Point, Unmet | None] | None = None
            for _, candidate in zip(range(tries), self.candidates(point, goal), strict=False):
                left -= 1
                if candidate is not None and is_met(candidate, goal):
                    fault = unmet(candidate, self.conditions)
                    if fault is None or fault[0] >= index or self._follows(fault[1], goal):
                        point = candidate
                        break
                    if fault[1].node.op != "var":
                        fallback = candidate, fault
            else:
                fallback = fallback or self._zeroed(point, goal)
                if fallback is None:
                    return None
                point, fault = fallback
            if fault is not None and left <= 0:
                return None
        return point

    def _zeroed(self, point: Point, goal: Condition) -> tuple[Point, Unmet | None] | None:
        """The last resort of a sparse draw, since an equation in one variable may leave it only zero."""
        if self.draw.style not in ("sparse", "extreme") or goal.kind != "zero" or len(goal.node.reads) != 1:
            return None
        zeroed = point.changed({name: point.values[name] * 0 for name in goal.node.reads})
        return (zeroed, None) if unmet(zeroed, self.conditions) is None else None

    def _follows(self, broken: Condition, goal: Condition) -> bool:
        """Whether a broken equation only defines a variable, which can follow without disturbing the goal."""
        names = broken.defines - goal.node.reads
        return any(self.kinds[name] <= {"symmetric", *ORDERS, *FULL_RANKS} for name in names)

    def force(self, point: Point, goal: Condition) -> Point | None:
        """One move for a condition, which may hold already: an inequality is then taken to its edge."""
        self.kept = self.conditions
        names = [name for name in self.kinds if name in goal.node.reads]
        if not names:
            return None
        return self._attempt(pick(self.choices, self._moves(goal)), point, goal, pick(self.choices, names))

    def tighten(self, point: Point, goal: Condition, bits: int) -> Point | None:
        """Takes an inequality that holds to within so many bits of its edge."""
        name = pick(self.choices, [name for name in self.kinds if name in goal.node.reads])
        return self._attempt(partial(self.rescale, bits=bits), point, goal, name)

    def candidates(self, point: Point, goal: Condition) -> Iterator[Point | None]:
        names = [name for name in self.kinds if name in goal.node.reads]
        if not names:
            return
        names.sort(key=partial(self._stiffness, point, goal))
        moves = self._moves(goal)
        if self.draw.style == "special" and self.match in moves and len(names) == 1:
            moves = [self.match, *(move for move in moves if move != self.match)]
        if point.weight > HEAVY:
            moves = [move for move in moves if move in (self.invert, self.redraw, self.match, self.rescale)]
        # The likelier moves and variables first. For variety, an unlikely pair often goes before them.
        pairs = sorted((i + j, i, j) for i in range(len(moves)) for j in range(len(names)))
        if self.draw.style != "generic" and chance(self.choices, 2, 3):
            i = self.choices.choose(len(moves)) if chance(self.choices, 1, 2) else 0
            j = self.choices.choose(len(names))
            pairs.remove((i + j, i, j))
            pairs.insert(0, (0, i, j))
        for _, i, j in pairs:
            if self._applies(moves[i], point, goal, names[j]):
                yield self._attempt(moves[i], point, goal, names[j])
        while True:
            yield self._attempt(pick(self.choices, moves), point, goal, pick(self.choices, names))

    def _stiffness(self, point: Point, goal: Condition, name: str) -> tuple[int, int]:
        """Low for a variable that can change without breaking much."""
        kinds, (rows, cols) = self.kinds[name], mx.shape(point.values[name])
        tied = [x.kind for x in self.conditions if name in x.node.reads and x.node.op != "var" and x != goal]
        cost = 3 * sum(kind in RESIDUALS for kind in tied) + sum(kind in ORDERS for kind in tied)
        if name in goal.defines:
            cost -= 1
        if not RIGID.isdisjoint(kinds):
            cost += 4
        if "diagonal" in kinds:
            cost += 1
        if goal.kind in ORDERS and goal.sides and name not in goal.sides[0].reads:
            cost += 1
        if goal.kind in RESIDUALS and not kinds.isdisjoint(ORDERS):
            cost += 1
        return cost, -rows * cols

    def _moves(self, goal: Condition) -> list[Move]:
        if goal.node.is_transcendental:
            if goal.kind == "zero":
                return [self.solve, self.along_line, self.copy, self.by_chords, self.invert, self.redraw]
            if goal.kind in ORDERS:
                return [self.invert, self.rescale, self.redraw, self.copy, self.by_chords]
        if goal.kind in LINEAR_KINDS:
            return [
                self.invert,
                self.solve,
                self.redraw,
                self.match,
                self.along_line,
                self.solve_jointly,
                self.annihilate,
                self.secant,
            ]
        if goal.kind in ORDERS and goal.node.op == "coefficients":
            # Each variable gives only some entries of the matrix of a quadratic, so they move together.
            return [self.solve_jointly, self.invert, self.rescale, self.redraw, self.solve, self.along_line]
        if goal.kind in ORDERS:
            return [self.invert, self.rescale, self.redraw, self.solve, self.along_line]
        if goal.kind in RESIDUALS:
            return [self.invert, self.redraw]
        if goal.kind == QUANTIFIED:
            return [self.redraw, self.rescale]
        return [self.redraw] if goal.kind == "defined" else [self.redraw, self.invert]

    def _applies(self, move: Move, point: Point, goal: Condition, name: str) -> bool:
        if move in (self.annihilate, self.match):
            return len(goal.node.reads) == 1
        if move == self.secant:
            return bool(mx.shape(point.value(goal.node)) == (1, 1))
        return move != self.solve or affine.degree(point, goal.node, frozenset([name])) <= 1

    def _attempt(self, move: Move, point: Point, goal: Condition, name: str) -> Point | None:
        point.meter.work += 10
        if INDEX in self.kinds[name]:
            return point.changed({name: self.drawn(point.graph.variables[name], point.sizes)})
        try:
            result = move(point, goal, name)
        except Undefined:
            return None
        if result is None:
            return None
        fresh = (value for key, value in result.values.items() if value is not point.values[key])
        return result if all(mx.height(value) <= _MOST_BITS for value in fresh) else None

    def target(self, point: Point, goal: Condition) -> Matrix:
        """A value of the node that meets the condition."""
        rows, cols = mx.shape(value := point.value(goal.node))
        if goal.kind == "zero":
            return fmpq_mat(rows, cols)
        point.meter.work += 10 * point.weight
        if goal.kind in ORDERS and self.draw.style != "generic":
            if goal.kind == SEMIDEFINITE and chance(self.choices, 1, 4):
                return fmpq_mat(rows, cols)
            if self.draw.style != "plain" and chance(self.choices, 1, 4):
                small = pick(self.choices, (fmpq(1, 4), fmpq(1, 100), fmpq(1, 10**16)))
                return self.draw.matrix(rows, cols, (goal.kind,)) * small
        if goal.kind in LINEAR_KINDS and mx.is_exact(value) and chance(self.choices, 1, 2):
            return value - RESIDUALS[goal.kind](value) / (2 if goal.kind in ("symmetric", "skew") else 1)
        return self.draw.matrix(rows, cols, (goal.kind,))

    def redraw(self, point: Point, goal: Condition, name: str) -> Point:
        point.meter.work += 15 * point.weight
        draw = self.draw
        if goal.kind in RESIDUALS and chance(self.choices, 1, 2):
            draw = MatrixFamilies(self.choices, pick(self.choices, ("sparse", "special")), draw.squares)
        return point.changed({name: draw.matrix(*mx.shape(point.values[name]), self.kinds[name])})

    def invert(self, point: Point, goal: Condition, name: str) -> Point | None:
        def stuck(point: Point, node: Node, target: Matrix, name: str) -> Point | None:
            return self._solve(point, Equation(node, lambda value: value - target), [name])

        return Inversion(self.draw, name, stuck).assign(point, goal.node, self.target(point, goal))

    def _equation(self, point: Point, goal: Condition) -> Equation:
        if goal.kind in LINEAR_KINDS:
            return Equation(goal.node, RESIDUALS[goal.kind])
        target = self.target(point, goal)
        return Equation(goal.node, lambda value: value - target)

    def solve(self, point: Point, goal: Condition, name: str) -> Point | None:
        return self._solve(point, self._equation(point, goal), [name])

    def solve_jointly(self, point: Point, goal: Condition, name: str) -> Point | None:
        """Solves for as many variables together as leave the equation affine."""
        names: list[str] = []
        others = [x for x in self.kinds if x in goal.node.reads and x != name]
        for other in [name, *shuffled(self.choices, others)]:
            together = frozenset([*names, other])
            if RIGID.isdisjoint(self.kinds[other]) and affine.degree(point, goal.node, together) <= 1:
                names.append(other)
        return self._solve(point, self._equation(point, goal), names) if names else None

    def _solve(self, point: Point, equation: Equation, names: list[str]) -> Point | None:
        """Solves an equation together with the earlier ones that are affine in the same variables."""
        unknown = frozenset(names)
        if affine.degree(point, equation.node, unknown) > 1:
            return None
        equations = [equation] + [
            Equation(kept.node, RESIDUALS[kept.kind if kept.kind in LINEAR_KINDS else "symmetric"])
            for kept in self.kept
            if (kept.kind in LINEAR_KINDS or kept.kind in ORDERS) and kept.node.op != "var"
            if affine.degree(point, kept.node, unknown) == 1
        ]
        solved = affine.solve(point, equations, {name: self.kinds[name] for name in names}, self.choices)
        for name in names:
            if solved is not None and not self.kinds[name].isdisjoint(ORDERS):
                solved = self._lifted(solved, equation, name)
        return solved

    def _lifted(self, point: Point, equation: Equation, name: str) -> Point:
        """Adds a multiple of I to a solution that should be semidefinite, if it stays a solution."""
        value = point.values[name]
        if mx.is_semidefinite(value, DEFINITE in self.kinds[name]):
            return point
        shift = fmpq(max(sum(map(abs, row)) for row in value.tolist())).floor() + 1
        lifted = point.changed({name: value + mx.eye(value.nrows()) * shift})
        return lifted if enclosures.is_zero(equation.residual(lifted.value(equation.node))) else point

    def rescale(self, point: Point, goal: Condition, name: str, bits: int = 0) -> Point | None:
        """Scales or shifts a variable until an inequality turns, then bisects back towards the edge."""
        value, held = point.values[name], is_met(point, goal)
        shift = value.nrows() == value.ncols() and chance(self.choices, 1, 3)

        def at(t: fmpq) -> Point:
            t = t * abs(t) if self.draw.squares else t
            return point.changed({name: value + mx.eye(value.nrows()) * (t - 1) if shift else value * t})

        ups = [fmpq(2) ** k for k in (1, 2, 4, 8, 24, 50)]
        steps = [t for up in ups for t in (up, -up if shift else 1 / up)] + [fmpq(-1), fmpq(0)]
        turned = next((t for t in steps if is_met(at(t), goal) != held), None)
        if turned is None:
            return None
        inside, outside = (fmpq(1), turned) if held else (turned, fmpq(1))
        gentle = self.draw.style in ("generic", "plain", "sparse") and not held
        if bits:
            bits += turned.height_bits()
        elif not gentle:
            bits = pick(self.choices, (0, 3, 6, 6, 12, 12, 60, 60))
        if point.weight > HEAVY:
            return at(inside)
        for _ in range(bits):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_met(at(middle), goal) else (inside, middle)
        return at(inside)

    def _line(self, point: Point, name: str) -> tuple[Matrix, Matrix]:
        """A start and a direction that keep the linear properties of a variable."""
        value, kinds = point.values[name], self.kinds[name]
        way = self.choices.choose(4)
        if way == 0 and not mx.is_zero(value):
            return value * 0, value
        if way == 1 and value.nrows() == value.ncols() and "skew" not in kinds:
            return value, mx.eye(value.nrows())
        sparse = MatrixFamilies(self.choices, "sparse")
        return value, sparse.matrix(*mx.shape(value), {"nonzero", *_linear_kinds(kinds)})

    def along_line(self, point: Point, goal: Condition, name: str) -> Point | None:
        """Moves a variable along a line: to a rational root, or between the roots for an inequality."""
        start, direction = self._line(point, name)
        squared = self.draw.squares and mx.is_zero(start)  # so that a rational root stays one

        def at(t: fmpq) -> Point:
            return point.changed({name: start + direction * (t * t if squared else t)})

        def measure(t: fmpq) -> fmpq:
            value = at(t).value(goal.node)
            if goal.kind in ORDERS:
                return value.det()
            return sum(x * (k * k + 1) for k, x in enumerate(RESIDUALS[goal.kind](value).entries()))

        point.meter.work += 150
        polynomial = lines.numerator(measure)
        if not polynomial:
            return None
        roots = enclosures.real_roots(polynomial)
        places = [root for root in roots if type(root) is fmpq]
        if goal.kind in ORDERS and roots:
            edges = sorted(root if type(root) is fmpq else enclosures.rational(root) for root in roots)
            places += map(lines.simplest_between, [edges[0] - 2, *edges], [*edges, edges[-1] + 2])
        own = [kept for kept in self.kept if kept.node.op == "var" and kept.node.value == name]
        found = (at(t) for t in shuffled(self.choices, places))
        return next((x for x in found if all(is_met(x, wanted) for wanted in (goal, *own))), None)

    def by_chords(self, point: Point, goal: Condition, name: str) -> Point | None:
        """Moves a variable along a line, to a short fraction that seems to be a root."""
        start, direction = self._line(point, name)

        def at(t: fmpq) -> Point:
            return point.changed({name: start + direction * t})

        point.meter.work += 150
        root = lines.near_root(lambda t: sum(enclosures.midpoint(at(t).value(goal.node)).entries()))
        return None if root is None else at(root)

    def copy(self, point: Point, goal: Condition, name: str) -> Point:
        """Makes the variables of each shape equal, which is where a divergence is zero."""
        variables, first = point.graph.variables, dict[Shape, Matrix]()
        names = [name, *(x for x in self.kinds if x in goal.node.reads and INDEX not in self.kinds[x])]
        return point.changed({x: first.setdefault(variables[x].shape, point.values[x]) for x in names})

    def match(self, point: Point, goal: Condition, name: str) -> Point | None:
        """Tries each pattern, for the most of the conditions that are on this variable alone."""
        rows, cols = mx.shape(point.values[name])
        if rows * cols == 1 or min(rows, cols) > mx.SMALL:
            return None
        own = [x for x in self.conditions if x.node.reads == {name} and x.kind != "defined"]
        draw, best, most = MatrixFamilies(self.choices, "special"), None, -1
        for pattern in shuffled(self.choices, PATTERNS):
            point.meter.work += 12 * point.weight
            value = (
                pattern(draw, rows, cols) if max(rows, cols) <= mx.SMALL or pattern in LONG_PATTERNS else None
            )
            if value is None:
                continue
            if _symmetry(self.kinds[name]):
                value = value.transpose() * value
            if is_met(candidate := point.changed({name: value}), goal):
                met = sum(is_met(candidate, x) for x in own)
                if met == len(own):
                    return candidate
                if met > most:
                    best, most = candidate, met
        return best

    def _followed(self, point: Point) -> Point:
        """With each scalar that an earlier equation defines set to its value."""
        for kept in self.kept:
            for side, other in zip(kept.sides, kept.sides[::-1], strict=True):
                if side.op == "var" and side.value in kept.defines and mx.shape(point.value(side)) == (1, 1):
                    point = point.changed({side.value: enclosures.nearby(point.value(other))})
        return point

    def secant(self, point: Point, goal: Condition, name: str) -> Point | None:
        """From a simple solution of a scalar equation to a less simple one: a chord meets a quadric twice."""
        names = [x for x in self.kinds if x in goal.node.reads and RIGID.isdisjoint(self.kinds[x])]
        if mx.shape(point.value(goal.node)) != (1, 1):
            return None

        def drawn(style: str) -> dict[str, Matrix]:
            draw = MatrixFamilies(self.choices, style)
            point.meter.work += 15 * len(names) * point.weight
            return {x: draw.matrix(*mx.shape(point.values[x]), _linear_kinds(self.kinds[x])) for x in names}

        starts = chain(
            [point], (self._followed(point.changed(drawn(style))) for style in ("sparse", "special") * 4)
        )
        start = next((x for x in starts if is_met(x, goal)), None)
        if start is None:
            return None
        direction = drawn("plain")

        def at(t: fmpq) -> Point:
            return self._followed(start.changed({x: start.values[x] + direction[x] * t for x in names}))

        point.meter.work += 150
        polynomial = lines.numerator(lambda t: at(t).value(goal.node)[0, 0])
        roots = [t for t, _ in polynomial.roots() if t] if polynomial else []
        return at(pick(self.choices, roots)) if roots else None

    def annihilate(self, point: Point, goal: Condition, name: str) -> Point | None:
        """Reads an equation in a square variable as a polynomial, from its values at multiples of I."""
        rows, cols = mx.shape(point.values[name])
        if rows != cols:
            return None
        point.meter.work += 150
        polynomial = lines.numerator(lambda t: point.changed({name: mx.eye(rows) * t}).value(goal.node)[0, 0])
        if not polynomial:
            return None
        root = lines.matrix_root(self.draw, polynomial, rows, bool(_symmetry(self.kinds[name])))
        return None if root is None else point.changed({name: root})


def _linear_kinds(kinds: frozenset[str]) -> set[str]:
    return _symmetry(kinds) | (kinds & {"skew", "diagonal", *TRIANGLES})


def _symmetry(kinds: frozenset[str]) -> set[str]:
    """{"symmetric"} if these properties imply it."""
    return set() if kinds.isdisjoint(("symmetric", "diagonal", "projector", *ORDERS)) else {"symmetric"}
