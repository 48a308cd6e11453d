"""The search for the shortest form of a polynomial: each way to take it apart, with each part shortened."""

from collections.abc import Iterator
from functools import cache, partial
from math import prod

from proofs_checks.algebra.words import common_factor, common_prefix, partition_by, rotations, without_prefix
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import injections
from proofs_checks.questions import limits, splitting
from proofs_checks.questions.forms import WrittenForms, mapped
from proofs_checks.questions.known_words import KnownWords
from proofs_checks.questions.quotients import Factorisation, factored
from proofs_checks.questions.tidying import Tidier
from theory.language import ONE, Term


class Shortener:
    def __init__(self, forms: WrittenForms, tidier: Tidier, vocabulary: KnownWords) -> None:
        self.forms, self.tidier, self.vocabulary = forms, tidier, vocabulary
        self.prints, self.algebra, self.atoms = forms.prints, forms.algebra, forms.atoms
        self._best: dict[object, Poly] = {}  # by value
        self._depths: dict[Poly, int] = {}  # to which each polynomial has been searched
        self._left = 0
        self._word, self._scalar = cache(self._spelt_word), cache(self._spelt_scalar)
        self._factored = cache(partial(factored, forms))

    def shortest(self, poly: Poly, deep: bool = True) -> Poly:
        """Of a form too. If `deep`, it is taken further apart, and compared with sums and quotients."""
        if self.prints.is_zero(poly):
            return poly.like({})
        self._left = limits.MOST_SEARCHED
        depths = [limits.FIRST_DEPTH, limits.DEPTH] if deep else [limits.FIRST_DEPTH]
        found = [self._shortest(poly, depth) for depth in depths]
        if deep and self.forms.length(found[-1]) > limits.SHORTEST:
            for form in self.vocabulary.recognised(poly, deep=True):
                found += [form, *self._as_quotient(form, 1)]
        found += self._in_blocks(poly)
        if len(poly.terms) == 1:
            found += [self.spelt(poly), self.tidier.cancelled(poly)]
        best = self.forms.least(found)
        return self.forms.least([best, *self._as_quotient(best, 0), self._gathered(best)])

    def suggest(self, form: Poly) -> None:
        """A form to beat, wherever its value is met."""
        self._keep(self.prints.key(form), form)

    def _shortest(self, poly: Poly, depth: int) -> Poly:
        poly = self.tidier.tidy(poly)
        if not poly or len(poly.terms) > limits.MOST_TERMS:
            return poly
        key = self.prints.key(poly)
        if poly not in self._depths:
            self._depths[poly] = 0
            self._keep(key, self.spelt(poly), *self.vocabulary.recognised(poly))
        if self._depths[poly] < depth and self._left > 0:
            self._depths[poly], self._left = depth, self._left - len(poly.terms)
            ways = self._ways(poly, depth - 1)
            while self.forms.length(self._best[key]) > limits.SHORTEST and (form := next(ways, None)):
                self._keep(key, form)
                if self._left <= 0:
                    break
        return self._best[key]

    def _keep(self, key: object, *forms: Poly) -> None:
        """Of two that are as long, the later is the more factored."""
        self._best[key] = self.forms.least([*forms, self._best.get(key)])

    def _in_blocks(self, poly: Poly) -> Iterator[Poly]:
        """As a block matrix, where the question cuts its rows or its columns."""
        heights, widths = (
            partition_by(self.algebra, [x for x, atom in self.atoms.items() if atom.rows is size]) or [size]
            for size in (poly.rows, poly.cols)
        )
        if 1 < len(heights) * len(widths) <= limits.MOST_BLOCKS:
            rows, columns = injections(self.algebra, heights), injections(self.algebra, widths)
            blocks = [self.forms.term(self.shortest(J.T * poly * K)) for J in rows for K in columns]
            yield self.forms.named(Term("block", tuple(blocks), (len(rows), len(columns))), poly)

    # Single terms.

    def spelt(self, poly: Poly) -> Poly:
        """Term by term, with the shortest spelling of each product."""
        return self.tidier.cancelled(mapped(poly, self._scalar, self._word))

    def _spelt_word(self, word: str) -> Poly:
        whole = self.algebra.word(word)
        found = [whole] if whole.is_scalar else [whole, *self._recognised_word(word)]
        lengths = [self.forms.length(self._word(x)) for x in word] if len(word) > 1 else []
        cuts = [(self._word(word[:k]), self._word(word[k:])) for k in range(1, len(lengths))]
        if cuts:
            left, right = min(cuts, key=lambda pair: sum(map(self._length_as_factor, pair)))
            found.append(self.forms.bracket(left) * self.forms.bracket(right))
        return self.forms.bracket(self.forms.least(found[::-1]))

    def _length_as_factor(self, form: Poly) -> float:
        is_one = set(form.terms) == {("", "")}
        return 0 if is_one else self.forms.length(form) + (0.4 if self._is_bracket(form) else 0)

    def _is_bracket(self, form: Poly) -> bool:
        return [self.atoms[x].kind for pair in form.terms for x in "".join(pair)] == ["bracket"]

    def _recognised_word(self, word: str) -> list[Poly]:
        deep = any(self.forms.length(self.algebra.word(x)) >= limits.BARRED for x in word)
        return self.vocabulary.recognised(self.algebra.word(word), deep and self._left > 0)

    def _spelt_scalar(self, letter: str) -> Poly:
        kind, args, _, _ = self.atoms[letter]
        scalar = self.algebra.word(letter)
        found = [scalar, *self.vocabulary.recognised(scalar)]
        if kind == "tr" and self.atoms[args[0][0]].rows is ONE:
            found.append(self._word(args[0]))
        elif kind == "tr":
            found += [self.algebra.trace(self._word(turn)) for turn in rotations(args[0])]
        return self.forms.least(map(self.forms.bracket, found))

    def _product(self, *forms: Poly) -> Poly:
        whole = prod(map(self.forms.bracket, forms), start=self.algebra.number(1))
        return self.forms.least([self.spelt(whole), self.tidier.cancelled(whole)])

    # Sums.

    def _ways(self, poly: Poly, depth: int) -> Iterator[Poly]:
        outside, inner = common_factor(poly)
        if set(outside.terms) != {("", "")}:
            yield self._product(outside, self._shortest(inner, depth + 1))
            return
        quotients = list(self._as_quotient(poly, depth))
        yield from quotients
        if poly.is_scalar:
            for row, column in splitting.behind_one_row(poly):
                yield self._product(row, self._shortest(column, depth + 1))
            for matrix in splitting.under_one_trace(poly):
                yield self.algebra.trace(self.forms.bracket(self._shortest(matrix, depth)))
        elif shared := list(self._with_shared_ends(poly, depth)):
            yield from shared
            if len(poly.terms) > 2:
                return
        for pair in splitting.factorings(self.forms, poly):
            yield self._product(*(self._shortest(factor, depth) for factor in pair))
        if not quotients or not poly.is_square:
            yield from self._over_one_inverse(poly, depth)
        for groups in splitting.groupings(poly):
            parts = [self._shortest(group, depth) for group in groups]
            total = self.algebra.sum(poly.rows, poly.cols, parts)
            yield self.forms.least([self._gathered(total), total])

    def _as_quotient(self, poly: Poly, depth: int) -> Iterator[Poly]:
        """Over one denominator, and factored: in its scalars, and in its matrices if they commute."""
        for commuting in (True, False) if poly.is_square and not poly.is_scalar else (False,):
            found = self._factored(poly, commuting) if poly else None
            if found and (commuting or [power for _, power in found.powers] != [1] or abs(found.number) != 1):
                yield self.multiplied(found, poly, depth)

    def multiplied(self, found: Factorisation, like: Poly, depth: int) -> Poly:
        parts = [self.algebra.number(found.number)]
        for factor, power in found.powers:
            form = self.forms.least([self._shortest(factor, depth), factor])
            parts += [form if power > 0 else self.forms.inverse(form)] * abs(power)
        if all(part.is_scalar for part in parts):
            parts.append(self.algebra.identity(like.rows))
        return self._product(*parts)

    def _with_shared_ends(self, poly: Poly, depth: int) -> Iterator[Poly]:
        """With the letters that start or end all its terms outside: all of them, or the outermost."""
        if len(poly.terms) == 1:
            [(_, word)] = poly.terms
            ends = [x for x in word if self.atoms[x].rows is not self.atoms[x].cols]
            if len(word) < 3 or not ends:
                return
        for most in (None, 1) if len(poly.terms) > 1 else (1,):
            left = common_prefix(poly)[:most]
            inner = without_prefix(poly, len(left)) if left else poly
            right = common_prefix(inner.T)[:most]
            if most and len(poly.terms) == 1 and self.atoms[left].rows is self.atoms[left].cols:
                left, inner = "", poly
            inner = without_prefix(inner.T, len(right)).T if right else inner
            if left or right:
                ends_of = self.algebra.word(left, poly.rows), self.algebra.word(right, poly.cols).T
                middle = self._shortest(inner, depth + 1 if most is None else depth)
                yield self._product(ends_of[0], middle, ends_of[1])

    def _over_one_inverse(self, poly: Poly, depth: int) -> Iterator[Poly]:
        """With an inverse outside that only some of the terms start or end with."""
        for is_left in (True, False):
            whole = poly if is_left else poly.T
            for letter in sorted({word[0] for _, word in whole.terms if word}):
                if (base := self.forms.inverted(letter)) and len(whole.terms) > 1:
                    groups = splitting.grouped(whole, lambda _, word, x=letter: word[:1] == x)  # type: ignore[misc]
                    parts = (
                        without_prefix(x, 1) if common_prefix(x)[:1] == letter else base * x for x in groups
                    )
                    inner, outer = self.algebra.sum(whole.rows, whole.cols, parts), self.algebra.word(letter)
                    if is_left:
                        yield self._product(outer, self._shortest(inner, depth))
                    else:
                        yield self._product(self._shortest(inner.T, depth), outer.T)

    def _gathered(self, form: Poly) -> Poly:
        """With what the terms of a form share outside a bracket, and nothing else changed."""
        if len(form.terms) < 2:
            return form
        outside, inner = common_factor(form)
        left = common_prefix(inner)
        inner = without_prefix(inner, len(left)) if left else inner
        right = common_prefix(inner.T)
        inner = without_prefix(inner.T, len(right)).T if right else inner
        ends = self.algebra.word(left, form.rows), self.algebra.word(right, form.cols).T
        return outside * ends[0] * self.forms.bracket(inner) * ends[1]
