"""What a clause says that makes a symbol other than fixed and real, and what it says of dependence.

To miss one of these would pass a false line, so a mention is enough.
"""

import re
from collections.abc import Iterator

from theory.notes.stances import NEGATION, Stance, stance_of_phrase

GROUP = r"@S\d+(?:(?: ?, (?:and )?| and )@S\d+(?! dimensional| vector))*"
_NATURES = {
    "random": r"(?<!non )(?<!not )\b(?:random(?:ly)?|stochastic(?! matri))\b"
    r"|\bi\.?i\.?d\b|\bdrawn?s?\b|\bsampled"
    r"|data (?:dependent|driven)|\bwishart|\bgaussian|\bdistributed"
    r"|\b(?:computed|chosen|selected|learn\w+|obtained|built|constructed|calculated) (?:from|using|by)"
    r"|\bsample (?:mean|variance|covariance)|\bnot (?:fixed|constant|deterministic)|\bvar(?:y|ies)\b|\bnoisy"
    r"|\bmeasured with error"
    r"|\bbootstrap|\bstopping time|\blagged|\bprior distribution"
    r"|\bresampl|\b(?:not|no longer|cannot)(?: \w+){1,2} (?=@S\d+ (?:\w+ ){1,2}(?:fixed"
    r"|constant|non ?random))"
    r"|\bendogenous|(?<!un)correlated with|\b(?:normal|uniform|bernoulli) (?:entries|variables?)",
    "estimated": r"\bestimat(?:ed(?! by)|es?|ors?)\b"
    r"|\b(?:least squares|ols) (?:slope|intercept|coefficient)s?\b",
    "indexed": r"\b(?:its|their) own\b|\bdepends? on(?= the (?:observation|unit|index|individual)\b)"
    r"|\b(?:differs?|changes?|decays?|varies)(?= (?:across|between|over|with|from \w+ to)\b)"
    r"|\b(?:halved|doubled|reduced|decreased|increased|updated)(?= (?:after|at|in) (?:each|every)\b)",
    "dependent": r"\bdepend(?:s|ing|ent)? (?:up)?on|\bfunctions? of|\bbased on|\bdetermined by|\bstatistic\b"
    r"|\bfeasible|\bempirical|\badaptive"
    r"|\bresiduals?\b(?! (?:maker|matri|var|degree|space|proj|form))"
    r"|\b(?:tuned|trained|fitted|fit)\b|\b(?:from|on|to|of|using) the (?:data|sample|residuals|responses?)\b",
    "negative": r"(?<!non )\bnegative\b(?! (?:log|binom|semi|def|corr|part|sign|of|grad|hess))"
    r"|\b(?:below|less than) zero",
    "no mean": r"\b(?:weighted|trimmed|population|geometric|harmonic|known|true) (?:mean|average)"
    r"|(?<=\d )(?:is|be|denotes?) (?:the|an?) (?!(?:\w+ ){0,3}(?:mean|average|estimat|centr|proportion))",
    "complex": r"(?<!more )\bcomplex\b(?! (?:model|design|surve|sampl|problem|eigen|root))"
    r"|\bhermitian|\bunitary|\bimaginary|\bfourier matri|\bdft\b",
    "unreal": r"\b(?:not|non) real\b|\bquaternion|\bfinite field|\bmodulo\b",
    "generic": r"\bfrom line to line|\b(?:each|every) (?:time it (?:appears|occurs)|occurrence|appearance)",
    "renamed": r"\b(?:called|denoted(?: by)?|denote by|write(?= @S\d+ for))\b"
    r"|^(?= @S\d+ (?:be|denote) the\b)",
    "matrix": r"\b(?:is|are|be) (?:(?:an?|\w+(?:ary|al|ic|ible)|square|two|both|@D\d+) )*"
    r"(?:matri|operators?\b)",
    "row": r"(?<=\d )(?:is|are|be) (?:(?!not)\w+ ){0,3}rows? vector",
    "function": r"\b(?:function|map|mapping|operator)s?(?= @S)"
    r"|(?<=\d )(?:is|are|be|denotes?) (?:[\w']+ ){0,4}(?:function|map|mapping|operator)s?\b(?! of)"
    r"|(?<=\d )the (?:\w+ ){1,2}operators?\b"
    r"|^(?= @S\d+ (?:take|act|apply|send|shift|difference|differentiate)\b)",
}
_FUNCTIONS = ("function", "functions", "map", "maps", "mapping", "mappings", "operator", "operators")
_PATTERNS = {nature: re.compile(words, re.I) for nature, words in _NATURES.items()}
PARTS = re.compile(
    r"\b(?:where|let|then|so|since|because|if|when)\b|(?<!\d)(?:, and|,| and) (?=@S|the\b|an?\b)"
    r"|(?<=\d)(?:, and|,| and) (?=the\b|an?\b|@S\d+ (?:is|an?)\b)",
    re.I,
)
_ADJACENT = re.compile(
    rf"(?:(?!\b(?:of|for|from|with|on|in|by|to|as|is|are|and)\b)[\w .]|@D){{0,40}}?({GROUP})"
)
_OF_ALL = {
    "random parameters": re.compile(
        r"(?i)\b(?:random (?:effect|coefficient|intercept|slope)|mixed (?:\w+ )?model"
        r"|prior\b(?! to)|posterior)"
    ),
    "independence": re.compile(
        r"(?i)(?<!linearly )independen(?!t variable)|uncorrelated|\bi\.?i\.?d|random sample"
    ),
    "random": re.compile(
        r"(?<!non )\b(?:random|stochastic) (?:design|regressor|covariate|predictor)"
        r"|\b(?:design|regressor|covariate|predictor)s? (?:\w+ ){1,3}(?<!non )(?<!not )(?:random|stochastic)",
        re.I,
    ),
    "complex": re.compile(
        r"(?<!extended to )(?<!ized to )(?<!more )\bcomplex (?:valued|matri|vector|entries|field|case)"
        r"|over the complex|imaginary unit|\bphasor|wave ?function|\bimpedance|roots? of unity"
        r"|\b(?:matrices|vectors|entries|scalars)(?: \w+){1,5} complex\b",
        re.I,
    ),
    "unreal": re.compile(
        r"over a finite field|\bquantum|\bqubit|\bgalois|\bGF\b"
        r"|\bboolean (?:algebra|arithmetic|product|sum|operation|semiring)|\bare boolean"
        r"|\btropical|\bsemiring|\bmax plus|\bmod(?:ulo)? (?:\d|two|@)|\b(?:binary|finite) field"
        r"|(?<!not an )\barithmetic (?:is|here)|\bfield (?:of|with) (?:\w+|@S\d+) elements"
        r"|characteristic (?:two|\d)",
        re.I,
    ),
}
_UNRELATED = r"(?:mutually |statistically |pairwise )?(?P<how>independent|uncorrelated)"
_KIND = r"(?:(?:random|normal|gaussian|standard|zero mean|@D\d+|vectors?|variables?|errors?) ?)*"
_INDEPENDENCE = (
    re.compile(rf"(?P<a>{GROUP}) (?:are|be) (?:two |also )?{_UNRELATED}(?: of each other)? ?{_KIND}", re.I),
    re.compile(rf"(?P<a>@S\d+),? (?:is |be |are )?{_UNRELATED} (?:of|from|with) (?P<b>{GROUP})", re.I),
    re.compile(rf"(?:(?<=for )|(?<=two )|(?<=the )|(?<=consider )){_UNRELATED} {_KIND}(?P<a>{GROUP})", re.I),
)
_DEPENDENCE = re.compile(
    r"\b(?:dependent(?! variable)|dependence|correlat(?:ed|ion)|endogen\w+|covar(?:y|ies)"
    r"|(?:non ?zero|cross|positive|negative) covariance|(?:arbitrary|general) random|random .* depends on)\b",
    re.I,
)


