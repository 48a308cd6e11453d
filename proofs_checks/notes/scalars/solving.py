"""An equation that is to follow from the one before it, tried at points where that one holds."""

from collections.abc import Sequence

import numpy as np

from proofs_checks.notes.scalars.comparing import Comparison
from proofs_checks.notes.scalars.values import Points
from theory.language import Term, subterms
from theory.notes.scalars.trees import BINDING, is_numeric, minus, operators, replaced

_MOST_UNKNOWNS = 8
_START, _STEP = 0.23, 0.19  # at which no usual function is symmetric
_ESTIMATES = ("hat {}", "{}^*", "hat {}_MLE", "hat {}_ML")


def unknowns(*terms: Term) -> list[Term]:
    """The symbols, and the sums that stand for one."""
    found: list[Term] = []
    for term in terms:
        is_whole = term.op in ("name", "unknown", "derivative", *BINDING)
        if not is_numeric(term):
            found += [term] if is_whole else unknowns(*term.args)
    return list(dict.fromkeys(found))


def with_estimates(premise: Sequence[Term], sides: Sequence[Term]) -> list[Term]:
    """An equation in a parameter, as one in the estimate that solves it."""
    written, old, new = subterms(sides), subterms(premise), list(premise)
    for symbol in (x for x in old if x.op in ("name", "unknown") and x not in written):
        for estimate in (Term(symbol.op, symbol.args, form.format(symbol.value)) for form in _ESTIMATES):
            if estimate in written and estimate not in old:
                new = [replaced(side, symbol, estimate) for side in new]
    return new


def _solutions(gap: Term, unknown: Term, points: Points) -> Points | None:
    """Those at which `gap` is 0, if it is linear in the unknown."""
    at = [points.with_value(unknown, np.float64(_START + k * _STEP)).at_each(gap) for k in range(3)]
    slope = (at[1] - at[0]) / _STEP
    is_linear = np.isclose(at[2] - at[1], at[1] - at[0], 1e-9, 0) & (abs(slope) > 1e-9 * abs(at[0]))
    if not np.all(is_linear[np.isfinite(slope)]) or not is_linear.any():
        return None
    return points.with_value(unknown, _START - at[0] / slope)


def comparisons(premise: Sequence[Term], sides: Sequence[Term]) -> list[Comparison]:
    """Of the `sides`, one for each unknown that the `premise` can be solved for."""
    points, gap = Points.of([*premise, *sides]), minus(*premise)
    solved = (_solutions(gap, unknown, points) for unknown in unknowns(*premise)[:_MOST_UNKNOWNS])
    return [Comparison(sides[0], sides[1], points=each) for each in solved if each]


def may_follow(premise: Sequence[Term], sides: Sequence[Term]) -> bool:
    """Whether they are equations in the same unknowns, and not two formulas for one symbol."""
    old, new = (set(unknowns(*each)) for each in (premise, sides))
    if premise[0] in old and is_numeric(premise[1]):  # a value, which words may since have changed
        return False
    is_again = premise[0] == sides[0] and sides[0] in new and sides[0] not in unknowns(premise[1])
    return (
        bool(new)
        and new <= old
        and len(old - new) <= 1
        and not is_again
        and "chance" not in operators(*premise, *sides)
    )
