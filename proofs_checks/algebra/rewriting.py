"""Rewriting by equations between polynomials, each read from its largest monomial to the rest.

Monomials are ordered by the weight of their word, then its letters (later is greater), then their scalars:
traces and the like, heaviest first, and last the degree in the light scalars.
A rule for a word also rewrites inside traces.
"""

from bisect import insort
from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any, NamedTuple, Self

from flint import fmpq

from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.algebra.steps import Logic, Reason, Step
from proofs_checks.algebra.words import divide, scalar
from proofs_checks.kernel.algebra import UNIT, Monomial, Poly, Terms, times
from proofs_checks.kernel.translation import ZERO
from theory.language import ONE


class RewriteRule(NamedTuple):
    """`scalars` times `word` equals the sum of the `tail`."""

    step: Step
    scalars: str
    word: str
    tail: list[tuple[str, str, fmpq]]


Match = tuple[
    RewriteRule, str, str, str
]  # a rule, the scalars left over, and the words to its left and right
Log = list[tuple[fmpq, Match]]
Key = tuple[int, str, list[tuple[int, str]], tuple[int, str], str]

# Scalars that rank below every trace, so that a rule such as A v = s v still takes a trace to smaller ones.
_LIGHT = ("var", "size", "name", "pinv", "lmax")
# Letters that weigh more than their arguments, by this factor, so that their laws run towards plain products.
_EXPANDING = {"kron": 1, "vec": 1, "diagvec": 2, "hadamard": 3}


