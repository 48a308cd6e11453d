"""Sums and products with dots, such as `1 + r + ... + r^n` and `n (n - 1) ... (n - k + 1)`."""

from collections.abc import Iterator

from theory.language import Term
from theory.language.builders import ONE_TERM, ZERO_TERM, applied, named, number
from theory.notes.macros import Unreadable
from theory.notes.scalars.trees import INFINITY, constant, linear, minus, replaced, times
from theory.notes.series import DOTS

_COUNTER = named("#")


def _like(term: Term, other: Term) -> Term:
    """`r` as `r^1`, and 1 as `r^0`, where the other is such a power."""
    if other.op == "pow" and term in (other.args[0], ONE_TERM):
        return applied("pow", other.args[0], ONE_TERM if term == other.args[0] else ZERO_TERM)
    return term


def _is_count(term: Term) -> bool:
    return all(part.op in ("name", "number") for part in linear(term))


def _gaps(first: Term, last: Term) -> Iterator[Term]:
    """By how much the counts in which two terms differ have grown."""
    first, last = _like(first, last), _like(last, first)
    if first == last:
        return
    if _is_count(first) and _is_count(last):
        yield minus(last, first)
    elif (first.op, first.value, len(first.args)) == (last.op, last.value, len(last.args)):
        for pair in zip(first.args, last.args, strict=True):
            yield from _gaps(*pair)
    else:
        raise Unreadable("its dots follow no pattern")


def _general(first: Term, last: Term, steps: Term) -> Term:
    """The term that is `first` where the counter is 0, and `last` where it is `steps`."""
    first, last = _like(first, last), _like(last, first)
    if first == last:
        return first
    if _is_count(first) and _is_count(last):
        gap, unit = linear(minus(last, first)), linear(steps)
        slope = gap.get(part := next(iter(unit)), 0) / unit[part]
        if gap != {part: slope * count for part, count in unit.items()}:
            raise Unreadable("its dots follow no pattern")
        return applied("add", first, times([number(slope), _COUNTER]))
    args = (_general(*pair, steps) for pair in zip(first.args, last.args, strict=True))
    return Term(first.op, tuple(args), first.value)


def _steps(first: Term, last: Term) -> Term:
    """The smallest of the gaps, with the sign that makes its letter, or else itself, positive."""
    gaps = [(linear(gap), gap) for gap in _gaps(first, last) if linear(gap)]
    if not gaps:
        raise Unreadable("its dots follow no pattern")
    parts, gap = min(gaps, key=lambda pair: sum(map(abs, pair[0].values())))
    leading = next((count for part, count in parts.items() if part != ONE_TERM), parts.get(ONE_TERM, 0))
    return gap if leading > 0 else applied("neg", gap)


def _series(op: str, before: list[Term], last: Term | None) -> Term:
    """From the last term before the dots on. The one before that must agree, if it is like it."""
    first = before[-1]
    if last is None:
        if len(before) < 3 or not list(_gaps(before[-2], first)):
            raise Unreadable("its dots follow no pattern")
        general = _general(before[-2], first, ONE_TERM)
        if any(map(linear, _gaps(replaced(general, _COUNTER, number(-1)), before[-3]))):
            raise Unreadable("its dots follow no pattern")
        return Term(op, (general, ONE_TERM, INFINITY), _COUNTER.value)
    steps = _steps(first, last)
    general = _general(first, last, steps)
    if len(before) > 1 and _skips(before[-2], first):
        raise Unreadable("its dots follow no pattern")
    return Term(op, (general, ZERO_TERM, steps), _COUNTER.value)


def _skips(first: Term, second: Term) -> bool:
    """Whether they count in larger steps than one, as `1 + 3 + ...` does."""
    try:
        gaps = [abs(gap) for gap in map(constant, _gaps(first, second)) if gap]
    except Unreadable:
        return False
    return bool(gaps) and min(gaps) != 1


def folded(op: str, parts: list[Term]) -> list[Term]:
    """The terms of a `sum` or the factors of a `prod`, with one series for each stretch that has dots."""
    while DOTS in parts:
        at = parts.index(DOTS)
        last = parts[at + 1] if parts[at + 1 :] else None
        if not at or last == DOTS:
            raise Unreadable("its dots follow no pattern")
        parts = [*parts[: at - 1], _series(op, parts[:at], last), *parts[at + 2 :]]
    return parts
