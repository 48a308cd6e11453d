"""Distributions and independence, by one theorem on polynomials of degree at most 2 in normal noise z.

Let z have covariance S, and let G(f, g) = grad(f)' S grad(g). With probability one: f is normal just when it
is affine; f is chi-squared just when G(f, f) = 4 f; and f and g are independent just when G(f, g) = 0, where
each is taken at a draw of its own. So each of these facts says exactly that some polynomials are zero.
"""

from proofs_checks.kernel.algebra import Poly, require
from proofs_checks.kernel.derivatives import gradient, jacobian
from proofs_checks.kernel.functions import name
from proofs_checks.kernel.moments import Draw, Noise
from theory.language import ONE

THEOREM = "normal_quadratic_form_theorem"
Slopes = list[tuple[Noise, Poly]]  # the blocks of a gradient


class Forms:
    """Polynomials in the noise of some independent draws."""

    def __init__(self, *draws: Draw) -> None:
        self.algebra, self.draws = draws[0].algebra, list(draws)
        self.algebra.cited.add(THEOREM)

    def held(self, f: Poly) -> dict[str, Noise]:
        text = "".join(scalars + word for scalars, word in f.terms)
        return {z: draw.noises[z] for draw in self.draws for z in sorted(set(draw.held(text)))}

    def part(self, f: Poly, *degrees: int) -> Poly:
        degree = {m: sum(len(draw.held("".join(m))) for draw in self.draws) for m in f.terms}
        return f.like({m: c for m, c in f.terms.items() if degree[m] in degrees})

    def scalar(self, f: Poly, place: int = 0) -> Poly:
        """A subject in one of the draws. A matrix gives the sum of its entries, each times new noise."""
        f = self.draws[place].loosened(f)
        require(f == self.part(f, 0, 1, 2), "this is of degree above 2")
        require(all(noise.normal for noise in self.held(f).values()), "a distribution needs normal vectors")
        if f.is_scalar:
            return f
        self.draws.append(Draw(self.algebra))
        R, S = map(self.algebra.identity, (f.rows, f.cols))
        probe = Noise(f"probe {len(self.draws)}", True, R, S)
        return self.algebra.trace(self.draws[-1].letter(probe).T * f)

    def is_plain(self, f: Poly) -> bool:
        """Whether it is an affine column in noise vectors."""
        return {f.cols, *(z.S.cols for z in self.held(f).values())} == {ONE} and f == self.part(f, 0, 1)

    def compact(self, f: Poly) -> Poly:
        """With one letter for each coefficient, which a proof can simplify before it multiplies them."""
        if not self.is_plain(f):
            return f
        parts = (_named(jacobian(f, z)) * z for z in map(self.algebra.word, self.held(f)))
        return sum(parts, _named(self.part(f, 0)))

    def slopes(self, f: Poly, draw: Draw) -> Slopes:
        return [(draw.noises[z], gradient(f, self.algebra.word(z))) for z in self.held(f) if z in draw.noises]

    def along(self, z: Noise, slopes: Slopes) -> Poly:
        """The block of S grad(f) that belongs to this noise."""
        parts = (C[0] * G * C[1] for w, G in slopes if (C := self.draws[0].covariance(z, w)))
        return self.algebra.sum(z.R.rows, z.S.rows, parts)

    def inner(self, left: Slopes, right: Slopes) -> Poly:
        left, right = ([(z, self.compact(G)) for z, G in side] for side in (left, right))
        return self.algebra.sum(ONE, ONE, (self.algebra.trace(G.T * self.along(z, right)) for z, G in left))

    def vanishing(self, f: Poly) -> list[Poly]:
        """Polynomials with no noise, which are all zero just when f is zero with probability one."""
        found = [self.part(f, 0)]
        f -= found[0]
        if self.is_plain(f):
            return found + [self.mean(f * self.algebra.word(z).T) for z in self.held(f)]
        if not f.is_scalar:
            return [*found, self.mean(self.algebra.trace(f.T * f))]
        for draw in self.draws:
            slopes = self.slopes(f, draw)
            found += [zero for z, _ in slopes for zero in self.vanishing(self.along(z, slopes))]
            f = Forms(draw).part(f, 0)
        return found

    def mean(self, f: Poly) -> Poly:
        for draw in self.draws:
            f = draw.expectation(f)
        return f

    def independent(self, f: Poly, g: Poly) -> list[Poly]:
        left, right = self.scalar(f, 0), self.scalar(g, 1)
        return self.vanishing(self.inner(self.slopes(left, self.draws[0]), self.slopes(right, self.draws[1])))

    def normal(self, u: Poly, mean_gap: Poly, covariance_gap: Poly) -> list[Poly]:
        curved = self.part(self.scalar(u), 2 if u.is_scalar else 3)  # the new noise counts too
        return [*self.vanishing(curved), *self.vanishing(mean_gap), covariance_gap]

    def chi_squared(self, q: Poly, k: Poly, d: Poly | None = None) -> list[Poly]:
        slopes = self.slopes(f := self.scalar(q), self.draws[0])
        centre = self.part(f, 0)
        moments = [centre - d if d else centre, self.mean(f) - centre - k]
        return moments + self.vanishing(self.inner(slopes, slopes) - f.scaled(4))


def _named(A: Poly) -> Poly:
    return name(A) if len(A.terms) > 1 else A
