"""Takes up the links that still have no verdict, as algebra in what the claim language cannot say.

The sides are multiplied out, and equations that the text has stated are put in. It gives no alarm.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding
from proofs_checks.notes.guessing import wrong_sign
from proofs_checks.notes.readings import Reader, Trial
from proofs_checks.notes.remarking import has_other_base, spoken_of
from theory.language import Fact, Property, Relation, Statement, Term, builders, show, subterms, terms_of
from theory.language.builders import applied, named
from theory.notes import trees
from theory.notes.atoms import Atom
from theory.notes.building import refuse_marks
from theory.notes.dependence import letters_behind, may_be_integrated
from theory.notes.equations import Equations, Glance, Stated
from theory.notes.expanding import Expander
from theory.notes.interpreting import Reading, shape_link
from theory.notes.knowledge import Meaning
from theory.notes.macros import Unreadable
from theory.notes.provisos import provisos
from theory.notes.randomness import is_fixed, is_said_random, outside_means, subjects_of_moments
from theory.notes.shaping import Conflict
from theory.notes.statements import Chain
from theory.notes.symbols import Symbol

_NO_VARIABLES = ("event", "set", "hypothes", "null", "alternative")
_MOST_BRIDGES = 2
_MOST_QUESTIONS = 40  # of whether two terms are the same, in one link


class _Judged(Expander):
    """Of one link: it goes by what the text says of its symbols, and by their shapes."""

    def __init__(self, reader: Reader, facts: Sequence[Relation], memory: str) -> None:
        """`facts` are the link and the equations that it may use. Raises Conflict or Unreadable."""
        super().__init__(reader.notation)
        self.reader, self.knowledge = reader, reader.knowledge
        self.context = [*map(self.unwrapped, facts)]
        self.written = subterms(self.notation.with_arguments(terms_of(facts)))
        self.context += (
            self.unwrapped(Relation("=", part, part))
            for name in trees.names_in(*self.written)
            if name in self.notation.calls
            for part in self.notation.calls[name].parts
        )
        self.context += (Relation("=", gap, builders.ONE_TERM) for gap in self.gaps)
        averaged = {x for x in subjects_of_moments(terms_of(self.context)) if self.notation.symbol(x).capital}
        outside = outside_means(self.notation, terms_of(facts)) - averaged
        self.fixed = frozenset(name for name in outside if is_fixed(self.knowledge, name))
        self.free = dict.fromkeys(trees.names_in(*self.written), Meaning())
        self.reading = self.conforming(memory)
        self.names: dict[str, Term] = {}  # of the atoms, in the claim
        self.questions = 0
        self.behind = cache(partial(letters_behind, self.knowledge))

    @property
    def gaps(self) -> Iterator[Term]:
        """What its events compare with zero, which have to be numbers."""
        for name in trees.names_in(*self.written):
            if chance := name in self.notation.calls and self.probability(name):
                yield from (x.parts[0] for x in (*chance.events, *chance.conditions) if x.template[0] == ">")

    def unwrapped(self, fact: Relation) -> Fact:
        """With what has its shape in place of each integral or moment that is the value of a function."""

        def change(term: Term) -> Term:
            call = self.notation.calls.get(term.value) if term.op == "name" else None
            if call and (moment := self.notation.moment(term.value)):
                return applied(moment.op, *(trees.rewrite(part, change) for part in moment.args))
            return trees.rewrite(call.parts[0], change) if call and call.linear else term

        return trees.on_terms(fact, lambda side: trees.rewrite(side, change))

    def conforming(self, memory: str) -> Reading:
        reading = Reading(self.free, shaped=tuple(self.context), memory=memory, is_formal=True)
        shapes, _ = shape_link(self.knowledge, (), reading)
        scalars = (name for name, shape in shapes.found.items() if shapes.sizes.shape(shape).is_scalar)
        reading = replace(reading, scalars=frozenset(scalars))
        of_matrices = (term.args[0] for term in self.written if term.op in ("inverse", "transpose"))
        for name in reading.scalars.intersection(term.value for term in of_matrices if term.op == "name"):
            if self.notation.symbol(name).capital and name not in ("N", "T"):
                raise Unreadable(f"`{name}` may be a matrix")
        return reading

    def letters_of(self, name: str) -> frozenset[str]:
        return self.behind(named(name))

    def may_integrate(self, name: str, bound: frozenset[str]) -> bool:
        return may_be_integrated(self.knowledge, name, bound)

    def is_positive(self, term: Term) -> bool:
        if term.op != "name" or not super().is_positive(term):
            return super().is_positive(term)
        entry = self.knowledge[term.value]
        if term.value == "N" and not any("N" in self.notation.marks(x) for x in self.written):
            return False  # it is a count only where a sum ends at it
        if entry.doubts("positive") or entry.arbitrary or entry.random or entry.meanings[-1].has_law:
            return False
        if term.value not in ("n", "N") and "positive" not in entry.properties:
            self.positive.append(term)
            values = (given.fact.terms[-1] for given in self.knowledge.givens if given.fact.terms[0] == term)
            return not (entry.odd_word or any(value.op == "neg" for value in values))
        return True

    def is_variable(self, name: str) -> bool:
        return super().is_variable(name) and not self.knowledge[name].odd_word.startswith(_NO_VARIABLES)

    def is_known_function(self, name: str) -> bool:
        return not is_said_random(self.knowledge, name)

    def named(self, term: Term) -> Term:
        """An opened term in the symbols of the claim."""
        return trees.rewrite(
            term, lambda x: self.name(x.value) if x.op == "name" and x.value in self.atoms else x
        )

    def name(self, atom: str) -> Term:
        if atom not in self.names:
            operator, parts, name = self.atoms[atom]
            texts = [show(trees.shown(self.named(part))) for part in parts]
            if operator.given:
                texts += ["given", *sorted(operator.given)]
            symbol = Symbol(
                f"{operator.kind}_", atom, arguments=",".join(texts).replace(" ", ","), opaque=True
            )
            self.names[atom] = named(name := name or self.notation.name(symbol))
            if operator.kind == "P":
                self.knowledge[name].properties = ("positive",)
        return self.names[atom]

    def shaped(self, atom: Atom) -> Term:
        part = self.named(atom.parts[0])
        if isinstance(variable := atom.operator.over, Term):
            return applied("derivative", part, variable)
        return applied("E", part) if atom.operator.kind == "E" else part

    def trial(self, relations: Sequence[Relation], is_final: bool = False) -> Trial:
        facts = tuple(dict.fromkeys(trees.on_terms(each, self.named) for each in relations))
        linear = (name for name, atom in self.atoms.items() if atom.operator.is_linear)
        alike = {self.name(name).value: self.shaped(self.atoms[name]) for name in linear}
        reading = replace(self.reading, alike=alike)
        trial = (self.reader.vetted if is_final else self.reader.attempt)(Statement((facts,)), reading)
        if (built := trial.built) and any(
            built.shapes.sizes.shape(shape).is_scalar
            for name, shape in built.shapes.found.items()
            if name in self.free and name not in reading.scalars and not self.is_wrapper(name)
        ):
            return Trial(trial.statement, reading)
        return trial

    def is_wrapper(self, name: str) -> bool:
        call = self.notation.calls.get(name)
        return bool(call and (call.linear or self.notation.moment(name)))

    def is_same(self, one: Term, other: Term) -> bool:
        if builders.flattened(one) == builders.flattened(other):
            return True
        self.questions += 1
        if self.questions > _MOST_QUESTIONS:
            raise Unreadable("it is too long when it is written out")
        return bool(self.trial([Relation("=", one, other)]).truth)

    def may_use(self, stated: Stated) -> bool:
        """Under an operator in `x`, an equation that speaks of `x` must be the formula of a function."""
        notation, (old, new) = self.notation, stated.equation
        variables = {
            x for term in self.written if term.op == "derivative" for x in notation.letters(term.args[1])
        }
        if variables and (old.op != "name" or not stated.new.symbols):
            letters = notation.letters(old) | notation.letters(new)
            inside = (term.args[0] for term in self.written if term.op == "derivative")
            if letters & variables or stated.old.symbols <= set(
                trees.names_in(*notation.with_arguments(inside))
            ):
                return False
        calls = (notation.calls.get(term.value) for term in self.written if term.op == "name")
        variables.update(*(call.bound for call in calls if call))
        indices = {term.value.letter for term in self.written if isinstance(term.value, trees.Range)}
        for symbol in (notation.symbol(side.value) for side in (old, new) if side.op == "name"):
            if symbol.key in indices or (symbol.letter in variables and not symbol.arguments):
                return False
        return old.op == "name" or variables.isdisjoint(notation.letters(old) | notation.letters(new))

    @property
    def signed(self) -> set[str]:
        """The symbols that take negative values."""
        names = trees.names_in(*self.written)
        calls = [name for name in names if name in self.notation.calls]
        lower = (
            self.notation.calls[name].bound for name in calls if "_ { -" in self.notation.symbol(name).label
        )
        return {name for name in names if self.knowledge.meaning(name).normal}.union(*lower)


class Rewriter:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.knowledge = reader, reader.knowledge
        self.equations = Equations(self.knowledge)

    def follow(self, chain: Chain, findings: Sequence[Finding]) -> None:
        """`findings` are those of the links of the chain."""
        if len(findings) != len(chain.relations) or {"=", ":="}.isdisjoint(chain.relations):
            return
        sides = self.equations.glances(chain)
        first = sides[0]
        for place, (sign, finding) in enumerate(zip(chain.relations, findings, strict=True)):
            left, right = sides[place : place + 2]
            is_open = not (finding.suspected or finding.is_restated or finding.is_turned_down)
            if sign == "=" and left and right and is_open and (not finding.claim or finding.doubt):
                self.link(chain, place, left, right, finding)
            if sign not in ("=", ":=") or finding.suspected:
                first = right if not finding.suspected else None
            elif right:
                for side in dict.fromkeys(filter(None, (left, first))):
                    self.equations.add(chain, side, right)

    def link(self, chain: Chain, place: int, left: Glance, right: Glance, finding: Finding) -> None:
        relation = Relation("=", left.term, right.term)
        for group in islice(self.equations.bridges(chain, left, right, goes_on=place > 0), _MOST_BRIDGES):
            if group and not place and (chain.presented or finding.is_condition):
                return
            with suppress(Conflict, Unreadable):
                trial, assuming = self.shaped(relation, group)
                if trial.truth and not trial.objection and not trial.doubt:
                    finding.provisos = (*assuming, *provisos(self.knowledge.notation, relation))
                    finding.hold(trial)
                    return

    def shaped(self, relation: Relation, group: Sequence[Stated]) -> tuple[Trial, list[Fact]]:
        """With the shapes from elsewhere, unless they clash or leave a doubt."""
        for memory in ("all", "none"):
            with suppress(Conflict):
                trial, assuming = self.trial(relation, group, memory)
                if not (trial.doubt or trial.conflict):
                    return trial, assuming
        return self.trial(relation, group, "blank")

    def trial(self, relation: Relation, group: Sequence[Stated], memory: str) -> tuple[Trial, list[Fact]]:
        """Its last, and what that takes from the text. Raises Conflict or Unreadable."""
        link = _Judged(self.reader, [relation, *(Relation("=", *each.equation) for each in group)], memory)
        link.has_joint_law = self.equations.expander.has_joint_law
        refuse_marks(self.knowledge, link.written + terms_of(link.context))
        if reason := spoken_of(self.knowledge, subterms(terms_of(link.context))):
            raise Unreadable(reason)
        is_derived = any(term.op == "derivative" for term in link.written)
        if is_derived and any(term.op == "log" and has_other_base(term.span) for term in link.written):
            raise Unreadable("its logarithms may be to another base")
        if not all(map(link.may_use, group)):
            raise Unreadable("an equation speaks of the variable of an operator")
        link.equations = {link.mark(link.opened(each.old.term)): each.equation for each in group}
        link.start()
        facts = [relation.with_terms(map(link.opened, relation.terms)), *link.steps]
        trial = link.trial(facts, is_final=True)
        trial.objection = trial.objection or (wrong_sign(trial.built, link.signed) if trial.built else "")
        trial = (trial.truth and not trial.objection and self.reader.with_signs(trial)) or trial
        used = dict.fromkeys(each.fact for each in group)
        trial.rules = (rules.EXPANDED, rules.SUBSTITUTED) if group else (rules.EXPANDED,)
        signs = [Property(link.named(term), "positive") for term in dict.fromkeys(link.positive)]
        return trial, [
            *(trees.on_terms(fact, partial(trees.shown, conditions=True)) for fact in used),
            *signs,
        ]
