"""Proves the claims of lemmas.claims, each from those above it, and saves the proofs."""

import json
from collections.abc import Iterator

from proofs_checks.kernel import verify
from proofs_checks.prover.budget import FULL, Budget
from proofs_checks.prover.lemmas import Lemma, as_lemma
from proofs_checks.prover.search import prove
from proofs_checks.prover.stock import PROOFS, STATEMENTS
from theory import load


def lines() -> Iterator[str]:
    claims, lemmas = load(STATEMENTS).claims, dict[str, Lemma]()
    for place, claim in enumerate(claims):
        above = [lemmas[other.name] for other in claims[:place] if other.scope.section == claim.scope.section]
        certificate = prove(claim, Budget(FULL.top, 10 * FULL.work), above.copy, stock=lemmas.get)
        lemma = as_lemma(claim, claim.name, certificate)
        assert lemma is not None and not verify(claim, certificate).conditions, claim.name
        lemmas[claim.name] = lemma
        *uses, entry = lemma.entries
        line = [claim.name, [other["key"] for other in uses], entry["text"], entry["links"]]
        yield json.dumps(line, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    PROOFS.write_text("".join(lines()), "utf-8")
