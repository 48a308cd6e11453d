"""What the tests at instances found when a chapter was last read, so that an edit repeats few of them.

A question holds all that its answer depends on, so no answer is stale. None is a verdict.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import blake2b
from itertools import chain, islice
from typing import TypeVar

from proofs_checks.engine.signing import SignedCache

Answer = bool | None
Found = TypeVar("Found")
_MOST_KEPT = 6000  # answers of one chapter, the latest used
_DIGEST_BYTES = 12
_ANSWERS: ContextVar[dict[str, Answer] | None] = ContextVar("answers", default=None)


@contextmanager
def remembering(signed: SignedCache, key: str) -> Iterator[None]:
    """Inside it, answers are looked up among those kept under the key, and added to them."""
    answers: dict[str, Answer] = signed.get(key) or {}
    outer = _ANSWERS.set(answers)
    try:
        yield
    finally:
        _ANSWERS.reset(outer)
    signed.put(key, dict(list(answers.items())[-_MOST_KEPT:]))


def remembered(question: Callable[[], str], answer: Callable[[], Answer]) -> Answer:
    """Where nothing is being remembered, the question is not even put into words."""
    answers = _ANSWERS.get()
    if answers is None:
        return answer()
    digest = blake2b(question().encode(errors="surrogatepass"), digest_size=_DIGEST_BYTES).hexdigest()
    found = answers[digest] = answers.pop(digest) if digest in answers else answer()
    return found


def unless_fruitless(question: Callable[[], str], search: Iterable[Found]) -> Iterator[Found]:
    """What a lazy search finds. One that is known to find nothing is not started."""
    search, first = iter(search), list[Found]()

    def finds_any() -> bool:
        first.extend(islice(search, 1))
        return bool(first)

    if remembered(question, finds_any):
        yield from chain(first, search)
