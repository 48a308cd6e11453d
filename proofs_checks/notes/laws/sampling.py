"""A chi-squared, t or F law, or an independence, that the text derives from a normal model is a claim."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from proofs_checks.notes import rules
from proofs_checks.notes.blaming import Blamer
from proofs_checks.notes.findings import Blame, Finding
from proofs_checks.notes.misses import KINDS
from proofs_checks.notes.presuming import sizings
from proofs_checks.notes.readings import Trial, Way, stated
from proofs_checks.notes.rules import Rule
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk, vocabulary
from proofs_checks.repairs.slips import Slips
from theory.language import (
    Distribution,
    Fact,
    Independence,
    Property,
    Relation,
    Statement,
    Term,
    builders,
    make_claim,
)
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.customs import customs_of_regression
from theory.notes.interpreting import Reading

_EDITS_OF_A_KIND = 40
_OF_SUBJECT = {
    **{kind.rule: kind.slips for kind in KINDS if kind.rule in (rules.MARK, rules.EXPONENT, rules.NUMBER)},
    rules.SCALAR: Slips((slips.sizes,), (slips.lost_scalars, slips.lost_divisors, slips.lost_amounts)),
}


class Sampler:
    def __init__(self, blamer: Blamer) -> None:
        self.reader, self.knowledge = blamer.reader, blamer.knowledge

    def ways(self, terms: list[Term]) -> Iterator[Way]:
        """As it stands and with the usual sizes, and then so with the usual definitions."""
        bases = [Way(Reading())]
        if textbook := customs_of_regression(self.knowledge, terms):
            bases.append(Way(textbook, (rules.TEXTBOOK,)))
        for base in bases:
            meanings = self.knowledge.closure(terms, base.reading.instead)
            laws = {name: meaning for name, meaning in meanings.items() if meaning.has_law}
            if not laws or not all(law.mean and law.cov for law in laws.values()):
                continue
            guessed = {name: replace(law, normal=True) for name, law in laws.items() if not law.normal}
            assuming = (*base.reading.assuming, *(Property(builders.named(x), "normal") for x in guessed))
            reading = Reading({**base.reading.instead, **guessed}, assuming=assuming)
            yield Way(reading, (*base.rules, rules.NORMAL) if guessed else base.rules)
            bodies = [meaning.body for meaning in meanings.values() if meaning.body]
            for sized in sizings(self.knowledge, [*terms, *bodies], meanings, lacks_size=False):
                both = replace(reading, sizes=sized.sizes, assuming=(*assuming, *sized.assuming))
                yield Way(both, (*base.rules, rules.SIZE))

    def trials(self, family: str, means: Sequence[Relation]) -> Iterator[Trial]:
        """The reader takes a law as equations for the mean of each subject, which say what is random."""
        for way in self.ways([term for mean in means for term in mean.terms]):
            trial = self.reader.vetted(Statement((tuple(means),)), replace(way.reading, law=family))
            trial.rules = way.rules
            if trial.built and not trial.objection:
                trial.built = replace(trial.built, assuming=(*trial.built.assuming, *self.apart(trial.built)))
                yield trial

    def apart(self, built: Built) -> Iterator[Fact]:
        """In a claim, random vectors are independent, and so are the terms of a sample."""
        names = [variable.name for variable in built.claim.scope.variables if variable.random]
        for name in set(names).intersection(built.members):
            yield Independence(
                tuple(map(builders.named, (built.members[name], f"the other {built.members[name]}")))
            )
        for pair in combinations((built.members.get(name, name) for name in names), 2):
            said = self.knowledge.unrelated.get(frozenset(pair))
            if not (said and said.how == "independent"):
                yield Independence(tuple(map(builders.named, pair)))

    def law(self, family: str, mean: Term, parameters: Sequence[Term], finding: Finding) -> Blame | None:
        """`mean` is that of the subject, with its conditions. If the law holds, the finding gets it."""
        false = []
        for trial in self.trials(family, [Relation("=", mean, each) for each in parameters]):
            if trial.truth:
                finding.hold(trial)
                return None
            if trial.truth is False:
                false.append(trial)
        return next(filter(None, map(self.blame, false)), None)

    def independence(self, terms: Sequence[Term], finding: Finding) -> None:
        """One that fails may be an assumption, or an orthogonality."""
        if all(self.knowledge.closure([term]).keys() == set(trees.names_in(term)) for term in terms):
            return
        means = (builders.applied("E", term) for term in terms)
        trials = self.trials("independent", [Relation("=", mean, mean) for mean in means])
        if (trial := next((each for each in trials if each.truth), None)) and self.varies(trial, terms):
            finding.hold(trial)

    def varies(self, trial: Trial, terms: Sequence[Term]) -> bool:
        """Whether each is read as random, since anything is independent of a constant."""
        closures = (self.knowledge.closure([term], trial.reading.instead) for term in terms)
        return all(any(meaning.has_law for meaning in closure.values()) for closure in closures)

    def blame(self, trial: Trial) -> Blame | None:
        built = trial.built
        assert built is not None
        unnamed = set(built.claim.sizes) - self.knowledge.notation.sizes - self.knowledge.entries.keys()
        for rule, new in _near_laws(built):
            if trial.samples[0].satisfies(new):
                if not unnamed.isdisjoint(trees.names_in(*new.terms)):
                    return None  # the size that the text leaves out may be what is written
                found = (rule, rules.KNOWN_LAW, *trial.rules, *([rules.LOOSE] if built.guessed else []))
                meant = make_claim("", stated(new), built.claim.scope)
                return Blame(built.claim, found, meant, built.assuming, built.grounds, built.written)
        return None


def _near_laws(built: Built) -> Iterator[tuple[Rule, Distribution]]:
    """With other degrees of freedom, or with one slip in the subject."""
    assert built.claim.raw is not None
    law, words = built.claim.raw.facts[-1], vocabulary(built.claim, built.claim.raw)
    assert isinstance(law, Distribution)
    one, sizes = builders.ONE_TERM, list(map(builders.size_term, words.sizes))
    for place, old in enumerate(law.parameters):
        shifted = [builders.total([old, step]) for step in (builders.applied("neg", one), one)]
        for new in (*sizes, *shifted):
            parameters = (*law.parameters[:place], new, *law.parameters[place + 1 :])
            yield rules.NUMBER, replace(law, parameters=parameters)
    yield rules.ORDER, replace(law, parameters=law.parameters[::-1])
    spreads = [builders.named(v.name) for v in built.claim.scope.variables if v.name.startswith("sigma")]
    words = replace(words, scalars=[*spreads, *(builders.raised(spread, 2) for spread in spreads)])
    for rule, kind in _OF_SUBJECT.items():
        edits = Walk(kind, words).of_side(law.subject, lambda new: replace(law, subject=new))
        yield from ((rule, build()) for _, build in islice(edits, _EDITS_OF_A_KIND))
