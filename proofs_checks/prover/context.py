"""What is known at one point of a search, and the way to ask for more."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.algebra.completion import RuleSystem
from proofs_checks.algebra.patterns import Written
from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters, letters_of, monomial_factors, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import hadamard, pinv
from proofs_checks.kernel.rules import evident
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.grading import Gradings
from proofs_checks.prover.oracle import Oracle
from theory.language import Size

_SEALED = ("name", "summation", "all", "some", "witness")  # letters whose arguments are not met with them


class Square(NamedTuple):
    """weight m Z' F Z, where m is the product of the factors. In a scalar goal its trace is meant, with G."""

    weight: fmpq
    factors: tuple[Step, ...]
    F: Step | None
    Z: Poly
    G: Step | None = None


Tactic = Callable[["Context", Poly, int], Step | None]
Meeting = Callable[["Context", str], None]


class Move(NamedTuple):
    """A tactic or an extension, tried from its `level` on, and only once one of its `topics` has come up."""

    level: int
    function: Tactic
    topics: Set[str] = frozenset()
    top: int = limits.FULL.top  # above this level it is tried again, but no harder


class Strategy(NamedTuple):
    """Tactics prove a goal of their kind, extensions add to what is known, and meetings explain a letter."""

    tactics: Mapping[str, Sequence[Move]]
    extensions: Sequence[Move]
    meetings: Mapping[str, Meeting]
    other_meetings: Meeting


