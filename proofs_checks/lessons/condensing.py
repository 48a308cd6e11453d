"""In a long proof, two routine steps share a line. The steps that carry its idea are left as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from proofs_checks.lessons.contents import Derivation
from proofs_checks.lessons.prose import Prose, marked
from theory.language import Fact, Statement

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
