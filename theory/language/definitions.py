"""The t and F distributions, by their definitions. Trusted, like the kernel."""

from fractions import Fraction
from typing import NamedTuple

from theory.language import ratios
from theory.language.builders import applied, number
from theory.language.existence import existence
from theory.language.facts import Distribution, Fact, Independence, Property, Relation
from theory.language.terms import Term


class Parts(NamedTuple):
    """The facts that make a ratio exist, and be a t or an F."""

    freedoms: list[Fact]  # that they are positive
    denominator: list[Fact]  # its distribution, its independence, and the scale
    numerator: Fact
    is_reversible: bool  # the ratio's distribution and the `denominator` give the rest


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
    powers = {one.term: sum(x.exponent for x in random if x.term == one.term) for one in random}
    base = min(powers, key=powers.__getitem__, default=number(1))
    times = -powers.pop(base, Fraction(0)) / (ratios.HALF if is_t else 1)
    if times not in (1, 2) or any(power not in (1, 2) for power in powers.values()):
        return None
    # The signs: a base that q is the square of has none, and a numerator under a root gets that of c.
    if (times == 2 and base in rooted) or (rooted - {base} and (is_t or list(powers.values()) != [1])):
        return None
    q, u = Term("power", (base,), int(times)), number(1)
    for factor, power in powers.items():
        u = applied("scale", u, Term("power", (factor,), int(power)))
    mean = applied("E", q)
    c = ratio.at({**dict.fromkeys(powers, number(1)), base: mean if times == 1 else applied("sqrt", mean)})
    facts = existence([c])
    if rooted - {base}:
        facts.append(Property(c, "nonnegative"))
    if is_t and times == 2:  # only a symmetric numerator hides the sign of the base
        facts.append(Relation("=", d, number(0)))
    top, bottom = applied("scale", c, u), applied("div", applied("scale", freedoms[-1], q), mean)
    facts += [Distribution(bottom, "chi2", (freedoms[-1],)), Independence((u, base))]
    if is_t:
        numerator = Distribution(top, "N", (d, number(1)))
    else:
        numerator = Distribution(applied("scale", freedoms[0], top), "chi2", (freedoms[0], d))
    return Parts(
        [Property(k, "positive") for k in freedoms], facts, numerator, times == 1 and rooted <= {base}
    )
