"""Functions of Kronecker products. The laws of their products are applied by triggers."""

from collections.abc import Sequence
from itertools import product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import (
    common_prefix,
    halves,
    kronecker_factors,
    letters_of,
    sole_letter,
    without_prefix,
)
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eigenvector, kron
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from theory.language import ONE


def _of_product(context: Context, letter: Poly, M: Poly) -> None:
    """The inverse, determinant, root or rank of what reduces to a Kronecker product."""
    kind, logic = context.algebra.atoms[sole_letter(letter)].kind, context.logic
    pair = next(iter(context.written.parts(M, "kron")), None)
    pair = pair or kronecker_factors(M) or kronecker_factors(context.normal(M))
    if not pair or (kind in ("det", "sqrt") and not all(part.is_square for part in pair)):
        return
    A, B = pair
    same = context.equal(M - kron(A, B))
    if not same or not context.first("of kron", letter):
        return
    for law in context.use(f"kron_{kind}", S=A, T=B):
        equation = logic.changed(law, logic.substituted(kind, M, same))
        if context.at_hand(INVERTIBLE, M):
            context.learn(context.invertible(A), context.invertible(B))
        context.meet(equation.poly)
        context.system.eliminate(sole_letter(letter), equation)


def _ones_of_products(context: Context) -> None:
    splits = [pair for _, (A, B) in context.atoms("kron") for pair in ((A.rows, B.rows), (A.cols, B.cols))]
    splits += [(X.cols, X.rows) for _, (X,) in context.atoms("vec")]
    for (v, _), (m, n) in product(list(context.atoms("ones")), dict.fromkeys(splits)):
        if m * n == v.rows and ONE not in (m, n) and context.first("ones", v):
            for equation in context.use("ones_of_product", m=m, n=n):
                context.meet(equation.poly)
                context.system.eliminate(sole_letter(v), equation)


def kronecker_laws(context: Context) -> None:
    """The laws that replace a letter."""
    if context.topics & {"kron", "vec"}:
        _ones_of_products(context)
        for letter, (M,) in context.atoms("pinv", "det", "sqrt", "rank"):
            _of_product(context, letter, M)


def _by_entries(context: Context, A: Poly, B: Poly) -> Step:
    """kron(A, B), with the rows of A, which are of a fixed number, written one by one."""
    logic = context.logic
    whole = logic.apply("partition", [ONE] * (A.rows.constant or 0))
    return logic.apply("substitute", "kron", [A, B], 0, logic.times(-logic.one, whole, A))


def _in_blocks(context: Context, kind: str, args: Sequence[Poly]) -> Step | None:
    """The value of a `kron` or `vec`, by the block rows of the first factor or the block columns."""
    algebra, logic, A = context.algebra, context.logic, args[0]
    if kind == "vec":
        if not halves(A.T):
            return None
        J, rest = algebra.word(common_prefix(A.T)[0]), without_prefix(A.T, 1)
        return logic.scaled(logic.law("kron_times_vec", A=J, B=algebra.identity(A.rows), X=rest.T)[0], -1)
    if places := halves(A):
        return logic.law("kron_of_blocks", A=places[0].T * A, C=A.T * places[1], B=args[1])[0]
    is_cut = any(J.rows == A.rows * args[1].rows for J, _ in context.atoms("injection"))
    if is_cut and 1 < (A.rows.constant or 0) <= limits.LARGEST_MINORS:
        return _by_entries(context, *args)
    return None


def _bring_blocks_out(context: Context, level: int) -> None:
    for _ in range(limits.LAW_ROUNDS[level]):
        for letter, args in context.atoms("kron", "vec"):
            x = sole_letter(letter)
            is_new = context.normal(letter) == letter and context.first("in blocks", x)
            if is_new and (equation := _in_blocks(context, context.algebra.atoms[x].kind, args)):
                context.meet(equation.poly)
                context.system.eliminate(x, equation)


def by_kronecker_blocks(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """Brings blocks out of `kron` and `vec`. That hides their other laws, so it is done apart."""
        if "injection" not in context.topics or context.nested or context.done("blocks out"):
            return None
        inner = context.fork()
        inner.first("blocks out")
        inner.reopen()
        _bring_blocks_out(inner, level)
        return inner.attack(kind, goal, level) if inner.version != context.version else None

    return tactic


def semidefinite_products(context: Context, goal: Poly, level: int) -> None:
    """The Kronecker product of semidefinite matrices is semidefinite, and of invertible ones invertible."""
    shapes = dict.fromkeys(
        (A.rows, B.rows) for _, (A, B) in context.atoms("kron") if A.is_square and B.is_square
    )
    for rows in shapes:
        sides = [[context.algebra.identity(size)] for size in rows]
        for side, size, place in zip(sides, rows, (0, 1), strict=True):
            side += [fact.poly for fact in context.facts if fact.poly.rows is size][: limits.MOST_WEIGHTS]
            written = [pair[place] for pair in context.written.all_parts("kron") if pair[place].rows is size]
            side += [A for A in written if A not in side and context.semidefinite(A, level - 1)]
        present = {x for letter, _ in context.atoms("kron") for x in letters_of(context.normal(letter))}
        for A in sides[0]:
            for B in sides[1]:
                if context.first("kron", A, B) and present.intersection(
                    letters_of(context.normal(kron(A, B)))
                ):
                    context.learn(*context.use("kron_is_semidefinite", S=A, T=B))
                    if context.at_hand(INVERTIBLE, A) and context.at_hand(INVERTIBLE, B):
                        context.learn(*context.use("kron_is_invertible", S=A, T=B))


def eigenvalue_products(context: Context, goal: Poly, level: int) -> None:
    """The product of an eigenvalue of A and one of B is an eigenvalue of kron(A, B)."""
    extremes = [(value, M) for value, (M,) in context.atoms("lmax")]
    for (_, K), (a, A), (b, B) in product(extremes, repeat=3):
        for sign in (1, -1):
            if kron(A, B).scaled(sign) == K and context.first("eigenvalues", K, A, B):
                u, w = eigenvector(A), eigenvector(B)
                found = context.use("kron_eigenvalue", A=A.scaled(sign), B=B, u=u, w=w, a=a.scaled(sign), b=b)
                context.learn(*found)
