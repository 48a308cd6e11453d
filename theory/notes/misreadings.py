"""Why a link that holds as it was read may not be the one that its author wrote.

Every reading takes letters side by side as a product, and all probabilities as those of one joint law.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from theory.language import Fact, Term, subterms, terms_of
from theory.language.builders import ONE_TERM, factors, named, summands
from theory.notes import trees
from theory.notes.instances import instances
from theory.notes.knowledge import Knowledge
from theory.notes.prose import Mood
from theory.notes.scripts import RAISED
from theory.notes.stances import Stance
from theory.notes.statements import Chain
from theory.notes.symbols import Notation
from theory.notes.vocabulary import DIFFERENCES, INDEX_LETTERS, ORDERS

_NEAR, _LABEL = 20, 10  # characters
_BRACKET = re.compile(r"[\s}]*(?:\\(?:left|[bB]igg?l?) ?)?(?:[(\[]|\\\{)")
_HYPOTHESIS = re.compile(r"H\}?_\{?\w\}?[\s&$]*(?::|\\colon)")
_LAGS = ("L", "B")
_DENSITIES = frozenset({"p", "q", "f", "g", "P", "pi"})
_COUNTS = ("n", "N")
_SHORT_BOUND = 3  # symbols and operators, as in `s >= u + 1`


def _is_declared(knowledge: Knowledge, name: str) -> bool:
    """Whether the text or the font shows a symbol to be a number or a matrix."""
    entry, notation = knowledge[name], knowledge.notation
    is_marked = notation.symbol(name).bold or notation.used(name, "transposed") or name in notation.sizes
    is_marked = is_marked or notation.symbol(name).label == "0"  # a power
    is_said = entry.kind or entry.firm or entry.number or entry.properties or entry.meanings[-1].terms
    return bool(is_marked or is_said or name in _COUNTS) and not entry.function


def _products(term: Term) -> Iterator[list[Term]]:
    """The factors of each longest product. A symbol that stands alone is a product of one."""
    parts = factors(term)
    if parts[1:] or term.op == "name":
        yield parts
    for part in parts:
        for arg in part.args:
            yield from _products(arg)


def _brackets(term: Term, after: Term | None = None) -> Iterator[tuple[str, Term | None]]:
    """Each symbol, with the factor in brackets that follows it, if one does."""
    if term.op == "name":
        rest = term.span.source.text[term.span.end : term.span.end + _NEAR] if term.span else ""
        yield term.value, after if _BRACKET.match(rest) else None
    elif term.op == "mul":
        yield from _brackets(*term.args)
        yield from _brackets(term.args[1], after)
    else:
        for arg in term.args:
            yield from _brackets(arg)


def _applied_letter(knowledge: Knowledge, sides: Sequence[Term]) -> str:
    """One that is always before a bracket, where the link would not hold of an unknown function."""
    notation, written = knowledge.notation, [list(_brackets(side)) for side in sides]
    for name in trees.names_in(*sides):
        ones, others = ([bracket for each, bracket in pairs if each == name] for pairs in written)
        if None in (*ones, *others) or name in notation.calls or _is_declared(knowledge, name):
            continue
        if notation.used(name, "operand") and notation.symbol(name).letter not in notation.functions:
            continue
        if set(ones) == set(others):
            continue
        olds, news = ([x for x in each if x and not (x in ones and x in others)] for each in (ones, others))
        if len(olds) == len(news) == 1 and trees.substitute(sides[0], {olds[0]: news[0]}) == sides[1]:
            continue
        return name
    return ""


def _may_be_operator(knowledge: Knowledge, sides: Sequence[Term], name: str) -> bool:
    """Whether it may be a lag or a difference, which neither cancels nor passes a factor that it changes."""
    notation, letter = knowledge.notation, named(name)
    products = [parts for side in sides for parts in _products(side)]

    def is_operator(factor: Term) -> bool:
        """The letter, or a polynomial in a lag: `1 - a L` or `phi(L)`."""
        is_lagged = name in _LAGS and letter in subterms(notation.with_arguments([factor]))
        return factor == letter or is_lagged

    def varies(factor: Term) -> bool:
        symbols = [notation.symbol(other) for other in trees.names_in(factor) if other != name]
        if name in _LAGS:
            return any("t" in symbol.indices for symbol in symbols)
        return any(len(symbol.letter) == 1 and symbol.letter not in _COUNTS for symbol in symbols)

    if (name in DIFFERENCES and any(x[-1] == letter for x in products)) or _is_declared(knowledge, name):
        return False
    pairs = [pair for parts in products for pair in pairwise([ONE_TERM, *parts])]
    operands = {part for before, part in pairs if is_operator(before)}
    is_grouped = any(each == name and x and x.op == "mul" for side in sides for each, x in _brackets(side))
    is_name = len(operands) < 2 or all(is_operator(before) for before, part in pairs if part in operands)
    if is_name and not is_grouped:  # as `Δx` is
        return False
    divisors = [factors(term.args[1]) for term in subterms(sides) if term.op == "div"]
    applied = (parts for parts in products if any(map(is_operator, parts[:-1])))
    return any(sum(map(varies, parts)) > (0 if parts in divisors else 1) for parts in applied)


def _bare_density(knowledge: Knowledge, sides: Sequence[Term]) -> str:
    """The `p` of a sum over the values `x`, which may be `p(x)`, if it is also written outside."""
    notation = knowledge.notation
    alone = {parts[0] for side in sides for parts in _products(side) if len(parts) == 1}
    for term in subterms(sides):
        call = notation.calls.get(term.value) if term.op == "name" else None
        if term.op == "sum" and not term.value.size and term.value.letter not in INDEX_LETTERS:
            body = term.args[0]
        elif call and call.linear and call.bound:
            body = call.parts[0]
        else:
            continue
        for part in (x for summand in summands(body) for x in factors(summand) if x not in alone):
            is_bare = (
                part.op == "name" and part.value in _DENSITIES and not _is_declared(knowledge, part.value)
            )
            if is_bare and any(part in factors(summand) for side in sides for summand in summands(side)):
                return str(part.value)
    return ""


def _has_moves(notation: Notation, sides: Sequence[Term]) -> bool:
    """Whether its probabilities lead round a cycle, as those of a chain do and a factorisation never does."""
    for parts in (parts for side in sides for parts in _products(side)):
        calls = (notation.calls.get(part.value) for part in parts if part.op == "name")
        moves = {call.parts for call in calls if call and call.template == "{} | {}"}
        if len(moves) > 1 and {move[0] for move in moves} == {move[1] for move in moves}:
            return True
    return False


def _numbered_letter(notation: Notation, sides: Sequence[Term]) -> str:
    """The `Y` of `Y^1`, which numbers an outcome unless the letter is usually raised."""
    written = subterms(notation.with_arguments(sides))
    bases = (term.args[0] for term in written if (term.op, term.value) == ("power", 1))
    symbols = (notation.symbol(base.value) for base in bases if base.op == "name")
    return next((x.letter for x in symbols if len(x.letter) == 1 and x.letter not in (*RAISED, "e")), "")


def misreading(knowledge: Knowledge, left: Term, right: Term, assuming: Sequence[Fact]) -> str:
    notation = knowledge.notation
    assumed = map(notation.symbol, trees.names_in(*terms_of(assuming)))
    if any(symbol.is_order_term for symbol in assumed):
        return "it takes an order term for a value, though that is only a bound"
    values = [named(name) for name in trees.names_in(left, right) if name in notation.calls]
    bodies = {named(name): x.body for name, x in instances(knowledge, values, {}).items() if x.body}
    sides = [trees.substitute(side, bodies) for side in (left, right)]
    if name := _applied_letter(knowledge, sides) or _bare_density(knowledge, sides):
        return f"`{name}` may be a function; if it is a factor, call it a scalar or a matrix"
    for name in trees.names_in(*notation.with_arguments(sides)):
        if name in (*DIFFERENCES, *_LAGS) and _may_be_operator(knowledge, sides, name):
            return f"`{name}` may be a lag or a difference; if it is a factor, call it a scalar or a matrix"
    if name := _numbered_letter(notation, sides):
        return f"the 1 of `{name}^1` may be part of its name"
    if _has_moves(notation, sides):
        return "its probabilities may be those of moves, which have no joint law"
    return ""


def is_hypothesis(chain: Chain) -> bool:
    """Whether it follows an `H_0:` in its formula, or just before that."""
    formula = chain.math.span
    start = formula.start if chain.math.display else max(formula.start - _LABEL, 0)
    return bool(_HYPOTHESIS.search(formula.source.text, start, chain.sides[0].span.end))


def is_condition(notation: Notation, chain: Chain, sign: str, left: Term, right: Term) -> bool:
    """Whether a link is a hypothesis under test, or only says where a small letter ranges."""
    if is_hypothesis(chain):
        return True
    if sign not in ORDERS or chain.arrow or chain.stance is Stance.CONCLUDED or Mood.CONCLUDING in chain.mood:
        return False
    bases = (side.args[0] if side.op == "power" else side for side in (left, right))
    symbols = (notation.symbol(base.value) for base in bases if base.op == "name")
    is_bounded = any(not (symbol.capital or symbol.bold or symbol.arguments) for symbol in symbols)
    return is_bounded and max(left.nodes, right.nodes) <= _SHORT_BOUND
