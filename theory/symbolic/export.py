"""Typed terms to plain SymPy, unevaluated. Whatever is 1 x 1 becomes a scalar, and symbols assume nothing.

An index still runs from 1, and SymPy counts entries from 0, so `A[i, j]` becomes `A[i - 1, j - 1]`.

A value for a matrix settles its sizes; give any other as `n.to_sympy()`. What SymPy lacks is a node of ours,
which `doit()` evaluates on explicit matrices. Moments and `ginv` stay unevaluated. `lambdify` takes vectors
as columns of two axes, and no moment or derivative. On the way back, a `Sum` over any n values becomes one
over a declared index of n.
"""

import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import sympy
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement

from theory.language import ONE, Size, Term, subterms
from theory.language.binders import bound_name, substituted
from theory.language.operators import DERIVATIVES, SELECTORS
from theory.symbolic import mended
from theory.symbolic.binders import MatrixDerivative, MatrixSum
from theory.symbolic.nodes import MatrixCall, ScalarCall, Selection, is_scalar_valued

Export = Callable[[Term], Any]
# For each size symbol, its length in a matrix of the term that is being exported.
_LENGTHS: ContextVar[dict[Any, Any]] = ContextVar("lengths")


def size_to_sympy(size: Size) -> Any:
    return sympy.Add(*(sympy.Mul(c, *map(sympy.Symbol, names)) for names, c in size.terms))


def _size(size: Size) -> Any:
    return size_to_sympy(size).xreplace(_LENGTHS.get())


def _symbol(name: str) -> Any:
    """An index that was renamed holds a full stop, which `lambdify` could not print."""
    return sympy.Symbol(re.sub(r"\.(?=\d)", "__", name))


def _matrix_symbol(term: Term) -> Any:
    return sympy.MatrixSymbol(term.value, *map(size_to_sympy, term.shape))


def _shape(term: Term) -> list[Any]:
    return [_size(size) for size in term.shape]


def _parts(term: Term) -> list[Any]:
    return [_exported(arg) for arg in term.args]


def _matrices(term: Term) -> list[Any]:
    return [_as_matrix(arg) for arg in term.args]


def _as_matrix(term: Term) -> Any:
    value = _exported(term)
    if not term.shape.is_scalar:
        return value
    is_whole = isinstance(value, MatrixElement) and value.parent.shape == (1, 1)
    return value.parent if is_whole else sympy.ImmutableMatrix([[value]])


def _exponent(term: Term) -> Any:
    return _size(Size.of(term.value))


def _factors(term: Term) -> list[Any]:
    """A product is flat as far as it was written from left to right."""
    if term.op == "neg":
        return [sympy.S.NegativeOne, *_factors(term.args[0])]
    if term.op not in ("mul", "scale", "div"):
        return [_exported(term)]
    left, right = term.args
    last = sympy.Pow(_exported(right), -1, evaluate=False) if term.op == "div" else _exported(right)
    return [*([_exported(left)] if left.shape.is_scalar and left.op == "mul" else _factors(left)), last]


def _product(term: Term) -> Any:
    if term.op != "mul" and term.shape.is_scalar:
        return sympy.Mul(*_factors(term), evaluate=False)
    return sympy.MatMul(*_factors(term))


def _block(term: Term) -> Any:
    cells, width = _matrices(term), term.value[1]
    return mended.BlockMatrix([cells[i : i + width] for i in range(0, len(cells), width)])


def _selector(term: Term) -> Any:
    """The (start, stop, kept) of a Selection."""
    if term.op == "without":
        return sympy.Tuple(*_selector(term.args[0])[:2], False)
    if term.op == "at":
        first = last = _exported(term.args[0])
    else:
        first, last = map(_size, term.value or (ONE, term.shape.rows))
    return sympy.Tuple(first - 1, last, True)


def _selection(term: Term) -> Any:
    matrix, rows, cols = _parts(term)
    if rows[2] and cols[2] and not isinstance(matrix, sympy.MatrixSlice):
        return mended.MatrixSlice(matrix, rows[:2], cols[:2])
    return Selection(matrix, rows, cols)


def _entry(term: Term) -> Any:
    matrix, rows, cols = _parts(term)
    if rows[2] and cols[2]:
        return MatrixElement(matrix, rows[0], cols[0])
    return MatrixElement(Selection(matrix, rows, cols), 0, 0)


def _over_index(term: Term) -> Any:
    bound, body = term.args
    index, count = _symbol(bound_name(bound)), _size(bound.shape.rows)
    if not term.shape.is_scalar:
        return MatrixSum(_exported(body), index, count)
    return (sympy.Sum if term.op == "sum" else mended.Product)(_exported(body), (index, 1, count))


