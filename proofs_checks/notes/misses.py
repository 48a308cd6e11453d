"""Near misses: the small edits that make a false link true, by kind of slip."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.readings import Trial
from proofs_checks.notes.remembering import unless_fruitless
from proofs_checks.notes.rules import Rule
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Edit, Walk, vocabulary
from proofs_checks.repairs.slips import Change, Parts, Slips, Vocabulary
from theory.language import Relation, Term, builders, show, subterms
from theory.language.operators import MOMENTS
from theory.notes.building import Built
from theory.notes.symbols import Notation
from theory.notes.trees import names_in, occurrences

_EDITS_OF_A_KIND = 150
_MOST_NAMES = 12
_MOST_SCALARS, _MOST_MATRICES = 5, 6  # that may have been left out
_SHORTEST_ALGEBRA = 5  # symbols and operators
_CANCELLING = 3  # symbols that may vanish in one step
OF_THE_PEN = (rules.SIGN, rules.MARK)  # which nobody changes in a long formula on purpose
_COST = 1.0  # within a kind, edits are tried as they come


def _lost_signs(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) == 1 and parts[0].op != "neg" and parts != [builders.ZERO_TERM]:
        yield _COST, [builders.applied("neg", parts[0])]


def _numbers(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op == "number" and term.value:
        near = (term.value + 1, term.value - 1, 2 * term.value, term.value / 2)
        yield from ((_COST, builders.number(value)) for value in near if 0 < value == int(value))


def _exponents(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op == "power":
        near = (term.value + 1, term.value - 1, 2 * term.value)
        yield from ((_COST, builders.raised(term.args[0], count)) for count in near if count > 1)
    elif term.op not in ("number", "identity", "zeros", "sqrt") and words.is_scalar(term):
        yield _COST + 1, builders.applied("sqrt", term)


def _stray_terms(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) > 1:
        yield from ((_COST, parts[:i] + parts[i + 1 :]) for i in range(len(parts)))


class SlipKind(NamedTuple):
    """A slip that `may_be_fact` is also what using a fact looks like: a symmetry, a factor that is 1."""

    rule: Rule
    slips: Slips
    may_be_fact: bool


KINDS = (
    SlipKind(rules.SIGN, Slips(in_sum=(slips.signs, _lost_signs)), False),
    SlipKind(rules.MARK, Slips((slips.transposes,), (slips.lost_transposes,)), True),
    SlipKind(rules.MARK, Slips((slips.inverses,), (slips.lost_inverses,)), False),
    SlipKind(rules.EXPONENT, Slips((slips.squares, _exponents)), False),
    SlipKind(rules.NUMBER, Slips((_numbers,), (slips.lost_scalars, slips.lost_divisors)), False),
    SlipKind(rules.DIVISOR, Slips((slips.divisors,)), True),
    SlipKind(rules.ORDER, Slips(in_product=(slips.orders, slips.moves)), True),
    SlipKind(rules.NAME, Slips((slips.names,)), True),
    SlipKind(rules.SCALAR, Slips(in_product=(slips.lost_scalars, slips.lost_divisors)), True),
    SlipKind(rules.FACTOR, Slips(in_product=(slips.stray_factors, slips.lost_matrices)), True),
    SlipKind(rules.TERM, Slips(in_sum=(_stray_terms,)), True),
)


def _are_alike(notation: Notation, built: Built, old: str, new: str) -> bool:
    """Whether they have one letter, accent or subscript. A vector is not like the list of its entries."""
    one, other = (notation.symbol(built.members.get(name, name)) for name in (old, new))
    is_marked = one.accents or one.subscript.isdigit()
    if is_marked and (one.accents, one.subscript) == (other.accents, other.subscript):
        return True
    return one.letter.lower() == other.letter.lower() and (old in built.members) == (new in built.members)


def _vocabulary(notation: Notation, built: Built, relation: Relation) -> Vocabulary:
    """An edit writes only what the link or its definitions do."""
    assert built.claim.raw is not None
    words = vocabulary(built.claim, built.claim.raw)
    ranges = {
        variable.name: variable.index_of for variable in built.claim.scope.variables if variable.index_of
    }
    terms = [*relation.terms, *(meaning.body for meaning in built.meanings.values() if meaning.body)]
    plain = [name for name in names_in(*terms)[:_MOST_NAMES] if not notation.symbol(name).arguments]
    sorts = {name: (name in ranges, words.shapes.get(builders.named(name))) for name in plain}
    alike = {
        builders.named(old): [
            (_COST, builders.named(new))
            for new in plain
            if new != old and sorts[new] == sorts[old]
            if old in ranges or _are_alike(notation, built, old, new)
        ]
        for old in plain
    }
    subject = names_in(relation.left) if relation.left.op in ("name", *MOMENTS) else []
    barred = {*ranges, *(name for name in subject if name in built.meanings and built.meanings[name].body)}
    bases = ((term, term.args[0] if term.op == "power" else term) for term in subterms(terms))
    scalars = [
        x for x, base in bases if base.op == "name" and base.value not in barred and words.is_scalar(base)
    ]
    parts = (term for term in subterms(relation.terms) if term.op in ("inverse", "transpose", "name"))
    matrices = [(_COST, term) for term in parts if not words.is_scalar(term)][:_MOST_MATRICES]
    sizes = list(dict.fromkeys(ranges.values()))
    return replace(words, alike=alike, scalars=scalars[:_MOST_SCALARS], matrices=matrices, sizes=sizes)


def _likeness(term: Term) -> str:
    """The same for terms that differ only in the order of their terms and factors' brackets."""
    if term.op == "transpose" and term.args[0].op == "transpose":
        return _likeness(term.args[0].args[0])
    if term.op == "add":
        return "+".join(sorted(map(_likeness, builders.summands(builders.total(term.args)))))
    if term.op == "mul":
        return " ".join(
            f"({_likeness(factor)})" for factor in builders.factors(term) if factor != builders.ONE_TERM
        )
    return f"{term.op}{term.value}({','.join(map(_likeness, term.args))})" if term.args else show(term)


