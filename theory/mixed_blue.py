"""The mixed BLUE: two independent samples on one parameter are worth more together than either alone.

Each sample has its own best linear unbiased estimator. That of the stacked data is their average with matrix
weights, each weighted by its precision, and its risk is below that of both.
"""

from theory import Model
from theory.symbolic import MSEM, Cov, E, diag, pinv, vstack

model = Model("The mixed BLUE")
n, n1, n2, p = model.sizes("n n1 n2 p")

model.section("The mixed BLUE")
X1 = model.matrix("X1", n1, p, "full column rank")
X2 = model.matrix("X2", n2, p, "full column rank")
S1 = model.matrix("S1", n1, n1, "positive definite")
S2 = model.matrix("S2", n2, n2, "positive definite")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
Y1 = model.random("Y1", n1, mean=X1 * beta, cov=sigma**2 * S1)
Y2 = model.random("Y2", n2, mean=X2 * beta, cov=sigma**2 * S2)
W1 = model.define("W1", X1.T * S1.I * X1)
W2 = model.define("W2", X2.T * S2.I * X2)
W = model.define("W", W1 + W2)
b1 = model.define("b1", W1.I * X1.T * S1.I * Y1)
b2 = model.define("b2", W2.I * X2.T * S2.I * Y2)

# 1. Each sample alone. Multiplying by the inverse root of S1 leaves errors that least squares can handle.

whiten = S1**-0.5
model.claim(
    "gls_whitened",
    (pinv(whiten * X1) * whiten * Y1)
    .eq(
        ((whiten * X1).T * (whiten * X1)).I * (whiten * X1).T * whiten * Y1,
        "the whitened columns are still independent",
    )
    .eq((X1.T * S1.I * X1).I * X1.T * S1.I * Y1, "the root is symmetric, and two of them make S1")
    .eq(b1, "the definition of b1"),
    "Generalised least squares is least squares on the whitened data.",
)
model.slip(
    "slip_weight_transpose",
    W1 == X1 * S1.I * X1,
    "The first X1 has lost its transpose.",
)
model.claim(
    "gls_mean",
    E(b1).eq(W1.I * X1.T * S1.I * X1 * beta, "the mean of Y1").eq(beta, "W1 cancels its inverse")
    & E(b2).eq(beta, "likewise for the second sample"),
    "Both estimators are unbiased.",
)
model.slip(
    "slip_gls_mean_zero",
    E(b1) == 0,
    "Zero is the mean of the errors; that of the estimator is beta.",
)
model.claim(
    "gls_cov",
    Cov(b1)
    .eq(W1.I * X1.T * S1.I * (sigma**2 * S1) * S1.I * X1 * W1.I, "Cov[A Y1] = A Cov[Y1] A'")
    .eq(sigma**2 * W1.I * W1 * W1.I, "S1 cancels one inverse, which leaves W1 in the middle")
    .eq(sigma**2 * W1.I, "W1 cancels one inverse"),
    "W1 is the precision of the first estimator, up to sigma^2.",
)
model.claim(
    "gls_msem",
    MSEM(b1, beta).eq(Cov(b1), "there is no bias").eq(sigma**2 * W1.I, "the covariance of b1")
    & MSEM(b2, beta).eq(sigma**2 * W2.I, "likewise for the second sample"),
    "The risk of each estimator is its covariance.",
)

# 2. Both samples as one model.

X, Y, S = vstack(X1, X2), vstack(Y1, Y2), diag(S1, S2)
bm = model.define("bm", (X.T * S.I * X).I * X.T * S.I * Y)
mixed_cov = model.define("mixed_cov", sigma**2 * W.I)

model.claim(
    "stacked_moments",
    E(Y).eq(X * beta, "the samples share beta") & Cov(Y).eq(sigma**2 * S, "the samples are independent"),
    "The stacked data follow a linear model of the same kind, whose BLUE is bm.",
)
model.claim(
    "mixed_expanded",
    bm.eq(
        (X.T * diag(S1.I, S2.I) * X).I * X.T * diag(S1.I, S2.I) * Y, "invert the diagonal blocks one by one"
    ).eq(W.I * (X1.T * S1.I * Y1 + X2.T * S2.I * Y2), "multiply the blocks out"),
    "The normal equations of the two samples add.",
)
model.claim(
    "mixed_weighted_average",
    bm.eq(W.I * (X1.T * S1.I * Y1 + X2.T * S2.I * Y2), "the normal equations add")
    .eq(W.I * W1 * b1 + W.I * W2 * b2, "each term is a weight times that sample's estimator")
    .eq(W.I * (W1 * b1 + W2 * b2), "take out the common factor"),
    "The mixed BLUE averages the two estimators, with their precisions as matrix weights.",
)

