"""A link gets no verdict that a remark, which the reader did not understand, may have taken away."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from theory.language import Relation, Span, Term, builders, show, subterms, terms_of
from theory.language.builders import ZERO_TERM
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Given, Knowledge, Meaning
from theory.notes.remarks import CHANCE
from theory.notes.stances import Stance
from theory.notes.statements import Side
from theory.notes.symbols import Symbol

_NUMBERS = frozenset(
    ["alpha", "beta", "gamma", "theta", "kappa", "lambda", "mu", "nu", "sigma", "tau", "rho", "n", "m"]
)  # if scalars
_COVARIANCES = frozenset(["Sigma", "Omega"])
_MATRICES = _COVARIANCES.union("ABCDGHMQ")  # unless the text calls them numbers
_OF_OPERATORS = ("", "operator", "operators", "taken", "average", "expectations", "conditional")
_COLLECTIONS = ("sets", "event", "events", "intervals", "subspace", "subspaces")
_VECTORS = ("vector", "column", "row")
_AMBIGUOUS_MARK = re.compile(r"(?:'|prime|\^\{?[tT])\}?$")
_OTHER_BASE = re.compile(
    r"\b[lL]og\w*\b[^.]{0,40}\bbase[ ~$-]*(?:2|10|two|ten)\b|\b(?:common|binary|decimal) log|\bin bits\b"
)
_INDEFINITE = re.compile(
    r"const|(?<![A-Za-z])[Oo](?:_\{[pP]\})?\(|chi(?:_\{[^{}]*\})?\^\{2\}|(?<![a-z])N\([^()]*,"
)


def outdated(
    knowledge: Knowledge, built: Built, givens: Sequence[Given], holds: Callable[[Reading], bool | None]
) -> str:
    """Why a link may not use what was known of a symbol before such a remark, if it needs that."""
    reading = built.reading
    for given in givens:
        chain = given.chain
        stands = (
            given.lasting or given.derived or (given.granted and chain and chain.stance is Stance.SUPPOSED)
        )
        if chain and (word := chain.strange) and given.fact.kind == "zero" and not stands:
            return (
                f'it rests on `{show(given.fact)}`, which follows the word "{word}" and may be no assumption'
            )
    for name, meaning in built.meanings.items():
        entry = knowledge.entries.get(name)
        if entry and entry.strange and meaning.guesses and meaning.has_law:
            return f"it rests on a law of `{name}` that is given as a result, and was not proved"
        if entry is None or (remark := entry.remark) is None:
            continue
        objection = (
            f'it rests on what was said of `{name}` before the word "{remark.word}", which was not '
            "understood; if that still holds, say it again"
        )
        if any(given.fact in remark.facts and not given.derived for given in givens):
            return objection
        bare = replace(reading, doubted=frozenset((name, said) for said in remark.properties))
        if meaning.terms and knowledge.meaning(name) is remark.meaning and name not in reading.instead:
            bare = replace(bare, instead={**reading.instead, name: Meaning()})
        if bare != reading and not holds(bare):
            return objection
    return ""


def _is_of_numbers(term: Term) -> bool:
    """Whether it is written only of real numbers: a logarithm, or a fraction with a symbol below."""
    if term.op == "div":
        return term.args[1].op != "number"
    return term.op in ("log", "realpower", "sum", "prod", *DERIVATIVES)


def undeclared(knowledge: Knowledge, built: Built) -> str:
    """Why a symbol in strange words is not taken for a real number, as a link would have it."""
    facts = built.claim.raw.facts if built.claim.raw else ()
    ordered = any(isinstance(fact, Relation) and fact.op != "=" for fact in facts)
    ordered |= any(term.span and re.search(r"\\\||Vert", term.span.text) for term in terms_of(facts))
    inverted = {
        term.args[0].value for term in built.claim.terms if term.op == "inverse" and term.args[0].op == "var"
    }
    scalars = {variable.name for variable in built.claim.scope.variables if variable.shape.is_scalar}
    has_numbers = any(map(_is_of_numbers, built.claim.terms))
    for name in trees.names_in(*terms_of(facts)):
        entry = knowledge.entries.get(name)
        if entry and entry.strange in _COLLECTIONS and not (entry.pinned or entry.firm or entry.kind):
            return f'`{name}` is described with the word "{entry.strange}", so it may be no number or matrix'
        if entry is None or not entry.strange or entry.pinned or entry.in_model or entry.properties:
            continue
        if knowledge.notation.symbol(name).subscript or entry.number or name in knowledge.notation.calls:
            continue
        described = f'`{name}` is described with the word "{entry.strange}"'
        if name in inverted - scalars:
            return f"{described}, so it may have no inverse; if it has, call it invertible"
        capital = knowledge.notation.symbol(name).capital
        declared = (entry.kind and not capital) or entry.firm or name in knowledge.notation.sizes
        declared = declared or knowledge.notation.symbol(name).letter in _NUMBERS
        if has_numbers:
            continue
        if (name in scalars and not declared) or (ordered and not built.meanings[name].terms):
            return f"{described}, so it may be no real number or matrix; declare it with `let`"
    return ""


def spoken_of(knowledge: Knowledge, terms: Iterable[Term]) -> str:
    """Why the operators of these terms may not mean what they usually do. Every reading asks this."""
    for term in terms:
        letter = re.match(r"[EV](?![a-z])", term.span.text) if term.op in MOMENTS and term.span else None
        name = knowledge.notation.names.get(Symbol(letter[0])) if letter else None
        if letter and name and (knowledge[name].kind or knowledge[name].firm):
            return f"`{letter[0]}` is declared, so here it may be a factor and no moment"
        if letter and name and knowledge[name].introduced_as not in _OF_OPERATORS:
            return f"`{letter[0]}` is described in words that are not understood, so it may be no moment"
        is_call = term.op == "name" and term.value in knowledge.notation.calls
        is_chance = is_call and knowledge.notation.symbol(term.value).letter in ("P", "p")
        if word := knowledge.remarked.get(term.op) or (is_chance and knowledge.remarked.get(CHANCE)):
            return (
                f'its notation may have another meaning after the word "{word}", which was not understood; '
                "if it has not, state it as a `claim`"
            )
    return ""


def indefinite(sides: Iterable[Side]) -> str:
    """Why nothing may cancel: one `O(h)`, constant or chi-squared variable is not the next one."""
    for side in sides:
        found = _INDEFINITE.findall(side.text)
        if len(found) > len(set(found)):
            return "it has an order term, a constant or a law twice, and the two need not be equal"
    return ""


def has_other_base(logarithm: Span | None) -> bool:
    return bool(logarithm and "\\ln" not in logarithm.text and _OTHER_BASE.search(logarithm.source.text))


def reinterpreted(knowledge: Knowledge, built: Built) -> str:
    """Why the operators of a link may not mean here what they do in the claim language."""
    terms = list(subterms(terms_of(built.written_facts)))
    misread = (_misread(knowledge, built, term) for term in terms)
    return spoken_of(knowledge, terms) or next(filter(None, misread), "")


def _dotted_vector(knowledge: Knowledge, product: Term) -> str:
    """A vector that has a dot between it and another, and is not transposed."""
    left, right = builders.factors(product.args[0])[-1], builders.factors(product.args[1])[0]
    if not (left.span and right.span and left.span.source is right.span.source):
        return ""
    are_vectors = all(side.op == "name" and knowledge[side.value].kind in _VECTORS for side in (left, right))
    return (
        left.value
        if are_vectors and "cdot" in left.span.source.text[left.span.end : right.span.start]
        else ""
    )


def _misread(knowledge: Knowledge, built: Built, term: Term) -> str:
    """Why a dot, a transpose, a logarithm or a function of capitals may not be what it is for numbers."""
    if term.op == "mul" and (name := _dotted_vector(knowledge, term)):
        return f"its dot may be an inner product of `{name}`; write it with a transpose, or in bold"
    is_trace = term.op == "tr" and term.args[0].op == "log"
    if not term.span or not (is_trace or term.op in ("transpose", "log", "exp", "prod", "div")):
        return ""
    if term.op == "log":
        facts = built.claim.raw.facts if built.claim.raw else ()
        natural = any(part.op in ("exp", *DERIVATIVES) for part in built.claim.terms)
        natural |= any(part.span and "\\ln" in part.span.text for part in subterms(terms_of(facts)))
        if natural and has_other_base(term.span):
            return "its logarithms may be to another base; write `\\ln` for the natural one"
        if term.args[0].op != "mul":
            return ""
    names = {built.members.get(name, name) for name in trees.names_in(term)} & built.shapes.found.keys()
    scalars = sorted(name for name in names if built.shapes.sizes.shape(built.shapes.found[name]).is_scalar)
    if term.op == "transpose":
        if re.search(r"(?:'|\\prime) ?(?:'|\\prime)\}?$", term.span.text):
            return "two primes may be a second derivative, or part of a name"
        is_number = len(scalars) == len(names) and (names or term.args[0].op == "number")
        if is_number and term.args[0] != ZERO_TERM and _AMBIGUOUS_MARK.search(term.span.text):
            return "on a number, the mark of a transpose may be a derivative, a power or part of a name"
        return ""
    for name in scalars:
        entry, symbol = knowledge[name], knowledge.notation.symbol(name)
        declared = (
            entry.kind or entry.firm or entry.number or entry.properties or knowledge.meaning(name).terms
        )
        if symbol.letter in (_COVARIANCES if term.op == "div" else _MATRICES) and not (
            declared or symbol.arguments or name in built.claim.scope.sizes
        ):
            return f"`{name}` may be a matrix; if it is a number, call it a scalar"
    return ""
