"""The links that are no claims: they define a symbol, give its law, or name a special case."""

from dataclasses import replace

from proofs_checks.notes import rules
from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.findings import Step, listed
from proofs_checks.notes.mending import Clash, conflict_of
from proofs_checks.notes.readings import stated
from proofs_checks.notes.skipping import Postponed
from theory.language import Relation
from theory.language.builders import applied, named
from theory.notes import trees
from theory.notes.customs import customs_of_regression
from theory.notes.instances import instances
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Given
from theory.notes.learning import Learner
from theory.notes.prose import Mood
from theory.notes.reductions import reductions
from theory.notes.stances import Stance
from theory.notes.statements import Chain

_NOT_STATED = (Stance.UNCLEAR, Stance.ANNOUNCED)


def _presents_anew(chain: Chain) -> bool:
    """Whether the text gives a formula as a new definition or law, and not as a result."""
    return chain.presented or (chain.renews and chain.stance is not Stance.CONCLUDED)


class Definer:
    def __init__(self, blamer: Blamer, learner: Learner, postponed: Postponed) -> None:
        self.blamer, self.learner, self.postponed = blamer, learner, postponed
        self.reader, self.knowledge = blamer.reader, blamer.knowledge

    def introduces(self, step: Step, previous: Given | None) -> bool:
        """Takes, without judging it, a first link that gives a symbol its first meaning."""
        learner, relation, (left, right) = self.learner, step.relation, step.relation.terms
        if step.chain.stance in _NOT_STATED:
            return False
        if learner.covariance(relation, step.chain):
            step.finding.teach("an assumption")
            return True
        if step.chain.stance is not Stance.CONCLUDED and (learner.sign(relation) or learner.rank(relation)):
            step.finding.teach(f"a property of `{trees.names_in(left)[0]}`")
            return True
        if relation.op != "=":
            return False
        equations = [relation]
        if learner.is_free(left):
            equations.append(Relation("=", right, left))
        for said in equations:
            name, part = learner.law_part(said) or ("", "")
            unset = name and learner.is_free(named(name)) and not getattr(self.knowledge.meaning(name), part)
            is_estimate = unset and self.knowledge.notation.symbol(name).accents
            if is_estimate and said is relation and not step.chain.presented:
                self._against_custom(step, name)
            if step.finding.slip:
                return True
            if unset and learner.law(said, step.chain):
                self.postponed.add(step, stated(said))
                if not step.finding.claim:
                    step.finding.teach(f"the {part} of `{name}`")
                return True
        if (
            left.op == "log"
            and left.args[0].op == "name"
            and left.args[0].value in self.knowledge.notation.calls
        ):
            step.relation = replace(relation, left=left.args[0], right=applied("exp", right))
            if self.introduces(step, previous):
                return True
            step.relation = relation
        if not learner.is_free(left) or left.value in trees.names_in(right):
            return False
        if self.is_said_already(relation):
            return False
        name, circular = left.value, left.value in self.knowledge.closure([right])
        if learner.is_special_case(name, right, step.chain):
            solved = previous and name in trees.names_in(*previous.fact.terms) and trees.names_in(right)
            if circular or solved:
                return False
            learner.special_case(relation, step.chain)
            step.finding.teach(f"a special case of `{name}`")
            return True
        if circular and self.reader.attempt(stated(relation), Reading()).truth:
            return False
        if learner.is_free(right) and right.value not in learner.seen and name in learner.seen:
            return False
        self._define(step, previous)
        return True

    def is_said_already(self, relation: Relation) -> bool:
        """Whether its left side is a value of a known function, or of one that the right side has too."""
        notation = self.knowledge.notation
        if relation.left.value not in notation.calls:
            return False
        return any(reductions(self.knowledge.notation, relation)) or bool(
            instances(self.knowledge, [relation.left], {})
        )

    def _define(self, step: Step, previous: Given | None) -> None:
        """A definition must conform, and may also be the solution of an equation above it."""
        relation, mood = step.relation, step.setting.mood
        name = relation.left.value
        equations = (self.reader.with_hats(given.fact, {name}) for given in self.knowledge.givens[-3:])
        solves = any(name in trees.names_in(*e.terms) and e.terms[0] != relation.left for e in equations)
        solves |= name in self.knowledge.closure([relation.right])
        defining = not self.knowledge[name].pinned
        finding = step.finding
        if conflict := conflict_of(self.knowledge, relation, Reading(), defining):
            if Mood.DENYING not in mood:
                finding.suspect(
                    self.blamer.mender.blame(Clash(self.knowledge, relation, conflict, Reading(), defining))
                )
        elif solves and Mood.DEFINING not in mood:
            outcome = self.reader.decide(stated(relation), previous)
            if outcome.holding and outcome.holding.givens:
                finding.hold(outcome.holding)
                self.postponed.solved.update(given.chain for given in outcome.holding.givens)
            elif not outcome.trials[0].conflict:
                finding.suspect(self.blamer.blame(outcome, replace(step.setting, following=None)))
        if not (conflict or finding.claim):
            self._against_custom(step, name)
        step.defines = name
        if finding.slip:
            self.learner.unread(name)
            return
        self.learner.define(name, relation.right, step.chain)
        if not step.finding.claim:
            step.finding.teach(f"the definition of `{name}`")

    def _against_custom(self, step: Step, name: str) -> None:
        """Compares the definition or a moment of a symbol with what every textbook means by it."""
        custom = customs_of_regression(self.knowledge, step.relation.terms)
        if custom is None or name not in custom.instead or Mood.DENYING in step.setting.mood:
            return
        trial = self.reader.vetted(stated(step.relation), custom)
        trial.rules = (rules.TEXTBOOK,)
        self.learner.introduce([step.relation.right])
        if trial.truth is False:
            step.finding.suspect(self.blamer.weigher.against_textbook(trial))
        elif trial.truth and not trial.objection and name != step.relation.left.value:
            step.finding.hold(trial)

    def explains(self, step: Step) -> bool:
        """Takes a link that failed, and is no slip, as giving some symbol a meaning."""
        learner, relation, chain, finding = self.learner, step.relation, step.chain, step.finding
        defining, (left, right) = Mood.DEFINING in step.setting.mood, relation.terms
        if chain.stance in _NOT_STATED:
            return False
        if relation.op != "=" or (Mood.DENYING in step.setting.mood and left.op != "name"):
            return False
        part = learner.law_part(relation)
        known = part and getattr(self.knowledge.meaning(part[0]), part[1])
        if (
            part
            and (step.opens or not self.knowledge.meaning(part[0]).terms)
            and (name := learner.law(relation, chain))
        ):
            finding.teach(f"{'a new' if known else 'the'} law of `{name}`")
        elif step.opens and (name := learner.residual(relation, chain)):
            finding.teach(f"the definition of `{name}`")
        elif names := learner.substitutions(relation, chain, defining):
            finding.teach(f"the definition of {listed(names)}")
        elif step.opens or (left.op == "power" and step.defines):
            left = learner.alias(relation, defining) or left
            if left.op != "name" or self.knowledge[left.value].settled:
                return False
            if left.value in trees.names_in(right):
                learner.unread(left.value)
                finding.reason = f"it has `{left.value}` on both sides: an update, or an equation to solve"
                return True
            if left.value not in self.knowledge.closure([right]) and not learner.is_special_case(
                left.value, right, chain
            ):
                again = self.knowledge.meaning(left.value).body is not None
                doubtful = again and not _presents_anew(chain)
                # A later section may well set down another formula under the same name.
                later = self.knowledge[left.value].section < self.knowledge.section
                contested = doubtful and not (later and chain.stance is Stance.STATED)
                learner.define(left.value, right, chain, granted=not doubtful, contested=contested)
                step.defines = left.value
                finding.teach(f"{'a new' if again else 'the'} definition of `{left.value}`")
        return finding.taught
