"""Sums over indices, added up in the order that leaves the fewest, and with weights as diagonal matrices."""

from itertools import permutations
from math import prod

from proofs_checks.kernel import indices
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import diagvec

_MOST_NESTED = 4  # sums, whose orders are all tried


def _count_of_sums(poly: Poly) -> int:
    return sum(poly.algebra.atoms[letter].kind == "summation" for letter in indices.letters(poly))


def _terms(poly: Poly) -> list[Poly]:
    return [poly.like({monomial: c}) for monomial, c in poly.terms.items()]


def _summands(term: Poly, over: tuple[Poly, ...]) -> list[tuple[Poly, tuple[Poly, ...]]]:
    """Single terms with no sum among their factors, each with the indices that it is summed over."""
    algebra, [((scalars, word), c)] = term.algebra, term.terms.items()
    factors = list(map(algebra.word, scalars + word))
    for place, letter in enumerate(scalars + word):
        if algebra.atoms[letter].kind == "summation" and len(over) < _MOST_NESTED:
            e, factors[place] = indices.opened(factors[place], term, *over)
            whole = prod(factors, start=algebra.identity(term.rows).scaled(c))
            return [found for each in _terms(whole) for found in _summands(each, (*over, e))]
    return [(term, over)]


def _weighted(term: Poly, e: Poly, ties: int) -> Poly:
    """With diag(w) e for w[i] e, until the index stands only twice. `ties` says which w goes first."""
    algebra, letter = term.algebra, indices.numbered_letter(e)
    if len(term.terms) != 1:
        return term
    [((scalars, word), c)] = term.terms.items()
    rows = [(s, row) for s in scalars if (row := indices.row_before(algebra, s, letter))]
    ends = word.count(letter) + word.count(algebra.mirror(letter))
    held = sum(letter in indices.within(algebra, s) for s in scalars)
    if len(rows) + ends < 3 or not rows or held > len(rows):
        return term
    rows.sort(key=lambda pair: (len(letters := "".join(*pair[1].terms)), ties * ord(letters[0])))
    (weight, w), *others = rows
    scalars, stretched = scalars.replace(weight, "", 1), diagvec(w.T) * e
    if others:
        entry, row = others[-1]
        new = term.like({(scalars.replace(entry, "", 1), word): c}) * (row * stretched)
    else:
        left, found, right = word.partition(letter)
        if not found:
            return term
        [(scalar, _)] = term.like({(scalars, word): c}).split()
        new = scalar * algebra.word(left, e.rows) * stretched * algebra.word(right)
    return _weighted(new, e, ties)


def _added(term: Poly, over: tuple[Poly, ...], ties: int) -> Poly:
    for e in over:
        parts = (indices.summation(e, _weighted(each, e, ties) if ties else each) for each in _terms(term))
        term = term.algebra.sum(term.rows, term.cols, parts)
    return term


def _with_rows_inside(term: Poly) -> Poly:
    """X' sum(i, s I[:, i]) as sum(i, s X[i, :]'), which is how it is read."""
    algebra, [((scalars, word), c)] = term.algebra, term.terms.items()
    for place, letter in enumerate(word):
        kind, args, _, _ = algebra.atoms[letter]
        if kind == "summation" and len(args[1].terms) == 1:
            (bound, body), [(_, inner)] = args, args[1].terms
            e = indices.numbered_letter(bound)
            start = max(place - 1, 0) if inner.startswith(e) else place
            end = place + 2 if inner.endswith(algebra.mirror(e)) else place + 1
            body = algebra.word(word[start:place]) * body * algebra.word(word[place + 1 : end])
            total = algebra.atom("summation", (bound, body), body.rows, body.cols, (bound, body.T))
            outside = prod(map(algebra.word, scalars), start=algebra.number(c))
            return outside * algebra.word(word[:start]) * total * algebra.word(word[end:])
    return term


def _resummed(poly: Poly, ties: int) -> Poly:
    totals = (
        min((_added(summand, order, ties) for order in permutations(over)), key=_count_of_sums)
        for term in _terms(poly)
        for summand, over in _summands(term, ())
    )
    parts = (_with_rows_inside(term) for total in totals for term in _terms(total))
    return poly.algebra.sum(poly.rows, poly.cols, parts)


def resummed(poly: Poly) -> list[Poly]:
    """Polynomials that equal this one: with weights chosen in two ways, and with none."""
    return (
        list(dict.fromkeys(_resummed(poly, ties) for ties in (1, -1, 0))) if _count_of_sums(poly) else [poly]
    )
