"""Replays a certificate against a claim. Nothing else can say that a claim is proved.

A certificate is plain data: `{"lemmas": [{"key", "text", "links"}], "links": [...]}`. Each link is
`{"assumed": [...], "steps": [...]}`, and each step `[name, *arguments]` makes a size, a polynomial or a
theorem out of earlier steps, which it names by position.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from flint import fmpq

from proofs_checks.kernel.algebra import Poly, Rejected, require
from proofs_checks.kernel.functions import FUNCTIONS
from proofs_checks.kernel.rules import RULES, Theorem, evident
from proofs_checks.kernel.setting import Setting, obligations
from theory.language import Claim, Document, Fact, Link, Size, Source, read_claims, read_source
from theory.language.parser import check_size

MOST_STEPS = 200_000
_RATIONAL = re.compile(r"-?[0-9]{1,1000}(/[1-9][0-9]{0,1000})?")


class Acceptance(NamedTuple):
    """What a certificate proves: the claim, where its `conditions` hold, given the theorems it `rests_on`."""

    conditions: tuple[Fact, ...]
    rests_on: tuple[str, ...]


@cache
def library(name: str) -> dict[str, Claim]:
    """The elementary `laws`, or the classical `theorems`. Both are taken on trust."""
    document = Document()
    read_claims(read_source(Path(__file__).with_name(f"{name}.claims")), document)
    return {claim.name: claim for claim in document.claims}


@lru_cache(maxsize=256)
def read_lemma(text: str) -> Claim:
    """The last claim of a text."""
    document = Document()
    read_claims(Source("<lemma>", text), document)
    require(document.claims and not document.problems, "a lemma is ill-formed")
    return document.claims[-1]


@lru_cache(maxsize=1024)
def _rational(text: str) -> fmpq:
    require(_RATIONAL.fullmatch(text), "a number is not rational")
    return fmpq(*map(int, text.split("/")))


def _size(setting: Setting, terms: Sequence[tuple[fmpq, Sequence[str]]]) -> Size:
    require(all(c.q == 1 for c, _ in terms), "a size has whole coefficients")
    size = Size.sum((tuple(sorted(names)), int(c)) for c, names in terms)
    require(size.names.issubset(setting.claim.sizes), "a size name is not the claim's")
    check_size(size, None)
    return size


def _sum(setting: Setting, rows: Size, cols: Size, terms: Sequence[tuple[fmpq, Poly]]) -> Poly:
    algebra = setting.algebra
    return algebra.sum(
        algebra.dimension(rows), algebra.dimension(cols), (poly.scaled(c) for c, poly in terms)
    )


def _injection(setting: Setting, offset: Size, length: Size, total: Size) -> Poly:
    algebra = setting.algebra
    return algebra.word(algebra.injection(offset, length, total), algebra.dimension(total))


# The steps that make sizes and polynomials. They assert nothing.
_VALUES: dict[str, tuple[Callable[..., Size | Poly], tuple[object, ...]]] = {
    "size": (_size, ([(fmpq, [str])],)),
    "count": (lambda setting, size: setting.algebra.count(size), (Size,)),
    "var": (Setting.variable, (str,)),
    "identity": (lambda setting, size: setting.algebra.identity(setting.algebra.dimension(size)), (Size,)),
    "injection": (_injection, (Size, Size, Size)),
    "apply": (lambda _, function, args: FUNCTIONS[function](*args), (str, [Poly | Size])),
    "product": (lambda _, factors: prod(factors[1:], start=factors[0]), ([Poly],)),
    "sum": (_sum, (Size, Size, [(fmpq, Poly)])),
}
STEPS: dict[str, tuple[Callable[..., Any], tuple[object, ...]]] = {**_VALUES, **RULES}


class Replay:
    """The steps of one link, carried out. `made[i]` is what step i made."""

    def __init__(
        self, claim: Claim, link: Link, proof: Mapping[str, Any], lemmas: Mapping[str, Claim]
    ) -> None:
        self.lemmas = lemmas
        self.made: list[Any] = []
        self.rests_on: set[str] = set()
        self.used: dict[str, Claim] = {}
        needed = obligations(link)
        self.assumed = [needed[index] for index in self.read([int], proof["assumed"])]
        self.setting = Setting(claim, link, self.assumed)
        require(len(proof["steps"]) <= MOST_STEPS, f"a proof may have at most {MOST_STEPS:,} steps")
        for name, *args in proof["steps"]:
            try:
                make, types = STEPS[name]
                self.made.append(make(self.setting, *self.read(types, args)))
            except Rejected as error:
                raise Rejected(f"step {len(self.made)}: {error}") from None
        shown = {made.judgement for made in self.made if isinstance(made, Theorem) and not made.cases}
        for goal in self.setting.goals():
            require(
                evident(goal) or goal in shown or goal in self.setting.givens,
                "the steps do not reach the claim",
            )

    def read(self, kind: Any, data: Any) -> Any:
        """One argument of a step, of the type that its rule states."""
        form = type(kind)
        if form is tuple:
            return [self.read(each, item) for each, item in zip(kind, data, strict=True)]
        if form is list:
            return [self.read(kind[0], item) for item in data]
        if form is dict:
            return {name: self.read(kind[str], item) for name, item in data.items()}
        if kind is fmpq:
            return _rational(data)
        if kind is Claim:
            return self.lemma(data)
        if type(data) is not (str if kind is str else int) or (kind is not str and data < 0):
            raise Rejected("an argument is malformed")
        if kind is str or kind is int:
            return data
        require(isinstance(self.made[data], kind), "an argument names a step of the wrong type")
        return self.made[data]

    def lemma(self, key: str) -> Claim:
        if key in self.lemmas:
            return self.used.setdefault(key, self.lemmas[key])
        if key in library("laws"):
            return library("laws")[key]
        self.rests_on.add(key)
        return library("theorems")[key]


def _replay_links(claim: Claim, proofs: Sequence[Any], lemmas: Mapping[str, Claim]) -> list[Replay]:
    if claim.statement is None:
        raise Rejected("the claim is ill-formed")
    require(len(proofs) == len(claim.statement.links), "each link of the claim needs one proof")
    return [
        Replay(claim, link, proof, lemmas) for link, proof in zip(claim.statement.links, proofs, strict=True)
    ]


@lru_cache(maxsize=256)
def _replays_of(text: str, links: str) -> dict[frozenset[tuple[str, Claim]], set[str]]:
    """For one proof of one lemma: each set of lemmas that it was accepted with, and what it then rested on."""
    return {}


def _accept_lemma(text: str, links: Any, lemmas: Mapping[str, Claim]) -> set[str]:
    """The theorems that a lemma rests on. The very same proof is replayed only once."""
    accepted = _replays_of(text, repr(links))
    for used, rests_on in accepted.items():
        if used <= lemmas.items():
            return rests_on
    replays = _replay_links(read_lemma(text), links, lemmas)
    require(not any(replay.assumed for replay in replays), "a lemma must be proved outright")
    used = frozenset(item for replay in replays for item in replay.used.items())
    return accepted.setdefault(used, {name for replay in replays for name in replay.rests_on})


def verify(claim: Claim, certificate: Any) -> Acceptance:
    """Raises Rejected unless the certificate proves the claim."""
    lemmas: dict[str, Claim] = {}
    rests_on: set[str] = set()
    try:
        for entry in certificate["lemmas"]:
            rests_on |= _accept_lemma(entry["text"], entry["links"], lemmas)
            lemmas[entry["key"]] = read_lemma(entry["text"])
        replays = _replay_links(claim, certificate["links"], lemmas)
    except Rejected:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, AssertionError, RecursionError) as error:
        raise Rejected("the certificate is malformed") from error
    conditions = dict.fromkeys(fact for replay in replays for fact in replay.assumed)
    return Acceptance(
        tuple(conditions), tuple(sorted(rests_on.union(*(replay.rests_on for replay in replays))))
    )
