"""Which moments, conditions and distributions the declarations determine."""

from collections.abc import Iterable, Sequence
from math import inf

from theory.language import ratios
from theory.language.degrees import MOST_DEGREE, MOST_NORMAL_DEGREE, degrees_in
from theory.language.facts import Distribution, Independence
from theory.language.operators import MOMENTS
from theory.language.printing import brief
from theory.language.scope import Scope
from theory.language.source import Problem
from theory.language.terms import Term, subterms


def random_names(term: Term, scope: Scope) -> set[str]:
    """The random vectors that a term holds outside any moment. A conditional one holds its conditions."""
    free: dict[Term, set[str]] = {}
    for part in subterms([term]):
        free[part] = set() if part.op in MOMENTS else set().union(*(free[arg] for arg in part.args))
        if part.op == "var" and part.value in scope.random:
            free[part] = {part.value}
    return free[term]


def sources(terms: Iterable[Term], scope: Scope) -> set[str]:
    """The random vectors that terms hold, and those that their means hold in turn."""
    names = set().union(*(random_names(term, scope) for term in terms))
    for variable in reversed(scope.variables):
        if variable.name in names and variable.mean is not None:
            names |= random_names(variable.mean, scope)
    return names


def degrees(terms: Iterable[Term], scope: Scope) -> dict[Term, float]:
    return degrees_in(terms, scope.random)


def _not_normal(terms: Sequence[Term], scope: Scope) -> str:
    used = sources(terms, scope)
    return next((one.name for one in scope.variables if one.name in used and not one.normal), "")


def _check_normal(terms: Sequence[Term], what: str, scope: Scope) -> None:
    if name := _not_normal(terms, scope):
        message = f"{what} needs normal vectors, and `{name}` is not declared normal"
        raise Problem("moment", message, terms[0].span, f"declare `{name}` normal")


def _check_moment(term: Term, parts: list[float], scope: Scope) -> None:
    total = parts[0] + parts[-1] if term.op in ("Cov", "Var") else max(parts)
    total *= 2 if term.op in ("MSEM", "MSE") else 1
    if total == inf:
        message = f"{brief(term)} is not the moment of a polynomial in the random vectors"
        raise Problem("moment", message, term.span)
    if total > MOST_DEGREE and ((plain := _not_normal(term.args, scope)) or total > MOST_NORMAL_DEGREE):
        advice = f"declare `{plain}` normal" if total <= MOST_NORMAL_DEGREE else ""
        message = f"{brief(term)} has degree {total:.0f}; moments go to degree 2, or 4 for normal vectors"
        raise Problem("moment", message, term.span, advice)


def _check_at_most(terms: Iterable[Term], most: int, what: str, degree: dict[Term, float]) -> None:
    for term in terms:
        if degree[term] > most:
            wanted = f"be a polynomial of degree at most {most} in the random vectors" if most else "be fixed"
            raise Problem("moment", f"{what} must {wanted}, and {brief(term)} is not", term.span)


def check_random(terms: Iterable[Term], scope: Scope) -> None:
    """Refuses a moment, or a condition, that the declarations do not determine."""
    degree = degrees(terms, scope)
    for term in degree:
        if term.op in MOMENTS:
            _check_moment(term, [degree[arg] for arg in term.args], scope)
        elif term.op == "given":
            moment, *conditions = term.args
            _check_at_most(conditions, 1, "a condition", degree)
            _check_normal([*conditions, *moment.args], "conditioning", scope)


def check_distribution(fact: Distribution, scope: Scope) -> None:
    degree, what = degrees(fact.terms, scope), f"`~ {fact.family}`"
    if fact.family in ("t", "F"):
        ratio = ratios.Ratio(fact.subject, scope.random)
        factors = [factor.term for factor in ratio.factors]
        _check_at_most(factors, MOST_DEGREE, f"each factor before {what}", ratio.degree)
    else:
        _check_at_most([fact.subject], 1 if fact.given else MOST_DEGREE, f"the subject of {what}", degree)
    if fact.given and fact.family != "N":
        raise Problem("moment", "only a normal distribution may be conditional", fact.span)
    _check_at_most(fact.given, 1, "a condition", degree)
    _check_at_most(fact.parameters[:1], 1 if fact.given else 0, f"the first parameter of {what}", degree)
    _check_at_most(fact.parameters[1:], 0, f"a parameter of {what}", degree)
    _check_normal(fact.terms, "a distribution", scope)


def check_independence(fact: Independence, scope: Scope) -> None:
    _check_at_most(fact.terms, MOST_DEGREE, "what is `independent`", degrees(fact.terms, scope))
    _check_normal(fact.terms, "independence", scope)
