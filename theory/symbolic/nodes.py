"""SymPy nodes for the functions that SymPy lacks. `doit()` evaluates them on explicit matrices only."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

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


_IN_NUMPY = {
    "pinv": "{linalg.pinv}(A)",
    "ginv": "{linalg.pinv}(A)",
    "sqrt": "(lambda w, V: V * {sqrt}(w.clip(0)) @ V.T)(*{linalg.eigh}(A))",
    "vec": "A.T.reshape(-1, 1)",
    "rank": "{linalg.matrix_rank}(A)",
    "norm": "{linalg.norm}(A)",
    "lmax": "{linalg.eigvalsh}(A)[-1]",
    "lmin": "{linalg.eigvalsh}(A)[0]",
    "eig": "{linalg.eigvalsh}(A)[::-1, None]",
}


def numpy_call(printer: Any, function: str, *args: Any) -> str:
    """The code that `lambdify` runs."""
    return f"{printer._module_format(f'numpy.{function}')}({', '.join(map(printer._print, args))})"


def refuse_lambdify(op: str) -> NoReturn:
    raise NotImplementedError(
        f"lambdify cannot evaluate `{op}`: call the formula itself, as in `f(X=X, y=y)`"
    )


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

    def _numpycode(self, printer: Any) -> str:
        if self.op not in _IN_NUMPY:
            refuse_lambdify(self.op)
        code = re.sub(r"{(.*?)}", lambda name: printer._module_format(f"numpy.{name[1]}"), _IN_NUMPY[self.op])
        return f"(lambda A: {code})({printer._print(self.args[1])})"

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
        matrix, *sides = (arg.doit(**hints) for arg in self.args)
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

    def _numpycode(self, printer: Any) -> str:
        code: str = printer._print(self.args[0])
        for axis, (start, stop, kept) in enumerate(self.args[1:]):
            function = printer._module_format("numpy.take" if kept else "numpy.delete")
            code = f"{function}({code}, {numpy_call(printer, 'arange', start, stop)}, {axis})"
        return code


class ScalarCall(Call, sympy.Expr):  # type: ignore[misc]
    """A function whose value is a number, such as rank or lmax."""

    is_commutative = True
