"""Whole certificates, written by hand, for claims that are false. Each goes wrong at its last step."""

import pytest

from proofs_checks.kernel import Rejected, verify
from proofs_checks.kernel.indices import generic_numbers, index
from proofs_checks.kernel.quantifiers import said_at
from proofs_checks.kernel.replay import read_lemma
from proofs_checks.kernel.rules import instantiate
from proofs_checks.kernel.setting import Setting
from theory.language import Size

DECLARATIONS = "let x, y : n x 1\nlet A, B : n x n\nlet i, j : index of n\n"
START = {
    "n": ["size", [["1", ["n"]]]],
    "unit": ["size", [["1", []]]],
    "one": ["identity", "@unit"],
    "x": ["var", "x"],
    "y": ["var", "y"],
    "A": ["var", "A"],
    "i": ["var", "i"],
    "e": ["index", 0, "@n"],
    "x'": ["apply", "transpose", ["@x"]],
    "x'i": ["product", ["@x'", "@i"]],
    "x'e": ["product", ["@x'", "@e"]],
    "g": ["generic", "@x", 0, "x", 0],
    "Ag": ["product", ["@A", "@g"]],
}
AT_I = {"given": ["given", "zero", "@x'i"]}
AT_E = {"supposed": ["suppose", "zero", "@x'e"]}
EQUAL = {
    "B": ["var", "B"],
    "A-B": ["sum", "@n", "@n", [["1", "@A"], ["-1", "@B"]]],
    "given": ["given", "zero", "@A-B"],
}
LESS = {"n-1": ["size", [["1", ["n"]], ["-1", []]]]}
WITNESS = {
    "g-e": ["sum", "@n", "@unit", [["1", "@g"], ["-1", "@e"]]],
    "some": ["statement", "some", ["@g"], [], [["zero", "@g-e"]]],
    "holds": ["exhibit", "@some", ["@e"], []],
    "w": ["witness", "@some", 0],
    "w=e": ["at_witness", "@holds", 0],
}
FORGERIES = {
    "a declared index as a generic one": (
        "x[i] = 0 => x = 0",
        AT_I | {"last": ["summed", "@given", "@i"]},
        "not generic",
    ),
    "a declared index bound": (
        "x[i] = 0 => x[j] = 0",
        {"last": ["statement", "all", ["@i"], [], [["zero", "@x'i"]]]},
        "not generic",
    ),
    "one entry as every entry": (
        "x[i] = 0 => x = 0",
        {"last": ["given", "zero", "@x'e"]},
        "not a hypothesis",
    ),
    "a supposition summed": (
        "x = 0",
        AT_E | {"last": ["summed", "@supposed", "@e"]},
        "supposed of the index",
    ),
    "any vector as an index": (
        "(for all i: x[i] >= 0) => x'y >= 0",
        {
            "given": ["given", "semidefinite", "@x'e"],
            "all": ["statement", "all", ["@e"], [], [["semidefinite", "@x'e"]]],
            "holds": ["generalise", "@all", [0], ["@given"]],
            "last": ["at_values", "@holds", ["@y"], [], 0],
        },
        "column of the identity",
    ),
    "a supposition as a lemma's for all": (
        "prod(i, x[i]) > 0",
        {
            "sign": ["suppose", "semidefinite", "@x'e"],
            "size": ["suppose", "invertible", "@x'e"],
            "last": ["instance", "log_of_entries", 0, {"n": "@n"}, {"v": "@x"}, ["@sign", "@size"], 0],
        },
        "not shown at every index",
    ),
    "the lemma's for all at its own value": (
        "prod(i, I(n)[i, j]) > 0",
        {
            "e'": ["apply", "transpose", ["@e"]],
            "e'e": ["product", ["@e'", "@e"]],
            "sign": ["suppose", "semidefinite", "@e'e"],
            "size": ["suppose", "invertible", "@e'e"],
            "last": ["instance", "log_of_entries", 0, {"n": "@n"}, {"v": "@e"}, ["@sign", "@size"], 0],
        },
        "hypothesis of the lemma is not shown",
    ),
    "a supposition generalised": (
        "for all x: A x = 0",
        {
            "all": ["statement", "all", ["@g"], [], [["zero", "@Ag"]]],
            "supposed": ["suppose", "zero", "@Ag"],
            "last": ["generalise", "@all", [0], ["@supposed"]],
        },
        "more is supposed",
    ),
    "a declared name bound": (
        "x = 0 => (for all x: x = 0)",
        {"last": ["statement", "all", ["@x"], [], [["zero", "@x"]]]},
        "no such letter",
    ),
    "one witness for every index": (
        "for some x: for all i: x = I(n)[:, i]",
        WITNESS | {"last": ["statement", "all", ["@e"], [], [["zero", "@w"]]]},
        "nothing can be put",
    ),
    "a witness summed": ("ones(n) = n x", WITNESS | {"last": ["summed", "@w=e", "@e"]}, "nothing can be put"),
    "equal matrices with one generalised inverse": (
        "A = B => ginv(A) = ginv(B)",
        EQUAL | {"last": ["substitute", "ginv", ["@A"], 0, "@given"]},
        "no such function",
    ),
    "a bound index named": ("x = 0", {"last": ["index", -1, "@n"]}, "malformed"),
    "the trace inequality with one symmetric matrix": (
        "A = A' => tr(A B) <= eig(A)' eig(B)",
        {
            "B": ["var", "B"],
            "A'": ["apply", "transpose", ["@A"]],
            "A-A'": ["sum", "@n", "@n", [["1", "@A"], ["-1", "@A'"]]],
            "given": ["given", "zero", "@A-A'"],
            "last": [
                "instance",
                "fan_trace_inequality",
                0,
                {"n": "@n"},
                {"A": "@A", "B": "@B"},
                ["@given"],
                0,
            ],
        },
        "hypothesis of the lemma is not shown",
    ),
    "a matrix as an update of rank one": (
        "det(A) = 0^(n - 1) tr(A)",
        {"last": ["instance", "det_of_outer_update", 0, {"n": "@n"}, {"u": "@A"}, [], 0]},
        "shape",
    ),
    "a determinant of size 0": (
        "0^(n - 1) = 0",
        LESS | {"last": ["instance", "det_of_outer_update", 0, {"n": "@n-1"}, {}, [], 0]},
        "at least 1",
    ),
    "zero to the power 0 as zero": (
        "det(x y') = 0",
        LESS | {"last": ["instance", "power_of_zero", 0, {"k": "@n-1"}, {}, [], 0]},
        "at least 1",
    ),
    "an empty block in a Kronecker product": (
        "x = 0",
        LESS | {"last": ["instance", "kron_of_blocks", 0, {"m": "@n-1"}, {}, [], 0]},
        "at least 1",
    ),
}


