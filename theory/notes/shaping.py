"""Infers the shapes of the symbols of one link, from what is known and from how the link uses them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType

from theory.language import (
    ONE,
    SCALAR,
    Fact,
    Problem,
    Property,
    Relation,
    Shape,
    Size,
    Span,
    Term,
    builders,
    subterms,
    terms_of,
)
from theory.language.builders import ZERO_TERM
from theory.language.inference import unknowns
from theory.language.operators import BINDERS, MOMENTS
from theory.language.printing import brief
from theory.language.properties import OF_SQUARES
from theory.language.scope import Scope
from theory.language.shapes import ShapeChecker
from theory.language.sizes import ShapePattern
from theory.language.solving import Shaped
from theory.notes import limits
from theory.notes.equating import Sizes
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.macros import Unreadable
from theory.notes.symbols import Symbol
from theory.notes.trees import has_op, names_in, shown

_SCALAR_LETTERS = frozenset([*"npkmNTstc", "sigma", "lambda", "tau", "rho", "alpha", "kappa", "pi", "nu"])
_MOST_LOOSE = 12  # symbols for which other kinds are tried
_VECTOR_GREEK = frozenset(["beta", "theta", "epsilon", "mu", "gamma", "delta", "eta", "xi", "phi"])


_INNER_PRODUCT = re.compile(r"\\(?:cdot|langle|rangle)(?![a-z])")
_OF_MATRICES = ("transpose", "tr", "det", "rank", "identity", "block", "pinv")
_OF_ANY_SHAPE = (["power"], ["Var"], ["Cov"], ["diag"], ["order"])  # as authors use them
_OF_SQUARES = (["det"], ["sqrt"], ["inverse"])


def _is_of_identities(term: Term) -> bool:
    """Whether it has no symbol but `I`, whose subscript may then number integrals or steps."""
    return has_op(term, "identity") and not has_op(term, "mul", "block", "add")


class Conflict(Exception):
    """Shapes that do not conform, after `progress` nodes that did.

    One that is kept drops its traceback, whose frames would hold the whole attempt in a cycle.
    """

    is_shorthand = False  # as a scalar that is added to a matrix is, or a matrix that divides
    is_misread = False  # as a vector under a power is, or a matrix in an exponent
    is_between_sides = False  # each of which conforms

    def __init__(self, problem: Problem, progress: int, in_link: bool) -> None:
        super().__init__(problem.message)
        self.problem, self.progress, self.in_link = problem, progress, in_link


class Shapes(ShapeChecker):
    """One attempt. `kinds` says what each symbol without a stored shape is taken for."""

    def __init__(
        self,
        knowledge: Knowledge,
        meanings: Mapping[str, Meaning],
        kinds: Mapping[str, str],
        has_lengths: bool,
    ) -> None:
        super().__init__(Scope())
        self.knowledge, self.meanings, self.kinds = knowledge, meanings, kinds
        self.has_lengths = has_lengths  # whether those that the text gives to vectors count
        self.sizes = self.equations = Sizes(knowledge.sizes.count, knowledge.differences)
        self.found: dict[str, Shape] = {}
        self.open: list[str] = []  # the operators around the term at hand
        self.is_shorthand = self.is_misread = False  # of a clash
        self.shown: dict[str, Size] = {}  # names for the unknown sizes in a message
        self.cells: dict[Term, list[Shape]] = {}  # of each block matrix
        self.diagonal: list[Shape] = []  # the diagonal blocks, which are square in a matrix that is inverted
        self.ones: dict[int, Size] = {}  # the unwritten size of each 1 and 0, by the identity of its term

    def require(
        self, pairs: Iterable[tuple[Size, Size]], what: str, *nodes: Shaped, advice: str = ""
    ) -> None:
        try:
            super().require(pairs, what, *nodes, advice=advice)
        except Problem as problem:
            is_vector = ONE in self.sizes.shape(nodes[0].shape)
            self.is_misread = self.open[-1:] in _OF_ANY_SHAPE or (is_vector and self.open[-1:] in _OF_SQUARES)
            self.is_misread |= self.open[-1:] == ["add"] and all(
                _is_of_identities(node.raw) for node in nodes
            )
            if is_vector and self.open[-1:] == ["mul"] and problem.span:
                self.is_misread = bool(_INNER_PRODUCT.search(problem.span.text))
            # A zero factor has whatever shape is needed.
            self.is_misread |= any(ZERO_TERM in builders.factors(n.raw) for n in nodes if n.raw.op == "mul")
            self.is_shorthand = any(map(self.is_scalar, nodes)) or self.open[-1:] in (["div"], ["block"])
            raise

    def lookup(self, raw: Term, depth: int) -> Shaped:
        return Shaped(raw, self.found[raw.value])

    def describe(self, node: Shaped) -> str:
        shape = self.sizes.shape(node.shape)
        for unknown in (name for size in shape for name in unknowns(size)):
            self.shown.setdefault(unknown, Size.of(f"d{len(self.shown) + 1}"))
        return f"{brief(shown(node.raw))} is {Shape(*(size.substitute(self.shown) for size in shape))}"

    def of(self, term: Term) -> Shape:
        return self.sizes.shape(self.infer(term).shape)

    def infer(self, raw: Term, depth: int = 0) -> Shaped:
        if raw.op == "ones" and raw.value is None:
            return Shaped(raw, Shape(self.ones.setdefault(id(raw), self.sizes.fresh()), ONE))
        if raw.op == "zeros" and len(raw.value) == 1:
            return Shaped(raw, Shape(raw.value[0], self.ones.setdefault(id(raw), self.sizes.fresh())))
        if raw.op in ("sum", "entry"):
            part = self.infer(raw.args[0], depth + 1)
            return Shaped(raw, part.shape if raw.op == "sum" else SCALAR, [part])
        if raw.op in ("prod", "exp", "log", "norm", "realpower", "derivative"):
            parts = [self.infer(arg, depth + 1) for arg in raw.args]
            return Shaped(raw, self.of_function(raw, [self.sizes.shape(part.shape) for part in parts]), parts)
        self.open.append(raw.op)
        node = super().infer(raw, depth)
        self.open.pop()
        if raw.op == "block":
            self.cells.setdefault(raw, [part.shape for part in node.parts])
            scalars = all(self.is_scalar(part) or part.raw == ZERO_TERM for part in node.parts)
            if scalars and len(set(raw.args)) > 2:
                self.prefer((size, ONE) for part in node.parts for size in part.shape)
        if raw.op == "block" and raw.value[0] == raw.value[1]:
            corners = node.parts[:: raw.value[0] + 1]
            self.diagonal += [
                part.shape for part in corners if not set(names_in(part.raw)) & self.knowledge.oblong
            ]
        return node

    def of_function(self, raw: Term, shapes: list[Shape]) -> Shape:
        if raw.op == "derivative":
            return _of_derivative(shapes[0], shapes[1], is_turned=bool(raw.value))
        last = shapes[-1]
        is_count = raw.op == "realpower" and not has_op(raw.args[0], "div", "neg")
        if is_count and not last.is_scalar:
            pairs = [*zip(shapes[0], SCALAR, strict=True), (last.rows, last.cols)]
        elif raw.op == "norm":
            pairs = [(last.cols, ONE)] if last.rows != ONE else []
        else:
            pairs = [(size, ONE) for shape in shapes for size in shape]
        if not all(self.sizes.equate(*pair) for pair in pairs):
            self.is_misread = True
            what = "a norm" if raw.op == "norm" else "a function"
            raise Problem("shape", f"{what} of a matrix may mean several things, and is not 1 x 1", raw.span)
        return last if is_count else SCALAR

    def prefer(self, pairs: Iterable[tuple[Size, Size]]) -> bool:
        """Equates sizes if that is possible."""
        solved, pending = dict(self.sizes.solved), list(self.sizes.pending)
        if all(self.sizes.equate(left, right) for left, right in pairs):
            return True
        self.sizes.solved, self.sizes.pending = solved, pending
        return False

    def start(self, name: str) -> Shape:
        entry, kind, fresh = self.knowledge[name], self.kinds[name], self.sizes.fresh
        if kind == "stored" and entry.shape:
            shape = entry.shape
        elif kind in ("column", "row"):
            length = (self.has_lengths and (entry.size or _member_length(self.knowledge, name))) or fresh()
            shape = Shape(ONE, length) if kind == "row" else Shape(length, ONE)
        else:
            shape = SCALAR if kind == "scalar" else Shape(fresh(), fresh())
            if entry.kind == "square" or not OF_SQUARES.isdisjoint(entry.properties):
                shape = Shape(shape.rows, shape.rows)
        oblong = name in self.knowledge.oblong and not shape.is_square
        if oblong or (entry.firm and entry.shape and ONE not in entry.shape):
            self.sizes.several += [size for size in shape if size != ONE]
        if not shape.is_scalar and (kind in ("column", "row") or oblong or is_solid(self.knowledge, name)):
            self.sizes.apart.append((shape, oblong))
        return shape

    def fact(self, fact: Fact) -> None:
        nodes = [self.infer(term) for term in fact.terms]
        if isinstance(fact, Property):
            if fact.name in OF_SQUARES:
                self.fit(ShapePattern.SQUARE, f"`{fact.name}`", nodes[0])
            return
        assert isinstance(fact, Relation)  # notes state no other facts
        self.same(f"`{fact.op}` needs equal shapes", *nodes)
        if fact.op not in ("=", "!="):
            self.open.append("order")
            self.fit(ShapePattern.SQUARE, f"`{fact.op}`", nodes[0])
            self.open.pop()

    def run(self, hypotheses: Sequence[Fact], facts: Sequence[Fact]) -> "Shapes | Conflict":
        in_link = False
        try:
            for name, meaning in self.meanings.items():
                if meaning.body is not None:
                    self.found[name] = self.infer(meaning.body).shape
                    if self.kinds[name] == "stored" and (stored := self.knowledge[name].shape):
                        self.prefer(zip(self.found[name], stored, strict=True))
                    continue
                self.found[name] = shape = self.start(name)
                node = Shaped(Term("name", value=name), shape)
                if meaning.has_law:
                    self.fit(ShapePattern.COLUMN, "a law", node)
                if meaning.mean is not None:
                    self.same("a mean has the shape of its vector", node, self.infer(meaning.mean))
                if meaning.cov is not None:
                    square = node._replace(shape=Shape(shape.rows, shape.rows))
                    self.same("a covariance fits its vector", square, self.infer(meaning.cov))
            for fact in hypotheses:
                self.fact(fact)
            in_link = True
            for fact in facts:
                self.fact(fact)
        except Problem as problem:
            if problem.kind != "shape":
                raise Unreadable(problem.message) from None
            conflict = Conflict(problem.with_traceback(None), self.visits, in_link)
            conflict.is_shorthand, conflict.is_between_sides = self.is_shorthand, not self.open
            # Authors lay derivatives out in either way.
            is_laid_out = not self.open and any(has_op(term, "derivative") for term in terms_of(facts))
            conflict.is_misread = self.is_misread or is_laid_out
            return conflict
        terms = terms_of([*hypotheses, *facts])
        if self.diagonal and any(has_op(term, "identity", "inverse", "det") for term in terms):
            for pair in self.diagonal:
                self.prefer([pair])
        if self.sizes.pending:
            raise Unreadable("its sizes cannot be worked out; declare them with `let`")
        return self

    def keep(self) -> None:
        """Stores the shapes, once the formula that gave them is accepted."""
        stored = self.knowledge.sizes.count
        solved = {
            n: self.sizes.size(v)
            for n, v in self.sizes.solved.items()
            if n[0] == "?" and int(n[1:]) <= stored
        }
        self.knowledge.sizes.count = max(stored, self.sizes.count)
        shapes = {name: self.sizes.shape(shape) for name, shape in self.found.items()}
        self.knowledge.keep_shapes(shapes, solved)


def _of_derivative(function: Shape, variable: Shape, is_turned: bool) -> Shape:
    if variable.is_scalar:
        return function
    if function.is_scalar:
        return Shape(variable.cols, variable.rows) if is_turned else variable
    if ONE not in function or ONE not in variable:
        raise Unreadable("it holds the derivative of a matrix in a vector or a matrix")
    count, length = (shape.rows * shape.cols for shape in (function, variable))
    by_rows = function.cols == ONE and (is_turned or variable.rows == ONE)
    return Shape(count, length) if by_rows else Shape(length, count)


def is_solid(knowledge: Knowledge, name: str) -> bool:
    """Whether a symbol is surely no scalar."""
    kind, notation = knowledge[name].kind, knowledge.notation
    return kind not in ("", "scalar") or notation.symbol(name).bold or notation.used(name, "transposed") > 0


def is_double_entry(symbol: Symbol) -> bool:
    """Whether it has two indices, as `H_ii` and `A_{i,j}` have."""
    tokens = [token for token in symbol.scripts[0] if token != ","]
    return len(tokens) == 2 and set(tokens) <= set("ijk")


def _may_be_number(knowledge: Knowledge, name: str) -> bool:
    """Whether a symbol that is a vector or a matrix elsewhere in the chapter may be a number here."""
    entry, symbol = knowledge[name], knowledge.notation.symbol(name)
    is_declared = entry.pinned or ((entry.kind or entry.firm) and entry.section == knowledge.section)
    return not (is_declared or symbol.bold) and (not symbol.capital or symbol.letter in tuple("XYZ"))


def _member_length(knowledge: Knowledge, name: str) -> Size | None:
    """That of `g_i`, if the sums over it run through the columns or the rows of this section's `G`."""
    symbol = knowledge.notation.symbol(name)
    twin = replace(symbol.with_scripts((), ()), letter=symbol.letter.upper())
    whole = knowledge.entries.get(knowledge.notation.names.get(twin, "")) if symbol.subscript else None
    if symbol.capital or not (whole and whole.firm and whole.shape and whole.shaped_in == knowledge.section):
        return None
    sums = (term for term in knowledge.sums if term.value.letter == symbol.subscript)
    ends = {term.value.size for term in sums if name in names_in(term)}
    rows, cols = whole.shape
    return None if ONE in whole.shape else rows if ends == {cols} else cols if ends == {rows} else None


