"""One link of a claim, as a test that a point can fail."""

from proofs_checks.exact.conditions import Condition, condition, decide, holds
from proofs_checks.exact.evaluation import Point, evaluate
from proofs_checks.exact.generator import Generator
from proofs_checks.exact.graph import below
from proofs_checks.exact.instance import Instance
from proofs_checks.exact.matrices import Matrix, shape
from proofs_checks.exact.repair import unmet
from proofs_checks.exact.sizing import Sizes
from theory.language.scope import Claim
from theory.language.terms import Fact, Link, terms_of


class Refutation:
    """The generator of a link's instances, and the link's conclusions."""

    def __init__(self, claim: Claim, link: Link) -> None:
        self.claim, self.link = claim, link
        terms = terms_of(link.conclusions)
        self.generator = Generator(claim.scope, link.premises, terms, claim.dimensions, claim.sizes)
        self.conclusions: list[Condition] = [condition(self.generator.graph, x) for x in link.conclusions]

        # The variables that bear on the conclusions, directly or through a hypothesis.
        goals = [goal.node.reads for goal in self.generator.conditions]
        facts = [condition(self.generator.graph, fact) for fact in link.premises] + self.conclusions
        active = {name for fact in facts for name in fact.node.reads}
        while joined := [reads for reads in goals if not reads.isdisjoint(active) and not reads <= active]:
            active.update(*joined)
        self.active = [name for name in self.generator.kinds if name in active]
        shared = [goal for goal in self.generator.conditions if not goal.node.reads.isdisjoint(active)]
        # The hypotheses on those variables that say more than a property of one of them.
        self.ties = [goal for goal in shared if goal.node.op != "var" and goal.kind != "defined"]
        self.sizes = self._sizes_that_matter(facts)
        self._idle: dict[tuple[int, ...], dict[str, Matrix]] = {}

    def _sizes_that_matter(self, facts: list[Condition]) -> list[str]:
        """The size names of the link, and of the hypotheses that say more than a property of a variable."""
        graph = self.generator.graph
        nodes = [goal.node for goal in self.generator.conditions if goal.node.op != "var"]
        nodes += [fact.node for fact in facts] + [graph.make("var", value=name) for name in self.active]
        names: set[str] = set()
        for node in below(nodes):
            if node.op == "var":
                names.update(*(size.names for size in graph.variables[node.value].shape))
            elif node.op in ("identity", "zeros", "ones"):
                names.update(*(size.names for size in node.value))
            elif node.op in ("size", "sizepower"):
                names.update([node.value] if node.op == "size" else node.value.names)
        return [name for name in self.generator.sizing.names if name in names]

    def idle(self, sizes: Sizes) -> dict[str, Matrix]:
        """Values for the variables with no bearing: the last that did at these sizes, or the simplest."""
        key = tuple(sizes.values())
        if key not in self._idle:
            names = (name for name in self.generator.kinds if name not in self.active)
            self._idle[key] = {name: self.generator.simplest(name, sizes) for name in names}
        return self._idle[key]

    def remember(self, point: Point) -> None:
        idle = self.idle(point.sizes)
        idle.update({name: point.values[name] for name in idle})

    def fails(self, point: Point) -> bool:
        """Whether a conclusion is rigorously false at an instance."""
        return any(decide(point, goal) is False for goal in self.conclusions)

    def is_counterexample(self, point: Point) -> bool:
        return unmet(point, self.generator.conditions) is None and self.fails(point)

    def confirm(self, instance: Instance) -> Fact:
        """The first false conclusion, after a check from scratch that shares nothing with the search."""
        scope, sizes = self.claim.scope, instance.sizes
        for term in (*scope.granted, *terms_of(self.link.conclusions)):
            evaluate(term, instance, scope)
        sound = (
            all(size.at(sizes) >= 1 for size in self.claim.dimensions)
            and all(sizes[name] >= 1 for name in self.claim.sizes)
            and all(
                shape(instance.values[x.name]) == (x.shape.rows.at(sizes), x.shape.cols.at(sizes))
                for x in scope.variables
            )
            and all(holds(fact, instance, scope) for fact in (*scope.hypotheses, *self.link.premises))
        )
        failed = next((fact for fact in self.link.conclusions if holds(fact, instance, scope) is False), None)
        if not sound or failed is None:
            raise AssertionError(f"internal error: a counterexample to {self.claim.name} failed its check")
        return failed
