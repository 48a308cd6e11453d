"""Kronecker products and vec: their laws, applied where the letters stand side by side."""

from itertools import pairwise, product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import all_letters, letters_of, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import eigenvector, kron, vec
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.congruence import equal_arguments, words_in_play
from theory.language import ONE


def _unvec(context: Context, word: str, rows: Poly, cols: Poly) -> Poly | None:
    """X, if the word starts with vec(X) and X conforms."""
    kind, args, _, _ = context.algebra.atoms[word[0]]
    if kind == "vec":
        return args[0] if args[0].rows is rows.cols and args[0].cols is cols.cols else None
    end = context.algebra.word(context.algebra.pieces(word)[0])
    if end.cols is ONE and ONE in (rows.cols, cols.cols):
        return end if cols.cols is ONE else end.T
    return None


def _adjacent(context: Context, word: str) -> None:
    atoms, algebra = context.algebra.atoms, context.algebra
    for i, (x, y) in enumerate(pairwise(word)):
        left, right = atoms[x], atoms[y]
        if left.kind == "kron" and context.first("adjacent", x, word[i + 1 :]):
            A, B = left.args
            if right.kind == "kron" and A.cols is right.args[0].rows and B.cols is right.args[1].rows:
                context.learn(*context.use("kron_of_products", A=A, B=B, C=right.args[0], D=right.args[1]))
            elif X := _unvec(context, word[i + 1 :], B, A):
                context.learn(*context.use("kron_times_vec", A=A, B=B, X=X))
        if left.kind == "kron" and right.kind != "kron" and context.first("side", x, y):
            # A matrix is its own Kronecker product with the number 1, on either side.
            (A, B), one, other = left.args, context.logic.one, algebra.word(y)
            for C, D in ((one, other), (other, one)):
                if A.cols is C.rows and B.cols is D.rows:
                    context.learn(*context.use("kron_of_products", A=A, B=B, C=C, D=D))
        first = atoms[algebra.mirror(x)]
        if (
            first.kind == right.kind == "vec"
            and first.args[0].conforms(right.args[0])
            and context.first("inner", x, y)
        ):
            context.learn(*context.use("vec_inner_product", A=first.args[0], G=right.args[0]))


def factors(poly: Poly) -> tuple[Poly, Poly] | None:
    """A and B, if the polynomial is kron(A, B)."""
    algebra = poly.algebra
    if not poly or any(len(w) != 1 or algebra.atoms[w].kind != "kron" for _, w in poly.terms):
        return None
    parts = [(factor, *algebra.atoms[sole_letter(word)].args) for factor, word in poly.split()]
    pivot, a, b = parts[0]
    if not all(u.conforms(a) and v.conforms(b) for _, u, v in parts):
        return None
    A = algebra.sum(a.rows, a.cols, (factor * u for factor, u, v in parts if v == b))
    return (A, b) if kron(A, b) == poly and pivot else None


def _of_product(context: Context, letter: Poly, M: Poly) -> None:
    """The inverse, determinant, root or rank of what reduces to a Kronecker product."""
    kind, logic = context.algebra.atoms[sole_letter(letter)].kind, context.logic
    pair = next(iter(context.krons.get(M, ())), None) or factors(M) or factors(context.normal(M))
    if not pair or (kind in ("det", "sqrt") and not all(part.is_square for part in pair)):
        return
    A, B = pair
    same = context.equal(M - kron(A, B))
    for law in (
        context.use(f"kron_{kind}", S=A, T=B)[-1:] if same and context.first("of kron", letter) else ()
    ):
        equation = logic.changed(law, logic.apply("substitute", kind, [M], 0, same))
        for part in pair if context.at_hand(INVERTIBLE, M) else ():
            context.learn(context.invertible(part))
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


