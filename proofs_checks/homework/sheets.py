"""A student's own declarations, beside those of one section of the exercise."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from proofs_checks.homework.forms import form_of
from proofs_checks.homework.working import all_follow
from theory.language import Definition, Document, Fact, Problem, Scope, Span, Term, Variable, show, type_fact
from theory.language.binders import free_names
from theory.language.builders import flattened, named, rebuilt, unsized
from theory.language.cores import written_names
from theory.language.properties import gives


def _says_no_more(own: Variable, given: Variable) -> bool:
    return (
        (own.shape, own.index_of) == (given.shape, given.index_of)
        and list(map(form_of, own.law)) == list(map(form_of, given.law))
        and (given.normal or not own.normal)
        and all(any(gives(said, wanted) for said in given.properties) for wanted in own.properties)
    )


def _meaning(definition: Definition) -> tuple[int, Term]:
    """The same for two that differ only in brackets, padding or the names of their parameters."""
    if definition.body:
        return 0, form_of(definition.body)
    places = {named(name): named(str(place)) for place, name in enumerate(definition.parameters)}
    return len(places), unsized(flattened(rebuilt(definition.raw, places.get)))


class Sheet(Document):
    """It starts with all that the section declares. A line that repeats one of those changes nothing.

    A line that would change one, or assume more of it, is a fault. No fault bars other lines, since no answer
    can depend on it.
    """

    def __init__(self, given: Scope) -> None:
        super().__init__()
        self.given = self.scope = given

    def add_fault(self, problem: Problem, defined: str | None = None) -> None:
        if defined is not None and defined not in self.scope.names and defined not in self.scope.sizes:
            super().add_fault(problem, defined)
        elif problem not in self.problems[-1:]:
            self.problems.append(problem)

    def _without(self, name: str) -> Document:
        """In which a name of the exercise can be declared anew."""
        document, scope = Document(), self.scope
        document.scope = replace(
            scope,
            variables=tuple(one for one in scope.variables if one.name != name),
            definitions=tuple(one for one in scope.definitions if one.name != name),
        )
        return document

    def _check_free(self, name: str, span: Span | None) -> None:
        if name in self.given.sizes:
            raise Problem("name", f"`{name}` is a size of the exercise", span, "choose another name")

    def _changed(self, given: Variable | Definition, span: Span | None) -> Problem:
        message = f"this is not the exercise's `{given.name}`, which is the one that is used"
        return Problem("name", message, span, f"leave this line out, or write `{show(given)}`")

    def add_variable(self, raw: Variable) -> None:
        given = self.given.names.get(raw.name)
        if not isinstance(given, Variable | Definition):
            self._check_free(raw.name, raw.span)
            super().add_variable(raw)
            return
        document = self._without(raw.name)
        document.add_variable(raw)
        own = document.scope.variables[-1]
        if not (isinstance(given, Variable) and _says_no_more(own, given) and self._gives(own.conditions)):
            raise self._changed(given, raw.span)

    def add_definition(
        self, name: str, raw: Term, span: Span | None = None, parameters: Sequence[str] = ()
    ) -> None:
        given = self.given.names.get(name)
        if not isinstance(given, Variable | Definition):
            self._check_free(name, span)
            super().add_definition(name, raw, span, parameters)
            return
        document = self._without(name)
        document.add_definition(name, raw, span, parameters)
        if not isinstance(given, Definition) or _meaning(document.scope.definitions[-1]) != _meaning(given):
            raise self._changed(given, span)

    def _gives(self, facts: Sequence[Fact]) -> bool:
        return not facts or all_follow(facts, [*self.given.hypotheses, *self.given.assumed])

    def add_assumptions(self, raw: Iterable[Fact]) -> None:
        """One on the student's own names alone serves their lemmas."""
        for fact in raw:
            typed = type_fact(fact, self.scope)
            names = free_names(typed.terms)
            if names and names.isdisjoint(self.given.names):
                super().add_assumptions([fact])
            elif not self._gives([typed]):
                advice = "leave it out: the answers are checked without it"
                raise Problem("scope", "the exercise does not assume this", fact.span, advice)


def needed(terms: Iterable[Term], scope: Scope, base: Scope) -> list[Variable | Definition]:
    """What raw terms use of a scope, directly or through its defines, and the `base` lacks. In its order."""
    names = written_names(terms).difference(base.names)
    for definition in reversed(scope.definitions):
        if definition.name in names:
            names |= written_names([definition.raw]).difference(definition.parameters, base.names)
    lines: list[Variable | Definition] = [*scope.variables, *scope.definitions]
    return [line for line in lines if line.name in names]


def extended(base: Scope, lines: Iterable[Variable | Definition], span: Span) -> Scope:
    """With defines, and with names that stand for any value. Raises a Problem for any other name."""
    document = Document()
    document.scope = base
    for line in lines:
        if isinstance(line, Definition):
            document.add_definition(line.name, line.raw, line.span, line.parameters)
        elif line.range or line.random:
            message = f"the exercise does not give `{line.name}` for this question"
            raise Problem(
                "scope", message, span, "an answer may use the names above its question, and defines"
            )
        else:
            document.add_variable(line)
    return document.scope
