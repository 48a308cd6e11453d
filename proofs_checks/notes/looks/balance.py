"""The rules of probability, by what stands before the bars.

A density of x has the unit 1/x, whatever it is conditional on. So the two sides of Bayes' rule or of the
product rule have the same units, also where an independence that was not read lets conditions drop out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.heads import DENSITIES, density
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Factor, Sum
from proofs_checks.notes.looks.sketches import NOTHING, Sketch
from theory.notes.vocabulary import is_letter

_SEVERAL = re.compile(r"neg|:|dots|minus")  # as in `x_{1:n}` and `x_{-i}`


class Units(NamedTuple):
    powers: Counter[str]
    written: dict[str, Sketch]  # on either side of a bar
    summed: set[str]
    densities: int
    has_bar: bool


def _variables(args: Sequence[Sum]) -> list[Sketch] | None:
    """Without the values that follow an `=`."""
    parts = [NOTHING, *(arg[0].written if len(arg) == 1 else NOTHING for arg in args)]
    found = [part for before, part in pairwise(parts) if "=" not in (before.op, part.op) and part.op != ";"]
    return found if all(is_letter(x.core.op) and not _SEVERAL.search(x.key) for x in found) else None


def _units(total: Sum) -> Units | None:
    """Those of a product of densities, which may be summed or integrated."""
    powers, written, summed, count, has_bar = Counter[str](), dict[str, Sketch](), set[str](), 0, False
    before: Factor | None = None
    for factor in total[0].factors:
        head, is_differential = density(factor), bool(before and before.key == "d")
        if head and head.letter in DENSITIES:
            variables, given = _variables(head.variables), _variables(head.given)
            if variables is None or given is None or (head.letter in "fq" and variables[1:] and not given):
                return None  # the second of `f(x, a)` may be a parameter
            written |= {part.key: part for part in variables + given}
            powers.update(dict.fromkeys((part.key for part in variables), int(factor.power)))
            count, has_bar = count + 1, has_bar or bool(given)
        elif factor.op == "sum" or is_differential:
            name = factor.key if is_differential else (factor.written.script("_") or NOTHING).key
            powers[name] -= int(factor.power)
            summed.add(name)
        elif factor.key not in ("int", "d"):
            return None
        before = factor
    is_open = any(x.op == "int" for x in total[0].factors) and not summed
    is_clear = len(total) == total[0].number == 1 and summed <= written.keys() and not is_open
    return Units(powers, written, summed, count, has_bar) if is_clear else None


def unbalanced(equation: Equation) -> Oddities:
    """A proportionality may drop a factor that does not hold the variable, or a flat prior."""
    for place, (one, other) in enumerate(pairwise(map(_units, equation.totals)), 1):
        if not (one and other and other.has_bar) or one.densities + other.densities < 3:
            continue
        if not one.written.keys() ^ other.written.keys() <= one.summed | other.summed:
            continue
        names = [name for name in one.written | other.written if one.powers[name] != other.powers[name]]
        if not set(equation.signs[:place]) <= {"=", ":="}:
            names = [name for name in names if one.densities == one.powers[name] == 1 and other.powers[name]]
        is_unnormalised = (
            one.densities == len(names) == 1 and not one.powers[names[0]] and other.densities == 2
        )
        if names and not is_unnormalised:
            message = f"by the product rule, `{PART}` should stand before a bar equally often on both sides"
            doubts = [] if names[1:] else [rules.UNNORMALISED]
            yield place, Oddity(other.written.get(names[0], NOTHING), message, (rules.UNBALANCED, *doubts))
            return
