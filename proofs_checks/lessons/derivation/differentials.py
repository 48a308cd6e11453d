"""The rules of differentiation that a derivative is worked out by."""

from proofs_checks.lessons.derivation.reasons import Reason
from proofs_checks.lessons.prose import listed
from theory.language import Scope, Term, subterms
from theory.language.operators import MOMENTS, OPERATORS, Degree

_CHAIN_RULE = "the chain rule"
_RULES = {
    "inverse": "d(A^-1) = -A^-1 dA A^-1",
    "det": "Jacobi's formula",
    "div": "the quotient rule",
    "log": "d log(s) = ds / s",
    "exp": "d exp(s) = exp(s) ds",
    "prod": "the product rule",
    **dict.fromkeys(("power", "sizepower", "realpower", "sqrt", "norm"), _CHAIN_RULE),
}


def _rule(part: Term, name: str, scope: Scope) -> str:
    """The rule that takes a derivative through the top of a term, if that is worth saying."""
    moving = [arg for arg in part.args if name in scope.depends_on([arg])]
    if part.op in MOMENTS:
        return "taking the moments first" if name in scope.depends_on([part]) else ""
    if OPERATORS[part.op].degree is Degree.PRODUCT:
        return "the product rule" if len(moving) > 1 else ""
    if not moving or (part.op == "div" and part.args[1] not in moving):
        return ""
    if part.op == "log":
        argument = part.args[0]
        while argument.op == "ref":
            argument = argument.args[0]
        if argument.op == "det":
            return "d log(det(A)) = tr(A^-1 dA)"
    return _RULES.get(part.op, "")


def derivative_reason(derivative: Term, scope: Scope) -> Reason:
    function, variable = derivative.args
    rules = dict.fromkeys(_rule(part, variable.value, scope) for part in subterms([function]))
    if "d log(det(A)) = tr(A^-1 dA)" in rules:
        rules.pop(_RULES["det"])
    action = f"differentiate {'twice ' if derivative.op == 'hessian' else ''}in {variable.value}"
    used = listed(filter(None, rules))
    return Reason(f"{action}, by {used}" if used else action, brief=action)
