"""Survey calibration: move the design weights as little as possible, so that known totals come out right.

The rows of X are the sampled units, D holds their design weights w0 on its diagonal, and tx holds the
population totals of the columns. The loss of weights w is the sum of (w - w0)^2 / w0. The first five
sections follow the slides, and the others answer what algebra can answer of their research problems.
"""

from theory import Model
from theory.symbolic import (
    MSE,
    Bias,
    E,
    Expression,
    I,
    Var,
    diag,
    grad,
    hessian,
    hstack,
    norm,
    ones,
    sum,
    vstack,
)

model = Model("Survey calibration")
N, n, m, p, p0, p1, q = model.sizes("N n m p p0 p1 q")


def loss(weights: Expression) -> Expression:
    """How far weights are from the design weights of the current section."""
    D, w0 = model.symbols("D w0")
    return (weights - w0).T * D.I * (weights - w0)


# The population has N units, and only the sample is random: s[i] is 1 if unit i is drawn, and 0 if not.

model.section("The Horvitz-Thompson estimator")
y = model.vector("y", N)
prob = model.vector("pi", N, where=lambda prob: (diag(prob) > 0) & (diag(prob) <= I))
Delta = model.matrix("Delta", N, N, "positive semidefinite")
i, j = model.indices("i j", N)
s = model.random("s", N, mean=prob, cov=Delta)
ht = model.define("ht", sum(i, s[i] * y[i] / prob[i]))

model.claim(
    "ht_unbiased",
    E(ht)
    .eq(sum(i, E(s[i]) * y[i] / prob[i]), "a mean passes through a sum")
    .eq(sum(i, y[i]), "unit i is drawn with probability pi[i]"),
    "Weighting each sampled unit by one over its probability is unbiased for the total, with no model for y.",
)
model.claim(
    "ht_variance",
    Var(ht).eq(
        sum(i, sum(j, Delta[i, j] * y[i] * y[j] / (prob[i] * prob[j]))),
        "the variance of a sum has a term for each pair",
    ),
    "Its variance needs the covariance with which each pair of units is drawn.",
)
model.claim(
    "ht_poisson_variance",
    (Delta == diag(prob) - diag(prob) ** 2).implies(
        Var(ht) == sum(i, (1 - prob[i]) * y[i] ** 2 / prob[i]), "only the pairs with i = j are left"
    ),
    "When units are drawn independently, those with a small probability make most of the variance.",
)

model.section("Calibration from its Lagrangian")
X = model.matrix("X", n, p, "full column rank")
w0 = model.vector("w0", n, where=lambda w0: diag(w0) > 0)
v = model.vector("v", n)
tx, lam = model.matrices("tx lambda", p, 1)
i = model.index("i", n)
total = model.define("total", lambda u: sum(i, u[i] * X[i, :].T))
T = model.define("T", sum(i, w0[i] * X[i, :].T * X[i, :]))
L = model.define("L", sum(i, (v[i] - w0[i]) ** 2 / w0[i]) / 2 - lam.T * (total(v) - tx))

model.claim(
    "lagrangian_weights",
    (grad(L, v) == 0).iff(v == w0 + diag(w0) * X * lam, "the gradient is diag(w0)^-1 (v - w0) - X lambda"),
    "Each design weight is multiplied by 1 plus a linear function of its unit's variables.",
)
model.claim(
    "lagrangian_multiplier",
    ((grad(L, v) == 0) & (grad(L, lam) == 0)).iff(
        (lam == T.I * (tx - total(w0))) & (v == w0 + diag(w0) * X * lam),
        "such weights give the total of w0 plus T lambda, which must be tx",
    ),
    "The constraints fix the multiplier, and with it the calibrated weights.",
)
model.claim(
    "lagrangian_convex",
    hessian(L, v).eq(diag(w0).I, "the constraints are linear").gt(0, "the design weights are positive"),
    "The Lagrangian is strictly convex in the weights, so its stationary point is their minimum.",
)

model.section("Calibration and the regression estimator")
X = model.matrix("X", n, p, "full column rank")
D = model.matrix("D", n, n, "diagonal", "positive definite")
y = model.vector("y", n)
tx = model.vector("tx", p)
w0 = model.define("w0", D * ones(n))
T = model.define("T", X.T * D * X)
bh = model.define("bh", T.I * X.T * D * y)
miss = tx - X.T * w0
w = model.define("w", w0 + D * X * T.I * miss)
model.define("calibrated_weights", w)

