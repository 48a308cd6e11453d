"""Follows the notes chain by chain: each link holds, is a slip, gives a meaning, or is skipped."""

import re
from dataclasses import dataclass, replace

from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.defining import Definer
from proofs_checks.notes.findings import Finding, Setting, Step
from proofs_checks.notes.readings import Outcome, Reader, Trial, stated
from proofs_checks.notes.skipping import Postponed, restatement, set_aside
from theory.language import Relation, Statement, Term, builders, subterms
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.building import Reading
from theory.notes.gradients import gradient_relations
from theory.notes.knowledge import Given, Knowledge
from theory.notes.learning import Learner
from theory.notes.prose import Mood
from theory.notes.stances import Stance
from theory.notes.statements import Chain, Side
from theory.notes.vocabulary import ORDERS

_EQUALITIES = {"=": Mood.PLAIN, ":=": Mood.DEFINING, "?=": Mood.SUPPOSING}
_NOT_JUDGED = {"\\approx": "an approximation", "\\propto": "a proportionality", "\\to": "a limit"}


@dataclass
class _Walk:
    """The state of one chain. A side after a slip is compared with both the `good` side and the `bad` one."""

    chain: Chain
    good: Term | None
    earlier: Term | None  # what the same left side was last said to equal
    bad: Term | None = None
    opens: bool = True
    defines: str | None = None


