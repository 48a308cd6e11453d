"""Readings that presume what the notes leave unsaid: a size, that `x_i` is a row of X, a symmetry, a mean."""

from collections.abc import Iterator
from dataclasses import replace

from theory.language import ONE, Fact, Property, Relation, Size, Term, builders, subterms, terms_of
from theory.language.inference import unknowns
from theory.language.operators import DERIVATIVES, MOMENTS
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.customs import usual_law
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.learning import is_gram
from theory.notes.randomness import ERRORS, as_fixed, is_said_random
from theory.notes.vocabulary import INDEX_LETTERS

_SYMMETRIC = frozenset(["Sigma", "Omega", "Lambda", "Psi"])
_NOISE = frozenset(["epsilon", "e", "u", "v", "w", "y", "Y", "z", "eta", "xi", "nu"])
_SIZE_LETTERS = frozenset("nNTpkKd")
_SIZES_TRIED = 4  # for a lone I
_TRIED_ALONE = 4  # hypotheses


def sizings(
    knowledge: Knowledge, terms: list[Term], meanings: dict[str, Meaning], lacks_size: bool
) -> Iterator[Reading]:
    """Readings that guess a size which the notes leave out: that of a lone I, or that X is n x p."""
    shapes = {name: shape for name in meanings if (shape := knowledge[name].shape)}
    letters = [name for name in trees.names_in(*terms) if name in _SIZE_LETTERS and not meanings[name].terms]
    written = (size for term in subterms(terms) if term.op == "identity" for size in term.value or ())
    letters += sorted(
        {name for size in written for name in size.names}.intersection(_SIZE_LETTERS).difference(letters)
    )
    guessed = {
        (size, Size.of(letter)): Relation(
            "=", builders.named(f"the number of {side} of {name}"), builders.named(letter)
        )
        for name, shape in shapes.items()
        for size, usual, side in zip(shape, ("nNT", "pkKd"), ("rows", "columns"), strict=True)
        for letter in letters
        if name in knowledge.oblong and unknowns(size) and letter in usual
    }
    pairs, assuming = tuple(guessed), tuple(guessed.values())
    if pairs:
        yield Reading(sizes=pairs, assuming=assuming)
    if lacks_size:
        sizes = [
            *map(Size.of, letters),
            *(size for shape in shapes.values() for size in shape if size != ONE),
        ]
        for size in list(dict.fromkeys(sizes))[:_SIZES_TRIED]:
            sized = Relation("=", Term("identity"), Term("identity", value=(size,)))
            yield Reading(sizes=pairs or ((size, size),), identity=size, assuming=(*assuming, sized))


def stacked(knowledge: Knowledge, meanings: dict[str, Meaning]) -> Reading:
    """The reading in which each x_i is no more than a row of the X that the notes speak of."""
    members = {
        name: symbol
        for name in meanings
        if (symbol := knowledge.notation.symbol(name)).subscript in ("i", "t", "k")
    }
    wholes = {}
    for name, entry in knowledge.entries.items():
        symbol = knowledge.notation.symbol(name)
        if (entry.in_model or entry.firm or name in meanings or entry.meanings[-1].body) and not (
            symbol.subscript or symbol.label or symbol.arguments
        ):
            wholes[symbol.letter.lower(), symbol.accents] = name
    twins = {
        name: wholes[key] for name, s in members.items() if (key := (s.letter.lower(), s.accents)) in wholes
    }
    return Reading(dict.fromkeys(twins, Meaning()), also=tuple(map(builders.named, twins.values())))


def customary(knowledge: Knowledge, built: Built) -> Iterator[Reading]:
    """Readings with hypotheses that go without saying. The last has them all."""
    assert built.claim.raw is not None
    free = [v for v in built.claim.scope.variables if v.name in built.meanings and not v.random]
    facts: list[Fact] = []
    instead: dict[str, Meaning] = {}
    mirrored: list[Fact] = []
    ranked = {
        t.value
        for term in built.claim.terms
        if term.op in ("pinv", "rank")
        for t in subterms([term])
        if t.op == "var"
    }
    # Where nothing is transposed, as in tr(A B C) = tr(C B A), nobody has used a symmetry.
    turns = any(term.op in ("transpose", "norm", *MOMENTS, *DERIVATIVES) for term in built.claim.terms)
    bodies = (meaning.body for meaning in built.meanings.values() if meaning.body)
    roots = set(trees.names_in(*filter(is_gram, bodies)))
    for variable in free:
        name, symbol, term = (
            variable.name,
            knowledge.notation.symbol(variable.name),
            builders.named(variable.name),
        )
        if knowledge[name].pinned or variable.shape.is_scalar:
            continue
        pair = symbol.label if len(symbol.label) == 2 else symbol.subscript
        mirror = (
            replace(symbol, label=pair[::-1])
            if pair == symbol.label
            else replace(symbol, subscript=pair[::-1])
        )
        twin = knowledge.notation.names.get(mirror) if len(pair.replace(",", "")) == 2 else None
        rarely_turned = 3 * knowledge.notation.used(name, "transposed") <= knowledge.notation.used(
            name, "written"
        )
        if twin and twin != name:
            is_entry = not (symbol.capital or symbol.bold) and set(pair) <= set(INDEX_LETTERS)
            if (
                pair > pair[::-1]
                and not is_entry
                and twin in built.meanings
                and not built.meanings[twin].terms
            ):
                instead[name] = Meaning(builders.primed(builders.named(twin)))
                mirrored.append(Relation("=", term, builders.primed(builders.named(twin))))
        elif variable.shape.is_square and (
            symbol.letter in _SYMMETRIC or (turns and rarely_turned and name in knowledge.fillings - roots)
        ):
            if not {"symmetric", "positive definite", "positive semidefinite", "diagonal"} & set(
                variable.properties
            ):
                facts.append(Property(term, "symmetric"))
        elif name in ranked and not variable.properties and not variable.shape.is_square:
            facts.append(Property(term, "full column rank"))
    if all(term.nodes <= 2 for term in terms_of(built.claim.raw.facts)):
        return  # the link is itself such a hypothesis
    if built.lawless:
        if len(built.lawless) > 1 and any(term.op in MOMENTS for term in built.claim.terms):
            yield Reading(uncorrelated=True)
        steady = frozenset(
            name
            for name in built.lawless
            if knowledge.notation.symbol(name).letter not in _NOISE and not is_said_random(knowledge, name)
        )
        if steady and len(steady) < sum(
            v.random or v.name.startswith("root_") for v in built.claim.scope.variables
        ):
            yield Reading(assuming=tuple(map(as_fixed, sorted(steady))), fixed=steady)
        if usual := usual_law(knowledge, built):
            yield usual
        noises = [
            name
            for name in built.lawless
            if knowledge.notation.symbol(name).letter in ERRORS and built.meanings[name].mean is None
        ]
        if noises := [
            name
            for name in noises
            if not knowledge.notation.symbol(name).accents and name in knowledge.entries
        ]:
            centred = {name: replace(knowledge.meaning(name), mean=builders.ZERO_TERM) for name in noises}
            yield Reading(
                centred,
                assuming=tuple(
                    Relation("=", builders.applied("E", builders.named(name)), builders.ZERO_TERM)
                    for name in noises
                ),
            )
    if len(facts) + len(mirrored) > 1:
        yield from (Reading(hypotheses=(fact,), assuming=(fact,)) for fact in facts[:_TRIED_ALONE])
    if facts and mirrored:
        yield Reading(instead, assuming=tuple(mirrored))
    if facts or mirrored:
        yield Reading(instead, tuple(facts), (*mirrored, *facts))
