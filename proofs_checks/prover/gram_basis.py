"""Which squares might make up a goal: the words Z and scalar multipliers m of the terms m Z' F Z."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, rotations, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.prover.context import Context
from proofs_checks.prover.grading import Grading
from theory.language import ONE, Size

# By level of effort: the most elements in one Gram matrix, and the most unknowns in all.
CAPS = ((24, 1500), (30, 3000), (36, 5000), (40, 6000))
MOST_WORDS = 1500
MOST_MULTIPLIERS = 1500

Exponents = tuple[tuple[str, int], ...]


class Chip(NamedTuple):
    word: str
    rows: Size
    cols: Size


class GramBlock(NamedTuple):
    """The terms m Z' F Z, or m tr(Z' F Z G), where m is the product of the `factors`."""

    factors: tuple[Step, ...]
    F: Step | None
    G: Step | None
    rows: Size
    cols: Size
    parity: int


class GramBasis:
    """Candidates have a cost, which is 0 for pieces of the goal and grows with each letter that is added."""

    def __init__(self, context: Context, goal: Poly, facts: Sequence[Step], seeds: Sequence[Poly]) -> None:
        self.context, self.algebra, self.goal, self.seeds = context, context.algebra, goal, seeds
        self.units = context.system.units
        self.matrices = [fact for fact in facts if not fact.poly.is_scalar]
        self.signs = {x: fact for fact in facts if fact.poly.is_scalar and (x := sole_letter(fact.poly))}
        self.bounds = [fact for fact in facts if fact.poly.is_scalar and not self._of_signs(fact.poly)]
        self.polys = [goal, *(fact.poly for fact in facts)]
        equations = [step.poly for step in context.system.sources]
        context.meter.spend(60 + 6 * sum(len(poly.terms) for poly in (*equations, *self.polys)))
        self.grading = Grading(self.algebra, equations, self.polys)

    def _of_signs(self, poly: Poly) -> bool:
        return len(poly.terms) == 1 and all(x in self.signs for x in next(iter(poly.terms))[0])

    def _degree(self, step: Step | None) -> int:
        return self.grading.degree("".join(next(iter(step.poly.terms)))) if step else 0

    def _chip(self, word: str, size: Size) -> Chip:
        atoms = self.algebra.atoms
        return Chip(word, atoms[word[0]].rows, atoms[word[-1]].cols) if word else Chip("", size, size)

    def _pieces(self, poly: Poly) -> Iterator[Chip]:
        """The ends of the words of a polynomial; in a scalar, the stretches of its traces."""
        algebra = self.algebra
        yield Chip("", poly.cols, poly.cols)
        for _, word in poly.terms:
            for way in (word, algebra.mirror(word))[: 1 + poly.is_square]:
                yield from (self._chip(way[i:], poly.cols) for i in range(len(way)))
        for letter in letters_of(poly) if poly.is_scalar else ():
            if algebra.atoms[letter].kind == "tr":
                word = algebra.atoms[letter].args[0]
                thin = algebra.atoms[word[0]].rows is ONE
                for way in (word, algebra.mirror(word)):
                    if thin:
                        yield from (self._chip(way[i:], ONE) for i in range(1, len(way)))
                        continue
                    for turn in rotations(way):
                        size = algebra.atoms[turn[0]].rows
                        yield from (self._chip(turn[:k], size) for k in range(len(turn) // 2 + 2))

    def _add(self, chips: dict[Chip, int], found: Iterable[Chip], cost: int) -> None:
        for chip in found:
            if chip not in chips and len(chips) < MOST_WORDS and (monomial := self.algebra.normal(chip.word)):
                self.context.meter.spend(2)
                for _, word in self.context.system.normal_terms(("", monomial[1])):
                    if word or chip.rows is chip.cols:
                        chips.setdefault(self._chip(word, chip.cols), cost)

    def chips(self, level: int) -> dict[Chip, int]:
        algebra, goal = self.algebra, self.goal
        chips: dict[Chip, int] = {}
        sources = [goal, *(fact.poly for fact in self.bounds if goal.is_scalar)]
        sources += [seed for seed in self.seeds if goal.is_scalar or seed.cols is goal.cols]
        if level < 0:
            return {Chip("", ONE, ONE): 0}
        self._add(chips, (chip for poly in sources for chip in self._pieces(poly)), 0)
        if level and goal.is_scalar:
            sizes = dict.fromkeys(fact.poly.rows for fact in self.matrices)
            self._add(chips, (Chip("", size, size) for size in sizes), 1)
        rules = (rule.step.poly for rule in self.context.system.rules) if level else ()
        letters = sorted(
            {y for poly in (*self.polys, *rules) for x in letters_of(poly) for y in (x, algebra.mirror(x))}
        )
        prefixes = [self._chip(x, ONE) for x in letters if not algebra.word(x).is_scalar] if level else []
        for fact in self.matrices if level else ():
            prefixes += [self._chip(w[len(w) // 2 :], ONE) for _, w in fact.poly.terms if len(w) > 2]
        for _, args in self.context.atoms("pinv") if level else ():
            words = [w for _, w in args[0].terms if len(w) > 2]
            prefixes += [
                self._chip(w[i:], ONE) for w in words for i in range(max(len(w) // 2 - 1, 1), len(w) - 1)
            ]
        prefixes = list(dict.fromkeys(prefixes))
        for cost in range(1, level + 1):
            last = sorted(
                (chip for chip in chips if chips[chip] == cost - 1), key=lambda chip: len(chip.word)
            )
            longer = (
                Chip(p.word + c.word, p.rows, c.cols) for c in last for p in prefixes if p.cols is c.rows
            )
            self._add(chips, longer, cost)
        return chips

    def _exponents(self, scalars: str, divisor: str = "") -> Exponents | None:
        """A quotient of scalars as powers, a reciprocal being a negative power."""
        powers: dict[str, int] = defaultdict(int)
        for sign, letters in ((1, scalars), (-1, divisor)):
            for x in letters:
                if "" < self.units.get(x, "") < x:
                    powers[self.units[x]] -= sign
                else:
                    powers[x] += sign
        exponents = tuple(sorted((x, k) for x, k in powers.items() if k))
        return exponents if all(k > 0 or self.units.get(x) for x, k in exponents) else None

    def _letters(self, exponents: Iterable[tuple[str, int]]) -> str:
        return "".join(sorted(x * k if k > 0 else self.units[x] * -k for x, k in exponents if k))

    def multipliers(self, level: int) -> dict[str, int]:
        """Scalar monomials and their costs: divisors of the goal's, over those of facts, and neighbours."""
        atoms = self.algebra.atoms
        ours = list(dict.fromkeys(s for s, _ in self.goal.terms))
        theirs = list(dict.fromkeys(s for poly in self.polys[1:] for s, _ in poly.terms if s))
        theirs += [s for rule in self.context.system.rules for s, _, _ in rule.tail if s and rule.word]
        theirs = list(dict.fromkeys(theirs))
        divisors = {"": None}
        for scalars in ours:
            parts = [[x * k for k in range(scalars.count(x) + 1)] for x in dict.fromkeys(scalars)]
            if len(scalars) <= 9 and len(divisors) < MOST_MULTIPLIERS:
                divisors |= dict.fromkeys(map("".join, product(*parts)))
        costs = dict.fromkeys([*divisors, *ours], 0)

        def offer(scalars: str, divisor: str, cost: int) -> None:
            if len(costs) < MOST_MULTIPLIERS and (exponents := self._exponents(scalars, divisor)) is not None:
                self.context.meter.spend(3)
                costs.setdefault(self._letters(exponents), cost)

        for fact in theirs[:40]:
            if by := "".join(x for x in fact if x in self.units):
                for divisor in list(divisors)[:40]:
                    offer(divisor, by, 0)
        for divisor in divisors if level else ():
            offer(divisor * 2, "", 1)
        products = [
            s for poly in self.polys for s, w in poly.terms if w or sum(atoms[x].kind == "tr" for x in s) > 1
        ]
        letters = {x for s in (*ours, *theirs) for x in s if atoms[x].kind != "tr" or x in self.units}
        letters |= {x for s in products for x in s}
        for cost in range(1, level + 1):
            for scalars in [s for s in costs if costs[s] == cost - 1]:
                for x in sorted(letters):
                    for k in (1, 2)[x not in self.signs :]:
                        offer(scalars + x * k, "", cost)
                        offer(scalars, x * k, cost)
        return costs

    def _scalar_parts(self, level: int) -> dict[int, list[tuple[int, tuple[Step, ...], str]]]:
        """By degree: a cost, nonnegative factors, and a monomial to be squared."""
        bounds: list[tuple[int, tuple[Step, ...]]] = [(0, ()), *((0, (fact,)) for fact in self.bounds)]
        if level:
            bounds += [(1, pair) for pair in combinations(self.bounds[:8], 2)]
        degrees = [sum(map(self._degree, facts)) for _, facts in bounds]
        parts = defaultdict(list)
        for scalars, cost in self.multipliers(level).items():
            exponents = self._exponents(scalars) or ()
            if all(x in self.signs for x, k in exponents if k % 2):
                odd = tuple(self.signs[x] for x, k in exponents if k % 2)
                half, degree = self._letters((x, k // 2) for x, k in exponents), self.grading.degree(scalars)
                self.context.meter.spend(3 + len(bounds))
                for (extra, facts), more in zip(bounds, degrees, strict=True):
                    if cost + extra <= level:
                        parts[degree + more].append((cost + extra, odd + facts, half))
        return parts

    def blocks(self, level: int, paired: bool) -> dict[GramBlock, list[tuple[str, str]]]:
        """Each Gram block with its elements, which are monomials. `paired` allows the terms tr(Z' F Z G).

        Level -1 is for a scalar goal, and uses no matrices: a linear program in the scalar facts.
        """
        chips, level = self.chips(level), max(level, 0)
        grading, parts = self.grading, self._scalar_parts(level)
        target = grading.degree("".join(next(iter(self.goal.terms))))
        middles: dict[Size, list[tuple[Step | None, int]]] = defaultdict(lambda: [(None, 0)])
        for fact in self.matrices:
            middles[fact.poly.rows].append((fact, self._degree(fact)))
        found: list[tuple[int, int, int, GramBlock, tuple[str, str]]] = []
        for (word, rows, cols), cost in chips.items():
            degree = target - 2 * grading.degree(word)
            for i, (F, first) in enumerate(middles[rows]):
                for j, (G, second) in enumerate(middles[cols] if paired else [(None, 0)]):
                    if G and (not F or (rows is cols and j < i)):
                        continue
                    for extra, factors, half in parts.get(degree - first - second, ()):
                        if cost + extra <= level:
                            block = GramBlock(factors, F, G, rows, cols, grading.parity(half + word))
                            found.append(
                                (
                                    cost + extra,
                                    len(word) + len(half) + len(factors),
                                    len(found),
                                    block,
                                    (half, word),
                                )
                            )
        self.context.meter.spend(3 * len(found))
        widest, unknowns = CAPS[level]
        blocks: dict[GramBlock, list[tuple[str, str]]] = defaultdict(list)
        for *_, block, element in sorted(found):
            if len(blocks[block]) < widest and unknowns > 0:
                blocks[block].append(element)
                unknowns -= len(blocks[block])
        return {block: elements for block, elements in blocks.items() if elements}
