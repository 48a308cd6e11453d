"""The values by which a certificate shows a `for some`."""

from contextlib import suppress

from proofs_checks.algebra.folding import FAILURES, Folder
from proofs_checks.algebra.words import all_letters, sole_atom
from proofs_checks.algebra.writing import poly_term
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.quantifiers import bound_letters
from proofs_checks.kernel.translation import Judgement
from proofs_checks.lessons.derivation.record import Record
from theory.language import Term, show


def choices(record: Record, judgements: list[Judgement]) -> list[dict[str, Poly]]:
    """The value of each bound name. A proof by cases takes several, and one by contradiction none."""
    found = []
    for judgement in (x for x in judgements if x in record.theorems):
        for origin in map(record.origins.__getitem__, record.ancestry(record.theorems[judgement])):
            if origin.rule == "exhibit":
                statement, values, _ = origin.args
                names = (sole_atom(x, "generic") for x in bound_letters(statement, "some"))
                found.append({x.args[1]: value for x, value in zip(names, values, strict=True) if x})
    return found[::-1]


def written(folder: Folder, value: Poly) -> Term | None:
    """In the claim's own defines, unless it holds a letter that stands for a bound name."""
    if all(value.algebra.atoms[x].kind not in ("generic", "witness") for x in all_letters([value])):
        with suppress(*FAILURES):
            return folder.shown(value)
    return None


def taken(record: Record, folder: Folder, judgements: list[Judgement]) -> str:
    """As in `take K = B^+ A`."""
    texts = []
    for choice in choices(record, judgements):
        pairs = [(name, show(written(folder, A) or poly_term(A))) for name, A in choice.items()]
        texts.append(" and ".join(f"`{name} = {text}`" for name, text in pairs if name != text))
    listed = ", or else ".join(filter(None, dict.fromkeys(texts)))
    return listed and f"take {listed}"