def _multipliers(knowledge: Knowledge, terms: list[Term]) -> list[str]:
    """The small letters before an `I`, which may be scalars whatever they were elsewhere."""
    products = (term.args for term in subterms(terms) if term.op == "mul")
    names = (first.value for first, second in products if (first.op, second.op) == ("name", "identity"))
    return [name for name in names if not (knowledge.notation.symbol(name).capital or knowledge[name].pinned)]


def _kinds(knowledge: Knowledge, name: str, memory: str, is_turned: bool, is_averaged: bool) -> list[str]:
    """What a symbol may be, the likeliest first."""
    entry, notation = knowledge[name], knowledge.notation
    symbol, solid = notation.symbol(name), is_solid(knowledge, name)
    is_kept = memory not in ("none", "blank") and (memory != "near" or entry.shaped_in == knowledge.section)
    is_kept &= not (memory == "near" and symbol.capital and entry.kind == "column" and not entry.size)
    if entry.shape and (entry.pinned or (entry.firm and is_kept)):
        return ["stored"]
    is_light = (
        not symbol.capital and (notation.uses_bold or symbol.letter in _SCALAR_LETTERS) and not symbol.bold
    )
    if memory == "blank" and (symbol.arguments or (symbol.capital and symbol.letter not in _SCALAR_LETTERS)):
        return ["matrix"]
    if memory in ("none", "blank") and is_light and not (entry.kind and entry.section == knowledge.section):
        return ["column", "row", "scalar"] if is_turned else ["scalar", "column", "row"]
    if memory in ("near", "none") and symbol.capital and entry.kind in ("column", "row", "vector"):
        return [entry.kind if entry.kind != "vector" else "column", "matrix"]
    if entry.kind in ("column", "row"):
        kinds = [entry.kind]
    elif entry.kind in ("matrix", "square") or (symbol.capital and solid and entry.kind != "vector"):
        kinds = ["matrix"]
    elif solid:
        kinds = ["column", "row"] if entry.kind == "vector" else ["column", "row", "matrix"]
    elif (
        name in notation.sizes
        or entry.kind == "scalar"
        or symbol.opaque
        or (len(symbol.letter) > 1 and symbol.letter.isupper())
    ):
        kinds = ["scalar", "matrix"]
    elif symbol.capital:
        entries = symbol.letter in _SCALAR_LETTERS or len(symbol.indices & set("ijk")) > 1
        entries |= entry.number or (is_averaged and symbol.letter in "UWXYZ" and not entry.in_model)
        kinds = ["scalar", "matrix"] if entries else ["matrix", "scalar"]
    else:
        vector = (
            symbol.letter in _VECTOR_GREEK
            and not symbol.subscript.isdigit()
            and not symbol.indices & set("ij")
        )
        vector |= symbol.letter in tuple("uvwxyz") and not symbol.indices & set("ij")
        light = symbol.letter in _SCALAR_LETTERS or (notation.uses_bold and not vector) or symbol.arguments
        kinds = ["scalar", "column", "row"] if light else ["column", "scalar", "row"]
    if is_double_entry(symbol) and entry.kind not in ("matrix", "square") and not is_turned:
        kinds = list(dict.fromkeys([*kinds, "scalar"] if symbol.bold else ["scalar", *kinds]))
    if entry.shape and memory == "all" and not (is_averaged and symbol.capital and kinds[0] == "scalar"):
        return ["stored", *(["scalar"] if not solid and not entry.shape.is_scalar else [])]
    return kinds


