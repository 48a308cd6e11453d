"""What the notes have said so far about each symbol."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count

from theory.language import Definition, Fact, Property, Shape, Size, Span, Term, Variable, builders, subterms
from theory.language.inference import SizeEquations, unknowns
from theory.language.properties import OF_SQUARES
from theory.notes import trees
from theory.notes.extents import Extent
from theory.notes.properties import mentioned
from theory.notes.reading import Notes
from theory.notes.stances import Stance
from theory.notes.statements import Chain, StatedIndependence
from theory.notes.symbols import Notation

_PASSING = frozenset("ABCacxv")  # letters that mean something else in each section
_PASSING_MARKS = frozenset(["a product", "a cross", "a power", "a sum"])  # of which prose often speaks
COMPLEX = "may be complex, and the claim language is real"  # how such a reason for a bar ends
FACTS_KEPT = 30
_MEANINGS_KEPT = 3  # of one symbol, besides a new one
_DEEPEST_MEANING = 30  # definitions inside definitions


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
    is_hidden: bool = False  # any value, in place of a definition that may hold something random

    @property
    def has_law(self) -> bool:
        return self.mean is not None or self.cov is not None

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for term in (self.body, self.mean, self.cov) if term is not None)

    @cached_property
    def names(self) -> list[str]:
        """Those that its terms write."""
        return trees.names_in(*self.terms)


@dataclass(frozen=True)
class Remark:
    """Words about a symbol that were not understood, and what was known of it before them."""

    word: str
    properties: frozenset[str]
    meaning: Meaning | None
    facts: frozenset[Fact]


@dataclass
class Entry:
    """One symbol. Its last meaning is the one in force."""

    meanings: list[Meaning] = field(default_factory=lambda: [Meaning()])
    shape: Shape | None = None
    firm: bool = False  # the shape was stated, not merely inferred from use
    shaped_in: int = 0  # the section in which it was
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
    is_negative: bool = False  # this section has said that it is, or may be
    number: bool = False  # it was called a random variable or a probability, whatever else was said of it
    strange: str = ""  # a word that this section says of it, and that is not known to be harmless
    introduced_as: str = ""  # such a word, of the phrase that introduced it
    inputs: frozenset[str] = frozenset()  # the letters that it is said to be made of, or to be taken at
    # For its "mean" and its "cov", the symbols given which that was stated.
    conditions: dict[str, frozenset[str]] = field(default_factory=dict)
    passing: frozenset[str] = frozenset()  # the properties that were only assumed
    worded: str = ""  # the word that defined it, as in "let G be the inverse of A"
    remark: Remark | None = None  # the latest of this section
    is_remarked: bool = False  # this section has named it in a clause that was not understood
    barred: str = ""  # why no link that holds it can be read
    cased: bool = False  # its shape was given for one case
    mentioned: frozenset[str] = frozenset()  # the properties that were denied, qualified or only supposed
    denied: frozenset[str] = frozenset()  # those of them that may have been denied
    denied_in: int = 0  # the section in which one last was
    hinted: frozenset[str] = frozenset()  # those that earlier sections mentioned
    section: int = 0  # in which it was last declared or given a meaning
    places: dict[str, Span] = field(default_factory=dict)  # where its shape and each property were stated

    @property
    def unread(self) -> frozenset[str]:
        """The properties that it may have been given in words that were not understood."""
        return (self.mentioned | self.hinted).difference(self.denied, *map(mentioned, self.properties))

    @property
    def odd_word(self) -> str:
        """One that may make it other than custom has it: random, or without its usual properties."""
        return self.strange or self.introduced_as

    @property
    def is_spoken_of(self) -> bool:
        """Whether the text may have said more of it than is known."""
        return self.is_remarked or bool(self.odd_word)

    def leave_section(self) -> None:
        """What was said in passing puts nothing in doubt in the next section."""
        self.remark, self.strange, self.is_negative, self.is_remarked = None, "", False, False
        self.hinted, self.mentioned = self.hinted | self.mentioned, self.mentioned & self.denied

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
        self.sizes = SizeEquations()  # numbers the unknown sizes of all the stored shapes
        sides = [side.term for step in notes.steps if isinstance(step, Chain) for side in step.sides]
        written = list(subterms(filter(None, sides)))
        self.oblong = _oblong(written, notes.notation)
        self.sums = [term for term in written if term.op == "sum"]
        self.fillings = _fillings(written)
        self.differences: set[Size] = set()  # the stored sizes such as p - q, which must stay positive
        self.clock = count(1)
        self.unrelated: dict[frozenset[str], StatedIndependence] = {}  # by the pair
        self.correlated: set[frozenset[str]] = set()  # pairs, or one name for a symbol and every other
        self.denied: set[Fact] = set()  # what the text denied, or supposed for a case that has ended
        self.marks: set[str] = set()  # to which the text gives a meaning of its own
        self.marked: dict[Term, str] = {}  # the single terms to which it does, each with its mark
        self.remarked: dict[str, str] = {}  # the operators that this section speaks of, with a strange word
        self.conventions: dict[str, str] = {}  # those of them that are spoken of for all sections
        self.section = 0
        self.random_design = False
        self.random_parameters = False  # this section speaks of priors or of random effects
        self.speaks_of_independence = False  # this section does
        self.reached: Span | None = None  # the furthest formula so far
        self.turn: Span | None = None  # the last one before the latest change of setting
        self.barred = ""  # why no link can be read for now
        self.here: Span | None = None  # the formula at hand
        self.extent: Extent | None = None  # of what it says
        self.endings: list[tuple[int, int, Extent]] = []  # a heap, by last clause and then latest first
        self.undoing: dict[Extent, list[Callable[[Extent], None]]] = {}
        self.steady: set[str] = set()  # the symbols that this section has moved out of a moment
        self.doubted: set[str] = set()  # the symbols of the links that could not be decided
        self.doubted_here: set[str] = set()  # those of this section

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
                    count = "n" if symbol.subscript else self._count(letter, member)
                    total = Term("sum", (builders.named(member),), trees.Range(letter, Size.of(count)))
                    return Meaning(builders.applied("div", total, builders.named(count)))
        return Meaning()

    def _count(self, letter: str, member: str) -> str:
        """That of the members: `n`, unless the notes never write that, and add them up to `N` or to `T`."""
        sums = (term for term in self.sums if term.value.letter == letter and member in trees.names_in(term))
        ends = {term.value.size for term in sums} - {None}
        return next((x for x in "NT" if ends == {Size.of(x)} and not self.notation.used("n", "written")), "n")

    def meaning(self, name: str) -> Meaning:
        return self[name].meanings[-1]

    def closure(
        self, terms: Iterable[Term], instead: Mapping[str, Meaning] | None = None
    ) -> dict[str, Meaning]:
        """The meaning of each name that the terms rest on, each after those that it needs."""
        found: dict[str, Meaning] = {}
        for name in trees.names_in(*terms):
            if name not in found:
                self._gather(name, instead or {}, found, {})
        free = {name: meaning for name, meaning in found.items() if not meaning.terms}
        return free | found

    def _gather(
        self, name: str, instead: Mapping[str, Meaning], found: dict[str, Meaning], path: dict[str, bool]
    ) -> None:
        """`path` has the names that led here, and whether a circle closes at each, which leaves it free."""
        meaning = instead.get(name) or self.meaning(name)
        path[name] = len(path) > _DEEPEST_MEANING
        if not path[name]:
            for other in meaning.names:
                if other in path:
                    path[other] = True
                elif other not in found:
                    self._gather(other, instead, found, path)
        found[name] = Meaning() if path.pop(name) else meaning

    def reach(self, clause: int, here: Span | None = None, extent: Extent | None = None) -> None:
        """Moves on to a clause of the text, and gives up what held only before it."""
        self.here, self.extent = here, extent
        if here and not (self.reached and self.reached.source is here.source and self.reached.end > here.end):
            self.reached = here
        while self.endings and self.endings[0][0] < clause:
            ended = heappop(self.endings)[2]
            for undo in reversed(self.undoing.pop(ended)):
                undo(ended)

    def at_end(self, undo: Callable[[Extent], None], extent: Extent | None = None) -> None:
        """Calls `undo` once what is being said no longer holds."""
        extent = extent or self.extent
        if extent and extent.last is not None:
            if extent not in self.undoing:
                heappush(self.endings, (extent.last, -next(self.clock), extent))
            self.undoing.setdefault(extent, []).append(undo)

    def is_supposing(self, besides: Extent | None) -> bool:
        return any(each.stance is Stance.SUPPOSED and each is not besides for each in self.undoing)

    def attribute(self, name: str, *properties: str) -> None:
        entry = self[name]
        new = [said for said in properties if said not in entry.properties]
        entry.properties += tuple(dict.fromkeys(new))
        entry.section = self.section
        if self.extent and self.extent.is_passing and not (entry.in_model or name in self.oblong):
            entry.passing = entry.passing.union(new)
        if entry.remark:
            entry.remark = replace(entry.remark, properties=entry.remark.properties.difference(properties))
        entry.denied = entry.denied.difference(*map(mentioned, new))
        if self.here:
            entry.places |= dict.fromkeys(properties, self.here)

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

    def separate(self, said: StatedIndependence) -> None:
        self.unrelated[said.names] = said

        def undo(extent: Extent) -> None:
            if extent.sequel:
                self.at_end(undo, extent.sequel)
            elif self.unrelated.get(said.names) is said:
                del self.unrelated[said.names]
                self.correlated.add(said.names)

        self.at_end(undo, said.extent)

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
            entry.since, entry.section = next(self.clock), self.section
            entry.meanings = [*(old for old in entry.meanings[-_MEANINGS_KEPT:] if old != meaning), meaning]

    def _keep_in_blocks(self, block: Term, properties: list[str]) -> None:
        corners = block.args[:: block.value[1] + 1]
        if {*block.args} == {*corners, builders.ZERO_TERM} and all(corner.op == "name" for corner in corners):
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
        self.givens = [*(old for old in self.givens[-FACTS_KEPT:] if old.fact != given.fact), given]
        self.denied.discard(given.fact)
        for entry in map(self.__getitem__, trees.names_in(*given.fact.terms)):
            if entry.remark:
                entry.remark = replace(entry.remark, facts=entry.remark.facts - {given.fact})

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
        self.section += 1
        self.random_parameters = self.speaks_of_independence = False
        self.steady.clear()
        self.marks -= _PASSING_MARKS
        self.doubted_here.clear()
        self.remarked = dict(self.conventions)
        for entry in self.entries.values():
            entry.leave_section()
        self.denied = {fact for fact in self.denied if fact.kind != "invertible"}
        self.correlated.discard(frozenset())
        self.standing = [fact for fact in self.standing if fact.reason]
        needed = {
            other
            for name, entry in self.entries.items()
            if name not in _PASSING
            for other in entry.meanings[-1].names
        }
        for name in _PASSING.intersection(self.entries).difference(needed):
            if not (old := self[name]).pinned:
                meanings = [*(meaning for meaning in old.meanings if meaning.terms), Meaning()]
                made_of = self.closure(old.meanings[-1].terms)
                is_random = old.random or any(self[other].random for other in made_of)
                random = True if is_random and name.isupper() else None
                self.entries[name] = Entry(
                    meanings,
                    introduced=old.introduced,
                    random=random,
                    barred=old.barred,
                    mentioned=old.mentioned,
                    denied=old.denied,
                    hinted=old.hinted,
                )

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
                first, *rest = builders.factors(part)
                if rest and builders.primed(first) == rest[-1]:
                    inner = first.args[0] if first.op == "transpose" else first
                    usual = inner.op == "name" and notation.symbol(inner.value).letter in tuple("XZH")
                    if usual or (inner.op == "name" and len(rest) == 1):
                        found.add(inner.value)
    capitals = (name for name in found - square if notation.symbol(name).capital)
    return frozenset(name for name in capitals if notation.symbol(name).letter != "J")  # a vector of ones


def _fillings(written: list[Term]) -> frozenset[str]:
    """The matrices that are often symmetric: those that are inverted, or stand as P does in `F P F'`."""
    outside, inside = set[str](), set[str]()
    for term in written:
        if term.op == "mul" and len(parts := builders.factors(term)) > 2:
            first, middle, last = parts[-3:]
            if builders.primed(last) == first:
                outside.update(part.value for part in (first, last) if part.op == "name")
                inside.update(trees.names_in(middle))
        elif term.op == "inverse":
            inside.update(part.value for part in builders.summands(term.args[0]) if part.op == "name")
    return frozenset(inside - outside)
