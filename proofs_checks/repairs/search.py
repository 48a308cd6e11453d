"""The search for repairs: candidates by their cost, sifted on exact instances, and then proved."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache, partial
from heapq import heappop, heappush, merge
from itertools import count, islice
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from proofs_checks.engine.results import Repair, Result, Verdict
from proofs_checks.exact import Pool
from proofs_checks.kernel import Rejected
from proofs_checks.prover import FULL, Budget, Doubt, Stuck, TimedOut, prove
from proofs_checks.repairs import limits, recalling, redefining
from proofs_checks.repairs.bench import Bench, is_lively, lively_counterexample, says
from proofs_checks.repairs.derived import Deriver, Lead, unshaped
from proofs_checks.repairs.edits import Editor, vocabulary
from proofs_checks.repairs.fitting import Fitter
from proofs_checks.repairs.forgotten import guesses
from proofs_checks.repairs.instantiating import Speaker
from proofs_checks.repairs.merit import COMMON, Critic, doubt_of_place
from proofs_checks.repairs.offers import Mended, accepts, amended, as_read
from proofs_checks.repairs.subject import AFTER_THE_VALUE, sound_side, subject_of
from proofs_checks.repairs.variants import facts_of, holds_at, is_order, links, stating, with_fact
from theory.language import (
    Claim,
    Distribution,
    Fact,
    Link,
    Problem,
    Relation,
    Statement,
    make_claim,
    parse_statement,
    show,
    terms_of,
)
from theory.language.builders import gap


def outright_proof(claim: Claim, budget: Budget, doubt: Doubt | None = None) -> dict[str, Any] | None:
    """A certificate with no conditions. The caller has seen the claim hold at an instance."""
    try:
        certificate = prove(claim, budget, doubt=doubt)
    except (Stuck, TimedOut, Rejected):
        return None
    return certificate if accepts(claim, certificate) else None


class _Refuted(Exception):
    """A candidate has failed at an instance, while its proof was being looked for."""


class Amendment(NamedTuple):
    """An edited raw statement, or the claim's own with raw facts to assume. `price` includes doubt."""

    price: float
    cost: float
    statement: Statement
    assumed: tuple[Fact, ...] = ()
    is_known: bool = False  # it is a result that a course teaches, or the author's own with a better define
    definition: str = ""


def _suspects(result: Result, raw: Statement) -> list[bool]:
    """Whether an edit of each fact could help: it is at fault, or a premise of one that is false."""
    claim = result.claim
    if claim.statement is None:
        return [make_claim("", Statement(((x,),)), claim.scope).statement is None for x in raw.facts]
    premises = [x for link in links(claim) if result.failed in link.conclusions for x in link.premises]
    return [fact == result.failed or fact in premises for fact in claim.statement.facts]


def _fitted(result: Result, raw: Statement) -> list[Amendment]:
    """With the distribution that the subject of the false one seems to have."""
    claim, failed = result.claim, result.failed
    if not isinstance(failed, Distribution):
        return []
    written = raw.facts[facts_of(claim).index(failed)]
    assert isinstance(written, Distribution)
    premises = next(link.premises for link in links(claim) if failed in link.conclusions)
    found = sorted(Fitter(claim, premises, written, failed).guesses(), key=itemgetter(0))
    return [Amendment(cost, cost, with_fact(raw, written, guess)) for cost, guess in found]


def _known(result: Result, raw: Statement, speaker: Speaker) -> Iterator[Amendment]:
    for price, known in recalling.recalled(raw, _at_fault(result, raw), speaker):
        if known:
            yield Amendment(price, price, known.statement, known.assumed, is_known=True)
        else:
            yield Amendment(price, price, raw)


def _redefining(claim: Claim, raw: Statement, speaker: Speaker, bench: Bench) -> Iterator[Amendment]:
    for price, better in redefining.redefinitions(claim, speaker, bench):
        if better:
            yield Amendment(price, price, better.statement, is_known=True, definition=better.text)
        else:
            yield Amendment(price, price, raw)


