import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import theory
from proofs_checks.exact import Search, holds

CORPORA = sorted((Path(__file__).parents[2] / "claims").glob("*.claims"))
DEFINITE = "let A, B, C : n x n, positive definite\nlet x : n x 1\n"
SQUARE = "let A, B : n x n\nlet a, b, c : scalar\n"


def search(text, statement, **options):
    claim = theory.parse(f"{text}claim {statement}").claims[0]
    assert claim.problem is None
    return Search(claim, claim.statement.links[0], **options)


def keyed(path):
    keys = dict(re.findall(r"^claim (\w+):[^#]*# *([a-z-]+)", path.read_text(), flags=re.MULTILINE))
    return [(claim, keys[claim.name]) for claim in theory.load(path).claims if claim.statement]


@pytest.mark.parametrize("path", CORPORA, ids=lambda path: path.stem)
def test_false_claims_are_refuted_and_the_others_have_instances(path):
    for claim, key in keyed(path):
        links = claim.statement.links
        if key == "false":
            searches = [(link, Search(claim, link)) for link in links]
            runs = ((link, found.run(depth)) for depth in ("quick", "thorough") for link, found in searches)
            link, finding = next(run for run in runs if run[1].counterexample)
            facts = (*claim.scope.hypotheses, *link.premises)
            assert all(holds(fact, finding.counterexample, claim.scope) for fact in facts), claim.name
            assert holds(finding.failed, finding.counterexample, claim.scope) is False, claim.name
        elif key == "vacuous":
            assert not all(Search(claim, link, work=20_000).run("witness").instances for link in links)
        else:
            for link in links:
                found = Search(claim, link, work=3_000)
                assert found.run("thorough").counterexample is None, claim.name
                assert found.run("witness").instances or Search(claim, link).run("witness").instances, (
                    claim.name
                )


@pytest.mark.parametrize(
    ("text", "statement", "size"),
    [
        (DEFINITE, "A <= B => A^(9/8) <= B^(9/8)", 2),
        (DEFINITE, "A <= B => tr(C A^2) <= 50 tr(C B^2)", 2),
        (DEFINITE, "(A^(1/2) B A^(1/2))^(1/2) <= (A + B) / 2", 2),
        (DEFINITE, "tr(A) <= 10 lmax(A)", 11),
        (DEFINITE, "hadamard(A, B) >= 1.000000000001 lmin(A) lmin(B) I", 1),
        (SQUARE, "a > 0 and b > 0 and b c^2 <= 2.000000000001 a^2 => b c^2 <= a^2 (2 + b)", 1),
        (SQUARE, "A^5 = 0 => A^4 = 0", 5),
        (SQUARE, "rank(A^2) = rank(A^3) => rank(A) = rank(A^2)", 2),
        (SQUARE, "A B = -B A and A^2 = I and B^2 = I => A is symmetric", 2),
        (SQUARE, "a^2 - 2.828427124747 a + 2 >= 0", 1),
        (SQUARE, "a^4 b^2 + a^2 b^4 + 1 >= 3.000000000001 a^2 b^2", 1),
        (SQUARE, "(a - 17)^2 + (b + 123)^2 + (c - 1/7)^2 > 0", 1),
        (SQUARE, "a + b + c = 6 and a b + b c + c a = 11 and a b c = 6 => a < 3", 1),
    ],
)
def test_rare_counterexamples_are_found_at_their_least_size(text, statement, size):
    assert search(text, statement).run("thorough").counterexample.sizes == {"n": size}


def test_a_counterexample_is_shrunk_to_few_small_entries():
    finding = search(SQUARE, "A B = B A").run("quick")
    entries = [x for value in finding.counterexample.values.values() for x in value.entries() if x]
    assert finding.counterexample.sizes == {"n": 2}
    assert entries == [1, 1]


def test_the_first_false_conclusion_is_the_one_reported():
    assert search(DEFINITE, "A >= 0 and A < 0 and A != A").run("quick").failed.op == "<"


def test_an_irrational_equality_counts_as_held():
    finding = search(DEFINITE, "lmax(A^2) = lmax(A)^2", work=10_000).run("thorough")
    assert finding.counterexample is None
    assert finding.instances > 5


def test_a_hypothesis_that_only_nearly_holds_gives_no_instance():
    finding = search(SQUARE, "a = sqrt(2) => a < 0", work=30_000).run("thorough")
    assert (finding.instances, finding.counterexample, finding.example) == (0, None, None)


def test_instances_are_counted_once():
    assert search("let s : scalar, projector\n", "s^2 = s", work=10_000).run("thorough").instances == 2


def test_the_quick_run_tries_unequal_sizes_in_both_orders():
    finding = search("let A : m x n\n", "rank(A) = rank(A')").run("quick")
    assert {sizes["m"] < sizes["n"] for sizes in finding.sizes} == {True, False}
    assert any(finding.example.values["A"].entries())
    assert pickle.loads(pickle.dumps(finding)) == finding


def test_a_search_resumes_to_the_same_answer():
    whole, stepwise = (search(SQUARE, "A^2 = -I => tr(A) = 0", work=20_000) for _ in range(2))
    stepwise.run("witness")
    stepwise.run("quick")
    assert stepwise.run("thorough") == whole.run("thorough")


def test_names_do_not_change_the_answer():
    text = "let {A}, {B} : {n} x {p}, full column rank\nclaim {A}'{A} <= {B}'{B} => {A} {A}' <= {B} {B}'"
    found = []
    for names in ("ABnp", "ZCza"):
        claim = theory.parse(text.format(**dict(zip("ABnp", names, strict=True)))).claims[0]
        instance = Search(claim, claim.statement.links[0]).run("thorough").counterexample
        found.append((list(instance.sizes.values()), list(instance.values.values())))
    assert found[0] == found[1]


def test_another_process_gives_the_same_answers_and_the_quick_run_imports_no_numpy():
    script = (
        "import sys, theory; from proofs_checks.exact import Search\n"
        "for c in theory.load(sys.argv[1]).claims:\n"
        "    for link in c.statement.links if c.statement else ():\n"
        "        f = Search(c, link).run('quick'); print(f.example and f.example.to_json(), f.instances)\n"
        "print('numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", script, str(next(path for path in CORPORA if path.stem == "lectures"))]
    outputs = {subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1
    assert outputs.pop().split()[-1] == b"False"


def test_the_largest_fixed_size_has_an_instance():
    text = "let A : 200 x 200, positive definite\nlet Y : 200 x 1, random, mean 0, cov A\n"
    finding = search(text, "E[Y'Y] = tr(A)").run("witness")
    assert finding.instances
    assert finding.counterexample is None


def test_a_search_ends_when_every_size_is_heavy():
    finding = search("let x : n x 1\n", "n > 1000 => x'x >= 0", work=50_000).run("thorough")
    assert finding.instances
    assert all(sizes["n"] > 1000 for sizes in finding.sizes)


def test_a_wrong_depth_is_refused():
    with pytest.raises(ValueError, match="quick, thorough or witness"):
        search(SQUARE, "A = A").run("deep")
