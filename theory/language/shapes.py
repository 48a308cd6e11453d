"""Shape checking: raw trees to typed ones. Trusted, like the kernel."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, assert_never

from theory.language import limits
from theory.language.degrees import check_degrees
from theory.language.facts import Fact, Property, Relation, Statement, terms_of
from theory.language.inference import Equations, unknowns
from theory.language.operators import FUNCTIONS, OPERATORS
from theory.language.printing import brief
from theory.language.properties import PROPERTIES, RELATIONS
from theory.language.scope import Definition, Scope, Variable
from theory.language.sizes import ONE, SCALAR, Form, Shape, Size, check_shape, check_size
from theory.language.source import Problem, cover, suggestion
from theory.language.terms import Term, subterms

_SIZE_FREE = {"name", *(name for name, record in OPERATORS.items() if record.size_free)}
_SAID_AS = {"inverse": "an inverse", "sqrt": "a root", "power": "a power", "sizepower": "a power"}
_ANY_SIZE = Size.of("_n")


class SizeNotGiven(Problem):
    """An I or 0 whose size matters and does not follow from its context."""


class Node(NamedTuple):
    """A raw term whose shape may still hold unknowns. `typed` is set where nothing is left to do."""

    raw: Term
    shape: Shape
    parts: Sequence["Node"] = ()
    typed: Term | None = None


def written_sizes(terms: Iterable[Term]) -> list[tuple[Size, Term]]:
    """The sizes that raw terms write as arguments or exponents."""
    found = []
    for term in subterms(terms):
        if term.op in ("identity", "zeros", "ones", "sizepower") and term.value is not None:
            found += [(size, term) for size in ([term.value] if term.op == "sizepower" else term.value)]
    return found


def with_sizes(scope: Scope, terms: Iterable[Term]) -> Scope:
    """The scope with the size names that these raw terms are the first to write."""
    new: dict[str, None] = {}
    for size, term in written_sizes(terms):
        for name in sorted(size.names.difference(scope.sizes)):
            if name in scope.names:
                advice = "put a space before the bracket of a product" if term.op == "identity" else ""
                raise Problem("name", f"`{name}` is declared, so it cannot be a size", term.span, advice)
            new[name] = None
    return scope.sizing(new)


class Checker:
    """Infers the shapes of one fact or term, then builds it again with them."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.equations, self.visits = scope, Equations(), 0
        self.unsized_uses = 0

    def describe(self, node: Node) -> str:
        shape = self.equations.shape(node.shape)
        if unknowns(shape.rows) and shape.is_square:
            return f"{brief(node.raw)} is square"
        sizes = ("?" if unknowns(size) else size.bracketed for size in shape)
        return f"{brief(node.raw)} is {' x '.join(sizes)}"

    def require(self, pairs: Iterable[tuple[Size, Size]], what: str, *nodes: Node, advice: str = "") -> None:
        differing = [(left, right) for left, right in pairs if left is not right]
        if not differing:
            return
        before = dict(self.equations.solved)
        if not all(self.equations.equate(left, right) for left, right in differing):
            self.equations.solved = before
            shapes = " and ".join(map(self.describe, nodes))
            raise Problem("shape", f"{what}: {shapes}", cover(nodes[0].raw.span, nodes[-1].raw.span), advice)

    def same(self, what: str, left: Node, right: Node) -> Shape:
        if left.shape != right.shape:
            advice = ""
            if self.mixed(left, right):
                advice = "a scalar stands for a multiple of I only if you write the I"
            self.require(zip(left.shape, right.shape, strict=True), what, left, right, advice=advice)
        return left.shape

    def mixed(self, *nodes: Node) -> bool:
        return any(map(self.is_scalar, nodes)) and all(node.shape.is_square for node in nodes)

    def fit(self, form: Form, what: str, node: Node) -> None:
        self.require(form.equations(node.shape), f"{what} needs {form.value}", node)

    def is_scalar(self, node: Node) -> bool:
        return self.equations.shape(node.shape).is_scalar

    def infer(self, raw: Term, depth: int = 0) -> Node:
        self.visits += 1
        if depth + raw.depth > limits.NESTING or self.visits > limits.NODES:
            raise _too_large(raw)
        if raw.op == "name":
            return self.lookup(raw, depth)
        record = OPERATORS[raw.op]
        if not record.accepts(len(raw.args)):
            raise Problem("syntax", f"`{raw.op}` takes {record.arity}", raw.span)
        parts = [self.infer(arg, depth + 1) for arg in raw.args]
        shape = SHAPES.get(raw.op, _by_record)(self, raw, parts)
        return Node(raw, shape, parts)

    def lookup(self, raw: Term, depth: int) -> Node:
        match self.scope.names.get(raw.value):
            case Variable(shape=shape):
                return Node(raw, shape, typed=Term("var", (), raw.value, shape, raw.span))
            case Definition(body=Term() as body):
                return Node(raw, body.shape, typed=Term("ref", (body,), raw.value, body.shape, raw.span))
            case Definition(raw=unsized):
                self.unsized_uses += 1
                if self.unsized_uses > limits.UNSIZED_USES:
                    message = f"defines with an unsized I or 0 pass the limit of {limits.UNSIZED_USES} uses"
                    raise Problem("limit", message, raw.span, "give the size, as in I(n)")
                part = self.infer(unsized, depth + 1)
                return Node(raw, part.shape, [part])
            case Problem() as cause:
                message = f"`{raw.value}` has a faulty definition: {cause.message}"
                raise Problem("limit" if cause.kind == "limit" else "scope", message, cause.span or raw.span)
        if raw.value in self.scope.sizes:
            return Node(raw, SCALAR, typed=Term("size", (), raw.value, SCALAR, raw.span))
        advice = suggestion(raw.value, (*self.scope.names, *FUNCTIONS))
        for cut in range(1, min(len(raw.value), 20)):
            if raw.value[:cut] in self.scope.names and raw.value[cut:] in self.scope.names:
                advice = f"a product needs a space: `{raw.value[:cut]} {raw.value[cut:]}`"
        raise Problem("name", f"`{raw.value}` is not declared", raw.span, advice)

    def settle(self, *tops: Node, related: bool = False) -> list[Term]:
        """Gives a size to what has none and needs none, and returns the typed terms."""

        def open_nodes(node: Node) -> list[Node]:
            below = [found for part in node.parts for found in open_nodes(part)]
            return [*below, node] if any(map(unknowns, self.equations.shape(node.shape))) else below

        for top in tops:
            if not self.equations.is_open:
                break
            for node in open_nodes(top):
                # Among scalars, as in [1, 0], a 0 that nothing else gives a size is a scalar too.
                if node.raw.op == "block" and all(
                    p.raw.op == "number" or self.is_scalar(p) for p in node.parts
                ):
                    sizes = (size for part in node.parts for size in part.shape)
                    pairs = ((size, ONE) for size in sizes if unknowns(self.equations.size(size)))
                    self.require(pairs, "a 0 among scalars is a scalar", node)
            found = open_nodes(top)
            if found and all(node.raw.op in _SIZE_FREE for node in found):
                if all(node.raw.op != "identity" for other in tops for node in open_nodes(other)):
                    self.require([(size, ONE) for size in top.shape], "0 has no size", top)
                elif related and found[-1] is top and unknowns(self.equations.size(top.shape.rows)):
                    self.require([(size, _ANY_SIZE) for size in top.shape], "I has no size", top)
        terms = [self.build(top) for top in tops]
        for term in terms:
            if term.depth > limits.NESTING or term.nodes > limits.NODES:
                raise _too_large(term)
        check_degrees(terms, self.scope)
        return terms

    def is_given(self, size: Size) -> bool:
        # An inferred size such as n - p would smuggle in the hypothesis that it is positive.
        return not unknowns(size) and (size.surely_positive or size in self.scope.dimensions)

    def build(self, node: Node) -> Term:
        if node.typed is not None:
            return node.typed
        raw, shape = node.raw, self.equations.shape(node.shape)
        op, value, args = raw.op, raw.value, tuple(map(self.build, node.parts))
        inferred = (op in ("identity", "number") and shape != node.shape) or any(map(unknowns, shape))
        if inferred and not all(map(self.is_given, shape)):
            message = f"the size of {brief(raw)} does not follow from its context"
            raise SizeNotGiven("shape", message, raw.span, "write I(n) or zeros(n, p)")
        if op == "name":
            op = "ref"
        elif op == "number" and not shape.is_scalar:
            op, value = "zeros", None
        elif op == "mul" and (args[0].shape.is_scalar or args[1].shape.is_scalar):
            op = "scale"
        elif op == "diag" and len(args) == 1:
            op, (rows, cols) = "diagvec", args[0].shape
            if cols != ONE:
                args = (Term("transpose", args, None, Shape(cols, rows), raw.span),)
        return Term(op, args, value, shape, raw.span)


