"""The entropy of a normal law, and the divergence between two, as formulas in their means and spreads."""

import re
from collections.abc import Iterator
from itertools import permutations, product
from math import e, log, pi

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import advice, alarm, edits
from proofs_checks.notes.laws.points import Point, counts
from proofs_checks.notes.laws.rows import Row
from theory.language import Term
from theory.notes import trees

_HEAD = re.compile(r"(?P<minus>-?)(?:(?P<divergence>D?KL|D_\{(?:KL|kl)\})|[Hh])[(\[{][^+]*[)\]}]")
_MEANS, _SPREADS = ("mu", "beta"), ("sigma", "Sigma")
_ONES = frozenset("dDkKnNpJTMX")  # a dimension, or a design
_FIRST, _SECOND = (0.37, 1.9), (1.21, 0.7)  # a mean and a variance


def _divergence(one: tuple[float, float], other: tuple[float, float]) -> float:
    return (log(other[1] / one[1]) + (one[1] + (one[0] - other[0]) ** 2) / other[1] - 1) / 2


def _cases(
    means: list[str], spreads: list[str], row: Row, is_divergence: bool
) -> Iterator[tuple[dict[str, float], float]]:
    """Values of the symbols, and the answer. A law whose mean or spread is not written has 0 or 1."""
    for ordered, scales in product(permutations(means), permutations(spreads)):
        first = _FIRST[0] if ordered else 0, _FIRST[1]
        second = _SECOND[0] if ordered[1:] else 0, _SECOND[1] if scales[1:] else 1
        values = dict(zip(ordered, (first[0], second[0]), strict=False))
        for name, variance in zip(scales, (first[1], second[1]), strict=False):
            values[name] = variance if row.notation.symbol(name).capital else variance**0.5
        if not is_divergence:
            yield values, log(2 * pi * e * first[1]) / 2
            continue
        yield values, _divergence(first, second)
        if not scales[1:]:  # it may be the spread of the second law, or of both
            yield values, _divergence(second, first)
            yield values, _divergence(first, (second[0], first[1]))
            yield values | {scales[0]: first[1]}, _divergence(first, second)  # a `sigma` that is a variance


def wrong_divergence(row: Row) -> Blame | None:
    chain, notation = row.chain, row.notation
    head = _HEAD.fullmatch(chain.sides[0].text)
    if (
        not head
        or not chain.relations
        or not set(chain.relations) <= {"=", ":="}
        or not (term := row.terms[-1])
    ):
        return None
    letters = {name: notation.symbol(name).letter for name in trees.names_in(term) if name not in ("pi", "e")}
    means, spreads = ([name for name in letters if letters[name] in kinds] for kinds in (_MEANS, _SPREADS))
    ones = dict.fromkeys((name for name in letters if letters[name] in _ONES), 1.0)
    most = 2 if head["divergence"] else 1
    if (
        not 0 < len(spreads) <= most
        or len(means) > 2 * (most - 1)
        or len(letters) > len([*means, *spreads, *ones])
    ):
        return None
    if not trees.has_op(term, "log") or not (head["divergence"] or "pi" in trees.names_in(term)):
        return None
    sign, cases = -1 if head["minus"] else 1, _cases(means, spreads, row, bool(head["divergence"]))
    points = [
        (
            Point(notation, 0, values | dict.fromkeys(counts([term]), 1.0) | ones | {"pi": pi, "e": e}),
            sign * answer,
        )
        for values, answer in cases
    ]

    def is_right(side: Term) -> bool:
        return any(
            np.isclose(point(side), [answer, answer / log(2)]).any() for point, answer in points
        )  # or in bits

    if is_right(term):
        return None
    what = "divergence between two normal laws" if head["divergence"] else "entropy of a normal law"
    edit = next((each for each in edits(term, notation) if is_right(each.new)), None)
    found = [rules.DIVERGENCE, *([rules.ONE_EDIT] if edit else [])]
    return alarm(
        found, chain.sides[-1].span, f"this is not the {what}", advice(edit, notation) if edit else ""
    )
