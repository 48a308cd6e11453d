"""What can be held against a link that fails, and how surely it is a slip.

A counterexample alone shows little, since the notes may rely on a fact that was not read. So each explanation
by a slip earns points, each likely explanation without one costs some, and the best one counts.
"""

from collections.abc import Iterator
from dataclasses import replace

from proofs_checks.notes import rules
from proofs_checks.notes.excuses import Excuses
from proofs_checks.notes.findings import Blame, Setting
from proofs_checks.notes.mending import Clash, Mender, is_pinned
from proofs_checks.notes.misprints import has_repeated_term
from proofs_checks.notes.misses import Misses
from proofs_checks.notes.readings import Outcome, Reader, Trial, stated
from proofs_checks.notes.rules import QUERY, Rule, points
from proofs_checks.notes.weighing import SHORT, Weigher
from theory.language import Claim, Problem, Relation, Scope, Span, subterms
from theory.language.builders import named
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.interpreting import Reading
from theory.notes.prose import Mood

_MAY_CLASH = ((), (rules.TERMWISE,), (rules.LIGHTER,))  # the readings whose shapes count
_MOST_NAMESAKES = 4
_MOST_READINGS = 4  # in which edits are tried


def _surest(blames: Iterator[Blame]) -> Blame | None:
    best = None
    for blame in blames:
        if best is None or blame.sureness > best.sureness:
            best = blame
        if best.is_slip:
            break
    return best


def _lies_in(part: Span | None, whole: Span | None) -> bool:
    return bool(part and whole and whole.start <= part.start and part.end <= whole.end)


