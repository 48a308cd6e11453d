"""Block matrices, and matrices of a fixed size as blocks of one entry."""

from math import factorial

from proofs_checks.algebra.steps import Multiple, Step
from proofs_checks.algebra.words import UNKNOWNS, partition_by, row_partition, sole_letter
from proofs_checks.kernel import functions
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.translation import INVERTIBLE, injections
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from theory.language import ONE, Size


def meet_injection(context: Context, letter: str) -> None:
    algebra = context.algebra
    total = algebra.atoms[letter].rows
    others = [x for x in context.met if algebra.atoms[x].rows is total]
    lengths = partition_by(algebra, others) or partition_by(algebra, letter)
    if lengths and context.first("partition", *lengths):
        context.system.add_partition(context.logic.apply("partition", lengths))


def split_letter(context: Context, A: Poly, heights: list[Size], widths: list[Size]) -> None:
    """Replaces a letter by the matrix of its blocks."""
    if len(heights) > 1 or len(widths) > 1:
        equation = context.logic.in_blocks(A, heights or [A.rows], widths or [A.cols])
        context.meet(equation.poly)
        context.system.eliminate(sole_letter(A), equation)


def _units(size: Size) -> list[Size]:
    return [ONE] * (size.constant or 0)


def by_entries(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """Writes out each matrix of a fixed size, and each determinant of one."""
        fixed = [
            A
            for A, _ in context.atoms(*UNKNOWNS, "pinv", "sqrt", "ones", "eigenvector")
            if 1 < (A.rows.constant or 1) * (A.cols.constant or 1) <= limits.MOST_ENTRIES
        ]
        small = [
            M for _, (M,) in context.atoms("det") if 0 < len(_units(M.rows)) <= limits.LARGEST_DETERMINANT
        ]
        if (
            not (fixed or small or len(_units(goal.rows)) > 1)
            or context.depth >= limits.DEEPEST_CASE
            or not context.first("entries")
        ):
            return None
        inner = context.fork()
        context.forget("entries")
        inner.reopen()
        for A in fixed:
            if inner.first("split", frozenset((A, A.T))):
                split_letter(inner, A, _units(A.rows), _units(A.cols))
        for M in small:
            rest, step = inner.system.to_normal(M)
            size = len(_units(M.rows))
            if factorial(size) * (len(rest.terms) / size**2) ** size <= limits.MOST_EXPANDED_TERMS:
                same = inner.logic.substituted("det", M, step)
                inner.learn(same, inner.logic.apply("laplace", rest))
        for fact in context.facts:
            if 1 < len(_units(fact.poly.rows)) <= limits.LARGEST_MINORS:
                _principal_minors(inner, fact)
        return inner.attack(kind, goal, level)

    return tactic


def _principal_minors(context: Context, fact: Step) -> None:
    units = injections(context.algebra, _units(fact.poly.rows))
    context.learn(*(context.logic.apply("sandwich", fact, e) for e in units))
    if signs := context.use("det_is_nonnegative", A=fact.poly):
        expansion = context.logic.apply("laplace", fact.poly)
        context.learn(context.logic.changed(signs[-1], context.logic.scaled(expansion, -1)))
        if context.at_hand(INVERTIBLE, fact.poly):
            context.learn(expansion, *context.use("det_is_nonzero", A=fact.poly))
            context.learn(*(context.invertible(e.T * fact.poly * e) for e in units))
    context.meet(functions.det(fact.poly))


def corners(context: Context, goal: Poly, level: int) -> None:
    """The diagonal blocks of a semidefinite matrix are semidefinite, and so is a Schur complement."""
    logic = context.logic
    for fact in list(context.facts):
        lengths = row_partition(fact.poly)
        if (
            len(lengths) == 2
            and len(fact.poly.terms) <= limits.MEDIUM
            and context.untried(level, "corners", fact, len(context.dormant), len(context.met))
        ):
            J, K = injections(context.algebra, lengths)
            for near, far in ((J, K), (K, J)):
                corner = logic.apply("sandwich", fact, near)
                context.learn(corner)
                if context.at_hand(INVERTIBLE, fact.poly):
                    context.learn(context.prove(INVERTIBLE, corner.poly))
                if context.at_hand(INVERTIBLE, corner.poly) and "det" in context.topics:
                    Z = far - near * functions.pinv(corner.poly) * near.T * fact.poly * far
                    context.meet(Z)
                    context.learn(context.system.reduced(logic.apply("sandwich", fact, Z)))


def inverse_by_blocks(context: Context, M: Poly) -> tuple[Poly, Step] | None:
    """Y and M Y = I, if M is block diagonal with invertible blocks."""
    logic, lengths = context.logic, row_partition(M) if M.is_square else []
    places = injections(context.algebra, lengths) if lengths else []
    pairs = [(J, J.T * M * J) for J in places]
    if not pairs or context.algebra.sum(M.rows, M.cols, (J * A * J.T for J, A in pairs)) != M:
        return None
    terms: list[Multiple] = [(1, None, logic.apply("partition", lengths), None)]
    for J, A in pairs:
        if not (invertible := context.prove(INVERTIBLE, A)):
            return None
        context.learn(invertible)
        terms.append((1, J, logic.inverse(invertible)[0], J.T))
    Y = context.algebra.sum(M.rows, M.cols, (J * functions.pinv(A) * J.T for J, A in pairs))
    return Y, logic.combine(terms)


def by_schur_complement(context: Context, M: Poly, level: int) -> Step | None:
    """A matrix of four blocks is invertible if its upper corner and the complement of that are."""
    lengths = row_partition(M)
    if len(lengths) != 2:
        return None
    J, K = injections(context.algebra, lengths)
    A, B, C, D = (left.T * M * right for left in (J, K) for right in (J, K))
    if not (corner := context.invertible(A)):
        return None
    context.learn(corner)
    context.activate(corner)
    found = context.use("blocks_are_invertible", level - 1, A=A, B=B, C=C, D=D)
    return context.restated(found[0], M) if found else None
