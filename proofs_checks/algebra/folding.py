"""Polynomials in the claim's own words: its defines and brackets folded back in, common factors taken out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from flint import fmpq

from proofs_checks.algebra.known import Known
from proofs_checks.algebra.replacing import Pattern, size, spelling
from proofs_checks.algebra.words import (
    common_factor,
    common_prefix,
    row_partition,
    sole_letter,
    without_prefix,
)
from proofs_checks.algebra.writing import letter_term
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import injections
from theory.language import ONE, Problem, Shape, Term, show, subterms, terms_of, type_term
from theory.language.builders import (
    applied,
    number,
    product,
    raised,
    summands,
    total,
    transposed,
    unsized,
    untyped,
)
from theory.language.operators import MOMENTS

MOST_TERMS = 60  # in a polynomial that is still worth writing
MOST_GROUPED = 16  # terms that are gathered into brackets
LARGEST_WHOLE = 400  # symbols, of a part of the claim that is folded back in


class Unwritable(Exception):
    """A polynomial cannot be written for a reader."""


FAILURES = (Unwritable, Rejected, Problem)


def has_moment(term: Term) -> bool:
    return any(part.op in MOMENTS for part in subterms([term]))


class Folder:
    """Writes the polynomials of one link. A *mark* is a letter that stands for a term to be kept whole."""

    def __init__(self, known: Known) -> None:
        self.known, self.algebra, self.scope = known, known.algebra, known.claim.scope
        self.marks: dict[str, Term] = {}
        self._terms: dict[Poly, Term] = {}
        self._pseudo: set[Poly] = set()  # the matrices whose Moore-Penrose inverse the claim writes
        facts = [*known.link.conclusions, *known.link.premises]
        written = list(subterms(terms_of(facts)))
        names = {variable.name for variable in known.translator.scope.variables}
        used = {term.value for term in written if term.op == "ref"}
        spare = [
            Term("ref", (x.body,), x.name, x.body.shape)
            for x in self.scope.definitions
            if x.body
            and x.name not in used
            and {y.value for y in subterms([x.body]) if y.op == "var"} <= names
        ]
        wholes: dict[Poly, Term] = {}
        for term in sorted([*written, *spare], key=lambda term: term.op != "ref"):
            if term.nodes < LARGEST_WHOLE and not has_moment(term):
                with suppress(Rejected):
                    self._consider(term, wholes)
        order = sorted(wholes, key=lambda poly: (-size(poly), wholes[poly].op != "ref"))
        self._patterns = [pair for poly in order for pair in self._both_ways(poly, untyped(wholes[poly]))]

    def _consider(self, term: Term, wholes: dict[Poly, Term]) -> None:
        poly = self.known.translator.poly(term)
        if term.op == "pinv":
            self._pseudo.add(self.known.translator.poly(term.args[0]))
        squared_norm = term.op == "power" and term.args[0].op == "norm"
        whole = term.op in ("ref", "add", "block", "diag", "kron", "norm", "lmin") or squared_norm
        if term.op == "add" and (common_prefix(poly) or common_prefix(poly.T)):
            return
        alias = sole_letter(poly) and self.algebra.atoms[sole_letter(poly)].kind == "var"
        if whole and not alias and 0 < len(poly.terms) <= MOST_TERMS and poly.T not in wholes:
            wholes.setdefault(poly, term)

    def _both_ways(self, poly: Poly, term: Term) -> list[tuple[Pattern, Poly]]:
        symmetric = poly == poly.T
        mark = self.algebra.atom(
            "mark", (term, poly), poly.rows, poly.cols, (term, poly) if symmetric else None
        )
        self.marks[sole_letter(mark)] = term
        return [(Pattern(poly), mark)] if symmetric else [(Pattern(poly), mark), (Pattern(poly.T), mark.T)]

    def remember(self, poly: Poly) -> None:
        """From here on a sum is kept whole, as if the claim had written it."""
        if len(poly.terms) > 1 and all(pattern.poly != poly for pattern, _ in self._patterns):
            self._patterns += self._both_ways(poly, self.term(poly))
            self._patterns.sort(key=lambda pair: -size(pair[0].poly))
            self._terms = {}

    def term(self, poly: Poly) -> Term:
        """A raw term."""
        if len(poly.terms) > MOST_TERMS:
            raise Unwritable
        if poly not in self._terms:
            self._terms[poly] = self._written(self._marked(poly, self._patterns))
        return self._terms[poly]

    def exposing(self, poly: Poly, parts: Sequence[tuple[Poly, Term]]) -> Term:
        """A typed term in which some parts stand whole, so that a reader sees what is about to change."""
        if len(poly.terms) > MOST_TERMS:
            raise Unwritable
        first = [self._both_ways(part, term)[0] for part, term in parts]
        for pattern, mark in first:
            self.marks.setdefault(sole_letter(mark.T), self.term(pattern.poly.T))
        ways = [self._marked(poly, [*first, *self._patterns])]
        apart = [x for x in self._patterns if not any(y.key in spelling(x[0].poly) for y, _ in first)]
        ways.append(self._marked(poly, [*apart, *first, *self._patterns]))
        seen = [[sole_letter(mark) in spelling(way) for _, mark in first] for way in ways]
        terms = (self._written(way, grouped=False) for way, x in zip(ways, seen, strict=True) if x == seen[0])
        return self.typed(min(terms, key=lambda term: term.nodes), poly)

    def _marked(self, poly: Poly, patterns: Iterable[tuple[Pattern, Poly]]) -> Poly:
        text = spelling(poly)
        for pattern, mark in patterns:
            if pattern.key in text and len(pattern.poly.terms) <= len(poly.terms):
                poly = pattern.replaced(poly, mark)
        return poly

    def typed(self, raw: Term, poly: Poly) -> Term:
        """The typed term, with the sizes of I and 0 left out if they follow. It must mean this polynomial."""
        for term in (unsized(raw), raw):
            with suppress(Problem):
                typed = type_term(term, self.scope, Shape(poly.rows, poly.cols))
                if self.known.translator.poly(typed) == poly:
                    return typed
        raise Unwritable

    def shown(self, poly: Poly) -> Term:
        return self.typed(self.term(poly), poly)

    def opened(self, poly: Poly) -> Term:
        """A typed term in which none of the claim's own brackets and defines is put back at the top."""
        return self.typed(self._written(poly), poly)

    def _letter(self, letter: str) -> Term:
        kind, args, _, _ = self.algebra.atoms[letter]
        if letter in self.marks:
            return self.marks[letter]
        match kind:
            case "transpose":
                return transposed(self._letter(args[0]))
            case "tr":
                return self._trace(args[0])
            case "pinv" if args[0] in self.known.invertible and args[0] not in self._pseudo:
                return applied("inverse", self.term(args[0]))
            case "eigenvector":
                raise Unwritable
        return letter_term(self.algebra, letter, self.term)

    def _trace(self, word: str) -> Term:
        ways = [product(self._factors(way)) for way in (word, self.algebra.mirror(word))]
        best = min(ways, key=lambda term: term.nodes)
        return best if self.algebra.atoms[word[0]].rows is ONE else applied("tr", best)

    def _factors(self, letters: str) -> list[Term]:
        found = []
        for letter, run in groupby(letters):
            term, count = self._letter(letter), len(list(run))
            stacked = term.op != "add" and _ops(term) & {"mul", "sqrt", "power", "sizepower"}
            found += [term] * count if stacked else [raised(term, count)]
        return found

    def _scaled(self, c: fmpq, scalars: str, matrices: list[Term]) -> Term:
        """A multiple of a product, with the reciprocals among its scalars as a divisor."""
        above, below = ([number(int(n))] if n > 1 else [] for n in (abs(c.p), c.q))
        for letter, run in groupby(sorted(scalars, key=lambda x: self.algebra.atoms[x].kind != "var")):
            term, count = self._letter(letter), len(list(run))
            (below if term.op == "inverse" else above).append(
                raised(term.args[0] if term.op == "inverse" else term, count)
            )
        whole = product([*above, *matrices])
        whole = applied("div", whole, product(below)) if below else whole
        return whole if c > 0 else applied("neg", whole)

    def _flat(self, poly: Poly) -> list[Term]:
        one = [] if poly.is_scalar else [Term("identity", value=(poly.rows,))]
        return [
            self._scaled(c, scalars, self._factors(word) or one) for (scalars, word), c in poly.terms.items()
        ]

    def _written(self, poly: Poly, grouped: bool = True) -> Term:
        """The shortest of a few ways to bracket it."""
        if not poly:
            return number(0) if poly.is_scalar else Term("zeros", value=(poly.rows, poly.cols))
        if blocks := self._blocks(poly):
            return blocks
        ways = [_sum(self._flat(poly))]
        if len(poly.terms) > 1:
            way = self._factored(poly, grouped)
            ways += (
                [way] if way else self._grouped(poly) if grouped and len(poly.terms) <= MOST_GROUPED else []
            )
        return min(ways, key=lambda term: term.nodes)

    def _factored(self, poly: Poly, grouped: bool) -> Term | None:
        """With the number, scalars and letters that all the terms share outside a bracket."""
        outside, inner = common_factor(poly)
        [((scalars, _), c)] = outside.terms.items()
        if left := common_prefix(inner):
            inner = without_prefix(inner, len(left))
        if right := common_prefix(inner.T):
            inner = without_prefix(inner.T, len(right)).T
        if not (scalars or left or right or abs(c) != 1):
            return None
        last = self._factors(self.algebra.mirror(right))
        return self._scaled(c, scalars, [*self._factors(left), self._written(inner, grouped), *last])

    def _grouped(self, poly: Poly) -> list[Term]:
        """With the terms gathered by their scalars, by their first letter, or by their last."""
        ways = []
        for end in range(3):
            groups: dict[str, Poly] = {}
            for (s, w), c in poly.terms.items():
                key = (s, w[:1], w[-1:])[end]
                groups[key] = poly.like({**(groups[key].terms if key in groups else {}), (s, w): c})
            if 1 < len(groups) < len(poly.terms):
                ways.append(_sum([self._written(group) for group in groups.values()]))
        return ways

    def _blocks(self, poly: Poly) -> Term | None:
        """A block matrix, where the terms start or end with injections."""
        heights, widths = row_partition(poly) or [poly.rows], row_partition(poly.T) or [poly.cols]
        if len(heights) * len(widths) == 1:
            return None
        rows, columns = injections(self.algebra, heights), injections(self.algebra, widths)
        blocks = {(i, j): J.T * poly * K for i, J in enumerate(rows) for j, K in enumerate(columns)}
        if any(row_partition(block) or row_partition(block.T) for block in blocks.values()):
            raise Unwritable
        if len(rows) == len(columns) and not any(block for (i, j), block in blocks.items() if i != j):
            return applied("diag", *(self._written(blocks[i, i]) for i in range(len(rows))))
        return Term("block", tuple(map(self._written, blocks.values())), (len(rows), len(columns)))


def _ops(term: Term) -> set[str]:
    return {term.op, *(arg.op for arg in term.args)}


def _sum(terms: list[Term]) -> Term:
    """Positive terms first, and I before others. Terms of one length are put in alphabetical order."""
    parts = summands(total(terms))
    if len({part.nodes for part in parts}) == 1:
        parts.sort(key=show)
    return total(sorted(parts, key=lambda x: (x.op == "neg", x.op != "identity")))
