"""A mistake inside a `define`. The repair is the claim with another body written out for that name."""

from collections.abc import Iterator
from functools import cache, partial
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

from proofs_checks.repairs import limits, slips
from proofs_checks.repairs.bench import Bench
from proofs_checks.repairs.course_rules import Chapter, chapters
from proofs_checks.repairs.edits import Walk, vocabulary
from proofs_checks.repairs.instantiating import Speaker
from proofs_checks.repairs.likeness import Reading, Symbols, nameless, symbols
from proofs_checks.repairs.offers import redefined
from proofs_checks.repairs.variants import facts_of, is_order, links
from theory.language import Claim, Definition, Relation, Statement, Term, show, subterms, terms_of
from theory.language.binders import free_names, written_out
from theory.language.builders import named, untyped

# On the scale of the costs of edits.
LEAST = 1.05  # for a define that is nearly a usual one
OF_LOST, OF_NEW = 1.5, 0.4  # times the shares of symbols in which they differ
OF_SLIP = 0.6  # beside the cost of the slip: a claim is wrong more often than a define is
MOST_LOST, MOST_NEW = 0.15, 0.6  # of the symbols of the outline
_SLIPS = slips.Slips(
    (slips.transposes, slips.inverses, slips.squares, slips.sizes), (slips.orders,), (slips.signs,)
)


class Redefinition(NamedTuple):
    statement: Statement
    text: str


def _editable(claim: Claim) -> list[Definition]:
    """Those that the claim uses and no hypothesis or premise does, the latest first."""
    scope, premises = claim.scope, [fact for link in links(claim) for fact in link.premises]
    relied_on = subterms([*scope.granted, *terms_of([*scope.hypotheses, *premises])])
    used = {term.value for term in claim.terms if term.op == "ref"}
    used -= {term.value for term in relied_on if term.op == "ref"}
    return [x for x in reversed(scope.definitions) if x.name in used and x.body][: limits.MOST_REDEFINED]


def _slips(claim: Claim, defines: list[Definition]) -> list[tuple[float, Definition, Term]]:
    """An order is made true by too many of them."""
    found: list[tuple[float, Definition, Term]] = []
    if any(map(is_order, facts_of(claim))):
        return found
    for old in defines:
        walk = Walk(_SLIPS, vocabulary(claim, Statement(((Relation("=", named(old.name), old.raw),),))))
        found += [(cost + OF_SLIP, old, build()) for cost, build in walk.of_side(old.raw, lambda body: body)]
    return sorted(found, key=itemgetter(0))


def _outline(body: Term) -> Symbols:
    return nameless(symbols(untyped(written_out(body))))


@cache
def _usual_defines() -> list[tuple[Chapter, Definition, Symbols]]:
    models = (chapter for chapter in chapters() if chapter.is_model)
    return [(model, x, _outline(x.body)) for model in models for x in model.scope.definitions if x.body]


def _usual(old: Definition, speaker: Speaker) -> Iterator[tuple[float, Term]]:
    """The defines of a course that read nearly as this one does, unless one has its very outline."""
    assert old.body
    written, reading = _outline(old.body), Reading(symbols(old.raw))
    if all(outline != written for _, _, outline in _usual_defines()):
        changes = Reading(written).changes
        for chapter, definition, outline in _usual_defines():
            lost, new = changes(outline)
            for body in speaker.bodies(chapter, definition) if lost <= MOST_LOST and new <= MOST_NEW else ():
                lost, new = reading.changes(symbols(body))
                yield LEAST + OF_LOST * lost + OF_NEW * new, body


def _is_usual(old: Definition, speaker: Speaker) -> bool:
    bodies = (body for chapter, usual, _ in _usual_defines() for body in speaker.bodies(chapter, usual))
    return speaker.value(old.raw) in map(speaker.value, bodies)


def _may_stand_for(old: Definition, speaker: Speaker, body: Term) -> bool:
    """Whether it has the shape and the variables of the old body, and is no value that has a name already."""
    typed = speaker.typed(body)
    assert old.body
    if typed is None or typed.shape != old.body.shape or free_names([typed]) != free_names([old.body]):
        return False
    names = [x.name for x in speaker.scope.definitions]
    later = names[names.index(old.name) :]
    is_circular = any(term.op == "ref" and term.value in later for term in subterms([typed]))
    return not is_circular and speaker.spelt(body).op != "name"


def redefinitions(
    claim: Claim, speaker: Speaker, bench: Bench
) -> Iterator[tuple[float, Redefinition | None]]:
    """The cheapest first. Each is None unless the bench passes it. A define of the course is right."""
    editable, is_usual = _editable(claim), cache(partial(_is_usual, speaker=speaker))
    usual = [(price, old, body) for old in editable for price, body in _usual(old, speaker)]
    for price, old, body in merge(
        sorted(usual, key=itemgetter(0)), _slips(claim, editable), key=itemgetter(0)
    ):
        yield price, None
        statement = redefined(claim, old.name, body)
        if not bench.spoils(statement.links) and _may_stand_for(old, speaker, body) and not is_usual(old):
            yield price, Redefinition(statement, f"{old.name} = {show(body)}")
