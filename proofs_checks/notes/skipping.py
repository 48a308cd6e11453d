"""Why a link is skipped and what would unlock it; and a second look, once its symbols have been defined."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.findings import Step, listed
from proofs_checks.notes.readings import Outcome
from theory.language import Statement, show, terms_of
from theory.notes import trees
from theory.notes.building import Reading
from theory.notes.learning import Learner

_WAITING = 8  # links for one symbol


def reason_to_skip(blamer: Blamer, outcome: Outcome) -> str:
    plain, unknown = outcome.trials[0], blamer.unknown(outcome.relation)
    if plain.conflict:
        return f"its symbols may mean something else here ({plain.reason}); declare them with `let`"
    if plain.built is None:
        return plain.reason
    if fact := blamer.structure(outcome):
        return f"it does not hold for all values; `assume {show(fact)}` would settle it"
    if opaque := [symbol for name in unknown if (symbol := blamer.notation.symbol(name)).opaque]:
        return f"it holds `{' '.join(opaque[0].spelling.split())[:60]}`, which the claim language cannot say"
    if lawless := list(plain.built.lawless):
        hint = f"`let {lawless[0]} : n x 1, random, mean ..., cov ...`"
        return f"the law of {listed(lawless)} was not found; {hint} would unlock it"
    if unknown:
        hint = f"`define {unknown[0]} = ...` or `let {unknown[0]} : ...`"
        return f"the meaning of {listed(unknown)} was not found; {hint} would unlock it"
    if plain.truth is None:
        return "no instance of its hypotheses was found"
    return (
        "it does not hold for all values, and may be an assumption or an equation to solve; "
        "if it is a result, state it as a `claim`"
    )


@dataclass(frozen=True, eq=False)
class _Waiting:
    step: Step
    statement: Statement
    number: int  # of links that had been followed by then


class Postponed:
    """A summary often states results before the text defines their symbols."""

    def __init__(self, blamer: Blamer, learner: Learner) -> None:
        self.blamer, self.learner = blamer, learner
        self.reader, self.knowledge = blamer.reader, blamer.knowledge
        self.waiting: dict[str, list[_Waiting]] = {}
        self.count = 0

    def add(self, step: Step, statement: Statement) -> None:
        step.finding.statement = statement
        self._wait(_Waiting(step, statement, self.count), self.knowledge.closure(terms_of(statement.facts)))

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
        law = self.learner.law_part(outcome.relation)
        if law and (self.learner.is_free(trees.name(law[0])) or self.knowledge[law[0]].response):
            return
        trial = self.reader.attempt(link.statement, Reading())
        defined = self.knowledge.meaning(name).body is not None and not self.knowledge[name].response
        if trial.truth:
            finding.hold(trial)
        elif (
            trial.truth is False
            and defined
            and not finding.claim
            and (finding.taught or self.count - link.number <= 4)
        ):
            outcome = self.reader.decide(link.statement)
            if outcome.holding:
                finding.hold(outcome.holding)
            elif blame := self.blamer.blame(outcome, replace(link.step.setting, following=None)):
                finding.blame(blame)
