"""The one generator of instances: draw each variable from its family, then adjust what is not yet met.

`choices` is any object whose `choose(count)` gives one of 0 to count - 1. Choice 0 is the simplest, so
Hypothesis can drive the generator and shrink through it. `Seeded(seed)` chooses uniformly.
"""

from collections.abc import Iterable, Mapping, Sequence

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.adjusting import Adjuster
from proofs_checks.exact.choices import Choices, chance
from proofs_checks.exact.conditions import ORDERS, RESIDUALS, existence
from proofs_checks.exact.distributions import Law
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.entries import INDEX
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition, Graph, Meter
from proofs_checks.exact.instance import Instance
from proofs_checks.exact.inversion import gram_side
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.matrix_families import CORNER, STYLES, MatrixFamilies
from proofs_checks.exact.sizing import VAST, Sizes, Sizing
from proofs_checks.exact.stating import conditions
from theory.language.evident import rank_bounds
from theory.language.facts import Fact
from theory.language.graphs import below
from theory.language.properties import gives
from theory.language.scope import Scope
from theory.language.sizes import Size
from theory.language.terms import Term

_ATTEMPTS, _TRIES = 3, 8  # for one draw, and moves for one condition


def _urgency(goal: Condition) -> int:
    """Properties of one variable come first, then equations, which leave the least room."""
    if goal.kind == "defined":
        return -1 if goal.node.op == "at" else 5
    if goal.node.op == "var":
        return 0
    if goal.kind in RESIDUALS:
        return 2 if goal.kind == "zero" else 1
    if goal.kind in ORDERS and goal.node.op == "block":
        return 1  # it sets its blocks together, as a property of one variable does
    return 3 if goal.kind in ORDERS else 4


class Generator:
    """Instances of a scope's hypotheses and of `premises`, at which `terms` exist.

    `dimensions` are further sizes that must be at least 1, and `names` further size names. The facts in
    `weighed` need not hold, but what decides them must exist.
    """

    def __init__(
        self,
        scope: Scope,
        premises: Iterable[Fact] = (),
        terms: Iterable[Term | Law] = (),
        dimensions: Iterable[Size] = (),
        names: Sequence[str] = (),
        weighed: Iterable[Fact] = (),
    ) -> None:
        self.graph = graph = Graph(scope)
        self.meter = Meter()
        means = [variable.mean for variable in scope.variables if variable.mean is not None]
        facts = (*scope.hypotheses, *premises)
        goals = conditions(graph, facts)
        goals += [existence(graph, term) for term in means]
        goals += [Condition("defined", graph.index(v.name)) for v in scope.variables if v.index_of]
        self.hypotheses = frozenset(goals)  # the conditions, but for the existence of `terms`
        goals += [existence(graph, term) for term in terms]
        goals += [Condition("defined", goal.node) for goal in conditions(graph, weighed)]
        self.conditions = sorted(dict.fromkeys(goals), key=_urgency)

        declared: dict[str, set[str]] = {
            name: {INDEX} if v.index_of else set() for name, v in graph.variables.items()
        }
        for goal in goals:
            if goal.node.op == "var" and goal.kind not in ("defined", "zero"):
                declared[goal.node.value].add(goal.kind)
        self.kinds = {name: frozenset(kinds) for name, kinds in declared.items()}

        sizes = {*scope.dimensions, *dimensions, *(size for shape in graph.shapes.values() for size in shape)}
        sizes.update(bound for fact in facts for bound in rank_bounds(fact))
        written = [*sizes, *(node.value for node in graph.nodes.values() if node.op == "sizepower")]
        found = sorted({name for size in written for name in size.names})
        self.sizing = Sizing(
            graph, list(dict.fromkeys((*names, *scope.sizes, *found))), sorted(sizes), goals, self.meter
        )

        equations = below(goal.node for goal in goals if goal.kind == "zero")
        self.has_roots = any(node.op == "sqrt" for node in graph.nodes.values())
        self.has_grams = any(gram_side(node) is not None for node in equations)

    def shape(self, name: str, sizes: Sizes) -> tuple[int, int]:
        rows, cols = self.graph.variables[name].shape
        return rows.at(sizes), cols.at(sizes)

    def simplest(self, name: str, sizes: Sizes) -> Matrix:
        """Zero where the properties of a variable allow it, and otherwise I."""
        is_nonzero = any(kind == INDEX or gives(kind, "nonzero") for kind in self.kinds[name])
        return (mx.eye if is_nonzero else mx.zeros)(*self.shape(name, sizes))

    def point(self, sizes: Sizes, values: dict[str, Matrix]) -> Point:
        return Point(self.graph, sizes, values, self.meter, self.sizing.weight(sizes))

    def adjuster(self, choices: Choices, style: str) -> Adjuster:
        squares = self.has_roots or self.has_grams
        if squares and style != "generic":
            # A Gram matrix that is no square often has no rational factor, and the draw is then lost.
            squares = not chance(choices, 1, 3 if self.has_roots else 6)
        return Adjuster(MatrixFamilies(choices, style, squares), self.kinds, self.conditions)

    def drawn(self, adjuster: Adjuster, sizes: Sizes, given: Mapping[str, Matrix]) -> Point:
        """One draw of the variables that are not given."""
        if self.sizing.weight(sizes) > VAST:
            adjuster.draw.densest = CORNER  # even modest variables make some large term
        values = {
            name: given[name] if name in given else adjuster.drawn(self.graph.variables[name], sizes)
            for name in self.kinds
        }
        point = self.point(sizes, values)
        self.meter.work += 10 + (len(values) - len(given)) * 14 * point.weight
        return point

    def attempt(
        self, adjuster: Adjuster, sizes: Sizes, given: Mapping[str, Matrix], tries: int
    ) -> Point | None:
        return adjuster.run(self.drawn(adjuster, sizes, given), tries)

    def draw(
        self,
        choices: Choices,
        *,
        largest: int = 6,
        sizes: Mapping[str, int] | None = None,
        style: str = "plain",
    ) -> Instance | None:
        """One instance, or None if these choices lead to none.

        Each size name that `sizes` does not fix is drawn from 1 to `largest`, and moved where the hypotheses
        demand it. `style` is one of `matrix_families.STYLES`.
        """
        if style not in STYLES:
            raise ValueError(f"style must be one of {', '.join(STYLES)}, not {style!r}")
        fixed = sizes or {}
        if min(largest, *fixed.values(), 1) < 1:
            raise ValueError("every size is at least 1")
        with precisely():
            for _ in range(_ATTEMPTS):
                wanted = [fixed.get(name) or 1 + choices.choose(largest) for name in self.sizing.names]
                fitted = self.sizing.fit(wanted)
                if fitted is not None and all(fitted.get(name, n) == n for name, n in fixed.items()):
                    point = self.attempt(self.adjuster(choices, style), fitted, {}, _TRIES)
                    if point is not None:
                        return point.instance()
        return None


def draw(
    scope: Scope,
    choices: Choices,
    premises: Iterable[Fact] = (),
    terms: Iterable[Term] = (),
    *,
    largest: int = 6,
    sizes: Mapping[str, int] | None = None,
    style: str = "plain",
) -> Instance | None:
    """`Generator(scope, premises, terms).draw(...)`. Keep the generator to draw many."""
    return Generator(scope, premises, terms).draw(choices, largest=largest, sizes=sizes, style=style)
