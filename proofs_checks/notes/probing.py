"""A quick test of a claim at a few instances. It only steers the reading, and gives no verdict."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from weakref import WeakValueDictionary

from proofs_checks.exact import Point, Pool, Screen, Undefined, truth
from proofs_checks.exact import matrices as mx
from proofs_checks.notes.remembering import remembered
from theory.language import Claim, Fact, Link, Problem, Relation, content_key, subterms, type_fact

_POINTS, _DELICATE_POINTS, _CONFIRMING_POINTS = 2, 10, 10


def _is_trivial(matrix: mx.Matrix) -> bool:
    rows, cols = mx.shape(matrix)
    return mx.is_zero(matrix) or (rows == cols > 1 and matrix == mx.eye(rows) * matrix[0, 0])


class Probe:
    """One link at some instances of its hypotheses. The size names in `tall` are drawn larger."""

    def __init__(self, claim: Claim, link: Link, tall: frozenset[str]) -> None:
        self.claim, self.link, self.tall = claim, link, tall

    @cached_property
    def key(self) -> str:
        """All that its instances, and what is found at them, depend on."""
        assert self.claim.statement
        return f"{content_key(self.claim)} {self.claim.statement.links.index(self.link)} {sorted(self.tall)}"

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.claim, self.link, self.tall)

    @cached_property
    def wanted(self) -> int:
        equations = all(isinstance(fact, Relation) and fact.op == "=" for fact in self.link.conclusions)
        # An order, a rank and a pseudo-inverse can be right at generic values and wrong at special ones.
        delicate = not equations or any(term.op in ("pinv", "rank") for term in self.claim.terms)
        return _DELICATE_POINTS if delicate else _POINTS

    def __iter__(self) -> Iterator[Point]:
        return self.pool.assorted(self.wanted)

    def truth(self) -> bool | None:
        """None where no instance was found."""
        return remembered(lambda: f"truth {self.key}", self._truth)

    def _truth(self) -> bool | None:
        seen = None
        for point in self:
            with suppress(Undefined):
                if any(truth(point, fact) is False for fact in self.link.conclusions):
                    return False
                seen = True
        return seen if self._is_telling or not self.claim.scope.assumptions else None

    @cached_property
    def _screen(self) -> Screen:
        return Screen(next(iter(self)), self.claim.scope)

    @cached_property
    def _is_telling(self) -> bool:
        """Hard hypotheses may be met only with matrices like 0 and I, at which false edits hold too."""
        defined = {name for goal in self.pool.problem.ties for name in goal.defines}
        free = [name for name in self.pool.problem.active if name not in {*defined, *self.claim.scope.random}]
        return any(not any(_is_trivial(point.values[name]) for name in free) for point in self)

    def satisfies(self, raw: Fact) -> bool:
        """Whether another relation between the same symbols holds at these instances."""
        if not self._is_telling or self._screen.spoils(Link((), (raw,))):
            return False
        try:
            fact, points = type_fact(raw, self.claim.scope), self.pool.assorted(_CONFIRMING_POINTS)
            sizes = {name for term in subterms(fact.terms) for size in term.shape for name in size.names}
            if not sizes <= next(iter(self)).sizes.keys():  # it has an I of any size
                return False
            return all(truth(point, fact) is not False for point in self) and self._mends(fact, points)
        except (Problem, Undefined):
            return False

    def _mends(self, fact: Fact, points: Iterable[Point]) -> bool:
        """At small sizes and round numbers, many an edit holds by chance."""
        mended = undefined = 0
        for point in points:
            try:
                if truth(point, fact) is False:
                    return False
                for side in fact.terms:  # an inverse that may not exist leaves it undecided, and not mended
                    point.value(point.graph.node(side))
                mended += any(truth(point, old) is False for old in self.link.conclusions)
            except Undefined:
                undefined += 1
        return mended > max(1, undefined // 2)


_IN_USE: WeakValueDictionary[Hashable, Probe] = WeakValueDictionary()


def probe_of(claim: Claim, link: Link, tall: frozenset[str]) -> Probe:
    """Many readings of a link come to the same claim. They share one probe, and what it has evaluated."""
    scope = claim.scope
    declared = scope.sizes, scope.variables, scope.definitions, scope.assumptions, scope.correlations
    key = declared, claim.statement, link, tall
    if (probe := _IN_USE.get(key)) is None:
        probe = _IN_USE[key] = Probe(claim, link, tall)
    return probe
