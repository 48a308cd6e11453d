"""What a formula teaches when it is no identity: a definition, a law, a model, or a fact."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from theory.language import Fact, Property, Relation, Term, builders, subterms
from theory.language.inference import unknowns
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.extents import Extent
from theory.notes.grounds import equations_of
from theory.notes.instances import is_of_one_point
from theory.notes.interpreting import Reading, shape_link
from theory.notes.knowledge import Given, Knowledge, Meaning, Remark
from theory.notes.macros import Unreadable
from theory.notes.prose import Mood
from theory.notes.randomness import check_conditions, is_fixed, is_parameter, is_said_random
from theory.notes.shaping import Conflict
from theory.notes.stances import Stance
from theory.notes.statements import Chain, StatedIndependence
from theory.notes.vocabulary import ORDERS

# Under any other operator, as in `tr(C) = tr(S)`, equal sides need not have equal parts.
_ABBREVIATING = frozenset(["add", "neg", "block", "transpose", "inverse", "exp", "log"])
_OF_ONE_CASE = re.compile(r"(?i)^\W*case \w+:|\bcontradiction\b|\bon the event\b")
_NOISE = frozenset(["epsilon", "e", "u", "v", "w", "eta", "nu", "xi", "U"])
_COEFFICIENTS = frozenset(["beta", "theta", "alpha", "gamma", "mu"])
_SIGNS = {">": ("positive", "positive definite"), ">=": ("nonnegative", "positive semidefinite")}
_DECOMPOSITIONS = (
    (re.compile(r"(?i)eigen|spectral|\bEVD\b|diagonali[sz]"), True, ("orthogonal", "diagonal", "orthogonal")),
    (re.compile(r"(?i)singular value|\bSVD\b"), False, ("orthonormal columns", "diagonal", "orthogonal")),
)
_NO_DECOMPOSITION = re.compile(
    r"(?i)\b(?:not|no|unlike|like|generali[sz]ed)(?: \w+){0,2} (?:eigen|spectral|sing|SVD)"
)
_OF_LOW_RANK = re.compile(r"(?i)compact|truncated|\brank @|low rank")


def is_partition(term: Term) -> bool:
    """Whether it only gives names to the blocks of a matrix."""
    return term.op == "block" and all(cell.op == "name" or cell == builders.ZERO_TERM for cell in term.args)


def is_gram(term: Term) -> bool:
    """Whether it is a product like `X'X`."""
    parts = builders.factors(term)
    return len(parts) == 2 and builders.primed(parts[0]) == parts[1]


class Learner:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.notation = knowledge, knowledge.notation
        self.seen: set[str] = set()  # the symbols of earlier chains
        self.defined: list[str] = []  # since the last look

    def is_free(self, term: Term) -> bool:
        if term.op != "name":
            return False
        return self.knowledge.meaning(term.value).body is None and not self.knowledge[term.value].settled

    def accept(self, relation: Relation) -> None:
        """Keeps the shapes that a formula shows."""
        for memory in ("all", "firm"):
            with suppress(Conflict, Unreadable):
                shape_link(self.knowledge, [relation], Reading(memory=memory))[0].keep()
                return

    def introduce(self, terms: Iterable[Term]) -> None:
        for name in trees.names_in(*terms):
            self.knowledge[name].introduced = True

    def noise_of(self, body: Term) -> Term | None:
        """The error term of a model equation."""
        if body.op != "add":
            return None
        for term in reversed(body.args):
            symbol = self.notation.symbol(term.value) if term.op == "name" else None
            if (
                symbol
                and symbol.letter in _NOISE
                and not symbol.accents
                and not self.knowledge.meaning(term.value).body
            ):
                return term
        return None

    def is_special_case(self, name: str, body: Term, chain: Chain) -> bool:
        """Whether `name = body` says something of a known symbol, rather than what a new one means."""
        entry = self.knowledge[name]
        if name in self.notation.sizes and not any(
            self.notation.symbol(n).capital and n not in self.notation.sizes for n in trees.names_in(body)
        ):
            return True
        if self.noise_of(body):
            return False
        if name in self.notation.calls and is_of_one_point(chain.math.span):
            return True
        if not trees.names_in(body) and body.op != "block":
            return True
        if self.is_free(body) and not any(
            self.notation.symbol(n).accents or self.notation.symbol(n).arguments for n in (name, body.value)
        ):
            return not entry.meanings[-1].body and Mood.DEFINING not in chain.mood  # as in "given B = b"
        known = entry.in_model or (entry.pinned and name in self.seen)
        supposed = Mood.SUPPOSING in chain.mood and name in self.seen and not chain.math.display
        cased = chain.stance in (Stance.SUPPOSED, Stance.ASSUMED, Stance.CONCLUDED) and entry.arbitrary
        return known or supposed or (cased and not entry.special and not self.is_fresh(body))

    def is_fresh(self, body: Term) -> bool:
        """Whether a formula brings in a symbol that the text has not introduced, as a factorisation does."""
        return any(not self.knowledge[name].introduced for name in trees.names_in(body))

    def define(
        self, name: str, body: Term, chain: Chain, granted: bool = True, contested: bool = False
    ) -> None:
        """A definition that is not `granted` was only inferred, and is a guess wherever it is used."""
        knowledge = self.knowledge
        # A circle is cut at the older definition, which stays as a fact.
        for other, meaning in knowledge.closure([body]).items():
            if meaning.body and name in trees.names_in(meaning.body):
                knowledge.give(other, Meaning())
                knowledge.state(Given(Relation("=", builders.named(other), meaning.body), chain, True))
        before = knowledge.meaning(name)
        granted &= not (chain.extent and _OF_ONE_CASE.search(chain.extent.words))
        granted &= not any(self.notation.symbol(other).is_order_term for other in trees.names_in(body))
        guesses = () if granted else (Relation("=", builders.named(name), body),)
        knowledge.give(name, Meaning(body, guesses=guesses, contested=contested))
        if (word := knowledge[name].worded) and not chain.presented:  # so this is a result
            knowledge[name].remark = Remark(word, frozenset(), knowledge.meaning(name), frozenset())
        cased = chain.stance in (Stance.SUPPOSED, Stance.ASSUMED) and name in self.seen
        if cased or (before.body and chain.extent and chain.extent.stance is Stance.SUPPOSED):
            self.end_with_case(name, Meaning(body), before)
        if chain.stance is not Stance.CONCLUDED:
            self.defined.append(name)
        entry, noise = knowledge[name], self.noise_of(body)
        entry.response = noise is not None and not self.notation.symbol(name).accents
        if noise and entry.response:
            self.model(name, body, noise)
        self.decomposition(body, chain)
        self.accept(Relation("=", builders.named(name), body))
        self.introduce([body])

    def model(self, response: str, body: Term, noise: Term) -> None:
        """Coefficients and regressors are fixed, but for earlier errors, earlier responses and states."""
        knowledge, varying = self.knowledge, {self.notation.symbol(x).letter for x in (response, noise.value)}
        knowledge[noise.value].random = True
        for part in body.args:
            symbols = {other: self.notation.symbol(other) for other in trees.names_in(part)}
            linear = any(s.letter in _COEFFICIENTS and not s.accents for s in symbols.values())
            for other, symbol in symbols.items():
                is_state = symbol.letter in _COEFFICIENTS and not is_parameter(symbol)
                if part is not noise and (symbol.letter in varying or is_state) and not symbol.accents:
                    knowledge[other].random = knowledge[other].random is not False
                elif not symbol.accents and (linear or part is noise):
                    knowledge[other].in_model, knowledge[other].special = True, False
                    knowledge[other].random = knowledge[other].random or part is noise

    def unread(self, name: str) -> None:
        """The symbol is defined by something that could not be read."""
        entry = self.knowledge[name]
        if not entry.in_model and not entry.response and entry.kind not in ("column", "listed"):
            entry.special = entry.introduced = True
            if entry.meanings[-1].body:
                self.knowledge.give(name, Meaning())

    def operator(self, left: Term, right: str) -> None:
        """`|x| = max_i |x_i|`, which is not true as it is read, defines the mark anew."""
        term = left.args[0] if left.op == "power" else left
        symbols = [self.notation.symbol(arg.value) for arg in term.args if arg.op == "name"]
        mark = {"norm": "a norm", "hadamard": "a circle"}.get(term.op)
        if not mark or len(symbols) != len(term.args) or any(s.letter not in right for s in symbols):
            return
        squares = rf"(?:sqrt|sum|dots|frac|{symbols[0].letter}|[ijkmnp]|[\W\d_])*+"
        if not ("^{2}" in right and re.fullmatch(squares, right)):
            self.knowledge.marks.add(mark)

    def depends(self, name: str, text: str) -> None:
        """A formula that could not be read may hold something random, unless it only lists entries."""
        random = (other for other, entry in self.knowledge.entries.items() if entry.random or entry.response)
        if "dots" not in text or any(f"{self.notation.symbol(other).letter}_" in text for other in random):
            self.knowledge[name].dependent = True

    def state(self, relation: Relation, chain: Chain, granted: bool = False, derived: bool = False) -> Given:
        granted |= chain.presented
        lasting = relation.op == "=" and self.decomposition(relation.right, chain)
        if lasting and is_gram(relation.left):
            middle = builders.factors(relation.right)[1].value
            inverted = self.knowledge.oblong.intersection(trees.names_in(relation.left))
            self.knowledge.attribute(middle, "positive definite" if inverted else "positive semidefinite")
        cells = [self.notation.symbol(name) for name in trees.names_in(relation.right)]
        lasting |= (
            relation.right.op == "block" and bool(cells) and all(cell.capital or cell.bold for cell in cells)
        )
        for product, whole in (relation.terms, relation.terms[::-1]):
            if is_gram(product) and whole.op in ("name", "inverse"):
                lasting |= granted and whole.op == "name"
                for root in set(trees.names_in(product)) - self.knowledge.oblong:
                    if self.notation.symbol(root).letter in tuple("CGLPRT"):  # a Cholesky factor, or the like
                        self.knowledge[root].kind, self.knowledge[root].shape = "square", None
        given = self.knowledge.state(Given(relation, chain, granted or lasting, lasting, derived))
        if relation.op == "=" and trees.names_in(relation.right) and relation.left.op != "name":
            self.accept(relation)
        return given

    def bound(self, sign: str, left: Term, right: Term) -> None:
        """After `a < 0`, `-1 < a` or `a != 0`, a symbol may be negative."""
        low, high = (right, left) if sign in (">", ">=") else (left, right)
        if sign == "!=" or sign in ORDERS:
            if low.op == "name" and high == builders.ZERO_TERM:
                self.knowledge[low.value].is_negative = True
            elif high.op == "name" and low.op == "neg":
                self.knowledge[high.value].is_negative = True

    def sign(self, relation: Relation) -> bool:
        """`lambda > 0`, and `A > 0` for a matrix."""
        left, right = relation.terms
        if relation.op not in _SIGNS or not self.is_free(left) or right != builders.ZERO_TERM:
            return False
        symbol, (of_number, of_matrix) = self.notation.symbol(left.value), _SIGNS[relation.op]
        if symbol.capital or not symbol.bold:
            self.knowledge.attribute(left.value, of_matrix if symbol.capital else of_number)
        self.introduce([left])
        return True

    def rank(self, relation: Relation) -> bool:
        """`rank(X) = p`, where X has p columns."""
        left, right = relation.terms
        if relation.op != "=" or left.op != "rank" or not self.is_free(left.args[0]):
            return False
        entry = self.knowledge[left.args[0].value]
        if not entry.shape or unknowns(entry.shape.cols) or builders.size_term(entry.shape.cols) != right:
            return False
        self.knowledge.attribute(left.args[0].value, "full column rank")
        return True

    def decomposition(self, term: Term, chain: Chain) -> bool:
        """The factors of `P L P'` and `U D V'`, where the text names the decomposition."""
        parts = builders.factors(term)
        if (
            len(parts) == 2
            and self.is_free(parts[0])
            and re.search(r"\bQR\b", chain.topic)
            and self.notation.symbol(parts[0].value).letter == "Q"
        ):
            if not self.knowledge[parts[0].value].properties:
                self.factor(parts[0].value, "orthonormal columns" if parts[1].op == "name" else "orthogonal")
            return True
        if len(parts) != 3 or parts[2].op != "transpose":
            return False
        parts[2] = parts[2].args[0]
        if _NO_DECOMPOSITION.search(chain.topic):
            return False
        for words, mirrored, properties in _DECOMPOSITIONS:
            if (
                all(map(self.is_free, parts))
                and mirrored == (parts[0] == parts[2])
                and words.search(chain.topic)
            ):
                for part, said in zip(parts, properties, strict=True):
                    thin = said == "orthogonal" and _OF_LOW_RANK.search(chain.topic)
                    self.factor(part.value, "orthonormal columns" if thin else said)
                return True
        return False

    def factor(self, name: str, said: str) -> None:
        """The property that a factor of a named decomposition has, unless the text says otherwise."""
        entry = self.knowledge[name]
        entry.introduced = True
        if entry.shaped_in < self.knowledge.section and not entry.pinned:  # that was another matrix
            entry.shape, entry.firm = None, False
        if said not in entry.denied:
            self.knowledge.attribute(name, said)

    def doubt(self, relation: Relation) -> None:
        """The text denies or questions a relation, so it is neither kept nor guessed."""
        knowledge, (left, right) = self.knowledge, relation.terms
        forms = (Relation("=", left, right), Relation("=", right, left))
        knowledge.denied.update(forms)
        knowledge.givens = [given for given in knowledge.givens if given.fact not in forms]
        if left == builders.primed(right):
            knowledge.denied.update(Property(side, "symmetric") for side in relation.terms)
        if left.op == "rank" and left.args[0].op == "name":
            knowledge[left.args[0].value].mentioned |= {"full column rank"}

    def covariance(self, relation: Relation, chain: Chain) -> bool:
        """Notes what `Cov(u, v) = C` says of a pair. True if it grants that they are uncorrelated."""
        moment = relation.left
        if moment.op not in ("E", "Cov"):
            return False
        sides = builders.factors(moment.args[0]) if moment.op == "E" else moment.args
        bare = [side.args[0] if side.op == "transpose" else side for side in sides]
        pair = frozenset(side.value for side in bare if side.op == "name")
        if len(bare) != 2 or len(pair) != 2 or trees.has_op(relation.right, *MOMENTS):
            return False
        if moment.op == "E" and not all(is_said_random(self.knowledge, name) for name in pair):
            return False
        zero = relation.op == "=" and (relation.right == builders.ZERO_TERM or relation.right.op == "zeros")
        if not zero or chain.stance is Stance.UNCLEAR:
            self.knowledge.correlated.add(pair)
            self.knowledge.unrelated.pop(pair, None)
            return False
        if not all(is_fixed(self.knowledge, name) for name in moment.value or ()):
            return False
        means = [self.knowledge.meaning(name).mean for name in pair]
        if not chain.presented or not chain.extent or (moment.op == "E" and builders.ZERO_TERM not in means):
            return False
        self.knowledge.separate(
            StatedIndependence(pair, "uncorrelated", chain.math.span, chain.clause, chain.extent)
        )
        return True

    def law_part(self, relation: Relation) -> tuple[str, str] | None:
        """The symbol whose `mean` or `cov` a relation gives."""
        moment = relation.left
        if relation.op != "=" or moment.op not in ("E", "Var", "Cov") or len(set(moment.args)) > 1:
            return None
        inner, part = moment.args[0], "mean" if moment.op == "E" else "cov"
        is_square = (inner.op, inner.value) == ("power", 2)
        if part == "mean" and (is_square or is_gram(inner)):
            inner, part = self.centred(inner.args[0] if is_square else builders.factors(inner)[0]), "cov"
        if inner.op != "name" or trees.has_op(relation.right, *MOMENTS):
            return None
        return None if inner.value in self.knowledge.closure([relation.right]) else (inner.value, part)

    def centred(self, term: Term) -> Term:
        """The `x` of `x - E[x]`, or an `x` whose mean is zero. Anything else gives no symbol."""
        first, *rest = builders.summands(term)
        if first.op != "name":
            return builders.ZERO_TERM
        mean = self.knowledge.meaning(first.value).mean
        if rest:
            centres = filter(None, (mean, builders.applied("E", first)))
            is_centred = any(rest == [builders.applied("neg", centre)] for centre in centres)
        elif mean:
            is_centred = builders.unsized(mean) == builders.ZERO_TERM
        else:
            is_centred = self.notation.symbol(first.value).letter in _NOISE
        return first if is_centred else builders.ZERO_TERM

    def law(self, relation: Relation, chain: Chain) -> str | None:
        """Learns a mean or a covariance, of a symbol or of the error term of its model."""
        if not (found := self.law_part(relation)) or self.knowledge[found[0]].settled:
            return None
        (name, part), value = found, relation.right
        try:
            check_conditions(self.knowledge, [relation.left])
        except Unreadable:
            return None
        derived = "hat" in self.notation.symbol(name).accents or chain.stance is Stance.CONCLUDED
        granted = chain.presented or not derived
        if body := self.knowledge.meaning(name).body:
            if not (noise := self.noise_of(body)):
                return None
            rest = [arg for arg in body.args if arg is not noise]
            if any(m.has_law or self.knowledge[n].random for n, m in self.knowledge.closure(rest).items()):
                return None
            if part == "mean":
                gap = builders.applied("add", value, builders.applied("neg", builders.total(rest)))
                value = builders.ZERO_TERM if value == builders.total(rest) else gap
            name = noise.value
        old = self.knowledge.meaning(name)
        centred = (
            part == "cov"
            and relation.left.op == "E"
            and old.mean is None
            and relation.left.args[0].args[0].op == "name"
        )
        for candidate in (value, builders.chained([value, Term("identity")])) if part == "cov" else (value,):
            new = replace(old, mean=builders.ZERO_TERM) if centred else old
            new = replace(new, mean=candidate) if part == "mean" else replace(new, cov=candidate)
            own = equations_of(name, Meaning(mean=candidate) if part == "mean" else Meaning(cov=candidate))
            guesses = [fact for fact in old.guesses if fact.terms[0] != own[0].left]
            if centred:
                guesses += equations_of(name, Meaning(mean=builders.ZERO_TERM))
            if not granted:
                guesses += own
            contested = old.contested or (
                getattr(old, part) is not None and not chain.presented and chain.stance is Stance.CONCLUDED
            )
            normal = old.normal or chain.law == "normal"
            new = replace(new, normal=normal, guesses=tuple(guesses), contested=contested)
            with suppress(Conflict, Unreadable):
                same = Relation("=", builders.named(name), builders.named(name))
                shape_link(self.knowledge, [same], Reading({name: new}))[0].keep()
                meanings = self.knowledge[name].meanings
                if old.has_law and getattr(old, part) is None:
                    meanings.pop()
                self.knowledge.give(name, new)
                self.knowledge[name].random = True
                self.knowledge[name].conditions[part] = frozenset(relation.left.value or ())
                self.end_with_case(name, new, old)
                if granted:
                    self.defined.append(name)
                self.introduce([value, builders.named(name)])
                return name
        self.knowledge.give(name, Meaning())
        return None

    def end_with_case(self, name: str, meaning: Meaning, before: Meaning) -> None:
        """A meaning outlasts a heading, but ends with its case, or when the text drops it."""

        def undo(extent: Extent) -> None:
            cased = extent.ending == "scope" and extent.stance in (Stance.SUPPOSED, Stance.ASSUMED)
            if extent.sequel:
                self.knowledge.at_end(undo, extent.sequel)
            elif cased or extent.ending == "dropped":
                self.knowledge.withdraw(name, meaning, before)
                self.knowledge[name].mentioned |= {"centred", "spherical"}
                if not cased:
                    self.knowledge[name].denied |= {"centred", "spherical"}

        self.knowledge.at_end(undo)

    def normal(self, relation: Relation) -> None:
        """A vector whose moments were known is now said to be normal."""
        if (found := self.law_part(relation)) and self.knowledge.meaning(found[0]).has_law:
            meanings = self.knowledge[found[0]].meanings
            meanings[-1] = replace(meanings[-1], normal=True)

    def alias(self, relation: Relation, defining: bool) -> Term | None:
        """A name for a spelling such as `R^2`, `P^+` or `x'`, where a relation that fails defines it."""
        left, right = relation.terms
        if (
            left.op not in ("power", "pinv", "transpose")
            or left.args[0].op != "name"
            or not trees.names_in(right)
        ):
            return None
        base = self.notation.symbol(left.args[0].value)
        fresh = self.is_free(left.args[0]) and left.args[0].value not in self.knowledge.closure([right])
        if left.op == "power":
            noise = base.letter == "sigma" and not base.accents
            named = fresh and left.value == 2 and not (base.bold or noise or trees.has_op(right, "identity"))
        else:
            named = left.op == "pinv" or (
                defining and right.op == "add" and left.args[0] in subterms([right])
            )
        if not named:
            return None
        label = {"pinv": "+", "transpose": "'"}.get(left.op, "2")
        spelling = base.spelling + ("'" if left.op == "transpose" else f"^{label}")
        symbol = replace(base, label=base.label + label, spelling=spelling)
        self.knowledge.aliases[left] = builders.named(self.notation.name(symbol))
        return self.knowledge.aliases[left]

    def alternative(
        self, name: str, body: Term, in_force: bool, guesses: Iterable[Fact] | None = None
    ) -> None:
        """Keeps both versions of a definition, since either may be the one that later lines use."""
        if name not in self.knowledge.closure([body]) and trees.names_in(body):
            current = self.knowledge.meaning(name)
            needs = (Relation("=", builders.named(name), body),) if guesses is None else tuple(guesses)
            self.knowledge.give(name, Meaning(body, guesses=needs, contested=not in_force, second=True))
            if not in_force and current.body:
                self.knowledge.give(name, current)

    def derive(self, name: str, body: Term, givens: Iterable[Given], guesses: Iterable[Fact]) -> None:
        """A further formula for a symbol, which holds as long as the facts that it follows from."""
        knowledge, before = self.knowledge, self.knowledge.meaning(name)
        self.alternative(name, body, in_force=True, guesses=guesses)
        for extent in (given.extent for given in givens if not given.lasting):
            knowledge.at_end(lambda _: knowledge.withdraw(name, Meaning(body), before), extent)

    def may_be_model(self, relation: Relation) -> bool:
        """Whether it has the form of a model equation or of a law, which an author is free to change."""
        if relation.left.op == "name":
            return self.noise_of(relation.right) is not None
        part = self.law_part(relation)
        if part is None or self.knowledge[part[0]].settled:
            return False
        return self.is_free(builders.named(part[0])) or self.knowledge[part[0]].response

    def special_case(self, relation: Relation, chain: Chain) -> None:
        if relation.left.value not in self.notation.sizes:
            self.state(relation, chain)
            entry = self.knowledge[relation.left.value]
            entry.special |= not entry.in_model

    def substitutions(self, relation: Relation, chain: Chain, outright: bool) -> list[str]:
        """Where two sides differ only in one's new symbols, those stand for what the other has there."""
        table: dict[str, Term] = {}
        if any(trees.has_op(term, "det") for term in relation.terms):
            return []
        is_averaged = any(trees.has_op(term, *MOMENTS) for term in relation.terms)
        entrywise = outright and relation.left.op == relation.right.op == "block"
        for pair in trees.differences(*map(builders.flattened, relation.terms)):
            for new, old in (pair, pair[::-1]):
                fresh = self.is_open(new) and (entrywise or old.op == "block" or self.is_new(new, outright))
                if fresh and is_averaged:  # only a model or an estimator is written out under a mean
                    fresh = bool(self.noise_of(old) or self.notation.symbol(new.value).accents)
                fresh |= new.op == "name" and self.knowledge[new.value].response and bool(self.noise_of(old))
                compound = trees.names_in(old) and not (
                    self.is_free(old) or self.is_free(builders.primed(old))
                )
                if (
                    fresh
                    and compound
                    and new.value not in self.knowledge.closure([old])
                    and table.setdefault(new.value, old) == old
                ):
                    break
            else:
                return []
        for name, body in table.items():
            around = {term.op for term in subterms(relation.terms) if name in trees.names_in(*term.args)}
            is_split = is_partition(body) and around <= {*_ABBREVIATING, "mul"}  # as in `X b = [X_1 X_2] b`
            self.define(name, body, chain, granted=is_split or (outright and around <= _ABBREVIATING))
        return list(table)

    def is_open(self, term: Term) -> bool:
        """Whether it is a symbol that may yet be given a definition."""
        if not self.is_free(term) or term.value in self.notation.sizes:
            return False
        entry = self.knowledge[term.value]
        return not (entry.pinned or entry.in_model or self.notation.symbol(term.value).opaque)

    def is_new(self, term: Term, outright: bool) -> bool:
        """Whether nothing usable is known of a symbol, not even an equation that it should satisfy."""
        equations = (given.fact.terms for given in self.knowledge.givens[-5:])
        if any(term in subterms(terms) and terms[0].op not in ("name", *MOMENTS) for terms in equations):
            return False
        derived = self.notation.symbol(term.value).accents or self.knowledge[term.value].special
        unseen = term.value not in self.seen and not self.knowledge[term.value].arbitrary
        return outright or unseen or bool(derived)

    def residual(self, relation: Relation, chain: Chain) -> str | None:
        """`y = X b + e` with all but e known defines e."""
        parts = builders.summands(relation.right)
        noise = next(filter(self.is_free, reversed(parts)), None)
        if noise is None or self.knowledge[noise.value].in_model or self.knowledge.meaning(noise.value).terms:
            return None
        rest = [part for part in parts if part is not noise]
        fitted = any(
            self.knowledge.meaning(n).body or self.notation.symbol(n).accents for n in trees.names_in(*rest)
        )
        symbol = self.notation.symbol(noise.value)
        if (
            not fitted
            or symbol.letter not in {*_NOISE, "r"}
            or noise.value in self.knowledge.closure([relation.left, *rest])
        ):
            return None
        self.define(
            noise.value,
            builders.applied("add", relation.left, *(builders.applied("neg", arg) for arg in rest)),
            chain,
        )
        return str(noise.value)
