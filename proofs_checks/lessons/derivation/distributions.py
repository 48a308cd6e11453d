"""A distribution or an independence in a derivation: the lines that lead to it, and its theorem."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from proofs_checks.algebra.calculation import simplified
from proofs_checks.algebra.equations import Equations
from proofs_checks.algebra.folding import FAILURES, Folder
from proofs_checks.algebra.lowest_terms import lowest_terms
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.derivatives import gradient, jacobian
from proofs_checks.lessons.derivation.chaining import LONGEST_TERM
from proofs_checks.lessons.derivation.record import Record
from theory.language import ONE, Distribution, Fact, Independence, Relation, Shape, Term, show
from theory.language.builders import applied, number
from theory.language.definitions import parts_of
from theory.language.randomness import degrees, sources

_DEFINITIONS = {
    "t": "a normal of variance 1, over the root of an independent chi-squared per degree of freedom",
    "F": "a ratio of independent chi-squared variables, each per degree of freedom",
}


class Laws:
    def __init__(self, record: Record, folder: Folder, equations: Equations) -> None:
        self.record, self.scope, self.folder, self.equations = record, record.claim.scope, folder, equations

    def _short(self, poly: Poly) -> Poly:
        return lowest_terms(simplified(self.equations, poly).poly, self.record)

    def _is_affine(self, *terms: Term) -> bool:
        degree = degrees(terms, self.scope)
        return all(degree[term] <= 1 for term in terms)

    def _tidied(self, part: Distribution) -> Distribution:
        """With a short form of the scale of a ratio's numerator or denominator."""
        scale, core = part.subject.args
        with suppress(*FAILURES):
            scale = self.folder.shown(self._short(self.record.translator.poly(scale)))
        return replace(part, subject=core if scale == number(1) else applied("scale", scale, core))

    def parts(self, fact: Fact) -> list[Fact]:
        """Those of a t or an F, each with its reason."""
        if (parts := parts_of(fact)) is None:
            return []
        found: list[Fact] = [
            self._tidied(parts.numerator),
            self._tidied(parts.chi_squared),
            parts.independence,
        ]
        return [replace(part, reason=self.theorem(part)) for part in found]

    def moments(self, fact: Fact) -> list[Relation]:
        """Those that settle it, where it is of vectors that are jointly normal."""
        if isinstance(fact, Distribution) and fact.family == "N" and self._is_affine(fact.subject):
            found = []
            for op, value in zip(("E", "Cov"), fact.parameters, strict=True):
                moment = Term(op, (fact.subject,), None, value.shape)
                if fact.given:
                    moment = Term("given", (moment, *fact.given), None, value.shape)
                found.append(Relation("=", moment, value))
            return found
        if isinstance(fact, Independence) and len(fact.terms) == 2 and self._is_affine(*fact.terms):
            u, v = fact.terms
            if u.shape.cols is ONE and v.shape.cols is ONE:
                shape = Shape(u.shape.rows, v.shape.rows)
                return [Relation("=", Term("Cov", (u, v), None, shape), Term("zeros", (), None, shape))]
        return []

    def _idempotent(self, q: Term) -> str:
        """Says that A Cov[Y] is idempotent, where A is the matrix of a form in one vector Y, and it is."""
        names = sources([q], self.scope)
        if len(names) != 1 or (Y := self.scope.variable(names.pop())).shape.cols is not ONE:
            return ""
        t = self.record.translator
        with suppress(*FAILURES):
            f, z = t.poly(q, t.draw), t.poly(Y.term, t.draw) - t.poly(Y.law[0])
            P = self._short(jacobian(gradient(f, z), z) * t.poly(Y.law[1]) * t.poly(number(Fraction(1, 2))))
            if not self._short(P * P - P) and len(text := show(self.folder.shown(P))) <= LONGEST_TERM:
                return f"its matrix times Cov[{Y.name}] is {text}, which is idempotent and has that trace"
        return ""

    def theorem(self, fact: Fact) -> str:
        if isinstance(fact, Independence):
            if self._is_affine(*fact.terms):
                return "they are jointly normal and uncorrelated"
            return "Craig's theorem: their coefficients are orthogonal in the metric of the covariance"
        assert isinstance(fact, Distribution)
        if fact.family == "N":
            return (
                "jointly normal vectors stay normal given some"
                if fact.given
                else "it is affine in normal vectors"
            )
        if fact.family == "chi2":
            why = (
                self._idempotent(fact.subject) or "it is the squared length of a projection of standard noise"
            )
            return f"a quadratic form in normal vectors: {why}"
        return _DEFINITIONS[fact.family]
