"""Ky Fan's bound for a fixed number of columns, whose eigenvalues are written one by one."""

from collections.abc import Iterator

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Multiple, Step
from proofs_checks.algebra.words import rotations, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eig, eigenbasis
from proofs_checks.kernel.translation import SEMIDEFINITE, ZERO, injections
from proofs_checks.prover.methods.interlacing import added, compressed, concluded, slack
from proofs_checks.prover.methods.outer_products import linear_factors
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.tactics.eigenvalues import eigenequation, eigenvalues_in
from theory.language import ONE, Size


def _sides(A: Poly, goal: Poly) -> Iterator[Poly]:
    """Each Z for which the goal holds the trace of Z'A Z."""
    algebra, middle = A.algebra, max(coefficients(A), key=len)
    for word in (turn for traced in traced_words(goal) for turn in rotations(traced)):
        end = word[(len(word) + len(middle)) // 2 :]
        if end and word == algebra.mirror(end) + middle + end:
            yield algebra.word(end)


def _trace_by_eigenvalues(planner: Planner, B: Poly, units: list[Poly]) -> Step | None:
    """The eigenvalues at all these places, less the trace, come to zero."""
    logic, Q, terms = planner.logic, eigenbasis(B), list[Multiple]()
    if not (symmetry := planner.show(ZERO, B - B.T, 0)):
        return None
    for unit in units:
        equation, orthogonal = eigenequation(logic, B, symmetry, unit)
        terms += [(-1, (Q * unit).T, equation, None), (-1, unit.T * eig(B) * unit.T, orthogonal, unit)]
    complete = logic.law("inverse_commutes", orthogonal, A=Q.T, B=Q)[-1]
    whole = logic.times(Q.T * B * Q, logic.apply("partition", [ONE] * len(units)))
    traces = [(1, None, logic.traced(step), None) for step in (whole, logic.times(B, complete))]
    return logic.combine([*terms, *traces])


def _depth(unit: Poly) -> int:
    """A number that orders fixed places, such as 2 and n - 1, as they are in a large matrix."""
    offset = unit.algebra.atoms[next(iter(coefficients(unit)))].args[0]
    return int(offset.at(dict.fromkeys(offset.names, 1000)))


def by_ky_fan(planner: Planner, kind: str, goal: Poly) -> Step | None:
    logic, algebra, values = planner.logic, planner.algebra, eigenvalues_in(goal)
    factors, matrices = linear_factors(goal, set(values)), {A for A, _ in values.values()}
    words = [word for _, unit in values.values() for word in coefficients(unit)]
    fixed = all(len(word) == 1 and algebra.atoms[word].kind == "injection" for word in words)
    if kind != SEMIDEFINITE or len(factors) < 2 or len(matrices) > 1 or not fixed:
        return None
    [A], factor = matrices, next(iter(factors.values()))
    sides = list(dict.fromkeys(_sides(A, goal)))
    if sum((Z.cols for Z in sides), Size(())) != Size.of(len(factors)):
        return None
    parts = zip(sides, injections(algebra, [Z.cols for Z in sides]), strict=True)
    Z = algebra.sum(A.rows, Size.of(len(factors)), (side * J.T for side, J in parts))
    B, units = Z.T * A * Z, injections(algebra, [ONE] * len(factors))
    sign, bounds = 1 if planner.oracle.allows_semidefinite(factor) else -1, []
    for letter, unit in zip(sorted(factors, key=lambda x: _depth(values[x][1])), units, strict=True):
        outer, inner = algebra.word(letter), unit.T * eig(B)
        part = compressed(planner, slack(planner, A, values[letter][1], outer, sign), logic.identity(ONE), Z)
        total = added(planner, part, slack(planner, B, unit, inner, -sign))
        bounds.append(concluded(planner, kind, (outer - inner).scaled(sign), total))
    trace, weight = _trace_by_eigenvalues(planner, B, units), planner.show(kind, factor.scaled(sign))
    if not trace or not weight or not all(bounds):
        return None
    bound = logic.apply("scale", weight, logic.add([*filter(None, bounds), logic.scaled(trace, sign)]))
    rest = planner.show_zero_or_semidefinite(goal - bound.poly)
    return rest and logic.add([bound, rest])
