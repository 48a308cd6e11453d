"""How far a hypothesis reaches: to the end of its sentence, its example or its section, or until dropped."""

import re
from dataclasses import dataclass

from theory.notes.document import Kind
from theory.notes.stances import Stance

_CONTINUES = re.compile(
    r"\W*(?:then|so|hence|thus|therefore|consequently|it follows|this (?:gives|implies|means)|also|moreover"
    r"|furthermore|similarly|indeed|proof|@[SF]\d+(?:\W|@[SF]\d+)*$)",
    re.I,
)
_SAME_CASE = re.compile(r"\W*in (?:this|that|such a|which) case", re.I)
GENERALISES = re.compile(
    r"\b(?:in general|(?:more )?generally|general (?:case|setting|situation|matri\w+)|otherwise"
    r"|without (?:this|that|it)|for an? (?:general|arbitrary)|impossible|absurd"
    r"|under the alternative|now for\b"
    r"|(?:other|second|opposite|remaining) (?:case|situation)|contradiction|conversely|return(?:ing)? to"
    r"|back to|(?:ends?|concludes?|completes?) (?:the|this|our) (?:\w+ )?(?:example|case|digression|aside))\b"
    r"|^\W*(?:(?:now|next),? suppose|(?:suppose|assume) (?:now|next|instead))\b"
    r"(?! (?:that )?(?:also|furth|in add))",
    re.I,
)
_OTHER_ERRORS = (
    r"(?:heterosk\w+|heterosc\w+|autocorrelat\w+|serial(?:ly)? correlat\w+|clustered|measurement error"
    r"|omitted variable|endogen\w+|paired|repeated measures)"
)
_DROPS = re.compile(
    r"\b(?:drop\w*|relax\w*|remov\w+|abandon\w*|lift\w*|discard\w*|forget|give up|dispense|without|no longer)"
    r"(?: \w+){0,4} (?:assum|hypothes|restriction|requir|suppos|condition\b|propert)"
    r"|\b(?:assumption|hypothesis|restriction|requirement)s?(?: \w+){0,4} "
    r"(?:dropped|relaxed|removed|lifted|abandoned|fails?|violated|no longer|false|wrong)"
    r"|^(?!.*\b(?:if|when|whether|test\w*)\b).*\b(?:errors|disturbances|variances?) "
    r"(?:now )?(?:are|is|be) (?:now )?"
    r"(?:heterosk|heterosc|(?:auto|serially )?correlated|unequal|no longer|not constant)"
    rf"|^\W*(?:with|under) {_OTHER_ERRORS}|\ballow (?:\w+ ){{1,2}}to (?:differ|vary|be correlated)"
    r"|\b(?:errors|disturbances) (?:now )?follow an? (?:AR|MA|autoregress|moving average)"
    r"|^\W*(?:but )?we (?:do|will|shall) not\W*$"
    r"|^\W*(?:this|that) (?:\w+ )?(?:is|was) (?:\w+ )?(?:false|wrong|not (?:true|so|the case))",
    re.I,
)
_LABEL = re.compile(
    r"\W*(?:example|exercise|problem|case|theorem|lemma|proposition|corollary) ?(?:\d|\W*$)", re.I
)
_PART = re.compile(r" *\(?(?:[a-h]|[iv]{1,3})\) +")
_FOR_A_WHILE = re.compile(r"(?i)\b(?:in this (?!chapter)|for (?:now|the moment|the time)|temporar|first\b)")
_OTHER_CASE = re.compile(
    r"(?i)\b(?:general(?! linear)|arbitrary|other|non|without|deficient|singular|beyond|cases?)\b"
)


@dataclass(eq=False)
class Extent:
    """What one clause said holds up to the clause with the number `last`."""

    stance: Stance
    first: int
    last: int | None = None
    ending: str = ""  # "heading", "dropped", or "scope" for the end of a case, an example or a theorem
    words: str = ""  # of its clause
    sequel: "Extent | None" = None  # how far it goes on, for what outlasts a heading

    @property
    def is_passing(self) -> bool:
        """Whether the text leaves it open how far it holds."""
        return self.stance in (Stance.ASSUMED, Stance.SUPPOSED)

    @property
    def is_standing(self) -> bool:
        """Whether it is worded as an assumption of the whole model."""
        return bool(re.search(r"(?i)\bassum", self.words))


