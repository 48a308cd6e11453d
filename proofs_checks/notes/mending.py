"""Whether shapes that clash are a slip: they are if moving a transpose or changing a subscript mends them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse, islice
from typing import Any

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.misses import is_algebra, is_given, says_nothing
from proofs_checks.notes.readings import Reader, Trial, stated
from proofs_checks.notes.restating import restatement
from proofs_checks.notes.rules import Rule, points
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk
from proofs_checks.repairs.slips import Change, Slips, Vocabulary
from theory.language import Claim, Problem, Relation, Scope, Term, builders, subterms
from theory.language.builders import named
from theory.language.inference import unknowns
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.grounds import shapes_of
from theory.notes.interpreting import Reading, shape_link
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.learning import is_partition
from theory.notes.macros import Unreadable
from theory.notes.shaping import Conflict, is_solid, names_within
from theory.notes.symbols import Notation
from theory.notes.writing import write

_EDITS_TRIED = 60  # in each round
_SHORTEST_ALONE = 4  # symbols and operators, in a formula without a relation that is looked at
_ROUNDS, _MENDINGS_TRIED = 3, 4
_SCALARS_TRIED = 4  # one at a time
_MANY_CLASHES, _SHARE_OF_CLASHES = 20, 0.2  # in one chapter
_PRIME = re.compile(r"'|\\prime")
_DOT = re.compile(r"\\(?:cdot|times|circ|odot)(?![a-z])|\*")
_SUBSCRIPT = re.compile(r"_\{[^{}]*\}")
_SIZED = ("identity", "zeros")
_MOST_SIBLINGS, _LATEST_NAMES = 6, 200
_OF_SUBSCRIPT = 1.05  # the cost of a wrong one
_OF_SHAPE = Slips((slips.transposes, slips.names), (slips.orders, slips.lost_transposes))
_OF_STRAY = Slips(in_product=(slips.stray_factors,))
_OF_FACTOR = Slips(in_product=(slips.lost_matrices,))


def _gets_further(new: Conflict, old: Conflict) -> bool:
    """An edit that leaves the same clash in the same place has only made the link longer."""
    same = (new.problem.message, new.problem.span) == (old.problem.message, old.problem.span)
    return new.in_link and new.progress > old.progress and not same


def _is_resized(old: Relation, new: Relation) -> bool:
    return list(map(builders.unsized, old.terms)) == list(map(builders.unsized, new.terms))


def _is_same_clash(one: Conflict, other: Conflict) -> bool:
    """Whether they are in one place. A clash elsewhere only shows that the search for shapes went astray."""
    first, second = one.problem.span, other.problem.span
    overlap = not (first and second) or (first.start < second.end and second.start < first.end)
    return overlap and not one.is_misread and one.is_shorthand <= other.is_shorthand


def has_prime(term: Term) -> bool:
    return bool(term.span and _PRIME.search(term.span.text))


def has_doubtful_prime(notation: Notation, terms: Iterable[Term]) -> bool:
    """Whether they have a prime on a symbol, in notes that mostly transpose with another mark."""
    primes = notation.transposes["'"] + notation.transposes["prime"]
    marked = (term for term in subterms(terms) if term.op == "transpose" and term.args[0].op == "name")
    is_primed = any(map(has_prime, marked))
    return is_primed and 2 * primes < notation.transposes.total()


def _are_twins(plain: Term, primed: Term) -> bool:
    """Whether they are like `A x` and `A x'`, or `s + t` and `s' + t'`, whose primes make new symbols."""
    if plain.op == primed.op == "add" and len(plain.args) == len(primed.args):
        return all(map(_are_twins, plain.args, primed.args))
    *before, last = builders.factors(plain)
    is_small = last.op == "name" and last.value[0].islower()
    is_alike = builders.factors(primed) == [*before, builders.applied("transpose", last)]
    return is_small and is_alike and has_prime(primed)


def _has_twins(relation: Relation) -> bool:
    """Whether they are the sides of a difference, or sums that are said to be equal."""
    differences = (term.args for term in subterms(relation.terms) if term.op == "add" and len(term.args) == 2)
    pairs = [(first, second.args[0]) for first, second in differences if second.op == "neg"]
    if relation.left.op == "add":
        pairs += [(relation.left, relation.right), (relation.right, relation.left)]
    return any(_are_twins(*pair) for pair in pairs)


def _is_list(knowledge: Knowledge, term: Term) -> bool:
    """Whether it is a row that is written with commas, and may hold the entries of a column."""
    if term.op != "block" or term.value[0] != 1 or not term.span or "," not in term.span.text:
        return False
    matrices = (name for name in trees.names_in(term) if name[0].isupper() and is_solid(knowledge, name))
    return not any(matrices) or term.span.text.startswith("(")


def is_pinned(knowledge: Knowledge, terms: Iterable[Term]) -> bool:
    """Whether the author has declared all that they rest on."""
    free = (name for name, meaning in knowledge.closure(terms).items() if meaning.body is None)
    entries = [knowledge[name] for name in free if name not in knowledge.notation.sizes]
    return bool(entries) and all(entry.pinned for entry in entries)


def _is_recast(knowledge: Knowledge, name: str) -> bool:
    """Whether this section has given the symbol a value for an example, perhaps of another shape."""
    facts = (given.fact.terms for given in knowledge.givens if not given.lasting)
    return any(terms[0] == named(name) and trees.has_op(terms[-1], "block", "ones") for terms in facts)


def conflict_of(
    knowledge: Knowledge, relation: Relation, reading: Reading, defining: bool, search: bool = True
) -> Conflict | None:
    """Of a link that is `defining`, only the right side has to conform."""
    fact = replace(relation, left=relation.right) if defining else relation
    try:
        shape_link(knowledge, [fact], reading, search)
    except Conflict as conflict:
        return conflict.with_traceback(None)
    except Unreadable as fault:
        return Conflict(Problem("shape", str(fault)), -1, False)
    return None


@dataclass
class Clash:
    """A link whose shapes do not conform in a reading."""

    knowledge: Knowledge
    relation: Relation
    conflict: Conflict
    reading: Reading
    defining: bool = False

    def under(self, instead: dict[str, Meaning], **changes: Any) -> Conflict | None:
        """What is left of it in another reading."""
        reading = Reading({**self.reading.instead, **instead}, **changes)
        return conflict_of(self.knowledge, self.relation, reading, self.defining)

    def edits(self, kinds: Slips, words: Vocabulary) -> Iterator[tuple[Relation, Conflict | None]]:
        """Those at its place, each with the clash that is left."""
        walk = Walk(kinds, words, within=self.conflict.problem.span)
        for new in islice(walk.of_relation(self.relation), _EDITS_TRIED):
            if new.left == self.relation.left or not (self.defining or kinds is _OF_FACTOR):
                yield new, conflict_of(self.knowledge, new, self.reading, self.defining, search=False)

    def siblings(self) -> dict[Term, list[Change]]:
        """For each name, I and 0, the others that differ from it only in their subscripts."""
        knowledge, entries, terms = self.knowledge, self.knowledge.entries, self.relation.terms
        known = [name for name, entry in entries.items() if entry.shape or entry.meanings[-1].terms]
        names = trees.names_in(*terms)
        symbols = {name: knowledge.notation.symbol(name) for name in (*names, *known[-_LATEST_NAMES:])}
        kinds = {name: (replace(s, subscript=""), s.indices & set("ijkt")) for name, s in symbols.items()}
        found = {
            named(name): [named(x) for x in kinds if x != name and kinds[x] == kinds[name]][:_MOST_SIBLINGS]
            for name in names
        }
        near = [name for name in known if entries[name].firm and entries[name].shaped_in == knowledge.section]
        sizes = {size for name in (*knowledge.closure(terms), *near) for size in knowledge[name].shape or ()}
        for old in (term for term in subterms(terms) if term.op in _SIZED and term.value):
            others = sorted(size for size in sizes - {old.value[0]} if size.names and not unknowns(size))
            found[old] = [Term(old.op, value=(size, *old.value[1:])) for size in others]
        return {old: [(_OF_SUBSCRIPT, new) for new in news] for old, news in found.items()}

    def mendings(self) -> list[Relation]:
        """The edits that make it conform. Where none does, one that gets further is edited again."""
        words, furthest = Vocabulary(self.siblings()), self
        for _ in range(_ROUNDS):
            start, edits = furthest, dict(furthest.edits(_OF_SHAPE, words))
            if mended := [new for new, left in edits.items() if left is None]:
                return mended
            for new, left in edits.items():
                if left and _gets_further(left, furthest.conflict):
                    furthest = replace(self, relation=new, conflict=left)
            if furthest is start:
                break
        return []

    def by_a_factor(self, kinds: Slips) -> Iterator[Relation]:
        """The edits that make it conform with one of its own factors more, or one less."""
        names = [x for x in self.knowledge.closure(self.relation.terms) if is_solid(self.knowledge, x)]
        words = Vocabulary(matrices=[(_OF_SUBSCRIPT, named(name)) for name in names[:_MOST_SIBLINGS]])
        return (new for new, left in self.edits(kinds, words) if left is None)

    def weights(self) -> Iterator[Rule]:
        """How far the shapes that clash are beyond doubt."""
        knowledge, sides, span = self.knowledge, self.relation.terms, self.conflict.problem.span
        meanings, clashing = knowledge.closure(sides), names_within([self.relation], span)
        if is_pinned(knowledge, sides):
            yield rules.DECLARED
        elif self.conforms_with_scalars(clashing):
            yield rules.MAY_BE_SCALAR
        other = self.under(dict.fromkeys(meanings, Meaning()), memory="none")
        if other and _is_same_clash(other, self.conflict):
            yield rules.EVERY_SHAPE
        far = {name: Meaning() for name in meanings if knowledge[name].section < knowledge.section}
        if self.under(far, memory="near"):
            yield rules.SHAPES_AT_HAND
        bodies = filter(None, (meanings[name].body for name in clashing))
        if any(is_partition(body) and not _is_list(knowledge, body) for body in bodies):
            yield rules.PARTITIONED
        terms = [*sides, *(term for meaning in meanings.values() for term in meaning.terms)]
        if any(knowledge.notation.symbol(name).letter == "entry" for name in trees.names_in(*sides)):
            yield rules.OPAQUE
        if has_doubtful_prime(knowledge.notation, terms):
            yield rules.PRIME
        typed = _SUBSCRIPT.sub("", span.text if span else "")
        if _DOT.search(typed) or any(_is_list(knowledge, term) for term in subterms(terms)):
            yield rules.LIST

    def conforms_with_scalars(self, clashing: set[str]) -> bool:
        """Only a bold font, a transpose in this link or a shape stated nearby rules a scalar out."""
        knowledge, sides = self.knowledge, self.relation.terms
        turned = {term.args[0].value for term in subterms(sides) if term.op == "transpose"}
        light = {
            name: symbol
            for name in trees.names_in(*sides)
            if name not in turned and not (symbol := knowledge.notation.symbol(name)).bold
            if not (knowledge[name].firm and knowledge[name].shaped_in == knowledge.section)
        }
        small = [name for name, symbol in light.items() if not symbol.capital or symbol.arguments]
        groups = [
            light,
            small,
            [name for name in small if light[name].subscript],
            clashing.intersection(small),
        ]
        if any(trees.has_op(side, "block") for side in sides):  # whose other symbols are vectors
            groups += [[name] for name in small[:_SCALARS_TRIED]]
        distinct = dict.fromkeys(map(frozenset, filter(None, groups)))
        return any(not self.under(dict.fromkeys(group, Meaning()), scalars=group) for group in distinct)


class Mender:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge = reader, reader.knowledge
        self.links = 0  # so far in the chapter
        self.clashes: set[str] = set()  # the messages of those whose shapes clash

    def count(self, trial: Trial) -> None:
        self.links += bool(trial.built or trial.conflict)
        if trial.conflict:
            self.clashes.add(trial.conflict.problem.message)

    def blame(self, clash: Clash) -> Blame | None:
        """Either a mended link is true, or the shapes that clash are beyond doubt."""
        knowledge, relation, conflict = self.knowledge, clash.relation, clash.conflict
        is_recast = any(_is_recast(knowledge, name) for name in trees.names_in(*relation.terms))
        if not conflict.in_link or conflict.is_misread or is_recast or _has_twins(relation):
            return None
        sureness = list(clash.weights())
        general = not clash.defining and self.reader.holds(Reading(memory="none"), relation)
        if (general or clash.defining) and points(sureness) <= 0:
            return None
        mended = clash.mendings()
        if len(self.clashes) >= max(_MANY_CLASHES, _SHARE_OF_CLASHES * self.links):
            sureness.append(rules.CROWDED)
        elif any(_is_resized(relation, new) for new in mended):
            sureness.append(rules.WRITTEN_SIZE)
        is_turned = any(trees.has_op(side, "transpose") for side in relation.terms)
        if general and not is_turned:
            sureness.append(rules.IDENTITY)
        grounds, problem = tuple(shapes_of(knowledge, relation.terms)), conflict.problem
        shown = stated(trees.on_terms(relation, trees.shown))
        if not clash.defining and (built := self.true_one(mended, clash.by_a_factor(_OF_FACTOR))):
            sureness += [rules.ALGEBRA] if is_turned and is_algebra(relation) else []
            claim, found = Claim("", built.claim.scope, shown, None, problem), (rules.MENDED_SHAPE, *sureness)
            return Blame(claim, found, built.claim, built.assuming, grounds, built.written)
        mended = mended or list(clash.by_a_factor(_OF_STRAY))
        if general or conflict.is_shorthand or not (mended or rules.DECLARED in sureness):
            return None
        if len(mended) == 1 and not says_nothing(mended[0]):
            advice = f"this would conform: {write(mended[0], knowledge.notation)}"
            problem = Problem(problem.kind, problem.message, problem.span, advice)
        # The scope of a side that conforms shows the shapes that were taken.
        side = mended[0].right if mended else relation.left
        built = self.reader.attempt(stated(Relation("=", side, side)), clash.reading).built
        claim = Claim("", built.claim.scope if built else Scope(), shown, None, problem)
        return Blame(claim, (rules.CLASH, *sureness), grounds=grounds)

    def true_one(self, *kinds: Iterable[Relation]) -> Built | None:
        """The first of some mended links that holds, and is more than something known said again."""
        for edits in kinds:
            for new in islice(filterfalse(says_nothing, edits), _MENDINGS_TRIED):
                trial = self.reader.decide(stated(new)).holding
                if trial and not restatement(self.knowledge, new) and not is_given(new, trial):
                    return trial.built
        return None

    def misshapen_side(self, term: Term | None) -> Blame | None:
        """Of a formula that is compared with nothing."""
        if term is None or term.nodes < _SHORTEST_ALONE:
            return None
        relation = Relation("=", term, term, term.span)
        conflict = conflict_of(self.knowledge, relation, Reading(), defining=True)
        return self.blame(Clash(self.knowledge, relation, conflict, Reading(), True)) if conflict else None
