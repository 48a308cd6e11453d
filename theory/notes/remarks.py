"""Remarks: clauses with a word that the reader cannot account for. What they speak of is in doubt."""

import re
from collections.abc import Iterator, Sequence

from theory.language.operators import MOMENTS
from theory.notes.familiar import unexplained
from theory.notes.statements import Formula
from theory.notes.trees import names_in

EVERY_OPERATOR = "name"  # each link has one
CHANCE = "chance"  # a probability or a density
BAR = "bar"  # over a symbol, for the mean of its kin
_HARMLESS = re.compile(
    r"(?i)\b(?:called|known as|referred to as)(?: [a-z]+){1,4}|\bno complex\b"
    # A pointer to another place: "the assumptions listed in Section 2".
    r"|\b(?:assumptions?|model|results?|notation|definitions?) (?:\w+ly )?\w+ed"
    r" (?:above|earlier|in (?:equation|section|chapter|theorem|lemma|appendix))\b"
)
_STANDS_FOR = re.compile(
    r"(?i)\b(?:its?|they|them|their|both|former|latter"
    r"|(?:the|this|these|that|our) (?:\w+ )?(?:matri\w+|vectors?|entr\w+|rows?|columns?"
    r"|property|letters?|symbols?|names?))\b"
)
_FRAME = re.compile(  # the setting of a formula, as in "on fresh data,"
    r"(?i)\W*(?:\w\) )?(?:(?:now|but|and|so|then),? )?"
    r"(?:for|in|on|at|with(?:out)?|under|after\w*|once|outside|beyond|over|when|if|here)\b[^,@]*"
)
_CONTRASTS = re.compile(r"(?i)\b(?:now|instead|actually|however|rarely|unrealistic|in practice)\b")
_CONVENTION = re.compile(
    r"(?i)\b(?:here|throughout|we (?:use|write|work|take|measure)|denot(?!ed (?:by )?@)\w+|meant"
    r"|understood|interpreted|convention|(?<!make )(?<!makes )sense|adopt\w*|second argument"
    r"|paramet(?:e?ri[sz]\w+))\b"
)
# These are common in any prose, and lay down a convention only for the subject of their clause.
_GENERALITY = re.compile(
    r"(?i)\b(?:always|all|every(?:thing)?|below|taken|read|computed|notation|as in|in (?:this|these)"
    r"|follow(?:ing)?(?<!the following))\b"
)
# A convention is about the subject of its clause, or about what "we use".
_HEAD = re.compile(r"(?i)(?:^|(?<=,)|\b(?=we |that |where |and ))\W*(?:[\w@]+[^\w,]*){1,9}")
# A particular one, or a fact about them all, is named to be used and not to be given a meaning.
_PARTICULAR = re.compile(
    r"(?i)\b(?:its|their|conditional|outer|inner|operator|these|those|all of the) \w+(?: and \w+)?"
    r"|\bthe (?:\w+ and )?\w+ of (?:@|the|its|their|th[ie]s\w*|one)\b"
    r"|\b(?:propert\w+|homogeneity|linearity|axioms|fact|formula|distribution|calculation)"
    r" (?:of|for|that) [\w ]*"
)
_LAST_PREDICATE = re.compile(r"\b(?:is|are|be|has|have)\b(?!.*\b(?:is|are|be)\b).*")
_FOR_GOOD = re.compile(r"(?i)\b(?:throughout|conventions?|th(?:ese notes|is (?:book|course)))\b")
_ROW_VECTORS = re.compile(r"(?i)^[^@]*\bvectors (?:\w+ ){0,2}(?:are|as) (?:\w+ ){0,2}rows?\b")
# Plain words that leave the case at hand: "in the second it does not", "at any other b".
_TURNS_AWAY = re.compile(r"(?i)(?<=(?:es|is|as|do|re) )not(?= *(?:[,.]|and\b|$))|\b(?:an)?other(?= @S| case)")
_QUALIFIER = (
    r"(?:the|an?|its|their|our|true|joint|marginal|(?:un)?conditional|prior|posterior|population|total|target"
    r"|normal|gaussian|discrete|continuous|unknown|common|corresponding|usual|variance) "
)
_OF_CHANCE = (
    r"probabilit|chance|densit|distribution|likelihood|prior|posterior|p[dm]f|mass|proportion|law|model"
)
_USUAL_MEANINGS = {  # of an operator, by its letter
    "P": (_OF_CHANCE, (CHANCE,)),
    "E": (r"mean|expect|average|first moment|\w+ moment", tuple(MOMENTS)),
    "V": (r"(?:co)?variance|dispersion", tuple(MOMENTS)),
}
_SPECIMEN = re.compile(r"(?:\\\w+\{)?(?P<letter>[PpEV])\}?[(\[]")
_NAMING = re.compile(r"(?i)\b(?:let|write) @[SF](\d+)(?:(?:,| and|, and) @[SF]\d+)* (?:be|denote|for) ")
_OPERATORS = {
    r"transpos\w+|rows? vectors|vectors(?: \w+){1,4} rows?|primes?|dash(?:es)?": ("transpose",),
    r"inverses?|inversion|daggers?": ("inverse", "pinv"),
    r"traces?": ("tr",),
    r"determinants?|bars": ("det",),
    r"ranks?": ("rank",),
    r"(?:over)?bar|overline": (BAR,),
    r"norms?|lengths|distances": ("norm",),
    r"products|multiplications?|juxtaposition": ("mul",),
    r"division|fractions|quotients": ("div",),
    r"powers|exponents?|superscripts?|square roots?": ("power", "sqrt", "inverse"),
    r"expectations?|averages|(?:co)?variances|moments|standard deviations?"
    r"|(?:normal|gaussian) (?:laws?|distributions?)|(?:argument|parameter) of the (?:normal|gaussian)": tuple(
        MOMENTS
    ),
    r"sums|additions?(?<!in addition)|subtraction": ("add",),
    r"^\W*(?:\w+,? ){0,2}(?:everything|equalit(?:y|ies))(?: here| below)? (?:is|are|holds?)"
    r"(?! (?:linear|normal|gaussian|known|fixed))|arithmetic|operations"
    r"|(?<!for )(?:all|every) (?:the |our )?(?:numbers?|entr\w+|scalars?|matri\w+|vectors?|quantit\w+"
    r"|symbols?|letters?)(?! (?:@|in @|that|of|in the \w+ space))"
    r"|we work (?:in|over|on|mod\w*)(?![^,]*\blog)": (EVERY_OPERATOR,),
}


