"""What an enclosure can never show, but the form of a term can: equality, symmetry and signs of roots."""

from collections import Counter
from collections.abc import Hashable
from math import prod
from typing import Any

from flint import fmpq

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.graph import Evaluator, Node

# The transpose of each of these is the same operation on the transposes.
_COMMUTES = frozenset(
    {"neg", "scale", "div", "inverse", "pinv", "power", "sizepower", "kron", "hadamard", "diag"}
)


def _factors(point: Evaluator, node: Node, flipped: bool) -> list[Any]:
    """A product, or its transpose, as exact matrices and the forms of the factors between them."""
    value = point.value(node)
    if mx.is_exact(value):
        return [value.transpose() if flipped else value]
    if node.op == "transpose":
        return _factors(point, node.args[0], not flipped)
    if node.op != "mul":
        return [_operation(point, node, flipped and mx.shape(value) != (1, 1))]
    left, right = (_factors(point, arg, flipped) for arg in (node.args[::-1] if flipped else node.args))
    if mx.is_exact(left[-1]) and mx.is_exact(right[0]):
        return [*left[:-1], left[-1] * right[0], *right[1:]]
    return left + right


def _operation(point: Evaluator, node: Node, flipped: bool) -> Hashable:
    if node.op == "add":
        return "add", frozenset(Counter(form(point, arg, flipped) for arg in node.args).items())
    if node.op in _COMMUTES:
        return node.op, node.value, *(form(point, arg, flipped) for arg in node.args)
    if node.op in ("sqrt", "diagvec", "lmax", "lmin", "norm", "tr", "det"):
        return node.op, form(point, node.args[0], False)
    if node.op == "eig":
        return node.op, form(point, node.args[0], False), flipped
    if node.op == "block":
        height, width = node.value
        rows = [[form(point, node.args[i * width + j], flipped) for j in range(width)] for i in range(height)]
        return "block", tuple(zip(*rows, strict=True) if flipped else map(tuple, rows))
    is_symmetric = node.op in ("Var", "MSEM") or (node.op == "Cov" and node.args[0] is node.args[-1])
    return node, flipped and not is_symmetric


def form(point: Evaluator, node: Node, flipped: bool = False) -> Hashable:
    """A key for the value of a node or its transpose. Equal keys mean equal values."""
    factors = _factors(point, node, flipped)
    return tuple((x.nrows(), mx.fingerprint(x)) if mx.is_exact(x) else x for x in factors)


def signed_square(point: Evaluator, node: Node) -> fmpq | None:
    """x |x| for a scalar x that is a product of rationals and their roots; it orders them as x does."""
    value = point.value(node)
    if mx.shape(value) != (1, 1):
        return None
    if mx.is_exact(value):
        return value[0, 0] * abs(value[0, 0])
    if node.op in ("norm", "sqrt"):
        inner = point.value(node.args[0])
        if not mx.is_exact(inner):
            return None
        return fmpq(mx.squared_norm(inner) if node.op == "norm" else inner[0, 0])
    if node.op not in ("neg", "scale", "mul", "div", "inverse"):
        return None
    parts: list[Any] = [signed_square(point, arg) for arg in node.args]
    if any(part is None for part in parts):
        return None
    if node.op in ("div", "inverse"):
        parts[-1] = 1 / parts[-1]
    return fmpq(prod(parts, start=-1 if node.op == "neg" else 1))