model.claim(
    "survey_normal_equations",
    (X.T * D * (y - X * bh)).eq(X.T * D * y - T * bh, "multiply out").eq(0, "T cancels the inverse in bh"),
    "bh solves the population's normal equations, as the weighted sample estimates them.",
)
model.claim(
    "calibration_meets_totals",
    (X.T * w).eq(X.T * w0 + T * T.I * miss, "the definition of w").eq(tx, "T cancels its inverse"),
    "The calibrated weights reproduce every known total.",
)
model.claim(
    "calibration_is_greg",
    (w.T * y)
    .eq(w0.T * y + miss.T * T.I * X.T * D * y, "the definition of w")
    .eq(w0.T * y + miss.T * bh, "recognise bh")
    .eq(tx.T * bh + w0.T * (y - X * bh), "collect the terms in w0"),
    "Calibration is the regression estimator: the predicted total plus the weighted residuals.",
)
model.claim(
    "calibration_loss",
    loss(w)
    .eq(miss.T * T.I * X.T * D * X * T.I * miss, "D cancels its inverse")
    .eq(miss.T * T.I * miss, "the middle is T"),
    "The loss is the squared distance by which the design weights missed the totals.",
)
model.slip(
    "greg_without_intercept",
    w.T * y == tx.T * bh,
    "The weighted residuals need not add up to zero unless the columns of X span the constant.",
)
model.slip(
    "calibrated_weights_positive",
    diag(w) >= 0,
    "A calibrated weight can be negative, which is why bounds are imposed.",
)

v = model.vector("v", n)
model.claim(
    "calibration_minimises_loss",
    (X.T * v == tx).implies(
        loss(w)
        .eq(loss(v) - (v - w).T * D.I * (v - w), "X'(v - w) = 0 removes the cross term")
        .le(loss(v), "the term taken away is a sum of squares")
    ),
    "No other weights meet the totals with less loss.",
)

c = model.vector("c", p)
model.claim(
    "greg_with_intercept",
    (X * c == ones(n)).implies(
        (w.T * y)
        .eq(tx.T * bh + c.T * X.T * D * (y - X * bh), "the regression estimator, with w0 = D X c")
        .eq(tx.T * bh, "the normal equations")
    ),
    "With an intercept the residuals drop out, and the estimator is the predicted total.",
)
model.claim(
    "greg_exact_for_linear_y",
    (w.T * X * c).eq((X.T * w).T * c, "transpose").eq(tx.T * c, "the weights meet the totals"),
    "A variable that is exactly linear in X is estimated without error.",
)

model.section("Ridge regression and penalised calibration")
X = model.matrix("X", n, p)
D = model.matrix("D", n, n, "diagonal", "positive definite")
y, v = model.matrices("y v", n, 1)
tx, c = model.matrices("tx c", p, 1)
a = model.scalar("a", "positive")
w0 = model.define("w0", D * ones(n))
R = model.define("R", X.T * D * X + I / (2 * a))
br = model.define("br", R.I * X.T * D * y)
miss = tx - X.T * w0
w = model.define("w", w0 + D * X * R.I * miss)
model.define("ridge", br)
model.define("penalised_weights", w)

