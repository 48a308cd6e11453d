"""The principal component estimator: give up unbiasedness to lose the worst of the variance.

The eigenvectors of X'X are split into q that are kept (P1, with eigenvalues L1) and r that are dropped (P2,
L2). Dropping them removes their variance and adds a bias, and the lecture finds exactly when that pays.
"""

from theory import Model
from theory.symbolic import MSE, MSEM, Bias, Cov, E, I, diag, hstack, lmax, lmin, norm, rank, symbol, tr

model = Model("The principal component estimator")
n, q, r = model.sizes("n q r")


def split_model(title: str) -> None:
    """Starts a section with the linear model, the split eigendecomposition and both estimators."""
    model.section(title)
    X = model.matrix("X", n, q + r, "full column rank")
    P1 = model.matrix("P1", q + r, q)
    P2 = model.matrix("P2", q + r, r)
    L1 = model.matrix("L1", q, q, "diagonal", "positive definite")
    L2 = model.matrix("L2", r, r, "diagonal", "positive definite")
    beta = model.vector("beta", q + r)
    sigma = model.scalar("sigma", "positive")
    Y = model.random("Y", n, mean=X * beta, cov=sigma**2 * I)
    P = hstack(P1, P2)
    model.assume(P.is_("orthogonal"), (X.T * X).eq(P * diag(L1, L2) * P.T))
    model.define("b", (X.T * X).I * X.T * Y)
    model.define("bq", P1 * L1.I * P1.T * X.T * Y)


split_model("The principal component estimator")
X, P1, P2, L1, L2, beta, sigma, Y, b, bq = model.symbols("X P1 P2 L1 L2 beta sigma Y b bq")
P = hstack(P1, P2)
kept, dropped = P1 * L1.I * P1.T, P2 * L2.I * P2.T
gram = P1 * L1 * P1.T + P2 * L2 * P2.T

# 1. The estimator is least squares with one of its two terms left out.

model.claim(
    "pc_evd_split",
    (X.T * X).eq(P * diag(L1, L2) * P.T, "the eigendecomposition").eq(gram, "multiply the blocks out"),
    "X'X is the sum of a kept part and a dropped part.",
)
model.claim(
    "pc_inverse_split",
    (X.T * X)
    .inv()
    .eq(P * diag(L1.I, L2.I) * P.T, "an inverse has the reciprocal eigenvalues")
    .eq(kept + dropped, "multiply the blocks out"),
    "The inverse splits in the same way.",
)
model.claim(
    "pc_ols_split",
    b.eq((X.T * X).I * X.T * Y, "the definition of b")
    .eq((kept + dropped) * X.T * Y, "the split inverse")
    .eq(bq + dropped * X.T * Y, "the first term is bq"),
    "Least squares is the principal component estimator plus the term with the small eigenvalues.",
)
model.slip(
    "slip_ols_split",
    b == (kept + P2 * L2.I * P1.T) * X.T * Y,
    "The second term ends in P1' where it needs P2'.",
)
model.slip(
    "slip_beta_without_hat",
    beta == (X.T * X).I * X.T * Y,
    "The hat is missing: this is the estimate, not the parameter.",
)

# 2. Its mean, covariance and risk, from the moments of Y.

