"""Takes what the prose declares, and what it puts in doubt, into what is known."""

import re
from dataclasses import replace
from itertools import combinations
from string import ascii_lowercase

from theory.language import SCALAR, Property, Relation, Shape, Span, builders
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.extents import Extent
from theory.notes.grounds import equations_of
from theory.notes.knowledge import COMPLEX, FACTS_KEPT, Entry, Given, Knowledge, Meaning, Remark
from theory.notes.properties import mentioned
from theory.notes.randomness import is_coefficient, is_said_random
from theory.notes.remarks import BAR
from theory.notes.stances import Stance
from theory.notes.statements import Caveat, Declaration
from theory.notes.symbols import Symbol

_ESTIMANDS = frozenset(["beta", "theta", "mu", "sigma"])  # what is estimated, and is no estimate
_OF_MEANS = ("", "sample", "average", "averages", "arithmetic", "empirical")
_TWO_SHAPES = "`{}` has one shape in one case and another in another; declare it with `let`"


class Declarer:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.notation = knowledge, knowledge.notation
        self.turned: list[
            tuple[Declaration, Shape | None, Span]
        ] = []  # each with what was said first, and where

    def declare(self, said: Declaration) -> None:
        for size in (*(said.shape or ()), *([said.size] if said.size else ())):
            self.notation.sizes |= size.names
        if said.term.op != "name":
            for name in said.properties:
                self._state_property(Property(said.term, name, said.span), said.stance)
            return
        name = said.term.value
        if said.anew and not self.knowledge[name].pinned:
            self._start_afresh(name, said.stance)
        entry = self.knowledge[name]
        entry.introduced = True
        if entry.pinned:
            return
        entry.special |= said.special and not entry.in_model
        if said.stance in (Stance.UNCLEAR, Stance.ANNOUNCED) and (entry.shape or entry.kind):
            return
        if said.random is False and said.stance is not Stance.UNCLEAR:
            self.knowledge.random_design &= (
                self.notation.symbol(name).letter != "X" or said.stance is Stance.SUPPOSED
            )
            self._fix(entry)
        elif said.random:
            entry.random = True
        if self._is_turned(entry, said):
            self.turned.append((said, entry.shape, entry.places["shape"]))
            return
        self._note_shape(name, said)
        if said.shape or (said.kind == "scalar" and not self.notation.symbol(name).bold):
            entry.shape, entry.firm = said.shape or SCALAR, bool(said.shape)
            entry.shaped_in = self.knowledge.section
        elif said.kind == "column":
            entry.shape, entry.firm = entry.shape if entry.kind == "column" else None, True
        elif said.size and not (entry.shape and said.size in entry.shape):
            entry.shape, entry.firm = None, False
        if said.kind and not (entry.kind in ("column", "row") and said.kind in ("vector", "listed")):
            entry.kind = said.kind
        entry.size = said.size or entry.size
        if entry.meanings[-1].body is None and said.stance is not Stance.CONCLUDED:
            if "skew" in said.properties or "skew" in entry.properties:
                # Only zero is both skew and symmetric, so this is another case.
                older = mentioned("skew") if set(said.properties) & set(mentioned("skew")) else ()
                entry.properties = tuple(each for each in entry.properties if each not in older)
            self.knowledge.attribute(name, *said.properties)
        else:
            for property_name in said.properties:
                self._state_property(Property(said.term, property_name, said.span), said.stance)

    def _is_turned(self, entry: Entry, said: Declaration) -> bool:
        """Whether a symbol that is in use is said to have the shape of its transpose."""
        old, is_near = entry.shape, entry.shaped_in == self.knowledge.section and "shape" in entry.places
        if not (entry.firm and is_near and old and not old.is_square and said.shape == (old.cols, old.rows)):
            return False
        meanings = (each.meanings[-1] for each in self.knowledge.entries.values())
        return not entry.cased or any(said.term.value in meaning.names for meaning in meanings)

    def _start_afresh(self, name: str, stance: Stance) -> None:
        """ "Let A be a matrix": nothing that was said of an earlier A holds of this one."""
        old = self.knowledge[name]
        if old.in_model or old.response:
            if stance is not Stance.SUPPOSED:
                old.properties = ()
            return
        self.knowledge.entries[name] = new = Entry(arbitrary=True)

        def undo(_: Extent) -> None:
            if self.knowledge[name] is new:
                old.mentioned |= new.mentioned
                self.knowledge.entries[name] = old

        if stance is Stance.SUPPOSED and old.introduced:
            self.knowledge.at_end(undo)
        self.knowledge.givens = [
            given for given in self.knowledge.givens if name not in trees.names_in(*given.fact.terms)
        ]
        self.knowledge.standing = [
            fact
            for fact in self.knowledge.standing
            if fact.reason == "author" or name not in trees.names_in(*fact.terms)
        ]
        self.knowledge.unrelated = {
            pair: said for pair, said in self.knowledge.unrelated.items() if name not in pair
        }
        self.knowledge.correlated = {pair for pair in self.knowledge.correlated if name not in pair}

    def _fix(self, entry: Entry) -> None:
        was, entry.random = entry.random, False

        def undo(extent: Extent) -> None:
            if extent.sequel:
                self.knowledge.at_end(undo, extent.sequel)
            else:
                entry.random = was

        self.knowledge.at_end(undo)

    def _note_shape(self, name: str, said: Declaration) -> None:
        """A shape that is given for one case ends with it. A symbol that takes a new one is a new symbol."""
        entry = self.knowledge[name]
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

        self.knowledge.at_end(undo)

    def _state_property(self, fact: Property, stance: Stance) -> None:
        """That an inverse exists is a hypothesis. Anything else must be assumed, or is still to be proved."""
        assumed = stance in (Stance.ASSUMED, Stance.SUPPOSED)
        if fact.name in ("invertible", "positive definite") and stance is not Stance.CONCLUDED:
            self.knowledge.standing = [*self.knowledge.standing[-FACTS_KEPT:], fact]

            def undo(_: Extent) -> None:
                self.knowledge.standing = [other for other in self.knowledge.standing if other is not fact]

            self.knowledge.at_end(undo)
        elif fact.name not in ("full rank", "positive semidefinite"):
            self.knowledge.state(Given(fact, granted=assumed))

    def note(self, caveat: Caveat) -> None:
        knowledge = self.knowledge
        if caveat.nature == "correlated":
            pairs = set(map(frozenset, combinations(set(caveat.names), 2))) or {frozenset(caveat.names)}
            knowledge.correlated |= pairs
            for pair in [pair for pair in knowledge.unrelated if any(said <= pair for said in pairs)]:
                del knowledge.unrelated[pair]
            return
        if caveat.nature == "notation":
            knowledge.marked |= dict.fromkeys(caveat.expressions, caveat.word)
            if not caveat.expressions:
                knowledge.marks.add(caveat.word)
            return
        if caveat.nature == "remark":
            self._remark(caveat)
            return
        if caveat.nature == "worded":
            for name in caveat.names:
                knowledge[name].worded = caveat.word
            return
        if caveat.nature == "convention":
            knowledge.conventions |= dict.fromkeys(caveat.operators, caveat.word)
            return
        if caveat.nature == "conditioned":
            if any(knowledge.meaning(name).has_law or self._varies(name) for name in caveat.names):
                knowledge.remarked |= dict.fromkeys(MOMENTS, caveat.word.strip())
            return
        if caveat.denied:
            terms = [*map(builders.named, caveat.names), *caveat.expressions]
            gone = {Property(term, said) for term in terms for said in caveat.mentioned}
            knowledge.standing = [f for f in knowledge.standing if f.reason == "author" or f not in gone]
            knowledge.givens = [given for given in knowledge.givens if given.fact not in gone]
            if not caveat.extent:
                knowledge.denied |= {fact for fact in gone if fact.terms[0].op != "name"}
        if not caveat.names:
            self._note_of_all(caveat.nature)
        for name in caveat.names:
            if caveat.mentioned:
                for member in self._members(name):
                    knowledge[member].mentioned |= set(caveat.mentioned)
            if not knowledge[name].pinned:
                self._doubt(knowledge[name], caveat)
                self._note_nature(name, caveat.nature)
                if caveat.nature == "made of":
                    self._tie(name, trees.names_in(*caveat.expressions))
                knowledge[name].strange = knowledge[name].strange or caveat.word
                if caveat.word not in _OF_MEANS:
                    self._doubt_bar(name)
                if caveat.nature in ("introduced", "changed") and caveat.word:
                    knowledge[name].introduced_as = caveat.word

    def _doubt_bar(self, name: str) -> None:
        """A bar that is described in strange words is the plain mean only as a guess."""
        entry = self.knowledge[name]
        if len(entry.meanings) == 1 and (body := entry.meanings[0].body):
            entry.meanings = [Meaning(body, guesses=(Relation("=", builders.named(name), body),))]

    def _varies(self, name: str) -> bool:
        entry = self.knowledge[name]
        return entry.response or (bool(entry.random) and not entry.in_model)

    def _remark(self, caveat: Caveat) -> None:
        """All that is known of the symbols that it names is in doubt, and so is every passing assumption."""
        knowledge = self.knowledge
        knowledge.remarked |= dict.fromkeys(caveat.operators, caveat.word)
        for name in caveat.names:
            knowledge[name].is_remarked = True
        if BAR in caveat.operators:
            for name in [name for name, symbol in self.notation.symbols.items() if BAR in symbol.accents]:
                self._doubt_bar(name)
        facts: dict[str, list[Given]] = {}  # by each of their names
        for given in (given for given in knowledge.givens if not given.lasting):
            for name in trees.names_in(*given.fact.terms):
                facts.setdefault(name, []).append(given)
        for name, entry in knowledge.entries.items():
            named, old = name in caveat.names, entry.remark
            if entry.kind == "scalar" and self.notation.symbol(name).capital and not entry.random:
                entry.strange = entry.strange or caveat.word  # the text may have gone on to matrices
            if not (named or entry.passing or name in facts):
                continue
            own = {g.fact for g in facts.get(name, ()) if named or (g.extent and g.extent.is_passing)}
            properties = set(entry.properties) if named else entry.passing.intersection(entry.properties)
            settled = entry.in_model or entry.response or self.notation.symbol(name).accents
            meaning = entry.meanings[-1] if named and not settled else None
            is_old = entry.section < knowledge.section and entry.meanings[-1].body
            if named and is_old and "hat" in self.notation.symbol(name).accents:
                knowledge.turn = knowledge.reached  # as in "the lasso estimate", of a symbol that was another
            if not entry.pinned and (own or properties or meaning):
                if old:
                    own, properties = own | old.facts, properties | old.properties
                    meaning = meaning or old.meaning
                entry.remark = Remark(caveat.word, frozenset(properties), meaning, frozenset(own))

    def _note_of_all(self, nature: str) -> None:
        knowledge = self.knowledge
        match nature:
            case "random":
                knowledge.random_design = True
            case "independence":
                knowledge.speaks_of_independence = True
            case "turn":
                knowledge.turn = knowledge.reached
            case "random parameters":
                knowledge.random_parameters = True
                for name, entry in knowledge.entries.items():
                    if entry.random is False and is_coefficient(self.notation.symbol(name)):
                        entry.random = None  # that was said of another model
            case "complex":
                knowledge.barred = knowledge.barred or f"its numbers {COMPLEX}"
            case "unreal":
                knowledge.barred = (
                    "the text speaks of numbers other than real ones, and the claim language is real"
                )
            case "general":
                knowledge.givens = [given for given in knowledge.givens if given.granted]

    def _doubt(self, entry: Entry, caveat: Caveat) -> None:
        entry.mentioned |= set(caveat.mentioned)
        if not caveat.denied:
            return
        properties, denied = entry.properties, entry.denied
        entry.denied |= set(caveat.mentioned)
        entry.denied_in = self.knowledge.section
        entry.properties = tuple(said for said in properties if said not in caveat.mentioned)
        lost = [said for said in properties if said in caveat.mentioned]

        def undo(_: Extent) -> None:
            entry.properties = tuple(dict.fromkeys((*entry.properties, *lost)))
            entry.denied = denied

        # A property that was itself only supposed may have ended meanwhile.
        if not self.knowledge.is_supposing(besides=caveat.extent):
            self.knowledge.at_end(undo)

    def _note_nature(self, name: str, nature: str) -> None:
        entry, symbol = self.knowledge[name], self.notation.symbol(name)
        match nature:
            case "random":
                for other in (name, *self._wholes(symbol)):
                    self.knowledge[other].random = True
            case "estimated" if symbol.accents or len(symbol.letter) == 1:
                entry.random = True
            case "estimated" if symbol.letter not in _ESTIMANDS:
                entry.dependent = True
            case "matrix" if not (symbol.capital or entry.kind or entry.firm):
                entry.kind = "matrix"
            case "row" if not (entry.kind or entry.firm):
                entry.kind = "row"
            case "strange" | "introduced":  # a special value that it was given is no longer safe
                givens = self.knowledge.givens
                givens[:] = [
                    given for given in givens if given.lasting or given.fact.terms[0] != builders.named(name)
                ]
            case "indexed" if not symbol.subscript:
                entry.inputs |= frozenset(ascii_lowercase) - {symbol.letter}
            case "negative":
                entry.is_negative = True
            case "variable":
                entry.number = True
            case "quantity" if not (symbol.capital or symbol.bold):
                entry.number = True
            case "dependent":
                entry.dependent = True
            case "no mean" if symbol.accents == ("bar",) and len(entry.meanings) == 1:
                entry.meanings, entry.special = [Meaning()], True
            case "complex":
                entry.barred = entry.barred or f"`{name}` {COMPLEX}"
            case "unreal":
                entry.barred = f"`{name}` may be no real number, and the claim language is real"
            case "generic":
                entry.barred = f"`{name}` may have another value each time that it is written"
            case "function" if not symbol.arguments:
                entry.function = True
            case "renamed" if entry.section < self.knowledge.section:
                self._lapse(name)
            case "recast" if entry.section < self.knowledge.section and entry.meanings[-1].body:
                self._change(name)
            case "changed" if not (entry.in_model or entry.response) or entry.properties:
                self._change(name)

    def _tie(self, name: str, parts: list[str]) -> None:
        """ "The first entry of y" is random if y is."""
        for part in parts:
            self.knowledge[name].inputs |= {self.notation.symbol(part).letter}
            if part != name and (is_said_random(self.knowledge, part) or self.knowledge[part].response):
                self.knowledge[name].dependent = True
                self.knowledge.correlated.add(frozenset((name, part)))

    def _change(self, name: str) -> None:
        """The text changes a symbol in words, so nothing that was known of it is safe."""
        knowledge, entry = self.knowledge, self.knowledge[name]
        entry.mentioned, entry.properties = entry.mentioned.union(entry.properties), ()
        entry.meanings = [*(replace(old, contested=True) for old in entry.meanings if old.terms), Meaning()]
        entry.special = True
        for other, made in knowledge.entries.items():
            old, is_fitted = made.meanings[-1], "hat" in self.notation.symbol(other).accents
            if is_fitted and name in old.names and not (old.guesses or made.pinned):
                made.meanings[-1] = replace(old, guesses=tuple(equations_of(other, old)))
        knowledge.givens = [
            given for given in knowledge.givens if name not in trees.names_in(*given.fact.terms)
        ]

    def _lapse(self, name: str) -> None:
        """ "Let M be the Jacobian", in a later section: this may be another M."""
        entry = self.knowledge[name]
        if not (entry.in_model or entry.response or name in self.knowledge.oblong):
            entry.mentioned, entry.properties = entry.mentioned.union(entry.properties), ()
            if entry.meanings[-1].body:
                self.knowledge.give(name, Meaning())

    def _members(self, name: str) -> list[str]:
        """The `A_1` and `A_2` for which `A_i` may stand."""
        family = self.notation.symbol(name)
        if family.subscript not in ("i", "j", "k", "t"):
            return []
        numbered = (self.notation.names.get(replace(family, subscript=digit)) for digit in "0123")
        return [member for member in numbered if member]

    def _wholes(self, symbol: Symbol) -> list[str]:
        """The vectors and matrices of which `x_i` or `A_ij` may be a part."""
        if symbol.accents or not re.fullmatch("[ijt](,?[ijt])?", symbol.subscript):
            return []
        letters = {symbol.letter, symbol.letter.upper()}
        wholes = (
            self.notation.names.get(Symbol(letter, font)) for letter in letters for font in ("", "bold")
        )
        return [name for name in wholes if name and not self.knowledge[name].pinned]
