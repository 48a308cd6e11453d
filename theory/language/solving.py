"""Terms whose shapes may still hold unknowns, and the demands that shape checking makes of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from theory.language.inference import SizeEquations, unknowns
from theory.language.printing import brief
from theory.language.scope import Scope
from theory.language.sizes import Shape, ShapePattern, Size
from theory.language.source import Problem, cover
from theory.language.terms import Term


class Shaped(NamedTuple):
    """A raw term whose shape may still hold unknowns. `typed` is set where nothing is left to do."""

    raw: Term
    shape: Shape
    parts: Sequence["Shaped"] = ()
    typed: Term | None = None
    argument: "Shaped | None" = None  # of a parameter: what it stands for

    @property
    def meant(self) -> "Shaped":
        return self.argument.meant if self.argument else self


class Solver:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.equations = scope, SizeEquations()
        self.written: set[Size] = set()  # by its subscripts and defines, so at least 1

    def describe(self, node: Shaped) -> str:
        shape = self.equations.shape(node.shape)
        if unknowns(shape.rows) and shape.is_square:
            return f"{brief(node.raw)} is square"
        sizes = ("?" if unknowns(size) else size.bracketed for size in shape)
        return f"{brief(node.raw)} is {' x '.join(sizes)}"

    def require(
        self, pairs: Iterable[tuple[Size, Size]], what: str, *nodes: Shaped, advice: str = ""
    ) -> None:
        differing = [(left, right) for left, right in pairs if left is not right]
        if not differing:
            return
        before = dict(self.equations.solved)
        if not all(self.equations.equate(left, right) for left, right in differing):
            self.equations.solved = before
            shapes = " and ".join(map(self.describe, nodes))
            raise Problem("shape", f"{what}: {shapes}", cover(nodes[0].raw.span, nodes[-1].raw.span), advice)

    def same(self, what: str, left: Shaped, right: Shaped) -> Shape:
        if left.shape != right.shape:
            advice = ""
            if self.mixed(left, right):
                advice = "a scalar stands for a multiple of I only if you write the I"
            self.require(zip(left.shape, right.shape, strict=True), what, left, right, advice=advice)
        return left.shape

    def mixed(self, *nodes: Shaped) -> bool:
        return any(map(self.is_scalar, nodes)) and all(node.shape.is_square for node in nodes)

    def fit(self, form: ShapePattern, what: str, node: Shaped) -> None:
        self.require(form.equations(node.shape), f"{what} needs {form.value}", node)

    def is_scalar(self, node: Shaped) -> bool:
        return self.equations.shape(node.shape).is_scalar
