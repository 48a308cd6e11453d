"""A quick test of shapes, which most edits fail. It remembers the parts that edits leave alone."""

from collections.abc import Iterable

from theory.language import Fact, Problem, Relation, Scope, Size, Term
from theory.language.inference import Equations
from theory.language.shapes import Checker, Node

_MISFIT = Problem("shape", "the shapes do not conform")


class Sieve(Checker):
    """The shape checker's inference, without its messages and without building typed terms."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._known: dict[Term, Node] = {}

    def require(self, pairs: Iterable[tuple[Size, Size]], what: str, *nodes: Node, advice: str = "") -> None:
        if not all(left == right or self.equations.equate(left, right) for left, right in pairs):
            raise _MISFIT.with_traceback(None)

    def infer(self, raw: Term, depth: int = 0) -> Node:
        if raw in self._known:
            return self._known[raw]
        unknowns = self.equations.count
        node = super().infer(raw, depth)
        if self.equations.count == unknowns:
            self._known[raw] = node
        return node

    def passes(self, fact: Fact) -> bool:
        """False only if the raw fact is ill-shaped."""
        self.equations, self.visits = Equations(), 0
        try:
            nodes = [self.infer(term) for term in fact.terms]
            if isinstance(fact, Relation):
                self.same("", *nodes)
        except Problem:
            return False
        return True
