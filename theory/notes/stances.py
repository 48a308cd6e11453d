"""Whether a sentence asserts what it says, supposes it, announces it, or leaves it in doubt.

Only the openings that are listed here make a hypothesis. Any other wording makes none.
"""

import re
from enum import Enum, auto
from functools import lru_cache

from theory.notes.familiar import unfamiliar


class Stance(Enum):
    STATED = auto()  # "let", "where": it holds until the text takes it back
    ASSUMED = auto()  # "suppose": it holds until the next heading
    SUPPOSED = auto()  # "if", "in the balanced case": it holds for that sentence
    CONCLUDED = auto()  # "hence": a result, for which the text alone is no proof
    ANNOUNCED = auto()  # "we will show that"
    UNCLEAR = auto()  # denied, hedged, reported, or not understood


_PHRASES_KEPT = 256  # with what they say: most are asked about several times in a row
_SHORT = 5  # words, in a label such as "True or false?"
MARK = r"@[SDF]\d+"
NEGATION = re.compile(
    r"\b(?:not|no|non|none|never|neither|nor|cannot|without|unless|except|lacks?|fails?|los(?:es?|t)|ceases?"
    r"|rather than|instead of)\b|n['’]t\b",
    re.I,
)
_DOUBT = re.compile(
    rf"{NEGATION.pattern}|\?|\b(?:whether|either|might|were|wrong\w*|false\w*|incorrect\w*|mistak\w+"
    r"|fallac\w+|(?:common|frequent|typical) error(?= is)"
    r"|erroneous\w*|tempt\w+|naive\w*|hop(?:e|es|ed|ing)|wish\w*|believ\w+|think\w*|guess\w*|conjectur\w+"
    r"|pretend\w*|perhaps|maybe|seems?|doubt\w*|unlikely|rarely|seldom|ideally|only (?:if|when))\b",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:may|could|would|should|or|sometimes|often|usually|typically|almost|nearly|approximately"
    r"|asymptotically|roughly|probably|possibly|probability|respect|respectively|at least|up to|only)\b",
    re.I,
)
_ANNOUNCING = re.compile(
    r"\b(?:(?:will|shall|to|us|now|['’]ll|we|later) (?:\w+ )?(?:show|prove|see|derive|establish|verify|check)"
    r"|(?:be|is) (?:shown|proved|derived|established)|claim(?:s|ed)?|goal|aim|turns? out|preview|expect"
    r"|anticipate|will (?:emerge|turn|find))\b"
    r"|^\W*(?:show|prove|verify|check|derive)\b",
    re.I,
)
_CASE = (
    r"if(?! we (?:\w+ )?(?:assume|define|let|write|denote|put))|when(?:ever)?|provided|as long as|cases?"
    r"|for (?:example|instance)|possibilities"
    rf"|under (?:the )?(?:null|alternative|hypothes\w+|restriction|constraint|{MARK})"
)
_CONDITION = re.compile(rf"\b(?:{_CASE})\b", re.I)
_ASSUMING = re.compile(r"\b(?:assum\w+|suppos\w+|in this \w+|for (?:now|the moment))\b", re.I)
_FOR_GOOD = re.compile(r"\b(?:throughout|from now on|henceforth|always|in what follows|this chapter)\b", re.I)
_CONCLUDING = re.compile(r"\b(?:then|so|hence|thus|therefore|consequently|follows|implies)\b", re.I)
_IMPERATIVE = re.compile(r"\b(?:let|suppose|assume|consider|define|fix)\b", re.I)
_CLAUSE = re.compile(
    r"[,:(]|\band\b|(?=\b(?:where|since|because|if|when|whenever|provided|then|so|let|such that)\b)", re.I
)
_OPENING_WORDS = (
    "let us suppose assume assuming assumed assumption assumptions additional that we will shall now also "
    "further furthermore moreover next first finally again where here since because as if when whenever "
    "provided given consider define take fix note recall for any all every each both the a an then thus "
    "hence so therefore with such throughout always from on henceforth in what follows this these chapter "
    "section notes model linear regression our usual before above moment simplicity addition it is fact "
    "theorem lemma proposition corollary definition example exercise proof setup setting notation similarly "
    "using use used have"
)
_OPENING = re.compile(rf"(?:\W|\d|{MARK}|\b(?:{'|'.join(_OPENING_WORDS.split())})\b)*+", re.I)
_VERB = re.compile(r"\b(?:is|are|be|has|have|denotes?|let|consider|define|suppose|assume|we)\b", re.I)
_REPORT = re.compile(
    r"\b(?!(?:suppose|assume[ds]?|assuming|assumptions?|note|recall|such|fact|so|given|provided|follows"
    r"|implies|now|further|also|first|moment|simplicity|throughout|section|chapter|on)\b)\w+ that\b(?! is)",
    re.I,
)
_WITH = (
    rf"with (?:\w+ ){{0,3}}?(?:{MARK}|entries|elements|eigen\w+|rank|columns|rows|inverse|trace|mean|variance"
    r"|decomposition|weights|determinant)"
)
_GOES_ON = re.compile(
    rf"(?:[ ,.:)]|\band\b)*+(?:$|\(?{MARK}|we\b|\((?:so|hence|i\.e)\b|(?<=[,:)] )(?:the|an?|it|its|we|i\.e)\b"
    r"|(?<=and )(?:the|an?|it|its|we|denote|write|put|set|has|have)\b"
    rf"|(?:let|where|{_WITH}|whose|then|so|hence|thus|since|because|such that|suppose|assume|consider|define"
    rf"|satisfying|(?:that|which) (?:is|has|satisfies)|(?:given|defined) by|of {MARK})\b)",
    re.I,
)
_NOUNS = r"(?:assumption|constraint|condition|hypothes[ie]s|restriction|normal equation|model)s?"
_PRESENTS = re.compile(
    r"\b(?:assum(?:e|ing)|suppos(?:e|ing)|if|when(?:ever)?|provided|given|such that|s\.t\.?|subject to"
    r"|(?:(?<=\d )|(?<=, )|(?<=^)|(?<=^ )|(?<=matrix )|(?<=matrices )|(?<=vector )|(?<=vectors )|(?<=model )"
    r"|(?<=variable )|(?<=variables )|(?<=scalar )|(?<=scalars ))with"
    r"|satisfying|(?<=\d )satisfy|for (?:example|instance),?|where|let(?:ting)?|under|impos(?:e|ing)"
    r"|requir(?:e|ing)|set(?:ting)?|put|choose|take"
    r"|fix|for|solv(?:es?|ing)|the case|to zero,? (?:gives|yields|we (?:get|obtain|have))"
    rf"|(?:the|an?) (?:(?:first order|linear|null|following|additional|further|usual|regression) )*{_NOUNS}"
    rf"|{_NOUNS} (?:that|is|are))"
    r"(?:[ :(]|\b(?:that|now|also|further|first|both|instead|we have|in addition|for (?:now|the moment))\b)*"
    rf"(?:{MARK}(?:[ ,]|\band\b|\bthat\b)+)*$",
    re.I,
)
_LOOSELY = re.compile(r" *[,(]? *(?:in (?:distribution|law|probability)|on average|approximately|up to)\b")
_ALTERNATIVES = re.compile(r"(?i)^\W*conjecture|\b(?:possibilities|cases)\W*$")
_IN_OTHER_WORDS = re.compile(r"(?i)\b(?:that is|i\.e\.?|in other words|equivalently|meaning),? *$")
# Only "we assume" and the imperative bind these notes: "beginners like to assume" does not.
_BY_OTHERS = re.compile(
    r"\b(?!(?:we|us|and|then|so|now|also|further|first|next|will|shall|must|can|always|throughout|simplicity"
    r"|here|finally|furthermore|moreover|addition|additionally|instead|again|just|simply|only|generality)\b)"
    r"[a-z]+ (?-i:assume|suppose|impose|require)\b",
    re.I,
)
_HANDLES = re.compile(  # as in "we abandon the assumption"
    r"(?i)\b(?!make|add|impos|under|subject|introduc|adopt)(\w+) (?:the|an?) (?:\w+ )?"
    r"(?:assumption|constraint|restriction|hypothesis|condition)s? (?:that )?$"
)
_NEW_THOUGHT = re.compile(
    r"(?=\b(?:then|so|hence|thus|therefore|where|let|define|we (?:get|have|obtain|find))\b)", re.I
)


