"""What the rules of a course, in `course_rules.claims`, say that a term equals."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from proofs_checks.algebra.patterns import Values, Written, matches
from proofs_checks.algebra.writing import poly_term
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.setting import Setting
from theory.language import (
    Claim,
    Document,
    Link,
    Problem,
    Size,
    Term,
    read_claims,
    read_source,
    subterms,
    type_term,
)
from theory.language.binders import written_out
from theory.language.builders import flattened, is_zero, rebuilt, size_term, toggled, total, untyped

PATH = Path(__file__).with_suffix(".claims")
FUNCTIONS = (
    "det",
    "inverse",
    "rank",
    "transpose",
    "vec",
    "log",
)  # that have rules. For any other, the file is not read.
LONGEST_SUM = 9  # terms
_OF_POLYNOMIALS = {"var", "identity", "number", "add", "neg", "mul", "scale", "power", "transpose"}


@cache
def rules() -> list[tuple[Term, Term]]:
    """The typed left side of each, and its raw right side."""
    document = Document()
    read_claims(read_source(PATH), document)
    return [
        (x.statement.facts[-1].terms[0], x.raw.facts[-1].terms[1])
        for x in document.claims
        if x.statement and x.raw
    ]


def _filled(values: Values, written: Written, raw: Term) -> Term | None:
    """A part of a rule, with what its names stand for in the author's words."""
    if raw.op == "sizepower":
        sizes = {name: size for name, size in values.items() if isinstance(size, Size)}
        return Term(
            raw.op, (rebuilt(raw.args[0], partial(_filled, values, written)),), raw.value.substitute(sizes)
        )
    if raw.op in ("transpose", "inverse"):
        inner = rebuilt(raw.args[0], partial(_filled, values, written))
        return inner if is_zero(inner) else toggled(raw.op, inner)
    if raw.op == "add":
        parts = (rebuilt(part, partial(_filled, values, written)) for part in raw.args)
        return total([part for part in parts if not is_zero(part)])
    if raw.op != "name":
        return None
    value = values[raw.value]
    if isinstance(value, Size):
        return size_term(value)
    return min(map(untyped, written.terms(value)), key=lambda term: term.nodes, default=poly_term(value))


def _outline(term: Term) -> tuple[str, str]:
    """A function and the operator of its argument. The matcher alone would see -A in any matrix."""
    return term.op, written_out(term).args[0].op


def _is_plain(values: Values, written: Written) -> bool:
    """Whether no name stands for a negative that the author has not written."""
    return all(isinstance(x, Size) or x in written or poly_term(x).op != "neg" for x in values.values())


def multiplied_out(claim: Claim, term: Term) -> Iterator[Term]:
    """A typed product of sums of variables, as a raw sum."""
    ops = {part.op for part in subterms([term])}
    if term.op in ("mul", "power") and "add" in ops and ops <= _OF_POLYNOMIALS:
        with suppress(Rejected):
            poly = Setting(claim, Link((), ()), ()).translator.poly(term)
            if 1 < len(poly.terms) <= LONGEST_SUM:
                yield poly_term(poly)


def _blocks(claim: Claim, selection: Term) -> Iterator[Term]:
    """Those of the selection's shape, where a rule gives the whole matrix in blocks."""
    for whole in rewritten(claim, selection.args[0]):
        for block in whole.args if whole.op == "block" else ():
            with suppress(Problem):
                if type_term(block, claim.scope).shape == selection.shape:
                    yield block


def rewritten(claim: Claim, term: Term) -> Iterator[Term]:
    """Raw terms that a typed term of the claim may equal."""
    if term.op == "select":
        yield from _blocks(claim, term)
    if term.op not in FUNCTIONS:
        return
    with suppress(Rejected):
        translator = Setting(claim, Link((), ()), ()).translator
        written, poly = Written(translator, [term]), translator.poly(term)
        for left, right in rules():
            if _outline(left) == _outline(term):
                plain = (values for values in matches(left, poly, written, {}) if _is_plain(values, written))
                yield from (flattened(rebuilt(right, partial(_filled, x, written))) for x in islice(plain, 1))
