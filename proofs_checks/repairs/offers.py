"""A repair with its evidence, which can be stored as data and checked again. Nothing here searches."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from proofs_checks.engine.results import Repair
from proofs_checks.exact import Instance, first_false
from proofs_checks.kernel import Rejected, verify
from theory.language import (
    Claim,
    Fact,
    Problem,
    Statement,
    Term,
    make_claim,
    parse_statement,
    parse_term,
    show,
    type_fact,
)
from theory.language.builders import flattened, named, rebuilt
from theory.language.overruling import check_hypothesis


class Mended(NamedTuple):
    """A repair, the claim that it makes, its proof, and an instance of each link of that claim."""

    repair: Repair
    claim: Claim
    assumed: tuple[Fact, ...]  # typed; none if the repair is an edit
    certificate: dict[str, Any]
    instances: tuple[Instance, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.repair.kind,
            "text": self.repair.text,
            "definition": self.repair.definition,
            "certificate": self.certificate,
            "instances": [instance.to_json() for instance in self.instances],
        }


def amended(claim: Claim, statement: Statement, assumed: Iterable[Fact] = ()) -> Claim:
    """A raw statement in the claim's scope, under further raw assumptions. Raises a Problem if ill-formed."""
    scope = claim.scope
    if facts := [type_fact(fact, scope) for fact in assumed]:
        for fact in facts:
            check_hypothesis(fact, scope)
        scope = replace(scope, assumptions=(*scope.assumptions, *facts))
    new = make_claim(claim.name, statement, scope, claim.span)
    if new.problem:
        raise new.problem
    return new


def redefined(claim: Claim, name: str, body: Term) -> Statement:
    """The raw statement with this body for a define, which is written out, as are the defines that use it."""
    bodies = {named(name): body}
    for later in claim.scope.definitions:
        if not later.parameters and (new := rebuilt(later.raw, bodies.get)) is not later.raw:
            bodies.setdefault(named(later.name), new)
    assert claim.raw
    return claim.raw.with_facts(lambda x: x.with_terms(flattened(rebuilt(y, bodies.get)) for y in x.terms))


def as_read(claim: Claim, repair: Repair) -> Claim:
    """The claim that a user gets by typing in the text of a repair. Raises a Problem if that is refused."""
    written = parse_statement(repair.text, claim.scope.names)
    if repair.definition:
        name, _, body = repair.definition.partition(" = ")
        if show(redefined(claim, name, parse_term(body, claim.scope.names))) != repair.text:
            raise ValueError("the edit is not what the definition makes of the claim")
    if repair.kind == "edit":
        return amended(claim, written)
    if repair.kind != "assume" or written.arrows or claim.raw is None:
        raise ValueError("a repair is an edit, or facts to assume")
    return amended(claim, claim.raw, written.facts)


def accepts(claim: Claim, certificate: dict[str, Any]) -> bool:
    """Whether the kernel accepts the certificate as an outright proof."""
    try:
        return not verify(claim, certificate).conditions
    except Rejected:
        return False


def _rechecked(claim: Claim, entry: Any) -> Repair:
    repair = Repair(entry["kind"], entry["text"], definition=entry["definition"])
    new = as_read(claim, repair)
    assert new.statement is not None
    pairs = zip(new.statement.links, map(Instance.from_json, entry["instances"]), strict=True)
    if any(first_false(new, link, instance) for link, instance in pairs) or not accepts(
        new, entry["certificate"]
    ):
        raise ValueError("the evidence does not hold")
    return repair


def rechecked(claim: Claim, data: Any) -> tuple[Repair, ...] | None:
    """The repairs in a list made by `Mended.to_json`, or None unless both witnesses accept every one."""
    try:
        return tuple(_rechecked(claim, entry) for entry in data)
    except (ArithmeticError, AttributeError, LookupError, Problem, RecursionError, TypeError, ValueError):
        return None
