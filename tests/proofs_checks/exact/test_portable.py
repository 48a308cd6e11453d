import ast
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from proofs_checks.exact import numerical
from proofs_checks.exact.numerical import portable

SEARCHES = """
import theory
from proofs_checks.exact import Search

lets = "let A, B, C : n x n, positive definite\\nlet a, b, c : scalar\\n"
for statement in (
    "A <= B => tr(C A^2) <= 50 tr(C B^2)",
    "a + b + c = 6 and a b + b c + c a = 11 and a b c = 6 => a < 3",
    "tr((A + B)^(1/2)) <= tr(A^(1/2)) + tr(B^(1/2))",
):
    claim = theory.parse(f"{lets}claim {statement}").claims[0]
    print(Search(claim, claim.statement.links[0], work=250_000).run("thorough"))
"""


@pytest.mark.parametrize("size", [1, 2, 3, 4, 7])
def test_it_agrees_with_lapack(size):
    a, b = np.random.default_rng(size).standard_normal((2, 3, 5, size, size))
    gram = a @ a.mT + np.eye(size)
    assert_allclose(portable.product(a, b[0]), a @ b[0], atol=1e-12)
    assert_allclose(portable.power(a, 5), np.linalg.matrix_power(a, 5), atol=1e-9)
    assert_allclose(portable.inverse(a), np.linalg.inv(a), atol=1e-8)
    assert_allclose(portable.determinant(a), np.linalg.det(a), atol=1e-10)
    assert_allclose(portable.eigenvalues(a), np.linalg.eigvalsh((a + a.mT) / 2), atol=1e-12)
    assert_allclose(portable.solve_definite(gram[0, 0], b[0, 0, 0]), np.linalg.solve(gram[0, 0], b[0, 0, 0]))
    values, vectors = portable.spectrum(gram, with_vectors=True)
    assert_allclose(portable.recomposed(vectors, values), gram, atol=1e-7)


def test_zero_pivots_and_tied_eigenvalues_do_no_harm():
    shift = np.roll(np.eye(4), 1, axis=0)
    assert (portable.inverse(shift) == shift.T).all()
    assert (portable.determinant(shift), portable.determinant(np.ones((4, 4)))) == (-1, 0)
    assert_allclose(portable.eigenvalues(np.ones((4, 4))), [0, 0, 0, 4], atol=1e-14)
    assert not portable.eigenvalues(np.zeros((3, 3))).any()


@pytest.mark.parametrize("path", sorted(Path(numerical.__file__).parent.glob("*.py")), ids=lambda x: x.name)
def test_the_searches_call_nothing_that_rounds_differently_on_another_processor(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    of_numpy = {x.attr for x in nodes if isinstance(x, ast.Attribute) and getattr(x.value, "id", "") == "np"}
    assert not any(isinstance(node, ast.MatMult) for node in nodes)
    assert of_numpy.isdisjoint(
        {"linalg", "dot", "matmul", "tensordot", "einsum", "exp", "log", "power", "sinh", "arcsinh", "hypot"}
    )


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="the kernel is one for x86")
def test_a_search_finds_the_same_under_the_oldest_blas_kernel():
    oldest = {"OPENBLAS_CORETYPE": "Prescott"}
    outputs = {
        subprocess.check_output([sys.executable, "-c", SEARCHES], env=os.environ | own)
        for own in ({}, oldest)
    }
    assert len(outputs) == 1
