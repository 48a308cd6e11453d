"""Least squares and its risk: why an unbiased estimator can be a bad one.

In the linear model with uncorrelated errors of equal variance, least squares is unbiased, so its risk is its
covariance. That risk is a sum of reciprocal eigenvalues of X'X, and one small eigenvalue ruins it.
"""

from theory import Model
from theory.symbolic import MSE, MSEM, Bias, Cov, E, I, det, eig, lmin, norm, pinv, sum, tr

model = Model("Least squares")
n, p = model.sizes("n p")

model.section("Least squares and its risk")
X = model.matrix("X", n, p, "full column rank")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
Y = model.random("Y", n, mean=X * beta, cov=sigma**2 * I)
b = model.define("b", (X.T * X).I * X.T * Y)

model.claim(
    "ols_gram_definite",
    (X.T * X).is_("positive definite", "v'X'Xv is the squared length of Xv, which is zero only for v = 0"),
    "The Gram matrix can be inverted, so every coefficient can be estimated.",
)
model.claim(
    "ols_pseudoinverse",
    (pinv(X) * Y)
    .eq((X.T * X).I * X.T * Y, "the Moore-Penrose inverse of a matrix with independent columns")
    .eq(b, "the definition of b"),
    "Least squares is the Moore-Penrose inverse applied to the data.",
)
model.claim(
    "ols_mean",
    E(b)
    .eq((X.T * X).I * X.T * E(Y), "a fixed matrix passes through a mean")
    .eq((X.T * X).I * X.T * X * beta, "the mean of Y")
    .eq(beta, "X'X cancels its inverse"),
    "Least squares is unbiased.",
)
model.claim(
    "ols_cov",
    Cov(b)
    .eq((X.T * X).I * X.T * Cov(Y) * X * (X.T * X).I, "Cov[A Y] = A Cov[Y] A'")
    .eq(sigma**2 * (X.T * X).I * (X.T * X) * (X.T * X).I, "the covariance of Y")
    .eq(sigma**2 * (X.T * X).I, "X'X cancels one inverse"),
    "The covariance is the inverse Gram matrix, scaled by the error variance.",
)
model.claim(
    "ols_msem",
    MSEM(b, beta)
    .eq(Cov(b) + Bias(b, beta) * Bias(b, beta).T, "risk is covariance plus squared bias")
    .eq(Cov(b), "there is no bias"),
    "The matrix risk of least squares is its covariance.",
)
model.claim(
    "ols_mse",
    MSE(b, beta)
    .eq(tr(MSEM(b, beta)), "the scalar risk is the trace of the matrix risk")
    .eq(sigma**2 * tr((X.T * X).I), "the matrix risk is the covariance"),
    "The scalar risk is the sum of the variances of the coefficients.",
)
model.claim(
    "ols_collinearity",
    MSE(b, beta)
    .eq(sigma**2 * tr((X.T * X).I), "the scalar risk")
    .ge(sigma**2 / lmin(X.T * X), "a sum of positive reciprocals is at least the largest of them"),
    "Nearly dependent columns give X'X a small eigenvalue, and that alone makes the risk large.",
)

# The same risk in the eigenvectors P and the eigenvalues L of X'X.
P = model.matrix("P", p, p, "orthogonal")
L = model.matrix("L", p, p, "diagonal", "positive definite")
model.assume(X.T * X == P * L * P.T)

model.claim(
    "ols_inverse_evd",
    (X.T * X)
    .inv()
    .eq((P * L * P.T).I, "the eigendecomposition")
    .eq(P * L.I * P.T, "the inverse of an orthogonal matrix is its transpose"),
    "The inverse has the same eigenvectors and the reciprocal eigenvalues.",
)
model.claim(
    "ols_mse_eigenvalues",
    MSE(b, beta)
    .eq(sigma**2 * tr(P * L.I * P.T), "the scalar risk, with the inverse decomposed")
    .eq(sigma**2 * tr(L.I * P.T * P), "a trace is unchanged when its factors are rotated")
    .eq(sigma**2 * tr(L.I), "P is orthogonal"),
    "Each eigenvalue adds sigma^2 over itself to the risk, so the smallest add the most.",
)
model.claim(
    "ols_determinant",
    det(X.T * X)
    .eq(det(P * L * P.T), "the eigendecomposition")
    .eq(det(L), "the determinants of P and P' multiply to 1"),
    "The determinant is the product of the eigenvalues, so collinearity shows as a small determinant.",
)

model.section("The risk as a sum over eigenvalues")
X = model.matrix("X", n, p, "full column rank")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
j = model.index("j", p)
Y = model.random("Y", n, mean=X * beta, cov=sigma**2 * I)
b = model.define("b", (X.T * X).I * X.T * Y)
lam = model.define("lambda", eig(X.T * X))

model.claim(
    "ols_mse_spectrum",
    MSE(b, beta)
    .eq(sigma**2 * tr((X.T * X).I), "the scalar risk")
    .eq(
        sigma**2 * sum(j, 1 / lam[j]),
        "the inverse has the reciprocal eigenvalues, and its trace is their sum",
    ),
    "The risk has one term for each eigenvalue of X'X, and needs no eigenvector.",
)

model.section("The least squares fit and its estimated covariance")
X = model.matrix("X", n, p, "full column rank")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
y = model.random("y", n, mean=X * beta, cov=sigma**2 * I)
model.assume(n > p)
ols = model.define("ols", (X.T * X).I * X.T * y)
H = model.define("H", X * (X.T * X).I * X.T)
sigma2 = model.define("sigma2", norm(y - X * ols) ** 2 / (n - p))
ols_cov = model.define("ols_cov", sigma2 * (X.T * X).I)

model.claim(
    "ols_normal_equations",
    (X.T * (y - X * ols))
    .eq(X.T * y - X.T * X * (X.T * X).I * X.T * y, "the definition of the fit")
    .eq(0, "X'X cancels its inverse"),
    "The residuals are orthogonal to every column of X.",
)
model.claim(
    "ols_variance_unbiased",
    E(sigma2)
    .eq(sigma**2 * tr(I - H) / (n - p), "the residuals are (I - H) y, with mean zero, and I - H projects")
    .eq(sigma**2, "the trace of H is p"),
    "Dividing by n - p makes the estimate of the error variance unbiased.",
)
model.claim(
    "ols_cov_unbiased",
    E(ols_cov)
    .eq(sigma**2 * (X.T * X).I, "the estimate of the error variance is unbiased")
    .eq(Cov(ols), "the covariance of least squares"),
    "The reported covariance is right on average.",
)

model.section("The weighted least squares fit")
X = model.matrix("X", n, p, "full column rank")
D = model.matrix("D", n, n, "diagonal", "positive definite")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
y = model.random("y", n, mean=X * beta, cov=sigma**2 * D.I)
model.assume(n > p)
wls = model.define("wls", (X.T * D * X).I * X.T * D * y)
wls_sigma2 = model.define("wls_sigma2", (y - X * wls).T * D * (y - X * wls) / (n - p))
wls_cov = model.define("wls_cov", wls_sigma2 * (X.T * D * X).I)

model.claim(
    "wls_cov_unbiased",
    E(wls_cov)
    .eq(sigma**2 * (X.T * D * X).I, "the weighted residuals have n - p degrees of freedom")
    .eq(Cov(wls), "the weights are the reciprocals of the variances, so the sandwich collapses"),
    "With weights inversely proportional to the variances, the reported covariance is right on average.",
)
