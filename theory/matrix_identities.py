"""The matrix facts behind both lectures: congruence, matrix weights, and the inverse of a sum."""

from theory import Model
from theory.symbolic import I

model = Model("Matrix identities")
m, n, p, t = model.sizes("m n p t")

model.section("Congruence keeps the order")
A, B = model.matrices("A B", n, n, "symmetric")
C = model.matrix("C", m, n)

model.claim(
    "congruence",
    (A <= B)
    .implies(C * (B - A) * C.T >= 0, "the quadratic form at v is that of B - A at C'v")
    .implies(C * A * C.T <= C * B * C.T, "multiply out"),
    "An inequality may be multiplied by any matrix on the left and its transpose on the right.",
)
model.slip(
    "congruence_converse",
    (C * A * C.T <= C * B * C.T).implies(A <= B),
    "There is no way back in general: C may not see the directions in which A is larger.",
)

model.section("Matrix weights")
W1, W2 = model.matrices("W1 W2", p, p, "positive definite")
V1, V2 = model.matrices("V1 V2", p, t)
W = model.define("W", W1 + W2)
average = model.define("average", W.I * (W1 * V1 + W2 * V2))

model.claim(
    "weights_definite",
    W.is_("positive definite", "a sum of positive quadratic forms is positive")
    & W.I.is_("positive definite", "its eigenvalues are the reciprocals of those of W"),
    "The total weight can be inverted.",
)
model.claim(
    "weights_sum_to_one",
    (W.I * W1 + W.I * W2).eq(W.I * (W1 + W2), "take out the common factor").eq(I, "the bracket is W"),
    "The two shares add up to the identity, as scalar weights add up to 1.",
)
model.slip(
    "slip_weights_sum",
    W.I * W1 + W.I * W1 == I,
    "W1 is written twice; the second should be W2.",
)
model.slip(
    "weights_symmetric",
    (W.I * W1).is_("symmetric"),
    "A share is a product of symmetric matrices, which is symmetric only if they commute.",
)
model.claim(
    "weighted_average",
    (W.I * W1 * V1 + W.I * W2 * V2)
    .eq(W.I * (W1 * V1 + W2 * V2), "take out the common factor")
    .eq(average, "the definition of the average"),
    "The average of two vectors or matrices with matrix weights, in both of its forms.",
)

# The inverse of the sum, from the inverses of its parts.

G = W1.I + W2.I
woodbury = model.define("woodbury", W1.I - W1.I * G.I * W1.I)

model.claim(
    "woodbury_product",
    (W * (W1.I - W1.I * G.I * W1.I))
    .eq(I + W2 * W1.I - (I + W2 * W1.I) * G.I * W1.I, "W W1^-1 is I + W2 W1^-1")
    .eq(I + W2 * W1.I - W2 * G * G.I * W1.I, "I + W2 W1^-1 is W2 (W1^-1 + W2^-1)")
    .eq(I, "the bracket cancels its inverse"),
    "The candidate for the inverse does give the identity.",
)
model.claim(
    "woodbury_first",
    W.I.eq(W.I * W * woodbury, "W times the candidate is I").eq(W1.I - W1.I * G.I * W1.I, "W^-1 W is I"),
    "The inverse of the sum is the first inverse, less a correction.",
)
model.claim(
    "woodbury_second",
    W.I.eq(W2.I - W2.I * G.I * W2.I, "exchange the two weights"),
    "It is also the second inverse, less a correction.",
)
model.claim(
    "woodbury_gap_semidefinite",
    (W1.I * G.I * W1.I).ge(0, "a congruence of the inverse of a definite matrix"),
    "The correction is never negative, so more weight means a smaller inverse.",
)
