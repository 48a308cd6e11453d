"""A `find` and its answer as sentences, with their mathematics as terms."""

from collections.abc import Iterator, Sequence

from proofs_checks.reports.outline import Sentence
from theory.language import Claim, Question, Relation, Statement, Term
from theory.language.builders import named
from theory.language.layout import Printable


def _listed(start: str, terms: Sequence[Term]) -> Iterator[str | Term]:
    for place, term in enumerate(terms):
        yield from (", " if place else start, term)


def asked(question: Question) -> Sentence:
    pieces: list[str | Printable] = ["the law of "] if question.kind == "law" else []
    if question.subject:
        pieces.append(question.subject)
    if question.facts:
        pieces += [" such that " if question.subject else "when ", Statement((question.facts,))]
    pieces += _listed(" given ", question.given)
    pieces += _listed(" in terms of ", [named(name) for name in question.using or ()])
    return Sentence(tuple(pieces), "find")


def answer(claim: Claim) -> Printable | None:
    """The part of an answered question's statement that was found."""
    if not (claim.question and claim.answer and claim.raw):
        return None
    last = claim.raw.facts[-1]
    if claim.question.kind == "when":
        return Statement(claim.raw.parts[:1])
    return last.right if claim.question.kind == "value" and isinstance(last, Relation) else last
