"""Slips that show in the look of one side, whatever its symbols mean: a wrong index, a term written twice."""

import re
from collections.abc import Iterator, Sequence

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame, Finding, blame_for
from proofs_checks.notes.readings import stated
from proofs_checks.notes.rules import Rule
from theory.language import Claim, Problem, Relation, Scope, Shape, Span, Term, builders
from theory.language.operators import BINDERS
from theory.notes import trees
from theory.notes.macros import Token
from theory.notes.statements import Chain, Declaration, Formula, Side
from theory.notes.symbols import Notation
from theory.notes.writing import write

_INDICES = frozenset("ijklmst")
_LONE_BRACKET = re.compile(r"phantom|\\(?:left|right) ?\.|(?:text\w*|box)\{[^}]*[()]|^ *\w{1,3}\)")
_PLAIN_RANGE = re.compile(r"= \d|in ")  # which leaves no doubt about the index


def _blame(rule: Rule, side: Term, part: Term, message: str, advice: str = "") -> Blame:
    shown = trees.shown(side)
    problem = Problem("name", message, part.span, advice)
    return Blame(
        Claim("", Scope(), stated(Relation("=", shown, shown)), None, problem), (rule,), span=part.span
    )


def _scripts(notation: Notation, term: Term) -> set[str]:
    """The free letters of a term that stand in subscripts."""
    found = set[str]()
    for name in trees.names_in(term):
        found.update(notation.symbol(name).scripts[0])
        if call := notation.calls.get(name):
            found.update(*(_scripts(notation, part) for part in call.parts))
    return found & notation.letters(term) & _INDICES


def _binders(term: Term, bound: frozenset[str] = frozenset()) -> Iterator[tuple[Term, frozenset[str]]]:
    """Each sum and product, with the indices of those around it."""
    if term.op in BINDERS:
        yield term, bound
        bound |= {term.value.letter}
    for arg in term.args:
        yield from _binders(arg, bound)


def _unindexed(notation: Notation, body: Term, index: str, sides: Sequence[Term]) -> Term | None:
    """A symbol of a summand that the chain writes with an index everywhere else."""
    parts = [part for name in trees.names_in(body) for part in getattr(notation.calls.get(name), "parts", ())]
    written = set(trees.names_in(*sides))
    for name in trees.names_in(body, *parts):
        symbol = notation.symbol(name)
        if not symbol.subscript and notation.names.get(symbol.with_scripts((index,), ())) in written:
            return builders.named(name)
    return None


def _escaped_index(notation: Notation, side: Term, before: Term) -> Iterator[Blame]:
    """An index that the side before it only sums over."""
    summed = {series.value.letter for series, _ in _binders(before)} - notation.letters(before)
    if any("sum" in notation.symbol(name).key for name in trees.names_in(side)):
        return  # a sum that is part of a name may bind it
    for index in summed & _scripts(notation, side):
        message = f"`{index}` is summed over in the line before, and here it stands outside every sum"
        yield _blame(rules.ESCAPED_INDEX, side, side, message)


def _stray_indices(notation: Notation, side: Term, others: Sequence[Term]) -> Iterator[Blame]:
    """`others` are the other sides of its chain."""
    for series, around in _binders(side):
        index, (body,) = series.value.letter, series.args
        if series.value.over and not _PLAIN_RANGE.match(series.value.over):
            continue
        strays = _scripts(notation, body) - around - {index}
        elsewhere = [free for other in others if (free := _scripts(notation, other))]
        if index not in notation.letters(body) and strays:
            stray = min(strays)
            message = f"this runs over `{index}`, but its terms have `{stray}` and no `{index}`"
            blame = _blame(rules.STRAY_INDEX, side, series, message)
            is_constant = any(stray in free for free in elsewhere) and stray not in series.value.letters
            yield (
                blame.weighed(rules.MAY_BE_CONSTANT)
                if is_constant and (series is side or series.value.over)
                else blame
            )
        elif index not in notation.letters(body) and (
            bare := _unindexed(notation, body, index, [side, *others])
        ):
            message = f"this runs over `{index}`, but `{write(bare, notation)}` has no index here"
            yield _blame(rules.STRAY_INDEX, side, series, message).weighed(rules.MAY_BE_CONSTANT)
        elif len(strays) == 1 and elsewhere and all(free == {index} for free in elsewhere):
            message = f"this sums `{index}` away and keeps `{min(strays)}`, but the other side has `{index}`"
            yield _blame(rules.STRAY_INDEX, side, series, message)


def has_repeated_term(side: Term) -> bool:
    """Whether it is the sum or the difference of one product with itself."""
    bare = [builders.flattened(part.args[0] if part.op == "neg" else part) for part in side.args]
    return side.op == "add" and len(bare) == 2 and bare[0] == bare[1] and bool(bare[0].args)


def turned_shape(said: Declaration, shape: Shape | None, stated_at: Span) -> Finding:
    assert said.span is not None
    message = f"`{said.term.value}` is {said.shape} here, but {shape} on line {stated_at.line}"
    problem = Problem("shape", message, said.span)
    return Finding(None, said.span, suspicion=blame_for(problem, rules.TURNED_SHAPE))


def unclosed_bracket(formula: Formula) -> Finding | None:
    """Of a display. A half-open interval, a bracket in words or one that `\\right.` ends has its partner."""
    math = formula.math
    typed = "".join(token.text for token in math.tokens)
    if not math.display or formula.fault or _LONE_BRACKET.search(typed):
        return None
    if typed.count("(") == typed.count(")") or sum(map(typed.count, "([")) == sum(map(typed.count, ")]")):
        return None
    opened: list[Token] = []
    for token in math.tokens:
        if token.text in ("(", "["):
            opened.append(token)
        elif token.text in (")", "]"):
            if not opened or (opened[-1].text, token.text) == ("[", ")"):
                opened.append(token)
                break
            if (opened[-1].text, token.text) == ("(", "]"):
                break
            opened.pop()
    if not opened:
        return None
    span = math.passage.span(opened[-1].start, opened[-1].end)
    problem = Problem("name", f"this `{opened[-1].text}` has no partner", span)
    return Finding(math, span, suspicion=blame_for(problem, rules.UNCLOSED))


def misprint(notation: Notation, chain: Chain, side: Side) -> Blame | None:
    if side.broken:
        problem = Problem("name", side.reason, side.span)
        return blame_for(problem, rules.BROKEN_SERIES)
    if side.term is None or side.doubtful:
        return None
    others = [other.term for other in chain.sides if other is not side and other.term]
    found = [*_stray_indices(notation, side.term, others)]
    place = chain.sides.index(side)
    if (
        place
        and (before := chain.sides[place - 1]).term
        and not before.doubtful
        and trees.has_op(side.term, *BINDERS)
    ):
        found += _escaped_index(notation, side.term, before.term)
    is_unmeant = builders.ZERO_TERM not in others
    if (
        is_unmeant
        and has_repeated_term(side.term)
        and not notation.calls.keys().isdisjoint(trees.names_in(side.term))
    ):
        message = f"both terms are `{write(side.term.args[0], notation)}`"
        found.append(_blame(rules.REPEATED, side.term, side.term, message))
    return max(found, key=lambda blame: blame.sureness, default=None)
