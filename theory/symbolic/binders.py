"""SymPy nodes that bind a symbol and give a matrix. SymPy's own `Sum` and `Derivative` are no matrices."""

from typing import Any

import sympy

from theory.symbolic.nodes import Call, MatrixNode, explicit, refuse_lambdify


class MatrixSum(MatrixNode):
    """(summand, index, count), where the index runs from 1 to the count."""

    @property
    def shape(self) -> Any:
        return self.args[0].shape

    @property
    def free_symbols(self) -> Any:
        summand, index, count = self.args
        return summand.free_symbols - {index} | count.free_symbols

    def _eval_subs(self, old: Any, new: Any) -> Any:
        index = self.args[1]
        if old == index:
            return self
        if index in new.free_symbols:
            apart = sympy.Dummy(index.name)
            return self.func(self.args[0].subs(index, apart), apart, self.args[2]).subs(old, new)
        return None

    def doit(self, **hints: Any) -> Any:
        summand, index, count = self.args
        if not count.is_Integer:
            return self.func(summand.doit(**hints), index, count.doit())
        terms = (summand.subs(index, place).doit(**hints) for place in range(1, count + 1))
        return sympy.MatAdd(*terms).doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        summand, index, count = map(printer._print, self.args)
        return f"MatrixSum({summand}, ({index}, 1, {count}))"

    def _numpycode(self, printer: Any) -> str:
        summand, index, count = map(printer._print, self.args)
        return f"builtins.sum({summand} for {index} in range(1, {count} + 1))"

    def _latex(self, printer: Any) -> str:
        summand, index, count = map(printer._print, self.args)
        return rf"\left(\sum_{{{index}=1}}^{{{count}}} {summand}\right)"


class MatrixDerivative(MatrixNode):
    """(name, function, variable, point). The variable is a symbol apart, so the point can take a value."""

    @property
    def op(self) -> str:
        return str(self.args[0].name)

    @property
    def shape(self) -> Any:
        _, function, variable, point = self.args
        rows, cols = point.shape if variable.is_Matrix else (sympy.S.One, sympy.S.One)
        shapes = {"grad": (rows, cols), "hessian": (rows, rows), "jacobian": (function.rows, rows)}
        return shapes.get(self.op, function.shape)

    @property
    def free_symbols(self) -> Any:
        _, function, variable, point = self.args
        return function.free_symbols - {variable} | point.free_symbols

    def doit(self, **hints: Any) -> Any:
        name, function, variable, point = self.args
        point = point.doit(**hints)
        places = explicit(point) if variable.is_Matrix else sympy.ImmutableMatrix([[point]])
        others = function.atoms(sympy.MatrixSymbol) - {one.args[2] for one in self.atoms(MatrixDerivative)}
        if places is None or any(explicit(other) is None for other in others):
            return self.func(name, function, variable, point)
        x = sympy.ImmutableMatrix(*places.shape, [sympy.Dummy(real=True) for _ in places])
        value = explicit(function.subs(variable, x if variable.is_Matrix else x[0]).doit(**hints))
        # A moment may vary with the variable although it does not show it.
        if value is None or any(isinstance(part, Call) for part in sympy.preorder_traversal(value)):
            return self.func(name, function, variable, point)
        return sympy.ImmutableMatrix(_differentiated(self.op, value, x)).subs(zip(x, places, strict=True))

    def _numpycode(self, printer: Any) -> str:
        refuse_lambdify(self.op)

    def _written(self, printer: Any) -> str:
        _, function, variable, point = self.args
        if not isinstance(point, sympy.Symbol | sympy.MatrixSymbol):
            return ", ".join(map(printer._print, self.args[1:]))
        return f"{printer._print(function.xreplace({variable: point}))}, {printer._print(point)}"

    def _sympystr(self, printer: Any) -> str:
        return f"{self.op}({self._written(printer)})"

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{{self.op}}}\left({self._written(printer)}\right)"


def _differentiated(op: str, value: Any, x: Any) -> Any:
    if op == "grad":
        return x.applyfunc(value[0].diff)
    if op == "hessian":
        return sympy.hessian(value[0], list(x))
    return value.jacobian(x) if op == "jacobian" else value.diff(x[0])
