"""Whether shapes that clash are a slip: they are if moving a transpose or changing a subscript mends them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.readings import Reader, Trial, stated
from proofs_checks.notes.restating import restatement
from proofs_checks.notes.rules import Rule, points
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk
from proofs_checks.repairs.slips import Change, Slips, Vocabulary
from theory.language import Claim, Problem, Relation, Scope, Term, builders, subterms
from theory.language.builders import flattened, named
from theory.language.inference import unknowns
from theory.notes import trees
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


def says_nothing(relation: Relation) -> bool:
    """An edit that only makes the two sides the same explains nothing: it would mend any `A B = B A`."""
    return flattened(relation.left) == flattened(relation.right)


def _restates(relation: Relation, trial: Trial) -> bool:
    """Whether it holds only as an earlier equation said again."""
    sides = set(map(flattened, relation.terms))
    return any(sides == set(map(flattened, given.fact.terms)) for given in trial.givens)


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


def is_shaped(knowledge: Knowledge, name: str) -> bool:
    """Whether the notes leave no doubt about what kind of thing a symbol is."""
    said = knowledge[name].firm or knowledge.meaning(name).body is not None
    return said or name in knowledge.oblong or knowledge.notation.symbol(name).bold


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


class Mender:
    """Of a link that is `defining`, only the right side has to conform."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation
        self.links = 0  # so far in the chapter
        self.clashes: set[str] = set()  # the messages of those whose shapes clash

    def count(self, trial: Trial) -> None:
        self.links += bool(trial.built or trial.conflict)
        if trial.conflict:
            self.clashes.add(trial.conflict.problem.message)

    def siblings(self, names: list[str], among: Iterable[str]) -> dict[Term, list[Change]]:
        """For each name, the others that differ from it only in their subscripts."""
        symbols = {name: self.notation.symbol(name) for name in (*names, *among)}
        kinds = {name: (replace(s, subscript=""), s.indices & set("ijkt")) for name, s in symbols.items()}
        found = {}
        for name in names:
            others = [other for other in kinds if other != name and kinds[other] == kinds[name]]
            found[named(name)] = [(_OF_SUBSCRIPT, named(other)) for other in others[:_MOST_SIBLINGS]]
        return found

    def conflict(
        self, relation: Relation, reading: Reading, defining: bool, search: bool = True
    ) -> Conflict | None:
        fact = replace(relation, left=relation.right) if defining else relation
        try:
            shape_link(self.knowledge, [fact], reading, search)
        except Conflict as conflict:
            return conflict.with_traceback(None)
        except Unreadable as fault:
            return Conflict(Problem("shape", str(fault)), -1, False)
        return None

    def mendings(self, relation: Relation, conflict: Conflict, defining: bool) -> list[Relation]:
        """The edits that make it conform. Where none does, one that gets further is edited again."""
        entries = self.knowledge.entries
        known = [name for name, entry in entries.items() if entry.shape or entry.meanings[-1].terms]
        near = [x for x in known if entries[x].firm and entries[x].shaped_in == self.knowledge.section]
        shapes = [self.knowledge[name].shape for name in (*self.knowledge.closure(relation.terms), *near)]
        sizes = sorted(
            {size for shape in shapes for size in shape or () if size.names and not unknowns(size)}
        )
        alike = self.siblings(trees.names_in(*relation.terms), known[-_LATEST_NAMES:])
        for old in (term for term in subterms(relation.terms) if term.op in _SIZED and term.value):
            others = (Term(old.op, value=(size, *old.value[1:])) for size in sizes if size != old.value[0])
            alike[old] = [(_OF_SUBSCRIPT, other) for other in others]
        mended: list[Relation] = []
        for _ in range(_ROUNDS):
            start = relation
            walk = Walk(_OF_SHAPE, Vocabulary(alike), within=conflict.problem.span)
            for new in islice(walk.of_relation(start), _EDITS_TRIED):
                if (defining and new.left != start.left) or new in mended:
                    continue
                if (remaining := self.conflict(new, Reading(), defining, search=False)) is None:
                    mended.append(new)
                elif _gets_further(remaining, conflict):
                    relation, conflict = new, remaining
            if mended or relation is start:
                break
        return mended

    def without_a_factor(self, relation: Relation, conflict: Conflict, defining: bool) -> list[Relation]:
        edits = Walk(_OF_STRAY, Vocabulary(), within=conflict.problem.span).of_relation(relation)
        right = (new for new in islice(edits, _EDITS_TRIED) if new.left == relation.left or not defining)
        return [new for new in right if not self.conflict(new, Reading(), defining, search=False)]

    def with_lost_factor(self, relation: Relation, conflict: Conflict) -> list[Relation]:
        """The edits that make it conform with one more of its own factors."""
        names = [name for name in self.knowledge.closure(relation.terms) if is_solid(self.knowledge, name)]
        words = Vocabulary(matrices=[(_OF_SUBSCRIPT, named(name)) for name in names[:_MOST_SIBLINGS]])
        edits = Walk(_OF_FACTOR, words, within=conflict.problem.span).of_relation(relation)
        right = (
            new for new in islice(edits, _EDITS_TRIED) if new.left == relation.left and not says_nothing(new)
        )
        return list(
            islice((new for new in right if not self.conflict(new, Reading(), False, False)), _MENDINGS_TRIED)
        )

    def blame(self, relation: Relation, conflict: Conflict, defining: bool) -> Blame | None:
        """Either a mended link is true, or the shapes that clash are beyond doubt."""
        is_recast = any(map(self.is_recast, trees.names_in(*relation.terms)))
        if not conflict.in_link or conflict.is_misread or is_recast or _has_twins(relation):
            return None
        sureness = list(self.weights(relation, conflict, defining))
        general = not defining and self.reader.attempt(stated(relation), Reading(memory="none")).truth
        if (general or defining) and points(sureness) <= 0:
            return None
        if len(self.clashes) >= max(_MANY_CLASHES, _SHARE_OF_CLASHES * self.links):
            sureness.append(rules.CROWDED)
        if general and not any(trees.has_op(side, "transpose") for side in relation.terms):
            sureness.append(rules.IDENTITY)
        mended = self.mendings(relation, conflict, defining)
        if rules.CROWDED not in sureness and any(_is_resized(relation, new) for new in mended):
            sureness.append(rules.WRITTEN_SIZE)
        candidates = [] if defining else [new for new in mended if not says_nothing(new)][:_MENDINGS_TRIED]
        candidates += [] if defining else self.with_lost_factor(relation, conflict)
        held = ((new, self.reader.decide(stated(new)).holding) for new in candidates)
        news = ((new, trial) for new, trial in held if not restatement(self.knowledge, new))
        trials = (trial for new, trial in news if trial and not _restates(new, trial))
        grounds, problem = tuple(shapes_of(self.knowledge, relation.terms)), conflict.problem
        if built := next((trial.built for trial in trials if trial and trial.built), None):
            claim = self.misshapen(relation, problem, built.claim.scope)
            return Blame(
                claim, (rules.MENDED_SHAPE, *sureness), built.claim, built.assuming, grounds, built.written
            )
        mended = mended or self.without_a_factor(relation, conflict, defining)
        if general or conflict.is_shorthand or not (mended or rules.DECLARED in sureness):
            return None
        if len(mended) == 1 and not says_nothing(mended[0]):
            advice = f"this would conform: {write(mended[0], self.notation)}"
            problem = Problem(problem.kind, problem.message, problem.span, advice)
        claim = self.misshapen(relation, problem, self.scope_of(mended[0].right if mended else relation.left))
        return Blame(claim, (rules.CLASH, *sureness), grounds=grounds)

    def misshapen_side(self, term: Term | None) -> Blame | None:
        """Of a formula that is compared with nothing."""
        if term is None or term.nodes < _SHORTEST_ALONE:
            return None
        relation = Relation("=", term, term, term.span)
        conflict = self.conflict(relation, Reading(), defining=True)
        return self.blame(relation, conflict, defining=True) if conflict else None

    def weights(self, relation: Relation, conflict: Conflict, defining: bool) -> Iterator[Rule]:
        """How far the shapes that clash are beyond doubt."""
        knowledge, meanings = self.knowledge, self.knowledge.closure(relation.terms)
        if self.is_pinned(relation):
            yield rules.DECLARED
        elif self.conforms_with_scalars(relation, conflict, defining):
            yield rules.MAY_BE_SCALAR
        bare = dict.fromkeys(meanings, Meaning())
        near = {name: Meaning() for name in meanings if knowledge[name].section < knowledge.section}
        other = self.conflict(relation, Reading(bare, memory="none"), defining)
        if other and _is_same_clash(other, conflict):
            yield rules.EVERY_SHAPE
        if self.conflict(relation, Reading(near, memory="near"), defining):
            yield rules.SHAPES_AT_HAND
        bodies = filter(
            None, (meanings[name].body for name in names_within([relation], conflict.problem.span))
        )
        if any(is_partition(body) and not _is_list(knowledge, body) for body in bodies):
            yield rules.PARTITIONED
        terms = [*relation.terms, *(term for meaning in meanings.values() for term in meaning.terms)]
        if any(self.notation.symbol(name).letter == "entry" for name in trees.names_in(*relation.terms)):
            yield rules.OPAQUE
        if has_doubtful_prime(self.notation, terms):
            yield rules.PRIME
        typed = _SUBSCRIPT.sub("", conflict.problem.span.text if conflict.problem.span else "")
        if _DOT.search(typed) or any(_is_list(knowledge, term) for term in subterms(terms)):
            yield rules.LIST

    def conforms_with_scalars(self, relation: Relation, conflict: Conflict, defining: bool) -> bool:
        """Only a bold font, a transpose in this link or a shape stated nearby rules a scalar out."""
        knowledge = self.knowledge
        turned = {term.args[0].value for term in subterms(relation.terms) if term.op == "transpose"}
        light = [
            name
            for name in trees.names_in(*relation.terms)
            if name not in turned and not self.notation.symbol(name).bold
            if not (knowledge[name].firm and knowledge[name].shaped_in == knowledge.section)
        ]
        small = [
            name
            for name in light
            if not self.notation.symbol(name).capital or self.notation.symbol(name).arguments
        ]
        clashing = names_within([relation], conflict.problem.span)
        groups = [light, small, [name for name in small if self.notation.symbol(name).subscript]]
        groups.append([name for name in small if name in clashing])
        if any(trees.has_op(side, "block") for side in relation.terms):  # whose other symbols are vectors
            groups += [[name] for name in small[:_SCALARS_TRIED]]
        readings = (
            Reading(dict.fromkeys(group, Meaning()), scalars=frozenset(group)) for group in groups if group
        )
        return any(not self.conflict(relation, reading, defining) for reading in readings)

    def is_pinned(self, relation: Relation) -> bool:
        meanings = self.knowledge.closure(relation.terms)
        free = (name for name, meaning in meanings.items() if meaning.body is None)
        entries = [self.knowledge[name] for name in free if name not in self.notation.sizes]
        return bool(entries) and all(entry.pinned for entry in entries)

    def scope_of(self, term: Term) -> Scope:
        built = self.reader.attempt(stated(Relation("=", term, term)), Reading()).built
        return built.claim.scope if built else Scope()

    def misshapen(self, relation: Relation, problem: Problem, scope: Scope) -> Claim:
        """The ill-formed claim, in the scope of one that conforms, which shows the shapes that were taken."""
        return Claim("", scope, stated(trees.on_terms(relation, trees.shown)), None, problem)

    def is_recast(self, name: str) -> bool:
        """Whether this section has given the symbol a value for an example, perhaps of another shape."""
        facts = (given.fact.terms for given in self.knowledge.givens if not given.lasting)
        return any(
            terms[0] == builders.named(name) and trees.has_op(terms[-1], "block", "ones") for terms in facts
        )
