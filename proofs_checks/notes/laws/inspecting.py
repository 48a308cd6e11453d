"""Looks again at each chain that has been followed, for what it says of probability."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from proofs_checks.notes.findings import Blame, Finding
from proofs_checks.notes.following import Follower
from proofs_checks.notes.laws.balance import lost_logarithm, misplaced_logarithm, own_parameter, unbalanced
from proofs_checks.notes.laws.binary import odd_logistic, odd_outcomes
from proofs_checks.notes.laws.blocks import Blocks
from proofs_checks.notes.laws.conditioning import Conditional, Conditioner
from proofs_checks.notes.laws.divergences import wrong_divergence
from proofs_checks.notes.laws.freedom import Freedom
from proofs_checks.notes.laws.identities import broken_identity, turned_inequality
from proofs_checks.notes.laws.kernels import odd_kernel, unturned
from proofs_checks.notes.laws.moments import (
    learn_moments,
)
from proofs_checks.notes.laws.normalising import unnormalised
from proofs_checks.notes.laws.pieces import odd_pieces
from proofs_checks.notes.laws.proportions import Proportions
from proofs_checks.notes.laws.rows import Row
from proofs_checks.notes.laws.sampling import Sampler
from proofs_checks.notes.laws.spreads import odd_spread
from proofs_checks.notes.laws.textbook import unusual_formula, unusual_margin
from proofs_checks.notes.laws.units import odd_units
from proofs_checks.notes.laws.variables import Variables
from proofs_checks.notes.rules import CONFIRMED, QUERY
from theory.language import Span, Term, builders
from theory.notes.distributions import SAMPLING, family_of
from theory.notes.numerals import scratch
from theory.notes.prose import Mood, mood_of
from theory.notes.stances import Stance
from theory.notes.statements import Chain, Formula, Law
from theory.notes.vocabulary import ORDERS

_OF_DENSITIES = re.compile(r"exp|e\^|log|ln|Gamma|binom|!|pi|cases|\(1-.*\)\^|\(.*[|;].*\)")
_OF_BLOCKS = re.compile(r"[A-Za-z]_\{\w,?\w\}|\^\{-1\}_\{\w,?\w\}")
_UP_TO_A_CONSTANT = re.compile(r"(?i)\b(?:up to|ignoring|dropping)(?=(?: \w+){0,3} constant)")
_OF_SIDES = {  # each check, and what a side must have to be worth it
    odd_outcomes: re.compile(r"(?:log|ln|\^).*[-+].*(?:log|ln|\^)"),
    lost_logarithm: re.compile(r"[fpq]\w*(?:_\{.*\})?\("),
    odd_logistic: re.compile(r"1[-+]e|\+1"),
    unusual_margin: re.compile("pm"),
    odd_units: re.compile(r"[sS]igma|sum.*(?:mu|bar)"),
    odd_spread: re.compile(r"sigma|(?<![a-z])s(?![a-z])"),
}
_MOMENTS = {"E": "E", "Var": "Cov", "Cov": "Cov"}


def _is_asserted(chain: Chain) -> bool:
    """These checks allow for a dropped constant, so words that say so deny nothing."""
    words, count = _UP_TO_A_CONSTANT.subn("", chain.topic)
    is_denied = Mood.DENYING in chain.mood and (not count or Mood.DENYING in mood_of(words))
    return not is_denied and chain.stance is not Stance.UNCLEAR


class Inspector:
    def __init__(self, follower: Follower) -> None:
        self.follower, self.knowledge, self.findings = follower, follower.knowledge, follower.findings
        self.notation = scratch(follower.knowledge.notation)
        self.sampler, self.conditioner = Sampler(follower.blamer), Conditioner(follower.blamer)
        self.proportions, self.blocks = Proportions(), Blocks(follower.knowledge.notation)
        self.variables = Variables()
        self.seen = 0  # findings

    def inspect(self, chain: Chain) -> None:
        if _is_asserted(chain):
            row = Row(chain, self.knowledge, self.notation)
            checks = (
                self.of_law,
                self.of_conditional_moments,
                self.of_moments,
                self.of_matrices,
                self.of_links,
                self.of_sides,
                self.of_densities,
            )
            with np.errstate(all="ignore"):
                for blame in (blame for check in checks for blame in check(row)):
                    self.report(chain, blame)
        if chain.relations in (["\\perp"], ["\\perp", "\\perp"]) and not chain.presented:
            self.of_independence(chain)
        self.seen = len(self.findings)

    def inspect_intervals(self, formulas: Sequence[Formula]) -> None:
        """One that stands alone is in no chain."""
        for formula in formulas:
            if formula.lone and not formula.chains and "pm" in formula.lone.text:
                self.seen = len(self.findings)
                self.inspect(Chain(formula.math, [formula.lone], []))

    def finding(self, chain: Chain, span: Span) -> Finding:
        """That of the link which ends there. One that holds may have a slip on both sides, and stays."""
        for finding in self.findings[self.seen :]:
            if finding.span == span and (finding.slip or not finding.claim):
                return finding
        self.findings.append(
            finding := Finding(chain.math, span, reason="it is compared with a standard law")
        )
        return finding

    def report(self, chain: Chain, blame: Blame | None) -> None:
        if blame and blame.sureness >= QUERY:
            finding = self.finding(chain, blame.span or chain.sides[-1].span)
            is_mended = finding.query and finding.suspicion and finding.suspicion.meant and not blame.meant
            finding.suspect(blame.weighed(CONFIRMED) if is_mended else blame)

    def of_law(self, row: Row) -> Iterator[Blame | None]:
        chain, law = row.chain, row.chain.states
        if law is None:
            if "\\sim" in chain.relations:
                self.variables.forget(chain.sides[0].name)
            return
        yield self.proportions.against_kernel(row, law)
        term = self.follower.term
        subjects = [each for side in law.subjects if (each := term(side.term))]
        parameters = [each for side in law.parameters if (each := term(side.term))]
        if name := law.subjects[0].name:
            written = list(filter(None, map(row.read, law.parameters)))
            yield own_parameter(builders.named(name), written, law.span, self.notation)
            self.variables.forget(name)
            if not (law.given or law.scale) and len(parameters) == len(written) == len(law.parameters):
                self.variables.name(row, name, law.family, written)
                learn_moments(self.follower.learner, name, law.family, parameters)
        if not subjects or len(parameters) < len(law.parameters) or (law.scale and not law.scale.term):
            return
        if law.family == "normal" and len(parameters) == 2:
            if not law.given:
                self.conditioner.note(subjects[0], *parameters)
            events = [[side.term for side in event] for event in law.given]
            yield from self.of_conditional(chain, subjects[0], events, parameters)
        elif law.family in SAMPLING:
            scale = law.scale and term(law.scale.term)
            subject = builders.applied("div", subjects[-1], scale) if scale else subjects[-1]
            yield from self.of_statistic(chain, law, subject, parameters)

    def of_statistic(
        self, chain: Chain, law: Law, subject: Term, parameters: list[Term]
    ) -> Iterator[Blame | None]:
        given = tuple(event[0].name or "?" for event in law.given)
        finding = self.finding(chain, chain.sides[-1].span)
        if not chain.presented and not any(side.doubtful for side in law.subjects[-1:]):
            yield self.sampler.law(law.family, Term("E", (subject,), given or None), parameters, finding)
        if not finding.claim:
            written = law.subjects[-1].term
            if written and law.scale and law.scale.term:
                written = builders.applied("div", written, law.scale.term)
            if written:
                yield Freedom(self.knowledge.notation, written, parameters, finding.span).blame(law.family)

    def of_independence(self, chain: Chain) -> None:
        terms = [term for side in chain.sides if (term := self.follower.term(side.term))]
        if len(terms) == 2 and len(chain.relations) == 2 and chain.stance is not Stance.UNCLEAR:
            self.sampler.independence(terms, self.finding(chain, chain.sides[-1].span))

    def of_conditional(
        self, chain: Chain, subject: Term, events: list[list[Term | None]], parameters: list[Term]
    ) -> Iterator[Blame | None]:
        for moment, stated in zip(("E", "Cov"), parameters, strict=True):
            yield from self.of_conditional_moment(chain, subject, events, moment, stated)

    def of_conditional_moment(
        self, chain: Chain, subject: Term, events: list[list[Term | None]], moment: str, stated: Term
    ) -> Iterator[Blame | None]:
        """Of several conditions, the others may be fixed."""
        for given, value in ((event[0], event[-1]) for event in events):
            if given and value and given.op == "name" and stated.span:
                said = Conditional(subject, given, value, moment, stated)
                if (self.conditioner.joint(said) and len(events) == 1) or self.is_only_random(said, events):
                    finding = self.finding(chain, stated.span)
                    finding.suspect(self.conditioner.judge(said, finding))
        yield None

    def is_only_random(self, said: Conditional, events: list[list[Term | None]]) -> bool:
        others = (event[0] for event in events if event[0] is not said.given)
        is_design = (x and x.op == "name" and self.notation.symbol(x.value).letter in "Xx" for x in others)
        return bool(self.conditioner.joint(said)) and all(is_design)

    def of_conditional_moments(self, row: Row) -> Iterator[Blame | None]:
        chain = row.chain
        head, last = chain.sides[0].term, chain.sides[-1]
        if chain.law or not (head and last.term and chain.relations) or set(chain.relations) != {"="}:
            return
        if head.op == "name":
            yield from self.of_conditional_density(chain, head, last.term)
        if head.op not in _MOMENTS or len(set(head.args)) > 1:
            return
        if head.value:
            events: list[list[Term | None]] = [list(map(builders.named, head.value))]
            if len({self.notation.symbol(name).letter.lower() for name in head.value}) == 1:
                yield from self.of_conditional_moment(
                    chain, head.args[0], events, _MOMENTS[head.op], last.term
                )

    def of_moments(self, row: Row) -> Iterator[Blame | None]:
        yield self.variables.blame(row)
        yield wrong_divergence(row)

    def of_conditional_density(self, chain: Chain, head: Term, right: Term) -> Iterator[Blame | None]:
        """`p(x | y) = N(x | m, V)`."""
        notation = self.knowledge.notation
        left, normal = (
            notation.calls.get(term.value) if term.op == "name" else None for term in (head, right)
        )
        if not (left and normal and len(normal.parts) in (2, 3)):
            return
        if family_of(notation.symbol(right.value).letter) != "normal":
            return
        if left.template == "{} | {}":
            yield from self.of_conditional(chain, left.parts[0], [[left.parts[1]]], list(normal.parts[-2:]))
        elif left.template in ("{}", "{} , {}"):
            whole = Term("block", left.parts, (2, 1)) if left.parts[1:] else left.parts[0]
            self.conditioner.note(whole, *normal.parts[-2:])

    def of_links(self, row: Row) -> Iterator[Blame | None]:
        """A side after one that is blamed is left alone."""
        chain, notation, blame = row.chain, self.knowledge.notation, None
        settled = {finding.span for finding in self.findings[self.seen :] if finding.claim}
        for sign, (left, right) in zip(chain.relations, pairwise(chain.sides), strict=False):
            if sign in ORDERS and not chain.presented and right.span not in settled:
                yield turned_inequality(row, (left, right), sign)
            if blame or chain.law or sign not in ("=", ":=", "\\propto"):
                blame = None
                continue
            if sign != "\\propto" and right.span not in settled:
                blame = broken_identity(row, (left, right)) or unusual_formula(row, (left, right))
            yield blame
            if left.term and right.term:
                yield (other := unbalanced(left.term, right.term, sign != "\\propto", right.span, notation))
                blame = blame or other

    def of_matrices(self, row: Row) -> Iterator[Blame | None]:
        """Only the first side with such a slip, which the others may copy."""
        sides = [(side.term, side.span, side.text) for side in row.chain.sides if side.term]
        blames = (self.blocks.blame(term, span) for term, span, text in sides if _OF_BLOCKS.search(text))
        yield next(filter(None, blames), None)
        notation = self.knowledge.notation
        blames = (unturned(term, span, notation) for term, span, text in sides if text.count("(") > 1)
        yield next(filter(None, blames), None)

    def of_sides(self, row: Row) -> Iterator[Blame | None]:
        for check, sign in _OF_SIDES.items():
            places = (place for place, side in enumerate(row.chain.sides) if sign.search(side.text))
            yield next(filter(None, (check(row, place) for place in places)), None)

    def of_densities(self, row: Row) -> Iterator[Blame | None]:
        chain, is_proportion = row.chain, "\\propto" in row.chain.relations
        if chain.law or not (is_proportion or any(_OF_DENSITIES.search(side.text) for side in chain.sides)):
            return
        checks, places = (unnormalised, odd_kernel, misplaced_logarithm), range(len(chain.sides))
        yield next(filter(None, (check(row, place) for check in checks for place in places)), None)
        yield from self.proportions.blames(row, self.findings[self.seen :])
        if not any(finding.slip for finding in self.findings[self.seen :]):
            yield next(filter(None, (odd_pieces(row, place) for place in places)), None)
        for term, side in zip(row.written, chain.sides, strict=True):
            if term and term.op == "density":
                yield own_parameter(term.args[0], term.args[1:], side.span, self.notation)
        self.variables.note_density(row)
