"""Queries a formula that is a copy of another in its chapter, but for a mark that was lost or mistyped."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding, blame_for
from proofs_checks.notes.rules import Rule
from theory.language import Problem
from theory.notes.copies import Copy, Mark, near_copies
from theory.notes.document import Math
from theory.notes.statements import Formula, Side

_EASILY_LOST = frozenset({"^T", "^-1", "!", "log", "ln"})
_INDEX = re.compile(r"_\(?[ijkt\d]{1,2}\)?")  # a label, as in `f_X`, is often left out on purpose
_FUNCTIONS = frozenset("fghy")
_LONGEST_SUBSCRIPT = 2  # letters; a longer one names another thing


class _Enough(NamedTuple):
    """The least that must agree for a kind of difference to be queried."""

    rule: Rule
    shared: int  # marks
    on_each_side: int
    models: int


def _enough(copy: Copy) -> _Enough | None:
    written, usual = copy.written, copy.usual
    is_subscript = usual.text.startswith("_") and len(usual.text.strip("_()")) <= _LONGEST_SUBSCRIPT
    if copy.is_lost:
        if usual.item and usual.item.text == "'" and written.text in _FUNCTIONS:
            return None  # a derivative
        if usual.text in ("log", "ln") and re.search("nabla|partial", copy.side.text):
            return None  # as in the derivative of a logarithm
        if usual.text in _EASILY_LOST:
            return _Enough(rules.LOST_MARK, 10 if copy.models > 2 else 12, 3, 1)
        return _Enough(rules.LOST_MARK, 14, 4, 1) if _INDEX.fullmatch(usual.text) else None
    if {written.text, usual.text} == {"+", "-"}:
        return _Enough(rules.MISTYPED, 28, 6, 2)
    if written.text.isdigit() and usual.text.isdigit():
        return _Enough(rules.MISTYPED, 18, 5, 2)
    are_letters = all(mark.item and mark.item.letter for mark in (written, usual))
    if copy.is_stranger and (are_letters or (is_subscript and len(written.text) == len(usual.text))):
        return _Enough(rules.MISTYPED, 13, 3, 2)
    return None


def _spelling(mark: Mark, math: Math) -> str:
    assert mark.item is not None
    return " ".join(math.passage.span(mark.item.start, mark.item.end).text.split())


def miscopies(formulas: Iterable[Formula], findings: Iterable[Finding]) -> Iterator[Finding]:
    """A side is passed over if a link of it holds, or if it or its model is a slip."""
    judged = {finding.span: finding for finding in findings if finding.claim}
    chains: list[list[Side]] = []
    maths: dict[int, Math] = {}  # by the identity of a side
    settled: set[int] = set()
    for formula in formulas:
        own = [[formula.lone]] if formula.lone else [chain.sides for chain in formula.chains]
        for sides in filter(None, own):
            chains.append(sides)
            maths |= {id(side): formula.math for side in sides}
            for side, following in zip(sides, [*sides[1:], sides[-1]], strict=True):
                if side.span in judged or following.span in judged:
                    settled.add(id(side))
    for copy in near_copies(chains):
        enough, model = _enough(copy), judged.get(copy.model.span)
        if not enough or id(copy.side) in settled or (model and model.slip) or not copy.written.item:
            continue
        if (
            sum(copy.shared) < enough.shared
            or min(copy.shared) < enough.on_each_side
            or copy.models < enough.models
        ):
            continue
        math, there = maths[id(copy.side)], maths[id(copy.model)]
        assert copy.usual.item is not None
        line = there.passage.span(copy.usual.item.start, copy.usual.item.end).line
        written, usual = _spelling(copy.written, math), _spelling(copy.usual, there)
        change = f"`{usual}` after this `{written}`" if copy.is_lost else f"`{usual}` for this `{written}`"
        span = math.passage.span(copy.written.item.start, copy.written.item.end)
        problem = Problem("slip", f"the same formula on line {line} has {change}", span)
        yield Finding(math, span, suspicion=blame_for(problem, enough.rule))
