"""Whether a link that fails is a slip that the author would agree to, or only something not understood.

A counterexample alone is not enough, since the notes may rely on a fact that was not read. There must also be
evidence: one small edit makes the link true, the lines around it agree with each other, or it gives a moment
of something whose law is fully known.
"""

from dataclasses import replace
from itertools import islice

from proofs_checks.notes.findings import Blame, Setting
from proofs_checks.notes.mending import Mender, is_telling, says_nothing
from proofs_checks.notes.readings import Outcome, Reader, Trial, stated
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk
from proofs_checks.repairs.slips import Slips, Vocabulary
from theory.language import SCALAR, Claim, Problem, Property, Relation, Scope, builders, make_claim, subterms
from theory.language.builders import named
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.building import Built, Reading
from theory.notes.grounds import shapes_of
from theory.notes.prose import Mood
from theory.notes.shaping import is_solid

_MOST_NAMESAKES = 4
_EDITS_TRIED = 400
_MOST_SCALARS, _MOST_MATRICES = 4, 8  # that may have been left out
_OF_LOST_MATRIX = 1.7  # its cost, among those of the other slips
_OF_MARKS = Slips(
    (slips.transposes, slips.inverses),
    (slips.orders, slips.lost_inverses, slips.lost_transposes),
    (slips.signs,),
)
_OF_AMOUNTS = Slips(
    (*_OF_MARKS.in_factor, slips.squares, slips.divisors, slips.names),
    (
        *_OF_MARKS.in_product,
        slips.stray_factors,
        slips.lost_scalars,
        slips.lost_matrices,
    ),
    _OF_MARKS.in_sum,
)
_STRUCTURES = (
    "symmetric",
    "diagonal",
    "skew",
    "orthogonal",
    "orthonormal columns",
    "projector",
    "positive definite",
)


