"""Degrees of freedom and scales that do not fit the look of a statistic, however it is defined."""

import re
from fractions import Fraction

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import is_difference, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import DRAWS, USUAL_COUNTS, Point
from theory.language import Span, Term, builders, subterms
from theory.notes import trees
from theory.notes.symbols import Notation

_SUM_OF_SQUARES, _MEAN_SQUARE = re.compile("[RTE]SS|SS[A-Z]?"), re.compile("MS[A-Z]?")
_COUNTING = frozenset("nNmpqkKdrTIJLabcg")
_CENTRES = ("mu", "bar x", "bar X", "bar y", "bar Y")
_HALF = Fraction(1, 2)


class Freedom:
    """Of one law, which is stated at the `span`."""

    def __init__(self, notation: Notation, subject: Term, parameters: list[Term], span: Span) -> None:
        self.notation, self.subject, self.parameters, self.span = notation, subject, parameters, span
        self.number, self.powers = monomial(subject)
        self.counts = {base: power for base, power in self.powers.items() if self.is_scale(base)}
        self.rest = {base: power for base, power in self.powers.items() if base not in self.counts}

    def is_count(self, term: Term) -> bool:
        symbols = map(self.notation.symbol, trees.names_in(term))
        is_sum = all(part.op in ("name", "number", "add", "neg", "mul") for part in subterms([term]))
        return is_sum and all(
            x.letter in _COUNTING and not (x.accents or x.arguments or x.bold) for x in symbols
        )

    def is_scale(self, term: Term) -> bool:
        """Whether a factor of the statistic is a count. A letter alone may be a correlation."""
        known = USUAL_COUNTS.union(trees.names_in(*self.parameters))
        return self.is_count(term) and (term.op != "name" or term.value in known)

    def gaps(self, one: Term, other: Term) -> set[float]:
        points = (Point(self.notation, draw, {}) for draw in DRAWS)
        return {round(float(point(one) - point(other)), 6) for point in points}

    def is_off(self, count: Term, freedom: Term) -> bool:
        """Whether they differ by a number."""
        gaps = self.gaps(count, freedom)
        return len(gaps) == 1 and gaps != {0}

    def said(self, term: Term) -> str:
        return f"`{spelled(term, self.notation)}`"

    def mismatch(self, count: Term, freedom: Term) -> Blame:
        message = f"it is scaled by {self.said(count)}, but its degrees of freedom are {self.said(freedom)}"
        return alarm(
            [rules.FREEDOM, *([] if self.is_off(count, freedom) else [rules.LOOSE_COUNT])], self.span, message
        )

    def letter(self, term: Term) -> str:
        symbol = self.notation.symbol(term.value) if term.op == "name" else None
        return " ".join((*symbol.accents, symbol.letter)) if symbol else ""

    def of_chi2(self) -> Blame | None:
        (freedom,) = self.parameters
        scales = [base for base in self.rest if self.letter(base) in ("sigma", "tau")]
        others = [base for base in self.rest if base not in scales]
        if self.subject.op == "add":
            return self.of_squares(freedom)
        if [base.op for base in others] == ["sum"] and self.rest[others[0]] == 1 and not self.counts:
            return self.of_series(others[0], freedom)
        if len(others) != 1 or len(scales) > 1 or self.number != 1 or set(self.counts.values()) - {1}:
            return None
        letter, power = self.letter(others[0]), self.rest[others[0]]
        is_sum = bool(_SUM_OF_SQUARES.fullmatch(letter)) and power == 1
        is_mean = (letter == "hat sigma" and power == 2) or (
            bool(_MEAN_SQUARE.fullmatch(letter)) and power == 1
        )
        if not (is_sum or is_mean or (power == 2 and scales and self.counts)):
            return None
        if not scales or self.rest[scales[0]] != -2:
            message = f"{self.said(others[0])} has a chi-squared law only once it is divided by the variance"
            return alarm([rules.UNSCALED], self.span, message)
        if is_mean and not self.counts and freedom != builders.ONE_TERM:
            message = (
                f"a mean square has a chi-squared law only once it is multiplied by {self.said(freedom)}"
            )
            return alarm([rules.UNSCALED], self.span, message)
        # The estimate by maximum likelihood is scaled by the whole sample size.
        if len(self.counts) == 1 and not is_sum and trees.has_op(count := next(iter(self.counts)), "neg"):
            return self.mismatch(count, freedom) if self.gaps(count, freedom) != {0} else None
        return None

    def of_series(self, series: Term, freedom: Term) -> Blame | None:
        """A sum of the squares of `Z_i`, or of `(X_i - m) / sigma`."""
        powers = monomial(self.subject, ("sum",)).powers
        spreads = [powers.pop(base) for base in list(powers) if self.letter(base) == "sigma"]
        if len(powers) != 1 or self.number != 1:
            return None
        ((base, power),) = powers.items()
        centre = (
            base.args[1].args[0]
            if is_difference(base) and len(base.args) == 2 and base.args[1].args
            else None
        )
        if not (self.letter(centre) in _CENTRES if centre else self.letter(base) in ("z", "Z")):
            return None
        if power == 1:
            return alarm([rules.UNSCALED], self.span, "the terms of this sum are no squares")
        if centre and spreads == [-1]:
            return alarm(
                [rules.UNSCALED],
                self.span,
                "a sum of squares is divided by the variance, and not by its root",
            )
        if not (centre and series.value.size and spreads == [-2]):
            return None
        size = builders.size_term(series.value.size)
        if self.gaps(size, freedom) == {1 if self.letter(centre) == "mu" else 0}:
            message = (
                "squares about the sample mean lose one degree of freedom, and those about a known mean none"
            )
            return alarm([rules.FREEDOM, rules.LOOSE_COUNT], self.span, message)
        return None

    def of_squares(self, freedom: Term) -> Blame | None:
        """`Z_1^2 + Z_2^2 + Z_3^2`."""
        terms = [monomial(part) for part in self.subject.args]
        powers = [each for term in terms for each in term.powers.items()]
        letters = {self.letter(base) for base, _ in powers}
        if (
            len(powers) != len(terms)
            or len(letters) != 1
            or "" in letters
            or {x.number for x in terms} != {1}
        ):
            return None
        odd = [base for base, power in powers if power != 2]
        if len(odd) == 1 and freedom == builders.number(len(terms)):
            return alarm(
                [rules.NOT_SQUARED],
                self.span,
                f"every term of this sum is a square but that of {self.said(odd[0])}",
            )
        if not odd and freedom.op == "number" and freedom.value > len(terms):
            return self.mismatch(builders.number(len(terms)), freedom)
        return None

    def of_t(self) -> Blame | None:
        (freedom,) = self.parameters
        if list(self.counts.values()) != [_HALF] or self.number != 1:
            return None
        (count,) = self.counts
        if trees.has_op(count, "neg") or -_HALF in self.rest.values():
            is_sample_size = count.op == "name" and len(self.rest) != 2
            has_mean = any("bar" in self.notation.symbol(x).accents for x in trees.names_in(*self.rest))
            is_plain = not (
                is_sample_size or has_mean or self.notation.symbol(str(count.value)).letter in "nNT"
            )
            return self.mismatch(count, freedom) if is_plain and self.is_off(count, freedom) else None
        below = [self.letter(base) for base, power in self.rest.items() if power == -1]
        means = [x for x in trees.names_in(*self.rest) if self.notation.symbol(x).accents == ("bar",)]
        if below in (["s"], ["S"]) and len(means) == 1 and self.gaps(count, freedom) == {0}:
            message = (
                f"the mean of {self.said(count)} observations has a t law with one degree of freedom fewer"
            )
            return alarm([rules.FREEDOM, rules.LOOSE_COUNT], self.span, message)
        return None

    def of_f(self) -> Blame | None:
        by_power = {power: base for base, power in self.counts.items()}
        if (
            sorted(self.counts.values()) != [-1, 1]
            or sorted(self.rest.values()) != [-1, 1]
            or self.number != 1
        ):
            return None
        counts = by_power[Fraction(-1)], by_power[Fraction(1)]
        is_swapped = all(self.gaps(*pair) == {0} for pair in zip(counts, self.parameters[::-1], strict=True))
        if is_swapped and self.gaps(*counts) != {0}:
            message = f"the numerator has {self.said(counts[0])} degrees of freedom, which come first"
            return alarm([rules.FREEDOM], self.span, message)
        for count, freedom in zip(counts, self.parameters, strict=True):
            if self.is_off(count, freedom):
                return self.mismatch(count, freedom)
        return None

    def blame(self, family: str) -> Blame | None:
        if not all(map(self.is_count, self.parameters)):
            return None
        return {"chi2": self.of_chi2, "t": self.of_t, "F": self.of_f}[family]()
