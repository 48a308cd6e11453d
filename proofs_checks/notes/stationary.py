"""An equation that the text gets by setting a derivative to zero is a multiple of that derivative."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theory.language import Relation, Term
from theory.language.builders import applied, named, number
from theory.notes import trees
from theory.notes.knowledge import Knowledge
from theory.notes.statements import Chain

_SETS_TO_ZERO = re.compile(r"(?i)\b(?:derivatives?|gradients?)\b[^.]{0,80}\b(?:zero|vanish)")
_OTHERWISE = re.compile(
    r"(?i)\b(?:not|never|nowhere|non\w*|second|penal\w+|constrain\w*|subject to|lagrang\w+)\b"
)
_FORMULAS = r"((?:[\s,]*(?:and\s*)?(?:\$[^$]+\$|\\\(.+?\\\)))+)"
_FUNCTION = re.compile(rf"(?:derivative|gradient)s?\s+of{_FORMULAS}")
_VARIABLES = re.compile(rf"(?:respect\s+to|w\.?r\.?t\.?|\bin){_FORMULAS}")
_LEAD = 200  # characters before the equation, in which the function and the variable may be named
_MOST_PARAMETERS = 2


def _may_be_meant(pattern: re.Pattern[str], chain: Chain, spelling: str) -> bool:
    """Whether the words before an equation name this symbol, if they name any."""
    span = chain.math.span
    found = pattern.findall(span.source.text[max(span.start - _LEAD, 0) : span.start])
    return not found or re.sub(r"[{}\s]", "", spelling) in re.sub(r"[{}\s]", "", found[-1])


def stationary_forms(knowledge: Knowledge, chain: Chain, relation: Relation) -> Iterator[Relation]:
    """`L = R + c df/dx` for the latest function, each of its parameters, and each usual `c`."""
    calls = knowledge.notation.calls
    functions = [name for name in calls if name in knowledge.entries and knowledge.meaning(name).body]
    if not functions or not _SETS_TO_ZERO.search(chain.topic) or trees.has_op(relation.left, "derivative"):
        return
    function = max(functions, key=lambda name: knowledge[name].since)
    written = set(trees.names_in(*relation.terms))
    parameters = [part for part in calls[function].parts if part.op == "name" and part.value in written]
    if knowledge[function].section < knowledge.section or relation.left in parameters:
        return
    bodies = (entry.meanings[-1].body for entry in knowledge.entries.values())
    if any(body and function in trees.names_in(body) for body in bodies):
        return  # it is only a part of what may be minimised
    symbol = knowledge.notation.symbol
    if _OTHERWISE.search(chain.topic) or not _may_be_meant(_FUNCTION, chain, symbol(function).letter):
        return
    parameters = [
        part for part in parameters if _may_be_meant(_VARIABLES, chain, symbol(part.value).spelling)
    ]
    for parameter in parameters[:_MOST_PARAMETERS]:
        slope = Term("derivative", (named(function), parameter))
        for multiple in (applied("div", slope, number(2)), slope):
            for signed in (multiple, applied("neg", multiple)):
                yield replace(
                    relation, left=signed, right=applied("add", relation.left, applied("neg", relation.right))
                )