def _at_fault(result: Result, raw: Statement) -> Fact:
    """The raw fact that is false, or the last that is ill-formed."""
    if result.failed in (typed := facts_of(result.claim)):
        return raw.facts[typed.index(result.failed)]
    return next(
        (
            x
            for x, is_suspect in zip(raw.facts[::-1], _suspects(result, raw)[::-1], strict=True)
            if is_suspect
        ),
        raw.facts[-1],
    )


def _under(assumed: tuple[Fact, ...], statement: Statement) -> list[Link]:
    return [Link((*assumed, *link.premises), link.conclusions) for link in statement.links]


def _candidates(result: Result, raw: Statement) -> Iterator[Amendment]:
    """Cheapest first, and among equals the later place: it is a copy that is left unchanged by mistake."""
    claim, editor = result.claim, Editor(raw, vocabulary(result.claim, raw))
    suspects, typed = _suspects(result, raw), facts_of(claim)
    edits = []
    for i in range(len(editor.sides)):
        if places := [j for j, sides in enumerate(editor.places) if i in sides and suspects[j]]:
            is_first = i == editor.places[places[0]][0]
            doubt = (
                cache(partial(doubt_of_place, claim, typed[places[0]], is_first))
                if typed
                else lambda cost: 0.0
            )
            edits += [(cost + doubt(cost), cost, build) for cost, build in editor.of_side(i)]
    edits += [(cost, cost, build) for cost, build in editor.of_whole()]
    edits.reverse()
    edits.sort(key=itemgetter(0))
    singles = (Amendment(price, cost, build()) for price, cost, build in edits[: limits.MOST_EDITS])
    pairs = (Amendment(cost, cost, build()) for cost, build in islice(editor.pairs(), limits.MOST_PAIRS))
    assuming = (Amendment(cost, cost, raw, facts) for cost, facts in guesses(claim))
    return merge(_fitted(result, raw), singles, pairs, assuming, key=itemgetter(0))


