"""Notation that the parser reads in one way, and a statistician may read in another. It is refused.

Each rule looks at one node of a raw tree that was read from text, with the spacing that it was typed with.
The printer never writes any of these forms.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from theory.language.expressions import function_named
from theory.language.parser import Parser, parse_term
from theory.language.printing import (
    BLOCK_LABELS,
    MARKS,
    exponent_of,
    is_positive_part,
    is_tower,
    may_go_inside,
    show,
)
from theory.language.properties import RELATIONS
from theory.language.randomness import random_names
from theory.language.scope import Definition, Scope
from theory.language.shapes import SizeNotGiven, type_term
from theory.language.sizes import ONE, Shape
from theory.language.source import Problem, Span
from theory.language.terms import Term, subterms
from theory.language.tokens import Token

_POWERS = ("power", "inverse", "sqrt", "sizepower")
_POSTFIX = (*_POWERS, "transpose", "pinv", "ginv", "select")
_OPENERS, _CLOSERS = ("(", "["), (")", "]")
_QUOTED = 60  # characters of a line that a message repeats


class WrittenFactor(NamedTuple):
    """One of a product, and what stands before it: `/`, `*`, a space, or nothing."""

    joint: str
    term: Term


def _span(first: Term, last: Term | None = None) -> Span:
    last = last or first
    assert first.span and last.span
    return Span(first.span.source, first.span.start, last.span.end)


def _text(first: Term, last: Term | None = None) -> str:
    text = " ".join(_span(first, last).text.split())
    return text if len(text) <= _QUOTED else f"{text[: _QUOTED - 3]}..."


def _refusal(first: Term, last: Term, *readings: str) -> Problem:
    message = f"`{_text(first, last)}` can be read in two ways"
    return Problem("syntax", message, _span(first, last), f"write {', or '.join(readings)}")


class _Line:
    """A line that a parser has read, in its scope."""

    def __init__(self, parser: Parser, scope: Scope) -> None:
        self.tokens, self.groups, self.scope = parser.tokens, parser.groups, scope
        self.places = {token.start: place for place, token in reversed(list(enumerate(self.tokens)))}

    # What was typed.

    def tokens_of(self, term: Term) -> list[Token]:
        span = _span(term)
        start = end = self.places[span.start]
        while self.tokens[end].start < span.end:
            end += 1
        return self.tokens[start:end]

    def bracket(self, term: Term) -> str:
        """The bracket that the whole term stands in, if any."""
        return self.groups.get((_span(term).start, _span(term).end), "")

    def call_bracket(self, term: Term) -> str:
        """The bracket of a function's arguments, if the term is a call that stands in no brackets."""
        place = self.places[_span(term).start]
        is_call = term.args and not self.bracket(term) and _span(term.args[0]).start > _span(term).start
        return self.tokens[place + 1].text if is_call and self.tokens[place].kind == "name" else ""

    def head(self, term: Term) -> Term:
        """Without the primes and exponents that follow it."""
        while term.op in _POSTFIX and not self.bracket(term) and not self.call_bracket(term):
            term = term.args[0]
        return term

    def factors(self, term: Term) -> list[WrittenFactor]:
        left, right = term.args
        is_chain = left.op in ("mul", "div") and not self.bracket(left)
        before = self.tokens[self.places[_span(right).start] - 1]
        if before.start >= _span(left).end:
            joint = "/" if term.op == "div" else "*"
        else:
            joint = " " if _span(left).end < _span(right).start else ""
        return [
            *(self.factors(left) if is_chain else [WrittenFactor("*", left)]),
            WrittenFactor(joint, right),
        ]

    # What it means. Where that cannot be told, shape checking will say why.

    def typed(self, term: Term) -> Term | None:
        try:
            return type_term(term, self.scope)
        except Problem:
            return None

    def shape(self, term: Term) -> Shape | None:
        typed = self.typed(term)
        return typed.shape if typed else None

    def is_scalar(self, term: Term) -> bool:
        shape = self.shape(term)
        return shape is not None and shape.is_scalar

    def is_matrix(self, term: Term) -> bool:
        try:
            return not type_term(term, self.scope).shape.is_scalar
        except Problem as problem:
            return isinstance(problem, SizeNotGiven)

    def is_random(self, term: Term) -> bool:
        typed = self.typed(term)
        return typed is not None and bool(random_names(typed, self.scope))

    def is_size(self, term: Term) -> bool:
        return term.op == "name" and term.value in self.scope.sizes and term.value not in self.scope.names


