"""What may be held against a guess: it contradicts the text, it is the claim, or it empties the claim."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace

from theory.language import ONE, Fact, Property, Relation, Statement, Term, builders, show, subterms, terms_of
from theory.language.existence import existence
from theory.language.operators import MOMENTS
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Knowledge
from theory.notes.randomness import ERRORS, is_said_random, subjects_of_moments

Holds = Callable[..., bool | None]  # of a reading, and facts to be read together
_MOMENTS_TRIED = 6


def contradiction(knowledge: Knowledge, built: Built) -> str:
    """Why the text rules a guess out, if it does."""
    for name, meaning in built.meanings.items():
        if meaning.contested:
            return f"it holds only with a formula for `{name}` that is itself in doubt, or no longer in force"
    stated = [given.fact for given in knowledge.givens]
    stated += [guess for meaning in built.meanings.values() for guess in meaning.guesses]
    stated = [trees.on_terms(fact, trees.shown) for fact in stated] if built.assuming else []
    for guess in built.assuming:
        if _is_denied(knowledge, guess, built):
            return f"it holds only if `{show(guess)}`, which goes against the text"
        if guess not in stated and (name := _strange_subject(knowledge, guess)):
            described = f'`{name}` is described with the word "{knowledge[name].odd_word}"'
            return f"it holds only if `{show(guess)}`, which is not guessed, since {described}"
        if guess not in stated and _lacks_hint(knowledge, guess):
            return f"it holds only if `{show(guess)}`, and nothing in its section suggests that"
    for needed in existence(built.claim.terms):
        if _is_singular(knowledge, needed.terms[0]):
            return f"it holds only if `{show(needed)}`, which goes against the text"
    signed = {
        name for name, meaning in built.meanings.items() if knowledge[name].is_negative or meaning.normal
    }
    return wrong_sign(built, signed)


def narrower_shape(knowledge: Knowledge, built: Built) -> str:
    """Why a link may not hold as it does: by making a symbol square, a row or a number, against the text."""
    written = subterms(terms_of(built.written_facts))
    for name in (term.value for term in written if term.op == "name" and term.value in built.shapes.found):
        entry, shape = knowledge[name], built.shapes.sizes.shape(built.shapes.found[name])
        is_current = entry.shaped_in == knowledge.section or name in knowledge.oblong
        if (said := entry.shape) and entry.firm and is_current and built.reading.memory != "all":
            is_squared = shape.is_square and not said.is_square
            if is_squared or any(new == ONE != old for new, old in zip(shape, said, strict=True)):
                return f"it holds only if `{name}` is not {said}, which goes against the text"
        if entry.kind == "vector" and not said and shape.rows == ONE != shape.cols:
            is_turned = builders.primed(builders.named(name)) in written
            if is_turned and any(term.op == "norm" and name in trees.names_in(term) for term in written):
                return f"it holds only if the vector `{name}` is a row; if it is, declare it with `let`"
    return ""


def _scalar_factors(typed: Term) -> Iterator[str]:
    """The scalar symbols that a product or a quotient is odd in."""
    if typed.op == "var" and typed.shape.is_scalar:
        yield typed.value
    elif typed.op in ("scale", "div", "inverse", "prod", "ref"):
        for arg in typed.args:
            yield from _scalar_factors(arg)


def under_logarithms(built: Built) -> set[str]:
    """The symbols whose sign decides whether a logarithm, a root or a real power exists."""
    terms = (term for term in built.claim.terms if term.op in ("log", "realpower", "sqrt"))
    return {name for term in terms for name in _scalar_factors(term.args[-1])}


def wrong_sign(built: Built, negative: Set[str]) -> str:
    name = min(under_logarithms(built) & negative, default="") if negative else ""
    return name and f"it holds only if `{name}` is positive, which goes against the text"


def _strange_subject(knowledge: Knowledge, guess: Fact) -> str:
    """A symbol of which custom says nothing, since its description was not understood."""
    return next((name for name in trees.names_in(guess.terms[0]) if knowledge[name].odd_word), "")


def _lacks_hint(knowledge: Knowledge, guess: Fact) -> bool:
    """Whether it makes two estimates uncorrelated, or vectors that are known only by unread words."""
    names = trees.names_in(guess.terms[0])
    if guess.terms[0].op != "Cov" or len(names) != 2 or not knowledge.notation.symbols.keys() >= {*names}:
        return False
    one, other = map(knowledge.notation.symbol, names)
    if one.letter == other.letter and one.accents == other.accents == ("hat",):
        return True
    has_noise = any(symbol.letter in ERRORS and not symbol.accents for symbol in (one, other))
    is_unknown = any(knowledge[x].is_spoken_of and not knowledge.meaning(x).has_law for x in names)
    return is_unknown and not (has_noise or knowledge.speaks_of_independence)


def _is_singular(knowledge: Knowledge, term: Term) -> bool:
    """Whether the text doubts that a typed term, or a factor of it, has full rank."""
    if term.op == "var":
        entry = knowledge.entries.get(term.value)
        is_near = entry is not None and entry.denied_in == knowledge.section
        return is_near and "invertible" in knowledge[term.value].denied and not term.shape.is_scalar
    doubted = (fact.terms[0] for fact in knowledge.denied if fact.kind == "invertible")
    if any(show(trees.shown(other)) == show(term) for other in doubted):
        return True
    if term.op == "mul" and term.args[0].shape.cols != term.shape.rows:
        outer, inner = (builders.size_term(size) for size in term.args[0].shape)
        orders = (given.fact for given in knowledge.givens if given.fact.kind == "positive definite")
        if any(
            isinstance(fact, Relation) and fact.operands == (outer, inner) for fact in orders
        ):  # as in X'X with p > n
            return True
    parts = term.args if term.op in ("mul", "transpose", "ref") else ()
    return any(_is_singular(knowledge, part) for part in parts)


def _is_denied(knowledge: Knowledge, guess: Fact, built: Built) -> bool:
    subject = guess.terms[0]
    names = trees.names_in(subject)
    if guess in knowledge.denied:
        return True
    if isinstance(guess, Property):
        return subject.op == "name" and knowledge[subject.value].doubts(guess.name)
    if subject.op == "Cov" and len(names) == 2:
        return knowledge.are_correlated(*names)
    if subject.op == "name":
        entry = knowledge[subject.value]
        return entry.arbitrary and subject.value not in trees.names_in(guess.terms[-1]) and not entry.special
    if subject.op not in MOMENTS or len(names) != 1:
        return False
    if subject.op == "Var" and guess.terms[-1] == builders.ZERO_TERM:
        written = [term for fact in built.claim.raw.facts for term in fact.terms] if built.claim.raw else []
        letter = knowledge.notation.symbol(names[0]).letter
        kin = [x for x in knowledge.notation.by_letter.get(letter, ()) if x in built.lawless]
        return bool(kin) or is_said_random(knowledge, names[0]) or names[0] in subjects_of_moments(written)
    return knowledge[names[0]].doubts("centred" if subject.op == "E" else "spherical")


def _gap(fact: Fact) -> Term | None:
    """The term that a fact says is zero or, if it is an order, is definite."""
    if isinstance(fact, Relation):
        return _minus(*fact.operands)
    assert isinstance(fact, Property)  # notes state no other facts
    match fact.name:
        case "symmetric":
            return _minus(fact.term, builders.primed(fact.term))
        case "skew":
            return builders.applied("add", fact.term, builders.primed(fact.term))
        case "idempotent" | "projector":
            return _minus(builders.chained([fact.term, fact.term]), fact.term)
        case "orthogonal" | "orthonormal columns":
            return _minus(builders.chained([builders.primed(fact.term), fact.term]), Term("identity"))
    return fact.term


def _minus(left: Term, right: Term) -> Term:
    return (
        left if right == builders.ZERO_TERM else builders.applied("add", left, builders.applied("neg", right))
    )


def _sameness(link: Fact, guess: Fact) -> Iterator[Relation]:
    """Equations, any of which shows that a link says no more than a guess."""
    one, other = _gap(link), _gap(guess)
    if one and other:
        for turned in (other, builders.primed(other)):
            yield Relation("=", one, turned)
            yield Relation("=", one, builders.applied("neg", turned))


def _is_about_spread(guess: Fact) -> bool:
    return guess.terms[0].op in ("Var", "Cov") and guess.terms[-1] == builders.ZERO_TERM


def circularity(statement: Statement, built: Built, holds: Holds) -> str:
    """Why a link that holds under guesses says nothing, if that is so."""
    link = statement.facts[-1]
    spreads = list(filter(_is_about_spread, built.assuming))
    bare = Reading(without=frozenset(built.assuming))
    if spreads:
        bare = replace(bare, correlated=True)
    for guess in built.assuming:
        # With the link beside it, an equation cannot hold merely by making every symbol a scalar.
        same = (holds(bare, fact) and holds(bare, fact, link) is False for fact in _sameness(link, guess))
        if guess == link or any(same):
            return f"it holds only if `{show(guess)}`, which is what it says itself"
    bodies = [meaning.body for meaning in built.meanings.values() if meaning.body]
    moments = [term for term in subterms([*link.terms, *bodies]) if term.op in MOMENTS] if spreads else []
    if builders.ZERO_TERM in link.terms or len(moments) > 1:
        for moment in moments[-_MOMENTS_TRIED:]:
            vanishes = Relation("=", moment, builders.ZERO_TERM)
            guessed = replace(built.reading, also=(*built.reading.also, *link.terms))
            if holds(guessed, vanishes) and not holds(bare, vanishes) and not holds(bare, link):
                return (
                    f"it holds only if `{show(spreads[0])}`, which makes `{show(trees.shown(moment))}` zero"
                )
    return ""
