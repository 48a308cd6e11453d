"""The checked certificate of one link: its theorems, how each was made, and what each rests on."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from proofs_checks.algebra.equations import Replacement, as_sides, replacements
from proofs_checks.algebra.known import Known
from proofs_checks.algebra.relevance import variables_of
from proofs_checks.algebra.replacing import size
from proofs_checks.algebra.words import all_letters, row_partition
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.replay import STEPS, Replay, read_lemma
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from proofs_checks.lessons.derivation.reasons import is_named, law_title, phrase, since
from theory.language import Claim, Fact, Link, Property, core_of, subterms, terms_of
from theory.language.definitions import sufficient

DERIVED = "from above"
MOST_DERIVED, LARGEST_DERIVED = 40, 60
MOST_TERMS_CITED = 12
_METHODS = {
    "eigenvector": "an eigenvector of the largest eigenvalue",
    "spectral_theorem": "the spectral theorem",
    "eigenvalue_order_theorem": "the order of the eigenvalues",
    "mellin_cancellation_theorem": "the distribution of a ratio settling that of its numerator",
    "laplace": "the expansion of a determinant by rows",
    "summed": "summing over the index",
    "interchange": "changing the order of summation",
    "generalised_inverse": "A ginv(A) A = A",
    "whole": "a positive whole number being at least 1",
    "dimension": "every size being at least 1",
}
# Laws too elementary to be worth naming in a summary.
_SILENT = {"inverse", "one_sided_inverse", "semidefinite_is_symmetric", "order_is_antisymmetric", "root"}
_SILENT |= {"index_is_a_unit", "overlap_of_units", "inverse_commutes", "definite_at_column", "pair_is_dual"}
_SILENT |= {"ones_length"}


class Origin(NamedTuple):
    """A kernel rule, what it was applied to, and the theorems among that."""

    rule: str
    args: list[Any]
    premises: list[Theorem]

    @property
    def law(self) -> str:
        return self.args[0].name if self.rule == "instance" else ""

    @property
    def title(self) -> str:
        """Of the law, or of that part of it which is used."""
        law, link, *_, place = self.args
        return law_title(law, link, place)


def _theorems_in(args: Any) -> Iterator[Theorem]:
    if isinstance(args, Theorem):
        yield args
    elif isinstance(args, list):
        for arg in args:
            yield from _theorems_in(arg)


def is_covariance(fact: Fact) -> bool:
    """Whether it says that a multiple such as sigma^2 V is semidefinite, as declaring a covariance does."""
    return isinstance(fact, Property) and fact.name == "positive semidefinite" and fact.term.op == "scale"


class Record(Known):
    def __init__(self, claim: Claim, link: Link, certificate: Mapping[str, Any], index: int) -> None:
        lemmas = {entry["key"]: read_lemma(entry["text"]) for entry in certificate["lemmas"]}
        replay = Replay(core_of(claim), link, certificate["links"][index], lemmas)
        self.assumed = replay.assumed
        self.origins: dict[Theorem, Origin] = {}
        self.theorems: dict[Judgement, Theorem] = {}  # those that hold in every case
        for made, (rule, *data) in zip(replay.made, certificate["links"][index]["steps"], strict=True):
            if isinstance(made, Theorem):
                args = replay.read(STEPS[rule][1], data)
                self.origins[made] = Origin(rule, args, list(dict.fromkeys(_theorems_in(args))))
                if not made.cases:
                    self.theorems.setdefault(made.judgement, made)
        super().__init__(replay.setting, self.theorems)
        self.claim = claim  # whose unused defines may still name a part

    def goals_of(self, conclusion: Fact) -> list[Judgement]:
        return [goal for part in sufficient(conclusion) for goal in self.translator.judgements(part)]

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
        facts = [fact for fact in dict.fromkeys(self.hypotheses) if fact in used and not is_covariance(fact)]
        return self._bearing_on(judgements, facts)

    def _bearing_on(self, judgements: Sequence[Judgement], facts: list[Fact]) -> list[Fact]:
        """Without the facts that share no name with some theorems, even through others.

        A search may multiply by a positive scalar that it finds at hand, and divide by it again.
        """
        atoms = (self.algebra.atoms[x] for x in all_letters(x.poly for x in judgements))
        reached = {atom.args[0] for atom in atoms if atom.kind == "var"}
        names = {fact: variables_of(self.claim, fact.terms) for fact in facts}
        while more := set().union(*(used for used in names.values() if used & reached)) - reached:
            reached |= more
        return [fact for fact in facts if names[fact] <= reached or not reached]

    def summary(self, *judgements: Judgement, otherwise: str = "multiply out") -> str:
        """The main theorem and the hypotheses from which the certificate has these, as a reason."""
        theorems = [self.theorems[x] for x in judgements if x in self.theorems]
        used = [x for theorem in theorems for x in self.ancestry(theorem, whole=False)]
        origins = [self.origins[x] for x in used if x.kind != INVERTIBLE or x in theorems]
        laws = [x for x in origins if x.law and x.law not in _SILENT]
        if all(x.op != "pinv" for x in subterms(terms_of([*self.hypotheses, *self.link.conclusions]))):
            laws = [x for x in laws if x.law != "penrose"]  # the claim has no word of that inverse
        methods = [self._method(x) for x in origins if x.rule in _METHODS]
        # The theorem that comes last is the one that the others only prepare for.
        is_sole = len({x.law for x in laws}) == 1
        names = [*methods, *(x.title for x in laws if is_sole or is_named(x.args[0]))]
        if not names and all(x.kind == ZERO for x in judgements) and any(x.law == "inverse" for x in origins):
            names = ["the equations that define the inverse"]
        return phrase(f"by {names[-1]}" if names else "", since(self.hypotheses_of(*judgements))) or otherwise

    def _method(self, origin: Origin) -> str:
        """To sum the values of a `for all` at the columns of I is to read off its coefficient."""
        parts = self.origins[origin.premises[0]].premises if origin.rule == "summed" else []
        is_coefficient = parts and all(self.origins[part].rule == "at_values" for part in parts)
        return "comparing coefficients" if is_coefficient else _METHODS[origin.rule]

    def reason_for(self, fact: Fact) -> str:
        """All that the proof of a fact uses, in one line."""
        return self.summary(*self.goals_of(fact))

    @cached_property
    def _proved(self) -> dict[Poly, Theorem]:
        """The certificate's equations that can be written down, each once, without its sign or transpose."""
        found: dict[Poly, Theorem] = {}
        for (kind, poly), theorem in self.theorems.items():
            if kind == ZERO and 0 < len(poly.terms) <= MOST_TERMS_CITED and (poly := self.plain(poly)):
                atoms = self.algebra.atoms
                hidden = any(atoms[x].kind in ("eigenvector", "eigenbasis") for x in all_letters([poly]))
                if not hidden and not any(x in found for x in (poly, -poly, poly.T, -poly.T)):
                    found[poly] = theorem
        return found

    @cached_property
    def laws(self) -> list[Replacement]:
        """The certificate's uses of laws and lemmas, other than those that say what a function means."""
        rules = []
        for poly, theorem in self._proved.items():
            origin = self.origins[theorem]
            if origin.law not in ("", "inverse", "penrose"):
                rules += replacements(*as_sides(poly), f"by {origin.title}", theorem=theorem)
            elif origin.rule == "laplace":
                rules += replacements(*as_sides(poly), "by expanding along the rows", theorem=theorem)
        return rules

    @cached_property
    def derived(self) -> list[Replacement]:
        """The shortest of the equations that the certificate works out."""
        found = [
            (poly, theorem)
            for poly, theorem in self._proved.items()
            if self.origins[theorem].rule in ("combine", "substitute", "cases")
            and size(poly) <= LARGEST_DERIVED
            and not (row_partition(poly) or row_partition(poly.T))
        ]
        return [
            rule
            for poly, theorem in sorted(found, key=lambda pair: size(pair[0]))[:MOST_DERIVED]
            for rule in replacements(*as_sides(poly), DERIVED, cost=2 + size(poly) / 10, theorem=theorem)
        ]
