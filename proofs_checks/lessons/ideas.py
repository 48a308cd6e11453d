"""The idea of a calculation that no method has named, read off the reasons of its lines."""

import re
from collections.abc import Sequence

from proofs_checks.lessons.prose import listed, marked
from theory.language import Fact

MOST_KEY_EQUATIONS = 2
# Words of a reason, and the idea that they tell of. The first that is found is given.
_IDEAS = {
    "term by term": "multiply out under the sum, and take out of it what does not depend on the index",
    "and cancel": "add and subtract, so that the matrix that is inverted appears beside its inverse",
    "are rotated": "the factors under a trace may be rotated, which brings together those that simplify",
    "Kronecker products multiply": "the mixed-product rule: Kronecker products multiply factor by factor",
    "determinant lemma": "the matrix determinant lemma",
    "normal equations": "multiply out, and use the normal equations",
    "inverting reverses a product": "the inverse of a product is that of the inverses, in reverse order",
    "determinant of a product|product of those of its square|product rule for det": (
        "the determinant of a product is the product of the determinants"
    ),
    "take the rows of the first": "an entry of a product is a row times a column",
    "multiply the blocks out": "multiply the partitioned matrices block by block",
}
_EQUATION = re.compile(r"`[^`]* = [^`]*`")
_CANCELLATION = re.compile(r"\^-1.* = I`|cancels its inverse")


def idea_of(lines: Sequence[Fact]) -> str:
    reasons = [part for x in lines for part in marked(x.reason).split("; ")]
    for words, idea in _IDEAS.items():
        if any(re.search(words, x) for x in reasons):
            return idea
    found = [
        y
        for x in reasons
        if not _CANCELLATION.search(x) and "the rule" not in x
        for y in _EQUATION.findall(x)
    ]
    if keys := list(dict.fromkeys(found[::-1]))[:MOST_KEY_EQUATIONS][::-1]:
        return f"a direct calculation, which turns on {listed(keys)}"
    if any(map(_CANCELLATION.search, reasons)):
        return "write it out, so that each inverse meets its matrix and cancels"
    return "multiply out, and collect the terms" if any("multiply out" in x for x in reasons) else ""
