"""Multiplies out, takes from each word the letters that cancel, and gathers the terms that are alike."""

from functools import cache

from proofs_checks.algebra.words import rotations, sole_letter
from proofs_checks.kernel.algebra import Poly, Terms
from proofs_checks.questions.forms import WrittenForms, mapped
from theory.language import ONE


class Tidier:
    def __init__(self, forms: WrittenForms) -> None:
        self.forms, self.prints, self.algebra, self.atoms = forms, forms.prints, forms.algebra, forms.atoms
        self._first: dict[object, Poly] = {}
        self._word, self._scalar, self.tidy = (
            cache(self._tidy_word),
            cache(self._tidy_scalar),
            cache(self._tidy),
        )

    def _tidy(self, poly: Poly) -> Poly:
        if self.prints.is_zero(poly):
            return poly.like({})
        return self.cancelled(mapped(self.forms.opened(poly), self._scalar, self._word))

    def cancelled(self, poly: Poly) -> Poly:
        """Without each scalar that stands beside its reciprocal."""
        terms: Terms = {}
        for (scalars, word), c in poly.terms.items():
            for letter in scalars:
                base = self.forms.inverted(letter)
                if base and (x := sole_letter(base)) and x in scalars and letter in scalars:
                    scalars = scalars.replace(x, "", 1).replace(letter, "", 1)
            terms[scalars, word] = terms.get((scalars, word), 0) + c
        return poly.like({monomial: c for monomial, c in terms.items() if c})

    def _standard(self, poly: Poly) -> Poly:
        """The first that was met of those that are equal to it."""
        if self.prints.is_zero(poly):
            return poly.like({})
        return self._first.setdefault(self.prints.key(poly), poly)

    def _shortened(self, word: str) -> str:
        """Without each stretch that does not change its value."""
        atoms, prints = self.atoms, self.prints
        for length in range(len(word), 0, -1):
            for start in range(len(word) - length + 1):
                size = atoms[word[start]].rows
                if size is atoms[word[start + length - 1]].cols:
                    rest = word[:start] + word[start + length :]
                    if rest and prints.word(rest) != prints.word(word):
                        continue
                    if prints.equal(self.algebra.word(rest, size), self.algebra.word(word)):
                        return self._shortened(rest)
        return word

    def _tidy_word(self, word: str) -> Poly:
        pieces = self.algebra.pieces(word)
        if len(pieces) > 1:
            return self._word(pieces[0]) * self._word("".join(pieces[1:]))
        return self._standard(self.algebra.word(self._shortened(word), self.atoms[word[0]].rows))

    def _tidy_scalar(self, letter: str) -> Poly:
        kind, args, _, _ = self.atoms[letter]
        if kind != "tr":
            return self.algebra.word(letter)
        word = args[0]
        for turn in [word] if self.atoms[word[0]].rows is ONE else rotations(word):
            if (rest := self._shortened(turn)) != turn:
                shorter = self.algebra.trace(self.algebra.word(rest, self.atoms[turn[0]].rows))
                return mapped(shorter, self._scalar, self._word)
        return self._standard(self.algebra.word(letter))
