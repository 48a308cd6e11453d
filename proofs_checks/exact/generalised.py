"""Generalised inverses, and column spaces.

Each `ginv` is a hidden variable Z, named by its text, and its value is A^+ + Z - A^+ A Z A A^+. That is a
generalised inverse whatever Z is, and is Z itself where Z is one. So a search may move Z as it likes.
"""

from typing import Any

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Condition, Graph, Node
from proofs_checks.exact.instance import Undecided, Undefined
from proofs_checks.exact.matrices import Matrix
from theory.language.facts import Inclusion


def generalised_inverse(point: Any, node: Node, A: Matrix, Z: Matrix) -> Matrix:
    if not mx.is_exact(A):
        raise Undecided("no generalised inverse of an irrational matrix is chosen")
    point.meter.work += 10 * point.weight
    G = mx.pinv(A)
    return G + Z - G * A * Z * A * G


def value_of_name(point: Any, node: Node) -> Matrix:
    """Where no choice has been made, a `ginv` is the Moore-Penrose inverse."""
    try:
        return point.values[node.value]
    except KeyError:
        if node.value not in point.graph.inverses:
            raise
        return mx.zeros(*(size.at(point.sizes) for size in point.graph.variables[node.value].shape))


def choices_at(point: Any) -> dict[str, Matrix]:
    """The generalised inverses that the hidden variables of a point stand for."""
    found = {}
    for text, node in point.graph.inverses.items():
        try:
            if text in point.values:
                found[text] = point.value(node)
        except Undefined:
            continue
    return found


def check_choices(point: Any) -> None:
    """Raises `ValueError` unless the point gives a G with A G A = A for each `ginv(A)` that has an A."""
    for text in point.graph.inverses:
        G = point.values.get(text)
        shape = tuple(size.at(point.sizes) for size in point.graph.variables[text].shape)
        if not mx.is_exact(G) or mx.shape(G) != shape:
            raise ValueError(f"{text} is no rational matrix of its shape")
    for text, node in point.graph.inverses.items():
        try:
            A = point.value(node.args[0])
        except Undefined:
            continue
        if mx.is_exact(A) and A * point.values[text] * A != A:
            raise ValueError(f"{text} is no generalised inverse")


def inclusion(graph: Graph, fact: Inclusion) -> Condition:
    """As an equation, which a search can solve. A counterexample is confirmed by `is_included`."""
    A, B = map(graph.node, fact.terms)
    projection = graph.make("mul", B, graph.make("mul", graph.make("pinv", B), A))
    return Condition("zero", graph.difference(projection, A), (projection, A))


def is_included(A: Matrix, B: Matrix) -> bool:
    """For exact matrices: the columns of A add nothing to the rank."""
    return bool(mx.block([B, A], 2).rank() == B.rank())
