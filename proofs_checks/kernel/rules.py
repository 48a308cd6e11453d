"""The rules: the only ways to make a theorem. docs/kernel.md states each one.

A theorem holds at every instance of the link's hypotheses at which its `cases` hold too.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain

from flint import fmpq

from proofs_checks.kernel import functions, indices, quantifiers, spectra
from proofs_checks.kernel.algebra import Algebra, Poly, Rejected, require
from proofs_checks.kernel.indices import generic_numbers, is_unit, letters, numbered_letter, summation
from proofs_checks.kernel.setting import Setting, hypotheses
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement, Translator, injections
from theory.language import ONE, Claim, Fact, Size
from theory.language.definitions import parts_of

LARGEST_EXPANDED_DETERMINANT = 8


class Theorem:
    __slots__ = ("cases", "kind", "poly")

    def __init__(self, kind: str, poly: Poly, cases: frozenset[Judgement] = frozenset()) -> None:
        self.kind, self.poly, self.cases = kind, poly, cases

    @property
    def judgement(self) -> Judgement:
        return Judgement(self.kind, self.poly)


def derived(kind: str, poly: Poly, premises: Iterable[Theorem]) -> Theorem:
    return Theorem(kind, poly, frozenset().union(*[premise.cases for premise in premises]))


def evident(judgement: Judgement) -> bool:
    """Whether it speaks only of a multiple of the identity, and is true of it."""
    kind, poly = judgement
    if not poly:
        return kind == ZERO or (kind == SEMIDEFINITE and poly.is_square)
    if len(poly.terms) > 1 or ("", "") not in poly.terms:
        return False
    return kind == INVERTIBLE or (kind == SEMIDEFINITE and poly.terms["", ""] > 0)


def given(setting: Setting, kind: str, poly: Poly) -> Theorem:
    judgement = Judgement(kind, poly)
    require(evident(judgement) or judgement in setting.givens, "this is not a hypothesis")
    return Theorem(kind, poly)


def combine(_: Setting, terms: Sequence[tuple[fmpq, Poly, Theorem, Poly]]) -> Theorem:
    """A sum of multiples of zeros is zero."""
    require(all(theorem.kind == ZERO for _, _, theorem, _ in terms), "only equations can be combined")
    parts = [left.scaled(c) * theorem.poly * right for c, left, theorem, right in terms]
    return derived(ZERO, _total(parts), (term[2] for term in terms))


def _total(parts: list[Poly]) -> Poly:
    require(parts, "a sum needs a term")
    return parts[0].algebra.sum(parts[0].rows, parts[0].cols, parts)


def substitute(
    _: Setting, function: str, args: Sequence[Poly | Size], place: int, equation: Theorem
) -> Theorem:
    """f(..., A, ...) = f(..., A - E, ...) where E = 0."""
    require(equation.kind == ZERO, "only an equation can be substituted")
    if not isinstance(old := args[place], Poly):
        raise Rejected("only a polynomial can be replaced")
    changed = [*args[:place], old - equation.poly, *args[place + 1 :]]
    return derived(ZERO, functions.apply(function, args) - functions.apply(function, changed), [equation])


def unfold(_: Setting, A: Poly) -> Theorem:
    return Theorem(ZERO, functions.name(A) - A)


def add(_: Setting, parts: Sequence[Theorem]) -> Theorem:
    """A square sum of semidefinite matrices and zeros is semidefinite."""
    require(all(part.kind in (SEMIDEFINITE, ZERO) for part in parts), "only semidefinite terms can be added")
    total = _total([part.poly for part in parts])
    require(total.is_square, "a semidefinite matrix is square")
    return derived(SEMIDEFINITE, total, parts)


def scale(_: Setting, factor: Theorem, F: Theorem) -> Theorem:
    require(factor.kind == SEMIDEFINITE, "the factor must be nonnegative")
    require(factor.poly.is_scalar, "the factor must be a scalar")
    require(F.kind == SEMIDEFINITE, "the matrix must be semidefinite")
    return derived(SEMIDEFINITE, factor.poly * F.poly, [factor, F])


def sandwich(_: Setting, F: Theorem, Z: Poly) -> Theorem:
    """Z' F Z is semidefinite. A scalar F stands for a multiple of the identity, and a scalar Z scales."""
    require(F.kind == SEMIDEFINITE, "the matrix must be semidefinite")
    return derived(SEMIDEFINITE, Z.T * F.poly * Z, [F])


