"""What a typed term's form and the declared properties show at sight. `is_semidefinite` is trusted."""

from theory.language.builders import factors
from theory.language.facts import Fact, Property, Relation
from theory.language.properties import DEFINITE, PROPERTIES, SEMIDEFINITE, gives
from theory.language.scope import Scope, Variable
from theory.language.sizes import ONE, Size
from theory.language.subscripts import as_size
from theory.language.terms import Term

_ALWAYS = {
    "identity",
    "zeros",
    "number",
    "size",
    "norm",
    "rank",
    "Var",
    "MSEM",
    "MSE",
    "pi",
    "exp",
    "abs",
    "realpower",
}
_KEPT_BY = {"ref", "add", "div", "transpose", "inverse", "pinv", "sqrt", "power", "tr", "det"}
_KEPT_BY |= {"diag", "kron", "hadamard"}


def is_declared(term: Term, wanted: str, scope: Scope) -> bool:
    variable = scope.names.get(term.value) if term.op == "var" else None
    return isinstance(variable, Variable) and any(gives(said, wanted) for said in variable.properties)


def _is_symmetric(term: Term, scope: Scope) -> bool:
    return term.shape.is_scalar or is_declared(term, "symmetric", scope) or is_semidefinite(term, scope)


def _are_transposes(left: Term, right: Term, scope: Scope) -> bool:
    if left == right:
        return _is_symmetric(left, scope)
    return any(
        one.op == "transpose" and one.args[0] == other for one, other in ((left, right), (right, left))
    )


def _is_sandwich(term: Term, scope: Scope) -> bool:
    """Nonnegative scalars times Z' F Z, for a semidefinite F or none."""
    parts = factors(term)
    matrices = [factor for factor in parts if not factor.shape.is_scalar]
    while len(matrices) > 1 and _are_transposes(matrices[0], matrices[-1], scope):
        matrices = matrices[1:-1]
    rest = [*matrices, *(factor for factor in parts if factor.shape.is_scalar)]
    return len(matrices) <= 1 and all(is_semidefinite(factor, scope) for factor in rest)


def is_semidefinite(term: Term, scope: Scope) -> bool:
    """Whether it plainly is, wherever it exists."""
    if term.op in _ALWAYS or (term.op == "Cov" and len(term.args) == 1):
        return term.shape.is_square
    if term.op in ("mul", "scale"):
        return _is_sandwich(term, scope)
    if term.op == "power" and term.value % 2 == 0:
        return _is_symmetric(term.args[0], scope)
    if term.op in _KEPT_BY:
        return all(is_semidefinite(arg, scope) for arg in term.args)
    return is_declared(term, SEMIDEFINITE, scope)


def stated_bounds(fact: Fact) -> list[Size]:
    """What a fact says outright is at least 1: n - p for `n > p`, or for full rank n x (p + 1)."""
    if not isinstance(fact, Relation | Property):
        return []
    shape = fact.terms[0].shape
    if fact.kind != "zero" and PROPERTIES[fact.kind].tall:
        return [shape.rows - shape.cols + ONE]
    if fact.kind != "zero" and PROPERTIES[fact.kind].wide:
        return [shape.cols - shape.rows + ONE]
    match [as_size(term) for term in fact.operands]:
        case [Size() as large, Size() as small]:
            excess = large - small
            bounds = {"zero": [excess + ONE, ONE - excess], SEMIDEFINITE: [excess + ONE], DEFINITE: [excess]}
            return bounds.get(fact.kind, [])
    return []


def _inner_sizes(term: Term) -> list[Size]:
    """Those through which a product passes, none of which its rank can exceed."""
    inner = [term.args[0].shape.cols] if term.op == "mul" else []
    if term.op in ("mul", "scale", "ref", "transpose", "neg"):
        matrices = (arg for arg in term.args if not arg.shape.is_scalar)
        inner += [size for arg in matrices for size in _inner_sizes(arg)]
    return inner


def rank_bounds(fact: Fact) -> list[Size]:
    """What is at least 1 where a product has full rank, as n - p + 1 is if X'X = I."""
    if not isinstance(fact, Relation | Property):
        return []
    terms = [term for term in fact.operands if term.op != "zeros"]
    if fact.kind == "zero" and len(terms) == 2 and any(term.op == "identity" for term in terms):
        full = terms[0].shape.cols
    elif fact.kind == "zero" or not terms or terms != [fact.operands[0]]:
        return []
    elif gives(fact.kind, "full column rank"):
        full = terms[0].shape.cols
    elif gives(fact.kind, "full row rank"):
        full = terms[0].shape.rows
    else:
        return []
    return [size - full + ONE for term in terms for size in _inner_sizes(term)]
