"""A change of basis: where [T1, T2, ...] is orthogonal, each known order is read by blocks."""

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import ZERO
from proofs_checks.prover.methods.outer_products import without_outer
from proofs_checks.prover.methods.planning import Planner


def _orthonormal_parts(planner: Planner) -> list[Poly]:
    algebra, stated = planner.algebra, [step.poly for step in planner.theorems if step.kind == ZERO]
    letters = [algebra.word(x) for x in sorted(all_letters(stated)) if algebra.atoms[x].kind == "var"]
    return [T for T in letters if not T.is_square and planner.plain.equal(T.T * T - algebra.identity(T.cols))]


def by_blocks_of_a_basis(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Each diagonal block is semidefinite, and the row of one that is zero is zero."""
    logic, parts, blocks = planner.logic, _orthonormal_parts(planner), list[Step]()

    def simplified(step: Step) -> Step:
        step = logic.changed(step, logic.scaled(without_outer(planner, step.poly)[2], -1))
        return logic.changed(step, logic.scaled(planner.normal(step.poly)[1], -1))

    if len(parts) > 1:
        for fact in planner.facts:
            for T in (T for T in parts if T.rows is fact.poly.rows and len(fact.poly.terms) > 1):
                if zero := planner.show(ZERO, T.T * fact.poly * T):
                    [row] = logic.law("zero_form", fact, zero, A=fact.poly, Z=T)
                    blocks += [
                        simplified(logic.times(U.T, row)) for U in parts if U.rows is T.rows and U != T
                    ]
                else:
                    blocks.append(simplified(logic.apply("sandwich", fact, T)))
    return planner.by_tactics(kind, goal, 1, blocks) if blocks else None