model.claim(
    "pc_mean",
    E(bq)
    .eq(kept * X.T * X * beta, "the mean of Y is X beta")
    .eq(kept * gram * beta, "split X'X")
    .eq(P1 * P1.T * beta, "P1'P1 = I and P1'P2 = 0"),
    "On average it finds the projection of beta on the kept eigenvectors.",
)
model.claim(
    "pc_cov",
    Cov(bq)
    .eq(kept * X.T * sigma**2 * I(n) * (kept * X.T).T, "Cov[A Y] = A Cov[Y] A'")
    .eq(sigma**2 * kept * gram * kept, "split the X'X in the middle")
    .eq(sigma**2 * P1 * L1.I * P1.T, "P1'P1 = I and P1'P2 = 0"),
    "Only the kept eigenvalues are inverted in its covariance.",
)
model.slip(
    "slip_cov_transpose",
    Cov(bq) == sigma**2 * P1 * L1.I * P1,
    "The last P1 has lost its transpose.",
)
model.claim(
    "pc_bias",
    (beta - E(bq))
    .eq((I - P1 * P1.T) * beta, "the mean of bq")
    .eq(P2 * P2.T * beta, "the two projections add up to I"),
    "What it misses is the part of beta along the dropped eigenvectors.",
)
risk = sigma**2 * P1 * L1.I * P1.T + (P2 * P2.T) * beta * beta.T * (P2 * P2.T)
model.claim(
    "pc_msem",
    MSEM(bq, beta)
    .eq(Cov(bq) + Bias(bq, beta) * Bias(bq, beta).T, "risk is covariance plus squared bias")
    .eq(risk, "the covariance and the bias of bq"),
    "Its matrix risk is the kept variance plus the squared bias.",
)
model.slip(
    "slip_msem_argument",
    MSEM(b, beta) == risk,
    "This is the risk of bq, written as that of least squares.",
)
model.claim(
    "pc_mse",
    MSE(bq, beta)
    .eq(tr(risk), "the scalar risk is the trace of the matrix risk")
    .eq(sigma**2 * tr(L1.I) + norm(P2.T * beta) ** 2, "rotate each trace; P1'P1 = I and P2'P2 = I"),
    "Its scalar risk keeps q terms of that of least squares, and adds the squared length of the bias.",
)
model.slip(
    "slip_mse_always_reduced",
    MSE(bq, beta) <= MSE(b, beta),
    "Dropping terms lowers the variance, but the bias that it adds can be larger.",
)

# 3. The same, from the moments of least squares.

model.claim(
    "pc_from_ols",
    bq.eq(kept * (X.T * X) * (X.T * X).I * X.T * Y, "insert X'X and its inverse")
    .eq(kept * gram * b, "split X'X, and recognise b")
    .eq(P1 * P1.T * b, "P1'P1 = I and P1'P2 = 0"),
    "It is the projection of least squares on the kept eigenvectors.",
)
model.claim(
    "pc_mean_from_ols",
    E(bq).eq(P1 * P1.T * E(b), "bq is a projection of b").eq(P1 * P1.T * beta, "b is unbiased"),
    "The mean again, from that of least squares.",
)
model.claim(
    "pc_cov_from_ols",
    Cov(bq)
    .eq(P1 * P1.T * Cov(b) * P1 * P1.T, "bq is a projection of b")
    .eq(sigma**2 * P1 * P1.T * (X.T * X).I * P1 * P1.T, "the covariance of b")
    .eq(sigma**2 * P1 * P1.T * (kept + dropped) * P1 * P1.T, "the split inverse")
    .eq(sigma**2 * P1 * L1.I * P1.T, "P1'P1 = I and P1'P2 = 0"),
    "The covariance again, from that of least squares.",
)
model.claim(
    "pc_msem_from_ols",
    MSEM(P1 * P1.T * b, beta)
    .eq(P1 * P1.T * Cov(b) * P1 * P1.T + P2 * P2.T * beta * beta.T * P2 * P2.T, "covariance and squared bias")
    .eq(risk, "the covariance just found"),
    "Both routes give the same risk.",
)
model.claim(
    "pc_component_variances",
    Cov(P1.T * b)
    .eq(sigma**2 * P1.T * (kept + dropped) * P1, "the covariance of b, with the inverse split")
    .eq(sigma**2 * L1.I, "P1'P1 = I and P1'P2 = 0"),
    "The kept terms are the variances of the first q components of b, hence the name.",
)
model.claim(
    "pc_less_variance",
    Cov(bq)
    .eq(sigma**2 * kept, "the covariance of bq")
    .le(sigma**2 * kept + sigma**2 * dropped, "the dropped part is positive semidefinite")
    .eq(Cov(b), "the split inverse"),
    "No combination of the coefficients varies more than under least squares.",
)

# 4. When it dominates least squares.

dominates = MSEM(bq, beta) <= MSEM(b, beta)
lost = P2.T * beta
outer = P2.T * beta * beta.T * P2

