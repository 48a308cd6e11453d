"""Typed terms to polynomials, and facts to the three things that the kernel can know of a polynomial."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, combinations, count
from math import prod
from operator import sub
from typing import NamedTuple

from flint import fmpq

from proofs_checks.kernel import derivatives, functions, indices, quantifiers
from proofs_checks.kernel.algebra import Algebra, Poly, Rejected, bounded, require
from proofs_checks.kernel.distributions import Forms
from proofs_checks.kernel.functions import hadamard, pinv, power
from proofs_checks.kernel.moments import Draw, Noise
from proofs_checks.kernel.quantifiers import statement
from theory.language import ONE, Scope, Size, Term, Variable, operators, subterms
from theory.language.binders import bound_name, free_names, substituted
from theory.language.existence import existence
from theory.language.facts import Distribution, Fact, Inclusion, Independence, Quantified, outer_terms
from theory.language.properties import TRIANGLES, gives
from theory.language.triangles import as_equation

ZERO, SEMIDEFINITE, INVERTIBLE = "zero", "semidefinite", "invertible"


class Judgement(NamedTuple):
    """The polynomial is zero; is symmetric and positive semidefinite; or is square and invertible."""

    kind: str
    poly: Poly


class Generic(NamedTuple):
    """What a bound index is renamed to: the name of a generic letter."""

    number: int
    size: Size


def _identity(A: Poly) -> Poly:
    return A.algebra.identity(A.cols)


def _gram_trace(A: Poly) -> Poly:
    return A.algebra.trace(A.T * A)


# What each property says of A. A relation says one of them of the difference of its sides.
MEANINGS: dict[str, Callable[[Poly], list[tuple[str, Poly]]]] = {
    "zero": lambda A: [(ZERO, A)],
    "nonzero": lambda A: [(INVERTIBLE, A if A.is_scalar else _gram_trace(A))],
    "symmetric": lambda A: [(ZERO, A - A.T)],
    "skew": lambda A: [(ZERO, A + A.T)],
    "diagonal": lambda A: [(ZERO, hadamard(A, _identity(A)) - A)],
    "invertible": lambda A: [(INVERTIBLE, A)],
    "full column rank": lambda A: [(INVERTIBLE, A if A.is_square else A.T * A)],
    "full row rank": lambda A: [(INVERTIBLE, A if A.is_square else A * A.T)],
    "orthonormal columns": lambda A: [(ZERO, A.T * A - _identity(A))],
    "orthogonal": lambda A: [(ZERO, A.T * A - _identity(A)), (ZERO, A * A.T - _identity(A))],
    "idempotent": lambda A: [(ZERO, A * A - A)],
    "projector": lambda A: [(ZERO, A - A.T), (ZERO, A * A - A)],
    **dict.fromkeys(("positive semidefinite", "nonnegative"), lambda A: [(SEMIDEFINITE, A)]),
    **dict.fromkeys(("positive definite", "positive"), lambda A: [(SEMIDEFINITE, A), (INVERTIBLE, A)]),
}


@lru_cache(maxsize=4096)
def _substituted(size: Size, sizes: tuple[tuple[str, Size], ...]) -> Size:
    return bounded(size.substitute(dict(sizes)))


class Translator:
    """Gives each `let` name the polynomial `value(name)`, and each size name its entry in `sizes`."""

    is_moving = False  # under a derivative, where a covariance counts by its symmetric part
    is_inside = False  # of a statement, where no index may be left generic

    def __init__(
        self,
        algebra: Algebra,
        scope: Scope,
        value: Callable[[str], Poly],
        sizes: Mapping[str, Size] | None = None,
    ) -> None:
        self.algebra, self.scope, self.value = algebra, scope, value
        self.sizes, self.draw = sizes, Draw(algebra, self._between)
        self._sizes: dict[Size, Size] = {}
        self._polys: dict[tuple[Term, Draw | None], Poly] = {}

    def size(self, size: Size) -> Size:
        if not self.sizes or not size.names:
            return size
        match size.terms:
            case [((name,), 1)]:
                return self.sizes[name]
        if (found := self._sizes.get(size)) is None:
            products = [[(name, self.sizes[name]) for name in names] for names, _ in size.terms]
            expanded = sum(prod(len(value.terms) for _, value in factors) for factors in products)
            self.algebra.spend(2 * expanded * len(products))
            used = tuple(factor for factors in products for factor in factors)
            found = self._sizes[size] = _substituted(size, used)
        return found

    def judgements(self, fact: Fact) -> list[Judgement]:
        if isinstance(fact, Quantified):
            is_open = self._is_indexwise(fact) and not self.is_inside
            return self._at_every_index(fact) if is_open else self._statements(fact)
        if isinstance(fact, Distribution | Independence):
            return [Judgement(ZERO, poly) for poly in self._of_law(fact)]
        if isinstance(fact, Inclusion):
            A, B = map(self.poly, fact.terms)
            return [Judgement(ZERO, B * pinv(B) * A - A)]
        fact = as_equation(fact) if fact.kind in TRIANGLES else fact
        poly = reduce(sub, map(self.poly, fact.operands))
        self.algebra.spend(4 + poly.weight)
        return [Judgement(*pair) for pair in MEANINGS[fact.kind](poly)]

    def poly(self, term: Term, bound: Draw | None = None) -> Poly:
        """Inside a moment a random vector is `bound` to a draw; outside it is any vector."""
        if (poly := self._polys.get((term, bound))) is None:
            if term.op in MOMENTS:
                args = [self.poly(arg, self.draw) for arg in term.args]
                poly = MOMENTS[term.op](self.draw.expectation, args[0], args[-1])
            elif term.op == "given":
                poly = self._conditional(term.args[0].op, term.args[0].args, term.args[1:], bound)
            elif term.op == "var":
                poly = self._variable(term.value, bound)
            elif term.op == "at":
                poly = self._index(term.args[0].value)
            elif term.op in operators.BINDERS:
                at, body = self.generic(term.args[:1], term.args)
                poly = OPERATORS[term.op](self, term, self.poly(at), self.poly(body, bound))
            elif term.op in operators.DERIVATIVES:
                poly = self._derivative(term, bound)
            elif norm := _squared_norm(term):
                poly = power(_gram_trace(self.poly(norm, bound)), Size.of(term.value // 2))
            else:
                poly = OPERATORS[term.op](self, term, *(self.poly(arg, bound) for arg in term.args))
            self.algebra.spend(2 + len(term.args) + len(poly.terms))
            self._polys[term, bound] = poly
        return poly

    def _variable(self, name: str, bound: Draw | None) -> Poly:
        variable = self.scope.names.get(name)
        if not isinstance(variable, Variable) or variable.index_of:
            return functions.place(self._index(name))
        if not (bound and variable.random):
            return self.value(name)
        C, (rows, cols) = self.poly(variable.law[1]), variable.shape
        C = (C + C.T).scaled(fmpq(1, 2)) if self.is_moving else C
        R, S = (C, self.algebra.number(1)) if cols is ONE else (self.algebra.identity(self.size(rows)), C)
        return self.poly(variable.law[0], bound) + bound.letter(Noise(name, variable.normal, R, S))

    def _between(self, first: str, second: str) -> Poly | None:
        for one in self.scope.correlations:
            if {one.first, one.second} == {first, second}:
                return self.poly(one.covariance) if one.first == first else self.poly(one.covariance).T
        return None

    def _conditional(self, op: str, args: Sequence[Term], given: Sequence[Term], bound: Draw | None) -> Poly:
        """An affine factor of a covariance stays as it is: the part that would go is independent."""
        draw = Draw(self.algebra, self._between)
        conditions = [(self.poly(v, draw), self.poly(v, bound)) for v in given]
        u, w = self.poly(args[0], draw), self.poly(args[-1], draw)
        if any(len(draw.held(scalars + word)) > 1 for scalars, word in w.terms):
            w = draw.conditioned(w, conditions)
        return MOMENTS[op](draw.expectation, draw.conditioned(u, conditions), w)

    def _of_law(self, fact: Distribution | Independence) -> list[Poly]:
        draws = [Draw(self.algebra, self._between) for _ in range(2)]
        if isinstance(fact, Independence):
            pairs = (map(self.poly, pair, draws) for pair in combinations(fact.terms, 2))
            return [zero for pair in pairs for zero in Forms(*draws).independent(*pair)]
        require(fact.family in ("N", "chi2"), "a t or an F is only shown, and only by its definition")
        u, *parameters = (self.poly(term, draws[0]) for term in (fact.subject, *fact.parameters))
        if fact.family == "chi2":
            return Forms(draws[0]).chi_squared(u, *parameters)
        mean, cov = (self._conditional(op, [fact.subject], fact.given, draws[0]) for op in ("E", "Cov"))
        return Forms(draws[0]).normal(u, mean - parameters[0], cov - parameters[1])

    def _derivative(self, term: Term, bound: Draw | None) -> Poly:
        """The function is translated at a fresh letter, and every other name is held still."""
        function, variable = term.args
        x = derivatives.fresh(point := self.poly(variable, bound))

        def value(name: str) -> Poly:
            if name == variable.value:
                return x
            return self._variable(name, bound) if name in self.scope.random else self.value(name)

        inner = Translator(self.algebra, self.scope, value, self.sizes)
        inner.is_moving = True
        return derivatives.derivative(term.op, inner.poly(function), x, point)

    def _index(self, name: str | Generic) -> Poly:
        if isinstance(name, Generic):
            return indices.index(self.algebra, name.number, self.size(name.size))
        require(name in self.scope.names, "an index stands outside its sum")
        return self.value(name)

    def _values(self) -> list[Poly]:
        return [self.value(variable.name) for variable in self.scope.variables]

    def generic(self, bound: Sequence[Term], terms: Sequence[Term]) -> list[Term]:
        """The terms, with a generic letter for each bound index: one that neither they nor a value hold."""
        self.algebra.spend(len(self.scope.variables) + sum(term.nodes for term in terms) // 8)
        taken = indices.generic_numbers(*self._values())
        taken.update(x.value.number for x in subterms(terms) if isinstance(x.value, Generic))
        free = (number for number in count() if number not in taken)
        values = {at.args[0]: Term("var", value=Generic(next(free), at.shape.rows)) for at in bound}
        return [substituted(term, values) for term in terms]

    def _is_indexwise(self, fact: Quantified) -> bool:
        """Whether it has only `for all`, of indices that no distribution holds, and no arrow."""
        names = set(map(bound_name, fact.bound))
        ranged = (v for v in self.scope.variables if v.name in names and v.index_of and v.range)
        require(not any(ranged), "an index has conditions")
        plain = fact.quantifier == "all" and not fact.body.arrows and all(at.op == "at" for at in fact.bound)
        inner = all(self._is_indexwise(one) for one in fact.body.facts if isinstance(one, Quantified))
        return plain and inner and names.isdisjoint(free_names(self.scope.laws_behind(fact.terms)))

    def _with_existence(self, facts: Sequence[Fact]) -> list[Judgement]:
        needed = existence(outer_terms(facts))
        require(needed == existence(outer_terms(facts), granting=True), "the sign of an exponent is open")
        return [judgement for one in (*needed, *facts) for judgement in self.judgements(one)]

    def _at_every_index(self, fact: Quantified) -> list[Judgement]:
        """What `for all i` says is said at a generic letter, with the existence of what it writes."""
        return self._with_existence(fact.with_terms(self.generic(fact.bound, fact.terms)).body.facts)

    def binding(self, bound: Mapping[str, Poly]) -> "Translator":
        """With other values for some names, which means and covariances see too."""
        inner = Translator(
            self.algebra, self.scope, lambda x: bound[x] if x in bound else self.value(x), self.sizes
        )
        inner.is_inside = True
        return inner

    def _letter_like(self, name: str) -> Poly:
        if not isinstance(variable := self.scope.names.get(name), Variable):
            raise Rejected("a sum under a quantifier has a renamed index")
        if variable.index_of:
            return indices.index(self.algebra, 0, self.size(variable.index_of))
        symmetric = any(gives(said, "symmetric") for said in variable.properties)
        return quantifiers.generic(self.algebra.zero(*map(self.size, variable.shape)), 0, name, symmetric)

    def _statements(self, fact: Quantified) -> list[Judgement]:
        """One letter for a `for some`, and one for each link of a `for all`. An index of 1 is just 1."""
        likes = {name: self._letter_like(name) for name in map(bound_name, fact.bound)}
        names = [name for name, like in likes.items() if like != self.algebra.number(1)]
        free = indices.apart([likes[name] for name in names], self._values())
        said = self.binding(likes | dict(zip(names, free, strict=True)))._with_existence
        allowed = said([one for name in likes for one in self.scope.variable(name).range])
        links = [(said(link.premises), said(link.conclusions)) for link in fact.body.links]
        if fact.quantifier == "all":
            return [Judgement(ZERO, statement("all", free, allowed + ifs, thens)) for ifs, thens in links]
        for ifs, thens in links:
            allowed += [Judgement(ZERO, statement("all", [], ifs, thens))] if ifs else thens
        return [Judgement(ZERO, statement("some", free, [], allowed))]


def _squared_norm(term: Term) -> Term | None:
    """A, if the term is an even power of norm(A)."""
    if term.op != "power" or term.value % 2:
        return None
    base = term.args[0]
    while base.op == "ref":
        base = base.args[0]
    return base.args[0] if base.op == "norm" else None


def injections(algebra: Algebra, lengths: list[Size]) -> list[Poly]:
    """The block columns of the identity, for blocks of these lengths."""
    algebra.spend(len(lengths) * (2 + len({names for size in lengths for names, _ in size.terms})))
    *offsets, total = accumulate(lengths, initial=Size(()))
    pairs = zip(offsets, lengths, strict=True)
    return [algebra.word(algebra.injection(offset, length, total), total) for offset, length in pairs]


def _blocks(blocks: dict[tuple[int, int], Poly], heights: list[Size], widths: list[Size]) -> Poly:
    algebra = blocks[0, 0].algebra
    left, right = injections(algebra, heights), injections(algebra, widths)
    parts = (left[i] * block * right[j].T for (i, j), block in blocks.items())
    return algebra.sum(left[0].rows, right[0].rows, parts)


def _block(_: Translator, term: Term, *args: Poly) -> Poly:
    width = term.value[1]
    blocks = {divmod(index, width): arg for index, arg in enumerate(args)}
    return _blocks(blocks, [arg.rows for arg in args[::width]], [arg.cols for arg in args[:width]])


def _diag(_: Translator, term: Term, *args: Poly) -> Poly:
    blocks = {(i, i): arg for i, arg in enumerate(args)}
    return _blocks(blocks, [arg.rows for arg in args], [arg.cols for arg in args])


def _span(t: Translator, term: Term, _: Poly) -> Poly:
    total, length = map(t.size, term.shape)
    return t.algebra.word(t.algebra.injection(t.size(term.value[0]) - ONE, length, total), total)


def _applying(kind: str) -> Callable[..., Poly]:
    return lambda _, term, *args: functions.FUNCTIONS[kind](*args)


# An operator with the name of one of the `FUNCTIONS` is that function, unless it has an entry of its own.
OPERATORS: dict[str, Callable[..., Poly]] = {
    **{kind: _applying(kind) for kind in functions.FUNCTIONS if kind in operators.OPERATORS},
    "inverse": _applying("pinv"),
    "size": lambda t, term: t.algebra.count(t.size(Size.of(term.value))),
    "number": lambda t, term: t.algebra.number(fmpq(term.value.numerator, term.value.denominator)),
    "identity": lambda t, term: t.algebra.identity(t.size(term.shape.rows)),
    "zeros": lambda t, term: t.algebra.zero(*map(t.size, term.shape)),
    "ones": lambda t, term: functions.ones(t.algebra.identity(t.size(term.shape.rows))),
    "ref": lambda t, term, A: A,
    "add": lambda t, term, *args: t.algebra.sum(args[0].rows, args[0].cols, args),
    "neg": lambda t, term, A: -A,
    "mul": lambda t, term, A, B: A * B,
    "scale": lambda t, term, A, B: A * B,
    "div": lambda t, term, A, s: A * pinv(s),
    "power": lambda t, term, A: power(A, Size.of(term.value)),
    "sizepower": lambda t, term, A: power(A, t.size(term.value)),
    "norm": lambda t, term, A: functions.sqrt(_gram_trace(A)),
    "lmin": lambda t, term, A: -functions.lmax(-A),
    "pi": lambda t, term: functions.FUNCTIONS["pi"](t.algebra.number(1)),
    "abs": lambda t, term, s: functions.sqrt(s * s),
    "realpower": lambda t, term, exponent, s: functions.exp(exponent * functions.log(s)),
    "ginv": lambda t, term, A: quantifiers.ginv(term.value, A),
    "block": _block,
    "diag": _diag,
    "select": lambda t, term, A, rows, cols: rows.T * A * cols,
    "all": lambda t, term: t.algebra.identity(t.size(term.shape.rows)),
    "span": _span,
    "sum": lambda t, term, e, A: indices.summation(e, A),
    "prod": lambda t, term, e, s: functions.det(indices.summation(e, s * e * e.T)),
}

MOMENTS: dict[str, Callable[[Callable[[Poly], Poly], Poly, Poly], Poly]] = {
    "E": lambda E, u, _: E(u),
    **dict.fromkeys(("Cov", "Var"), lambda E, u, v: E((u - E(u)) * (v - E(v)).T)),
    "Bias": lambda E, u, t: E(u - t),
    "MSEM": lambda E, u, t: E((u - t) * (u - t).T),
    "MSE": lambda E, u, t: E((u - t).T * (u - t)),
}
