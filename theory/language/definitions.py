"""The t and F distributions, by their definitions. Trusted, like the kernel.

The ratio is taken apart into powers. One random factor q has the power -1/2 (t) or -1 (F), and the others
have the power 1 or 2 and make up u. Let c be the ratio with 1 for those and E[q] for q. The goals are these,
which also make the ratio exist with probability one:

- The degrees of freedom are positive, and c exists.
- The denominator: k q / E[q] ~ chi2(k), and independent(u, q).
- The numerator: c u ~ N(d, 1) for t(k, d), and m c u ~ chi2(m, d) for F(m, k, d).

There are two special forms, from which a hypothesis gives nothing. q may be the square of a factor under no
root, as in z / x, and a t then needs d = 0. A numerator under a root must be the single factor of an F, with
c >= 0.
"""

from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from theory.language import ratios
from theory.language.builders import applied, number
from theory.language.existence import existence
from theory.language.facts import Distribution, Fact, Independence, Property, Relation
from theory.language.terms import Term


class Parts(NamedTuple):
    """The facts that make a ratio exist, and be a t or an F."""

    freedoms: list[Fact]  # that they are positive
    scale: list[Fact]  # that it exists, and what signs need
    chi_squared: Distribution  # the subject of this, and of the numerator, is a fixed scalar times another
    independence: Independence
    numerator: Distribution
    is_reversible: bool  # the ratio's distribution and the `denominator` give the numerator's

    @property
    def denominator(self) -> list[Fact]:
        return [*self.scale, self.chi_squared, self.independence]


def _power(base: Term, exponent: Fraction | int) -> Term:
    return base if exponent == 1 else Term("power", (base,), int(exponent))


def sufficient(fact: Fact) -> list[Fact]:
    """The parts of a t or an F, where they are seen; otherwise the fact itself."""
    parts = parts_of(fact)
    return [*parts.freedoms, *parts.denominator, parts.numerator] if parts else [fact]


def parts_of(fact: Fact) -> Parts | None:
    """Let c be the ratio with 1 for each factor of its numerator u, and with E[q] for its denominator q.

    Where q / E[q] is positive, the ratio is c u over that (F), or over the root of that (t).
    """
    if not isinstance(fact, Distribution) or fact.family not in ("t", "F"):
        return None
    is_t, ratio = fact.family == "t", ratios.Ratio(fact.subject, fact.random)
    *freedoms, d = (*fact.parameters, number(0))[: 2 if is_t else 3]
    random = [factor for factor in ratio.factors if factor.is_random]
    rooted = {factor.term for factor in random if factor.is_rooted}
    powers = {
        one.term: sum((x.exponent for x in random if x.term == one.term), Fraction(0)) for one in random
    }
    base = min(powers, key=powers.__getitem__, default=number(1))
    times = -powers.pop(base, Fraction(0)) / (ratios.HALF if is_t else Fraction(1))
    if times not in (1, 2) or any(power not in (1, 2) for power in powers.values()):
        return None
    # The signs: a base that q is the square of has none, and a numerator under a root gets that of c.
    if (times == 2 and base in rooted) or (rooted - {base} and (is_t or list(powers.values()) != [1])):
        return None
    q = _power(base, times)
    u = reduce(partial(applied, "scale"), [_power(*pair) for pair in powers.items()] or [number(1)])
    mean = applied("E", q)
    c = ratio.at({**dict.fromkeys(powers, number(1)), base: mean if times == 1 else applied("sqrt", mean)})
    facts = existence([c])
    if rooted - {base}:
        facts.append(Property(c, "nonnegative"))
    if is_t and times == 2:  # only a symmetric numerator hides the sign of the base
        facts.append(Relation("=", d, number(0)))
    k = freedoms[-1]
    bottom = Distribution(applied("scale", applied("div", k, mean), q), "chi2", (k,))
    if is_t:
        top = Distribution(applied("scale", c, u), "N", (d, number(1)))
    else:
        top = Distribution(applied("scale", applied("scale", freedoms[0], c), u), "chi2", (freedoms[0], d))
    positive: list[Fact] = [Property(freedom, "positive") for freedom in freedoms]
    return Parts(positive, facts, bottom, Independence((u, base)), top, times == 1 and rooted <= {base})
