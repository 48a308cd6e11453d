"""The raw statements that are a slip or two away from a given one. Each is built only when it is wanted."""

from __future__ import annotations  # or those of inner functions are worked out at every call

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple, TypeVar

from proofs_checks.repairs.slips import (
    COMMONEST,
    CONFUSED,
    EVERY_SLIP,
    Change,
    Parts,
    Slips,
    Vocabulary,
    sizes,
)
from proofs_checks.repairs.variants import facts_of, is_order
from theory.language import (
    ONE,
    SCALAR,
    Claim,
    Distribution,
    Fact,
    Property,
    Quantified,
    Relation,
    Shape,
    Size,
    Span,
    Statement,
    Term,
    subterms,
    terms_of,
)
from theory.language.builders import (
    ONE_TERM,
    ZERO_TERM,
    applied,
    factors,
    gap,
    is_zero,
    named,
    number,
    product,
    raised,
    rebuilt,
    size_term,
    summands,
    toggled,
    total,
    untyped,
)
from theory.language.operators import DERIVATIVES
from theory.language.printing import steps

Whole = TypeVar("Whole")
Put = Callable[[Term], Whole]  # the whole, with another term at one place
MOST_NAMES, MOST_SIZES = 24, 4
OF_SUBJECT = 0.04  # the first side is what a claim is about, so the slip is more likely elsewhere
OF_DIFFERENTIATED = 0.5  # the slip is more likely in the value of a derivative than in what is asked
REPEATED, REPEATED_ON_EVERY_SIDE = 0.3, 1.3  # the further cost of making one slip at several places
OF_WHOLE_SIGN, OF_VANISHING, OF_COUNTS = 1.1, 1.6, 1.5
OF_ORDER, OF_QUANTIFIER = 1.2, 2.3
PAIRED, OF_PAIR = 1.2, 3.0  # the dearest slip that is looked for twice over, and the cost of both

_RELATIONS = {
    "<=": ((0.9, ">="),),
    ">=": ((0.9, "<="),),
    "<": ((0.9, ">"), (1.4, "<="), (2.4, ">=")),
    ">": ((0.9, "<"), (1.4, ">="), (2.4, "<=")),
    "=": ((2.6, "<="), (2.6, ">=")),
    "!=": ((1.4, "="),),
}
_PROPERTIES = {
    "positive definite": "positive semidefinite",
    "positive": "nonnegative",
    "projector": "idempotent",
    "symmetric": "skew",
    "skew": "symmetric",
    "full column rank": "full row rank",
    "full row rank": "full column rank",
    "invertible": "positive semidefinite",
}
_SUBADDITIVE = ("rank", "norm", "lmax", "lmin", "abs")  # of which a course gives bounds, and few values
OF_BOUND_FOR_EQUATION = 1.95
_MARKS = ("transpose", "inverse", "power", "sqrt", "pinv")

Edit = tuple[float, Callable[[], Whole]]


def _likeness(old: str, new: str) -> float:
    """The cost of writing one name for another: least for a wrong index, hat or case."""
    if old[0].lower() == new[0].lower():
        return 1.05
    return 1.45 if old[1:] == new[1:] else 1.55


def _ones(shape: Shape) -> int:
    """2 for a scalar, 1 for a vector. Nobody writes a matrix for either."""
    return shape.count(ONE)


def _is_gram(term: Term) -> bool:
    """Whether it is X'X for a matrix variable."""
    if term.op != "mul" or term.shape.is_scalar:
        return False
    left, right = term.args
    return right.op == "var" and left.op == "transpose" and left.args[0] == right


