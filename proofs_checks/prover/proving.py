"""The search for a certificate of a whole claim."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from proofs_checks.algebra.budget import Budget, Doubt, SearchMeter
from proofs_checks.kernel import library
from proofs_checks.prover.limits import FULL
from proofs_checks.prover.link import LinkSearch, Stuck
from proofs_checks.prover.precedents import Lemma, as_lemma, key_of
from proofs_checks.prover.stock import stock_lemma
from theory.language import Claim


def prove(
    claim: Claim,
    budget: Budget = FULL,
    earlier: Callable[[], Sequence[Lemma]] = tuple,
    doubt: Doubt | None = None,
    stock: Callable[[str], Lemma | None] = stock_lemma,
) -> dict[str, Any]:
    """A certificate, found with the `earlier` claims and the `stock` lemmas.

    Raises Stuck if none is found, and Rejected if the claim is past what the kernel can state.
    """
    return _certificate(claim, SearchMeter(budget, doubt), min(budget.top, FULL.top), earlier, stock, True)


def _certificate(
    claim: Claim,
    meter: SearchMeter,
    top: int,
    earlier: Callable[[], Sequence[Lemma]],
    stock: Callable[[str], Lemma | None],
    may_generalise: bool,
) -> dict[str, Any]:
    assert claim.statement is not None
    lemmas: dict[Claim, Lemma] = {}

    def named(title: str) -> Claim | None:
        if trusted := library("laws").get(title) or library("theorems").get(title):
            return trusted
        lemma = stock(title)
        return lemma and lemmas.setdefault(lemma.claim, lemma).claim

    def precedents() -> Sequence[Lemma]:
        start = time.process_time()
        proved = earlier()
        meter.deadline += time.process_time() - start  # checking them is no part of this claim's time
        lemmas.update((lemma.claim, lemma) for lemma in proved)
        return proved

    def proved(general: Claim) -> Lemma | None:
        key = key_of(general)
        if key not in generals:
            generals[key] = None
            with suppress(Stuck):
                found = _certificate(general, meter, top, tuple, stock, False)
                if not any(link["assumed"] for link in found["links"]):
                    generals[key] = as_lemma(general, key, found)
        lemma = generals[key]
        return lemma and lemmas.setdefault(lemma.claim, lemma)

    generals: dict[str, Lemma | None] = {}
    proofs, planning = [], False
    for link in claim.statement.links:
        searching = LinkSearch(claim, link, meter, named, precedents, proved if may_generalise else None)
        searching.planning |= planning
        proofs.append(searching.run(top))
        planning = searching.planning
    used = [lemmas[lemma] for proof in proofs for lemma in proof.lemmas if lemma in lemmas]
    entries: dict[str, Any] = {}
    for entry in (entry for lemma in used for entry in lemma.entries):
        entries.setdefault(entry["key"], entry)  # a repeated claim's later proof may rest on its first
    return {"lemmas": list(entries.values()), "links": [proof.data for proof in proofs]}
