"""The claim that a link of the scalar reading makes, where the claim language can say enough of it."""

from fractions import Fraction
from math import floor, isfinite
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.excuses import LEAST_ROUNDED
from proofs_checks.notes.rules import Rule
from proofs_checks.notes.scalars.comparing import Comparison
from theory.language import Claim, Fact, Relation, Term, subterms, terms_of
from theory.language.builders import number, summands, toggled, total
from theory.notes.scalars.translating import Symbols, Translation
from theory.notes.scalars.trees import free_names, functions, operators, replaced
from theory.notes.trees import occurrences

_TIE = Fraction(1, 10**6)  # of that unit. A tie may be a slip, whichever way it went
_ROOT_STEP = Fraction(1, 10**9)


class Said(NamedTuple):
    """It has no claim if it only restates a definition."""

    claim: Claim | None
    assuming: tuple[Fact, ...]
    rules: tuple[Rule, ...]


def _termwise(sides: list[Term]) -> list[Term]:
    """What stands under sums or integrals over one range, if all terms are such."""
    signed = [[(x.op == "neg", x.args[0] if x.op == "neg" else x) for x in summands(side)] for side in sides]
    ranges = {(x.op, x.value, x.args[1:]) for side in signed for _, x in side}
    if len(ranges) > 1 or ranges.pop()[0] not in ("sum", "integral"):
        return sides
    return [total([toggled("neg", x.args[0]) if less else x.args[0] for less, x in side]) for side in signed]


def _value(term: Term) -> float:
    return float(Comparison(term, term).left[0])


def _between_roots(worked: Term) -> tuple[list[Relation], list[Term]]:
    """Bounds on the one root that it has, and what it is at each. It is monotonic between the two."""
    roots = [part for part in subterms([worked]) if (part.op, part.value) == ("call", "sqrt")]
    if len(roots) != 1 or occurrences(roots[0], worked) > 1 or functions(*roots[0].args):
        return [], [worked]
    if not isfinite(_value(roots[0]) / _ROOT_STEP):
        return [], [worked]
    (root,), steps = roots, floor(_value(roots[0]) / _ROOT_STEP)
    low, high = max(steps - 1, 0) * _ROOT_STEP, (steps + 1) * _ROOT_STEP
    bounds = [Relation("<=", number(low**2), root.args[0]), Relation("<=", root.args[0], number(high**2))]
    return bounds, [replaced(worked, root, number(end)) for end in (low, high)]


def _rounding(worked: Term, result: Term, is_approximate: bool) -> list[Relation] | None:
    """That the `worked` side, in numbers alone, rounds to the `result`."""
    if result.op == "neg":
        return _rounding(toggled("neg", worked), result.args[0], is_approximate)
    if result.op == "decimal":
        value, unit = result.value
    elif result.op == "number" and (is_approximate or result.value >= 100):
        value, unit = result.value, Fraction(1)
    else:
        return None
    low, high = value - unit / 2, value + unit / 2
    if value < (1 if is_approximate else LEAST_ROUNDED) * unit:
        return None
    bounds, ends = _between_roots(worked)
    if functions(*ends) or not all(low + unit * _TIE < _value(x) < high - unit * _TIE for x in ends):
        return None
    for end in ends:
        bounds += [Relation("<=", number(low), end), Relation("<=", end, number(high))]
    return bounds


def said(left: Term, right: Term, is_approximate: bool = False) -> Said | None:
    """The sides are in intersections already. Raises Unreadable."""
    written = operators(left, right)
    translation, symbols = Translation(_termwise([left, right])), Symbols()
    sides = list(map(symbols.abstracted, translation.sides))
    checks = [Relation("=", symbols.abstracted(a), symbols.abstracted(b)) for a, b in translation.derivatives]
    used = [
        *([rules.INTERSECTIONS] if "joint" in written else []),
        *([rules.PRIMITIVE] if checks or "at" in written else []),
        *([rules.GEOMETRIC] if translation.conditions else []),
        *([rules.FACTORIALS] if functions(left, right) & {"factorial", "binomial", "Gamma"} else []),
    ]
    relations: list[Relation] | None = [Relation("=", sides[0], sides[1])]
    if not free_names(*sides) and not Comparison(*sides).is_exact:
        is_turned = left.op == "decimal" and right.op != "decimal"
        worked, result = (sides[1], left) if is_turned else (sides[0], right)
        relations, used = _rounding(worked, result, is_approximate), [*used, rules.ROUNDED]
    elif not Comparison(*sides).agrees:
        return None
    elif symbols.said(sides[0]) == symbols.said(sides[1]) and free_names(*sides) and not checks:
        return Said(None, (), tuple(used)) if used else None
    if relations is None or not all(Comparison(*check.terms).agrees for check in checks):
        return None
    if not free_names(*sides) and any(_is_irrational(part) for part in subterms(terms_of(relations))):
        return None
    conditions = [x.with_terms(map(symbols.abstracted, x.terms)) for x in translation.conditions]
    if any(x.op == "<" and not free_names(x.left) and _value(x.left) >= 1 for x in conditions):
        return None
    claim, guesses = symbols.claim([*checks, *relations])
    conditions = [x for x in dict.fromkeys(conditions) if free_names(x.left)]
    guesses += tuple(x.with_terms(map(symbols.said, x.terms)) for x in conditions)
    return None if claim.problem else Said(claim, guesses, tuple(used) or (rules.SCALARS,))


def _is_irrational(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op not in ("number", "neg")
