"""What a typed term must meet besides its shapes.

A covariance that moves with a derivative counts by its symmetric part, and a mean or a covariance that moves
may hold no scalar root, norm or power of open sign. A define may differentiate in its parameter, but not at a
name that the function holds in another way too: hessian(E[RSS(c)], c) is refused at c = beta where the mean
of Y holds beta.
"""

from collections.abc import Sequence

from theory.language import limits
from theory.language.binders import bound_name, free_names
from theory.language.existence import steep_parts
from theory.language.operators import BINDERS, DERIVATIVES, MOMENTS, OPERATORS, Degree
from theory.language.printing import brief
from theory.language.randomness import check_random
from theory.language.scope import Scope, Variable
from theory.language.source import Problem
from theory.language.terms import Term, subterms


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
    return max(parts, default=1) * (2 if term.op in ("det", "prod") or term.op in MOMENTS else 1)


def _check_factors(parts: Sequence[Term]) -> None:
    count: dict[Term, int] = {}
    for term in parts:
        count[term] = _factors(term, count)
        if count[term] > limits.DEGREE:
            message = f"with its powers and defines written out, this has more than {limits.DEGREE} factors"
            raise Problem("limit", message, term.span)


def _check_nesting(parts: Sequence[Term], weights: dict[str, int], most: int, what: str) -> None:
    depth: dict[Term, int] = {}
    for term in parts:
        depth[term] = weights.get(term.op, 0) + max((depth[arg] for arg in term.args), default=0)
        if depth[term] > most:
            raise Problem("limit", f"{what} may be nested {most} deep", term.span)


def is_index(term: Term, scope: Scope) -> bool:
    variable = scope.names.get(term.value) if term.op == "var" else None
    return isinstance(variable, Variable) and variable.index_of is not None


def no_number(index: Term) -> Problem:
    advice = "use it in a subscript, or compare it with another index of the same size"
    return Problem("shape", f"{brief(index)} is an index, which is no number", index.span, advice)


def check_bindable(body: Sequence[Term], name: str, scope: Scope) -> None:
    """Refuses what would have no one meaning, were the name bound around it."""
    for part in subterms(body):
        if part.op == "ginv" and name in scope.depends_on(part.args):
            message = f"{brief(part)} is one choice of a generalised inverse, so it cannot vary with `{name}`"
            raise Problem("shape", message, part.span, "write `^+`, or leave the name free")


def _check_binder(term: Term, scope: Scope) -> None:
    name, body = bound_name(term.args[0]), term.args[1]
    check_bindable([body], name, scope)
    if name in scope.names and scope.variable(name).range:
        message = f"`{term.op}` runs over every value of `{name}`, but its `let` line leaves some out"
        raise Problem("shape", message, term.span, "declare another index, with no condition")
    random_terms = [scope.variable(random).term for random in sorted(free_names([body]) & scope.random)]
    for count, random in enumerate((vector.value for vector in random_terms), 1):
        if name in free_names(scope.laws_behind(random_terms[:count])):
            message = f"`{random}` is one random vector, although its distribution holds `{name}`"
            raise Problem("shape", message, term.span, "declare a vector with an entry for each index")


def _check_derivative(term: Term, scope: Scope) -> None:
    function, variable = term.args
    if variable.op != "var" or is_index(variable, scope):
        raise Problem("shape", f"`{term.op}` is taken in a `let` name, not in {brief(variable)}", term.span)
    inner = subterms([function])
    laws = scope.laws_behind(arg for part in inner if part.op in (*MOMENTS, "given") for arg in part.args)
    for part in subterms([function, *laws]):
        is_rough = not OPERATORS[part.op].smooth or (part.op == "sqrt" and not part.shape.is_scalar)
        if is_rough and variable.value in scope.depends_on([part]):
            message = f"a derivative in `{variable.value}` cannot pass through {brief(part)}"
            raise Problem("shape", message, part.span or term.span)
    name = variable.value
    for law in laws:
        if name in scope.depends_on([law]) and any(steep_parts(law, name, set())):
            message = f"a derivative in `{name}` cannot pass through the mean or covariance {brief(law)}"
            advice = "write it with no root, no norm and no exponent of either sign"
            raise Problem("shape", message, term.span, advice)


def check_terms(terms: Sequence[Term], scope: Scope) -> None:
    parts = subterms(terms)
    ops = {part.op for part in parts}
    _check_factors(parts)
    if scope.has_indices:
        for part in parts:
            if part.op != "at" and (index := next((arg for arg in part.args if is_index(arg, scope)), None)):
                raise no_number(index)
    if not ops.isdisjoint(BINDERS):
        _check_nesting(parts, dict.fromkeys(BINDERS, 1), limits.SUMS, "sums and products")
    if not ops.isdisjoint(DERIVATIVES):
        _check_nesting(
            parts, dict.fromkeys(DERIVATIVES, 1) | {"hessian": 2}, limits.DERIVATIVES, "derivatives"
        )
    for part in parts:
        if part.op in BINDERS:
            _check_binder(part, scope)
        elif part.op in DERIVATIVES:
            _check_derivative(part, scope)
    if not ops.isdisjoint(MOMENTS):
        check_random(terms, scope)
