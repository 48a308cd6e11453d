"""The calculus of one matrix or a definite pair: a goal is a sum with one term for each eigenvalue."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, permutations

from proofs_checks.algebra.factoring import coefficients
from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import (
    UNKNOWNS,
    all_letters,
    letters_of,
    rotations,
    scalar,
    sole_letter,
    traced_words,
)
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import hadamard, pinv
from proofs_checks.kernel.indices import letters, replaced, unused
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.methods import frames
from proofs_checks.prover.methods.bounds import definite_sum
from proofs_checks.prover.methods.frames import Basis, Frame
from proofs_checks.prover.methods.interlacing import by_interlacing
from proofs_checks.prover.methods.outer_products import content
from proofs_checks.prover.methods.planning import Planner
from proofs_checks.prover.methods.rank_one import ellipsoids
from proofs_checks.prover.methods.rational_signs import by_rational_sign, scalar_letters
from proofs_checks.prover.methods.substituting import with_normal_traces
from proofs_checks.prover.tactics.eigenvalues import as_eigenvalue, eigenvalues_in
from theory.language import ONE

Spread = tuple[Poly, Step | None]  # a term at one eigenvalue, and that its sum less the whole is zero


def _arguments(poly: Poly, among: Iterable[str], *kinds: str) -> list[Poly]:
    atoms = [poly.algebra.atoms[letter] for letter in sorted(among)]
    return [atom.args[0] for atom in atoms if atom.kind in kinds and not atom.args[0].is_scalar]


def _is_function_of(M: Poly, words: tuple[str, ...]) -> bool:
    """Whether its words are made of these, and of the inverses of such matrices."""
    atoms = M.algebra.atoms
    for _, word in M.terms:
        for letter in re.sub("|".join(map(re.escape, words)), "", word):
            if atoms[letter].kind != "pinv" or not _is_function_of(atoms[letter].args[0], words):
                return False
    return True


def _bases(planner: Planner, goal: Poly) -> Iterator[tuple[Poly, ...]]:
    """The matrices, and then the pairs, of which the inverted sums in the goal are functions."""
    algebra, deep = planner.algebra, all_letters([goal])
    inverted = _arguments(goal, deep, "pinv")
    sums = [M for M in _arguments(goal, letters_of(goal), "pinv") if len(M.terms) > 1]
    held = letters(goal, *(step.poly for step in planner.theorems))
    spectral = _arguments(goal, letters(goal), "eig") or _arguments(goal, held, "eig")
    spectral += [A for A in _arguments(goal, deep, "lmax") if len(A.terms) > 1]
    words = [word for M in (*inverted, *_arguments(goal, deep, "lmax"), goal) for _, word in M.terms]
    words += [x for x in letters_of(goal) if algebra.atoms[x].kind in UNKNOWNS]
    if spectral:
        words += [turn for word in traced_words(goal) for turn in rotations(word)]
    words = [x for x in dict.fromkeys(words) if x and x == algebra.mirror(x) and len(algebra.pieces(x)) == 1]
    words = [x for x in words if algebra.atoms[x[0]].rows is not ONE]
    yield from ((S,) for S in spectral)
    for word in words:
        if all(_is_function_of(M, (word,)) for M in sums) and list(coefficients(goal)) != [word]:
            yield (algebra.word(word),)
    for M in sums:
        core = content(M.like({(s, word): c for (s, word), c in M.terms.items() if word}))[1]
        parts = tuple(coefficients(core))
        if len(parts) > 1 and core != M and all(_is_function_of(other, parts) for other in sums):
            yield (core,)
    for A, B in permutations(words[: limits.MOST_PAIRED], 2):
        together = any({A, B} <= {word for _, word in M.terms} for M in inverted)
        if together and all(_is_function_of(M, (A, B)) for M in sums):
            yield algebra.word(A), algebra.word(B)


class Spreading:
    """Writes monomials as sums over the eigenvalues, by putting the sum of the u v' for an I."""

    def __init__(self, basis: Basis) -> None:
        self.basis, self.logic, self.algebra = basis, basis.logic, basis.algebra
        self._letters: dict[str, tuple[int, Spread] | None] = {}

    def _cuts(self, word: str, shape: Poly) -> Iterator[Spread]:
        algebra, logic, basis = self.algebra, self.logic, self.basis
        for k in range(len(word), -1, -1):
            left = algebra.word(word[:k], shape.rows)
            if left.cols is basis.e.rows:
                right = algebra.word(word[k:], left.cols)
                if "eig" in {algebra.atoms[x].kind for x in word + algebra.mirror(word)}:
                    yield left * basis.e * (basis.e.T * right), None
                    continue
                for x, y in basis.sides:
                    complete = basis.complete if y == basis.u else logic.transposed(basis.complete)
                    step = logic.times(left, complete, right)
                    yield left * y * (x.T * right), step

    def _heft(self, spread: Spread) -> int:
        return self.basis.heft(self.basis.rules.normal(spread[0]))

    def of_word(self, word: str, shape: Poly) -> Spread | None:
        return min(self._cuts(word, shape), key=self._heft, default=None)

    def _of_letter(self, letter: str) -> tuple[int, Spread] | None:
        """With how much simpler that makes it."""
        algebra, e = self.algebra, self.basis.e
        kind, args, _, _ = algebra.atoms[letter]
        if kind == "summation" and args[0].conforms(e):
            return limits.LONG, (replaced(args[1], {sole_letter(args[0]): e}), None)
        if algebra.word(letter) == algebra.count(e.rows):
            return 0, (self.logic.one, None)
        if kind != "tr" or as_eigenvalue(algebra, args[0]):
            return None
        spreads = [
            (algebra.trace(term), step) for term, step in self._cuts(args[0], algebra.word(args[0][0]))
        ]
        if not spreads:
            return None
        term, step = best = min(spreads, key=self._heft)
        ends = 2 * len(next(iter(self.basis.v.terms))[1])
        return len(args[0]) + ends - self._heft(best), (term, step and self.logic.traced(step))

    def _of_scalars(self, scalars: str) -> Spread | None:
        for letter in set(scalars) - self._letters.keys():
            self._letters[letter] = self._of_letter(letter)
        options = [(found, x) for x in scalars if (found := self._letters[x])]
        if options:
            (_, (term, step)), letter = max(options, key=lambda option: option[0][0])
            others = scalar(self.algebra, scalars.replace(letter, "", 1))
            return others * term, step and self.logic.times(others, step)
        n = self.algebra.count(self.basis.e.rows)
        if not (nonzero := self.basis.planner.show(INVERTIBLE, n, 0)):
            return None
        whole = scalar(self.algebra, scalars)
        return whole * pinv(n), self.logic.times(whole, self.logic.inverse(nonzero)[0])

    def of(self, goal: Poly) -> tuple[Poly, Step] | None:
        """The term, and that the goal less its sum is zero."""
        terms, steps = [], []
        parts = (
            coefficients(goal)
            if not goal.is_scalar
            else {s: self.algebra.number(c) for (s, _), c in goal.terms.items()}
        )
        for part, factor in parts.items():
            if not (spread := self._of_scalars(part) if goal.is_scalar else self.of_word(part, goal)):
                return None
            terms.append(factor * spread[0])
            if spread[1]:
                steps.append((-1, factor, spread[1], None))
        nothing = self.logic.given(ZERO, goal.like({}))
        return self.algebra.sum(goal.rows, goal.cols, terms), self.logic.combine(steps) if steps else nothing


