"""Proves the claims of lemmas.claims and classics.claims, each from those above it, and saves the proofs."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

from proofs_checks.kernel import Rejected, library, verify
from proofs_checks.prover.limits import RESTOCKING
from proofs_checks.prover.precedents import Lemma, as_lemma
from proofs_checks.prover.proving import prove
from proofs_checks.prover.stock import CLASSICS, PROOFS, STATEMENTS, stock_lemma
from theory import load
from theory.language import Claim, Statement, make_claim, parse_term, type_term

_HINT = re.compile(r" *# by (?P<title>\w+): (?P<values>.*)")


def without_leads(claim: Claim) -> Claim:
    """The lemma that a claim states: only the last fact of its conclusion is kept."""
    assert claim.raw is not None
    *premises, conclusions = claim.raw.parts
    return make_claim(claim.name, Statement((*premises, conclusions[-1:]), claim.raw.arrows), claim.scope)


def hints(claim: Claim, lemmas: Mapping[str, Lemma]) -> Iterator[Lemma]:
    """The instances that the comments `# by NAME: X = TERM and ...` below a claim ask for."""
    assert claim.span is not None
    below = claim.span.source.text[claim.span.end :].splitlines()[1:]
    for line in takewhile(lambda line: line.lstrip().startswith("#"), below):
        if hint := _HINT.fullmatch(line):
            title, pairs = hint["title"], (pair.split(" = ") for pair in hint["values"].split(" and "))
            lemma = lemmas.get(title) or Lemma({**library("laws"), **library("theorems")}[title], [])
            yield lemma._replace(at=tuple((x, type_term(parse_term(text), claim.scope)) for x, text in pairs))


def _saved(claim: Claim, lemmas: dict[str, Lemma]) -> dict[str, Any] | None:
    """The certificate that is saved for a lemma, if it still proves it."""
    with suppress(Rejected):
        if saved := stock_lemma(claim.name):
            *uses, entry = saved.entries
            above = [lemmas[use["key"]].entries[-1] for use in uses if use["key"] in lemmas]
            verify(claim, certificate := {"lemmas": above, "links": entry["links"]})
            return certificate
    return None


def lines() -> Iterator[str]:
    lemmas: dict[str, Lemma] = {}
    for led in (*load(STATEMENTS).claims, *load(CLASSICS).claims):
        claim = without_leads(led)
        above = [lemmas[other.name] for other in led.scope.section.claims if other.name in lemmas]
        above += hints(led, lemmas)
        certificate = _saved(claim, lemmas) or prove(led, RESTOCKING, above.copy, stock=lemmas.get)
        lemma = as_lemma(claim, claim.name, certificate)
        assert lemma is not None and not verify(claim, certificate).conditions, claim.name
        lemmas[claim.name] = lemma
        *uses, entry = lemma.entries
        line = [claim.name, [other["key"] for other in uses], entry["text"], entry["links"]]
        yield json.dumps(line, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    PROOFS.write_text("".join(lines()), "utf-8")
