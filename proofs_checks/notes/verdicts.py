"""The verdicts on the links of one chapter, within its budget, and from the cache where it has them."""

from dataclasses import replace

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.checking import Effort, check_claim, widened
from proofs_checks.engine.results import Result, Verdict
from proofs_checks.engine.signing import SignedCache
from proofs_checks.engine.stored_verdicts import evidence, rechecked
from theory.language import Claim, content_key, core_of

_SECOND_EFFORTS = 3  # links that may get a second, larger budget at first; then one more in every so many
_LINKS_PER_EFFORT = 50
_UNDECIDED = (Verdict.TESTED, Verdict.UNKNOWN)


class Verdicts:
    """Notes repeat themselves, so each distinct claim is checked once. Only a few get a larger budget."""

    def __init__(self, cache: Cache) -> None:
        self.cache, self.signed = cache, SignedCache(cache)
        self.effort = _SECOND_EFFORTS * _LINKS_PER_EFFORT
        self.known: dict[str, Result] = {}

    def of(self, claim: Claim, insist: bool = False) -> Result:
        if claim.statement is None:
            return check_claim(claim)
        core = core_of(claim)
        key = content_key(core)
        if key not in self.known:
            result = self._checked(core, key, "light")
            self.effort += 1
            if result.verdict in _UNDECIDED and (insist or self.effort >= _LINKS_PER_EFFORT):
                if not insist:
                    self.effort -= _LINKS_PER_EFFORT
                result = self._checked(core, key, "full" if insist else "moderate")
            self.known[key] = result
        return widened(self.known[key], claim)

    def _checked(self, core: Claim, key: str, effort: Effort) -> Result:
        """A proof or a counterexample from the cache is checked again. That none was found is signed."""
        assert core.statement
        key, facts = f"link {effort} {key}", core.statement.facts
        match self.cache.get(key):
            case {"evidence": data} if result := rechecked(core, data):
                return result
        match self.signed.get(key):
            case [instances, sizes, remaining, failed]:
                verdict = Verdict.TESTED if instances else Verdict.UNKNOWN
                result = Result(core, verdict, instances=instances, sizes=tuple(sizes), remaining=remaining)
                return replace(result, failed=facts[failed]) if failed >= 0 else result
        result = check_claim(core, effort)
        if result.verdict in _UNDECIDED:
            result = replace(result, examples=())
        if self.cache.folder and (data := evidence(result)):
            self.cache.put(key, {"evidence": data})
        elif result.verdict in _UNDECIDED and not result.remark:
            failed = facts.index(result.failed) if result.failed in facts else -1
            self.signed.put(key, [result.instances, result.sizes, result.remaining, failed])
        return result
