"""The results of `course_rules.claims`. They stay raw: typing them all would outlast most searches."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from theory.language import (
    ONE,
    Document,
    Fact,
    Scope,
    Source,
    Statement,
    Term,
    parse_statement,
    read_claims,
    subterms,
    terms_of,
    type_term,
)
from theory.language.binders import free_names

PATH = Path(__file__).with_suffix(".claims")


Form = tuple[bool, bool]


def form_of(term: Term) -> Form:
    """Tells apart scalars, vectors, square matrices and oblong ones."""
    return ONE in term.shape, term.shape.is_square


@dataclass(eq=False)
class Chapter:
    """One section, as text."""

    declarations: str
    claims: list[str]

    @cached_property
    def scope(self) -> Scope:
        document = Document()
        read_claims(Source(PATH.name, f"section {self.declarations}"), document)
        return document.scope

    @cached_property
    def is_model(self) -> bool:
        return "\ndefine " in self.declarations

    def variables(self, raw: Iterable[Term]) -> tuple[str, ...]:
        """Those that some terms write, also through defines. The random ones come first, as they say most."""
        names = {term.value for term in subterms(raw) if term.op == "name"}
        names |= free_names(x.body for x in self.scope.definitions if x.name in names and x.body)
        return tuple(
            x.name for x in sorted(self.scope.variables, key=lambda x: not x.random) if x.name in names
        )

    @cached_property
    def defines(self) -> dict[str, tuple[str, ...]]:
        """The variables of each."""
        return {x.name: self.variables([x.raw]) for x in self.scope.definitions}


@dataclass(eq=False)
class Rule:
    chapter: Chapter
    raw: Statement

    @property
    def conclusion(self) -> Fact:
        return self.raw.parts[-1][-1]

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return self.chapter.variables(terms_of(self.raw.facts))

    @cached_property
    def form(self) -> Form:
        return form_of(type_term(self.conclusion.terms[0], self.chapter.scope))


@cache
def chapters() -> list[Chapter]:
    sections = (text.split("\nclaim ") for text in PATH.read_text("utf-8").split("\nsection ")[1:])
    return [Chapter(declarations, claims) for declarations, *claims in sections]


@cache
def rules() -> list[Rule]:
    return [Rule(chapter, parse_statement(text.strip())) for chapter in chapters() for text in chapter.claims]
