"""Kinds of reasoning that the corpora touch only lightly."""

import pytest

from proofs_checks.kernel import verify
from proofs_checks.prover import prove
from theory import parse
from theory.language import show

CLAIMS = parse("""
section Eigenvalues, norms and roots
let A : m x n
let B : n x k
let S, T : n x n, symmetric
let P, Q : n x n, positive definite
let u, v : n x 1
let c : scalar, positive
claim lmax(A'A) = lmax(A A')
claim lmax(P^-1) = 1 / lmin(P)
claim lmax(c S) = c lmax(S)
claim lmax(S + c I) = lmax(S) + c
claim lmax(P^2) = lmax(P)^2
claim norm(A B) <= norm(A) norm(B)
claim norm(A u)^2 <= lmax(A'A) u'u
claim lmin(P) tr(Q) <= tr(P Q) <= lmax(P) tr(Q)
claim tr(P) tr(P^-1) >= n^2
claim n lmin(S) <= tr(S) <= n lmax(S)
claim lmin(P)^n <= det(P) <= lmax(P)^n
claim tr((S T)^2) <= tr(S^2 T^2)
claim lmax(S)^2 <= tr(S^2)
claim S <= T => lmin(S) <= lmin(T) and lmax(S) <= lmax(T)
claim sqrt(c P) = sqrt(c) sqrt(P)
claim sqrt(P^-1) = sqrt(P)^-1
claim tr(sqrt(P))^2 <= n tr(P)
claim P <= n hadamard(P, I)
claim norm(u) - norm(v) <= norm(u - v)
claim (ones(n)' u)^2 <= n u'u
claim det(P + Q) > det(P)
claim lmax(kron(P, Q)) = lmax(P) lmax(Q)
claim tr(hadamard(S, T)) = tr(hadamard(T, I) S)
claim u' hadamard(S, T) v = tr(diag(u) S diag(v) T)
claim lmax(hadamard(P, Q)) <= lmax(P) lmax(Q)
claim lmin(P + Q) > lmin(P)
claim (P + Q)^-1 <= (P^-1 + Q^-1) / 4
claim lmax(diag(P, Q)) >= lmax(P)
claim det(c P) = c^n det(P) and det(P^-1) = 1 / det(P)
claim diag(u) diag(v) = diag(hadamard(u, v)) and tr(diag(u)) = ones(n)' u
claim lmax(I(n)) = 1
section Singular matrices
let A : n x n
claim det(A) = 0 <=> rank(A) < n
claim kron(I(n), ones(n))' kron(I(n), ones(n)) = n I
section The balanced one-way layout
define P = kron(I(a), ones(b) ones(b)' / b)
claim rank(I - P) = a (b - 1)
claim P ones(a b) = ones(a b)
section The multinomial covariance
let D : n x n, diagonal, positive definite
claim tr(D) = 1 => D - D ones(n) ones(n)' D >= 0 and (D - D ones(n) ones(n)' D) ones(n) = 0
section Whitening
let A : n x n, positive definite
let X : n x p, full column rank
claim A^(-1/2) X (X' A^-1 X)^(-1/2) is orthonormal columns
section Fixed sizes and scalars
let A : 2 x 2
let B : 3 x 3
let a, b, c : scalar
claim A^2 - tr(A) A + det(A) I = 0
claim det(A) != 0 => A^-1 = (tr(A) I - A) / det(A)
claim [a, b; b, c] > 0 <=> a > 0 and a c - b^2 > 0
claim [a, b; b, c] >= 0 <=> a >= 0 and c >= 0 and a c >= b^2
claim B^3 - tr(B) B^2 + (tr(B)^2 - tr(B^2)) / 2 B - det(B) I = 0
claim a^2 + b^2 = 1 => [a, -b; b, a] is orthogonal
claim det([1, a, a^2; 1, b, b^2; 1, c, c^2]) = (b - a) (c - a) (c - b)
claim A is symmetric => lmax(A) + lmin(A) = tr(A) and lmax(A) lmin(A) = det(A)
claim -1 < a < 1 => [1, a; a, 1]^-1 = [1, -a; -a, 1] / (1 - a^2)
claim -1 < a < 1 => [1, a, a^2; a, 1, a; a^2, a, 1] > 0
claim a^2 + b^2 + c^2 >= a b + b c + c a
claim a > 0 and b > 0 => sqrt(a b) <= (a + b) / 2
claim B is skew => det(B) = 0
claim rank([1, a; a, a^2]) = 1
section Laws in several rounds
let A : m x n
let B : p x q
claim kron(A, B) kron(A^+, B^+) kron(A, B) = kron(A, B)
""").claims


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: show(claim.raw))
def test_it_is_proved_outright(claim):
    assert verify(claim, prove(claim)).conditions == ()
