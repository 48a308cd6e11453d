"""The degree of a term as a polynomial in the random vectors."""

from collections.abc import Container, Iterable
from math import inf

from theory.language.operators import MOMENTS, OPERATORS, Degree
from theory.language.terms import Term, subterms

MOST_DEGREE, MOST_NORMAL_DEGREE = 2, 4  # of a moment


def _degree(term: Term, degree: dict[Term, float]) -> float:
    parts = [degree[arg] for arg in term.args]
    if term.op == "given":
        moment = term.args[0]
        if moment.op == "E":
            return degree[moment.args[0]]
        return max(degree[moment.args[0]] + degree[moment.args[-1]] - 2, 0)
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


def degrees_in(terms: Iterable[Term], random: Container[str]) -> dict[Term, float]:
    """Of each subterm, a bound on its degree in these names; infinite where it is no polynomial."""
    degree: dict[Term, float] = {}
    for term in subterms(terms):
        degree[term] = int(term.value in random) if term.op == "var" else _degree(term, degree)
    return degree
