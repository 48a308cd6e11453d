"""The formulas of a binary outcome, wherever they stand: `y log p + (1 - y) log(1 - p)`, and the logistic."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.points import Point, has_value
from proofs_checks.notes.laws.rows import Row
from theory.language import Term, builders
from theory.language.builders import ONE_TERM
from theory.notes import trees

_LOGISTIC = re.compile(r"(?i)logi(?:t|stic)|sigmoid")
_SUCCESS = re.compile(
    r"(?:[pP]r?|Prob)[(\[]\w(?:_\{\w+\})?=1(?:\|.*)?[)\]]|(?:p|pi)(?:_\{i\w?\}|\([xX].*\))?"
)


class Weighted(NamedTuple):
    """A logarithm times its weights, or a power."""

    number: Fraction
    weights: dict[Term, Fraction]
    base: Term
    is_summed: bool = False


def _weighted(term: Term) -> Iterator[Weighted]:
    if term.op == "add":
        for part in term.args:
            number, powers = monomial(part, ("sum", "transpose"))
            logs = [base for base in powers if base.op == "log"]
            if len(logs) == 1 and powers.pop(logs[0]) == 1:
                yield Weighted(number, powers, logs[0].args[0], trees.has_op(part, "sum"))
    elif term.op == "mul":
        powers_of = (part for part in builders.factors(term) if part.op == "realpower")
        yield from (Weighted(*monomial(part.args[0]), part.args[1]) for part in powers_of)


def _beside(term: Term, part: Term) -> tuple[int, Term] | None:
    """The sign that `part` has in a sum of two terms, and the other term."""
    for one, other in permutations(term.args) if term.op == "add" and len(term.args) == 2 else ():
        if one in (part, builders.applied("neg", part)):
            return (1 if one == part else -1), other
    return None


def _oddity(one: Weighted, other: Weighted, row: Row) -> tuple[str, bool] | None:
    """What keeps them from being the terms of a success and a failure, and whether it is a sign."""
    own, others = (
        [x for x in a.weights if a.weights[x] != b.weights.get(x)] for a, b in ((one, other), (other, one))
    )
    if (
        len(own) != 1
        or len(others) != 1
        or one.is_summed != other.is_summed
        or abs(one.number) != abs(other.number)
    ):
        return None
    if not (beside := _beside(others[0], own[0])) or not has_value(one.base, other.base):
        return None
    sign, rest = beside
    total = float(Point(row.notation, 0, {})(builders.total([one.base, other.base])))
    is_complement, is_alike = bool(np.isclose(total, 1)), one.number == other.number
    weight, base = spelled(others[0], row.notation), spelled(other.base, row.notation)
    if sign < 0 and rest.op != "neg":  # as in 1 - y and n - y
        if is_complement and not is_alike:
            return f"the term of `{weight}` has the other sign", True
        if rest == ONE_TERM and (one.base == other.base or _beside(other.base, one.base) == (1, ONE_TERM)):
            return f"`{weight}` goes with `{base}`, which is not the probability of a failure", False
    elif sign > 0 and is_complement and is_alike and (rest == ONE_TERM or rest.op == "neg"):
        if not trees.names_in(rest) and row.notation.symbol(str(own[0].value)).letter not in tuple("xyXYtz"):
            return None
        return f"`{weight}` is not the number of failures", False
    return None


def _unlike_logit(term: Term, row: Row) -> str:
    """What keeps it from being `y u - log(1 + exp(u))`."""
    if term.op != "add" or len(term.args) != 2 or not has_value(term):
        return ""
    point = Point(row.notation, 0, {})
    for linear, other in permutations(term.args):
        for logged in _weighted(Term("add", (other,))):
            sign, power = _beside(logged.base, ONE_TERM) or (0, ONE_TERM)
            number, powers = monomial(linear, ("sum",))
            outcomes = [x for x in powers if x.op == "name" and row.notation.symbol(x.value).letter in "yY"]
            if (
                sign != 1
                or power.op != "exp"
                or logged.weights
                or len(outcomes) != 1
                or trees.has_op(linear, "log")
            ):
                continue
            if logged.is_summed != trees.has_op(linear, "sum") or abs(number) != abs(logged.number):
                continue
            ratio = np.prod([point(x) ** float(k) for x, k in powers.items() if x != outcomes[0]]) / point(
                power.args[0]
            )
            if np.isclose(ratio, 1) and number == logged.number:
                return "its two terms have the same sign"
            if np.isclose(ratio, -1):
                return "its exponent has the other sign"
    return ""


def odd_outcomes(row: Row, place: int) -> Blame | None:
    term = row.written[place]
    for part in every_part(term, row.notation) if term else ():
        if oddity := _unlike_logit(part, row):
            return alarm(
                [rules.OUTCOMES],
                row.chain.sides[place].span,
                f"this is nearly a logistic log-likelihood, but {oddity}",
            )
        for one, other in permutations(_weighted(part), 2):
            if found := _oddity(one, other, row):
                oddity, is_sign = found
                message = f"this is nearly the likelihood of a binary outcome, but {oddity}"
                return alarm(
                    [rules.OUTCOMES, *([rules.ONE_EDIT] if is_sign else [])],
                    row.chain.sides[place].span,
                    message,
                )
    return None


def _logistic(term: Term) -> tuple[Term | None, int, Term] | None:
    """The u, the sign and the v of `exp(u) / (1 + exp(v))`. The numerator may be 1."""
    if term.op != "div" or not (term.args[0].op == "exp" or term.args[0] == ONE_TERM):
        return None
    sign, rest = _beside(term.args[1], ONE_TERM) or (0, ONE_TERM)
    power = rest.args[0] if rest.op == "neg" else rest
    if sign != 1 or power.op != "exp" or not has_value(term):
        return None
    return next(iter(term.args[0].args), None), -1 if rest.op == "neg" else 1, power.args[0]


def odd_logistic(row: Row, place: int) -> Blame | None:
    term, span = row.written[place], row.chain.sides[place].span
    point, is_named = Point(row.notation, 0, {}), bool(_LOGISTIC.search(row.chain.topic))
    for part in every_part(term, row.notation) if term else ():
        if not (found := _logistic(part)):
            continue
        above, sign, below = found
        if above and sign > 0 and np.isclose(point(above), -point(below)):
            message = "the exponents of this logistic function have opposite signs"
            return alarm([rules.LOGISTIC, *([] if is_named else [rules.UNNAMED])], span, message)
        if sign < 0 and is_named and above in (None, below):
            return alarm([rules.LOGISTIC], span, "the denominator of a logistic function is a sum")
        is_success = place == 1 and part is term and _SUCCESS.fullmatch(row.chain.sides[0].text)
        is_rising = "-" not in spelled(below, row.notation)
        if (
            sign > 0
            and is_named
            and is_success
            and (is_rising if above is None else not is_rising and point(below) < 0)
        ):
            return alarm(
                [rules.LOGISTIC], span, "this is the probability of a failure in the usual logistic model"
            )
    return None
