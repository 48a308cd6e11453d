"""Checks whole models: each verdict as it is reached, and the slow repairs after them all."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from numeric.collector import collector_paused
from proofs_checks.engine.cache import Cache
from proofs_checks.engine.checker import Checker
from proofs_checks.engine.internal_errors import fault_remark
from proofs_checks.engine.results import Report, Result, Verdict
from proofs_checks.engine.workers import spread
from proofs_checks.repairs.offers import Mended, rechecked
from proofs_checks.reports.display import shown, shown_result
from theory.language import Claim, Document, content_key
from theory.language.questions import answered

Fields = dict[str, Any]  # of a Result, with only the answer of its claim: a worker need send no more
_MOST_PAUSED = 50  # searches for repairs that are kept in memory. Any more start again.


class Repairer:
    """Adds their repairs to results, from the cache or by a search that may be put off."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._paused: dict[Claim, Iterator[Mended | None]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Repairer, (self.cache,)

    def quickly(self, result: Result) -> Result | None:
        """None if its repairs are slow to find. That is counted in work, and the cache remembers it."""
        return self._repaired(result, patient=False)

    def patiently(self, result: Result) -> Result:
        return self._repaired(result, patient=True) or result

    def _repaired(self, result: Result, patient: bool) -> Result | None:
        if result.verdict not in (Verdict.REFUTED, Verdict.ILL_FORMED) or result.claim.raw is None:
            return result
        key = f"repairs {content_key(result.claim)}"
        try:
            with collector_paused():
                match self.cache.get(key):
                    case {"slow": True} if not patient:
                        return None
                    case {"repairs": data} if (repairs := rechecked(result.claim, data)) is not None:
                        return replace(result, repairs=repairs)
                return self._searched(result, key, patient)
        except Exception as error:
            return replace(result, remark=fault_remark(error))

    def _searched(self, result: Result, key: str, patient: bool) -> Result | None:
        from proofs_checks.repairs.search import searching

        found, slow = [], result.claim in self._paused
        search = self._paused.pop(result.claim) if slow else searching(result)
        for mended in search:
            if mended:
                found.append(mended)
            elif patient:
                slow = True
            else:
                if len(self._paused) < _MOST_PAUSED:
                    self._paused[result.claim] = search
                return None
        self.cache.put(key, {"slow": slow, "repairs": [mended.to_json() for mended in found]})
        return replace(result, repairs=tuple(mended.repair for mended in found))


class Run:
    """Claims to check, each of which is known by its place among them."""

    def __init__(self, claims: Sequence[Claim], repairs: bool = True, cache: bool = True) -> None:
        self.checker, self.repairs = Checker(claims, Cache(cache)), repairs
        self.repairer = Repairer(self.checker.cache)
        self.unfinished: dict[int, Result] = {}

    def places(self, only: Container[str] | None) -> list[int]:
        """Of the claims that have these names, or of all."""
        return [
            place for place, claim in enumerate(self.checker.claims) if only is None or claim.name in only
        ]

    def verdicts(self, places: Sequence[int], jobs: int | None) -> Iterator[tuple[int, Result]]:
        """Each result in order. One whose repairs are slow comes without them, and is `unfinished`."""
        claims = self.checker.claims
        with closing(spread(self._verdict, places, jobs)) as found:
            for (fields, finished), place in zip(found, places, strict=True):
                result = _result(claims[place], fields)
                if not finished:
                    self.unfinished[place] = result
                yield place, result

    def slow_repairs(self, jobs: int | None) -> Iterator[tuple[int, Result]]:
        """Each unfinished result again, with its repairs."""
        places = list(self.unfinished)
        with closing(spread(self._finish, places, jobs)) as found:
            for fields, place in zip(found, places, strict=True):
                yield place, _result(self.checker.claims[place], fields)

    def _verdict(self, place: int) -> tuple[Fields, bool]:
        result = self.checker.result(place)
        finished = self.repairer.quickly(result) if self.repairs else result
        return _fields(finished or result), finished is not None

    def _finish(self, place: int) -> Fields:
        return _fields(self.repairer.patiently(self.unfinished[place]))


def _fields(result: Result) -> Fields:
    return vars(result) | {"claim": result.claim.answer}


def _result(claim: Claim, fields: Fields) -> Result:
    whole: Fields = {"claim": answered(claim, fields["claim"]) if fields["claim"] else claim}
    return Result(**fields | whole)


def check(
    model: Document,
    only: Container[str] | None = None,
    progress: Callable[[Result], None] | None = None,
    *,
    repairs: bool = True,
    jobs: int | None = None,
    cache: bool = True,
) -> Report:
    """Gives each claim of the model, or each that is named in `only`, its verdict.

    `progress` is called with each result as it is complete. A long run uses up to `jobs` processes, by
    default one for each core. The results are the same with any number, and without the `cache`.
    """
    if not isinstance(model, Document):
        kind = type(model).__name__
        raise TypeError(f"check takes a Model, not a {kind}: use theory.parse(text) or theory.load(path)")
    run, tell = Run(model.claims, repairs, cache), progress or (lambda result: None)
    results = {}
    for place, result in run.verdicts(run.places({only} if isinstance(only, str) else only), jobs):
        results[place] = result
        if place not in run.unfinished:
            tell(shown_result(result))
    for place, result in run.slow_repairs(jobs):
        results[place] = result
        tell(shown_result(result))
    return shown(Report(tuple(results.values()), tuple(model.problems)))
