"""Whether a statement says nothing: the test that keeps empty repairs from being offered.

Terms are compared as they are written, up to brackets, the order of terms and of scalar factors, and
transposes that do nothing. Defines stay folded and nothing is multiplied out, so a law such as
(A B)' = B' A' is not trivial.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction

from theory.language import Claim, Fact, Property, Term, subterms

_SYMMETRIC = {"symmetric", "diagonal", "positive definite", "positive semidefinite", "projector"}
_MEANS = {"positive definite": ">", "positive": ">", "positive semidefinite": ">=", "nonnegative": ">="}
Monomial = tuple[frozenset[tuple[Hashable, int]], tuple[Hashable, ...]]
Form = frozenset[tuple[Monomial, Fraction]]


class Forms:
    """Canonical forms of the typed terms and facts of one claim."""

    def __init__(self, claim: Claim) -> None:
        facts = claim.scope.hypotheses
        self.symmetric = {x.term for x in facts if isinstance(x, Property) and x.name in _SYMMETRIC}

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

    def of(self, term: Term) -> Form:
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
            case "power" if term.value < 9:
                return self._product([(args[0], term.value)])
            case "transpose" if args[0] in self.symmetric or term.shape.is_scalar:
                return self.of(args[0])
            case "transpose" | "inverse" if args[0].op == term.op:
                return self.of(args[0].args[0])
            case "tr" if args[0].shape.is_scalar:
                return self.of(args[0])
        letter = term.op, term.value, () if term.op == "ref" else tuple(map(self.of, args))
        return frozenset([(self._atom(term, letter), Fraction(1))])

    def of_fact(self, fact: Fact) -> tuple[str, frozenset[Form]]:
        """Equal for facts that differ only in the side on which their terms stand."""
        if isinstance(fact, Property):
            return _MEANS.get(fact.name, fact.name), frozenset([self.of(fact.term)])
        up, down = (self._sum([(sign, fact.left), (-sign, fact.right)]) for sign in (1, -1))
        if fact.op in ("=", "!="):
            return fact.op, frozenset([up, down])
        return fact.op.replace("<", ">"), frozenset([down if fact.op[0] == "<" else up])

    def cancels(self, term: Term) -> bool:
        """Whether two terms of a sum undo each other."""
        return term.op == "add" and any(
            self.of(a) and not self._sum([(1, a), (1, b)]) for a in term.args for b in term.args
        )

    def is_empty(self, fact: Fact) -> bool:
        """Whether its sides are the same, it speaks of constants alone, or a part of it cancels itself."""
        forms = self.of_fact(fact)[1]
        constant = all(monomial == (frozenset(), ()) for form in forms for monomial, _ in form)
        return constant or any(map(self.cancels, subterms(fact.terms)))


def is_trivial(repaired: Claim, original: Claim) -> bool:
    """Whether a repair has made a conclusion empty, or the same as one of its hypotheses."""
    forms = Forms(repaired)
    old = original.statement.facts if original.statement else []
    old_hypotheses = set(original.scope.hypotheses)
    for link in repaired.statement.links if repaired.statement else ():
        hypotheses = (*repaired.scope.hypotheses, *link.premises)
        for fact in link.conclusions:
            fresh = [x for x in hypotheses if fact not in old or not (x in old or x in old_hypotheses)]
            if forms.of_fact(fact) in map(forms.of_fact, fresh):
                return True
        if any(forms.is_empty(fact) for fact in (*link.premises, *link.conclusions) if fact not in old):
            return True
    return False
