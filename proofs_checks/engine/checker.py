"""Claims in their sections, where each that is proved may serve those below it, and in the cache."""

import time
from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.checking import decide, widened
from proofs_checks.engine.evidence import evidence, rechecked
from proofs_checks.engine.faults import fault_remark
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.engine.workers import collector_paused
from proofs_checks.exact.narrowing import narrowings
from proofs_checks.prover import Lemma, as_lemma
from theory.language import Claim, content_key, core_of


class Checker:
    """Each claim is checked once. No verdict depends on which are asked for, or on what the cache holds."""

    def __init__(self, claims: Sequence[Claim], cache: Cache | None = None) -> None:
        self.claims, self.cache = claims, cache or Cache(wanted=False)
        self._results: dict[int, Result] = {}
        self._lemmas: dict[int, Lemma | None] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker is sent the claims, and none of what has been found about them."""
        return Checker, (self.claims, self.cache)

    def result(self, place: int) -> Result:
        if place not in self._results:
            claim, start = self.claims[place], time.perf_counter()
            try:
                with collector_paused():
                    result = widened(self._decide(place, core_of(claim)), claim)
            except Exception as error:
                result = Result(claim, Verdict.UNKNOWN, remark=fault_remark(error))
            self._results[place] = replace(result, seconds=time.perf_counter() - start)
        return self._results[place]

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

    def _lemmas_above(self, place: int) -> list[Lemma]:
        section, start = self.claims[place].scope.section, place
        while start and start - 1 not in self._results and self.claims[start - 1].scope.section is section:
            start -= 1
        for other in range(start, place):
            self.result(other)
        above = [k for k in range(max(place - 12, 0), place) if self.claims[k].scope.section is section]
        for other in above:
            if other not in self._lemmas:
                result, core = self.result(other), core_of(self.claims[other])
                certificate = result.certificate if result.verdict == Verdict.PROVED else None
                name = f"claim_{content_key(core)[:12]}"
                self._lemmas[other] = as_lemma(core, name, certificate) if certificate else None
        return [lemma for other in above if (lemma := self._lemmas[other])]
