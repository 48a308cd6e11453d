import random

import click
import pytest
from flint import fmpq_mat

from proofs_checks import Result, Verdict, check
from proofs_checks.engine.results import Repair
from proofs_checks.exact import Instance
from proofs_checks.exact import matrices as mx
from proofs_checks.lessons.examples import work_out
from proofs_checks.reports.evidence import _negative_direction, failing
from proofs_checks.reports.excerpts import excerpt
from proofs_checks.reports.terminal import result_lines
from theory import parse
from theory.language import Source, Span


def shown(result):
    return click.unstyle("\n".join(result_lines(result)))


def instance(**values):
    return Instance({"n": len(values["A"])}, {name: fmpq_mat(rows) for name, rows in values.items()})


def test_the_diagnostic_of_a_refuted_claim():
    text = "let A, B, C : n x n, positive semidefinite\nclaim squares: A <= B => A^2 <= B^2\n"
    (claim,) = parse(text, "notes.claims").claims
    result = Result(
        claim,
        Verdict.REFUTED,
        counterexample=instance(A=[[1, 0], [0, 0]], B=[[2, 1], [1, 1]], C=[[0, 0], [0, 0]]),
        failed=claim.statement.facts[1],
        repairs=(Repair("assume", "A B = B A"),),
    )
    assert shown(result).splitlines() == [
        "notes.claims:2: refuted: squares",
        "    2 | claim squares: A <= B => A^2 <= B^2",
        "      |                          ^^^^^^^^^^",
        "  with  n = 2   A = [1 0]   B = [2 1]",
        "                    [0 0]       [1 1]",
        "  then  B^2 - A^2 = [4 3]   has determinant -1",
        "                    [3 2]",
        "  help: it is proved if you add `assume A B = B A`",
    ]


def test_the_diagnostic_of_shapes_that_do_not_conform():
    (result,) = check(parse("let X : n x p\nclaim gram: X X = X'X\n", "a"), repairs=False)
    assert shown(result).splitlines() == [
        "a:2: ill-formed: gram",
        "    2 | claim gram: X X = X'X",
        "      |             ^^^",
        "  error: the factors do not conform: `X` is n x p and `X` is n x p",
    ]


def test_a_tested_claim_says_what_was_left_and_the_sizes_tried():
    (claim,) = parse("let A : n x p\nclaim A = A\n").claims
    sizes = ({"n": 1, "p": 1}, {"n": 2, "p": 4}, {"n": 3, "p": 1}, {"n": 8, "p": 1})
    text = shown(Result(claim, Verdict.TESTED, instances=1200, sizes=sizes, remaining="A' A >= 0"))
    assert "tried: it held on 1,200 exact instances, with n = 1 to 3, 8; p = 1, 4" in text
    assert "left to prove: `A' A >= 0`" in text


def test_a_conditional_claim_lists_its_conditions():
    (result,) = check(parse("let A : n x n\nclaim A^-1 A = I\n"))
    assert "where: `A is invertible`" in shown(result)


@pytest.mark.parametrize(
    ("fact", "rows", "reason"),
    [
        ("A = A'", [[1, 2], [3, 4]], "so the sides differ in entry (1, 2)"),
        ("A = A + I / 10^30", [[1]], "so the sides differ by about 1e-30"),
        ("A != A'", [[1]], "so the sides are equal"),
        ("tr(A) <= 1", [[3]], "so the left side is larger by 2"),
        ("tr(A) > 3", [[3]], "so the sides are equal"),
        ("norm(A) >= 2", [[1, 0], [0, 1]], "so the left side is smaller by about 0.585786"),
        ("A >= 0", [[1, 1], [0, 1]], "is not symmetric"),
        ("A <= I", [[1, 0], [0, 3]], "has -2 on its diagonal"),
        ("A > 0", [[1, 1], [1, 1]], "is singular"),
        ("A >= 0", [[1, 2, 2], [2, 1, 2], [2, 2, 1]], "has the quadratic form -3 at (-2, 1, 0)"),
        ("A is invertible", [[1, 1], [1, 1]], "has rank 1"),
        ("A is projector", [[1, 1], [0, 0]], "is not symmetric"),
        ("A is idempotent", [[2]], "so it is not its own square"),
        ("A is orthogonal", [[2]], "is not the identity"),
    ],
)
def test_the_reason_that_a_fact_fails(fact, rows, reason):
    (claim,) = parse(f"let A : n x n\nclaim {fact}\n").claims
    assert failing(work_out(claim, instance(A=rows), claim.statement.facts)).reason == reason


def test_a_negative_direction_is_found_just_when_there_is_one():
    rng = random.Random(0)
    for _ in range(300):
        half = fmpq_mat(3, 3, rng.choices([0, 0, 0, 1, 1, -1, 2], k=9))
        matrix = half + half.transpose()
        v = _negative_direction(matrix)
        assert mx.is_semidefinite(matrix) if v is None else (v.transpose() * matrix * v)[0, 0] < 0


@pytest.mark.parametrize("before", ["\t", "β ≤ ", "x + " * 5000])
def test_carets_stand_under_their_span(before):
    source = Source("a", f"{before}HERE{' + y' * 200}\r\n")
    text, carets = map(click.unstyle, excerpt(Span(source, len(before), len(before) + 4)))
    assert carets.index("^") == text.index("HERE") and carets.count("^") == 4 and len(text) < 250
