"""The value that a result is compared with: exact, but for a root or an eigenvalue of an irrational matrix.

To enclose one of those rigorously can take seconds where eigenvalues are tied. It is taken in floating point
instead, which errs by a ten-thousandth of what the tolerance allows for that step.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from proofs_checks.exact import Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import VALUES, Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import OPERATIONS, eigenvalues, to_array
from proofs_checks.properties.cases import to_exact
from theory.language import Term, subterms

SPECTRAL = ("sqrt", "lmax", "lmin", "eig")


def _is_nested(term: Term) -> bool:
    """Whether it is a root or an eigenvalue of a matrix that holds another."""
    if term.op not in SPECTRAL or term.args[0].shape.is_scalar:
        return False
    return any(part.op in SPECTRAL for part in subterms(term.args))


def exact_parts(terms: Iterable[Term]) -> list[Term]:
    """The largest parts of these terms that are quick to evaluate exactly."""
    parts = []
    for term in terms:
        parts += exact_parts(term.args) if any(map(_is_nested, subterms([term]))) else [term]
    return list(dict.fromkeys(parts))


def _spectral(point: Point, node: Node, argument: Matrix) -> Matrix:
    if argument.nrows() == 1 or mx.is_exact(argument):
        return VALUES[node.op](point, node, argument)
    matrix = to_array(argument)
    slack = 1e-14 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > slack or (node.op == "sqrt" and eigenvalues(matrix)[0] < -slack):
        raise Undefined("a matrix is not symmetric, or not semidefinite")
    result = OPERATIONS[node.op](node, matrix)
    return to_exact((result + result.T) / 2 if node.op == "sqrt" else result)


REFERENCE_VALUES = VALUES | dict.fromkeys(SPECTRAL, _spectral)


def for_reference(point: Point) -> Point:
    reference = point.changed({})
    reference.table = REFERENCE_VALUES
    return reference


def at_places(point: Point, places: Mapping[str, int]) -> Point:
    """The point with other values for some indices, and with its own table of operations."""
    moved = point.changed({name: mx.scalar(place) for name, place in places.items()})
    moved.table = point.table
    return moved