class Extents:
    """Numbers the clauses as they are read, and ends the extents that each one leaves."""

    def __init__(self) -> None:
        self.clause = 0
        self.open: dict[Stance, list[Extent]] = {stance: [] for stance in Stance}
        self.words = ""
        self.states_theorem = False  # so what it says without "let" or "if" is still to be proved
        self.section = 0  # the clause at which it began
        self.label: int | None = None  # likewise the latest "Example 2"
        self.part: int | None = None  # likewise the latest "(b)"
        self.blocks: list[int] = []  # likewise each example or theorem that has not ended
        self.theorem: int | None = None  # likewise one that has just ended, and whose proof may follow
        self.derives = False  # the clause before this one had a relation, which this one may carry on

    def begin(self, stance: Stance) -> Extent:
        alike = self.open[stance]
        if not alike or alike[-1].first != self.clause:
            alike.append(Extent(stance, self.clause, words=self.words))
        return alike[-1]

    def end(self, *stances: Stance, since: int = 0, ending: str = "scope") -> None:
        """Ends the extents of these stances, or of all, that began at the clause `since` or later."""
        for alike in (self.open[stance] for stance in stances or Stance):
            while alike and alike[-1].first >= since:
                extent = alike.pop()
                extent.last, extent.ending = self.clause, ending

    def enter_clause(self, text: str, relates: bool) -> None:
        if not (_SAME_CASE.match(text) or (self.derives and _CONTINUES.match(text))):
            self.end(Stance.SUPPOSED)
        if self.theorem is not None and not re.match(r"(?i)\W*proof", text):
            self.end(since=self.theorem)
        self.theorem = None
        if _DROPS.search(text):
            self.end(ending="scope" if re.search("(?i)normal|gaussian", text) else "dropped")
        elif GENERALISES.search(text):
            self.end(Stance.SUPPOSED, Stance.ASSUMED, Stance.CONCLUDED)
        if part := _PART.match(text):
            if self.part is not None and not re.match(r"(?i)assume|suppose|@", text[part.end() :]):
                self.end(Stance.ASSUMED, since=self.part)
            self.part = self.clause + 1
        if _LABEL.match(text):
            if self.label is not None:
                self.end(since=self.label)
            self.label = self.clause + 1
        if re.match(r"(?i)\W*(?:theorem|lemma|proposition|corollary|claim)\b", text):
            self.states_theorem = True
        elif _LABEL.match(text) or re.match(r"(?i)\W*proof", text):
            self.states_theorem = False
        self.clause += 1
        self.words = text
        self.derives = relates or text.rstrip().endswith(":")

    @property
    def generalises(self) -> bool:
        """Whether the clause at hand leaves a special case."""
        return bool(GENERALISES.search(self.words))

    def enter_section(self, title: str) -> None:
        self.end(Stance.SUPPOSED)
        self.states_theorem, self.part = False, None
        if re.search(_OTHER_ERRORS, title, re.I):
            self.end(ending="dropped")
        elif _OTHER_CASE.search(title):
            self.end(since=self.section)
        for start in (self.label, self.theorem):
            if start is not None:
                self.end(since=start)
        assumed = [*self.open[Stance.ASSUMED], *self.open[Stance.CONCLUDED]]
        self.end(Stance.ASSUMED, Stance.CONCLUDED, Stance.UNCLEAR, Stance.ANNOUNCED, ending="heading")
        self.clause += 1
        for extent in assumed:
            if _FOR_A_WHILE.search(extent.words):
                extent.ending = "scope"
            else:
                extent.sequel = self.begin(Stance.STATED)
        self.section, self.label = self.clause, self.clause if _LABEL.match(title) else None

    def enter_block(self, kind: Kind) -> None:
        if kind in (Kind.PROOF, Kind.SOLUTION) and self.theorem is not None:
            self.blocks.append(self.theorem)
            self.theorem = None
        else:
            self.enter_clause("", relates=False)
            self.blocks.append(self.clause)
        self.states_theorem = kind is Kind.THEOREM

    def leave_block(self) -> None:
        self.states_theorem = False
        if self.blocks:
            start = self.blocks.pop()
            self.theorem = min(start, self.theorem or start)
