"""The index of a sum runs through its terms, and is gone outside it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.sketches import DOTS, NOTHING, SERIES, Sketch
from theory.notes.vocabulary import OPERATORS, RELATIONS, is_letter

_INDICES = frozenset("ijklmnst")
_SURE_INDICES = frozenset("ijk")  # the others may be sizes or times
_SIZES = frozenset("nNmMT")
_SIMPLE = 3  # symbols, of a term that may be added to itself once for each index
_SIGNS = ("\\partial", "\\nabla", "\\infty", "\\top")
_BINDERS = re.compile(r"\\?(?:sum|prod|int|(?:arg)?m(?:ax|in)|sup|inf|p?lim|(?:big)?c[au]p)")


class Series(NamedTuple):
    """A sum or a product. Its `body` is all that it may reach, and `around` the letters bound outside it."""

    sign: Sketch
    letter: str
    body: Sketch
    around: frozenset[str]


def letters(whole: Sketch) -> set[str]:
    return {leaf.op for leaf in whole.leaves if is_letter(leaf.op)}


def _variables(below: Sketch) -> Sketch:
    """The `i` of `i = 1` or `i in A`."""
    is_ranged = below.op == "list" and len(below.parts) == 3 and below.parts[1].op in ("=", "\\in")
    return below.parts[0] if is_ranged else below


def _bound(sign: Sketch) -> set[str]:
    """The letters that a factor may bind."""
    if not _BINDERS.fullmatch(sign.core.op):
        return set()
    if below := sign.script("_"):
        return letters(_variables(below))
    return set(_INDICES) if sign.core.op in SERIES else set()


def _index(sign: Sketch) -> str:
    """That of a sum or a product which plainly has one."""
    below = sign.script("_") if sign.core.op in SERIES else None
    index = _variables(below).op if below else ""
    is_upside_down = (sign.script("^") or NOTHING).op == "list"
    return index if len(index) == 1 and index.islower() and not is_upside_down else ""


class Indexed:
    """The series of a side, its free letters, and the symbols that have each of them in a subscript."""

    def __init__(self, side: Sketch, bound: frozenset[str] = frozenset()) -> None:
        self.side, self.series, self.free = side, list[Series](), Counter[str]()
        self.scripted: dict[str, list[Sketch]] = {}
        self.visit(side, bound, None)

    def visit(self, part: Sketch, bound: frozenset[str], owner: Sketch | None) -> None:
        """`owner` is the symbol in whose subscript the part stands."""
        if is_letter(part.op) and part.op not in bound:
            self.free[part.op] += 1
            if owner:
                self.scripted.setdefault(part.op, []).append(owner)
        elif part.op in ("_", "^"):
            base, script = part.parts
            is_index = part.op == "_" or (script.op == "()" and not script.parts[0].parts)
            self.visit(base, bound, owner)
            self.visit(script, bound, owner or (part if is_index else None))
        elif part.op in ("add", "mul"):
            self.visit_terms(part.terms, bound, owner)
        else:
            for inner in part.parts:
                self.visit(inner, bound, owner)

    def visit_terms(self, terms: Sequence[Sketch], bound: frozenset[str], owner: Sketch | None) -> None:
        """A sum reaches over the terms that follow, if they have its index and no sum of their own."""
        carried = frozenset[str]()
        for place, term in enumerate(terms):
            factors = term.unsigned.factors
            for number, factor in enumerate(factors):
                if index := _index(factor):
                    further = (x for x in terms[place + 1 :] if not any(y.op in SERIES for y in x.leaves))
                    body = [*factors[number + 1 :], *(x for x in further if index in letters(x))]
                    outer = bound.union(*map(_bound, factors[:number]))
                    self.series.append(Series(factor, index, Sketch("mul", body), outer))
                carried |= _bound(factor)
                self.visit(factor, bound | carried, owner)


def _misprinted_range(sign: Sketch) -> str:
    below, above = sign.script("_") or NOTHING, sign.script("^") or NOTHING
    if below.op == "add" and below.parts[0].op in _INDICES and below.parts[1].key == "neg<1>":
        return f"this runs from `{below.parts[0]}-1`; did you mean `{below.parts[0]}=1`?"
    index = _variables(below)
    if index is below or index.parts or below.parts[1].op != "=":
        return ""
    if index.op.isdigit():
        return f"this runs over the number `{index}`"
    return f"`{index}` is both the index and an end of its range" if index in (below.parts[2], above) else ""


def _may_hide_index(leaf: Sketch) -> bool:
    """As dots may, and a macro that is not known."""
    is_known = leaf.op in RELATIONS | OPERATORS or _BINDERS.fullmatch(leaf.op) or leaf.op in _SIGNS
    return leaf.op.startswith("\\") and leaf.op[1:].isalpha() and not is_known


def _fixed_index(series: Series) -> Oddity | None:
    """The only symbol of its terms has a number for its index."""
    latin = [x for x in series.body.symbols() if len(x.core.op) == 1 and x.core.op not in _SIZES]
    script = latin[0].script("_") if len(latin) == 1 and latin[0] not in series.sign.walk() else None
    if script and script.op.isdigit() and script.op != "0":
        return Oddity(
            latin[0], f"this runs over `{series.letter}`, but `{PART}` does not", (rules.STRAY_INDEX,)
        )
    return None


def _without_index(series: Series, others: Sequence[Indexed]) -> Oddity | None:
    """A simple term with an index of the other sides may be added to itself."""
    index, ends = series.letter, letters(series.sign)
    scripts = Indexed(series.body, series.around).scripted
    if not (strays := sorted(x for x in scripts if x in _INDICES or x in ends)):
        return _fixed_index(series)
    elsewhere = {x for other in others for x in other.free} - ends
    stray = next((x for x in strays if x not in elsewhere), strays[0])
    if stray in elsewhere and len(series.body.leaves) <= _SIMPLE:
        return None
    message = f"this runs over `{index}`, but its terms have `{stray}` and no `{index}`"
    return Oddity(series.sign, message, (rules.STRAY_INDEX,))


def _at_end(series: Series, others: Sequence[Indexed]) -> Oddity | None:
    """A factor has the end of the range for its subscript. A sample size may rightly be one."""
    end = series.sign.script("^") or NOTHING
    if not is_letter(end.op) or end.op in (*_SIZES, "t") or any(end.op in other.free for other in others):
        return None
    factors = (x for x in series.body.parts if x.op == "_" and is_letter(x.parts[0].op) and x.core.op != "I")
    if odd := next((factor for factor in factors if factor.parts[1] == end), None):
        return Oddity(odd, f"this runs over `{series.letter}`, but `{PART}` does not", (rules.STRAY_INDEX,))
    return None


def _with_index(series: Series, side: Indexed, others: Sequence[Indexed]) -> Oddity | None:
    index, body = series.letter, Indexed(series.body, series.around)
    known = letters(series.sign).union(*(letters(other.side) for other in others))
    kept = [x for x in body.scripted if x not in known and side.free[x] == body.free[x] and len(x) == 1]
    if len(kept) != 1 or DOTS in side.side.walk():
        return None
    stray, owners = kept[0], body.scripted[kept[0]]
    is_paired = any(index in letters(owner.parts[1]) for owner in owners)
    is_label = any("_<" in owner.parts[1].key for owner in owners)  # as is the `q_n` of `E_{q_n}`
    is_index = stray in _SURE_INDICES or (is_paired and not is_label)
    is_kept = any(index in other.scripted for other in others) and all(index in x.free for x in others)
    if is_index and is_kept:
        message = f"this sums `{index}` away and keeps `{stray}`, but the other side has `{index}`"
        return Oddity(series.sign, message, (rules.STRAY_INDEX,))
    is_end = stray.upper() == (series.sign.script("^") or NOTHING).op
    if others and is_end and (stray == "t" or not is_paired):
        message = f"this runs over `{index}`, but to `{stray.upper()}`, and its terms have a free `{stray}`"
        return Oddity(series.sign, message, (rules.STRAY_INDEX,))
    if stray not in _SURE_INDICES:
        return None
    are_plain = all(x.parts[1].op == stray and x.core.op not in _SURE_INDICES for x in owners)
    if (are_plain and any(other.free for other in others)) or (others and index in series.around):
        message = f"this runs over `{index}`, and nothing says what the `{stray}` of `{PART}` is"
        return Oddity(owners[0], message, (rules.STRAY_INDEX,))
    return None


def _other_count(factors: Sequence[Sketch], sides: Sequence[Sketch]) -> Oddity | None:
    """`1/n` before a lone sum that runs to another size, which the equation has nowhere else."""
    for before, sign in pairwise(factors):
        if before.op == "\\frac" and before.parts[0].op == "1" and sign.core.op == "\\sum":
            count, end = before.parts[1].op, (sign.script("^") or NOTHING).op
            is_lone = sum(factor.core.op in SERIES for factor in factors) == 1
            is_stranger = sum(leaf.op == end for side in sides for leaf in side.leaves) == 1
            if count != end and _SIZES.issuperset((count, end)) and is_lone and is_stranger:
                message = f"this runs to `{end}`, but the mean is taken over `{count}` terms"
                return Oddity(sign, message, (rules.OTHER_COUNT,))
    return None


def _of_operators(side: Sketch, sides: Sequence[Sketch]) -> Iterator[Oddity | None]:
    for part in side.walk():
        if part.op == "^" and part.core.op in SERIES and (message := _misprinted_range(part)):
            yield Oddity(part, message, (rules.STRAY_INDEX,))
        elif part.op == "mul":
            yield _other_count(part.parts, sides)


def odd_indices(equation: Equation) -> Oddities:
    if not any(series in side.key for side in equation.sides for series in SERIES):
        return
    indexed = list(map(Indexed, equation.sides))
    for place, side in enumerate(indexed):
        others = [other for other in indexed if other is not side]
        found = list(_of_operators(side.side, equation.sides))
        for series in side.series:
            if series.letter in letters(series.body):
                found.append(_with_index(series, side, others) or _at_end(series, others))
            elif not any(map(_may_hide_index, series.body.leaves)):
                found.append(_without_index(series, others))
        yield from ((place, oddity) for oddity in found if oddity)
