"""SymPy nodes for the functions that SymPy lacks. `doit()` evaluates them on explicit matrices only."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from theory.language import Shape, Size
from theory.language.operators import OPERATORS


def _eigenvalues(matrix: Any) -> list[Any]:
    return list(matrix.charpoly().real_roots() if not matrix.free_symbols else matrix.eigenvals())


_VALUES: dict[str, Callable[[Any], Any]] = {
    "pinv": lambda matrix: matrix.pinv(),
    "sqrt": lambda matrix: matrix**sympy.S.Half,
    "vec": lambda matrix: matrix.vec(),
    "rank": lambda matrix: sympy.Integer(matrix.rank()),
    "norm": lambda matrix: matrix.norm(),
    "lmax": lambda matrix: sympy.Max(*_eigenvalues(matrix)),
    "lmin": lambda matrix: sympy.Min(*_eigenvalues(matrix)),
}


def _shape(op: str, shapes: list[Shape]) -> Shape:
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
        if self.op in _VALUES and all(isinstance(size, int | sympy.Integer) for size in operands[0].shape):
            explicit = operands[0].as_explicit()
            if not explicit.has(sympy.MatrixExpr):
                return _VALUES[self.op](explicit)
        return self.func(self.args[0], *operands)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.op}({', '.join(map(printer._print, self.args[1:]))})"

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{{self.op}}}\left({', '.join(map(printer._print, self.args[1:]))}\right)"


class MatrixCall(Call, sympy.MatrixExpr):  # type: ignore[misc]
    """pinv, vec, a moment, or the root, which as a `MatPow` would let SymPy turn the root of A² into A."""

    @property
    def shape(self) -> tuple[Any, ...]:
        shape = _shape(self.op, [Shape(*operand.shape) for operand in self.args[1:]])
        return tuple(sympy.expand(size.constant if isinstance(size, Size) else size) for size in shape)

    def _entry(self, i: Any, j: Any, **options: Any) -> Any:
        value = self.doit()
        return MatrixElement(self, i, j) if isinstance(value, MatrixCall) else value[i, j]


class ScalarCall(Call, sympy.Expr):  # type: ignore[misc]
    """A function whose value is a number, such as rank or lmax."""

    is_commutative = True