def says_nothing(relation: Relation) -> bool:
    """An edit that only makes the two sides the same explains nothing: it would mend any `A B = B A`."""
    return _likeness(relation.left).strip("()") == _likeness(relation.right).strip("()")


def is_algebra(relation: Relation) -> bool:
    """Whether both sides write the same symbols, so that nobody would pose it or define by it."""
    is_long = max(side.nodes for side in relation.terms) >= _SHORTEST_ALGEBRA
    return is_long and set(names_in(relation.left)) == set(names_in(relation.right))


def is_given(relation: Relation, trial: Trial) -> bool:
    """Whether it is one of the earlier equations that a reading uses."""
    sides = set(map(builders.flattened, relation.terms))
    return any(sides == set(map(builders.flattened, given.fact.terms)) for given in trial.givens)


def _cancellations(relation: Relation) -> int:
    """How many of its parts are like `x - x`, `x / x` or `x''`, which nobody means to write."""
    count = 0
    for term in subterms(relation.terms):
        if term.op == "add":
            count += sum(part.op == "neg" and part.args[0] in term.args for part in term.args)
        elif term.op == "div":
            count += not set(builders.factors(term.args[0])).isdisjoint(builders.factors(term.args[1]))
        elif term.op in ("transpose", "inverse"):
            count += term.args[0].op == term.op
    return count


class Miss(NamedTuple):
    kind: SlipKind
    old: Relation
    new: Relation

    @property
    def is_on_left(self) -> bool:
        return self.new.left != self.old.left

    @property
    def names(self) -> set[str]:
        """Those in the smallest part that it changes."""
        old, new = (relation.left if self.is_on_left else relation.right for relation in (self.old, self.new))
        before, after = (Counter(subterms([builders.flattened(side)])) for side in (old, new))
        changed = sorted([*(before - after), *(after - before)], key=lambda term: term.nodes)
        return set(names_in(*changed[:1]))


