"""Why a link is skipped and what would unlock it; and a second look, once its symbols have been defined."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.findings import Step, listed
from proofs_checks.notes.readings import Outcome
from proofs_checks.notes.restating import restatement
from theory.language import Statement, builders, show, terms_of
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Entry
from theory.notes.learning import Learner
from theory.notes.stances import Stance
from theory.notes.statements import Chain

_SHORT_CONDITION, _SHORT_VALUE = 5, 2  # symbols and operators, as in `|a - b| < 1` and `x = -1`
_WAITING = 8  # links for one symbol


def set_aside(blamer: Blamer, outcome: Outcome, step: Step) -> None:
    """Says why a link gets no verdict."""
    plain, finding = outcome.trials[0], step.finding
    finding.doubt = outcome.objection if outcome.may_hold else ""
    finding.reason = outcome.objection or _reason(blamer, outcome)
    finding.is_turned_down = bool(plain.objection and plain.built and not plain.built.claim.scope.definitions)
    if outcome.objection or plain.truth is False:
        finding.shown = True
        if step.chain.presented and step.opens and step.chain.stance is not Stance.UNCLEAR:
            finding.reason = "it is read as an assumption"
    if not outcome.objection and not finding.query and not plain.truth and (role := _role(step)):
        finding.reason, finding.is_condition = f"it is read as {role}", True


def _role(step: Step) -> str:
    """What a link that is no identity is there for, where its form or its place shows that."""
    relation, setting = step.relation, step.setting
    longest = max(side.nodes for side in relation.terms)
    is_valued = any(not trees.names_in(side) for side in relation.terms) and trees.names_in(*relation.terms)
    if relation.op != "=":
        is_bound = is_valued or any(side.op == "name" for side in relation.terms)
        return "a condition" if setting.posits or (is_bound and longest <= _SHORT_CONDITION) else ""
    is_set = step.chain.presented or builders.ZERO_TERM in relation.terms
    if setting.posits and is_set and step.chain.stance is not Stance.UNCLEAR:
        return "an assumption, or an equation to solve"
    is_plain = longest == 1 or (is_valued and longest <= _SHORT_VALUE)
    return "a special case" if is_plain and not trees.has_op(relation.left, *MOMENTS) else ""


def _reason(blamer: Blamer, outcome: Outcome) -> str:
    plain, unknown = outcome.trials[0], blamer.excuses.unknown(outcome.relation)
    if plain.conflict:
        return f"its symbols may mean something else here ({plain.reason}); declare them with `let`"
    if plain.built is None:
        return plain.reason
    if plain.truth is False and (fact := blamer.excuses.structure(outcome)):
        return f"it does not hold for all values; `assume {show(fact)}` would settle it"
    if opaque := [symbol for name in unknown if (symbol := blamer.notation.symbol(name)).opaque]:
        return f"it holds `{' '.join(opaque[0].spelling.split())[:60]}`, which the claim language cannot say"
    if plain.truth is None:
        return "no instance of its hypotheses was found"
    if lawless := list(plain.built.lawless):
        hint = f"`let {lawless[0]} : n x 1, random, mean ..., cov ...`"
        return f"it is false as read, but the law of {listed(lawless)} was not found; {hint} would unlock it"
    if unknown:
        hint = f"`define {unknown[0]} = ...` or `let {unknown[0]} : ...`"
        return (
            f"it is false as read, but the meaning of {listed(unknown)} was not found; {hint} would unlock it"
        )
    return (
        "it does not hold for all values, and may be an assumption or an equation to solve; "
        "if it is a result, state it as a `claim`"
    )


@dataclass(frozen=True, eq=False)
class _Waiting:
    step: Step
    statement: Statement
    number: int  # of links that had been followed by then
    known: dict[str, tuple[Entry, tuple[str, ...]]]  # each symbol that had been declared, with its properties


class Postponed:
    """A summary often states results before the text defines their symbols."""

    def __init__(self, blamer: Blamer, learner: Learner) -> None:
        self.blamer, self.learner = blamer, learner
        self.reader, self.knowledge = blamer.reader, blamer.knowledge
        self.waiting: dict[str, list[_Waiting]] = {}
        self.count = 0
        self.solved: set[Chain | None] = set()  # the equations that a definition was derived from

    def add(self, step: Step, statement: Statement) -> None:
        step.finding.statement = statement
        names = self.knowledge.closure(terms_of(statement.facts))
        entries = {name: self.knowledge[name] for name in names}
        known = {
            name: (entry, entry.properties) for name, entry in entries.items() if entry.kind or entry.firm
        }
        waited = [name for name, entry in entries.items() if entry.special or not entry.arbitrary]
        self._wait(_Waiting(step, statement, self.count, known), waited)

    def new_section(self) -> None:
        """Past a heading, only an announced result or an estimator still waits for a definition."""
        for name, links in self.waiting.items():
            if not self.blamer.notation.symbol(name).accents and not self.knowledge[name].special:
                links[:] = [link for link in links if link.step.chain.stance is Stance.ANNOUNCED]

    def _wait(self, link: _Waiting, names: Iterable[str]) -> None:
        for name in names:
            links = self.waiting.setdefault(name, [])
            if not self.knowledge.meaning(name).body and link not in links:
                links[:] = [*links[1 - _WAITING :], link]

    def retry(self) -> None:
        """Called after each link, for the symbols to which it gave a meaning."""
        self.count += 1
        names, self.learner.defined = self.learner.defined, []
        for name in names:
            for link in self.waiting.pop(name, []):
                if not link.step.finding.claim or link.step.finding.assuming:
                    self._judge(link, name)
                    self._wait(link, self.knowledge.closure(terms_of(link.statement.facts)))

    def _judge(self, link: _Waiting, name: str) -> None:
        finding, outcome = link.step.finding, Outcome(link.statement)
        if link.step.chain in self.solved:
            return
        law = self.learner.law_part(outcome.relation)
        if law and (self.learner.is_free(builders.named(law[0])) or self.knowledge[law[0]].response):
            return
        if any(
            self.knowledge[other] is not entry or not set(entry.properties) <= set(properties)
            for other, (entry, properties) in link.known.items()
        ):
            return
        if not link.step.chain.presented and (restated := restatement(self.knowledge, outcome.relation)):
            finding.restate(restated)
            return
        trial = self.reader.vetted(link.statement, Reading())
        defined = self.knowledge.meaning(name).body is not None and not self.knowledge[name].response
        unproved = trial.built and any(meaning.guesses for meaning in trial.built.meanings.values())
        if trial.truth:
            if not trial.objection and not unproved:
                finding.hold(trial)
        elif (
            (trial.truth is False or not (trial.built or trial.conflict))
            and defined
            and not finding.claim
            and (
                finding.taught or link.step.chain.stance is Stance.ANNOUNCED or self.count - link.number <= 4
            )
        ):
            outcome = self.reader.decide(link.statement)
            if outcome.holding:
                finding.hold(outcome.holding)
            else:
                finding.suspect(self.blamer.blame(outcome, replace(link.step.setting, following=None)))
