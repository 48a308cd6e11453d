"""Proofs to read: the author's own checked steps, or a derivation drawn from the certificate."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from proofs_checks.algebra.equations import as_equations
from proofs_checks.algebra.subscripting import subscripted
from proofs_checks.engine.results import Result
from proofs_checks.exact import Pool
from proofs_checks.kernel.setting import obligations
from proofs_checks.kernel.translation import INVERTIBLE
from proofs_checks.lessons.contents import Derivation, Proof
from proofs_checks.lessons.derivation.argument import Argument, Item
from proofs_checks.lessons.derivation.chaining import Chain, shorten
from proofs_checks.lessons.derivation.record import Record
from proofs_checks.repairs.variants import fails_at, links
from theory.language import Claim, Fact, Link, Property, Statement, Term
from theory.language.facts import Quantified
from theory.language.operators import MOMENTS

LINES = 10  # a derived proof is shortened to this many, where merging steps can do it


def _plainly(fact: Fact) -> Fact:
    """An invertible scalar is a nonzero one, and two quantifiers are one."""
    if isinstance(fact, Quantified):
        inner = _plainly(fact.body.facts[0])
        if isinstance(inner, Quantified):
            return replace(inner, bound=(*fact.bound, *inner.bound))
        return replace(fact, body=Statement(((inner,),)))
    if isinstance(fact, Property) and fact.name == "invertible" and fact.term.shape.is_scalar:
        return replace(fact, name="nonzero")
    return fact


def _existence(argument: Argument) -> list[Fact]:
    """Why each inverse, root and eigenvalue exists, but for those of a name that is declared to have one."""
    record, lines, seen = argument.record, [], set()
    for fact in obligations(record.link):
        term, judgements = fact.terms[0], record.translator.judgements(fact)
        declared = all(x in record.givens for x in judgements) and term.op == "var"
        if fact in record.assumed:
            reason = "assumed: it was not shown to follow from the hypotheses"
        elif (
            declared
            or term.op == "number"
            or tuple(judgements) in seen
            or not any(x.poly for x in judgements)
        ):
            continue
        elif isinstance(fact, Quantified):
            reason = record.summary(*judgements)
        elif judgements[0].kind == INVERTIBLE:
            reason = argument.signs.why_invertible(judgements[0], fact)
        else:
            reason = argument.signs.at_sight(term) or record.summary(*judgements)
        seen.add(tuple(judgements))
        lines.append(replace(_plainly(fact), reason=reason))
    return lines


def _facts(items: Sequence[Item]) -> list[Fact]:
    return [fact for item in items for fact in (item.facts() if isinstance(item, Chain) else [item])]


def _hold(claim: Claim, link: Link, lines: Sequence[Fact]) -> bool:
    """The second witness: whether the lines hold, and all in them exists, at some instances of the link."""
    return not any(
        fails_at(point, line) for point in islice(Pool(claim, link).generic(), 2) for line in lines
    )


def _argued(argument: Argument) -> list[Item]:
    """The lines for a link's conclusions, or bare summaries if an instance contradicts one of them."""
    record = argument.record
    for fact in record.link.conclusions:
        argument.conclude(fact)
    if _hold(record.claim, record.link, _facts(argument.items)):
        return argument.items
    record.refill()
    return [_summarised(record, fact) for fact in record.link.conclusions]


def _summarised(record: Record, fact: Fact) -> Fact:
    return replace(fact, reason=record.reason_for(fact))


def _derived(arguments: Sequence[Argument]) -> Proof:
    said: list[Fact] = []
    moments: set[tuple[Term, Term]] = set()
    parts = []
    for argument in arguments:
        existence = [fact for fact in _existence(argument) if fact not in said]
        said += existence
        premises, items = argument.record.link.premises, _argued(argument)
        if not any(as_equations(fact, argument.scope) for fact in premises):
            # Under orders alone a moment has one value, so it is worked out once.
            items = [
                x for x in items if not (isinstance(x, Chain) and x.aside and (x.start, x.end) in moments)
            ]
            moments |= {(x.start, x.end) for x in items if isinstance(x, Chain) and x.start.op in MOMENTS}
        parts.append((premises, tuple(existence), items))
    items = [item for *_, each in parts for item in each]
    chains = [item for item in items if isinstance(item, Chain)]
    shorten(chains, LINES - len(said) - len(items) + len(chains))
    scope = arguments[0].scope
    lines = [tuple(subscripted(fact, scope) for fact in _facts(each)) for *_, each in parts]
    return Proof(
        tuple(
            Derivation(given, why, Statement((steps,)))
            for (given, why, _), steps in zip(parts, lines, strict=True)
        )
    )


def _authored(statement: Statement, arguments: Sequence[Argument]) -> Proof:
    """The claim's own steps. One that has no reason gets the laws and hypotheses that its proof uses."""
    existence = dict.fromkeys(fact for argument in arguments for fact in _existence(argument))
    records = {x: argument.record for argument in arguments[::-1] for x in argument.record.link.conclusions}
    parts = [
        tuple(x if x.reason or x not in records else _summarised(records[x], x) for x in part)
        for part in statement.parts
    ]
    if statement.arrows == ("=>",):
        return Proof((Derivation(parts[0], tuple(existence), Statement((parts[1],))),), authored=True)
    if statement.arrows:
        parts[0] = tuple(replace(x, reason=x.reason or "to begin with") for x in statement.parts[0])
    return Proof(
        (Derivation((), tuple(existence), Statement(tuple(parts), statement.arrows)),), authored=True
    )


def proof(result: Result) -> Proof | None:
    """The proof of a proved or conditional claim."""
    claim, certificate = result.claim, result.certificate
    if claim.statement is None or certificate is None:
        return None
    arguments = [Argument(Record(claim, link, certificate, i)) for i, link in enumerate(links(claim))]
    if any(fact.reason for fact in claim.statement.facts):
        return _authored(claim.statement, arguments)
    return _derived(arguments)
