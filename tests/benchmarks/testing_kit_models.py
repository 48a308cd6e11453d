"""The specifications of the `field` batch, and a short way to say how a program is tested."""

from functools import partial

from proofs_checks import assert_distributed, assert_implements, assert_satisfies
from theory import parse

MODEL = parse("""
section design
let X : n x p, full column rank
let y : n x 1
let i : index of n
assume n > p
define b = (X'X)^-1 X'y
define H = X (X'X)^-1 X'
define e = y - X b
define s2 = e'e / (n - p)

section noisy design
let X : n x p, full column rank
let y : n x 1
let i : index of n
assume n > p + 1
define b = (X'X)^-1 X'y
define H = X (X'X)^-1 X'
define e = y - X b
define s2 = e'e / (n - p)
define without = (X[-i, :]' X[-i, :])^-1 X[-i, :]' y[-i]
assume norm(e) > 0

section ridge
let X : n x p
let y : n x 1
let w : p x 1
let lam : scalar, positive
define b = (X'X + lam I)^-1 X'y
define loss = norm(y - X w)^2 + lam w'w
define C = I(n) - ones(n) ones(n)'/n

section data
let X : n x p
assume n > 1
define C = I(n) - ones(n) ones(n)'/n
define S = X'C X / (n - 1)
define Z = X + 1e9 ones(n) ones(p)'

section points
let x, z : p x 1

section gauss
let S : p x p, positive definite
let x, mu : p x 1
define loglik = -(p log(2 pi) + log(det(S)) + (x - mu)' S^-1 (x - mu)) / 2

section two gaussians
let S, T : p x p, positive definite
let mu, nu : p x 1
define kl = (tr(T^-1 S) + (nu - mu)' T^-1 (nu - mu) - p + log(det(T)) - log(det(S))) / 2

section glm
let X : n x p
let y : n x 1
let w : p x 1
let i : index of n
define logistic = sum(i, y[i] X[i, :] w - log(1 + exp(X[i, :] w)))
define poisson = sum(i, y[i] X[i, :] w - exp(X[i, :] w))

section softmax
let x : n x 1
let i : index of n
define lse = log(sum(i, exp(x[i])))

section process
let K : n x n, positive semidefinite
let y : n x 1
let s : scalar, positive
define V = K + s^2 I
define evidence = -(y' V^-1 y + log(det(V)) + n log(2 pi)) / 2

section kalman
let P : n x n, positive definite
let H : m x n
let R : m x m, positive definite
let x0 : n x 1
let x ~ N(x0, P)
let z ~ N(H x, R)
define K = P H' (H P H' + R)^-1

section system
let A : n x n, positive definite
let b : n x 1

section square
let A, B : n x n

section cholesky
let A : n x n, positive definite
let L : n x n, lower triangular
let i : index of n
claim L L' = A
claim L[i, i] > 0

section eigh
let A : n x n, symmetric
let w : n x 1
let V : n x n, orthogonal
let i, j : index of n
claim A V = V diag(w)
claim i < j => w[i] <= w[j]

section pencil
let A : n x n, symmetric
let B : n x n, positive definite
let w : n x 1
let V : n x n
claim A V = B V diag(w) and V'B V = I

section qr
let X : n x p
assume n >= p
let Q : n x p, orthonormal columns
let R : p x p, upper triangular
claim Q R = X

section svd
let X : n x p
let U : n x k, orthonormal columns
let s : k x 1
let Vt : k x p
let i : index of k
claim U diag(s) Vt = X and Vt Vt' = I
claim for all i: s[i] >= 0

section whitening
let S : n x n, positive definite
let W : n x n
claim W S W' = I

section root
let S : n x n, positive semidefinite
let F : n x n
claim F F' = S

section ginv
let A : m x n
let G : n x m
claim A G A = A

section null space
let A : m x n
let N : n x k, orthonormal columns
claim A N = 0
claim k = n - rank(A)

section any solution
let X : n x p
let y : n x 1
let b : p x 1
claim grad(norm(y - X b)^2, b) = 0

section pca
let X : n x p
assume n > p
let V : p x p, orthogonal
let w : p x 1
define C = I(n) - ones(n) ones(n)'/n
define S = X'C X / (n - 1)
claim V S V' = diag(w) and w = eig(S)

section riccati
let A : n x n
let B : n x m
let Q : n x n, positive definite
let R : m x m, positive definite
let P : n x n, positive semidefinite
assume norm(A) < 1
claim P = A'P A - A'P B (R + B'P B)^-1 B'P A + Q

section sampler
let mu : p x 1
let S : p x p, positive definite

section singular sampler
let mu : p x 1
let S : p x p, positive semidefinite

section regression
let X : n x p, full column rank
let beta : p x 1
let sigma : scalar, positive
assume n > p
let y ~ N(X beta, sigma^2 I)

section two samples
let mu : scalar
let sigma : scalar, positive
let x ~ N(mu ones(n), sigma^2 I)
let y ~ N(mu ones(m), sigma^2 I)
assume n > 1 and m > 1

section normal rows
let mu : p x 1
let S : p x p, positive definite
let X : n x p, random, normal, mean ones(n) mu', row cov S
assume n > p
""")


def implements(section, formula, function, **options):
    """Each of these three gives a check that takes a `seed`."""
    texts = [formula] if isinstance(formula, str) else formula
    formulas = [MODEL.formula(text, section) for text in texts]
    return partial(assert_implements, function, formulas if formulas[1:] else formulas[0], **options)


def satisfies(section, returns, function, **options):
    return partial(assert_satisfies, function, MODEL, returns, section=section, **options)


def distributed(section, law, function, **options):
    return partial(assert_distributed, function, MODEL, law, section=section, **options)
