"""A model as a lecturer would write it: printed, called on arrays, and carried to SymPy and back."""

from fractions import Fraction

import numpy as np
import sympy

from theory import Model, parse
from theory.language import parse_term
from theory.language.latex import to_latex
from theory.language.mathml import to_mathml
from theory.lectures import lecture
from theory.symbolic import Cov, E, I, chi2, for_all, grad, independent, norm, sum

m = Model("Least squares")
n, p = m.sizes("n p")
X = m.matrix("X", n, p, "full column rank")
beta = m.vector("beta", p)
sigma = m.scalar("sigma", "positive")
Y = m.random("Y", n, mean=X * beta, cov=sigma**2 * I)
b = m.define("b", (X.T * X).I * X.T * Y)

m.claim(
    "unbiased",
    E(b).eq((X.T * X).I * X.T * X * beta, "the mean of Y").eq(beta, "X'X cancels its inverse"),
    "Least squares is right on average.",
)
m.claim("orthonormal", (X.T * X == I).implies(Cov(b) == sigma**2 * I))
m.slip("lost_transpose", Cov(b) == sigma**2 * (X.T * X.T).I)

course = Model("Normal theory")
Z = course.matrix("Z", n, p, "full column rank")
A, gamma, c = course.matrix("A", p, n), course.vector("gamma", p), course.vector("c", p)
i = course.index("i", n)
y = course.normal("y", Z * gamma, I)
RSS = course.define("RSS", lambda c: norm(y - Z * c) ** 2)
fit, H = course.define("fit", (Z.T * Z).I * Z.T * y), course.define("H", Z * (Z.T * Z).I * Z.T)

course.claim("normal_equations", (grad(RSS(c), c) == 0).iff(c == fit))
course.claim("gauss_markov", for_all(gamma, E(A * y) == gamma).implies(Cov(fit) <= Cov(A * y)))
course.claim("sampling", RSS(fit).follows(chi2(n - p)) & independent(fit, RSS(fit)))
course.claim("leverage", sum(i, H[i, i]) == p)

shrunk = parse("""
let X : n x p
let beta : p x 1
let k, sigma : scalar, positive
let Y ~ N(X beta, sigma^2 I)
define ridge = (X'X + k I)^-1 X'Y
""")
design = np.array([[1, 0], [1, 1], [1, 2]])


def test_it_prints_as_written():
    assert str((X.T * X).I * (X.T * X)) == "(X' X)^-1 (X' X)"

    assert course.to_claims().endswith("claim leverage: sum(i, H[i, i]) = p\n")


def test_its_formulas_give_numbers():
    assert np.allclose(shrunk["ridge"](X=design, Y=[1, 2, 4], k=1), [0.8, 19 / 15])
    assert list(shrunk["ridge"].exact(X=design, Y=[1, 2, 4], k=1)) == [Fraction(4, 5), Fraction(19, 15)]

    risk = shrunk.formula("MSE[ridge, beta]")
    curve = [risk(X=design, beta=[1, 1], sigma=1, k=k) for k in np.linspace(0.1, 5, 50)]
    assert min(curve) < curve[0]

    assert np.allclose(m.formula(Cov(b))(X=design, sigma=6), [[30, -18], [-18, 18]])
    assert course["RSS"](Z=design, y=[1, 2, 4], c=[1, 1]) == 1


def test_it_goes_to_sympy_and_back():

    covariance = m.formula("sigma^2 (X'X)^-1")
    plain = covariance.to_sympy()
    values = {X.to_sympy(): sympy.ImmutableMatrix([[1, 0], [1, 1], [1, 2]]), sigma.to_sympy(): 6}
    assert plain.subs(values).doit() == sympy.Matrix([[30, -18], [-18, 18]])
    assert str(covariance.from_sympy(2 * plain)) == "2 sigma^2 (X' X)^-1"

    fitted = sympy.lambdify([shrunk[name].to_sympy() for name in ("X", "Y", "k")], shrunk["ridge"].to_sympy())
    assert np.allclose(fitted(design, np.array([[1], [2], [4]]), 1), [[0.8], [19 / 15]])


def test_it_is_typeset():

    term = parse_term("Sigma1 beta_hat")
    assert to_latex(term) == r"\Sigma_{1} \hat{\beta}"
    assert to_mathml(term).startswith("<math")


def test_a_lecture_gives_formulas():

    assert str(lecture("matrix_identities")["woodbury"].term.shape) == "p x p"
