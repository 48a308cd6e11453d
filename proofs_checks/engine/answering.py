"""A question to its answer: the first of the candidates whose claim both witnesses accept."""

from collections.abc import Callable
from contextlib import suppress

from proofs_checks.engine.cache import Cache
from proofs_checks.engine.results import Result, Verdict
from theory.language import Claim, Problem, content_key, show
from theory.language.questions import answered
from theory.language.scope import Answer

MOST_UNPROVED = 4  # candidates that seem true and get no proof, each of which costs a whole search


def answer(claim: Claim, judge: Callable[[Claim], Result], cache: Cache) -> Result:
    """The cache keeps the candidates that were tried. Each is judged again, like any claim."""
    key, tried, unproved = f"candidates {content_key(claim)}", [], []
    match cache.get(key):
        case [*saved] if all(isinstance(one, list) and len(one) == 2 for one in saved):
            for text, necessary in saved:
                result = _judged(claim, Answer(str(text), bool(necessary)), judge)
                if result and result.verdict == Verdict.PROVED:
                    return result
    from proofs_checks.questions import candidates

    for candidate in candidates(claim):
        result = _judged(claim, candidate, judge)
        if result is None:
            continue
        tried.append(candidate)
        if result.verdict == Verdict.PROVED:
            cache.put(key, tried)
            return result
        if result.verdict in (Verdict.TESTED, Verdict.CONDITIONAL):
            unproved.append(result)
            if len(unproved) == MOST_UNPROVED:
                break
    return Result(claim, Verdict.UNKNOWN, remark=_why_none(unproved))


def _judged(claim: Claim, candidate: Answer, judge: Callable[[Claim], Result]) -> Result | None:
    with suppress(Problem):
        claim = answered(claim, candidate)
        return judge(claim)
    return None


def _why_none(unproved: list[Result]) -> str:
    if not unproved:
        return "no answer was found"
    best = max(unproved, key=lambda result: bool(result.conditions))
    if best.conditions:
        needs = " and ".join(map(show, best.conditions))
        return f"no answer was proved outright: `{best.answer}` is one if you add `assume {needs}`"
    return f"no answer was proved, though `{best.answer}` held on every instance that was tried"
