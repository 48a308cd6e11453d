"""A term in a scope, to its simplest form in the user's names."""

from collections.abc import Iterable
from contextlib import suppress

from proofs_checks.algebra.calculation import simplifications
from proofs_checks.algebra.equations import Equations
from proofs_checks.algebra.folding import FAILURES, Folder, has_moment
from proofs_checks.algebra.known import Known
from proofs_checks.algebra.lowest_terms import lowest_terms
from proofs_checks.kernel.setting import Setting, obligations
from theory.language import Claim, Fact, Link, Relation, Scope, Statement, Term, show

FORMS_WRITTEN = 4  # of the smallest polynomials, since a larger one may fold into a shorter term


def simplest(term: Term, scope: Scope, premises: Iterable[Fact] = (), cancelling: bool = False) -> Term:
    """The shortest term found that equals a typed term wherever that exists and the premises hold.

    Moments are worked out. If nothing shorter is found it is the term itself. No proof is made: whoever
    reports the equation has it proved first.
    With `cancelling`, scalars are guessed to be positive where that helps.
    """
    link = Link(tuple(premises), (Relation("=", term, term),))
    claim = Claim("", scope, None, Statement(((*link.premises, *link.conclusions),)))
    forms = [term]
    with suppress(*FAILURES):
        known = Known(Setting(claim, link, obligations(link)))
        folder = Folder(known)
        for stage in simplifications(Equations(known), known.translator.poly(term))[:FORMS_WRITTEN]:
            with suppress(*FAILURES):
                poly = lowest_terms(stage.poly, known) if cancelling else stage.poly
                forms.append(folder.shown(poly))
                forms.append(folder.opened(poly))
    return min(forms, key=lambda form: (has_moment(form), len(show(form))))
