"""Follows the notes chain by chain: each link holds, is a slip, gives a meaning, or is skipped."""

import re
from dataclasses import dataclass, replace

from proofs_checks.notes import rules
from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.defining import Definer
from proofs_checks.notes.findings import Finding, Setting, Step
from proofs_checks.notes.readings import Form, Outcome, Reader, Trial, Way, stated
from proofs_checks.notes.restating import restatement
from proofs_checks.notes.skipping import Postponed, set_aside
from proofs_checks.notes.stationary import stationary_forms
from theory.language import Relation, Statement, Term, builders
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.citations import Citations
from theory.notes.document import Math
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Given, Knowledge
from theory.notes.learning import Learner
from theory.notes.prose import Mood
from theory.notes.provisos import provisos
from theory.notes.stances import Stance
from theory.notes.statements import Chain, Side
from theory.notes.vocabulary import ORDERS

_EQUALITIES = {"=": Mood.PLAIN, ":=": Mood.DEFINING, "?=": Mood.SUPPOSING}
_ANNOTATION = re.compile(r"\\(?:overset|stackrel|underset|underbrace|overbrace|b?cancel)")
_DECIMAL = re.compile(r"\. ?\d")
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


def _is_cited(before: Side, side: Side) -> bool:
    """Whether a reference, a remark or a brace stands by the step from one side to the next."""
    text = (
        side.span.source.text[before.span.start : side.span.end]
        if before.span.source is side.span.source
        else ""
    )
    return side.remarked or bool(_ANNOTATION.search(text))


