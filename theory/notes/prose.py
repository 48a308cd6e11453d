"""What a sentence says about its symbols, and in what mood it states its formulas.

In a sentence, each formula is a mark: `@S3` for a subject (formula 3 starts with a symbol or is an
expression), `@D3` for dimensions such as n x p, and `@F3` for anything else.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import lru_cache

from theory.notes.natures import GROUP, numbers
from theory.notes.properties import MORE_COLUMNS, mentioned, read_properties
from theory.notes.stances import NEGATION, Stance, is_aside, stance_of_phrase


class Mood(Flag):
    PLAIN = 0
    DEFINING = auto()  # "let", "where"
    SUPPOSING = auto()  # "if", "assume", "set the derivative to zero"
    CONCLUDING = auto()  # "hence"
    DENYING = auto()  # "it is not true that", "true or false?"


_MOODS = {
    Mood.DEFINING: r"let|letting|defin\w+|denot\w+|where|writing|put|call|redefine|introduc\w+",
    Mood.SUPPOSING: r"if|iff|assum\w+|suppos\w+|when(?:ever)?|unless|provided|set(?:ting)?|under|hypothes\w+"
    r"|null|subject to|constrain\w+|restrict\w+|such that|s\.t|requir\w+|impos\w+|satisf\w+|conditions?"
    r"|solv\w+|case|want|need|must|choos\w+|tak(?:e|ing)|equat(?:e|ing)|test\w*|said|called",
    Mood.CONCLUDING: r"so|hence|thus|therefore|then|also|consequently|follows|similarly|implies|deduce",
    Mood.DENYING: r"wrong(?:ly)?|incorrect(?:ly)?|false|mistake\w*|erroneous\w*|tempt\w+"
    r"|fallac\w+|(?:common|frequent|typical) error(?= is)"
    r"|naive\w*|disprove|whether"
    r"|not (?:true|hold|the case|generally|in general|always|necessarily|valid|correct|equivalent|have|equal)"
    r"|no longer|never|cannot|fails?|counterexample|approximat\w+|asymptotic\w*"
    r"|ignor\w+|up to|dropping|roughly",
}
_PHRASES_KEPT = 256  # with their moods: most are asked for several times in a row
_MOOD_PATTERNS = {mood: re.compile(rf"\b(?:{words})\b", re.I) for mood, words in _MOODS.items()}
# Words that promise more structure than a declaration can hold.
_SPECIAL = re.compile(
    r"residual|fitted|estimat|eigen|singular v|inverse|root|solution|solves|gain|cholesky|cent[er]+d|project"
    r"|optim|minimi|maximi|triangular|permutation|standardi|annihilat|hat matrix"
    r"|unit|basis|ones|sum of|mean of"
    r"|orthogonal|normali|stochastic|indicator|dumm|select|factor|contrast|average|commut",
    re.I,
)
_STOP = (
    r"that|which|such|where|if|then|whose|so|while|when|since|because|for|to|in|on|from|by|as|but|we|it|is"
    r"|are"
    r"|be|has|have|let|at|between|given"
)
_SIZE = r"@D\d+|@S\d+(?= dimensional| vector| by @| x @)|(?<=by )@S\d+|by(?= @S)"
_WORD = rf"(?:{_SIZE}|(?!(?:{_STOP})\b)[A-Za-z'’]+)"
_GROUP = re.compile(GROUP)
_BEFORE = re.compile(
    rf"(?:(?!(?:of|with|and|or)\b){_WORD} |(?<=vector )of [a-z]+ |(?<=matrix )of [a-z]+ ){{1,8}}$", re.I
)
_AFTER = re.compile(
    rf" ?(?:(?:is|are|be|being|denotes?|represents?|has|have|must be|to be|will be|of|with|as(?= an? )) "
    r"|, (?=an? )|(?=an? )|\((?=@D)|(?=@D))"
    rf"(?P<said>(?:(?:{_WORD}|(?:is|has) (?=[a-z])"
    r"|(?<=length )@S\d+|(?<=dimension )@S\d+|(?<=rank )@S\d+|(?<=size )@S\d+)"
    r"(?: |, (?=symm|pos|idem|invert|non|full|diag)|\b)){1,14})",
    re.I,
)
_OBJECT = re.compile(
    r"\b(?:of|in|on|to|by|from|onto|between|for(?! (?:any|all|every|an?)\b))(?: the)?(?: \w+)? $", re.I
)
_COPULA = re.compile(
    r" ?(?:(?:is|are) (?:assumed|taken|known) (?:to be |(?=to have ))?(?:to )?|(?:is|are|be|being|denotes?) "
    r"|(?=(?:has|have|of|with) )|, (?=an? )|(?=an? )|(?=@D))"
)
_DETERMINER = re.compile(r"(?i)^ *|\b(?:the|an?|any|every|each|all|some|this|two|for|given|consider) ")
_NOUN = re.compile(
    r"(?:matri(?:x|ces)|vectors?|scalars?|constants?|parameters?|eigenvalues?|random variables?"
    r"|@D\d+|estimat\w+|residuals?|of \w+) $",
    re.I,
)
_BETWEEN_TWO = re.compile(
    r"\b(?:between|cross|whose rows)\b"
    r"|\bof (?:\w+ ){0,3}@S\d+ (?:and @S\d+(?! (?:is|be|an?)\b)|with (?!entries|eigen"
    r"|elem))"
)
_CONTRARY = re.compile(
    r"\b(?:singular(?! v)|deficient|asymmetric|unsymmetric|nonsymmetric|indefinite|collinear\w*|negative"
    r"|drop\w*|relax\w*|remov\w+|abandon\w*|destroy\w*|breaks?|violat\w+|heterosk\w+|heterosc\w+"
    rf"|autocorr\w+|{MORE_COLUMNS})\b",
    re.I,
)
_ARBITRARY = re.compile(r"(?i)\b(?:any|arbitrary|general|generally|every)\b")
_ANY_MATRIX = re.compile(
    r"(?i)^\W*for (?:a general|an arbitrary|any|every) (?:square |real )?matrix(?! @S\d+[ ,])"
)
_INDEFINITE = re.compile(r"(?i)(?:^ *|\b(?:an?|every|each|any|all|some|given) )$")
_INTRODUCES = re.compile(r"(?i)\b(?:let|consider|define|fix|suppose|assume|where|take)\b")
_NO_FURTHER = r"\b(?:not|neither|or|and (?:the|an?|@[SD]))\b"
_LENGTH = re.compile(
    r"@S(\d+) (?:dimensional )?(?:\w+ )?vector|vector (?:\w+ ){0,3}(?:length|dimension|size) @S(\d+)"
)
_MARKUP = re.compile(
    r"\\(?:begin|end|label|(?:eq|auto|page|name|[cCv])?ref|cite\w*|index)\*?\{[^{}]*\}"
    r"|\\?@ref\([^()\s]*\)|\(\\?#[\w:-]+\)|\{[#.][^{}\n]*\}"  # bookdown's references, and labels
    r"|(?<!\w)@\w[\w:-]*|\{(?:eq|ref|numref|cite)\}\ufffc"  # those of Pandoc, Quarto and MyST
    r"|https?://\S+|&\w+;|\\[a-zA-Z]+|</?\w+>"
)
# "A has full rank (n > p, and no column is ...)": what this denies is not what it explains.
_GLOSS = re.compile(r"\((?:@[SF]\d+ and|i\.e\.|that is,)[^()]*\)")


@dataclass(frozen=True)
class Description:
    """What is said of formula number `subject`. The other numbers are those of formulas too."""

    subject: int
    kind: str = ""  # scalar, vector, row, matrix or square
    dimensions: int | None = None
    rows_and_columns: tuple[int, int] | None = None
    length: int | None = None
    properties: tuple[str, ...] = ()
    special: bool = False
    random: bool | None = None
    anew: bool = False  # "let A be a matrix", "for any vector a": earlier meanings end here
    stance: Stance = Stance.STATED
    generic: bool = False  # "a symmetric matrix A has": of a symbol that is in use, this is only supposed


@lru_cache(maxsize=_PHRASES_KEPT)
def mood_of(text: str) -> Mood:
    mood = Mood.PLAIN
    for one, pattern in _MOOD_PATTERNS.items():
        if pattern.search(text):
            mood |= one
    return mood


def tidy(text: str) -> str:
    """Prose without markup and hyphens."""
    text = _MARKUP.sub(" ", unicodedata.normalize("NFC", text))
    text = re.sub(r"[\s~*_{}\[\]\\\u2010-\u2013-]+", " ", text.replace("@", " ").replace("~~", " not "))
    return re.sub(r"(?i)\bwith(?:out| no) loss of generality\b,?", " ", text)


def _describe(subject: int, said: str, anew: bool) -> Description:
    own = re.split(
        r"\b(?:of|with|containing)\b(?! (?:full|size|dim|order|length|@D|orthonormal col|linearly))", said
    )
    head = own[0] if own[0].strip() else said
    kinds = [
        ("row", r"row vector"),
        ("vector", "vector"),
        ("square", "(?<!non )square"),
        ("matrix", "matri[xc]"),
    ]
    kinds += [
        (
            "scalar",
            r"scalars?\b|numbers?\b|eigenvalues?\b|constants? ?$|(?:tuning|regulari.ation|penalty) parameter",
        )
    ]
    dimensions, length = re.search(r"@D(\d+)", said), _LENGTH.search(said)
    pair = re.search(r"@S(\d+) (?:by|x) @S(\d+)", said)
    fixed = re.search(r"(?i)non ?(?:random|stochastic)|(?<!non )(?:constant|fixed|deterministic)", head)
    return Description(
        subject,
        next(
            (
                kind
                for kind, pattern in kinds
                if re.search(pattern + r"(?!s\b(?<=squares)| root)", head, re.I)
            ),
            "",
        ),
        int(dimensions[1]) if dimensions else None,
        (int(pair[1]), int(pair[2])) if pair else None,
        int(length[1] or length[2]) if length else None,
        (),
        bool(_SPECIAL.search(said)),
        False if fixed else True if re.search(r"(?i)\brandom\b", head) else None,
        anew,
    )


def _predicate(clause: str, group: re.Match[str], start: int) -> tuple[tuple[str, ...], Stance]:
    """The properties in what follows a subject, whose noun phrase starts at `start`."""
    lead, rest = clause[:start], clause[group.end() :]
    verb = _COPULA.match(rest)
    if not verb:
        return (), stance_of_phrase(lead, rest, attributive=True)
    phrase = rest[verb.end() :]
    if columns := re.search(r"(?i)\b(?:the )?columns of (?:the )?$", lead):
        lead = lead[: columns.start()]
        phrase, count = re.subn(r"^((?:linearly )?independent|orthonormal)\b", r"\1 columns", phrase)
        if not count:
            return (), Stance.UNCLEAR
    properties, tail = read_properties(phrase)
    if len(numbers(group[0])) > 1 and not re.search("matri", phrase.removesuffix(tail)):
        properties = tuple(name for name in properties if name != "orthogonal")  # to each other
    return properties, stance_of_phrase(lead, tail, attributive=not verb[0].strip(" ,(") and not tail)


def _attributes(left: str) -> tuple[tuple[str, ...], int]:
    """The properties in the noun phrase that ends `left`, and where that phrase starts."""
    for found in reversed(list(_DETERMINER.finditer(left))):
        properties, rest = read_properties(left[found.end() :])
        if not rest:
            return properties, found.end()
        if found[0].strip():
            break
    return (), len(left)


def _with_properties(
    said: Description, properties: tuple[str, ...], stance: Stance, clause: str
) -> Description:
    if _BETWEEN_TWO.search(clause):
        properties = tuple(name for name in properties if name != "positive semidefinite")
    if stance in (Stance.UNCLEAR, Stance.ANNOUNCED):
        properties = ()
    ordinary = {"orthogonal", "projector", "orthonormal columns"}.intersection(properties)
    special = said.special and not ordinary
    return replace(said, properties=properties, stance=stance, special=special)


def descriptions(clause: str) -> Iterator[Description]:
    """What the noun phrase before each subject, and the predicate after it, say."""
    for group in _GROUP.finditer(clause):
        left, subjects = clause[max(group.start() - 150, 0) : group.start()], numbers(group[0])
        right = clause[group.end() :]
        if re.match(r" (?:dimensional|vector|by @|x @)", right) or left.endswith(" by "):
            continue
        attributes, start = _attributes(left)
        start += group.start() - len(left)
        predicated, stance = _predicate(clause, group, start)
        after = found["said"] if (found := _AFTER.match(right)) else ""
        after = re.split(_NO_FURTHER, after)[0]
        if len(subjects) > 1 and re.match(r" (?:is|has) ", right):
            subjects, left = subjects[-1:], ""
        before = found[0] if (found := _NOUN.search(left) and _BEFORE.search(left)) else ""
        before = re.split(r"(?i)\b(?:the|an?|any|every|all|some|this|two)\b", before)[-1]
        if _OBJECT.search(left) and not re.match(r" ?(?:,|an? |\(|@D)", right):
            after = ""
        if not _NOUN.search(before):
            before = ""
        anew = _is_anew(left, before, right)
        outer = stance_of_phrase(clause[:start], right, attributive=True)
        lead = clause[:start]
        generic = bool(_INDEFINITE.search(lead)) and not _INTRODUCES.search(lead)
        passing = bool(re.search(r"(?i)\bassuming\b", lead)) and not re.search("rank|invert|singular", right)
        passing |= is_aside(lead)
        for subject in subjects:
            yield _with_properties(
                replace(_describe(subject, before, anew), generic=generic),
                attributes if left else (),
                outer,
                clause,
            )
            if after or predicated:
                said = _with_properties(
                    replace(_describe(subject, after, False), generic=passing), predicated, stance, clause
                )
                if re.match(r" ?(?:has|have|with|of) ", right) and said.kind != "square":
                    said = replace(said, kind="")  # what it has is not what it is
                # What could not be read after a shape does not put the shape in doubt.
                yield said if said.properties else replace(said, stance=outer)


def _is_anew(left: str, before: str, right: str) -> bool:
    """Whether a subject is introduced afresh, so that what was said of it earlier ends."""
    if before and re.search(
        r"(?i)\b(?:any|every|all|arbitrary|two|for an?|consider an?)\b(?: \S+){0,5} $", left
    ):
        return True
    if re.search(r"(?i)\b(?:any|arbitrary|general|for an?(?: [a-z]+){1,3}) $", left):
        return True
    if re.search(r"(?i)\b(?:let|suppose|if)(?: that| now)? $", left):
        return bool(re.match(r" (?:now )?(?:is|are|be|denotes?) (?:an?|any|two|arbitrary|@D\d+)\b", right))
    if re.match(r"(?i) *(?:now|this time|instead)\b", left) and re.match(r" (?:denotes?|stands? for)", right):
        return True
    return bool(re.match(r" (?:is|are|be) (?:now an?|(?:now )?(?:an? )?(?:any|arbitrary|general))\b", right))


def doubts(clause: str) -> Iterator[tuple[int | None, tuple[str, ...], bool]]:
    """The properties of each formula that a clause mentions, and whether it may deny them.

    None stands for whatever the text was speaking of.
    """
    if _ARBITRARY.search(clause):
        yield from ((subject, ("symmetric", "full column rank"), False) for subject in numbers(clause))
    if _ANY_MATRIX.search(clause):
        yield None, mentioned("symmetric, invertible, idempotent"), True
    clause = _GLOSS.sub(lambda gloss: gloss[0] if mentioned(gloss[0]) else "", clause)
    denied = bool(NEGATION.search(clause) or _CONTRARY.search(clause))
    if names := mentioned(clause):
        yield from ((subject, names, denied) for subject in numbers(clause))
        if not numbers(clause):
            yield None, names, denied
