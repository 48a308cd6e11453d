"""Proved claims as lemmas: written out so that they stand alone, and chosen for a later claim.

Twelve are chosen: the four nearest, then those that share the rarest subterms and operators with it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, islice
from typing import Any, NamedTuple

from proofs_checks.kernel import Rejected
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.prover import limits
from theory.language import Claim, Definition, Term, Variable, content_key, show, terms_of
from theory.language.cores import typed_names, written_names


class Lemma(NamedTuple):
    """`entries` is the part of a certificate that proves the claim: the lemmas that it uses, then itself.

    `at` gives values for some of its variables, in the scope of the claim that it is to serve.
    """

    claim: Claim
    entries: list[dict[str, Any]]
    at: tuple[tuple[str, Term], ...] = ()


def _written_names(meaning: Variable | Definition) -> set[str]:
    """The other names that its line writes."""
    if isinstance(meaning, Definition):
        return written_names([meaning.raw]).difference(meaning.parameters)
    return typed_names([*meaning.law, *terms_of(meaning.conditions)]) - {meaning.name}


def standalone(claim: Claim, key: str, redeclared: Mapping[str, str] | None = None) -> str:
    """The claim with its scope, in the claim language. Some names may be given other lines."""
    scope, lines = claim.scope, dict[str, str]()

    def write(name: str) -> None:
        meaning = scope.names.get(name)
        if name not in lines and isinstance(meaning, Variable | Definition):
            above = _written_names(meaning)
            for other in filter(above.__contains__, scope.names):
                write(other)
            lines[name] = (redeclared or {}).get(name) or show(meaning)

    declared = typed_names(variable.term for variable in scope.variables)
    declared.update(*(variable.index_of.names for variable in scope.variables if variable.index_of))
    for size in scope.sizes:
        if size not in declared:  # the line that brought it in has been left out
            lines[size] = f"let {key}_{size} : {size} x 1"
    for name in scope.names:
        write(name)
    assumptions = [f"assume {show(fact)}" for fact in scope.assumed]
    return "\n".join([*lines.values(), *assumptions, show(replace(claim, name=key, slip=False))])


def as_lemma(claim: Claim, key: str, certificate: dict[str, Any]) -> Lemma | None:
    text = standalone(claim, key)
    with suppress(Rejected):
        if read_lemma(text).statement == claim.statement:
            entry = {"key": key, "text": text, "links": certificate["links"]}
            return Lemma(read_lemma(text), [*certificate["lemmas"], entry])
    return None


def key_of(claim: Claim) -> str:
    return f"claim_{content_key(claim)[:12]}"


def _outline(term: Term, depth: int) -> Hashable:
    """The operators of a term down to this depth. Below it, any term is like a variable."""
    while term.op == "ref":
        term = term.args[0]
    if not depth or not term.args:
        return None
    return term.op, *(_outline(arg, depth - 1) for arg in term.args)


def _features(claim: Claim) -> list[Hashable]:
    """What a lemma may share with a claim: subterms, their outlines, and pairs of operators."""
    compound = [term for term in claim.terms if term.args]
    depths = range(1, limits.DEEPEST_OUTLINE + 1)
    outlines = dict.fromkeys(_outline(term, depth) for term in compound for depth in depths)
    return [*claim.terms, *outlines, *combinations(sorted({term.op for term in compound}), 2)]


class Precedents:
    """The claims of one section, each of which may serve any below it, indexed by their features.

    `claim(place)` gives a claim, and `proof(place)` what is proved outright there, with its certificate.
    """

    def __init__(
        self, claim: Callable[[int], Claim], proof: Callable[[int], tuple[Claim, dict[str, Any]] | None]
    ) -> None:
        self._claim, self._proof = cache(claim), proof
        self._features: list[list[Hashable]] = []
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        self._lemma = cache(self._as_lemma)

    def _as_lemma(self, place: int) -> Lemma | None:
        if (proof := self._proof(place)) is None:
            return None
        claim, certificate = proof
        return as_lemma(claim, key_of(claim), certificate)

    def candidates(self, place: int) -> list[int]:
        """The places just above, then those with the rarest features in common. No verdict bears on them."""
        for new in range(len(self._features), place + 1):
            self._features.append(_features(self._claim(new)))
            for feature in self._features[new]:
                self._places[feature].append(new)
        scores: dict[int, float] = defaultdict(float)
        for feature in self._features[place]:
            count = bisect_left(self._places[feature], place)
            for other in self._places[feature][max(count - limits.MOST_CANDIDATES, 0) : count]:
                scores[other] += 1 / count
        nearest = range(place - 1, -1, -1)
        alike = sorted(scores, key=lambda other: (scores[other], other), reverse=True)
        ranked = [*nearest[: limits.NEAREST_PRECEDENTS], *alike, *nearest[: limits.MOST_CANDIDATES]]
        return list(dict.fromkeys(ranked))[: limits.MOST_CANDIDATES]

    def lemmas(self, place: int) -> list[Lemma]:
        """The best of the candidates that are proved, in their written order."""
        chosen = islice(filter(self._lemma, self.candidates(place)), limits.MOST_PRECEDENTS)
        return list(filter(None, map(self._lemma, sorted(chosen))))
