"""The claim that a link of the scalar reading makes, where the claim language can say enough of it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.rules import Rule
from proofs_checks.notes.scalars.comparing import Comparison
from proofs_checks.notes.scalars.solving import comparisons
from theory.language import Claim, Fact, Relation, Term, subterms
from theory.language.builders import named, number, summands, toggled, total
from theory.notes.scalars.events import monomial, powers
from theory.notes.scalars.translating import Symbols, Translation, label
from theory.notes.scalars.trees import free_names, functions, operators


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


def _square(term: Term) -> Term | None:
    """That of a product of roots and positive numbers."""
    counts = dict[Term, int]()
    for factor, count in powers(term).items():
        is_root = (factor.op, factor.value) == ("call", "sqrt")
        if not is_root and factor.op != "number":
            return None
        base = factor.args[0] if is_root else factor
        counts[base] = counts.get(base, 0) + (count if is_root else 2 * count)
    return monomial(counts)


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
    if low <= 0:
        return None
    if "sqrt" in functions(worked) and (square := _square(worked)):
        worked, low, high = square, low**2, high**2
    found = Comparison(worked, worked).left[0]
    if functions(worked) - {"abs"} or not float(low) * (1 - 1e-12) <= found <= float(high) * (1 + 1e-12):
        return None
    return [Relation("<=", number(low), worked), Relation("<=", worked, number(high))]


def said(left: Term, right: Term, is_approximate: bool = False) -> Said | None:
    """The sides are in intersections already. Raises Unreadable."""
    written = operators(left, right)
    translation, symbols = Translation(_termwise([left, right])), Symbols()
    sides = list(map(symbols.abstracted, translation.sides))
    checks = [Relation("=", symbols.abstracted(a), symbols.abstracted(b)) for a, b in translation.derivatives]
    used = [
        *([rules.INTERSECTIONS] if "joint" in written else []),
        *([rules.PRIMITIVE] if checks or "at" in written else []),
        *([rules.FACTORIALS] if functions(left, right) & {"factorial", "binomial", "Gamma"} else []),
    ]
    relations: list[Relation] | None = [Relation("=", sides[0], sides[1])]
    if not free_names(*sides) and not Comparison(*sides).is_exact:
        is_turned = left.op == "decimal" and right.op != "decimal"
        worked, result = (sides[1], left) if is_turned else (sides[0], right)
        relations, used = _rounding(worked, result, is_approximate), [*used, rules.ROUNDED]
    elif not Comparison(*sides).agrees:
        return None
    elif sides[0] == sides[1] and free_names(*sides) and not checks:
        return Said(None, (), tuple(used)) if used else None
    if relations is None or not all(Comparison(*check.terms).agrees for check in checks):
        return None
    if not free_names(*sides) and any(_is_irrational(part) for part in subterms(relations[0].terms)):
        return None
    claim, guesses = symbols.claim([*checks, *relations])
    return None if claim.problem else Said(claim, guesses, tuple(used) or (rules.SCALARS,))


def _is_irrational(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op not in ("number", "neg")


def given(values: Mapping[Term, Term]) -> tuple[Fact, ...]:
    """That each symbol has its number."""
    symbols, sides = Symbols(), Translation(values.values()).sides
    return tuple(
        Relation("=", named(label(symbol)), symbols.said(symbols.abstracted(value)))
        for symbol, value in zip(values, sides, strict=True)
    )


def follows(premise: Sequence[Term], sides: Sequence[Term]) -> Said | None:
    """An equation, on the assumption of the one before it."""
    translation, symbols = Translation([*premise, *sides]), Symbols()
    terms = list(map(symbols.abstracted, translation.sides))
    if translation.derivatives or set(terms[:2]) == set(terms[2:]):
        return None
    if not any(each.agrees for each in comparisons(terms[:2], terms[2:])):
        return None
    claim, guesses = symbols.claim([Relation("=", terms[2], terms[3])], [Relation("=", terms[0], terms[1])])
    return None if claim.problem else Said(claim, guesses, (rules.SCALARS, rules.EARLIER))
