"""Polynomials back to raw terms of the claim language, to show to a reader."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from proofs_checks.algebra.words import sole_atom
from proofs_checks.kernel.algebra import Algebra, Poly
from proofs_checks.kernel.quantifiers import atom_of, bound_letters
from theory.language import ONE, Term, parse_term
from theory.language.builders import named, number, product, raised, total


def letter_term(algebra: Algebra, letter: str, read: Callable[[Poly], Term] | None = None) -> Term:
    """`read` gives the term for an argument of a function, which is otherwise multiplied out."""
    read = read or partial(poly_term, sized=True)
    kind, args, rows, _ = algebra.atoms[letter]
    match kind:
        case "var" | "size":
            return named(args[0])
        case "generic":
            return named(args[1])
        case "witness":
            return named(_witness_name(algebra.word(letter)))
        case "ginv":
            return parse_term(args[0])
        case "all" | "some":
            place = sum(atom.kind == kind for x, atom in algebra.atoms.items() if x <= letter)
            return named(f"for_{kind}_{place}")
        case "transpose":
            return Term(kind, (letter_term(algebra, args[0], read),))
        case "tr":
            word = product(_factors(algebra, args[0]))
            return word if algebra.atoms[args[0][0]].rows is ONE else Term(kind, (word,))
        case "injection":
            offset, length, whole = args
            above, below = (
                [Term("zeros", value=(size, length))] if size.terms else []
                for size in (offset, whole - offset - length)
            )
            parts = (*above, number(1) if length == ONE else Term("identity", value=(length,)), *below)
            return Term("block", parts, (len(parts), 1))
        case "index" | "without" | "place" | "summation":
            return _indexed(algebra, letter, read)
        case "ones":
            return Term(kind, value=(rows,))
        case "pi":
            return named("pi")
        case "adjugate" | "adjugate_slope":
            return Term("use", tuple(map(read, args)), kind)
        case "name":
            return read(args[0])
        case "power":
            return Term("sizepower", (read(args[0]),), args[1])
        case "eigenvector" | "eigenbasis":
            place = sum(atom.kind == kind for x, atom in algebra.atoms.items() if x <= letter)
            return named(f"v{place}_top" if kind == "eigenvector" else f"Q{place}_eig")
    return Term("diag" if kind == "diagvec" else kind, tuple(map(read, args)))


def _witness_name(letter: Poly) -> str:
    statement, place = atom_of(letter, "witness").args
    kind, args, _, _ = atom_of(bound_letters(statement, "some")[place], "generic", "index")
    return f"{args[1] if kind == 'generic' else 'i'}_0"


def _place(e: Poly, read: Callable[[Poly], Term]) -> Term:
    """The subscript that a column of the identity stands for. A generic index is i0, and a bound one k1."""
    if atom := sole_atom(e, "index"):
        label = _witness_name(atom.args[0]) if isinstance(atom.args[0], Poly) else atom.args[0]
        return named(label if isinstance(label, str) else f"i{label}" if label >= 0 else f"k{-label}")
    if atom := sole_atom(e, "injection"):
        return parse_term(str(atom.args[0] + ONE))
    return read(e)


def _indexed(algebra: Algebra, letter: str, read: Callable[[Poly], Term]) -> Term:
    kind, args, rows, _ = algebra.atoms[letter]
    place = _place(algebra.word(letter) if kind == "index" else args[0], read)
    if kind == "place":
        return place
    if kind == "summation":
        return Term("sum", (place, read(args[1])))
    selector = Term("at" if kind == "index" else "without", (place,))
    return Term("select", (Term("identity", value=(rows,)), Term("all"), selector))


def _factors(algebra: Algebra, letters: str) -> list[Term]:
    return [raised(letter_term(algebra, letter), len(list(run))) for letter, run in groupby(letters)]


def poly_term(poly: Poly, sized: bool = False) -> Term:
    """The polynomial, multiplied out. Every inverse is written as a Moore-Penrose inverse."""
    terms = []
    for (scalars, word), c in sorted(poly.terms.items(), key=lambda term: term[1] < 0):
        factors = _factors(poly.algebra, scalars + word)
        if abs(c.p) != 1:
            factors.insert(0, number(abs(int(c.p))))
        if not word and not poly.is_scalar:
            factors.append(Term("identity", value=(poly.rows,) if sized else None))
        term = product(factors)
        term = term if c.q == 1 else Term("div", (term, number(int(c.q))))
        terms.append(term if c > 0 else Term("neg", (term,)))
    return total(terms)