def _at_extremes(planner: Planner, goal: Poly) -> list[Step]:
    """What the hypotheses say at the eigenvector of each lmax."""
    found = [frames.of_largest(planner, A) for A in _arguments(goal, all_letters([goal]), "lmax")]
    return [fact for frame in found if frame for fact in frame.facts(goal)]


def _of_number(frame: Frame, kind: str, number: Poly, goal: Poly) -> Step | None:
    """Decides a number at one eigenvalue. What is no rational function is left to the tactics."""
    planner = frame.planner
    if not planner.oracle.allows(Judgement(kind, number)):
        return None
    if kind == ZERO and (step := by_rational_sign(planner.plain, kind, number, ())):
        return step
    own = list(frame.facts(goal, ellipsoids(planner, frame.v.rows, goal)))
    own += _at_extremes(planner, number)
    facts = [fact for fact in (*planner.facts, *own) if fact.poly != goal]
    if step := by_rational_sign(planner.plain, kind, number, facts):
        return step
    if len(eigenvalues_in(number)) > 1 and (step := by_interlacing(planner, kind, number)):
        return step
    equations, kinds = (
        list(frame.equations()),
        {planner.algebra.atoms[x].kind for x in scalar_letters(number)},
    )
    if (
        frame.heft(number)
        or not eigenvalues_in(number)
        or not (equations or kinds & {"sqrt", "log", "exp", "power"})
    ):
        return None
    own = [fact for fact in own if not frame.heft(fact.poly)]
    strict = filter(None, (planner.plain.at_hand(INVERTIBLE, fact.poly) for fact in own))
    return planner.by_tactics(kind, number, 1, [*equations, *own, *strict])


