"""Instances that steer the search. None of them decides anything."""

from flint import fmpq

from proofs_checks.exact import Generator, Instance, Seeded, holds
from proofs_checks.exact.choices import pick
from theory.language import Claim, Fact, Link, subterms, terms_of
from theory.language.operators import MOMENTS

WORK = 20_000
# The style and the largest size of each draw.
PLANS = (
    ("generic", 3),
    ("plain", 4),
    ("special", 3),
    ("generic", 2),
    ("special", 4),
    ("generic", 4),
    ("sparse", 3),
)
FACTORS = (fmpq(1, 16), fmpq(1), fmpq(4), fmpq(1, 4))
_FIX_THE_SCALE = {"orthogonal", "orthonormal columns", "idempotent", "projector"}


def varied_instances(claim: Claim, link: Link) -> list[Instance]:
    """Draws have whole entries, so variables whose scale is free are rescaled, or all would be at least I."""
    scope = claim.scope
    generator = Generator(scope, link.premises, terms_of(link.conclusions), claim.dimensions, claim.sizes)
    moments = [term for variable in scope.variables for term in (variable.mean, variable.cov) if term]
    stated = list(subterms(terms_of([*scope.assumptions, *link.premises])))
    on_moments = any(term.op in MOMENTS for term in stated)
    tied = [
        term
        for term in moments
        if on_moments or any(part.op in ("add", "block") for part in subterms([term]))
    ]
    fixed = {term.value for term in (*stated, *subterms(tied)) if term.op == "var"}
    fixed |= {
        variable.name for variable in scope.variables if _FIX_THE_SCALE.intersection(variable.properties)
    }
    choices, found = Seeded(), list[Instance]()
    for style, largest in PLANS * 2:
        if len(found) < len(PLANS) and generator.meter.work < WORK:
            sizes = dict.fromkeys(claim.sizes[:1], largest + 1) if style == "generic" else None
            if drawn := generator.draw(choices, largest=largest, sizes=sizes, style=style):
                factors = {name: 1 if name in fixed else pick(choices, FACTORS) for name in drawn.values}
                found.append(
                    Instance(drawn.sizes, {name: A * factors[name] for name, A in drawn.values.items()})
                )
    return found


def sometimes_fails(claim: Claim, link: Link, fact: Fact) -> bool:
    """Whether some instance of the hypotheses fails this fact, so that no proof of it can be found."""
    generator = Generator(claim.scope, link.premises, fact.terms, claim.dimensions, claim.sizes)
    choices = Seeded()
    for style in ("sparse", "special", "aligned") * 8:
        instance = generator.draw(choices, largest=2, style=style) if generator.meter.work < WORK else None
        if instance and holds(fact, instance, claim.scope) is False:
            return True
    return False
