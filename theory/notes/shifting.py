"""A recursion that is stated for one time holds at others: x_{k+1} = F x_k also defines x_k."""

import re
from collections.abc import Iterable
from dataclasses import replace

from theory.language import Term, builders
from theory.notes import trees
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.symbols import Symbol

_TIME = re.compile(r"(?<![A-Za-z])([kt])([-+]\d)?(?![A-Za-z])")


def _shifted(symbol: Symbol, step: int) -> Symbol:
    def moved(found: re.Match[str]) -> str:
        offset = int(found[2] or 0) + step
        return found[1] + f"{offset:+}" * bool(offset)

    return replace(
        symbol, subscript=_TIME.sub(moved, symbol.subscript), arguments=_TIME.sub(moved, symbol.arguments)
    )


def shifted_meanings(knowledge: Knowledge, names: Iterable[str]) -> dict[str, Meaning]:
    """For each symbol without a meaning, that of the same symbol one step later or earlier."""
    notation, found = knowledge.notation, {}

    def moved(term: Term | None, step: int) -> Term | None:
        def change(part: Term) -> Term:
            if part.op != "name" or part.value not in notation.symbols:
                return part
            symbol = _shifted(notation.symbols[part.value], step)
            new = notation.name(symbol if symbol in notation.names else replace(symbol, spelling=""))
            knowledge[new].introduced = True
            return builders.named(new)

        return term and trees.rewrite(term, change)

    for name in names:
        for step in (1, -1) if name in notation.symbols and not knowledge.meaning(name).terms else ():
            other = notation.names.get(_shifted(notation.symbols[name], step))
            if other and other != name and (meaning := knowledge.meaning(other)).terms:
                body, mean, cov = (moved(term, -step) for term in (meaning.body, meaning.mean, meaning.cov))
                found[name] = Meaning(body, mean, cov, meaning.normal)
                break
    return found
