"""Completing a square whose side has to be guessed: by a pivot among blocks, or as Gauss and Markov do."""

from collections.abc import Iterator
from itertools import permutations

from proofs_checks.algebra.factoring import by_word, coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import UNKNOWNS, all_letters, halves, letters_of, sole_atom
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import name, pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.methods.bounds import over
from proofs_checks.prover.methods.cancelling import inverse_of
from proofs_checks.prover.methods.outer_products import content, quotient
from proofs_checks.prover.methods.planning import Planner


def _around(goal: Poly, cross: str) -> dict[tuple[str, str], Poly]:
    """The coefficient of each word that holds these letters once, by what stands before and after them."""
    found = {word: word.partition(cross) for word in coefficients(goal) if word.count(cross) == 1}
    return {(before, after): coefficients(goal)[word] for word, (before, _, after) in found.items()}


def _pivots(planner: Planner, F: Poly, goal: Poly) -> Iterator[tuple[Poly, Poly]]:
    """a and Z, for which a times the goal and Z' F Z have the same cross term of F.

    They have the same first block too, or else the two blocks get equal weights.
    """
    algebra, (J, K) = planner.algebra, halves(F)
    for cross in filter(None, coefficients(J.T * F * K)):
        if not (terms := _around(goal, cross)):
            continue
        before, after = max(terms, key=lambda ends: len("".join(ends)))
        lefts = (c * algebra.word(x, goal.rows) for (x, y), c in terms.items() if y == after)
        rights = (c * algebra.word(y, goal.rows) for (x, y), c in terms.items() if x == before)
        L, R = (
            content(algebra.sum(goal.rows, J.cols, lefts))[1],
            content(algebra.sum(K.cols, goal.rows, rights))[1],
        )
        corner = coefficients(planner.normal(L * J.T * F * J * L.T)[0])
        lead = max(corner, key=len, default="")
        if not (c := quotient(terms[before, after], coefficients(L)[before] * coefficients(R)[after])):
            continue
        own = coefficients(goal).get(lead) if lead in corner else None
        for a in filter(None, (own and quotient(own, corner[lead]), c, -c)):
            if planner.oracle.allows_semidefinite(a):
                yield a, a * J * L.T + c * K * R