class Rewriter:
    def __init__(self, logic: Logic, meter: SearchMeter) -> None:
        self.logic, self.algebra, self.meter = logic, logic.algebra, meter
        self.plain: dict[str, RewriteRule] = {}  # by their word
        self.scaled: dict[Monomial, RewriteRule] = {}  # those with scalars on the left, or no word
        self.weights: dict[str, int] = {}
        self._reweighed: frozenset[str] = frozenset()
        self._keys: dict[Monomial, Key] = {}
        self._traces: dict[str, RewriteRule] = {}
        self.changed()

    def changed(self) -> None:
        """Forgets what held under the old rules."""
        self._matches: dict[Monomial, Match | None] = {}
        self._normal: dict[Monomial, Terms] = {}
        self._plain_traces: set[str] = set()
        self._reductions: dict[Poly, tuple[Poly, Log]] = {}

    def fork(self) -> Self:
        """The two share what they remember until the rules of one change."""
        other = copy(self)
        other.plain, other.scaled, other._traces = dict(self.plain), dict(self.scaled), dict(self._traces)
        return other

    def weight(self, letters: str) -> int:
        weights = self.weights
        try:
            return sum(map(weights.__getitem__, letters))
        except KeyError:
            return sum([weights[letter] if letter in weights else self._weigh(letter) for letter in letters])

    def _weigh(self, letter: str) -> int:
        kind, args, rows, cols = self.algebra.atoms[letter]
        weight = 1
        if kind == "tr" or kind == "transpose":
            weight = self.weight(args[0])
        elif kind == "summation":
            weight = 1 + self.weight("".join(*args[1].terms))
        elif kind in _EXPANDING:
            weight = 1 + _EXPANDING[kind] * sum(self.weight(word) for arg in args for _, word in arg.terms)
        elif kind == "log":
            weight = 2 + self._bulk(args[0])
        elif rows is ONE and cols is ONE and kind in (*_LIGHT, "generic", "witness", "ginv", "all", "some"):
            weight = 0
        elif rows is ONE and cols is ONE:
            heaviest = max((self.weight(s + w) for s, w in args[0].terms), default=0)
            weight = 2 + heaviest * (2 if kind == "rank" else 1)
        self.weights[letter] = weight
        return weight

    def _bulk(self, poly: Poly) -> int:
        """It counts every symbol, so that the logarithm of a product outweighs those of its factors."""
        total = 0
        for (scalars, word), c in poly.terms.items():
            total += c.p.bit_length() + c.q.bit_length()
            for letter in scalars + word:
                inner = sum(
                    self._bulk(arg) for arg in self.algebra.atoms[letter].args if isinstance(arg, Poly)
                )
                total += 1 + max(self.weight(letter), inner)
        return total

    def reweigh(self, letter: str, weight: int) -> None:
        """Gives a letter and its transpose a new weight. Rules that hold it have to be oriented again."""
        atoms = self.algebra.atoms
        self._reweighed |= {letter}
        self.weights = {
            x: w
            for x, w in self.weights.items()
            if x in self._reweighed or atoms[x].kind not in ("tr", *_EXPANDING)
        }
        self.weights[letter] = self.weights[self.algebra.mirror(letter)] = weight
        self._keys, self._traces = {}, {}
        self.changed()

    def key(self, monomial: Monomial) -> Key:
        key = self._keys.get(monomial)
        if key is None:
            scalars, word = monomial
            if not scalars:
                key = self.weight(word), word, [], (0, ""), ""
            elif word:
                key = self.weight(word), word, *self.key((scalars, ""))[2:]
            else:
                atoms = self.algebra.atoms
                ranks = [(self.weight(x), atoms[x].args[0] if atoms[x].kind == "tr" else x) for x in scalars]
                heavy = sorted([rank for rank in ranks if rank[0]], reverse=True)
                light = "".join([letter for weight, letter in reversed(ranks) if not weight])
                key = 0, "", heavy, (len(light), light), scalars
            self._keys[monomial] = key
        return key

    def rule(self, step: Step) -> RewriteRule:
        lead = max(step.poly.terms, key=self.key)
        step = self.logic.scaled(step, 1 / step.poly.terms[lead])
        return RewriteRule(
            step, *lead, [(s, w, -c) for (s, w), c in step.poly.terms.items() if (s, w) != lead]
        )

    def match(self, monomial: Monomial) -> Match | None:
        """The first rule that applies to a monomial."""
        if monomial not in self._matches:
            self._matches[monomial] = self._match(*monomial)
        return self._matches[monomial]

    def _match(self, scalars: str, word: str) -> Match | None:
        self.meter.spent += 1 + (len(self.plain) >> 5) + (len(self.scaled) >> 3 if scalars else 0)
        if word:
            for lead in self.plain:
                if lead in word:
                    left, _, right = word.partition(lead)
                    return self.plain[lead], scalars, left, right
        for letter in scalars:
            if letter not in self._plain_traces and (rule := self.trace_rule(letter)):
                return rule, scalars.replace(letter, "", 1), word, ""
        for (factor, lead), rule in self.scaled.items():
            if factor[-1:] in scalars and lead in word and (rest := divide(scalars, factor)) is not None:
                left, _, right = word.partition(lead) if lead else (word, "", "")
                return rule, rest, left, right
        return None

    def trace_rule(self, letter: str) -> RewriteRule | None:
        """A rule that takes a trace to smaller ones."""
        if letter not in self._traces and letter not in self._plain_traces:
            if self.algebra.atoms[letter].kind == "tr":
                for step in self.trace_equations(letter):
                    if step.poly and max(step.poly.terms, key=self.key) == (letter, ""):
                        self._traces[letter] = self.rule(step)
                        return self._traces[letter]
            self._plain_traces.add(letter)
        return self._traces.get(letter)

    def trace_equations(self, letter: str, scaled: bool = False) -> Iterator[Step]:
        """One equation for each place where a rule applies around the word of a trace."""
        word = self.algebra.atoms[letter].args[0]
        rules = (
            [*self.plain.values(), *(r for r in self.scaled.values() if r.word)]
            if scaled
            else self.plain.values()
        )
        self.meter.spend(2 + (len(rules) >> 3))
        for way in dict.fromkeys((word, self.algebra.mirror(word))):
            twice = way + way[:-1]
            for rule in rules:
                if rule.word in twice and len(rule.word) <= len(way):
                    start = twice.find(rule.word)
                    while 0 <= start < len(way):
                        yield self.closed(rule, (way + way)[start + len(rule.word) : start + len(way)])
                        start = twice.find(rule.word, start + 1)

    def closed(self, rule: RewriteRule, rest: str) -> Step:
        """The trace of a rule times a word."""
        closing = self.algebra.word(rest, rule.step.poly.cols)
        self.meter.spend(4 + 6 * len(rule.tail))
        poly, logic = self.algebra.trace(rule.step.poly * closing), self.logic
        return Step(ZERO, poly, lambda: logic.traced(logic.times(None, rule.step, closing)))

    def image(self, match: Match) -> list[tuple[Monomial, fmpq]]:
        """What a monomial is rewritten to."""
        rule, scalars, left, right = match
        normal, terms = self.algebra.normal, []
        self.meter.spend(1 + len(rule.tail))
        for s, w, c in rule.tail:
            if found := normal(left + w + right):
                s = times(s, found[0]) if found[0] else s
                terms.append(((times(scalars, s) if s else scalars, found[1]), c))
        return terms

    def reduce(self, poly: Poly) -> tuple[Poly, Log]:
        """The normal form, and the multiples of rules that were subtracted to reach it."""
        self.meter.spend(2 + len(poly.terms))
        if not any(map(self.match, poly.terms)):
            return poly, []
        terms, key, match = dict(poly.terms), self.key, self.match
        queue = sorted(map(key, terms))
        rest: Terms = {}
        log: Log = []
        while queue:
            top = queue.pop()
            monomial = top[4], top[1]
            if not (c := terms.pop(monomial)):
                continue
            if (found := match(monomial)) is None:
                rest[monomial] = rest[monomial] + c if monomial in rest else c
                continue
            log.append((c, found))
            if long := c.height_bits() >> 7:
                self.meter.spent += len(found[0].tail) * (long + long**2 // 64)
            for other, d in self.image(found):
                if other in terms:
                    terms[other] += c * d
                else:
                    terms[other] = c * d
                    insort(queue, key(other))
        return poly.like({monomial: c for monomial, c in rest.items() if c}), log

    def normal(self, poly: Poly) -> Poly:
        return self._reduction(poly)[0]

    def _reduction(self, poly: Poly) -> tuple[Poly, Log]:
        """`reduce`, remembered for as long as the rules stand."""
        self.meter.spend(2)
        if (found := self._reductions.get(poly)) is None:
            found = self._reductions[poly] = self.reduce(poly)
        return found

    def normal_terms(self, monomial: Monomial) -> Terms:
        """The normal form of one monomial, remembered for as long as the rules stand."""
        known = self._normal
        if monomial in known:
            return known[monomial]
        if not self.match(monomial):
            return known.setdefault(monomial, {monomial: UNIT})
        waiting = [monomial]
        images: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
        while waiting:
            top = waiting[-1]
            if top in known:
                waiting.pop()
            elif top in images:
                terms: Terms = {}
                for other, c in images[top]:
                    self.meter.spend(1 + len(known[other]))
                    for part, d in known[other].items():
                        terms[part] = terms[part] + c * d if part in terms else c * d
                known[top] = {part: c for part, c in terms.items() if c}
            elif found := self.match(top):
                images[top] = self.image(found)
                waiting += [other for other, _ in images[top]]
            else:
                known[top] = {top: UNIT}
        return known[monomial]

    def logged(self, poly: Poly, log: Log, sign: int = 1, start: Step | None = None) -> Step:
        """`poly` = 0, where it is `start` plus `sign` times the logged multiples."""
        algebra, one = self.algebra, self.logic.one  # a step that held the rewriter would keep it alive

        def reason() -> Reason:
            terms: list[Any] = [(UNIT, one, start, one)] if start else []
            for c, (rule, scalars, left, right) in log:
                size = poly.rows if rule.step.poly.is_scalar and not right else ONE
                before = scalar(algebra, scalars) * algebra.word(left, size)
                terms.append((c * sign, before, rule.step, algebra.word(right)))
            return ("combine", (terms,)) if terms else ("given", (ZERO, poly))

        return Step(ZERO, poly, reason)

    def to_normal(self, poly: Poly) -> tuple[Poly, Step]:
        """The normal form, and that the polynomial minus it is zero."""
        rest, log = self._reduction(poly)
        return rest, self.logged(poly - rest if rest else poly, log)

    def reduced(self, step: Step) -> Step:
        """The same theorem, of the normal form."""
        rest, log = self.reduce(step.poly) if step.kind == ZERO else self._reduction(step.poly)
        if not log:
            return step
        if step.kind == ZERO:
            return self.logged(rest, log, -1, step)
        return Step(
            step.kind, rest, partial(self.logic.changed, step, self.logged(rest - step.poly, log, -1))
        )
