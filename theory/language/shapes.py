"""Shape checking: raw trees to typed ones. Trusted, like the kernel."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from theory.language import limits
from theory.language.binders import free_leaves, substituted, written_out
from theory.language.builders import flattened, untyped
from theory.language.inference import unknowns
from theory.language.operators import DERIVATIVES, FUNCTIONS, OPERATORS, SELECTORS
from theory.language.printing import brief, show
from theory.language.randomness import random_names
from theory.language.scope import Definition, Scope, Variable
from theory.language.sizes import ONE, SCALAR, Shape, ShapePattern, Size, check_shape, check_size
from theory.language.solving import Shaped, Solver
from theory.language.source import Problem, suggestion
from theory.language.subscripts import index_range, one_place, selected, size_of
from theory.language.terms import Term, Use, subterms
from theory.language.wellformed import check_terms, is_index, no_number

_SIZE_FREE = {"name", "use", *(name for name, record in OPERATORS.items() if record.size_free)}
_SAID_AS = {"inverse": "an inverse", "sqrt": "a root", "power": "a power", "sizepower": "a power"}
_ANY_SIZE = Size.of("_n")


class SizeNotGiven(Problem):
    """An I or 0 whose size matters and does not follow from its context."""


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


class ShapeChecker(Solver):
    """Infers the shapes of one fact or term, then builds it again with them."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.visits = self.unsized_uses = self.uses = 0
        self.is_unfinished = False
        self.arguments: dict[str, Shaped] = {}  # for the parameters of the define that is being read

    def infer(self, raw: Term, depth: int = 0) -> Shaped:
        self.visits += 1
        if depth + raw.depth > limits.NESTING or self.visits > limits.NODES:
            raise _too_large(raw)
        if raw.op == "name":
            return self.lookup(raw, depth)
        if raw.op == "use":
            return self.use(raw, depth)
        record = OPERATORS[raw.op]
        if not record.accepts(len(raw.args)):
            raise Problem("syntax", f"`{raw.op}` takes {record.arity}", raw.span)
        parts = [self.infer(arg, depth + 1) for arg in raw.args]
        if raw.op in NODES:
            return NODES[raw.op](self, raw, parts)
        return Shaped(raw, SHAPES.get(raw.op, _by_record)(self, raw, parts), parts)

    def body(self, definition: Definition, arguments: Sequence[Shaped], depth: int) -> Shaped:
        """A parameter hides a name in its own line alone."""
        outer, self.arguments = self.arguments, dict(zip(definition.parameters, arguments, strict=True))
        try:
            return self.infer(definition.raw, depth + 1)
        finally:
            self.arguments = outer

    def use(self, raw: Term, depth: int) -> Shaped:
        definition = self.scope.names.get(raw.value)
        if not isinstance(definition, Definition) or not definition.parameters:
            self.lookup(Term("name", value=raw.value, span=raw.span), depth)
            raise Problem("name", f"`{raw.value}` has no parameters", raw.span)
        if len(raw.args) != len(definition.parameters):
            raise _with_arguments(definition, raw)
        self.uses += 1
        if self.uses > limits.USES:
            raise Problem("limit", f"defines with parameters pass the limit of {limits.USES} uses", raw.span)
        arguments = [self.infer(arg, depth + 1) for arg in raw.args]
        try:
            body = self.body(definition, arguments, depth)
        except Problem as problem:
            if problem.kind != "shape" or self.arguments:
                raise
            raise Problem("shape", f"in {brief(raw)}: {problem.message}", raw.span, problem.advice) from None
        return Shaped(raw, body.shape, [*arguments, body])

    def lookup(self, raw: Term, depth: int) -> Shaped:
        if argument := self.arguments.get(raw.value):
            return Shaped(argument.raw, argument.shape, argument=argument)
        match self.scope.names.get(raw.value):
            case Variable(shape=shape):
                return Shaped(raw, shape, typed=Term("var", (), raw.value, shape, raw.span))
            case Definition(body=Term() as body):
                self.written.update(body.shape)
                return Shaped(raw, body.shape, typed=Term("ref", (body,), raw.value, body.shape, raw.span))
            case Definition(parameters=(_, *_)) as definition:
                raise _with_arguments(definition, raw)
            case Definition() as definition:
                self.unsized_uses += 1
                if self.unsized_uses > limits.UNSIZED_USES:
                    message = f"defines with an unsized I or 0 pass the limit of {limits.UNSIZED_USES} uses"
                    raise Problem("limit", message, raw.span, "give the size, as in I(n)")
                part = self.body(definition, (), depth)
                return Shaped(raw, part.shape, [part])
            case Problem() as cause:
                message = f"`{raw.value}` has a faulty definition: {cause.message}"
                raise Problem("limit" if cause.kind == "limit" else "scope", message, cause.span or raw.span)
        if raw.value in self.scope.sizes:
            return Shaped(raw, SCALAR, typed=Term("size", (), raw.value, SCALAR, raw.span))
        if raw.value == "pi":
            return Shaped(raw, SCALAR, typed=Term("pi", span=raw.span))
        advice = suggestion(raw.value, (*self.scope.names, *FUNCTIONS))
        for cut in range(1, min(len(raw.value), 20)):
            if raw.value[:cut] in self.scope.names and raw.value[cut:] in self.scope.names:
                advice = f"a product needs a space: `{raw.value[:cut]} {raw.value[cut:]}`"
        raise Problem("name", f"`{raw.value}` is not declared", raw.span, advice)

    def settle(self, *tops: Shaped, related: bool = False) -> list[Term]:
        """Gives a size to what has none and needs none, and returns the typed terms."""

        def open_nodes(node: Shaped) -> list[Shaped]:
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
        terms = [self.finished(term) for term in terms]
        check_terms(terms, self.scope)
        return terms

    def is_given(self, size: Size) -> bool:
        # An inferred size such as n - p would smuggle in the hypothesis that it is positive.
        return not unknowns(size) and (
            size.surely_positive or size in self.written or size in self.scope.dimensions
        )

    def build(self, node: Shaped) -> Term:
        if node.typed is not None:
            return node.typed
        raw, shape = node.raw, self.equations.shape(node.shape)
        if node.argument:
            return _parameter(node.argument, shape)
        op, value, args = raw.op, raw.value, tuple(map(self.build, node.parts))
        inferred = (op in ("identity", "number") and shape != node.shape) or any(map(unknowns, shape))
        if inferred and not all(map(self.is_given, shape)):
            message = f"the size of {brief(raw)} does not follow from its context"
            raise SizeNotGiven("shape", message, raw.span, "write I(n) or zeros(n, p)")
        if op == "use":
            return _applied(node, args, self.scope)
        self.is_unfinished |= op in ("given", "ginv")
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

    def conditions(self, typed: Iterable[Term]) -> tuple[Term, ...]:
        """The random ones, each as a column. Conditioning on what is fixed changes nothing."""
        columns = []
        for term in typed:
            if random_names(term, self.scope):
                shape = Shape(term.shape.rows * term.shape.cols, ONE)
                columns.append(term if term.shape == shape else Term("vec", (term,), None, shape, term.span))
        return tuple(columns)

    def finished(self, term: Term) -> Term:
        """Once every argument is in its place: each `ginv` gets its name, and a fixed condition goes."""
        if not self.is_unfinished:
            return term
        done: dict[Term, Term] = {}
        for part in subterms([term]):
            args, value = tuple(done[arg] for arg in part.args), part.value
            if part.op == "ginv":
                value = f"ginv({show(flattened(untyped(written_out(args[0]))))})"
            elif part.op == "given":
                args = (args[0], *self.conditions(args[1:]))
            is_plain = part.op == "given" and len(args) == 1
            done[part] = args[0] if is_plain else Term(part.op, args, value, part.shape, part.span)
        return done[term]


