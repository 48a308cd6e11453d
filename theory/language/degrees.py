"""Degrees of typed terms: which moments the declarations determine, and how large a product may be."""

from collections.abc import Iterable
from math import inf

from theory.language import limits
from theory.language.operators import MOMENTS, OPERATORS, Degree
from theory.language.printing import brief
from theory.language.scope import Scope
from theory.language.source import Problem
from theory.language.terms import Term, subterms


def _random_degree(term: Term, degree: dict[Term, float]) -> float:
    """The degree as a polynomial in the random vectors; infinite where the term is no polynomial."""
    parts = [degree[arg] for arg in term.args]
    if term.op in MOMENTS or not any(parts):
        return 0
    kind = OPERATORS[term.op].degree
    if kind is Degree.PRODUCT:
        return sum(parts)
    if kind is Degree.LINEAR or (term.op == "div" and not parts[1]):
        return max(parts)
    if term.op == "power":
        base = term.args[0]
        while base.op == "ref":
            base = base.args[0]
        inner = degree[base.args[0]] if base.op == "norm" and term.value % 2 == 0 else parts[0]
        return inner * max(int(term.value), 1)
    return inf


def random_degrees(parts: Iterable[Term], scope: Scope) -> dict[Term, float]:
    """That degree of each of some terms, which come after their own parts."""
    degree: dict[Term, float] = {}
    for term in parts:
        degree[term] = int(term.value in scope.random) if term.op == "var" else _random_degree(term, degree)
    return degree


def _factors(term: Term, count: dict[Term, int]) -> int:
    """A bound on the factors in one product of the expansion; a long number counts as several."""
    parts = [count[arg] for arg in term.args]
    if term.op == "number":
        return 1 + int(term.value.numerator.bit_length() + term.value.denominator.bit_length()) // 32
    if OPERATORS[term.op].degree is Degree.PRODUCT or term.op == "div":
        return sum(parts)
    if term.op == "power":
        return parts[0] * max(int(term.value), 1)
    if term.op == "sizepower":
        return parts[0] * sum(abs(c) * int(4 ** len(names)) for names, c in term.value.terms)
    return max(parts, default=1) * (2 if term.op == "det" or term.op in MOMENTS else 1)


def random_names(term: Term, scope: Scope) -> set[str]:
    """The random vectors that a term holds outside any moment."""
    free: dict[Term, set[str]] = {}
    for part in subterms([term]):
        free[part] = set() if part.op in MOMENTS else set().union(*(free[arg] for arg in part.args))
        if part.op == "var" and part.value in scope.random:
            free[part] = {part.value}
    return free[term]


def _check_moment(term: Term, parts: list[float], scope: Scope) -> None:
    total = parts[0] + parts[-1] if term.op in ("Cov", "Var") else max(parts)
    total *= 2 if term.op in ("MSEM", "MSE") else 1
    if total == inf:
        raise Problem(
            "moment", f"{brief(term)} is not the moment of a polynomial in the random vectors", term.span
        )
    if total <= 2:
        return
    used = set().union(*(random_names(arg, scope) for arg in term.args))
    plain = [variable.name for variable in scope.variables if variable.name in used and not variable.normal]
    if total > 4 or plain:
        advice = f"declare `{plain[0]}` normal" if total <= 4 else ""
        message = f"{brief(term)} has degree {total:.0f}; moments go to degree 2, or 4 for normal vectors"
        raise Problem("moment", message, term.span, advice)


def check_degrees(terms: Iterable[Term], scope: Scope) -> None:
    """Refuses a moment that the declarations do not determine, and a product past the stated limit."""
    parts = subterms(terms)
    count: dict[Term, int] = {}
    for term in parts:
        count[term] = _factors(term, count)
        if count[term] > limits.DEGREE:
            message = f"with its powers and defines written out, this has more than {limits.DEGREE} factors"
            raise Problem("limit", message, term.span)
    if MOMENTS.isdisjoint(term.op for term in parts):
        return
    degree = random_degrees(parts, scope)
    for term in parts:
        if term.op in MOMENTS:
            _check_moment(term, [degree[arg] for arg in term.args], scope)