def vocabulary(claim: Claim, raw: Statement) -> Vocabulary:
    """The names that the statement writes, and then the latest of its scope."""
    scope = claim.scope
    typed = [
        *(x.term for x in scope.variables),
        *(x for x in claim.terms if x.op not in ("identity", "zeros")),
    ]
    shapes = {untyped(term): term.shape for term in typed if untyped(term) != ZERO_TERM}
    shapes[ONE_TERM] = shapes[number(2)] = SCALAR
    shapes |= {named(size): SCALAR for size in scope.sizes}
    shapes |= {named(x.name): x.body.shape for x in scope.definitions if x.body}
    for term, (rows, cols) in list(shapes.items()):
        shapes.setdefault(toggled("transpose", term), Shape(cols, rows))
        shapes.setdefault(toggled("inverse", term), Shape(cols, rows))
    written = [term.value for term in subterms(terms_of(raw.facts)) if term.op == "name"]
    declared = [*scope.sizes, *(x.name for x in scope.variables), *(x.name for x in scope.definitions)]
    names = [named(x) for x in dict.fromkeys([*written, *declared[::-1]]) if x in declared][:MOST_NAMES]

    def cost(old: Term, new: Term) -> float:
        odd = (new.value in scope.sizes) != (old.value in scope.sizes)
        if claim.statement and old in shapes and _ones(shapes.get(new, shapes[old])) > _ones(shapes[old]):
            return _likeness(old.value, new.value) + 1.2
        if odd or (claim.statement and old in shapes and shapes.get(new) != shapes[old]):
            return _likeness(old.value, new.value) + 0.4
        return _likeness(old.value, new.value)

    alike = {old: [(cost(old, new), new) for new in names if new != old] for old in map(named, written)}
    scalars = [name for name in names if name in shapes and shapes[name].is_scalar]
    matrices: list[Change] = []
    for name in (name for name in names if name not in scalars):
        least = 1.7 if name.value in written else 1.75
        matrices += [(least, name), (least + 0.05, applied("transpose", name))]
        if name not in shapes or shapes[name].is_square:
            matrices.append((least + 0.05, applied("inverse", name)))
    for gram in (untyped(x) for x in claim.terms if _is_gram(x)):
        matrices += [(1.78, gram), (1.82, applied("inverse", gram))]
        shapes[applied("inverse", gram)] = shapes[gram]
    scalars += [raised(name, 2) for name in scalars if name.value not in scope.sizes]
    shapes |= dict.fromkeys(scalars, SCALAR)
    counts = _sizes(claim)
    amounts = _amounts(claim, counts)
    shapes |= dict.fromkeys(amounts, SCALAR)
    return Vocabulary(alike, names, scalars, matrices, shapes, claim.statement is None, counts, amounts)


def _sizes(claim: Claim) -> list[Size]:
    """The claim's own, and its degrees of freedom: a matrix's rows less its columns, or less 1."""
    own = [*map(Size.of, claim.sizes), *(size for size in claim.dimensions if size.names)]
    shapes = dict.fromkeys(term.shape for term in claim.terms if term.op in ("var", "ref"))
    spare = [rows - cols for rows, cols in shapes if rows.names and rows.names.isdisjoint(cols.names)]
    spare += [term.shape.rows - ONE for term in claim.terms if term.op == "ones" and term.shape.rows.names]
    return list(dict.fromkeys([*own[:MOST_SIZES], *spare]))[: 3 * MOST_SIZES]


def _amounts(claim: Claim, counts: Sequence[Size]) -> list[Term]:
    """The longer scalars that the claim writes, the sizes that are sums, and the squared lengths."""
    written = [x for x in claim.terms if x.shape.is_scalar and x.op in ("add", "det", "tr", "rank")]
    columns = [
        untyped(x) for x in claim.terms if x.op == "var" and x.shape.cols is ONE and not x.shape.is_scalar
    ]
    found = [*map(untyped, written), *(size_term(size) for size in counts if len(size.terms) > 1)]
    for fact in facts_of(claim):
        if isinstance(fact, Relation) and fact.op == "!=" and fact.left.shape.is_scalar:
            found.append(
                untyped(fact.left if is_zero(fact.right) else gap(fact.with_terms(fact.terms[::-1])))
            )
    found += [product([applied("transpose", column), column]) for column in columns]
    return list(dict.fromkeys(found))[:MOST_NAMES]


