"""One record for each property and each relation. As with operators, each witness has its own meanings."""

from dataclasses import dataclass

from theory.language.sizes import ShapePattern

SEMIDEFINITE, DEFINITE = "positive semidefinite", "positive definite"
LOWER, UPPER = TRIANGLES = "lower triangular", "upper triangular"


@dataclass(frozen=True)
class Trait:
    """What `is NAME` says."""

    name: str
    said_of: ShapePattern
    implies: tuple[str, ...] = ()  # every other property that follows, where the shape allows it
    spellings: tuple[str, ...] = ()
    generic: bool = False  # almost every matrix has it, if its shape allows
    tall: bool = False  # it needs as many rows as columns, or more
    wide: bool = False  # it needs as many columns as rows, or more
    of_identity: bool = True  # ones on the diagonal, and zeros elsewhere, have it
    verb: str = "is"  # what comes before the name in a sentence

    @property
    def predicate(self) -> str:
        return f"{self.verb} {self.name}"


_REGULAR = ("full column rank", "full row rank", "nonzero")
_TRAITS = (
    Trait("symmetric", ShapePattern.SQUARE),
    Trait("skew", ShapePattern.SQUARE, spellings=("skew symmetric",), of_identity=False),
    Trait("diagonal", ShapePattern.SQUARE, ("symmetric", *TRIANGLES)),
    Trait(LOWER, ShapePattern.ANY),
    Trait(UPPER, ShapePattern.ANY),
    Trait("invertible", ShapePattern.SQUARE, _REGULAR, spellings=("nonsingular",), generic=True),
    Trait("orthogonal", ShapePattern.SQUARE, ("orthonormal columns", "invertible", *_REGULAR)),
    Trait(DEFINITE, ShapePattern.SQUARE, (SEMIDEFINITE, "symmetric", "invertible", *_REGULAR)),
    Trait(SEMIDEFINITE, ShapePattern.SQUARE, ("symmetric",)),
    Trait("idempotent", ShapePattern.SQUARE),
    Trait("projector", ShapePattern.SQUARE, ("idempotent", SEMIDEFINITE, "symmetric"), verb="is a"),
    Trait("full column rank", ShapePattern.ANY, ("nonzero",), generic=True, tall=True, verb="has"),
    Trait("full row rank", ShapePattern.ANY, ("nonzero",), generic=True, wide=True, verb="has"),
    Trait("orthonormal columns", ShapePattern.ANY, ("full column rank", "nonzero"), tall=True, verb="has"),
    Trait("nonzero", ShapePattern.ANY, generic=True),
    Trait("positive", ShapePattern.SCALAR, ("nonnegative", DEFINITE, SEMIDEFINITE, "invertible", *_REGULAR)),
    Trait("nonnegative", ShapePattern.SCALAR, (SEMIDEFINITE,)),
)
PROPERTIES = {trait.name: trait for trait in _TRAITS}
OF_SQUARES = frozenset(trait.name for trait in _TRAITS if trait.said_of is ShapePattern.SQUARE)


def gives(said: str, wanted: str) -> bool:
    """Whether one property is the other, or implies it."""
    return said == wanted or wanted in PROPERTIES[said].implies


@dataclass(frozen=True)
class RelationRecord:
    """What `left SIGN right` says."""

    sign: str
    of_difference: str  # "zero" or a property, of the larger side minus the smaller
    mirrored: str  # the sign that says the same with the sides swapped
    rising: bool = False  # the right side is the larger

    @property
    def is_order(self) -> bool:
        return self.of_difference in (SEMIDEFINITE, DEFINITE)


_COMPARISONS = (
    RelationRecord("=", "zero", "="),
    RelationRecord("!=", "nonzero", "!="),
    RelationRecord("<=", SEMIDEFINITE, ">=", rising=True),
    RelationRecord("<", DEFINITE, ">", rising=True),
    RelationRecord(">=", SEMIDEFINITE, "<="),
    RelationRecord(">", DEFINITE, "<"),
)
RELATIONS = {comparison.sign: comparison for comparison in _COMPARISONS}


@dataclass(frozen=True)
class Family:
    """What may follow `~`."""

    name: str
    parameters: tuple[str, ...]
    fewest: int  # a noncentrality that is left out is 0
    spellings: tuple[str, ...] = ()


_FAMILIES = (
    Family("N", ("mean", "covariance"), 2, ("normal", "mvn")),
    Family("chi2", ("degrees of freedom", "noncentrality"), 1, ("chisq", "chisquare", "chisquared")),
    Family("t", ("degrees of freedom", "noncentrality"), 1, ("student",)),
    Family("F", ("degrees of freedom above", "and below", "noncentrality"), 2),
)
FAMILIES = {family.name: family for family in _FAMILIES}
