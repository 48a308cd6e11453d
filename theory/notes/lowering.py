"""The sums, entries and derivatives of notes, in the claim language."""

import re
from collections.abc import Iterable
from dataclasses import replace

from theory.language import ONE, Size, Term, subterms
from theory.language.builders import ZERO_TERM, applied, chained, named, number, primed, summands
from theory.language.operators import BINDERS, MOMENTS
from theory.notes.dependence import is_unknown_function, kin_varies, letters_behind
from theory.notes.families import Bound, Families, member_of
from theory.notes.knowledge import Meaning
from theory.notes.macros import Unreadable
from theory.notes.shaping import Shapes
from theory.notes.trees import Range, names_in, variable_of
from theory.notes.vocabulary import INDEX_LETTERS

LOWERED = frozenset({*BINDERS, "entry", "derivative"})
_REGRESSORS = frozenset("xXzt")
_LOSSES = frozenset([*"LlJFGQRSfg", "ell"])
_HELD = frozenset([*"xXyYnNAabc", "lambda", "alpha", "beta", "sigma", "tau"])  # as data or tuning constants


class Lowering:
    """Of one link. `terms` are all that it will be asked for."""

    def __init__(self, shapes: Shapes, terms: Iterable[Term]) -> None:
        self.shapes, self.notation = shapes, shapes.knowledge.notation
        self.families = Families(shapes)
        self.written: dict[Term, Term] = {}  # what each new term was in the notes
        self.letters: dict[str, frozenset[str]] = {}
        terms = list(terms)
        parts = subterms(terms)
        self.is_needed = any(part.op in LOWERED for part in parts)
        self.usual = {p.value.letter: p.value.size for p in parts if p.op in BINDERS and p.value.size}
        if self.is_needed:
            for term in terms:
                self.survey(term, {})

    def size(self, over: Range) -> Size:
        if over.size:
            return over.size
        if not over.over:
            return self.usual.get(over.letter) or Size.of("n" if over.letter == "i" else f"n_{over.letter}")
        self.families.guessed = True
        size = Size.of("n_" + re.sub(r"\W", lambda sign: f"{ord(sign[0]):x}", over.over.replace(" ", "")))
        self.families.odd[size] = over.over
        return size

    def inside(self, term: Term, bound: Bound) -> Bound:
        if not term.value.letters.isdisjoint(bound):
            raise Unreadable("it holds a sum whose range depends on the index of another")
        return {**bound, term.value.letter: self.size(term.value)}

    def varying_body(self, name: str, bound: Bound) -> Term | None:
        """The definition of a symbol, if a sum reaches into it."""
        meanings = self.shapes.meanings
        if not bound or name not in meanings or (body := meanings[name].body) is None:
            return None
        return None if self.free_letters(body).isdisjoint(bound) else body

    def free_letters(self, term: Term) -> frozenset[str]:
        """Those of a term, with its definitions written out."""
        if term.op == "name":
            meaning = self.shapes.meanings.get(term.value)
            if term.value not in self.letters:
                own = self.free_letters(meaning.body) if meaning and meaning.body else frozenset()
                self.letters[term.value] = own | self.notation.letters(term)
            return self.letters[term.value]
        found = self.notation.letters(term).union(*map(self.free_letters, term.args))
        return found - {term.value.letter} if term.op in BINDERS else found

    def survey(self, term: Term, bound: Bound) -> None:
        if term.op == "name":
            if body := self.varying_body(term.value, bound):
                self.survey(body, bound)
            else:
                self.families.meet(term.value, bound)
            return
        inside = self.inside(term, bound) if term.op in BINDERS else bound
        for arg in term.args:
            self.survey(arg, inside)

    def lower(self, term: Term, bound: Bound | None = None) -> Term:
        bound = bound or {}
        if not self.is_needed:
            return term
        if term.op == "name":
            return self.symbol(term, bound)
        if term.op in BINDERS:
            inside = self.inside(term, bound)
            index = self.families.index(term.value.letter, inside[term.value.letter])
            new = Term(term.op, (index, self.lower(term.args[0], inside)), span=term.span)
            self.written[Term(term.op, (index,))] = term
            return new
        if term.op == "entry":
            return replace(self.entry(term, bound), span=term.span)
        if term.op == "derivative":
            new = replace(self.derivative(term, bound), span=term.span)
            self.written[new] = term
            return new
        varying = self.notation.marks(term).intersection(bound)
        # Each y_i may well be given its own x_i, which is then fixed.
        if varying and not (term.op in MOMENTS and varying <= self.free_letters(term.args[0])):
            raise Unreadable("it holds a size, a condition or a `^t` that changes with the index of a sum")
        return replace(term, args=tuple(self.lower(arg, bound) for arg in term.args)) if term.args else term

    def symbol(self, term: Term, bound: Bound) -> Term:
        if body := self.varying_body(term.value, bound):
            new = self.lower(body, bound)
        elif term.value not in self.shapes.meanings or self.shapes.meanings[term.value].body:
            return term
        elif entry := self.families.entry(term.value, bound):
            new = entry
        elif (self.notation.letters(term) | self.shapes.knowledge[term.value].inputs).isdisjoint(bound):
            return term
        else:
            raise Unreadable(f"it is not clear how `{term.value}` varies in its sum")
        self.written.setdefault(new, term)
        return replace(new, span=term.span)

    def entry(self, term: Term, bound: Bound) -> Term:
        shape = self.shapes.of(term.args[0])
        sizes = [size for size in shape if size != ONE]
        if len(sizes) == len(term.value):
            places = [self.families.place(*pair, bound) for pair in zip(term.value, sizes, strict=True)]
            if new := self.families.select(self.lower(term.args[0], bound), places):
                return new
        raise Unreadable("it holds a subscript that is no entry of what it follows")

    def derivative(self, term: Term, bound: Bound) -> Term:
        """A gradient is a column, and a Jacobian has one for each function, unless it is `turned`."""
        written, variable = term.args[1], variable_of(term)
        self.refuse_unknown_function(term.args[0], variable)
        self.refuse_tied(term, variable)
        function, by = self.lower(term.args[0], bound), self.lower(variable, bound)
        shape, own = self.shapes.of(term.args[0]), self.shapes.of(variable)
        is_turned = (written.op == "transpose") != bool(term.value)
        part = by.args[0] if by.op == "transpose" else by
        if part.op == "select" and part.args[0].op == "name" and shape.is_scalar:
            new = replace(part, args=(applied("grad", function, part.args[0]), *part.args[1:]))
            new = new if part is by else primed(new)
        elif by.op != "name":
            raise Unreadable("it holds a derivative in an entry")
        elif own.is_scalar or shape.is_scalar:
            new = applied("diff" if own.is_scalar else "grad", function, by)
        else:
            new = primed(applied("jacobian", function if shape.cols == ONE else primed(function), by))
            is_turned = shape.cols == ONE and (written.op == "transpose" or bool(term.value))
        if written.op == "power":
            return applied("div", new, chained([number(2), by]))
        return primed(new) if is_turned and not own.is_scalar else new

    def refuse_unknown_function(self, function: Term, variable: Term) -> None:
        """Every symbol but the variable is taken as constant, so none may depend on it in another way."""
        knowledge, own = self.shapes.knowledge, self.notation.symbol(variable.value)
        meanings = knowledge.closure([function], self.shapes.meanings)
        free = {name: self.notation.symbol(name) for name, meaning in meanings.items() if not meaning.body}
        if not any((symbol.letter, symbol.accents) == (own.letter, own.accents) for symbol in free.values()):
            raise Unreadable("it holds the derivative of a function that is not given")
        losses = (part.value for part in summands(function) if part.op == "name" and part.value in free)
        if loss := next((x for x in losses if free[x].letter in _LOSSES and x != variable.value), ""):
            raise Unreadable(f"`{loss}` may be a function of `{variable.value}` that is not given")
        for name in free:
            if name != variable.value and (self.may_vary(name, variable) or self.may_overlap(name, variable)):
                raise Unreadable(f"`{name}` may depend on `{variable.value}` in a way that is not given")
        bodies = (meaning.body for meaning in meanings.values() if meaning.body)
        for part in subterms([function, *bodies]):
            measured = part.op in MOMENTS and own.letter in self.notation.measures
            if measured or own.letter in self.notation.marks(part):
                raise Unreadable(f"a range, a size or a law may change with `{variable.value}`")

    def may_vary(self, name: str, variable: Term) -> bool:
        """Whether a symbol without a definition may be a function of the variable."""
        knowledge, symbol = self.shapes.knowledge, self.notation.symbol(name)
        letter = self.notation.symbol(variable.value).letter
        if letter in symbol.varying | knowledge[name].inputs or self.notation.used(name, "differentiated"):
            return True
        if call := self.notation.calls.get(name):
            behind = any(letter in letters_behind(knowledge, part) - call.bound for part in call.parts)
            return behind or (letter not in call.bound and variable.value in knowledge.closure(call.parts))
        if knowledge[name].response:  # it is data to a coefficient, but not to a regressor
            return letter in _REGRESSORS and variable.value in knowledge.closure([named(name)])
        is_fitted = (symbol.letter.lower(), symbol.accents) == ("y", ("hat",))
        if (is_fitted and letter.lower() != "y") or (len(symbol.letter) > 1 and symbol.letter.isupper()):
            return True
        if symbol.letter == "e" and not symbol.subscript and letter in ("beta", "b"):  # the residuals
            return True
        entry = knowledge[name]
        is_plain = entry.in_model or entry.pinned or entry.random is False or entry.firm or entry.properties
        if entry.odd_word and not is_plain and (symbol.accents or symbol.letter not in _HELD):
            return True
        return is_unknown_function(knowledge, name) or kin_varies(knowledge, name, letter)

    def may_overlap(self, name: str, variable: Term) -> bool:
        """Whether a symbol may hold the variable, or be a part of it, and is not written as such."""
        symbol, own, families = (
            self.notation.symbol(name),
            self.notation.symbol(variable.value),
            self.families,
        )
        if symbol.letter.lower() != own.letter.lower() or symbol.arguments:
            return False
        if symbol.accents != own.accents:
            return symbol.accents == ("bar",) and bool(own.subscript) and not symbol.subscript
        is_entry = self.lower(variable).op != "name"
        pattern = member_of(symbol, {}).pattern
        if pattern in families.ranges and own.subscript:
            if own.subscript == "0" and not families.odd:
                return False
            return not is_entry or pattern in families.mixed or pattern != member_of(own, {}).pattern
        if symbol.subscript and own.subscript:
            return not is_entry and {symbol.subscript, own.subscript} <= set(INDEX_LETTERS)
        whole, part = (variable.value, name) if symbol.subscript else (name, variable.value)
        outer, inner = (self.shapes.of(named(each)) for each in (whole, part))
        if symbol.subscript:
            return symbol.subscript != "0" and outer != inner and not outer.is_scalar and self.is_loose(name)
        if symbol.letter != own.letter:
            return len(own.subscript) == 2 and not is_entry and not outer.is_scalar
        return not is_entry and not outer.is_scalar

    def is_loose(self, name: str) -> bool:
        """Whether a symbol with a subscript is not read as a part of its twin."""
        return self.families.of_twin(name, member_of(self.notation.symbol(name), {}), {}) is None

    def refuse_tied(self, derivative: Term, variable: Term) -> None:
        """Another symbol is no constant if the variable is a function of it, or if an equation ties them."""
        knowledge = self.shapes.knowledge
        others = knowledge.closure(derivative.args[:1], self.shapes.meanings).keys() - {variable.value}
        body = knowledge.meaning(variable.value).body
        tied = set(names_in(body)) if body and len(set(names_in(body))) == 1 else set()
        is_total = derivative.span and re.search(r"\bd", derivative.span.text)
        if is_total and self.shapes.of(variable).is_scalar:
            for given in knowledge.givens:
                names = names_in(*given.fact.terms)
                if given.granted and given.fact.kind == "zero" and variable.value in names:
                    tied.update(names)
        # With `delta = m - mu`, either of m and delta may be what is held fixed in `mu + delta`.
        written = names_in(derivative.args[0])
        for name in written:
            symbol, meaning = self.notation.symbol(name), self.shapes.meanings[name]
            is_greek = len(symbol.letter) > 1 and not (symbol.arguments or symbol.accents)
            if (
                variable.value in written
                and is_greek
                and meaning.body
                and applied("neg", variable) in summands(meaning.body)
            ):
                tied.add(name)
        if name := min(tied & others, default=""):
            raise Unreadable(f"`{name}` is tied to `{variable.value}`, so it may be no constant")

    def law(self, whole: str) -> Meaning:
        """That of the vector of all the `x_i`, which are taken to be uncorrelated."""
        member = self.families.members[whole]
        law, (count, width) = self.shapes.meanings[member], self.shapes.sizes.shape(self.shapes.found[whole])
        if not law.has_law:
            return Meaning(is_hidden=law.is_hidden)
        letters = [x for x in member_of(self.notation.symbol(member), {}).slots if x.isalpha()]
        if width != ONE or len(letters) != 1:
            raise Unreadable("it holds a sum of random vectors")
        bound = {letters[0]: count}

        def stacked(term: Term) -> Term:
            if letters[0] not in self.free_letters(term):
                return chained([self.lower(term), Term("ones", value=(count,))])
            self.survey(term, bound)
            index = self.families.index(letters[0], count)
            unit = self.families.select(Term("identity", value=(count,)), [index], "columns")
            assert unit is not None
            return applied("sum", index, chained([self.lower(term, bound), unit]))

        mean = law.mean and (law.mean if law.mean == ZERO_TERM else stacked(law.mean))
        letter = self.notation.symbol(member).letter
        pairs = (pair for pair in self.shapes.knowledge.correlated if len(pair) == 2)
        if any(all(self.notation.symbol(name).letter == letter for name in pair) for pair in pairs):
            return replace(law, mean=mean, cov=None, normal=False)
        if law.cov and letters[0] not in self.free_letters(law.cov):
            cov: Term | None = chained([self.lower(law.cov), Term("identity", value=(count,))])
        else:
            cov = law.cov and applied("diag", stacked(law.cov))
        return replace(law, mean=mean, cov=cov)
