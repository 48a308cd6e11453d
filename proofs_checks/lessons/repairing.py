"""Repairs: likely edits and forgotten hypotheses, filtered on exact instances and then proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from heapq import merge
from itertools import islice
from typing import NamedTuple

from proofs_checks.instances import Generator, Seeded
from proofs_checks.instances import matrices as mx
from proofs_checks.lessons.edits import Editor
from proofs_checks.lessons.forgotten import guesses
from proofs_checks.lessons.trials import Bench, Trial, is_proved, links
from proofs_checks.lessons.trivial import is_trivial
from proofs_checks.prover.budget import Budget
from proofs_checks.results import Repair, Result, Verdict
from theory.language import Claim, Fact, Problem, Statement, make_claim, show, terms_of, type_fact

MOST_REPAIRS = 3
RUNNER_UP = 0.12  # how much dearer than the best repair another may be
LARGEST_CLAIM = 400  # symbols
MOST_EDITS, MOST_PAIRS = 2_500, 600
TYPING_WORK = 60_000  # symbols, over all the candidates
TRIAL_WORK = 250_000
MOST_PROOFS, FIRST_BUDGET = 10, Budget(1, 60_000)
MOST_RETRIES, SECOND_BUDGET = 3, Budget(3, 300_000)


class Candidate(NamedTuple):
    """An edited raw statement, or the claim's own with raw facts to assume."""

    cost: float
    statement: Statement
    assumed: tuple[Fact, ...] = ()


class Mended(NamedTuple):
    """A repair, the proved claim that it makes, and the typed facts that it assumes, if it is no edit."""

    repair: Repair
    claim: Claim
    assumed: tuple[Fact, ...]


def _candidates(claim: Claim, raw: Statement) -> Iterator[Candidate]:
    editor = Editor(claim, raw)
    edits = (Candidate(*edit) for edit in editor.ranked(MOST_EDITS))
    pairs = (Candidate(*edit) for edit in islice(editor.pairs(), MOST_PAIRS))
    assumptions = (Candidate(cost, raw, facts) for cost, facts in guesses(claim))
    seen = {(raw, tuple[Fact, ...]())}
    for candidate in merge(edits, assumptions, pairs, key=lambda candidate: candidate.cost):
        if candidate[1:] not in seen:
            seen.add(candidate[1:])
            yield candidate


class Workshop:
    """The search for the repairs of one claim. Every instance that kills a candidate is tried on the next."""

    def __init__(self, result: Result) -> None:
        self.claim = claim = result.claim
        self.bench = Bench(claim.scope)
        self.typing, self.work = 0, 0.0
        if result.counterexample:
            self.bench.add(result.counterexample)
        generator, choices = Generator(claim.scope, (), (), claim.dimensions, claim.sizes), Seeded()
        for _ in range(2):
            if instance := generator.draw(choices, largest=3, style="generic"):
                self.bench.add(instance)

    def typed(self, candidate: Candidate) -> Mended | None:
        claim, scope = self.claim, self.claim.scope
        if not candidate.assumed:
            self.typing += sum(term.nodes for term in terms_of(candidate.statement.facts))
            if self.typing > TYPING_WORK:
                return None
            edited = make_claim(claim.name, candidate.statement, scope, claim.span)
            return Mended(Repair("edit", ""), edited, ()) if edited.statement else None
        with suppress(Problem):
            facts = tuple(type_fact(fact, scope) for fact in candidate.assumed)
            stronger = replace(scope, assumptions=(*scope.assumptions, *facts))
            return Mended(Repair("assume", ""), replace(claim, scope=stronger, slip=False, note=""), facts)
        return None

    def fails_on_bench(self, mended: Mended) -> bool:
        claim, bench = mended.claim, self.bench
        return any(
            all(name in point.sizes for name in claim.sizes)
            and all(size.at(point.sizes) >= 1 for size in claim.dimensions)
            and all(bench.truth(fact, point) for fact in mended.assumed)
            and any(bench.broken(link, point) for link in links(claim))
            for point in bench.points
        )

    def survives(self, claim: Claim, work: int) -> bool:
        """Whether each link holds at its instances, of which one has no zero variable and a size above 1."""
        for link in links(claim):
            trial = Trial(claim, link)
            passed = trial.generic() and trial.varied(work if trial.passed else work / 2)
            self.work += 500 + trial.meter.work
            if trial.failed is not None and len(self.bench.points) < 30:
                self.bench.add(trial.failed.instance())
            sizes, names = trial.problem.sizes, trial.problem.active
            if not passed or not any(
                not any(mx.is_zero(point.values[name]) for name in names)
                and (not sizes or any(point.sizes[name] > 1 for name in sizes))
                for point in trial.passed
            ):
                return False
        return True

    def plausible(self, candidate: Candidate) -> Mended | None:
        mended = self.typed(candidate)
        if mended is None or self.fails_on_bench(mended) or is_trivial(mended.claim, self.claim):
            return None
        if not self.survives(mended.claim, 3_000):
            return None
        text = show(Statement((candidate.assumed,)) if candidate.assumed else candidate.statement)
        return mended._replace(repair=replace(mended.repair, text=text))

    def run(self, raw: Statement) -> list[Mended]:
        found: list[Mended] = []
        unproved: list[Mended] = []
        dearest = float("inf")
        for candidate in _candidates(self.claim, raw):
            spent = self.work > TRIAL_WORK or len(unproved) >= MOST_PROOFS
            if spent or candidate.cost > dearest or len(found) == MOST_REPAIRS:
                break
            if mended := self.plausible(candidate):
                if is_proved(mended.claim, FIRST_BUDGET):
                    found.append(mended)
                    dearest = min(dearest, candidate.cost + RUNNER_UP)
                elif self.survives(mended.claim, 15_000):
                    unproved.append(mended)
        if found:
            return found
        return list(islice((x for x in unproved[:MOST_RETRIES] if is_proved(x.claim, SECOND_BUDGET)), 1))


def repaired(result: Result) -> tuple[Mended, ...]:
    """The repairs of a refuted or ill-shaped claim, best first, each with the claim that it makes."""
    claim = result.claim
    barred = claim.problem is not None and claim.problem.kind in ("scope", "limit")
    if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED) or claim.raw is None or barred:
        return ()
    if sum(term.nodes for term in terms_of(claim.raw.facts)) > LARGEST_CLAIM:
        return ()
    return tuple(Workshop(result).run(claim.raw))


def repairs(result: Result) -> tuple[Repair, ...]:
    """Edits and assumptions with which a refuted or ill-shaped claim is proved, best first."""
    return tuple(mended.repair for mended in repaired(result))
