"""The equations that a calculation may cite: hypotheses, and the meanings of functions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

from proofs_checks.algebra.known import Known
from proofs_checks.algebra.replacing import (
    MOST_PASSES,
    InnerChange,
    Pattern,
    note_invertible,
    size,
    spelling,
)
from proofs_checks.algebra.words import all_letters, row_partition, sides
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO, Judgement, injections
from theory.language import Fact, Problem, Property, Relation, Scope, Term, show, type_fact
from theory.language.builders import IDENTITY, applied, factors, untyped

STATED = "by hypothesis"
MOST_SOLVED_FOR = 6  # terms of an equation


def as_equations(fact: Fact, scope: Scope) -> list[Relation]:
    """The equations that a fact comes to, if it is an equation or such a property as `symmetric`."""
    if not isinstance(fact, Property):
        return [fact] if isinstance(fact, Relation) and fact.op == "=" else []
    A = untyped(fact.term)
    At = applied("transpose", A)
    symmetric, idempotent, orthonormal = (At, A), (applied("mul", A, A), A), (applied("mul", At, A), IDENTITY)
    meanings: dict[str, list[tuple[Term, Term]]] = {
        "symmetric": [symmetric],
        "skew": [(At, applied("neg", A))],
        "idempotent": [idempotent],
        "projector": [symmetric, idempotent],
        "orthonormal columns": [orthonormal],
        "orthogonal": [orthonormal, (applied("mul", A, At), IDENTITY)],
    }
    typed = (type_fact(Relation("=", *sides), scope) for sides in meanings.get(fact.name, ()))
    return [relation for relation in typed if isinstance(relation, Relation)]


@dataclass(frozen=True, eq=False)
class Replacement:
    """Where `left` occurs, `right` may be written. A `tidy` rule only removes letters, so it always helps.

    `ground` is a phrase, or the hypothesis from which the rule follows.
    `theorem` is a certificate's, where the rule needs lines of its own or of its premises.
    """

    left: Poly
    right: Poly
    ground: str | Fact = ""
    brief: str = ""
    cost: float = 1.0
    tidy: bool = False
    theorem: Theorem | None = field(default=None, repr=False)
    factors: tuple[Poly, ...] = ()  # of `left`, where they have to be seen for the rule to be understood

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(self.left)

    @cached_property
    def passes(self) -> int:
        """One, if the rule would apply again to what it wrote."""
        return 1 if self.pattern.key in spelling(self.right) else MOST_PASSES

    def __call__(self, poly: Poly) -> Poly:
        return self.pattern.replaced(poly, self.right, self.passes)


def _shortens(left: Poly, right: Poly) -> bool:
    letters = set(spelling(left))
    return len(right.terms) <= 1 and size(right) < size(left) and set(spelling(right)) <= letters | {"\0"}


def _pads(rule: Replacement) -> bool:
    """Whether it only inserts what a tidy rule would take out again."""
    return rule.theorem is None and _shortens(rule.right, rule.left)


def replacements(
    left: Poly,
    right: Poly,
    ground: str | Fact,
    brief: str = "",
    cost: float = 1.0,
    theorem: Theorem | None = None,
) -> list[Replacement]:
    """An equation read each way and solved for each of its terms, and the same of its transpose."""
    difference = left - right
    ways = {(left, right): cost, (right, left): cost + 0.1} if difference else {}
    if len(difference.terms) <= MOST_SOLVED_FOR:
        for monomial, c in difference.terms.items():
            lead = difference.like({monomial: UNIT})
            ways.setdefault((lead, lead - difference.scaled(1 / c)), cost + 0.5)
    for (old, new), price in list(ways.items()):
        ways.setdefault((old.T, new.T), price)
    rules = (
        Replacement(old, new, ground, brief, price, theorem is None and _shortens(old, new), theorem)
        for (old, new), price in ways.items()
    )
    return [rule for rule in rules if rule.pattern.key and not _pads(rule)]


def _in_blocks(left: Poly, right: Poly) -> list[tuple[Poly, Poly]]:
    difference = left - right
    heights, widths = row_partition(difference) or [left.rows], row_partition(difference.T) or [left.cols]
    rows, columns = injections(left.algebra, heights), injections(left.algebra, widths)
    return [(J.T * left * K, J.T * right * K) for J in rows for K in columns]


def as_sides(poly: Poly) -> tuple[Poly, Poly]:
    """An equation `poly` = 0 as its terms of the sign of the longest, and the rest."""
    return sides(poly.scaled(1 / Pattern(poly).coefficient))


class Equations:
    """The replacements that are `stated` as hypotheses, and those `of_letters`: what functions mean."""

    def __init__(self, known: Known) -> None:
        self.known, self.algebra = known, known.algebra
        self._of_letter: dict[str, list[Replacement]] = {}
        self.stated: list[Replacement] = []
        for fact in dict.fromkeys(known.hypotheses):
            with suppress(Rejected, Problem):
                for equation in as_equations(fact, known.claim.scope):
                    blocks = _in_blocks(*map(known.translator.poly, equation.terms))
                    plain = isinstance(fact, Relation) and len(blocks) == 1
                    for left, right in blocks:
                        self.stated += replacements(left, right, STATED if plain else fact)
                    self.stated += self._inverted(equation, *equation.terms)
                    self.stated += self._inverted(equation, *equation.terms[::-1])

    def _inverted(self, equation: Relation, whole: Term, factored: Term) -> list[Replacement]:
        """The inverse of a matrix that is stated to be a product of square ones, as in a decomposition."""
        poly, invertible = self.known.translator.poly, self.known.invertible
        parts = [poly(part) for part in factors(factored)]
        if len(parts) < 2 or poly(whole) not in invertible or not all(part.is_square for part in parts):
            return []
        inverse = self.algebra.number(1)
        for part in parts:
            note_invertible(part, invertible)
            inverse = self._inverse_of(part) * inverse
        return [Replacement(pinv(poly(whole)), inverse, f"by inverting {show(equation)}", cost=0.9)]

    def of_letters(self, poly: Poly) -> list[Replacement]:
        rules = []
        for letter in sorted(all_letters([poly])):
            if letter not in self._of_letter:
                self._of_letter[letter] = list(self._meaning(letter))
            rules += self._of_letter[letter]
        return rules

    def _meaning(self, letter: str) -> Iterator[Replacement]:
        kind, args, _, _ = self.algebra.atoms[letter]
        if kind not in ("pinv", "sqrt"):
            return
        A, G, known = args[0], self.algebra.word(letter), self.known
        if kind == "sqrt":
            if Judgement(SEMIDEFINITE, A) in known.judgements:
                yield Replacement(G * G, A, brief="a root squares to its matrix", tidy=True)
        elif A in known.invertible:
            yield from self._of_inverse(A, G)
            for product, pair in {A * G: (A, G), G * A: (G, A)}.items():
                for rule in replacements(product, self.algebra.identity(A.rows), "", "inverses cancel"):
                    parts = {product.T: (pair[1].T, pair[0].T), product: pair}
                    yield replace(rule, factors=() if A.is_scalar else parts.get(rule.left, ()))
        else:
            for left, right in ((A * G * A, A), (G * A * G, G), ((A * G).T, A * G), ((G * A).T, G * A)):
                yield from replacements(left, right, "by the Penrose conditions")

    def _of_inverse(self, A: Poly, G: Poly) -> Iterator[Replacement]:
        """The inverses of a block diagonal, of a product of square matrices and of a square of a root."""
        invertible, algebra = self.known.invertible, self.algebra
        if (inverse := self._inverse_of(A)) == A.T:
            yield Replacement(
                G, inverse, brief="the inverse of an orthogonal matrix is its transpose", tidy=True
            )
        elif inverse != G:
            yield Replacement(G, inverse, brief="a block diagonal is inverted block by block", tidy=True)
        letters = [algebra.word(x) for x in next(iter(A.terms))[1]] if len(A.terms) == 1 else []
        if len(letters) > 1 and all(letter.is_square for letter in letters):
            inverse = prod((self._inverse_of(x) for x in reversed(letters)), start=algebra.number(1))
            yield Replacement(G, inverse, "as inverting reverses a product")
        if len(letters) == 1 and (atom := algebra.atoms[next(iter(A.terms))[1]]).kind == "sqrt":
            for rule in self.of_letters(A):
                if rule.left == A * A:
                    note_invertible(atom.args[0], invertible)
                    yield Replacement(G * G, pinv(atom.args[0]), brief=rule.brief, tidy=True)

    def _inverse_of(self, A: Poly) -> Poly:
        """Of an invertible matrix: its transpose if it is orthogonal; by blocks if it is diagonal."""
        algebra, one = self.algebra, self.algebra.identity(A.rows)
        if any(Judgement(ZERO, gram - one) in self.known.givens for gram in (A.T * A, A * A.T)):
            return A.T
        heights = row_partition(A)
        blocks = [(J, J.T * A * J) for J in injections(algebra, heights)] if heights else []
        if not blocks or algebra.sum(A.rows, A.cols, (J * block * J.T for J, block in blocks)) != A:
            return pinv(A)
        for _, block in blocks:
            note_invertible(block, self.known.invertible)
        return algebra.sum(A.rows, A.cols, (J * pinv(block) * J.T for J, block in blocks))

    def inside(self, rule: Replacement, poly: Poly) -> Poly:
        """The rule applied within inverses, determinants and the like as well."""
        return InnerChange(rule, self.known.invertible)(poly)
