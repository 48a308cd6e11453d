"""Diagonal matrices, Hadamard products and the vector of ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, halves, letters_of, sole_letter, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import diagvec, hadamard, ones, pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.congruence import words_in_play
from theory.language import ONE, Size


def _law(context: Context, title: str, *premises: Step, **values: Poly | Size) -> None:
    if context.first(title, *values.values()):
        context.meter.spend(60)
        context.learn(*context.logic.law(title, *premises, **values))


def _other(pair: Sequence[Poly], one: Poly) -> Poly:
    return pair[1] if pair[0] == one else pair[0]


def diagonal(context: Context, D: Poly) -> Step | None:
    """That a polynomial in diagonal letters is diagonal."""
    logic, algebra = context.logic, context.algebra
    if not D.is_square:
        return None
    I = algebra.identity(D.rows)
    if step := context.at_hand(ZERO, hadamard(D, I) - D):
        return step
    word = next(iter(D.terms))[1]
    if D != algebra.word(word, D.rows):
        parts = [(factor, diagonal(context, part)) for factor, part in D.split()]
        if all(part for _, part in parts):
            step = logic.combine((1, factor, part, None) for factor, part in parts if part)
    elif len(word) > 1:
        A, B = algebra.word(word[0]), algebra.word(word[1:])
        if (first := diagonal(context, A)) and (second := diagonal(context, B)):
            step = logic.law("diagonals_commute", first, second, D=A, S=B)[0]
    else:
        step = _diagonal_letter(context, word, I)
    if step:
        context.known[step.judgement] = step
    return step


def _diagonal_letter(context: Context, letter: str, I: Poly) -> Step | None:
    logic, (kind, args, _, _) = context.logic, context.algebra.atoms[letter]
    if kind == "diagvec":
        return logic.law("diag_is_diagonal", u=args[0])[0]
    if kind == "hadamard" and I in args:
        return logic.law("diagonal_part_is_diagonal", S=_other(args, I))[0]
    if kind == "transpose":
        inner = diagonal(context, context.algebra.word(args[0]))
        return inner and logic.transposed(inner)
    if kind in ("pinv", "sqrt") and (inner := diagonal(context, args[0])):
        if kind == "pinv":
            return logic.law("diagonal_pinv", inner, D=args[0])[0]
        if sign := context.at_hand(SEMIDEFINITE, args[0]):
            return logic.law("diagonal_root", inner, sign, D=args[0])[0]
    return None


def _diagonal_letters(context: Context) -> list[tuple[Poly, Step]]:
    letters = [D for D, _ in context.atoms(*UNKNOWNS, "pinv", "sqrt", "diagvec", "hadamard", "transpose")]
    return [(D, step) for D in letters if not D.is_scalar and (step := diagonal(context, D))]


def diagonals_commute(context: Context, *_: object) -> None:
    found = _diagonal_letters(context)[: limits.MOST_PAIRED_LETTERS]
    for (D, first), (S, second) in combinations_with_replacement(found, 2):
        if D == S != S.T:
            _law(context, "diagonal_is_symmetric", first, D=D)
        elif D != S and D.conforms(S) and context.first("commute", D, S):
            context.learn(context.logic.law("diagonals_commute", first, second, D=D, S=S)[1])


def diagonal_traces(context: Context, goal: Poly, level: int) -> None:
    """The trace of a diagonal matrix is the sum of all its entries."""
    sizes = {v.rows for v, _ in context.atoms("ones")}
    stated = [word for step, _ in context.stated for word in traced_words(step.poly)]
    words = [*stated, *(word for word, traced in words_in_play(context, goal) if traced)]
    for D in map(context.algebra.word, dict.fromkeys(words)):
        if D.rows in sizes and context.first("diagonal trace", D) and (step := diagonal(context, D)):
            context.learn(step)
            _law(context, "diag_of_ones", n=D.rows)
            _law(context, "diag_trace", u=ones(D), S=D)


def _head(context: Context, A: Poly) -> tuple[Poly, Step, Poly] | None:
    """A word as a diagonal letter, that it is diagonal, and the rest."""
    [(_, word)] = A.terms
    D = context.algebra.word(word[:1])
    step = diagonal(context, D) if word else None
    return (D, step, context.algebra.word(word[1:], D.cols)) if step else None


def column_laws(context: Context, word: str, level: int) -> None:
    """A Hadamard product or a diagonal matrix times a column."""
    algebra, atoms = context.algebra, context.algebra.atoms
    for i, letter in enumerate(word[:-1]):
        rest = algebra.word(algebra.pieces(word[i + 1 :])[0])
        if rest.cols is ONE and atoms[letter].cols is not ONE:
            if atoms[letter].kind == "hadamard" and (level or rest == ones(rest)):
                A, B = atoms[letter].args
                _law(context, "hadamard_row_sums", A=A if rest == ones(rest) else A * diagvec(rest), B=B)
            elif level and atoms[letter].kind != "diagvec" and diagonal(context, algebra.word(letter)):
                context.meet(diagvec(rest))


def _declared(context: Context) -> list[tuple[Poly, Step]]:
    """The variables that are diagonal."""
    if "diagonal" not in context.topics:
        return []
    return [
        (D, step) for D, _ in context.atoms(*UNKNOWNS) if not D.is_scalar and (step := diagonal(context, D))
    ]


def _indicators(context: Context) -> None:
    """Where each row of Z holds one 1 and zeros, Z' D Z is diagonal and Z takes diag(v) to diag(Z v)."""
    for _, (Z, other) in context.atoms("hadamard"):
        if other != Z or not sole_letter(Z) or not context.equal(hadamard(Z, Z) - Z):
            continue
        weights = [context.algebra.identity(Z.rows), *(D for D, _ in _declared(context))]
        values = [{"u": D * ones(Z)} for D in weights if D.cols is Z.rows]
        values += [{"v": v} for v in context.written if v.cols is ONE and v.rows is Z.cols and sole_letter(v)]
        for value in values:
            if context.first("indicators", Z, *value.values()):
                context.learn(*context.use("indicator_columns_are_disjoint", Z=Z, **value))


