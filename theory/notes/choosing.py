"""Chooses the symbols of one link that are random, and says what that guesses about their dependence."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product

from theory.language import (
    Claim,
    Fact,
    Relation,
    Term,
    builders,
    subterms,
)
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.families import Families
from theory.notes.grounds import Ground
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.macros import Unreadable
from theory.notes.randomness import (
    as_fixed,
    is_coefficient,
    is_fixed,
    is_parameter,
    is_quadratic,
    is_said_random,
    is_usually_fixed,
    paired,
    refuse_as_constant,
    refuse_as_fixed,
    subjects_of_moments,
)
from theory.notes.symbols import Symbol


@dataclass(eq=False)
class Choice:
    """Its names are those of the claim, in which all the `x_i` are one vector."""

    knowledge: Knowledge
    reading: Reading
    families: Families
    meanings: Mapping[str, Meaning]
    size_names: set[str]
    given: set[str]  # what the moments are conditional on
    random: set[str] = field(default_factory=set)
    joint: set[str] = field(default_factory=set)  # those that may be correlated
    # What is fixed inside moments, except for sizes and matrices that no remark names.
    held: list[str] = field(default_factory=list)

    @property
    def indices(self) -> set[str]:
        return set(self.families.indices.values())

    def member(self, name: str) -> str:
        """The symbol of the notes that a name stands for: `x_i` for the stack of them."""
        return self.families.members.get(name, name)

    def reach(self, names: set[str], inside: bool) -> set[str]:
        """The undefined symbols that names stand for: all of them, or those outside every moment."""
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                if body := self.meanings[name].body:
                    waiting += trees.names_in(body) if inside else trees.outside_moments(body)
        return {name for name in found if self.meanings[name].body is None}

    def choose(self, terms: list[Term], columns: Container[str]) -> None:
        """Random are the vectors with a law and, failing that, those that stand only inside moments."""
        bodies = [meaning.body for meaning in self.meanings.values() if meaning.body]
        moments = [term for term in subterms([*terms, *bodies]) if term.op in MOMENTS]
        inside = self.reach(set(trees.names_in(*moments)), True) - self.indices
        laws = [term for name in inside for term in self.meanings[name].terms]
        fixed = self.reach({*trees.names_in(*laws), *self.given.intersection(self.meanings)}, False)
        for name in sorted(self.reach(set(trees.names_in(*laws)), False)):
            if self.meanings[name].has_law and self.knowledge[self.member(name)].pinned:
                raise Unreadable(f"a law holds the random vector `{name}`; `define` the one from the other")
        outside = self.reach(set().union(*map(trees.outside_moments, terms)), False)
        alone = subjects_of_moments(terms)
        for name in sorted(inside - fixed - self.size_names):
            member = self.member(name)
            entry, symbol = self.knowledge[member], self.knowledge.notation.symbol(member)
            if name not in columns or member in self.reading.fixed or member in self.given:
                continue
            parameter = is_parameter(symbol)
            unknown = entry.random is None and not (
                parameter or name in outside or entry.pinned or member in self.knowledge.steady
            )
            averaged = name in alone and entry.random is None and symbol.capital and not entry.pinned
            known = self.meanings[name].has_law or self.meanings[name].is_hidden
            if known or is_said_random(self.knowledge, member) or unknown or averaged:
                self.random.add(name)
        steady = inside - self.random - self.size_names
        if hidden := min((name for name in steady if self.meanings[name].is_hidden), default=""):
            raise Unreadable(f"`{hidden}` may be random, and here it could only be read as fixed")
        refuse_as_fixed(
            self.knowledge,
            set(map(self.member, steady)) - self.given - self.reading.fixed,
            list(map(self.member, self.random)),
        )
        for call in subterms(moments):
            if call.op in ("exp", "log", "realpower"):
                refuse_as_constant(
                    self.knowledge, map(self.member, sorted(steady.intersection(trees.names_in(call))))
                )
        for name in sorted(alone & steady):
            entry = self.knowledge[self.member(name)]
            known = entry.random is False or entry.pinned or entry.in_model or name in self.given
            if self.knowledge.notation.symbol(name).capital and not known:
                raise Unreadable(f"`{name}` has a moment, so it may be a random matrix")
        for moment in moments:
            # A moment of something that nothing makes random is still no mere constant.
            own = self.reach(set(trees.names_in(moment)), True) - self.size_names - self.indices
            modelled = all(
                self.knowledge[name].in_model and not is_parameter(self.knowledge.notation.symbol(name))
                for name in own
            )
            regressors = (
                modelled and own - self.given
            )  # as in E[X X'], where the author takes them to be random
            if not own & self.random and (
                regressors
                or any(map(self.is_open_value, own))
                or any(self.may_vary(name) for name in own - fixed)
            ):
                raise Unreadable(
                    "it is not known what is random here; declare it as `random`, with a mean and a cov"
                )
        self.refuse_by_custom(steady - fixed)
        plain = {name for name in steady if name in columns or not self.random}
        remarked = {name for name in inside - self.random if self.knowledge[self.member(name)].is_remarked}
        self.held = sorted(map(self.member, (plain | (remarked - self.knowledge.oblong)) - fixed))
        self.choose_joint()

    def refuse_by_custom(self, steady: set[str]) -> None:
        """Custom makes a parameter fixed only beside something random, and not where parameters have laws."""
        knowledge = self.knowledge
        for member in sorted(map(self.member, steady)):
            entry, symbol = knowledge[member], knowledge.notation.symbol(member)
            if entry.pinned or member in self.given or member in self.reading.fixed or symbol.capital:
                continue
            is_declared = entry.random is False and not entry.in_model
            is_alone = not self.random and entry.random is None and member not in knowledge.steady
            if is_alone or (knowledge.random_parameters and is_coefficient(symbol) and not is_declared):
                raise Unreadable(f"`{member}` may be random here; if it is not, call it fixed")

    def unstated_constants(self) -> Iterator[Fact]:
        """Only a parameter or a count is fixed by custom. The `X` of `E[X Y] = X E[Y]` is so as a guess."""
        notation = self.knowledge.notation
        given = {notation.symbol(each).letter for each in self.given}
        for name in self.held:
            entry, symbol = self.knowledge[name], notation.symbol(name)
            parts = map(Symbol, symbol.inner) if symbol.arguments else [symbol]
            is_said = entry.random is False or entry.pinned or name in self.reading.fixed
            is_usual = all(x.letter in given or is_usually_fixed(notation, x) for x in parts)
            is_doubted = entry.is_remarked and not (entry.in_model or symbol.letter in given)
            if not is_said and (is_doubted or not is_usual):
                yield as_fixed(name)
        # A law given X is the law without it only if X is fixed.
        laws = (self.knowledge[self.member(x)] for x in sorted(self.random) if self.meanings[x].has_law)
        for entry in (entry for entry in laws if not entry.pinned):
            stated = entry.conditions.values() or [frozenset[str]()]
            for name in sorted({name for given in stated for name in given ^ self.given}):
                if not is_fixed(self.knowledge, name):
                    yield as_fixed(name)

    def choose_joint(self) -> None:
        """The vectors that may be correlated: those without a covariance, and those said to be."""
        has_hidden = any(self.meanings[name].is_hidden for name in self.random)
        loose = {name for name in self.random if has_hidden or not self.knowledge[name].pinned}
        for pair in combinations(sorted(loose), 2):
            members = list(map(self.member, pair))
            if any(self.meanings[name].is_hidden for name in pair):
                self.joint.update(pair)
            if frozenset(members) in self.knowledge.unrelated:
                continue
            lawless = all(self.meanings[name].cov is None for name in pair) and not self.reading.uncorrelated
            if lawless or self.reading.correlated or self.knowledge.are_correlated(*members):
                self.joint.update(pair)

    def is_open_value(self, name: str) -> bool:
        """Whether it is the value of a function at something that is not known to be fixed."""
        symbol = self.knowledge.notation.symbol(self.member(name))
        return bool(symbol.arguments) and not all(
            letter in self.given or is_parameter(Symbol(letter)) for letter in symbol.inner
        )

    def may_vary(self, name: str) -> bool:
        member = self.member(name)
        entry, symbol = self.knowledge[member], self.knowledge.notation.symbol(member)
        known = entry.random is False or entry.pinned or member in self.reading.fixed or member in self.given
        known |= member in self.knowledge.steady
        return not known and not is_parameter(symbol)

    def uncorrelated_members(self, claim: Claim) -> Iterator[Fact]:
        """That `x_i` and `x_j` are uncorrelated is a guess."""
        for name, member in self.families.members.items():
            diagonal = name in self.random and (self.meanings[name].cov or self.reading.uncorrelated)
            if diagonal and is_quadratic(claim, name):
                pair = builders.named(member), builders.named(f"another {member}")
                yield Relation("=", builders.applied("Cov", *pair), builders.ZERO_TERM)

    def independence(self, claim: Claim) -> tuple[list[Fact], list[Ground]]:
        """Declared vectors are independent in a claim: the pairs for which that is a guess, and the rest."""
        vectors = [v.name for v in claim.scope.variables if v.random]
        guesses: list[Fact] = []
        grounds = []
        # What is independent need not be so given something that is made of both.
        is_given_data = not all(is_fixed(self.knowledge, name) for name in self.given)
        for pair, uncorrelated_will_do in sorted(paired(claim, vectors).items()):
            if all(self.knowledge[name].pinned for name in pair):
                continue
            sides = [sorted(self.joint) if name == "noise_" else [self.member(name)] for name in pair]
            for one, other in product(*sides):
                said = None if is_given_data else self.knowledge.unrelated.get(frozenset((one, other)))
                if not uncorrelated_will_do and not (said and said.how == "independent"):
                    raise Unreadable(f"it needs the joint law of `{one}` and `{other}`")
                covariance = builders.applied("Cov", *map(builders.named, (one, other)))
                fact = Relation("=", covariance, builders.ZERO_TERM)
                if said:
                    grounds.append(Ground(f"{one} and {other} are {said.how}", said.span, fact))
                else:
                    guesses.append(fact)
        return guesses, grounds