class Blamer:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation
        self.mender, self.excuses = Mender(reader), Excuses(reader)
        self.weigher = Weigher(self.excuses)

    def blame(self, outcome: Outcome, setting: Setting) -> Blame | None:
        is_denied = Mood.DENYING in setting.mood and not setting.is_rounded
        if is_denied or outcome.may_hold or self.excuses.is_rounded(outcome.relation):
            return None
        if self.excuses.is_other_convention(outcome.relation):
            return None
        blame = self.stray(outcome.relation) or _surest(self.explanations(outcome, setting))
        if blame and not blame.claim.problem and blame.sureness >= QUERY and self.excuses.holds_if(outcome):
            return blame.weighed(rules.HOLDS_IF)
        return blame

    def explanations(self, outcome: Outcome, setting: Setting) -> Iterator[Blame]:
        relation, plain = outcome.relation, outcome.trials[0]
        false = [trial for trial in outcome.trials if trial.truth is False] if relation.op == "=" else []
        clashing = next(
            (t for t in outcome.trials if t.conflict and t.conflict.in_link and t.rules in _MAY_CLASH), None
        )
        if not clashing and (outcome.holding or not false):
            return
        place = list(self.place(relation, setting))
        if clashing and (blame := self.clash(clashing, relation, setting)):
            yield blame.weighed(*place)
        if outcome.holding:
            return
        if trees.has_infinite_series(*relation.terms):  # an instance has only its first terms
            return
        if setting.after_slip:
            place.append(rules.KNOCK_ON)
        for trial in self.likeliest(false):
            yield from self.weigher.blames(trial, setting, place)
        if plain.built and not setting.is_rounded:
            for blame in self.without_edit(outcome, plain.built, setting):
                # The step may use what was said of its symbols, and only the line after it can tell.
                plus = (rules.STEP, rules.UNDERSTOOD) if rules.ARBITRARY in blame.rules else ()
                yield blame.weighed(*(rule for rule in place if rule not in plus))

    def clash(self, trial: Trial, relation: Relation, setting: Setting) -> Blame | None:
        """One that lies in the left side of a later step belongs to the line before."""
        assert trial.conflict is not None
        is_left = not setting.first and _lies_in(trial.conflict.problem.span, relation.left.span)
        if is_left and (own := self.mender.misshapen_side(relation.right)):
            return own
        blame = self.mender.blame(Clash(self.knowledge, trial.relation, trial.conflict, trial.reading))
        if blame and is_left:
            blame = replace(blame, span=relation.left.span)
        is_new = any(side.op == "name" or not trees.names_in(side) for side in relation.terms)
        if (
            blame
            and trial.conflict.is_between_sides
            and is_new
            and relation.right.op not in ("identity", "zeros")
        ):
            blame = blame.weighed(rules.NEW_SHAPE)
        return blame and blame.weighed(*trial.rules)

    def likeliest(self, false: list[Trial]) -> list[Trial]:
        """The cheapest reading of each kind, and of customs the one that has them all."""
        kinds: dict[tuple[Rule, ...], Trial] = {}
        for trial in false:
            if trial.rules not in kinds or rules.CUSTOM in trial.rules:
                kinds[trial.rules] = trial
        return sorted(kinds.values(), key=lambda trial: -points(trial.rules))[:_MOST_READINGS]

    def place(self, relation: Relation, setting: Setting) -> Iterator[Rule]:
        if setting.posits:
            yield rules.POSED
        if not setting.first:
            yield rules.STEP
        elif setting.inline:
            yield rules.INLINE
        if any(map(has_repeated_term, relation.terms)):
            yield rules.TWICE
        if setting.understood:
            yield rules.UNDERSTOOD
        if self.between_equals(relation, setting):
            yield rules.BETWEEN_EQUALS

    def without_edit(self, outcome: Outcome, built: Built, setting: Setting) -> Iterator[Blame]:
        relation = outcome.relation
        if outcome.trials[0].truth is not False:
            return
        blame = Blame(built.claim, (), None, built.assuming, built.grounds, built.written)
        settled = all(trial.truth is False or trial.conflict for trial in outcome.trials if trial.givens)
        known = settled and not (
            built.guessed or built.lawless or built.assuming or self.excuses.unknown(relation)
        )
        if not trees.names_in(*relation.terms) and max(side.nodes for side in relation.terms) > 1:
            yield blame.weighed(rules.ARITHMETIC)
        elif known and is_pinned(self.knowledge, relation.terms) and self.is_consequence(relation, setting):
            yield blame.weighed(rules.DECLARED)
        elif known and self.is_known_moment(built, relation):
            yield blame.weighed(rules.KNOWN_MOMENT)
        elif relation.left.op == "derivative" and not self.excuses.are_unexplained(built.meanings):
            yield blame.weighed(rules.KNOWN_DERIVATIVE, *self.excuses.of_reading(built, setting))
        elif known and self.excuses.is_arbitrary(relation):
            yield blame.weighed(rules.ARBITRARY)
        if not setting.posits and (namesake := self.namesake(relation)):
            yield replace(blame, meant=namesake).weighed(rules.NAMESAKE)
        if not built.lawless and self.has_same_symbols(outcome):
            cited = [rules.CITED] if setting.cited else []
            work = [rules.WORK] if setting.first else []
            yield blame.weighed(rules.SAME_SYMBOLS, *work, *cited, *self.excuses.of_reading(built, setting))
        if not built.guessed:
            yield blame

    def has_same_symbols(self, outcome: Outcome) -> bool:
        """Whether it looks like algebra that went wrong, and not like a fact about its symbols."""
        misses, relation = Misses(self.notation, outcome.trials[0]), outcome.relation
        left, right = map(misses.free, misses.relation.terms)
        opaque = [
            {name for name in trees.names_in(side) if self.notation.symbol(name).arguments}
            for side in relation.terms
        ]
        is_long = min(side.nodes for side in misses.relation.terms) >= SHORT
        return left == right and opaque[0] == opaque[1] and is_long and not self.excuses.are_unexplained(left)

    def namesake(self, relation: Relation) -> Claim | None:
        """A moment of one estimator is given the value that belongs to another of nearly the same name."""
        if relation.left.op not in MOMENTS or relation.left.args[0].op != "name":
            return None
        if trees.has_op(relation.right, *MOMENTS):  # which may only spell the estimator out
            return None
        written = relation.left.args[0]
        symbol = self.notation.symbol(written.value)
        if not symbol.accents or self.knowledge.meaning(written.value).body is None:
            return None
        others = [
            name
            for name, entry in self.knowledge.entries.items()
            if name != written.value
            and entry.meanings[-1].body
            and (other := self.notation.symbol(name)).accents == symbol.accents
            and other.letter == symbol.letter
        ]
        for name in others[-_MOST_NAMESAKES:]:
            meant = replace(relation, left=trees.substitute(relation.left, {written: named(name)}))
            trial = self.reader.decide(stated(meant)).holding
            if trial and trial.built and not trial.built.assuming:
                return trial.built.claim
        return None

    def between_equals(self, relation: Relation, setting: Setting) -> bool:
        """The lines before and after agree, and this one brings in nothing new."""
        if setting.following is None or not trees.names_in(relation.right):
            return False
        around = Relation("=", relation.left, setting.following)
        if not set(self.knowledge.closure([relation.right])) <= set(self.knowledge.closure(around.terms)):
            return False
        return bool(self.reader.attempt(stated(around), Reading()).truth)

    def is_consequence(self, relation: Relation, setting: Setting) -> bool:
        left = relation.left
        defined = left.op == "name" and self.knowledge.meaning(left.value).body is not None
        concluded = not setting.first or Mood.CONCLUDING in setting.mood
        return not setting.posits and (concluded or defined or trees.has_op(left, *MOMENTS))

    def is_known_moment(self, built: Built, relation: Relation) -> bool:
        """It is a moment of an estimator, and all that the estimator is made of is known."""
        left, right = (self.knowledge.closure([term]) for term in relation.terms)
        if relation.left.op not in MOMENTS or any(
            name in self.knowledge.doubted
            and not meaning.terms
            and not self.knowledge[name].in_model
            and not built.shapes.found[name].is_scalar
            for name, meaning in left.items()
        ):
            return False
        # An estimator that was defined before the model changed may have been redefined in words.
        entries = {name: self.knowledge[name] for name, meaning in left.items() if meaning.terms}
        times = [entry.since for name, entry in entries.items() if left[name].body and not entry.response]
        changed = [e.since for e in entries.values() if sum(bool(old.terms) for old in e.meanings) > 1]
        derived = bool(times) and max(times) >= max(changed, default=0)
        outside = self.knowledge.closure(map(named, trees.outside_moments(relation.right)))
        free = {name for name, meaning in right.items() if meaning.body is None}
        return derived and free <= set(left) and not any(meaning.has_law for meaning in outside.values())

    def stray(self, relation: Relation) -> Blame | None:
        """Among symbols that the author declared, one that is nowhere introduced and is like another."""
        names = [term for term in subterms(relation.terms) if term.op == "name"]
        strays = [
            term
            for term in names
            if term.value not in self.notation.sizes and not is_pinned(self.knowledge, [term])
        ]
        if len(strays) != 1 or len(names) < 4 or strays[0] in relation.terms:
            return None
        (stray,) = strays
        entry, symbol = self.knowledge[stray.value], self.notation.symbol(stray.value)
        if (
            entry.introduced
            or entry.meanings[-1].terms
            or symbol.accents
            or symbol.opaque
            or not symbol.capital
        ):
            return None
        for term in names:
            other = self.notation.symbol(term.value)
            alike = other.letter == symbol.letter or (
                symbol.subscript and other.subscript == symbol.subscript
            )
            if term is not stray and alike and other.capital:
                advice = f"did you mean `{term.value}`?"
                problem = Problem("name", f"`{stray.value}` is not declared", stray.span, advice)
                return Blame(Claim("", Scope(), stated(relation), None, problem), (rules.DECLARED,))
        return None
