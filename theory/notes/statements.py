"""What notes state, in reading order: chains of formulas, and declarations of symbols."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from theory.language import Shape, Size, Span, Term
from theory.notes import vocabulary as words
from theory.notes.chains import Cut, cut_chains
from theory.notes.distributions import first_and_last, read_law, unbracketed
from theory.notes.document import Math
from theory.notes.extents import Extent
from theory.notes.files import Passage
from theory.notes.formulas import FormulaParser
from theory.notes.items import Item, plain, read_items, split
from theory.notes.macros import Unreadable
from theory.notes.masking import CODE
from theory.notes.prose import Mood, mood_of
from theory.notes.scripts import read_dimensions, read_size
from theory.notes.stances import Stance, presents
from theory.notes.symbols import Notation

_NORMAL = re.compile(
    r"(?:iid|i\.i\.d\.?)?(?:N|MVN|MN|NID|IN|[Nn]ormal|Norm|Gauss(?:ian)?|normal)(?:[_^]\{.*\})?"
)
_INLINE_CODE = "it holds inline code, whose value is not known"
_LONGEST_INDEX_LIST = 20  # items, as in `i = 1, 2`
_ANY_LAW = re.compile(r"|iid|IID|i\.i\.d\.?|WN")


@dataclass(frozen=True, eq=False)
class Side:
    """One side of a relation: its raw term, or the `reason` that it has none."""

    term: Term | None
    span: Span
    text: str = ""  # the same for every way of typing it
    reason: str = ""
    doubtful: bool = False  # it may not be read as meant, so nothing is held against it
    mood: Mood = Mood.PLAIN  # of the remark beside it
    remarked: bool = False
    items: tuple[Item, ...] = field(default=(), repr=False)
    passage: Passage | None = field(default=None, repr=False)  # in which the items are placed

    @property
    def name(self) -> str | None:
        return self.term.value if self.term and self.term.op == "name" else None


@dataclass(frozen=True, eq=False)
class Law:
    """`a = b | given ~ scale family(parameters)`. Each condition is a symbol, and then any value of it."""

    subjects: list[Side]
    given: list[list[Side]]
    family: str
    parameters: list[Side]
    scale: Side | None
    span: Span  # of what follows the `~`


@dataclass(eq=False)
class Chain:
    """Sides joined by relations. `arrow` joins it to the chain before; `law` marks one half of a `~`."""

    math: Math
    sides: list[Side]
    relations: list[str]
    mood: Mood = Mood.PLAIN
    arrow: str = ""
    law: str = ""  # "", "moments" or "normal"
    states: Law | None = None  # all of a `~`, on the last chain that comes of it
    aside: bool = False
    topic: str = ""  # the words of its sentence and of the one before
    stance: Stance = Stance.STATED
    presented: bool = False  # the text gives it as an assumption, a definition or an equation to solve
    strange: str = ""  # a word before an inline formula that was not understood
    is_bare: bool = False  # no words of its own lead up to it, so its mood is that of the sentence before
    renews: bool = False  # it speaks of something new: "now", "instead", "define"
    clause: int = 0
    extent: Extent | None = None


@dataclass(frozen=True)
class Declaration:
    """What the text says of a symbol, or of an expression. `size` is a vector's length."""

    term: Term
    kind: str = ""
    shape: Shape | None = None
    size: Size | None = None
    properties: tuple[str, ...] = ()
    special: bool = False
    random: bool | None = None
    anew: bool = False
    span: Span | None = None
    stance: Stance = Stance.STATED
    clause: int = 0
    extent: Extent | None = None


@dataclass(frozen=True)
class Caveat:
    """What keeps symbols from being taken at their simplest. With no `names`, it is said of them all."""

    names: tuple[str, ...]
    clause: int = 0
    nature: str = ""  # random, estimated, dependent, complex, function, correlated, and so on
    mentioned: tuple[str, ...] = ()  # properties, which are not to be guessed
    denied: bool = False  # nor kept
    expressions: tuple[Term, ...] = ()  # of which that is said, other than symbols
    extent: Extent | None = None  # of a denial that is only supposed
    word: str = ""  # that is strange, or the mark that has another meaning
    operators: tuple[str, ...] = ()  # of which a remark speaks


