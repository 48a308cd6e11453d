"""The prover's certificates, altered or offered for other claims. ALL_STEPS=1 alters every step of each."""

import copy
import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from proofs_checks.exact import Search
from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.replay import STEPS, Replay, read_lemma
from proofs_checks.kernel.rules import Theorem
from proofs_checks.prover.stock import STATEMENTS, stock_lemma
from theory import load


@pytest.fixture(scope="module")
def proved(lecture_claims):
    return [result for result in lecture_claims if result.certificate]


def test_every_saved_lemma_replays():
    for claim in load(STATEMENTS).claims:
        *uses, entry = stock_lemma(claim.name).entries
        assert not verify(claim, {"lemmas": uses, "links": entry["links"]}).conditions


def leaves(data):
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield from leaves(item) if isinstance(item, list | dict) else [(data, key)]


def altered(step, rng, names):
    """The step with its rule, or one position, number or name, changed."""
    step = copy.deepcopy(step)
    holder, key = rng.choice(list(leaves(step))[rng.random() < 0.9 :] or [(step, 0)])
    old = holder[key]
    if isinstance(old, int):
        options = [old + 1, old - 1, rng.randrange(old + 1)]
    elif holder is step and key == 0:
        options = list(STEPS)
    elif old[-1].isdigit() and old not in names:
        options = ["0", "2", "-1", "1"]
    else:
        options = [*names, "zero", "semidefinite", "invertible", "pinv", "transpose", "penrose", "inverse"]
    holder[key] = rng.choice([option for option in options if option != old])
    return step


def test_a_certificate_with_one_step_altered_is_rejected_or_holds_only_true_theorems(proved, meaning):
    rng, counts = random.Random(0), Counter()
    for result in proved:
        claim, certificate = result.claim, result.certificate
        lemmas = {entry["key"]: read_lemma(entry["text"]) for entry in certificate["lemmas"]}
        for link, proof in zip(claim.statement.links, certificate["links"], strict=True):
            steps, example = proof["steps"], Search(claim, link).run("witness").example
            places = range(len(steps))
            for place in places if os.environ.get("ALL_STEPS") else rng.sample(places, min(len(steps), 3)):
                changed = [*steps]
                changed[place] = altered(steps[place], rng, list(claim.scope.names))
                try:
                    replay = Replay(claim, link, {**proof, "steps": changed}, lemmas)
                except Rejected:
                    counts["rejected"] += 1
                    continue
                counts["still a proof"] += 1
                at = meaning(replay.algebra, example)
                for made in replay.made[place:]:
                    with suppress(meaning.Irrational):
                        if isinstance(made, Theorem) and all(map(at.holds, made.cases)):
                            assert at.holds(made), (claim.name, place, changed[place])
    print(len(proved), "proofs:", dict(counts))
    assert counts["rejected"] > 100


def test_no_slip_or_weakened_claim_that_the_kernel_accepts_can_be_refuted(script):
    soundness = script("soundness")
    counts, wrong, strays = soundness["run"](soundness["CORPORA"], 120, seed=1)
    assert (wrong, strays) == ([], {})
    for kind in ("slipped", "weakened"):
        assert 0 < counts[kind, "old proof accepted"] < counts[kind, "old proof offered"]


def test_that_test_would_see_a_false_claim_or_an_inverse_that_may_not_exist(script):
    survives = script("soundness")["survives"]
    assert not survives(read_lemma("let A : n x n\nclaim A = A'"), outright=False)
    conditional = read_lemma("let A : n x n\nclaim A A^-1 = I")
    assert survives(conditional, outright=False)
    assert not survives(conditional, outright=True)
