"""What the notes have said so far about each symbol."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from theory.language import SCALAR, Definition, Fact, Property, Shape, Size, Term, Variable, subterms
from theory.language.inference import Equations, unknowns
from theory.language.properties import OF_SQUARES
from theory.notes import trees
from theory.notes.formulas import Range
from theory.notes.reading import Notes
from theory.notes.statements import Chain, Declaration
from theory.notes.symbols import Notation

_PASSING = frozenset("ABCacxv")  # letters that mean something else in each section
_FACTS_KEPT = 30


@dataclass(frozen=True)
class Meaning:
    """A definition, or as much of a law as was stated, or neither: any value."""

    body: Term | None = None
    mean: Term | None = None
    cov: Term | None = None
    normal: bool = False

    @property
    def has_law(self) -> bool:
        return self.mean is not None or self.cov is not None

    @property
    def terms(self) -> list[Term]:
        return [term for term in (self.body, self.mean, self.cov) if term is not None]


@dataclass
class Entry:
    """One symbol. Its last meaning is the one in force."""

    meanings: list[Meaning] = field(default_factory=lambda: [Meaning()])
    shape: Shape | None = None
    firm: bool = False  # the shape was stated, not merely inferred from use
    kind: str = ""
    size: Size | None = None
    properties: tuple[str, ...] = ()
    introduced: bool = False
    special: bool = False  # more was said of it than could be read
    random: bool | None = None
    response: bool = False  # the left side of a model equation
    in_model: bool = False
    pinned: bool = False  # declared by the author in the claim language
    since: int = 0  # when it was last given a meaning
    settled: bool = False  # and given its definition or law there


@dataclass(frozen=True, eq=False)
class Given:
    """A stated fact that is not true of all values: an assumption, or an equation to solve."""

    fact: Fact
    chain: Chain | None = None
    granted: bool = False  # stated as an assumption, or followed from one
    lasting: bool = False  # it holds past the end of its section
    derived: bool = False  # it followed from other facts


class Knowledge:
    def __init__(self, notes: Notes) -> None:
        self.notation = notes.notation
        self.entries: dict[str, Entry] = {}
        self.givens: list[Given] = []
        self.standing: list[Fact] = []  # hypotheses of every link that has their symbols
        self.aliases: dict[Term, Term] = {}  # spellings such as R^2 that the notes define
        self.sizes = Equations()  # numbers the unknown sizes of all the stored shapes
        sides = [side.term for step in notes.steps if isinstance(step, Chain) for side in step.sides]
        written = list(subterms(filter(None, sides)))
        self.oblong = _oblong(written, notes.notation)
        self.bread = _bread(written)
        self.differences: set[Size] = set()  # the stored sizes such as p - q, which must stay positive
        self.clock = count(1)
        self.independent = False  # whether the text has spoken of independence
        self.steady: set[str] = set()  # the symbols that this section has moved out of a moment
        self.doubted: set[str] = set()  # the symbols of the links that could not be decided

    def __getitem__(self, name: str) -> Entry:
        if name not in self.entries:
            self.entries[name] = Entry([self._customary(name)])
        return self.entries[name]

    def _customary(self, name: str) -> Meaning:
        """A bar over x is the mean of the x_i."""
        symbol = self.notation.symbol(name)
        if symbol.accents == ("bar",) and symbol.subscript in ("", "n") and not symbol.arguments:
            for letter in "itk":
                if member := self.notation.names.get(replace(symbol, accents=(), subscript=letter)):
                    total = Term("sum", (trees.name(member),), Range(letter, None))
                    return Meaning(trees.apply("div", total, trees.name("n")))
        return Meaning()

    def meaning(self, name: str) -> Meaning:
        return self[name].meanings[-1]

    def closure(
        self, terms: Iterable[Term], instead: Mapping[str, Meaning] | None = None
    ) -> dict[str, Meaning]:
        """The meaning of each name that the terms rest on, each after those that it needs."""
        found: dict[str, Meaning] = {}
        open_names: dict[str, bool] = {}  # whether a circle closes at the name

        def visit(name: str) -> None:
            if name in open_names:
                open_names[name] = True
            elif name not in found:
                meaning = (instead or {}).get(name) or self.meaning(name)
                open_names[name] = len(open_names) > 30
                for other in () if open_names[name] else trees.names_in(*meaning.terms):
                    visit(other)
                if open_names.pop(name):
                    meaning = Meaning()
                found[name] = meaning

        for name in trees.names_in(*terms):
            visit(name)
        free = {name: meaning for name, meaning in found.items() if not meaning.terms}
        return free | found

    def give(self, name: str, meaning: Meaning) -> None:
        entry = self[name]
        if meaning.body and entry.meanings[-1].body != meaning.body:
            self.standing = [
                f for f in self.standing if f.reason != "blocks" or name not in trees.names_in(*f.terms)
            ]
            if meaning.body.op == "block":
                # What was said of a matrix still holds once it is written in blocks.
                kept = (said for said in entry.properties if said in OF_SQUARES)
                self._keep_in_blocks(meaning.body, list(kept))
        if not entry.settled:
            entry.since = next(self.clock)
            entry.meanings = [*(old for old in entry.meanings[-3:] if old != meaning), meaning]

    def _keep_in_blocks(self, block: Term, properties: list[str]) -> None:
        corners = block.args[:: block.value[1] + 1]
        if {*block.args} == {*corners, trees.ZERO} and all(corner.op == "name" for corner in corners):
            for corner in corners:
                self[corner.value].properties = tuple(
                    dict.fromkeys((*self[corner.value].properties, *properties))
                )
        else:
            self.standing += [
                Property(block, said, reason="blocks")
                for said in properties
                if said != "positive semidefinite"
            ]

    def state(self, given: Given) -> None:
        self.givens = [*(old for old in self.givens[-_FACTS_KEPT:] if old.fact != given.fact), given]

    def keep_shapes(self, shapes: Mapping[str, Shape], solved: Mapping[str, Size]) -> None:
        """Stores what an accepted formula shows of its symbols' shapes."""
        if solved:
            for entry in self.entries.values():
                if entry.shape and any(name in solved for size in entry.shape for name in unknowns(size)):
                    entry.shape = Shape(*(size.substitute(solved) for size in entry.shape))
        for name, shape in shapes.items():
            entry = self[name]
            if not (entry.firm and entry.shape):
                entry.shape = shape
        if solved or not all(size.surely_positive for shape in shapes.values() for size in shape):
            stored = (size for entry in self.entries.values() for size in entry.shape or ())
            self.differences = {size for size in stored if not size.surely_positive and unknowns(size)}

    def new_section(self) -> None:
        self.givens = [given for given in self.givens if given.lasting]
        self.steady.clear()
        self.standing = [fact for fact in self.standing if fact.reason]
        needed = {
            other
            for name, entry in self.entries.items()
            if name not in _PASSING
            for other in trees.names_in(*entry.meanings[-1].terms)
        }
        for name in _PASSING.intersection(self.entries).difference(needed):
            self._forget(name)

    def _forget(self, name: str) -> None:
        if not (old := self[name]).pinned:
            meanings = [*(meaning for meaning in old.meanings if meaning.terms), Meaning()]
            self.entries[name] = Entry(meanings, introduced=old.introduced)

    def declare(self, said: Declaration) -> None:
        for size in (*(said.shape or ()), *([said.size] if said.size else ())):
            self.notation.sizes |= size.names
        if said.term.op != "name":
            for name in said.properties:
                self._state_property(said.term, name)
            return
        name = said.term.value
        if said.anew and not self[name].in_model and not self[name].response:
            self._forget(name)
        entry = self[name]
        entry.introduced = True
        if entry.pinned:
            return
        entry.special |= said.special and not entry.in_model
        entry.random = entry.random if said.random is None else said.random
        if said.shape or (said.kind == "scalar" and not self.notation.symbol(name).bold):
            entry.shape, entry.firm = said.shape or SCALAR, bool(said.shape)
        elif said.kind == "column":
            entry.shape, entry.firm = entry.shape if entry.kind == "column" else None, True
        elif said.size and not (entry.shape and said.size in entry.shape):
            entry.shape, entry.firm = None, False
        if said.kind and not (entry.kind in ("column", "row") and said.kind in ("vector", "listed")):
            entry.kind = said.kind
        entry.size = said.size or entry.size
        if entry.meanings[-1].body is None:
            entry.properties = tuple(dict.fromkeys((*entry.properties, *said.properties)))
        else:
            for property_name in said.properties:
                self._state_property(said.term, property_name)

    def _state_property(self, term: Term, name: str) -> None:
        """That an inverse exists is a hypothesis. Anything else may be about to be proved."""
        if name in ("invertible", "positive definite"):
            self.standing = [*self.standing[-_FACTS_KEPT:], Property(term, name)]
        elif name not in ("full rank", "positive semidefinite"):
            self.state(Given(Property(term, name), granted=True))

    def unpin(self) -> None:
        """Ends a section of the author's statements."""
        self.entries = {name: entry for name, entry in self.entries.items() if not entry.pinned}
        self.standing = [fact for fact in self.standing if fact.reason != "author"]

    def pin(self, statement: Variable | Definition | Fact) -> None:
        """Takes a statement of the author's, which overrides whatever the text says."""
        match statement:
            case Variable(name, shape, properties, mean, cov, normal):
                meaning = Meaning(None, mean, cov, normal)
                self.entries[name] = Entry(
                    [meaning],
                    shape,
                    True,
                    properties=properties,
                    introduced=True,
                    pinned=True,
                    settled=meaning.has_law,
                )
                self.notation.sizes |= shape.rows.names | shape.cols.names
            case Definition(name, raw):
                self.entries[name] = Entry([Meaning(raw)], introduced=True, pinned=True, settled=True)
            case _:
                self.standing.append(replace(statement, reason="author"))
                for name in trees.names_in(*statement.terms):
                    self[name].introduced = True


