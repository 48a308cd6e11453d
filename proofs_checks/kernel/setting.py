"""One link of a claim as the kernel sees it: what is given, and what has to be shown."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from proofs_checks.kernel.algebra import Algebra, Poly, Rejected
from proofs_checks.kernel.indices import index
from proofs_checks.kernel.translation import Judgement, Translator
from theory.language import Claim, Fact, Link, Property, Variable, outer_terms
from theory.language.definitions import sufficient
from theory.language.existence import existence, standing_terms
from theory.language.properties import gives


def hypotheses(claim: Claim, link: Link) -> list[Fact]:
    """The facts that a link may use: those stated, and the existence of what they write."""
    stated = [*claim.scope.hypotheses, *link.premises]
    return stated + existence([*claim.scope.granted, *outer_terms(link.premises)], granting=True)


def obligations(link: Link) -> list[Fact]:
    """What has to hold for everything in the conclusions to exist."""
    return existence(standing_terms(link.conclusions))


class Setting:
    """The algebra of one link. `assumed` holds obligations that a conditional proof takes as given."""

    def __init__(self, claim: Claim, link: Link, assumed: Iterable[Fact] = ()) -> None:
        self.claim, self.link = claim, link
        self.algebra = Algebra(claim.dimensions)
        self.hypotheses = [*hypotheses(claim, link), *assumed]
        self.translator = Translator(self.algebra, claim.scope, self.variable)
        self._symmetric = {
            fact.term.value
            for fact in (*claim.scope.hypotheses, *link.premises)
            if isinstance(fact, Property) and fact.term.op == "var" and gives(fact.name, "symmetric")
        }

    def variable(self, name: str) -> Poly:
        """The letter of a `let` name. One that is stated to be symmetric is its own transpose."""
        variable = self.claim.scope.names.get(name)
        if not isinstance(variable, Variable):
            raise Rejected(f"`{name}` is not declared")
        if variable.index_of:
            return index(self.algebra, name, variable.index_of)
        rows, cols = variable.shape
        return self.algebra.atom("var", (name,), rows, cols, (name,) if name in self._symmetric else None)

    @cached_property
    def givens(self) -> set[Judgement]:
        """A hypothesis that cannot be translated is left out, which only makes a proof harder."""
        found: set[Judgement] = set()
        for fact in self.hypotheses:
            with suppress(Rejected):
                found.update(self.translator.judgements(fact))
        return found

    def goals(self) -> list[Judgement]:
        wanted = [part for fact in self.link.conclusions for part in sufficient(fact)]
        facts = [*obligations(self.link), *wanted]
        return [judgement for fact in facts for judgement in self.translator.judgements(fact)]