@dataclass(frozen=True)
class StatedIndependence:
    names: frozenset[str]
    how: str  # independent or uncorrelated
    span: Span
    clause: int
    extent: Extent


@dataclass(eq=False)
class Formula:
    """One piece of mathematics, read. `subjects` are what a sentence can speak of."""

    math: Math
    fault: str = ""
    chains: list[Chain] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    subjects: list[Term] = field(default_factory=list)
    natures: list[tuple[Term, str]] = field(default_factory=list)  # as of `A \in C^{n \times n}`
    dimensions: tuple[Size, Size] | None = None
    size: Size | None = None
    lone: Side | None = None  # all of it, where it has no relation
    member: Side | None = None  # the `X_i` of `X_1, ..., X_n`, where that is all of it
    law: Law | None = None  # where that is all of it, with no subject
    closes: bool = False  # it ends with a full stop


class FormulaReader:
    """Reads one formula twice: first to gather the notation, then in earnest."""

    def __init__(self, math: Math, notation: Notation) -> None:
        self.math, self.notation = math, notation
        self.items: list[Item] = []
        self.fault = math.fault
        try:
            self.items = read_items(math.tokens)
        except Unreadable as fault:
            self.fault = str(fault)
        self.cuts = cut_chains(self.items)
        self.parser = FormulaParser(math.passage, notation)

    def read(self, indices: tuple[str, list[str]] | None = None) -> Formula:
        """With `indices`, such as i and (1, 2), a definition with that index is read once for each."""
        self.parser = FormulaParser(self.math.passage, self.notation)
        bare = self.cuts[0].sides[0] if len(self.cuts) == 1 and not self.cuts[0].relations else []
        formula = Formula(self.math, self.fault, closes=plain(self.items[-1:]) == ".")
        formula.dimensions, formula.size = read_dimensions(bare), read_size(bare)
        if formula.dimensions:
            return formula
        related = (side for cut in self.cuts if cut.relations for side in cut.sides)
        if CODE in plain(self.items) and not any(CODE in plain(side) for side in related):
            return replace(formula, fault=_INLINE_CODE if self.math.display else "")
        for cut in self.cuts:
            self.read_cut(cut, formula)
            if indices and cut.relations[:1] in (["="], [":="]) and plain(cut.sides[0]) != indices[0]:
                for value in indices[1]:
                    sides = [_with_index(side, indices[0], value) for side in cut.sides[:2]]
                    if plain(sides[0]) != plain(cut.sides[0]):
                        self.read_cut(Cut(sides, cut.relations[:1], cut.lead), formula)
        for name, sizes in self.parser.shapes.items():
            formula.declarations.append(Declaration(Term("name", value=name), shape=Shape(*sizes)))
        return formula

    def index_values(self) -> tuple[str, list[str]] | None:
        """The i and the numbers of `i = 1, 2`."""
        tail = plain(self.items[-_LONGEST_INDEX_LIST:])
        found = re.search(r"(?<![\w{])(?:quad)*([ijk])(?:=|in\{?)(\d(?:,\d){1,3})\}?\.?$", tail)
        return (found[1], found[2].split(",")) if found else None

    def span(self, items: list[Item]) -> Span:
        if not items:
            return self.math.span
        return self.math.passage.span(items[0].start, max(item.end for item in items))

    def side(self, items: list[Item], doubtful: bool = False, remark: str = "") -> Side:
        self.parser.doubtful = False
        if CODE in plain(items):
            return Side(None, self.span(items), plain(items), _INLINE_CODE)
        try:
            term = self.parser.read(items)
        except Unreadable as fault:
            return Side(
                None,
                self.span(items),
                plain(items),
                str(fault),
                doubtful,
                items=tuple(items),
                passage=self.math.passage,
            )
        doubtful, worded = (
            doubtful or self.parser.doubtful,
            bool(re.search("[a-z]{2}", remark.replace("\\quad", ""))),
        )
        return Side(
            term,
            self.span(items),
            plain(items),
            "",
            doubtful,
            mood_of(remark),
            worded,
            items=tuple(items),
            passage=self.math.passage,
        )

    def read_cut(self, cut: Cut, formula: Formula) -> None:
        cut = _with_whole_subject(cut)
        count = next(
            (i for i, sign in enumerate(cut.relations) if sign in ("\\sim", "\\in")), len(cut.relations)
        )
        items, last = list(cut.sides[: count + 1]), "".join(cut.relations[count : count + 1])
        given: list[Item] = []
        if last == "\\sim" and len(parts := split(unbracketed(items[0]), "|")) == 2 and parts[0]:
            items[0], given = parts
        sides = [self.side(side, i in cut.doubtful, cut.remarks.get(i, "")) for i, side in enumerate(items)]
        subject = sides[0]
        others = [term for other in cut.others if (term := self.side(other).term)]
        subjects = [*others, subject.term] if subject.term else []
        if not formula.subjects and not formula.chains:
            formula.subjects = subjects
        if len(self.cuts) == 1 and not cut.relations:
            formula.lone, formula.law = subject, self.law([], [], items[0])
            formula.member = self.side(member) if (member := _member_of_list(cut)) else None
        arrow = next((sign for sign in ("<=>", "=>") if sign in cut.lead), "")
        chain = Chain(self.math, sides, cut.relations[:count], mood_of(cut.lead), arrow, aside=cut.aside)
        chain.presented = presents(cut.lead.replace("\\quad", "") + " ") or cut.relations[:1] in (
            [":="],
            ["?="],
        )
        if count:
            formula.chains.append(chain)
        if last == "\\sim":
            formula.natures += [(term, "random") for term in subjects]
        if last == "\\in" and (nature := _nature_of(cut.sides[count + 1])):
            formula.natures += [(term, nature) for term in subjects]
        if last == "\\in":
            formula.declarations += [d for term in subjects if (d := _member(term, cut.sides[count + 1]))]
        elif last == "\\sim" and subject.term and not others:
            laws = [
                side
                for side, sign in zip(cut.sides[count + 1 :], cut.relations[count:], strict=True)
                if sign in ("\\sim", "=")
            ]
            formula.chains += self.laws(replace(chain, sides=[subject]), laws, self.parser.conditions(given))
            formula.chains[-1].states = self.law(sides, given, laws[0])
        elif last == "\\sim" and count and (law := self.law(sides, given, cut.sides[count + 1])):
            chain.states = law
        if count and subject.term and sides[1].term is None:
            formula.declarations += _listed(subject.term, items[1])
        if others and cut.relations == [">"] and subject.term:
            formula.chains += [replace(chain, sides=[replace(subject, term=t), sides[1]]) for t in others]

    def law(self, subjects: list[Side], given: list[Item], items: list[Item]) -> Law | None:
        if not (written := read_law(items)):
            return None
        conditions = [list(map(self.side, split(event, "="))) for event in split(given, ",") if event]
        parameters, scale = (
            list(map(self.side, written.parameters)),
            written.scale and self.side(written.scale),
        )
        return Law(subjects, conditions, written.family, parameters, scale or None, self.span(items))

    def laws(self, chain: Chain, laws: list[list[Item]], given: tuple[str, ...]) -> Iterator[Chain]:
        """`y ~ (m, C) = (n, D)` as the chains E[y] = m = n and Cov[y] = C = D."""
        subject, pairs, kind = chain.sides[0], [], "moments"
        for law in laws:
            start = next(
                (i for i, item in enumerate(law) if item.text in ("(", "[", "\\{", "\\matrix")), len(law)
            )
            head, rest = plain(law[:start]), law[start:]
            inner = rest[0].args[0] if len(rest) == 1 and rest[0].args else rest[1:-1]
            parts = split(split(split(inner, ";")[-1], "|")[-1], ",", "&")
            parts = parts if len(parts) == 2 else split(inner, ";")
            if len(parts) != 2 or not (_NORMAL.fullmatch(head) or _ANY_LAW.fullmatch(head)):
                break
            kind = "normal" if _NORMAL.fullmatch(head) else kind
            pairs.append(parts)
        if not pairs:
            reason = "it states a law that is not given by a mean and a covariance"
            yield replace(
                chain,
                sides=[subject, Side(None, self.span(laws[0]), plain(laws[0]), reason)],
                relations=["\\sim"],
            )
        for position, op in enumerate(("E", "Cov") if pairs else ()):
            sides = [moment_of(op, subject, given), *(self.side(pair[position]) for pair in pairs)]
            yield replace(chain, sides=sides, relations=["="] * len(pairs), law=kind, arrow="")


