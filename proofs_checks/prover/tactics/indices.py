"""Indices: what a matrix does to a column of the identity, and what holds at every index."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise, product

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_atom, sole_letter, traced_words
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import hadamard, ones, pinv, place
from proofs_checks.kernel.indices import generic_numbers, is_unit, letters, opened, summation, unused
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, ZERO, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context, Tactic
from proofs_checks.prover.tactics.congruence import words_in_play
from theory.language import ONE, Size

TOPICS = frozenset({"index", "subscript", "summation", "without"})


def units(context: Context) -> list[Poly]:
    """The indices and the fixed places that have been met."""
    return [e for e, _ in context.atoms("index", "injection") if is_unit(e)]


def generic_letters(poly: Poly) -> list[Poly]:
    found = map(poly.algebra.word, sorted(letters(poly)))
    return [e for e in found if sole_atom(e, "index") and generic_numbers(e)]


def fresh(context: Context, size: Size, *polys: Poly) -> Poly:
    """A generic index that these polynomials do not hold, and of which nothing is supposed."""
    e = unused(size, context.logic.one, *polys, *context.supposed)
    context.meet(e)
    return e


def unit_laws(context: Context, e: Poly) -> list[Step]:
    """e'e = 1 and ones'e = 1."""
    return context.logic.law("index_is_a_unit", i=e)


def meet_index(context: Context, letter: str) -> None:
    context.learn(unit_laws(context, context.algebra.word(letter))[0])
    specialisations(context)


def _universals(context: Context) -> Iterator[Step]:
    """The hypotheses, and the goals shown so far, that are about every index."""
    for judgement in context.universals:
        if step := context.known.get(judgement):
            yield step


def specialisations(context: Context) -> None:
    """What is known of every index is known of each one in play."""
    for step in _universals(context):
        generic = generic_letters(step.poly)
        choices = ([u for u in units(context) if u.conforms(e)] for e in generic)
        for chosen in list(product(*choices))[: limits.MOST_SPECIALISATIONS]:
            if list(chosen) != generic and context.first("specialised", step.judgement, chosen):
                context.learn(context.logic.specialised(step, generic, chosen))


def _lifted(context: Context, step: Step) -> Iterator[Step]:
    """An equation that holds at every index, as one between matrices."""
    generic = generic_letters(step.poly)
    if not generic:
        yield step
        return
    e, logic = generic[0], context.logic
    if step.poly.rows is ONE:
        yield from _lifted(context, logic.apply("summed", logic.times(e, step), e))
    elif step.poly.cols is ONE:
        yield from _lifted(context, logic.apply("summed", logic.times(None, step, e.T), e))


def lift_equations(context: Context) -> None:
    """Best done before the equations are rules, by which their own sums would be simplified to nothing."""
    equations = [step for step in _universals(context) if step.kind == ZERO]
    universals, context.universals = context.universals, ()
    try:
        for step in equations:
            if context.first("lifted", step.judgement):
                context.learn(*_lifted(context, step))
    finally:
        context.universals = universals


def multiple_of(context: Context, A: Poly, e: Poly) -> tuple[Poly, Step] | None:
    """s, and A e = s e, if rewriting shows it."""
    rest, step = at_index(context, A * e)
    if any(word != sole_letter(e) for _, word in rest.terms):
        return None
    return Poly(context.algebra, ONE, ONE, {(s, ""): c for (s, _), c in rest.terms.items()}), step


def _of_diagonal_part(context: Context, A: Poly, e: Poly) -> Step:
    """hadamard(A, I) e = (e'A e) e."""
    logic = context.logic
    [column] = logic.law("hadamard_at_index", A=A, B=context.algebra.identity(e.rows), i=e)
    return logic.changed(column, logic.law("diag_at_index", u=A * e, i=e)[0])


def _of_stated_diagonal(context: Context, A: Poly, e: Poly) -> Step | None:
    diagonal = context.at_hand(ZERO, hadamard(A, context.algebra.identity(e.rows)) - A)
    return diagonal and context.logic.combine(
        [(1, None, _of_diagonal_part(context, A, e), None), (-1, None, diagonal, e)]
    )


def _of_sum(context: Context, total: Poly, u: Poly) -> Step | None:
    """A sum of terms A e', times the column u, is A at u."""
    logic, (e, body) = context.logic, opened(total, u)
    [(scalars, word)] = body.terms
    if not word.endswith(sole_letter(e.T)):
        return None
    A = Poly(context.algebra, body.rows, ONE, {(scalars, word[:-1]): body.terms[scalars, word]})
    spread = logic.apply("distribute", e, logic.one, body, u, 0)
    return logic.changed(spread, logic.apply("single_term", e, u, A))


def _of_function(context: Context, kind: str, M: Poly, e: Poly) -> Step | None:
    """Where e is an eigenvector of M and of M', it is one of the inverse and of the root."""
    if not M.is_square or not (right := multiple_of(context, M, e)) or not multiple_of(context, M.T, e):
        return None
    values = {"A": M, "v": e, "s": right[0]}
    if kind == "sqrt":
        return next(iter(context.use("root_at_eigenvector", **values)), None)
    if context.at_hand(INVERTIBLE, M):
        context.learn(*context.use("eigenvalue_is_nonzero", **values))
    return next(iter(context.use("pinv_at_eigenvector", **values)), None)


def _column_law(context: Context, letter: str, e: Poly) -> Step | None:
    """What a letter does to a column of the identity."""
    algebra, logic, A = context.algebra, context.logic, context.algebra.word(letter)
    kind, args, _, _ = algebra.atoms[letter]
    identity = algebra.identity(e.rows)
    if kind == "transpose" and algebra.atoms[args[0]].kind == "ones":
        return unit_laws(context, e)[1]
    if kind == "diagvec":
        return logic.law("diag_at_index", u=args[0], i=e)[0]
    if kind == "hadamard" and identity in args:
        return _of_diagonal_part(context, args[0] if args[1] == identity else args[1], e)
    if kind == "hadamard":
        return logic.law("hadamard_at_index", A=args[0], B=args[1], i=e)[0]
    if kind == "summation":
        return _of_sum(context, A, e)
    if kind in ("pinv", "sqrt"):
        return _of_function(context, kind, args[0], e)
    return _of_stated_diagonal(context, A, e) if A.is_square else None


def _column_laws(context: Context, words: Iterable[str]) -> None:
    """Learns them for each letter that stands next to a column of the identity."""
    algebra = context.algebra
    for word in words:
        for way in (word, algebra.mirror(word)):
            for k, (letter, following) in enumerate(pairwise(way)):
                kind, _, _, cols = algebra.atoms[following]
                ranged = way[k + 1 : k + 3]
                kinds = [algebra.atoms[x].kind for x in letter + ranged]
                if kinds[0] in ("diagvec", "summation") and kinds[1:] == ["injection", "index"]:
                    following, cols = ranged, ONE  # an index of a range is a column of the identity too
                key = "column", letter, following
                if kind in ("index", "injection") and cols is ONE and context.first(*key):
                    step = _column_law(context, letter, algebra.word(following))
                    context.learn(step)
                    if step is None and algebra.atoms[letter].kind in ("pinv", "sqrt"):
                        context.forget(*key)  # more may be known of its argument later


def at_index(context: Context, poly: Poly) -> tuple[Poly, Step]:
    """`to_normal`, once every law of a letter next to an index in it is known."""
    context.meet(poly)
    while True:
        version, (rest, step) = context.version, context.system.to_normal(poly)
        _column_laws(context, [*(word for _, word in rest.terms), *traced_words(rest)])
        if context.version == version:
            return rest, step


def _coincidences(context: Context, level: int) -> None:
    """Two indices are the same column or orthogonal ones, as their places are equal or not."""
    logic, placed = context.logic, [e for _, (e,) in context.atoms("place") if is_unit(e)]
    for e, f in combinations(placed, 2):
        if not e.conforms(f) or context.done("compared", e, f):
            continue
        gap = place(e) - place(f)
        if zero := context.equal(gap):
            context.learn(*logic.law("equal_indices", zero, i=e, j=f))
        elif same := context.equal(e - f):
            context.learn(logic.substituted("place", e, same))
        elif (
            nonzero := context.invertible(gap, min(level, 1))
            if context.untried(level, "apart", e, f)
            else None
        ):
            context.learn(*logic.law("unequal_indices", nonzero, i=e, j=f))
        else:
            continue
        context.first("compared", e, f)


def _diagonal_entries(context: Context) -> None:
    """Those of a semidefinite matrix are nonnegative, and those of a definite one positive."""
    for fact, e in product(list(context.facts), units(context)):
        F = fact.poly
        if F.cols is e.rows and len(F.terms) <= limits.SHORT and not generic_numbers(F):
            definite = context.at_hand(INVERTIBLE, F)
            if context.first("diagonal entry", F, e, bool(definite)):
                steps = [context.logic.apply("sandwich", fact, e)]
                if definite:
                    steps += context.use("definite_form", A=F, v=e)
                at_index(context, steps[0].poly)
                context.learn(*map(context.system.reduced, steps))


def _diagonal_products(context: Context) -> None:
    """What is stated to be diagonal, and is more than one letter, only scales each index too."""
    setting = context.logic.setting
    stated = (fact.terms[0] for fact in setting.hypotheses if fact.kind == "diagonal")
    for A, e in product(map(setting.translator.poly, stated), units(context)):
        if A.cols is e.rows and not sole_letter(A) and context.first("diagonal product", A, e):
            context.learn(_of_stated_diagonal(context, A, e))


def index_laws(context: Context, goal: Poly, level: int) -> None:
    specialisations(context)
    lift_equations(context)
    for (column, _), e in product(context.atoms("ones"), units(context)):
        if column == ones(e):
            _column_laws(context, [sole_letter(column.T) + sole_letter(e)])
    _diagonal_products(context)
    _coincidences(context, level)
    _diagonal_entries(context)
    for _ in range(limits.LAW_ROUNDS[level]):
        version = context.version
        _column_laws(context, [word for word, _ in words_in_play(context, goal)])
        if context.version == version:
            return


def by_columns(context: Context, goal: Poly, level: int) -> Step | None:
    """A matrix is zero if its column at a generic index is."""
    flipped = goal.cols is ONE
    A = goal.T if flipped else goal
    if goal.is_scalar or context.blind or len(generic_numbers(goal)) >= limits.MOST_GENERIC:
        return None
    inner = context.fork()
    e = fresh(inner, A.cols, goal)
    inner.extend(A * e, level)
    rest, step = at_index(inner, A * e)
    if len(rest.terms) > limits.MEDIUM or not (
        zero := inner.prove(ZERO, rest, level if rest.is_scalar or len(rest.terms) <= limits.SHORT else 0)
    ):
        return None
    logic = context.logic
    whole = logic.apply("summed", logic.times(None, logic.changed(step, zero), e.T), e)
    return logic.transposed(whole) if flipped else whole


def by_diagonal(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """A diagonal matrix is semidefinite, or invertible, if its entry at a generic index is."""
        if goal.is_scalar or not any(goal.rows is e.rows for e in units(context)):
            return None
        logic, e = context.logic, fresh(context, goal.rows, goal)
        if not (found := multiple_of(context, goal, e)):
            return None
        s, column = found
        _diagonal_entries(context)
        entry = context.likely(kind, s)
        if not entry and level and context.oracle.allows(Judgement(kind, s)):
            entry = context.attack(kind, s, level, level)
        if not entry:
            return None
        if kind == SEMIDEFINITE:
            term = logic.add([logic.apply("sandwich", entry, e.T), logic.times(None, column, e.T)])
            return logic.apply("summed", term, e)
        reciprocal = logic.inverse(entry)[0]
        G = pinv(s) * e * e.T
        term = logic.combine([(1, pinv(s), column, e.T), (1, e, reciprocal, e.T)])
        Y = summation(e, G)
        spread = logic.apply("distribute", e, goal, G, logic.one, 0)
        return logic.invertible_by(logic.changed(logic.apply("summed", term, e), spread), goal, Y)

    return tactic


def by_coincidence(kind: str) -> Tactic:
    def tactic(context: Context, goal: Poly, level: int) -> Step | None:
        """Cases on whether two indices are the same."""
        if context.depth >= limits.DEEPEST_CASE or context.blind:
            return None
        logic, held = context.logic, letters(goal)
        for e, f in combinations([e for e in units(context) if sole_letter(e) in held], 2):
            if not e.conforms(f) or not context.normal(e - f) or not context.normal(e.T * f):
                continue
            gap, steps = place(e) - place(f), list[Step]()
            for case, law in ((ZERO, "equal_indices"), (INVERTIBLE, "unequal_indices")):
                inner = context.supposing(supposed := logic.apply("suppose", case, gap))
                inner.learn(*logic.law(law, supposed, i=e, j=f))
                if not (step := inner.attack(kind, goal, level)):
                    return None
                steps.append(step)
            return logic.apply("cases", gap, 0, *steps)
        return None

    return tactic


def _projectors(context: Context, size: Size) -> Iterator[Poly]:
    """The written ones and that onto the ones, with their complements."""
    algebra = context.algebra
    identity = algebra.identity(size)
    found = [P for P in context.written if P.conforms(identity) and 0 < len(P.terms) <= limits.SHORT]
    found += [pinv(algebra.count(size)) * v * v.T for v, _ in context.atoms("ones") if v.rows is size]
    for P in dict.fromkeys(map(context.normal, found)):
        if P and P != identity and context.equal(P.T * P - P):
            yield from (P, identity - P)


def by_projected_index(context: Context, goal: Poly, level: int) -> Step | None:
    """Cauchy-Schwarz for P e and P v, where P is a projector: an entry of a residual against all of them."""
    held = letters(goal) if goal.is_scalar else set()
    columns = [v for v, _ in context.atoms("var", "index") if v.cols is ONE and sole_letter(v) in held]
    for e, v in product(units(context), columns):
        if sole_letter(e) in held and v.conforms(e) and v != e:
            for P in _projectors(context, e.rows):
                F = context.algebra.identity(e.rows)
                gap = (e.T * P * e) * (v.T * P * v) - (e.T * P * v) * (e.T * P * v)
                if context.equal(gap - goal):
                    for step in context.use("cauchy_schwarz_for_traces", F=F, U=P * e, V=P * v):
                        return context.restated(step, goal)
    return None
