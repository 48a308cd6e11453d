"""A model as it is written, line by line. Every way of writing one ends here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from theory.language import limits, overruling
from theory.language.builders import is_zero
from theory.language.evident import is_semidefinite
from theory.language.existence import existence
from theory.language.facts import Fact, Property, Statement, terms_of
from theory.language.faults import fault_of_let, spoiling
from theory.language.operators import MOMENTS
from theory.language.properties import PROPERTIES
from theory.language.randomness import degrees, random_names, sources
from theory.language.scope import Claim, Correlation, Definition, Fault, Scope, Section, Variable
from theory.language.shapes import SizeNotGiven, type_term, with_sizes, written_sizes
from theory.language.sizes import ONE, Shape, check_shape
from theory.language.source import Problem, Source, Span
from theory.language.statements import type_fact, type_statement
from theory.language.terms import Term, subterms


def make_claim(
    name: str,
    raw: Statement | Problem,
    scope: Scope,
    span: Span | None = None,
    slip: bool = False,
    note: str = "",
    literal: bool = False,
) -> Claim:
    """Checks the shapes of a raw statement. An ill-formed one gives a claim that holds its problem."""
    if isinstance(raw, Problem):
        return Claim(name, scope, None, None, raw, span, slip, note)
    terms = terms_of(raw.facts)
    try:
        _check_unspoilt(scope, terms)
        scope = with_sizes(scope, terms)
        statement = type_statement(raw, scope)
        _check_unspoilt(scope, terms, terms_of(statement.facts))
        if not literal:
            overruling.check_statement(statement, scope)
    except Problem as problem:
        return Claim(name, scope, raw, None, problem, span, slip, note)
    return Claim(name, scope, raw, statement, None, span, slip, note)


def _check_unspoilt(scope: Scope, raw: Iterable[Term], typed: Iterable[Term] = ()) -> None:
    if fault := spoiling(scope, raw, typed):
        place = f"line {fault.span.line}" if fault.span else "an earlier line"
        raise Problem("scope", f"not checked, because {place} is faulty: {fault.message}", fault.span)


def _restricts(variable: Variable, scope: Scope) -> bool:
    if variable.plainest_diagonal and not all(PROPERTIES[said].of_identity for said in variable.properties):
        return True
    if variable.cov is None:
        return False
    sizes = (size for term in subterms(variable.law) for size in term.shape if size not in variable.shape)
    plain = all(size.surely_positive for size in sizes) and not existence(variable.law)
    return not (plain and is_semidefinite(variable.cov, scope))


def law_shape(mean: Term, cov: Term, scope: Scope) -> Shape:
    """That of a vector with this raw mean and covariance."""
    try:
        rows = type_term(cov, scope).shape.rows
    except SizeNotGiven:
        rows = type_term(mean, scope).shape.rows
        if rows is ONE:
            message = "the mean is a scalar, so the size of this vector does not follow"
            raise Problem("shape", message, mean.span, "write `N(mu ones(n), C)` or `N(0, I(n))`") from None
    return type_term(mean, scope).shape if is_zero(cov) else Shape(rows, ONE)


def _with_typed_law(raw: Variable, scope: Scope) -> Variable:
    if raw.mean is None or raw.cov is None or raw.index_of:
        raise Problem("shape", "a random vector is n x 1, and has both a `mean` and a `cov`", raw.span)
    rows, cols = raw.shape
    mean = type_term(raw.mean, scope, raw.shape, "the mean")
    size = rows if cols is ONE else cols
    cov = type_term(raw.cov, scope, Shape(size, size), "the covariance")
    if scope.random:
        degree = degrees([mean, cov], scope)
        if degree[cov] or degree[mean] > 1:
            message = "a covariance is fixed, and a mean is of degree at most 1 in earlier random vectors"
            raise Problem("moment", message, (cov if degree[cov] else mean).span)
    return replace(raw, mean=mean, cov=cov)


def check_parameter_count(parameters: Sequence[str], span: Span | None) -> None:
    if len(parameters) > limits.PARAMETERS:
        raise Problem("limit", f"a define may have {limits.PARAMETERS} parameters", span)


def _check_parameters(raw: Term, parameters: Sequence[str], scope: Scope, span: Span | None) -> None:
    """Shapes are checked at each use, but every name must have its meaning now."""
    check_parameter_count(parameters, span)
    if len(set(parameters)) < len(parameters):
        raise Problem("name", "a parameter is named twice", span)
    for size, term in written_sizes([raw]):
        if used := sorted(size.names.intersection(parameters)):
            raise Problem("name", f"`{used[0]}` is a parameter, so it cannot be a size", term.span)
    for term in subterms([raw]):
        if term.op in ("name", "use") and term.value not in parameters:  # noqa: SIM102
            if not isinstance(scope.names.get(term.value), Variable | Definition):
                type_term(Term("name", value=term.value, span=term.span), scope)


def _may_correlate(raw: Fact) -> bool:
    return raw.kind == "zero" and any(term.op == "Cov" and len(term.args) == 2 for term in raw.terms)


def _correlation(fact: Fact, scope: Scope) -> Correlation | None:
    """Where a typed equation gives two declared vectors, so far independent, a covariance that is not 0."""
    for moment, value in permutations(fact.terms):
        names = [arg.value for arg in moment.args if arg.op == "var" and arg.value in scope.random]
        if moment.op != "Cov" or len(set(names)) != 2 or is_zero(value) or random_names(value, scope):
            continue
        is_new = all({one.first, one.second} != set(names) for one in scope.correlations)
        # Its value may hold the moments of one vector at a time, which no correlation changes.
        parts = subterms([value])
        is_settled = all(len(sources(term.args, scope)) <= 1 for term in parts if term.op in MOMENTS)
        means = [scope.variable(name).law[0] for name in names]
        if is_new and is_settled and all(term.op != "given" for term in parts) and not sources(means, scope):
            return Correlation(names[0], names[1], value, fact)
    return None


class Document:
    """Takes raw trees, checks their shapes, and keeps each claim with the scope that it was made in.

    A faulty declaration raises its Problem, after it has been recorded in `problems` and has barred
    the later claims that it could have affected.
    """

    # For text that no person wrote, which means what the parser reads, however it might mislead.
    literal = False

    def __init__(self, title: str = "") -> None:
        self.title = title
        self.claims: list[Claim] = []
        self.problems: list[Problem] = []
        self.included: list[Path] = []
        self.included_sources: list[Source] = []  # of those that could be read
        self.closed: list[Scope] = []
        self.scope = Scope(Section(title))

    @property
    def scopes(self) -> list[Scope]:
        """The last scope of each section."""
        return [*self.closed, self.scope]

    @property
    def sections(self) -> list[Section]:
        return [scope.section for scope in self.scopes]

    def add_section(self, title: str) -> None:
        if self.scope.names or self.scope.section.claims:
            self.closed.append(self.scope)
        self.scope = Scope(Section(title))

    def add_fault(self, problem: Problem, defined: str | None = None) -> None:
        """Records a faulty line. It bars the users of the name it `defined`, or else every later claim."""
        if self.problems and self.problems[-1] is problem:
            return
        self.problems.append(problem)
        scope = self.scope
        if defined is not None and self._room > 0:
            self.scope = replace(scope, broken=(*scope.broken, (defined, problem)))
        elif all(fault.names is not None for fault in scope.faults):
            self.scope = replace(scope, faults=(*scope.faults, Fault(problem)))

    def confine_fault(self, problem: Problem, words: set[str], shape: Shape | None) -> None:
        """The last fault was a `let` with these words, so it bars only what that could bear on."""
        scope = self.scope
        if (
            scope.faults
            and scope.faults[-1].problem is problem
            and problem.kind != "limit"
            and self._room > 0
        ):
            faults = (*scope.faults[:-1], fault_of_let(problem, words, shape, scope))
            self.scope = replace(scope, faults=faults)

    @contextmanager
    def recording_faults(self, defined: str | None = None) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self.add_fault(problem, defined)
            raise

    @property
    def _room(self) -> int:
        scope = self.scope
        lines = (scope.variables, scope.definitions, scope.assumptions, scope.broken, scope.faults)
        return limits.DECLARATIONS - sum(map(len, lines))

    def _check_room(self, count: int, span: Span | None) -> None:
        if count > self._room:
            message = f"a section may have {limits.DECLARATIONS:,} names and assumed facts"
            raise Problem("limit", message, span, "start a new section")

    def _check_new(self, name: str, shape: Shape | None, span: Span | None) -> None:
        self._check_room(1, span)
        if name in self.scope.names:
            raise Problem("name", f"`{name}` is declared twice in this section", span)
        if name in self.scope.sizes and shape is not None and shape.is_scalar:
            raise Problem("name", f"`{name}` is a size, which needs no declaration", span)
        # A define with an unsized I or 0 is read again at each use, where the new name would capture it.
        unsized = (
            one.raw for one in self.scope.definitions if one.body is None and name not in one.parameters
        )
        if (name in self.scope.sizes or name == "pi") and Term("name", value=name) in subterms(unsized):
            raise Problem("name", f"`{name}` is a number, which a `define` above uses", span)

    def add_variable(self, raw: Variable) -> None:
        """Declares a name, whose mean and covariance are raw terms."""
        with self.recording_faults():
            self._check_new(raw.name, raw.shape, raw.span)
            scope = self._with_sizes_of(raw)
            variable = raw
            if raw.law or raw.normal:
                scope = with_sizes(scope, raw.law)
                variable = _with_typed_law(raw, scope)
            scope = with_sizes(scope, terms_of(raw.conditions))
            inside = scope.declaring(variable) if raw.properties or raw.conditions else scope
            for name in raw.properties:
                type_fact(Property(Term("name", value=raw.name, span=raw.span), name), inside)
            conditions = tuple(self._hypothesis(fact, inside) for fact in raw.conditions)
            restricts = bool(conditions) or _restricts(variable, scope)
            self.scope = scope.declaring(replace(variable, conditions=conditions, restricts=restricts))

    def _with_sizes_of(self, raw: Variable) -> Scope:
        shape = Shape(raw.index_of, ONE) if raw.index_of else raw.shape
        sizes = [name for size in check_shape(shape, raw.span) for name in sorted(size.names)]
        for name in sizes:
            other = raw if name == raw.name else self.scope.names.get(name)
            meaning = other.body if isinstance(other, Definition) else other
            if isinstance(meaning, Variable | Term) and meaning.shape.is_scalar:
                raise Problem("name", f"`{name}` is a scalar, so it cannot be a size", raw.span)
        return self.scope.sizing(sizes)

    def _hypothesis(self, raw: Fact, scope: Scope) -> Fact:
        fact = type_fact(raw, scope)
        if not self.literal:
            overruling.check_hypothesis(fact, scope)
        return fact

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        with self.recording_faults(name):
            scope = with_sizes(self.scope, [raw])
            body = None
            if parameters:
                _check_parameters(raw, parameters, scope, span)
            else:
                with suppress(SizeNotGiven):
                    body = type_term(raw, scope)
            self._check_new(name, body.shape if body else None, span)
            self.scope = scope.declaring(Definition(name, raw, body, span, tuple(parameters)))

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        with self.recording_faults():
            facts = list(raw)
            self._check_room(len(facts), facts[0].span if facts else None)
            scope = with_sizes(self.scope, terms_of(facts))
            for fact in facts:
                if _may_correlate(fact) and (correlation := _correlation(type_fact(fact, scope), scope)):
                    if len(scope.correlations) >= limits.CORRELATIONS:
                        message = f"a section may give a covariance to {limits.CORRELATIONS} pairs of vectors"
                        raise Problem("limit", message, fact.span)
                    scope = replace(scope, correlations=(*scope.correlations, correlation))
                else:
                    scope = replace(scope, assumptions=(*scope.assumptions, self._hypothesis(fact, scope)))
            self.scope = scope

    def add_claim(
        self,
        name: str | None,
        raw: Statement | Problem,
        span: Span | None = None,
        slip: bool = False,
        note: str = "",
    ) -> Claim:
        name = name or f"claim_{len(self.claims) + 1}"
        claim = make_claim(name, raw, self.scope, span, slip, note, self.literal)
        self.claims.append(claim)
        self.scope.section.claims.append(claim)
        return claim

    def add_question(self, claim: Claim) -> None:
        """Takes one that `questions.ask` has made."""
        self.claims.append(claim)
        self.scope.section.claims.append(claim)
