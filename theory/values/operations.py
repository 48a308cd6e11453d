"""The one table of operations on NumPy arrays of shape (..., rows, cols), in any arithmetic.

An arithmetic is a module that has the functions named here: `floating` and `rational` for formulas, and
`portable` for the refuter's searches. Each entry takes the node that it evaluates, then the arguments.
"""

from collections.abc import Callable
from itertools import product as pairs_of
from typing import Any

import numpy as np

Array = Any
Table = dict[str, Callable[..., Array]]


def scalar(numbers: Array) -> Array:
    return np.asarray(numbers)[..., None, None]


def length(a: Array) -> Array:
    return np.sqrt((a * a).sum(axis=(-2, -1)))


def block(parts: tuple[Array, ...], width: int) -> Array:
    batch = np.broadcast_shapes(*(a.shape[:-2] for a in parts))
    full = [np.broadcast_to(a, batch + a.shape[-2:]) for a in parts] if batch else parts
    return np.concatenate([np.concatenate(full[i : i + width], -1) for i in range(0, len(full), width)], -2)


def block_diagonal(*parts: Array) -> Array:
    pairs = pairs_of(enumerate(parts), repeat=2)
    grid = tuple(a if i == j else np.zeros((a.shape[-2], b.shape[-1])) for (i, a), (j, b) in pairs)
    return block(grid, len(parts))


def _kron(node: Any, a: Array, b: Array) -> Array:
    entries = a[..., :, None, :, None] * b[..., None, :, None, :]
    return entries.reshape(*entries.shape[:-4], a.shape[-2] * b.shape[-2], -1)


def _places(at: Array) -> Array:
    return at[:, 0].astype(int) - 1


def operations(arithmetic: Any) -> Table:
    """The operators of the language."""
    product, eigenvalues = arithmetic.product, arithmetic.eigenvalues
    return {
        "add": lambda node, first, *rest: sum(rest, first),
        "neg": lambda node, a: -a,
        "mul": lambda node, a, b: product(a, b),
        **dict.fromkeys(("scale", "hadamard"), lambda node, a, b: a * b),
        "div": lambda node, a, s: a / s,
        "transpose": lambda node, a: a.mT,
        "inverse": lambda node, a: arithmetic.inverse(a),
        "pinv": lambda node, a: arithmetic.pinv(a),
        "ginv": lambda node, a, z: (
            (g := arithmetic.pinv(a)) + z - product(product(product(g, a), z), product(a, g))
        ),
        "power": lambda node, a: arithmetic.power(a, node.value),
        "sqrt": lambda node, a: arithmetic.sqrt(a),
        "block": lambda node, *parts: block(parts, node.value[1]),
        "diag": lambda node, *parts: block_diagonal(*parts),
        "diagvec": lambda node, v: v * np.eye(v.shape[-2], dtype=v.dtype),
        "tr": lambda node, a: scalar(np.trace(a, axis1=-2, axis2=-1)),
        "det": lambda node, a: scalar(arithmetic.determinant(a)),
        "rank": lambda node, a: scalar(arithmetic.rank(a)),
        "norm": lambda node, a: scalar(length(a)),
        "lmax": lambda node, a: scalar(eigenvalues(a)[..., -1]),
        "lmin": lambda node, a: scalar(eigenvalues(a)[..., 0]),
        "eig": lambda node, a: eigenvalues(a)[..., ::-1, None],
        "vec": lambda node, a: a.mT.reshape(*a.shape[:-2], -1, 1),
        "kron": _kron,
        "log": lambda node, s: arithmetic.log(s),
        "exp": lambda node, s: arithmetic.exp(s),
        "abs": lambda node, s: np.abs(s),
        "realpower": lambda node, t, s: arithmetic.real_power(s, t),
        "select": lambda node, at, a: np.take(a, _places(at), axis=-2 if node.value == "rows" else -1),
    }


def step_operations(arithmetic: Any) -> Table:
    """With those that `ordering` adds, which take no batch."""
    array = arithmetic.array

    def scatter(node: Any, at: Array, rows: Array) -> Array:
        whole = array(np.zeros((node.value, rows.shape[1]), dtype=int))
        whole[_places(at)] = rows
        return whole

    def entry_logdet(node: Any, v: Array) -> Array:
        if np.count_nonzero(v < 0) % 2:
            raise ArithmeticError("the determinant is negative")
        return scalar(arithmetic.log(np.abs(v)).sum())

    return operations(arithmetic) | {
        "number": lambda node: array([[node.value]]),
        "pi": lambda node: arithmetic.pi(),
        "zeros": lambda node: array(np.zeros(node.value[1:], dtype=int)),
        "ones": lambda node: array(np.ones(node.value[1:], dtype=int)),
        "identity": lambda node: array(np.eye(node.value[1])),
        "span": lambda node: node.value[0] + np.arange(node.value[1])[:, None],
        "without": lambda node, at: np.delete(np.arange(1, node.value + 1), _places(at))[:, None],
        "scatter": scatter,
        "subtract": lambda node, a, b: a - b,
        "reciprocal": lambda node, a: 1 / a,
        "root": lambda node, a: arithmetic.root(a),
        "clamped": lambda node, a: np.abs(a),  # a sum of squares, which only rounding can make negative
        "repeat": lambda node, a: np.broadcast_to(a, node.value),
        "reshape": lambda node, a: a.reshape(node.value),
        "swap": lambda node, a: a.reshape(node.value).swapaxes(0, 1).reshape(-1, node.value[2]),
        "diagonal_of": lambda node, a: a.diagonal()[:, None],
        "entry_product": lambda node, v: scalar(v.prod()),
        "entry_logdet": entry_logdet,
        "factor": lambda node, a: arithmetic.Factored(a, node.value),
        "solve": lambda node, factored, b: factored.solve(b),
        "logdet": lambda node, factored: scalar(factored.logdet()),
    }