class Walk(NamedTuple):
    """Some kinds of slip, undone at each place of a term that meets the span `within`."""

    slips: Slips
    words: Vocabulary
    within: Span | None = None

    def of_side(self, side: Term, put: Put[Whole], others: Sequence[Term] = ()) -> Iterator[Edit[Whole]]:
        """`others` are the sides that this one is compared with."""
        if side.op == "add":
            yield from ((cost + REPEATED, partial(put, new)) for cost, new in self.changes(side))
        yield from self._of_sum(side, put, others)

    def of_relation(self, relation: Relation) -> Iterator[Relation]:
        """Each edit of a side, likeliest first, and among equals on the right first."""
        op, left, right = relation.op, relation.left, relation.right
        edits = chain(
            self.of_side(right, lambda new: Relation(op, left, new)),
            self.of_side(left, lambda new: Relation(op, new, right)),
        )
        return (build() for _, build in sorted(edits, key=lambda edit: edit[0]))

    def changes(self, factor: Term) -> Iterator[Change]:
        for slip in self.slips.in_factor:
            for cost, new in slip(factor, self.words):
                yield cost + OF_DIFFERENTIATED if factor.op in DERIVATIVES else cost, new

    def _meets(self, term: Term) -> bool:
        span, within = term.span, self.within
        return not (span and within) or (span.start < within.end and within.start < span.end)

    def _of_sum(self, term: Term, put: Put[Whole], others: Sequence[Term] = ()) -> Iterator[Edit[Whole]]:
        parts = summands(term)

        def put_sum(new: list[Term]) -> Whole:
            return put(total(new))

        def put_body(i: int, new: Term) -> Whole:
            return put_sum(_with(parts, i, applied("neg", new) if parts[i].op == "neg" else new))

        for slip in self.slips.in_sum:
            yield from ((cost, partial(put_sum, new)) for cost, new in slip(parts, self.words))
        for i, part in enumerate(parts):
            if self._meets(part):
                body = part.args[0] if part.op == "neg" else part
                wanted = self.words.shape_among([*others, *parts[:i], *parts[i + 1 :]])
                yield from self._of_product(body, partial(put_body, i), wanted)

    def _of_product(self, term: Term, put: Put[Whole], wanted: Shape | None) -> Iterator[Edit[Whole]]:
        parts = factors(term)

        def put_product(new: list[Term]) -> Whole:
            return put(product(factor for factor in new if factor != ONE_TERM))

        def put_factor(i: int, new: Term) -> Whole:
            return put_product(_with(parts, i, new))

        def conforming(changes: Iterable[Parts]) -> Iterator[Edit[Whole]]:
            return (
                (cost, partial(put_product, new)) for cost, new in changes if self.words.conforms(new, wanted)
            )

        for i, part in enumerate(parts):
            if self._meets(part):
                yield from conforming((cost, _with(parts, i, new)) for cost, new in self.changes(part))
                if part.op == "transpose" and part.args[0].op == "name":
                    # Other factors and terms are put in beside it, which comes to the same.
                    inner = self.changes(part.args[0])
                    yield from conforming(
                        (cost, _with(parts, i, _around(part, 0, new))) for cost, new in inner
                    )
                else:
                    yield from self._inside(part, partial(put_factor, i))
        for slip in self.slips.in_product:
            yield from conforming(slip(parts, self.words))

    def _inside(self, factor: Term, put: Put[Whole]) -> Iterator[Edit[Whole]]:
        def put_argument(i: int, new: Term) -> Whole:
            return put(_around(factor, i, new))

        if factor.op in ("add", "neg"):
            yield from self._of_sum(factor, put)
        elif factor.op in DERIVATIVES:
            edits = self._of_sum(factor.args[0], partial(put_argument, 0))
            yield from ((cost + OF_DIFFERENTIATED, build) for cost, build in edits)
            yield from self._of_sum(factor.args[1], partial(put_argument, 1))
        else:
            for i, arg in enumerate(factor.args):
                yield from self._of_sum(arg, partial(put_argument, i))


def _with(parts: Sequence[Term], i: int, new: Term) -> list[Term]:
    return [*parts[:i], new, *parts[i + 1 :]]


def _around(term: Term, i: int, new: Term) -> Term:
    """The term with a new argument, unless that writes one mark twice on a name, a mark on I, or (2 A)^-1."""
    is_multiple = term.op == "inverse" and factors(new)[0].op == "number"
    if term.op in _MARKS and term.args[i].op == "name" and (new.op in (term.op, "identity") or is_multiple):
        return term
    return Term(term.op, tuple(_with(term.args, i, new)), term.value, span=term.span)