def solve(
    knowledge: Knowledge,
    meanings: Mapping[str, Meaning],
    facts: Sequence[Fact],
    hypotheses: Sequence[Fact] = (),
    memory: str = "all",
    search: bool = True,
    settled: Mapping[str, str] = MappingProxyType({}),
) -> Shapes:
    """The likeliest shapes under which the facts conform. Raises Conflict or Unreadable.

    `memory` says which stored shapes count: "all", the "firm" ones, those "near", or "none". With
    "blank", a capital or the value of a function has whatever shape conforms. Without `search`, each symbol
    is what it is likeliest to be. `settled` kinds hold whatever else is known.
    """
    nodes: dict[str, int] = {}
    for name, meaning in meanings.items():
        nodes[name] = sum(_weight(term, nodes) for term in meaning.terms) or 1
    if sum(_weight(term, nodes) for fact in facts for term in fact.terms) > limits.LINK_NODES:
        raise Unreadable(f"with its definitions written out it has more than {limits.LINK_NODES:,} symbols")
    counts = _counts([*terms_of([*facts, *hypotheses]), *(t for m in meanings.values() for t in m.terms)])
    settled = {**settled, **dict.fromkeys(counts, "scalar")}
    averaged = set(names_in(*(term for term in subterms(terms_of(facts)) if term.op in MOMENTS)))
    turned = {term.args[0].value for term in subterms(terms_of(facts)) if term.op == "transpose"}
    options = {
        name: [settled[name]]
        if name in settled
        else _kinds(knowledge, name, memory, name in turned, name in averaged)
        for name in meanings
    }
    numbers = set(_multipliers(knowledge, terms_of(facts)))
    if memory in ("near", "none") and not any(has_op(term, *_OF_MATRICES) for term in terms_of(facts)):
        numbers.update(name for name in options if _may_be_number(knowledge, name))
    for name in numbers.difference(settled):
        options[name] = list(dict.fromkeys([*options[name], "scalar"]))
    loose = [name for name, kinds in options.items() if len(kinds) > 1 and meanings[name].body is None]
    del loose[_MOST_LOOSE:]

    def attempt(kinds: dict[str, str]) -> Shapes | Conflict:
        return Shapes(knowledge, meanings, kinds, memory not in ("none", "blank")).run(hypotheses, facts)

    kinds = {name: kinds[0] for name, kinds in options.items()}
    best = first = attempt(kinds)
    while isinstance(best, Conflict):
        if not search:
            raise best
        span = best.problem.span
        near = loose
        if best.in_link and span:
            involved = knowledge.closure(map(builders.named, names_within(facts, span)))
            near = [name for name in loose if name in involved]
        changes = [{name: options[name][1]} for name in near]
        changes += [{name: "scalar" for name in loose if "scalar" in options[name]}]
        changes += [{name: kind} for name in near for kind in options[name][2:]]
        start, reached = kinds, best.progress
        for change in changes:
            if start | change != start:
                with suppress(Unreadable):
                    if isinstance(result := attempt(start | change), Shapes):
                        return result
                    if result.progress > best.progress:
                        best, kinds = result, start | change
        if best.progress == reached:
            assert isinstance(first, Conflict)
            raise first if first.in_link else best
    return best


def _counts(terms: list[Term]) -> set[str]:
    """The names at which sums end."""
    sizes = (term.value.size for term in subterms(terms) if term.op in BINDERS)
    return {name for size in sizes if size for name in size.names}


def names_within(facts: Sequence[Fact], span: Span | None) -> set[str]:
    def visit(term: Term) -> set[str]:
        if span and term.span and not (term.span.start < span.end and span.start < term.span.end):
            return set()
        return {term.value} if term.op == "name" else set().union(*map(visit, term.args))

    return set().union(*(visit(term) for fact in facts for term in fact.terms))


def _weight(term: Term, nodes: Mapping[str, int]) -> int:
    return (
        nodes.get(term.value, 1) if term.op == "name" else 1 + sum(_weight(arg, nodes) for arg in term.args)
    )
