"""One record for each operator: how it is written, what it takes and gives, and when it exists.

What an operator *means* is not here. The kernel, the exact evaluator and the float evaluator each keep a
table of their own, so that they stay independent witnesses, and a test shows that each table is complete.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from theory.language.sizes import ONE, SCALAR, Shape, ShapePattern


class Degree(Enum):
    """How an operator's value depends on the entries of its arguments."""

    LINEAR = "linear in all of them together"
    PRODUCT = "linear in each of them"
    MOMENT = "an average over the random vectors"
    OTHER = "neither"


@dataclass(frozen=True)
class Operator:
    name: str
    summary: str
    # The shape of its value, from those of its arguments. Without it, `shapes` has a rule of its own.
    gives: Callable[..., Shape] | None = None
    takes: ShapePattern = ShapePattern.ANY  # each argument
    alike: bool = False  # the arguments have one shape
    fewest: int = 1
    most: int | None = 1
    degree: Degree = Degree.OTHER
    needs: str = ""  # the property that its last argument must have, for it to exist
    called: bool = True  # it is written `name(arguments)`
    spellings: tuple[str, ...] = ()  # other names that call it
    size_free: bool = False  # it gives multiples of I one meaning in every size
    smooth: bool = True  # a derivative may pass through it

    def accepts(self, count: int) -> bool:
        return self.fewest <= count and (self.most is None or count <= self.most)

    @property
    def arity(self) -> str:
        if self.fewest == self.most:
            return "1 argument" if self.most == 1 else f"{self.most} arguments"
        return f"{self.fewest} or {self.most or 'more'} arguments"

    @property
    def is_moment(self) -> bool:
        return self.degree is Degree.MOMENT


def _same(A: Shape, *others: Shape) -> Shape:
    return A


def _number(*shapes: Shape) -> Shape:
    return SCALAR


def _turned(A: Shape) -> Shape:
    return Shape(A.cols, A.rows)


def _outer(*columns: Shape) -> Shape:
    return Shape(columns[0].rows, columns[-1].rows)


def _column(A: Shape) -> Shape:
    return Shape(A.rows, ONE)


def _stacked(A: Shape) -> Shape:
    return Shape(A.rows * A.cols, ONE)


def _tiled(A: Shape, B: Shape) -> Shape:
    return Shape(A.rows * B.rows, A.cols * B.cols)


def _leaf(name: str, summary: str, size_free: bool = False) -> Operator:
    return Operator(name, summary, fewest=0, most=0, called=False, size_free=size_free)


def _sign(name: str, summary: str, **record: object) -> Operator:
    """An operator of arithmetic, which is written as a sign."""
    return Operator(name, summary, called=False, size_free=True, **record)  # type: ignore[arg-type]


LINEAR, PRODUCT, MOMENT = Degree.LINEAR, Degree.PRODUCT, Degree.MOMENT
SQUARE, COLUMN = ShapePattern.SQUARE, ShapePattern.COLUMN

