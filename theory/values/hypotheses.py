"""Hypotheses as steps that fail where they are false.

In floats an equation may be missed by a small share of the size of what is added and multiplied in it.
Those that speak of distributions, or of all or some values of a matrix, say nothing of given numbers.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import sqrt
from typing import Any

import numpy as np

from theory.language import Fact, Inclusion, Property, Quantified, Relation
from theory.language.binders import bound_name
from theory.language.properties import DEFINITE, LOWER, SEMIDEFINITE, TRIANGLES
from theory.values import algebra as al
from theory.values import indices
from theory.values.algebra import Expr
from theory.values.operations import Array, Table
from theory.values.ordering import Scheduler, step
from theory.values.translation import Bindings, Translator

_SIGNS = {"positive": DEFINITE, "nonnegative": SEMIDEFINITE, "invertible": "nonzero"}
_OF_NUMBERS = ("zero", "nonzero", DEFINITE, SEMIDEFINITE)
_PROBES = 2  # columns, on which an equation between large matrices is tried


class Violated(Exception):
    """A hypothesis is false."""


class Checks:
    """`slack` is the share by which an equation may be missed. It is 0 in exact arithmetic."""

    def __init__(self, translate: Translator, steps: Scheduler, slack: float) -> None:
        self.translate, self.steps, self.slack = translate, steps, slack

    def of(self, fact: Fact, frame: Bindings) -> list[Expr]:
        """Steps whose values are true, in every entry, where the fact is."""
        if isinstance(fact, Quantified):
            return list(self._at_every_index(fact, frame))
        if isinstance(fact, Inclusion):
            A, B = (self.translate(term, frame) for term in fact.terms)
            return [self._equal(al.product(B, al.make("pinv", B, shape=B.T.shape), A), A)]
        if not isinstance(fact, Relation | Property):
            return []
        A, B = self._sides(fact, frame)
        kind = _SIGNS.get(fact.kind, fact.kind) if A.is_scalar else fact.kind
        if A.is_scalar and kind in _OF_NUMBERS:
            return [self._signs(kind, A, B)]
        return list(self._of_matrices(kind, A, B))

    def _sides(self, fact: Relation | Property, frame: Bindings) -> tuple[Expr, Expr]:
        A, *other = (self.translate(term, frame) for term in fact.operands)
        return A, other[0] if other else al.zeros(*A.shape)

    def _size(self, x: Expr) -> Expr:
        """A bound on the length that it would have if nothing in it cancelled."""
        if x.op == "zeros" or not self.slack:
            return al.number(0)
        if x.op == "add":
            return al.add(*map(self._size, x.args))
        if x.op in ("scale", "chain"):
            return al.product(al.number(abs(x.value or 1)), *map(self._size, x.args))
        if x.op == "identity" or "pick" in (x.op, x.T.op):
            return al.number(1)
        return al.make("length", x.args[0] if x.op == "diagonal" else x)

    def _allowance(self, *sides: Expr) -> Expr:
        return step("allowance", self.steps(al.add(*map(self._size, sides))), value=self.slack)

    def _signs(self, kind: str, A: Expr, B: Expr) -> Expr:
        """Of each entry of A - B."""
        gap = self.steps(al.subtract(A, B))
        is_plain = B.op == "zeros" and A.op == "input"
        if kind in ("nonzero", DEFINITE) or is_plain:
            return step("sign", gap, value=kind)
        return step("sign", gap, self._allowance(A, B), value=kind)

    def _equal(self, A: Expr, B: Expr) -> Expr:
        if self.slack and A.cols > al.FEW_ROWS:
            probe = al.make("probe", value=A.cols, shape=(A.cols, _PROBES))
            A, B = al.product(A, probe), al.product(B, probe)
        return self._signs("zero", A, B)

    def _of_matrices(self, kind: str, A: Expr, B: Expr) -> Iterator[Expr]:
        steps, gap = self.steps, al.subtract(A, B)
        if kind == "zero":
            yield self._equal(A, B)
        elif kind == "nonzero":
            yield step("any", steps(al.diagonal_of(gap) if al.is_diagonal(gap) else gap))
        elif al.is_diagonal(gap) and kind in ("invertible", DEFINITE, SEMIDEFINITE):
            yield self._signs(_SIGNS.get(kind, kind), al.diagonal_of(A), al.diagonal_of(B))
        elif kind in (DEFINITE, SEMIDEFINITE):
            if gap.T is not gap:
                yield self._equal(al.add(A, B.T), al.add(A.T, B))
                gap = al.make("symmetric", gap, shape=gap.shape)
            if kind == DEFINITE:
                yield step("definite", steps.factored(gap))
            else:
                yield step("semidefinite", steps.factored(gap), self._allowance(A, B))
        elif kind == "invertible":
            yield step("invertible", steps.factored(A))
        elif kind in ("full column rank", "full row rank"):
            X = A if kind == "full column rank" else A.T
            gram = al.product(X.T, X)
            in_hand = [steps.factored(gram)] if gram in steps.known else []
            yield step("full rank", steps(X), *in_hand)
        elif kind in TRIANGLES:
            above = step("above", steps(A if kind == LOWER else A.T))
            yield step("sign", above, self._allowance(A), value="zero")
        else:
            yield from (self._equal(left, right) for left, right in _equations(kind, A) if left is not right)

    def _at_every_index(
        self, fact: Quantified, frame: Bindings, outer: Sequence[Expr] = ()
    ) -> Iterator[Expr]:
        """Of `for all` over one or two indices, where it compares numbers."""
        if fact.quantifier != "all" or any(at.op != "at" for at in fact.bound):
            return
        if any(self.translate.scope.variable(bound_name(at)).range for at in fact.bound):
            return
        bound = {bound_name(at): self.translate.new_index(self.translate.shape(at)[0]) for at in fact.bound}
        frame, over = frame.binding(bound), [*outer, *bound.values()]

        def everywhere(x: Expr) -> Expr:
            return reduce(lambda column, index: al.vec(indices.columns(index, column)), over, x)

        def truth(one: Fact) -> Expr | None:
            if not isinstance(one, Relation | Property) or not one.terms[0].shape.is_scalar:
                return None
            kind = _SIGNS.get(one.kind, one.kind)
            return (
                self._signs(kind, *map(everywhere, self._sides(one, frame))) if kind in _OF_NUMBERS else None
            )

        for link in fact.body.links:
            premises = [found for found in map(truth, link.premises) if found]
            if len(premises) != len(link.premises):
                continue
            for one in link.conclusions:
                if isinstance(one, Quantified) and not premises:
                    yield from self._at_every_index(one, frame, over)
                elif found := truth(one):
                    yield step("implied", found, *premises)


def _equations(kind: str, A: Expr) -> list[tuple[Expr, Expr]]:
    if kind == "diagonal":
        return [] if al.is_diagonal(A) else [(A, al.diagonal(al.diagonal_of(A)))]
    if kind in ("orthogonal", "orthonormal columns"):
        return [(al.product(A.T, A), al.identity(A.cols))]
    symmetric, idempotent = (A.T, A), (al.product(A, A), A)
    return {
        "symmetric": [symmetric],
        "skew": [(A.T, al.product(al.number(-1), A))],
        "idempotent": [idempotent],
        "projector": [symmetric, idempotent],
    }[kind]


def _sign(node: Expr, gap: Array, allowance: Any = 0) -> Array:
    if gap.size == 1:
        gap = gap.item()  # a number is compared far faster than an array
    if node.value == "zero":
        return abs(gap) <= allowance
    if node.value == SEMIDEFINITE:
        return gap >= -allowance
    return gap > 0 if node.value == DEFINITE else gap != 0


def _require(node: Expr, truth: Array) -> None:
    if not (truth if type(truth) is bool else truth.all()):
        raise Violated


def check_operations(arithmetic: Any) -> Table:
    return {
        "length": lambda node, a: np.array([[sqrt(np.vdot(flat := a.ravel("K"), flat))]]),
        "allowance": lambda node, size: node.value and node.value * size.item(),
        "probe": lambda node: (
            np.random.default_rng(0).standard_normal((node.value, _PROBES)) / node.value**0.5
        ),
        "above": lambda node, a: np.triu(a, 1),
        "sign": _sign,
        "any": lambda node, a: (a != 0).any(),
        "implied": lambda node, conclusion, *premises: conclusion | ~np.all(premises, axis=0),
        "definite": lambda node, factored: bool(factored.is_definite),
        "invertible": lambda node, factored: bool(factored.is_invertible),
        "semidefinite": lambda node, factored, slack: bool(arithmetic.is_semidefinite(factored, slack)),
        "full rank": lambda node, *args: bool(arithmetic.has_full_column_rank(*args)),
        "require": _require,
        "require inverse": lambda node, factored: factored.require_inverse(),
    }
