"""Distributions and independence, by one theorem on polynomials of degree at most 2 in normal noise z.

Let z have covariance S, and let G(f, g) = grad(f)' S grad(g). With probability one: f is normal just when it
is affine; f is chi-squared just when G(f, f) = 4 f; and f and g are independent just when G(f, g) = 0, where
each is taken at a draw of its own. So each of these facts says exactly that some polynomials are zero.
"""

from itertools import combinations
from typing import TYPE_CHECKING

from flint import fmpq

from proofs_checks.kernel import functions
from proofs_checks.kernel.algebra import Poly, require
from proofs_checks.kernel.derivatives import gradient, jacobian
from proofs_checks.kernel.draws import Draw
from proofs_checks.kernel.moments import NoiseLetters
from theory.language import ONE, Distribution, Independence, Term
from theory.language.builders import number

if TYPE_CHECKING:
    from proofs_checks.kernel.translation import Translator

THEOREM = "normal_quadratic_form_theorem"
_CENTRAL = number(0)


def _named(A: Poly) -> Poly:
    """One letter for a sum, so that a proof can simplify it before it is multiplied out."""
    return functions.name(A) if len(A.terms) > 1 else A


class _Forms:
    """Polynomials in the noise of some independent draws."""

    def __init__(self, t: "Translator") -> None:
        self.t, self.algebra, self.noise = t, t.algebra, NoiseLetters(t.algebra)
        self.draws = [Draw(t, self.noise), Draw(t, self.noise)]

    def subject(self, term: Term, draw: int = 0) -> Poly:
        f = self.noise.loosened(self.t.poly(term, self.draws[draw]))
        require(f == self.part(f, 0, 1, 2), "this is of degree above 2")
        require(self.noise.normal.issuperset(self.letters(f)), "a distribution needs normal vectors")
        return f

    def part(self, f: Poly, *degrees: int) -> Poly:
        return f.like({m: c for m, c in f.terms.items() if len(self.noise.held("".join(m))) in degrees})

    def letters(self, f: Poly) -> list[str]:
        return sorted({z for monomial in f.terms for z in self.noise.held("".join(monomial))})

    def probed(self, f: Poly) -> Poly:
        """A scalar: the entries of f, each times new standard noise."""
        if f.is_scalar:
            return f
        R, S = map(self.algebra.identity, (f.rows, f.cols))
        return self.algebra.trace(self.noise.declare(f"{len(self.noise.names)}.", R, True, S).T * f)

    def is_plain(self, f: Poly) -> bool:
        """Whether it is an affine column in noise vectors."""
        widths = {f.cols, *(self.algebra.atoms[z].cols for z in self.letters(f))}
        return widths == {ONE} and f == self.part(f, 0, 1)

    def compact(self, f: Poly) -> Poly:
        if not self.is_plain(f):
            return f
        slopes = (_named(jacobian(f, z)) * z for z in map(self.algebra.word, self.letters(f)))
        return sum(slopes, _named(self.part(f, 0)))

    def slopes(self, f: Poly) -> dict[str, Poly]:
        return {z: self.compact(gradient(f, self.algebra.word(z))) for z in self.letters(f)}

    def along(self, z: str, slopes: dict[str, Poly]) -> Poly:
        """The block of S grad(f) that belongs to this letter."""
        parts = (C[0] * G * C[1] for w, G in slopes.items() if (C := self.noise.covariance(z, w)))
        return self.algebra.sum(*self.algebra.atoms[z][2:], parts)

    def inner(self, left: dict[str, Poly], right: dict[str, Poly]) -> Poly:
        return self.algebra.sum(
            ONE, ONE, (self.algebra.trace(left[z].T * self.along(z, right)) for z in left)
        )

    def vanishing(self, f: Poly) -> list[Poly]:
        """Polynomials with no noise, which are all zero just when f is zero with probability one."""
        found, E = [self.part(f, 0)], self.noise.expectation
        f -= found[0]
        letters = list(map(self.algebra.word, self.letters(f)))
        if self.is_plain(f):
            return found + [E(f * z.T) for z in letters]
        if not f.is_scalar:
            return [*found, E(self.algebra.trace(f.T * f))]
        while held := self.letters(f):
            group = held[:1]  # it grows to hold all that are correlated with one in it
            for z in group:
                same = [w for w in held if self.noise.copies[w] == self.noise.copies[z] and w not in group]
                group += [w for w in same if self.noise.covariance(z, w)]
            slopes = {z: gradient(f, self.algebra.word(z)) for z in group}
            found += [zero for z in group for zero in self.vanishing(self.along(z, slopes))]
            f = f.like(
                {m: c for m, c in f.terms.items() if set(group).isdisjoint(self.noise.held("".join(m)))}
            )
        return found

    def independent(self, f: Term, g: Term) -> list[Poly]:
        left, right = (self.slopes(self.probed(self.subject(h, draw))) for draw, h in enumerate((f, g)))
        return self.vanishing(self.inner(left, right))

    def normal(self, u: Term, mean: Term, cov: Term) -> list[Poly]:
        f = self.subject(u)
        linear = self.compact(self.part(f, 1))
        moments = (
            self.part(f, 0) - self.t.poly(mean),
            self.noise.expectation(linear * linear.T) - self.t.poly(cov),
        )
        return [*self.vanishing(self.probed(self.part(f, 2))), *moments]

    def conditional(self, u: Term, mean: Term, cov: Term, given: tuple[Term, ...]) -> list[Poly]:
        centre, spread = (
            Term("given", (Term(op, (u,), None, like.shape), *given), None, like.shape)
            for op, like in (("E", mean), ("Cov", cov))
        )
        miss = self.compact(self.subject(centre) - self.subject(mean))
        return [*self.vanishing(miss), self.t.poly(spread) - self.t.poly(cov)]

    def chi_squared(self, q: Term, k: Term, d: Term = _CENTRAL) -> list[Poly]:
        f = self.subject(q)
        slopes, constant = self.slopes(f), _named(self.part(f, 0))
        # Euler's identity gives the rest of f in the letters of its gradient.
        parts = (self.algebra.word(z).T * (G + self.part(G, 0)) for z, G in slopes.items())
        rest = self.algebra.sum(ONE, ONE, map(self.algebra.trace, parts)).scaled(fmpq(1, 2))
        moments = constant - self.t.poly(d), self.noise.expectation(rest) - self.t.poly(k)
        return [*moments, *self.vanishing(self.inner(slopes, slopes) - (constant + rest).scaled(4))]


def zeros(t: "Translator", fact: Distribution | Independence) -> list[Poly]:
    """What is zero just when the fact holds."""
    forms = _Forms(t)
    t.algebra.cited.add(THEOREM)
    if isinstance(fact, Independence):
        return [zero for pair in combinations(fact.terms, 2) for zero in forms.independent(*pair)]
    require(
        fact.family in ("N", "chi2"), "a t or an F distribution is only shown, and only by its definition"
    )
    if fact.given:
        return forms.conditional(fact.subject, fact.parameters[0], fact.parameters[1], fact.given)
    return (forms.normal if fact.family == "N" else forms.chi_squared)(fact.subject, *fact.parameters)