def _parameter(argument: Shaped, shape: Shape) -> Term:
    """It stands in a body until `_applied` puts the argument there."""
    return Term("parameter", value=id(argument), shape=shape)


def _applied(use: Shaped, typed: Sequence[Term], scope: Scope) -> Term:
    *arguments, body = typed
    values = {_parameter(node, term.shape): term for node, term in zip(use.parts, arguments, strict=False)}
    for binder in subterms([body]):
        if binder.op in ("sum", "prod") and not _is_plainly_apart(binder, values):
            message = (
                f"in {brief(use.raw)}, it is unclear whether the define sums over the index of its argument"
            )
            raise Problem(
                "name", message, use.raw.span, "pass the whole vector, and subscript it in the define"
            )
        if binder.op in DERIVATIVES and _moves_twice(binder, values, scope):
            name = brief(values[binder.args[1]])
            message = f"in {brief(use.raw)}, it is unclear whether the rest of the function moves with {name}"
            advice = f"take the derivative in another name, and put `NAME = {name[1:-1]} =>` before the claim"
            raise Problem("name", message, use.raw.span, advice)
    body = substituted(body, values)
    return Term("ref", (body,), Use(use.raw.value, use.raw.args), body.shape, use.raw.span)


def _is_plainly_apart(binder: Term, values: dict[Term, Term]) -> bool:
    """An argument's index is never captured. That would surprise in a summand with no index of its own."""
    index, inside = binder.args[0].args[0], free_leaves(binder.args[1])
    return index in inside or all(index not in free_leaves(values[leaf]) for leaf in inside if leaf in values)


