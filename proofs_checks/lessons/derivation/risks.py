"""Moments in a derivation: risks taken apart into covariances and biases, and the reasons for those."""

from proofs_checks.lessons.derivation.differentials import derivative_reason
from proofs_checks.lessons.derivation.reasons import Reason
from proofs_checks.lessons.prose import listed
from theory.language import ONE, Scope, Term, Variable, show, subterms, type_term
from theory.language.builders import applied, raised, total, transposed, untyped
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.randomness import degrees, random_names, sources

_RISKS = {
    "MSEM": "risk is covariance plus squared bias",
    "MSE": "risk is total variance plus squared bias",
}
_REGRESSION = "for normal vectors, E[u | v] = E[u] + Cov[u, v] Cov[v]^-1 (v - E[v])"
_SCHUR_COMPLEMENT = "for normal vectors, Cov[u | v] = Cov[u] - Cov[u, v] Cov[v]^-1 Cov[v, u]"


def outermost(term: Term) -> list[Term]:
    """The moments and derivatives in a term that are not inside others."""
    if term.op in (*MOMENTS, *DERIVATIVES, "given"):
        return [term]
    return list(dict.fromkeys(found for arg in term.args for found in outermost(arg)))


def opened(term: Term, values: dict[Term, Term]) -> Term:
    """A typed term as a raw one, with raw `values` for some of its moments, within its defines too."""
    if term in values:
        return values[term]
    if not any(moment in values for moment in outermost(term)):
        return untyped(term)
    if term.op == "ref":
        return opened(term.args[0], values)
    return Term(untyped(term).op, tuple(opened(arg, values) for arg in term.args), term.value)


def _decomposed(risk: Term, scope: Scope) -> Term:
    u, target = map(untyped, risk.args)
    bias = applied("Bias", u, target)
    spread = applied("Cov", total([u, applied("neg", target)]) if random_names(risk.args[1], scope) else u)
    if risk.op == "MSE":
        return total([applied("tr", spread), raised(applied("norm", bias), 2)])
    return total([spread, applied("mul", bias, transposed(bias))])


def without_risks(term: Term, scope: Scope) -> tuple[Term, list[Reason]]:
    """The term with covariances and biases for its risks, and why."""
    risks = [moment for moment in outermost(term) if moment.op in _RISKS]
    raw = opened(term, {risk: _decomposed(risk, scope) for risk in risks})
    return type_term(raw, scope, term.shape), [Reason(_RISKS[risk.op]) for risk in risks]


def moment_reasons(moment: Term, scope: Scope) -> list[Reason]:
    """How a derivative is worked out, or a mean or a covariance follows from those declared."""
    if moment.op in DERIVATIVES:
        return [derivative_reason(moment, scope)]
    inner = [derivative_reason(x, scope) for x in subterms(moment.args) if x.op in DERIVATIVES]
    return inner + _from_declarations(moment, scope)


def _from_declarations(moment: Term, scope: Scope) -> list[Reason]:
    if moment.op == "given":
        return [Reason(_REGRESSION if moment.args[0].op == "E" else _SCHUR_COMPLEMENT)]
    names = sources(moment.args, scope)
    vectors = [x for x in scope.variables if x.name in names and x.random]
    if not vectors:
        return [Reason("nothing in it is random")]

    def declared(op: str, variable: Variable) -> str:
        mean, cov = variable.law
        given = ", ".join(sorted(random_names(mean, scope)))
        condition = f" | {given}" if given else ""
        if op == "Cov" and variable.shape.cols is not ONE:
            return f"Cov[vec({variable.name}){condition}] = kron({show(cov)}, I)"
        return f"{op}[{variable.name}{condition}] = {show(mean if op == 'E' else cov)}"

    Y, degree = (
        vectors[0].name if len(vectors) == 1 else "u",
        max(map(degrees(subterms(moment.args), scope).__getitem__, moment.args)),
    )
    A, B = [x for x in (*"ABCGKLMNRSTUVZ", "A_", "B_") if x not in scope.names][:2]
    matrices = [x.name for x in vectors if x.shape.cols is not ONE]
    Y = f"vec({Y})" if Y in matrices else Y
    means, covariances = ([declared(op, x) for x in vectors] for op in ("E", "Cov"))
    is_mean = moment.op in ("E", "Bias")
    if degree * (1 if is_mean else 2) > 2:
        law, used = f"the moments of the normal {listed(x.name for x in vectors)}", means + covariances
    elif degree > 1:
        law, used = f"E[{Y} {Y}'] = Cov[{Y}] + E[{Y}] E[{Y}]'", means + covariances
    elif is_mean:
        law, used = "a mean is linear", means
    elif len(moment.args) == 2:
        law, used = f"Cov[{A} {Y}, {B} {Y}] = {A} Cov[{Y}] {B}'", covariances
    else:
        law, used = f"Cov[{A} {Y}] = {A} Cov[{Y}] {A}'", covariances
    if moment.args[0].op == "var" and len(moment.args) == len(vectors) == 1:
        return [Reason("as declared")]
    reasons = [Reason(f"{law}, with {listed(used)}", brief=listed(used))]
    if matrices and used is covariances:
        reasons.insert(0, Reason(f"vec({A} {matrices[0]} {B}) = kron({B}', {A}) vec({matrices[0]})"))
    pairs = [show(one.fact) for one in scope.correlations if {one.first, one.second} <= names]
    if pairs and used is not means:
        reasons.append(Reason(listed(pairs)))
    elif len(vectors) > 1 and used is not means and not sources((x.law[0] for x in vectors), scope):
        reasons.append(Reason(f"{listed(x.name for x in vectors)} are independent"))
    return reasons