def _too_large(term: Term) -> Problem:
    message = (
        f"with its defines written out, this is nested more than {limits.NESTING} deep "
        f"or has more than {limits.NODES:,} symbols"
    )
    return Problem("limit", message, term.span)


def _constant(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    fresh = checker.equations.fresh
    if raw.op == "number":
        return SCALAR if raw.value else Shape(fresh(), fresh())
    if raw.value is None:
        return Shape(size := fresh(), size)
    return check_shape(Shape(raw.value[0], ONE if raw.op == "ones" else raw.value[-1]), raw.span)


def _add(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    for left, right in pairwise(parts):
        checker.same("a sum needs equal shapes", left, right)
    return parts[0].shape


def _mul(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    left, right = parts
    for part in parts:
        if part.raw.op == "number":
            checker.require([(size, ONE) for size in part.shape], "a number is a scalar", part)
    if checker.is_scalar(left) or checker.is_scalar(right):
        return right.shape if checker.is_scalar(left) else left.shape
    checker.require([(left.shape.cols, right.shape.rows)], "the factors do not conform", left, right)
    return Shape(left.shape.rows, right.shape.cols)


def _div(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    checker.require([(size, ONE) for size in parts[1].shape], "only a scalar can divide", *parts)
    return parts[0].shape


def _block(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    width = raw.value[1]
    for index, part in enumerate(parts):
        beside, above = parts[index - index % width], parts[index % width]
        checker.require(
            [(beside.shape.rows, part.shape.rows)], "blocks in a row need one height", beside, part
        )
        checker.require(
            [(above.shape.cols, part.shape.cols)], "blocks in a column need one width", above, part
        )
    return _total(
        (part.shape.rows for part in parts[::width]), (part.shape.cols for part in parts[:width]), raw
    )


def _total(rows: Iterable[Size], cols: Iterable[Size], raw: Term) -> Shape:
    shape = Shape(sum(rows, Size(())), sum(cols, Size(())))
    return check_shape(shape, raw.span)


def _check_not_borrowed(checker: Checker, raw: Term, parts: list[Node]) -> None:
    """In R, diag(n) is the identity. In NumPy and MATLAB, diag(v, 1) puts v above the diagonal."""
    last = parts[-1].parts[0] if parts[-1].raw.op == "neg" else parts[-1]
    is_count = last.raw.op == "number" or (last.typed is not None and last.typed.op == "size")
    if is_count and len(parts) == 1:
        raise Problem(
            "shape", f"{brief(raw)} can be read in two ways", raw.span, "write `I(n)`, or the number"
        )
    if is_count and len(parts) == 2 and ONE in parts[0].shape and not parts[0].shape.is_scalar:
        advice = "write a block as `s I(1)`, or a shifted diagonal by blocks"
        raise Problem("shape", f"{brief(raw)} can be read in two ways", raw.span, advice)


def _diag(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    _check_not_borrowed(checker, raw, parts)
    if len(parts) > 1:
        return _total((part.shape.rows for part in parts), (part.shape.cols for part in parts), raw)
    rows, cols = checker.equations.shape(parts[0].shape)
    if rows is ONE:
        return Shape(cols, cols)
    checker.fit(Form.COLUMN, "`diag` of one argument", parts[0])
    return Shape(rows, rows)


def _by_record(checker: Checker, raw: Term, parts: list[Node]) -> Shape:
    record = OPERATORS[raw.op]
    assert record.gives is not None
    if record.alike:
        checker.same(f"`{raw.op}` needs equal shapes", *parts)
    if record.takes is not Form.ANY:
        for part in parts:
            checker.fit(record.takes, _SAID_AS.get(raw.op) or f"`{raw.op}`", part)
    shape = record.gives(*[part.shape for part in parts])
    if record.called:
        for size in shape:
            check_size(size, raw.span)
    return shape


# The raw operators whose shape their record does not give.
SHAPES: dict[str, Callable[[Checker, Term, list[Node]], Shape]] = {
    **dict.fromkeys(("number", "identity", "zeros", "ones"), _constant),
    "add": _add,
    "mul": _mul,
    "div": _div,
    "block": _block,
    "diag": _diag,
}


def type_term(raw: Term, scope: Scope, shape: Shape | None = None, role: str = "this") -> Term:
    """The typed term. Where `shape` is given, the term must have it."""
    checker = Checker(with_sizes(scope, [raw]))
    node = checker.infer(raw)
    if shape is not None:
        checker.require(zip(node.shape, shape, strict=True), f"{role} must be {shape}", node)
    return checker.settle(node)[0]


def type_fact(raw: Fact, scope: Scope) -> Fact:
    checker = Checker(with_sizes(scope, raw.terms))
    nodes = [checker.infer(term) for term in raw.terms]
    match raw:
        case Property(name=name) if PROPERTIES[name].said_of is Form.SCALAR:
            advice = "a matrix is `positive definite` or `positive semidefinite`"
            pairs = Form.SCALAR.equations(nodes[0].shape)
            checker.require(pairs, f"`{name}` is said of a scalar", nodes[0], advice=advice)
        case Property(name=name):
            checker.fit(PROPERTIES[name].said_of, f"`{name}`", nodes[0])
        case Relation(op=op):
            checker.same(f"`{op}` needs equal shapes", *nodes)
            if RELATIONS[op].is_order:
                checker.fit(Form.SQUARE, f"`{op}`", nodes[0])
        case _:
            assert_never(raw)
    return raw.with_terms(checker.settle(*nodes, related=True))


def type_statement(raw: Statement, scope: Scope) -> Statement:
    scope = with_sizes(scope, terms_of(raw.facts))
    return raw.with_facts(lambda fact: type_fact(fact, scope))