_RECORDS = (
    _leaf("var", "A `let` name, which is its value."),
    _leaf("size", "A size name, which is its value, as a number."),
    _leaf("number", "Its value is a Fraction, never negative.", size_free=True),
    _leaf("identity", "Its value is None for a bare I, else (Size,).", size_free=True),
    _leaf("zeros", "Its value is None for a bare 0, which is a raw number, else (Size, Size)."),
    _leaf("ones", "The column of ones. Its value is (Size,)."),
    _sign("ref", "A `define`. Its value is the name or a `Use`, and its argument the body.", degree=LINEAR),
    _sign("add", "A - B is add(A, neg(B)).", fewest=2, most=None, degree=LINEAR),
    _sign("neg", "The negative.", gives=_same, degree=LINEAR),
    _sign("mul", "Raw, any product. Typed, one with no 1 x 1 factor.", fewest=2, most=2, degree=PRODUCT),
    _sign("scale", "A typed product with a 1 x 1 factor, in its order.", fewest=2, most=2, degree=PRODUCT),
    _sign("div", "A quotient by a scalar.", fewest=2, most=2, needs="invertible"),
    _sign("transpose", "The transpose.", gives=_turned, degree=LINEAR),
    _sign("inverse", "The inverse.", gives=_same, takes=SQUARE, needs="invertible"),
    _sign("power", "Its value is an int from 0: A^-2 is power(inverse(A)).", gives=_same, takes=SQUARE),
    Operator("sizepower", "Its value is a Size that holds a name.", _same, SQUARE, called=False),
    Operator("block", "Row by row. Its value is (rows, columns).", most=None, degree=LINEAR, called=False),
    Operator("diagvec", "A typed `diag` of one column.", degree=LINEAR, called=False),
    Operator("diag", "A block diagonal, or the diagonal matrix of one vector.", most=None, degree=LINEAR),
    Operator("pinv", "The Moore-Penrose inverse.", _turned, size_free=True, smooth=False),
    Operator("sqrt", "The semidefinite root.", _same, SQUARE, needs="positive semidefinite", size_free=True),
    Operator("tr", "The trace.", _number, SQUARE, degree=LINEAR, spellings=("trace",)),
    Operator("det", "The determinant.", _number, SQUARE),
    Operator("rank", "The rank, as a number.", _number, smooth=False),
    Operator("norm", "Euclidean for a vector, Frobenius for a matrix.", _number),
    Operator(
        "lmax",
        "The largest eigenvalue of a symmetric matrix.",
        _number,
        SQUARE,
        needs="symmetric",
        smooth=False,
    ),
    Operator(
        "lmin",
        "The smallest eigenvalue of a symmetric matrix.",
        _number,
        SQUARE,
        needs="symmetric",
        smooth=False,
    ),
    Operator("vec", "The columns, stacked.", _stacked, degree=LINEAR),
    Operator("kron", "The Kronecker product.", _tiled, fewest=2, most=2, degree=PRODUCT),
    Operator("hadamard", "The entrywise product.", _same, alike=True, fewest=2, most=2, degree=PRODUCT),
    Operator("eig", "The eigenvalues, largest first.", _column, SQUARE, needs="symmetric", smooth=False),
    Operator(
        "ginv",
        "Any generalised inverse. Its typed value is the text that names the choice.",
        _turned,
        smooth=False,
    ),
    _leaf("pi", "The number."),
    Operator(
        "log", "The natural logarithm.", _same, ShapePattern.SCALAR, needs="positive", spellings=("ln",)
    ),
    Operator("exp", "The exponential of a scalar.", _same, ShapePattern.SCALAR),
    Operator("abs", "The absolute value.", _same, ShapePattern.SCALAR, smooth=False),
    Operator(
        "realpower",
        "(exponent, base), both scalars.",
        _same,
        ShapePattern.SCALAR,
        fewest=2,
        most=2,
        needs="positive",
        called=False,
    ),
    Operator("select", "Entries: see `subscripts`.", fewest=2, most=3, degree=LINEAR, called=False),
    _leaf("all", "The selector `:`."),
    Operator("at", "The selector of one index, which is its argument.", called=False),
    Operator("span", "A selector. Typed, its value is the first and the last place.", most=2, called=False),
    Operator("without", "The selector of all places but that of its argument.", called=False),
    Operator("sum", "(index, summand), over every value.", fewest=2, most=2, degree=LINEAR),
    Operator("prod", "(index, scalar), over every value.", fewest=2, most=2, spellings=("product",)),
    Operator(
        "grad",
        "(scalar, name), in the shape of the name.",
        fewest=2,
        most=2,
        degree=LINEAR,
        spellings=("gradient",),
    ),
    Operator("hessian", "(scalar, vector name).", fewest=2, most=2, degree=LINEAR, spellings=("hess",)),
    Operator("jacobian", "(vector, vector name), a row for each entry.", fewest=2, most=2, degree=LINEAR),
    Operator("diff", "(matrix, scalar name).", fewest=2, most=2, degree=LINEAR),
    Operator(
        "given",
        "(moment, condition, ...). Typed, each is a random column.",
        fewest=2,
        most=None,
        called=False,
    ),
    Operator("E", "The mean.", _same, degree=MOMENT),
    Operator("Var", "The same as Cov of one vector.", _outer, COLUMN, degree=MOMENT),
    Operator("Cov", "The covariance of a vector, or between two.", _outer, COLUMN, most=2, degree=MOMENT),
    Operator("Bias", "E[u - t].", _same, alike=True, fewest=2, most=2, degree=MOMENT),
    Operator("MSEM", "E[(u - t)(u - t)'].", _outer, COLUMN, alike=True, fewest=2, most=2, degree=MOMENT),
    Operator("MSE", "The trace of MSEM.", _number, COLUMN, alike=True, fewest=2, most=2, degree=MOMENT),
)

# Every operator of a typed term. A raw term has `name` or `use` in place of `var`, `size` and `ref`.
OPERATORS = {record.name: record for record in _RECORDS}
FUNCTIONS = {record.name: record for record in _RECORDS if record.called}
MOMENTS = frozenset(record.name for record in _RECORDS if record.is_moment)
BINDERS = frozenset({"sum", "prod"})
DERIVATIVES = frozenset({"grad", "hessian", "jacobian", "diff"})
SELECTORS = frozenset({"all", "at", "span", "without"})
