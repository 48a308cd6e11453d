"""A claim with a letter in place of a define, of which only the properties are kept.

What is proved of any definite `W` is lost once `W` stands for `X'V^-1 X + K` and is multiplied out. So the
general claim is proved first, and applied as a lemma.

A define with parameters, a scalar one, and one that holds a name from a mean or a covariance stay as they
are.
"""

from collections.abc import Callable, Iterator, Sequence

from proofs_checks.exact import Pool
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.translation import MEANINGS, Judgement
from proofs_checks.prover import limits
from proofs_checks.prover.methods import Planner
from proofs_checks.prover.precedents import Lemma, standalone
from theory.language import Claim, Term, core_of, subterms, terms_of

# For a square matrix and for any other: properties, of which the first that holds is kept.
_SQUARE = ("projector", "positive definite", "positive semidefinite", "symmetric", "orthogonal", "invertible")
_OBLONG = ("orthonormal columns", "full column rank", "full row rank")


def _defines(claim: Claim) -> dict[str, Term]:
    """Those of matrices. A moment would multiply out again the names in a mean or a covariance."""
    assert claim.statement is not None
    used = {term.value for term in subterms(terms_of(claim.statement.facts)) if term.op == "ref"}
    laws = (term for variable in claim.scope.variables for term in variable.law)
    barred = {*claim.scope.random, *(term.value for term in subterms(laws) if term.op == "var")}
    found = {}
    for one in claim.scope.definitions:
        if one.name in used and one.body and one.body.args and not one.body.shape.is_scalar:
            names = {term.value for term in subterms([one.body]) if term.op == "var"}
            if names.isdisjoint(barred):
                found[one.name] = one.body
    return found


def _declaration(planner: Planner, name: str, body: Term) -> str:
    A = planner.logic.setting.translator.poly(body)
    line = f"let {name} : ({body.shape.rows}) x ({body.shape.cols})"
    for said in _SQUARE if A.is_square else _OBLONG:
        needs = [Judgement(*need) for need in MEANINGS[said](A)]
        if all(map(planner.oracle.allows, needs)) and all(steps := [planner.show(*need) for need in needs]):
            for step in filter(None, steps):
                planner.keep(step)
            return f"{line}, {said}"
    return line


def _seems_true(claim: Claim) -> bool:
    assert claim.statement is not None
    return not any(Pool(claim, link).counterexample(limits.DOUBT_WORK) for link in claim.statement.links)


def _choices(defines: dict[str, Term]) -> Sequence[tuple[str, ...]]:
    """All that are innermost together, and then each on its own."""
    innermost = [x for x, body in defines.items() if all(term.op != "ref" for term in subterms([body]))]
    return list(dict.fromkeys(filter(None, [tuple(innermost), *((name,) for name in defines)])))


def general_lemmas(planner: Planner, proved: Callable[[Claim], Lemma | None]) -> Iterator[Lemma]:
    """Each general claim that is proved, at the values of its defines."""
    claim = planner.logic.setting.claim
    defines = _defines(claim)
    for names in _choices(defines)[: limits.MOST_GENERALISATIONS]:
        lemma = None
        with planner.meter.attempt(limits.GENERALISATION_WORK):
            lines = {name: _declaration(planner, name, defines[name]) for name in names}
            general = core_of(read_lemma(standalone(claim, "general", lines)))
            if general.statement and _seems_true(general):
                lemma = proved(general)
        if lemma:
            yield lemma._replace(at=tuple((name, defines[name]) for name in names))
