"""The checked certificate of one link: its theorems, how each was made, and what each rests on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.replay import STEPS, Replay, read_lemma
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.translation import INVERTIBLE, Judgement
from proofs_checks.lessons.derivation.matching import Substitution, note_invertible
from proofs_checks.lessons.derivation.wording import law_title, listed, said
from theory.language import Claim, Fact, Link

ALLOWANCE = 400_000  # products of terms, for all the algebra of one derivation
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


class Record:
    def __init__(self, claim: Claim, link: Link, certificate: Mapping[str, Any], index: int) -> None:
        lemmas = {entry["key"]: read_lemma(entry["text"]) for entry in certificate["lemmas"]}
        replay = Replay(claim, link, certificate["links"][index], lemmas)
        self.claim, self.link, self.assumed = claim, link, replay.assumed
        self.algebra, self.translator = replay.setting.algebra, replay.setting.translator
        self.algebra.allowance = ALLOWANCE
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

    def ancestry(self, theorem: Theorem) -> list[Theorem]:
        """The theorem and all that it was made from, in the certificate's order."""
        found, waiting = {theorem}, [theorem]
        while waiting:
            new = set(self.origins[waiting.pop()].premises) - found
            found |= new
            waiting += new
        return [other for other in self.origins if other in found]

    def hypotheses_of(self, theorem: Theorem) -> list[Fact]:
        used = {
            self.givens.get(x.judgement) for x in self.ancestry(theorem) if self.origins[x].rule == "given"
        }
        return [fact for fact in dict.fromkeys(self.hypotheses) if fact in used]

    def summary(self, *judgements: Judgement) -> str:
        """The laws and hypotheses from which the certificate has these, as a reason."""
        theorems = [self.theorems[x] for x in judgements if x in self.theorems]
        origins = [self.origins[x] for theorem in theorems for x in self.ancestry(theorem)]
        laws = [law_title(x.args[0]) for x in origins if x.law and x.law not in _SILENT]
        laws += [_METHODS[x.rule] for x in origins if x.rule in _METHODS]
        facts = [fact for theorem in theorems for fact in self.hypotheses_of(theorem)]
        facts += [self.givens[x] for x in judgements if x in self.givens]
        parts = [f"by {listed(laws[::-1], 4)}"] * bool(laws)
        parts += [f"since {listed(map(said, facts), 5)}"] * bool(facts)
        return ", ".join(parts) or "multiply out"
