"""Ways to take a polynomial apart: into groups of terms, or into two factors."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from flint import fmpq

from proofs_checks.algebra.words import rotations
from proofs_checks.kernel.algebra import UNIT, Algebra, Poly, Terms
from proofs_checks.questions.forms import WrittenForms
from theory.language import ONE, Size

_FEW_TERMS = 4  # of which each is tried apart from the rest
Spread = list[tuple[Poly, str]]  # a sum, as the scalar and the word of each term


def grouped(poly: Poly, key: Callable[[str, str], Hashable]) -> list[Poly]:
    groups: dict[Hashable, Terms] = defaultdict(dict)
    for monomial, c in poly.terms.items():
        groups[key(*monomial)][monomial] = c
    return [poly.like(terms) for terms in groups.values()]


def _traced(algebra: Algebra, scalars: str) -> list[str]:
    return [algebra.atoms[x].args[0] for x in scalars if algebra.atoms[x].kind == "tr"]


def groupings(poly: Poly) -> list[list[Poly]]:
    """By the vectors in its terms, by their scalars, by their words, and by their first or last letters."""
    algebra = poly.algebra

    def vectors(scalars: str, word: str) -> frozenset[str]:
        letters = word + "".join(_traced(algebra, scalars))
        ends = (x for x in letters if ONE in algebra.atoms[x][2:])
        return frozenset(min(x, algebra.mirror(x)) for x in ends)

    keys: list[Callable[[str, str], Hashable]] = [lambda s, w: bool(vectors(s, w)), vectors]
    letters = sorted({x for scalars, _ in poly.terms for x in scalars if algebra.atoms[x].kind != "tr"})
    keys += [lambda s, w, x=x: x in s for x in letters]
    keys += [lambda s, w: (w, *_traced(algebra, s)), lambda s, w: w[:1], lambda s, w: w[-1:]]
    if len(poly.terms) <= _FEW_TERMS:
        keys += [lambda s, w, one=one: (s, w) == one for one in poly.terms]
    ways = {frozenset(groups): groups for groups in (grouped(poly, key) for key in keys)}
    return [groups for groups in ways.values() if 1 < len(groups) < len(poly.terms)]


def _carried(poly: Poly, is_product: bool) -> Spread:
    """A scalar by the one 1 x 1 product, or the one trace, that each of its terms holds."""
    algebra, found = poly.algebra, []
    for (scalars, _), c in poly.terms.items():
        words = [w for w in _traced(algebra, scalars) if (algebra.atoms[w[0]].rows is ONE) == is_product]
        if not words:
            return []
        word = max(words, key=len)
        letter = next(
            x for x in scalars if algebra.atoms[x].args == (word,) and algebra.atoms[x].kind == "tr"
        )
        found.append((poly.like({(scalars.replace(letter, "", 1), ""): c}), word))
    return found


def spread(poly: Poly) -> Spread:
    """Each 1 x 1 product is written half one way round, and half the other."""
    if not poly.is_scalar:
        return [(Poly(poly.algebra, ONE, ONE, {(s, ""): c}), w) for (s, w), c in poly.terms.items()]
    mirror = poly.algebra.mirror
    return [(s.scaled(fmpq(1, 2)), way) for s, w in _carried(poly, True) for way in (w, mirror(w))]


def joined(algebra: Algebra, terms: Spread, size: Size) -> Poly:
    """An empty word is the identity of this size."""
    parts = [scalar * algebra.word(word, size) for scalar, word in terms]
    return algebra.sum(parts[0].rows, parts[0].cols, parts)


def behind_one_row(scalar: Poly) -> Iterator[tuple[Poly, Poly]]:
    """A row that each of its 1 x 1 products starts with, and the column that this multiplies."""
    algebra, terms = scalar.algebra, _carried(scalar, True)
    ways = [(s, (word, algebra.mirror(word))) for s, word in terms]
    if not ways:
        return
    for row in dict.fromkeys(way[0] for way in ways[0][1]):
        starting = [(s, [way[1:] for way in both if way[0] == row]) for s, both in ways]
        if all(rests for _, rests in starting):
            yield algebra.word(row), joined(algebra, [(s, rests[0]) for s, rests in starting], ONE)
            halves = [(s.scaled(fmpq(1, len(rests))), rest) for s, rests in starting for rest in rests]
            yield algebra.word(row), joined(algebra, halves, ONE)


def under_one_trace(scalar: Poly) -> Iterator[Poly]:
    """Matrices whose trace it is."""
    algebra, terms = scalar.algebra, _carried(scalar, False)
    turns = [(s, [*rotations(word), *rotations(algebra.mirror(word))]) for s, word in terms]
    if not terms:
        return
    for size in dict.fromkeys(algebra.atoms[x].rows for x in terms[0][1]):
        fitting = [(s, [w for w in words if algebra.atoms[w[0]].rows is size]) for s, words in turns]
        if all(words for _, words in fitting):
            for end in (min, max):
                yield joined(algebra, [(s, end(words)) for s, words in fitting], size)


def cut_at(
    forms: WrittenForms, poly: Poly, terms: Spread, cuts: list[int], size: Size
) -> tuple[Poly, Poly] | None:
    """Two factors, if the terms are all the products of what stands before their cuts and what after."""
    table: dict[tuple[str, str], list[Poly]] = defaultdict(list)
    for (scalar, word), cut in zip(terms, cuts, strict=True):
        table[word[:cut], word[cut:]].append(scalar)
    cells = {pair: poly.algebra.sum(ONE, ONE, scalars) for pair, scalars in table.items()}
    (first, second), pivot = min(
        cells.items(), key=lambda cell: (len(cell[1].terms), len(min(cell[1].terms)[0]))
    )
    left = joined(poly.algebra, [(s, u) for (u, v), s in cells.items() if v == second], size)
    right = joined(poly.algebra, [(s, v) for (u, v), s in cells.items() if u == first], size)
    right = forms.inverse(pivot) * right
    return (left, right) if forms.prints.equal(left * right, poly) else None


def as_outer_product(forms: WrittenForms, poly: Poly) -> tuple[Poly, Poly] | None:
    terms = [] if poly.is_scalar else spread(poly)
    pieces = [poly.algebra.pieces(word) for _, word in terms]
    if not terms or any(len(each) != 2 for each in pieces):
        return None
    return cut_at(forms, poly, terms, [len(each[0]) for each in pieces], ONE)


def factorings(forms: WrittenForms, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Products of two sums, which meet before a letter that all the terms hold, or at an inner size."""
    atoms, terms = poly.algebra.atoms, spread(poly)
    words = [word for _, word in terms]
    if len(terms) < _FEW_TERMS or not all(words):
        return
    places = [([word.find(x) for word in words], atoms[x].rows) for x in dict.fromkeys(words[0])]
    for size in dict.fromkeys(atoms[x].rows for x in words[0][1:]):
        cuts = [next((k for k, x in enumerate(word) if k and atoms[x].rows is size), -1) for word in words]
        places.append((cuts, size))
    for cuts, size in places:
        pair = cut_at(forms, poly, terms, cuts, size) if min(cuts) >= 0 else None
        if pair and all(len(factor.terms) > 1 for factor in pair):
            yield pair


def bare(poly: Poly, word: str) -> Poly:
    return poly.like({("", word): UNIT})
