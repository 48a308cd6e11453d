"""Completion: where two rules overlap, the difference of their results is a new equation."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Self

from proofs_checks.algebra import limits
from proofs_checks.algebra.budget import SearchMeter
from proofs_checks.algebra.rewriting import Match, Rewriter, RewriteRule
from proofs_checks.algebra.steps import Logic, Step
from proofs_checks.algebra.words import divide, gcd, letters_of, row_partition, scalar
from proofs_checks.kernel.algebra import UNIT, Poly, Terms
from proofs_checks.kernel.translation import injections
from theory.language import ONE


class RuleSystem(Rewriter):
    """A rewriter that takes new equations. `units` maps each scalar known to be nonzero to its reciprocal."""

    def __init__(self, logic: Logic, meter: SearchMeter) -> None:
        super().__init__(logic, meter)
        self.sources: list[Step] = []
        self.units: dict[str, str] = {}
        self.version = 0
        self._order = count()
        self._closings: set[tuple[str, str]] = set()
        self._pending: list[tuple[int, int, Step]] = []
        # Overlaps: the second rule's word starts at this place in the first's.
        self._pairs: list[tuple[int, int, RewriteRule, RewriteRule, int]] = []

    def fork(self) -> Self:
        other = super().fork()
        other.sources, other.units = list(self.sources), dict(self.units)
        other._closings = set(self._closings)
        other._pending, other._pairs = list(self._pending), list(self._pairs)
        return other

    @property
    def rules(self) -> list[RewriteRule]:
        return [*self.plain.values(), *self.scaled.values()]

    @property
    def absurd(self) -> Step | None:
        """1 = 0, if that has been derived."""
        rule = self.scaled.get(("", ""))
        return rule.step if rule else None

    def add(self, *equations: Step) -> None:
        for equation in equations:
            if equation.poly:
                self.sources.append(equation)
                self._push(equation)
        self._settle()

    def add_partition(self, equation: Step) -> None:
        """Adds the sum of a partition's projectors, which says nothing once it is split into blocks."""
        if (step := self.reduced(equation)).poly:
            self.sources.append(equation)
            self._install(self.rule(step))

    def eliminate(self, letter: str, equation: Step) -> None:
        """Adds an equation so that it replaces this letter by its other terms."""
        both = {letter, self.algebra.mirror(letter)}
        others = (
            self.weight(s if equation.poly.is_scalar else w)
            for s, w in equation.poly.terms
            if s + w not in both
        )
        self.reweigh(letter, 1 + max(others, default=0))
        for rule in self.rules:
            if not both.isdisjoint(letters_of(rule.step.poly)):
                self._withdraw(rule)
        self.add(equation)

    def _push(self, step: Step) -> None:
        size = max(map(len, map("".join, step.poly.terms)), default=0)
        heappush(self._pending, (size, next(self._order), step))

    def _withdraw(self, rule: RewriteRule) -> None:
        if rule.scalars or not rule.word:
            del self.scaled[rule.scalars, rule.word]
        else:
            del self.plain[rule.word]
        self._push(rule.step)

    def _settle(self) -> None:
        while self._pending:
            step = self.reduced(self._pending[0][2])
            heappop(self._pending)
            if step.poly:
                self._orient(step)

    def _orient(self, step: Step) -> None:
        logic, rule = self.logic, self.rule(step)
        if not rule.word and not step.poly.is_scalar:
            corner = logic.corner(step.poly)
            self._push(logic.times(corner.T, step, corner))
        elif divided := self._divided(rule):
            self._push(divided)
        elif not self._split(rule):
            self._install(rule)
            if rule.word:
                self._push(logic.transposed(rule.step))

    def _divided(self, rule: RewriteRule) -> Step | None:
        """The equation times a unit, where that takes scalars from its leading word."""
        if not rule.scalars or not self.units:
            return None
        poly = rule.step.poly
        leading = Poly(
            self.algebra, ONE, ONE, {(s, ""): c for (s, w), c in poly.terms.items() if w == rule.word}
        )
        common = rule.scalars
        for s, _ in leading.terms:
            common = gcd(common, s)
        inverses = "".join(sorted(self.units.get(x, "") for x in common))
        compound = (
            [x for x in self.units if self.units[x] == ""] if len(leading.terms) > 1 and rule.word else []
        )
        for factor in filter(None, [inverses, *compound]):
            product = self.normal(leading * scalar(self.algebra, factor))
            if product and max(map(self.key, product.terms)) < self.key((rule.scalars, "")):
                return self.logic.times(scalar(self.algebra, factor), rule.step)
        return None

    def _split(self, rule: RewriteRule) -> bool:
        """Adds the block rows of an equation whose leading word is in one, and says if they replace it."""
        algebra, atoms = self.algebra, self.algebra.atoms
        for word, flipped in ((rule.word, False), (algebra.mirror(rule.word), True)):
            if word and atoms[word[0]].kind == "injection":
                step = self.logic.transposed(rule.step) if flipped else rule.step
                if lengths := row_partition(step.poly):
                    if word[1:] == algebra.mirror(word[0]) and not rule.scalars:
                        rows = [self.logic.times(J.T, step) for J in injections(algebra, lengths)]
                        if not any(row.poly for row in rows):
                            return False
                    for J in injections(algebra, lengths):
                        self._push(self.logic.times(J.T, step))
                    return all(not w or atoms[w[0]].kind == "injection" for _, w in step.poly.terms)
        return False

    def _install(self, rule: RewriteRule) -> None:
        self.meter.spent += 10 + len(self.plain) + len(self.scaled)
        for old in [old for old in self.rules if rule.word in old.word]:
            if divide(old.scalars, rule.scalars) is not None:
                self._withdraw(old)
        self.version += 1
        self.changed()
        if rule.scalars or not rule.word:
            self.scaled[rule.scalars, rule.word] = rule
        else:
            self.plain[rule.word] = rule
            letters = dict.fromkeys("".join([scalars for scalars, _ in self.scaled]))
            if reducible := {x for x in letters if self._holds(x, rule.word) and self.trace_rule(x)}:
                for old in [old for old in self.scaled.values() if not reducible.isdisjoint(old.scalars)]:
                    self._withdraw(old)
                self.changed()
        u = rule.word
        for other in self.rules:
            v = other.word
            if v[:2] in u or v[0] == u[-1:]:
                self._pair(rule, other)
            if other is not rule and (u[:2] in v or u[0] == v[-1:]):
                self._pair(other, rule)

    def _holds(self, letter: str, word: str) -> bool:
        kind, args, _, _ = self.algebra.atoms[letter]
        return kind == "tr" and (word in args[0] * 2 or self.algebra.mirror(word) in args[0] * 2)

    def _pair(self, first: RewriteRule, second: RewriteRule) -> None:
        """Notes each place in the first rule's word at which the second's may start."""
        u, v = first.word, second.word
        if not v:
            if first.scalars and (u or first.scalars < second.scalars) and gcd(first.scalars, second.scalars):
                self._note_overlap(first, second, len(u))
            return
        start = u.find(v[0], 1 if first is second or len(v) > len(u) else 0)
        while start >= 0:
            if v.startswith(u[start:]) or u.startswith(v, start):
                self._note_overlap(first, second, start)
            start = u.find(v[0], start + 1)

    def _note_overlap(self, first: RewriteRule, second: RewriteRule, start: int) -> None:
        length = max(len(first.word), start + len(second.word))
        if first.scalars or second.scalars:
            length += len(first.scalars + second.scalars) - len(gcd(first.scalars, second.scalars))
        if length <= limits.LONGEST_OVERLAP[-1]:
            heappush(self._pairs, (length, next(self._order), first, second, start))

    def _stands(self, rule: RewriteRule) -> bool:
        return (self.scaled.get((rule.scalars, rule.word)) or self.plain.get(rule.word)) is rule

    def completing(self, level: int) -> Iterator[None]:
        """Works through the overlaps, shortest first, and pauses after each batch that found a rule."""
        stop, batch, seen = self.meter.spent + limits.COMPLETION_WORK[level], 2, self.version
        self._settle()
        while self._pairs and self.meter.spent < stop:
            length = self._pairs[0][0]
            crowded = len(self.plain) + len(self.scaled) > limits.MOST_RULES[level]
            if length > (limits.SHORT_OVERLAP if crowded else limits.LONGEST_OVERLAP[level]):
                break
            _, _, first, second, start = heappop(self._pairs)
            if self._stands(first) and self._stands(second):
                self._resolve(first, second, start)
            if self.version >= seen + batch:
                yield
                batch, seen = 2 * batch, self.version
        if self.version != seen:
            yield

    def complete(self, level: int) -> None:
        for _ in self.completing(level):
            pass

    def _resolve(self, first: RewriteRule, second: RewriteRule, start: int) -> None:
        """Adds the difference of an overlap's two results, unless a third rule lies strictly inside it."""
        u, v = first.word, second.word
        word = u + v[len(u) - start :]
        if start and len(word) > len(u) and any(map(word[1:-1].__contains__, self.plain)):
            return
        common = gcd(first.scalars, second.scalars)
        one = first, divide(second.scalars, common) or "", "", word[len(u) :]
        other = second, divide(first.scalars, common) or "", word[:start], word[start + len(v) :]
        if (difference := self._difference(word, one, other)).poly:
            self._push(difference)
            self._settle()

    def _difference(self, word: str, first: Match, second: Match) -> Step:
        terms: Terms = {}
        for monomial, c in [*[(monomial, -c) for monomial, c in self.image(first)], *self.image(second)]:
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        atoms = self.algebra.atoms
        rows, cols = (atoms[word[0]].rows, atoms[word[-1]].cols) if word else (ONE, ONE)
        poly = Poly(self.algebra, rows, cols, {monomial: c for monomial, c in terms.items() if c})
        return self.logged(poly, [(UNIT, first), (-UNIT, second)])

    def _cyclic_overlaps(self) -> Iterator[Step]:
        short = [rule for rule in self.plain.values() if len(rule.word) <= limits.LONGEST_CYCLIC_RULE]
        rules = short[: limits.MOST_CYCLIC_RULES]
        for rule in rules:
            u = rule.word
            if rule.step.poly.is_square and self._first_closing(u, ""):
                yield self.closed(rule, "")
            for other in rules:
                v = other.word
                for k in range(1, min(len(u), len(v))):
                    if u[-k:] != v[:k]:
                        continue
                    for j in range(min(len(u), len(v)) - k + 1):
                        closes = (
                            v[len(v) - j :] == u[:j] if j else other.step.poly.cols is rule.step.poly.rows
                        )
                        if closes and self._first_closing(u, rest := v[k : len(v) - j]):
                            yield self.closed(rule, rest)
                            yield self.closed(other, u[j:-k])

    def _first_closing(self, word: str, rest: str) -> bool:
        new = (word, rest) not in self._closings
        self._closings.add((word, rest))
        return new

    def _add_if_linear(self, equation: Step, wanted: set[str]) -> None:
        """Products of traces breed more of their kind, so one is kept only if it is of traces in play."""
        atoms, step = self.algebra.atoms, self.reduced(equation)
        traces = [[x for x in scalars if atoms[x].kind == "tr"] for scalars, _ in step.poly.terms]
        if step.poly and all(len(product) < 2 or wanted.issuperset(product) for product in traces):
            self._push(step)
            self._settle()

    def close_traces(self, polys: list[Poly], rounds: int = 2) -> None:
        """Adds what the rules say of traces beyond their normal forms: rules also overlap around a circle."""
        wanted = {x for poly in polys for x in letters_of(self.normal(poly))}
        for step in self._cyclic_overlaps():
            self._add_if_linear(step, wanted)
        seen: set[str] = set()
        for _ in range(rounds):
            found = [x for poly in polys for x in letters_of(self.normal(poly)) if x not in seen]
            seen.update(found)
            traces = [x for x in dict.fromkeys(found) if self.algebra.atoms[x].kind == "tr"]
            equations = [
                step for x in traces[: limits.MOST_TRACES] for step in self.trace_equations(x, scaled=True)
            ]
            for step in equations:
                self._add_if_linear(step, wanted)
            polys = [*polys, *(step.poly for step in equations)]