def _moves_twice(derivative: Term, values: dict[Term, Term], scope: Scope) -> bool:
    """Whether it is taken in a parameter, whose argument the function also depends on in another way."""
    function, parameter = derivative.args
    if parameter not in values or values[parameter].op != "var" or parameter not in free_leaves(function):
        return False
    others = {old: new for old, new in values.items() if old != parameter}
    return values[parameter].value in scope.depends_on([substituted(function, others)])


def _with_arguments(definition: Definition, raw: Term) -> Problem:
    message = (
        f"write `{definition.name}({', '.join(definition.parameters)})`, with an argument for each parameter"
    )
    return Problem("syntax", message, raw.span, "the bracket touches the name")


def _too_large(term: Term) -> Problem:
    message = (
        f"with its defines written out, this is nested more than {limits.NESTING} deep "
        f"or has more than {limits.NODES:,} symbols"
    )
    return Problem("limit", message, term.span)


def _constant(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    fresh = checker.equations.fresh
    if raw.op == "number":
        return SCALAR if raw.value else Shape(fresh(), fresh())
    if raw.value is None:
        return Shape(size := fresh(), size)
    return check_shape(Shape(raw.value[0], ONE if raw.op == "ones" else raw.value[-1]), raw.span)


def _add(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    for left, right in pairwise(parts):
        checker.same("a sum needs equal shapes", left, right)
    return parts[0].shape


def _mul(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    left, right = parts
    for part in parts:
        if part.raw.op == "number":
            checker.require([(size, ONE) for size in part.shape], "a number is a scalar", part)
    if checker.is_scalar(left) or checker.is_scalar(right):
        return right.shape if checker.is_scalar(left) else left.shape
    checker.require([(left.shape.cols, right.shape.rows)], "the factors do not conform", left, right)
    return Shape(left.shape.rows, right.shape.cols)


def _div(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    checker.require([(size, ONE) for size in parts[1].shape], "only a scalar can divide", *parts)
    return parts[0].shape


def _block(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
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


def _check_not_borrowed(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> None:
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


def _diag(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    _check_not_borrowed(checker, raw, parts)
    if len(parts) > 1:
        return _total((part.shape.rows for part in parts), (part.shape.cols for part in parts), raw)
    rows, cols = checker.equations.shape(parts[0].shape)
    if rows is ONE:
        return Shape(cols, cols)
    checker.fit(ShapePattern.COLUMN, "`diag` of one argument", parts[0])
    return Shape(rows, rows)


def _by_record(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    record = OPERATORS[raw.op]
    assert record.gives is not None
    if record.alike:
        checker.same(f"`{raw.op}` needs equal shapes", *parts)
    if record.takes is not ShapePattern.ANY:
        for part in parts:
            checker.fit(record.takes, _SAID_AS.get(raw.op) or f"`{raw.op}`", part)
    shape = record.gives(*[part.shape for part in parts])
    if record.called:
        for size in shape:
            check_size(size, raw.span)
    return shape


def _derivative(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    of, within = parts
    forms = {
        "grad": (ShapePattern.SCALAR, ShapePattern.ANY),
        "hessian": (ShapePattern.SCALAR, ShapePattern.COLUMN),
        "jacobian": (ShapePattern.COLUMN, ShapePattern.COLUMN),
        "diff": (ShapePattern.ANY, ShapePattern.SCALAR),
    }
    for form, part, place in zip(forms[raw.op], parts, ("first", "second"), strict=True):
        checker.fit(form, f"the {place} argument of `{raw.op}`", part)
    if raw.op in ("grad", "diff"):
        return within.shape if raw.op == "grad" else of.shape
    return Shape(within.shape.rows if raw.op == "hessian" else of.shape.rows, within.shape.rows)


def _given(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shape:
    if raw.args[0].op not in ("E", "Cov", "Var"):
        raise Problem("syntax", "only `E`, `Cov` and `Var` may be conditional", raw.span)
    return parts[0].shape


def _binder(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shaped:
    index, body = parts
    index = index.parts[0] if index.raw.op == "at" else index
    if (total := index_range(checker, index)) is None or index.argument:
        message = f"`{raw.op}` runs over a declared index, and {brief(raw.args[0])} is not one"
        raise Problem("shape", message, raw.args[0].span, "declare it as in `let i : index of n`")
    if raw.op == "prod":
        checker.fit(ShapePattern.SCALAR, "`prod`", body)
    return Shaped(raw, body.shape, [one_place(checker, index, total), body])


def _real_power(checker: ShapeChecker, raw: Term, parts: list[Shaped]) -> Shaped:
    """A parameter or a define that stands for a size is that size."""
    exponent, base = parts
    checker.fit(ShapePattern.SCALAR, "an exponent", exponent)
    if (size := size_of(exponent)) is None:
        advice = "a matrix takes a whole number, a size, or a number of halves, quarters or eighths"
        checker.require(
            ShapePattern.SCALAR.equations(base.shape), "this power needs a scalar", base, advice=advice
        )
        return Shaped(raw, SCALAR, parts)
    checker.fit(ShapePattern.SQUARE, "a power", base)
    if size.constant is None:
        return Shaped(Term("sizepower", (base.raw,), size, span=raw.span), base.shape, [base])
    if size.constant < 0:
        base = Shaped(Term("inverse", (base.raw,), span=raw.span), base.shape, [base])
    return Shaped(Term("power", (base.raw,), abs(size.constant), span=raw.span), base.shape, [base])


# The raw operators that become other nodes.
NODES: dict[str, Callable[[ShapeChecker, Term, list[Shaped]], Shaped]] = {
    "select": selected,
    "sum": _binder,
    "prod": _binder,
    "realpower": _real_power,
}

# The other raw operators whose shape their record does not give.
SHAPES: dict[str, Callable[[ShapeChecker, Term, list[Shaped]], Shape]] = {
    **dict.fromkeys(("number", "identity", "zeros", "ones"), _constant),
    "add": _add,
    "mul": _mul,
    "div": _div,
    "block": _block,
    "diag": _diag,
    "given": _given,
    **dict.fromkeys(DERIVATIVES, _derivative),
    **dict.fromkeys(("pi", *SELECTORS), lambda *_: SCALAR),
}


def type_term(raw: Term, scope: Scope, shape: Shape | None = None, role: str = "this") -> Term:
    """The typed term. Where `shape` is given, the term must have it."""
    checker = ShapeChecker(with_sizes(scope, [raw]))
    node = checker.infer(raw)
    if shape is not None:
        checker.require(zip(node.shape, shape, strict=True), f"{role} must be {shape}", node)
    (term,) = checker.settle(node)
    if is_index(term, scope):
        raise no_number(term)
    return term
