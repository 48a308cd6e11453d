"""The value that a result is compared with: exact, but for a root or an eigenvalue of an irrational matrix.

To enclose one of those rigorously can take seconds where eigenvalues are tied. It is taken in floating point
instead, which errs by a ten-thousandth of what the tolerance allows for that step.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from proofs_checks.exact import Undefined
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.numerical.floats import OPERATIONS, eigenvalues, to_array
from proofs_checks.properties.cases import to_exact
from theory.language import Term, subterms

_SPECTRAL = ("sqrt", "lmax", "lmin")


def _is_nested(term: Term) -> bool:
    """Whether it is a root or an eigenvalue of a matrix that holds another."""
    if term.op not in _SPECTRAL or term.args[0].shape.is_scalar:
        return False
    return any(part.op in _SPECTRAL for part in subterms(term.args))


def exact_parts(terms: Iterable[Term]) -> list[Term]:
    """The largest parts of these terms that are quick to evaluate exactly."""
    parts = []
    for term in terms:
        parts += exact_parts(term.args) if any(map(_is_nested, subterms([term]))) else [term]
    return list(dict.fromkeys(parts))


class Reference(Point):
    def __init__(self, point: Point) -> None:
        super().__init__(point.graph, point.sizes, point.values, point.meter, point.weight)
        self.known.update(point.known)

    def apply(self, node: Node, *args: Any) -> Any:
        if node.op not in _SPECTRAL or mx.is_exact(args[0]) or args[0].nrows() == 1:
            return super().apply(node, *args)
        matrix = to_array(args[0])
        slack = 1e-14 * np.abs(matrix).max()
        if np.abs(matrix - matrix.T).max() > slack or (node.op == "sqrt" and eigenvalues(matrix)[0] < -slack):
            raise Undefined("a matrix is not symmetric, or not semidefinite")
        result = OPERATIONS[node.op](node, matrix)
        return to_exact((result + result.T) / 2)
