"""The formulas that are one slip away from a given one, and how such a slip is reported."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.findings import Blame, blame_for
from proofs_checks.notes.misses import KINDS
from proofs_checks.notes.rules import Rule
from proofs_checks.repairs import slips
from proofs_checks.repairs.edits import Walk
from proofs_checks.repairs.slips import Change, Parts, Slips, Vocabulary
from theory.language import Problem, Span, Term, builders, subterms
from theory.notes import trees
from theory.notes.symbols import Notation, Symbol
from theory.notes.writing import write

_EDITS_OF_A_KIND = 120
_LARGEST = 150  # symbols and operators, of a formula that is edited
_SPELLINGS = {
    "Gamma": "\\Gamma({})",
    "factorial": "({})!",
    "binomial": "\\binom{{{}}}{{{}}}",
    "Beta": "B({}, {})",
}


class _Scalars(Vocabulary):
    def is_scalar(self, term: Term) -> bool:
        return True


def _swaps(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op in ("binomial", "div"):
        yield 1.0, Term(term.op, term.args[::-1])


def _off_by_one(term: Term, words: Vocabulary) -> Iterator[Change]:
    """An exponent that lacks its `- 1`, or has one too many."""
    if term.op == "realpower":
        parts, less = builders.summands(term.args[0]), builders.applied("neg", builders.ONE_TERM)
        new = [part for part in parts if part != less] if less in parts else [*parts, less]
        yield 1.0, builders.applied("realpower", builders.total(new), term.args[1])


def _roots(term: Term, words: Vocabulary) -> Iterator[Change]:
    if term.op == "power" and term.value == 2:
        yield 1.0, builders.applied("sqrt", *term.args)


def _whole_exponents(term: Term, words: Vocabulary) -> Iterator[Change]:
    """The minus sign of all its terms, with or without their factor 1/2."""
    if term.op == "exp":
        for exponent in (term.args[0], builders.applied("div", term.args[0], builders.number(2))):
            yield 1.0, builders.applied("exp", builders.toggled("neg", exponent))


def _lost_factorials(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) == 1 and parts[0].op == "name":
        yield 1.0, [builders.applied("factorial", parts[0])]


def _is_quadratic(term: Term) -> bool:
    """As is `u u'`, and not `x'b`."""
    parts = builders.factors(term.args[0] if term.op == "neg" else term)
    return any(x.op == "transpose" and x.args[0] in parts for x in parts)


def _lost_squares(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    if len(parts) > 1 and not any(trees.has_op(part, "power") for part in parts):
        yield 1.0, [builders.raised(builders.total(parts), 2)]


def _moved_signs(parts: list[Term], words: Vocabulary) -> Iterator[Parts]:
    """A minus that stands before an exponential, and belongs in it."""
    if len(parts) == 1 and parts[0].op == "neg":
        first, *rest = builders.factors(parts[0].args[0])
        if first.op == "exp":
            yield (
                1.0,
                [builders.product([builders.applied("exp", builders.toggled("neg", *first.args)), *rest])],
            )


_USUAL = {kind.rule: kind.slips for kind in KINDS}
KINDS_OF_SLIP = _USUAL | {
    rules.SIGN: Slips((_whole_exponents,), (), (*_USUAL[rules.SIGN].in_sum, _moved_signs)),
    rules.EXPONENT: Slips(
        (*_USUAL[rules.EXPONENT].in_factor, _roots, _off_by_one), (slips.lost_roots,), (_lost_squares,)
    ),
    rules.ORDER: Slips((_swaps,)),
    rules.FACTOR: Slips((), (_lost_factorials,)),
}


def kinds_of(*found: Rule) -> dict[Rule, Slips]:
    return {rule: KINDS_OF_SLIP[rule] for rule in found}


OF_THE_PEN = kinds_of(rules.SIGN, rules.EXPONENT, rules.NUMBER, rules.MARK, rules.ORDER)


class Edit(NamedTuple):
    rule: Rule
    old: Term
    new: Term


def _are_alike(one: Symbol, other: Symbol) -> bool:
    """A bar makes a mean, which may be the same as its terms here."""
    is_plain = not (one.arguments or other.arguments or "bar" in (*one.accents, *other.accents))
    return is_plain and one.letter == other.letter and one.key.lower() != other.key.lower()


def _is_absurd(part: Term, notation: Notation) -> bool:
    """The inverse of a vector, the square of a sum of squares, or `a - a`."""
    if part.op == "add":
        return any(term.op == "neg" and term.args[0] in part.args for term in part.args)
    if part.op == "power":
        return part.args[0].op == "add" and any(map(_is_quadratic, part.args[0].args))
    if part.op != "inverse":
        return False
    symbol = notation.symbol(part.args[0].value) if part.args[0].op == "name" else None
    return part.args[0].op == "transpose" or bool(symbol and symbol.bold and not symbol.capital)


def edits(
    term: Term, notation: Notation, kinds: Mapping[Rule, Slips] = OF_THE_PEN, names: Sequence[Term] = ()
) -> Iterator[Edit]:
    """`names` are what an edit may bring in."""
    symbols = {builders.named(name): notation.symbol(name) for name in trees.names_in(term)}
    words = _Scalars(
        {old: [(1.0, new) for new in symbols if _are_alike(symbols[old], symbols[new])] for old in symbols},
        names,
    )
    whole = builders.flattened(term)

    def absurdities(side: Term) -> int:
        return sum(_is_absurd(part, notation) for part in subterms([side]))

    for rule in kinds if term.nodes <= _LARGEST else ():
        for _, build in islice(Walk(kinds[rule], words).of_side(term, lambda new: new), _EDITS_OF_A_KIND):
            new = build()
            is_of_whole = new.args and builders.flattened(new.args[0]) == whole
            if rule in (rules.MARK, rules.EXPONENT, rules.NAME) and absurdities(new) > absurdities(term):
                continue
            if rule in (rules.SIGN, rules.NUMBER) or not is_of_whole:
                yield Edit(rule, term, new)


def spelled(term: Term, notation: Notation) -> str:
    def change(part: Term) -> Term:
        if part.op not in (*_SPELLINGS, "density", "det"):
            return part
        args = [write(arg, notation) for arg in part.args]
        if part.op == "density":
            return builders.named(f"\\mathrm{{{part.value}}}({args[0]} \\mid {', '.join(args[1:])})")
        return builders.named(_SPELLINGS.get(part.op, "|{}|").format(*args))

    return write(trees.rewrite(term, change), notation)


def smallest_change(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest part that holds all the change and a symbol."""
    old, new = builders.flattened(old), builders.flattened(new)
    while True:
        olds, news = (builders.factors(x) if x.op == "mul" else x.args for x in (old, new))
        pairs = [pair for pair in zip(olds, news, strict=False) if pair[0] != pair[1]]
        if (old.op, old.value, len(olds), len(pairs)) != (new.op, new.value, len(news), 1):
            return old, new
        if not trees.names_in(pairs[0][0]) or pairs[0][0].op == "name" != pairs[0][1].op:
            return old, new
        old, new = pairs[0]


def advice(edit: Edit, notation: Notation) -> str:
    old, new = (spelled(part, notation) for part in smallest_change(edit.old, edit.new))
    return f"did you mean `{new}` for `{old}`?"


def alarm(found: Sequence[Rule], span: Span, message: str, advice: str = "") -> Blame:
    """One that no claim of the language stands behind."""
    return blame_for(Problem("slip", message, span, advice), *found)