class Follower:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.reader, self.learner = knowledge, Reader(knowledge), Learner(knowledge)
        self.blamer = Blamer(self.reader)
        self.postponed = Postponed(self.blamer, self.learner)
        self.definer = Definer(self.blamer, self.learner, self.postponed)
        self.findings: list[Finding] = []
        self.previous: Given | None = None  # the equation that the next row may follow from
        self.rights: dict[str, Term] = {}  # the last right side of each left side in this section

    def new_section(self) -> None:
        self.knowledge.new_section()
        self.postponed.new_section()
        self.previous, self.rights = None, {}

    def term(self, term: Term | None) -> Term | None:
        return term and trees.substitute(term, self.knowledge.aliases)

    def follow(self, chain: Chain) -> None:
        head = chain.sides[0]
        if re.fullmatch("[ijkt](,[ijkt])?", head.text) and len(chain.sides[1].text) < 4:
            return  # the range of an index
        left, earlier = self.term(head.term), self.rights.get(head.text)
        repeats = earlier and (left is None or left.op != "name" or trees.has_op(earlier, "apply"))
        walk = _Walk(chain, left, earlier if repeats else None)
        terms = [term for side in chain.sides if (term := self.term(side.term))]
        if self.previous not in self.knowledge.givens:
            self.previous = None
        if any(trees.has_op(term, *MOMENTS) for term in terms):
            self.knowledge.steady.update(*map(trees.outside_moments, terms))
        for index in range(1, len(chain.sides)):
            self.findings.append(self.link(walk, index))
            self.postponed.retry()
            walk.earlier = None
        if (chain.presented or chain.renews) and left and not self.findings[-1].claim:
            self.learner.operator(left, chain.sides[1].text)
        sound = walk.good and not walk.bad and chain.sides[-1].term and trees.names_in(walk.good)
        if (
            sound
            and walk.good
            and chain.math.display
            and not chain.law
            and set(chain.relations) <= {"=", ":="}
        ):
            self.rights[head.text] = walk.good
        self.learner.seen.update(trees.names_in(*terms))

    def link(self, walk: _Walk, index: int) -> Finding:
        chain, (before, side), sign = (
            walk.chain,
            walk.chain.sides[index - 1 : index + 1],
            walk.chain.relations[index - 1],
        )
        finding, right, equal = Finding(chain.math, side.span), self.term(side.term), sign in _EQUALITIES
        mood = chain.mood | side.mood & ~Mood.DEFINING | _EQUALITIES.get(sign, Mood.PLAIN)
        if side.doubtful or before.doubtful:
            mood |= Mood.DENYING
        if sign == "=" and self.calculus(before, side, mood, finding):
            walk.good, walk.bad, walk.opens = right, None, False
            return finding
        if right and walk.good and (sign == "!=" or chain.stance is Stance.UNCLEAR):
            denied = Relation("!=", walk.good, right)
            self.learner.doubt(denied)
            self.learner.covariance(denied, chain)
        left = self.term(chain.sides[0].term) if chain.law else walk.good or walk.earlier
        if right is None or left is None or not (equal or sign in ORDERS):
            if right is None and left and left.op == "name" and walk.opens and (equal or sign == "\\approx"):
                self.learner.unread(left.value)
                self.learner.depends(left.value, side.text)
            if sign == "\\sim" and left and left.op == "name":
                self.knowledge[left.value].mentioned |= {"centred", "spherical"}
            stating = f"it states {_NOT_JUDGED.get(sign, 'a relation')} that the claim language cannot say"
            finding.reason = side.reason or (before.reason if left is None else "") or stating
            if finding.query:
                finding.reason = "it is not the derivative as that was read, though no slip was found"
            if right is not None or not equal:
                walk.good, walk.bad, walk.defines = right, None, None
            return finding
        if left == builders.ZERO_TERM or (right == builders.ZERO_TERM and chain.sides[0].term is None):
            mood |= Mood.SUPPOSING  # a derivative is set to zero
        following = (
            self.term(chain.sides[index + 1].term) if chain.relations[index : index + 1] == ["="] else None
        )
        first = walk.opens or sign != "=" or builders.ZERO_TERM in (left, right) or right.op == "name"
        setting = Setting(mood, first, following, loose=bool(walk.earlier))
        relation = Relation("=" if equal else sign, left, right, side.span)
        step = Step(chain, relation, setting, finding, walk.opens, walk.defines)
        if not (walk.opens and self.definer.introduces(step, self.previous)):
            self.judge(step, walk)
        walk.opens, walk.defines = False, step.defines if equal else None
        if finding.slip:
            walk.good, walk.bad = None if self.learner.is_free(left) else left, right
        else:
            walk.good, walk.bad = right, None
        if (
            walk.defines
            and index > 1
            and (finding.slip or not (finding.claim or finding.taught or finding.shown))
        ):
            self.learner.alternative(walk.defines, right, in_force=not finding.slip)
        return finding

    def calculus(self, before: Side, side: Side, mood: Mood, finding: Finding) -> bool:
        """Decides a link between two sides under one operator, or from a derivative to its value."""
        function, operand, gradient = map(self.term, (before.operand, side.operand, side.term))
        relations = []
        if function and operand and side.operator == before.operator:
            relations = [Relation("=", function, operand)]
        elif function and before.variable and gradient and trees.names_in(gradient):
            relations = gradient_relations(self.knowledge, function, before.variable, gradient)
        failed = []
        for relation in relations:
            outcome = self.reader.decide(stated(relation), alone=True)
            if outcome.holding:
                finding.hold(outcome.holding)
                return True
            failed.append(outcome)
        failed.sort(key=lambda outcome: outcome.trials[0].built is None)
        if failed and (
            blame := self.blamer.blame(failed[0], Setting(mood & Mood.DENYING, False, loose=True))
        ):
            finding.blame(blame if operand else replace(blame, meant=None))
        elif failed and failed[0].trials[0].truth is False and not operand:
            finding.query = True
        return finding.slip

    def judge(self, step: Step, walk: _Walk) -> None:
        relation, finding = step.relation, step.finding
        previous = self.previous if (step.opens if relation.op == "=" else step.chain.arrow) else None
        if previous and step.chain.arrow:  # it states an implication, so its premise is no guess
            previous = replace(previous, granted=True)
        outcomes: list[Outcome] = []
        for left in dict.fromkeys(filter(None, (relation.left, walk.earlier, walk.bad))):
            outcomes.append(self.reader.decide(stated(_peeled(replace(relation, left=left))), previous))
            if restated := restatement(self.knowledge, outcomes[-1].relation):
                finding.restate(restated)
                if step.opens and step.chain.law == "normal":
                    self.learner.normal(relation)
                self.previous = next((g for g in self.knowledge.givens if g.fact == relation), self.previous)
                return
            trial = self.accepted(outcomes[-1], step.setting)
            posed = step.chain.presented and step.opens and not trees.has_op(left, *MOMENTS)
            if trial and not (posed and trial.reading.instead and trial.reading.assuming):
                finding.hold(self.both_ways(step, outcomes[-1], previous) or trial)
                self.keep(step, trial, as_written=left is relation.left)
                return
        by_rights = walk.earlier and (
            outcomes[0].trials[0].built is None or trees.has_op(walk.earlier, "apply")
        )
        outcome = outcomes[-1] if by_rights else outcomes[0]
        plain = outcome.trials[0]
        remodels = step.opens and not plain.conflict and self.learner.may_be_model(relation)
        if not remodels and (blame := self.blamer.blame(outcome, step.setting)):
            finding.blame(blame)
            if step.opens and relation.left.op == "name" and not plain.conflict:
                self.learner.alternative(relation.left.value, relation.right, in_force=False)
        elif not self.definer.explains(step):
            set_aside(self.blamer, outcome, step)
            self.postponed.add(step, outcome.statement)
            if plain.truth is False and step.chain.stance is not Stance.ANNOUNCED:
                self.knowledge.doubted.update(self.knowledge.closure(relation.terms))
            moments = [trees.has_op(term, *MOMENTS) for term in relation.terms]
            usable = plain.built and not all(moments) and not trees.has_op(relation.left, "apply")
            asserted = step.chain.stance not in (Stance.UNCLEAR, Stance.ANNOUNCED)
            if usable and asserted and step.setting.first and Mood.DENYING not in step.setting.mood:
                self.previous = self.learner.state(relation, step.chain)

    def accepted(self, outcome: Outcome, setting: Setting) -> Trial | None:
        """The reading that holds, unless it does so only by passing over a slip."""
        trial, plain = outcome.holding, outcome.trials[0]
        if trial is None or trial is plain:
            return trial
        reshaped = plain.conflict and trial.reading.memory == "none"
        return (
            None
            if self.blamer.stray(outcome.relation) or (reshaped and self.blamer.blame(outcome, setting))
            else trial
        )

    def keep(self, step: Step, trial: Trial, as_written: bool) -> None:
        """What a link that holds shows: shapes, that its symbols are arbitrary, and a fact for later rows."""
        if trial.built and not (trial.givens or trial.reading.instead or trial.reading.sizes):
            trial.built.shapes.keep()
        if not trial.givens:
            self.learner.introduce(step.relation.terms)
        left, right = step.relation.terms
        defined = left.op == "name" and self.knowledge.meaning(left.value).body
        anew = defined and (trial.givens or left.value in trial.reading.instead)
        if step.opens and as_written and anew and not self.knowledge[left.value].response:
            self.learner.derive(left.value, right, trial.givens, trial.built.assuming if trial.built else ())
        if step.opens and step.chain.law == "normal":
            self.learner.normal(step.relation)
        if trial.reading.instead and trial.reading.assuming:  # the notes may yet say so themselves
            self.postponed.add(step, stated(step.relation))
            if (
                step.opens
                and as_written
                and not trial.givens
                and not trees.has_op(step.relation.left, *MOMENTS)
            ):
                self.previous = self.learner.state(step.relation, step.chain)
        if step.opens and as_written and (trial.givens or step.relation.op != "="):
            firm = {given.fact for given in self.knowledge.givens if given.granted}
            implied = step.chain.arrow and not all(given.fact in firm for given in trial.givens)
            granted = bool(trial.givens) and not implied and all(given.granted for given in trial.givens)
            self.previous = self.learner.state(step.relation, step.chain, granted, bool(trial.givens))

    def both_ways(self, step: Step, outcome: Outcome, previous: Given | None) -> Trial | None:
        """A row that an equivalence sign joins to the one above is checked as an equivalence."""
        if step.chain.arrow != "<=>" or previous is None:
            return None
        trial = self.reader.vetted(Statement(((previous.fact,), (outcome.relation,)), ("<=>",)), Reading())
        return trial if trial.truth and not trial.objection else None


def _peeled(relation: Relation) -> Relation:
    """`c exp(a) = c exp(b)` is the link `a = b`."""
    calls = [{term for term in subterms([side]) if term.op == "apply"} for side in relation.terms]
    if relation.op != "=" or len(calls[0] - calls[1]) != 1 or len(calls[1] - calls[0]) != 1:
        return relation
    (left,), (right,) = calls[0] - calls[1], calls[1] - calls[0]
    alike = builders.flattened(trees.substitute(relation.left, {left: right})) == builders.flattened(
        relation.right
    )
    return (
        replace(relation, left=left.args[0], right=right.args[0])
        if alike and left.value == right.value
        else relation
    )