def _of_term(frame: Frame, kind: str, term: Poly, goal: Poly) -> Step | None:
    logic, algebra = frame.logic, frame.algebra
    rest, change = frame.rules.to_normal(term)
    parts = coefficients(rest)
    if not parts:
        return change if kind == ZERO else logic.add([change]) if kind == SEMIDEFINITE else None
    if kind == ZERO:
        zeros = []
        for word, number in parts.items():
            if not (zero := _of_number(frame, ZERO, number, goal)):
                return None
            zeros.append((1, None, zero, algebra.word(word, rest.rows)))
        return logic.changed(logic.combine(zeros), change)
    [word, *others] = parts
    if others or word != algebra.mirror(word) or not (step := _of_number(frame, kind, parts[word], goal)):
        return None
    return logic.changed(
        logic.apply("sandwich", step, algebra.word(word[len(word) // 2 :])) if word else step, change
    )


def _invertible_matrix(basis: Basis, F: Poly) -> Step | None:
    """If F x = s y with s never zero, what F' sends to zero is orthogonal to every y."""
    if not (found := basis.multiple(F)) or not (nonzero := _of_number(basis, INVERTIBLE, found[1], F)):
        return None
    logic, (x, _, y, action) = basis.logic, found
    z, annihilated, conclude = logic.null_space(F.T)
    product = logic.combine([(1, None, logic.transposed(annihilated), x), (-1, z.T, action, None)])
    total = logic.apply("summed", logic.times(None, logic.cancel(nonzero, product, z.T * y), x.T), basis.e)
    complete = basis.complete if y == basis.u else logic.transposed(basis.complete)
    zero = logic.transposed(logic.combine([(1, None, total, None), (-1, z.T, complete, None)]))
    return logic.invertible_transpose(conclude(zero))


def _above_a_term(planner: Planner, sign: Step, e: Poly, unit: Poly) -> Step:
    """A sum of nonnegative terms is at least its term at this place."""
    logic = planner.logic
    lengths = [logic.law("index_is_a_unit", i=column)[0] for column in (e, unit)]
    share = logic.law("overlap_of_units", *lengths, u=e, v=unit)[-1]
    others = logic.apply("summed", logic.apply("scale", share, sign), e)
    return logic.changed(others, logic.apply("single_term", e, unit, sign.poly))


def _positive_sum(basis: Basis, sign: Step, nonzero: Step) -> Step:
    logic, e = basis.logic, basis.e
    first = logic.corner(e.T)
    term, strict = (logic.specialised(step, [e], [first]) for step in (sign, nonzero))
    return definite_sum(logic, term, strict, _above_a_term(basis.planner, sign, e, first))


def _above_their_terms(frame: Basis, goal: Poly) -> Iterator[Step]:
    """Each trace or sum in the goal whose terms are nonnegative is at least its term at the frame."""
    planner, algebra = frame.planner, frame.algebra
    wholes = [x for x in letters_of(goal) if algebra.atoms[x].kind in ("summation", "tr")]
    wholes = [x for x in wholes if algebra.atoms[x].rows is ONE and x not in eigenvalues_in(goal)]
    e = unused(frame.e.rows, goal, frame.e, *planner.plain.supposed)
    if not wholes or not (basis := frames.of_one(planner, frame.bases[0], e)):
        return
    for whole in map(algebra.word, wholes):
        basis.meet(whole)
        frame.meet(whole)
        if (spread := Spreading(basis).of(whole)) and (
            sign := _of_term(basis, SEMIDEFINITE, spread[0], whole)
        ):
            yield frame.rules.reduced(
                frame.logic.changed(_above_a_term(planner, sign, e, frame.e), spread[1])
            )


def _in_basis(basis: Basis, kind: str, goal: Poly) -> Step | None:
    logic = basis.logic
    basis.meet(goal)
    if kind == INVERTIBLE and not goal.is_scalar:
        return _invertible_matrix(basis, goal)
    rest, change = basis.rules.to_normal(goal)
    if not (spread := Spreading(basis).of(rest)) or not (step := _of_term(basis, kind, spread[0], goal)):
        return None
    if kind != INVERTIBLE:
        total = logic.apply("summed", step, basis.e)
    elif sign := _of_term(basis, SEMIDEFINITE, spread[0], goal):
        total = _positive_sum(basis, sign, step)
    else:
        return None
    total = logic.changed(logic.changed(total, spread[1]), change)
    return total if total.poly == goal else None


def _in_some_basis(planner: Planner, kind: str, goal: Poly) -> Step | None:
    held = [goal, *planner.plain.supposed]
    squares = [
        A for A in map(planner.algebra.word, sorted(all_letters([goal]))) if A.is_square and not A.is_scalar
    ]
    diagonal = [
        D for D in squares if planner.plain.at_hand(ZERO, hadamard(D, planner.algebra.identity(D.rows)) - D)
    ]
    if len(diagonal) > 1 and all(D.conforms(diagonal[0]) for D in diagonal):
        shared = frames.of_diagonals(planner, diagonal, unused(diagonal[0].rows, *held))
        if step := _in_basis(shared, kind, goal):
            return step
    for matrices in islice(dict.fromkeys(_bases(planner, goal)), limits.MOST_BASES):
        e = unused(matrices[0].rows, *held)
        *definite, B = matrices
        basis = frames.of_pair(planner, definite[0], B, e) if definite else frames.of_one(planner, B, e)
        if basis and (step := _in_basis(basis, kind, goal)):
            return step
    return None


def by_each_eigenvalue(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """As the goal is written, and else as the stated equations simplify it."""
    if step := _in_some_basis(planner, kind, goal):
        return step
    rest, change = planner.plain.system.to_normal(goal)
    step = _in_some_basis(planner, kind, rest) if rest != goal else None
    return step and planner.logic.changed(step, change)


def _at_any_eigenvalue(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """A goal on scalars alone, from an order between two functions of one matrix."""
    if traced_words(goal):
        return None
    for fact in planner.facts:
        if not fact.poly.is_scalar and _arguments(goal, letters_of(fact.poly), "pinv"):
            bases = next(_bases(planner, fact.poly), ())
            if len(bases) == 1 and (frame := frames.of_largest(planner, bases[0])):
                return by_rational_sign(planner.plain, kind, goal, [*planner.facts, *frame.facts(goal)])
    return None


def by_written_eigenvalues(planner: Planner, kind: str, goal: Poly) -> Step | None:
    """A scalar goal, from what the hypotheses say at the eigenvector of each eigenvalue that it holds."""
    if not goal.is_scalar:
        return None
    found = list(filter(None, (frames.of_one(planner, *value) for value in eigenvalues_in(goal).values())))
    if len(found) == 1 and (step := _of_number(found[0], kind, goal, goal)):
        return step
    if kind == ZERO:
        return None
    if not found and not _arguments(goal, all_letters([goal]), "lmax"):
        return None if planner.is_nested else _at_any_eigenvalue(planner, kind, goal)
    rest, change = with_normal_traces(planner, [goal]).to_normal(goal)
    facts = [fact for frame in found for fact in (*frame.facts(rest), *_above_their_terms(frame, rest))]
    step = by_rational_sign(planner.plain, kind, rest, [*planner.facts, *facts, *_at_extremes(planner, rest)])
    return step and planner.logic.changed(step, change)