class Context:
    """A letter is *met* when its meaning has been added to the rules and facts. A fork may be thrown away."""

    def __init__(
        self, logic: Logic, meter: SearchMeter, oracle: Oracle, written: Written, strategy: Strategy
    ) -> None:
        self.logic, self.algebra, self.meter = logic, logic.algebra, meter
        self.oracle, self.written, self.strategy = oracle, written, strategy
        self.system = RuleSystem(logic, meter)
        self.gradings = Gradings(self.algebra)
        self.known: dict[Judgement, Step] = {}
        self.theorems: list[Step] = []  # what was assumed, and the goals of the link that have been shown
        self.facts: list[Step] = []  # what is semidefinite, for sums of squares to use
        self.dormant: list[Step] = []  # what is invertible, but whose inverse has not been needed
        self.stated: list[tuple[Step, Context]] = []  # equations, each with what was known before it
        self.met: dict[str, None] = {}
        self.topics: set[str] = set()  # the kinds of those letters, and "diagonal" if a hypothesis says so
        self.squares: dict[Poly, list[Square]] = {}  # the sums of squares found so far
        self.depth = 0  # suppositions made
        self.supposed: tuple[Poly, ...] = ()  # what they are about
        self.universals: Sequence[Judgement] = ()  # the hypotheses and goals that are about every index
        self.inside: tuple[Poly, ...] = ()  # the quantified statements that are being proved
        self.blind = False  # whether a letter stands for a null space, which the oracle cannot see
        self._done: set[tuple[Hashable, ...]] = set()
        self._failed: dict[Judgement, tuple[int, int]] = {}
        self._open: set[Judgement] = set()

    def fork(self) -> "Context":
        other = copy(self)
        other.system, other._failed = self.system.fork(), {}
        other.theorems = list(self.theorems)
        for name in ("known", "facts", "dormant", "stated", "met", "topics", "squares", "_done", "_open"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def supposing(self, step: Step) -> "Context":
        other = self.fork()
        other.depth, other.oracle, other._open = self.depth + 1, self.oracle.where(step.judgement), set()
        other.retry()
        other.supposed = (*self.supposed, step.poly)
        other.assume(step)
        return other

    def retry(self) -> None:
        """What was tried in vain may succeed under a new supposition."""
        self._done = {key for key in self._done if key[0] != "tried"}

    def reopen(self, blind: bool = False) -> None:
        """Makes a fork the start of a search of its own."""
        self._open = set()
        if blind:
            self.blind, self.depth = True, self.depth + 1

    @property
    def nested(self) -> bool:
        """Whether the goal in hand was set by a tactic."""
        return len(self._open) > 1

    @property
    def version(self) -> int:
        return self.system.version + len(self.facts)

    def first(self, *key: Hashable) -> bool:
        """True the first time that it is asked."""
        before = len(self._done)
        self._done.add(key)
        return len(self._done) > before

    def done(self, *key: Hashable) -> bool:
        return key in self._done

    def forget(self, *key: Hashable) -> None:
        self._done.discard(key)

    def untried(self, level: int, *key: Hashable) -> bool:
        """True once for each level, and again under a new supposition."""
        return self.first("tried", level, *key)

    def normal(self, poly: Poly) -> Poly:
        return self.system.normal(poly)

    def atoms(self, *kinds: str) -> Iterator[tuple[Poly, tuple[Any, ...]]]:
        """The letters of these kinds met so far, each with its arguments."""
        if not self.topics.isdisjoint(kinds):
            for letter in list(self.met):
                if (atom := self.algebra.atoms[letter]).kind in kinds:
                    yield self.algebra.word(letter), atom.args

    def meet(self, poly: Poly) -> None:
        """Learns what each new letter means."""
        for letter in letters_of(poly):
            if letter not in self.met and (kind := self.algebra.atoms[letter].kind) != "tr":
                partner = self.algebra.mirror(letter)
                if kind == "transpose":
                    letter, partner = partner, letter
                kind, args, _, _ = self.algebra.atoms[letter]
                for arg in args:
                    if isinstance(arg, Poly) and kind not in _SEALED:
                        self.meet(arg)
                if letter not in self.met:
                    self.met.update({letter: None, partner: None})
                    self.topics.update((kind, self.algebra.atoms[partner].kind))
                    self.strategy.meetings.get(kind, self.strategy.other_meetings)(self, letter)

    def assume(self, step: Step) -> None:
        """Learns a hypothesis. One that gives the value of a variable replaces the variable."""
        self.theorems.append(step)
        if step.kind != ZERO:
            return self.learn(step)
        self.known[step.judgement] = step
        poly = step.poly
        if poly.is_square and not poly.is_scalar and len(poly.terms) == 2:
            D = -poly.like(dict([min(poly.terms.items(), key=lambda term: term[1])]))
            if sole_letter(D) and poly == hadamard(D, self.algebra.identity(D.rows)) - D:
                self.topics.add("diagonal")  # its equation becomes a rule only beside an entrywise product
                return None
        self.meet(poly)
        self.stated.append((step, self.fork()))
        for monomial in sorted(poly.terms, key=self.system.key, reverse=True):
            letter = sole_letter(part := poly.like({monomial: poly.terms[monomial]}))
            if (
                letter
                and self.algebra.atoms[letter].kind in UNKNOWNS
                and letter not in all_letters([poly - part])
            ):
                return self.system.eliminate(letter, step)
        return self.system.add(step)

    def learn(self, *steps: Step | None) -> None:
        for step in steps:
            if step is None or evident(step.judgement):
                continue
            self.known[step.judgement] = step
            if step.kind == INVERTIBLE:
                self._learn_invertible(step)
                continue
            self.meet(step.poly)
            if step.kind == ZERO:
                self.system.add(step)
            elif self.first("fact", step.poly):
                self.facts.append(step)
                if step.poly != step.poly.T:
                    self.system.add(*self.logic.law("semidefinite_is_symmetric", step, A=step.poly))

    def _learn_invertible(self, step: Step) -> None:
        A = step.poly
        if not self.first("invertible", A):
            return
        self.meet(A)
        self.known[Judgement(INVERTIBLE, A.T)] = self.logic.invertible_transpose(step)
        if factors := monomial_factors(A):
            self.learn(*(self.logic.invertible_factor(step, factor) for factor in factors[1:]))
        elif len(A.terms) == 1 or sole_letter(pinv(A)) in self.met:
            self.activate(step)
        else:
            self.dormant.append(step)

    def activate(self, invertible: Step) -> None:
        """Lets rewriting use the inverse of an invertible matrix."""
        A, G = invertible.poly, pinv(invertible.poly)
        if not self.first("active", frozenset((A, A.T))):
            return
        self.dormant = [step for step in self.dormant if step.poly != A]
        self.meet(G)
        right, left = self.logic.inverse(invertible)
        inverse = Step(INVERTIBLE, G, partial(self.logic.invertible_by, left, G, A))
        self.known.setdefault(inverse.judgement, inverse)
        if A.is_scalar and (reciprocal := sole_letter(G)):
            self.system.units[reciprocal] = sole_letter(A)
            if sole_letter(A):
                self.system.units[sole_letter(A)] = reciprocal
        self.system.add(right, left)

    def at_hand(self, kind: str, poly: Poly) -> Step | None:
        judgement = Judgement(kind, poly)
        return self.logic.given(kind, poly) if evident(judgement) else self.known.get(judgement)

    def equal(self, poly: Poly) -> Step | None:
        """poly = 0, if the rules as they stand show it."""
        rest, step = self.system.to_normal(poly)
        return None if rest else step

    def restated(self, step: Step | None, poly: Poly, level: int = 0) -> Step | None:
        """What a step says, said of a polynomial that equals its own."""
        equation = step and self.prove(ZERO, poly - step.poly, level)
        return step and equation and self.logic.changed(step, equation)

    def _due(self, moves: Sequence[Move], level: int) -> Iterator[tuple[Tactic, int]]:
        for start, function, topics, top in moves:
            if start <= level and (not topics or not self.topics.isdisjoint(topics)):
                yield function, min(level, top)

    def prove(self, kind: str, poly: Poly, level: int = 0) -> Step | None:
        """Tries each tactic up to this level."""
        if step := self.at_hand(kind, poly):
            return step
        goal = Judgement(kind, poly)
        tried, version = self._failed.get(goal, (-1, -1))
        if (
            goal in self._open
            or (tried >= level and version == self.version)
            or len(self._open) > limits.DEEPEST_SUBGOAL
        ):
            return None
        if (level or self.meter.spent > limits.ORACLE_STEP) and self._open and not self.oracle.allows(goal):
            return None
        self._open.add(goal)
        try:
            self.meter.spend(20)
            self.meet(poly)
            for tactic, effort in self._due(self.strategy.tactics[kind], level):
                with self.meter.attempt(limits.TACTIC_WORK[effort]):
                    if step := tactic(self, poly, effort):
                        assert step.judgement == goal, tactic
                        self.known[goal] = step
                        return step
        finally:
            self._open.discard(goal)
        self._failed[goal] = level, self.version
        return None

    def likely(self, kind: str, poly: Poly, level: int = 0) -> Step | None:
        """Proves a guess, without spending anything on one that an instance contradicts."""
        if step := self.at_hand(kind, poly):
            return step
        return self.prove(kind, poly, level) if self.oracle.allows(Judgement(kind, poly)) else None

    def use(self, title: str, level: int = 0, /, **values: Poly | Size) -> list[Step]:
        """The conclusions of a law or lemma, or none if its hypotheses cannot be proved at this level."""
        self.meter.spend(150)
        return self.logic.using(title, lambda need: self.prove(*need, level), values) or []

    def extend(self, goal: Poly, level: int) -> None:
        """Adds consequences that may bear on a goal, until it reduces to zero."""
        for extension, effort in self._due(self.strategy.extensions, level):
            version = self.system.version
            with self.meter.attempt(limits.TACTIC_WORK[effort]):
                extension(self, goal, effort)
                if self.system.version != version and not self.normal(goal):
                    return

    def attack(self, kind: str, poly: Poly, top: int, start: int = 0) -> Step | None:
        """Extends what is known and tries the tactics, with growing effort."""
        self.meet(poly)
        for level in range(start, top + 1):
            for _ in range(limits.EXTENSION_ROUNDS[level]):
                if step := self.at_hand(kind, poly):
                    return step
                version = self.version
                self.extend(poly, level)
                if self.version == version:
                    break
                if level and (step := self.prove(kind, poly, 0)):
                    return step
            if step := self.prove(kind, poly, level):
                return step
        return None

    def semidefinite(self, poly: Poly, level: int = 0) -> Step | None:
        return self.likely(SEMIDEFINITE, poly, level) if poly.is_square else None

    def invertible(self, poly: Poly, level: int = 0) -> Step | None:
        return self.likely(INVERTIBLE, poly, level) if poly.is_square else None
