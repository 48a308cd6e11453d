"""What is said for one index or argument holds for others: `e_i` defines `e_j`, and `f(x)` defines `f(2)`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from theory.language import Term
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.macros import Unreadable
from theory.notes.substitution import Substitution
from theory.notes.symbols import Notation, Symbol, Tokens
from theory.notes.trees import names_in
from theory.notes.vocabulary import INDEX_LETTERS

_ROUNDS = 2  # of definitions inside definitions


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
            movable = letter in INDEX_LETTERS and (token in INDEX_LETTERS or token.isdigit() or token == "n")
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
        if parameter.op == "power" and argument.op == "power" and parameter.value == argument.value:
            parameter, argument = parameter.args[0], argument.args[0]
        if parameter != argument:
            if parameter.op != "name" or notation.symbol(parameter.value).accents:
                return None
            values[parameter.value] = argument
    return values


def _kin(knowledge: Knowledge, name: str) -> Iterator[str]:
    """The symbols of the same letter that have a meaning, the latest first."""
    symbol = knowledge.notation.symbol(name)
    stem = (symbol.letter, symbol.font, symbol.accents)
    found = [
        other
        for other, entry in knowledge.entries.items()
        if entry.meanings[-1].terms
        and ((known := knowledge.notation.symbol(other)).letter, known.font, known.accents) == stem
    ]
    return iter(sorted(found, key=lambda other: -knowledge[other].since))


def _instance(knowledge: Knowledge, name: str) -> Meaning | None:
    notation = knowledge.notation
    for other in _kin(knowledge, name):
        indices = _indices(notation.symbol(other), notation.symbol(name))
        values = _values(notation, other, name)
        if indices is None or values is None:
            continue
        meaning = knowledge.meaning(other)
        # What stands in a definition may hold the parameter too, and would have to change with it.
        hidden = (knowledge.meaning(inner).body for inner in names_in(*meaning.terms))
        if any(body and not values.keys().isdisjoint(knowledge.closure([body])) for body in hidden):
            continue
        with suppress(Unreadable):
            change = Substitution(notation, indices, values)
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


def namesakes(knowledge: Knowledge, names: list[str]) -> dict[str, Meaning]:
    """A function is often written with fewer arguments than it was defined with, or with none."""
    notation, found = knowledge.notation, {}
    for name in names:
        call = notation.calls.get(name)
        if knowledge.meaning(name).terms or (
            call and any(part.op not in ("name", "power") for part in call.parts)
        ):
            continue
        for other in _kin(knowledge, name):
            if notation.symbol(other).head == notation.symbol(name).head and knowledge.meaning(other).body:
                found[name] = knowledge.meaning(other)
                break
    return found
