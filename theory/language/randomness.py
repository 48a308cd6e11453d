"""Which moments, conditions and distributions the declarations determine."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf

from theory.language.facts import Distribution, Independence
from theory.language.operators import MOMENTS, OPERATORS, Degree
from theory.language.printing import brief
from theory.language.scope import Scope
from theory.language.source import Problem
from theory.language.terms import Term, subterms

MOST_DEGREE, MOST_NORMAL_DEGREE = 2, 4  # of a moment
HALF = Fraction(1, 2)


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


def degrees(terms: Iterable[Term], scope: Scope) -> dict[Term, float]:
    """Of each subterm, a bound on its degree in the random vectors; infinite where it is no polynomial."""
    degree: dict[Term, float] = {}
    for term in subterms(terms):
        degree[term] = int(term.value in scope.random) if term.op == "var" else _degree(term, degree)
    return degree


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


def ratio_factors(
    term: Term, degree: dict[Term, float], exponent: Fraction = Fraction(1)
) -> list[tuple[Term, Fraction]]:
    """A scalar as a product of powers of terms that are fixed or of degree at most 2, where it is one.

    This only takes the term apart: sqrt(u v) gives u and v, each to the power 1/2, whatever their signs.
    """
    if degree[term] > MOST_DEGREE and all(arg.shape.is_scalar for arg in term.args):
        powers: dict[str, list[Fraction | int]] = {
            "ref": [1],
            "transpose": [1],
            "scale": [1, 1],
            "div": [1, -1],
            "inverse": [-1],
            "sqrt": [HALF],
        }
        if term.op == "neg":
            minus = Term("neg", (Term("number", value=Fraction(1)),))
            return [(minus, exponent), *ratio_factors(term.args[0], degree, exponent)]
        if term.op in powers or term.op == "power":
            pairs = zip(term.args, powers.get(term.op, [term.value]), strict=True)
            return [factor for arg, power in pairs for factor in ratio_factors(arg, degree, exponent * power)]
    if term.op == "norm" and degree[term]:
        return [(Term("power", (term,), 2, span=term.span), exponent * HALF)]
    return [(term, exponent)]


def check_distribution(fact: Distribution, scope: Scope) -> None:
    degree, what = degrees(fact.terms, scope), f"`~ {fact.family}`"
    if fact.family in ("t", "F"):
        factors = [factor for factor, _ in ratio_factors(fact.subject, degree)]
        _check_at_most(factors, MOST_DEGREE, f"each factor before {what}", degrees(factors, scope))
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