class RepairSearch:
    """The search for the repairs of one claim. The cheapest candidate always takes the next test."""

    def __init__(self, result: Result, raw: Statement, deriving: bool) -> None:
        self.claim, self.raw, self.fresh = result.claim, raw, _candidates(result, raw)
        self.subject = subject_of(result) if deriving else None
        self.routes = unshaped(self.claim, _at_fault(result, raw)) if deriving else []
        self.kept = sound_side(self.claim, _at_fault(result, raw)) if deriving else None
        if self.subject:
            self.routes += Deriver(self.claim, self.subject).derivations()
        self.bench = Bench(result.claim, result.counterexample)
        self.found: list[Mended] = []
        if deriving:
            speaker = Speaker(self.claim, raw.facts, self.bench.dense)
            known = self._from(recalling.LEAST, _known(result, raw, speaker))
            defines = self._from(redefining.LEAST, _redefining(self.claim, raw, speaker, self.bench))
            self.fresh = merge(self.fresh, known, defines, key=itemgetter(0))
        self.critic = Critic(result.claim, self.bench)
        self.met: set[Hashable] = {(raw, ())}  # the candidates typed, and what the edits of orders say
        self.waiting: list[tuple[float, int, float, Iterator[float]]] = []  # for their next test
        self.upcoming, self.order = next(self.fresh, None), count()
        self.dearest = limits.DEAREST  # the price at which the search ends
        self.wants_edits = True  # until a value is worked out
        self.symbols_typed = self.failures = self.failed_work = 0

    def _from(self, least: float, candidates: Iterator[Amendment]) -> Iterator[Amendment]:
        """Candidates that are dear to make: none is until the price is reached, or once a repair is found."""
        yield Amendment(least, least, self.raw)  # has been met, so it only keeps their place
        while not self.found and (candidate := next(candidates, None)):
            yield candidate

    def run(self) -> Iterator[None]:
        """Fills `found`, and pauses between tests once it has become slow."""
        routes = sorted(self.routes, key=itemgetter(0))
        while routes:
            route = routes.pop(0)
            yield from self._guess(route.price)
            if self.found:
                break
            if isinstance(route, Lead):
                routes = sorted([*routes, *route.routes], key=itemgetter(0))
                continue
            _, repairs, is_slow, may_assume = route
            if is_slow:
                yield
            if mended := next(filter(None, map(self._derived, islice(repairs, limits.MOST_DERIVED))), None):
                if self._restates(mended):
                    break
                self.found.append(mended)
                if not may_assume:
                    return
                self.fresh = (candidate for candidate in self.fresh if candidate.assumed)
                self.wants_edits = False
                break
        yield from self._guess(limits.DEAREST)

    def _guess(self, dearest: float) -> Iterator[None]:
        """Tests candidates up to this price."""
        waiting = self.waiting
        while (
            self.bench.meter.work < limits.INSTANCE_WORK
            and len(self.found) < limits.MOST_REPAIRS
            and self.failures < limits.MOST_FAILURES
        ):
            upcoming = self.upcoming if self.bench.meter.work < limits.WORK_ON_FRESH else None
            price = min(waiting[0][0] if waiting else inf, upcoming.price if upcoming else inf)
            if price > min(dearest, self.dearest):
                return
            if upcoming and not (waiting and waiting[0][0] == price):
                cost, tests, self.upcoming = upcoming.cost, self._tests(upcoming), next(self.fresh, None)
            else:
                _, _, cost, tests = heappop(waiting)
            if self.bench.meter.work + self.failed_work > limits.SLOW:
                yield
            if (doubt := next(tests, inf)) < inf:
                heappush(waiting, (max(price, cost + doubt), next(self.order), cost, tests))

    def _derived(self, repair: Repair) -> Mended | None:
        """If it says something new, holds at its instances, and is proved."""
        with suppress(Problem):
            if self._is_spoilt(repair) or self.critic.forms.is_trivial(claim := as_read(self.claim, repair)):
                return None
            pools = [Pool(claim, link) for link in links(claim)]
            if any(lively_counterexample(pool, limits.DERIVED_LOOK) or not is_lively(pool) for pool in pools):
                return None
            if certificate := outright_proof(claim, FULL):
                return self._mended(repair, claim, certificate, pools)
        return None

    def _is_spoilt(self, repair: Repair) -> bool:
        written = parse_statement(repair.text, self.claim.scope.names)
        if repair.kind == "edit":
            return self.bench.spoils(written.links)
        return self.bench.spoils(_under(tuple(written.facts), self.raw))

    def _restates(self, mended: Mended) -> bool:
        """Whether a condition is only the false order with its moments worked out, or a longer form of it."""
        if not (mended.assumed and self.subject and self.subject.sides):
            return False
        facts = [self.subject.typed, *mended.assumed]
        if len(mended.repair.text) > len(show(self.subject.raw)):
            facts = [*map(_rearranged, facts)]
        old, new = stating(self.claim, (), facts[0]), stating(self.claim, (), *facts[1:])
        return says(old, self.bench.dense) == says(new, self.bench.dense)

    def _mended(self, repair: Repair, claim: Claim, certificate: dict[str, Any], pools: list[Pool]) -> Mended:
        assumed = claim.scope.assumptions[len(self.claim.scope.assumptions) :]
        return Mended(
            repair, claim, assumed, certificate, tuple(next(iter(pool.seen)).instance() for pool in pools)
        )

    def _is_new(self, key: Hashable) -> bool:
        is_new = key not in self.met
        self.met.add(key)
        return is_new

    def _tests(self, candidate: Amendment) -> Iterator[float]:
        """Ever dearer tests, with the doubt that each leaves, and last the proof."""
        _, cost, statement, assumed, is_known, definition = candidate
        raw_links = _under(assumed, statement)
        if (statement is self.raw and not assumed) or (is_known and self.found):
            return
        if self.bench.spoils(raw_links) or not self._is_new((statement, assumed)):
            return
        self.symbols_typed += sum(term.nodes for term in terms_of(assumed or statement.facts))
        if self.symbols_typed > limits.TYPING_WORK:
            return
        try:
            claim = amended(self.claim, statement, assumed)
        except Problem:
            return
        doubt = self.critic.of_form(claim, COMMON if is_known else cost)
        if self.kept and self.kept[0] not in terms_of(statement.facts):
            doubt = max(doubt, self.kept[1])
        if self.subject and not (is_known and assumed) and (self.subject.sides or not definition):
            doubt = max(doubt, self.subject.doubt(claim, cost, bool(assumed)))
        if is_known and assumed and self.subject and self.subject.asks_for_a_value:
            doubt = max(doubt, AFTER_THE_VALUE)
        yield doubt

        has_order = any(map(is_order, statement.facts))
        if has_order:
            self.bench.widen()
        if self.bench.spoils(raw_links):
            return
        if has_order and not assumed and not self._is_new(says(claim, self.bench.dense)):
            return
        unlikely = (has_order or assumed) and cost + doubt > limits.LIKELY
        pools, look = [], limits.GLANCE if unlikely else limits.FIRST_LOOK
        for link in links(claim):
            pools.append(pool := Pool(claim, link))
            if not self.bench.survives(pool, look) or (more := self.critic.of_values(cost, pool)) == inf:
                return
            doubt = doubt if is_known else max(doubt, more)
        yield doubt

        is_wanted = assumed or definition or self.wants_edits
        if is_wanted and not any(_repeats(pools[0], better, bool(assumed)) for better in self.found):
            with suppress(_Refuted, Problem):
                self._prove(candidate._replace(price=cost + doubt), pools)

    def _prove(self, candidate: Amendment, pools: list[Pool]) -> None:
        """Keeps the repair if it is proved as its text reads."""

        def look_again(work: float = 0) -> None:
            if not all(self.bench.survives(pool, limits.SECOND_LOOK) for pool in pools):
                raise _Refuted

        if not all(map(self.bench.survives_nearby, pools)):
            return
        if candidate.assumed:
            repair = Repair("assume", show(Statement((candidate.assumed,))))
        else:
            repair = Repair("edit", show(candidate.statement), definition=candidate.definition)
        is_equation = not candidate.assumed and all(x.kind == "zero" for x in pools[0].link.conclusions)
        is_likely = (
            candidate.price == candidate.cost < (limits.LIKELY_EQUATION if is_equation else limits.LIKELY)
        )
        budget = limits.LIKELY_BUDGET if is_likely or candidate.is_known else limits.FIRST_BUDGET
        if self.found or self.failures:
            budget = limits.LATER_BUDGET
        claim = as_read(self.claim, repair)
        if certificate := outright_proof(claim, budget, look_again):
            self.found.append(self._mended(repair, claim, certificate, pools))
            self.dearest = min(self.dearest, candidate.price + limits.RUNNER_UP)
        elif not self.found:
            self.failed_work += budget.work
            look_again()
            self.failures += 1