def mixed_products(context: Context, goal: Poly, level: int) -> None:
    if not any(context.atoms("kron", "vec")):
        return
    atoms = context.algebra.atoms
    _ones_of_products(context)
    if any(context.atoms("pinv")):
        written = [x for x in sorted(all_letters(context.written)) if atoms[x].kind in ("kron", "vec")]
        for x, y in product(written[:12], repeat=2):
            if atoms[x].kind == "kron" and atoms[y].kind == "vec" and atoms[x].cols is atoms[y].rows:
                _adjacent(context, x + y)
    for _ in range(6):
        version = context.version
        for word, traced in list(words_in_play(context, goal)):
            _adjacent(context, word + word[0] * (traced and len(word) > 1))
            if traced and len(word) == 1 and atoms[word].kind == "kron" and context.first("trace", word):
                S, T = atoms[word].args
                if S.is_square and T.is_square:
                    context.learn(*context.use("kron_trace", S=S, T=T))
        for letter, (A, D) in context.atoms("kron"):
            if (inner := factors(A)) and context.first("associate", letter):
                context.learn(*context.use("kron_is_associative", A=inner[0], B=inner[1], D=D))
        for letter, (M,) in context.atoms("pinv", "det", "sqrt", "rank"):
            _of_product(context, letter, M)
        equal_arguments(context, goal, level)
        if context.version == version or not context.normal(goal):
            return


def semidefinite_products(context: Context, goal: Poly, level: int) -> None:
    """The Kronecker product of semidefinite matrices is semidefinite, and of invertible ones invertible."""
    shapes = dict.fromkeys(
        (A.rows, B.rows) for _, (A, B) in context.atoms("kron") if A.is_square and B.is_square
    )
    for rows in shapes:
        sides = [[context.algebra.identity(size)] for size in rows]
        for side, size, place in zip(sides, rows, (0, 1), strict=True):
            side += [fact.poly for fact in context.facts if fact.poly.rows is size][:5]
            written = [
                pair[place] for pairs in context.krons.values() for pair in pairs if pair[place].rows is size
            ]
            side += [A for A in written if A not in side and context.semidefinite(A, level - 1)]
        present = {x for letter, _ in context.atoms("kron") for x in letters_of(context.normal(letter))}
        for A in sides[0]:
            for B in sides[1]:
                if context.first("kron", A, B) and present.intersection(
                    letters_of(context.normal(kron(A, B)))
                ):
                    context.learn(*context.use("kron_is_semidefinite", S=A, T=B)[-1:])
                    if context.at_hand(INVERTIBLE, A) and context.at_hand(INVERTIBLE, B):
                        context.learn(*context.use("kron_is_invertible", S=A, T=B)[-1:])


def by_vec(context: Context, goal: Poly, level: int) -> Step | None:
    if ONE in (goal.rows, goal.cols) or not any(context.atoms("vec")):
        return None
    context.meet(vec(goal))
    mixed_products(context, vec(goal), level)
    return next(reversed(context.use("vec_is_injective", A=goal)), None)


def by_invertible_factors(context: Context, goal: Poly, level: int) -> Step | None:
    pair = any(context.atoms("kron")) and (
        next(iter(context.krons.get(goal, ())), None) or factors(context.normal(goal))
    )
    if not pair or not pair[0].is_square:
        return None
    return context.restated(
        next(reversed(context.use("kron_is_invertible", level, S=pair[0], T=pair[1])), None), goal
    )


def eigenvalue_products(context: Context, goal: Poly, level: int) -> None:
    """The product of an eigenvalue of A and one of B is an eigenvalue of kron(A, B)."""
    extremes = [(value, M) for value, (M,) in context.atoms("lmax")]
    for (_, K), (a, A), (b, B) in product(extremes, repeat=3):
        for sign in (1, -1):
            if kron(A, B).scaled(sign) == K and context.first("eigenvalues", K, A, B):
                u, w = eigenvector(A), eigenvector(B)
                found = context.use("kron_eigenvalue", A=A.scaled(sign), B=B, u=u, w=w, a=a.scaled(sign), b=b)
                context.learn(*found[-1:])