def numbers(marks: str) -> list[int]:
    return [int(number) for number in re.findall(r"@S(\d+)", marks)]


def _subjects(part: str, word: re.Match[str]) -> str:
    """The marks that a word is said of: those of its own noun phrase, or else the subject before it."""
    if word[0].endswith(_FUNCTIONS) and " " in word[0]:
        return "".join(re.findall(rf"(?<!of ){GROUP} $", part[: word.start()]))
    if word[0].endswith(_FUNCTIONS):
        return "".join(re.findall(rf"^ {GROUP}", part[word.end() :]))
    takes_object = "denote" not in word[0].lower() and word[0].endswith(
        (" on", " upon", " of", " from", " using", " by", " with")
    )
    if not takes_object and not word[0].endswith("matri") and (after := _ADJACENT.match(part, word.end())):
        return after[1]
    before = re.search(rf"(?<![Ff]or )(?<![Gg]iven )(?<!onal on ){GROUP}", part[: word.start()])
    beside = re.search(rf"{GROUP} $", part[: word.start()])
    return "".join(found[0] for found in (before, beside) if found)


def _is_of_one(clause: str) -> bool:
    """Whether "complex" describes the subject of a clause, and so leaves the other symbols real."""
    return bool(
        numbers(clause) and re.search(r"(?i)\bcomplex\b", clause) and not re.search(r"(?i)\ball\b", clause)
    )


def natures(clause: str) -> Iterator[tuple[int | None, str]]:
    """Each formula that is said to be random, complex, a function or dependent. None stands for them all."""
    for part in filter(numbers, PARTS.split(clause)):
        for nature, pattern in _PATTERNS.items():
            for found in pattern.finditer(part):
                yield from ((number, nature) for number in numbers(_subjects(part, found)))
    for nature, pattern in _OF_ALL.items():
        if pattern.search(clause) and not (nature == "complex" and _is_of_one(clause)):
            yield None, nature


def independences(clause: str) -> Iterator[tuple[list[tuple[int, int]], str, Stance]]:
    """The pairs of formulas that are plainly said to be `independent` or `uncorrelated`."""
    for pattern in _INDEPENDENCE:
        for found in pattern.finditer(clause):
            first, second = numbers(found["a"]), numbers(found.groupdict().get("b") or found["a"])
            attributive = found.start("how") < found.start("a")
            stance = stance_of_phrase(clause[: found.start()], clause[found.end() :], attributive)
            yield [(a, b) for a in first for b in second if a != b], found["how"].lower(), stance


def denies_independence(clause: str) -> bool:
    spoken = re.search(r"(?i)(?<!linearly )independen|uncorrelated", clause)
    return bool(_DEPENDENCE.search(clause) or (spoken and NEGATION.search(clause)))
