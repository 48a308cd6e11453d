"""Looks for a reading in which a link holds: as it stands, from earlier rows, or by custom."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.guessing import (
    circularity,
    contradiction,
    narrower_shape,
    under_logarithms,
    wrong_sign,
)
from proofs_checks.notes.presuming import customary, sizings, stacked
from proofs_checks.notes.probing import Probe, probe_of
from proofs_checks.notes.remarking import outdated, reinterpreted, undeclared
from proofs_checks.notes.rules import Rule
from theory.language import Fact, Property, Relation, Statement, Term, builders, subterms, terms_of
from theory.notes import trees
from theory.notes.building import Built, Unsized, build
from theory.notes.customs import customs_of_regression, twin_readings
from theory.notes.grounds import equations_of
from theory.notes.instances import instances, namesakes
from theory.notes.interpreting import Reading, unshared_letters
from theory.notes.knowledge import Given, Knowledge, Meaning
from theory.notes.lightening import lighter
from theory.notes.macros import Unreadable
from theory.notes.reductions import reductions, turned
from theory.notes.shaping import Conflict
from theory.notes.stances import Stance

_GIVENS_TRIED = 4
_MEANINGS_TRIED = 5  # that are no longer in force
_FORMS_READ = 3  # in every way


class Form(NamedTuple):
    """An equation that implies the link, with the letters that it must hold for all values of."""

    statement: Statement
    rules: tuple[Rule, ...] = ()
    bound: frozenset[str] = frozenset()
    instead: Mapping[str, Meaning] = MappingProxyType({})
    memory: str = "all"  # as in a Reading
    signed: frozenset[str] = frozenset()  # the bound letters that take negative values


class Way(NamedTuple):
    """A reading, the rules that give it, and the facts that it uses."""

    reading: Reading
    rules: tuple[Rule, ...] = ()
    givens: tuple[Given, ...] = ()


@dataclass(eq=False)
class Trial:
    """One reading of a link: its claim, or why it has none."""

    statement: Statement
    reading: Reading
    built: Built | None = None
    conflict: Conflict | None = None
    reason: str = ""
    lacks_size: bool = False
    givens: tuple[Given, ...] = ()
    rules: tuple[Rule, ...] = ()
    objection: str = ""  # to a guess without which it would not hold
    is_empty: bool = False  # that guess is the claim or a mere special case, so it speaks for nothing
    doubt: str = ""  # why it gets no verdict though it holds: words that were not understood

    @property
    def relation(self) -> Relation:
        fact = self.statement.facts[-1]
        assert isinstance(fact, Relation)
        return fact

    @cached_property
    def samples(self) -> list[Probe]:
        if not self.built or not self.built.claim.statement:
            return []
        return [
            probe_of(self.built.claim, link, self.built.tall) for link in self.built.claim.statement.links
        ]

    @cached_property
    def truth(self) -> bool | None:
        truths = [sample.truth() for sample in self.samples]
        return False if False in truths else None if None in truths or not truths else True


@dataclass(eq=False)
class Outcome:
    """Every reading that was tried, the plainest first. Only the last can hold."""

    statement: Statement
    trials: list[Trial] = field(default_factory=list)
    objection: str = ""  # to the first reading that held and was turned down
    may_hold: bool = False  # one that was turned down was not empty

    @property
    def holding(self) -> Trial | None:
        return self.trials[-1] if self.trials[-1].truth and not self.trials[-1].objection else None

    @property
    def relation(self) -> Relation:
        fact = self.statement.facts[-1]
        assert isinstance(fact, Relation)
        return fact


def stated(fact: Fact) -> Statement:
    return Statement(((fact,),))


def _conditions(built: Built) -> tuple[Fact, ...]:
    return (*built.carried, *built.constants)


def _solved(fact: Fact) -> Fact:
    """`A B = I` for square block matrices, as `B = A^-1`, of which instances are easier to find."""
    if (
        isinstance(fact, Relation)
        and fact.op == "="
        and fact.left.op == "mul"
        and fact.right.op == "identity"
    ):
        left, right = fact.left.args
        if left.op == right.op == "block" and left.value == right.value == (2, 2):
            return Relation("=", right, builders.applied("inverse", left))
    return fact


class Reader:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.notation = knowledge, knowledge.notation
        self.cited: tuple[Given, ...] = ()  # by the chain at hand

    def attempt(self, statement: Statement, reading: Reading, givens: tuple[Given, ...] = ()) -> Trial:
        try:
            return Trial(statement, reading, build(self.knowledge, statement, reading), givens=givens)
        except Conflict as conflict:
            conflict.__traceback__ = None
            return Trial(
                statement, reading, conflict=conflict, reason=conflict.problem.message, givens=givens
            )
        except Unreadable as fault:
            return Trial(
                statement, reading, reason=str(fault), lacks_size=isinstance(fault, Unsized), givens=givens
            )

    def vetted(self, statement: Statement, reading: Reading, givens: tuple[Given, ...] = ()) -> Trial:
        """An attempt, with any objection to its guesses."""
        trial = self.attempt(statement, reading, givens)
        if trial.built and (trial.truth or reading != Reading()):
            trial.objection = contradiction(self.knowledge, trial.built)
            if trial.truth and trial.built.assuming and not trial.objection:
                trial.objection = circularity(statement, trial.built, self.holds)
                trial.is_empty = bool(trial.objection)
            if trial.truth and not trial.objection:
                trial.objection = narrower_shape(self.knowledge, trial.built)
                trial.is_empty = bool(trial.objection)
            if trial.truth and not trial.objection:
                trial.doubt = (
                    undeclared(self.knowledge, trial.built)
                    or reinterpreted(self.knowledge, trial.built)
                    or outdated(
                        self.knowledge, trial.built, givens, lambda bare: self.attempt(statement, bare).truth
                    )
                )
        return trial

    def holds(self, reading: Reading, *facts: Fact) -> bool | None:
        return self.attempt(Statement((facts,)), reading).truth

    def decide(self, statement: Statement, previous: Given | None = None) -> Outcome:
        """The link may follow from the `previous` row."""
        outcome = Outcome(statement)
        for trial in self.trials(statement, previous):
            if not outcome.trials or not trial.objection:
                outcome.trials.append(trial)
            if trial.objection and (trial.truth or (len(outcome.trials) == 1 and trial is outcome.trials[0])):
                outcome.objection = outcome.objection or trial.objection
                outcome.may_hold |= not trial.is_empty
            if outcome.holding:
                break
        for improve in (self.without_guesses, self.simplest, self.with_signs):
            if (held := outcome.holding) and (better := improve(held)):
                outcome.trials.append(better)
        return outcome

    def without_guesses(self, trial: Trial) -> Trial | None:
        """A definition that is only a guess, is in doubt or brings conditions may play no part."""
        assert trial.built is not None
        meanings = trial.built.shapes.meanings
        is_guessed = trial.doubt or any(meaning.guesses and meaning.body for meaning in meanings.values())
        if not (is_guessed or _conditions(trial.built)):
            return None
        for instead in lighter(self.knowledge, terms_of(trial.statement.facts), trial.reading.instead):
            found = self.vetted(trial.statement, replace(trial.reading, instead=instead), trial.givens)
            found.rules = trial.rules
            is_sound = found.truth and not found.objection and not found.doubt
            if is_sound and found.built and (is_guessed or not _conditions(found.built)):
                return found
            if found.truth is False:
                break
        return None

    def simplest(self, trial: Trial) -> Trial | None:
        """`c exp(a) = c exp(b)` is best proved as `a = b`, and a sum of logarithms term by term."""
        relation = trial.statement.facts[-1]
        if relation.kind != "zero" or not isinstance(relation, Relation) or trial.givens:
            return None
        if not trees.has_op(relation.right, "exp", "log", "realpower"):
            return None
        for simpler in islice(reductions(self.notation, relation), 1):
            form = Form(stated(simpler.relation), (*trial.rules, rules.TERMWISE), simpler.bound)
            found = self.tried(form, Way(trial.reading))
            if found.truth and not found.objection:
                return found
        return None

    def with_signs(self, trial: Trial) -> Trial | None:
        """One guess that a symbol is positive says more than a condition for each logarithm and root."""
        assert trial.built is not None
        scope, inside = trial.built.claim.scope, under_logarithms(trial.built)
        unsigned = (v.name for v in scope.variables if v.name in inside and not v.properties and not v.random)
        guesses = tuple(Property(builders.named(name), "positive") for name in unsigned)
        if not guesses:
            return None
        old = trial.reading
        reading = replace(old, hypotheses=(*old.hypotheses, *guesses), assuming=(*old.assuming, *guesses))
        found = self.attempt(trial.statement, reading, trial.givens)
        found.rules, found.doubt = trial.rules, trial.doubt
        return found if found.truth else None

    def trials(self, statement: Statement, previous: Given | None) -> Iterator[Trial]:
        """Each form of the link as it stands, and then the further readings of those that can be said."""
        bases: list[tuple[Form, Trial]] = []
        for form in self.forms(statement):
            trial = self.tried(form, Way(Reading()))
            yield trial
            if filled := self.filled(form):
                fuller = self.tried(
                    form._replace(rules=(*form.rules, rules.INSTANCE), instead=filled), Way(Reading())
                )
                yield fuller
                if fuller.built:
                    form, trial = form._replace(rules=fuller.rules, instead=filled), fuller
            if not bases and (trial.truth is None or trial.objection):
                for other, light in self.lightened(form, trial):
                    yield light
                    if light.built and not trial.built:
                        form, trial = other, light
            if not bases or (trial.built and rules.TURNED not in form.rules):
                bases.append((form, trial))
        for form, base in bases[:_FORMS_READ]:
            for way in self.ways(base, previous):
                letters = (self.notation.letters(term) for given in way.givens for term in given.fact.terms)
                if all(map(form.bound.isdisjoint, letters)) and not self.is_hopeless(base, way):
                    yield self.tried(form, way)

    def is_hopeless(self, base: Trial, way: Way) -> bool:
        """Whether a false link keeps so many letters on one side only that no small edit would mend it."""
        if base.truth is not False:
            return False
        reading = replace(way.reading, instead={**base.reading.instead, **way.reading.instead})
        left, right = unshared_letters(self.knowledge, base.statement.facts, reading)
        if rules.STATED_SHAPES in way.rules:  # other shapes make no letter cancel
            return bool(left or right)
        return bool(left and right) and (len(left | right) > 2 or rules.LAPSED in way.rules)

    def lightened(self, form: Form, plain: Trial) -> Iterator[tuple[Form, Trial]]:
        """With fewer definitions and older shapes, up to the first reading in which the link is false."""
        terms = terms_of(form.statement.facts)
        fewer = list(lighter(self.knowledge, terms, form.instead))
        forms = [form._replace(rules=(*form.rules, rules.LIGHTER), instead=each) for each in fewer]
        if plain.conflict:
            forms += [
                form._replace(rules=(*form.rules, rules.ALONE), instead=each, memory="near")
                for each in (form.instead, *fewer[-1:])
            ]
        for other in forms:
            trial = self.tried(other, Way(Reading()))
            yield other, trial
            if trial.truth is False:
                return

    def tried(self, form: Form, way: Way) -> Trial:
        free = self.knowledge.closure(terms_of(form.statement.facts)) if form.bound else ()
        bound = {name: Meaning() for name in free if self.notation.symbol(name).key in form.bound}
        instead = {**form.instead, **way.reading.instead, **bound}
        memory = form.memory if way.reading.memory == "all" else way.reading.memory
        trial = self.vetted(form.statement, replace(way.reading, instead=instead, memory=memory), way.givens)
        trial.rules = (*form.rules, *way.rules)
        if form.signed and trial.built and trial.truth:
            trial.objection = trial.objection or wrong_sign(trial.built, form.signed)
        return trial

    def forms(self, statement: Statement) -> Iterator[Form]:
        """The link, and other equations that imply it."""
        yield Form(statement)
        relation = statement.facts[-1]
        if len(statement.facts) > 1 or not isinstance(relation, Relation) or relation.op != "=":
            return
        if trees.has_odd_derivative(*relation.terms):
            return
        if other := turned(self.notation, relation):
            yield Form(stated(other), (rules.TURNED,))
        for simpler in reductions(self.notation, relation):
            rule = rules.INSIDE if simpler.is_within_unknown else rules.TERMWISE
            yield Form(stated(simpler.relation), (rule,), simpler.bound, signed=simpler.signed)
        if not any(trees.has_op(side, "derivative") for side in relation.terms) and (
            other := self.unfolded(relation)
        ):
            for simpler in reductions(self.notation, other):
                yield Form(stated(simpler.relation), (rules.UNFOLDED,), simpler.bound)

    def unfolded(self, relation: Relation) -> Relation | None:
        """With each value of a function that is a mean or an integral written out."""
        names = [name for name in trees.names_in(*relation.terms) if name in self.notation.calls]
        meanings = instances(self.knowledge, list(map(builders.named, names)), {})
        bodies = {builders.named(name): meanings[name].body for name in names if name in meanings}
        table = {name: body for name, body in bodies.items() if body and not meanings[name.value].guesses}
        left, right = (trees.substitute(side, table) for side in relation.terms)
        return replace(relation, left=left, right=right) if table else None

    def filled(self, form: Form) -> dict[str, Meaning]:
        """The meanings that symbols take from their kin."""
        terms = terms_of(form.statement.facts)
        functions = (term.args[0] for term in subterms(terms) if term.op == "derivative")
        found = namesakes(self.knowledge, trees.names_in(*functions))
        return found | instances(self.knowledge, terms, found)

    def ways(self, base: Trial, previous: Given | None) -> Iterator[Way]:
        statement, terms = base.statement, terms_of(base.statement.facts)
        meanings = self.knowledge.closure(terms, base.reading.instead)
        customs = (
            [Way(reading, (rules.CUSTOM,)) for reading in customary(self.knowledge, base.built)]
            if base.built
            else []
        )
        givens = self.relevant(statement, set(meanings), previous)
        if getattr(statement.facts[-1], "op", "=") != "=":
            # An inequality is most often a condition, which no reading will make true.
            if near := tuple(given for given in givens if given is previous or given.lasting):
                yield self.granting(Way(Reading()), near)
            yield from customs[-1:]
            return
        roots = tuple(
            given for given in reversed(givens) if given is previous or (given.granted and not given.derived)
        )
        groups = [(given,) for given in givens] + ([roots] if len(roots) > 1 else [])
        yield from (self.granting(Way(Reading()), group) for group in groups)
        cited = tuple(given for given in self.cited if given.fact not in (each.fact for each in givens))
        for group in [(given,) for given in cited] + ([self.cited] if cited and len(self.cited) > 1 else []):
            yield self.granting(Way(Reading()), group)._replace(rules=(rules.CITING,))
        yield from customs
        if (textbook := customs_of_regression(self.knowledge, terms)) is not None:
            yield Way(textbook, (rules.TEXTBOOK,))
        if customs:
            yield from (self.granting(customs[-1], group) for group in groups[-1:] + groups[:-1][:1])
        sized = sizings(self.knowledge, terms, meanings, base.lacks_size)
        yield from (Way(reading, (rules.SIZE,)) for reading in sized)
        if twins := twin_readings(self.knowledge, terms):
            yield Way(twins, (rules.TWIN,))
        bodies = [meaning.body for meaning in meanings.values() if meaning.body]
        if (
            any(trees.has_op(term, "sum") for term in (*terms, *bodies))
            and (rows := stacked(self.knowledge, meanings)).also
        ):
            yield Way(rows, (rules.ROWS,))
        yield from self.forgetting(base, terms, meanings)

    def forgetting(self, base: Trial, terms: list[Term], meanings: dict[str, Meaning]) -> Iterator[Way]:
        """Readings without some of what is known."""
        knowledge = self.knowledge
        if any(knowledge[name].shape and not knowledge[name].firm for name in meanings):
            yield Way(Reading(memory="firm"), (rules.STATED_SHAPES,))
        earlier = [
            (name, old) for name in reversed(meanings) for old in reversed(knowledge[name].meanings[:-1])
        ]
        earlier = [(name, old) for name, old in earlier if old.terms or meanings[name].has_law]
        for name, old in earlier[:_MEANINGS_TRIED]:
            yield Way(Reading({name: self.revived(name, old)}), (rules.LAPSED,))
        if base.truth is None:
            *_, free = {}, *lighter(knowledge, terms, base.reading.instead)
            if free or base.conflict or any(knowledge[name].shape for name in meanings):
                yield Way(Reading(free, memory="none"), (rules.ALONE,))

    def revived(self, name: str, old: Meaning) -> Meaning:
        """An earlier meaning is a guess if it has lapsed, and goes against the text if it was replaced."""
        meanings = self.knowledge[name].meanings
        later = meanings[meanings.index(old) + 1 :]
        if old.second or all(meaning.second for meaning in later):
            return old
        replaced = any(meaning.terms and not meaning.second and not meaning.contested for meaning in later)
        if all(meaning.contested for meaning in later):
            return old
        return replace(old, guesses=tuple(equations_of(name, old)), contested=old.contested or replaced)

    def relevant(self, statement: Statement, names: set[str], previous: Given | None) -> list[Given]:
        """The facts that may bear on a link, the latest first."""
        written = set(trees.names_in(*terms_of(statement.facts)))
        left, right = (set(self.knowledge.closure([term])) for term in statement.facts[-1].terms)
        uneven = {
            name
            for name in left ^ right
            if not self.knowledge.meaning(name).body and not self.knowledge[name].in_model
        }
        ordered = getattr(statement.facts[-1], "op", "=") != "="
        found = []
        latest = [
            previous if previous and previous.fact == g.fact else g for g in self.knowledge.givens[::-1]
        ]
        for given in sorted(latest, key=lambda g: (not g.lasting, g is not previous, g.derived)):
            fact = self.with_hats(given.fact, written)
            own = set(trees.names_in(*fact.terms))
            rests = {name for name, meaning in self.knowledge.closure(fact.terms).items() if not meaning.body}
            defines = isinstance(fact, Relation) and fact.left.op == "name" and fact.left.value in names
            near = own & names if given is previous else rests & uneven or rests <= names
            near = near or (given.lasting and len(rests & names) > 1)
            if isinstance(fact, Relation) and fact.op != "=" and (given is not previous or ordered is False):
                continue
            if own and fact != statement.facts[-1] and (own <= names or written <= own or defines or near):
                found.append(
                    given
                    if fact is given.fact
                    else replace(
                        given,
                        fact=fact,
                        granted=given.granted or (given is previous and self.is_posed(given)),
                    )
                )
        return found[:_GIVENS_TRIED]

    def is_posed(self, given: Given) -> bool:
        """Whether a row may be an equation to solve, and not a result that the text has reached."""
        return given.chain is not None and given.chain.stance is not Stance.CONCLUDED

    def with_hats(self, fact: Fact, written: set[str]) -> Fact:
        """An equation in beta, read as one in the estimate that solves it."""
        for name in sorted(written):
            symbol = self.notation.symbol(name)
            if (
                (symbol.accents or symbol.label == "*")
                and not symbol.arguments
                and not self.knowledge.meaning(name).terms
            ):
                own = trees.names_in(*fact.terms)
                bare = self.notation.names.get(replace(symbol, accents=(), label=""))
                bare = bare or self.notation.names.get(replace(symbol, accents=(), label="", subscript=""))
                if bare in own and bare not in written and name not in own:
                    table = {builders.named(bare): builders.named(name)}
                    return trees.on_terms(fact, lambda term: trees.substitute(term, table))  # noqa: B023
        return fact

    def granting(self, way: Way, givens: tuple[Given, ...]) -> Way:
        """The reading with these facts: as definitions where they have that form."""
        reading = way.reading
        instead, hypotheses, assuming = (
            dict(reading.instead),
            list(reading.hypotheses),
            list(reading.assuming),
        )
        for given in givens:
            fact = given.fact
            orders = []
            if isinstance(fact, Relation) and fact.op == "=":
                orders = [fact.terms, fact.terms[::-1]]
            for one, other in orders:
                free = (
                    one.op == "name"
                    and one.value not in instead
                    and not self.knowledge.meaning(one.value).terms
                )
                sized = other.op == "number" and not other.value
                if (
                    free
                    and not sized
                    and one.value not in {*self.knowledge.closure([other], instead), *self.notation.sizes}
                ):
                    instead[one.value] = Meaning(other)
                    break
            else:
                hypotheses.append(_solved(fact))
            if not given.granted:
                assuming.append(fact)
        reading = replace(reading, instead=instead, hypotheses=tuple(hypotheses), assuming=tuple(assuming))
        return Way(reading, (*way.rules, rules.EARLIER), givens)
