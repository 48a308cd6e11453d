"""Proves the claims of lemmas.claims, each from those above it, and saves the proofs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from proofs_checks.algebra.budget import Budget
from proofs_checks.kernel import Rejected, verify
from proofs_checks.prover.lemmas import Lemma, as_lemma
from proofs_checks.prover.limits import FULL
from proofs_checks.prover.proving import prove
from proofs_checks.prover.stock import PROOFS, STATEMENTS, stock_lemma
from theory import load
from theory.language import Claim

BUDGET = Budget(FULL.top, 5 * FULL.work)


def _saved(claim: Claim, lemmas: dict[str, Lemma]) -> dict[str, Any] | None:
    """The certificate that is saved for a lemma, if it still proves it."""
    with suppress(Rejected, KeyError):
        if saved := stock_lemma(claim.name):
            *uses, entry = saved.entries
            certificate = {
                "lemmas": [lemmas[use["key"]].entries[-1] for use in uses],
                "links": entry["links"],
            }
            verify(claim, certificate)
            return certificate
    return None


def lines() -> Iterator[str]:
    claims, lemmas = load(STATEMENTS).claims, dict[str, Lemma]()
    for place, claim in enumerate(claims):
        above = [lemmas[other.name] for other in claims[:place] if other.scope.section == claim.scope.section]
        certificate = _saved(claim, lemmas) or prove(claim, BUDGET, above.copy, stock=lemmas.get)
        lemma = as_lemma(claim, claim.name, certificate)
        assert lemma is not None and not verify(claim, certificate).conditions, claim.name
        lemmas[claim.name] = lemma
        *uses, entry = lemma.entries
        line = [claim.name, [other["key"] for other in uses], entry["text"], entry["links"]]
        yield json.dumps(line, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    PROOFS.write_text("".join(lines()), "utf-8")