def letter_laws(context: Context) -> None:
    """The laws that no trigger can state: they need a diagonal factor, or bring in ones or I."""
    for J, _ in context.atoms("injection"):
        if any(v.rows is J.rows for v, _ in context.atoms("ones")) and (places := halves(J)):
            _law(context, "ones_of_blocks", m=places[0].cols, n=places[1].cols)
    if not context.topics & {"hadamard", "diagvec"}:
        return
    context.learn(*(step for D, step in _declared(context) if context.first("diagonal", D)))
    _indicators(context)
    diagonals_commute(context)
    for _, pair in context.atoms("hadamard"):
        for A, B in (pair, pair[::-1]):
            if A.is_square and A == context.algebra.identity(A.rows):
                _law(context, "hadamard_trace", A=A, B=B, C=A)
            if head := _head(context, A):
                _law(context, "diagonal_leaves_hadamard", head[1], D=head[0], A=head[2], B=B)
    for _, (u,) in context.atoms("diagvec"):
        _law(context, "diag_times_vector", u=u, w=ones(u))
        if head := _head(context, u):
            _law(context, "diagonal_leaves_diag", head[1], D=head[0], u=head[2])


def schur_products(context: Context, goal: Poly, level: int) -> None:
    """The entrywise products of semidefinite facts, where they are of matrices in play."""
    present = {x for letter, _ in context.atoms("hadamard") for x in letters_of(context.normal(letter))}
    args = [arg for _, pair in context.atoms("hadamard") for arg in pair if arg.is_square]
    sides = [fact.poly for fact in context.facts if not present.intersection(letters_of(fact.poly))]
    del sides[limits.MOST_PAIRED :]
    sides += [A for A in dict.fromkeys(args) if A not in sides and context.semidefinite(A)][
        : limits.MOST_WEIGHTS
    ]
    for A, B in combinations_with_replacement(sides, 2):
        if A.conforms(B) and not A.is_scalar and context.first("schur", A, B):
            if present.intersection(letters_of(context.normal(hadamard(A, B)))):
                context.learn(*context.use("schur_product_theorem", A=A, B=B))
                definite = context.at_hand(INVERTIBLE, A) and context.at_hand(INVERTIBLE, B)
                if definite and present.issuperset(letters_of(context.normal(hadamard(pinv(A), pinv(B))))):
                    context.learn(*context.use("schur_product_of_inverses", A=A, B=B))
                if definite:
                    context.learn(*context.use("schur_product_is_definite", A=A, B=B))


def _as_products(context: Context, goal: Poly) -> Iterator[Sequence[Poly]]:
    """Guesses at A and B with hadamard(A, B) equal to the goal."""
    algebra, I = context.algebra, context.algebra.identity(goal.rows)
    yield from context.written.parts(goal, "hadamard")
    for whole in dict.fromkeys((goal, context.normal(goal))):
        terms = [(c, word, algebra.atoms.get(sole_letter(word))) for c, word in whole.split()]
        pairs = [(c, word, atom.args if atom and atom.kind == "hadamard" else ()) for c, word, atom in terms]
        for B in dict.fromkeys([I, *(arg for _, _, args in pairs for arg in args)]):
            parts = (c * (_other(args, B) if B in args else word) for c, word, args in pairs)
            if (A := algebra.sum(goal.rows, goal.cols, parts)) != whole:
                yield A, B
    centring = algebra.count(goal.rows) * I - ones(I) * ones(I).T
    yield from ((A, centring) for A in context.written if A.conforms(goal) and sole_letter(A))
    # The diagonal of a gap between two matrices may be written without one of them.
    inside = [A for pair in context.written.all_parts("hadamard") if I in pair for A in pair if A != I]
    for A, other in product(
        inside, [M for M in context.written if M.conforms(goal) and len(M.terms) <= limits.SHORT]
    ):
        yield from ((other - A, I), (A - other, I))


def by_schur_product(context: Context, goal: Poly, level: int) -> Step | None:
    """The goal as hadamard(A, B), for semidefinite A and B."""
    if goal.is_scalar:
        return None
    for A, B in _as_products(context, goal):
        if context.oracle.allows_zero(hadamard(A, B) - goal) and context.oracle.allows_semidefinite(A):
            if found := context.use("schur_product_theorem", level, A=A, B=B):
                context.meet(found[0].poly)
                context.extend(found[0].poly - goal, 0)
                return context.restated(found[0], goal, level)
    return None
