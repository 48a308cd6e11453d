"""Proved claims as lemmas: written out so that they stand alone, and applied to a later claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from proofs_checks.algebra.steps import Step
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.translation import Judgement
from proofs_checks.prover.context import Context
from theory.language import Claim, Definition, Size, Term, Variable, show, subterms, terms_of

MOST_MATCHES = 6


class Lemma(NamedTuple):
    """`entries` is the part of a certificate that proves the claim: the lemmas that it uses, then itself."""

    claim: Claim
    entries: list[dict[str, Any]]


def standalone(claim: Claim, key: str) -> str:
    """The claim with its scope, in the claim language."""
    scope, lines = claim.scope, dict[str, str]()

    def write(name: str) -> None:
        meaning = scope.names.get(name)
        if name not in lines and isinstance(meaning, Variable | Definition):
            terms = [meaning.raw] if isinstance(meaning, Definition) else [meaning.mean, meaning.cov]
            for term in subterms(filter(None, terms)):
                if term.op in ("name", "var", "ref"):
                    write(term.value)
            lines[name] = show(meaning)

    for name in scope.names:
        write(name)
    assumptions = [f"assume {show(fact)}" for fact in scope.assumptions]
    return "\n".join([*lines.values(), *assumptions, show(replace(claim, name=key, slip=False))])


def as_lemma(claim: Claim, key: str, certificate: dict[str, Any]) -> Lemma | None:
    text = standalone(claim, key)
    with suppress(Rejected):
        if read_lemma(text).statement == claim.statement:
            entry = {"key": key, "text": text, "links": certificate["links"]}
            return Lemma(read_lemma(text), [*certificate["lemmas"], entry])
    return None


def _match(pattern: Term, term: Term, values: dict[str, Term]) -> bool:
    while pattern.op == "ref":
        pattern = pattern.args[0]
    if pattern.op == "var":
        return values.setdefault(pattern.value, term) == term
    while term.op == "ref":
        term = term.args[0]
    same = {pattern.op, term.op} <= {"mul", "scale"} or pattern.op == term.op
    return (
        same
        and len(pattern.args) == len(term.args)
        and (pattern.value == term.value or pattern.op in ("identity", "zeros", "ones", "size"))
        and all(_match(a, b, values) for a, b in zip(pattern.args, term.args, strict=True))
    )


def _substitutions(patterns: list[Term], terms: list[Term]) -> Iterator[dict[str, Term]]:
    """The lemma's own names, then whatever makes its sides parts of the claim."""
    yield {}
    patterns = sorted((pattern for pattern in patterns if pattern.args), key=lambda pattern: -pattern.nodes)
    for term in terms if patterns else ():
        if _match(patterns[0], term, values := dict[str, Term]()):
            for pattern in patterns[1:]:
                values = next(
                    (more for other in terms if _match(pattern, other, more := dict(values))), values
                )
            yield values


def apply_lemma(context: Context, lemma: Claim) -> None:
    """Learns the conclusions of each link of the lemma, wherever its hypotheses can be shown."""
    setting = context.logic.setting
    assert lemma.statement is not None

    def show_need(need: Judgement) -> Step | None:
        return context.logic.given(*need) if need in setting.givens else context.likely(*need, 1)

    for index, link in enumerate(lemma.statement.links):
        found: list[dict[str, Poly]] = []
        for terms in _substitutions(terms_of(link.conclusions), list(setting.claim.terms)):
            with context.meter.attempt(30_000):
                values = {
                    variable.name: setting.variable(variable.name) for variable in lemma.scope.variables
                }
                values |= {name: setting.translator.poly(term) for name, term in terms.items()}
                if values not in found and len(found) < MOST_MATCHES:
                    found.append(values)
                    sizes = (
                        {}
                        if terms
                        else {name: Size.of(name) for name in lemma.sizes if name in setting.claim.sizes}
                    )
                    for step in context.logic.instance(lemma, values, sizes, show_need, index) or ():
                        context.assume(step)
