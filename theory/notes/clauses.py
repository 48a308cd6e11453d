"""A sentence, clause by clause: what each declares, what it puts in doubt, and how long that holds."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theory.language import Shape
from theory.language.operators import MOMENTS
from theory.notes.accounts import Account, account_of
from theory.notes.extents import Extents
from theory.notes.familiar import unfamiliar
from theory.notes.marks import redefined
from theory.notes.natures import GROUP, PARTS, denies_independence, independences, natures, numbers
from theory.notes.prose import Description, descriptions, doubts
from theory.notes.remarks import (
    changes_setting,
    frame_of,
    operators_spoken_of,
    outlasts_section,
    renamed_operators,
    strange_word,
    symbols_spoken_of,
)
from theory.notes.stances import (
    Stance,
    is_conditional,
    opens_list,
    presents,
    stance_of_formula,
    stance_of_phrase,
)
from theory.notes.statements import Caveat, Chain, Declaration, Formula, StatedIndependence
from theory.notes.trees import names_in
from theory.notes.worded_laws import add_worded_laws

_TURN = re.compile(
    r";|(?:,|(?<=\d)) (?=(?:but|whereas|while|although|though|yet|otherwise|(?:and )?in general)\b)"
    r"|,? (?=and (?:if|when)\b)|(?<=\d \.) (?=[A-Z]|@)"
)
_RENEWS = re.compile(
    r"\b(?:now|instead|new|another|becomes|replac\w+|use|(?:re)?defin\w+|denot\w+|consider|models?)\b", re.I
)
_PRONOUN = re.compile(
    r"(?i) *(?:it|they|its|their|both|(?:this|these|the) (?:matri\w+|vectors?|entries|rows))\b"
)
_ENTRYWISE = re.compile(
    r"(?i)(?:entry|element|component) ?wise|\b(?:all|its|every|each) (?:\w+ )?(?:entr|elem)"
)
_ROUGHLY = re.compile(r"(?i)approximate|asymptotic|roughly|large samples")
_NUMBER_SYSTEMS = {
    "complex": re.compile(r"\\mathbb\{?C\}?|[ij]\^\{?2\}?=-1|[ij]=\\sqrt\{-1\}"),
    "unreal": re.compile(r"\\mathbb\{?[FZ]\}?_\{?[\dmnpq].*|.*(?<![A-Z])GF\}?\(.*"),
}
_GRANTS = re.compile(r"(?i)\b(?:let|where|with|consider|assum\w+|suppos\w+|given|for)\b")
_REFERS_BACK = re.compile(
    r"(?i) *(?:it|they|its|their|both|each|but"
    r"|(?:the|this|these) (?:\w+ ){1,2}(?:is|are|was|were|ha\w+|\w+s\b))\b"
)
_CHANGES = re.compile(
    r"(?i)\b(?:from (?:here|now|this point) on|henceforth|hereafter|re ?us\w+|redefin\w+|recycl\w+"
    r"|overwrit\w+|sort|reorder|shrink|threshold|round|clip|standardi[sz]e|normali[sz]e|permute"
    r"|instead|replac\w+|discard\w*|truncat\w+|delet\w+|modif\w+|perturb\w*|updat\w+|rescal\w+|switch\w*"
    r"|becomes?|this time|(?:same|its|the) (?:letter|name|symbol)|(?:is|are|be) now"
    r"|now (?:is|denotes?|stands?"
    r"|means|holds|refers))\b|^ *now,? (?:let )?@S\d+ (?:is|be|denotes?|stands?)"
)
_CHANGES_LATEST = re.compile(
    r"(?i)\bsame (?:letter|symbol|name)|\bfrom (?:now|here) on\b"
    r"|\b(?:sort|reorder|double|halve|rescale) (?:the|each|every|all)\b"
    r"|\badd(?:ing)? (?:a|the) (?:\w+ )?penalty"
)
_ACCOUNT = re.compile(r"@S(?P<subject>\d+) (?P<verb>is|be|denotes?) ")
_DEFINED_IN_WORDS = re.compile(
    r"(?:the|its|their) (inverse|transpose|square|product|sum|difference)\b[^@]*@S"
)
_FOR_EACH = re.compile(r"(?i)\W*for (?:each|every) (?:\w+ )?@S\d+,? (?=let\b)")
_LET_IT_DO = re.compile(r" @S\d+ (?:minimi[sz]e|maximi[sz]e|solve|stand for) ")
_NEW_CASE = re.compile(r"(?i)\W*suppose\b(?!.*\b(?:also|further\w*|moreover|addition\w*|too|as well)\b)")
_CONDITIONS_ON = re.compile(
    rf"(?i)\b(condition\w*(?= (?:up)?on)|^ *given|knowing|holding"
    r"|(?<!the )observed(?! (?:for|in|at|on|by)\b))"
    rf"(?: (?!an?\b)[a-z]+){{0,4}} {GROUP}"
)
_LIKEWISE = re.compile(
    rf"(?i)\b(?:(?:so|as) (?:is|are)|likewise|same \w+ (?:of|for)) {GROUP}|{GROUP} (?:is )?too"
)
_CALLED_A_NUMBER = {
    "variable": re.compile(
        rf"(?<!valued )\b(?:random|response) variables? {GROUP}"
        rf"|(?<!of ){GROUP} (?:is|are|be) (?:an? )?(?:\w+ )?random variable"
    ),
    "quantity": re.compile(r"\b(?:variance|probability|(?:rate|scale|shape) parameter) @S\d+"),
}
_LONGEST_CLAUSE = 2000  # characters; past that, nothing is taken from its words
_HYPOTHESES = (Stance.STATED, Stance.ASSUMED, Stance.SUPPOSED)

Said = Declaration | Caveat | StatedIndependence


def _names(formula: Formula) -> list[str]:
    return [term.value for term in formula.subjects if term.op == "name"]


def _bases(formula: Formula) -> list[str]:
    """Its subjects, with `s` for `s^2`."""
    terms = (term.args[0] if term.op == "power" else term for term in formula.subjects)
    return [term.value for term in terms if term.op == "name"]


def _is_a_constraint(chain: Chain) -> bool:
    """Whether it can be neither a law nor a definition."""
    left, right = chain.sides[0].term, chain.sides[-1].term
    if left is None or right is None or left.op in MOMENTS:
        return False
    return left.op != "name" or not names_in(right)


def _is_framed(lead: str) -> bool:
    """Whether an assumption is made for a setting that is not understood: "in a balanced design"."""
    frame = re.match(r"(?i)\W*(?:in|on|for|under|with) (?:an?|the) ([^,@]*?)(?:,| we\b)", lead)
    return bool(frame and unfamiliar(frame[1]))


class Clauses:
    def __init__(self, extents: Extents) -> None:
        self.extents = extents
        self.topic: tuple[str, ...] = ()  # the symbols that "it" or "they" may stand for
        self.described: tuple[str, ...] = ()  # those that the clause before this one described
        self.met: set[str] = set()  # the symbols that have been a subject
        self.parameters: set[str] = set()  # those that came in with their range
        self.latest: tuple[str, ...] = ()  # those of the latest sentence that had any
        self.supposed: set[str] = set()  # the subjects of a "suppose"
        self.natures: list[str] = []  # those that the clause before this one gave
        self.opening = ""  # the words that lead into a list of statements

    def read(self, sentence: str, formulas: list[Formula]) -> list[Said]:
        """What the words say. Each chain is given its stance."""
        said: list[Said] = []
        first = self.extents.clause + 1
        for clause in filter(str.strip, _TURN.split(sentence)):
            if self.opening and re.match(r"\W*(?:\w\) *)?@", clause):
                clause = f"{self.opening} {clause.lstrip()}"
            else:
                self.opening = clause if "@" not in clause and opens_list(clause) else ""
            marks = list(re.finditer(r"@[SDF](\d+)", clause))
            self.extents.enter_clause(clause, any(formulas[int(mark[1])].chains for mark in marks))
            words = clause if len(clause) <= _LONGEST_CLAUSE else ""
            caveats = list(self.caveats(clause[-_LONGEST_CLAUSE:], formulas))
            caveats += self.strangeness(clause[-_LONGEST_CLAUSE:], formulas)
            declared = [each for one in descriptions(words) for each in self.declarations(one, formulas)]
            for mark in marks:
                declared += self.place(
                    formulas[int(mark[1])], clause[: mark.start()][-400:], clause[mark.end() :]
                )
            add_worded_laws(words, formulas, self.extents)
            # A closing "where" also speaks of the clauses before it.
            early = [
                each
                if each.stance is Stance.SUPPOSED or each.anew or caveats
                else replace(each, clause=first)
                for each in declared
            ]
            said += [*self.remarks(clause[-_LONGEST_CLAUSE:], formulas)]
            said += [*_in_order(caveats, early), *self.independences(words, formulas)]
            self.topic = tuple(name for n in numbers(clause) for name in _names(formulas[n])) or self.topic
            self.met.update(self.topic)
        subjects = (
            term
            for formula in formulas
            for term in formula.subjects
            if term.op == "name" or not formula.math.display
        )
        if formulas:
            self.latest = tuple(names_in(*subjects))
        return said

    def enter_section(self, title: str) -> list[Caveat]:
        """What a heading says of all that follows it."""
        self.extents.enter_section(title)
        caveat = Caveat((), self.extents.clause)
        return [replace(caveat, nature=each) for _, each in natures(title) if each == "random parameters"]

    def place(self, formula: Formula, lead: str, tail: str) -> Iterator[Declaration]:
        """Gives the chains of a formula their stance, and yields what the formula itself declares."""
        stance, presented = stance_of_formula(lead, tail), presents(lead)
        cased = is_conditional(lead) or bool(re.match(r" *,? *(?:if|when|under)\b", tail))
        ranges = [chain.relations for chain in formula.chains] in ([[">"]], [[">="]])
        unmet = self.met.isdisjoint(_names(formula)) or self.parameters.issuperset(_names(formula))
        if ranges and not cased and stance is Stance.SUPPOSED and unmet:
            self.parameters.update(_names(formula))
            stance = Stance.ASSUMED  # "for lambda > 0" introduces a parameter
        if (ranges and _ENTRYWISE.search(lead + tail)) or (
            any(chain.law for chain in formula.chains) and _ROUGHLY.search(lead + tail.partition("@")[0])
        ):
            stance = Stance.UNCLEAR
        for chain in formula.chains:
            chain.stance, chain.clause = stance, self.extents.clause
            chain.presented |= presented
            chain.strange = "" if formula.math.display else strange_word(lead)
            chain.renews = bool(_RENEWS.search(lead + tail[:40]))
            framed = _is_framed(lead) and _is_a_constraint(chain)
            chain.extent = self.extents.begin(Stance.SUPPOSED if cased or framed else stance)
        if formula.declarations:
            stance = stance_of_phrase(lead, tail, attributive=True)
        for declaration in formula.declarations:
            yield replace(
                declaration,
                properties=declaration.properties if stance in _HYPOTHESES else (),
                span=formula.math.span,
                stance=stance,
                clause=self.extents.clause,
                extent=self.extents.begin(stance),
                anew=not formula.chains and bool(re.search(r"(?i)\b(?:let|any|all|every|arbitrary) $", lead)),
            )

    def declarations(self, said: Description, formulas: list[Formula]) -> Iterator[Declaration]:
        sizes = formulas[said.dimensions].dimensions if said.dimensions is not None else None
        if said.rows_and_columns:
            rows, cols = (formulas[number].size for number in said.rows_and_columns)
            sizes = (rows, cols) if rows and cols else None
        formula = formulas[said.subject]
        if formula.math.display and not (sizes or said.properties or said.kind):
            return
        if said.generic and said.stance in _HYPOTHESES and self.met.intersection(_names(formula)):
            said = replace(said, stance=Stance.SUPPOSED)
        if (
            self.extents.states_theorem
            and said.stance is Stance.STATED
            and not _GRANTS.search(self.extents.words)
        ):
            said = replace(said, stance=Stance.CONCLUDED) if self.met.intersection(_names(formula)) else said
        # "the covariance matrix $A B = C$" speaks of a symbol only if one stands alone on the left.
        for term in formula.subjects:
            if not formula.chains or term.op == "name":
                yield Declaration(
                    term,
                    said.kind,
                    Shape(*sizes) if sizes else None,
                    formulas[said.length].size if said.length is not None else None,
                    said.properties,
                    said.special,
                    said.random,
                    said.anew,
                    formula.math.span,
                    said.stance,
                    self.extents.clause,
                    self.extents.begin(said.stance),
                )

    def caveats(self, clause: str, formulas: list[Formula]) -> Iterator[Caveat]:
        caveat = Caveat((), clause=self.extents.clause)
        own = tuple(name for number in numbers(clause) for name in _names(formulas[number]))
        said = list(natures(clause))
        for number, nature in said:
            if number is None:
                yield replace(caveat, nature=nature)
            elif names := tuple(_bases(formulas[number])):
                yield replace(caveat, names=names, nature=nature)
        given = [nature for _, nature in said]
        for found in _LIKEWISE.finditer(clause):
            alike = tuple(name for number in numbers(found[0]) for name in _bases(formulas[number]))
            yield from (replace(caveat, names=alike, nature=each) for each in given or self.natures if alike)
        self.natures = given
        if pronoun := _PRONOUN.match(clause) or re.search(r"\bit(?= is )", clause if not own else ""):
            for number, nature in natures("@S0 " + re.sub(r"@S\d+", "", clause[pronoun.end() :])):
                if self.topic and number is not None:
                    yield replace(caveat, names=self.topic, nature=nature)
        for number in numbers(clause):
            for term, nature in formulas[number].natures:
                if term.op in ("name", "block"):
                    yield replace(caveat, names=tuple(names_in(term)), nature=nature)
        if self.extents.generalises:
            yield replace(caveat, nature="general")
        for mark in re.findall(r"@[SF](\d+)", clause):
            text = "".join(token.text for token in formulas[int(mark)].math.tokens).replace(" ", "")
            systems = (name for name, written in _NUMBER_SYSTEMS.items() if written.fullmatch(text))
            yield from (replace(caveat, nature=name) for name in systems)
        supposed = self.extents.begin(Stance.SUPPOSED) if re.match(r"(?i) *(?:even )?if\b", clause) else None
        frame = frame_of(clause)
        framed = doubts(frame) if clause.startswith(f"{frame},") and "@" in clause else ()
        for number, mentioned, denied in (*doubts(clause), *framed):
            names = self.topic if number is None else tuple(_names(formulas[number]))
            expressions = () if number is None else tuple(formulas[number].subjects)
            if denied or number is not None:
                yield replace(
                    caveat,
                    names=names,
                    mentioned=mentioned,
                    denied=denied,
                    expressions=expressions,
                    extent=supposed,
                )
        if denies_independence(clause):
            yield replace(caveat, names=own if len(own) > 1 else (*own, *self.topic), nature="correlated")

    def strangeness(self, clause: str, formulas: list[Formula]) -> Iterator[Caveat]:
        """The marks that a clause gives another meaning, and the symbols it describes in strange words."""
        caveat = Caveat((), clause=self.extents.clause)
        for mark, term in redefined(clause, formulas):
            yield replace(caveat, nature="notation", word=mark, expressions=(term,) if term else ())
        for nature, pattern in _CALLED_A_NUMBER.items():
            for number in numbers(" ".join(pattern.findall(clause))):
                yield replace(caveat, names=tuple(_bases(formulas[number])), nature=nature)
        indices = numbers(found[0]) if (found := _FOR_EACH.match(clause)) else []
        described = self.described if _REFERS_BACK.match(clause) else ()
        for part in PARTS.split(clause):
            subjects = {
                name: number
                for number in numbers(part)
                if not formulas[number].chains
                for name in _bases(formulas[number])
            }
            word = unfamiliar(part)
            if "@" in part:
                described = tuple(
                    name for name, number in subjects.items() if self.describes(part, name, number)
                )
                for name in described:
                    yield from self.described_by(name, account_of(part, subjects[name]), indices, formulas)
            elif word and described:
                yield replace(caveat, names=described, nature="strange", word=word)
            if word and subjects and (_CHANGES.search(part) or _LET_IT_DO.match(part)):
                yield replace(caveat, names=tuple(subjects), nature="changed", word=word)
            if word and not subjects and _CHANGES_LATEST.search(part):
                yield replace(caveat, names=self.latest, nature="changed", word=word)
            yield from self.recastings(part, formulas)
        self.described = described

    def described_by(
        self, name: str, account: Account, indices: list[int], formulas: list[Formula]
    ) -> Iterator[Caveat]:
        """`indices` are the formulas of a "for each i, let" that opens its clause."""
        caveat = Caveat((name,), self.extents.clause)
        if word := account.strange_word:
            yield replace(caveat, nature="strange" if name in self.met else "introduced", word=word)
        if inputs := tuple(
            term for number in (*account.inputs, *indices) for term in formulas[number].subjects
        ):
            yield replace(caveat, nature="made of", expressions=inputs)

    def remarks(self, clause: str, formulas: list[Formula]) -> Iterator[Caveat]:
        """What a clause may take back or change, in words that are not understood."""
        caveat = Caveat((), self.extents.clause, "remark")
        if word := strange_word(clause):
            operators = tuple(operators_spoken_of(clause))
            names = symbols_spoken_of(clause, formulas, self.latest)
            yield replace(caveat, names=tuple(names), word=word, operators=operators)
            if changes_setting(clause):
                yield replace(caveat, nature="turn")
            if operators and outlasts_section(clause):
                yield replace(caveat, nature="convention", word=word, operators=operators)
        if renamed := tuple(renamed_operators(clause, formulas)):
            yield replace(caveat, word=word or unfamiliar(clause) or "let", operators=renamed)
        if _NEW_CASE.match(clause):
            subjects = {name for number in numbers(clause)[:1] for name in _names(formulas[number])}
            if again := subjects & self.supposed:
                yield replace(caveat, names=tuple(again), word="suppose")
            self.supposed |= subjects
        if re.search(r"(?i)\bcondition(?:ing)? on (?:it|its|them|their)\b", clause):
            yield replace(caveat, word="condition", operators=tuple(MOMENTS))
        for found in _CONDITIONS_ON.finditer(clause):
            names = [name for number in numbers(found[0]) for name in _names(formulas[number])]
            yield replace(caveat, names=tuple(names), nature="conditioned", word=found[1].lower())

    def recastings(self, words: str, formulas: list[Formula]) -> Iterator[Caveat]:
        """What follows from "A is ...": it may be a new A, or be defined in words."""
        account = _ACCOUNT.search(words)
        if not account or formulas[int(account["subject"])].chains:
            return
        names, rest = tuple(_bases(formulas[int(account["subject"])])), words[account.end() :]
        caveat = Caveat(names, clause=self.extents.clause)
        word = unfamiliar(re.split(r"[,(]|\b(?:of|which|that)\b", rest)[0])
        if word and self.met.intersection(names) and re.match(r"the\b", rest):
            yield replace(caveat, nature="changed" if account["verb"] == "be" else "recast", word=word)
        if account["verb"] != "is" and (worded := _DEFINED_IN_WORDS.match(rest)):
            yield replace(caveat, nature="worded", word=worded[1])

    def describes(self, words: str, name: str, number: int) -> bool:
        """Whether words introduce a symbol or speak of it, and do not merely refer to it."""
        mark = rf"@S{number}\b"
        noun = re.search(rf"(?:matrix|matrices|vectors?|scalars?|(?:entries|rows|columns) of) {mark}", words)
        verb = re.search(rf"{mark}(?:,| and| @S\d+)* (?:is|are|be|whose|was|were|\w+s)\b", words)
        referred = re.search(rf"\b(?:of|on|to|between|than|at|given) (?:@S\d+(?:,| and) )*{mark}", words)
        acted_on = (found := re.search(rf"(?i)\bwe (?:\w+ )?(\w+) {mark}", words)) and unfamiliar(found[1])
        return bool(noun or verb or acted_on) or not (referred or name in self.met)

    def independences(self, clause: str, formulas: list[Formula]) -> Iterator[StatedIndependence]:
        for pairs, how, stance in independences(clause):
            if stance not in _HYPOTHESES:
                continue
            for one, other in pairs:
                names = frozenset(_names(formulas[one]) + _names(formulas[other]))
                span = formulas[one].math.span
                yield StatedIndependence(names, how, span, self.extents.clause, self.extents.begin(stance))


def _in_order(caveats: list[Caveat], declared: list[Declaration]) -> list[Said]:
    """A symbol starts afresh, then its caveats are noted, and what is plainly said of it comes last."""
    fresh = [
        Declaration(each.term, anew=True, stance=each.stance, clause=each.clause, extent=each.extent)
        for each in declared
        if each.anew
    ]
    return [*fresh, *caveats, *(replace(each, anew=False) for each in declared)]
