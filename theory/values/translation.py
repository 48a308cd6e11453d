"""Typed terms to expressions at known sizes, with their moments, derivatives and sums worked out."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import count

from theory.language import ONE, Scope, Term
from theory.language.binders import bound_name
from theory.language.existence import stacked
from theory.language.graphs import below
from theory.language.operators import BINDERS, DERIVATIVES, MOMENTS, OPERATORS
from theory.language.randomness import sources
from theory.values import algebra as al
from theory.values import indices
from theory.values.algebra import Expr
from theory.values.calculus import Tangent, substituted
from theory.values.moments import CrossCovariance, Noise


class Bindings:
    """What each `let` name stands for, and the terms that have been translated so."""

    def __init__(self, names: Mapping[str, Expr], is_moving: bool = False) -> None:
        self.names, self.is_moving = names, is_moving  # under a derivative
        self.known: dict[Term, Expr] = {}

    def binding(self, names: Mapping[str, Expr]) -> "Bindings":
        return Bindings({**self.names, **names}, self.is_moving)


class Translator:
    """`required` gathers what must exist, with its term, since simplifying may drop it from a result."""

    def __init__(self, scope: Scope, sizes: Mapping[str, int], may_be_singular: bool = False) -> None:
        self.scope, self.sizes, self.may_be_singular = scope, sizes, may_be_singular
        self.required: dict[Expr, Term] = {}
        self._serials = count()

    def shape(self, term: Term) -> tuple[int, int]:
        return term.shape.rows.at(self.sizes), term.shape.cols.at(self.sizes)

    def new_index(self, size: int) -> Expr:
        return indices.new_index(next(self._serials), size)

    def _symbol(self, shape: tuple[int, int]) -> Expr:
        return al.make("symbol", value=next(self._serials), shape=shape)

    def __call__(self, term: Term, frame: Bindings) -> Expr:
        if term not in frame.known:
            found = frame.known[term] = self._translated(term, frame)
            if OPERATORS[term.op].needs or term.op == "sizepower":
                self.required.setdefault(found, term)
        return frame.known[term]

    def _translated(self, term: Term, frame: Bindings) -> Expr:
        if term.op == "var":
            return frame.names[term.value]
        if term.op in BINDERS:
            return self._over_index(term, frame)
        if term.op in DERIVATIVES:
            return self._derivative(term, frame)
        if term.op in MOMENTS:
            noise, drawn = self._draw(term.args, frame)
            return noise.moment(term.op, self(term.args[0], drawn), self(term.args[-1], drawn))
        if term.op == "given":
            return self._conditional(term, frame)
        if term.op == "log":
            return self._log(self(term.args[0], frame))
        if term.op == "span":
            return al.span(term.value[0].at(self.sizes), *reversed(self.shape(term)))
        if term.op in ("power", "inverse", "div") and (found := self._by_form(term, frame)):
            return found
        return EXPRESSIONS[term.op](self, term, *(self(arg, frame) for arg in term.args))

    def _by_form(self, term: Term, frame: Bindings) -> Expr | None:
        """Those that are best taken from the parts of their last argument."""
        base = term.args[-1]
        while base.op == "ref":
            base = base.args[0]
        if term.op == "div":
            divisor = self(Term("inverse", (base,)), frame)
            return al.product(self(term.args[0], frame), divisor)
        if term.op == "power" and base.op == "norm" and term.value % 2 == 0:
            return al.power(al.squared_norm(self(base.args[0], frame)), term.value // 2)
        if base.op == "diag" and term.op == "inverse" and all(x.shape.is_square for x in base.args):
            return al.block_diagonal([al.inverse(self(part, frame)) for part in base.args])
        return None

    def _log(self, x: Expr) -> Expr:
        """The factors that a logarithm takes apart exist where it does, though they may underflow."""
        found = al.log(x)
        for part in set(below([x])).difference(below([found])):
            self.required.pop(part, None)
        return found

    def _over_index(self, term: Term, frame: Bindings) -> Expr:
        at, body = term.args
        index = self.new_index(at.shape.rows.at(self.sizes))
        summand = self(body, frame.binding({bound_name(at): index}))
        for x in [x for x in self.required if index in x.free]:
            written = self.required.pop(x)
            if x.is_scalar:
                self.required[indices.columns(index, x)] = written
        if term.op == "sum":
            return indices.total(index, summand)
        return al.det(al.diagonal(indices.columns(index, summand).T))

    def _derivative(self, term: Term, frame: Bindings) -> Expr:
        function, variable = term.args
        point = self(variable, frame)
        x = self._symbol(point.shape)
        f = self(function, Bindings({**frame.names, variable.value: x}, is_moving=True))

        def jacobian(u: Expr, across: Expr) -> Expr:
            """In one column of x, which `across` picks."""
            row = self.new_index(x.rows)
            direction = al.product(indices.unit(row), across.T)
            return indices.columns(row, Tangent(x, direction, self.may_be_singular)(u))

        if term.op == "diff":
            found = Tangent(x, al.number(1), self.may_be_singular)(f)
        elif term.op == "jacobian":
            found = jacobian(f, al.number(1))
        else:
            col = self.new_index(x.cols)
            found = indices.columns(col, jacobian(f, indices.unit(col)).T)
            if term.op == "hessian":
                found = jacobian(found, al.number(1))
        self.required = {substituted(one, {x: point}): written for one, written in self.required.items()}
        return substituted(found, {x: point})

    def _draw(self, terms: Sequence[Term], frame: Bindings) -> tuple[Noise, Bindings]:
        """A frame in which each random vector of these terms is its mean plus noise."""
        names, noises, links = sources(terms, self.scope), dict[str, Expr](), []
        for variable in (variable for variable in self.scope.variables if variable.name in names):
            mean, C = (self(part, frame) for part in variable.law)
            if frame.is_moving and C.T is not C:
                C = al.product(al.number(Fraction(1, 2)), al.add(C, C.T))
            z = noises[variable.name] = self._symbol(mean.shape)
            links.append(CrossCovariance(z, z, C, variable.shape.cols is not ONE))
            frame = frame.binding({variable.name: al.add(mean, z)})
        for one in self.scope.correlations:
            if {one.first, one.second} <= names:
                first, second, C = noises[one.first], noises[one.second], self(one.covariance, frame)
                links += [CrossCovariance(first, second, C), CrossCovariance(second, first, C.T)]
        return Noise(links, self.new_index), frame

    def _conditional(self, term: Term, frame: Bindings) -> Expr:
        """Given v, normal noise z is distributed as z + Cov[z, v] Cov[v]^-1 (the observed v - v)."""
        moment, condition = term.args[0], stacked(term.args[1:])
        noise, drawn = self._draw([*moment.args, condition], frame)
        v = self(condition, drawn)
        precision = al.inverse(noise.covariance(v, v))
        self.required.setdefault(precision, term)
        # Where the moment is a covariance of affine terms, the observed value drops out and is not asked for.
        shifts = noise.shifts(v, al.product(precision, al.subtract(self(condition, frame), v)))
        u, w = (substituted(self(arg, drawn), shifts) for arg in (moment.args[0], moment.args[-1]))
        return noise.moment(moment.op, u, w)


def _without(t: Translator, term: Term, one: Expr) -> Expr:
    size, rest = t.shape(term)
    return al.pick(al.make("without", one.args[0], shape=(rest, 1)), size)


def _plain(t: Translator, term: Term, A: Expr) -> Expr:
    return al.make("pinv" if term.op == "ginv" else term.op, A, shape=t.shape(term))


def _of(build: Callable[..., Expr]) -> Callable[..., Expr]:
    return lambda t, term, *args: build(*args)


EXPRESSIONS: dict[str, Callable[..., Expr]] = {
    "size": lambda t, term: al.number(t.sizes[term.value]),
    "number": lambda t, term: al.number(term.value),
    "pi": lambda t, term: al.make("pi"),
    **dict.fromkeys(("identity", "all"), lambda t, term: al.identity(t.shape(term)[0])),
    "zeros": lambda t, term: al.zeros(*t.shape(term)),
    "ones": lambda t, term: al.ones(t.shape(term)[0]),
    "ref": lambda t, term, A: A,
    "add": _of(al.add),
    "neg": lambda t, term, A: al.product(al.number(-1), A),
    **dict.fromkeys(("mul", "scale"), _of(al.product)),
    "transpose": lambda t, term, A: A.T,
    "inverse": _of(al.inverse),
    "power": lambda t, term, A: al.power(A, term.value),
    "sizepower": lambda t, term, A: al.power(A, term.value.at(t.sizes)),
    "sqrt": _of(al.sqrt),
    "block": lambda t, term, *parts: al.block(parts, term.value[1]),
    "diag": lambda t, term, *parts: al.block_diagonal(parts),
    "diagvec": _of(al.diagonal),
    "tr": _of(al.trace),
    "det": _of(al.det),
    "norm": lambda t, term, A: al.sqrt(al.entrywise("clamped", al.squared_norm(A))),
    "vec": _of(al.vec),
    "kron": _of(al.kron),
    **dict.fromkeys(("hadamard", "exp", "abs", "realpower"), lambda t, term, *a: al.entrywise(term.op, *a)),
    **dict.fromkeys(("pinv", "ginv", "rank", "lmax", "lmin", "eig"), _plain),
    "select": lambda t, term, A, rows, cols: al.product(rows.T, A, cols),
    "at": lambda t, term, place: al.pick(place, t.shape(term)[0]),
    "without": _without,
}
