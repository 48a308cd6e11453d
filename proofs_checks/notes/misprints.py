"""Slips of the pen: a term written twice, a shape turned round, a bracket left open."""

import re

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Finding, blame_for
from theory.language import Problem, Shape, Span, Term, builders
from theory.notes.macros import Token
from theory.notes.statements import Declaration, Formula

_LONE_BRACKET = re.compile(r"phantom|\\(?:left|right) ?\.|(?:text\w*|box)\{[^}]*[()]|^ *\w{1,3}\)")


def has_repeated_term(side: Term) -> bool:
    """Whether it is the sum or the difference of one product with itself."""
    bare = [builders.flattened(part.args[0] if part.op == "neg" else part) for part in side.args]
    return side.op == "add" and len(bare) == 2 and bare[0] == bare[1] and bool(bare[0].args)


def turned_shape(said: Declaration, shape: Shape | None, stated_at: Span) -> Finding:
    assert said.span is not None
    message = f"`{said.term.value}` is {said.shape} here, but {shape} on line {stated_at.line}"
    problem = Problem("shape", message, said.span)
    return Finding(None, said.span, suspicion=blame_for(problem, rules.TURNED_SHAPE))


def unclosed_bracket(formula: Formula) -> Finding | None:
    """Of a display. A half-open interval, a bracket in words or one that `\\right.` ends has its partner."""
    math = formula.math
    typed = "".join(token.text for token in math.tokens)
    if not math.display or formula.fault or _LONE_BRACKET.search(typed):
        return None
    if typed.count("(") == typed.count(")") or sum(map(typed.count, "([")) == sum(map(typed.count, ")]")):
        return None
    opened: list[Token] = []
    for token in math.tokens:
        if token.text in ("(", "["):
            opened.append(token)
        elif token.text in (")", "]"):
            if not opened or (opened[-1].text, token.text) == ("[", ")"):
                opened.append(token)
                break
            if (opened[-1].text, token.text) == ("(", "]"):
                break
            opened.pop()
    if not opened:
        return None
    span = math.passage.span(opened[-1].start, opened[-1].end)
    problem = Problem("name", f"this `{opened[-1].text}` has no partner", span)
    return Finding(math, span, suspicion=blame_for(problem, rules.UNCLOSED))
