"""The addresses within a page. They are made of names, so a link outlives the edits around its target.

A claim with no name is `claim-` and six digits that depend only on what it says. One that shares its name has
its file and section in front, as in `a-claims.Ridge.risk`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from proofs_checks.engine.results import Result
from theory.language import show

_NUMBERED = re.compile(r"(claim|line)_[0-9_]+")  # the name that a reader gives to a claim with none
_DIGEST = 6  # hexadecimal digits


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-") or "untitled"


def _lasting_name(result: Result) -> str:
    """A number moves when a line is added above it, so a claim with no name goes by what it says."""
    claim = result.claim
    if not _NUMBERED.fullmatch(claim.name):
        return _slug(claim.name)
    said = show(claim.raw) if claim.raw else claim.span.text if claim.span else ""
    return f"claim-{sha256(said.encode()).hexdigest()[:_DIGEST]}"


class Anchors:
    """Gives out each `id` of a page once."""

    def __init__(self, *taken: str) -> None:
        self._uses = Counter(taken)

    def new(self, *words: str) -> str:
        wanted = ".".join(_slug(word) for word in words if word)
        self._uses[wanted] += 1
        return wanted if self._uses[wanted] == 1 else f"{wanted}~{self._uses[wanted]}"

    def of_claims(self, claims: Sequence[tuple[str, Result]]) -> list[str]:
        """Each comes with the title of its chapter. A name that several have belongs to none of them."""
        names = [_lasting_name(result) for _, result in claims]
        counts = Counter(names)
        return [
            self.new(name) if counts[name] == 1 else self.new(title, result.claim.scope.section.title, name)
            for name, (title, result) in zip(names, claims, strict=True)
        ]
