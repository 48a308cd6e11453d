"""The search for a short way from one polynomial to another, or to a simpler one, by citable equations."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from proofs_checks.algebra.equations import Equations, Replacement
from proofs_checks.algebra.replacing import size, spelling
from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly

MOST_TERMS = 80
WORK = 16_000  # for one search, in the products of terms that the algebra counts
SIMPLIFYING_WORK, STAGE_WORK = 5_000, 40
MOST_TIDYINGS = 12  # rounds of the tidy rules, after each step


class Rewritten(NamedTuple):
    """A polynomial, with the stage before it and the rules that led from there."""

    poly: Poly
    before: "Rewritten | None" = None
    rules: tuple[Replacement, ...] = ()
    cost: float = 0.0

    @property
    def path(self) -> list["Rewritten"]:
        return [*self.before.path, self] if self.before else [self]


def _arguments(poly: Poly) -> str:
    """The spelling of everything inside the polynomial's functions."""
    atoms = poly.algebra.atoms
    return "\0".join(spelling(x) for y in all_letters([poly]) for x in atoms[y].args if isinstance(x, Poly))


class Frontier:
    """The polynomials reached from one. The smallest is taken further first."""

    def __init__(self, equations: Equations, start: Poly, extra: Sequence[Replacement]) -> None:
        self.equations, self.rules = equations, [*equations.stated, *extra]
        start = equations.known.cancelled(start)
        self.settled: list[Rewritten] = []  # the stages to which no tidy rule applies
        self.reached = {start: Rewritten(start)}
        self.waiting: list[tuple[float, int, Rewritten]] = [(0, 0, Rewritten(start))]
        self.algebra, self._allowance = start.algebra, start.algebra.allowance

    @property
    def work(self) -> float:
        """All that the algebra has done since this search began."""
        return self._allowance - self.algebra.allowance

    def _tidied(self, stage: Rewritten) -> list[Rewritten]:
        """The stages of applying tidy rules until none applies: those inside functions, and then the rest."""
        stages, poly, used = [], stage.poly, list[Replacement]()
        for _ in range(MOST_TIDYINGS):
            rules = [rule for rule in (*self.equations.stated, *self.equations.of_letters(poly)) if rule.tidy]
            before, text, inner = poly, spelling(poly), _arguments(poly)
            for rule in rules:
                if rule.pattern.key in inner and (new := self.equations.inside(rule, poly)) != poly:
                    stages.append(stage := Rewritten(new, stage, (*used, rule), stage.cost + 1))
                    poly, used = new, []
                    break
                if rule.pattern.key in text and (new := rule(poly)) is not poly:
                    poly = new
                    used.append(rule)
            if poly is before or len(poly.terms) > MOST_TERMS:
                break
        return (
            [*stages, Rewritten(poly, stage, tuple(dict.fromkeys(used)), stage.cost + 0.8)]
            if used
            else stages
        )

    def _add(self, stage: Rewritten) -> None:
        known = self.reached.get(stage.poly)
        if known is not None and known.cost <= stage.cost and stage.before is not None:
            return
        stages = [stage, *self._tidied(stage)]
        self.settled.append(stages[-1])
        if stages[-1].poly not in self.reached:
            heappush(self.waiting, (size(stages[-1].poly) + 2 * stage.cost, len(self.reached), stages[-1]))
        for each in stages:
            if each.poly not in self.reached or each.cost < self.reached[each.poly].cost:
                self.reached[each.poly] = each

    def advance(self) -> None:
        stage = heappop(self.waiting)[2]
        if stage.before is None:
            self._add(stage)
        poly = stage.poly
        text, inner, weight = spelling(poly), _arguments(poly), size(poly)
        self.algebra.spend(STAGE_WORK)
        for rule in (*self.rules, *self.equations.of_letters(poly)):
            results = [rule(poly)] if rule.pattern.key in text else []
            if rule.pattern.key in inner:
                results.append(self.equations.inside(rule, poly))
            for new in results:
                self.algebra.spend(weight)
                if new is not poly and len(new.terms) <= MOST_TERMS:
                    self._add(
                        Rewritten(self.equations.known.cancelled(new), stage, (rule,), stage.cost + rule.cost)
                    )
            if self.work > WORK:
                break


def simplifications(equations: Equations, poly: Poly) -> list[Rewritten]:
    """The forms of a polynomial that a short search reaches, simplest first."""
    frontier = Frontier(equations, poly, ())
    while frontier.waiting and frontier.work < SIMPLIFYING_WORK:
        frontier.advance()
    return sorted(frontier.settled, key=lambda stage: size(stage.poly) + stage.cost / 4)


def simplified(equations: Equations, poly: Poly) -> Rewritten:
    return simplifications(equations, poly)[0]


def meeting(
    equations: Equations, left: Poly, right: Poly, extra: Sequence[Replacement] = ()
) -> tuple[Rewritten, Rewritten] | None:
    """A way from each of two polynomials to the same one."""
    ours, theirs = Frontier(equations, left, extra), Frontier(equations, right, extra)
    while not (common := [poly for poly in ours.reached if poly in theirs.reached]):
        open_ = [x for x in (ours, theirs) if x.waiting]
        if not open_ or ours.work > WORK:
            return None
        for frontier in open_:
            frontier.advance()
    pairs = ((ours.reached[poly], theirs.reached[poly]) for poly in common)
    return min(pairs, key=lambda pair: pair[0].cost + 1.2 * pair[1].cost)
