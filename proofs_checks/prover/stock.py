"""The lemmas that tactics may apply, with their proofs.

`python -m proofs_checks.prover.restock` writes lemmas.jsonl from lemmas.claims and classics.claims. Nothing
trusts that file: a lemma's proof goes into every certificate that uses it, and the kernel replays it there.
"""

import json
from functools import cache
from pathlib import Path

from proofs_checks.kernel.replay import read_lemma
from proofs_checks.prover.precedents import Lemma

STATEMENTS = Path(__file__).with_name("lemmas.claims")
CLASSICS = STATEMENTS.with_name("classics.claims")
PROOFS = STATEMENTS.with_suffix(".jsonl")


@cache
def _lines() -> dict[str, str]:
    return {line.split('"', 2)[1]: line for line in PROOFS.read_text("utf-8").splitlines()}


@cache
def stock_lemma(title: str) -> Lemma | None:
    if title not in _lines():
        return None
    key, uses, text, links = json.loads(_lines()[title])
    entries = [lemma.entries[-1] for lemma in map(stock_lemma, uses) if lemma]
    return Lemma(read_lemma(text), [*entries, {"key": key, "text": text, "links": links}])
