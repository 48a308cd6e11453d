"""What the notes have said so far about each symbol."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, count

from theory.language import SCALAR, Definition, Fact, Property, Shape, Size, Span, Term, Variable, subterms
from theory.language.inference import Equations, unknowns
from theory.language.properties import OF_SQUARES
from theory.notes import trees
from theory.notes.extents import Extent
from theory.notes.formulas import Range
from theory.notes.properties import mentioned
from theory.notes.reading import Notes
from theory.notes.stances import Stance
from theory.notes.statements import Caveat, Chain, Declaration, Independence
from theory.notes.symbols import Notation, Symbol

_PASSING = frozenset("ABCacxv")  # letters that mean something else in each section
_ESTIMANDS = frozenset(["beta", "theta", "mu", "sigma"])  # what is estimated, and is no estimate
_FACTS_KEPT = 30
_TWO_SHAPES = "`{}` has one shape in one case and another in another; declare it with `let`"


@dataclass(frozen=True)
class Meaning:
    """A definition, or as much of a law as was stated, or neither: any value."""

    body: Term | None = None
    mean: Term | None = None
    cov: Term | None = None
    normal: bool = False
    guesses: tuple[Fact, ...] = field(
        default=(), compare=False
    )  # what it rests on, and the text does not grant
    contested: bool = field(default=False, compare=False)  # it goes against another that the text gave
    second: bool = field(default=False, compare=False)  # a further formula, which leaves the first one true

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
    arbitrary: bool = False  # it was introduced as any matrix or vector
    dependent: bool = False  # on something that may be random
    function: bool = False
    barred: str = ""  # why no link that holds it can be read
    cased: bool = False  # its shape was given for one case
    mentioned: frozenset[str] = frozenset()  # the properties that were denied, qualified or only supposed
    denied: frozenset[str] = frozenset()  # those of them that may have been denied
    places: dict[str, Span] = field(default_factory=dict)  # where its shape and each property were stated

    @property
    def unread(self) -> frozenset[str]:
        """The properties that it may have been given in words that were not understood."""
        return self.mentioned - self.denied

    def doubts(self, name: str) -> bool:
        """Whether to guess that it has a property might go against the text."""
        return name in self.mentioned or (name == "symmetric" and "skew" in self.properties)


@dataclass(frozen=True, eq=False)
class Given:
    """A stated fact that is not true of all values: an assumption, or an equation to solve."""

    fact: Fact
    chain: Chain | None = None
    granted: bool = False  # stated as an assumption, or followed from one
    lasting: bool = False  # it holds past the end of its section
    derived: bool = False  # it followed from other facts
    extent: Extent | None = None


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
        self.unrelated: dict[frozenset[str], Independence] = {}  # by the pair
        self.correlated: set[frozenset[str]] = set()  # pairs, or one name for a symbol and every other
        self.denied: set[Fact] = set()  # what the text denied, or supposed for a case that has ended
        self.random_design = False
        self.barred = ""  # why no link can be read for now
        self.here: Span | None = None  # the formula at hand
        self.extent: Extent | None = None  # of what it says
        self.undoing: dict[Extent, list[Callable[[Extent], None]]] = {}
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

    def reach(self, clause: int, here: Span | None = None, extent: Extent | None = None) -> None:
        """Moves on to a clause of the text, and gives up what held only before it."""
        self.here, self.extent = here, extent
        for ended in [each for each in self.undoing if each.last is not None and each.last < clause][::-1]:
            for undo in reversed(self.undoing.pop(ended)):
                undo(ended)

    def at_end(self, undo: Callable[[Extent], None], extent: Extent | None = None) -> None:
        """Calls `undo` once what is being said no longer holds."""
        if extent := extent or self.extent:
            self.undoing.setdefault(extent, []).append(undo)

    def attribute(self, name: str, *properties: str) -> None:
        entry = self[name]
        new = [said for said in properties if said not in entry.properties]
        entry.properties += tuple(dict.fromkeys(new))
        entry.denied = entry.denied.difference(*map(mentioned, new))
        if self.here:
            entry.places |= dict.fromkeys(new, self.here)

        def undo(extent: Extent) -> None:
            design = entry.in_model or name in self.oblong
            if extent.sequel and extent.is_standing and design:
                self.at_end(undo, extent.sequel)
                return
            entry.properties = tuple(said for said in entry.properties if said not in new)
            if extent.ending != "heading":
                entry.mentioned = entry.mentioned.union(*map(mentioned, new))

        if new:
            self.at_end(undo)

    def withdraw(self, name: str, meaning: Meaning, before: Meaning) -> None:
        """Ends a meaning that was given for one case."""
        entry = self[name]
        if entry.meanings[-1] == meaning and not entry.settled:
            entry.meanings = [*(old for old in entry.meanings if old not in (meaning, before)), before]

    def are_correlated(self, one: str, other: str) -> bool:
        """Whether the text may have said so."""
        pair = frozenset((one, other))
        said = {pair, frozenset([one]), frozenset([other]), frozenset[str]()} & self.correlated
        return bool(said) and pair not in self.unrelated

    def separate(self, said: Independence) -> None:
        self.unrelated[said.names] = said

        def undo(extent: Extent) -> None:
            if extent.sequel:
                self.at_end(undo, extent.sequel)
            elif self.unrelated.get(said.names) is said:
                del self.unrelated[said.names]
                self.correlated.add(said.names)

        self.at_end(undo, said.extent)

    def note(self, caveat: Caveat) -> None:
        if caveat.nature == "correlated":
            pairs = set(map(frozenset, combinations(set(caveat.names), 2))) or {frozenset(caveat.names)}
            self.correlated |= pairs
            self.unrelated = {
                pair: said for pair, said in self.unrelated.items() if not any(p <= pair for p in pairs)
            }
        elif not caveat.names:
            self.random_design |= caveat.nature == "random"
            if caveat.nature == "complex":
                self.barred = "the text speaks of complex entries, and the claim language is real"
        if caveat.denied:
            terms = [*map(trees.name, caveat.names), *caveat.expressions]
            gone = {Property(term, said) for term in terms for said in caveat.mentioned}
            self.standing = [fact for fact in self.standing if fact.reason == "author" or fact not in gone]
            self.givens = [given for given in self.givens if given.fact not in gone]
            self.denied |= {fact for fact in gone if fact.terms[0].op != "name"}
        for name in caveat.names:
            entry, symbol = self[name], self.notation.symbol(name)
            if entry.pinned:
                continue
            entry.mentioned |= set(caveat.mentioned)
            if caveat.denied:
                entry.denied |= set(caveat.mentioned)
                entry.properties = tuple(said for said in entry.properties if said not in caveat.mentioned)
            match caveat.nature:
                case "random":
                    for other in (name, *self._wholes(symbol)):
                        self[other].random = True
                case "estimated" if symbol.accents or len(symbol.letter) == 1:
                    entry.random = True
                case "estimated" if not entry.in_model and symbol.letter not in _ESTIMANDS:
                    entry.dependent = True
                case "weighted" if symbol.accents == ("bar",) and len(entry.meanings) == 1:
                    entry.meanings, entry.special = [Meaning()], True
                case "dependent":
                    entry.dependent = True
                    if not entry.in_model:
                        entry.random = entry.random or None
                case "complex":
                    entry.barred = f"`{name}` may be complex, and the claim language is real"
                case "function" if not symbol.arguments:
                    entry.function = True

    def _wholes(self, symbol: Symbol) -> list[str]:
        """The vectors and matrices of which `x_i` or `A_ij` may be a part."""
        if symbol.accents or not re.fullmatch("[ijt](,?[ijt])?", symbol.subscript):
            return []
        letters = {symbol.letter, symbol.letter.upper()}
        wholes = (
            self.notation.names.get(Symbol(letter, font)) for letter in letters for font in ("", "bold")
        )
        return [name for name in wholes if name and not self[name].pinned]

    def give(self, name: str, meaning: Meaning) -> None:
        entry = self[name]
        parts = {"body": meaning.body, "mean": meaning.mean, "cov": meaning.cov}
        placed = {key: replace(term, span=self.here) for key, term in parts.items() if term and not term.span}
        meaning = replace(meaning, **placed)  # type: ignore[arg-type]
        if meaning.normal and self.here:
            entry.places.setdefault("normal", self.here)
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
                self.attribute(corner.value, *properties)
        else:
            self.standing += [
                Property(block, said, self.here, "blocks")
                for said in properties
                if said != "positive semidefinite"
            ]

    def state(self, given: Given) -> Given:
        given = replace(given, extent=self.extent)
        self.givens = [*(old for old in self.givens[-_FACTS_KEPT:] if old.fact != given.fact), given]
        self.denied.discard(given.fact)

        def undo(extent: Extent) -> None:
            if extent.ending != "heading" and not (given.lasting and extent.stance is Stance.STATED):
                self.givens = [old for old in self.givens if old is not given and not old.derived]

        self.at_end(undo)
        return given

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
        self.correlated.discard(frozenset())
        self.standing = [fact for fact in self.standing if fact.reason]
        needed = {
            other
            for name, entry in self.entries.items()
            if name not in _PASSING
            for other in trees.names_in(*entry.meanings[-1].terms)
        }
        for name in _PASSING.intersection(self.entries).difference(needed):
            if not (old := self[name]).pinned:
                meanings = [*(meaning for meaning in old.meanings if meaning.terms), Meaning()]
                random = True if old.random and name.isupper() else None
                self.entries[name] = Entry(
                    meanings,
                    introduced=old.introduced,
                    random=random,
                    barred=old.barred,
                    mentioned=old.mentioned,
                )

    def _start_afresh(self, name: str, stance: Stance) -> None:
        """ "Let A be a matrix": nothing that was said of an earlier A holds of this one."""
        old = self[name]
        if old.in_model or old.response:
            if stance is not Stance.SUPPOSED:
                old.properties = ()
            return
        self.entries[name] = new = Entry(arbitrary=True)

        def undo(_: Extent) -> None:
            if self[name] is new:
                old.mentioned |= new.mentioned
                self.entries[name] = old

        if stance is Stance.SUPPOSED and old.introduced:
            self.at_end(undo)
        self.givens = [given for given in self.givens if name not in trees.names_in(*given.fact.terms)]
        self.standing = [
            fact
            for fact in self.standing
            if fact.reason == "author" or name not in trees.names_in(*fact.terms)
        ]
        self.unrelated = {pair: said for pair, said in self.unrelated.items() if name not in pair}
        self.correlated = {pair for pair in self.correlated if name not in pair}

    def declare(self, said: Declaration) -> None:
        for size in (*(said.shape or ()), *([said.size] if said.size else ())):
            self.notation.sizes |= size.names
        if said.term.op != "name":
            for name in said.properties:
                self._state_property(Property(said.term, name, said.span), said.stance)
            return
        name = said.term.value
        if said.anew and not self[name].pinned:
            self._start_afresh(name, said.stance)
        entry = self[name]
        entry.introduced = True
        if entry.pinned:
            return
        entry.special |= said.special and not entry.in_model
        if said.stance in (Stance.UNCLEAR, Stance.ANNOUNCED) and (entry.shape or entry.kind):
            return
        if said.random is False and said.stance is not Stance.UNCLEAR:
            self.random_design &= self.notation.symbol(name).letter != "X" or said.stance is Stance.SUPPOSED
            self._fix(entry)
        elif said.random:
            entry.random = True
        self._note_shape(name, said)
        if said.shape or (said.kind == "scalar" and not self.notation.symbol(name).bold):
            entry.shape, entry.firm = said.shape or SCALAR, bool(said.shape)
        elif said.kind == "column":
            entry.shape, entry.firm = entry.shape if entry.kind == "column" else None, True
        elif said.size and not (entry.shape and said.size in entry.shape):
            entry.shape, entry.firm = None, False
        if said.kind and not (entry.kind in ("column", "row") and said.kind in ("vector", "listed")):
            entry.kind = said.kind
        entry.size = said.size or entry.size
        if entry.meanings[-1].body is None and said.stance is not Stance.CONCLUDED:
            self.attribute(name, *said.properties)
        else:
            for property_name in said.properties:
                self._state_property(Property(said.term, property_name, said.span), said.stance)

    def _fix(self, entry: Entry) -> None:
        was, entry.random = entry.random, False

        def undo(extent: Extent) -> None:
            if extent.sequel:
                self.at_end(undo, extent.sequel)
            else:
                entry.random = was

        self.at_end(undo)

    def _note_shape(self, name: str, said: Declaration) -> None:
        """A shape that is given for one case ends with it. A symbol that takes a new one is a new symbol."""
        entry = self[name]
        shape = said.shape or (SCALAR if said.kind == "scalar" else None)
        if shape is None:
            return
        before, places, cased = entry.shape, dict(entry.places), entry.cased
        differs = before not in (None, shape) and (entry.firm or entry.kind == "matrix")
        if said.span and (differs or "shape" not in entry.places):
            entry.places["shape"] = said.span
        if entry.barred == _TWO_SHAPES.format(name):
            entry.barred = ""
        if said.stance is not Stance.SUPPOSED:
            entry.cased = False
            if differs:
                entry.properties = ()
            return
        entry.cased = cased or not entry.firm
        firm, kind = entry.firm, entry.kind

        def undo(_: Extent) -> None:
            if differs and cased:
                entry.barred = _TWO_SHAPES.format(name)
            elif differs or (shape == SCALAR and kind not in ("", "scalar")):
                entry.shape, entry.firm, entry.kind, entry.places = before, firm, kind, places

        self.at_end(undo)

    def _state_property(self, fact: Property, stance: Stance) -> None:
        """That an inverse exists is a hypothesis. Anything else must be assumed, or is still to be proved."""
        assumed = stance in (Stance.ASSUMED, Stance.SUPPOSED)
        if fact.name in ("invertible", "positive definite") and stance is not Stance.CONCLUDED:
            self.standing = [*self.standing[-_FACTS_KEPT:], fact]

            def undo(_: Extent) -> None:
                self.standing = [other for other in self.standing if other is not fact]

            self.at_end(undo)
        elif fact.name not in ("full rank", "positive semidefinite"):
            self.state(Given(fact, granted=assumed))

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
                if statement.span:
                    self[name].places = dict.fromkeys(("shape", "normal", *properties), statement.span)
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
