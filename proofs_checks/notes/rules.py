"""The rules by which a link is read and blamed. Each has a name, a reason and an example.

The points of the rules that apply to a link add up to how sure it is that the link is a slip. They were set
on real books, by the share of each rule's alarms that were right.
"""

from collections.abc import Iterable
from dataclasses import dataclass

SLIP, QUERY = 65, 40  # points


@dataclass(frozen=True)
class Rule:
    name: str
    points: int
    reason: str
    example: str


def points(rules: Iterable[Rule]) -> int:
    return sum(rule.points for rule in rules)


# Readings. A slip that shows only under one of these is less sure.

TURNED = Rule("row-gradient", -10, "derivatives are laid out as rows", "d(a'x)/dx = a'")
TERMWISE = Rule("termwise", -5, "what stands under one linear operator is compared", "∫ f f dx = ∫ f^2 dx")
INSIDE = Rule("same-function", -35, "the arguments of one unknown function are compared", "f(x + x) = f(2 x)")
EXPANDED = Rule(
    "multiplied-out",
    0,
    "means, sums and integrals are multiplied out, and what is left under each is a symbol",
    "Var(y) = E[Var(y | x)] + Var(E[y | x])",
)
SUBSTITUTED = Rule("put-in", 0, "an equation that the text has stated is put in", "z = 2 x, so f(z) = f(2 x)")
INSTANCE = Rule(
    "other-index", -5, "a definition is used at another index or argument", "f(x) = x^2, so f(2) = 4"
)
EARLIER = Rule(
    "earlier-row", -15, "it follows from an earlier equation or an assumption", "A x = b, so B A x = B b"
)
CITING = Rule("cited-equation", -5, "it follows from an equation that it cites", "by (3), B A x = B b")
CUSTOM = Rule("custom", -5, "it needs what goes without saying", "Sigma is symmetric")
TEXTBOOK = Rule(
    "textbook", -20, "undefined symbols have their usual meaning in regression", "H is X (X'X)^-1 X'"
)
SIZE = Rule("usual-size", -5, "a size that the notes leave out is the usual one", "X has n rows")
TWIN = Rule("twin", -15, "a symbol is the same as its bold or capital twin", "y and Y")
ROWS = Rule("rows", -10, "the x_i are the rows of X", "sum x_i x_i' = X'X")
STATED_SHAPES = Rule(
    "stated-shapes", -5, "shapes that were only inferred from other formulas are forgotten", "x"
)
UNFOLDED = Rule(
    "unfolded", -5, "the values of functions are written out, and then compared", "M(t) = E[exp(t'x)]"
)
STATIONARY = Rule("stationary", -5, "it is a multiple of a derivative that is set to zero", "X'X b = X'y")
LAPSED = Rule(
    "earlier-meaning", -20, "a symbol has a meaning that it had before", "b, after it was redefined"
)
LIGHTER = Rule(
    "fewer-definitions", -20, "definitions that cannot be used are set aside", "(H y)' = y'H', whatever H is"
)
ALONE = Rule("alone", -25, "every definition and shape from elsewhere is forgotten", "(A B)' = B'A'")

# Evidence of a slip.