def trace(setting: Setting, F: Theorem) -> Theorem:
    require(F.kind == SEMIDEFINITE, "the matrix must be semidefinite")
    return derived(SEMIDEFINITE, setting.algebra.trace(F.poly), [F])


def suppose(_: Setting, kind: str, poly: Poly) -> Theorem:
    require(kind in (ZERO, SEMIDEFINITE, INVERTIBLE), "there is no such kind of judgement")
    require(kind == ZERO or poly.is_square, "only a square matrix is semidefinite or invertible")
    return Theorem(kind, poly, frozenset([Judgement(kind, poly)]))


def cases(_: Setting, s: Poly, by_sign: int, first: Theorem, second: Theorem) -> Theorem:
    """What holds where s = 0 and where s is invertible holds; so does what holds for s >= 0 and -s >= 0."""
    require(s.is_scalar, "only a scalar can be split into cases")
    require(first.judgement == second.judgement, "the cases must end alike")
    one = Judgement(SEMIDEFINITE if by_sign else ZERO, s)
    other = Judgement(SEMIDEFINITE, -s) if by_sign else Judgement(INVERTIBLE, s)
    return Theorem(first.kind, first.poly, (first.cases - {one}) | (second.cases - {other}))


def dimension(setting: Setting, size: Size) -> Theorem:
    algebra = setting.algebra
    return Theorem(SEMIDEFINITE, algebra.count(algebra.dimension(size)) - algebra.number(1))


def whole(setting: Setting, nonnegative: Theorem, nonzero: Theorem) -> Theorem:
    """A positive whole number is at least 1."""
    s, atoms = nonnegative.poly, setting.algebra.atoms
    require(nonnegative.kind == SEMIDEFINITE, "the number must be nonnegative")
    require(nonzero.judgement == (INVERTIBLE, s), "the number must be nonzero")
    require(all(c.q == 1 for c in s.terms.values()), "the coefficients must be whole")
    held = [atoms[x] for monomial in s.terms for x in "".join(monomial)]
    counts = all(
        kind in ("size", "rank") or (kind == "place" and is_unit(args[0])) for kind, args, _, _ in held
    )
    require(counts, "only sizes and ranks, and the places of indices, are whole")
    return derived(SEMIDEFINITE, s - setting.algebra.number(1), [nonnegative, nonzero])


def partition(setting: Setting, lengths: Sequence[Size]) -> Theorem:
    """The projectors onto the blocks of a partition sum to the identity."""
    total = _total([J * J.T for J in injections(setting.algebra, list(lengths))])
    return Theorem(ZERO, total - setting.algebra.identity(total.rows))


def eigenvector(setting: Setting, A: Poly, length: int) -> Theorem:
    """The chosen eigenvector has length 1, and belongs to the largest eigenvalue of (A + A') / 2."""
    v = functions.eigenvector(A)
    if length:
        return Theorem(ZERO, v.T * v - setting.algebra.number(1))
    return Theorem(ZERO, (A + A.T).scaled(fmpq(1, 2)) * v - functions.lmax(A) * v)


def spectral_theorem(_: Setting, A: Poly, part: int) -> Theorem:
    return Theorem(ZERO, spectra.decomposition(A)[part])


def eigenvalue_order_theorem(_: Setting, A: Poly, unit: Poly, part: int) -> Theorem:
    return Theorem(SEMIDEFINITE, spectra.counts(A, unit)[part])


def laplace(setting: Setting, A: Poly) -> Theorem:
    """A determinant of a fixed size is its expansion by rows."""
    algebra, size = setting.algebra, A.rows.constant or 0
    require(0 < size <= LARGEST_EXPANDED_DETERMINANT, "the size must be a small number")
    algebra.spend(size * 2 ** (size + 1))
    units = injections(algebra, [ONE] * size)

    @cache
    def minor(columns: tuple[int, ...]) -> Poly:
        if not columns:
            return algebra.number(1)
        row = units[size - len(columns)].T * A
        rest = ((k, j, columns[:k] + columns[k + 1 :]) for k, j in enumerate(columns))
        return _total([(row * units[j]).scaled((-1) ** k) * minor(others) for k, j, others in rest])

    return Theorem(ZERO, functions.det(A) - minor(tuple(range(size))))


def summed(_: Setting, theorem: Theorem, e: Poly) -> Theorem:
    require(theorem.kind != INVERTIBLE, "a sum of invertible matrices may be singular")
    require(numbered_letter(e) not in letters(*(A for _, A in theorem.cases)), "it is supposed of the index")
    return derived(theorem.kind, summation(e, theorem.poly), [theorem])


