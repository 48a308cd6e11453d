"""A model as it is written, line by line. Every way of writing one ends here."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from theory.language import limits, overruling
from theory.language.degrees import random_names
from theory.language.evident import is_semidefinite
from theory.language.facts import Fact, Property, Statement, existence, terms_of
from theory.language.faults import fault_of_let, spoiling
from theory.language.properties import PROPERTIES
from theory.language.scope import Claim, Definition, Fault, Scope, Section, Variable
from theory.language.shapes import SizeNotGiven, type_fact, type_statement, type_term, with_sizes
from theory.language.sizes import ONE, Shape, check_shape
from theory.language.source import Problem, Span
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
        unsized = (other.raw for other in self.scope.definitions if other.body is None)
        if name in self.scope.sizes and Term("name", value=name) in subterms(unsized):
            raise Problem("name", f"`{name}` is a size, which a `define` above uses as a number", span)

    def add_variable(self, raw: Variable) -> None:
        """Declares a name, whose mean and covariance are raw terms."""
        with self.recording_faults():
            self._check_new(raw.name, raw.shape, raw.span)
            rows, cols = check_shape(raw.shape, raw.span)
            sizes = [*sorted(rows.names), *sorted(cols.names)]
            for name in sizes:
                other = self.scope.names.get(name)
                meaning = other.body if isinstance(other, Definition) else other
                if isinstance(meaning, Variable | Term) and meaning.shape.is_scalar:
                    raise Problem("name", f"`{name}` is a scalar, so it cannot be a size", raw.span)
            scope = self.scope.sizing(sizes)
            variable = raw
            if raw.mean is not None or raw.cov is not None or raw.normal:
                if raw.mean is None or raw.cov is None or cols != ONE:
                    message = "a random vector is n x 1, and has both a `mean` and a `cov`"
                    raise Problem("shape", message, raw.span)
                scope = with_sizes(scope, [raw.mean, raw.cov])
                mean = type_term(raw.mean, scope, raw.shape, "the mean")
                cov = type_term(raw.cov, scope, Shape(rows, rows), "the covariance")
                for term in (mean, cov):
                    if random_names(term, scope):
                        raise Problem("moment", "a mean or a covariance cannot be random", term.span)
                variable = replace(raw, mean=mean, cov=cov)
            scope = scope.declaring(replace(variable, restricts=_restricts(variable, scope)))
            for name in raw.properties:
                type_fact(Property(Term("name", value=raw.name, span=raw.span), name), scope)
            self.scope = scope

    def add_definition(self, name: str, raw: Term, span: Span | None = None) -> None:
        with self.recording_faults(name):
            scope = with_sizes(self.scope, [raw])
            try:
                body = type_term(raw, scope)
            except SizeNotGiven:
                body = None
            self._check_new(name, body.shape if body else None, span)
            self.scope = scope.declaring(Definition(name, raw, body, span))

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        with self.recording_faults():
            facts = list(raw)
            self._check_room(len(facts), facts[0].span if facts else None)
            scope = with_sizes(self.scope, terms_of(facts))
            typed = [type_fact(fact, scope) for fact in facts]
            if not self.literal:
                for fact in typed:
                    overruling.check_moments(fact, scope)
            self.scope = replace(scope, assumptions=(*scope.assumptions, *typed))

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
