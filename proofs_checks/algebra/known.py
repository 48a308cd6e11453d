"""What may be taken for granted while the polynomials of one link are simplified."""

from collections.abc import Iterable
from contextlib import suppress

from proofs_checks.algebra.replacing import InnerChange, Pattern, note_invertible
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.setting import Setting
from proofs_checks.kernel.translation import INVERTIBLE, Judgement
from theory.language import Fact

ALLOWANCE = 250_000  # products of terms, for all the algebra that one term or conclusion takes


class Known:
    """The hypotheses of a setting, and whatever else has been `proved` in it."""

    def __init__(self, setting: Setting, proved: Iterable[Judgement] = ()) -> None:
        self.claim, self.link, self.hypotheses = setting.claim, setting.link, setting.hypotheses
        self.algebra, self.translator = setting.algebra, setting.translator
        self.refill()
        self.givens: dict[Judgement, Fact] = {}
        for fact in self.hypotheses:
            with suppress(Rejected):
                for judgement in self.translator.judgements(fact):
                    self.givens.setdefault(judgement, fact)
        self.judgements = {*self.givens, *proved}
        self.invertible: set[Poly] = set()
        for kind, poly in self.judgements:
            if kind == INVERTIBLE:
                note_invertible(poly, self.invertible)
        self.plain = InnerChange(lambda poly: poly, self.invertible)

    def refill(self) -> None:
        self.algebra.allowance = ALLOWANCE

    def cancelled(self, poly: Poly) -> Poly:
        """Without each nonzero scalar that stands beside its reciprocal."""
        atoms = self.algebra.atoms
        for letter in {x for scalars, _ in poly.terms for x in scalars if atoms[x].kind == "pinv"}:
            base = atoms[letter].args[0]
            if base in self.invertible and sole_letter(base):
                one = self.algebra.number(1)
                poly = Pattern(base * self.algebra.word(letter)).replaced(poly, one)
        return poly
