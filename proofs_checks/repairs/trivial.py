"""Whether a statement says nothing: the test that keeps empty repairs from being offered.

Terms are compared as they are written, up to brackets, the order of terms and of scalar factors, and
transposes that do nothing. Defines stay folded and nothing is multiplied out, so a law such as
(A B)' = B' A' is not trivial.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

from proofs_checks.repairs.variants import facts_of, is_order, links
from theory.language import Claim, Fact, Property, Relation, Term, subterms, terms_of
from theory.language.builders import factors, summands
from theory.language.facts import PlainFact
from theory.language.operators import DERIVATIVES
from theory.language.properties import DEFINITE, SEMIDEFINITE, gives

_SCALAR_KINDS = {"positive": DEFINITE, "nonnegative": SEMIDEFINITE}
LARGEST_POWER = 8  # that is written out
Monomial = tuple[frozenset[tuple[Hashable, int]], tuple[Hashable, ...]]
Form = frozenset[tuple[Monomial, Fraction]]


def _is_square(term: Term) -> bool:
    return term.shape.is_scalar and (term.op == "abs" or (term.op == "power" and term.value % 2 == 0))


class NormalForms:
    """Canonical forms of the typed terms and facts of one claim and of its repairs."""

    def __init__(self, original: Claim, symmetric: Iterable[Term] = ()) -> None:
        """`symmetric` holds terms that seem to be, beside those that are said to be."""
        self.original = original
        said = (x for x in original.scope.hypotheses if isinstance(x, Property))
        self.symmetric = {x.term for x in said if gives(x.name, "symmetric")}.union(symmetric)
        self.of, self.of_fact = cache(self._of), cache(self._of_fact)
        self.cancellations = cache(self._cancellations)

    def _sum(self, parts: Iterable[tuple[int, Term]]) -> Form:
        total: dict[Monomial, Fraction] = {}
        for sign, part in parts:
            for monomial, c in self.of(part):
                total[monomial] = total.get(monomial, Fraction(0)) + sign * c
        return frozenset((monomial, c) for monomial, c in total.items() if c)

    def _product(self, parts: Iterable[tuple[Term, int]]) -> Form:
        c, scalars, word = Fraction(1), Counter[Hashable](), list[Hashable]()
        for part, count in parts:
            form = self.of(part)
            if not form:
                return form
            ((inner, letters), d), *more = form
            if more:
                (inner, letters), d = self._atom(part, form), Fraction(1)
            c *= d**count
            scalars.update({letter: power * count for letter, power in inner})
            word += letters * count
        return frozenset([((frozenset(x for x in scalars.items() if x[1]), tuple(word)), c)])

    def _atom(self, term: Term, letter: Hashable) -> Monomial:
        return (frozenset([(letter, 1)]), ()) if term.shape.is_scalar else (frozenset(), (letter,))

    def _of(self, term: Term) -> Form:
        args = term.args
        match term.op:
            case "zeros":
                return frozenset()
            case "number" | "identity":
                value = term.value if term.op == "number" else Fraction(1)
                return frozenset([((frozenset(), ()), value)] if value else [])
            case "add" | "neg":
                return self._sum((-1 if term.op == "neg" else 1, arg) for arg in args)
            case "mul" | "scale" | "div":
                return self._product([(args[0], 1), (args[1], -1 if term.op == "div" else 1)])
            case "power" if term.value <= LARGEST_POWER and args[0].op not in ("mul", "scale"):
                return self._product([(args[0], term.value)])
            case "transpose" if args[0] in self.symmetric or term.shape.is_scalar:
                return self.of(args[0])
            case "transpose" | "inverse" | "pinv" if args[0].op == "identity":
                return self.of(args[0])
            case "transpose" | "inverse" if args[0].op == term.op:
                return self.of(args[0].args[0])
            case "select" if args[0].shape == term.shape:
                return self.of(args[0])
            case "tr" if args[0].shape.is_scalar:
                return self.of(args[0])
        letter = term.op, term.value, () if term.op == "ref" else tuple(map(self.of, args))
        return frozenset([(self._atom(term, letter), Fraction(1))])

    def _of_fact(self, fact: Fact) -> tuple[str, frozenset[Form]]:
        """Equal for facts that differ only in the side on which their terms stand."""
        if not isinstance(fact, PlainFact):
            return fact.kind, frozenset([frozenset([((frozenset(), (fact,)), Fraction(1))])])  # as one letter
        kind = _SCALAR_KINDS.get(fact.kind, fact.kind)
        signs = [(1, -1), (-1, 1)] if kind in ("zero", "nonzero") else [(1, -1)]
        return kind, frozenset(self._sum(zip(pair, fact.operands, strict=False)) for pair in signs)

    def cancels(self, term: Term) -> bool:
        """Whether two terms or factors undo each other, or a constant is differentiated."""
        if term.op == "mul":
            return any(
                x.op == "inverse" and x.args[0] == y
                for pair in pairwise(factors(term))
                for x, y in (pair, pair[::-1])
            )
        if term.op in DERIVATIVES:
            return term.args[1].value not in self.original.scope.depends_on(term.args[:1])
        return term.op == "add" and any(
            self.of(a) and not self._sum([(1, a), (1, b)]) for a, b in combinations(term.args, 2)
        )

    def _cancellations(self, claim: Claim) -> int:
        """How many parts cancel themselves, and how many terms stand on both sides."""
        facts = facts_of(claim)
        pairs = [fact.terms for fact in facts if isinstance(fact, Relation)]
        shared = sum(len({*map(self.of, summands(a))} & {*map(self.of, summands(b))}) for a, b in pairs)
        inexact = any(is_order(fact) or isinstance(fact, Property) for fact in facts)
        sums = [term for term in subterms(terms_of(facts)) if term.op in ("add", *DERIVATIVES) or inexact]
        return shared + sum(map(self.cancels, sums))

    def is_empty(self, fact: Fact) -> bool:
        """Whether its sides are the same, it speaks of constants alone, or says a square is nonnegative."""
        sides = fact.operands if isinstance(fact, PlainFact) and fact.kind == SEMIDEFINITE else ()
        if sides and _is_square(sides[0]) and not any(map(self.of, sides[1:])):
            return True
        return all(monomial == (frozenset(), ()) for form in self.of_fact(fact)[1] for monomial, _ in form)

    def _circles(self, claim: Claim) -> int:
        """How many conclusions are among their own hypotheses."""
        return sum(
            self.of_fact(fact) in map(self.of_fact, (*claim.scope.hypotheses, *link.premises))
            for link in links(claim)
            for fact in link.conclusions
        )

    def is_trivial(self, repaired: Claim) -> bool:
        """Whether a repair has made a fact empty or a part cancel, or assumes what is to be shown."""
        original = self.original
        concluded = (x for link in links(repaired) for x in link.conclusions if isinstance(x, Property))
        subjects = {self.of(fact.term) for fact in concluded}
        assumed = repaired.scope.assumptions[len(original.scope.assumptions) :]
        return (
            any(self.is_empty(fact) for fact in facts_of(repaired) if fact not in facts_of(original))
            or any(isinstance(fact, Property) and self.of(fact.term) in subjects for fact in assumed)
            or self.cancellations(repaired) > self.cancellations(original)
            or self._circles(repaired) > self._circles(original)
        )