# 3. Its risk, and what it gains.

model.claim(
    "mixed_mean",
    E(bm)
    .eq(W.I * (W1 * E(b1) + W2 * E(b2)), "bm is the weighted average")
    .eq(W.I * (W1 * beta + W2 * beta), "both estimators are unbiased")
    .eq(beta, "the weights add up to W"),
    "The mixed BLUE is unbiased.",
)
model.claim(
    "mixed_cov",
    Cov(bm)
    .eq(W.I * Cov(W1 * b1 + W2 * b2) * W.I, "bm is the weighted average")
    .eq(W.I * (W1 * sigma**2 * W1.I * W1 + W2 * sigma**2 * W2.I * W2) * W.I, "independent covariances add")
    .eq(sigma**2 * W.I * (W1 + W2) * W.I, "each weight cancels its inverse")
    .eq(sigma**2 * W.I, "the bracket is W"),
    "Precisions add.",
)
model.claim(
    "mixed_msem",
    MSEM(bm, beta).eq(Cov(bm), "there is no bias").eq(mixed_cov, "the covariance of bm"),
    "Its risk is its covariance.",
)
gain1 = sigma**2 * W1.I * (W1.I + W2.I).I * W1.I
gain2 = sigma**2 * W2.I * (W1.I + W2.I).I * W2.I
model.claim(
    "mixed_risk_gap",
    MSEM(bm, beta)
    .eq(sigma**2 * W.I, "the risk of bm")
    .eq(sigma**2 * W1.I - gain1, "the inverse of a sum")
    .eq(MSEM(b1, beta) - gain1, "the risk of b1"),
    "Exactly how much risk the second sample removes.",
)
model.claim(
    "mixed_dominates_first",
    MSEM(bm, beta)
    .eq(MSEM(b1, beta) - gain1, "the gap in risk")
    .le(MSEM(b1, beta), "the gap is semidefinite"),
    "Mixing is at least as good as the first sample alone.",
)
model.claim(
    "mixed_dominates_second",
    MSEM(bm, beta)
    .eq(MSEM(b2, beta) - gain2, "the inverse of a sum, from the other side")
    .le(MSEM(b2, beta), "the gap is semidefinite"),
    "Mixing is at least as good as the second sample alone.",
)
model.claim(
    "mixed_dominates_strictly",
    MSEM(bm, beta)
    .eq(MSEM(b1, beta) - gain1, "the gap in risk")
    .lt(MSEM(b1, beta), "the gap is a product of invertible matrices, so it is definite"),
    "Every combination of the coefficients gains.",
)
model.claim(
    "mixed_beats_plain_average",
    MSEM(bm, beta)
    .eq(MSEM((b1 + b2) / 2, beta) - Cov((b1 + b2) / 2 - bm), "bm is uncorrelated with the difference")
    .le(MSEM((b1 + b2) / 2, beta), "a covariance is semidefinite"),
    "Equal weights are never better than the precisions.",
)
model.slip(
    "plain_average_dominates",
    MSEM((b1 + b2) / 2, beta) <= MSEM(b1, beta),
    "With equal weights, a poor second sample can spoil a good first one.",
)

model.section("Generalised least squares on one sample")
X = model.matrix("X", n, p, "full column rank")
S = model.matrix("S", n, n, "positive definite")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
y = model.random("y", n, mean=X * beta, cov=sigma**2 * S)
gls = model.define("gls", (X.T * S.I * X).I * X.T * S.I * y)
gls_cov = model.define("gls_cov", sigma**2 * (X.T * S.I * X).I)

model.claim(
    "gls_moments",
    E(gls).eq(beta, "the mean of y is X beta") & Cov(gls).eq(gls_cov, "the sandwich collapses"),
    "The mean and covariance of one fit, as for each sample above.",
)
