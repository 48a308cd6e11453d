"""Looking at polynomials: their letters, their blocks, and their scalar monomials."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import islice, pairwise

from flint import fmpq

from proofs_checks.kernel.algebra import UNIT, Algebra, Atom, Poly
from proofs_checks.kernel.functions import kron
from proofs_checks.kernel.translation import injections
from theory.language import ONE, Size

UNKNOWNS = ("var", "generic", "witness")  # the kinds of letter of which only hypotheses tell anything


@lru_cache(maxsize=1 << 14)
def divide(scalars: str, divisor: str) -> str | None:
    for letter in divisor:
        if letter not in scalars:
            return None
        scalars = scalars.replace(letter, "", 1)
    return scalars


@lru_cache(maxsize=1 << 14)
def gcd(first: str, second: str) -> str:
    return "".join(x * min(first.count(x), second.count(x)) for x in dict.fromkeys(first))


def scalar(algebra: Algebra, scalars: str) -> Poly:
    return Poly(algebra, ONE, ONE, {(scalars, ""): UNIT})


def sole_letter(poly: Poly) -> str:
    """The letter that the polynomial is a rational multiple of, or nothing."""
    letters = "".join(*poly.terms) if len(poly.terms) == 1 else ""
    return letters if len(letters) == 1 and (poly.is_scalar or not next(iter(poly.terms))[0]) else ""


def sole_atom(poly: Poly, kind: str) -> Atom | None:
    """What the polynomial stands for, if it is just one letter, of this kind."""
    atom = poly.algebra.atoms.get(sole_letter(poly))
    return atom if atom and atom.kind == kind and UNIT in poly.terms.values() else None


def proportion(poly: Poly, other: Poly) -> fmpq | None:
    """The nonzero number that `other` is multiplied by to give `poly`, if there is one."""
    if not poly or poly.terms.keys() != other.terms.keys():
        return None
    monomial, c = next(iter(poly.terms.items()))
    return ratio if poly == other.scaled(ratio := c / other.terms[monomial]) else None


def first_term(poly: Poly) -> Poly:
    return poly.like(dict(islice(poly.terms.items(), 1)))


def monomial_factors(poly: Poly) -> list[Poly]:
    """The number, the scalar letters and the word of a single term, if it is more than one of those."""
    if len(poly.terms) != 1:
        return []
    [((scalars, word), c)] = poly.terms.items()
    if c == 1 and len(scalars) <= (1 if poly.is_scalar else 0):
        return []
    return [poly.algebra.number(c), *map(poly.algebra.word, scalars), poly.like({("", word): UNIT})]


def letters_of(poly: Poly) -> list[str]:
    """The letters of the terms, with those inside traces, in the order of their making."""
    atoms = poly.algebra.atoms
    found = set("".join(map("".join, poly.terms)))
    return sorted(found.union(*[atoms[x].args[0] for x in found if atoms[x].kind == "tr"]))


def traced_words(poly: Poly) -> list[str]:
    """The words whose traces the polynomial holds."""
    atoms = poly.algebra.atoms
    return [atoms[x].args[0] for x in letters_of(poly) if atoms[x].kind == "tr"]


def all_letters(polys: Iterable[Poly]) -> set[str]:
    """Every letter that the polynomials depend on, however deep."""
    found: set[str] = set()
    waiting = list(polys)
    while waiting:
        algebra = (poly := waiting.pop()).algebra
        for letter in letters_of(poly):
            if letter not in found:
                found.update(both := letter + algebra.mirror(letter))
                waiting += [arg for x in both for arg in algebra.atoms[x].args if isinstance(arg, Poly)]
    return found


def rotations(word: str) -> Iterator[str]:
    return (word[i:] + word[:i] for i in range(len(word)))


def partition_by(algebra: Algebra, letters: Iterable[str]) -> list[Size]:
    """The block lengths that the injections among these letters cut their total into, if they agree."""
    ranges = [atom.args for atom in map(algebra.atoms.get, letters) if atom and atom.kind == "injection"]
    if not ranges:
        return []
    cuts = {
        Size(()),
        ranges[0][2],
        *(cut for offset, length, _ in ranges for cut in (offset, offset + length)),
    }
    ordered = sorted(sorted(cuts), key=lambda cut: sum(algebra.at_least(cut - other, 1) for other in cuts))
    lengths = [end - start for start, end in pairwise(ordered)]
    return lengths if all(algebra.at_least(length, 1) for length in lengths) else []


def row_partition(poly: Poly) -> list[Size]:
    """The heights of the block rows that the polynomial is written in."""
    return partition_by(poly.algebra, {word[0] for _, word in poly.terms if word})


def halves(poly: Poly) -> list[Poly]:
    """The injections of its first block row and of all the others, if it is written in blocks."""
    lengths = row_partition(poly)
    return injections(poly.algebra, [lengths[0], poly.rows - lengths[0]]) if lengths else []


def kronecker_factors(poly: Poly) -> tuple[Poly, Poly] | None:
    """A and a word B, if the polynomial is kron(A, B)."""
    algebra = poly.algebra
    if not poly or any(len(w) != 1 or algebra.atoms[w].kind != "kron" for _, w in poly.terms):
        return None
    parts = [(factor, *algebra.atoms[sole_letter(word)].args) for factor, word in poly.split()]
    _, a, B = parts[0]
    if not all(u.conforms(a) and v == B for _, u, v in parts):
        return None
    A = algebra.sum(a.rows, a.cols, (factor * u for factor, u, _ in parts))
    return (A, B) if kron(A, B) == poly else None


def common_prefix(poly: Poly) -> str:
    words = [word for _, word in poly.terms]
    first, last = min(words, default=""), max(words, default="")
    return first[: next((i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]


def cuts(poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """The polynomial as a product, one factor being letters that all its terms start or end with."""
    algebra = poly.algebra
    for flipped in (False, True) if len(poly.terms) > 1 else (False,):
        whole = poly.T if flipped else poly
        prefix = common_prefix(whole)
        for i in range(1, len(prefix) + 1):
            left, right = algebra.word(prefix[:i]), without_prefix(whole, i)
            if len(right.terms) > 1 or next(iter(right.terms))[1]:
                yield (right.T, left.T) if flipped else (left, right)


def without_prefix(poly: Poly, length: int) -> Poly:
    """What is left of the terms when the letters that they all start with are removed."""
    rows = poly.algebra.atoms[next(iter(poly.terms))[1][length - 1]].cols
    return Poly(poly.algebra, rows, poly.cols, {(s, w[length:]): c for (s, w), c in poly.terms.items()})


def solved_for(poly: Poly, kind: str) -> Iterator[tuple[Poly, Poly]]:
    """A and Y, for each way in which `poly` = 0 says that a function of A, of this kind, is Y."""
    for monomial, c in sorted(poly.terms.items(), reverse=True):
        term = poly.like({monomial: c})
        atom = poly.algebra.atoms.get(letter := sole_letter(term))
        if atom and atom.kind == kind and letter not in all_letters([poly - term]):
            yield atom.args[0], (poly - term).scaled(-1 / c)


def sides(poly: Poly) -> tuple[Poly, Poly]:
    """A and B with positive coefficients, for which the polynomial is A - B."""
    above = poly.like({monomial: c for monomial, c in poly.terms.items() if c > 0})
    return above, above - poly


def common_factor(M: Poly) -> tuple[Poly, Poly]:
    """s and A with M = s A, where s is the monomial that divides every term."""
    common = reduce(gcd, (s for s, _ in M.terms))
    sizes = {abs(c) for c in M.terms.values()}
    number = (sizes.pop() if len(sizes) == 1 else 1) * (-1 if all(c < 0 for c in M.terms.values()) else 1)
    rest = M.like({(divide(s, common) or "", w): c / number for (s, w), c in M.terms.items()})
    return scalar(M.algebra, common).scaled(number), rest
