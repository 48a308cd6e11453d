"""Giving a term a chosen value, by undoing its operations one at a time down to a variable."""

from collections.abc import Callable
from math import isqrt

from flint import arb, fmpq, fmpq_mat

from proofs_checks.exact import enclosures
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.choices import chance, pick
from proofs_checks.exact.entries import with_selected
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Node
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.matrix_families import MatrixFamilies
from proofs_checks.exact.tangents import UNWRITTEN, written_out

_NEAR_ROOT = 6
_LARGEST_ROUGH = 1 << 60
_MOST_SQUARES = 4  # every whole number is a sum of so many


def gram_side(node: Node) -> int | None:
    """For X'X or X X', which argument is X."""
    if node.op == "mul":
        for side in (0, 1):
            other = node.args[1 - side]
            if other.op == "transpose" and other.args[0] is node.args[side]:
                return side
    return None


def _squares(whole: int, most: int) -> list[int] | None:
    """At most `most` numbers whose squares sum to `whole`, looking only among those near its root."""
    top = isqrt(whole)
    if top * top == whole:
        return [top]
    if most <= 1:
        return None
    for first in range(top, max(top - _NEAR_ROOT, 0), -1):
        if rest := _squares(whole - first * first, most - 1):
            return [first, *rest]
    return None


def _rational_root(matrix: Matrix) -> Matrix | None:
    if matrix.nrows() <= mx.SMALL:
        return enclosures.rational_root(matrix)
    root = enclosures.root(matrix)  # which takes a large matrix apart
    return root if mx.is_exact(root) else None


def gram_factor(draw: MatrixFamilies, target: Matrix, rows: int) -> Matrix | None:
    """A rational X with this many rows and X'X = target, from its root or from target = L D L'."""
    if target != target.transpose() or not mx.is_semidefinite(target) or target.rank() > rows:
        return None
    size = target.nrows()
    if rows >= size and (root := _rational_root(target)) is not None:
        return draw.orthonormal(rows, size) * root
    found: list[list[fmpq]] = []
    for i in range(size):
        if pivot := target[i, i]:
            row = mx.part(target, [i], range(size))
            target = target - row.transpose() * row / pivot
            parts = _squares(int(pivot.p * pivot.q), min(rows - len(found) - target.rank(), _MOST_SQUARES))
            if parts is None:
                return None
            found += [(row * fmpq(part, pivot.p)).entries() for part in parts]
    return draw.orthonormal(rows, len(found)) * fmpq_mat(found) if found else fmpq_mat(rows, size)


# Each rule takes the wanted value of a node and the values of its arguments, and gives a value for the
# argument at `index` that would do, or None.
Undoing = Callable[[MatrixFamilies, Node, Matrix, list[Matrix], int], Matrix | None]


