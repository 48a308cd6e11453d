"""Finds the values of a theorem's variables at which it speaks of a user's terms.

Terms are compared by routine algebra with all names written out, so notation plays no part.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from proofs_checks.lessons.library.reading import Theorem
from proofs_checks.lessons.working.board import Board
from proofs_checks.lessons.working.notation import (
    UNIT,
    call,
    count,
    eye,
    flip,
    letters,
    meaning,
    minus,
    monomial,
    negative,
    plus,
    power,
    with_args,
)
from proofs_checks.prover import LIGHT
from proofs_checks.repairs.search import outright_proof
from proofs_checks.repairs.variants import stating
from theory.language import (
    ONE,
    Distribution,
    Fact,
    Independence,
    Property,
    Quantified,
    Relation,
    Shape,
    Size,
    Term,
    Variable,
    subterms,
    terms_of,
)
from theory.language.binders import free_names
from theory.language.builders import number
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.properties import DEFINITE, SEMIDEFINITE

MOST_TRIES = 600  # values of variables, for one theorem and one goal
# Routine algebra cannot see into these, so a theorem that writes one applies only where the goal does too.
_OPAQUE = {"inverse", "det", "rank", "pinv", "ginv", "sqrt", "eig", "lmax", "lmin", "vec", "given"}
_OPAQUE |= MOMENTS | DERIVATIVES
# A theorem that writes one of these is tried only on a goal that writes one of its kind.
_MARKS = {"Var": "Cov", "sum": "ones"} | {
    x: x for x in ("ones", "log", "select", "block", "kron", "hadamard")
}
RANDOM = "random"  # the mark of a goal that writes a random vector
_KINDS = {"positive": DEFINITE, "nonnegative": SEMIDEFINITE}


class Binding(NamedTuple):
    values: Mapping[str, Term]
    sizes: Mapping[str, Size]

    def _sized(self, value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(self._sized, value))
        return value.substitute(self.sizes) if isinstance(value, Size) else value

    def shape(self, shape: Shape) -> Shape:
        return Shape(*(size.substitute(self.sizes) for size in shape))

    def term(self, term: Term, naming: Callable[[Term, Term], Term] | None = None) -> Term:
        """A theorem's term in the user's variables. `naming` may respell each part, given both."""
        found = self._term(term, naming)
        return naming(term, found) if naming else found

    def _term(self, term: Term, naming: Callable[[Term, Term], Term] | None) -> Term:
        shape = self.shape(term.shape)
        if term.op == "var":
            return self.values.get(term.value) or Term("var", (), f"{term.value}.", shape)
        if term.op == "size":
            return count(self.sizes[term.value])
        args = tuple(self.term(arg, naming) for arg in term.args)
        match term.op:
            case "ref":
                return args[0]
            case "identity":
                return eye(shape.rows)
            case "transpose":
                return flip(args[0])
            case "scale" | "div" if args[1] == UNIT:
                return args[0]
            case "scale" if args[0] == UNIT:
                return args[1]
            case "inverse" if args[0].op == "inverse":
                return args[0].args[0]
            case "power" | "sqrt" if args[0] == UNIT:
                return UNIT
            case "sqrt" if args[0].op == "power" and args[0].value == 2 and term.args[0].op == "var":
                return args[0].args[0]
            case "power" if args[0].op == "power" and term.args[0].op == "var":
                return power(args[0].args[0], term.value * args[0].value)
        return Term(term.op, args, self._sized(term.value), shape)

    def fact(self, fact: Fact) -> Fact:
        return fact.with_terms(map(self.term, fact.terms))


def _with_logarithms_split(term: Term) -> Term:
    args = [_with_logarithms_split(x) for x in term.args]
    if term.op != "log":
        return args[0] if term.op == "ref" else with_args(term, args)
    one = monomial(args[0])
    weight = [number(abs(one.weight))] if abs(one.weight) != 1 else []
    above, below = ([call("log", x) for x in part] for part in ([*weight, *one.above], one.below))
    return plus(number(0), *above, *map(negative, below))


def key(board: Board, term: Term) -> int:
    has_logarithm = any(x.op == "log" for x in subterms([term]))
    return board.routine.open_key(_with_logarithms_split(term) if has_logarithm else term)


def meanings(board: Board, fact: Fact) -> set[Hashable]:
    """Two facts that share one of these say the same."""
    if isinstance(fact, Quantified):
        return set()
    keys = [key(board, x) for x in fact.terms]
    if isinstance(fact, Independence):
        return {tuple(sorted(keys))}
    if not isinstance(fact, Relation | Property):
        return {(fact.family if isinstance(fact, Distribution) else fact.kind, *keys)}
    kind = _KINDS.get(fact.kind, fact.kind)
    gap = minus(*fact.operands) if isinstance(fact, Relation) else fact.term
    if kind not in ("zero", "nonzero"):
        return {(kind, key(board, gap))}
    if len(keys) == 2 and keys[0] == keys[1]:  # true by routine, so only its way of writing tells it apart
        return {frozenset(_outline(board, x) for x in fact.terms)}
    return {(kind, key(board, turn(x))) for x in (gap, negative(gap)) for turn in (flip, lambda x: x)}


def _outline(board: Board, term: Term) -> Hashable:
    """The terms of a sum, or the factors of a product that is no square."""
    parts = [meaning(term)]
    if parts[0].op == "add":
        parts = list(parts[0].args)
    elif term.op == "mul" and term.args[0] != flip(term.args[1]):
        return frozenset(key(board, y) for x in letters(term) for y in (x, flip(x)))
    return frozenset(key(board, x) for x in parts)


def is_known(board: Board, fact: Fact) -> bool:
    ours, shapes = meanings(board, fact), {x.shape for y in fact.terms for x in (y, flip(y))}
    known = (*board.page.facts, *board.supposing.hypotheses, *board.link.premises)
    return any(x.terms[0].shape in shapes and not ours.isdisjoint(meanings(board, x)) for x in known)


def _is_opaque(term: Term) -> bool:
    return term.op in _OPAQUE and not (term.op in ("inverse", "sqrt") and term.shape.is_scalar)


def _operators(parts: Iterable[Term]) -> frozenset[str]:
    return frozenset(_MARKS.get(x.op, x.op) for x in parts if _is_opaque(x) or x.op in _MARKS)


@cache
def _size_names(terms: tuple[Term, ...]) -> frozenset[str]:
    return frozenset(name for x in subterms(terms) for size in x.shape for name in size.names)


class _Pattern(NamedTuple):
    """Some terms of a theorem, and what is needed to look for them."""

    operators: frozenset[str]
    anchors: list[tuple[set[str], Term]]  # the opaque parts, each with its variables
    variables: list[Variable]  # of the whole statement
    written: set[str]  # those of them that the terms write
    stated: set[str]  # that the statement writes, outside the laws
    scales: set[str]  # that are factors of covariances, and may be 1
    sizes: list[str]  # that the shape of no variable settles


@cache
def _pattern(theorem: Theorem, terms: tuple[Term, ...]) -> _Pattern:
    scope, parts = theorem.claim.scope, subterms(terms)
    written = terms_of([*theorem.link.premises, *theorem.link.conclusions])
    names, first = free_names([*written, *scope.laws_behind(written)]), free_names(terms)
    variables = [x for x in scope.variables if x.name in names]
    variables.sort(key=lambda x: (not all(map(_sole_name, x.shape)), not x.random, x.name not in first))
    anchors = [(free_names([x]), x) for x in parts if _is_opaque(x)]
    settled = {name for x in variables for size in x.shape if _sole_name(size) for name in size.names}
    sizes = _size_names(tuple(written)) - settled
    scales = free_names(monomial(x.law[1]).scalar for x in variables if x.random)
    anchors = [x for x in anchors if x[0] <= names]
    return _Pattern(_operators(parts), anchors, variables, first, free_names(written), scales, sorted(sizes))


@cache
def _sole_name(size: Size) -> bool:
    return size is ONE or (len(size.names) == 1 and size is Size.of(min(size.names)))


def _fitted(
    wanted: Iterable[Size], found: Iterable[Size], sizes: Mapping[str, Size]
) -> dict[str, Size] | None:
    new = dict(sizes)
    for size, actual in zip(wanted, found, strict=True):
        if size.names and _sole_name(size):
            size = new.setdefault(min(size.names), actual)
        elif not size.names <= new.keys():
            return None
        elif size.names:
            size = size.substitute(new)
        if size is not actual:
            return None
    return new


def _scales(law: Term) -> list[Term]:
    """The factors of its scalar, each with its power, where there are several: `g` and `s^2` in `g s^2 V`."""
    above = monomial(law).above
    return [power(x, above.count(x)) for x in dict.fromkeys(above)] if len(set(above)) > 1 else []


def _is_round(term: Term) -> bool:
    """A multiple of `I`, for which a proof about any covariance is a detour."""
    return not term.shape.is_scalar and term.shape.is_square and not monomial(term).word


class Matcher:
    """Looks for theorems in one goal. In a `special` case a size may be 1, and a variable a name."""

    def __init__(self, board: Board, terms: Sequence[Term], special: bool = False) -> None:
        self.board, self.tries, self.special = board, 0, special
        self.parts = subterms(terms)
        self.operators = _operators(self.parts)
        self.marks = self.operators | ({RANDOM} if free_names(terms) & board.scope.random else set())
        self.opaque = {board.routine.value_key(x) for x in self.parts if _is_opaque(x)}
        laws = board.scope.laws_behind(terms)
        supposed = [x for x in board.page.facts if x.reason] + list(board.link.premises)
        around = subterms([*terms, *laws, *terms_of(supposed)])
        variables = [x for x in around if x.op == "var"]
        self.laws = [y for x in laws for y in (x, monomial(x).scalar, monomial(x).matrix)]
        self.laws += [y for x in laws for y in _scales(x)]
        self.laws += [flip(x.covariance) for x in board.scope.correlations]
        named = [x for x in self.parts if x.op == "ref" and not x.shape.is_scalar]
        inverted = [x.args[0] for x in self.parts if x.op in ("inverse", "det")]
        named = [x for x in named if special or x in inverted or meaning(x).op == "block"]
        weak = [x for x in self.parts if x.op == "ginv"]
        weak += [x.args[0] for x in self.parts if x.op == "pinv" and special]
        self.candidates = list(dict.fromkeys([*variables, *self.laws, *named, *weak]))
        names = {x.value for x in subterms([*terms, *laws]) if x.op == "var"}
        self._names = {x: free_names([x]) for x in self.candidates}
        self.nearest = [x for x in self.candidates if self._names[x] <= names]  # without the hypotheses
        self._shareable = {*self.laws}
        self._choices: dict[tuple[bool, bool, bool], list[Term]] = {}

    def _suits(self, variable: Variable, term: Term, has_moments: bool) -> bool:
        ours = self.board.scope.names.get(term.value) if term.op == "var" else None
        if variable.index_of or variable.random:
            if not isinstance(ours, Variable) or (variable.normal and not ours.normal):
                return False
            return bool(ours.index_of) if variable.index_of else ours.random
        if (isinstance(ours, Variable) and ours.index_of) or term.shape.is_scalar != variable.shape.is_scalar:
            return False
        return not (has_moments and self.board.degree(term))

    def _choices_for(self, pattern: _Pattern, name: str) -> list[Term]:
        roles = name in pattern.written, name in pattern.stated, name in pattern.scales
        is_written, is_stated, is_scale = roles
        if roles not in self._choices:
            self._choices[roles] = [
                x
                for x in (self.nearest if is_written else self.candidates)
                if not (is_stated and _is_round(x)) and (is_scale or x != UNIT)
            ]
        return self._choices[roles]

    def _apart(self, terms: list[Term], binding: Binding) -> Iterator[Term]:
        """Values that share a variable make a special case, in which the general proof is a detour."""
        taken = set(binding.values.values())
        names = {name for x in taken - self._shareable for name in self._names[x]}
        for term in terms:
            may_share = term in self._shareable or term.op == "ginv"
            if (term not in taken) if may_share else names.isdisjoint(self._names[term]):
                yield term

    def _agrees(self, pattern: _Pattern, binding: Binding, new: str) -> bool:
        """In the opaque parts and the laws that the newest value settles."""
        board, bound = self.board, binding.values.keys()
        for names, anchor in pattern.anchors:
            if new in names and names <= bound and _size_names((anchor,)) <= binding.sizes.keys():
                ours = binding.term(anchor)
                if _is_opaque(ours) and board.routine.value_key(ours) not in self.opaque:
                    return False
        for variable in (x for x in pattern.variables if x.random and x.name in bound):
            actual = board.scope.variable(binding.values[variable.name].value).law
            for wanted, found in zip(variable.law, actual, strict=True):
                names = free_names([wanted]) | {variable.name}
                if new in names and names <= bound and not board.routine.alike(binding.term(wanted), found):
                    return False
        return True

    def _extended(self, pattern: _Pattern, binding: Binding) -> Iterator[Binding]:
        if len(binding.values) == len(pattern.variables):
            yield binding
            return
        variable = pattern.variables[len(binding.values)]
        has_moments = any(x.random for x in pattern.variables)
        for term in self._apart(self._choices_for(pattern, variable.name), binding):
            if self.tries > MOST_TRIES:
                return
            sizes = _fitted(variable.shape, term.shape, binding.sizes)
            if sizes is None or (ONE in sizes.values() and not self.special):
                continue
            if not self._suits(variable, term, has_moments):
                continue
            if variable.index_of:
                sizes = _fitted(
                    [variable.index_of], [self.board.scope.variable(term.value).index_of or ONE], sizes
                )
            self.tries += 1
            new = Binding({**binding.values, variable.name: term}, sizes or {})
            if sizes is not None and self._agrees(pattern, new, variable.name):
                yield from self._extended(pattern, new)

    def bindings(self, theorem: Theorem, terms: tuple[Term, ...]) -> Iterator[Binding]:
        """Those at which the goal has every opaque part of these terms of the theorem."""
        pattern, self.tries = _pattern(theorem, terms), 0
        is_pair = sum(x.random for x in pattern.variables) > 1
        is_alike = not is_pair or bool(self.board.scope.correlations) == bool(
            theorem.claim.scope.correlations
        )
        if pattern.operators <= self.operators and is_alike:
            ours = list(map(Size.of, self.board.scope.sizes))
            for sizes in product(ours, repeat=len(pattern.sizes)):
                yield from self._extended(pattern, Binding({}, dict(zip(pattern.sizes, sizes, strict=True))))


def follows(board: Board, fact: Fact) -> bool:
    if not board.seems(fact):
        return False
    return is_known(board, fact) or bool(
        outright_proof(stating(board.claim, board.link.premises, fact), LIGHT)
    )


def meets(board: Board, theorem: Theorem, binding: Binding) -> bool:
    """Whether the hypotheses of its section hold, by the kernel, and its premises are known."""
    scope = theorem.claim.scope
    stated = [*(x for variable in scope.variables for x in variable.range), *scope.assumed]
    typed = board.typed_fact
    needed = [x for x in stated if free_names(x.terms) <= binding.values.keys()]
    return all(is_known(board, typed(binding.fact(x))) for x in theorem.link.premises) and all(
        follows(board, typed(binding.fact(x))) for x in needed
    )