model.claim(
    "pc_dominates_iff",
    dominates.iff(risk <= sigma**2 * (kept + dropped), "write out both risks")
    .iff(P2 * P2.T * beta * beta.T * P2 * P2.T <= sigma**2 * P2 * L2.I * P2.T, "the kept variance cancels")
    .iff(outer <= sigma**2 * L2.I, "congruence by P2' one way, and by P2 the other"),
    "It dominates exactly when the squared bias is below the variance that was dropped.",
)
model.slip(
    "slip_stray_factor",
    outer * symbol("Q2").T <= sigma**2 * L2.I,
    "The factor Q2' is defined nowhere, and does not belong.",
)
model.claim(
    "pc_dominates_scalar",
    dominates.iff(outer <= sigma**2 * L2.I, "the matrix condition").iff(
        beta.T * P2 * L2 * P2.T * beta <= sigma**2, "u u' <= A says that u' A^-1 u <= 1, for a definite A"
    ),
    "The bias has rank one, so the condition is about one number.",
)
model.claim(
    "pc_bias_eigenvector",
    (outer * lost)
    .eq(lost * (beta.T * P2 * P2.T * beta), "regroup the product")
    .eq(norm(lost) ** 2 * lost, "the bracket is the squared length of P2' beta"),
    "P2' beta is an eigenvector of its own outer product, with its squared length as the eigenvalue.",
)
model.claim(
    "pc_rank_one",
    lost.is_("nonzero").implies(rank(outer) == 1, "every column is a multiple of P2' beta"),
    "So the outer product has no other nonzero eigenvalue.",
)
model.slip(
    "slip_always_rank_one",
    rank(outer) == 1,
    "The rank is 0 when beta has no part along the dropped eigenvectors.",
)
model.claim(
    "pc_rank_one_bound",
    outer.le(norm(lost) ** 2 * I, "a symmetric matrix is below its largest eigenvalue times I"),
    "The outer product is bounded by the squared length.",
)

# 5. Choosing q. The largest dropped eigenvalue is the least value that lam can take.

lam = model.scalar("lam", "positive")
model.assume(L2.le(lam * I))
small_bias = outer <= sigma**2 / lam * I

model.claim(
    "pc_eigenvalue_bound",
    (sigma**2 / lam * I).le(sigma**2 * L2.I, "inversion reverses the order of definite matrices"),
    "Each dropped component has a variance of at least sigma^2 / lam.",
)
model.claim(
    "pc_sufficient",
    small_bias.implies(outer <= sigma**2 * L2.I, "the bound on the dropped variances").implies(
        dominates, "the exact condition"
    ),
    "A sufficient condition that needs only the largest dropped eigenvalue.",
)
model.claim(
    "pc_select_q",
    (lam <= sigma**2 / norm(lost) ** 2)
    .implies(norm(lost) ** 2 <= sigma**2 / lam, "both sides are positive")
    .implies(small_bias, "the outer product is bounded by the squared length")
    .implies(dominates, "the sufficient condition"),
    "Drop eigenvalues below sigma^2 / |P2' beta|^2. That cut-off is unknown, and has to be estimated.",
)
model.claim(
    "pc_conditions_coincide",
    (lam * norm(lost) ** 2 <= sigma**2).iff(
        small_bias, "the squared length is the largest eigenvalue of the outer product"
    ),
    "The rule for q and the sufficient condition say the same thing.",
)
model.slip(
    "pc_sufficient_not_necessary",
    dominates.implies(lam * norm(lost) ** 2 <= sigma**2),
    "The converse of the rule fails: the bias may lie along an eigenvalue far below lam.",
)

# Nothing above needs the eigenvalues in order. A program that is given only X and q keeps the largest.

split_model("Keeping the largest eigenvalues")
P1, P2, L1, L2, beta, sigma, bq = model.symbols("P1 P2 L1 L2 beta sigma bq")
model.assume(lmin(L1) > lmax(L2))
pc_mean = model.define("pc_mean", P1 * P1.T * beta)
pc_cov = model.define("pc_cov", sigma**2 * P1 * L1.I * P1.T)
pc_msem = model.define("pc_msem", pc_cov + P2 * P2.T * beta * beta.T * P2 * P2.T)
pc_mse = model.define("pc_mse", sigma**2 * tr(L1.I) + norm(P2.T * beta) ** 2)

model.claim(
    "pc_leading_moments",
    E(bq).eq(pc_mean, "the mean of bq")
    & Cov(bq).eq(pc_cov, "the covariance of bq")
    & MSEM(bq, beta).eq(pc_msem, "covariance plus squared bias")
    & MSE(bq, beta).eq(pc_mse, "the trace of the matrix risk"),
    "The four formulas for the estimator that keeps the q largest eigenvalues.",
)