def _oblong(written: list[Term], notation: Notation) -> frozenset[str]:
    """The matrices that are not square: nobody would write `(X'X)^-1` of a square X."""
    found, square = set[str](), set[str]()
    for term in written:
        if term.op in ("inverse", "det", "tr", "power") and term.args[0].op == "name":
            square.add(term.args[0].value)
        if term.op == "inverse":
            for part in term.args[0].args if term.args[0].op == "add" else term.args:
                first, *rest = trees.factors(part)
                if rest and trees.transposed(first) == rest[-1]:
                    inner = first.args[0] if first.op == "transpose" else first
                    usual = inner.op == "name" and notation.symbol(inner.value).letter in tuple("XZH")
                    if usual or (inner.op == "name" and len(rest) == 1):
                        found.add(inner.value)
    return frozenset(name for name in found - square if notation.symbol(name).capital)


def _bread(written: list[Term]) -> frozenset[str]:
    """The matrices on the outside of a sandwich, as F is in `F P F'`. Nobody takes those to be symmetric."""
    found: set[str] = set()
    for term in written:
        if (
            term.op == "mul"
            and len(parts := trees.factors(term)) > 2
            and trees.transposed(parts[-1]) == parts[-3]
        ):
            found.update(part.value for part in (parts[-1], parts[-3]) if part.op == "name")
    return frozenset(found)
