"""A sentence, clause by clause: what each declares, what it puts in doubt, and how long that holds."""

import re
from collections.abc import Iterator
from dataclasses import replace

from theory.language import Shape
from theory.notes.extents import Extents
from theory.notes.natures import denies_independence, independences, natures, numbers
from theory.notes.prose import Description, descriptions, doubts
from theory.notes.stances import (
    Stance,
    is_conditional,
    opens_list,
    presents,
    stance_of_formula,
    stance_of_phrase,
)
from theory.notes.statements import Caveat, Declaration, Formula, Independence
from theory.notes.trees import names_in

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
_COMPLEX = re.compile(r"\\mathbb\{?C\}?|[ij]\^\{?2\}?=-1|[ij]=\\sqrt\{-1\}")
_GRANTS = re.compile(r"(?i)\b(?:let|where|with|consider|assum\w+|suppos\w+|given|for)\b")
_LONGEST_CLAUSE = 2000  # characters; past that, nothing is taken from its words
_HYPOTHESES = (Stance.STATED, Stance.ASSUMED, Stance.SUPPOSED)

Said = Declaration | Caveat | Independence


def _names(formula: Formula) -> list[str]:
    return [term.value for term in formula.subjects if term.op == "name"]


def _bases(formula: Formula) -> list[str]:
    """Its subjects, with `s` for `s^2`."""
    terms = (term.args[0] if term.op == "power" else term for term in formula.subjects)
    return [term.value for term in terms if term.op == "name"]


class Clauses:
    def __init__(self, extents: Extents) -> None:
        self.extents = extents
        self.topic: tuple[str, ...] = ()  # the symbols that "it" or "they" may stand for
        self.met: set[str] = set()  # the symbols that have been a subject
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
            declared = [each for one in descriptions(words) for each in self.declarations(one, formulas)]
            for mark in marks:
                declared += self.place(
                    formulas[int(mark[1])], clause[: mark.start()][-400:], clause[mark.end() :]
                )
            # A closing "where" also speaks of the clauses before it.
            early = [
                each
                if each.stance is Stance.SUPPOSED or each.anew or caveats
                else replace(each, clause=first)
                for each in declared
            ]
            said += [*_in_order(caveats, early), *self.independences(words, formulas)]
            self.topic = tuple(name for n in numbers(clause) for name in _names(formulas[n])) or self.topic
            self.met.update(self.topic)
        return said

    def place(self, formula: Formula, lead: str, tail: str) -> Iterator[Declaration]:
        """Gives the chains of a formula their stance, and yields what the formula itself declares."""
        stance, presented = stance_of_formula(lead, tail), presents(lead)
        cased = is_conditional(lead) or bool(re.match(r" *,? *(?:if|when|under)\b", tail))
        ranges = [chain.relations for chain in formula.chains] in ([[">"]], [[">="]])
        if ranges and not cased and stance is Stance.SUPPOSED and self.met.isdisjoint(_names(formula)):
            stance = Stance.ASSUMED  # "for lambda > 0" introduces a parameter
        if (ranges and _ENTRYWISE.search(lead + tail)) or (
            any(chain.law for chain in formula.chains) and _ROUGHLY.search(lead + tail.partition("@")[0])
        ):
            stance = Stance.UNCLEAR
        for chain in formula.chains:
            chain.stance, chain.clause = stance, self.extents.clause
            chain.presented |= presented
            chain.renews = bool(_RENEWS.search(lead + tail[:40]))
            chain.extent = self.extents.begin(Stance.SUPPOSED if cased else stance)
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
        for number, nature in natures(clause):
            if number is None:
                yield replace(caveat, nature=nature)
            elif names := tuple(_bases(formulas[number])):
                yield replace(caveat, names=names, nature=nature)
        if pronoun := _PRONOUN.match(clause):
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
            if _COMPLEX.fullmatch(text):
                yield replace(caveat, nature="complex")
        supposed = self.extents.begin(Stance.SUPPOSED) if re.match(r"(?i) *(?:even )?if\b", clause) else None
        for number, mentioned, denied in doubts(clause):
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

    def independences(self, clause: str, formulas: list[Formula]) -> Iterator[Independence]:
        for pairs, how, stance in independences(clause):
            for one, other in pairs if stance in _HYPOTHESES else ():
                names = frozenset(_names(formulas[one]) + _names(formulas[other]))
                span = formulas[one].math.span
                yield Independence(names, how, span, self.extents.clause, self.extents.begin(stance))


def _in_order(caveats: list[Caveat], declared: list[Declaration]) -> list[Said]:
    """A symbol starts afresh, then its caveats are noted, and what is plainly said of it comes last."""
    fresh = [
        Declaration(each.term, anew=True, stance=each.stance, clause=each.clause, extent=each.extent)
        for each in declared
        if each.anew
    ]
    return [*fresh, *caveats, *(replace(each, anew=False) for each in declared)]