SIGN = Rule("sign", 55, "it holds with one sign changed", "(a - b)^2 = a^2 + 2 a b + b^2")
MARK = Rule("mark", 50, "it holds with one transpose or inverse more or less", "(A B)^-1 = B^-1 A")
EXPONENT = Rule("exponent", 50, "it holds with another exponent", "Var(c y) = c Var(y)")
NUMBER = Rule("number", 50, "it holds with another number, or a factor of 2 or n", "d(x^2)/dx = x")
DIVISOR = Rule("divisor", 50, "it holds without a divisor, or with it as a factor", "n (x / n) = x / n")
ORDER = Rule("order", 45, "it holds with factors in another order", "tr(A B C) = tr(C B A)")
NAME = Rule("symbol", 40, "it holds with one symbol for a like one", "sum (y_i - x_bar) = 0")
OTHER_NAME = Rule("other-symbol", 15, "it holds with quite another symbol", "tr(H) = k")
SCALAR = Rule("lost-scalar", 35, "it holds with a scalar factor more or less", "sum (x_i - m) = sum x_i - m")
FACTOR = Rule("lost-factor", 20, "it holds with a factor more or less", "(y - X b)'(y - b)")
TERM = Rule("lost-term", 20, "it holds with a term less", "a + b - b = a + b")
SAME_SYMBOLS = Rule(
    "same-symbols", 25, "it is false, though both sides are made of the same symbols", "(a + b)^2 = a^2 + b^2"
)
ARITHMETIC = Rule("arithmetic", 60, "it is false, and has numbers alone", "1/3 - 1/4 = 1/6")
ARBITRARY = Rule(
    "arbitrary",
    55,
    "it is false, and all its symbols were introduced as arbitrary",
    "det(A + B) = det A + det B",
)
DECLARED = Rule(
    "declared",
    100,
    "it is false as a consequence, and the author declared all its symbols",
    "% loewner: let A : n x n",
)
KNOWN_MOMENT = Rule(
    "known-moment", 60, "it gives a moment of something whose law is fully known", "Var(b) = sigma^2 X'X"
)
KNOWN_DERIVATIVE = Rule(
    "known-derivative", 50, "it is not the derivative of the function as that is given", "d(x^3)/dx = x"
)
NAMESAKE = Rule(
    "namesake", 75, "the value is that of an estimator of nearly the same name", "E[b_1] for E[b_2]"
)
UNUSUAL = Rule(
    "unusual", 75, "it is one sign or mark away from the definition of every textbook", "b = (X'X)' X'y"
)
BETWEEN_EQUALS = Rule("between-equals", 35, "the lines before and after it are equal", "a = WRONG = a")
MENDED_SHAPE = Rule(
    "mended-shape",
    60,
    "its shapes clash, and it holds with one transpose or subscript changed",
    "X (X'X)^-1 X",
)
CLASH = Rule("clash", 20, "its shapes clash, and conform with one transpose or subscript changed", "Var(y X)")
SHAPES_AT_HAND = Rule(
    "shapes-at-hand", 25, "the shapes that clash are stated in its own section", "X is n x p"
)
WRITTEN_SIZE = Rule("written-size", 30, "only the size that is written on an I or a 0 clashes", "X'X + I_n")
PARTITIONED = Rule(
    "partitioned", 25, "the shapes that clash are those of a matrix and its blocks", "P_1 L P_1'"
)
TWICE = Rule("twice", 35, "one term is written twice, and the edit makes them differ", "W_1 + W_1 = W")
EVERY_SHAPE = Rule("every-shape", 35, "no shapes of its vectors and matrices would conform", "x'x + x")
TURNED_SHAPE = Rule(
    "turned-shape", 55, "a matrix is given the shape of its transpose", "L is r x q ... L is q x r"
)
STRAY_INDEX = Rule(
    "stray-index", 70, "a sum's terms have another index than the one summed over", "sum_j x_i y_i"
)
BROKEN_SERIES = Rule(
    "broken-series", 75, "one term breaks the pattern of a sum with dots", "x_2 + x_2 + ... + x_n"
)
LOST_SUM = Rule("lost-sum", 45, "it is right with a sum more", "x_bar = x_i / n")
LOST_COUNT = Rule("lost-count", 45, "it is right with the sample size as a factor", "x_bar = sum x_i")
OPTIMUM = Rule("optimum", 50, "it is right with a maximum for a minimum", "b = argmin sum log f(y_i | b)")
NAMED_FORMULA = Rule(
    "named-formula", 20, "with that edit it is a formula that has a name", "X (X'X)^-1 X for the hat matrix"
)
OTHER_COUNT = Rule(
    "other-count", 65, "a mean is divided by another size than its sum has", "1/N sum_{i=1}^n x_i"
)
HABIT = Rule(
    "habit", 45, "the other products like it in its chapter have a transpose", "X y, and elsewhere X'y"
)
FIRM_HABIT = Rule("firm-habit", 25, "there are many of those", "A S A, and five times A S A'")
REPEATED = Rule("repeated-term", 70, "the same term is written twice in one sum", "log p(a) - log p(a)")
UNCLOSED = Rule("unclosed", 45, "a round bracket has no partner", "E[(x - E(x))(y - E(y)]")

# What the place of a link adds.