at_br, at_c = ((y - X * b).T * D * (y - X * b) + norm(b) ** 2 / (2 * a) for b in (br, c))
model.claim(
    "ridge_minimises",
    at_br.eq(at_c - (c - br).T * R * (c - br), "complete the square").le(at_c, "R is positive definite"),
    "br is the weighted ridge estimator, with the penalty 1 / (2 a).",
)
model.claim(
    "penalised_misses_totals",
    (X.T * w - tx)
    .eq((R - I / (2 * a)) * R.I * miss - miss, "X'DX is R less the penalty")
    .eq(R.I * (X.T * w0 - tx) / (2 * a), "R cancels its inverse"),
    "Penalised weights miss the totals, by less as a grows.",
)
model.slip(
    "penalised_meets_totals",
    X.T * w == tx,
    "A penalty only pulls the estimates towards the totals.",
)
model.claim(
    "penalised_stationary",
    (D.I * (w - w0) + 2 * a * X * (X.T * w - tx))
    .eq(X * R.I * miss - X * R.I * miss, "the definition of w, and what it misses")
    .eq(0, "the terms cancel"),
    "The gradient of the penalised loss vanishes at w.",
)
at_w, at_v = (loss(u) / 2 + a * norm(X.T * u - tx) ** 2 for u in (w, v))
model.claim(
    "penalised_minimises",
    at_w.eq(
        at_v - (v - w).T * D.I * (v - w) / 2 - a * norm(X.T * (v - w)) ** 2,
        "expand about w, where the gradient vanishes",
    ).le(at_v, "both terms taken away are sums of squares"),
    "w solves the quadratic programme with one penalised block and no bounds.",
)
model.claim(
    "penalised_is_ridge_greg",
    (w.T * y)
    .eq(w0.T * y + miss.T * br, "the definitions of w and br")
    .eq(tx.T * br + w0.T * (y - X * br), "collect the terms in w0"),
    "Penalised calibration is the regression estimator with ridge coefficients.",
)

model.section("More constraints make the weights vary more")
X0 = model.matrix("X0", n, p0)
X1 = model.matrix("X1", n, p1)
D = model.matrix("D", n, n, "diagonal", "positive definite")
d0 = model.vector("d0", p0)
d1 = model.vector("d1", p1)
X, d = hstack(X0, X1), vstack(d0, d1)
model.assume(X.is_("full column rank"))

model.claim(
    "loss_grows_with_constraints",
    (d0.T * (X0.T * D * X0).I * d0).le(
        d.T * (X.T * D * X).I * d, "both are least losses, and the right one is taken over fewer weights"
    ),
    "If the design weights miss by d0 and d1, meeting both totals costs at least as much as meeting d0.",
)

# The sample is held fixed, and y follows a linear model there and in the m units outside it.

model.section("The variance of the calibrated estimator")
X = model.matrix("X", n, p, "full column rank")
Xr = model.matrix("Xr", m, p)
D = model.matrix("D", n, n, "diagonal", "positive definite")
beta = model.vector("beta", p)
sigma = model.scalar("sigma", "positive")
y = model.random("y", n, mean=X * beta, cov=sigma**2 * I)
yr = model.random("yr", m, mean=Xr * beta, cov=sigma**2 * I)
tx = model.define("tx", X.T * ones(n) + Xr.T * ones(m))
ty = model.define("ty", ones(n).T * y + ones(m).T * yr)
w0 = model.define("w0", D * ones(n))
w = model.define("w", w0 + D * X * (X.T * D * X).I * (tx - X.T * w0))

model.claim(
    "calibrated_model_unbiased",
    E(w.T * y)
    .eq(w.T * X * beta, "the mean of y")
    .eq(tx.T * beta, "the weights meet the totals")
    .eq(E(ty), "the model holds in the whole population"),
    "Under the linear model, calibration is unbiased whichever sample was drawn.",
)
model.claim(
    "calibrated_model_variance",
    Var(w.T * y)
    .eq(w.T * Var(y) * w, "the weights are fixed")
    .eq(sigma**2 * norm(w) ** 2, "the variance of y"),
    "Its variance is the sum of the squared weights, so uneven weights cost precision.",
)
model.claim(
    "calibrated_prediction_error",
    MSE(w.T * y, ty)
    .eq(Var((w - ones(n)).T * y) + Var(ones(m).T * yr), "no bias, and the two parts are independent")
    .eq(sigma**2 * (norm(w - ones(n)) ** 2 + m), "the variances of y and yr"),
    "Its error about the real total also counts one variance for each unit that was not seen.",
)


def two_blocks(title: str) -> None:
    """Starts a section with weights u that meet the totals of X0, and what is left to do for X1.

    Z is the part of X1 that X0 does not explain, and g is by how much u misses the totals of X1.
    """
    model.section(title)
    X0 = model.matrix("X0", n, p0, "full column rank")
    X1 = model.matrix("X1", n, p1)
    D = model.matrix("D", n, n, "diagonal", "positive definite")
    t0 = model.vector("t0", p0)
    t1 = model.vector("t1", p1)
    w0 = model.define("w0", D * ones(n))
    T0 = model.define("T0", X0.T * D * X0)
    u = model.define("u", w0 + D * X0 * T0.I * (t0 - X0.T * w0))
    Z = model.define("Z", X1 - X0 * T0.I * X0.T * D * X1)
    model.define("S", Z.T * D * Z)
    model.define("g", t1 - X1.T * u)


