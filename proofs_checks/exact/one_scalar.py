"""Whether some point of a line meets some demands.

Each demand can turn only at the real roots of a few polynomials. So it is enough to try each rational root
and one point between each two, and to argue about the irrational roots.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from proofs_checks.exact import enclosures
from proofs_checks.exact.conditions import FULL_RANKS, LINEAR_KINDS, ORDERS, RESIDUALS
from proofs_checks.exact.demands import Demand, all_hold, any_holds
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.growth import AlongLine, Polynomial, interpolated
from proofs_checks.exact.instance import Undecided
from proofs_checks.exact.lines import simplest_between
from theory.language.properties import DEFINITE, SEMIDEFINITE


class Turns(NamedTuple):
    """A condition keeps its truth between the roots of these. At a root of `edge` it is `at_edge`."""

    obscure: list[Polynomial]
    edge: Polynomial
    at_edge: bool | None


class Root(NamedTuple):
    low: fmpq
    high: fmpq
    factor: Polynomial


def _common(polynomials: Sequence[Polynomial]) -> Polynomial:
    return reduce(fmpq_poly.gcd, polynomials, fmpq_poly([]))


def _turns(line: AlongLine, demand: Demand) -> Turns:
    kind, P = demand.condition.kind, line.numerators(demand.condition.node)

    def where_solved(equation: str) -> Polynomial:
        places = range(P.degree + 1)
        return _common(interpolated(places, [RESIDUALS[equation](P.at(t)).entries() for t in places]))

    if kind in LINEAR_KINDS or kind == "nonzero":
        return Turns(line.poles, where_solved("zero" if kind == "nonzero" else kind), kind != "nonzero")
    if kind in FULL_RANKS:
        return Turns(line.poles, line.where_rank_falls(P), False)
    if kind in ORDERS and (symmetric := where_solved("symmetric")):
        return Turns(line.poles, symmetric, None)
    if kind in ORDERS:
        at_edge = False if kind == DEFINITE else (True if P.rows == 1 else None)
        return Turns(line.poles, line.where_rank_falls(P, is_symmetric=True), at_edge)
    raise Undecided("this is no condition on signs")


def _roots(polynomials: Sequence[Polynomial]) -> list[Root]:
    """Each real root once, from the left, in intervals that do not meet."""
    factors = {str(f / f[f.degree()]): f for p in polynomials if p for f, _ in p.factor()[1]}
    roots = []
    for factor in factors.values():
        for root in enclosures.real_roots(factor):
            if type(root) is fmpq:
                roots.append(Root(root, root, factor))
            else:
                roots.append(
                    Root(enclosures.rational(root.lower()), enclosures.rational(root.upper()), factor)
                )
    roots.sort(key=lambda root: root.low)
    if any(left.high >= right.low for left, right in pairwise(roots)):
        raise Undecided("two roots are too close")
    return roots


def _at_irrational(demand: Demand, turns: Turns, root: Root, beside: Sequence[Point]) -> bool | None:
    if any(not pole % root.factor for pole in turns.obscure):
        return None
    if not turns.edge or turns.edge % root.factor:
        return demand.status(beside[0])
    if demand.condition.kind == SEMIDEFINITE and any(demand.status(x) is demand.wanted for x in beside):
        return demand.wanted  # a limit of semidefinite matrices is one
    return None if turns.at_edge is None else turns.at_edge == demand.wanted


def is_met_on_line(
    names: frozenset[str], along: Callable[[fmpq], Point], demands: Sequence[Demand]
) -> bool | None:
    """A demand that is no rational function is only tried, so it can help to a yes and never to a no."""
    at = cache(lambda t: along(fmpq(t)))
    known: dict[Demand, Turns] = {}
    for demand in demands:
        try:
            known[demand] = _turns(AlongLine(names, at), demand)
        except Undecided:
            continue
    roots = _roots([p for turns in known.values() for p in (*turns.obscure, turns.edge)])
    at(1).meter.work += 40 + 20 * len(roots)
    places = [fmpq(0)]
    if roots:
        between = (simplest_between(left.high, right.low) for left, right in pairwise(roots))
        places = [fmpq(roots[0].low.floor() - 1), *between, fmpq(roots[-1].high.ceil() + 1)]
    cells = list(map(along, places))

    def in_cell(point: Point) -> bool | None:
        found = all_hold(demand.status(point) for demand in known)
        return found and (all_hold(one.status(point) for one in demands if one not in known) or None)

    def at_root(root: Root, beside: Sequence[Point]) -> bool | None:
        if root.factor.degree() == 1:
            point = along(root.low)
            return all_hold(demand.status(point) for demand in demands)
        found = all_hold(_at_irrational(demand, turns, root, beside) for demand, turns in known.items())
        return found and (len(known) == len(set(demands)) or None)

    return any_holds([*map(in_cell, cells), *map(at_root, roots, pairwise(cells))])
