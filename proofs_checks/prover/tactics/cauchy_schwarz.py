"""Cauchy-Schwarz and A <= tr(A) I, which a sum of squares reaches only by dividing by what may be zero."""

from collections.abc import Iterator
from itertools import combinations, permutations

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import rotations, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import pinv
from proofs_checks.kernel.translation import INVERTIBLE, SEMIDEFINITE, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.loewner_order import by_squares, trace_sign
from theory.language import ONE


def _scalars(poly: Poly) -> set[str]:
    return {x for s, _ in poly.terms for x in s if poly.algebra.atoms[x].kind in ("tr", "size")}


def _halves(context: Context, traces: set[str], polys: list[Poly]) -> list[Poly]:
    """Matrices Z for which some tr(Z' F Z) may be in play."""
    algebra = context.algebra
    found = [Z for Z in context.written if not Z.is_scalar and len(Z.terms) <= limits.MEDIUM]
    for letter in sorted(traces):
        if algebra.atoms[letter].kind == "tr":
            word = algebra.atoms[letter].args[0]
            thin = algebra.atoms[word[0]].rows is ONE
            for way in (word, algebra.mirror(word)):
                for turn in [way] if thin else rotations(way):
                    size = algebra.atoms[turn[0]].rows
                    ends = range(1, len(turn)) if thin else sorted({0, (len(turn) + 1) // 2, len(turn)})
                    found += [algebra.word(turn[i:], size) for i in ends]
    for _, word in (monomial for poly in polys for monomial in poly.terms):
        if len(pieces := algebra.pieces(word)) > 1:
            found.append(algebra.word(pieces[0]))
    return list(dict.fromkeys(filter(None, map(context.normal, dict.fromkeys(found)))))[: limits.MOST_IN_PLAY]


def _facts(context: Context, goal: Poly) -> Iterator[Step]:
    algebra, logic = context.algebra, context.logic
    polys = [context.normal(goal), *(context.normal(fact.poly) for fact in context.facts)]
    sums = [context.normal(s) for _, (s,) in context.atoms("sqrt", "pinv") if s.is_scalar]
    traces = set().union(*map(_scalars, (*polys, *sums)))
    if not any(algebra.atoms[x].kind == "tr" for x in traces) and not context.topics & {
        "ones",
        "eigenvector",
    }:
        return
    middles = [fact for fact in context.facts if not fact.poly.is_scalar]
    forms: dict[tuple[Step | None, Poly], list[Poly]] = {}
    for Z in _halves(context, traces, polys):
        for F in (None, *(fact for fact in middles if fact.poly.cols is Z.rows)):
            form = Z.T * (F.poly * Z if F else Z)
            if (q := context.normal(algebra.trace(form))) and _scalars(q) <= traces:
                forms.setdefault((F, algebra.zero(Z.rows, Z.cols)), []).append(Z)
                middle = F or logic.identity(Z.rows)
                if Z.cols is ONE:
                    for step in context.use("cauchy_schwarz", F=middle.poly, v=Z):
                        yield step
                        if F and context.at_hand(INVERTIBLE, F.poly) and sole_letter(pinv(F.poly)):
                            context.meet(pinv(F.poly))
                            yield logic.apply("sandwich", step, pinv(F.poly))
                elif Z.rows is not ONE:
                    context.known.setdefault(
                        Judgement(SEMIDEFINITE, form), logic.apply("sandwich", middle, Z)
                    )
                    yield from context.use("below_its_trace", A=form)
    letters = [fact.poly for fact in middles if sole_letter(fact.poly) and not goal.is_scalar]
    for A, G in permutations(letters[: limits.MOST_WEIGHTS], 2):
        if A.conforms(G) and context.at_hand(INVERTIBLE, G) and sole_letter(algebra.trace(A * G)) in traces:
            yield from context.use("below_its_relative_trace", A=A, G=G)
    for (F, _), alike in forms.items():
        for U, V in combinations(alike[: limits.MOST_PAIRED], 2):
            weight = F.poly if F else algebra.identity(U.rows)
            if goal.is_scalar and _scalars(context.normal(algebra.trace(U.T * weight * V))) <= traces:
                yield from context.use("cauchy_schwarz_for_traces", F=weight, U=U, V=V)


def by_cauchy_schwarz(context: Context, goal: Poly, level: int) -> Step | None:
    facts: dict[Poly, Step] = {}
    for fact in _facts(context, goal):
        if (fact := context.system.reduced(fact)).poly:
            facts.setdefault(fact.poly, fact)
    if not facts:
        return None
    for poly in facts:
        context.learn(*(trace_sign(context, x) for x in sorted(_scalars(poly))))
    chosen = sorted(facts.values(), key=lambda fact: len(fact.poly.terms))[: limits.MOST_INEQUALITIES[level]]
    return by_squares(context, goal, level, tuple(chosen))
