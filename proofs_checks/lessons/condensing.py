"""In a long proof, two routine steps share a line. The steps that carry its idea are left as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.lessons.contents import Derivation
from proofs_checks.lessons.prose import Prose, marked
from theory.language import Fact, Relation, Statement, show

MOST_LINES = 10  # of a proof that keeps every routine step
_EQUATIONS = r"`[^`]*=[^`]*`((, | and )`[^`]*=[^`]*`)*"
_SUBSTITUTION = rf"{_EQUATIONS}(, (by hypothesis|since )[^;]*)?|`[^`]*` cancels its inverse|from above"
_REGROUPING = r"collect the terms[^;]*|multiply out"
# What two steps in a row may be, to share a line. The first kinds are merged first.
_MERGERS = (
    (
        r".*(a fixed \w+ comes out[^;]*|a mean is linear|definition of bias|is unbiased)",
        rf"{_EQUATIONS}|from above",
    ),
    (r"the definitions? of[^;]*", r"the definitions? of.*"),
    (rf"(?!`E\[)({_SUBSTITUTION})(; ({_SUBSTITUTION}))?", _SUBSTITUTION),
    (_REGROUPING, _SUBSTITUTION),
)


def _merged(lines: Sequence[Fact], kinds: tuple[str, str], most: int) -> list[Fact]:
    """A chain, shorter by at most so many lines."""
    done: list[Fact] = []
    for line in lines:
        pair = [*done[-1:], line]
        reasons = [marked(x.reason) for x in pair]
        is_run = len(pair) == 2 and pair[0].terms[-1] == line.terms[0] and pair[0].kind == line.kind == "zero"
        if most > 0 and is_run and all(map(re.fullmatch, kinds, reasons)):
            parts = dict.fromkeys(part for reason in reasons for part in reason.split("; "))
            line = replace(line, reason=Prose.of("; ".join(parts)))
            line = line.with_terms([done.pop().terms[0], line.terms[-1]])
            most -= 1
        done.append(line)
    return done


def once(derivation: Derivation) -> Derivation:
    """Without the lines that stand alone and repeat an earlier one."""
    shown: set[str] = set()
    kept: list[str | Statement] = []
    for place, passage in enumerate(derivation.passages, 1):
        if isinstance(passage, str):
            if not marked(passage).startswith("Write "):
                shown.clear()  # a sentence may suppose something, or open another case
        elif len(passage.facts) == 1 and show(passage.facts[0]) in shown and place < len(derivation.passages):
            continue
        else:
            facts = passage.facts
            shown.update(map(show, facts))
            if all(isinstance(x, Relation) and x.op == "=" for x in facts):
                shown.add(show(Relation("=", facts[0].terms[0], facts[-1].terms[-1])))
        kept.append(passage)
    return replace(derivation, passages=tuple(kept))


def condensed(derivations: Sequence[Derivation]) -> tuple[Derivation, ...]:
    """Down to `MOST_LINES`, as far as routine steps allow."""
    excess = sum(len(x.existence) + len(x.steps.facts) for x in derivations) - MOST_LINES
    pages = [list(x.passages) for x in derivations]
    for kinds in _MERGERS:
        for page in pages:
            for place, chain in enumerate(page):
                if isinstance(chain, Statement):
                    lines = _merged(chain.facts, kinds, excess)
                    excess -= len(chain.facts) - len(lines)
                    page[place] = Statement((tuple(lines),))
    return tuple(replace(x, passages=tuple(page)) for x, page in zip(derivations, pages, strict=True))
