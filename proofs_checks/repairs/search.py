"""The search for repairs: candidates by their cost, sifted on exact instances, and then proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from heapq import heappop, heappush, merge
from itertools import count, islice
from math import inf
from operator import attrgetter
from typing import Any

from proofs_checks.engine.results import Repair, Result, Verdict
from proofs_checks.exact import Point, Pool, Undefined
from proofs_checks.exact.enclosures import precisely
from proofs_checks.kernel import Rejected
from proofs_checks.prover import Budget, Doubt, Stuck, TimedOut, prove
from proofs_checks.repairs import limits
from proofs_checks.repairs.bench import Bench, says
from proofs_checks.repairs.edits import Editor, vocabulary
from proofs_checks.repairs.forgotten import guesses
from proofs_checks.repairs.merit import Critic, doubt_of_place, is_lively
from proofs_checks.repairs.offers import Mended, accepts, amended, as_read
from proofs_checks.repairs.variants import facts_of, holds_at, is_order, links
from theory.language import Claim, Fact, Link, Problem, Statement, make_claim, show, terms_of


def outright_proof(claim: Claim, budget: Budget, doubt: Doubt | None = None) -> dict[str, Any] | None:
    """A certificate with no conditions. The caller has seen the claim hold at an instance."""
    try:
        certificate = prove(claim, budget, doubt=doubt)
    except (Stuck, TimedOut, Rejected):
        return None
    return certificate if accepts(claim, certificate) else None


class _Refuted(Exception):
    """A candidate has failed at an instance, while its proof was being looked for."""


@dataclass
class Candidate:
    """An edited raw statement, or the claim's own with raw facts to assume. The rest is filled in later."""

    cost: float
    statement: Statement
    assumed: tuple[Fact, ...] = ()
    doubt: float = 0.0
    claim: Claim | None = None
    pools: list[Pool] = field(default_factory=list)  # one for each link

    @property
    def price(self) -> float:
        return self.cost + self.doubt

    @property
    def links(self) -> list[Link]:
        return [Link((*self.assumed, *x.premises), x.conclusions) for x in self.statement.links]


def _suspects(result: Result, raw: Statement) -> list[bool]:
    """Whether an edit of each fact could help: it is at fault, or a premise of one that is false."""
    claim = result.claim
    if claim.statement is None:
        return [make_claim("", Statement(((x,),)), claim.scope).statement is None for x in raw.facts]
    premises = [x for link in links(claim) if result.failed in link.conclusions for x in link.premises]
    return [fact == result.failed or fact in premises for fact in claim.statement.facts]


def _edited(result: Result, raw: Statement) -> Iterator[Candidate]:
    """Cheapest first, and among equals the later place: it is a copy that is left unchanged by mistake."""
    claim, editor = result.claim, Editor(raw, vocabulary(result.claim, raw))
    suspects, typed = _suspects(result, raw), facts_of(claim)
    edits = []
    for i in range(len(editor.sides)):
        if places := [j for j, sides in enumerate(editor.places) if i in sides and suspects[j]]:
            doubt = cache(partial(doubt_of_place, claim, typed[places[0]])) if typed else lambda cost: 0.0
            edits += [(cost, doubt(cost), build) for cost, build in editor.of_side(i)]
    edits += [(cost, 0.0, build) for cost, build in editor.of_whole()]
    edits.reverse()
    edits = sorted(edits, key=lambda edit: edit[0] + edit[1])[: limits.MOST_EDITS]
    singles = (Candidate(cost, build(), doubt=doubt) for cost, doubt, build in edits)
    pairs = (Candidate(cost, build()) for cost, build in islice(editor.pairs(), limits.MOST_PAIRS))
    return merge(singles, pairs, key=_price)


def _candidates(result: Result, raw: Statement) -> Iterator[Candidate]:
    assuming = (Candidate(cost, raw, facts) for cost, facts in guesses(result.claim))
    seen = {(raw, tuple[Fact, ...]())}
    for candidate in merge(_edited(result, raw), assuming, key=_price):
        if (key := (candidate.statement, candidate.assumed)) not in seen:
            seen.add(key)
            yield candidate


