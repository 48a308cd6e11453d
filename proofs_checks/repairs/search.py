"""Repairs: likely edits and forgotten hypotheses, filtered on exact instances and then proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush, merge
from itertools import count, islice
from math import inf
from typing import NamedTuple

from proofs_checks.engine.results import Repair, Result, Verdict
from proofs_checks.exact import Generator, Seeded, Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.exact.evaluation import Point
from proofs_checks.prover import Budget
from proofs_checks.repairs.edits import Editor
from proofs_checks.repairs.forgotten import guesses
from proofs_checks.repairs.merit import doubt_of_form, doubt_of_values, is_lively, is_order
from proofs_checks.repairs.sieve import Sieve
from proofs_checks.repairs.trials import Bench, Trial, is_proved, links, rescaled
from theory.language import Claim, Fact, Problem, Statement, make_claim, show, terms_of, type_fact

MOST_REPAIRS = 3
RUNNER_UP = 0.08  # how much dearer than the best repair another may be
LARGEST_CLAIM = 400  # symbols
MOST_EDITS, MOST_PAIRS = 4_000, 600
TYPING_WORK = 40_000  # symbols, over all the edits
INSTANCE_WORK = 400_000  # over all the candidates
FIRST_LOOK, SECOND_LOOK = 2_500, 12_000  # at one candidate, before and after a failed proof
MOST_FAILED_PROOFS, FIRST_BUDGET = 6, Budget(1, 60_000)
MOST_RETRIES, SECOND_BUDGET = 2, Budget(3, 200_000)
LIKELY, LIKELY_BUDGET = 1.6, Budget(3, 800_000)  # for a first edit so cheap that it is almost surely right
_DRAWS = ((3, "generic"), (3, "generic"), (2, "sparse"), (2, "special"), (2, "sparse"), (3, "binary"))


class Mended(NamedTuple):
    """A repair, the proved claim that it makes, and the typed facts that it assumes, if it is no edit."""

    repair: Repair
    claim: Claim
    assumed: tuple[Fact, ...]


@dataclass
class Candidate:
    """An edited raw statement, or the claim's own with raw facts to assume. The rest is filled in later."""

    cost: float
    statement: Statement
    assumed: tuple[Fact, ...] = ()
    doubt: float = 0.0
    claim: Claim | None = None
    trials: list[Trial] = field(default_factory=list)

    @property
    def price(self) -> float:
        return self.cost + self.doubt


def _candidates(claim: Claim, editor: Editor) -> Iterator[Candidate]:
    raw = editor.statement
    edits = (Candidate(*edit) for edit in editor.ranked(MOST_EDITS))
    pairs = (Candidate(*edit) for edit in islice(editor.pairs(), MOST_PAIRS))
    assumptions = (Candidate(cost, raw, facts) for cost, facts in guesses(claim))
    seen = {(raw, tuple[Fact, ...]())}
    for candidate in merge(edits, assumptions, pairs, key=lambda candidate: candidate.cost):
        if (key := (candidate.statement, candidate.assumed)) not in seen:
            seen.add(key)
            yield candidate