def _occurrences(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _occurrences(arg)


def _confused(term: Term, op: str) -> Term:
    args = tuple(_confused(arg, op) for arg in term.args)
    return Term(CONFUSED[op] if term.op == op else term.op, args, term.value)


def _binding(fact: Fact) -> list[bool]:
    """For each of its terms, whether it only names what a quantifier binds."""
    if not isinstance(fact, Quantified):
        return [False for _ in fact.terms]
    return [*(True for _ in fact.bound), *(mark for inner in fact.body.facts for mark in _binding(inner))]


class Editor:
    """The edits of a whole statement. The middle of a chain is one side, which two facts share."""

    def __init__(self, statement: Statement, words: Vocabulary) -> None:
        self.statement, self.words = statement, words
        self.sides: list[Term] = []
        self.places: list[range] = []  # of each fact's sides
        for _, fact, continues in steps(statement):
            self.sides += fact.terms[1:] if continues else fact.terms
            self.places.append(range(len(self.sides) - len(fact.terms), len(self.sides)))
        marks = (
            zip(place, _binding(fact), strict=True)
            for fact, place in zip(statement.facts, self.places, strict=True)
        )
        self.bound = {i for pairs in marks for i, is_bound in pairs if is_bound}  # these are no sides

    def _with_fact(self, place: int, new: Fact) -> Statement:
        facts = self.statement.facts
        changed = iter([*facts[:place], new, *facts[place + 1 :]])
        return self.statement.with_facts(lambda _: next(changed))

    def _with_sides(self, sides: Sequence[Term]) -> Statement:
        places = iter(self.places)
        return self.statement.with_facts(lambda fact: fact.with_terms([sides[i] for i in next(places)]))

    def _with_side(self, sides: Sequence[Term], i: int, new: Term) -> Statement:
        return self._with_sides(_with(sides, i, new))

    def _replaced(self, places: Container[int], table: dict[Term, Term]) -> Statement:
        def change(term: Term) -> Term | None:
            if term not in table and term.op in ("transpose", "inverse") and term.args[0] in table:
                return toggled(term.op, table[term.args[0]])
            return table.get(term)

        return self._with_sides([rebuilt(x, change) if i in places else x for i, x in enumerate(self.sides)])

    def _makes_scalar(self, old: Term, new: Term) -> bool:
        """Much that is false of a matrix is true with a scalar in all its places."""
        return old in self.words.shapes and not self.words.is_scalar(old) and self.words.is_scalar(new)

    def _repeated(self, i: int, walk: Walk) -> Iterator[Edit[Statement]]:
        """One slip made wherever a part occurs in a side, and two names that have changed places."""
        side, shapes = self.sides[i], self.words.shapes
        parts = [part for part in subterms([side]) if part.op not in ("mul", "add", "neg", "div")]
        counts = Counter(_occurrences(side))
        for part in (part for part in parts if counts[part] > 1):
            for cost, new in walk.changes(part):
                if not self._makes_scalar(part, new):
                    yield cost + REPEATED, partial(self._replaced, [i], {part: new})
        for op in dict.fromkeys(part.op for part in parts if part.op in CONFUSED):
            yield 1.3 + REPEATED, partial(self._with_side, self.sides, i, _confused(side, op))
        for a, b in combinations([part for part in parts if part.op == "name"][:MOST_NAMES], 2):
            if shapes.get(a) == shapes.get(b) or self.words.misshapen:
                yield 1.5, partial(self._replaced, [i], {a: b, b: a})

    def of_side(self, i: int) -> list[Edit[Statement]]:
        if i in self.bound:
            return []
        walk, put = Walk(EVERY_SLIP, self.words), partial(self._with_side, self.sides, i)
        side = self.sides[i]
        compared = (
            x for x, fact in zip(self.places, self.statement.facts, strict=True) if isinstance(fact, Relation)
        )
        others = [self.sides[j] for place in compared if i in place for j in place if j != i]
        edits = [*self._repeated(i, walk), *walk.of_side(side, put, others)]
        if side.op not in ("add", "neg") and side != ZERO_TERM:
            edits.append((OF_WHOLE_SIGN, partial(put, applied("neg", side))))
        return [(cost + OF_SUBJECT, build) for cost, build in edits] if i == 0 else edits

    def _of_names(self) -> Iterator[Edit[Statement]]:
        """A name, or a count such as n - p, that is wrong on several sides."""
        written = [set(subterms([side])) for side in self.sides]
        counts = (size_term(size) for size in self.words.sizes if len(size.terms) > 1)
        for old, changes in (*self.words.alike.items(), *((x, sizes(x, self.words)) for x in counts)):
            places = [i for i, parts in enumerate(written) if old in parts]
            if len(places) > 1 and self.bound.isdisjoint(places):
                further = REPEATED_ON_EVERY_SIDE if old.op == "name" else 0
                for cost, new in changes:
                    if not self._makes_scalar(old, new):
                        yield cost + further, partial(self._replaced, places, {old: new})

    def _of_counts(self) -> Iterator[Edit[Statement]]:
        """Several samples, none of which has lost its degree of freedom."""
        sizes, written = self.words.sizes, set(subterms(self.sides))
        less = {
            size_term(x): size_term(x - ONE) for x in sizes if x - ONE in sizes and size_term(x) in written
        }
        if len(less) > 1:
            yield OF_COUNTS, partial(self._replaced, range(len(self.sides)), less)

    def _of_fact(self, fact: Fact) -> Iterator[tuple[float, Fact]]:
        match fact:
            case Relation():
                if fact.op == "=" and fact.right != ZERO_TERM:
                    yield OF_VANISHING, replace(fact, right=ZERO_TERM)
                is_bound = fact.op == "=" and fact.left.op in _SUBADDITIVE
                for cost, op in _RELATIONS[fact.op]:
                    yield OF_BOUND_FOR_EQUATION if is_bound else cost, replace(fact, op=op)
                if is_order(fact) and len(self.sides) == len(terms_of(self.statement.facts)):
                    yield 2.9, fact.with_terms(x if x == ZERO_TERM else applied("tr", x) for x in fact.terms)
            case Property() if fact.name in _PROPERTIES:
                is_turned = fact.name.endswith("rank") and "=>" not in self.statement.arrows
                yield 0.9 if is_turned else 2.35, replace(fact, name=_PROPERTIES[fact.name])
            case Distribution(family="F", parameters=(above, below, *rest)):
                yield 0.9, replace(fact, parameters=(below, above, *rest))
                if fact.subject.op == "div":  # sums of squares, written for their means
                    means = map(partial(applied, "div"), fact.subject.args, (above, below))
                    yield 1.5, replace(fact, subject=applied("div", *means))
            case Quantified():
                yield from self._of_quantified(fact)

    def _of_quantified(self, fact: Quantified) -> Iterator[tuple[float, Fact]]:
        """The other quantifier, two in the other order, and what can be done to a fact inside."""
        yield OF_QUANTIFIER, replace(fact, quantifier="some" if fact.quantifier == "all" else "all")
        facts = fact.body.facts
        if (
            len(facts) == 1
            and isinstance(inner := facts[0], Quantified)
            and inner.quantifier != fact.quantifier
        ):
            yield OF_ORDER, replace(inner, body=Statement(((replace(fact, body=inner.body),),)))
        for old in facts:
            for cost, new in self._of_fact(old):
                yield cost, replace(fact, body=fact.body.with_facts(lambda x: new if x is old else x))  # noqa: B023

    def of_whole(self) -> Iterator[Edit[Statement]]:
        """The names, the arrows, the relations and the properties."""
        yield from self._of_names()
        yield from self._of_counts()
        parts, arrows = self.statement.parts, self.statement.arrows
        if len(arrows) == 1 and not all(fact.kind == "nonzero" for fact in parts[0]):
            yield 2.35, partial(Statement, parts[::-1], ("=>",))
        for i, arrow in enumerate(arrows):
            if arrow == "<=>":
                yield 1.9, partial(Statement, parts, (*arrows[:i], "=>", *arrows[i + 1 :]))
        for i, fact in enumerate(self.statement.facts):
            yield from (
                (cost, partial(self._with_fact, i, new)) for cost, new in list(self._of_fact(fact))[::-1]
            )

    def pairs(self) -> Iterator[Edit[Statement]]:
        """One of the commonest slips, made twice."""
        walk = Walk(COMMONEST, self.words)
        for i, side in reversed([pair for pair in enumerate(self.sides) if pair[0] not in self.bound]):
            for cost, build in reversed(list(walk.of_side(side, lambda new: new))):
                if cost <= PAIRED:
                    sides = _with(self.sides, i, build())
                    for j in (j for j in range(i, len(sides)) if j not in self.bound):
                        seconds = walk.of_side(sides[j], partial(self._with_side, sides, j))
                        yield from ((OF_PAIR, second) for other, second in seconds if other == cost)
