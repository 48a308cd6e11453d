"""Facts as properties of one node, and whether they hold at a point."""

from collections.abc import Callable, Iterable, Sequence

from proofs_checks.exact import closed_forms, enclosures, structure
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.distributions import Law, law_condition
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import QUANTIFIED, Condition, Graph, Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from theory.language.existence import standing_terms
from theory.language.facts import Fact
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER
from theory.language.terms import Term

ORDERS = (SEMIDEFINITE, DEFINITE)
FULL_RANKS = ("invertible", "full column rank", "full row rank")
SYNONYMS = {"positive": DEFINITE, "nonnegative": SEMIDEFINITE}


def condition_of(graph: Graph, fact: Fact, nodes: Sequence[Node]) -> Condition:
    """The condition that a fact states of the nodes of its operands."""
    if len(nodes) == 1:
        return Condition(SYNONYMS.get(fact.kind, fact.kind), nodes[0])
    return Condition(fact.kind, graph.difference(*nodes), tuple(nodes))


def existence(graph: Graph, written: Term | Law) -> Condition:
    node = graph.node(written) if isinstance(written, Term) else law_condition(graph, written).node
    return Condition("defined", node)


def required(facts: Iterable[Fact]) -> list[Term | Law]:
    """What must exist for these facts to be true or false."""
    found: list[Term | Law] = []
    for fact in facts:
        found += [*standing_terms([fact]), fact] if isinstance(fact, Law) else standing_terms([fact])
    return found


def _gram_error(matrix: Matrix) -> Matrix:
    return matrix.transpose() * matrix - mx.eye(matrix.ncols())


# The kinds that are equations, and what each says is zero.
RESIDUALS: dict[str, Callable[[Matrix], Matrix]] = {
    "zero": lambda a: a,
    "symmetric": lambda a: a - a.transpose(),
    "skew": lambda a: a + a.transpose(),
    "diagonal": mx.off_diagonal,
    LOWER: mx.above_diagonal,
    UPPER: mx.below_diagonal,
    "idempotent": lambda a: a * a - a,
    "projector": lambda a: a.transpose() * a - a,
    "orthogonal": _gram_error,
    "orthonormal columns": _gram_error,
}
LINEAR_KINDS = ("zero", "symmetric", "skew", "diagonal", LOWER, UPPER)


def _solves(kind: str) -> Callable[[Point, Node], bool | None]:
    return lambda point, node: enclosures.is_zero(RESIDUALS[kind](point.value(node)))


def _is_nonzero(point: Point, node: Node) -> bool | None:
    zero = enclosures.is_zero(point.value(node))
    return None if zero is None else not zero


def _has_full_rank(side: int) -> Callable[[Point, Node], bool | None]:
    def test(point: Point, node: Node) -> bool | None:
        shape = mx.shape(point.value(node))
        try:
            return shape[side] == min(shape) and point.rank(node) == shape[side]
        except Undecided:
            return None

    return test


TESTS: dict[str, Callable[[Point, Node], bool | None]] = {
    **{kind: _solves(kind) for kind in RESIDUALS},
    "defined": lambda point, node: True,
    QUANTIFIED: lambda point, node: node.value.truth(point),
    "symmetric": Point.is_symmetric,
    "nonzero": _is_nonzero,
    SEMIDEFINITE: Point.is_semidefinite,
    DEFINITE: lambda point, node: point.is_semidefinite(node, strictly=True),
    "invertible": _has_full_rank(0),
    "full row rank": _has_full_rank(0),
    "full column rank": _has_full_rank(1),
}


def _surely_equal(point: Point, left: Node, right: Node) -> bool:
    square = structure.signed_square(point, left)
    if square is not None and square == structure.signed_square(point, right):
        return True
    return structure.form(point, left) == structure.form(point, right)


def decide(point: Point, goal: Condition) -> bool | None:
    """None where an enclosure cannot tell. Raises `Undefined` unless all that is written exists."""
    if goal in point.met:
        return True
    point.value(goal.node)
    point.meter.work += 2 * point.weight
    found = TESTS[goal.kind](point, goal.node)
    if found is None and (
        (goal.sides and _surely_equal(point, *goal.sides)) or closed_forms.is_surely_zero(point, goal.node)
    ):
        found = goal.kind in ("zero", SEMIDEFINITE)
    if found:
        point.met.add(goal)
    return found


def is_met(point: Point, goal: Condition) -> bool:
    """Whether a condition is rigorously true, and all that it writes exists."""
    try:
        return decide(point, goal) is True
    except Undefined:
        return False
