"""The notation that every textbook shares, for a chapter that takes it from an earlier one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from theory.language import Fact, Relation, Term, builders, parse_term
from theory.notes import trees
from theory.notes.building import Built
from theory.notes.interpreting import Reading
from theory.notes.knowledge import Knowledge, Meaning
from theory.notes.symbols import Symbol

_OLS = ("", "OLS", "ols", "LS", "ls")
_NOISE = ("epsilon", "u")
_ROLES = {"X": "X", "y": "y", "Y": "y", "e": "residual", "b": "estimate", "sigma": "sigma"}
_ROLES |= dict.fromkeys(_NOISE, "noise") | dict.fromkeys(("beta", "theta"), "beta")
_DEFINITIONS = {
    "estimate": "(X'X)^-1 X'y",
    "fitted": "X (X'X)^-1 X'y",
    "residual": "y - X (X'X)^-1 X'y",
    "hat": "X (X'X)^-1 X'",
    "annihilator": "I - X (X'X)^-1 X'",
    "y": "X beta + noise",
}


def _role(symbol: Symbol) -> str:
    """What a symbol customarily stands for."""
    letter, hat = symbol.letter, symbol.accents == ("hat",)
    if symbol.label or symbol.arguments or symbol.font not in ("", "bold") or (symbol.accents and not hat):
        return ""
    if hat and letter in ("beta", "theta"):
        return "estimate" if symbol.subscript in _OLS else ""
    if not hat and letter in ("H", "P", "M") and symbol.subscript in ("", "X"):
        return "annihilator" if letter == "M" else "hat"
    if symbol.subscript:
        return ""
    if hat:
        if letter in ("y", "Y"):
            return "fitted"
        return "residual" if letter in (*_NOISE, "e") else ""
    return _ROLES.get(letter, "")


def customs_of_regression(knowledge: Knowledge, terms: Sequence[Term]) -> Reading | None:
    """The reading in which each customary symbol that the notes have not defined has its usual meaning."""
    notation, instead = knowledge.notation, _twins(knowledge, knowledge.closure(terms))
    meanings = {
        name: meaning for name, meaning in knowledge.closure(terms, instead).items() if name not in instead
    }
    # Where the residual has a hat, a bare e is the error.
    hatted = any(Symbol("e", font, ("hat",)) in notation.names for font in ("bold", ""))
    cast: dict[str, str] = {}
    letters = ["X", "y", "Y", "beta", "theta", *_NOISE]
    if hatted:
        letters.append("e")
    usual = (Symbol(letter, font) for letter in letters for font in ("bold", ""))
    for name in [*meanings, *filter(None, map(notation.names.get, usual))]:
        entry = knowledge[name]
        role = (
            "noise"
            if entry.in_model and entry.random and not notation.symbol(name).subscript
            else _role(notation.symbol(name))
        )
        role = "noise" if role == "residual" and hatted and not notation.symbol(name).accents else role
        cast.setdefault(role, name)
    moments = any(trees.has_op(term, "E", "Var", "Cov", "MSE", "MSEM", "Bias") for term in terms)
    if moments and len(designs := knowledge.oblong.intersection(meanings)) == 1:
        cast.setdefault("X", *designs)
    if cast.get("X") not in knowledge.oblong:
        return None
    table = {builders.named(role): builders.named(name) for role, name in cast.items()}
    if moments and "y" not in cast and {"beta", "noise"} <= cast.keys():
        table[builders.named("y")] = trees.substitute(parse_term(_DEFINITIONS["y"]), table)
    noise = cast.get("noise", "")
    for name in dict.fromkeys([*meanings, *filter(None, [cast.get("y")])]):
        role, entry, meaning = _role(notation.symbol(name)), knowledge[name], knowledge.meaning(name)
        if role not in _DEFINITIONS or meaning.body or entry.pinned or entry.in_model or name == noise:
            continue
        body = parse_term(_DEFINITIONS[role])
        if role == "y" and (meaning.has_law or not (moments or noise in meanings)):
            continue
        if table.keys() >= set(map(builders.named, trees.names_in(body))):
            instead[name] = Meaning(trees.unplaced(trees.substitute(body, table)))
    assuming = _equations(instead)
    if moments and noise in knowledge.closure(terms, instead) and not (law := knowledge.meaning(noise)).body:
        mean, cov = law.mean or builders.ZERO_TERM, law.cov
        if law.mean is None:
            assuming.append(Relation("=", builders.applied("E", builders.named(noise)), mean))
        if cov is None and cast.get("sigma") in meanings:
            cov = trees.unplaced(trees.substitute(parse_term("sigma^2 I"), table))
            assuming.append(Relation("=", builders.applied("Cov", builders.named(noise)), cov))
        instead[noise] = Meaning(None, mean, cov, law.normal)
    return Reading(instead, assuming=tuple(assuming)) if assuming else None


def _twins(knowledge: Knowledge, meanings: Mapping[str, Meaning]) -> dict[str, Meaning]:
    """In notes that are loose about it, a `y` with no meaning is the `Y` or the bold `y` that has one."""
    notation, found = knowledge.notation, dict[str, Meaning]()
    for name, meaning in meanings.items():
        symbol, entry = notation.symbol(name), knowledge[name]
        if meaning.terms or entry.pinned or entry.in_model or entry.firm or symbol.opaque:
            continue
        letters = ("y", "Y") if symbol.letter in ("y", "Y") else (symbol.letter,)
        for twin in (
            notation.names.get(replace(symbol, letter=letter, font=font))
            for letter in letters
            for font in ("bold", "")
        ):
            if (
                twin
                and twin != name
                and twin not in found
                and name not in knowledge.closure([builders.named(twin)])
            ):
                known = knowledge.meaning(twin).terms or knowledge[twin].firm
                if known or (
                    twin in meanings and notation.used(twin, "written") >= notation.used(name, "written")
                ):
                    found[name] = Meaning(builders.named(twin))
                    break
    return found


def twin_readings(knowledge: Knowledge, terms: Sequence[Term]) -> Reading | None:
    twins = _twins(knowledge, knowledge.closure(terms))
    return Reading(twins, assuming=tuple(_equations(twins))) if twins else None


def _equations(meanings: Mapping[str, Meaning]) -> list[Fact]:
    return [
        Relation("=", builders.named(name), meaning.body)
        for name, meaning in meanings.items()
        if meaning.body
    ]


def usual_law(knowledge: Knowledge, built: Built) -> Reading | None:
    """The one vector without a law has the mean mu and the covariance Sigma that the link mentions."""
    if len(built.lawless) != 1 or (name := built.lawless[0]) not in knowledge.entries:
        return None
    law, assuming = knowledge.meaning(name), list[Fact]()
    for other, meaning in built.meanings.items():
        symbol, term = knowledge.notation.symbol(other), builders.named(other)
        if (
            meaning.terms
            or symbol.accents
            or symbol.subscript not in ("", knowledge.notation.symbol(name).letter)
        ):
            continue
        if symbol.letter == "mu" and law.mean is None:
            law = replace(law, mean=term)
            assuming.append(Relation("=", builders.applied("E", builders.named(name)), term))
        elif symbol.letter == "Sigma" and law.cov is None:
            law = replace(law, cov=term)
            assuming.append(Relation("=", builders.applied("Cov", builders.named(name)), term))
    return Reading({name: law}, assuming=tuple(assuming)) if assuming else None
