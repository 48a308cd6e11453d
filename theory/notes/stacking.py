"""Sums over an index as matrix products: the x_i are the rows of a matrix, and sum x_i x_i' is X'X."""

from dataclasses import replace

from theory.language import ONE, Shape, Size, Term
from theory.language.builders import applied, chained, factors, named, primed
from theory.notes.formulas import Range
from theory.notes.knowledge import Meaning
from theory.notes.macros import Unreadable
from theory.notes.shaping import Shapes
from theory.notes.trees import names_in, size_term

_BEYOND = "it holds a sum that is not a product of matrices"


class Stacker:
    """Rewrites the sums of one link. The matrices that it makes gather in `meanings`, and in the shapes."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes, self.notation = shapes, shapes.knowledge.notation
        self.meanings: dict[str, Meaning] = {}
        self.members: dict[str, str] = {}  # the symbol that each new matrix stacks
        self.guessed = False  # whether a matrix of the notes may be the stack of some symbol
        self.range = Range("i", None)
        self.length = Size.of("n")

    def rewrite(self, term: Term) -> Term:
        if term.op != "sum":
            return replace(term, args=tuple(map(self.rewrite, term.args))) if term.args else term
        outer = self.range, self.length
        self.range = term.value
        self.length = self.range.size or Size.of(f"n_{self.range.over}" if self.range.over else "n")
        symbols = [self.notation.symbol(other) for other in names_in(term)]
        if not self.varies(term.args[0]) and any(len(s.letter) == 1 and not s.accents for s in symbols):
            raise Unreadable("it holds a sum whose index is not written")
        result = replace(self.total(term.args[0]), span=term.span)
        self.range, self.length = outer
        return result

    def varies(self, term: Term) -> bool:
        if term.op == "name":
            return self.range.letter in self.notation.symbol(term.value).indices
        if term.op == "sum" and term.value.letter == self.range.letter:
            return False
        return any(map(self.varies, term.args))

    @property
    def ones(self) -> Term:
        return Term("ones", value=(self.length,))

    def body(self, term: Term) -> Term | None:
        return self.shapes.meanings[term.value].body if term.op == "name" else None

    def total(self, term: Term) -> Term:
        if self.range.letter in names_in(term):
            raise Unreadable(_BEYOND)
        if not self.varies(term):
            return chained([size_term(self.length), self.rewrite(term)])
        if term.op in ("add", "neg", "transpose", "E", "tr"):
            return replace(term, args=tuple(map(self.total, term.args)))
        if term.op == "div" and not self.varies(term.args[1]):
            return applied("div", self.total(term.args[0]), self.rewrite(term.args[1]))
        if body := self.body(term):
            return self.total(body)
        parts = [term.args[0]] * 2 if term.op == "power" and term.value == 2 else factors(term)
        for cut in range(1, len(parts)):
            left, right = chained(parts[:cut]), chained(parts[cut:])
            if (
                self.varies(left)
                and self.varies(right)
                and self.shapes.of(left).cols == ONE == self.shapes.of(right).rows
            ):
                return chained([primed(self.stack(left)), self.stack(right)])
        if self.shapes.of(term).rows == ONE:
            return chained([primed(self.ones), self.stack(term)])
        return chained([primed(self.stack(term)), self.ones])

    def as_row(self, term: Term) -> Term:
        fixed = self.rewrite(term)
        return fixed if self.shapes.of(term).rows == ONE else primed(fixed)

    def stack(self, term: Term) -> Term:
        """The matrix whose row i is the term: a scalar, a row, or a column laid flat."""
        shape = self.shapes.of(term)
        if ONE not in shape:
            raise Unreadable(_BEYOND)
        if not self.varies(term):
            return chained([self.ones, self.as_row(term)])
        match term.op, term.args:
            case "name", _:
                body = self.body(term)
                return self.stack(body) if body else self.matrix(term.value, shape)
            case "transpose", (inner,):
                return self.stack(inner)
            case "add" | "neg" | "E", args:
                return replace(term, args=tuple(map(self.stack, args)))
            case "div", (above, below):
                if self.varies(below):
                    return chained(
                        [applied("inverse", applied("diag", self.stack(below))), self.stack(above)]
                    )
                return applied("div", self.stack(above), self.rewrite(below))
            case "inverse", (inner,):
                return chained([applied("inverse", applied("diag", self.stack(inner))), self.ones])
            case "power", (inner,) if term.value == 2 and inner.op == "norm":
                return self.stack_product(primed(inner.args[0]), inner.args[0])
            case "power", (inner,) if 2 <= term.value <= 4:
                return self.stack(chained([inner] * term.value))
            case "mul", (left, right):
                return self.stack_product(left, right)
        raise Unreadable(_BEYOND)

    def stack_product(self, left: Term, right: Term) -> Term:
        for scalar, other in ((left, right), (right, left)):
            if self.shapes.of(scalar).is_scalar:
                if not self.varies(scalar):
                    return chained([self.rewrite(scalar), self.stack(other)])
                if not self.varies(other):
                    return chained([self.stack(scalar), self.as_row(other)])
                return chained([applied("diag", self.stack(scalar)), self.stack(other)])
        if not self.varies(left) and self.shapes.of(right).cols == ONE:
            return chained([self.stack(right), primed(self.rewrite(left))])
        if not self.varies(right) and self.shapes.of(left).rows == ONE:
            return chained([self.stack(left), self.rewrite(right)])
        if self.shapes.of(left).rows == ONE == self.shapes.of(right).cols:
            ones = Term("ones", value=(self.shapes.of(left).cols,))
            return chained([applied("hadamard", self.stack(left), self.stack(right)), ones])
        raise Unreadable(_BEYOND)

    def matrix(self, member: str, shape: Shape) -> Term:
        symbol, letter = self.notation.symbol(member), self.range.letter
        whole = Shape(self.length, shape.rows * shape.cols)
        for other in self.shapes.meanings if symbol.subscript == letter and not self.range.over else ():
            twin = self.notation.symbol(other)
            if (twin.letter.lower(), twin.accents, twin.subscript) == (
                symbol.letter.lower(),
                symbol.accents,
                "",
            ):
                self.guessed = True
                if not twin.label and self.shapes.prefer(zip(self.shapes.found[other], whole, strict=True)):
                    return named(other)
        if symbol.opaque:
            new = f"{member}_all"
        else:
            scripts = (
                text.replace(letter, "all") for text in (symbol.subscript, symbol.label, symbol.arguments)
            )
            new = self.notation.name(
                replace(symbol, subscript="_".join(filter(None, scripts)), label="", arguments="")
            )
        new += (
            "" if self.length == Size.of("n") else "_" + "".join(c for c in str(self.length) if c.isalnum())
        )
        if new not in self.meanings:
            law, mean, cov = self.shapes.meanings[member], None, None
            if law.has_law and not shape.is_scalar:
                raise Unreadable("it holds a sum of random vectors")
            if law.mean is not None:
                mean = law.mean if law.mean.op == "number" and not law.mean.value else self.stack(law.mean)
            if law.cov is not None:
                identity = Term("identity", value=(self.length,))
                cov = (
                    applied("diag", self.stack(law.cov))
                    if self.varies(law.cov)
                    else chained([law.cov, identity])
                )
            self.meanings[new], self.members[new] = Meaning(None, mean, cov, law.normal), member
            self.shapes.found[new] = whole
        return named(new)
