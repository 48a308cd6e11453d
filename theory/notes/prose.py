"""What a sentence says about its symbols, and in what mood it states its formulas.

In a sentence, each formula is a mark: `@S3` for a subject (formula 3 starts with a symbol or is an
expression), `@D3` for dimensions such as n x p, and `@F3` for anything else.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto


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
    r"|naive\w*|disprove|whether"
    r"|not (?:true|hold|the case|generally|in general|always|necessarily|valid|correct|equivalent|have|equal)"
    r"|no longer|never|cannot|fails?|counterexample|approximat\w+|asymptotic\w*"
    r"|ignor\w+|up to|dropping|roughly",
}
_MOOD_PATTERNS = {mood: re.compile(rf"\b(?:{words})\b", re.I) for mood, words in _MOODS.items()}
_PROPERTIES = {
    "positive semidefinite": r"(?:positive|non ?negative) semi ?definite|non ?negative definite|psd"
    r"|(?:covariance|variance|dispersion|kernel|gram) matri",
    "positive definite": r"positive definite|\bs?pd\b",
    "skew": r"(?:skew|anti) ?symmetric",
    "symmetric": r"(?<!skew )(?<!anti )\bsymmetric",
    "diagonal": r"(?<!block )\bdiagonal(?! (?:element|entr))",
    "invertible": r"\binvertible|non ?singular|\bregular\b",
    "full column rank": r"full column ranks?|column full rank|independent columns",
    "full row rank": r"full row ranks?|independent rows",
    "full rank": r"full ranks?",
    "orthonormal columns": r"orthonormal columns",
    "orthogonal": r"(?<!semi )\b(?:orthogonal|orthonormal|unitary|rotation|permutation)"
    r"(?= matri|\s*$| and| @D)",
    "projector": r"orthogonal project(?:ion|or)",
    "idempotent": r"idempotent|projection matri|projector",
    "positive": r"\bpositive(?! (?:semi|definite|entr|eigen|diag))",
    "nonzero": r"\bnon ?zero(?! (?:entr|eigen|elem))",
}
_PROPERTY_PATTERNS = {name: re.compile(pattern, re.I) for name, pattern in _PROPERTIES.items()}
# Words that promise more structure than a declaration can hold.
_SPECIAL = re.compile(
    r"residual|fitted|estimat|eigen|singular v|inverse|root|solution|solves|gain|cholesky|cent[er]+d|project"
    r"|optim|minimi|maximi|triangular|permutation|standardi|annihilat|hat matrix"
    r"|unit|basis|ones|sum of|mean of"
    r"|orthogonal|normali|stochastic|indicator|dumm|select|factor|contrast|average|commut",
    re.I,
)
_STOP = (
    r"that|which|such|where|if|then|whose|so|while|when|since|because|for|to|in|on|from|by|as|but|we|it|is|are"
    r"|be|has|have|let|at|between|given"
)
_SIZE = r"@D\d+|@S\d+(?= dimensional| vector| by @| x @)|(?<=by )@S\d+|by(?= @S)"
_WORD = rf"(?:{_SIZE}|(?!(?:{_STOP})\b)[A-Za-z'’]+)"
_GROUP = re.compile(r"@S\d+(?:(?: ?, (?:and )?| and )@S\d+(?! dimensional| vector))*")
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
_NO_FURTHER = r"\b(?:not|neither|or|and (?:the|an?|@[SD]))\b"
_LENGTH = re.compile(
    r"@S(\d+) (?:dimensional )?(?:\w+ )?vector|vector (?:\w+ ){0,3}(?:length|dimension|size) @S(\d+)"
)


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


def mood_of(text: str) -> Mood:
    mood = Mood.PLAIN
    for one, pattern in _MOOD_PATTERNS.items():
        if pattern.search(text):
            mood |= one
    return mood


def tidy(text: str) -> str:
    """Prose without markup and hyphens."""
    text = re.sub(r"\\(?:begin|end|label|ref|eqref|cite\w*|index)\{[^{}]*\}|\\[a-zA-Z]+|</?\w+>", " ", text)
    return re.sub(r"[\s~*_{}\[\]\\-]+", " ", text.replace("@", " "))


def _describe(subject: int, said: str, anew: bool) -> Description:
    own = re.split(
        r"\b(?:of|with|containing)\b(?! (?:full|size|dim|order|length|@D|orthonormal col|linearly))", said
    )
    head = own[0] if own[0].strip() else said
    kinds = [("row", r"row vector"), ("vector", "vector"), ("square", "square"), ("matrix", "matri[xc]")]
    kinds += [
        (
            "scalar",
            r"scalars?\b|numbers?\b|eigenvalues?\b|constants? ?$|(?:tuning|regulari.ation|penalty) parameter",
        )
    ]
    dimensions, length = re.search(r"@D(\d+)", said), _LENGTH.search(said)
    pair = re.search(r"@S(\d+) (?:by|x) @S(\d+)", said)
    properties = tuple(name for name, pattern in _PROPERTY_PATTERNS.items() if pattern.search(head))
    fixed = re.search(r"(?i)non ?(?:random|stochastic)|constant|fixed|deterministic", said)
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
        properties,
        bool(_SPECIAL.search(said))
        and not {"orthogonal", "projector", "orthonormal columns"} & set(properties),
        False if fixed else True if re.search(r"(?i)\brandom\b", head) else None,
        anew,
    )


def descriptions(sentence: str) -> Iterator[Description]:
    """What the noun phrase before each subject, and the predicate after it, say."""
    for group in _GROUP.finditer(sentence):
        left, subjects = sentence[max(group.start() - 150, 0) : group.start()], re.findall(r"\d+", group[0])
        if re.match(
            r" (?:dimensional|vector|by @|x @)", sentence[group.end() : group.end() + 14]
        ) or left.endswith(" by "):
            continue
        if len(subjects) > 1 and re.match(r" (?:is|has) ", sentence[group.end() :][:5]):
            if found := _AFTER.match(sentence, group.end()):
                yield _describe(int(subjects.pop()), re.split(_NO_FURTHER, found["said"])[0], False)
            continue
        before = found[0] if (found := _BEFORE.search(left)) else ""
        before = re.split(r"(?i)\b(?:the|an?|any|every|all|some|this|two)\b", before)[-1]
        after = found["said"] if (found := _AFTER.match(sentence, group.end())) else ""
        if re.search(r"(?i)columns of (?:the )?(?:\w+ )?$", left):
            after = re.sub(r"(independent|orthonormal)\b.*", r"\1 columns", after) * bool(
                re.search("independent|orthonormal", after)
            )
        elif _OBJECT.search(left) and not re.match(r" ?(?:,|an? |\(|@D)", sentence[group.end() :][:4]):
            after = ""
        after = re.split(_NO_FURTHER, after)[0]
        if not re.search(
            r"(?i)(?:matri(?:x|ces)|vectors?|scalars?|constants?|parameters?|eigenvalues?"
            r"|@D\d+|estimat\w+|residuals?|of \w+) $",
            before,
        ):
            before = ""
        anew = bool(
            re.search(r"(?i)\b(?:any|every|all|arbitrary|two|for an?)\b(?: \S+){0,5} $", left) and before
        )
        anew |= bool(
            re.search(r"(?i)\b(?:let|suppose|if)(?: that)? $", left)
            and re.match(r"(?:an?|any|two|@D\d+) ", after)
        )
        for subject in map(int, subjects):
            yield _describe(subject, before, anew)
            if after:
                yield _describe(subject, after, anew)
