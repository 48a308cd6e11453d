"""The search for a certificate of a whole claim, and the lemmas that the tactics may call on."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from proofs_checks.kernel import library
from proofs_checks.prover.budget import FULL, Budget, Meter
from proofs_checks.prover.context import Context
from proofs_checks.prover.lemmas import Lemma, apply_lemma, as_lemma
from proofs_checks.prover.link import LinkSearch
from theory.language import Claim, Document, read_claims, read_source


@cache
def stock() -> list[Claim]:
    """The claims of lemmas.claims. Each is proved when it is first needed, from those above it."""
    document = Document()
    read_claims(read_source(Path(__file__).with_name("lemmas.claims")), document)
    return document.claims


@cache
def _places() -> dict[str, int]:
    return {claim.name: place for place, claim in enumerate(stock())}


@cache
def stock_lemma(place: int) -> Lemma:
    claim = stock()[place]
    lemma = as_lemma(claim, claim.name, prove(claim, Budget(FULL.top, FULL.work), before=place))
    assert lemma is not None
    return lemma


def prove(
    claim: Claim,
    budget: Budget = FULL,
    earlier: Callable[[], Sequence[Lemma]] = tuple,
    doubt: Callable[[], None] = lambda: None,
    before: int | None = None,
) -> dict[str, Any]:
    """A certificate, found with the `earlier` claims and the stock lemmas `before` a place.

    `doubt` is called before the costly levels, and may raise to stop a search that cannot succeed.
    Raises Stuck if none is found, and Rejected if the claim is past what the kernel can state.
    """
    assert claim.statement is not None
    lemmas: dict[Claim, Lemma] = {}

    def named(title: str) -> Claim | None:
        if trusted := library("laws").get(title) or library("theorems").get(title):
            return trusted
        if before is not None and _places()[title] >= before:
            return None
        lemma = stock_lemma(_places()[title])
        return lemmas.setdefault(lemma.claim, lemma).claim

    def advise(context: Context) -> None:
        for lemma in earlier():
            lemmas[lemma.claim] = lemma
            apply_lemma(context, lemma.claim)

    meter = Meter(budget)
    search = partial(LinkSearch, claim, meter=meter, lemma=named, advise=advise, doubt=doubt)
    proofs = [search(link=link).run(budget.top) for link in claim.statement.links]
    used = [lemmas[lemma] for proof in proofs for lemma in proof.lemmas if lemma in lemmas]
    entries = {entry["key"]: entry for lemma in used for entry in lemma.entries}
    return {"lemmas": list(entries.values()), "links": [proof.data for proof in proofs]}