def proof(steps):
    places = {f"@{name}": place for place, name in enumerate(steps)}

    def numbered(data):
        if isinstance(data, dict):
            return {key: numbered(value) for key, value in data.items()}
        return list(map(numbered, data)) if isinstance(data, list) else places.get(data, data)

    return {"assumed": [], "steps": numbered(list(steps.values()))}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused_at_its_false_step(name):
    statement, steps, message = FORGERIES[name]
    claim, link = read_lemma(f"{DECLARATIONS}claim {statement}"), proof(START | steps)
    with pytest.raises(Rejected, match=f"step {len(link['steps']) - 1}: .*{message}"):
        verify(claim, {"lemmas": [], "links": [link]})


def test_a_hidden_value_leaves_no_index_free_in_a_statement():
    """The value of the lemma's `x` is hidden inside `for all x`, but its index is not that of `for all j`."""
    lemma = read_lemma(f"{DECLARATIONS}claim for all x: (for all j: x[j] = 0) => x = 0")
    algebra, n = Setting(lemma, lemma.statement.links[0]).algebra, Size.of("n")
    _, [said] = instantiate(algebra, lemma, 0, {"n": n}, {"x": index(algebra, 0, n)})
    assert not generic_numbers(said.poly)


def test_a_name_that_is_bound_twice_captures_no_other():
    claim = read_lemma(f"{DECLARATIONS}claim for some i: for some i: for all j: x[j] = x[i]")
    setting = Setting(claim, claim.statement.links[0])
    [(_, statement)] = setting.goals()
    for _ in range(2):
        [(_, statement)] = said_at(statement, "some", [setting.variable("i")])[1]
    [(_, difference)] = said_at(statement, "all", [setting.variable("j")])[1]
    assert difference == setting.variable("x").T * (setting.variable("j") - setting.variable("i"))