_price = attrgetter("price")


class Workshop:
    """The search for the repairs of one claim. An instance that kills a candidate is tried on the next."""

    def __init__(self, result: Result, raw: Statement) -> None:
        self.claim, self.fresh = result.claim, _candidates(result, raw)
        self.bench = Bench(result.claim, result.counterexample)
        self.critic = Critic(result.claim, self.bench)
        self.counterexample = result.counterexample
        self.meter = self.bench.pool.meter
        self.symbols_typed = self.proving_work = 0
        self.said: set[tuple[str, ...]] = set()  # by the edits of orders that have survived their instances
        self.found: list[Mended] = []

    def _typed(self, candidate: Candidate) -> Claim | None:
        self.symbols_typed += sum(
            term.nodes for term in terms_of(candidate.assumed or candidate.statement.facts)
        )
        if self.symbols_typed <= limits.TYPING_WORK:
            with suppress(Problem):
                return amended(self.claim, candidate.statement, candidate.assumed)
        return None

    def _survives(self, pool: Pool, work: int) -> bool:
        before = pool.meter.work
        failed = pool.counterexample(work)
        if failed is None and pool.seen and not (is_lively(pool) and any(pool.generic())):
            failed = pool.counterexample(limits.LONGER_IF_SCARCE * work)
        return self._noted(failed, pool.meter.work - before)

    def _survives_nearby(self, pool: Pool) -> bool:
        before, start = pool.meter.work, self.counterexample
        with precisely():
            failed = (
                next(filter(pool.problem.fails, pool.near(start, limits.NEAR_DRAWS)), None) if start else None
            )
        return self._noted(failed, pool.meter.work - before)

    def _noted(self, failed: Point | None, work: float) -> bool:
        self.meter.work += limits.POOL_WORK + work
        if failed is not None:
            self.bench.add(failed)
        return failed is None

    def _doubt_of_values(self, candidate: Candidate, claim: Claim) -> float:
        is_bound = not candidate.assumed and any(map(is_order, candidate.statement.facts))
        said = says(claim, self.bench.near()[:2]) if is_bound else ()
        if said in self.said or self.bench.spoils_in_other_units(candidate.links):
            return inf
        doubt, look = 0.0, limits.FIRST_LOOK if candidate.price <= limits.LIKELY else limits.GLANCE
        for link in links(claim):
            candidate.pools.append(pool := Pool(claim, link))
            if not (_has_sizes(pool) and self._survives(pool, look)):
                return inf
            try:
                with precisely():
                    doubt = max(doubt, self.critic.of_values(claim, candidate.cost, pool))
            except Undefined:
                return inf
            if doubt == inf:
                return inf
        if is_bound:
            self.said.add(said)
        return doubt

    def _examine(self, candidate: Candidate) -> None:
        """Takes a candidate through its next test, which can only add to the doubt."""
        self.meter.work += limits.SCREENING_WORK
        if self.bench.spoils(candidate.links):
            candidate.doubt = inf
        elif candidate.claim:
            candidate.doubt = max(candidate.doubt, self._doubt_of_values(candidate, candidate.claim))
        elif claim := self._typed(candidate):
            candidate.claim = claim
            candidate.doubt = max(candidate.doubt, self.critic.of_form(claim, candidate.cost))
        else:
            candidate.doubt = inf

    def _queue(self) -> Iterator[Candidate]:
        """The cheapest candidate, again and again. One that has pools has passed every test, and leaves."""
        waiting: list[tuple[float, int, Candidate]] = []
        order, upcoming = count(), next(self.fresh, None)
        while (waiting or upcoming) and self.meter.work < limits.INSTANCE_WORK:
            if upcoming and not (waiting and waiting[0][0] <= upcoming.price):
                candidate, upcoming = upcoming, next(self.fresh, None)
            else:
                candidate = heappop(waiting)[2]
            yield candidate
            if not candidate.pools:
                self._examine(candidate)
                if candidate.doubt < inf:
                    heappush(waiting, (candidate.price, next(order), candidate))

    def _repeats(self, candidate: Candidate, better: Mended) -> bool:
        """Whether it only says again what a better repair says, or assumes more."""
        assert candidate.claim
        points = list(islice(candidate.pools[0].seen, 3))
        if candidate.assumed or better.assumed:
            return bool(better.assumed) and all(holds_at(x, fact) for fact in better.assumed for x in points)
        return says(candidate.claim, points) == says(better.claim, points)

    def _look_again(self, candidate: Candidate, work: float = 0) -> None:
        """Stops the search for a proof that has become long, if more instances show that there is none."""
        if not all(self._survives(pool, limits.SECOND_LOOK) for pool in candidate.pools):
            raise _Refuted

    def _proves(self, candidate: Candidate, budget: Budget) -> bool:
        """Keeps the repair if it is proved as its text reads."""
        if candidate.assumed:
            repair = Repair("assume", show(Statement((candidate.assumed,))))
        else:
            repair = Repair("edit", show(candidate.statement))
        try:
            claim = as_read(self.claim, repair)
        except Problem:
            return False
        if not (certificate := outright_proof(claim, budget, partial(self._look_again, candidate))):
            self.proving_work += budget.work
            return False
        assumed = claim.scope.assumptions[len(self.claim.scope.assumptions) :]
        instances = tuple(next(iter(pool.seen)).instance() for pool in candidate.pools)
        self.found.append(Mended(repair, claim, assumed, certificate, instances))
        return True

    def run(self) -> Iterator[None]:
        """Fills `found`, and pauses between steps once it has become slow."""
        dearest, failures = inf, 0
        for candidate in self._queue():
            if candidate.price > dearest or len(self.found) == limits.MOST_REPAIRS:
                return
            if self.meter.work + self.proving_work > limits.SLOW:
                yield
            if not candidate.pools or any(self._repeats(candidate, better) for better in self.found):
                continue
            if not all(map(self._survives_nearby, candidate.pools)):
                continue
            budget = limits.SMALL_BUDGET
            if not self.found and failures < limits.MOST_LARGE_BUDGETS and not (failures and candidate.doubt):
                likely = not failures and not candidate.doubt and candidate.cost < limits.LIKELY
                budget = limits.LIKELY_BUDGET if likely else limits.LARGE_BUDGET
            with suppress(_Refuted):
                if self._proves(candidate, budget):
                    dearest = min(dearest, candidate.price + limits.RUNNER_UP)
                elif not self.found:
                    self._look_again(candidate)
                    failures += 1
            if failures == limits.MOST_FAILED_PROOFS:
                return


def _has_sizes(pool: Pool) -> bool:
    """Whether some sizes suit the hypotheses. None do if a tall matrix is to have full row rank."""
    return any(pool.sizing.fit([size] * len(pool.sizing.names)) is not None for size in (2, 1, 3))


def searching(result: Result) -> Iterator[Mended | None]:
    """The repairs of a refuted or ill-shaped claim, best first. Each None before them is a chance to pause.

    There is none unless the search is slow, as counted in work.
    """
    claim = result.claim
    barred = claim.problem is not None and claim.problem.kind in ("scope", "limit")
    if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED) or claim.raw is None or barred:
        return
    if sum(term.nodes for term in terms_of(claim.raw.facts)) <= limits.LARGEST_CLAIM:
        workshop = Workshop(result, claim.raw)
        yield from workshop.run()
        yield from workshop.found


def repaired(result: Result) -> tuple[Mended, ...]:
    """The repairs of a refuted or ill-shaped claim, best first, each with the claim that it makes."""
    return tuple(mended for mended in searching(result) if mended)


def repairs(result: Result) -> tuple[Repair, ...]:
    """Edits and assumptions with which a refuted or ill-shaped claim is proved, best first."""
    return tuple(mended.repair for mended in repaired(result))
