"""One link of a claim, as a test that a point can fail."""

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.adjusting import unmet
from proofs_checks.exact.conditions import decide, existence, required
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.entries import is_place
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.generalised import check_choices
from proofs_checks.exact.generator import Generator
from proofs_checks.exact.graph import BINDING, LOOPS, Condition, Graph
from proofs_checks.exact.instance import Instance, Undefined
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.opening import with_witnesses
from proofs_checks.exact.sizing import MOST_ENTRIES, Sizes
from proofs_checks.exact.stating import conditions, truth
from theory.language import Claim, Fact, Inclusion, Link, Quantified, subterms, terms_of
from theory.language.graphs import below


class Refutation:
    """The generator of a link's instances, and the link's conclusions."""

    def __init__(self, claim: Claim, whole: Link, part: Link | None = None) -> None:
        """The search is of `part`, if one of the link's `opening.parts` is given."""
        link = with_witnesses(claim.scope, part or whole)
        self.claim, self.whole, self.link = claim, whole, link
        said = dict.fromkeys((*whole.conclusions, *link.conclusions))
        weighed = [fact for fact in link.conclusions if isinstance(fact, Quantified | Inclusion)]
        inverses = [term for term in subterms(terms_of(whole.conclusions)) if term.op == "ginv"]
        terms = [*required(said), *inverses]  # every choice is made, whichever part is searched
        self.generator = Generator(claim.scope, link.premises, terms, claim.dimensions, claim.sizes, weighed)
        self.conclusions = conditions(self.generator.graph, link.conclusions)
        self._whole = conditions(self.generator.graph, whole.conclusions)

        # The variables that bear on the conclusions, directly or through a hypothesis.
        goals = [goal.node.reads for goal in self.generator.conditions]
        facts = conditions(self.generator.graph, link.premises) + self.conclusions
        active = {name for fact in facts for name in fact.node.reads} or set(self.generator.kinds)
        while joined := [reads for reads in goals if not reads.isdisjoint(active) and not reads <= active]:
            active.update(*joined)
        self.active = [name for name in self.generator.kinds if name in active]
        shared = [goal for goal in self.generator.conditions if not goal.node.reads.isdisjoint(active)]
        # The hypotheses on those variables that say more than a property of one of them.
        self.ties = [goal for goal in shared if goal.node.op != "var" and goal.kind != "defined"]
        others = (goal for goal in self.generator.conditions if goal.node.reads.isdisjoint(active))
        self.has_idle_ties = any(x.node.reads and x.node.op != "var" and x.kind != "defined" for x in others)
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
            elif node.op in BINDING:
                names.update(self.generator.sizing.names)
            elif node.op in LOOPS:
                names.update(node.value[1].names)
            elif node.op == "at":
                names.update(node.value.names)
            elif node.op == "span":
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
        if not any(decide(point, goal) is False for goal in self.conclusions):
            return False
        try:
            return False in [decide(point, goal) for goal in self._whole]
        except Undefined:
            return False

    def is_counterexample(self, point: Point) -> bool:
        return unmet(point, self.generator.conditions) is None and self.fails(point)

    def confirm(self, instance: Instance) -> Fact:
        """The first false conclusion, after a check from scratch that shares nothing with the search."""
        failed = first_false(self.claim, self.whole, instance)
        if failed is None:
            raise AssertionError(f"internal error: a counterexample to {self.claim.name} failed its check")
        return failed


def first_false(claim: Claim, link: Link, instance: Instance) -> Fact | None:
    """The first conclusion that is rigorously false at an instance from anywhere, or None.

    Raises `ValueError` unless it has the claim's sizes and shapes, and meets the hypotheses and premises, and
    `Undefined` unless all that is written exists.
    """
    scope, sizes, values = claim.scope, instance.sizes, instance.values
    if not all(type(sizes.get(name)) is int and sizes[name] >= 1 for name in claim.sizes):
        raise ValueError("a size name has no whole number of at least 1")
    for rows, cols in {term.shape for term in (*claim.terms, *subterms(scope.granted))}:
        if min(rows.at(sizes), cols.at(sizes)) < 1 or rows.at(sizes) * cols.at(sizes) > MOST_ENTRIES:
            raise ValueError("a matrix is empty or too large at these sizes")
    for variable in scope.variables:
        value = values.get(variable.name)
        if not mx.is_exact(value) or mx.shape(value) != tuple(size.at(sizes) for size in variable.shape):
            raise ValueError(f"{variable.name} is no rational matrix of its declared shape")
        if variable.index_of and not is_place(value, variable.index_of.at(sizes)):
            raise ValueError(f"{variable.name} is no whole number from 1 to {variable.index_of}")
    point = Point(Graph(scope), sizes, values)
    with precisely():
        facts = (*scope.hypotheses, *link.premises, *link.conclusions)
        for term in subterms([*scope.granted, *terms_of(facts)]):
            if term.op == "ginv":
                point.graph.node(term)
        check_choices(point)
        for written in (*scope.granted, *required(link.conclusions)):
            point.value(existence(point.graph, written).node)
    if not all(truth(point, fact) for fact in (*scope.hypotheses, *link.premises)):
        raise ValueError("a hypothesis or a premise does not hold")
    return next((fact for fact in link.conclusions if truth(point, fact) is False), None)


def completed(instance: Instance, claim: Claim) -> Instance:
    """An instance with 1 for each size that it lacks, and 0 or I for each variable. Nothing is checked.

    It keeps its choices of generalised inverses.
    """
    sizes = {name: instance.sizes.get(name, 1) for name in claim.sizes}
    values = {}
    for variable in claim.scope.variables:
        if variable.name in instance.values:
            values[variable.name] = instance.values[variable.name]
        else:
            plainest = mx.eye if variable.plainest_diagonal else mx.zeros
            values[variable.name] = plainest(variable.shape.rows.at(sizes), variable.shape.cols.at(sizes))
    choices = {name: value for name, value in instance.values.items() if name.startswith("ginv(")}
    return Instance(sizes, values | choices)
