"""The properties that a phrase gives a symbol. A phrase with one word that is not known here gives none."""

import re

_NOUN = r"(?= matri)"
_ADJECTIVES = {
    r"(?:positive|non ?negative) semi ?definite|non ?negative definite|psd": ("positive semidefinite",),
    rf"(?:(?:variance )?covariance|variance|dispersion|kernel|gram){_NOUN}": ("positive semidefinite",),
    r"(?:strictly )?positive definite|s?pd": ("positive definite",),
    r"(?:skew|anti) ?symmetric": ("skew",),
    r"symmetric": ("symmetric",),
    r"diagonal": ("diagonal",),
    r"invertible|non ?singular|regular(?= matri| @D| *$)": ("invertible",),
    r"orthogonal project(?:ion|or)s?": ("projector", "idempotent"),
    r"(?:orthogonal|orthonormal|rotation|permutation)(?= matri| *$| and| @D)": ("orthogonal",),
    rf"idempotent|projection{_NOUN}|projectors?": ("idempotent",),
    r"(?:strictly )?positive": ("positive",),
    r"non ?zero": ("nonzero",),
}
_POSSESSIONS = {
    r"full column ranks?|column full rank|(?:linearly )?independent columns": ("full column rank",),
    r"full row ranks?|(?:linearly )?independent rows": ("full row rank",),
    r"full ranks?": ("full rank",),
    r"orthonormal columns": ("orthonormal columns",),
}
_NEUTRAL = (
    r"(?:that|which) (?:is|are)|(?:that|which)(?= has| have)"
    r"|an?|the|any|two|three|some|both|also|again|always|and|is|real(?: valued)?|square|known|unknown|fixed"
    r"|given|arbitrary|constant|non ?random|non ?stochastic|deterministic|random|matrix|matrices|vectors?"
    r"|scalars?|numbers?|constants|parameters?|integers?|column(?= vector)|row(?= vector)|design|model|data"
    r"|weights?|weighting|hat|regressor|coefficient|transition|precision|information|correlation|error|noise"
    r"|large|small|new|second|adjacency|distance|similarity|centering|centring"
    r"|hessian|laplacian|toeplitz|banded|scatter|scale|scaling|loadings?|eigenvalue|eigenvector"
    r"|observation|covariate|predictor"
    r"|input|feature|contrast|restriction|constraint|residual maker|annihilator|transformation"
    r"|penalty|tuning|regulari[sz]ation|ridge|sample|population|prior|posterior|complementary|sparse"
    r"|(?:upper|lower) triangular|tridiagonal|singular|rectangular|dimensional|@D\d+"
    r"|@S\d+ (?:by|x) @S\d+|@S\d+(?= dimensional| (?:\w+ )?vector)"
    r"|(?:size|order|dimensions?|length|rank) @[DS]\d+"
)
_PHRASES = {
    re.compile(rf"(?:{words})\b[ ,]*", re.I): names
    for words, names in (*_POSSESSIONS.items(), *_ADJECTIVES.items(), (_NEUTRAL, ()))
}
_OWNED = frozenset(name for names in _POSSESSIONS.values() for name in names)
_OWNS = re.compile(r"(?:of|with|has|have|having)\b *", re.I)
_WAIVER = re.compile(r"[ ,(]*(?:but |though )?not necessarily ")
_CONTENTS = re.compile(r"(?:of|containing|holding|having|consisting of|representing|formed|called)\b")
_DEFINITE = ("positive definite", "positive semidefinite")
_RANKS = ("invertible", "positive definite", "orthogonal", *sorted(_OWNED))
MORE_COLUMNS = r"more (?:variables|predictors|regressors|covariates|features|parameters|columns) than"
# What is in doubt once a word with this stem is denied or qualified.
_STEMS = {
    r"symmetr|skew|triangular|cross|off diagonal": ("symmetric", "skew", "diagonal", "projector", *_DEFINITE),
    r"diagonal": ("diagonal", "symmetric"),
    r"invertib|singular(?! v)|rank|collinear|dependent (?:col|row)|linearly|inverse": _RANKS,
    MORE_COLUMNS: _RANKS,
    r"definite|covariance matri": _DEFINITE,
    r"orthogonal|orthonormal": ("orthogonal", "orthonormal columns", "projector"),
    r"idempoten|project": ("idempotent", "projector"),
    r"positiv|negativ": ("positive", "nonnegative", *_DEFINITE),
    r"zero|cent[er]+d|\bbiased": ("nonzero", "centred"),
    r"heterosk|heterosc|homosk|homosc|autocorr|(?:constant|equal) variance|spherical": ("spherical",),
}


def read_properties(phrase: str) -> tuple[tuple[str, ...], str]:
    """The properties in the words that are known at the start of a phrase, and the rest of it."""
    found, rest = _read_known(phrase)
    if re.search(r"matri(?:x|ces) $", phrase.removesuffix(rest)) and _CONTENTS.match(rest):
        rest = "whose " + rest
    if waiver := _WAIVER.match(rest):
        waived, after = _read_known(rest[waiver.end() :])
        if waived:
            doubted = mentioned(" ".join(waived))
            return tuple(name for name in found if name not in doubted), after
    return found, rest


def _read_known(phrase: str) -> tuple[tuple[str, ...], str]:
    phrase, found, owning = phrase.lstrip(), list[str](), False
    while phrase:
        if joint := _OWNS.match(phrase):
            rest = phrase[joint.end() :]
            owned = any(words.match(rest) and _OWNED.intersection(names) for words, names in _PHRASES.items())
            if not owned and not re.match(r"(?:size|order|dimensions?|length|rank) @|@D|both\b", rest):
                break
            phrase, owning = rest, True
        matches = ((words.match(phrase), names) for words, names in _PHRASES.items())
        match, names = next((pair for pair in matches if pair[0]), (None, ()))
        # "and B", "and the ..." and ", a ..." start another clause.
        if not match or re.match(r"(?:and |, )+(?:@S|the\b|an?\b)", phrase):
            break
        if owning and names and not _OWNED.issuperset(names) and match[0].startswith(("diag", "pos", "non")):
            break
        found += names
        ends = re.search(r", *$", match[0]) and not re.match(
            r"(?:and )?(?:symm|pos|idem|invert|non|full|diag|orth|real|square|@D)", phrase[match.end() :]
        )
        phrase = phrase[match.end() :]
        if ends:
            return tuple(dict.fromkeys(found)), ", " + phrase
        if match[0].strip() == "and" and not any(words.match(phrase) for words in (*_PHRASES, _OWNS)):
            return tuple(dict.fromkeys(found)), "and " + phrase
    return tuple(dict.fromkeys(found)), phrase


def mentioned(words: str) -> tuple[str, ...]:
    """The properties that some words bear on, whatever they say of them."""
    words = words.casefold()  # a search that ignores case is several times slower
    found = (name for stem, names in _STEMS.items() if re.search(stem, words) for name in names)
    return tuple(dict.fromkeys(found))
