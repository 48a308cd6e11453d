"""New instances from old ones."""

from collections.abc import Iterator, Sequence

from flint import fmpq, fmpq_mat

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.adjusting import RIGID, Adjuster
from proofs_checks.exact.choices import Choices, Seeded, chance, pick, shuffled
from proofs_checks.exact.conditions import FULL_RANKS, ORDERS
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.refutation import Refutation
from proofs_checks.exact.sizing import LIGHT, Sizes
from theory.language.properties import DEFINITE, SEMIDEFINITE

_FAR = [fmpq(10) ** k for k in (1, -1, 2, -2, 4, -4, 8, -8)]
_BLURS = (fmpq(1, 64), fmpq(1, 1024), fmpq(0))
_BOTH_UNITS = tuple(fmpq(4) ** k for k in (-4, -2, -1, 0, 0, 1, 2, 4))
_COARSE, _FINEST = 8, 100  # bits of a margin
_HEAVIEST_SUM = 3  # the weight of a direct sum


class Variations:
    """Each public method gives instances of the link, and None for a try that gave none."""

    def __init__(self, problem: Refutation, choices: Choices) -> None:
        self.problem, self.generator, self.choices = problem, problem.generator, choices
        self.sizing, self.meter = self.generator.sizing, self.generator.meter
        self.edges = [goal for goal in problem.ties if goal.kind in ORDERS]
        # A long number in a claim, such as 2.000001, hints at a margin that fine.
        numbers = [node.value for node in self.generator.graph.nodes.values() if node.op == "number"]
        self.margin_bits = min(max((x.height_bits() for x in numbers), default=0), _FINEST)

    def near(self, start: Point, draws: int) -> Iterator[Point | None]:
        """Any point, blurred, rescaled or partly drawn again, and then adjusted."""
        choices, active = Seeded(), self.problem.active
        free = [name for name in active if self.generator.kinds[name].isdisjoint(RIGID)]
        for step in range(draws):
            adjuster = self.generator.adjuster(choices, "generic" if step % 2 else "sparse")
            drawn = self.generator.drawn(adjuster, start.sizes, {}).values
            values = drawn | start.values  # a point of another claim may lack the choice of a `ginv`
            if step % 2 == 1:
                values |= {name: values[name] + drawn[name] * pick(choices, _BLURS) for name in free}
            if step % 3 == 2 and active:
                name = pick(choices, active)
                values[name] = drawn[name]
            if step > 1:
                values |= {name: values[name] * pick(choices, _BOTH_UNITS) for name in free}
            yield adjuster.run(self.generator.point(start.sizes, values))

    def padded(self, point: Point, sizes: Sizes) -> Point | None:
        """An instance at sizes that are no smaller, from the point in the corner of 0 or I."""
        values = {}
        for name, corner in point.values.items():
            rest = self.generator.simplest(name, sizes)
            left, right = mx.eye(rest.nrows(), corner.nrows()), mx.eye(corner.ncols(), rest.ncols())
            values[name] = rest + left * (corner - left.transpose() * rest * right.transpose()) * right
        return self.generator.adjuster(self.choices, "sparse").run(self.generator.point(sizes, values))

    def neighbour(self, style: str, starts: Sequence[Point]) -> Point | None:
        """An instance from an earlier one: in another basis, doubled, or with one variable drawn again."""
        point, adjuster = pick(self.choices, starts), self.generator.adjuster(self.choices, style)
        draw, kinds, way = adjuster.draw, self.generator.kinds, self.choices.choose(4)
        shapes = {
            name: mx.shape(point.values[name]) for name in self.problem.active if INDEX not in kinds[name]
        }
        self.meter.work += 25 * len(shapes) * point.weight
        if way == 0 and point.weight < LIGHT:
            orthogonal = any(not kinds[name] <= {"idempotent", "nonzero", *FULL_RANKS} for name in shapes)
            sides = sorted({side for shape in shapes.values() for side in shape})
            bases = {n: draw.orthogonal(n) if orthogonal else draw.full(n, n) for n in sides}
            point = point.changed(
                {x: bases[m] * point.values[x] * bases[n].inv() for x, (m, n) in shapes.items()}
            )
        elif way == 1:
            point = self._direct_sum(point, pick(self.choices, starts)) or point
        elif shapes:
            name = pick(self.choices, self.problem.active)
            point = point.changed({name: adjuster.drawn(point.graph.variables[name], point.sizes)})
        return adjuster.run(point)

    def _direct_sum(self, first: Point, second: Point) -> Point | None:
        sizes = {name: size + second.sizes[name] for name, size in first.sizes.items()}
        if not self.sizing.allows(sizes) or self.sizing.weight(sizes) > _HEAVIEST_SUM:
            return None
        values = {}
        for name, a in first.values.items():
            b, wanted = second.values[name], self.generator.shape(name, sizes)
            options = [a, mx.block_diagonal([a, b])]
            if a.ncols() == b.ncols():
                options.append(mx.block([a, b], 1))
            values[name] = next((x for x in options if mx.shape(x) == wanted), fmpq_mat(*wanted))
        return self.generator.point(sizes, values)

    def of(self, point: Point, style: str) -> Iterator[Point | None]:
        """Instances near one that held: at the edge of a hypothesis, or pushed against a conclusion."""
        edges, adjuster = self.edges, self.generator.adjuster(self.choices, style)
        fine = self.margin_bits > _COARSE and chance(self.choices, 1, 2)
        if self.problem.active and (fine or style == "scaled"):
            name = pick(self.choices, self.problem.active)
            step = fmpq(2) ** (self.margin_bits // 2 + 3)
            factor = pick(self.choices, (step, 1 / step) if fine else _FAR) ** 2
            yield (moved := adjuster.run(point.changed({name: point.values[name] * factor})))
            point = moved or point
        if fine and edges:
            moved = adjuster.tighten(point, pick(self.choices, edges), self.margin_bits + _COARSE)
            yield moved and adjuster.run(moved)
        if edges and chance(self.choices, 1, 2):
            moved = adjuster.force(point, pick(self.choices, edges))
            yield (moved := moved and adjuster.run(moved))
            point = moved or point
        if self.problem.conclusions and chance(self.choices, 1, 3):
            opposite = self._opposite(point, pick(self.choices, self.problem.conclusions), adjuster)
            moved = adjuster.force(point, opposite) if opposite else None
            yield moved and adjuster.run(moved)

    def _opposite(self, point: Point, goal: Condition, adjuster: Adjuster) -> Condition | None:
        """A condition under which a conclusion fails, where a draw is unlikely to meet it unaided."""
        graph, node = self.generator.graph, goal.node
        rows, cols = mx.shape(point.value(node))
        if goal.kind == "nonzero":
            return Condition("zero", node)
        if goal.kind in ORDERS and rows == 1:
            return Condition(DEFINITE if goal.kind == SEMIDEFINITE else SEMIDEFINITE, graph.make("neg", node))
        if goal.kind not in (*ORDERS, *FULL_RANKS):
            return None
        if goal.kind == "full row rank":
            node, rows, cols = graph.transposed(node), cols, rows
        if goal.kind != SEMIDEFINITE and rows == cols and chance(self.choices, 1, 3):
            return Condition("zero", graph.make("det", node))
        entries = shuffled(self.choices, [1, *adjuster.draw.numbers(cols - 1)])
        vector = graph.constant(fmpq_mat(cols, 1, entries))
        image = graph.make("mul", node, vector)
        if goal.kind in FULL_RANKS or (goal.kind == DEFINITE and chance(self.choices, 1, 2)):
            return Condition("zero", image)
        return Condition(DEFINITE, graph.make("neg", graph.make("mul", graph.transposed(vector), image)))
