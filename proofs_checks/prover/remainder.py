"""What was left to prove, in the claim's own words."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from proofs_checks.algebra.calculation import simplifications
from proofs_checks.algebra.equations import Equations
from proofs_checks.algebra.folding import FAILURES, Folder
from proofs_checks.algebra.known import Known
from proofs_checks.algebra.subscripting import subscripted
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from proofs_checks.prover import limits
from theory.language import Fact, Property, Relation, show
from theory.language.builders import number, summands, total, unsized


def _stated(folder: Folder, kind: str, poly: Poly) -> Fact:
    """With what is subtracted on the other side."""
    term = unsized(folder.term(poly))
    if kind == INVERTIBLE:
        return Relation("!=", term, number(0)) if poly.is_scalar else Property(term, "invertible")
    parts = summands(term)
    left, right = [x for x in parts if x.op != "neg"], [x.args[0] for x in parts if x.op == "neg"]
    if not left:
        return Relation("=" if kind == ZERO else "<=", total(right), number(0))
    return Relation("=" if kind == ZERO else ">=", total(left), total(right))


def remainder(setting: Setting, shown: Iterable[Judgement], kind: str, forms: Sequence[Poly]) -> str | None:
    """The shortest of some equal forms of a goal, with the defines folded in, unless all are too long."""
    texts = []
    with suppress(*FAILURES):
        known = Known(setting, shown)
        folder = Folder(known)
        simplified = simplifications(Equations(known), forms[-1])[:1] if forms else []
        for poly in filter(None, [*forms, *(stage.poly for stage in simplified)]):
            with suppress(*FAILURES):
                texts.append(show(subscripted(_stated(folder, kind, poly), setting.claim.scope)))
    return min((text for text in texts if len(text) <= limits.LONGEST_REMAINDER), key=len, default=None)
