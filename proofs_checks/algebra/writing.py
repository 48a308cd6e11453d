"""Polynomials back to raw terms of the claim language, to show to a reader."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from itertools import groupby

from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.translation import INVERTIBLE, ZERO, Judgement
from theory.language import ONE, Fact, Property, Relation, Term


def _number(value: int) -> Term:
    return Term("number", value=Fraction(value))


def _product(factors: list[Term]) -> Term:
    return reduce(lambda left, right: Term("mul", (left, right)), factors)


def letter_term(algebra: Algebra, letter: str, read: Callable[[Poly], Term] | None = None) -> Term:
    """`read` gives the term for an argument of a function, which is otherwise multiplied out."""
    read = read or partial(poly_term, sized=True)
    kind, args, rows, _ = algebra.atoms[letter]
    match kind:
        case "var" | "size":
            return Term("name", value=args[0])
        case "transpose":
            return Term(kind, (letter_term(algebra, args[0], read),))
        case "tr":
            word = _product(_factors(algebra, args[0]))
            return word if algebra.atoms[args[0][0]].rows is ONE else Term(kind, (word,))
        case "injection":
            offset, length, total = args
            above, below = (
                [Term("zeros", value=(size, length))] * bool(size.terms)
                for size in (offset, total - offset - length)
            )
            parts = (*above, _number(1) if length == ONE else Term("identity", value=(length,)), *below)
            return Term("block", parts, (len(parts), 1))
        case "ones":
            return Term(kind, value=(rows,))
        case "name":
            return read(args[0])
        case "power":
            return Term("sizepower", (read(args[0]),), args[1])
        case "eigenvector":
            return Term(
                "name",
                value=f"v{sum(atom.kind == kind for x, atom in algebra.atoms.items() if x <= letter)}_top",
            )
    return Term("diag" if kind == "diagvec" else kind, tuple(map(read, args)))


def _factors(algebra: Algebra, letters: str) -> list[Term]:
    runs = ((letter_term(algebra, letter), len(list(run))) for letter, run in groupby(letters))
    return [term if count == 1 else Term("power", (term,), count) for term, count in runs]


def poly_term(poly: Poly, sized: bool = False) -> Term:
    """The polynomial, multiplied out. Every inverse is written as a Moore-Penrose inverse."""
    terms = []
    for (scalars, word), c in sorted(poly.terms.items(), key=lambda term: term[1] < 0):
        factors = [_number(abs(int(c.p)))] * (abs(c.p) != 1) + _factors(poly.algebra, scalars + word)
        if not word and not poly.is_scalar:
            factors.append(Term("identity", value=(poly.rows,) if sized else None))
        term = _product(factors or [_number(1)])
        term = term if c.q == 1 else Term("div", (term, _number(int(c.q))))
        terms.append(term if c > 0 else Term("neg", (term,)))
    return Term("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else _number(0)


def judgement_fact(judgement: Judgement) -> Fact:
    term = poly_term(judgement.poly)
    if judgement.kind == INVERTIBLE:
        return Property(term, "invertible")
    return Relation("=" if judgement.kind == ZERO else ">=", term, _number(0))