STEP = Rule("step", 15, "it is a later step of a chain", "a = b = c")
UNDERSTOOD = Rule("understood", 10, "the step before it holds", "a = b holds, and b = c does not")
WORK = Rule(
    "work",
    15,
    "the mended step does some work, so it hardly holds by chance",
    "(a + b)^2 = a^2 + 2 a b + b^2",
)
LONG = Rule("long", 15, "the mended step is long", "a line of twenty symbols or more")
RESTATED = Rule("restated", 40, "it is a long definition again, but for one sign or mark", "b = (X'X) X'y")
ALGEBRA = Rule(
    "algebra",
    25,
    "the mended step has the same symbols on both sides, or arbitrary ones",
    "(a - b) c = a c + b c",
)
UNDONE = Rule(
    "undone", -30, "the edit merely makes the sides alike, as a fact that was not read would", "A B = B A"
)
KNOCK_ON = Rule("knock-on", -45, "it may only carry on the slip of the step before", "a = WRONG = c")
INLINE = Rule("inline", -10, "it stands in a sentence", "so $a = b$")
POSED = Rule(
    "posed",
    -30,
    "the text poses it, as a definition, an assumption or an equation to solve",
    "suppose A x = b",
)
REDEFINED = Rule("may-redefine", -10, "it may give its left side a new meaning", "b = (X'X + k I)^-1 X'y")
NEW_SHAPE = Rule(
    "new-shape", -45, "its left side may be another symbol of that name", "Q is 2 x 2, and later 3 x 3"
)
SHORT = Rule("short", -25, "it is so short that a variant may well be meant", "x = m + s, and x = m - s")
CITED = Rule("cited", -15, "the step cites a fact, which may be what the edit undoes", "a =(3) b")
UNEXPLAINED = Rule("unexplained", -15, "more is said of the edited symbols than was read", "the centred x")
FAR = Rule("far", -20, "it needs a definition from another section", "H, ten pages on")
LOOSE = Rule("loose", -5, "its symbols may be related in a way that was not read", "x^k and x^(k+1)")
LIST = Rule("list", -45, "a list in brackets may be a column, and a dot an inner product", "x = (a, b)")
SIGNED = Rule("signed", -30, "it has an absolute value, and the sign of that may be known", "|w| = -w")
RENAMED = Rule(
    "renamed", -10, "the step may rename a symbol, or put a formula in for it", "x^a = x^b, with b for a"
)
BINARY = Rule("binary", -70, "the symbol may be its own square: 0 or 1, or a projector", "D_i^2 = D_i")
PRIME = Rule(
    "prime",
    -60,
    "a prime may be part of a name, or a derivative",
    "X' beside X^T",
)
OPAQUE = Rule(
    "opaque",
    -35,
    "the sides hold different values of functions, of which more may be known",
    "erf(-a) = -erf(a)",
)
MAY_BE_SCALAR = Rule(
    "may-be-scalar", -60, "it conforms if the symbols that are not plainly vectors are scalars", "1 - phi"
)
OPERATOR = Rule(
    "operator", -60, "a delta may be a differential or a difference", "delta (A B) = (delta A) B + A delta B"
)
CROWDED = Rule(
    "crowded", -60, "shapes clash all over its chapter, so they are likely misread", "one link in five"
)
IDENTITY = Rule(
    "identity",
    -50,
    "it is true of all shapes that conform, so its letters may be new ones",
    "A (B + C) = A B + A C",
)
HOLDS_IF = Rule("holds-if", -100, "it holds under a property that such a symbol often has", "P P = P")

# Probability.

