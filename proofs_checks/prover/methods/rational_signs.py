"""The sign of a rational function of scalars: clear its denominators, factor it, and eliminate its letters.

A letter between two linear bounds l >= 0 and u >= 0 is written with l and u, as in Bernstein's basis. It is
then enough that each coefficient, which no longer holds the letter, is nonnegative.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import permutations

from flint import fmpq, fmpq_mpoly

from proofs_checks.algebra.factoring import ScalarRing
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import monomial_factors, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.methods.bounds import Bound, BoundMaker, Later, over
from proofs_checks.prover.tactics.loewner_order import trace_sign

Facts = tuple[Bound, ...]
_MAGNITUDES = [
    fmpq(p, q) for p, q in ((1, 50), (1, 9), (1, 3), (1, 2), (6, 7), (5, 4), (2, 1), (7, 1), (60, 1))
]


def _coefficients(value: fmpq_mpoly, place: int, step: int = 1) -> list[fmpq_mpoly]:
    """Those of the powers of one letter, or of its square, from the lowest."""
    parts: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(max(value.degrees()[place], 0) // step + 1)]
    for powers, c in value.terms():
        parts[powers[place] // step][(*powers[:place], 0, *powers[place + 1 :])] = c
    return [value.context().from_dict(part) for part in parts]


def _is_even(value: fmpq_mpoly, place: int) -> bool:
    return not any(powers[place] % 2 for powers in value.monoms())


def _times(first: list[fmpq_mpoly], second: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
    """The product of two polynomials in one letter, given by their coefficients."""
    product = [first[0] * 0] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            product[i + j] += a * b
    return product


def scalar_letters(poly: Poly) -> set[str]:
    """With those under its reciprocals."""
    found = {x for scalars, _ in poly.terms for x in scalars}
    atoms = [poly.algebra.atoms[x] for x in found]
    return found.union(*(scalar_letters(atom.args[0]) for atom in atoms if atom.kind == "pinv"))


def note_nonzero(context: Context, step: Step) -> None:
    """Remembers that a scalar is invertible, and so each factor of a monomial."""
    context.known[step.judgement] = step
    for factor in monomial_factors(step.poly)[1:]:
        if sole_letter(factor):
            context.known.setdefault(
                Judgement(INVERTIBLE, factor), context.logic.invertible_factor(step, factor)
            )


class SignSearch:
    """Decides scalars in the letters of `goal`, from the facts that shared letters tie to it."""

    def __init__(self, context: Context, goal: Poly, facts: Sequence[Step]) -> None:
        self.context, self.logic, algebra = context, context.logic, context.algebra
        letters, scalars = scalar_letters(goal), [fact for fact in facts if fact.poly.is_scalar]
        held = {fact.poly: scalar_letters(fact.poly) for fact in scalars}
        while more := set().union(*(some for some in held.values() if some & letters)) - letters:
            letters |= more
        signs = filter(None, (trace_sign(context, x) for x in sorted(letters)))
        self._stated = {fact.poly: fact for fact in (*signs, *(x for x in scalars if held[x.poly] & letters))}
        self.ring = ScalarRing(goal, *map(algebra.word, letters))
        self.make = BoundMaker(self.logic, self.ring)
        self._nonzero = {x: context.at_hand(INVERTIBLE, algebra.word(x)) for x in self.ring.letters}
        self._bases: dict[int, Step] = {}  # of the reciprocals, the latest first
        for place, letter in reversed(list(enumerate(self.ring.letters))):
            kind, args, _, _ = algebra.atoms[letter]
            if kind == "pinv" and (base := context.at_hand(INVERTIBLE, args[0])):
                self._bases[place] = base
        self._samples: list[list[fmpq]] = []
        self._found: dict[tuple[str, Facts, bool], Bound | None] = {}

    @cached_property
    def facts(self) -> Facts:
        """Without their denominators, and without the factors whose signs the simpler ones give."""
        facts: Facts = ()
        stated = [
            self.make.stated(x, self.context.at_hand(INVERTIBLE, x.poly)) for x in self._stated.values()
        ]
        for fact in sorted(stated, key=lambda fact: (self._has_reciprocal(fact.value), len(fact.value))):
            while found := self._cleared(fact.value):
                cleared, multiplier, equation = self._with_multiplier(fact.value, found, facts)
                opposite = partial(lambda equation: self.logic.scaled(equation(), -1), equation)
                fact = self.make.changed(self.make.product([multiplier, fact]), cleared, opposite)
            for factor, count in fact.value.factor()[1]:
                for _ in range(count):
                    proper = factor.total_degree() < fact.value.total_degree()
                    if proper and (sign := self._signed(factor, facts, True)):
                        fact = self.make.quotient(fact, sign, fact.value / sign.value)
            if not fact.value.is_constant() and not any(
                x.value == fact.value and x.strict >= fact.strict for x in facts
            ):
                facts = (*facts, fact)
        self._samples = list(self._drawn(facts))
        return facts

    def _drawn(self, facts: Facts) -> Iterator[list[fmpq]]:
        """Points at which the facts hold, to tell which signs are worth a search."""
        letters, values = self.make.one.context().gens(), [fact.value for fact in facts]
        rng = random.Random(0)
        self.context.meter.spend(limits.SIGN_DRAWS * (len(letters) + len(facts)) // 2)
        for _ in range(limits.SIGN_DRAWS):
            point = [rng.choice(_MAGNITUDES) * (1 if x in values else rng.choice((1, -1))) for x in letters]
            if all(value(*point) > 0 for value in values):
                yield point

    def _has_reciprocal(self, value: fmpq_mpoly) -> bool:
        return any(value.degrees()[place] > 0 for place in self._bases)

    def _cleared(self, value: fmpq_mpoly) -> tuple[int, int] | None:
        """The place and the degree of its latest reciprocal."""
        degrees = value.degrees()
        return next(((place, int(degrees[place])) for place in self._bases if degrees[place] > 0), None)

    def _multiplied(self, value: fmpq_mpoly, place: int, degree: int) -> tuple[fmpq_mpoly, Later]:
        """m^degree times the value, freed of the reciprocal of m, and that this changes nothing."""
        base, letter = self.ring.exact(self._bases[place].poly), value.context().gen(place)
        cleared = sum((c * base ** (degree - k) for k, c in enumerate(_coefficients(value, place))), base * 0)
        self.context.meter.spend(10 + len(value) + len(cleared))

        def equation() -> Step:
            cofactor = (base**degree * value - cleared) / (letter * base - 1)
            return self.logic.times(self.make.poly(cofactor), self.logic.inverse(self._bases[place])[0])

        return cleared, equation

    def _with_multiplier(
        self, value: fmpq_mpoly, found: tuple[int, int], facts: Facts
    ) -> tuple[fmpq_mpoly, Bound, Later]:
        """As `_multiplied`, by a positive power of m or of -m."""
        (place, degree), make = found, self.make
        nonzero = self._bases[place]
        base = self.ring.exact(nonzero.poly)
        factors = [make.square(base, lambda: nonzero)] * (degree // 2)
        if degree % 2:
            if sign := self._rational(base, facts, False):
                factors.append(Bound(base, lambda: sign.sign, lambda: nonzero))
            else:
                factors.append(make.square(base, lambda: nonzero))
                degree += 1
        cleared, equation = self._multiplied(value, place, degree)
        return cleared, make.product(factors), equation

    def _rational(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Bound | None:
        if not (found := self._cleared(value)):
            return self._above(value, facts, strict)
        cleared, multiplier, equation = self._with_multiplier(value, found, facts)
        if not (bound := self._rational(cleared, facts, strict)):
            return None
        return self.make.quotient(
            self.make.changed(bound, multiplier.value * value, equation), multiplier, value
        )

    def _signed(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Bound | None:
        return self._above(value, facts, strict) or self._above(-value, facts, strict)

    def _above(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Bound | None:
        """That a polynomial is nonnegative, or positive."""
        if value.is_constant():
            c = value.leading_coefficient() if value else fmpq(0)
            return self.make.number(c) if c > 0 or (c == 0 and not strict) else None
        if (key := (str(value), facts, strict)) not in self._found:
            self._found[key] = None
            self.context.meter.spend(10 + len(value) * (4 + len(self._samples)) // 4)
            if all(value(*point) >= 0 for point in self._samples):
                ways = (
                    self._by_a_fact,
                    self._by_terms,
                    self._by_factors,
                    self._by_elimination,
                    self._by_square,
                )
                found = (bound for way in ways for bound in way(value, facts, strict))
                self._found[key] = next((x for x in found if x and x.strict >= strict), None)
        return self._found[key]

    def _by_a_fact(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Iterator[Bound | None]:
        for fact in facts:
            quotient, remainder = divmod(value, fact.value)
            if not remainder and fact.strict >= strict and (len(fact.value) > 1 or quotient.is_constant()):
                rest = self._above(quotient, facts, strict)
                yield rest and self.make.product([rest, fact])

    def _letter_square(self, place: int, facts: Facts) -> Bound:
        letter, nonzero = self.make.one.context().gen(place), self._nonzero[self.ring.letters[place]]
        if sign := next((x for x in facts if x.strict and x.value in (letter, -letter)), None):
            return self.make.product([sign, sign])
        return self.make.square(letter, (lambda: nonzero) if nonzero else None)

    def _by_terms(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Iterator[Bound]:
        letters, parts = value.context().gens(), []
        signs = {
            letters.index(x.value): x for x in sorted(facts, key=lambda x: x.strict) if x.value in letters
        }
        for powers, c in value.terms():
            if c < 0 or any(k % 2 and place not in signs for place, k in enumerate(powers)):
                return
            factors = [self.make.number(c)]
            for place, k in enumerate(powers):
                factors += [self._letter_square(place, facts)] * (k // 2) if k > 1 else []
                factors += [signs[place]] if k % 2 else []
            parts.append(self.make.product(factors))
        yield self.make.total(parts)

    def _by_factors(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Iterator[Bound | None]:
        factors = value.factor()[1]
        if len(factors) == 1 and factors[0][1] == 1:
            return
        bounds = []
        for factor, count in factors:
            if count > 1:
                sign = self._signed(factor, facts, True) if strict else None
                bounds += [self.make.product([sign, sign]) if sign else self.make.square(factor)] * (
                    count // 2
                )
            if count % 2 and (sign := self._signed(factor, facts, strict)):
                bounds.append(sign)
        if (known := self.make.product(bounds)).value != 1:
            rest = self._above(value / known.value, facts, strict)
            yield rest and self.make.product([known, rest])

    def _by_elimination(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Iterator[Bound | None]:
        degrees = value.degrees()
        for place in sorted(
            (k for k in reversed(range(len(degrees))) if degrees[k]), key=degrees.__getitem__
        ):
            holding = [fact for fact in facts if fact.value.degrees()[place]]
            others = tuple(fact for fact in facts if fact not in holding)
            linear = [fact for fact in holding if fact.value.degrees()[place] == 1]
            even = [x for x in holding if x.value.degrees()[place] == 2 and _is_even(x.value, place)]
            step = 2 if even and _is_even(value, place) else 1
            ends = [*even, self._letter_square(place, facts)] if step == 2 else linear
            one = self.make.number(fmpq(1))
            pairs = [*permutations(ends, 2), *((x, one) for x in ends), *((one, x) for x in ends)]
            for low, high in pairs:
                yield self._between(
                    _coefficients(value, place, step), low, high, (place, step), others, strict, value
                )

    def _between(
        self,
        parts: list[fmpq_mpoly],
        low: Bound,
        high: Bound,
        letter: tuple[int, int],
        facts: Facts,
        strict: bool,
        value: fmpq_mpoly,
    ) -> Bound | None:
        """For low = a y + b and high = d - c y, w = c low + a high is free of y, and w y = d low - b high."""
        make, degree = self.make, len(parts) - 1
        (b, a, *_), (d, minus_c, *_) = ([*_coefficients(x.value, *letter), make.one * 0] for x in (low, high))
        slopes = self._above(a, facts, False), self._above(-minus_c, facts, False)
        if not (slopes[0] and slopes[1]):
            return None
        width = make.total([make.product([slopes[1], low]), make.product([slopes[0], high])])
        if not (positive := width if width.strict else self._above(width.value, facts, True)):
            return None
        total = [parts[-1]]  # by the powers of `low`, as in Horner's scheme
        power = [make.one]
        for part in reversed(parts[:-1]):
            power = _times(power, [a, -minus_c])
            total = [x + part * y for x, y in zip(_times(total, [-b, d]), power, strict=True)]
        self.context.meter.spend(20 + 2 * sum(map(len, total)))
        facts = facts if positive.value.is_constant() else (*facts, positive)
        terms: list[Bound] = []
        for k, coefficient in enumerate(total):
            ends = make.product([*[low] * k, *[high] * (degree - k)])
            wanted = strict and ends.strict and not any(term.strict for term in terms)
            bound = (self._above(coefficient, facts, True) if wanted else None) or self._above(
                coefficient, facts, False
            )
            if not bound:
                return None
            terms.append(make.product([bound, ends]))
        return make.quotient(make.total(terms), make.product([positive] * degree), value)

    def _by_square(self, value: fmpq_mpoly, facts: Facts, strict: bool) -> Iterator[Bound]:
        """4 a (a x^2 + b x + c) is a square, less the discriminant."""
        for place in (k for k, degree in enumerate(value.degrees()) if degree == 2):
            c, b, a = _coefficients(value, place)
            lead = self._above(4 * a, facts, True) if b else None
            if lead and (rest := self._above(4 * a * c - b * b, facts, strict)):
                square = self.make.square(2 * a * value.context().gen(place) + b)
                yield self.make.quotient(self.make.total([square, rest]), lead, value)

    def _zero(self, value: fmpq_mpoly) -> Step | None:
        if not (found := self._cleared(value)):
            return None if value else self.logic.given(ZERO, self.make.poly(value))
        cleared, equation = self._multiplied(value, *found)
        if not (zero := self._zero(cleared)):
            return None
        nonzero = power = self._bases[found[0]]
        for _ in range(found[1] - 1):
            power = self.logic.invertible_product(power, nonzero)
        return over(self.logic, self.logic.changed(equation(), zero), None, power, self.make.poly(value))

    def prove(self, kind: str, goal: Poly) -> Step | None:
        value = self.ring.exact(goal)
        if kind == ZERO:
            return self._zero(value)
        if bound := self._rational(value, self.facts, kind == INVERTIBLE):
            return Step(kind, goal, lambda: bound.sign if kind == SEMIDEFINITE else bound.nonzero)
        if kind == INVERTIBLE and (opposite := self._rational(-value, self.facts, True)):
            minus = self.logic.given(INVERTIBLE, -self.logic.one)
            return Step(kind, goal, lambda: self.logic.invertible_product(minus, opposite.nonzero))
        return None


def by_rational_sign(context: Context, kind: str, goal: Poly, facts: Sequence[Step]) -> Step | None:
    if step := context.at_hand(kind, goal):
        return step
    if not scalar_letters(goal):
        return None
    for letter in sorted(scalar_letters(goal)):
        function, args, _, _ = context.algebra.atoms[letter]
        if function == "pinv" and (base := by_rational_sign(context, INVERTIBLE, args[0], facts)):
            note_nonzero(context, base)
    return SignSearch(context, goal, facts if kind != ZERO else ()).prove(kind, goal)