def _derivative(term: Term) -> Any:
    function, point = term.args
    # No declared name can hold a full stop.
    variable = Term("var", value=f"{point.value}.", shape=point.shape)
    function = substituted(function, {point: variable})
    return MatrixDerivative(Str(term.op), _as_matrix(function), _exported(variable), _exported(point))


def _scalar_derivative(term: Term) -> Any:
    """SymPy's own, unless it would have to see through a matrix or a moment."""
    if all(part.shape.is_scalar and part.op in _SCALARS for part in subterms(term.args)):
        function, variable = _parts(term)
        if not function.has(sympy.MatrixExpr, sympy.MatrixBase):
            return sympy.Derivative(function, variable)
    return MatrixElement(_derivative(term), 0, 0)


_SCALARS: dict[str, Export] = {
    "var": lambda term: _symbol(term.value),
    "size": _exponent,
    **dict.fromkeys(("identity", "ones"), lambda term: sympy.S.One),
    **dict.fromkeys(("ref", "transpose", "diagvec", "vec"), lambda term: _exported(term.args[0])),
    **dict.fromkeys(("neg", "scale", "div"), _product),
    **dict.fromkeys(("kron", "hadamard"), lambda term: sympy.Mul(*_parts(term), evaluate=False)),
    **dict.fromkeys(
        ("power", "sizepower"), lambda term: sympy.Pow(*_parts(term), _exponent(term), evaluate=False)
    ),
    "number": lambda term: sympy.Rational(term.value.numerator, term.value.denominator),
    "zeros": lambda term: sympy.S.Zero,
    "add": lambda term: sympy.Add(*_parts(term), evaluate=False),
    "inverse": lambda term: sympy.Pow(*_parts(term), -1, evaluate=False),
    "sqrt": lambda term: sympy.Pow(*_parts(term), sympy.S.Half, evaluate=False),
    "pi": lambda term: sympy.pi,
    "log": lambda term: sympy.log(*_parts(term), evaluate=False),
    "exp": lambda term: sympy.exp(*_parts(term), evaluate=False),
    "abs": lambda term: sympy.Abs(*_parts(term), evaluate=False),
    "realpower": lambda term: sympy.Pow(*reversed(_parts(term)), evaluate=False),
    "select": _entry,
    "sum": _over_index,
    "prod": _over_index,
    "diff": _scalar_derivative,
    "tr": lambda term: mended.Trace(*_matrices(term)),
    "det": lambda term: mended.Determinant(*_matrices(term)),
}
_MATRICES: dict[str, Export] = {
    **dict.fromkeys(("neg", "mul", "scale", "div"), _product),
    **dict.fromkeys(("power", "sizepower"), lambda term: sympy.MatPow(*_parts(term), _exponent(term))),
    "var": _matrix_symbol,
    "ref": lambda term: _exported(term.args[0]),
    "identity": lambda term: mended.Identity(_shape(term)[0]),
    "zeros": lambda term: mended.ZeroMatrix(*_shape(term)),
    "ones": lambda term: mended.OneMatrix(*_shape(term)),
    "add": lambda term: sympy.MatAdd(*_parts(term)),
    "transpose": lambda term: sympy.Transpose(*_parts(term)),
    "inverse": lambda term: sympy.Inverse(*_parts(term)),
    **dict.fromkeys(DERIVATIVES, _derivative),
    "select": _selection,
    "sum": _over_index,
    "block": _block,
    "diag": lambda term: mended.BlockDiagMatrix(*_matrices(term)),
    "diagvec": lambda term: mended.DiagMatrix(*_parts(term)),
    "kron": lambda term: sympy.KroneckerProduct(*_matrices(term)),
    "hadamard": lambda term: sympy.HadamardProduct(*_parts(term)),
}


def _exported(term: Term) -> Any:
    if term.op in SELECTORS:
        return _selector(term)
    if term.shape.is_scalar and term.op in _SCALARS:
        return _SCALARS[term.op](term)
    if term.op in _MATRICES:
        matrix = _MATRICES[term.op](term)
    elif is_scalar_valued(term.op):
        return ScalarCall(Str(term.op), *_matrices(term))
    else:
        matrix = MatrixCall(Str(term.op), *_matrices(term))
    return MatrixElement(matrix, 0, 0) if term.shape.is_scalar else matrix


def to_sympy(term: Term) -> Any:
    """The SymPy expression of a typed term, with every `define` written out."""
    matrices = [part for part in subterms([term]) if part.op == "var" and not part.shape.is_scalar]
    _LENGTHS.set(mended.lengths_of(map(_matrix_symbol, matrices)))
    return _exported(term)
