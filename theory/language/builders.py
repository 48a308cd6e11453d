"""Building terms as a person writes them: flat products and sums, with no needless 1, I or bracket."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce

from theory.language.facts import Relation
from theory.language.operators import BINDERS
from theory.language.sizes import Size
from theory.language.terms import Term, Use

IDENTITY = Term("identity")
ZERO_TERM, ONE_TERM = Term("number", value=Fraction(0)), Term("number", value=Fraction(1))
_RAW_OPS = {"var": "name", "size": "name", "ref": "name", "scale": "mul", "diagvec": "diag"}


def named(name: str) -> Term:
    return Term("name", value=name)


def number(value: int | Fraction) -> Term:
    return Term("number", value=Fraction(value))


def applied(op: str, *args: Term) -> Term:
    return Term(op, args)


def is_zero(term: Term) -> bool:
    return term.op == "zeros" or (term.op == "number" and not term.value)


def size_term(size: Size) -> Term:
    parts = []
    for names, c in sorted(size.terms, key=lambda term: (term[1] < 0, not term[0])):
        part = product(
            [*map(named, names)] if names and abs(c) == 1 else [number(abs(c)), *map(named, names)]
        )
        parts.append(applied("neg", part) if c < 0 else part)
    return total(parts)


def subscripts_of(select: Term) -> tuple[Term, ...]:
    """Those that were written: a vector has one."""
    return {"rows": select.args[1:2], "cols": select.args[2:]}.get(select.value, select.args[1:])


def untyped(term: Term) -> Term:
    """A typed term as it was written."""
    if term.op == "zeros" and term.value is None:
        return number(0)
    if term.op == "ref" and isinstance(term.value, Use):
        return Term("use", term.value.arguments, term.value.name)
    if term.op == "span" and term.value:
        first, last = map(size_term, term.value)
        return applied("at", first) if first == last else applied("span", first, last)
    if term.op == "without":
        inner = untyped(term.args[0])
        return applied("without", inner.args[0] if inner.op == "at" else inner)
    if term.op == "select":
        return applied("select", *map(untyped, [term.args[0], *subscripts_of(term)]))
    if term.op in BINDERS and term.args[0].op == "at":
        return applied(term.op, untyped(term.args[0].args[0]), untyped(term.args[1]))
    if term.op in ("pi", "ginv"):
        return applied("ginv", untyped(term.args[0])) if term.args else named("pi")
    args = () if term.op == "ref" else tuple(map(untyped, term.args))
    return Term(_RAW_OPS.get(term.op, term.op), args, term.value)


def rebuilt(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """A raw term with each outermost part that `change` answers for replaced."""
    if (new := change(term)) is not None:
        return new
    args = [rebuilt(arg, change) for arg in term.args]
    if all(new is old for new, old in zip(args, term.args, strict=True)):
        return term
    return Term(term.op, tuple(args), term.value)


def factors(term: Term) -> list[Term]:
    return [part for arg in term.args for part in factors(arg)] if term.op in ("mul", "scale") else [term]


def chained(parts: Iterable[Term]) -> Term:
    """The product of one or more terms, each of which keeps its brackets."""
    return reduce(lambda left, right: Term("mul", (left, right)), parts)


def product(parts: Iterable[Term]) -> Term:
    flat = [factor for part in parts for factor in factors(part)]
    return chained(flat) if flat else ONE_TERM


def flattened(term: Term) -> Term:
    """Without the brackets that substituting a product into a product leaves."""
    return rebuilt(term, lambda x: product(map(flattened, factors(x))) if x.op == "mul" else None)


def unsized(term: Term) -> Term:
    """A raw term with a bare I and 0 for those that say their size."""
    return rebuilt(term, lambda x: {"identity": IDENTITY, "zeros": number(0)}.get(x.op))


def summands(term: Term) -> list[Term]:
    return list(term.args) if term.op == "add" else [term]


def total(parts: Sequence[Term]) -> Term:
    flat = [summand for part in parts for summand in summands(part)]
    return applied("add", *flat) if len(flat) > 1 else flat[0] if flat else number(0)


def toggled(op: str, term: Term) -> Term:
    """The term under an operator that undoes itself: `neg`, `transpose` or `inverse`."""
    if term.op == op:
        return term.args[0]
    if {op, term.op} == {"transpose", "inverse"} and term.args[0].op == op:
        return applied(term.op, term.args[0].args[0])
    if op == "inverse" and term.op == "power":
        return Term("power", (toggled(op, term.args[0]),), term.value)
    return applied(op, term)


def raised(term: Term, count: int) -> Term:
    return term if count == 1 else Term("power", (term,), count)


def primed(term: Term) -> Term:
    """With one transpose more or less, at the same place in its source."""
    return term.args[0] if term.op == "transpose" else Term("transpose", (term,), span=term.span)


def transposed(term: Term) -> Term:
    """The transpose of a raw term, with a product's factors reversed only if that writes fewer symbols."""
    reverse = product(toggled("transpose", factor) for factor in reversed(factors(term)))
    return min(toggled("transpose", term), reverse, key=lambda way: way.nodes)


def negated(term: Term) -> Term:
    """The negative of a raw or a typed term."""
    return Term("neg", (term,), shape=term.shape)


def gap(fact: Relation) -> Term:
    """The larger side of a typed order minus the smaller."""
    large, small = fact.operands
    if is_zero(small):
        return large
    return (
        negated(small)
        if is_zero(large)
        else Term("add", (*summands(large), negated(small)), shape=large.shape)
    )