def _rearranged(fact: Fact) -> Fact:
    """Says the same for orders of matrices whose gaps are proportional. Those of scalars always are."""
    if isinstance(fact, Relation) and is_order(fact) and not fact.left.shape.is_scalar:
        return Relation(">=", gap(fact), gap(fact))
    return fact


def _repeats(pool: Pool, better: Mended, assumes: bool) -> bool:
    """Whether the pool's claim only says again what a better repair says, or assumes more."""
    points = list(islice(pool.seen, limits.COMPARED_POINTS))
    if assumes or better.assumed:
        return bool(better.assumed) and all(holds_at(x, fact) for fact in better.assumed for x in points)
    return says(pool.claim, points) == says(better.claim, points)


def searching(result: Result, deriving: bool = True) -> Iterator[Mended | None]:
    """The repairs of a refuted or ill-shaped claim, best first. Each None before them is a chance to pause.

    There is none unless the search is slow, as counted in work. Without `deriving` each is a small change.
    """
    claim = result.claim
    barred = claim.problem is not None and claim.problem.kind in ("scope", "limit")
    if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED) or claim.raw is None or barred:
        return
    if sum(term.nodes for term in terms_of(claim.raw.facts)) <= limits.LARGEST_CLAIM:
        search = RepairSearch(result, claim.raw, deriving)
        yield from search.run()
        yield from search.found


def repaired(result: Result, deriving: bool = True) -> tuple[Mended, ...]:
    """The repairs of a refuted or ill-shaped claim, best first, each with the claim that it makes."""
    return tuple(mended for mended in searching(result, deriving) if mended)


def repairs(result: Result) -> tuple[Repair, ...]:
    """Edits and assumptions with which a refuted or ill-shaped claim is proved, best first."""
    return tuple(mended.repair for mended in repaired(result))
