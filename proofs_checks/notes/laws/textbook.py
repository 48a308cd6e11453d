"""A link in the usual symbols of a first course, tried on data, and blamed if one small edit mends it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.near import Edit, advice, alarm, edits, kinds_of
from proofs_checks.notes.laws.points import Point, has_value
from proofs_checks.notes.laws.quantities import (
    FUNCTIONS,
    MARGIN,
    OBSERVATIONS,
    REGRESSORS,
    meanings,
    quantities,
)
from proofs_checks.notes.laws.rows import Row
from proofs_checks.notes.laws.standard import Value
from proofs_checks.repairs.slips import Change, Slips, Vocabulary
from theory.language import Span, Term, builders, subterms
from theory.notes import trees
from theory.notes.distributions import unbracketed
from theory.notes.items import Item, plain, split
from theory.notes.statements import Side
from theory.notes.symbols import Notation
from theory.notes.vocabulary import LETTERS, is_letter

_MOMENTS = ("Var", "Cov")
_SHORTEST, _TELLING, _LARGEST = 4, 8, 70  # symbols and operators, of a link
_MOST_CONVENTIONS = 2000
_LONGEST_LEFT = 60  # characters
_TWINS = {
    "x": "y", "y": "x", "X": "Y", "Y": "X", "1": "2 0", "2": "1", "0": "1",
    "xx": "xy yy", "xy": "xx", "yy": "xx", "RSS": "TSS", "TSS": "RSS", "SSE": "SST", "SST": "SSE",
    "FP": "FN TN", "FN": "FP TN", "TP": "TN", "TN": "TP FN FP",
}  # fmt: skip
_GREEK = frozenset(LETTERS.values())
_WITH_FIXED_NUMBERS = frozenset({"AIC", "BIC", "F_1", "s_p"})  # elsewhere a number may count parameters
_SIGNLESS = frozenset({"t", "residuals"})  # a difference may be taken either way
_ANY_NUMBERS = frozenset({"n", "regressors", "loglik", "x", "y", "mu", "sigma"})  # which no formula defines


def _with_words(items: Sequence[Item]) -> list[Item]:
    """Letters that spell a usual name, such as `TP` or `logit`, are one word."""
    done: list[Item] = []
    for is_alpha, run in groupby(items, lambda item: item.text.isalpha()):
        letters = [item._replace(args=tuple(map(_with_words, item.args))) for item in run]
        word = plain(letters)
        if is_alpha and letters[1:] and (word in FUNCTIONS or meanings(word)):
            letters = [Item("\\word", letters[0].start, letters[-1].end, word=word)]
        done += letters
    return done


def spelling(term: Term, notation: Notation) -> str:
    """As in `hat beta_1` and `var(bar x)`."""
    if term.op in _MOMENTS:
        return f"{term.op.lower()}({','.join(spelling(arg, notation) for arg in term.args)})"
    if term.op != "name":
        return "?"
    symbol, call = notation.symbol(term.value), notation.calls.get(term.value)
    if call and len(symbol.letter) > 1 and symbol.letter != "ell":
        return f"{symbol.letter.lower()}({','.join(spelling(part, notation) for part in call.parts)})"
    if symbol.font == "bold" and not symbol.accents:
        return "?"
    scripts = (f"_{symbol.subscript}" if symbol.subscript else "") + (
        f"^{symbol.label}" if symbol.label else ""
    )
    return " ".join((*symbol.accents, symbol.letter)) + scripts + ("(...)" if call else "")


def _argument(term: Term, notation: Notation) -> Term | None:
    """That of a function such as `logit`."""
    call = notation.calls.get(term.value) if term.op == "name" else None
    symbol = notation.symbol(term.value) if call else None
    is_usual = call and symbol and symbol.letter in FUNCTIONS and symbol.key.startswith(f"{symbol.letter}(")
    return call.parts[0] if call and is_usual and len(call.parts) == 1 else None


def _atoms(term: Term) -> Iterator[Term]:
    if term.op in ("name", *_MOMENTS):
        yield term
    else:
        for arg in term.args:
            yield from _atoms(arg)


@dataclass(eq=False)
class _Data(Point):
    """The last axis of a value is that of the observations. Each other has the conventions of a symbol."""

    axes: int = field(default=0, kw_only=True)

    def _value(self, term: Term) -> Value:
        if term.op == "sum":
            return np.sum(self(term.args[0]) * np.ones(OBSERVATIONS), axis=-1, keepdims=True)
        if argument := _argument(term, self.notation):
            return FUNCTIONS[self.notation.symbol(term.value).letter](self(argument))
        if term.value in self.fixed or term.op not in ("name", *_MOMENTS):
            return super()._value(term)
        known = [quantities(self.draw)[name] for name in meanings(spelling(term, self.notation))] or [np.nan]
        self.axes += len(known) > 1
        values = np.array([value * np.ones(OBSERVATIONS) for value in known])
        return values.reshape(len(known), *[1] * self.axes, OBSERVATIONS) if known[1:] else values[0]

    def holds(self, left: Term, right: Term) -> bool:
        gaps = abs(self(left) - self(right) * np.ones(OBSERVATIONS))
        return bool(np.any(np.max(gaps, axis=-1) < 1e-9))


def _twins(name: str, notation: Notation) -> Iterator[Term]:
    """As `bar y` is of `bar x`, `s_2` of `s_1`, and `hat y_i` of `y_i`."""
    symbol = notation.symbol(name)
    found = [replace(symbol, letter=letter) for letter in _TWINS.get(symbol.letter, "").split()]
    found += [symbol.with_scripts((script,), ()) for script in _TWINS.get(symbol.subscript, "").split()]
    if symbol.subscript in ("i", "t"):
        found.append(replace(symbol, accents=() if symbol.accents else ("hat",)))
    for twin in found if not symbol.arguments else ():
        typed = twin.letter if is_letter(twin.letter) else f"\\mathrm{{{twin.letter}}}"
        typed = "".join(f"\\{accent} " for accent in twin.accents) + (
            f"\\{typed}" if typed in _GREEK else typed
        )
        typed += f"_{{{twin.subscript}}}" if twin.subscript else ""
        yield builders.named(notation.name(replace(twin, spelling=typed)))


def _mendings(
    left: Term, right: Term, spellings: Sequence[str], notation: Notation
) -> Iterator[tuple[Edit, Term, Term]]:
    kinds = kinds_of(rules.SIGN, rules.EXPONENT, rules.ORDER, rules.MARK)
    if not _WITH_FIXED_NUMBERS.isdisjoint(spellings):
        kinds |= kinds_of(rules.NUMBER)

    def twins(term: Term, words: Vocabulary) -> Iterator[Change]:
        yield from ((1.0, new) for new in (_twins(term.value, notation) if term.op == "name" else ()))

    yield from ((x, left, x.new) for x in edits(right, notation, kinds | {rules.NAME: Slips((twins,))}))
    if left.value == MARGIN:
        yield Edit(rules.EXPONENT, right, root := builders.applied("sqrt", right)), left, root
    elif left.op == "name":
        yield Edit(rules.EXPONENT, left, square := builders.raised(left, 2)), square, right
    elif left.op == "power" and left.args[0].op == "name":
        yield Edit(rules.EXPONENT, left, left.args[0]), left.args[0], right


def _read(row: Row, side: Side) -> Term | None:
    term = row.read(side, _with_words(side.items))
    if term is None or trees.has_op(term, "prod", "transpose", "det", "tr", "identity", "density"):
        return None
    if any(part.value.over for part in subterms([term]) if part.op == "sum"):
        return None
    return term if has_value(trees.substitute(term, dict.fromkeys(_atoms(term), builders.ONE_TERM))) else None


def _is_usual(term: Term, notation: Notation, free: Sequence[str] = ()) -> bool:
    return all(
        x.value in free or _argument(x, notation) or meanings(spelling(x, notation)) for x in _atoms(term)
    )


def unusual_formula(row: Row, sides: Sequence[Side]) -> Blame | None:
    written = sides[0].term  # in which a word may still be a product of letters
    is_other = written and written.op not in ("mul", "name") and not _is_usual(written, row.notation)
    left = None if is_other or len(sides[0].text) > _LONGEST_LEFT else _read(row, sides[0])
    right = _read(row, sides[1]) if left and _is_usual(left, row.notation) else None
    return _blame(left, right, sides[1].span, row.notation) if left and right else None


def unusual_margin(row: Row, place: int) -> Blame | None:
    """What follows the quantile in `m ± z s` is a standard error."""
    side = row.chain.sides[place]
    _, *margins = split(unbracketed(list(side.items)), "\\pm")
    if (
        len(margins) != 1
        or not margins[0]
        or not (term := _read(row, replace(side, items=tuple(margins[0]))))
    ):
        return None
    quantile, *rest = builders.factors(term)
    if not rest or not (quantile.op == "number" or spelling(quantile, row.notation)[0] in "tzZq"):
        return None
    return _blame(builders.named(MARGIN), builders.product(rest), side.span, row.notation)


def _blame(left: Term, right: Term, span: Span, notation: Notation) -> Blame | None:
    atoms = dict.fromkeys([*_atoms(left), *_atoms(right)])
    arguments = list(filter(None, (_argument(atom, notation) for atom in atoms)))
    free = {name: 0.31 + place / 7 for place, name in enumerate(trees.names_in(*arguments))}
    spellings = [spelling(atom, notation) for atom in atoms if atom.value not in free]
    size, named = left.nodes + right.nodes, [meanings(each) for each in spellings]
    if not (_is_usual(right, notation, list(free)) and trees.names_in(right) and has_value(*arguments)):
        return None
    if not _SHORTEST <= size <= _LARGEST or np.prod([len(each) or 1 for each in named]) > _MOST_CONVENTIONS:
        return None
    if not named or not _ANY_NUMBERS.isdisjoint(named[0]):
        return None
    sets = [_Data(notation, regressors, free) for regressors in REGRESSORS]
    is_signless = left.op == "name" and not _SIGNLESS.isdisjoint(named[0])
    rights = [right, builders.applied("neg", right)] if is_signless else [right]
    if any(data.holds(left, each) for data in sets for each in rights):
        return None
    if any("regressors" in each for each in named):
        sets = sets[-1:]  # with few of them, too many edits come to the same
    for edit, *pair in _mendings(left, right, spellings, notation):
        if pair[0] != pair[1] and any(data.holds(*pair) for data in sets):
            found = [edit.rule, rules.USUAL_FORMULA, *([rules.BRIEF] if size < _TELLING else [])]
            message = "it does not hold if its symbols have their usual meanings"
            return alarm(found, span, message, advice(edit, notation))
    return None
