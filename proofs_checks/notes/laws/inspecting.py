"""Looks again at each chain that has been followed, for the laws that it derives."""

from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding, alarm
from proofs_checks.notes.following import Follower
from proofs_checks.notes.laws.conditioning import Conditional, Conditioner
from proofs_checks.notes.laws.sampling import Sampler
from theory.language import Span, Term, builders, parse_term
from theory.notes import trees
from theory.notes.distributions import SAMPLING, family_of
from theory.notes.grounds import equations_of
from theory.notes.knowledge import Meaning
from theory.notes.learning import Learner
from theory.notes.prose import Mood
from theory.notes.stances import Stance
from theory.notes.statements import Chain, Law

_MOMENTS = {"E": "E", "Var": "Cov", "Cov": "Cov"}
_FORMULAS = {"Bernoulli": ("a", "a * (1 - a)"), "Poisson": ("a", "a"), "chi2": ("a", "2 a")}

Events = list[list[Term | None]]  # each a symbol, and then any value of it


def _learn_moments(learner: Learner, name: str, family: str, parameters: list[Term]) -> None:
    """Those of the `X_i` of a sample, as guesses, where the family has one parametrisation."""
    knowledge, formulas = learner.knowledge, _FORMULAS.get(family)
    is_member = knowledge.notation.symbol(name).subscript in ("i", "t")
    if not (formulas and is_member and len(parameters) == 1 and learner.is_free(builders.named(name))):
        return
    if name in knowledge.closure(parameters):
        return
    table = {builders.named("a"): parameters[0]}
    mean, cov = (trees.substitute(trees.unplaced(parse_term(formula)), table) for formula in formulas)
    meaning, before = Meaning(None, mean, cov), knowledge.meaning(name)
    meaning = replace(meaning, guesses=tuple(equations_of(name, meaning)))
    knowledge.give(name, meaning)
    learner.end_with_case(name, meaning, before)


class Inspector:
    def __init__(self, follower: Follower) -> None:
        self.follower, self.notation, self.findings = follower, follower.knowledge.notation, follower.findings
        self.sampler, self.conditioner = Sampler(follower.blamer), Conditioner(follower.blamer)
        self.seen = 0  # findings

    def inspect(self, chain: Chain) -> None:
        if chain.stance is not Stance.UNCLEAR:
            if chain.relations == ["\\perp", "\\perp"] and not chain.presented:
                self.of_independence(chain)
            elif chain.states and Mood.DENYING not in chain.mood:
                self.of_law(chain, chain.states)
            elif set(chain.relations) == {"="} and not chain.law and Mood.DENYING not in chain.mood:
                self.of_equation(chain)
        self.seen = len(self.findings)

    def finding(self, chain: Chain, span: Span) -> Finding:
        """That of the link which ends there. One that holds may have a slip on both sides, and stays."""
        for finding in self.findings[self.seen :]:
            if finding.span == span and (finding.slip or not finding.claim):
                return finding
        self.findings.append(Finding(chain.math, span, reason="it is compared with a standard law"))
        return self.findings[-1]

    def of_law(self, chain: Chain, law: Law) -> None:
        term = self.follower.term
        subjects = [each for side in law.subjects if (each := term(side.term))]
        parameters = [each for side in law.parameters if (each := term(side.term))]
        if not subjects or len(parameters) < len(law.parameters) or (law.scale and not law.scale.term):
            return
        if (name := law.subjects[0].name) and not (law.given or law.scale):
            _learn_moments(self.follower.learner, name, law.family, parameters)
        if subjects[0] in parameters:
            blame = alarm([rules.OWN_PARAMETER], law.span, "the variable is a parameter of its own law")
            self.finding(chain, chain.sides[-1].span).suspect(blame)
        elif law.family == "normal" and len(parameters) == 2:
            if not law.given:
                self.conditioner.note(subjects[0], *parameters)
            events = [[side.term for side in event] for event in law.given]
            self.of_conditional(chain, subjects[0], events, ("E", "Cov"), parameters)
        elif law.family in SAMPLING and not chain.presented and not law.subjects[-1].doubtful:
            scale = law.scale and term(law.scale.term)
            subject = builders.applied("div", subjects[-1], scale) if scale else subjects[-1]
            mean = Term("E", (subject,), tuple(event[0].name or "?" for event in law.given) or None)
            finding = self.finding(chain, chain.sides[-1].span)
            finding.suspect(self.sampler.law(law.family, mean, parameters, finding))

    def of_independence(self, chain: Chain) -> None:
        terms = [term for side in chain.sides if (term := self.follower.term(side.term))]
        if len(terms) == 2:
            self.sampler.independence(terms, self.finding(chain, chain.sides[-1].span))

    def of_conditional(
        self, chain: Chain, subject: Term, events: Events, moments: Sequence[str], stated: Sequence[Term]
    ) -> None:
        """Of several conditions, the others may be a design, which is fixed."""
        for moment, formula in zip(moments, stated, strict=True):
            for event in events:
                given, value = event[0], event[-1]
                others = (each[0] for each in events if each is not event)
                if (
                    given
                    and value
                    and given.op == "name"
                    and formula.span
                    and all(map(self.is_design, others))
                ):
                    said = Conditional(subject, given, value, moment, formula)
                    if self.conditioner.joint(said):
                        finding = self.finding(chain, formula.span)
                        finding.suspect(self.conditioner.judge(said, finding))

    def is_design(self, term: Term | None) -> bool:
        return bool(term and term.op == "name" and self.notation.symbol(term.value).letter in "Xx")

    def of_equation(self, chain: Chain) -> None:
        head, last = chain.sides[0].term, chain.sides[-1].term
        if not (head and last):
            return
        if head.op == last.op == "name":
            self.of_density(chain, head, last)
        given = head.value if head.op in _MOMENTS and len(set(head.args)) == 1 else None
        if given and len({self.notation.symbol(name).letter.lower() for name in given}) == 1:
            events: Events = [list(map(builders.named, given))]
            self.of_conditional(chain, head.args[0], events, [_MOMENTS[head.op]], [last])

    def of_density(self, chain: Chain, head: Term, last: Term) -> None:
        """`p(x | y) = N(x | m, V)`."""
        left, normal = self.notation.calls.get(head.value), self.notation.calls.get(last.value)
        if not (left and normal and len(normal.parts) in (2, 3)):
            return
        if family_of(self.notation.symbol(last.value).letter) != "normal":
            return
        if left.template == "{} | {}":
            self.of_conditional(chain, left.parts[0], [[left.parts[1]]], ("E", "Cov"), normal.parts[-2:])
        elif left.template in ("{}", "{} , {}"):
            whole = Term("block", left.parts, (2, 1)) if left.parts[1:] else left.parts[0]
            self.conditioner.note(whole, *normal.parts[-2:])