def by_block_pivot(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """The off-diagonal block of a semidefinite matrix, such as an unknown cross-covariance, is eliminated."""
    logic = planner.logic
    if kind != SEMIDEFINITE or goal.is_scalar:
        return None
    for fact in planner.facts:
        if not halves(fact.poly):
            continue
        rest, change = planner.normal(goal)
        for a, Z in _pivots(planner, fact.poly, rest):
            square = logic.apply("sandwich", fact, Z)
            gap = a * rest - square.poly
            if not (left := planner.show_zero_or_semidefinite(gap)):
                continue
            if (sign := planner.show(SEMIDEFINITE, a)) and (nonzero := planner.show(INVERTIBLE, a)):
                return logic.changed(over(logic, logic.add([square, left]), sign, nonzero, rest), change)
    return None


def by_complement(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Four blocks are semidefinite if one corner is definite and its Schur complement is semidefinite."""
    if kind != SEMIDEFINITE or not (places := halves(goal)):
        return None
    for title, (J, K) in (("blocks_by_complement", places), ("blocks_by_lower_complement", places[::-1])):
        A, B, D = J.T * goal * J, J.T * goal * K, K.T * goal * K
        Q = planner.oracle.allows(Judgement(INVERTIBLE, D)) and inverse_of(planner, D)
        if Q and (step := planner.restated(planner.use(title, A=A, B=B, D=D, Q=Q), goal)):
            return step
    return None


def by_best_weight(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """Z'F Z - N^-1 is (Z - Y N^-1)' F (Z - Y N^-1), for an end Y of N with Y'F Y = N and Z'F Y = I."""
    algebra, parts = planner.algebra, coefficients(goal)
    if kind != SEMIDEFINITE or len(parts) != 2:
        return None
    inverse, word = sorted(parts, key=len)
    if not (atom := sole_atom(algebra.word(inverse), "pinv")) or word != algebra.mirror(word):
        return None
    ends = [end[k:] for end in coefficients(atom.args[0]) for k in range(len(end))]
    for k in range(1, (len(word) + 1) // 2):
        F, Z = algebra.word(word[k:-k]), algebra.word(word[-k:])
        for Y in (algebra.word(end) * algebra.word(inverse) for end in ends):
            square = parts[word] * (Z - Y).T * F * (Z - Y) if Y.conforms(Z) else None
            if square and planner.oracle.allows_zero(goal - square):
                sign = planner.show(SEMIDEFINITE, parts[word] * F)
                if step := planner.restated(sign and planner.logic.apply("sandwich", sign, Z - Y), goal):
                    return step
    return None


def by_best_gain(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """For a free K: K W K' + K B + B'K' + C is (K + B'W^-1) W (K + B'W^-1)' + C - B'W^-1 B."""
    algebra, logic = planner.algebra, planner.logic
    bound = all_letters(step.poly for step in planner.theorems)
    free = [x for x in letters_of(goal) if algebra.atoms[x].kind in UNKNOWNS and x not in bound]
    if kind != SEMIDEFINITE:
        return None
    for x in (y for letter in free for y in (letter, algebra.mirror(letter))):
        K, end = algebra.word(x), algebra.mirror(x)
        starting = {(s, word[1:]): c for (s, word), c in goal.terms.items() if word.startswith(x)}
        W = Poly(
            algebra, K.cols, K.cols, {(s, w[:-1]): c for (s, w), c in starting.items() if w.endswith(end)}
        )
        B = Poly(
            algebra, K.cols, goal.cols, {(s, w): c for (s, w), c in starting.items() if not w.endswith(end)}
        )
        C = goal - K * W * K.T - K * B - B.T * K.T if W and B and x != end else K
        if x in all_letters([W, B, C]):
            continue
        if not (sign := planner.show(kind, W)) or not (nonzero := planner.show(INVERTIBLE, W)):
            continue
        planner.keep(nonzero)
        if rest := planner.show_zero_or_semidefinite(C - B.T * pinv(W) * B):
            square = logic.apply("sandwich", sign, K.T + pinv(W) * B)
            return planner.restated(logic.add([square, rest]), goal)
    return None


def _form_of(goal: Poly, letter: str) -> tuple[Poly, Poly] | None:
    """s and L for which the terms of the goal that hold the letter G are s L G L'."""
    algebra, terms = goal.algebra, _around(goal, letter)
    G, holding = algebra.word(letter), goal.like({m: c for m, c in goal.terms.items() if letter in m[1]})
    end = next((after for before, after in terms if before == algebra.mirror(after)), None)
    if end is None:
        return None
    lefts = (c * algebra.word(before, goal.rows) for (before, after), c in terms.items() if after == end)
    L, word = content(algebra.sum(goal.rows, G.rows, lefts))[1], algebra.mirror(end) + letter + end
    s = quotient(coefficients(goal)[word], coefficients(L * G * L.T)[word])
    return (s, L) if s and s * L * G * L.T == holding else None


def _gains(planner: Planner, L: Poly, W: Poly, rest: Poly) -> Iterator[Poly]:
    """Guesses at L W^-1: what is written, the weights of a harmonic mean, or a term for each block."""
    algebra = planner.algebra
    for K in planner.written:
        if K.is_scalar and L.is_square and not L.is_scalar:
            yield K * algebra.identity(L.rows)
        elif len(K.terms) <= limits.SHORT:
            yield from (K, K.T)
    for x in letters_of(rest):
        if (atom := sole_atom(G := algebra.word(x), "pinv")) and G.conforms(rest):
            yield from (G * part for part in by_word(atom.args[0]))
    places = halves(W)
    if places and all(J.cols is rest.cols for J in places):
        for A, B in permutations(by_word(-rest)[: limits.SHORT], 2):
            yield A * places[0].T + B * places[1].T


def by_tangent_of_inverse(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """For a definite W and any K, L W^-1 L' is above K L' + L K' - K W K'."""
    logic, algebra, oracle = planner.logic, planner.algebra, planner.oracle
    if kind != SEMIDEFINITE or goal.is_scalar:
        return None
    for letter in reversed(letters_of(goal)):
        atom = sole_atom(G := algebra.word(letter), "pinv")
        if not atom or G.is_scalar or len((W := atom.args[0]).terms) < 2 or not G.is_square:
            continue
        if not (form := _form_of(goal, letter)) or not oracle.allows_semidefinite(form[0]):
            continue
        s, L = form
        rest = goal - s * L * G * L.T
        for K in dict.fromkeys(K for K in _gains(planner, L, W, rest) if K.conforms(L)):
            planner.meter.spend(60)
            cross = name(K) * name(L).T
            if letter in all_letters([K]) or not oracle.allows_semidefinite(
                name(rest) + s * (cross + cross.T - name(K) * name(W) * name(K).T)
            ):
                continue
            left = planner.show_zero_or_semidefinite(rest + s * (K * L.T + L * K.T - K * W * K.T))
            tangent = left and planner.use("inverse_above_tangent", W=W, K=K, L=L)
            if left and tangent and (weight := planner.show(kind, s)):
                return logic.add([logic.apply("scale", weight, tangent), left])
    return None
