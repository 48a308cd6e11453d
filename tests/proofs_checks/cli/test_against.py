from pathlib import Path

import pytest

EXERCISE = """\
let beta : p x 1
let Y : p x 1, random, mean beta, cov I
find bias: Bias[Y / 2, beta]
find spread: Cov[2 Y]
"""
HONEST = "claim bias: -beta / 2\nclaim spread: 4 I\n"
CHEAT = "assume beta = 0\nclaim bias: Bias[Y / 2, beta] = 0\n"


def test_the_json_and_the_status_are_those_of_check(loewner):
    files = {"exercise.claims": EXERCISE, "a.claims": HONEST, "b.claims": CHEAT}
    outcome = loewner("check", "a.claims", "--against", "exercise.claims", "--json", "--strict", files=files)
    first = outcome.data["claims"][0]
    assert (outcome.exit_code, outcome.data["passed"]) == (0, True)
    assert (first["file"], first["question"], first["answer"]) == (
        "a.claims",
        "Bias[Y / 2, beta]",
        "-beta / 2",
    )
    outcome = loewner("check", "b.claims", "--against", "exercise.claims", "--json")
    found = [(each["file"], each["name"], each["verdict"]) for each in outcome.data["claims"]]
    assert found == [("b.claims", "bias", "refuted"), ("b.claims", "spread", "unknown")]
    assert (outcome.exit_code, [each["line"] for each in outcome.data["problems"]]) == (1, [1])


def test_a_folder_is_a_class_whose_own_settings_and_programs_are_not_read(loewner):
    files = {
        "exercise.claims": EXERCISE,
        "ann/a.claims": HONEST,
        "bo/a.claims": CHEAT,
        "cy.claims": b"\x81\x8d\0",
    }
    files |= {"bo/loewner.toml": 'exclude = ["*"]', "bo/a.md": "", "bo/run.py": "open('ran', 'w')"}
    outcome = loewner("check", ".", "--against", "exercise.claims", "-q", files=files)
    marks = [line.split()[:2] for line in outcome.stdout.splitlines()[-5:-2]]
    assert marks == [["cy.claims", "failed"], ["ann/a.claims", "passed"], ["bo/a.claims", "failed"]]
    assert outcome.exit_code == 1 and not Path("ran").exists()


def test_only_one_question_may_be_marked(loewner):
    files = {"exercise.claims": EXERCISE, "a.claims": "claim spread: 4 I"}
    outcome = loewner("check", "a.claims", "--against", "exercise.claims", "--only", "spread", files=files)
    assert (outcome.exit_code, outcome.stdout.splitlines()[-1]) == (0, "1 claim: 1 proved")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--against exercise.claims", "name the answers too"),
        ("a.claims --against exercize.claims", "did you mean `exercise.claims`?"),
        ("a.py --against exercise.claims", "a.py is no claims file"),
        ("exercise.claims --against a.claims", "a.claims:1: the exercise is faulty"),
        ("a.claims --against exercise.claims --only bais", "no question is named 'bais'"),
        ("a.claims --against exercise.claims --certificates c.json", "cannot go with"),
        ("a.claims --show-answers", "needs --against"),
    ],
)
def test_a_wrong_call_is_refused(loewner, arguments, message):
    files = {"exercise.claims": EXERCISE, "a.claims": HONEST, "a.py": ""}
    outcome = loewner("check", *arguments.split(), files=files)
    assert outcome.exit_code == 2 and message in outcome.stderr
