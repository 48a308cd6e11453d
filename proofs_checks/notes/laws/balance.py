"""The rules of probability, by what stands before the bars.

A density of x has the unit 1/x, whatever it is conditional on. So the two sides of Bayes' rule or of the
product rule have the same units, also where an independence that was not read lets conditions drop out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame
from proofs_checks.notes.laws.kernels import every_part
from proofs_checks.notes.laws.near import alarm, spelled
from proofs_checks.notes.laws.rows import Row
from theory.language import Span, Term, builders
from theory.language.operators import BINDERS, MOMENTS
from theory.notes import trees
from theory.notes.symbols import Notation

_DENSITIES = ("p", "P", "Pr", "pi", "f", "q")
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