def _lasting(lead: str) -> Stance:
    return Stance.ASSUMED if _ASSUMING.search(lead) and not _FOR_GOOD.search(lead) else Stance.STATED


@lru_cache(maxsize=_PHRASES_KEPT)
def stance_of_phrase(lead: str, tail: str, attributive: bool) -> Stance:
    """Of "A is symmetric" or, if `attributive`, "the symmetric matrix A", between `lead` and `tail`."""
    clauses = _CLAUSE.split(lead)
    own, ordered = clauses[-1], bool(_IMPERATIVE.search(lead))
    governing = own if re.match(r"(?i) *let\b", own) else lead
    if _ANNOUNCING.search(governing) and not attributive and not re.match(r" *(?:where|if|when)\b", own):
        return Stance.ANNOUNCED
    if _DOUBT.search(governing) or _HEDGE.search(governing) or "?" in tail:
        return Stance.UNCLEAR
    if not attributive and re.fullmatch(r"(?i)\W*(?:the \w+ )?that *", lead):
        return Stance.UNCLEAR
    if not attributive and (_REPORT.search(governing) or not _OPENING.fullmatch(own)):
        return Stance.UNCLEAR
    conditional = _CONDITION.search(lead) or re.search(r"(?i)\bfor (?:an?|any|all|every|each)\b", lead + " ")
    if not attributive and not (conditional and re.match(r" *(?:,|then\b|we\b)", tail)):
        near = re.split(rf"{MARK}|\b(?:let|then|where|so|hence|we (?=can|may|have|get))\b", tail)[0]
        if not _GOES_ON.match(tail) or _DOUBT.search(near) or _HEDGE.search(near):
            return Stance.UNCLEAR
        if _CONDITION.search(near if ordered or conditional else tail):
            return Stance.UNCLEAR
    if not (attributive or ordered or conditional) and _IN_OTHER_WORDS.search(lead):
        return Stance.CONCLUDED
    thought = _NEW_THOUGHT.split(lead)[-1]
    supposing = _IMPERATIVE.search(thought) or _CONDITION.search(thought)
    if (
        not attributive
        and _CONCLUDING.match(thought)
        and not supposing
        and not re.search("since|because", own)
    ):
        return Stance.CONCLUDED
    if conditional or re.fullmatch(r"(?i) *for *", own):
        return Stance.SUPPOSED
    if any(not (_OPENING.fullmatch(clause) or _VERB.search(clause)) for clause in clauses[:-1][:1]):
        return Stance.ASSUMED if ordered else Stance.SUPPOSED
    return _lasting(lead)