def distribute(setting: Setting, e: Poly, L: Poly, A: Poly, R: Poly, traced: int) -> Theorem:
    """L (the sum of A) R is the sum of L A R, and so are their traces."""
    require(numbered_letter(e) not in letters(L, R), "a factor holds the index")
    linear = setting.algebra.trace if traced else lambda poly: poly
    return Theorem(ZERO, linear(L * summation(e, A) * R) - summation(e, linear(L * A * R)))


def interchange(_: Setting, e: Poly, f: Poly, A: Poly) -> Theorem:
    return Theorem(ZERO, summation(e, summation(f, A)) - summation(f, summation(e, A)))


def single_term(_: Setting, e: Poly, unit: Poly, A: Poly) -> Theorem:
    """The sum of (e'u) A is A at u."""
    require(is_unit(unit) and unit.conforms(e), "an index is a column of the identity of its size")
    require((letter := numbered_letter(e)) not in letters(unit), "the place holds the index")
    return Theorem(ZERO, summation(e, e.T * unit * A) - indices.replaced(A, {letter: unit}))


def _require_shown(
    needs: Iterable[quantifiers.Said], theorems: Sequence[Theorem], what: str = "a part of it"
) -> None:
    shown = {theorem.judgement for theorem in theorems}
    require(all(need in shown or evident(Judgement(*need)) for need in needs), f"{what} is not shown")


def generalise(_: Setting, statement: Poly, numbers: Sequence[int], theorems: Sequence[Theorem]) -> Theorem:
    """What follows at generic letters, of which nothing is supposed but the ifs, follows at all values."""
    pairs = zip(quantifiers.bound_letters(statement, "all"), numbers, strict=True)
    free = [indices.renumbered(letter, number) for letter, number in pairs]
    ifs, thens = quantifiers.said_at(statement, "all", free)
    _require_shown(thens, theorems)
    left = derived(ZERO, statement, theorems).cases.difference(ifs)
    require(len(set(free)) == len(free), "two bound letters are given one generic letter")
    require(letters(*free).isdisjoint(letters(statement)), "the statement holds the generic letter")
    require(letters(*free).isdisjoint(letters(*(A for _, A in left))), "more is supposed of the letter")
    return Theorem(ZERO, statement, left)


def at_values(_: Setting, every: Theorem, values: list[Poly], premises: list[Theorem], place: int) -> Theorem:
    require(every.kind == ZERO, "the `for all` is not known to hold")
    ifs, thens = quantifiers.said_at(every.poly, "all", values)
    _require_shown(ifs, premises)
    return derived(*thens[place], [every, *premises])


def exhibit(_: Setting, statement: Poly, values: Sequence[Poly], theorems: Sequence[Theorem]) -> Theorem:
    _require_shown(quantifiers.said_at(statement, "some", values)[1], theorems)
    return derived(ZERO, statement, theorems)


def at_witness(_: Setting, some: Theorem, place: int) -> Theorem:
    require(some.kind == ZERO, "the `for some` is not known to hold")
    count = len(quantifiers.bound_letters(some.poly, "some"))
    values = [quantifiers.witness(some.poly, k) for k in range(count)]
    return derived(*quantifiers.said_at(some.poly, "some", values)[1][place], [some])


def generalised_inverse(_: Setting, text: str, A: Poly) -> Theorem:
    return Theorem(ZERO, A * quantifiers.ginv(text, A) * A - A)


def numerator(setting: Setting, place: int, premises: Sequence[Theorem], conclusion: int) -> Theorem:
    """A t or F hypothesis settles its numerator, once its denominator is shown to be as it should."""
    parts, judgements = parts_of(setting.hypotheses[place]), setting.translator.judgements
    if parts is None or not parts.is_reversible:
        raise Rejected("this hypothesis does not settle a numerator")
    shown = {premise.judgement for premise in premises if not premise.cases}
    needs = chain.from_iterable(map(judgements, parts.denominator))
    require(all(need in shown or evident(need) for need in needs), "the denominator is not shown")
    return Theorem(*judgements(parts.numerator)[conclusion])


@lru_cache(maxsize=1024)
def _facts_of(lemma: Claim, link: int) -> tuple[Sequence[Fact], Sequence[Fact]]:
    if lemma.statement is None:
        raise Rejected("the lemma is ill-formed")
    chosen = lemma.statement.links[link]
    return hypotheses(lemma, chosen), chosen.conclusions


