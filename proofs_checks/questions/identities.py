"""Identities that no comparison of short products finds: the mixed product, and Sherman-Morrison."""

from collections.abc import Iterator

from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import kron, pinv
from proofs_checks.kernel.indices import replaced
from proofs_checks.questions import splitting
from proofs_checks.questions.forms import mapped
from proofs_checks.questions.resumming import resummed
from proofs_checks.questions.tidying import Tidier


def _with_krons_multiplied(tidier: Tidier, poly: Poly) -> Poly:
    algebra = poly.algebra

    def of_word(word: str) -> Poly:
        for place in range(len(word) - 1):
            left, right = algebra.atoms[word[place]], algebra.atoms[word[place + 1]]
            if left.kind == right.kind == "kron" and left.args[0].cols is right.args[0].rows:
                both = kron(*(tidier.tidy(A * B) for A, B in zip(left.args, right.args, strict=True)))
                whole = algebra.word(word[:place]) * both * algebra.word(word[place + 2 :])
                return _with_krons_multiplied(tidier, whole)
        return algebra.word(word)

    def of_scalar(letter: str) -> Poly:
        kind, args, _, _ = algebra.atoms[letter]
        if kind != "tr":
            return algebra.word(letter)
        inner = algebra.atoms[args[0][0]]
        if len(args[0]) == 1 and inner.kind == "kron" and inner.args[0].is_square:
            return algebra.trace(inner.args[0]) * algebra.trace(inner.args[1])
        trace = algebra.trace(of_word(args[0]))
        return trace if trace == algebra.word(letter) else _with_krons_multiplied(tidier, trace)

    return mapped(poly, of_scalar, of_word)


def _rank_one_inverses(tidier: Tidier, poly: Poly) -> Iterator[tuple[str, Poly]]:
    """Each letter that is the inverse of s I + u v', with its value."""
    forms = tidier.forms
    for letter in sorted(all_letters([poly])):
        if (base := forms.inverted(letter)) and not base.is_scalar:
            s = base.like({monomial: c for monomial, c in base.terms.items() if not monomial[1]})
            if len(s.terms) == 1 and (pair := splitting.as_outer_product(forms, base - s)):
                [(scalar, one)], (u, v) = s.split(), pair
                yield letter, pinv(scalar) * (one - pinv(scalar + v * u) * u * v)


def equals(tidier: Tidier, poly: Poly) -> list[Poly]:
    """Polynomials from which to start the search."""
    ways = [_with_krons_multiplied(tidier, way) for way in resummed(poly)]
    if inverses := dict(_rank_one_inverses(tidier, ways[0])):
        ways.append(replaced(ways[0], inverses))
    return ways
