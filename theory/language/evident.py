"""What a typed term's form and the declared properties show at sight. No proof rests on it."""

from theory.language.properties import SEMIDEFINITE, gives
from theory.language.scope import Scope, Variable
from theory.language.terms import Term

_ALWAYS = {"identity", "zeros", "number", "size", "norm", "rank", "Var", "MSEM", "MSE"}
_KEPT_BY = {"ref", "add", "div", "transpose", "inverse", "pinv", "sqrt", "power", "tr", "det"}
_KEPT_BY |= {"diag", "kron", "hadamard"}


def _declared(term: Term, wanted: str, scope: Scope) -> bool:
    variable = scope.names.get(term.value) if term.op == "var" else None
    return isinstance(variable, Variable) and any(gives(said, wanted) for said in variable.properties)


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "scale"):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


def _is_symmetric(term: Term, scope: Scope) -> bool:
    return term.shape.is_scalar or _declared(term, "symmetric", scope) or is_semidefinite(term, scope)


def _are_transposes(left: Term, right: Term, scope: Scope) -> bool:
    if left == right:
        return _is_symmetric(left, scope)
    return any(
        one.op == "transpose" and one.args[0] == other for one, other in ((left, right), (right, left))
    )


def _is_sandwich(term: Term, scope: Scope) -> bool:
    """Nonnegative scalars times Z' F Z, for a semidefinite F or none."""
    factors = _factors(term)
    matrices = [factor for factor in factors if not factor.shape.is_scalar]
    while len(matrices) > 1 and _are_transposes(matrices[0], matrices[-1], scope):
        matrices = matrices[1:-1]
    rest = [*matrices, *(factor for factor in factors if factor.shape.is_scalar)]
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
    return _declared(term, SEMIDEFINITE, scope)
