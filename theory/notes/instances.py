"""What is said for one index or argument holds for others: `e_i` defines `e_j`, and `f(x)` defines `f(2)`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from theory.language import Span, Term
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.macros import Unreadable
from theory.notes.substitution import Substitution
from theory.notes.symbols import Application, Notation, Symbol, Tokens
from theory.notes.trees import names_in
from theory.notes.vocabulary import INDEX_LETTERS

_ROUNDS = 2  # of definitions inside definitions
_DENSITIES = frozenset(["p", "P", "Pr", "pi"])  # p(x) and p(y) are different functions
_LEAD = 60  # characters
_POINT_BEFORE = re.compile(
    r"(?:\bfixed[ -]point|\bsolv(?:e|es|ing)|\b(?:be|is) such that"
    r"|\b[Aa]t the (?:max|min|opt|equil|mode|solution)\w*"
    r"|\b(?:cross|meet|intersect) (?:where|when))\b[\w\s,:$\\(\[]{0,20}$"
)
_POINT_AFTER = re.compile(r"[\s$,\\)\]]*(?:for some|at\s*(?:\$|\\\(|some|the point))")
_RESTRICTION = re.compile(
    r"\b[Ff]or (?:even|odd|negative|positive|the \w+ed|\$\w+ *(?:[<>]|\\[lg]eq?\b|\\neq?\b))[^.]*$"
)
_DOMAIN = re.compile(
    r"[^.]{0,80}?(?:[<>]|\\[lg]eq?\b|\\in\b(?!\s*\\mathbb\{R\}[$^])|\b(?:on|if|when|otherwise)\b)"
)


def is_of_one_point(span: Span) -> bool:
    """Whether the words around `f(x) = ...` say that it holds at some `x`, and so does not define `f`."""
    text = span.source.text
    lead = text[max(span.start - _LEAD, 0) : span.start]
    return bool(_POINT_BEFORE.search(lead) or _POINT_AFTER.match(text, span.end))


def _is_restricted(span: Span | None) -> bool:
    """Whether the words before a formula may give it for only some indices or arguments."""
    return bool(span and _RESTRICTION.search(span.source.text, max(span.start - _LEAD, 0), span.start))


def _offsets(script: Tokens) -> list[tuple[str, int]]:
    """Each token, with `t + 1` as one."""
    found: list[tuple[str, int]] = []
    while script:
        shifted = (
            script[0] in INDEX_LETTERS and script[1:2] in (("+",), ("-",)) and "".join(script[2:3]).isdigit()
        )
        found.append((script[0], int("".join(script[1:3])) if shifted else 0))
        script = script[3 if shifted else 1 :]
    return found


def _written(token: str, offset: int) -> Tokens:
    if token.isdigit():
        return tuple(str(int(token) + offset))
    return (token, "+" if offset > 0 else "-", str(abs(offset))) if offset else (token,)


def _indices(general: Symbol, wanted: Symbol) -> dict[Tokens, Tokens] | None:
    """The change of indices that makes one symbol's scripts the other's."""
    moves: dict[str, tuple[str, int]] = {}
    for old, new in zip(map(_offsets, general.scripts), map(_offsets, wanted.scripts), strict=True):
        if len(old) != len(new):
            return None
        for (letter, offset), (token, other) in zip(old, new, strict=True):
            movable = letter in INDEX_LETTERS and (token in f"{INDEX_LETTERS}ns" or token.isdigit())
            move = (token, other - offset)
            if moves.setdefault(letter, move) != move or not (movable or move == (letter, 0)):
                return None
    changed = {letter: move for letter, move in moves.items() if move != (letter, 0)}
    return {
        _written(letter, offset): _written(token, step + offset)
        for letter, (token, step) in changed.items()
        for offset in (*range(1, 4), *range(-3, 0), 0)
    }


def _values(notation: Notation, general: str, wanted: str) -> dict[str, Term] | None:
    """The arguments of one value of a function, for the parameters of another."""
    old, new = notation.calls.get(general), notation.calls.get(wanted)
    if old is None or new is None:
        return {} if notation.symbol(general).arguments == notation.symbol(wanted).arguments else None
    if old.template != new.template or old.bound:
        return None
    values = {}
    for parameter, argument in zip(old.parts, new.parts, strict=True):
        if parameter == argument:
            continue
        if old.parts.count(parameter) > 1:
            return None
        powers = parameter.op == argument.op == "power" and parameter.value == argument.value
        if powers and argument.args[0].op == "name":
            parameter, argument = parameter.args[0], argument.args[0]
        if parameter.op != "name":
            return None
        symbol = notation.symbol(parameter.value)
        if symbol.accents or symbol.subscript == "0" or symbol.label == "*":  # a particular point
            return None
        renamed = argument.op == "name" and notation.symbol(argument.value).letter != symbol.letter
        if renamed and notation.symbol(general).letter in _DENSITIES:
            return None
        values[parameter.value] = argument
    return values


def _names_within(notation: Notation, *terms: Term) -> set[str]:
    return set(names_in(*notation.with_arguments(terms)))


def is_general(knowledge: Knowledge, body: Term, change: Substitution) -> bool:
    """Whether a definition is a formula in what is to be changed, and holds for the new values."""
    letters = knowledge.notation.letters(body)
    if _is_restricted(body.span) or not change.letters - change.parameters <= letters | {"i", "j"}:
        return False
    # The `x_i` are the entries of an `x` that is not itself written.
    if not change.values.keys() <= _names_within(knowledge.notation, body):
        return False
    new = {token for tokens in change.indices.values() for token in tokens if token in INDEX_LETTERS}
    if new & (letters - change.letters):
        return False
    constant = any(value.op == "neg" or not names_in(value) for value in change.values.values())
    return not (constant and body.span and _DOMAIN.match(body.span.source.text, body.span.end))


def _kin(knowledge: Knowledge, name: str) -> Iterator[str]:
    """The symbols of the same letter that have a meaning, the latest first."""
    notation, entries = knowledge.notation, knowledge.entries
    symbol = notation.symbol(name)
    # The letter itself may be a name that only the author's own statements use.
    found = [
        other
        for other in dict.fromkeys([*notation.by_letter.get(symbol.letter, ()), symbol.letter])
        if other in entries
        and entries[other].meanings[-1].terms
        and ((known := notation.symbol(other)).letter, known.font, known.accents)
        == (symbol.letter, symbol.font, symbol.accents)
    ]
    return iter(sorted(found, key=lambda other: -knowledge[other].since))


def change_between(
    knowledge: Knowledge, general: str, wanted: str, body: Sequence[Term]
) -> Substitution | None:
    """What makes one symbol its kin, if the terms that are said of it may change with it."""
    notation = knowledge.notation
    indices = _indices(notation.symbol(general), notation.symbol(wanted))
    values = _values(notation, general, wanted)
    if indices is None or values is None:
        return None
    # What stands in a definition may hold the parameter too, and would have to change with it.
    hidden = (knowledge.meaning(inner).body for inner in _names_within(notation, *body))
    if values and any(each and not values.keys().isdisjoint(knowledge.closure([each])) for each in hidden):
        return None
    return Substitution(notation, indices, values)


def _instance(knowledge: Knowledge, name: str) -> Meaning | None:
    for other in _kin(knowledge, name):
        meaning = knowledge.meaning(other)
        change = change_between(knowledge, other, name, meaning.terms)
        if not change or (meaning.body and not is_general(knowledge, meaning.body, change)):
            continue
        with suppress(Unreadable):
            body, mean, cov = (term and change(term) for term in (meaning.body, meaning.mean, meaning.cov))
            if name not in names_in(*filter(None, (body, mean, cov))):
                return replace(meaning, body=body, mean=mean, cov=cov)
    return None


def instances(knowledge: Knowledge, terms: list[Term], instead: Mapping[str, Meaning]) -> dict[str, Meaning]:
    """For each symbol of the terms that has no meaning, that of its kin."""
    found: dict[str, Meaning] = {}
    stepped: set[str] = set()  # a recursion is unrolled once
    for _ in range(_ROUNDS):
        names = [
            name for name, old in knowledge.closure(terms, {**instead, **found}).items() if not old.terms
        ]
        symbols = {name: knowledge.notation.symbol(name) for name in names if name not in instead}
        new = {
            name: meaning
            for name, symbol in symbols.items()
            if (symbol.arguments or any(symbol.scripts)) and symbol.letter not in stepped
            if (meaning := _instance(knowledge, name))
        }
        stepped.update(symbols[name].letter for name in new)
        found |= new
    return found


def _agree(one: Application | None, other: Application | None) -> bool:
    """Whether the arguments of one value are those of another, but for some that are left out."""
    fewer, more = sorted((call.parts if call else () for call in (one, other)), key=len)
    return fewer == tuple(part for part in more if part in fewer)


def namesakes(knowledge: Knowledge, names: list[str]) -> dict[str, Meaning]:
    """A function is often written with fewer arguments than it was defined with, or with none."""
    notation, found = knowledge.notation, {}
    for name in names:
        call = notation.calls.get(name)
        if knowledge.meaning(name).terms:
            continue
        for other in _kin(knowledge, name):
            same = notation.symbol(other).head == notation.symbol(name).head
            if same and knowledge.meaning(other).body and _agree(call, notation.calls.get(other)):
                found[name] = knowledge.meaning(other)
                break
    return found
