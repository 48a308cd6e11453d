"""Laws that a sentence gives: "y has mean m and covariance S", "X_1, ..., X_n are iid N(m, v)"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theory.notes.extents import Extents
from theory.notes.stances import Stance, stance_of_phrase
from theory.notes.statements import Chain, Formula, Side, moment_of

_OF_A_LAW = (
    r"(?:uncorrelated|independent|one|@D\d+|@S\d+ dimensional|random|normal|normally|distributed|multivariate"
    r"|[Gg]aussian|vector|variable) "
)
_OF_A_SAMPLE = (
    r"(?:(?:an?|the|iid|i\.i\.d\.?|independent(?:ly)?|and|identically|distributed|as|random|sample|variables?"
    r"|draws|drawn|observations|from|normal(?:ly)?|distribution|population|of size @S\d+) )*"
)
_MOMENTS = (
    r"(?:with|has|have) (?:common )?(?:mean|expectation)(?: vector)? @S(?P<E>\d+)"
    r"(?: and (?:variance |covariance |dispersion (?=matrix))+(?:matrix )?@S(?P<Cov>\d+)\b(?! with))?"
)
_OF_ONE = re.compile(
    rf"@S(?P<subject>\d+) (?P<kind>(?:(?:(?:is|be) (?:an? )?|an? )(?:{_OF_A_LAW})+)?){_MOMENTS}"
)
_OF_MEMBERS = re.compile(rf"@S(?P<subject>\d+) (?P<kind>(?:(?:are|be|is) {_OF_A_SAMPLE})?){_MOMENTS}")
_NAMED = re.compile(
    rf"@S(?P<subject>\d+) (?P<kind>(?:are|be|is|has|have|follows?) {_OF_A_SAMPLE})@[SF](?P<law>\d+)"
    r"(?: (?:random variables?|distribution|distributed|population))?"
)
_HYPOTHESES = (Stance.STATED, Stance.ASSUMED, Stance.SUPPOSED)


def _of_moments(
    found: re.Match[str], subject: Side, formulas: list[Formula]
) -> Iterator[tuple[Formula, Chain]]:
    law = "normal" if re.search("(?i)normal|gaussian", found["kind"]) else "moments"
    for op in ("E", "Cov"):
        formula = formulas[int(found[op])] if found[op] else None
        if formula and formula.lone and formula.lone.term:
            yield formula, Chain(formula.math, [moment_of(op, subject), formula.lone], ["="], law=law)


def _of_family(formula: Formula, subject: Side) -> Iterator[tuple[Formula, Chain]]:
    if formula.law is None:
        return
    law = replace(formula.law, subjects=[subject])
    if law.family != "normal":
        unsaid = Side(
            None, law.span, law.family, "it states a law that is not given by a mean and a covariance"
        )
        yield formula, Chain(formula.math, [subject, unsaid], ["\\sim"], states=law)
    elif len(law.parameters) == 2:
        mean, cov = law.parameters
        yield formula, Chain(formula.math, [moment_of("E", subject), mean], ["="], law="normal")
        yield formula, Chain(formula.math, [moment_of("Cov", subject), cov], ["="], law="normal", states=law)


def add_worded_laws(clause: str, formulas: list[Formula], extents: Extents) -> None:
    """Gives the formulas the chains that they would have in a `~`."""
    for pattern in (_OF_ONE, _OF_MEMBERS, _NAMED):
        for found in pattern.finditer(clause):
            said, lead = formulas[int(found["subject"])], clause[: found.start()]
            subject = {_OF_ONE: said.lone, _OF_MEMBERS: said.member}.get(pattern, said.member or said.lone)
            stance = stance_of_phrase(lead, clause[found.end() :], attributive=False)
            if re.search(r"\d(?:,| and|, and) $", lead) and not re.match(r"an? ", found["kind"]):
                continue  # it may be one of several subjects
            if not subject or not subject.name or stance not in _HYPOTHESES:
                continue
            if pattern is _NAMED:
                chains = _of_family(formulas[int(found["law"])], subject)
            else:
                chains = _of_moments(found, subject, formulas)
            for formula, chain in chains:
                chain.stance, chain.presented = stance, True
                chain.clause, chain.extent = extents.clause, extents.begin(stance)
                formula.chains.append(chain)
