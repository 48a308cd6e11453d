"""A product over an index is the determinant of a diagonal matrix."""

from math import prod

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import sole_atom, sole_letter
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det, exp, hadamard, log
from proofs_checks.kernel.indices import generic_numbers, summation
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.indices import at_index, fresh, multiple_of, units
from proofs_checks.prover.tactics.spreading import written_sums


def _same_determinant(context: Context, M: Poly, N: Poly, e: Poly) -> Step | None:
    """det(M) = det(N), if they have the same column at a generic index."""
    rest, step = at_index(context, (M - N) * e)
    if rest:
        return None
    logic = context.logic
    return logic.substituted("det", M, logic.apply("summed", logic.times(None, step, e.T), e))


def _factors(context: Context, M: Poly, s: Poly, e: Poly) -> None:
    """The product of a product, and of what is the same at every index."""
    algebra, identity = context.algebra, context.algebra.identity(M.rows)
    if len(s.terms) != 1 or not generic_numbers(s):
        return
    [((scalars, _), c)] = s.terms.items()
    varying = [factor for factor in map(algebra.word, scalars) if generic_numbers(factor)]
    fixed = prod((x for x in map(algebra.word, scalars) if not generic_numbers(x)), start=algebra.number(c))
    if fixed != context.logic.one:
        A, rest = fixed * identity, varying
        context.learn(*context.use("det_of_multiple", s=fixed, n=M.rows))
    elif len(varying) > 1:
        A, rest = summation(e, varying[0] * e * e.T), varying[1:]
    else:
        return
    B = summation(e, prod(rest, start=e * e.T))
    context.learn(_same_determinant(context, M, A * B, e), *context.use("det_of_product", A=A, B=B))


def _hadamard(context: Context, M: Poly, e: Poly) -> None:
    """Hadamard's inequality, for each other matrix whose diagonal this is."""
    for _, (A,) in context.atoms("det"):
        if (
            A.conforms(M)
            and context.oracle.allows_zero(e.T * (A - M) * e)
            and not context.oracle.allows_zero(A - M)
        ):
            diagonal = hadamard(A, context.algebra.identity(A.rows))
            if same := _same_determinant(context, M, diagonal, e):
                context.learn(same, *context.use("hadamard_determinant_inequality", A=A))


def _constant_diagonal(context: Context, M: Poly) -> None:
    """Hadamard's inequality, where the diagonal is constant, as that of a correlation matrix is."""
    e, identity = fresh(context, M.rows, M), context.algebra.identity(M.rows)
    s = at_index(context, e.T * M * e)[0]
    if not generic_numbers(s) and (
        same := _same_determinant(context, s * identity, hadamard(M, identity), e)
    ):
        context.learn(same, *context.use("det_of_multiple", s=s, n=M.rows))
        context.learn(*context.use("hadamard_determinant_inequality", A=M))


def _logarithm(context: Context, M: Poly, s: Poly, e: Poly, level: int) -> None:
    """The logarithm of the product is the sum of the logarithms."""
    v = summation(e, s * e)
    entry = at_index(context, e.T * v)[1]
    context.learn(context.logic.substituted("log", e.T * v, entry))
    found = context.logic.using("log_of_entries", lambda need: _entrywise(context, *need, level), {"v": v})
    if found and (same := _same_determinant(context, M, N := summation(e, e.T * v * e * e.T), e)):
        context.learn(same, *found, context.logic.substituted("log", det(M), same))
        if "exp" in context.topics and not sole_atom(det(N), "exp"):
            context.meet(exp(log(det(M))))


def _entrywise(context: Context, kind: str, entry: Poly, level: int) -> Step | None:
    return context.restated(context.prove(kind, at_index(context, entry)[0], level), entry)


def _sums_of_logarithms(context: Context) -> None:
    """Beside a determinant, such a sum is the logarithm of a product."""
    for e, summand in written_sums(context):
        if atom := sole_atom(summand, "log"):
            context.meet(log(det(summation(e, atom.args[0] * e * e.T))))


def product_laws(context: Context, goal: Poly, level: int) -> None:
    if level and context.topics >= {"det", "log"}:
        _sums_of_logarithms(context)
    for _, (M,) in context.atoms("det"):
        if generic_numbers(M) or not context.untried(level, "product", M):
            continue
        if not context.oracle.allows_zero(hadamard(M, context.algebra.identity(M.rows)) - M):
            if level and context.universals:
                _constant_diagonal(context, M)
            continue
        e = fresh(context, M.rows, M)
        if not (found := multiple_of(context, M, e)):
            continue
        s = found[0]
        with context.meter.attempt(limits.GUESS_WORK[1]):
            _factors(context, M, s, e)
            for u in units(context):
                if u.conforms(e) and sole_letter(u) and not at_index(context, M * u)[0]:
                    context.learn(*context.use("det_with_null_vector", A=M, v=u))
        if level:
            _hadamard(context, M, e)
            if "power" in context.topics and not context.oracle.allows_zero(goal):
                context.learn(*context.use("determinant_trace_inequality", A=M))
            if context.topics & {"log", "exp"}:
                _logarithm(context, M, s, e, level)