def strange_word(clause: str) -> str:
    if _ROW_VECTORS.search(clause):
        return "rows"
    if turn := _TURNS_AWAY.search(clause):
        return turn[0]
    return unexplained(_HARMLESS.sub("", clause))


def frame_of(clause: str) -> str:
    found = _FRAME.match(clause)
    return found[0] if found else ""


def changes_setting(clause: str) -> bool:
    """Whether it may move on to a case in which an earlier hypothesis fails."""
    return bool(strange_word(frame_of(clause)) or (_CONTRASTS.search(clause) and strange_word(clause)))


def outlasts_section(clause: str) -> bool:
    return bool(_FOR_GOOD.search(clause) or _ROW_VECTORS.search(clause))


def symbols_spoken_of(clause: str, formulas: Sequence[Formula], latest: Sequence[str]) -> list[str]:
    """Its own symbols, the `latest` if it has a pronoun, and those of a formula in a strange setting."""
    marked = [formulas[int(number)] for number in re.findall(r"@[SF](\d+)", clause)]
    subjects = (term for formula in marked if not formula.chains for term in formula.subjects)
    names = names_in(*(term for term in subjects if term.op in ("name", "power", "block")))
    if _STANDS_FOR.search(clause) and not names:
        names += latest
    if unexplained(_HARMLESS.sub("", frame_of(clause))):
        sides = (side for formula in marked for chain in formula.chains for side in chain.sides)
        names += names_in(*(side.term for side in sides if side.term))
    return names


def renamed_operators(clause: str, formulas: Sequence[Formula]) -> Iterator[str]:
    """Those that it introduces as something else than they usually are: "let P(A) be the odds of A"."""
    for found in _NAMING.finditer(clause):
        formula = formulas[int(found[1])]
        if not formula.chains and (call := _SPECIMEN.match(formula.math.span.text.strip("$ "))):
            usual, operators = _USUAL_MEANINGS[call["letter"].upper()]
            if not re.match(rf"(?i)(?:{_QUALIFIER})*(?:{usual})", clause[found.end() :]):
                yield from operators
    for found in re.finditer(r"@S(\d+) (?:is|be|denotes?|for|stands?|means)\b|matrix @S(\d+)", clause):
        lone = formulas[int(found[1] or found[2])].lone
        said = clause[: found.end()] + re.split(r"\bwhich\b", clause[found.end() :])[0]
        if (
            lone
            and lone.term
            and lone.term.op == "identity"
            and not re.search("(?i)identity|unit matrix", said)
        ):
            yield "identity"


def operators_spoken_of(clause: str) -> list[str]:
    """Those that it names, if it may be laying down a convention."""
    clause = _PARTICULAR.sub(" ", clause)
    if not (_CONVENTION.search(clause) or _ROW_VECTORS.search(clause)):
        if not _GENERALITY.search(clause):
            return []
        clause = _LAST_PREDICATE.sub("", clause)
    heads = " , ".join(found[0] for found in _HEAD.finditer(clause))
    return [
        op
        for words, ops in _OPERATORS.items()
        if re.search(rf"(?i)(?:^|\b)(?:{words})\b", heads)
        for op in ops
    ]
