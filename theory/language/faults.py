"""Which claims a faulty line spoils. Where that cannot be told, it spoils all that follow it."""

from collections.abc import Iterable
from difflib import get_close_matches

from theory.language.cores import names_in_play, written_names
from theory.language.scope import Fault, Scope
from theory.language.sizes import ONE, Shape
from theory.language.source import Problem
from theory.language.terms import Term


def _may_bound_its_sizes(shape: Shape, words: set[str]) -> bool:
    """A rank bounds the sizes of an oblong matrix, and an invertible skew one has an even size."""
    lowered = [word.lower() for word in words]
    if not all(size.surely_positive for size in shape) or get_close_matches("skew", lowered):
        return True
    return not shape.is_square and (shape.cols is not ONE or "row" in lowered)


def fault_of_let(problem: Problem, words: set[str], shape: Shape | None, scope: Scope) -> Fault:
    """For a `let` with these words, its shape aside if that was read."""
    names = set(words)
    if shape is not None and _may_bound_its_sizes(shape, words):
        names |= shape.rows.names | shape.cols.names
    if problem.kind == "name" and problem.span:
        # It may have meant a name that is spelled nearly so, or a product of several.
        typed = problem.span.text.lower()
        names.update(
            name for name in scope.names if name.lower() in typed or get_close_matches(typed, [name.lower()])
        )
    for definition in reversed(scope.definitions):
        if definition.name in names:
            names |= written_names([definition.raw])
    return Fault(problem, frozenset(names))


def spoiling(scope: Scope, raw: Iterable[Term], typed: Iterable[Term] = ()) -> Problem | None:
    """The first faulty line that could bear on these terms."""
    if not scope.faults:
        return None
    names = written_names(raw) | names_in_play(typed, scope)
    for fault in scope.faults:
        if fault.names is None or not fault.names.isdisjoint(names):
            return fault.problem
    return None