def instantiate(
    algebra: Algebra, lemma: Claim, link: int, sizes: Mapping[str, Size], values: Mapping[str, Poly]
) -> tuple[Iterator[Judgement], Iterator[Judgement]]:
    """The hypotheses and the conclusions of one link of a true claim, at these sizes and values.

    A size that is not given is 1, a value 0, and an index the first. A fact is translated when read.
    """
    algebra.spend(10 + len(lemma.sizes) + len(lemma.dimensions) + 2 * len(lemma.scope.variables))
    chosen: dict[str, Poly] = {}
    translator = Translator(
        algebra, lemma.scope, chosen.__getitem__, {n: sizes.get(n, ONE) for n in lemma.sizes}
    )
    for size in (*sizes.values(), *(translator.size(d) for d in lemma.dimensions if not d.surely_positive)):
        algebra.dimension(size)
    for variable in lemma.scope.variables:
        default = algebra.zero(*map(translator.size, variable.shape))
        if variable.index_of:
            size = translator.size(variable.index_of)
            default = algebra.word(algebra.injection(Size(()), ONE, size), size)
        value = chosen[variable.name] = values.get(variable.name, default)
        require(value.conforms(default), "a value does not have its variable's shape")
        require(not variable.index_of or is_unit(value), "an index is a column of the identity")
    needs, gives = (
        chain.from_iterable(map(translator.judgements, facts)) for facts in _facts_of(lemma, link)
    )
    return needs, gives


def instance(
    setting: Setting,
    lemma: Claim,
    link: int,
    sizes: Mapping[str, Size],
    values: Mapping[str, Poly],
    premises: Sequence[Theorem],
    conclusion: int,
) -> Theorem:
    """One conclusion of a law, a trusted theorem or a proved lemma, where its hypotheses are theorems."""
    needs, gives = instantiate(setting.algebra, lemma, link, sizes, values)
    _require_shown(needed := list(needs), premises, "a hypothesis of the lemma")
    if lemma.scope.has_indices:
        held = generic_numbers(*(values[v.name] for v in lemma.scope.variables if v.name in values))
        every = generic_numbers(*(need.poly for need in needed)) - held
        supposed = generic_numbers(*(poly for premise in premises for _, poly in premise.cases))
        require(every.isdisjoint(supposed), "a hypothesis of the lemma is not shown at every index")
    return derived(*list(gives)[conclusion], premises)


# Each rule with the types of its arguments; a list is of any length, and a dict is keyed by names.
RULES: dict[str, tuple[Callable[..., Theorem], tuple[object, ...]]] = {
    "given": (given, (str, Poly)),
    "combine": (combine, ([(fmpq, Poly, Theorem, Poly)],)),
    "substitute": (substitute, (str, [Poly | Size], int, Theorem)),
    "unfold": (unfold, (Poly,)),
    "add": (add, ([Theorem],)),
    "scale": (scale, (Theorem, Theorem)),
    "sandwich": (sandwich, (Theorem, Poly)),
    "trace": (trace, (Theorem,)),
    "suppose": (suppose, (str, Poly)),
    "cases": (cases, (Poly, int, Theorem, Theorem)),
    "dimension": (dimension, (Size,)),
    "whole": (whole, (Theorem, Theorem)),
    "partition": (partition, ([Size],)),
    "eigenvector": (eigenvector, (Poly, int)),
    "spectral_theorem": (spectral_theorem, (Poly, int)),
    "eigenvalue_order_theorem": (eigenvalue_order_theorem, (Poly, Poly, int)),
    "laplace": (laplace, (Poly,)),
    "summed": (summed, (Theorem, Poly)),
    "distribute": (distribute, (Poly, Poly, Poly, Poly, int)),
    "interchange": (interchange, (Poly, Poly, Poly)),
    "single_term": (single_term, (Poly, Poly, Poly)),
    "generalise": (generalise, (Poly, [int], [Theorem])),
    "at_values": (at_values, (Theorem, [Poly], [Theorem], int)),
    "exhibit": (exhibit, (Poly, [Poly], [Theorem])),
    "at_witness": (at_witness, (Theorem, int)),
    "generalised_inverse": (generalised_inverse, (str, Poly)),
    "mellin_cancellation_theorem": (numerator, (int, [Theorem], int)),
    "instance": (instance, (Claim, int, {str: Size}, {str: Poly}, [Theorem], int)),
}
