"""How far a matrix of floats is from having a property. Each function takes a batch of matrices."""

from collections.abc import Callable

import numpy as np

from proofs_checks.exact.conditions import FULL_RANKS, SYNONYMS
from proofs_checks.exact.numerical.floats import Array
from theory.language import Inclusion, PlainFact, Shape, Term
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, UPPER

NORMALISED = ("orthogonal", "orthonormal columns")  # these compare a product with I
_STRICT = (DEFINITE, "nonzero", *FULL_RANKS)


def _gram_error(a: Array) -> Array:
    return a.mT @ a - np.eye(a.shape[-1])


def _negative_part(a: Array) -> Array:
    """With what is not symmetric."""
    values, vectors = np.linalg.eigh((a + a.mT) / 2)
    return a - (vectors * np.maximum(values, 0)[..., None, :]) @ vectors.mT


# What each kind of fact says is zero. A strict one says more: see `is_degenerate`.
RESIDUALS: dict[str, Callable[[Array], Array]] = {
    "zero": lambda a: a,
    "symmetric": lambda a: a - a.mT,
    "skew": lambda a: a + a.mT,
    "diagonal": lambda a: np.triu(a, 1) + np.tril(a, -1),
    LOWER: lambda a: np.triu(a, 1),
    UPPER: lambda a: np.tril(a, -1),
    "idempotent": lambda a: a @ a - a,
    "projector": lambda a: a.mT @ a - a,
    **dict.fromkeys(NORMALISED, _gram_error),
    **dict.fromkeys((SEMIDEFINITE, DEFINITE), _negative_part),
    **dict.fromkeys(("nonzero", *FULL_RANKS), np.zeros_like),
}


def sides_of(fact: PlainFact | Inclusion) -> tuple[str, tuple[Term, ...]]:
    """A kind of fact, and the term that it is said of, or the two whose difference it is said of."""
    if not isinstance(fact, Inclusion):
        return SYNONYMS.get(fact.kind, fact.kind), fact.operands
    A, B = fact.terms
    inverse = Term("pinv", (B,), None, Shape(B.shape.cols, B.shape.rows))
    weights = _product(inverse, A)
    return "zero", (_product(B, weights), A)


def _product(A: Term, B: Term) -> Term:
    op = "scale" if A.shape.is_scalar or B.shape.is_scalar else "mul"
    return Term(op, (A, B), None, Shape(A.shape.rows, B.shape.cols))


def is_degenerate(kind: str, matrix: Array, share: float) -> bool:
    """Whether a strict fact fails, where a singular value of this share of the largest counts as zero."""
    if kind not in _STRICT:
        return False
    values = np.linalg.svd(matrix, compute_uv=False)
    if kind == "nonzero":
        return bool(values[0] == 0)
    needed = matrix.shape[1] if kind == "full column rank" else matrix.shape[0]
    return bool(np.sum(values > share * values[0]) < needed)
