"""What is in force at one line of a model, and the claim that is made there."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from theory.language.facts import Fact, Property, Statement, terms_of
from theory.language.properties import PROPERTIES, gives
from theory.language.sizes import ONE, Shape, Size
from theory.language.source import Problem, Span
from theory.language.terms import Term, subterms


@dataclass(frozen=True)
class Variable:
    """A `let` name. A random vector has both a `mean` and a `cov`."""

    name: str
    shape: Shape
    properties: tuple[str, ...] = ()
    mean: Term | None = None
    cov: Term | None = None
    normal: bool = False
    span: Span | None = field(default=None, compare=False, repr=False)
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
    def plainest_diagonal(self) -> int:
        return 1 if any(gives(said, "nonzero") for said in self.properties) else 0

    @cached_property
    def bounds(self) -> tuple[Size, ...]:
        """What its shape and properties need to be at least 1, where that is not so for all sizes."""
        rows, cols = self.shape
        needed = [rows, cols]
        if any(PROPERTIES[said].tall for said in self.properties):
            needed.append(rows - cols + ONE)
        if any(PROPERTIES[said].wide for said in self.properties):
            needed.append(cols - rows + ONE)
        return tuple(size for size in needed if not size.surely_positive)


@dataclass(frozen=True)
class Definition:
    """A `define`. `body` is typed, or None where each use decides the size of an I or 0 in it."""

    name: str
    raw: Term
    body: Term | None
    span: Span | None = field(default=None, compare=False, repr=False)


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
    def hypotheses(self) -> tuple[Fact, ...]:
        """Every fact in force: declared properties, semidefinite covariances, then assumptions."""
        facts: list[Fact] = []
        for variable in self.variables:
            facts += [Property(variable.term, name, variable.span) for name in variable.properties]
            if variable.cov is not None:
                facts.append(Property(variable.cov, "positive semidefinite", variable.span))
        return (*facts, *self.assumptions)

    @cached_property
    def granted(self) -> tuple[Term, ...]:
        """The terms that the declarations and hypotheses write, all of which are taken to exist."""
        means = [variable.mean for variable in self.variables if variable.mean is not None]
        return (*(variable.term for variable in self.variables), *means, *terms_of(self.hypotheses))

    @cached_property
    def dimensions(self) -> frozenset[Size]:
        """The sizes that the declarations and hypotheses write, each of which is at least 1."""
        return frozenset(size for term in subterms(self.granted) for size in term.shape)


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement in its scope. An ill-formed one has a `problem` and no typed `statement`."""

    name: str
    scope: Scope
    raw: Statement | None
    statement: Statement | None
    problem: Problem | None = None
    span: Span | None = None
    slip: bool = False  # expected to be refuted or ill-formed
    note: str = ""  # what the result says, or what is wrong with the slip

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
