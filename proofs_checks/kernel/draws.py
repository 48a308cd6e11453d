"""What the random names stand for inside a moment, plain or conditional."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from flint import fmpq

from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.moments import NoiseLetters
from theory.language import ONE, Term, Variable
from theory.language.randomness import degrees

if TYPE_CHECKING:
    from proofs_checks.kernel.translation import Translator

MOMENTS: dict[str, Callable[[Callable[[Poly], Poly], Poly, Poly], Poly]] = {
    "E": lambda E, u, _: E(u),
    **dict.fromkeys(("Cov", "Var"), lambda E, u, v: E((u - E(u)) * (v - E(v)).T)),
    "Bias": lambda E, u, t: E(u - t),
    "MSEM": lambda E, u, t: E((u - t) * (u - t).T),
    "MSE": lambda E, u, t: E((u - t).T * (u - t)),
}


class Draw:
    """One joint draw, independent of any other: each random name is its mean plus noise."""

    def __init__(self, t: "Translator", noise: NoiseLetters | None = None) -> None:
        self.t, self.noise = t, noise or NoiseLetters(t.algebra)
        self._letters: dict[str, Poly] = {}

    def value(self, variable: Variable) -> Poly:
        t, name, (mean, cov) = self.t, variable.name, variable.law
        if name not in self._letters:
            C, (rows, cols) = t.poly(cov), variable.shape
            C = (C + C.T).scaled(fmpq(1, 2)) if t.is_moving else C
            R, S = (C, None) if cols is ONE else (t.algebra.identity(t.size(rows)), C)
            self._letters[name] = self.noise.declare(name, R, variable.normal, S, self)
            for one in t.scope.correlations:
                pair = {one.first, one.second}
                if name in pair and pair.issubset(self.noise.names.values()):  # in any draw of this noise
                    C, unit = t.poly(one.covariance), t.algebra.number(1)
                    self.noise.covariances[one.first, one.second] = C, unit
                    self.noise.covariances[one.second, one.first] = C.T, unit
        return t.poly(mean, self) + self._letters[name]


class ConditionalDraw(Draw):
    """A draw at which the conditions have the values that they have `outside`.

    Matheron's rule: take a plain draw, and add the regression on what it misses each condition by.
    """

    def __init__(self, t: "Translator", conditions: list[Term], outside: Draw | None) -> None:
        self.plain, self.other = Draw(t), Draw(t)
        super().__init__(t, self.plain.noise)
        E = self.other.noise.expectation
        # What is new in each condition, the inverse of its covariance, and by how much it is missed.
        self.news: list[tuple[Poly, Poly, Poly]] = []
        for condition in conditions:
            v = t.poly(condition, self.other)
            new, miss = v - E(v), t.poly(condition, outside) - t.poly(condition, self.plain)
            for earlier, inverse, missed in self.news:
                gain = E(v * earlier.T) * inverse
                new, miss = new - gain * earlier, miss - gain * missed
            self.news.append((new, pinv(E(v * new.T)), miss))

    def value(self, variable: Variable) -> Poly:
        E, Y = self.other.noise.expectation, self.other.value(variable)
        shifts = (E(Y * (new.T * inverse * miss)) for new, inverse, miss in self.news)
        return sum(shifts, self.plain.value(variable))


def conditional_moment(t: "Translator", term: Term, outside: Draw | None) -> Poly:
    """What the shift adds to an affine factor is independent of the rest, so a covariance needs none."""
    moment, *conditions = term.args
    draw, last = ConditionalDraw(t, conditions, outside), moment.args[-1]
    second = t.poly(last, draw.plain if degrees([last], t.scope)[last] <= 1 else draw)
    return MOMENTS[moment.op](draw.noise.expectation, t.poly(moment.args[0], draw), second)
