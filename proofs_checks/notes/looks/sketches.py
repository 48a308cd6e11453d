"""A side as the eye takes it in: terms, factors, brackets and scripts. Every side has a sketch.

It knows no meanings, so `f(x)` is a letter beside a bracket, and a transpose is a superscript.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from theory.notes import vocabulary as words
from theory.notes.items import Item

SERIES = ("\\sum", "\\prod")
_SEPARATORS = words.RELATIONS | words.ARROWS | {",", ";", ":", "&", "\\\\", "|", "\\|"}
_SIGNS = ("+", "-", "\\pm")
_SCRIPTS = ("_", "^", "'", "!")
_MARKS = ("_", "^", *words.ACCENTS.values())
_JOINS = ("list", "add", "mul", "neg", "pm", "factorial", *words.ACCENTS.values())
_DEEPEST = 60  # parts inside each other; a deeper one is left blank


class Sketch:
    """Its `op` is a letter, a number, a word or a sign, or else says how its `parts` are put together.

    Those of a `list` have its separators between them. Those of `_` and `^` are the base and the script.
    Two sketches are equal if they look the same, wherever they stand.
    """

    __slots__ = ("core", "depth", "end", "key", "op", "parts", "start")

    def __init__(self, op: str, parts: Sequence["Sketch"] = (), start: int = 0, end: int = 0) -> None:
        self.depth: int = 1 + max((part.depth for part in parts), default=0)
        if self.depth > _DEEPEST:
            op, parts, self.depth = "", (), 1
        self.op, self.parts = op, tuple(parts)
        self.core: Sketch = parts[0].core if parts and op in _MARKS else self  # without scripts and accents
        placed = [part for part in parts if part.end]
        self.start: int = start if end or not placed else min(part.start for part in placed)
        self.end: int = max([end, *(part.end for part in placed)])
        self.key: str = f"{op}<{' '.join(part.key for part in parts)}>" if parts else op

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sketch) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    def walk(self) -> Iterator["Sketch"]:
        """Itself, and all that is inside it."""
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting += reversed(part.parts)

    @property
    def leaves(self) -> list["Sketch"]:
        return [part for part in self.walk() if not part.parts]

    def symbols(self) -> Iterator["Sketch"]:
        """The letters outside every script, each with its subscript and its accent."""
        if words.is_letter(self.core.op) and self.op != "^":
            yield self
        else:
            for part in self.parts[:1] if self.op in ("_", "^") else self.parts:
                yield from part.symbols()

    @property
    def is_separator(self) -> bool:
        return self.op in _SEPARATORS

    @property
    def accent(self) -> str:
        if self.op in ("_", "^"):
            return self.parts[0].accent
        return self.op if self.op in words.ACCENTS.values() else ""

    @property
    def terms(self) -> tuple["Sketch", ...]:
        return self.parts if self.op == "add" else (self,)

    @property
    def factors(self) -> tuple["Sketch", ...]:
        return self.parts if self.op == "mul" else (self,)

    @property
    def unsigned(self) -> "Sketch":
        return self.parts[0] if self.op in ("neg", "pm") else self

    def script(self, op: str) -> "Sketch | None":
        """Its subscript or its superscript."""
        if self.op not in ("_", "^"):
            return None
        return self.parts[1] if self.op == op else self.parts[0].script(op)


NOTHING, DOTS = Sketch(""), Sketch("\\dots")
TRANSPOSE, INVERSE = Sketch("'"), Sketch("neg", (Sketch("1"),))


def _joined(op: str, parts: Sequence[Sketch]) -> Sketch:
    return Sketch(op, parts) if parts[1:] else parts[0] if parts else NOTHING


def _atom(item: Item) -> Sketch:
    args = [sketch(arg) for arg in item.args]
    if item.text in words.ACCENTS:
        return _accented(words.ACCENTS[item.text], args[0], item)
    if item.word and item.text != "\\matrix":
        is_name = item.word.isalnum() and item.word not in _JOINS
        return Sketch(item.word if is_name else f'"{item.word}"', (), item.start, item.end)
    return Sketch(item.letter or item.text, args, item.start, item.end)


def _accented(accent: str, inner: Sketch, item: Item) -> Sketch:
    """A script under an accent stands beside it, but the mean of a power is no power of the mean."""
    if inner.op == "_" or (inner.op == "^" and accent != "bar"):
        return Sketch(
            inner.op, (_accented(accent, inner.parts[0], item), inner.parts[1]), item.start, item.end
        )
    return Sketch(accent, (inner,), item.start, item.end)


def _atoms(items: Sequence[Item]) -> list[Sketch]:
    """A number is one atom, and so is a bracket with all that it holds."""
    levels: list[list[Sketch]] = [[]]
    for is_number, run in groupby(items, lambda item: item.text.isdigit() or item.text == "."):
        if is_number:
            digits = list(run)
            levels[-1].append(Sketch("".join(x.text for x in digits), (), digits[0].start, digits[-1].end))
            continue
        for item in run:
            if item.text in words.CLOSERS:
                levels.append([_atom(item)])
            elif item.text in words.CLOSERS.values() and levels[1:]:
                opener, *inner = levels.pop()
                op = "<>" if opener.op == "\\langle" else "()"
                levels[-1].append(Sketch(op, (_listed(inner),), opener.start, item.end))
            elif item.text != "\\quad":
                levels[-1].append(_atom(item))
    return [atom for level in levels for atom in level]


def _between_bars(atoms: list[Sketch], bar: str) -> list[Sketch]:
    """Bars that do not pair off are separators."""
    places = [place for place, atom in enumerate(atoms) if atom.op == bar]
    pairs = list(zip(places[::2], places[1::2], strict=False)) if len(places) % 2 == 0 else []
    for first, last in reversed(pairs):
        inner = Sketch(bar * 2, (_listed(atoms[first + 1 : last]),), atoms[first].start, atoms[last].end)
        atoms = [*atoms[:first], inner, *atoms[last + 1 :]]
    return atoms


def _listed(atoms: list[Sketch]) -> Sketch:
    atoms = _between_bars(_between_bars(atoms, "\\|"), "|")
    parts: list[Sketch] = []
    for is_separator, run in groupby(atoms, lambda atom: atom.is_separator):
        stretch = list(run)
        parts += stretch if is_separator else [_added(stretch)]
    return _joined("list", parts)


def _added(atoms: list[Sketch]) -> Sketch:
    terms: list[Sketch] = []
    signs: list[Sketch] = []
    for is_sign, run in groupby(atoms, lambda atom: atom.op in _SIGNS):
        if is_sign:
            signs = list(run)
            continue
        term, written = _multiplied(list(run)), [sign.op for sign in signs]
        op = "pm" if "\\pm" in written else "neg" if written.count("-") % 2 else ""
        terms.append(Sketch(op, (term,), signs[0].start, term.end) if op else term)
        signs = []
    return _joined("add", terms + signs)


def _scripted(base: Sketch, mark: Sketch) -> Sketch:
    """The subscript comes first, and every transpose looks the same."""
    if mark.op == "!":
        return Sketch("factorial", (base,), base.start, mark.end)
    script = mark.parts[0] if mark.parts else TRANSPOSE
    if mark.op == "_" and base.op == "^":
        return Sketch("^", (_scripted(base.parts[0], mark), base.parts[1]), base.start, mark.end)
    if mark.op == "^" and script.op.lstrip("\\") in words.TRANSPOSES - {"t"} and base.core.op not in SERIES:
        script = TRANSPOSE
    return Sketch("_" if mark.op == "_" else "^", (base, script), base.start, mark.end)


def _multiplied(atoms: list[Sketch]) -> Sketch:
    factors: list[Sketch] = []
    for atom in atoms:
        if atom.op in _SCRIPTS and (factors or atom.parts) and not atom.parts[1:]:  # unlike `\hat{x_i}`
            factors.append(_scripted(factors.pop() if factors else NOTHING, atom))
        elif atom.op not in words.TIMES or len(atoms) == 1:
            factors.append(atom)
    return _joined("mul", factors)


def sketch(items: Sequence[Item]) -> Sketch:
    return _listed(_atoms(items))