# The errors have variances in proportion to 1 / w0, which in a self-weighting sample means equal variances.

two_blocks("What more variables cost")
X0, X1, D, t0, t1, u, Z, S, g = model.symbols("X0 X1 D t0 t1 u Z S g")
model.assume(Z.is_("full column rank"))
w = model.define("w", u + D * Z * S.I * g)
cost = model.define("cost", g.T * S.I * g)

model.claim(
    "added_block_meets_totals",
    (X0.T * w).eq(X0.T * u, "X0'DZ = 0").eq(t0, "u meets the totals of X0")
    & (X1.T * w).eq(X1.T * u + g, "X1'DZ = S").eq(t1, "the definition of g"),
    "One more step along Z meets the new totals and keeps the old ones.",
)
model.claim(
    "added_block_loss",
    loss(w).eq(loss(u) + cost, "the two steps are orthogonal").ge(loss(u), "S is positive definite"),
    "The loss grows by exactly g' S^-1 g, which is large if the new variables nearly repeat the old.",
)

c = model.vector("c", p0)
model.assume(X0 * c == ones(n))
beta0 = model.vector("beta0", p0)
beta1 = model.vector("beta1", p1)
sigma = model.scalar("sigma", "positive")
y = model.random("y", n, mean=X0 * beta0 + X1 * beta1, cov=sigma**2 * D.I)
target = model.define("target", t0.T * beta0 + t1.T * beta1)

model.claim(
    "variance_grows_with_variables",
    Var(w.T * y)
    .eq(sigma**2 * w.T * D.I * w, "the variance of y")
    .eq(Var(u.T * y) + sigma**2 * cost, "with an intercept in X0, u'Z = 0")
    .ge(Var(u.T * y), "S is positive definite"),
    "Given the sample, every added variable adds variance, whether or not it predicts y.",
)
model.claim(
    "omitted_variables_bias",
    Bias(u.T * y, target).eq(-g.T * beta1, "u meets the totals of X0, and misses those of X1 by g")
    & Bias(w.T * y, target).eq(0, "w meets both"),
    "Leaving variables out gives a bias: their missed totals times their coefficients.",
)
model.claim(
    "when_more_variables_pay",
    (MSE(w.T * y, target) <= MSE(u.T * y, target)).iff(
        sigma**2 * cost <= (g.T * beta1) ** 2, "the variance of u'y is common to both sides"
    ),
    "A block is worth adding exactly when the squared bias that it removes covers the variance that it adds.",
)

two_blocks("An exact block with a penalised block")
X0, X1, D, t0, t1, u, Z, S, g = model.symbols("X0 X1 D t0 t1 u Z S g")
a = model.scalar("a", "positive")
v = model.vector("v", n)
R = model.define("R", S + I / (2 * a))
w = model.define("w", u + D * Z * R.I * g)
model.define("partly_penalised_weights", w)

model.claim(
    "exact_block_met",
    (X0.T * w).eq(X0.T * u, "X0'DZ = 0").eq(t0, "u meets the totals of X0"),
    "The exact block is met whatever the penalty.",
)
model.claim(
    "penalised_block_missed",
    (X1.T * w - t1).eq(S * R.I * g - g, "X1'DZ = S").eq(-R.I * g / (2 * a), "S is R less the penalty"),
    "The penalised block is missed as in ridge calibration on what X0 does not explain.",
)
at_w, at_v = (loss(x) / 2 + a * norm(X1.T * x - t1) ** 2 for x in (w, v))
model.claim(
    "exact_and_penalised_minimises",
    (X0.T * v == t0).implies(
        at_w.eq(
            at_v - (v - w).T * D.I * (v - w) / 2 - a * norm(X1.T * (v - w)) ** 2,
            "the gradient at w is a combination of the columns of X0, and X0'(v - w) = 0",
        ).le(at_v, "both terms taken away are sums of squares")
    ),
    "w solves the quadratic programme with an exact block, a penalised block and no bounds.",
)