def moment_of(op: str, subject: Side, given: tuple[str, ...] = ()) -> Side:
    assert subject.term is not None
    term = Term(op, (subject.term,), given or None, span=subject.span)
    return replace(subject, term=term, text=f"{op}({subject.text})")


def _member_of_list(cut: Cut) -> list[Item] | None:
    is_list = len(cut.others) > 1 and plain(cut.others[-1]) == "dots"
    return first_and_last(cut.others[0], cut.sides[0]) if is_list else None


def _with_whole_subject(cut: Cut) -> Cut:
    """The `=` of `y | X = x ~ ...` is no link, and `X_1, ..., X_n ~ ...` is the law of `X_i`."""
    if "\\sim" not in cut.relations:
        return cut
    count, first = cut.relations.index("\\sim"), cut.sides[0]
    if count and set(cut.relations[:count]) == {"="} and len(split(first, "|")) == 2:
        for side in cut.sides[1 : count + 1]:
            first = [*first, Item("=", first[-1].end, first[-1].end), *side]
        return replace(cut, sides=[first, *cut.sides[count + 1 :]], relations=cut.relations[count:])
    if not count and (member := _member_of_list(cut)):
        return replace(cut, sides=[member, *cut.sides[1:]], others=[])
    return cut


def _with_index(items: list[Item], letter: str, value: str, below: bool = False) -> list[Item]:
    return [
        item._replace(text=value)
        if below and item.text == letter
        else item._replace(
            args=tuple(_with_index(arg, letter, value, below or item.text == "_") for arg in item.args)
        )
        for item in items
    ]


