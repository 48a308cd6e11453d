"""A model as it is written, line by line. Every way of writing one ends here."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from theory.language import limits
from theory.language.degrees import random_names
from theory.language.scope import Claim, Definition, Scope, Variable
from theory.language.shapes import SizeNotGiven, check_shape, type_fact, type_statement, type_term, with_sizes
from theory.language.sizes import ONE, Shape
from theory.language.source import Problem, Span
from theory.language.terms import Fact, Property, Statement, Term, subterms, terms_of


def make_claim(
    name: str,
    raw: Statement | Problem,
    scope: Scope,
    span: Span | None = None,
    slip: bool = False,
    note: str = "",
) -> Claim:
    """Checks the shapes of a raw statement. An ill-formed one gives a claim that holds its problem."""
    if isinstance(raw, Problem):
        return Claim(name, scope, None, None, raw, span, slip, note)
    if fault := scope.fault:
        place = f"line {fault.span.line}" if fault.span else "an earlier line"
        problem = Problem("scope", f"not checked, because {place} is faulty: {fault.message}", fault.span)
        return Claim(name, scope, raw, None, problem, span, slip, note)
    try:
        scope = with_sizes(scope, terms_of(raw.facts))
        return Claim(name, scope, raw, type_statement(raw, scope), None, span, slip, note)
    except Problem as problem:
        return Claim(name, scope, raw, None, problem, span, slip, note)


class Document:
    """Takes raw trees, checks their shapes, and keeps each claim with the scope that it was made in.

    A faulty declaration raises its Problem, after it has been recorded in `problems` and has barred
    the later claims that it could have affected.
    """

    def __init__(self, title: str = "") -> None:
        self.title = title
        self.claims: list[Claim] = []
        self.problems: list[Problem] = []
        self.closed: list[Scope] = []
        self.scope = Scope(title)

    @property
    def scopes(self) -> list[Scope]:
        """The last scope of each section."""
        return [*self.closed, self.scope]

    def add_section(self, title: str) -> None:
        if self.scope.names:
            self.closed.append(self.scope)
        self.scope = Scope(title)

    def add_fault(self, problem: Problem, defined: str | None = None) -> None:
        """Records a faulty line. It bars the users of the name it `defined`, or else every later claim."""
        if self.problems and self.problems[-1] is problem:
            return
        self.problems.append(problem)
        if defined is None or not self._room:
            self.scope = self.scope if self.scope.fault else replace(self.scope, fault=problem)
        else:
            self.scope = replace(self.scope, broken=(*self.scope.broken, (defined, problem)))

    @contextmanager
    def recording_faults(self, defined: str | None = None) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self.add_fault(problem, defined)
            raise

    @property
    def _room(self) -> int:
        lines = (self.scope.variables, self.scope.definitions, self.scope.assumptions, self.scope.broken)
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
            scope = replace(self.scope, sizes=tuple(dict.fromkeys([*self.scope.sizes, *sizes])))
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
            scope = replace(scope, variables=(*scope.variables, variable))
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
            self.scope = replace(scope, definitions=(*scope.definitions, Definition(name, raw, body, span)))

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        with self.recording_faults():
            facts = list(raw)
            self._check_room(len(facts), facts[0].span if facts else None)
            scope = with_sizes(self.scope, terms_of(facts))
            typed = [type_fact(fact, scope) for fact in facts]
            self.scope = replace(scope, assumptions=(*scope.assumptions, *typed))

    def add_claim(
        self,
        name: str | None,
        raw: Statement | Problem,
        span: Span | None = None,
        slip: bool = False,
        note: str = "",
    ) -> Claim:
        claim = make_claim(name or f"claim_{len(self.claims) + 1}", raw, self.scope, span, slip, note)
        self.claims.append(claim)
        return claim
