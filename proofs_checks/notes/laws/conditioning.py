"""The conditional law of one part of a normal vector, against what its partitioned law gives."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.findings import Blame, Finding
from proofs_checks.notes.misses import KINDS, Misses
from proofs_checks.notes.readings import Trial, stated
from theory.language import Relation, Span, Term, builders, make_claim
from theory.language.builders import ZERO_TERM, applied
from theory.notes import trees
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Meaning

_LAWS_KEPT = 12


class Joint(NamedTuple):
    parts: tuple[Term, ...]
    means: tuple[Term, ...]
    cov: tuple[Term, ...]  # row by row
    section: int


class Conditional(NamedTuple):
    """`subject | given = value`, with its `E` or its `Cov` as the text gives it."""

    subject: Term
    given: Term
    value: Term
    moment: str
    stated: Term


def _minus(left: Term, right: Term) -> Term:
    return left if builders.is_zero(right) else applied("add", left, applied("neg", right))


def _formulas(joint: Joint, said: Conditional) -> Iterator[Term]:
    """The standard one, with either block off the diagonal for the transpose of the other."""
    own = joint.parts.index(said.subject)
    corner, pivot = joint.cov[3 * own], applied("inverse", joint.cov[3 - 3 * own])
    left, right = joint.cov[1 + own], joint.cov[2 - own]
    for before, after in dict.fromkeys(
        [(left, right), (left, builders.primed(left)), (builders.primed(right), right)]
    ):
        if said.moment == "E":
            shift = builders.product([before, pivot, _minus(said.value, joint.means[1 - own])])
            yield shift if builders.is_zero(joint.means[own]) else applied("add", joint.means[own], shift)
        else:
            yield _minus(corner, builders.product([before, pivot, after]))


class Conditioner:
    def __init__(self, blamer: Blamer) -> None:
        self.reader, self.knowledge, self.notation = blamer.reader, blamer.knowledge, blamer.notation
        self.laws: list[tuple[Term, Term, Term, int]] = []  # vector, mean, covariance and section

    def note(self, subject: Term, mean: Term, cov: Term) -> None:
        self.laws = [*self.laws[-_LAWS_KEPT:], (subject, mean, cov, self.knowledge.section)]

    def unfolded(self, term: Term) -> Term:
        body = self.knowledge.meaning(term.value).body if term.op == "name" else None
        return body or term

    def halves(self, term: Term) -> tuple[Term, ...]:
        term = self.unfolded(term)
        term = term.args[0] if term.op == "transpose" else term
        if builders.is_zero(term):
            return ZERO_TERM, ZERO_TERM
        if term.op != "block" or len(term.args) != 2:
            return ()
        return tuple(cell.args[0] if cell.op == "transpose" else cell for cell in term.args)

    def joint(self, said: Conditional) -> Joint | None:
        """The latest law of the two together. Its vector and its matrices may have been partitioned since."""
        for subject, mean, cov, section in reversed(self.laws):
            parts, means, blocks = self.halves(subject), self.halves(mean), self.unfolded(cov)
            if set(parts) == {said.subject, said.given} and len(set(parts)) == 2:
                is_whole = means and blocks.op == "block" and blocks.value == (2, 2)
                return Joint(parts, means, blocks.args, section) if is_whole else None
        return None

    def judge(self, said: Conditional, finding: Finding) -> Blame | None:
        """If the formula is right the finding says so."""
        joint = self.joint(said)
        right = self.unfolded(said.stated)
        if joint is None or not trees.has_op(right, "inverse", "div", "mul"):
            return None
        formulas = list(_formulas(joint, said))
        if builders.flattened(right) in map(builders.flattened, formulas):
            finding.restate("the standard formula for a conditional normal law")
            return None
        free = dict.fromkeys(trees.names_in(*joint.parts, said.value), Meaning())
        false: list[Trial] = []
        for formula in formulas:
            standard = Relation("=", Term(said.moment, (said.subject,), (said.given.value,)), formula)
            outcome = self.reader.decide(stated(Relation("=", formula, right)))
            if (trial := outcome.holding) and trial.built:
                guess = trees.on_terms(standard, lambda term: trees.shown(term, conditions=True))
                trial.built = replace(trial.built, assuming=(*trial.built.assuming, guess))
                if joint.section == self.knowledge.section:
                    finding.hold(trial)
                return None
            trial = self.reader.attempt(outcome.statement, Reading(free))
            if trial.truth or outcome.may_hold:
                return None
            false += [trial] if trial.truth is False else []
        known = self.knowledge.closure([*joint.parts, *joint.means, *joint.cov, said.value], free)
        rests = {name for name, meaning in self.knowledge.closure([right], free).items() if not meaning.body}
        if not false or not rests <= known.keys():
            return None
        return self.blame(false, joint, right.span if right is not said.stated else None)

    def blame(self, false: list[Trial], joint: Joint, span: Span | None) -> Blame:
        far = () if joint.section == self.knowledge.section else (rules.FAR,)
        for kind in KINDS:
            for trial in false:
                assert trial.built is not None
                if miss := next(Misses(self.notation, trial).of_kind(kind, on_left=False), None):
                    return _blame(trial, miss.new, (rules.CONDITIONAL, rules.ONE_EDIT, *far), span)
        standard = Misses(self.notation, false[0]).relation.left
        return _blame(false[0], Relation("=", standard, standard), (rules.CONDITIONAL, *far), span)


def _blame(trial: Trial, meant: Relation, found: tuple[rules.Rule, ...], span: Span | None) -> Blame:
    built = trial.built
    assert built is not None
    claim = make_claim("", stated(meant), built.claim.scope)
    return Blame(built.claim, found, claim, built.assuming, built.grounds, built.written, span)
