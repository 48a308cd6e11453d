"""Recognises a matrix by its values: a multiple of a short product, a sum of two, or the inverse of that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from flint import nmod_mat

from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det, rank
from proofs_checks.questions import limits
from proofs_checks.questions.fingerprints import PRIME, probed, reciprocal
from proofs_checks.questions.forms import WrittenForms
from proofs_checks.questions.known_scalars import Scalars
from theory.language import ONE, Size

Probe = tuple[int, int, int]
_MOST_ALIKE = 3  # words that are multiples of each other at the first instance


def _direction(probe: Probe) -> int:
    return probe[1] * reciprocal(probe[0]) % PRIME


class KnownWords:
    """The products of at most so many of these letters, of which only the shortest of equals is kept."""

    def __init__(self, forms: WrittenForms, letters: Sequence[Poly], longest: int) -> None:
        self.forms, self.prints, self.algebra = forms, forms.prints, forms.algebra
        allowed = [x for x in dict.fromkeys(letters) if sole_letter(x) and forms.length(x) < limits.BARRED]
        allowed.sort(key=forms.length)
        both = (sole_letter(y) for x in allowed if not x.is_scalar for y in (x, x.T))
        self._lengths = {x: forms.length(self.algebra.word(x)) for x in both}
        self._alike: dict[tuple[Size, Size, int], list[Poly]] = defaultdict(list)
        self._of_shape: dict[tuple[Size, Size], list[tuple[Poly, Probe]]] = defaultdict(list)
        self.words: list[str] = []
        self.products: list[Poly] = []  # those that are 1 x 1
        for size in dict.fromkeys(size for x in allowed for size in (x.rows, x.cols) if size is not ONE):
            self._learn(self.algebra.identity(size), probed(self.prints.value(self.algebra.identity(size))))
        self._multiply(longest)
        plain = [x for x in allowed if x.is_scalar]
        self.scalars = Scalars(forms, plain, self._counts(allowed), self._compounds())

    def _learn(self, form: Poly, probe: Probe) -> bool:
        alike = self._alike[form.rows, form.cols, _direction(probe)]
        if len(alike) == _MOST_ALIKE or any(self.prints.equal(form, other) for other in alike):
            return False
        alike.append(form)
        self._of_shape[form.rows, form.cols].append((form, probe))
        return True

    def _multiply(self, longest: int) -> None:
        atoms, level = self.algebra.atoms, list(self._lengths)
        for _ in range(longest):
            kept = []
            level.sort(key=lambda word: sum(map(self._lengths.__getitem__, word)))
            for word in level[: limits.MOST_KNOWN_WORDS]:
                form = self.algebra.word(word)
                if form.is_scalar:
                    self.products.append(form)
                elif self._learn(form, probed(self.prints.word(word))):
                    kept.append(word)
            self.words += kept
            inner = (word for word in kept if len(word) == 1 or atoms[word[-1]].cols is not ONE)
            level = [w + x for w in inner for x in self._lengths if atoms[w[-1]].cols is atoms[x].rows]
            level = [w for w in level if atoms[w[-1]].rows is not ONE or atoms[w[0]].cols is ONE]

    def _counts(self, letters: Sequence[Poly]) -> list[Poly]:
        """The sizes, and the ranks that are none of them."""
        counts = [self.algebra.count(Size.of(name)) for name in self.prints.scope.sizes]
        for x in letters:
            if self.algebra.atoms[sole_letter(x)].kind == "var" and ONE not in (x.rows, x.cols):
                values = self.prints.values(x)
                if any(value.rank() < min(value.nrows(), value.ncols()) for value in values):
                    counts.append(rank(x))
        return counts

    def _compounds(self) -> list[Poly]:
        """Products that are 1 x 1, quadratic forms and traces."""
        found = list(self.products)
        squares = [x for x in map(self.algebra.word, self._lengths) if x == x.T]
        for word in self.words:
            form = self.algebra.word(word)
            if form.cols is ONE and len(word) > 1:
                found.append(form.T * form)
                if len(word) == 2:
                    found += [form.T * x * form for x in squares if x.rows is form.rows]
            elif form.is_square and len(word) <= 2:
                found.append(self.algebra.trace(form))
        if any(atom.kind == "det" for atom in self.algebra.atoms.values()):
            found += [det(x) for x in map(self.algebra.word, self._lengths) if x.is_square]
        return list(dict.fromkeys(found))

    def _quotients(self, poly: Poly) -> Iterator[Poly]:
        """The inverse of one symmetric product, times another product."""
        value = self.prints.value(poly)
        for word, _ in self._of_shape[poly.rows, poly.rows]:
            if word == word.T and _direction(probe := probed(self.prints.value(word) * value)):
                is_known = self._alike.get((poly.rows, poly.cols, _direction(probe)))
                if is_known and self.prints.is_invertible(word):
                    yield from (self.forms.inverse(word) * x for x in self._multiples(word * poly, False))

    def _multiples(self, poly: Poly, deep: bool) -> Iterator[Poly]:
        first = probed(self.prints.value(poly))
        for word in self._alike.get((poly.rows, poly.cols, _direction(first)), ()):
            pairs = zip(self.prints.values(poly), self.prints.values(word), strict=True)
            ratios = tuple(probed(v)[0] * reciprocal(probed(w)[0]) % PRIME for v, w in pairs)
            if self.prints.equal(poly, word):
                yield word
            elif scalar := self.scalars.recognised(ratios, deep):
                yield self.forms.bracket(scalar) * word

    def _binomials(self, poly: Poly, values: Sequence[nmod_mat]) -> Iterator[Poly]:
        """Two summands lie in one plane with their sum."""
        probes = list(map(probed, values))
        v, planes = probes[0], defaultdict[int, list[Poly]](list)
        for word, w in self._of_shape[poly.rows, poly.cols]:
            if slope := (w[1] * v[0] - w[0] * v[1]) * reciprocal(w[2] * v[0] - w[0] * v[2]) % PRIME:
                planes[slope].append(word)
        pairs = (pair for plane in planes.values() for pair in combinations(plane[:4], 2))
        for x, y in islice(pairs, limits.MOST_PAIRS):
            first, second = [], []
            for place, u in enumerate(probes):
                a, b = probed(self.prints.value(x, place)), probed(self.prints.value(y, place))
                scale = reciprocal(a[0] * b[1] - a[1] * b[0])
                first.append((u[0] * b[1] - u[1] * b[0]) * scale % PRIME)
                second.append((a[0] * u[1] - a[1] * u[0]) * scale % PRIME)
            if (s := self.scalars.recognised(tuple(first))) and (t := self.scalars.recognised(tuple(second))):
                yield self.forms.bracket(s) * x + self.forms.bracket(t) * y

    def recognised(self, poly: Poly, deep: bool = False) -> list[Poly]:
        """Forms that have the values of a polynomial."""
        if poly.is_scalar:
            scalar = self.scalars.recognised(self.prints.numbers(poly), deep)
            return [] if scalar is None else [scalar]
        found = list(self._multiples(poly, deep))
        if deep:
            values = self.prints.values(poly)
            found += [*self._binomials(poly, values), *islice(self._quotients(poly), limits.MOST_PAIRS)]
            if self.prints.is_invertible(poly):
                found += map(self.forms.inverse, self._binomials(poly, [value.inv() for value in values]))
        return [form for form in found if self.prints.equal(form, poly)]
