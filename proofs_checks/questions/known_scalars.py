"""Recognises a scalar by its values: a sum of sizes, a product of known scalars, or a sum of two products."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, combinations_with_replacement, islice, product
from math import prod

from proofs_checks.kernel.algebra import Poly
from proofs_checks.questions import limits
from proofs_checks.questions.fingerprints import PRIME, Numbers, reciprocal, small_fraction
from proofs_checks.questions.forms import WrittenForms

_MOST_COUNTS, _LARGEST_OFFSET = 4, 3  # in a sum such as n - p - q - 1


def _ratio_key(numbers: Numbers) -> int:
    """The same for multiples, and that of a product is the product of the keys. It is 0 if a value is."""
    first, *rest = numbers
    above = prod(pow(x, 3**place, PRIME) for place, x in enumerate(rest))
    return above * reciprocal(pow(first, 3 ** len(rest) // 2, PRIME)) % PRIME


class Scalars:
    """`plain` scalars are multiplied freely, `counts` are added, and a product has at most one `compound`."""

    def __init__(
        self, forms: WrittenForms, plain: Sequence[Poly], counts: Sequence[Poly], compound: Sequence[Poly]
    ) -> None:
        self.forms, self.prints, self.one = forms, forms.prints, forms.algebra.number(1)
        self._counts, self._compound = counts, compound
        self._units: dict[int, Poly] = {}
        for x in plain[: limits.MOST_SCALARS]:
            if self._key(x) > 1:
                for unit in (x, forms.inverse(x), x * x, forms.inverse(x * x)):
                    self._units.setdefault(self._key(unit), unit)
        self._products: dict[int, tuple[Poly, ...]] = {1: ()} | {k: (x,) for k, x in self._units.items()}
        for (j, x), (k, y) in combinations_with_replacement(self._units.items(), 2):
            self._products.setdefault(j * k % PRIME, (x, y))
        self._found: dict[tuple[Numbers, bool], Poly | None] = {}
        self._monomials = cache(self._distinct_products)

    def _key(self, scalar: Poly) -> int:
        return _ratio_key(self.prints.numbers(scalar))

    @cached_property
    def _divisors(self) -> list[tuple[int, tuple[Poly, ...]]]:
        compound = {self._key(x): (x,) for x in reversed(self._compound)}
        return [(reciprocal(k), parts) for k, parts in (compound | self._products).items() if k]

    @cached_property
    def _sums(self) -> dict[Numbers, Poly]:
        """Sums of counts, by how they differ between instances."""
        found: dict[Numbers, Poly] = {}
        for many in range(min(len(self._counts), _MOST_COUNTS) + 1):
            for chosen in islice(combinations(self._counts, many), limits.MOST_SCALARS * 4):
                for signs in product((1, -1), repeat=many):
                    total = sum(map(Poly.scaled, chosen, signs), self.one.scaled(0))
                    found.setdefault(_changes(self.prints.numbers(total)), total)
        return found

    def count(self, numbers: Numbers) -> Poly | None:
        """A number, or a sum of sizes and ranks."""
        total = self._sums.get(_changes(numbers))
        offset = None if total is None else small_fraction(numbers[0] - self.prints.numbers(total)[0])
        if total is None or offset is None or (total and (offset.q != 1 or abs(offset) > _LARGEST_OFFSET)):
            return None
        return total + self.one.scaled(offset)

    def _multiple(self, numbers: Numbers, form: Poly) -> Poly | None:
        own = self.prints.numbers(form)
        ratio = numbers[0] * reciprocal(own[0]) % PRIME
        c = all(ratio * x % PRIME == y for x, y in zip(own, numbers, strict=True)) and small_fraction(ratio)
        return form.scaled(c) if c else None

    def _alike(self, key: int, deep: bool) -> Iterator[tuple[Poly, ...]]:
        """The factors of each product that has this key."""
        if key in self._products:
            yield self._products[key]
        starts = [(key, ())] + [(key * reciprocal(k), (x,)) for k, x in self._units.items() if deep]
        if not key:
            return
        for start, first in starts:
            for divisor, second in self._divisors:
                if (third := self._products.get(start * divisor % PRIME)) is not None:
                    yield *first, *second, *third

    def _distinct_products(self, key: int, deep: bool) -> list[Poly]:
        """Most are one product with its factors in another order."""
        found = islice(self._alike(key, deep), 4 * limits.MOST_PAIRS)
        factors = {tuple(sorted(map(id, parts))): parts for parts in found}
        return list(dict.fromkeys(prod(parts, start=self.one) for parts in factors.values()))

    @cached_property
    def _summands(self) -> list[tuple[tuple[Poly, ...], Numbers]]:
        """The factors of each, and its values."""
        every = [*self._products.values(), *((x,) for x in self._compound)]
        columns = (zip(*map(self.prints.numbers, parts or [self.one]), strict=True) for parts in every)
        return list(zip(every, (tuple(prod(x) % PRIME for x in each) for each in columns), strict=True))

    def _binomials(self, v: Numbers) -> Iterator[Poly]:
        """Two summands lie in one plane with their sum."""
        planes: dict[int, list[tuple[tuple[Poly, ...], Numbers]]] = defaultdict(list)
        if len(v) > 3:
            for parts, w in self._summands:
                rise = (w[1] + 7 * w[3]) * v[0] - w[0] * (v[1] + 7 * v[3])
                if slope := rise * reciprocal(w[2] * v[0] - w[0] * v[2]) % PRIME:
                    planes[slope].append((parts, w))
        pairs = (pair for plane in planes.values() for pair in combinations(plane, 2))
        for (x, a), (y, b) in islice(pairs, 10 * limits.MOST_PAIRS):
            scale = reciprocal(a[0] * b[1] - a[1] * b[0])
            s = small_fraction((v[0] * b[1] - v[1] * b[0]) * scale)
            t = s and small_fraction((a[0] * v[1] - a[1] * v[0]) * scale)
            if s and t:
                form = prod(x, start=self.one.scaled(s)) + prod(y, start=self.one.scaled(t))
                if self.prints.numbers(form) == v:
                    yield form

    def recognised(self, numbers: Numbers, deep: bool = False) -> Poly | None:
        if (numbers, deep) not in self._found:
            found = [self.count(numbers)]
            if found[0] is None:
                found += (self._multiple(numbers, x) for x in self._monomials(_ratio_key(numbers), deep))
            if deep and found[0] is None:
                found += self._binomials(numbers)
                found += map(self.forms.inverse, self._binomials(tuple(map(reciprocal, numbers))))
            known = [form for form in found if form is not None]
            self._found[numbers, deep] = self.forms.least(known) if known else None
        return self._found[numbers, deep]


def _changes(numbers: Numbers) -> Numbers:
    return tuple((x - numbers[0]) % PRIME for x in numbers[1:])