class Follower:
    def __init__(self, knowledge: Knowledge, citations: Citations) -> None:
        self.citations = citations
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
        repeats = earlier and (
            left is None or left.op != "name" or left.value in self.knowledge.notation.calls
        )
        walk = _Walk(chain, left, earlier if repeats else None)
        terms = [term for side in chain.sides if (term := self.term(side.term))]
        if self.previous not in self.knowledge.givens:
            self.previous = None
        if any(trees.has_op(term, *MOMENTS) for term in terms):
            self.knowledge.steady.update(*map(trees.outside_moments, terms))
        self.reader.cited = self.citations.of(chain)
        for index in range(1, len(chain.sides)):
            self.findings.append(self.link(walk, index))
            self.postponed.retry()
            walk.earlier = None
        self.reader.cited = ()
        links = self.findings[len(self.findings) - len(chain.relations) :]
        if not any(link.slip or link.query for link in links):
            self.citations.add(chain, [self.term(side.term) for side in chain.sides])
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

    def inspect(self, math: Math, side: Side) -> None:
        """A display with no relation can only be misshapen."""
        self.findings.append(finding := Finding(math, side.span, reason="it states no relation"))
        if not side.doubtful:
            finding.suspect(self.blamer.mender.misshapen_side(self.term(side.term)))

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
        is_rounded = Mood.DENYING not in mood and bool(_DECIMAL.search(f"{before.text} {side.text}"))
        if is_rounded:
            mood |= Mood.DENYING
        if right and walk.good and (sign == "!=" or chain.stance is Stance.UNCLEAR):
            denied = Relation("!=", walk.good, right)
            self.learner.doubt(denied)
            self.learner.covariance(denied, chain)
        if right and before.term:
            self.learner.bound(sign, before.term, right)
        left = self.term(chain.sides[0].term) if chain.law else walk.good or walk.earlier
        if right is None or left is None or not (equal or sign in ORDERS):
            is_new = False
            if right is None and left and left.op == "name" and walk.opens and (equal or sign == "\\approx"):
                is_new = equal and self.learner.is_free(left) and left.value not in self.learner.seen
                self.learner.unread(left.value)
                self.learner.depends(left.value, side.text)
            if sign == "\\sim" and left and left.op == "name":
                self.knowledge[left.value].mentioned |= {"centred", "spherical"}
            stating = f"it states {_NOT_JUDGED.get(sign, 'a relation')} that the claim language cannot say"
            finding.reason = side.reason or (before.reason if left is None else "") or stating
            if is_new:
                finding.reason = f"it is read as a definition, but is not used, since {finding.reason}"
            if Mood.DENYING not in mood and sign != "!=":
                finding.suspect(self.blamer.mender.misshapen_side(right))
            if right is not None or not equal:
                walk.good, walk.bad, walk.defines = right, None, None
            return finding
        if left == builders.ZERO_TERM or (right == builders.ZERO_TERM and chain.sides[0].term is None):
            mood |= Mood.SUPPOSING  # a derivative is set to zero
        following = (
            self.term(chain.sides[index + 1].term) if chain.relations[index : index + 1] == ["="] else None
        )
        valued = bool(trees.names_in(left)) and not trees.names_in(right)
        first = (
            walk.opens or sign != "=" or valued or builders.ZERO_TERM == left or "name" in (left.op, right.op)
        )
        understood = index > 1 and bool(self.findings[-1].claim) and not self.findings[-1].slip
        head, is_zero = chain.sides[0].name, builders.ZERO_TERM in (left, right)
        setting = Setting(
            mood,
            first,
            following,
            inline=not chain.math.display,
            cited=_is_cited(before, side),
            understood=understood,
            is_rounded=is_rounded,
            after_slip=walk.bad is not None,
            names_left=bool(walk.opens and head and not self.knowledge.notation.symbol(head).opaque),
            is_bare=chain.is_bare and not chain.presented and sign == "=" and not is_zero,
        )
        relation = Relation("=" if equal else sign, left, right, side.span)
        finding.provisos = tuple(provisos(self.knowledge.notation, relation))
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
            and not (finding.suspicion and finding.suspicion.claim.problem)
        ):
            self.learner.alternative(walk.defines, right, in_force=not finding.slip)
        return finding

    def judge(self, step: Step, walk: _Walk) -> None:
        relation, finding = step.relation, step.finding
        previous = self.previous if (step.opens if relation.op == "=" else step.chain.arrow) else None
        if previous and step.chain.arrow:  # it states an implication, so its premise is no guess
            previous = replace(previous, granted=True)
        outcomes: list[Outcome] = []
        for left in dict.fromkeys(filter(None, (relation.left, walk.earlier, walk.bad))):
            if left is walk.earlier and left == relation.right:
                finding.restate("an earlier equation")
                return
            outcomes.append(self.reader.decide(stated(replace(relation, left=left)), previous))
            self.blamer.mender.count(outcomes[-1].trials[0])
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
        outcome = next((each for each in outcomes if each.trials[0].built), outcomes[0])
        plain = outcome.trials[0]
        remodels = step.opens and not plain.conflict and self.learner.may_be_model(relation)
        if not remodels:
            for each in outcomes[: 2 if walk.earlier else 1]:
                if not finding.slip:
                    finding.suspect(self.blamer.blame(each, step.setting))
        if step.opens and relation.op == "=" and not finding.slip:
            self.against_derivative(step)
        if finding.claim and not finding.slip:
            self.previous = self.learner.state(relation, step.chain, granted=True)
        elif finding.slip:
            if step.opens and relation.left.op == "name" and not plain.conflict:
                self.learner.alternative(relation.left.value, relation.right, in_force=False)
        elif not self.definer.explains(step):
            set_aside(self.blamer, outcome, step)
            self.postponed.add(step, outcome.statement)
            if plain.truth is False and step.chain.stance is not Stance.ANNOUNCED:
                self.knowledge.doubted.update(self.knowledge.closure(relation.terms))
                self.knowledge.doubted_here.update(trees.names_in(*relation.terms))
            moments = [trees.has_op(term, *MOMENTS) for term in relation.terms]
            usable = plain.built and not all(moments) and not finding.query
            asserted = step.chain.stance not in (Stance.UNCLEAR, Stance.ANNOUNCED)
            if usable and asserted and step.setting.first and Mood.DENYING not in step.setting.mood:
                self.previous = self.learner.state(relation, step.chain)

    def against_derivative(self, step: Step) -> None:
        forms = stationary_forms(self.knowledge, step.chain, step.relation)
        trials = [
            self.reader.tried(Form(stated(form), (rules.STATIONARY,)), Way(Reading())) for form in forms
        ]
        if held := next((trial for trial in trials if trial.truth and not trial.objection), None):
            step.finding.hold(held)
        if any(trial.truth for trial in trials):
            return
        setting = replace(
            step.setting, mood=step.setting.mood & Mood.DENYING, understood=True, following=None
        )
        for trial in trials:
            if trial.truth is False and not step.finding.slip:
                step.finding.suspect(self.blamer.blame(Outcome(trial.statement, [trial]), setting))

    def accepted(self, outcome: Outcome, setting: Setting) -> Trial | None:
        """The reading that holds, unless it does so only by passing over a slip."""
        trial, plain = outcome.holding, outcome.trials[0]
        if trial is None or trial is plain:
            return trial
        reshaped = plain.conflict and not {rules.ALONE, rules.LIGHTER}.isdisjoint(trial.rules)
        blame = self.blamer.blame(outcome, setting) if reshaped else self.blamer.stray(outcome.relation)
        return None if blame and blame.sureness >= (rules.QUERY if reshaped else rules.SLIP) else trial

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
