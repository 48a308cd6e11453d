"""Which symbols of a link are random. A link is unreadable if one would have to be fixed against the text."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from theory.language import Claim, Relation, Term, builders, subterms
from theory.language.operators import BINDERS, MOMENTS, OPERATORS, Degree
from theory.notes import trees
from theory.notes.dependence import letters_behind
from theory.notes.knowledge import Entry, Knowledge
from theory.notes.macros import Unreadable
from theory.notes.symbols import Notation, Symbol
from theory.notes.vocabulary import INDEX_LETTERS

PARAMETERS = frozenset(
    ["beta", "theta", "alpha", "gamma", "mu", "lambda", "sigma", "tau", "rho", "a", "b", "c"]
)
ERRORS = frozenset(["epsilon", "u", "v", "w", "eta"])
_STATES = frozenset(["alpha", "beta", "gamma", "theta", "mu", "a", "b"])  # which may have laws of their own
_ALWAYS_FIXED = frozenset(["beta", "mu", "sigma", "n"])  # unless the text says that they are random
_CONSTANTS = frozenset(["delta", "phi", "psi", "kappa", "pi"])
_COUNTS = frozenset("nNT")
_PLAIN = Entry()
_SECOND_MOMENTS = ("Var", "Cov", "MSE", "MSEM")


def is_parameter(symbol: Symbol) -> bool:
    """Whether custom takes a symbol to be fixed."""
    is_state = symbol.letter in _STATES and "t" in symbol.indices
    is_usual = symbol.letter in PARAMETERS or symbol.letter in tuple("ABCDFGHKLMPQR")
    return is_usual and not (symbol.accents or is_state)


def is_usually_fixed(notation: Notation, symbol: Symbol) -> bool:
    """Whether it is a parameter, a size or an index, and does not change with time."""
    is_count = symbol.letter in (*_COUNTS, *INDEX_LETTERS, *notation.sizes) and symbol.letter != "T"
    is_constant = (is_parameter(symbol) or symbol.letter in _CONSTANTS) and symbol.letter != "R"
    return (is_count or is_constant) and (symbol.capital or "t" not in symbol.indices)


def as_fixed(name: str) -> Relation:
    """The guess that a symbol is not random."""
    return Relation("=", builders.applied("Var", builders.named(name)), builders.ZERO_TERM)


def is_coefficient(symbol: Symbol) -> bool:
    return symbol.letter in _STATES and not symbol.accents


def is_said_random(knowledge: Knowledge, name: str) -> bool:
    """Whether the text, or a hat, makes a symbol random."""
    entry, symbol = knowledge[name], knowledge.notation.symbol(name)
    if entry.pinned:
        return knowledge.meaning(name).has_law
    if knowledge.random_design and symbol.letter in ("X", "x"):
        return True
    if entry.random is not None:
        return entry.random
    return "hat" in symbol.accents or knowledge.meaning(name).has_law


def is_fixed(knowledge: Knowledge, name: str) -> bool:
    """Whether nothing that a symbol is made of can be random."""
    for other, meaning in knowledge.closure([builders.named(name)]).items():
        entry, symbol = knowledge[other], knowledge.notation.symbol(other)
        is_design = other in knowledge.oblong or (entry.in_model and not entry.random)
        is_greek = symbol.letter in _CONSTANTS and not (symbol.accents or symbol.indices)
        is_plain = (is_parameter(symbol) or is_greek) and not (symbol.arguments or symbol.label)
        is_plain &= not (knowledge.random_parameters and is_coefficient(symbol))
        is_size = other in knowledge.notation.sizes or other in _COUNTS
        is_constant = entry.random is False or is_design or is_plain or is_size
        if meaning.body is None and (entry.dependent or entry.odd_word or not is_constant):
            return False
        if entry.response or is_said_random(knowledge, other):
            return False
    return True


def outside_means(notation: Notation, terms: Sequence[Term]) -> frozenset[str]:
    """The symbols that terms write outside every moment, however that is conditioned, or end sums with."""
    names = set[str]().union(*map(trees.outside_moments, terms))
    ends = (term.value.letters for term in subterms(terms) if term.op in BINDERS)
    calls = [name for name in names if name in notation.calls and not notation.moment(name)]
    return frozenset(names).union(
        "n", *ends, *(outside_means(notation, notation.calls[x].parts) for x in calls)
    )


def subjects_of_moments(terms: Sequence[Term]) -> set[str]:
    """The symbols that have a moment all to themselves, which nobody writes of a constant."""
    arguments = (arg for term in subterms(terms) if term.op in ("E", "Var", "Cov") for arg in term.args)
    wholes = (arg.args[0] if arg.op == "select" else arg for arg in arguments)
    return {arg.value for arg in wholes if arg.op == "name"}


def refuse_as_fixed(knowledge: Knowledge, names: Collection[str], random: Collection[str]) -> None:
    """`names` stand inside moments, and are about to be taken as fixed."""
    letters = {knowledge.notation.symbol(name).letter for name in random}
    for name in sorted(names):
        entry, symbol = knowledge[name], knowledge.notation.symbol(name)
        fixed = entry.random is False and (entry.in_model or not entry.dependent)
        if entry.pinned or (fixed and not is_said_random(knowledge, name)):
            continue
        if entry.odd_word and not entry.in_model and symbol.letter not in _ALWAYS_FIXED:
            described = f'`{name}` is described with the word "{entry.odd_word}"'
            raise Unreadable(f"{described}, so it may be random; if it is not, call it fixed")
        inner = symbol.indices if symbol.arguments or symbol.label else frozenset()
        if symbol.arguments:
            inner |= letters_behind(knowledge, builders.named(name)) - {symbol.letter}
        holds = inner & letters or any(knowledge.entries.get(each, _PLAIN).random for each in inner)
        part = symbol.letter in letters and (symbol.accents or (symbol.subscript and not symbol.capital))
        if is_said_random(knowledge, name) or entry.dependent or part or holds:
            raise Unreadable(f"`{name}` may be random, and here it could only be read as fixed")


def refuse_as_constant(knowledge: Knowledge, names: Iterable[str]) -> None:
    """`names` stand in a logarithm or an exponential inside a moment, and are about to be taken as fixed."""
    for name in names:
        fixed = knowledge[name].random is False or is_parameter(knowledge.notation.symbol(name))
        if is_said_random(knowledge, name) or not (fixed or name in knowledge.notation.sizes):
            raise Unreadable(f"it holds the moment of a function of `{name}`, which may be random")


def check_conditions(knowledge: Knowledge, terms: Sequence[Term]) -> None:
    """Conditioning on the regressors only says that they are fixed. Any other is beyond the language."""
    moments = [term for term in subterms(terms) if term.op in MOMENTS]
    for end in {end for term in subterms(moments) if term.op in BINDERS for end in term.value.letters}:
        random = (
            knowledge.notation.symbol(name) for name, entry in knowledge.entries.items() if entry.random
        )
        if any(symbol.letter == end for symbol in random):
            raise Unreadable(f"it holds the moment of a sum whose range rests on `{end}`, which is random")
    for name in {name for moment in moments for name in moment.value or ()}:
        entry, symbol = knowledge[name], knowledge.notation.symbol(name)
        given = [moment for moment in moments if name in (moment.value or ())]
        if any(term.op in BINDERS and term.value.letter in symbol.indices for term in subterms(given)):
            raise Unreadable(f"it holds a sum over all the `{name}`, given only one of them")
        everywhere = all(name in (moment.value or ()) for moment in moments)
        averaged = knowledge.closure(arg for moment in moments for arg in moment.args)
        inside = name in averaged and averaged[name].body is None
        rests = knowledge.closure([builders.named(name)])
        varies = entry.response or any(meaning.has_law for meaning in rests.values())
        varies |= symbol.letter in PARAMETERS and is_said_random(knowledge, name)
        regressor = symbol.letter in ("X", "x", "Z") or symbol.letter in PARAMETERS
        design = entry.in_model or entry.random is False or entry.pinned or name in knowledge.oblong
        if everywhere:
            lawless = not any(meaning.has_law for other, meaning in averaged.items() if other != name)
            sound = (inside and lawless) or (regressor and not varies)
        else:
            modelled = regressor and any(knowledge[other].in_model for other in averaged)
            fixed = (
                design or modelled or symbol.letter in PARAMETERS or (symbol.bold and symbol.letter == "X")
            )
            sound = fixed and not varies and not is_said_random(knowledge, name)
        if not sound:
            raise Unreadable("it holds a moment that is conditional on something random")


def _degree(term: Term, vectors: Collection[str]) -> int:
    """In the random vectors. Anything but a polynomial counts as a high degree."""
    if term.op == "var":
        return int(term.value in vectors)
    degrees = [_degree(arg, vectors) for arg in term.args if arg.op not in MOMENTS]
    if not any(degrees):
        return 0
    if term.op in _SECOND_MOMENTS:
        return sum(degrees) if len(degrees) == 2 and term.op == "Cov" else 2 * degrees[0]
    if term.op == "div" and not degrees[1]:
        return degrees[0]
    if term.op == "power" and term.value == 2:
        return 2 * degrees[0]
    if term.op in ("E", "ref", "norm") or OPERATORS[term.op].degree is Degree.LINEAR:
        return max(degrees)
    return sum(degrees) if OPERATORS[term.op].degree is Degree.PRODUCT else 3


def is_quadratic(claim: Claim, name: str) -> bool:
    """Whether a moment of the claim multiplies a vector's entries."""
    return any(_degree(term, [name]) > 1 for term in claim.terms if term.op in MOMENTS)


def paired(claim: Claim, vectors: Collection[str]) -> dict[tuple[str, str], bool]:
    """The pairs whose independence bears on a claim, and whether being uncorrelated is enough."""
    pairs: dict[tuple[str, str], bool] = {}
    if len(vectors) < 2:
        return pairs
    for moment in (term for term in claim.terms if term.op in MOMENTS):
        enough = _degree(moment, vectors) <= 2
        for part in subterms([moment]):
            if part.op in ("mul", "scale", "power", "kron", "hadamard", *_SECOND_MOMENTS):
                inner = [
                    {t.value for t in subterms([arg]) if t.op == "var"}.intersection(vectors)
                    for arg in (part.args[:1] if part.op in ("MSE", "MSEM") else part.args)
                ]
                if not all(inner):
                    continue
                for pair in combinations(sorted(set().union(*inner)), 2):
                    pairs[pair] = pairs.get(pair, True) and enough
    return pairs
