"""The claim language: the tree, its shapes, its reader and its printer. It imports no SymPy."""

from theory.language.cores import content_key, core_of
from theory.language.facts import (
    Distribution,
    Fact,
    Inclusion,
    Independence,
    Link,
    PlainFact,
    Property,
    Quantified,
    Relation,
    Statement,
    outer_terms,
    terms_of,
)
from theory.language.parser import parse_statement, parse_term
from theory.language.printing import show
from theory.language.raw_model import Document, make_claim
from theory.language.reader import read_claims, read_source
from theory.language.scope import Answer, Claim, Definition, Question, Scope, Section, Variable
from theory.language.shapes import type_term
from theory.language.sizes import ONE, SCALAR, Shape, Size
from theory.language.source import Problem, Source, Span
from theory.language.statements import type_fact, type_statement
from theory.language.terms import Term, subterms

__all__ = [
    "ONE",
    "SCALAR",
    "Answer",
    "Claim",
    "Definition",
    "Distribution",
    "Document",
    "Fact",
    "Inclusion",
    "Independence",
    "Link",
    "PlainFact",
    "Problem",
    "Property",
    "Quantified",
    "Question",
    "Relation",
    "Scope",
    "Section",
    "Shape",
    "Size",
    "Source",
    "Span",
    "Statement",
    "Term",
    "Variable",
    "content_key",
    "core_of",
    "make_claim",
    "outer_terms",
    "parse_statement",
    "parse_term",
    "read_claims",
    "read_source",
    "show",
    "subterms",
    "terms_of",
    "type_fact",
    "type_statement",
    "type_term",
]