def _summand(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix:
    return target - sum(args[1:], args[0]) + args[index]


def _factor(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix | None:
    other, error = mx.pinv(args[1 - index]), target - args[0] * args[1]
    value = args[index] + (other * error if index else error * other)
    return value if (args[0] * value if index else value * args[1]) == target else None


def _ratio(target: Matrix, matrix: Matrix) -> fmpq | None:
    pairs = zip(target.entries(), matrix.entries(), strict=True)
    ratio = next((x / y for x, y in pairs if y), None)
    return ratio if ratio is not None and matrix * ratio == target else None


def _scaling(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix | None:
    if index:
        return target / args[0][0, 0] if args[0][0, 0] else None
    ratio = _ratio(target, args[1])
    return None if ratio is None else mx.scalar(ratio)


def _quotient(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix | None:
    if not index:
        return target * args[1][0, 0]
    ratio = _ratio(args[0], target)
    return mx.scalar(ratio) if ratio else None


def _base(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix | None:
    exponent = node.value
    while exponent > 1 and exponent % 2 == 0:
        if not (mx.is_exact(target) and target == target.transpose() and mx.is_semidefinite(target)):
            return None
        target, exponent = enclosures.root(target), exponent // 2
    return target if exponent == 1 else None


def _of_trace(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix:
    matrix, now = args[0], mx.trace(args[0])
    if now * target[0, 0] > 0:
        return matrix * (target[0, 0] / now)
    return matrix + mx.eye(matrix.nrows()) * ((target[0, 0] - now) / matrix.nrows())


def _of_determinant(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix:
    # Along v v' the determinant is affine, symmetry stays, as does definiteness for a positive target.
    matrix, size = args[0], args[0].nrows()
    matrix = matrix if matrix.det() else draw.full(size, size)
    v = draw.full(size, 1) if chance(draw.choices, 1, 2) else mx.eye(size, 1)
    step, now = v * v.transpose(), matrix.det()
    slope = (matrix + step).det() - now
    return matrix + step * ((target[0, 0] - now) / slope) if slope else matrix


def _of_rank(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix | None:
    matrix, (rows, cols) = args[0], mx.shape(args[0])
    rank = max(min(int(target[0, 0].floor()), rows, cols), 0)
    if not rank:
        return fmpq_mat(rows, cols)
    if matrix.rank() > rank and chance(draw.choices, 3, 4):
        # Wedderburn's reduction keeps symmetry, definiteness and the first rows and columns.
        kept = mx.echelon(matrix)[1][:rank]
        if matrix == matrix.transpose():
            left = mx.part(matrix, range(rows), kept)
            return left * mx.pinv(mx.part(matrix, kept, kept)) * left.transpose()
        left = mx.part(matrix, range(rows), kept)
        return left * mx.pinv(left) * matrix
    if matrix == matrix.transpose() and chance(draw.choices, 1, 2):
        factor = draw.full(rows, rank)
        return factor * factor.transpose()
    return draw.of_rank(rows, cols, rank)


def _of_norm(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix:
    rows, cols = mx.shape(args[0])
    length = enclosures.number_root(mx.squared_norm(args[0]))
    if type(length) is fmpq and length:
        return args[0] * (target[0, 0] / length)
    if min(rows, cols) == 1 or chance(draw.choices, 1, 2):
        left = draw.orthonormal(rows, 1)
        right = left if rows == cols else draw.orthonormal(cols, 1)
        return left * right.transpose() * target[0, 0]
    side = min(rows, cols)
    return (
        draw.in_bases(mx.diagonal([abs(x) for x in draw.orthonormal(side, 1).entries()], rows, cols))
        * target[0, 0]
    )


def _of_eigenvalue(
    draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int
) -> Matrix:
    size, sign, edge = args[0].nrows(), -1 if node.op == "lmax" else 1, target[0, 0]
    gaps = [0, *(abs(x) for x in draw.numbers(size - 1))]
    unit = edge / (max(gaps) + 1) if sign < 0 < edge and chance(draw.choices, 3, 4) else 1
    basis = mx.eye(size) if mx.is_zero(mx.off_diagonal(args[0])) else draw.orthogonal(size)
    return basis * mx.diagonal([edge + sign * gap * unit for gap in gaps]) * basis.transpose()


def _of_spectrum(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix:
    size = args[0].nrows()
    basis = mx.eye(size) if mx.is_zero(mx.off_diagonal(args[0])) else draw.orthogonal(size)
    return basis * mx.diagonal(target.entries()) * basis.transpose()


def _on_diagonal(draw: MatrixFamilies, node: Node, target: Matrix, args: list[Matrix], index: int) -> Matrix:
    return fmpq_mat(target.nrows(), 1, [target[i, i] for i in range(target.nrows())])


def _roughly(function: Callable[[arb], arb], target: Matrix) -> Matrix | None:
    value = function(arb(target[0, 0]))
    return enclosures.nearby(mx.scalar(value)) if abs(value) < _LARGEST_ROUGH else None


_RULES: dict[str, Undoing] = {
    "add": _summand,
    "neg": lambda draw, node, target, args, index: -target,
    "transpose": lambda draw, node, target, args, index: target.transpose(),
    **dict.fromkeys(("inverse", "pinv"), lambda draw, node, target, args, index: mx.pinv(target)),
    "sqrt": lambda draw, node, target, args, index: target * target,
    "vec": lambda draw, node, target, args, index: mx.reshaped(target, *mx.shape(args[0])[::-1]).transpose(),
    "mul": _factor,
    "scale": _scaling,
    "div": _quotient,
    "power": _base,
    "tr": _of_trace,
    "det": _of_determinant,
    "rank": _of_rank,
    "norm": _of_norm,
    "lmax": _of_eigenvalue,
    "lmin": _of_eigenvalue,
    "eig": _of_spectrum,
    "diagvec": _on_diagonal,
    "abs": lambda draw, node, target, args, index: target * pick(draw.choices, (1, -1)),
    "log": lambda draw, node, target, args, index: _roughly(arb.exp, target),
    "exp": lambda draw, node, target, args, index: _roughly(arb.log, target),
    "select": lambda draw, node, target, args, index: (
        with_selected(node, args[0], args[1], target) if index else None
    ),
}


class Inversion:
    """Works down towards the variable `name`. `stuck` takes over where no rule goes further."""

    def __init__(
        self, draw: MatrixFamilies, name: str, stuck: Callable[[Point, Node, Matrix, str], Point | None]
    ) -> None:
        self.draw, self.name, self.stuck = draw, name, stuck

    def assign(self, point: Point, node: Node, target: Matrix) -> Point | None:
        """A point that is meant to give the node this value. The caller checks it."""
        if not mx.is_exact(target):
            target = enclosures.nearby(target)
        if node.op == "var":
            return point.changed({node.value: target})
        if node.op in UNWRITTEN:
            return self.assign(point, written_out(point, node), target)
        if node.op in ("block", "diag"):
            return self._blocks(point, node, target)
        point.meter.work += 6 * point.weight
        if (side := gram_side(node)) is not None:
            point.meter.work += 40 * point.weight
            factor = gram_factor(self.draw, target, mx.shape(point.value(node.args[side]))[1 - side])
            if factor is None:
                return None
            return self.assign(point, node.args[side], factor if side else factor.transpose())
        branches = [i for i, arg in enumerate(node.args) if self.name in arg.reads]
        if len(branches) == 1 and node.op in _RULES:
            args = [enclosures.nearby(point.value(arg)) for arg in node.args]
            wanted = _RULES[node.op](self.draw, node, target, args, branches[0])
            if wanted is not None:
                return self.assign(point, node.args[branches[0]], wanted)
        return self.stuck(point, node, target, self.name)

    def _blocks(self, point: Point, node: Node, target: Matrix) -> Point | None:
        top = left = 0
        for index, arg in enumerate(node.args, 1):
            value = point.value(arg)
            rows, cols = mx.shape(value)
            wanted = mx.part(target, range(top, top + rows), range(left, left + cols))
            if arg.reads and not (mx.is_exact(value) and value == wanted):
                names = [name for name in point.values if name in arg.reads]
                name = self.name if self.name in names else pick(self.draw.choices, names)
                point = Inversion(self.draw, name, self.stuck).assign(point, arg, wanted) or point
            left += cols
            if node.op == "diag":
                top += rows
            elif index % node.value[1] == 0:
                top, left = top + rows, 0
        return point