class Blamer:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge, self.notation = reader, reader.knowledge, reader.notation
        self.mender = Mender(reader)

    def blame(self, outcome: Outcome, setting: Setting) -> Blame | None:
        blame, built = self.find(outcome, setting), outcome.trials[0].built
        if blame and not blame.grounds:
            grounds = built.grounds if built else shapes_of(self.knowledge, outcome.relation.terms)
            blame = replace(blame, grounds=tuple(grounds), guesses=built.assuming if built else ())
        if blame and blame.meant and blame.meant.raw and blame.claim.problem:
            mended = self.reader.decide(blame.meant.raw).holding
            blame = replace(blame, guesses=mended.built.assuming if mended and mended.built else ())
        return blame

    def find(self, outcome: Outcome, setting: Setting) -> Blame | None:
        relation, plain = outcome.relation, outcome.trials[0]
        if Mood.DENYING in setting.mood or outcome.objection:
            return None
        if stray := self.stray(relation):
            return stray
        if plain.conflict:
            blame, conflict = self.mender.blame(relation, plain.conflict, defining=False), plain.conflict
            if blame or outcome.holding or not is_telling(conflict):
                return blame
            if self.pinned(relation) or self.between_equals(relation, setting):
                return Blame(
                    self.mender.misshapen(relation, conflict.problem, self.mender.scope_of(relation.left))
                )
        if outcome.holding or not plain.built or plain.truth is not False or relation.op != "=":
            return None
        blame = self.evidence(outcome, plain.built, setting)
        return (
            None
            if blame and (self.structure(outcome) or self.holds_for_scalar(outcome, plain.built))
            else blame
        )

    def holds_for_scalar(self, outcome: Outcome, built: Built) -> bool:
        """Whether it is only a guess that some symbol is no scalar, and the link holds if it is one."""
        guesses = [
            name
            for name in trees.names_in(*outcome.relation.terms)
            if not (
                built.shapes.found[name].is_scalar
                or is_solid(self.knowledge, name)
                or self.mender.is_shaped(name)
            )
        ]
        groups = [frozenset(guesses), *(frozenset([name]) for name in guesses[:3])] if guesses else []
        return any(
            self.reader.attempt(outcome.statement, Reading(scalars=group)).truth
            for group in dict.fromkeys(groups)
        )

    def evidence(self, outcome: Outcome, built: Built, setting: Setting) -> Blame | None:
        relation, plain = outcome.relation, outcome.trials[0]
        false = [trial for trial in outcome.trials if trial.truth is False and trial.reading.memory == "all"]
        if not setting.posits:
            if blame := self.near_miss(plain, relation, setting):
                return blame
            settled = all(trial.truth is False or trial.conflict for trial in outcome.trials if trial.givens)
            if settled and self.is_result(built, relation, setting):
                return Blame(built.claim)
            if blame := self.namesake(built, relation):
                return blame
        elif relation.left.op == "name" and relation.right.nodes >= 8 and Mood.SUPPOSING not in setting.mood:
            # A long formula is hardly defined anew with one sign changed, though its inverse may be.
            blame = self.near_miss(plain, relation, setting)
            meant = blame.meant.raw.facts[0].terms if blame and blame.meant and blame.meant.raw else ()
            if (
                meant
                and len({term.op == "inverse" for term in (*meant, relation.right) if term.op != "name"}) == 1
                and meant[0] == relation.left
            ):
                return blame
        if not built.guessed and self.between_equals(relation, setting):
            return Blame(built.claim)
        granted = [trial for trial in false if trial.givens]
        customary = [
            trial for trial in false if (trial.reading.assuming or trial.reading.also) and not trial.givens
        ][-2:]
        for trial in granted[:3] + ([] if setting.posits else customary):
            if blame := self.near_miss(trial, relation, setting):
                return blame
        return None

    def unknown(self, relation: Relation, strictly: bool = True) -> list[str]:
        """The symbols whose meaning was not found or, if not `strictly`, that were never even introduced."""
        found = []
        for name, meaning in self.knowledge.closure(relation.terms).items():
            entry, symbol = self.knowledge[name], self.notation.symbol(name)
            if meaning.terms or entry.pinned or name in self.notation.sizes:
                continue
            if symbol.letter in ("sigma", "lambda", "n") and not symbol.accents and not symbol.bold:
                continue
            derived = entry.special or symbol.accents or symbol.arguments or symbol.label
            if not entry.introduced or (strictly and derived):
                found.append(name)
        return found

    def pinned(self, relation: Relation) -> bool:
        free = (
            name for name, meaning in self.knowledge.closure(relation.terms).items() if meaning.body is None
        )
        entries = [self.knowledge[name] for name in free if name not in self.notation.sizes]
        return bool(entries) and all(entry.pinned for entry in entries)

    def structure(self, outcome: Outcome) -> Property | None:
        """A property of one matrix, not stated, with which the link would hold."""
        built = outcome.trials[0].built
        for variable in built.claim.scope.variables if built else ():
            name, symbol = variable.name, self.notation.symbol(variable.name)
            entry = self.knowledge[name]
            if (
                entry.pinned
                or entry.in_model
                or variable.random
                or not symbol.capital
                or variable.shape.cols.constant
            ):
                continue
            usual = ["projector"] * (symbol.letter in ("P", "H", "M", "Q", "Pi", "C", "J"))
            usual += ["orthogonal" if variable.shape.is_square else "orthonormal columns"] * (
                symbol.letter in ("U", "V", "Q", "P", "O", "Gamma")
            )
            usual = [said for said in usual if not entry.doubts(said)]
            # What the text mentioned in words that were not understood may well be meant.
            usual += [said for said in _STRUCTURES if said in entry.unread]
            for said in usual if name in trees.names_in(*outcome.relation.terms) else ():
                fact = Property(builders.named(name), said)
                if (
                    said not in entry.properties
                    and self.reader.attempt(outcome.statement, Reading(hypotheses=(fact,))).truth
                ):
                    return fact
        return None

    def edits(self, built: Built, relation: Relation, written: Relation, setting: Setting) -> Walk:
        """The slips of the pen that a link may hold."""
        if setting.loose or (setting.first and written.left.op == "name"):  # it may well be a new definition
            return Walk(_OF_MARKS, Vocabulary())
        scope = built.claim.scope
        numbers = {*scope.sizes, *(v.name for v in scope.variables if v.shape.is_scalar and not v.random)}
        every = [*relation.terms, *(term for meaning in built.meanings.values() for term in meaning.terms)]
        bases = ((term, term.args[0] if term.op == "power" else term) for term in subterms(every))
        scalars = [term for term, base in bases if base.op == "name" and base.value in numbers][
            :_MOST_SCALARS
        ]
        parts = [] if setting.first else subterms(relation.terms)
        matrices = [x for x in parts if x.op in ("inverse", "transpose", "name") and x not in scalars]
        words = Vocabulary(
            self.mender.siblings(trees.names_in(*relation.terms), built.meanings),
            scalars=scalars,
            matrices=[(_OF_LOST_MATRIX, matrix) for matrix in matrices[:_MOST_MATRICES]],
        )
        return Walk(_OF_AMOUNTS, words)

    def near_miss(self, trial: Trial, written: Relation, setting: Setting) -> Blame | None:
        """One small edit makes the link true."""
        assert trial.built is not None and trial.built.claim.raw is not None
        claim, relation = trial.built.claim, trial.built.claim.raw.facts[-1]
        assert isinstance(relation, Relation)
        unknown = set(self.unknown(written, strictly=False))
        unknown -= {name for given in trial.givens for name in trees.names_in(*given.fact.terms)}
        unknown -= set(trial.reading.instead)
        if setting.first and not trial.givens and not trial.reading.instead:
            sides = [set(self.knowledge.closure([term])) for term in written.terms]
            unknown |= set(self.unknown(written)) & (sides[0] ^ sides[1])
            constant = any(not trees.names_in(term) for term in written.terms)
            if constant and not any(meaning.terms for meaning in trial.built.meanings.values()):
                return None
        if unknown or (written.left.op == "name" and not trees.names_in(written.right) and setting.first):
            return None
        names = trees.names_in(*relation.terms)
        walk = self.edits(trial.built, relation, written, setting)
        matrices = {name for name in names if not trial.built.shapes.found.get(name, SCALAR).is_scalar}
        restated = [set(map(builders.flattened, given.fact.terms)) for given in trial.givens]
        # The right side is the line at hand, and the left one has been checked.
        edited = islice(walk.of_relation(relation), _EDITS_TRIED)
        for new in sorted(edited, key=lambda new: new.left != relation.left):
            if trial.samples[0].satisfies(new) and set(map(builders.flattened, new.terms)) not in restated:
                if says_nothing(new) or (trial.givens and not matrices <= set(trees.names_in(*new.terms))):
                    continue
                meant = make_claim("", stated(new), claim.scope)
                return Blame(claim, meant, trial.built.assuming, trial.built.grounds)
        return None

    def namesake(self, built: Built, relation: Relation) -> Blame | None:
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
                return Blame(built.claim, trial.built.claim, trial.built.assuming, built.grounds)
        return None

    def between_equals(self, relation: Relation, setting: Setting) -> bool:
        """The lines before and after agree, and this one brings in nothing new."""
        if setting.following is None or not trees.names_in(relation.right):
            return False
        around = Relation("=", relation.left, setting.following)
        if not set(self.knowledge.closure([relation.right])) <= set(self.knowledge.closure(around.terms)):
            return False
        if set(self.unknown(relation)) - set(self.unknown(relation, strictly=False)):
            return False
        return bool(self.reader.attempt(stated(around), Reading()).truth)

    def is_result(self, built: Built, relation: Relation, setting: Setting) -> bool:
        """All is known, and the link is stated as a consequence."""
        if built.guessed or built.lawless or built.assuming or self.unknown(relation):
            return False
        left, right = (self.knowledge.closure([term]) for term in relation.terms)
        if self.pinned(relation):
            defined = relation.left.op == "name" and left[relation.left.value].body is not None
            return (
                not setting.first
                or defined
                or Mood.CONCLUDING in setting.mood
                or trees.has_op(relation.left, *MOMENTS)
            )
        if any(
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
        random = any(
            meaning.has_law
            for meaning in self.knowledge.closure(
                map(builders.named, trees.outside_moments(relation.right))
            ).values()
        )
        free = {name for name, meaning in right.items() if meaning.body is None}
        return relation.left.op in MOMENTS and derived and not random and free <= set(left)

    def stray(self, relation: Relation) -> Blame | None:
        """Among symbols that the author declared, one that is nowhere introduced and is like another."""
        names = [term for term in subterms(relation.terms) if term.op == "name"]
        strays = [
            term
            for term in names
            if term.value not in self.notation.sizes and not self.pinned(Relation("=", term, term))
        ]
        if len(strays) != 1 or len(names) < 4 or strays[0] in relation.terms:
            return None
        entry, symbol = self.knowledge[strays[0].value], self.notation.symbol(strays[0].value)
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
            if term is not strays[0] and alike and other.capital:
                problem = Problem(
                    "name",
                    f"`{strays[0].value}` is not declared",
                    strays[0].span,
                    f"did you mean `{term.value}`?",
                )
                return Blame(Claim("", Scope(), stated(relation), None, problem))
        return None