def _run(factors: list[WrittenFactor], start: int) -> list[Term]:
    """The factors from `start` on that stand side by side with the one before."""
    run = []
    for joint, term in factors[start:]:
        if joint not in ("", " "):
            break
        run.append(term)
    return run


def _subscript(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`v[2]`, `A[i, j]` and `v[n - 1]` are entries, not products."""
    base, inside = factors[place - 1].term, line.head(factors[place].term)
    if factors[place].joint or line.bracket(inside) != "[" or base.op == "number":
        return
    if inside.op == "block" and (inside.value[0] > 1 or len(inside.args) > 2):
        return
    parts = subterms(inside.args if inside.op == "block" else [inside])
    leaves = [part for part in parts if not part.args]
    if any(part.op not in ("add", "neg", "mul", "name", "number") for part in parts):
        return
    counted = all(leaf.op == "number" or line.is_size(leaf) for leaf in leaves)
    if line.is_scalar(base) and (base.op in _POWERS or not (counted or inside.op == "name")):
        return
    if not any(line.is_matrix(leaf) for leaf in leaves if leaf.op == "name"):
        product = f"`{_text(base)} * {_text(inside)}` for a product"
        raise _refusal(base, inside, product, "a declared index for an entry")


def _is_argument(line: _Line, name: Term, inside: Term) -> bool:
    """Whether a define could be meant at another value of a name that it holds, as in `b(k + 1)`."""
    if not isinstance(line.scope.names.get(name.value), Definition):
        return False
    body, argument = line.typed(name), line.typed(inside)
    if body is None or argument is None or body.shape.is_scalar == argument.shape.is_scalar:
        return False
    held = {term for term in subterms([body]) if term.op == "var" and term.shape == argument.shape}
    return inside.op == "add" and not held.isdisjoint(subterms([argument]))


def _function_value(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`f(x)`, `f'(x)` and `b(0)` are values of functions, and so are `I (n)` and a hidden `tr(A B)`."""
    before, inside = factors[place - 1].term, line.head(factors[place].term)
    if not line.bracket(inside) or factors[place].joint not in ("", " "):
        return
    lone = inside.args[0] if inside.op == "neg" else inside
    is_lone = lone.op in ("name", "number")
    if before.op == "identity" and before.value is None and line.is_size(inside):
        raise _refusal(before, inside, f"`I({inside.value})`", f"`{inside.value} I`")
    name = before.args[0] if before.op == "transpose" and line.is_scalar(before) else before
    if factors[place].joint or name.op != "name" or line.bracket(before) or line.bracket(name):
        return
    function = function_named(name.value)
    hidden = function is not None and function.accepts(1) and (name.value != "E" or line.is_random(inside))
    if is_lone or hidden or _is_argument(line, name, inside):
        other = "a `define` with a parameter for a function"
        if hidden:
            other = f"another name for the declared `{name.value}`, which hides the function"
        raise _refusal(before, inside, f"`{_text(before)} * {_text(inside)}` for a product", other)


def _has_scalar_start(line: _Line, run: list[Term]) -> bool:
    product = run[0]
    for factor in run[1:]:
        if line.is_scalar(product):
            return True
        product = Term("mul", (product, factor))
    return line.is_scalar(product)


def _denominator(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """In `s^2/2n` and `a / b c` the last factor may be below the line. In `1/2 x'A x` it is not."""
    if factors[place - 1].joint != "/" or not (run := _run(factors, place)):
        return
    above, below, after = factors[place - 2].term, factors[place - 1].term, run[0]
    is_spaced = _span(below).start - _span(above).end > 1
    is_coefficient = place == 2 and (above.args[0] if above.op == "neg" else above).op == "number"
    is_bracket = bool(line.bracket(line.head(after)))
    is_letter = line.head(after).op == "name" and line.is_scalar(after)
    if line.bracket(below) and (factors[place].joint or not is_bracket):
        return
    if not factors[place].joint:
        doubtful = not line.is_matrix(after) or (not is_coefficient and _has_scalar_start(line, run))
    elif is_coefficient:
        doubtful = is_spaced and (is_letter or (is_bracket and line.is_scalar(after)))
    else:
        doubtful = is_letter or (is_spaced and _has_scalar_start(line, run))
    if doubtful:
        top, bottom, rest = _text(above), _text(below), _text(after)
        raise _refusal(above, after, f"`{top} / ({bottom} {rest})`", f"`({top} / {bottom}) {rest}`")


def _exponent_runs_on(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`S^1/2`, `s^n/2` and `s^2n` may have one exponent. `sigma^2/2` and `sigma^2I` do not."""
    power, after = factors[place - 1].term, factors[place].term
    if power.op not in (*_POWERS, "realpower") or line.bracket(power):
        return
    gap = _span(after).start - _span(power).end
    typed = re.search(r"(?:\^|\*\*)(-?)(\w+)$", _span(power).text, re.ASCII)
    if not typed or typed[2] == "T" or gap != len(factors[place].joint) or factors[place].joint in (" ", "*"):
        return
    sign, count = typed.groups()
    if factors[place].joint == "/":
        is_root = after.op == "number" and after.value in (2, 4, 8) and count[-1] not in "02468"
        doubtful = is_root or (count == "1" and (not sign or after.op == "number"))
    else:
        doubtful = count.isdigit() and not sign and line.is_size(after)
    if doubtful:
        base, joint = _span(power).text[: typed.start()], factors[place].joint
        whole = f"`{base}^({sign}{count}{joint or ' '}{_text(after)})`"
        raise _refusal(power, after, whole, f"`({_text(power)}){joint or ' '}{_text(after)}`")


def _mean_of_product(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`E(Y - mu)(Y - mu)'` is how many books write the mean of the whole product."""
    first = factors[place - 1].term
    mean = line.head(first)
    if mean.op != "E" or line.bracket(mean) or (line.call_bracket(mean) == "[" and mean.args[0].op != "add"):
        return
    run = _run(factors, place)
    if any(map(line.is_random, run)):
        whole = f"`E[{_text(first, run[-1])[1:]}]`"
        raise _refusal(first, run[-1], whole, f"`{_text(first)} * {_text(run[0], run[-1])}`")


def _is_bare_one(line: _Line, term: Term) -> bool:
    return term.op == "number" and term.value == 1 and not line.bracket(term)


def _times_ones(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """In `X'1`, the 1 is a column of ones."""
    before, (joint, one) = factors[place - 1].term, factors[place]
    if joint in ("", " ") and _is_bare_one(line, one) and not line.is_scalar(before):
        raise _refusal(before, one, "`ones(n)` for the column of ones", f"`{_text(before)} * 1`")


def _lost_exponent(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`(a + b)2` is a square that was pasted as plain text."""
    before, (joint, after) = factors[place - 1].term, factors[place]
    if not joint and line.bracket(before) and after.op == "number" and not line.bracket(after):
        raise _refusal(
            before, after, f"`{_text(before)}^{_text(after)}`", f"`{_text(before)} * {_text(after)}`"
        )


def _second_fact(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """An indented line that holds a relation of its own is a second fact, not more factors."""
    before, (joint, after) = factors[place - 1].term, factors[place]
    source, number = _span(after).source, _span(after).line
    if joint != " " or source.line_at(_span(before).end) == number:
        return
    start = line.places[_span(after).start]
    signs = (*RELATIONS, "is", "and", "=>", "<=>")
    earlier = [token.text for token in line.tokens[:start] if token.text in signs]
    later = next((token for token in line.tokens[start:] if token.text in signs), None)
    if earlier and earlier[-1] in RELATIONS and later and later.text in RELATIONS:  # noqa: SIM102
        if source.line_at(later.start) == number:
            raise _refusal(before, after, "`and` between two facts", "`*` between two factors")


def _mark(line: _Line, term: Term) -> None:
    """`A^t`, `A^H` and `A^inv` are marks on a matrix, not powers by a size."""
    typed = re.search(r"\^[({]?-?([^\W\d]\w*)[)}]?$", _span(term).text)
    if term.op != "sizepower" or not typed:
        return
    name, base = typed[1], term.args[0]
    is_new = name not in line.scope.sizes and name not in line.scope.names
    if is_new and (name[1:] in line.scope.names or re.match("[Tt][A-Z]", name)):
        raise _refusal(term, term, f"`{_text(base)}^{name[0]} {name[1:]}`", f"`{_text(base)}^(1 {name})`")
    if name in MARKS and (is_new or name in ("t", "H")) and not line.is_scalar(base):
        marks = f"`{_text(base)}'`, `{_text(base)}^-1` or `{_text(base)}^+` for a mark"
        raise _refusal(term, term, marks, f"`{show(term)}` for a power")


def _raised(line: _Line, term: Term) -> None:
    """What an exponent applies to: in `s^2^3`, `E(Y - mu)^2`, `tr(X'X)^-1`, `1'` and `(1 - c)^+`."""
    if line.call_bracket(term):
        return
    base = term.args[0]
    while base.span == term.span:  # one exponent may make several nodes
        base = base.args[0]
    exponent = (
        _span(term).text[_span(base).end - _span(term).start :].rstrip(")]}" if line.bracket(term) else "")
    )
    if is_positive_part(term):
        raise _refusal(term, term, f"`{show(term)}`", "a claim for each sign, for the positive part")
    if line.bracket(base):
        return
    if term.op == "transpose" and _is_bare_one(line, base):
        raise _refusal(term, term, "`ones(n)'` for the row of ones", "`1`")
    if term.op == "transpose" and base.op == "tr" and not line.is_scalar(base.args[0]):
        raise _refusal(term, term, f"`tr[({_text(base.args[0])})' ...]`", f"`{_text(base)}`")
    if term.op not in _POWERS:
        return
    outside = f"`({_text(base)}){exponent}`"
    if is_tower(term, base) and (base.op == "realpower" or not line.call_bracket(base)):
        raise _refusal(term, term, outside, "one exponent")
    if base.op == "E":
        inner = base.args[0]
        is_deviation = inner.op == "add" and any(
            arg.op == "neg" or not line.is_random(arg) for arg in inner.args
        )
        doubtful = is_deviation or (line.call_bracket(base) == "(" and bool(inner.args))
    elif base.op in ("Var", "Cov") and len(set(base.args)) == 1 and line.is_scalar(base):
        doubtful = line.call_bracket(base) == "(" and base.args[0].op == "add"
    else:
        is_inverse = term.op != "sizepower" and exponent_of(term)[1] < 0
        doubtful = may_go_inside(base, is_inverse) and not line.is_scalar(base.args[0])
    if doubtful:
        raise _refusal(term, term, f"`{base.op}[({_text(base.args[0])}){exponent}]`", outside)


def _label(line: _Line, term: Term) -> None:
    """`W^(2)` and `x^(k)` number a sequence, and `S^12` is a block of an inverse."""
    if term.op not in ("power", "sizepower") or term.args[0].op != "name" or line.bracket(term.args[0]):
        return
    base = _text(term.args[0])
    typed = re.search(r"\^\{?\((\w+)\)", _span(term).text)
    if typed or (term.value in BLOCK_LABELS and not line.is_scalar(term.args[0])):
        power = f"`{base}^{typed[1]}`" if typed else f"`({base})^{term.value}`"
        raise _refusal(term, term, f"{power} for a power", "a name of its own for another matrix")


def _trailing_sign(line: _Line, left: Term, right: Term) -> None:
    """In `A+ A`, `A- A` and `A* A` the sign clings to a matrix, as the mark of an inverse or an adjoint."""
    place = line.places[_span(right).start]
    if line.tokens[place].text not in ("+", "-"):
        place -= 1
    sign, after = line.tokens[place : place + 2]
    if sign.text not in "+-*" or sign.start != _span(left).end or sign.end == after.start:
        return
    last = line.factors(left)[-1].term if left.op in ("mul", "div") and not line.bracket(left) else left
    if line.is_matrix(last) and (last.op == "name" or line.bracket(last)):
        mark = {"+": "^+", "-": "^-1", "*": "'"}[sign.text]
        raise _refusal(
            last, right, f"`{_text(last)}{mark}` for a mark", f"a space on both sides of `{sign.text}`"
        )


def _factorial(line: _Line, left: Term, right: Term) -> None:
    """`n!= n (n - 1)` is an equation."""
    place = line.places[_span(right).start]
    sign, sizes = line.tokens[place - 1], {term for term in subterms([left]) if term.op == "name"}
    if sign.text != "!=" or sign.start != _span(left).end or not all(map(line.is_size, sizes)):
        return
    if line.bracket(left) or sign.end < _span(right).start or not sizes.isdisjoint(subterms([right])):
        raise _refusal(left, right, "a space before `!=`", "a factorial as a product")


def _assignment(line: _Line, left: Term, right: Term) -> None:
    """`k <- 2` gives a value, as in R."""
    place = line.places[_span(right).start]
    sign, minus = line.tokens[place - 1], line.tokens[place]
    if (sign.text, minus.text) == ("<", "-") and sign.end == minus.start:
        raise _refusal(left, right, "`=` for a value", "`< -` for a bound")


def _sample_moment(line: _Line, term: Term) -> None:
    """`var(x)` and `cov(x, y)` of fixed columns are those of a sample, as in R."""
    if term.op not in ("Var", "Cov") or line.call_bracket(term) != "(":
        return
    if all(line.is_matrix(arg) and not line.is_random(arg) for arg in term.args):
        raise _refusal(term, term, "the formula of the sample's", f"`{show(term)}` for that of a constant")


def _plus_or_minus(line: _Line, left: Term, right: Term) -> None:
    """`m +- 2 s` has two values."""
    place = line.places[_span(right).start]
    for one, other in pairwise(line.tokens[max(place - 1, 0) : place + 2]):
        if (one.text, other.text) in (("+", "-"), ("-", "+")) and one.end == other.start:
            raise _refusal(left, right, "one line for each sign", "a single `-`")


def _integer_part(line: _Line, term: Term) -> None:
    """`[n/2]` is rounded down in many books."""
    if term.op == "div" and line.bracket(term) == "[" and term.args[1].op == "number":
        names = [part for part in subterms([term]) if not part.args and part.op != "number"]
        if names and all(map(line.is_size, names)):
            raise _refusal(term, term, "round brackets for the quotient", "a size of its own for its floor")


def _lost_caret(line: _Line, left: Term, right: Term) -> None:
    """`(x'x)-1` is an inverse that was pasted as plain text."""
    if left.op == "mul" and line.bracket(left) and _span(left, right).text == f"{_span(left).text}-1":
        raise _refusal(left, right, f"`{_text(left)}^-1`", f"`{_text(left)} - 1`")


def _real_tower(line: _Line, term: Term) -> None:
    exponent, base = term.args
    if is_tower(term, base) and not line.bracket(base) and base.op != "sqrt":
        raise _refusal(term, term, f"`({_text(base)})^{_text(exponent)}`", "one exponent")


def _with_commas(tokens: list[Token], source: str) -> str | None:
    """A bracket's text with a comma wherever MATLAB would put one, if it has none and is no sum."""
    text, depth, cut = "[", 0, False
    for (before, token), after in zip(pairwise(tokens[:-1]), tokens[2:], strict=True):
        is_spaced = before.end < token.start
        ends = before.kind != "sign" or before.text in ("'", *_CLOSERS) or source[before.start - 1] == "^"
        starts = (
            token.kind != "sign" or token.text in _OPENERS or (token.text == "-" and token.end == after.start)
        )
        if not depth and (token.text == "," or (is_spaced and token.text in "+-*/" and not starts)):
            return None
        if not depth and is_spaced and ends and starts:
            text, cut = f"{text},", True
        text += f" {token.text}" if is_spaced else token.text
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
    return f"{text}]" if cut else None


def _is_list(line: _Line, term: Term) -> bool:
    return term.op in ("mul", "add") and not line.bracket(term) and " " in _span(term).text


def _listed_diagonal(line: _Line, term: Term) -> None:
    """`diag(a b)` has two entries."""
    if term.op == "diag" and len(term.args) == 1 and line.is_scalar(term) and _is_list(line, term.args[0]):
        raise _refusal(term, term, "commas between the entries", f"`{_text(term.args[0])}` for one number")


def _trace_of_product(line: _Line, factors: list[WrittenFactor], place: int) -> None:
    """`tr(A + B)(A - B)` is how many books write the trace of the whole product."""
    trace, (joint, after) = factors[place - 1].term, factors[place]
    if trace.op != "tr" or trace.args[0].op != "add" or line.bracket(trace) or joint:
        return
    if line.bracket(line.head(after)) and line.is_matrix(after):
        raise _refusal(trace, after, f"`tr[{_text(trace, after)[2:]}]`", f"`{_text(trace)} * {_text(after)}`")


def _block_row(line: _Line, term: Term, parent: str) -> None:
    """`[A B]` and `[A B; C D]` are blocks side by side, wherever the blocks would fit."""
    is_rank = term.op == "rank" and line.call_bracket(term) == "["
    if not is_rank and line.bracket(term) != "[":
        return
    tokens = line.tokens_of(term)
    blocks = _with_commas(tokens[1:] if is_rank else tokens, _span(term).source.text)
    if blocks is None:
        return
    shape = line.shape(term)
    if term.op == "block" and shape and shape.cols is ONE and not all(map(line.is_scalar, term.args)):
        return
    other = parse_term(blocks, line.scope.names)
    if parent in _POWERS:
        other = Term("inverse", (other,))
    if line.is_matrix(other) or re.search(r"^\[1,|, 1\]$", blocks):
        raise _refusal(term, term, f"`{blocks}` for blocks", "a product in round brackets, or with `*`")


_ON_FACTORS = (
    _subscript,
    _function_value,
    _denominator,
    _exponent_runs_on,
    _mean_of_product,
    _trace_of_product,
    _times_ones,
    _lost_exponent,
    _second_fact,
)


def _nodes(line: _Line, term: Term, parent: str = "") -> Iterator[tuple[Term, str]]:
    """Each node with its parent's operator, parts first. A product, or one exponent, is one node."""
    if term.op in ("mul", "div"):
        parts = [factor.term for factor in line.factors(term)]
    else:
        parts = list(term.args)
        while term.op in _POWERS and parts[0].span == term.span:
            parts = list(parts[0].args)
    for part in parts:
        yield from _nodes(line, part, term.op)
    yield term, parent


def refuse_ambiguities(terms: Iterable[Term], parser: Parser, scope: Scope) -> None:
    """Raises a Problem with both spellings, if the raw terms that the parser read hold such a form."""
    line = _Line(parser, scope)
    tops = list(terms)
    for left, right in pairwise(tops):
        _factorial(line, left, right)
        _assignment(line, left, right)
    for top in tops:
        for term, parent in _nodes(line, top):
            _block_row(line, term, parent)
            _listed_diagonal(line, term)
            _sample_moment(line, term)
            _integer_part(line, term)
            if term.op == "realpower":
                _real_tower(line, term)
            elif term.op in _POSTFIX:
                _mark(line, term)
                _label(line, term)
                _raised(line, term)
            elif term.op == "add":
                for left, right in pairwise(term.args):
                    _trailing_sign(line, left.args[0] if left.op == "neg" else left, right)
                    _plus_or_minus(line, left, right)
                    _lost_caret(line, left, right)
            elif term.op in ("mul", "div"):
                factors = line.factors(term)
                for place in range(1, len(factors)):
                    if factors[place].joint == "*":
                        _trailing_sign(line, factors[place - 1].term, factors[place].term)
                    for rule in _ON_FACTORS:
                        rule(line, factors, place)
