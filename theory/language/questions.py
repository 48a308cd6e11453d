"""What a `find` line asks, and the claim that an answer to it makes. Trusted, like the rest of the reader."""

from dataclasses import replace

from theory.language.ambiguities import refuse_ambiguities
from theory.language.binders import free_names
from theory.language.builders import applied, named, number
from theory.language.cores import written_names
from theory.language.facts import Distribution, Fact, Independence, Quantified, Relation, Statement, terms_of
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.language.parser import Parser, parser_of
from theory.language.raw_model import Document, make_claim
from theory.language.scope import Answer, Claim, Question, Scope, Variable
from theory.language.source import Problem, Span, suggestion
from theory.language.terms import Term, subterms


def _is_word(parser: Parser, steps: int, word: str) -> bool:
    text = parser.peek(steps).text
    return text.lower() == word and not parser.is_declared(text)


def _split_using(span: Span, scope: Scope) -> tuple[Span, tuple[str, ...] | None]:
    parser = Parser(span, scope.names)
    while parser.token.text:
        if _is_word(parser, 0, "using"):
            before, names = Span(span.source, span.start, parser.advance().start), [parser.name()]
            while parser.accept(",", "and"):
                names.append(parser.name())
            parser.finish("write `using S, b, k`")
            return before, tuple(names)
        parser.advance()
    return span, None


def read_question(span: Span, scope: Scope) -> Question:
    """What follows the name on a `find` line."""
    span, using = _split_using(span, scope)
    parser = Parser(span, scope.names)
    if _is_word(parser, 0, "when"):
        parser.advance()
        question = Question("when", facts=parser.facts())
    elif _is_word(parser, 1, "where"):
        first = parser.token
        unknown = parser.node(first, "name", value=parser.name())
        parser.advance()
        question = Question("where", unknown, parser.facts())
    elif (_is_word(parser, 0, "law") or _is_word(parser, 0, "distribution")) and _is_word(parser, 1, "of"):
        parser.position += 2
        subject = parser.expression()
        question = Question("law", subject, given=tuple(parser.row()) if parser.accept("|") else ())
    else:
        question = Question("value", parser.expression())
    parser.finish("a question is `EXPRESSION`, `law of EXPRESSION`, `x where FACTS` or `when FACTS`")
    refuse_ambiguities(question.terms, parser, scope)
    return replace(question, using=using)


def posed(claim: Claim) -> Claim:
    """A claim that writes what a question does, for its typed terms. Whether it is true means nothing."""
    question = claim.question
    if question is None or claim.answer or claim.problem:
        return claim

    def stating(*facts: Fact) -> Claim:
        return make_claim(claim.name, Statement((facts,)), claim.scope, claim.span)

    subject = question.subject
    if subject is None or question.kind == "where":
        return stating(*question.facts)
    if question.kind == "value":
        return stating(Relation("=", subject, subject))
    zero, one = number(0), number(1)
    normal = stating(Distribution(subject, "N", (zero, zero), question.given, subject.span))
    if normal.statement or question.given:
        return normal
    ratio = stating(Distribution(subject, "F", (one, one), (), subject.span))
    is_scalar = stating(Relation("=", applied("log", subject), zero)).statement
    return ratio if is_scalar else normal


def _check_names(question: Question, typed: Claim, span: Span | None) -> None:
    scope = typed.scope
    for name in question.using or ():
        if name not in scope.names and name not in scope.sizes:
            raise Problem("name", f"`{name}` is not declared", span, suggestion(name, scope.names))
    if question.kind == "where":
        assert question.subject and typed.statement
        name, span = question.subject.value, question.subject.span or span
        unknown = scope.names.get(name)
        if not isinstance(unknown, Variable) or unknown.index_of:
            raise Problem("name", f"`where` finds the value of a `let` name, and `{name}` is not one", span)
        terms = terms_of(typed.statement.facts)
        if name not in free_names([*terms, *scope.laws_behind(terms)]):
            raise Problem("name", f"what follows `where` says nothing of `{name}`", span)


def ask(
    document: Document, name: str | None, question: Question | Problem, span: Span | None, note: str = ""
) -> Claim:
    """Adds a question to a document. An ill-formed one holds its problem, as a claim does."""
    claim = Claim(name or f"claim_{len(document.claims) + 1}", document.scope, None, None, None, span)
    claim = replace(claim, note=note)
    try:
        if isinstance(question, Problem):
            raise question
        claim = replace(claim, question=question)
        typed = posed(claim)
        if typed.problem:
            raise typed.problem
        _check_names(question, typed, span)
    except Problem as problem:
        claim = replace(claim, problem=problem)
    document.add_question(claim)
    return claim


def _speaks_of_laws(fact: Fact) -> bool:
    if isinstance(fact, Quantified):
        return any(map(_speaks_of_laws, fact.body.facts))
    return isinstance(fact, Distribution | Independence)


def _check_form(question: Question, raw: list[Term], typed: list[Term], scope: Scope) -> None:
    """That what was given as an answer is one of the kind that was asked for."""
    if any(term.op in MOMENTS or term.op in DERIVATIVES for term in subterms(typed)):
        raise Problem("syntax", "an answer holds no moment and no derivative")
    if question.using is not None:
        indices = {variable.name for variable in scope.variables if variable.index_of}
        others = written_names(raw).intersection(scope.names).difference(question.using, indices)
        if others:
            raise Problem("name", f"the answer may not use `{min(others)}`")
    if question.kind == "where" and question.subject and question.subject.value in free_names(typed):
        raise Problem("name", "the answer holds the name that is to be found")


def answered(claim: Claim, answer: Answer) -> Claim:
    """The claim that this answers a question. Raises a Problem if it does not read as such an answer."""
    question = claim.question
    assert question is not None
    parser = parser_of(answer.text, claim.scope.names)
    subject = question.subject or named("")
    if question.kind == "when":
        raw = Statement((parser.facts(), question.facts), ("<=>" if answer.necessary else "=>",))
    elif question.kind == "law":
        family, parameters = parser.distribution()
        raw = Statement(((Distribution(subject, family, tuple(parameters), question.given),),))
    else:
        equation = (Relation("=", subject, parser.expression()),)
        raw = Statement((question.facts, equation), ("<=>",)) if question.facts else Statement((equation,))
    parser.finish()
    made = make_claim(claim.name, raw, claim.scope, claim.span, note=claim.note)
    if made.statement is None:
        raise made.problem or Problem("syntax", "this is no answer")
    written, typed = (answer_terms(question, each) for each in (raw, made.statement))
    refuse_ambiguities(written, parser, claim.scope)
    _check_form(question, written, typed, made.scope)
    if question.kind == "when" and any(map(_speaks_of_laws, raw.parts[0])):
        raise Problem("syntax", "a condition holds no distribution")
    return replace(made, question=question, answer=answer)


def answer_terms(question: Question, statement: Statement) -> list[Term]:
    if question.kind == "when":
        return terms_of(statement.parts[0])
    last = statement.facts[-1]
    return list(last.parameters if isinstance(last, Distribution) else last.terms[1:])