class Workshop:
    """The search for the repairs of one claim. An instance that kills a candidate is tried on the next."""

    def __init__(self, result: Result, raw: Statement) -> None:
        self.claim = claim = result.claim
        self.bench, self.sieve = Bench(claim.scope), Sieve(claim.scope)
        self.typing = 0
        if result.counterexample:
            self.bench.add(result.counterexample)
        generator, choices = Generator(claim.scope, (), (), claim.dimensions, claim.sizes), Seeded()
        for largest, style in _DRAWS:
            spent = generator.meter.work > SECOND_LOOK
            if not spent and (instance := generator.draw(choices, largest=largest, style=style)):
                self.bench.add(instance)
        self.far, self.reserve = Bench(claim.scope, self.bench.graph), rescaled(generator, SECOND_LOOK)
        self.fresh = _candidates(claim, Editor(claim, raw, self._suspects(result, raw)))

    def _suspects(self, result: Result, raw: Statement) -> list[bool]:
        """Whether an edit of each fact could help: it is at fault, or a premise of one that is false."""
        if self.claim.statement is None:
            return [make_claim("", Statement(((x,),)), self.claim.scope).statement is None for x in raw.facts]
        premises = [
            x for link in links(self.claim) if result.failed in link.conclusions for x in link.premises
        ]
        return [fact == result.failed or fact in premises for fact in self.claim.statement.facts]

    def _assumed(self, claim: Claim) -> tuple[Fact, ...]:
        return claim.scope.assumptions[len(self.claim.scope.assumptions) :]

    def _typed(self, candidate: Candidate) -> Claim | None:
        claim, scope = self.claim, self.claim.scope
        if not candidate.assumed:
            if not all(map(self.sieve.passes, candidate.statement.facts)):
                return None
            self.typing += sum(term.nodes for term in terms_of(candidate.statement.facts))
            if self.typing > TYPING_WORK:
                return None
            edited = make_claim(claim.name, candidate.statement, scope, claim.span)
            return edited if edited.statement else None
        with suppress(Problem):
            facts = tuple(type_fact(fact, scope) for fact in candidate.assumed)
            stronger = replace(scope, assumptions=(*scope.assumptions, *facts))
            return replace(claim, scope=stronger, slip=False, note="")
        return None

    def _fails_at(self, claim: Claim, point: Point) -> bool:
        return (
            all(name in point.sizes for name in claim.sizes)
            and all(size.at(point.sizes) >= 1 for size in claim.dimensions)
            and all(self.bench.truth(fact, point) for fact in self._assumed(claim))
            and any(self.bench.spoils(link, point) for link in links(claim))
        )

    def _fails_on_bench(self, claim: Claim) -> bool:
        return any(self._fails_at(claim, point) for point in self.bench.points)

    def _fails_in_other_units(self, claim: Claim) -> bool:
        """For an order, which may hold at whole numbers only. These instances are drawn when first needed."""
        if not any(is_order(fact) for link in links(claim) for fact in link.conclusions):
            return False
        for instance in self.reserve:
            self.far.add(instance)
        for place, point in enumerate(self.far.points):
            if self._fails_at(claim, point):
                self.bench.points.append(self.far.points.pop(place))
                return True
        return False

    def _survives(self, trial: Trial, work: int) -> bool:
        before = trial.meter.work
        passed = trial.has_sizes() and trial.generic() and trial.varied(work)
        if passed and trial.passed and not is_lively(trial):
            passed = trial.varied(2 * work)
        self.bench.meter.work += 300 + trial.meter.work - before
        if trial.failed is not None and len(self.bench.points) < 30:
            self.bench.add(trial.failed.instance())
        return passed

    def _examine(self, candidate: Candidate) -> None:
        """Takes a candidate through its next test, which can only add to the doubt."""
        original, claim = self.claim, candidate.claim or self._typed(candidate)
        if claim is None or self._fails_on_bench(claim):
            candidate.doubt = inf
        elif candidate.claim is None:
            candidate.claim, candidate.doubt = (
                claim,
                doubt_of_form(original, claim, candidate.cost, self.bench),
            )
        elif self._fails_in_other_units(claim):
            candidate.doubt = inf
        else:
            for link in links(claim):
                candidate.trials.append(trial := Trial(claim, link))
                doubt = inf
                if self._survives(trial, FIRST_LOOK):
                    with suppress(Undefined), precisely():
                        doubt = doubt_of_values(original, claim, candidate.cost, trial)
                candidate.doubt = max(candidate.doubt, doubt)
                if doubt == inf:
                    return

    def plausible(self) -> Iterator[Candidate | float]:
        """The candidates that hold at their instances, cheapest first, each after the price now reached."""
        waiting: list[tuple[float, int, Candidate]] = []
        order, upcoming = count(), next(self.fresh, None)
        while (waiting or upcoming) and self.bench.meter.work < INSTANCE_WORK:
            if upcoming and not (waiting and waiting[0][0] <= upcoming.cost):
                candidate, upcoming = upcoming, next(self.fresh, None)
            else:
                candidate = heappop(waiting)[2]
            yield candidate.price
            if candidate.trials:
                yield candidate
                continue
            self._examine(candidate)
            if candidate.doubt < inf:
                heappush(waiting, (candidate.price, next(order), candidate))

    def _repeats(self, candidate: Candidate, better: Candidate) -> bool:
        """Whether it only says again what a better repair says, or assumes more."""
        assert candidate.claim and better.claim
        bench = Bench(self.claim.scope)
        for point in candidate.trials[0].passed[:3]:
            bench.add(point.instance())
        if candidate.assumed or better.assumed:
            implied = self._assumed(better.claim)
            return bool(implied) and all(bench.truth(x, point) for x in implied for point in bench.points)
        return bench.sides(candidate.claim) == bench.sides(better.claim)

    def run(self) -> list[Candidate]:
        found: list[Candidate] = []
        unproved: list[Candidate] = []
        for item in self.plausible():
            if isinstance(item, float):
                too_dear = found and item > found[0].price + RUNNER_UP
                if too_dear or len(found) == MOST_REPAIRS or len(unproved) == MOST_FAILED_PROOFS:
                    break
            elif item.claim and not any(self._repeats(item, better) for better in found):
                if is_proved(item.claim, FIRST_BUDGET):
                    found.append(item)
                elif not found and all(self._survives(trial, SECOND_LOOK) for trial in item.trials):
                    budget = (
                        LIKELY_BUDGET
                        if not unproved and not item.doubt and item.cost < LIKELY
                        else SECOND_BUDGET
                    )
                    if len(unproved) < MOST_RETRIES and is_proved(item.claim, budget):
                        found.append(item)
                    else:
                        unproved.append(item)
        return found

    def mended(self, candidate: Candidate) -> Mended:
        assert candidate.claim
        text = show(Statement((candidate.assumed,)) if candidate.assumed else candidate.statement)
        repair = Repair("assume" if candidate.assumed else "edit", text)
        return Mended(repair, candidate.claim, self._assumed(candidate.claim))


def repaired(result: Result) -> tuple[Mended, ...]:
    """The repairs of a refuted or ill-shaped claim, best first, each with the claim that it makes."""
    claim = result.claim
    barred = claim.problem is not None and claim.problem.kind in ("scope", "limit")
    if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED) or claim.raw is None or barred:
        return ()
    if sum(term.nodes for term in terms_of(claim.raw.facts)) > LARGEST_CLAIM:
        return ()
    workshop = Workshop(result, claim.raw)
    return tuple(map(workshop.mended, workshop.run()))


def repairs(result: Result) -> tuple[Repair, ...]:
    """Edits and assumptions with which a refuted or ill-shaped claim is proved, best first."""
    return tuple(mended.repair for mended in repaired(result))