def stance_of_formula(lead: str, tail: str) -> Stance:
    """Of a relation between `lead` and `tail`. It is `STATED` where it is simply set down."""
    thought = _NEW_THOUGHT.split(lead)[-1]
    clause = re.split(rf"(?<!\d),(?! (?:and )?{MARK})", thought)[-1]
    if _DOUBT.search(clause if re.search("[a-z]", clause) else thought) or re.match(r"[ .]*\?", tail):
        return Stance.UNCLEAR
    if re.match(r" *,? *(?:(?:is|does|need|may|will|can) ?(?:not|n['’]t|false|wrong)|fails|only)\b", tail):
        return Stance.UNCLEAR
    if _LOOSELY.match(tail):
        return Stance.UNCLEAR
    if re.search(r"(?i)\((?:for (?:instance|example)|e\.g\.?|say|such as),? $", lead):
        return Stance.UNCLEAR
    presented = presents(lead)
    if presented and (handled := _HANDLES.search(clause)) and unfamiliar(handled[1]):
        return Stance.UNCLEAR
    if presented and _BY_OTHERS.search(clause):
        return Stance.UNCLEAR
    if presented and re.match(r" *,? *or\b", tail):
        return Stance.UNCLEAR
    if presented and re.search(r"(?i)\b(?:some|many|often|sometimes|others|people|could|would)\b", clause):
        return Stance.UNCLEAR
    if presented and (
        _CONDITION.search(lead) or re.search(r"(?i)\bfor (?:$|all|any|every|each|those)", lead)
    ):
        return Stance.SUPPOSED
    if _ANNOUNCING.search(thought) and not presented:
        return Stance.ANNOUNCED
    if presented:
        return _lasting(lead)
    concluded = _CONCLUDING.match(thought) or re.search(r"(?i)\b(?:follows|implies) that *$", thought)
    return Stance.CONCLUDED if concluded else Stance.STATED


@lru_cache(maxsize=_PHRASES_KEPT)
def presents(lead: str) -> bool:
    """Whether the words before a formula present it as an assumption, a definition or an equation."""
    found = _PRESENTS.search(lead)
    # In "if F, G" the last formula is the consequence.
    listed = found and not re.search(rf"{MARK},? $", found[0])
    return bool(
        listed
        or (found and not re.match(r"(?i)if|when|for|under|given|with|provided|set|the|take", found[0]))
    )


def is_conditional(words: str) -> bool:
    return bool(_CONDITION.search(words))


def opens_list(words: str) -> bool:
    """Whether they end by assuming, doubting or announcing statements that are still to come."""
    if words.rstrip().endswith("?") or _ALTERNATIVES.search(words):
        return len(words.split()) <= _SHORT
    governs = presents(words) or any(pattern.search(words) for pattern in (_DOUBT, _ANNOUNCING, _CONDITION))
    return governs and bool(re.search(r"(?i)(?::|\bthat|\bfollowing\b.*) *$", words))


def is_aside(lead: str) -> bool:
    """Whether words before a statement may confine it, as "there are designs where" does."""
    grounded = (
        _IMPERATIVE.search(lead) or _ASSUMING.search(lead) or re.search(rf"{MARK}\W+(?:where|with)", lead)
    )
    return not (grounded or _OPENING.fullmatch(lead.replace("columns of", "")))