class Misses:
    """Those of one reading in which a link is false."""

    def __init__(self, notation: Notation, trial: Trial) -> None:
        assert trial.built is not None and trial.built.claim.raw is not None
        relation = trial.built.claim.raw.facts[-1]
        assert isinstance(relation, Relation)
        self.relation, self.probe = relation, trial.samples[0]
        self.notation, self.built = notation, trial.built
        self.tried: set[Relation] = set()
        self.found: list[Relation] = []

    @cached_property
    def words(self) -> Vocabulary:
        return _vocabulary(self.notation, self.built, self.relation)

    def free(self, side: Term) -> set[str]:
        """The symbols that a side rests on, other than sizes."""
        found, waiting = set[str](), names_in(side)
        while waiting:
            if (name := waiting.pop()) not in found and (meaning := self.built.meanings.get(name)):
                found.add(name)
                waiting += names_in(*meaning.terms)
        variables = self.built.claim.scope.variables
        return found.intersection(v.name for v in variables if not v.index_of and not v.random)

    def kinds(self) -> Sequence[SlipKind]:
        """Those that may mend it. No edit does if each side has symbols of its own, but one for the other."""
        left, right = map(self.free, self.relation.terms)
        lost, new = len(left - right), len(right - left)
        if self.built.claim.scope.assumptions or not (left and right):
            return KINDS
        if lost and new:
            return [kind for kind in KINDS if kind.rule is rules.NAME and lost == new == 1]
        return KINDS if max(lost, 2 * new) <= _CANCELLING else [x for x in KINDS if x.rule in OF_THE_PEN]

    def cancels(self, miss: Miss) -> bool:
        """Whether it puts a factor in only to be rid of a symbol that the other side lacks."""
        left, right = map(self.free, miss.new.terms)
        grows = sum(side.nodes for side in miss.new.terms) > sum(side.nodes for side in miss.old.terms)
        is_lone = not (left ^ right).isdisjoint(miss.names)
        return grows and is_lone and miss.kind.rule in (rules.SCALAR, rules.FACTOR)

    def repeated(self, walk: Walk) -> Iterator[Edit[Relation]]:
        """One slip that is made wherever a part stands in the right side."""
        left, right = self.relation.terms
        for part in subterms([right]):
            if part.op in ("name", "power", "inverse", "transpose") and occurrences(part, right) > 1:
                for cost, new in walk.changes(part):
                    yield cost, partial(Relation, "=", left, builders.rebuilt(right, {part: new}.get))

    def of_kind(self, kind: SlipKind, on_left: bool) -> Iterator[Miss]:
        """Those of the right side first."""
        words = self.words
        if kind.rule is rules.NUMBER:  # no fact makes a count 1
            words = replace(words, scalars=list(map(builders.size_term, words.sizes)))
        return unless_fruitless(
            partial(self.question, kind, words, on_left), self.search(kind, words, on_left)
        )

    def question(self, kind: SlipKind, words: Vocabulary, on_left: bool) -> str:
        """All that a search depends on. Only these words come from the notes, and not from the claim."""
        alike = [(old.value, [new.value for _, new in news]) for old, news in words.alike.items()]
        terms = [*words.scalars, *(matrix for _, matrix in words.matrices)]
        said = alike, list(map(show, terms)), list(map(show, self.found))
        return f"misses {self.probe.key} {KINDS.index(kind)} {on_left} {said}"

    def search(self, kind: SlipKind, words: Vocabulary, on_left: bool) -> Iterator[Miss]:
        walk, (left, right) = Walk(kind.slips, words), self.relation.terms
        sides = [walk.of_side(right, lambda new: Relation("=", left, new), [left])]
        if on_left:
            sides.append(walk.of_side(left, lambda new: Relation("=", new, right), [right]))
        if kind.rule in (rules.MARK, rules.EXPONENT):
            sides.append(self.repeated(walk))
        for edits in sides:
            for _, build in islice(edits, _EDITS_OF_A_KIND):
                if (new := build()) not in self.tried:
                    self.tried.add(new)
                    if self.probe.satisfies(new) and _cancellations(new) <= _cancellations(self.relation):
                        self.found.append(new)
                        yield Miss(kind, self.relation, new)
