"""The claim language: the tree, its shapes, its reader and its printer. It imports no SymPy.

To add a function, such as the adjugate `adj(A)`, give it an entry in each of these. A test fails while one is
missing.

1. `_RECORDS` in operators.py: `Operator("adj", "The adjugate.", _same, SQUARE, smooth=False)`. The reader,
   the printers, `theory.symbolic`, the prover, repairs and lessons take it from there.
2. `FUNCTIONS` in proofs_checks/kernel/functions.py: a letter that has a value at every square matrix.
3. proofs_checks/kernel/laws.claims: what it means, `A adj(A) = det(A) I`, with `# trigger (met): adj(A)`.
4. `VALUES` in proofs_checks/exact/evaluation.py: its exact value. A rule in inversion.py beside it is
   optional, and helps to meet hypotheses.
5. `operations` in theory/values/operations.py, and `EXPRESSIONS` in translation.py beside it.
6. `EXAMPLES` in tests/conftest.py.

To let derivatives through it, drop `smooth=False` and give its rule in kernel/derivatives.py,
exact/tangents.py and theory/values/calculus.py.
"""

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
