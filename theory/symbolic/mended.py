"""SymPy's own nodes, with what they lack for `subs(...).doit()` and `lambdify` to give numbers.

Each prints as its parent, and `doit()` gives the parent back while symbols are left in it.
"""

from collections.abc import Iterable
from typing import Any

import sympy

from theory.symbolic.nodes import numpy_call


class Length(sympy.Expr):  # type: ignore[misc]
    """(matrix, axis): a size that follows a matrix, so that a value for X also settles the I(p) beside it."""

    is_commutative = is_integer = True

    def __new__(cls, matrix: Any, axis: Any) -> Any:
        size = sympy.S(matrix.shape[axis])
        return size if size.is_Integer else super().__new__(cls, matrix, sympy.S(axis))

    def doit(self, **hints: Any) -> Any:
        matrix, axis = self.args
        return matrix.shape[axis]

    def _eval_derivative(self, symbol: Any) -> Any:
        return sympy.S.Zero

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(self.doit())

    _latex = _pretty = _sympystr

    def _numpycode(self, printer: Any) -> str:
        matrix, axis = map(printer._print, self.args)
        return f"({matrix}).shape[{axis}]"


def lengths_of(matrices: Iterable[Any]) -> dict[Any, Length]:
    """For each size symbol that is a side of one of these matrices."""
    found: dict[Any, Length] = {}
    for matrix in matrices:
        for axis, size in enumerate(matrix.shape):
            if size.is_Symbol:
                found.setdefault(size, Length(matrix, axis))
    return found


def without_lengths(expression: Any) -> Any:
    """Of a size, a place or a limit."""
    expression = sympy.S(expression)
    return expression.xreplace({length: length.doit() for length in expression.atoms(Length)})


class _Mended:
    args: tuple[Any, ...]
    func: Any
    shape: Any

    def _parent(self, *args: Any) -> Any:
        return type(self).__bases__[-1](*args)


class _Constant(_Mended):
    """It is written out beside an explicit matrix, to which SymPy would not add it."""

    def _eval_subs(self, old: Any, new: Any) -> Any:
        sizes = [size.subs(old, new) for size in self.args]
        if isinstance(new, sympy.MatrixBase) and all(size.is_Integer for size in sizes):
            return self._parent(*sizes).as_explicit()
        return self.func(*sizes)

    def doit(self, **hints: Any) -> Any:
        return self._parent(*(size.doit() for size in self.args))


class Identity(_Constant, sympy.Identity):  # type: ignore[misc]
    def _numpycode(self, printer: Any) -> str:
        return numpy_call(printer, "eye", *self.args)


class ZeroMatrix(_Constant, sympy.ZeroMatrix):  # type: ignore[misc]
    pass


class OneMatrix(_Constant, sympy.OneMatrix):  # type: ignore[misc]
    pass


class _Arranged(_Mended):
    """It only moves entries about, so it is written out once its matrices are."""

    def _parts(self) -> list[Any]:
        return list(self.args)

    def _of_parts(self, parts: list[Any]) -> Any:
        return self._parent(*parts)

    def doit(self, **hints: Any) -> Any:
        parts = [part.doit(**hints) for part in self._parts()]
        whole = self._of_parts(parts)
        matrices = [part for part in parts if part.is_Matrix]
        if (
            all(isinstance(part, sympy.MatrixBase) for part in matrices)
            and not sympy.Tuple(*whole.shape).free_symbols
        ):
            return whole.as_explicit()
        return whole


class MatrixSlice(_Arranged, sympy.MatrixSlice):  # type: ignore[misc]
    pass


class DiagMatrix(_Arranged, sympy.DiagMatrix):  # type: ignore[misc]
    def _numpycode(self, printer: Any) -> str:
        return numpy_call(printer, "diagflat", *self.args)


class BlockDiagMatrix(_Arranged, sympy.BlockDiagMatrix):  # type: ignore[misc]
    def __new__(cls, *blocks: Any) -> Any:
        return sympy.Basic.__new__(cls, *blocks)

    def _numpycode(self, printer: Any) -> str:
        blocks = ", ".join(map(printer._print, self.args))
        return f"{printer._module_format('scipy.linalg.block_diag')}({blocks})"


class BlockMatrix(_Arranged, sympy.BlockMatrix):  # type: ignore[misc]
    """SymPy's refuses blocks of which only some have been given values."""

    def __new__(cls, cells: Any) -> Any:
        rows = cells.tolist() if isinstance(cells, sympy.MatrixBase) else cells
        return sympy.Basic.__new__(cls, sympy.ImmutableMatrix(rows, evaluate=False))

    def _parts(self) -> list[Any]:
        return list(self.args[0])

    def _of_parts(self, parts: list[Any]) -> Any:
        width = self.args[0].cols
        rows = [parts[k : k + width] for k in range(0, len(parts), width)]
        try:
            return sympy.BlockMatrix(rows)
        except ValueError:
            return BlockMatrix(rows)


class Trace(sympy.Trace):  # type: ignore[misc]
    def _numpycode(self, printer: Any) -> str:
        return numpy_call(printer, "trace", *self.args)


class Determinant(sympy.Determinant):  # type: ignore[misc]
    def doit(self, **hints: Any) -> Any:
        return sympy.Determinant(self.arg.doit(**hints)).doit(**hints)

    def _numpycode(self, printer: Any) -> str:
        return numpy_call(printer, "linalg.det", *self.args)


class Product(sympy.Product):  # type: ignore[misc]
    def doit(self, **hints: Any) -> Any:
        return sympy.Product(*self.args).doit(**hints)

    def _numpycode(self, printer: Any) -> str:
        loops = (tuple(map(printer._print, limit)) for limit in reversed(self.limits))
        over = " ".join(f"for {index} in range({first}, {last} + 1)" for index, first, last in loops)
        return f"{printer._module_format('numpy.prod')}([{printer._print(self.function)} {over}])"
