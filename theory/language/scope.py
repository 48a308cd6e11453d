"""What is in force at one line of a model, and the claim that is made there."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

from theory.language.binders import bound_name, free_names
from theory.language.facts import (
    Distribution,
    Fact,
    Independence,
    Property,
    Quantified,
    Statement,
    outer_terms,
    terms_of,
)
from theory.language.operators import BINDERS, MOMENTS
from theory.language.properties import PROPERTIES, gives
from theory.language.sizes import ONE, Shape, Size
from theory.language.source import Problem, Span
from theory.language.terms import Term, subterms


@dataclass(frozen=True)
class Variable:
    """A `let` name. A random one has both a `mean` and a `cov`, which hold given the earlier ones.

    The `cov` of a random matrix is that of each of its rows, which are uncorrelated. An index is 1 x 1.
    """

    name: str
    shape: Shape
    properties: tuple[str, ...] = ()
    mean: Term | None = None
    cov: Term | None = None
    normal: bool = False
    span: Span | None = field(default=None, compare=False, repr=False)
    index_of: Size | None = None
    conditions: tuple[Fact, ...] = ()  # the facts on its line, such as 0 < d < 1
    # False where its line is known to ask nothing of other names, and to be met by `plainest_diagonal`.
    restricts: bool = field(default=True, compare=False, repr=False)

    @property
    def random(self) -> bool:
        return self.mean is not None

    @property
    def term(self) -> Term:
        return Term("var", value=self.name, shape=self.shape, span=self.span)

    @property
    def law(self) -> tuple[Term, ...]:
        """Its mean and covariance, if it is random."""
        return tuple(term for term in (self.mean, self.cov) if term is not None)

    @property
    def range(self) -> tuple[Fact, ...]:
        """What its line says of its value."""
        return *(Property(self.term, name, self.span) for name in self.properties), *self.conditions

    @property
    def plainest_diagonal(self) -> int:
        return 1 if self.index_of or any(gives(said, "nonzero") for said in self.properties) else 0

    @cached_property
    def bounds(self) -> tuple[Size, ...]:
        """What its shape and properties need to be at least 1, where that is not so for all sizes."""
        rows, cols = self.shape
        needed = [rows, cols, self.index_of or ONE]
        if any(PROPERTIES[said].tall for said in self.properties):
            needed.append(rows - cols + ONE)
        if any(PROPERTIES[said].wide for said in self.properties):
            needed.append(cols - rows + ONE)
        return tuple(size for size in needed if not size.surely_positive)


@dataclass(frozen=True)
class Definition:
    """A `define`. `body` is typed, or None where each use decides its parameters, or the size of an I."""

    name: str
    raw: Term
    body: Term | None
    span: Span | None = field(default=None, compare=False, repr=False)
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Correlation:
    """`assume Cov[first, second] = covariance`, of two declared random vectors with fixed means."""

    first: str
    second: str
    covariance: Term
    fact: Fact = field(compare=False, repr=False)  # as it was written


@dataclass(eq=False, repr=False)
class Section:
    """The lines from one `section` to the next. Two with the same title are still two."""

    title: str = ""
    claims: list["Claim"] = field(default_factory=list)


@dataclass(frozen=True)
class Fault:
    """A faulty line that may have been a hypothesis, and the names that it could bear on: None for all."""

    problem: Problem
    names: frozenset[str] | None = None


@dataclass(frozen=True, eq=False)
class Scope:
    """The declarations above a line of a section. Claims with no declaration between them share one."""

    section: Section = field(default_factory=Section)
    sizes: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()
    definitions: tuple[Definition, ...] = ()
    assumptions: tuple[Fact, ...] = ()
    broken: tuple[tuple[str, Problem], ...] = ()  # the names whose `define` is faulty
    faults: tuple[Fault, ...] = ()
    correlations: tuple[Correlation, ...] = ()

    def declaring(self, new: Variable | Definition) -> "Scope":
        random = self.random
        if isinstance(new, Variable):
            scope = replace(self, variables=(*self.variables, new))
            if new.random:
                random |= {new.name}
        else:
            scope = replace(self, definitions=(*self.definitions, new))
        # Copying these tables is far quicker than building them again for each line.
        vars(scope).update(names={**self.names, new.name: new}, random=random)
        return scope

    def sizing(self, names: Iterable[str]) -> "Scope":
        """With these size names too."""
        new = [name for name in dict.fromkeys(names) if name not in self.sizes]
        if not new:
            return self
        scope = replace(self, sizes=(*self.sizes, *new))
        vars(scope).update(names=self.names, random=self.random)
        return scope

    @cached_property
    def names(self) -> dict[str, Variable | Definition | Problem]:
        return {
            **{variable.name: variable for variable in self.variables},
            **{definition.name: definition for definition in self.definitions},
            **dict(self.broken),
        }

    @cached_property
    def random(self) -> frozenset[str]:
        """The names of the random vectors."""
        return frozenset(variable.name for variable in self.variables if variable.random)

    @cached_property
    def has_indices(self) -> bool:
        return any(variable.index_of for variable in self.variables)

    def variable(self, name: str) -> Variable:
        return next(variable for variable in reversed(self.variables) if variable.name == name)

    def laws_behind(self, terms: Iterable[Term]) -> list[Term]:
        """The means and covariances on which the distribution of these terms rests."""
        names, laws = free_names(terms), list[Term]()
        if names.isdisjoint(self.random):
            return laws
        for variable in reversed(self.variables):
            if variable.name in names:
                laws += variable.law
                names |= free_names(variable.law)
        return laws + [one.covariance for one in self.correlations if {one.first, one.second} <= names]

    def depends_on(self, terms: Iterable[Term]) -> set[str]:
        """The `let` names on whose values these terms depend: a moment, on those of its distribution."""
        known: dict[Term, set[str]] = {}
        terms = list(terms)
        for part in subterms(terms):
            names = {part.value} if part.op == "var" else set().union(*(known[arg] for arg in part.args))
            if part.op in BINDERS:
                names = names - known[part.args[0]]
            elif part.op in MOMENTS:
                names = (names | free_names(self.laws_behind(part.args))) - self.random
            elif part.op == "given":
                names = (
                    names | free_names(self.laws_behind([*part.args[0].args, *part.args[1:]])) - self.random
                )
            known[part] = names
        return set().union(*(known[term] for term in terms))

    def facts_depend_on(self, facts: Iterable[Fact]) -> set[str]:
        names: set[str] = set()
        for fact in facts:
            if isinstance(fact, Quantified):
                bound = list(map(bound_name, fact.bound))
                ranges = [one for name in bound if name in self.names for one in self.variable(name).range]
                names |= self.facts_depend_on([*fact.body.facts, *ranges]).difference(bound)
            elif isinstance(fact, Distribution | Independence):
                names |= self.depends_on([*fact.terms, *self.laws_behind(fact.terms)]) - self.random
            else:
                names |= self.depends_on(fact.terms)
        return names

    @property
    def assumed(self) -> tuple[Fact, ...]:
        """What its `assume` lines say: the correlations, then the rest."""
        return *(one.fact for one in self.correlations), *self.assumptions

    @cached_property
    def joint_covariances(self) -> tuple[Fact, ...]:
        """That each group of correlated vectors has a semidefinite covariance."""
        groups: list[set[str]] = []
        for one in self.correlations:
            pair = {one.first, one.second}
            groups = [*(g for g in groups if not g & pair), pair.union(*(g for g in groups if g & pair))]
        return tuple(self._joint_covariance([v for v in self.variables if v.name in g]) for g in groups)

    def _joint_covariance(self, group: list[Variable]) -> Fact:
        cells: dict[tuple[str, str], Term | None] = {(one.name, one.name): one.cov for one in group}
        for one in self.correlations:
            C = cells[one.first, one.second] = one.covariance
            cells[one.second, one.first] = Term("transpose", (C,), None, Shape(C.shape.cols, C.shape.rows))
        blocks = []
        for u, v in product(group, repeat=2):
            shape = Shape(u.shape.rows, v.shape.rows)
            blocks.append(cells.get((u.name, v.name)) or Term("zeros", (), tuple(shape), shape))
        size = sum((one.shape.rows for one in group), Size(()))
        joint = Term("block", tuple(blocks), (len(group), len(group)), Shape(size, size))
        return Property(joint, "positive semidefinite", self.correlations[-1].fact.span)

    @cached_property
    def hypotheses(self) -> tuple[Fact, ...]:
        """Every fact in force: declared properties, semidefinite covariances, then assumptions."""
        facts: list[Fact] = []
        for variable in self.variables:
            facts += variable.range
            if variable.cov is not None:
                facts.append(Property(variable.cov, "positive semidefinite", variable.span))
        return (*facts, *self.joint_covariances, *self.assumptions)

    @cached_property
    def granted(self) -> tuple[Term, ...]:
        """The terms that the declarations and hypotheses write, all of which are taken to exist."""
        means = [variable.mean for variable in self.variables if variable.mean is not None]
        return (*(variable.term for variable in self.variables), *means, *outer_terms(self.hypotheses))

    @cached_property
    def dimensions(self) -> frozenset[Size]:
        """The sizes that the declarations and hypotheses write, each of which is at least 1."""
        terms = subterms([*self.granted, *terms_of(self.hypotheses)])
        ranges = (variable.index_of for variable in self.variables if variable.index_of)
        return frozenset([*(size for term in terms for size in term.shape), *ranges])


@dataclass(frozen=True)
class Question:
    """What a `find` line asks, in raw terms. The `subject` of `x where FACTS` is x, and `when` has none."""

    kind: Literal["value", "law", "where", "when"]
    subject: Term | None = None
    facts: tuple[Fact, ...] = ()
    given: tuple[Term, ...] = ()  # the conditions of a law
    using: tuple[str, ...] | None = None

    @property
    def terms(self) -> list[Term]:
        return [*filter(None, [self.subject]), *self.given, *terms_of(self.facts)]


class Answer(NamedTuple):
    """An expression, a law or a condition, in the claim language. Only a condition may not be `necessary`."""

    text: str
    necessary: bool = True


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement in its scope. An ill-formed one has a `problem` and no typed `statement`.

    A `question` states nothing until it has an `answer`.
    """

    name: str
    scope: Scope
    raw: Statement | None
    statement: Statement | None
    problem: Problem | None = None
    span: Span | None = None
    slip: bool = False  # expected to be refuted or ill-formed
    note: str = ""  # what the result says, or what is wrong with the slip
    question: Question | None = None
    answer: Answer | None = None

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Each distinct subterm of the statement."""
        return tuple(subterms(terms_of(self.statement.facts))) if self.statement else ()

    @cached_property
    def dimensions(self) -> frozenset[Size]:
        """The sizes of the scope and the statement, each of which is at least 1."""
        return self.scope.dimensions | {size for term in self.terms for size in term.shape}

    @cached_property
    def sizes(self) -> tuple[str, ...]:
        """Every size name that an instance of this claim needs."""
        names = {name for size in self.dimensions for name in size.names}
        names.update(name for term in self.terms if term.op == "sizepower" for name in term.value.names)
        return (*self.scope.sizes, *sorted(names.difference(self.scope.sizes)))
