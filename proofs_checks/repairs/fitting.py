"""The distribution that a subject does have: its parameters and its scale, worked out from its moments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofs_checks.algebra.folding import has_moment
from proofs_checks.algebra.simplest import simplest
from proofs_checks.repairs.variants import is_standard_normal
from theory.language import Claim, Distribution, Fact, Term, show
from theory.language.binders import substituted
from theory.language.builders import applied, factors, is_zero, number, product, untyped
from theory.language.definitions import parts_of

# On the scale of the costs of edits.
OTHER_PARAMETERS, OTHER_SCALE, OTHER_BOTH = 1.0, 1.45, 1.6
NO_LONGER_STANDARD = 2.2  # whoever writes N(0, 1) has tried to standardise
LONGEST_PARAMETER = 90  # characters
_ONE, _TWO = number(1), number(2)


class _Unknown(Exception):
    """A moment has no short closed form."""


def _minus(left: Term, right: Term) -> Term:
    return Term("add", (left, Term("neg", (right,), None, right.shape)), None, left.shape)


def _is_unit_vector(raw: Term) -> bool:
    return raw.op == "select" and [x.op for x in raw.args] == ["identity", "all", "at"]


def _with_entries(raw: Term) -> Term:
    """A product with A[i, j] for each I[:, i]' A I[:, j]."""
    parts: list[Term] = []
    for factor in factors(raw):
        rows = [k for k, x in enumerate(parts[:-1]) if x.op == "transpose" and _is_unit_vector(x.args[0])]
        if rows and _is_unit_vector(factor):
            row, *middle = parts[rows[-1] :]
            parts[rows[-1] :] = [applied("select", product(middle), row.args[0].args[2], factor.args[2])]
        else:
            parts.append(factor)
    return product(parts)


def _fraction(raw: Term) -> tuple[Term, ...]:
    return raw.args if raw.op == "div" else (raw, _ONE)


def _divided(term: Term, divisor: Term) -> Term:
    """As one quotient, with one root below."""
    a, b = _fraction(term)
    if divisor.op == "sqrt":
        c, d = map(_with_entries, _fraction(divisor.args[0]))
        if c == _ONE:
            divisor = applied("div", _ONE, applied("sqrt", d))
        elif b.op == "sqrt":
            above, below = _fraction(b.args[0])
            return _quotient([a], [applied("sqrt", _quotient([above, c], [below, d]))])
        else:
            divisor = applied("sqrt", _quotient([c], [d]))
    c, d = _fraction(divisor)
    return _quotient([d, a], [c, b])


def _quotient(numerators: list[Term], denominators: list[Term]) -> Term:
    """A denominator that is written above too cancels."""
    above, below = [x for part in numerators for x in factors(part) if x != _ONE], []
    for run in (factors(x) for x in denominators if x != _ONE):
        if places := [k for k in range(len(above)) if above[k : k + len(run)] == run]:
            del above[places[0] : places[0] + len(run)]
        else:
            below += run
    return applied("div", product(above), product(below)) if below else product(above)


class Fitter:
    """Guesses for one false distribution, which is both `raw` and `typed`. None is trusted."""

    def __init__(
        self, claim: Claim, premises: Sequence[Fact], raw: Distribution, typed: Distribution
    ) -> None:
        self.scope, self.premises, self.raw, self.typed = claim.scope, premises, raw, typed

    def closed(self, term: Term) -> Term:
        found = simplest(term, self.scope, self.premises, cancelling=True)
        if has_moment(found) or len(show(found)) > LONGEST_PARAMETER:
            raise _Unknown
        return found

    def at_mean(self, q: Term) -> Term:
        vectors = (self.scope.variable(name).term for name in self.scope.random)
        return substituted(q, {Y: Term("E", (Y,), None, Y.shape) for Y in vectors})

    def with_parameters(self, *found: Term, scale: Term = _ONE) -> Distribution:
        """What is unchanged keeps its spelling, and a noncentrality of 0 is left out."""
        parameters = [untyped(term) for term in found]
        for place, (raw, typed) in enumerate(zip(self.raw.parameters, self.typed.parameters, strict=True)):
            if found[place] == typed or is_zero(
                simplest(_minus(found[place], typed), self.scope, self.premises, cancelling=True)
            ):
                parameters[place] = raw
        if self.raw.family != "N" and is_zero(found[-1]):
            parameters.pop()
        subject = self.raw.subject if scale == _ONE else _divided(self.raw.subject, untyped(scale))
        return replace(self.raw, subject=subject, parameters=tuple(parameters))

    def normal(self) -> Distribution:
        fact, moments = self.typed, []
        for op, like in zip(("E", "Cov"), fact.parameters, strict=True):
            moment = Term(op, (fact.subject,), None, like.shape)
            moments.append(Term("given", (moment, *fact.given), None, like.shape) if fact.given else moment)
        return self.with_parameters(*map(self.closed, moments))

    def freedom(self, q: Term) -> Term:
        """Of a multiple of a central chi-squared."""
        mean, variance = self.closed(applied("E", q)), self.closed(applied("Var", q))
        return self.closed(applied("div", applied("scale", _TWO, Term("power", (mean,), 2)), variance))

    def scaled_chi_squared(self, q: Term, k: Term) -> tuple[Term, Term]:
        """s and d, were q the multiple s of chi2(k, d)."""
        centre = self.closed(self.at_mean(q))
        s = self.closed(applied("div", _minus(applied("E", q), centre), k))
        return s, self.closed(applied("div", centre, s))

    def chi_squared(self) -> Distribution:
        q = self.typed.subject
        d = self.closed(self.at_mean(q))
        return self.with_parameters(self.closed(_minus(applied("E", q), d)), d)

    def rescaled_chi_squared(self) -> Distribution:
        k = self.typed.parameters[0]
        s, d = self.scaled_chi_squared(self.typed.subject, k)
        return self.with_parameters(k, d, scale=s)

    def ratio(self) -> Distribution:
        if (parts := parts_of(self.typed)) is None:
            raise _Unknown
        top, k = parts.numerator.subject, self.freedom(parts.chi_squared.subject.args[1])
        top = applied("scale", self.closed(top.args[0]), top.args[1])
        if self.typed.family == "t":
            s = self.closed(applied("sqrt", self.closed(applied("Var", top))))
            return self.with_parameters(k, self.closed(applied("div", applied("E", top), s)), scale=s)
        m = self.typed.parameters[0]
        s, d = self.scaled_chi_squared(top, m)
        return self.with_parameters(m, k, d, scale=s)

    def guesses(self) -> Iterator[tuple[float, Distribution]]:
        ways = {"N": [self.normal], "chi2": [self.chi_squared, self.rescaled_chi_squared]}
        is_standard = is_standard_normal(self.raw)
        for way in ways.get(self.raw.family, [self.ratio]):
            try:
                guess = way()
            except _Unknown:
                continue
            if guess.family == "N" and not is_standard:  # one may be right, though it is spelt otherwise
                (mean, cov), (new_mean, new_cov) = self.raw.parameters, guess.parameters
                for parameters in ((mean, new_cov), (new_mean, cov)):
                    yield OTHER_PARAMETERS, replace(guess, parameters=parameters)
            if guess.subject == self.raw.subject:
                yield NO_LONGER_STANDARD if is_standard else OTHER_PARAMETERS, guess
            else:
                yield OTHER_SCALE if guess.parameters == self.raw.parameters else OTHER_BOTH, guess