def _nature_of(space: list[Item]) -> str:
    """That of the members of a space which is not real. A script letter, or `C_k`, names a set."""
    text = plain(space)
    if not space or space[0].font == "cal":
        return ""
    if re.match(r"C(?![a-z(_])|.*\(C\)", text):
        return "complex"
    return "unreal" if re.match(r"F|GF|H\^|Z_{\w", text) else ""


def _member(term: Term, space: list[Item]) -> Declaration | None:
    """`A \\in R^{n \\times p}`."""
    if not space or space[0].text not in ("R", "M", "S") or len(space) > 3:
        return None
    scripts = {item.text: item.args[0] for item in space[1:] if item.args}
    script = scripts.get("^") or (scripts.get("_", []) if space[0].text == "M" else [])
    if sizes := read_dimensions(script):
        return Declaration(term, shape=Shape(*sizes))
    size = read_size(script)
    if space[0].text == "R" and (size or not script):
        return Declaration(term, "vector" if size else "scalar", size=size)
    return (
        Declaration(term, shape=Shape(size, size), properties=("symmetric",))
        if size and space[0].text == "S"
        else None
    )


def _listed(term: Term, items: list[Item]) -> list[Declaration]:
    """A vector or matrix that is given by its entries, with dots, is a general one."""
    turned = (
        len(items) > 1
        and plain(items[-1].args[0] if items[-1].text == "^" else items[-1:]) in words.TRANSPOSES
    )
    items = items[:-1] if turned else items
    if len(items) == 1 and items[0].text == "\\matrix":
        rows = [split(row, "&", ",") for row in split(items[0].args[0], "\\\\") if row]
    elif items and items[0].text in ("(", "[") and len(split(items, ",")) == 1:
        rows = [split(items[1:-1], ",")]
    else:
        return []
    cells = [cell for row in rows for cell in row if cell and plain(cell) != "dots"]
    general = all(cell[0].letter and all(item.text == "_" for item in cell[1:]) for cell in cells)
    if not cells or not general or any(cell[0].font == "bold" for cell in cells):
        return []
    column = all(len(row) == 1 for row in rows) != turned if len(rows) > 1 else turned
    small = all(cell[0].letter[0].islower() for cell in cells)
    return [Declaration(term, "column" if column and small else "listed")]
