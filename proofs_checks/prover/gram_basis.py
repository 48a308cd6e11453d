"""Which squares might make up a goal: the words Z and scalar multipliers m of the terms m Z' F Z."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import letters_of, rotations, sole_letter, traced_words
from proofs_checks.kernel.algebra import Monomial, Poly, times
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from theory.language import ONE, Size

LINEAR = -1  # the level at which a scalar goal uses no matrices: a linear program in the scalar facts

Chip = tuple[str, Size, Size]  # a word with its rows and columns
Price = tuple[int, int]  # a cost and a length; what has the least is tried first
Multiplier = tuple[tuple[Step, ...], str]  # nonnegative factors, and scalars that are squared


class GramBlock(NamedTuple):
    """The terms m Z' F Z, or m tr(Z' F Z G), where m is the product of the `factors`."""

    factors: tuple[Step, ...]
    F: Step | None
    G: Step | None
    rows: Size
    cols: Size
    parity: int


Blocks = dict[GramBlock, list[Monomial]]  # each with its elements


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
        self.grading = context.gradings.of(equations, self.polys)

    def _of_signs(self, poly: Poly) -> bool:
        return len(poly.terms) == 1 and all(x in self.signs for x in next(iter(poly.terms))[0])

    def _degree(self, poly: Poly) -> int:
        return self.grading.degree("".join(next(iter(poly.terms))))

    def _chip(self, word: str, size: Size = ONE) -> Chip:
        atoms = self.algebra.atoms
        return (word, atoms[word[0]].rows, atoms[word[-1]].cols) if word else ("", size, size)

    def _pieces(self, poly: Poly) -> Iterator[Chip]:
        """The ends of the words of a polynomial; in a scalar, the stretches of its traces."""
        algebra = self.algebra
        yield "", poly.cols, poly.cols
        for word in dict.fromkeys(word for _, word in poly.terms):
            for way in (word, algebra.mirror(word)) if poly.is_square else (word,):
                yield from (self._chip(way[i:]) for i in range(len(way)))
        if not poly.is_scalar:
            return
        for word in traced_words(poly):
            for way in (word, algebra.mirror(word)):
                if algebra.atoms[word[0]].rows is ONE:
                    yield from (self._chip(way[i:]) for i in range(1, len(way)))
                    continue
                for turn in rotations(way):
                    size = algebra.atoms[turn[0]].rows
                    yield from (self._chip(turn[:k], size) for k in range(len(turn) // 2 + 2))

    def _add(self, chips: dict[Chip, int], found: Iterable[Chip], cost: int) -> None:
        for chip in found:
            if len(chips) >= limits.MOST_WORDS:
                return
            if chip not in chips and (monomial := self.algebra.normal(chip[0])):
                self.context.meter.spend(2)
                for _, word in self.context.system.normal_terms(("", monomial[1])):
                    if word or chip[1] is chip[2]:
                        chips.setdefault(self._chip(word, chip[2]), cost)

    def _prefixes(self) -> list[Chip]:
        """What may be put before a word: any letter, or the second half of a fact or an inverted matrix."""
        algebra = self.algebra
        rules = (rule.step.poly for rule in self.context.system.rules)
        letters = {x for poly in (*self.polys, *rules) for x in letters_of(poly)}
        words = [
            x for x in sorted({*letters, *map(algebra.mirror, letters)}) if not algebra.word(x).is_scalar
        ]
        words += [w[len(w) // 2 :] for fact in self.matrices for _, w in fact.poly.terms if len(w) > 2]
        for _, (M,) in self.context.atoms("pinv"):
            words += [w[i:] for _, w in M.terms for i in range(max(len(w) // 2 - 1, 1), len(w) - 1)]
        return [self._chip(word) for word in dict.fromkeys(words)]

    def _chips(self, level: int) -> dict[Chip, int]:
        if level == LINEAR:
            return {("", ONE, ONE): 0}
        goal, chips = self.goal, dict[Chip, int]()
        sources = [goal, *(fact.poly for fact in self.bounds if goal.is_scalar)]
        sources += [seed for seed in self.seeds if goal.is_scalar or seed.cols is goal.cols]
        self._add(chips, dict.fromkeys(chip for poly in sources for chip in self._pieces(poly)), 0)
        if not level:
            return chips
        if goal.is_scalar:
            self._add(chips, (self._chip("", fact.poly.rows) for fact in self.matrices), 1)
        prefixes = self._prefixes()
        for cost in range(1, level + 1):
            last = sorted((chip for chip in chips if chips[chip] == cost - 1), key=lambda chip: len(chip[0]))
            longer = (
                (prefix + word, top, cols)
                for word, rows, cols in last
                for prefix, top, inner in prefixes
                if inner is rows
            )
            self._add(chips, longer, cost)
        return chips

    def _times(self, scalars: str, factor: str) -> str:
        """A product in which a letter cancels its reciprocal."""
        for x in factor:
            reciprocal = self.units.get(x)
            if reciprocal and reciprocal in scalars:
                scalars = scalars.replace(reciprocal, "", 1)
            else:
                scalars = times(scalars, x)
        return scalars

    def _over(self, scalars: str, divisor: str) -> str | None:
        for x in divisor:
            if x in scalars:
                scalars = scalars.replace(x, "", 1)
            elif self.units.get(x):
                scalars = times(scalars, self.units[x])
            else:
                return None
        return scalars

    def _neighbours(self, monomials: Iterable[str], steps: Sequence[str]) -> Iterator[str | None]:
        for scalars in monomials:
            for step in steps:
                yield self._times(scalars, step)
                yield self._over(scalars, step)

    def _monomials(self, level: int) -> dict[str, int]:
        """Scalar monomials and their costs: divisors of the goal's, over those of facts, and neighbours."""
        atoms = self.algebra.atoms
        ours = list(dict.fromkeys(s for s, _ in self.goal.terms))
        theirs = [s for poly in self.polys[1:] for s, _ in poly.terms if s]
        theirs += [s for rule in self.context.system.rules if rule.word for s, _, _ in rule.tail if s]
        theirs = list(dict.fromkeys(theirs))
        divisors = {"": None}
        for scalars in ours:
            if len(scalars) <= limits.LONGEST_DIVIDED and len(divisors) < limits.MOST_MULTIPLIERS:
                parts = [[x * k for k in range(scalars.count(x) + 1)] for x in dict.fromkeys(scalars)]
                divisors |= dict.fromkeys(map("".join, product(*parts)))
        costs = dict.fromkeys([*divisors, *ours], 0)

        def offer(monomials: Iterable[str | None], cost: int) -> None:
            offered = 0
            for scalars in monomials:
                if len(costs) >= limits.MOST_MULTIPLIERS:
                    break
                if scalars is not None:
                    offered += 1
                    costs.setdefault(scalars, cost)
            self.context.meter.spend(3 * offered)

        denominators = ("".join(filter(self.units.__contains__, s)) for s in theirs[: limits.MOST_QUOTIENTS])
        quotients = product(
            filter(None, dict.fromkeys(denominators)), list(divisors)[: limits.MOST_QUOTIENTS]
        )
        offer((self._over(divisor, by) for by, divisor in quotients), 0)
        if not level:
            return costs
        offer((times(divisor, divisor) for divisor in divisors), 1)
        letters = {x for s in (*ours, *theirs) for x in s if atoms[x].kind != "tr" or x in self.units}
        for poly in self.polys:
            for s, w in poly.terms:
                if w or sum(atoms[x].kind == "tr" for x in s) > 1:
                    letters.update(s)
        steps = [step for x in sorted(letters) for step in ((x, x + x) if x in self.signs else (x + x,))]
        for cost in range(1, level + 1):
            offer(self._neighbours([s for s in costs if costs[s] == cost - 1], steps), cost)
        return costs

    def _halved(self, scalars: str) -> Multiplier | None:
        """The monomial as nonnegative letters times a square. A reciprocal of x is x times its own square."""
        factors, half = [], ""
        for x in dict.fromkeys(scalars):
            count, odd = divmod(scalars.count(x), 2)
            if odd:
                signed = min(x, self.units.get(x) or x)
                if signed not in self.signs:
                    return None
                factors.append(self.signs[signed])
                count += signed != x
            half += x * count
        return tuple(factors), half

    def _multipliers(self, level: int, degrees: set[int]) -> dict[int, dict[Price, list[Multiplier]]]:
        """Those of each of these degrees. Each is a monomial, times up to two of the scalar bounds."""
        bounds: list[tuple[int, tuple[Step, ...]]] = [(0, ()), *((0, (fact,)) for fact in self.bounds)]
        if level:
            bounds += [(1, pair) for pair in combinations(self.bounds[: limits.MOST_PAIRED], 2)]
        graded = [(extra, facts, sum(self._degree(f.poly) for f in facts)) for extra, facts in bounds]
        found: dict[int, dict[Price, list[Multiplier]]] = defaultdict(lambda: defaultdict(list))
        monomials, halved = self._monomials(level), cache(self._halved)
        self.context.meter.spend(len(monomials) * (3 + len(bounds)) // 2)
        within = [[bound for bound in graded if cost + bound[0] <= level] for cost in range(level + 1)]
        for scalars, cost in monomials.items():
            degree = self.grading.degree(scalars)
            for extra, facts, more in within[cost]:
                if degree + more in degrees and (parts := halved(scalars)):
                    factors, half = parts[0] + facts, parts[1]
                    found[degree + more][cost + extra, len(half) + len(factors)].append((factors, half))
        return found

    def _middles(self, rows: Size, cols: Size, paired: bool) -> list[tuple[Step | None, Step | None, int]]:
        """Each F and G for a Z of this shape, with their degree."""
        left, right = (
            [(fact, self._degree(fact.poly)) for fact in self.matrices if fact.poly.rows is size]
            for size in (rows, cols)
        )
        middles: list[tuple[Step | None, Step | None, int]] = [(None, None, 0)]
        for place, (F, degree) in enumerate(left):
            middles.append((F, None, degree))
            if paired:
                middles += [(F, G, degree + more) for G, more in (right[place:] if rows is cols else right)]
        return middles

    def blocks(self, level: int, paired: bool) -> Blocks:
        """The cheapest elements, while there is room. `paired` allows the terms tr(Z' F Z G)."""
        chips, level = self._chips(level), max(level, 0)
        grading, target, middles = self.grading, self._degree(self.goal), cache(self._middles)
        rests = {chip: target - 2 * grading.degree(chip[0]) for chip in chips}
        wanted = {(rest, *chip[1:]) for chip, rest in rests.items()}
        multipliers = self._multipliers(
            level, {rest - own for rest, *shape in wanted for _, _, own in middles(*shape, paired)}
        )
        fitting = {
            (rest, *shape): [
                (F, G, price, group)
                for F, G, own in middles(*shape, paired)
                if rest - own in multipliers
                for price, group in multipliers[rest - own].items()
            ]
            for rest, *shape in wanted
        }
        offers = defaultdict(list)
        for chip, cost in chips.items():
            for F, G, (extra, length), group in fitting[rests[chip], chip[1], chip[2]]:
                if cost + extra <= level:
                    offers[cost + extra, length + len(chip[0])].append((chip, F, G, group))
        blocks: Blocks = defaultdict(list)
        unknowns = limits.MOST_UNKNOWNS[level]
        for price in sorted(offers):
            for (word, rows, cols), F, G, group in offers[price]:
                self.context.meter.spend(3 * len(group))
                for factors, half in group:
                    elements = blocks[GramBlock(factors, F, G, rows, cols, grading.parity(half + word))]
                    if len(elements) < limits.WIDEST_GRAM[level]:
                        elements.append((half, word))
                        unknowns -= len(elements)
                        if unknowns <= 0:
                            return blocks
        return blocks
