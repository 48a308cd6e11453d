"""Replays a certificate against a claim. Nothing else can say that a claim is proved.

A certificate is plain data: `{"lemmas": [{"key", "text", "links"}], "links": [...]}`. Each link is
`{"assumed": [...], "steps": [...]}`, and each step `[name, *arguments]` makes a size, a polynomial or a
theorem out of earlier steps, which it names by position.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from math import prod
from typing import Any, NamedTuple

from flint import fmpq

from proofs_checks.kernel.algebra import Poly, Rejected, require
from proofs_checks.kernel.functions import apply
from proofs_checks.kernel.indices import index, summation
from proofs_checks.kernel.lemmas import library, measured_lemma
from proofs_checks.kernel.quantifiers import generic, ginv, statement, witness
from proofs_checks.kernel.rules import RULES, Theorem, evident
from proofs_checks.kernel.setting import Setting, obligations
from theory.language import Claim, Fact, Link, Problem, Size
from theory.language.sizes import check_size

MOST_WORK = 1_500_000  # for a whole certificate, with its lemmas, in the units of `Algebra.spend`
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
_RATIONAL = re.compile(r"-?[0-9]{1,1000}(/[1-9][0-9]{0,1000})?")


class Acceptance(NamedTuple):
    """What a certificate proves: the claim, where its `conditions` hold, given the theorems it `rests_on`."""

    conditions: tuple[Fact, ...]
    rests_on: tuple[str, ...]


def read_lemma(text: str) -> Claim:
    """The claim of a text that holds one, with its declarations."""
    return measured_lemma(text)[0]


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
    "index": (
        lambda setting, k, size: index(setting.algebra, k, setting.algebra.dimension(size)),
        (int, Size),
    ),
    "summation": (lambda _, e, body: summation(e, body), (Poly, Poly)),
    "generic": (lambda _, like, k, name, flag: generic(like, k, name, flag), (Poly, int, str, int)),
    "statement": (
        lambda _, word, free, ifs, thens: statement(word, free, ifs, thens),
        (str, [Poly], [(str, Poly)], [(str, Poly)]),
    ),
    "witness": (lambda _, letter, place: witness(letter, place), (Poly, int)),
    "ginv": (lambda _, text, A: ginv(text, A), (str, Poly)),
    "apply": (lambda _, function, args: apply(function, args), (str, [Poly | Size])),
    "product": (lambda _, factors: prod(factors[1:], start=factors[0]), ([Poly],)),
    "sum": (_sum, (Size, Size, [(fmpq, Poly)])),
}
STEPS: dict[str, tuple[Callable[..., Any], tuple[object, ...]]] = {**_VALUES, **RULES}


def _find(key: str, lemmas: Mapping[str, Claim]) -> Claim | None:
    """A certificate's own lemma hides a law of its name, so a new law never spoils a saved proof."""
    return lemmas.get(key) or library("laws").get(key) or library("theorems").get(key)


def _weight(made: Size | Poly | Theorem) -> int:
    if isinstance(made, Theorem):
        return made.poly.weight + len(made.cases)
    return made.weight if isinstance(made, Poly) else len(made.terms)


