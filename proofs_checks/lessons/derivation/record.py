"""The checked certificate of one link: its theorems, how each was made, and what each rests on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.replay import STEPS, Replay, read_lemma
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.translation import INVERTIBLE, Judgement
from proofs_checks.lessons.derivation.matching import Pattern, Substitution, note_invertible
from proofs_checks.lessons.derivation.wording import law_title, listed, since
from proofs_checks.prover.words import sole_letter
from theory.language import Claim, Fact, Link, Property

ALLOWANCE = 250_000  # products of terms, for all the algebra that one conclusion takes
_METHODS = {
    "cases": "a split into cases",
    "eigenvector": "an eigenvector of the largest eigenvalue",
    "laplace": "the expansion of a determinant by rows",
    "whole": "a positive whole number being at least 1",
    "dimension": "every size being at least 1",
}
# Laws too elementary to be worth naming in a summary.
_SILENT = {"inverse", "one_sided_inverse", "semidefinite_is_symmetric", "order_is_antisymmetric", "root"}


class Origin(NamedTuple):
    """A kernel rule, what it was applied to, and the theorems among that."""

    rule: str
    args: list[Any]
    premises: list[Theorem]

    @property
    def law(self) -> str:
        return self.args[0].name if self.rule == "instance" else ""


def _theorems_in(args: Any) -> Iterator[Theorem]:
    if isinstance(args, Theorem):
        yield args
    elif isinstance(args, list):
        for arg in args:
            yield from _theorems_in(arg)


def is_covariance(fact: Fact) -> bool:
    """Whether it says that a multiple such as sigma^2 V is semidefinite, as declaring a covariance does."""
    return isinstance(fact, Property) and fact.name == "positive semidefinite" and fact.term.op == "scale"


class Record:
    def __init__(self, claim: Claim, link: Link, certificate: Mapping[str, Any], index: int) -> None:
        lemmas = {entry["key"]: read_lemma(entry["text"]) for entry in certificate["lemmas"]}
        replay = Replay(claim, link, certificate["links"][index], lemmas)
        self.claim, self.link, self.assumed = claim, link, replay.assumed
        self.algebra, self.translator = replay.setting.algebra, replay.setting.translator
        self.refill()
        self.origins: dict[Theorem, Origin] = {}
        self.theorems: dict[Judgement, Theorem] = {}  # those that hold in every case
        for made, (rule, *data) in zip(replay.made, certificate["links"][index]["steps"], strict=True):
            if isinstance(made, Theorem):
                args = replay.read(STEPS[rule][1], data)
                self.origins[made] = Origin(rule, args, list(dict.fromkeys(_theorems_in(args))))
                if not made.cases:
                    self.theorems.setdefault(made.judgement, made)
        self.hypotheses = replay.setting.hypotheses
        self.givens: dict[Judgement, Fact] = {}
        for fact in self.hypotheses:
            with suppress(Rejected):
                for judgement in self.translator.judgements(fact):
                    self.givens.setdefault(judgement, fact)
        self.invertible: set[Poly] = set()
        for kind, poly in (*self.givens, *self.theorems):
            if kind == INVERTIBLE:
                note_invertible(poly, self.invertible)
        self.plain = Substitution(lambda poly: poly, self.invertible)

    def refill(self) -> None:
        self.algebra.allowance = ALLOWANCE

    def cancelled(self, poly: Poly) -> Poly:
        """Without each nonzero scalar that stands beside its reciprocal."""
        atoms = self.algebra.atoms
        for letter in {x for scalars, _ in poly.terms for x in scalars if atoms[x].kind == "pinv"}:
            base = atoms[letter].args[0]
            if base in self.invertible and sole_letter(base):
                one = self.algebra.number(1)
                poly = Pattern(base * self.algebra.word(letter)).replaced(poly, one)
        return poly

    def ancestry(self, theorem: Theorem, whole: bool = True) -> list[Theorem]:
        """The theorem and what it was made from, in order. Unless `whole`, not why inverses exist."""
        found, waiting = {theorem}, [theorem]
        while waiting:
            new = set(self.origins[waiting.pop()].premises) - found
            found |= new
            waiting += [other for other in new if whole or other.kind != INVERTIBLE]
        return [other for other in self.origins if other in found]

    def sole_law(self, theorem: Theorem) -> Theorem | None:
        """The use of a law that a theorem only restates."""
        while len((origin := self.origins[theorem]).premises) == 1 and origin.rule == "combine":
            if len(origin.premises[0].poly.terms) != len(theorem.poly.terms):
                return None
            theorem = origin.premises[0]
        return theorem if origin.law else None

    def hypotheses_of(self, *judgements: Judgement) -> list[Fact]:
        """Those that the proofs of some theorems use, in the order in which they were stated."""
        ancestors = [y for x in judgements if x in self.theorems for y in self.ancestry(self.theorems[x])]
        givens = (x.judgement for x in ancestors if self.origins[x].rule == "given")
        used = {self.givens.get(x) for x in (*givens, *judgements)}
        facts = [fact for fact in dict.fromkeys(self.hypotheses) if fact in used]
        return [fact for fact in facts if not is_covariance(fact)] or facts

    def summary(self, *judgements: Judgement, otherwise: str = "multiply out") -> str:
        """The laws and hypotheses from which the certificate has these, as a reason."""
        theorems = [self.theorems[x] for x in judgements if x in self.theorems]
        used = [x for theorem in theorems for x in self.ancestry(theorem, whole=False)]
        origins = [self.origins[x] for x in used if x.kind != INVERTIBLE or x in theorems]
        laws = [law_title(x.args[0]) for x in origins if x.law and x.law not in _SILENT]
        laws += [_METHODS[x.rule] for x in origins if x.rule in _METHODS]
        parts = [laws and f"by {listed(laws[::-1], 4)}", since(self.hypotheses_of(*judgements))]
        return ", ".join(part for part in parts if part) or otherwise
