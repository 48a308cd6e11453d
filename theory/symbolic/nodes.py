"""SymPy nodes for the functions that SymPy lacks. `doit()` evaluates them on explicit matrices only."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from theory.language import Shape, Size
from theory.language.operators import OPERATORS


def _eigenvalues(matrix: Any) -> list[Any]:
    return list(matrix.charpoly().real_roots() if not matrix.free_symbols else matrix.eigenvals())


def _spectrum(matrix: Any) -> Any:
    """None where symbols leave their order open."""
    if matrix.free_symbols:
        return None
    return sympy.ImmutableMatrix(_eigenvalues(matrix)[::-1])


_VALUES: dict[str, Callable[[Any], Any]] = {
    "pinv": lambda matrix: matrix.pinv(),
    "sqrt": lambda matrix: matrix**sympy.S.Half,
    "vec": lambda matrix: matrix.vec(),
    "rank": lambda matrix: sympy.Integer(matrix.rank()),
    "norm": lambda matrix: matrix.norm(),
    "lmax": lambda matrix: sympy.Max(*_eigenvalues(matrix)),
    "lmin": lambda matrix: sympy.Min(*_eigenvalues(matrix)),
    "eig": _spectrum,
}


def explicit(matrix: Any) -> Any:
    """The matrix entry by entry, or None while its shape holds a symbol."""
    return matrix.as_explicit() if all(sympy.S(size).is_Integer for size in matrix.shape) else None


def _shape(op: str, shapes: list[Shape]) -> Shape:
    if op == "given":
        return shapes[0]
    gives = OPERATORS[op].gives
    assert gives is not None
    return gives(*shapes)


def is_scalar_valued(op: str) -> bool:
    return _shape(op, [Shape.of("n", "n")] * OPERATORS[op].fewest).is_scalar


class Call:
    """A function of the claim language: its name, then its arguments, all of them matrices."""

    args: tuple[Any, ...]
    func: Callable[..., Any]

    @property
    def op(self) -> str:
        return str(self.args[0].name)

    def doit(self, **hints: Any) -> Any:
        operands = [arg.doit(**hints) for arg in self.args[1:]]
        entries = explicit(operands[0]) if self.op in _VALUES else None
        value = None if entries is None or entries.has(sympy.MatrixExpr) else _VALUES[self.op](entries)
        return self.func(self.args[0], *operands) if value is None else value

    def _sympystr(self, printer: Any) -> str:
        return f"{self.op}({', '.join(map(printer._print, self.args[1:]))})"

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{{self.op}}}\left({', '.join(map(printer._print, self.args[1:]))}\right)"


class MatrixNode(sympy.MatrixExpr):  # type: ignore[misc]
    """A matrix of our own, whose entries are known once `doit()` can evaluate it."""

    def _entry(self, i: Any, j: Any, **options: Any) -> Any:
        value = self.doit()
        return MatrixElement(self, i, j) if isinstance(value, MatrixNode) else value[i, j]


class MatrixCall(Call, MatrixNode):
    """pinv, ginv, vec, eig, a moment, or the root: as a `MatPow`, SymPy would turn the root of A² into A."""

    @property
    def shape(self) -> tuple[Any, ...]:
        shape = _shape(self.op, [Shape(*operand.shape) for operand in self.args[1:]])
        return tuple(sympy.expand(size.constant if isinstance(size, Size) else size) for size in shape)


class Selection(MatrixNode):
    """(matrix, rows, columns), for what a `MatrixSlice` cannot say.

    Each of the last two is (start, stop, kept): a range as Python counts it, which is kept or left out.
    """

    @property
    def shape(self) -> tuple[Any, ...]:
        sides = zip(self.args[0].shape, self.args[1:], strict=True)
        return tuple(stop - start if kept else size - stop + start for size, (start, stop, kept) in sides)

    def doit(self, **hints: Any) -> Any:
        matrix, *sides = self.args
        matrix = matrix.doit(**hints)
        entries = explicit(matrix)
        if entries is None or any(side.free_symbols for side in sides):
            return self.func(matrix, *sides)
        places = (
            [place for place in range(size) if (place in range(start, stop)) == bool(kept)]
            for size, (start, stop, kept) in zip(entries.shape, sides, strict=True)
        )
        return entries.extract(*places)

    def _sympystr(self, printer: Any) -> str:
        matrix, *sides = self.args
        ranges = (f"{start}:{stop}" if kept else f"not {start}:{stop}" for start, stop, kept in sides)
        return f"Selection({printer._print(matrix)}, {', '.join(ranges)})"


class ScalarCall(Call, sympy.Expr):  # type: ignore[misc]
    """A function whose value is a number, such as rank or lmax."""

    is_commutative = True