NORMALISED = Rule(
    "normalised", 25, "with that edit it is a density that integrates to 1", "f(x) = r exp(r x)"
)
UNNAMED = Rule("unnamed", -15, "its left side does not call it a density", "K = exp(-x^2) / sqrt(2 pi)")
MISFIT = Rule(
    "misfit",
    65,
    "it has the parts of a normal density, and does not integrate to 1",
    "exp(-x^2 / tau^2) / sqrt(2 pi sigma^2)",
)
PART = Rule(
    "part",
    -20,
    "it is part of a formula, whose other factors may complete it",
    "s exp(-x^2 / 2 s^2) / sqrt(2 pi)",
)
PROPORTIONAL = Rule(
    "proportional", 5, "with that edit the sides have a constant ratio", "exp(-x) exp(-x) ∝ exp(2 x)"
)
KERNEL = Rule(
    "kernel", 65, "its exponent is one slip away from that of a normal density", "exp(-(x - m) / (2 sigma^2))"
)
UNTURNED = Rule("unturned", 70, "a quadratic form has no transpose", "exp(-(x - m) S^-1 (x - m) / 2)")
TURNED_OVER = Rule(
    "turned-over",
    60,
    "the sides are proportional, but with a negative factor",
    "L ∝ exp(-x^2), so -log L ∝ -x^2",
)
NORMAL = Rule(
    "normal",
    -5,
    "a vector with a mean and a covariance is taken to be normal",
    "e ~ (0, I), so e'e ~ chi2(n)",
)
KNOWN_LAW = Rule(
    "known-law",
    30,
    "it gives the law of a statistic of a model that is fully known",
    "RSS / sigma^2 ~ chi2(n)",
)
FREEDOM = Rule(
    "freedom",
    70,
    "a statistic is scaled by other degrees of freedom than its law has",
    "(n - 1) s^2 / sigma^2 ~ chi2(n - 2)",
)
DOMINO = Rule("domino", 70, "the subscripts of two blocks in a product do not meet", "S_12 S_22^-1 S_12")
COMPLEMENT = Rule(
    "complement",
    65,
    "it is a conditional mean or covariance, but for a sign or a subscript",
    "S_11 + S_12 S_22^-1 S_21",
)
CONDITIONAL = Rule(
    "conditional-law",
    65,
    "it is not the conditional law that the joint normal law gives",
    "Cov[x | y] = A + C B^-1 C'",
)
ONE_EDIT = Rule("one-edit", 15, "one small edit makes it the standard formula", "Var(X) = n p (1 + p)")
UNBALANCED = Rule(
    "unbalanced", 70, "its sides are not densities of the same variables", "p(a | b) = p(b | a) p(b) / p(a)"
)
UNNORMALISED = Rule(
    "unnormalised", -15, "a constant may have been dropped on purpose", "p(a | b) = p(b | a) p(a)"
)
BRIEF = Rule("brief", -15, "it is so short that it may be a definition of the author's own", "s = RSS / n")
MONOTONE = Rule(
    "monotone",
    65,
    "a likelihood or a kernel has no maximum in its parameter",
    "log L = n log sigma - RSS / (2 sigma^2)",
)
UNITS = Rule(
    "units",
    55,
    "two terms with variances or standard deviations have different units",
    "1 / sigma_0^2 + n / sigma",
)
OWN_PARAMETER = Rule("own-parameter", 65, "a variable stands in the parameters of its own law", "b ~ N(b, V)")

# Scalars.

SCALARS = Rule("scalars", 0, "every symbol is taken as a number", "x_t - 2 x_t = -x_t")
ROUNDED = Rule("rounded", 0, "a number is right if it is rounded to the digits shown", "2/3 = 0.67")
FACTORIALS = Rule("factorials", 0, "factorials are written as multiples of the least one", "n! = n (n - 1)!")
PRIMITIVE = Rule(
    "primitive", 0, "an integral is the difference of a primitive at its limits", "∫_0^1 2 x dx = 1^2 - 0^2"
)
INTERSECTIONS = Rule(
    "intersections",
    0,
    "probabilities are written in those of intersections, which are taken to be positive",
    "P(A | B) = P(A, B) / P(B)",
)
CONSTANT_RATIO = Rule(
    "constant-ratio", 0, "the ratio of the sides does not hold the variable", "p(a | b) ∝ p(b | a) p(a)"
)
EVALUATED = Rule("evaluated", 30, "the sides were worked out as numbers", "sum_{k=1}^n k = n (n - 1) / 2")
ROUGH = Rule("rough", -40, "it may be meant roughly, or come from more digits than are shown", "1/7 = 0.145")
RANGE = Rule("range", 35, "it holds with one term more or less in a sum", "sum_{k=1}^∞ r^k = 1 / (1 - r)")
LOST_FUNCTION = Rule(
    "stray-function", 45, "it holds without a logarithm or a factorial", "n! / (n - 1)! = n!"
)
EVENT = Rule("event", 55, "it holds with one event changed", "P(A or B) = P(A) + P(B) - P(A or B)")
GEOMETRIC = Rule("geometric", 0, "a geometric series is replaced by its sum", "sum_{k>=1} r^k = r / (1 - r)")
