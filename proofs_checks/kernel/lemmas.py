"""The claims that a proof may apply: the trusted libraries, and lemmas read from a certificate's text."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from proofs_checks.kernel.algebra import Rejected, TooLarge, require
from theory.language import (
    Claim,
    Document,
    Fact,
    Problem,
    Source,
    Span,
    Statement,
    Term,
    Variable,
    read_claims,
    read_source,
    terms_of,
)

LONGEST_LEMMA = 20_000  # characters, and symbols once its defines are written out


def library_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.claims")


@cache
def library(name: str) -> dict[str, Claim]:
    """The elementary `laws`, or the classical `theorems`. Both are taken on trust."""
    document = Document()
    read_claims(read_source(library_path(name)), document)
    return {claim.name: claim for claim in document.claims}


class _Measured(Document):
    """Counts the symbols of each line before its shapes are checked, which may write out its defines."""

    literal = True

    def __init__(self) -> None:
        super().__init__()
        self.symbols = 0
        self._defined: dict[str, int] = {}

    def _length(self, term: Term) -> int:
        if term.op in ("identity", "number") and not term.value:
            return 20  # the size of a bare I or 0 has to be solved for
        own = self._defined.get(term.value, 1) if term.op in ("name", "use") else 1
        return own * sum(map(self._length, term.args), 1)

    def _count(self, terms: Iterable[Term | None]) -> None:
        self.symbols += sum(map(self._length, filter(None, terms)))
        if self.symbols > LONGEST_LEMMA:
            raise TooLarge(f"a lemma may have {LONGEST_LEMMA:,} symbols, with its defines written out")

    def add_variable(self, raw: Variable) -> None:
        self._count([raw.term, *raw.law, *terms_of(raw.conditions)])
        super().add_variable(raw)

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        self._count([raw])
        super().add_definition(name, raw, span, parameters)
        self._defined[name] = 1 + self._length(raw)

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        facts = list(raw)
        self._count(terms_of(facts))
        super().add_assumptions(facts)

    def add_claim(self, name: str | None, raw: Statement | Problem, *args: Any, **options: Any) -> Claim:
        if isinstance(raw, Problem):
            raise Rejected(f"a lemma is ill-formed: {raw.message}")
        require(not self.claims, "a lemma has only one claim")
        self._count(terms_of(raw.facts))
        return super().add_claim(name, raw, *args, **options)

    def add_fault(self, problem: Problem, defined: str | None = None) -> None:
        raise Rejected(f"a lemma is ill-formed: {problem.message}")


@lru_cache(maxsize=256)
def measured_lemma(text: str) -> tuple[Claim, int]:
    """The claim of a text, and the work of reading it or of setting up one of its links."""
    if len(text) > LONGEST_LEMMA:
        raise TooLarge(f"a lemma may have {LONGEST_LEMMA:,} characters")
    document = _Measured()
    read_claims(Source("<lemma>", text), document)
    require(document.claims, "a lemma needs a claim")
    return document.claims[0], 100 + len(text) + 20 * document.symbols
