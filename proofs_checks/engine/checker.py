"""Claims in their sections, where each that is proved may serve those below it, and in the cache."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from numeric.collector import collector_paused
from proofs_checks.engine.answering import answer
from proofs_checks.engine.cache import Cache
from proofs_checks.engine.checking import decide, widened
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.engine.stored_verdicts import evidence, rechecked
from proofs_checks.exact.narrowing import narrowings
from proofs_checks.prover import Lemma, Precedents
from theory.language import Claim, Section, content_key, core_of
from theory.language.questions import posed

_MOST_NESTED = (
    3  # searches that wait for a claim above to be checked. Past that, all above are, from the top.
)


class Checker:
    """Each claim is checked once. No verdict depends on which are asked for, or on what the cache holds."""

    def __init__(self, claims: Sequence[Claim], cache: Cache | None = None) -> None:
        self.claims, self.cache = claims, cache or Cache(wanted=False)
        self._results: dict[int, Result] = {}
        self._starts: dict[Section, int] = {}
        self._precedents: dict[int, Precedents] = {}  # by the start of their section
        self._nested = 0

    def __reduce__(self) -> tuple[object, ...]:
        """A worker is sent the claims, and none of what has been found about them."""
        return Checker, (self.claims, self.cache)

    def result(self, place: int) -> Result:
        if place not in self._results:
            claim, start = self.claims[place], time.perf_counter()
            try:
                with collector_paused():
                    if claim.question and not claim.problem:
                        result = answer(claim, partial(self._judge, place), self.cache)
                    else:
                        result = self._judge(place, claim)
            except Exception as error:
                result = Result(claim, Verdict.UNKNOWN, remark=fault_remark(error))
            self._results[place] = replace(result, seconds=time.perf_counter() - start)
        return self._results[place]

    def _judge(self, place: int, claim: Claim) -> Result:
        return widened(self._decide(place, core_of(claim)), claim)

    def _decide(self, place: int, core: Claim) -> Result:
        """A search that asked for lemmas is recalled only while it would be given the same ones."""
        if core.statement is None:
            return decide(core)
        key, given = f"verdict {content_key(core)}", None

        def earlier() -> list[Lemma]:
            nonlocal given
            lemmas = self._lemmas_above(place)
            given = [content_key(lemma.claim) for lemma in lemmas]
            return lemmas

        match self.cache.get(key):
            case {"lemmas": lemmas, "evidence": data}:
                if lemmas is not None:
                    earlier()
                if lemmas == given and (result := rechecked(core, data)):
                    return result
        result = decide(core, "full", earlier)
        if result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.TESTED):
            result = replace(result, narrowed=narrowings(core))
        if self.cache.folder and (data := evidence(result)):
            self.cache.put(key, {"lemmas": given, "evidence": data})
        return result

    def _start(self, place: int) -> int:
        """Of its section. No other section is looked at, since an editor's claims are read on demand."""
        section = self.claims[place].scope.section
        if section not in self._starts:
            while place and self.claims[place - 1].scope.section is section:
                place -= 1
            self._starts[section] = place
        return self._starts[section]

    def _lemmas_above(self, place: int) -> list[Lemma]:
        start = self._start(place)
        if start not in self._precedents:
            self._precedents[start] = Precedents(
                lambda k: core_of(posed(self.claims[start + k])), lambda k: self._proof(start, start + k)
            )
        return self._precedents[start].lemmas(place - start)

    def _proof(self, start: int, place: int) -> tuple[Claim, dict[str, Any]] | None:
        """What is proved outright at a place, and its certificate, in the section that begins at `start`."""
        if place not in self._results:
            self._nested += 1
            try:
                for other in range(start if self._nested > _MOST_NESTED else place, place + 1):
                    self.result(other)
            finally:
                self._nested -= 1
        result = self._results[place]
        if result.verdict != Verdict.PROVED or result.certificate is None:
            return None
        return core_of(result.claim), result.certificate
