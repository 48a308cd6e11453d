"""Notation to which the text gives a meaning of its own: "a prime denotes the derivative"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from theory.language import Term
from theory.language.operators import MOMENTS
from theory.notes.familiar import unfamiliar
from theory.notes.statements import Formula


@dataclass(frozen=True)
class _Mark:
    ops: tuple[str, ...]  # that it is read as
    typed: str  # in a formula
    called: str  # in prose
    standard: str  # the meaning that it is read with
    unless: str = "(?!)"  # the spellings of those operators that are not this mark


_TRANSPOSE = "transpos"
_PRODUCT = "(?:inner |dot |scalar )?product|multiplication"
_STAR = r"(?:\*|\\ast|\\star)"
MARKS = {
    "a pair of brackets": _Mark(("block",), "(?!)", "(?!)", "block"),
    "square brackets or braces": _Mark(
        ("name", "add", "mul", "div", "neg"), "(?!)", "(?!)", "(?!)", r"^(?!(?:\\left ?)?(?:\[|\\\{))"
    ),
    "an order": _Mark((), "(?!)", "(?!)", "semi ?definite|l[oö]e?wner"),
    "prime": _Mark(
        ("transpose",), r"'|\\prime", "primes?|dash(?:es)?|apostrophes?", _TRANSPOSE, r"(?:T|top|cal)\W*$"
    ),
    "^T": _Mark(
        ("transpose",),
        r"\^\W*(?:\\\w+\{)?(?:[Tt]\b|\\?top|\\?intercal)",
        "superscripts?",
        _TRANSPOSE,
        r"'$|prime\W*$",
    ),
    "^+": _Mark(
        ("pinv",), r"\^\{?(?:\+|\\dagger)", "daggers?|superscript plus", "moore penrose|pseudo ?inverse"
    ),
    "^{-1}": _Mark(("inverse",), r"\^\{-1\}", "(?!)", "inverse|reciprocal|precision|information"),
    "a power": _Mark(
        ("power", "sqrt"), r"\^\{?(?:2|1/2|-1/2)|\\sqrt", "powers|square roots", "square|power|root"
    ),
    "bars": _Mark(
        ("det", "norm"),
        r"(?<![\\|])\|(?!\|)|\\[lr]?vert",
        "(?:vertical )?bars|vertical lines",
        "determinant",
        r"^\\?\w*\W?det|^\\\||Vert",
    ),
    "a norm": _Mark(
        ("norm",),
        r"\\\||\\[lr]?Vert|\|\|",
        "norms?|double bars",
        r"euclidean|length|norm(?! (?:is|induced|given|defined))",
        r"_\{?[2F]",
    ),
    "a circle": _Mark(
        ("hadamard",), r"\\circ|\\odot", "circles?", "hadamard|schur|(?:entry|element|component) ?wise"
    ),
    r"\otimes": _Mark(("kron",), r"\\otimes", "(?!)", "kronecker|tensor"),
    "a star": _Mark(("mul",), rf"^\w?{_STAR}\w?$", "asterisks?", _PRODUCT, rf"(?s)^(?!.*{_STAR})"),
    "a dot": _Mark(("mul",), r"^\w?\\cdot\w?$", "(?!)", _PRODUCT, r"(?s)^(?!.*\\cdot)"),
    "a cross": _Mark(("mul",), r"^\w?\\times\w?$", "(?!)", _PRODUCT, r"(?s)^(?!.*\\times)"),
    "angle brackets": _Mark(("mul",), r"\\langle", "angle brackets", _PRODUCT, r"^(?!.*\\langle)"),
    "a product": _Mark(
        ("mul",),
        "(?!)",
        "juxtaposition|products|multiplication",
        _PRODUCT,
    ),
    "a sum": _Mark(("add",), r"^\+$", "addition|plus sign", "sum|addition"),
    "a mean": _Mark(("E",), r"^(?:\\\w+\{E\}|\\E|E)[(\[]|^\\mathbb\{E\}$", "expectations", "expect|mean"),
    "a variance": _Mark(
        ("Var", "Cov"), r"(?i:^\W*(?:\w+\{)?(?:var|cov)\b)|^V[(\[]", "(?!)", "(?:co)?variance|dispersion"
    ),
    "a trace": _Mark(("tr",), r"(?i)^\W*(?:\w+\{)?tr\b", "(?!)", "trace|sum of (?:the |its )?diagonal"),
}
_NAMES = (
    r"(?:will |always |here |now )?(?:denotes?|stands? for|means?|indicates?|signif\w+|represents?|marks?)\b"
)
_IS = r"(?:is|are|be)\b"
_VERB = re.compile(rf"for|to denote|to mean|we mean|{_NAMES}|(?P<copula>{_IS})|(?=the|an?\b)")
_USUAL = (
    r"(?:the|its|their|an?|usual|standard|ordinary|matrix|vector|unique|symmetric|positive|squared|taken)"
)
_WRITES = re.compile(r"(?i)\b(?:writ(?:e|ing)|use|denote by|by|notation|symbol) $")
_OFTEN_NAMED = ("E", "Var", "Cov", "power", "mul")  # "s^2 denotes the spread" is of `s`, and not of squares
_IN_ANOTHER_SENSE = re.compile(
    r"(?i)(?:entry|element|component|coordinate|point) ?wise|entry by entry|absolute|derivative|conjugate"
    r"|\b(?:sample|empirical|weighted|maximum(?! likelihood)|largest|spectral|operator|cholesky"
    r"|modulo|convolution|composition|energy|value (?:function|of the state)|linear (?:predictor|projection)"
    r"|conditional|hadamard|kronecker|taxicab|manhattan|nuclear|mahalanobis|sup|induced|unequal)\b"
)
_ENTRYWISE = r"(?:entry|element|component) ?wise|entry by entry"
_EINSTEIN = "repeated ind(?:ex|ices)|summation convention|einstein (?:summation|notation)"
# A mark, by its name or a specimen, in one clause with these words, whatever the grammar.
_OTHER_SENSES = {
    "a pair of brackets": ("brackets", "commutator|lie bracket"),
    "square brackets or braces": ("(?:integer|integral|fractional) part|greatest integer|iverson", ""),
    "a product": (_EINSTEIN, _EINSTEIN),
    "a circle": ("composition|composed", ""),
    "a star": ("convolutions?|convolved", ""),
    "a cross": (r"cross products?(?! (?:term|matri|of the (?:res|dev|err)))", r"\b(?:three|3|vectors?)\b"),
    "angle brackets": ("(?:weighted|mahalanobis|induced) inner product", ""),
    "prime": ("prime[sd]?|dash(?:es)?|apostrophes?", "derivative|conjugate|unprimed"),
    "^+": (
        "daggers?",
        r"(?<!penrose )(?:generali[sz]ed|g) inverse(?!.*penrose)|positive part|conjugate|adjoint",
    ),
    "^{-1}": ("(?!)", rf"generali[sz]ed inverse|pseudo ?inverse|{_ENTRYWISE}"),
    "bars": ("bars", rf"absolute values|cardinalit|{_ENTRYWISE}"),
    "a norm": (
        "norms?",
        r"(?:use|throughout|always|with)\b.*\b(?:max\w*|sup\w*|taxicab|manhattan|weighted) norm"
        "|sum of (?:the |its )?absolute",
    ),
    "an order": ("inequalities|comparisons|orderings?", _ENTRYWISE),
}
_CALLED = (*(mark.called for mark in MARKS.values()), *(called for called, _ in _OTHER_SENSES.values()))
_NOUNS = re.compile(rf"(?i)\b(?:{'|'.join(dict.fromkeys(_CALLED))})")  # few clauses name any mark
_FUNCTION = re.compile(r"(?:[fghb]|\\(?:rho|psi|phi|ell))(?:'|\^\{?\\prime)")  # whose prime is its own affair
# To explain the L1 norm leaves plain bars alone.
_OF_NO_KIND = "(?<!l1 )(?<!infinity )(?<!operator )(?<!conditional )(?<!iterated )"
_NAMES_ITS_KIND = re.compile(r"(?:\||Vert)_(?!\{?2)|\\(?:theta|beta|mu|lambda)")
_LONGEST_SPECIMEN = 40  # characters, in a formula that only shows a mark
_LISTED = re.compile(r"@[SF]\d+(?:(?: ?, | and | ?, and )@[SF]\d+)*")
_INTRODUCES = re.compile(r"(?i)\b(?:let|take|consider|given|all|any|every|two|pairs?)(?: [a-z]+){0,3} $")
_ANOTHER = re.compile(r" (?:be|is) (?:another|an? (?:second|different|new))\b")
_T_AS_POWER = re.compile(r"(?:power|exponent|raised to(?: the)?) @S(\d+)|@S(\d+) (?:th power|fold product)")


def _is_standard(mark: _Mark, predicate: str) -> bool:
    return bool(re.match(rf"(?i) *(?:{_USUAL} )*(?:{mark.standard})", predicate))


def _typed(formula: Formula) -> str:
    return "".join(token.text for token in formula.math.tokens).replace(" ", "")


def _is_specimen(formula: Formula) -> bool:
    """Whether a formula shows one mark, alone or on bare symbols."""
    if formula.chains or formula.lone is None:
        return False
    term = formula.lone.term
    return term is None or (bool(term.args) and all(arg.op == "name" for arg in term.args))


def _shows(formula: Formula, name: str) -> bool:
    term = formula.lone.term if formula.lone and _is_specimen(formula) else None
    return term is not None and is_written_with(term, name) and not _FUNCTION.match(_typed(formula))


def _bare_marks(typed: str, lead: str, rest: str) -> Iterator[str]:
    """A mark that stands with no symbol is being explained, and only its standard meaning is harmless."""
    has_symbols = re.search("[a-zA-DF-Z=:]", re.sub(r"\\\w+|(?i:var|cov|tr)", "", typed))
    # With a subscript it is another norm, and no symbol of the claim language.
    has_symbols = has_symbols or _NAMES_ITS_KIND.search(typed)
    if len(typed) > _LONGEST_SPECIMEN or has_symbols or typed in ("^2", "^{2}"):
        return
    words = f"{lead.rpartition('@')[2]} {rest.partition('@')[0]}"
    marks = {name: mark for name, mark in MARKS.items() if re.search(mark.typed, typed)}
    usual = (
        rf"(?i)\b(?:{_USUAL}|for|denotes?|means) \W{{0,2}}(?:{mark.standard})" for mark in marks.values()
    )
    qualified = marks.keys().isdisjoint(("a circle", r"\otimes")) and _IN_ANOTHER_SENSE.search(words)
    if qualified or not any(re.search(pattern, words) for pattern in usual):
        yield from marks


def _shown(formula: Formula, lead: str, rest: str) -> Iterator[tuple[str, Term | None]]:
    """The marks of a specimen that the words around it explain."""
    if formula.lone and formula.lone.term is None and not formula.chains:
        yield from ((name, None) for name in _bare_marks(_typed(formula), lead, rest))
        return
    verb = _VERB.match(rest)
    names = verb and (_WRITES.search(lead) or re.match(_NAMES, rest))
    if not verb or not (names or verb["copula"]) or not _is_specimen(formula):
        return
    term, predicate, typed = formula.lone.term if formula.lone else None, rest[verb.end() :], _typed(formula)
    marks = {name: mark for name, mark in MARKS.items() if re.search(mark.typed, typed)}
    if any(_is_standard(mark, predicate) for mark in marks.values()):
        return
    assert term is not None
    strange = re.match(r" *(?:the|an?|any|its)\b", predicate) and unfamiliar(predicate.partition(",")[0])
    for name in (name for name, mark in marks.items() if term.op in mark.ops):
        if term.op in _OFTEN_NAMED:
            is_of_number = term.op == "power" and term.value == 2 and typed.lstrip("\\")[:1].islower()
            if strange and _IN_ANOTHER_SENSE.search(predicate) and not is_of_number:
                yield name, None if names and term.op in MOMENTS else term
        elif names or (strange and _IN_ANOTHER_SENSE.search(predicate)):
            yield name, term if _FUNCTION.match(typed) else None
        elif strange:
            yield name, term


def _primed_twins(clause: str, formulas: Sequence[Formula]) -> Iterator[Term]:
    """Each `x'` that a clause brings in as another symbol than `x`."""
    for found in _LISTED.finditer(clause):
        listed = [formulas[int(number)] for number in re.findall(r"\d+", found[0])]
        terms = [term for formula in listed for term in formula.subjects]
        lead, rest = clause[: found.start()], clause[found.end() :]
        introduced = _INTRODUCES.search(lead) or any(formula.declarations for formula in listed)
        for term in terms:
            is_primed = is_written_with(term, "prime") and term.args[0].op == "name"
            if is_primed and (_ANOTHER.match(rest) or (introduced and term.args[0] in terms)):
                yield term


def _is_explained(mark: _Mark, clause: str) -> bool:
    """Whether a clause calls a mark by its name, and gives it another meaning than the standard one."""
    noun = rf"(?i){_OF_NO_KIND}\b(?:{mark.called})(?: @[SF]\d+| here| below| of(?: \w+){{1,2}})?"
    subject = re.search(rf"{noun} (?:{_NAMES}|(?P<copula>{_IS}))", clause)
    if not subject:
        return False
    predicate = clause[subject.end() :]
    explained = not subject["copula"] or _IN_ANOTHER_SENSE.search(predicate)
    return bool(explained) and not _is_standard(mark, predicate)


def redefined(clause: str, formulas: Sequence[Formula]) -> Iterator[tuple[str, Term | None]]:
    """Each mark that a clause explains otherwise than it is read, with the one term if it is only that."""
    for found in re.finditer(r"@[SF](\d+) ", clause):
        yield from _shown(formulas[int(found[1])], clause[: found.start()], clause[found.end() :])
    yield from (("prime", term) for term in _primed_twins(clause, formulas))
    has_noun = bool(_NOUNS.search(clause))
    if has_noun:
        yield from ((name, None) for name, mark in MARKS.items() if _is_explained(mark, clause))
    subjects = (formulas[int(number)] for number in re.findall(r"@S(\d+)", clause))
    specimens = list(filter(_is_specimen, subjects))
    for name, (called, sense) in _OTHER_SENSES.items():
        shown = any(_shows(formula, name) for formula in specimens)
        is_spoken_of = shown or (has_noun and re.search(rf"(?i)\b(?:{called})\b", clause))
        if is_spoken_of and re.search(f"(?i){sense}", clause):
            yield name, None
    for found in _T_AS_POWER.finditer(clause):
        if _typed(formulas[int(found[1] or found[2])]) in ("T", "t"):
            yield "^T", None


def is_written_with(term: Term, name: str) -> bool:
    mark = MARKS[name]
    return term.op in mark.ops and not (term.span and re.search(mark.unless, term.span.text))
