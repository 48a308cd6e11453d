"""The latest law of each variable, by name or by the formula of its density."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.moments import Known, of_family, of_formula, subject_of, wrong_moment
from proofs_checks.notes.laws.rows import Row, is_near
from theory.language import Term
from theory.notes import trees
from theory.notes.statements import Chain

_OF_A_VARIABLE = re.compile(r"(?:[EVMmFfpP]|[Vv]ar|Pr)(?:_\{\w\})?[\[(A-Z]")
_FAMILY = re.compile(
    r"poisson|geometric|binomial|bernoulli|exponential|gamma|beta|uniform|normal|chi(?=2|.?sq)"
)


class _Given(NamedTuple):
    known: Known
    chain: Chain
    section: int


class Variables:
    def __init__(self) -> None:
        self.laws: dict[str, _Given] = {}

    def forget(self, name: str | None) -> None:
        self.laws.pop(name or "", None)

    def name(self, row: Row, name: str, family: str, parameters: Sequence[Term]) -> None:
        self.laws[name] = _Given(of_family(family, parameters), row.chain, row.knowledge.section)

    def law(self, row: Row, name: str) -> _Given | None:
        given = self.laws.get(name)
        return given if given and given.section == row.knowledge.section else None

    def note_density(self, row: Row) -> None:
        """`f(x)` gives the law of X. If that has been named, it may be in a parametrisation of its own."""
        head = row.head
        if not (head and head.variables and head.letter in ("f", "p", "P", "Pr")) or head.is_log:
            return
        name = row.notation.symbol(head.variables[0]).key.upper()
        before = self.law(row, name)
        named = before.known if before and before.known.family else None
        if not row.density:
            self.forget(None if named else name)
            return
        term, variable, _ = row.density
        known = of_formula(*row.density)
        if named and set(trees.names_in(term)) >= set(named.parameters):
            known = known._replace(family=named.family, densities=[*named.densities, *known.densities])
        self.forget(name)
        if row.notation.symbol(variable).key.upper() in (name, "K"):
            self.laws[name] = _Given(known, row.chain, row.knowledge.section)

    def blame(self, row: Row) -> Blame | None:
        chain = row.chain
        if (
            chain.law
            or set(chain.relations) != {"="}
            or not (self.laws and _OF_A_VARIABLE.match(chain.sides[0].text))
        ):
            return None
        subject = subject_of(row.written[0], row.notation) if row.written[0] else None
        if not subject or not (given := self.law(row, subject.variable)):
            return None
        known, above, _ = given
        if any(
            name in self.laws or row.notation.symbol(name).letter in "xyzXYZ" for name in known.parameters
        ):
            return None  # the law is a conditional one
        if not set(_FAMILY.findall(chain.topic.lower())) <= set(
            _FAMILY.findall(f"{above.topic} {known.family}".lower())
        ):
            return None
        is_new_density = subject.kind == "density" and not known.family
        return None if is_new_density else wrong_moment(row, known, subject, is_near(above, chain))
