"""The rules of probability, by what stands before the bars.

A density of x has the unit 1/x, whatever it is conditional on. So the two sides of Bayes' rule or of the
product rule have the same units, also where an independence that was not read lets conditions drop out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part, monomial
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.rows import Row
from theory.language import Span, Term, builders
from theory.language.operators import BINDERS, MOMENTS
from theory.notes import trees
from theory.notes.symbols import Notation

_DENSITIES = ("p", "P", "Pr", "pi", "f", "q")
# With these, a logarithm may rightly vanish.
_UNDOING = frozenset({"exp", "derivative", "gradient", "argmax", "argmin", "arg", "KL", "L", "D", "H", "I"})
_TEMPLATE = re.compile(r"\{\}(?: [,=] \{\})*(?: \| \{\}(?: [,=;] \{\})*)?")


class Units(NamedTuple):
    powers: Counter[str]
    written: frozenset[str]  # on either side of a bar, and not summed over
    densities: int


def _is_density(term: Term, notation: Notation) -> bool:
    return (
        term.op == "name"
        and term.value in notation.calls
        and notation.symbol(term.value).letter in _DENSITIES
    )


def _of_density(name: str, notation: Notation) -> Units | None:
    call = notation.calls[name]
    symbols = [notation.symbol(part.value) for part in call.parts if part.op == "name"]
    is_plain = all(not (x.arguments or x.opaque or re.search(r"[:-]|neg", x.subscript)) for x in symbols)
    if not _TEMPLATE.fullmatch(call.template) or not is_plain:
        return None
    if "|" not in call.template and "," in call.template and notation.symbol(name).letter in ("f", "q"):
        return None  # the second may be a parameter, or the end of a move
    powers, written, is_given = Counter[str](), set[str](), False
    for mark, part in zip(["", *re.findall(r"[,=;|]", call.template)], call.parts, strict=True):
        is_given |= mark == "|"
        if mark != "=" and part.op != "name":
            return None
        if mark != "=":
            written.add(part.value)
            powers[part.value] += 0 if is_given else 1
    return Units(powers, frozenset(written), 1)


def _joined(parts: list[Units | None], signs: list[int]) -> Units | None:
    powers, written, count = Counter[str](), frozenset[str](), 0
    for part, sign in zip(parts, signs, strict=True):
        if part is None:
            return None
        powers.update({name: sign * power for name, power in part.powers.items()})
        written, count = written | part.written, count + part.densities
    return Units(powers, written, count)


def _summed(inner: Units | None, letters: frozenset[str], notation: Notation) -> Units | None:
    """Of a sum or an integral over a variable that the densities name."""
    names = [name for name in inner.written if notation.symbol(name).key in letters] if inner else []
    if inner is None or not names:
        return None
    powers = inner.powers.copy()
    powers.subtract(names)
    return Units(powers, inner.written.difference(names), inner.densities)


def units(term: Term, notation: Notation) -> Units | None:
    """Those of a product of densities, or of its logarithm."""
    if _is_density(term, notation):
        return _of_density(term.value, notation)
    if term.op == "name" and notation.symbol(term.value).letter == "integral":
        call = notation.calls[term.value]
        return _summed(units(call.parts[0], notation), call.bound, notation)
    if term.op == "sum":
        return _summed(units(term.args[0], notation), frozenset([term.value.letter]), notation)
    if term.op == "add":
        logs = [part.args[0] if part.op == "neg" else part for part in term.args]
        signs = [-1 if part.op == "neg" else 1 for part in term.args]
        return _joined([units(log, notation) if log.op == "log" else None for log in logs], signs)
    signs = {"mul": [1, 1], "div": [1, -1], "log": [1]}.get(term.op, [])
    return _joined([units(arg, notation) for arg in term.args], signs) if signs else None


def unbalanced(left: Term, right: Term, is_equation: bool, span: Span, notation: Notation) -> Blame | None:
    one, other = units(left, notation), units(right, notation)
    if not (one and other) or one.written != other.written or one.densities + other.densities < 3:
        return None
    templates = (
        notation.calls[x.value].template for x in every_part(right, notation) if _is_density(x, notation)
    )
    if not any("|" in template for template in templates):
        return None
    names = [name for name in sorted(one.written) if one.powers[name] != other.powers[name]]
    if not is_equation:  # a factor that does not hold the variable may be dropped, and so may a flat prior
        names = [name for name in names if one.densities == one.powers[name] == 1 and other.powers[name]]
    if not names:
        return None
    written = spelled(builders.named(names[0]), notation)
    message = (
        f"`{written}` does not stand before a bar equally often on both sides, as the product rule has it"
    )
    return alarm([rules.UNBALANCED, *([rules.UNNORMALISED] if len(names) == 1 else [])], span, message)


def misplaced_logarithm(row: Row, place: int) -> Blame | None:
    """A log-likelihood is a sum of logarithms, and a likelihood a product of densities."""
    term, head, notation = row.written[place], row.head, row.notation
    if not (term and head and place and term.op in BINDERS) or set(row.chain.relations[:place]) != {"="}:
        return None
    has_log = term.args[0].op == "log"
    body = term.args[0].args[0] if has_log else term.args[0]
    if not (
        body.op == "density"
        or (_is_density(body, notation) and re.search("[|;]", notation.calls[body.value].template))
    ):
        return None
    variables = trees.names_in(*(body.args[:1] or notation.calls[body.value].parts[:1]))
    if not any(term.value.letter in notation.symbol(name).indices for name in variables):
        return None
    if term.op == "prod" and has_log:
        message = "the logarithm of a product is the sum of the logarithms, and not their product"
    elif head.is_log and not has_log and head.letter != "l":
        message = "the left side is a logarithm, and these densities have none"
    else:
        return None
    return alarm([rules.LOST_LOGARITHM], row.chain.sides[place].span, message)


def _densities(term: Term, notation: Notation) -> list[Term]:
    """Those that are surely densities, or whose logarithm may be meant."""
    found = (x for x in every_part(term, notation) if x.op == "density" or _is_density(x, notation))
    return [
        x
        for x in found
        if x.op == "density"
        or notation.symbol(x.value).letter in ("p", "P", "pi")
        or re.search("[|;]", notation.calls[x.value].template)
    ]


def _has_logarithm(term: Term, notation: Notation) -> bool:
    letters = (
        notation.symbol(part.value).letter if part.op == "name" else part.op
        for part in every_part(term, notation)
    )
    return any(letter in ("log", "ell") for letter in letters)


def _unlogged_term(total: Term, notation: Notation) -> Term | None:
    """The last factor of a term that is like another, but for the logarithm of that factor."""
    terms = [monomial(part, ("sum",)).powers for part in total.args]
    for logged, plain in permutations(terms, 2):
        own, others = ([base for base in a if base not in b] for a, b in ((logged, plain), (plain, logged)))
        if len(own) == len(others) == 1 and own[0].op == "log" and plain[others[0]] == 1:
            is_pair = all(_densities(x, notation)[:1] == [x] for x in (own[0].args[0], others[0]))
            if (
                is_pair
                and own[0].args[0] != others[0]
                and others[0] not in (x for each in terms if each is not plain for x in each)
            ):
                return others[0]
    return None


def lost_logarithm(row: Row, place: int) -> Blame | None:
    """In a sum on that side, or between it and the side before."""
    notation, relations = row.notation, row.chain.relations
    if not any(re.search("log|ln|ell", side.text) for side in row.chain.sides[max(place - 1, 0) : place + 1]):
        return None
    if (term := row.written[place]) is None:
        return None
    sums = (part for part in every_part(term, notation) if part.op == "add")
    lost = next(filter(None, (_unlogged_term(total, notation) for total in sums)), None)
    if not lost and place and (before := row.written[place - 1]) and relations[place - 1] == "=":
        parts = [*every_part(before, notation), *every_part(term, notation)]
        letters = {notation.symbol(part.value).letter if part.op == "name" else part.op for part in parts}
        logged = [x.args[0] for x in parts if x.op == "log"]
        is_logged = "ell" in letters or any(_densities(x, notation) for x in logged)
        if is_logged and letters.isdisjoint(_UNDOING) and not _has_logarithm(term, notation):
            lost = next(iter(_densities(term, notation)), None)
    if lost is None:
        return None
    return alarm(
        [rules.UNLOGGED], row.chain.sides[place].span, f"`{spelled(lost, notation)}` may lack its logarithm"
    )


def own_parameter(variable: Term, parameters: Sequence[Term], span: Span, notation: Notation) -> Blame | None:
    """`b ~ N(b, V)`. In `Sigma_x`, and in `Cov(x)`, the variable is only named."""
    if variable.op != "name" or any(trees.has_op(term, *MOMENTS) for term in parameters):
        return None
    if not any(variable in every_part(term, notation) for term in parameters):
        return None
    return alarm(
        [rules.OWN_PARAMETER],
        span,
        f"`{spelled(variable, notation)}` stands in the parameters of its own law",
    )
