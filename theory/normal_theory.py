"""Normal theory: from the distribution of least squares to the test that chooses the number of components.

With normal errors, the estimate is normal, the residual sum of squares is chi-squared, and the two are
independent. Every t and F statistic is a ratio of these. The last is the one by which `pcr` chooses q.
"""

from theory import Model
from theory.symbolic import MSEM, F, I, N, chi2, diag, hstack, independent, lmax, lmin, norm, sqrt, t

model = Model("Normal theory")
n, p, q, r = model.sizes("n p q r")

model.section("The distribution of least squares")
X = model.matrix("X", n, p, "full column rank")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
j = model.index("j", p)
Y = model.normal("Y", X * beta, sigma**2 * I)
model.assume(n > p)
C = model.define("C", (X.T * X).I)
b = model.define("b", C * X.T * Y)
RSS = model.define("RSS", norm(Y - X * b) ** 2)
s2 = model.define("s2", RSS / (n - p))

model.claim(
    "normal_estimate",
    b.follows(N(beta, sigma**2 * C), "a linear function of a normal vector is normal"),
    "The mean and covariance of least squares are now its whole distribution.",
)
model.claim(
    "normal_residuals",
    (RSS / sigma**2).follows(chi2(n - p), "the residuals project the errors on n - p dimensions"),
    "The residual sum of squares is chi-squared, whatever beta is.",
)
model.claim(
    "normal_independence",
    independent(b, RSS).because("b and the residuals are uncorrelated and jointly normal"),
    "The estimate says nothing about the size of the residuals, so they can serve as its yardstick.",
)
model.claim(
    "normal_t_statistic",
    ((b[j] - beta[j]) / sqrt(s2 * C[j, j])).follows(
        t(n - p), "a standard normal over the root of an independent chi-squared per degree of freedom"
    ),
    "The error of one coefficient, in estimated standard errors, has a known distribution.",
)

R = model.matrix("R", r, p, "full row rank")
V = model.define("V", R * C * R.T)
model.claim(
    "normal_f_statistic",
    ((R * b).T * V.I * (R * b) / (r * s2)).follows(
        F(r, n - p, (R * beta).T * V.I * (R * beta) / sigma**2),
        "R b is normal with covariance sigma^2 V, and independent of s2",
    ),
    "The F statistic for R beta = 0. Its noncentrality says how far that hypothesis is from the truth.",
)

# As in the lecture on principal components, the q largest eigenvalues of X'X are kept and r are dropped.

model.section("The F test that chooses q")
X = model.matrix("X", n, q + r, "full column rank")
P1 = model.matrix("P1", q + r, q)
P2 = model.matrix("P2", q + r, r)
L1 = model.matrix("L1", q, q, "diagonal", "positive definite")
L2 = model.matrix("L2", r, r, "diagonal", "positive definite")
beta = model.vector("beta", q + r)
sigma = model.scalar("sigma", "positive")
Y = model.normal("Y", X * beta, sigma**2 * I)
P = hstack(P1, P2)
model.assume(P.is_("orthogonal"), (X.T * X).eq(P * diag(L1, L2) * P.T), lmin(L1) > lmax(L2), n > q + r)
b = model.define("b", (X.T * X).I * X.T * Y)
bq = model.define("bq", P1 * L1.I * P1.T * X.T * Y)
s2 = model.define("s2", norm(Y - X * b) ** 2 / (n - q - r))
noncentrality = model.define("noncentrality", beta.T * P2 * L2 * P2.T * beta / sigma**2)
statistic = model.define("pc_statistic", b.T * P2 * L2 * P2.T * b / (r * s2))

model.claim(
    "pc_dominates_noncentrality",
    (MSEM(bq, beta) <= MSEM(b, beta)).iff(noncentrality <= 1, "the exact condition, divided by sigma^2"),
    "Whether dropping components pays depends on one unknown number.",
)
model.claim(
    "pc_f_test",
    statistic.follows(F(r, n - q - r, noncentrality), "the F statistic with R = P2', for which V = L2^-1"),
    "That number is the noncentrality of an F statistic. So `pcr` keeps the least q whose statistic is not "
    "too large for a noncentrality of 1.",
)
