"""Candidate answers to `find` lines. Nothing here is trusted: the engine has each one proved.

An answer is the claim `EXPRESSION = ANSWER`, `EXPRESSION ~ ANSWER`, `FACTS <=> x = ANSWER`, `ANSWER <=>
FACTS` or `ANSWER => FACTS`, read back from its text. So it serves as a lemma, has a lesson, and is kept in a
certificate. Candidates are tried from the shortest, until four have found no proof. A question's own words
answer it only if nothing shorter is found.

`when` reads Farebrother's lemma backwards, and prefers an order of numbers to one of matrices. `where` solves
A x B + C = 0, for x or its inverse, and a x^2 + c = 0.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from proofs_checks.algebra.relevance import bearing
from proofs_checks.algebra.simplest import simplest
from proofs_checks.kernel import Rejected
from proofs_checks.questions.identities import equals
from proofs_checks.questions.law_of import laws
from proofs_checks.questions.limits import ALLOWANCE
from proofs_checks.questions.solutions import solutions
from proofs_checks.questions.when import conditions
from proofs_checks.questions.workshop import NoInstance, Workshop, is_closed
from theory.language import Answer, Claim, Problem, Question, Relation, show, subterms, terms_of
from theory.language.cores import confined, names_in_play, written_names
from theory.language.questions import posed

__all__ = ["candidates"]


def _values(shop: Workshop, question: Question) -> Iterator[str]:
    """The shortest form; then one that rests on no comparison of values; and last, the question's words."""
    assert question.subject
    term, texts = shop.facts[0].terms[0], []
    with suppress(Rejected):
        forms = map(shop.shortest, equals(shop.tidier, shop.translator.poly(term)))
        texts += sorted((show(shop.forms.written(form)) for form in forms), key=shop.forms.measure)
    own = show(question.subject)
    is_plain = is_closed([term]) and all(part.op != "sum" for part in subterms([term]))
    longest = shop.forms.measure(own) if is_plain else inf
    yield from (text for text in texts if shop.forms.measure(text) <= longest)
    texts += [show(simplest(term, shop.scope)), own]
    yield from sorted(texts, key=shop.forms.measure)


def _answers(shop: Workshop, question: Question) -> Iterator[Answer]:
    if question.kind == "when":
        yield from conditions(shop, question.facts)
    elif question.kind == "where" and question.subject:
        yield from (Answer(show(shop.forms.written(x))) for x in solutions(shop, question.subject.value))
    else:
        yield from map(Answer, laws(shop) if question.kind == "law" else _values(shop, question))


def _with_useful_names(posed: Claim, question: Question) -> Claim:
    """Its core, the indices, the names of `using`, and each define whose variables all bear on these."""
    assert posed.statement
    scope, using = posed.scope, question.using or ()
    wanted = [x.term for x in scope.variables if x.index_of or x.name in using]
    wanted += [x.body for x in scope.definitions if x.body and x.name in using]
    facts = [*posed.statement.facts, *(Relation("=", term, term) for term in wanted)]
    names = {*scope.sizes, *(variable.name for variable in bearing(posed, facts))}
    for definition in scope.definitions:
        if written_names([definition.raw]).difference(definition.parameters) <= names:
            names.add(definition.name)
    return confined(posed, names | names_in_play(terms_of(facts), scope))


def candidates(claim: Claim, allowance: int = ALLOWANCE) -> Iterator[Answer]:
    """For a well-formed question, the best first. They end after so many products of terms."""
    assert claim.question
    seen: set[Answer] = set()
    with suppress(NoInstance, Rejected, Problem):
        for answer in _answers(
            Workshop(claim.question, _with_useful_names(posed(claim), claim.question), allowance),
            claim.question,
        ):
            if answer not in seen:
                seen.add(answer)
                yield answer