# A holds the penalties: a_k on the diagonal for each column of block k. The weighted sample and the stated
# totals are two estimates of the same totals, with precisions in the ratio of W1 to W2.

model.section("Penalised calibration as a mixed estimator")
X = model.matrix("X", n, p, "full column rank")
D = model.matrix("D", n, n, "diagonal", "positive definite")
A = model.matrix("A", p, p, "positive definite")
tx = model.vector("tx", p)
w0 = model.define("w0", D * ones(n))
T = model.define("T", X.T * D * X)
R = model.define("R", T + A.I / 2)
miss = tx - X.T * w0
w = model.define("w", w0 + D * X * R.I * miss)
W1, W2 = model.define("W1", T.I), model.define("W2", 2 * A)
mixed_totals = model.define("mixed_totals", (W1 + W2).I * (W1 * X.T * w0 + W2 * tx))
model.define("blockwise_penalised_weights", w)

model.claim(
    "blockwise_penalised_stationary",
    (D.I * (w - w0) + 2 * X * A * (X.T * w - tx)).eq(0, "w misses the totals by A^-1 R^-1 (X'w0 - tx) / 2"),
    "These weights solve the quadratic programme in which each block has its own penalty.",
)
model.claim(
    "penalised_totals_are_mixed",
    (X.T * w)
    .eq(X.T * w0 + T * R.I * miss, "the definition of w")
    .eq(X.T * w0 + (W1 + W2).I * W2 * miss, "(W1 + W2) T = W2 R")
    .eq(mixed_totals, "the two shares add up to I"),
    "The totals reached are the mixed BLUE's average of the sample's totals and the stated ones.",
)
model.claim(
    "penalised_is_exact_on_mixed_totals",
    w.eq(w0 + D * X * T.I * (X.T * w - X.T * w0), "X'(w - w0) is T R^-1 times the miss").eq(
        w0 + D * X * T.I * (mixed_totals - X.T * w0), "the totals reached"
    ),
    "So penalised calibration first mixes the totals, and then calibrates exactly on the result.",
)

model.section("Calibration on principal components")
X = model.matrix("X", n, p, "full column rank")
D = model.matrix("D", n, n, "diagonal", "positive definite")
P1 = model.matrix("P1", p, q, "orthonormal columns")
y = model.vector("y", n)
tx = model.vector("tx", p)
w0 = model.define("w0", D * ones(n))
T = model.define("T", X.T * D * X)
L1 = model.define("L1", P1.T * T * P1)
bq = model.define("bq", P1 * L1.I * P1.T * X.T * D * y)
miss = tx - X.T * w0
w = model.define("w", w0 + D * X * P1 * L1.I * P1.T * miss)
model.define("component_weights", w)

model.claim(
    "components_meet_totals",
    (P1.T * X.T * w)
    .eq(P1.T * X.T * w0 + L1 * L1.I * P1.T * miss, "the definition of w")
    .eq(P1.T * tx, "L1 cancels its inverse"),
    "The weights meet the totals of the q components X P1, for any choice of directions P1.",
)
model.claim(
    "components_are_pc_greg",
    (w.T * y)
    .eq(w0.T * y + miss.T * bq, "the definitions of w and bq")
    .eq(tx.T * bq + w0.T * (y - X * bq), "collect the terms in w0"),
    "This is the regression estimator with the principal component estimator as its coefficients.",
)
model.claim(
    "components_lose_less",
    loss(w)
    .eq(miss.T * P1 * L1.I * P1.T * miss, "the loss of calibration on X P1")
    .le(miss.T * T.I * miss, "T^-1 - P1 L1^-1 P1' is semidefinite"),
    "The weights move no further than under calibration on all of X.",
)
model.claim(
    "components_leave_the_rest",
    (T * P1 == P1 * L1).implies(
        (X.T * w)
        .eq(X.T * w0 + T * P1 * L1.I * P1.T * miss, "the definition of w")
        .eq(X.T * w0 + P1 * P1.T * miss, "the columns of P1 span eigenvectors of T")
    ),
    "With eigenvectors as directions, the miss is removed along them and is left alone across them.",
)
