"""The Model that users write, and the formulas that it hands out."""

from dataclasses import dataclass
from pathlib import Path

from theory.language import Document, Scope, Source, Term, read_claims, read_source, show, type_term


@dataclass(frozen=True)
class Formula:
    """A typed term, with the declarations and hypotheses under which it is meant."""

    term: Term
    scope: Scope

    def __str__(self) -> str:
        return show(self.term)


class Model(Document):
    """Declarations, hypotheses, definitions and claims."""

    def __getitem__(self, name: str) -> Formula:
        """The formula of a `define` or `let`, under all the hypotheses of the last section that has it."""
        for scope in reversed(self.scopes):
            if name in scope.names:
                if scope.fault:
                    raise scope.fault
                return Formula(type_term(Term("name", value=name), scope), scope)
        raise KeyError(name)


def parse(text: str, name: str = "<text>") -> Model:
    """Reads the claim language. Faulty lines are kept in the model, and reported when it is checked."""
    model = Model()
    read_claims(Source(name, text), model)
    return model


def load(path: str | Path) -> Model:
    """Reads a `.claims` file."""
    model = Model()
    read_claims(read_source(path), model)
    return model
