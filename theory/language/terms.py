"""The inert tree: terms, facts and statements. Nothing simplifies while it is built.

A reader makes *raw* terms. Shape checking returns the same tree *typed*: each node has its shape, a
`name` has become a `var`, `size` or `ref`, and products and diagonals have been told apart.

    op             args            value
    name (raw)     -               the name
    var, size      -               the name of a `let`, or of a size used as a number
    ref            (body,)         the name of a `define`
    number         -               a Fraction, never negative
    identity       -               None for a bare I, else (Size,)
    zeros          -               None for a bare 0 (typed only), else (Size, Size)
    ones           -               (Size,)
    add            two or more     A - B is add(A, neg(B))
    neg, transpose, inverse, pinv, sqrt, tr, det, rank, norm, lmax, lmin, vec      one argument
    mul            two             raw: any product; typed: a matrix product, neither factor 1 x 1
    scale (typed)  two             a product in which one factor or both are 1 x 1, in the written order
    div            (A, s)
    power          one             an int >= 0; A^-2 is power(inverse(A), 2), A^(-1/2) is inverse(sqrt(A))
    sizepower      one             a Size that holds a name; where it is negative the inverse must exist
    block          row by row      (number of block rows, number of block columns)
    diag           one or more     raw: either meaning; typed: block diagonal, of two or more
    diagvec (typed) one            the diagonal matrix of a column
    kron, hadamard two
    E, Var         one
    Cov            one or two
    Bias, MSEM, MSE  two
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from theory.language.sizes import SCALAR, Shape
from theory.language.source import Problem, Span

# The functions that are written with brackets, and the fewest and most arguments of each.
FUNCTIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(("sqrt", "tr", "det", "rank", "norm", "lmax", "lmin", "vec", "E", "Var"), (1, 1)),
    **dict.fromkeys(("kron", "hadamard", "Bias", "MSEM", "MSE"), (2, 2)),
    "Cov": (1, 2),
    "diag": (1, None),
}
MOMENTS = frozenset({"E", "Var", "Cov", "Bias", "MSEM", "MSE"})
TYPED_OPS = frozenset(FUNCTIONS) | {
    *("var", "size", "ref", "number", "identity", "zeros", "ones", "add", "neg", "mul", "scale", "div"),
    *("transpose", "inverse", "pinv", "power", "sizepower", "block", "diagvec"),
}

# Each property, and the shapes that it may be said of.
PROPERTIES = {
    **dict.fromkeys(("symmetric", "skew", "diagonal", "invertible", "orthogonal"), "square"),
    **dict.fromkeys(("positive definite", "positive semidefinite", "idempotent", "projector"), "square"),
    **dict.fromkeys(("full column rank", "full row rank", "orthonormal columns", "nonzero"), "any"),
    **dict.fromkeys(("positive", "nonnegative"), "scalar"),
}
RELATIONS = ("=", "!=", "<=", "<", ">=", ">")


@dataclass(frozen=True, slots=True)
class Term:
    """One node. Terms that differ only in where they were written are equal. A raw `shape` means nothing."""

    op: str
    args: tuple["Term", ...] = ()
    value: Any = None
    shape: Shape = SCALAR
    span: Span | None = field(default=None, compare=False, repr=False)
    depth: int = field(init=False, compare=False, repr=False)
    nodes: int = field(init=False, compare=False, repr=False)
    digest: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in self.args), default=0))
        object.__setattr__(self, "nodes", 1 + sum(arg.nodes for arg in self.args))
        object.__setattr__(self, "digest", hash((self.op, self.args, self.value, self.shape)))

    def __hash__(self) -> int:
        return self.digest

    def __reduce__(self) -> tuple[Any, ...]:
        # String hashes differ between processes, so the digest is never carried over.
        return Term, (self.op, self.args, self.value, self.shape, self.span)


def raised(base: Term, exponent: Fraction, span: Span | None = None) -> Term:
    """The raw term for `base` to a power."""
    if exponent.denominator not in (1, 2, 4, 8):
        message = "an exponent is a whole number, a size, or a number of halves, quarters or eighths"
        raise Problem("syntax", message, span)
    term = base
    for _ in range(exponent.denominator.bit_length() - 1):
        term = Term("sqrt", (term,), span=span)
    if exponent < 0:
        term = Term("inverse", (term,), span=span)
    count = abs(exponent.numerator)
    return term if count == 1 and term is not base else Term("power", (term,), count, span=span)


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """Each distinct subterm once, through defines, with the parts before the whole."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)


@dataclass(frozen=True, slots=True)
class Relation:
    """`left op right`. In a derivation, `reason` says why."""

    op: str
    left: Term
    right: Term
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.left, self.right


@dataclass(frozen=True, slots=True)
class Property:
    """`term is name`."""

    term: Term
    name: str
    span: Span | None = field(default=None, compare=False, repr=False)
    reason: str = field(default="", compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.term,)


Fact = Relation | Property


def terms_of(facts: Iterable[Fact]) -> list[Term]:
    return [term for fact in facts for term in fact.terms]


@dataclass(frozen=True, slots=True)
class Link:
    """One implication: the premises, which grant the existence of what they write, give the conclusions."""

    premises: tuple[Fact, ...]
    conclusions: tuple[Fact, ...]


@dataclass(frozen=True, slots=True)
class Statement:
    """Conjunctions joined by arrows, `=>` or `<=>`. A chain `a = b = c` is the conjunction of its steps."""

    parts: tuple[tuple[Fact, ...], ...]
    arrows: tuple[str, ...] = ()

    @property
    def facts(self) -> list[Fact]:
        return [fact for part in self.parts for fact in part]

    @property
    def links(self) -> list[Link]:
        if not self.arrows:
            return [Link((), self.parts[0])]
        links = []
        for left, arrow, right in zip(self.parts, self.arrows, self.parts[1:], strict=False):
            links.append(Link(left, right))
            if arrow == "<=>":
                links.append(Link(right, left))
        return links