class Replay:
    """The steps of one link, carried out. `made[i]` is what step i made, and `used` the claims applied."""

    def __init__(
        self,
        claim: Claim,
        link: Link,
        proof: Mapping[str, Any],
        lemmas: Mapping[str, Claim],
        allowance: float = MOST_WORK,
    ) -> None:
        self.lemmas = lemmas
        self.made: list[Any] = []
        self._weights: list[int] = []
        self.used: dict[str, Claim] = {}
        needed = dict(enumerate(obligations(link)))
        self.assumed = [needed[place] for place in dict.fromkeys(proof["assumed"])]
        self.setting = Setting(claim, link, self.assumed)
        self.algebra = self.setting.algebra
        self.algebra.allowance = allowance
        for step in proof["steps"]:
            try:
                name, *args = step
                require(name in STEPS, "there is no such rule")
                make, types = STEPS[name]
                values = self.read(types, args)
                self.algebra.spend(3)
                made = make(self.setting, *values)
            except (Rejected, Problem) as error:
                raise Rejected(f"step {len(self.made)}: {error}") from None
            except _MALFORMED as error:
                raise Rejected(f"step {len(self.made)} is malformed") from error
            self.made.append(made)
            self._weights.append(_weight(made))
        shown = {made.judgement for made in self.made if isinstance(made, Theorem) and not made.cases}
        for goal in self.setting.goals():
            require(
                evident(goal) or goal in shown or goal in self.setting.givens,
                "the steps do not reach the claim",
            )

    def read(self, kind: Any, data: Any) -> Any:
        """One argument of a step, of the type that its rule states. Reading it pays for one pass over it."""
        form, given = type(kind), type(data)
        if given is int and data >= 0 and kind is not int and form is not tuple:
            if data >= len(self.made) or not isinstance(self.made[data], kind):
                raise Rejected("an argument does not name an earlier step of the right type")
            self.algebra.allowance -= self._weights[data]
            return self.made[data]
        if given is list and form in (tuple, list):
            self.algebra.allowance -= len(data)
            kinds = kind if form is tuple else kind * len(data)
            return [self.read(each, item) for each, item in zip(kinds, data, strict=True)]
        if given is dict and form is dict:
            return {name: self.read(kind[str], item) for name, item in data.items()}
        if given is str and kind is fmpq:
            self.algebra.allowance -= len(data) // 32
            return _rational(data)
        if given is str and kind is Claim:
            if (lemma := _find(data, self.lemmas)) is None:
                raise Rejected("there is no such axiom, theorem or lemma")
            return self.used.setdefault(data, lemma)
        require(given is kind and (kind is str or data >= 0), "an argument is malformed")
        return data


class _Proof(NamedTuple):
    """What is kept of the replay of all the links of one claim."""

    assumed: tuple[Fact, ...]
    used: dict[str, Claim]
    work: float
    cited: set[str]


def _replay(claim: Claim, proofs: Sequence[Any], lemmas: Mapping[str, Claim], allowance: float) -> _Proof:
    if claim.statement is None:
        raise Rejected(f"the claim is ill-formed: {claim.problem and claim.problem.message}")
    require(len(proofs) == len(claim.statement.links), "each link of the claim needs one proof")
    assumed: list[Fact] = []
    used: dict[str, Claim] = {}
    cited: set[str] = set()
    left = allowance
    for link, proof in zip(claim.statement.links, proofs, strict=True):
        replay = Replay(claim, link, proof, lemmas, left)
        assumed += replay.assumed
        used |= replay.used
        cited |= replay.algebra.cited
        left = replay.algebra.allowance
    return _Proof(tuple(dict.fromkeys(assumed)), used, allowance - left, cited)


@lru_cache(maxsize=256)
def _accepted(lemma: Claim, digest: bytes) -> list[_Proof]:
    """The last replay that accepted the proof of this lemma with this digest, if there was one."""
    return []


def _replay_lemma(lemma: Claim, links: Any, lemmas: Mapping[str, Claim], allowance: float) -> _Proof:
    """The very same proof, from the very same lemmas, is replayed only once."""
    kept = _accepted(lemma, sha256(ascii(links).encode()).digest())
    for proof in kept:
        if all(_find(key, lemmas) is claim for key, claim in proof.used.items()):
            return proof
    proof = _replay(lemma, links, lemmas, allowance)
    require(not proof.assumed, "a lemma must be proved outright")
    kept[:] = [proof]
    return proof


def verify(claim: Claim, certificate: Any) -> Acceptance:
    """Raises Rejected unless the certificate proves the claim. A rule named `..._theorem` is classical."""
    lemmas: dict[str, Claim] = {}
    proofs: list[_Proof] = []
    left: float = MOST_WORK
    try:
        for entry in certificate["lemmas"]:
            lemma, reading = measured_lemma(entry["text"])
            left -= reading * (2 + len(entry["links"]))
            require(left >= 0, "the lemmas pass the limit on the work of one proof")
            proofs.append(_replay_lemma(lemma, entry["links"], lemmas, left))
            left -= proofs[-1].work
            lemmas[entry["key"]] = lemma
        proofs.append(_replay(claim, certificate["links"], lemmas, left))
    except Rejected:
        raise
    except _MALFORMED as error:
        raise Rejected("the certificate is malformed") from error
    applied = {item for proof in proofs for item in proof.used.items()}
    rests_on = {key for key, used in applied if used is library("theorems").get(key)}
    rests_on.update(*(proof.cited for proof in proofs))
    links = [link for part in (*certificate["lemmas"], certificate) for link in part["links"]]
    rests_on.update(name for link in links for name, *_ in link["steps"] if name.endswith("_theorem"))
    return Acceptance(proofs[-1].assumed, tuple(sorted(rests_on)))
