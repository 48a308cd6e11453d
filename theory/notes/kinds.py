"""The names that authors give to blocks, by the kind of block that each is."""

import re

from theory.notes.document import Kind

# Whole words, which may have a prefix or a suffix.
_WORDS = {
    Kind.THEOREM: "theorem lemma proposition corollary claim conjecture fact result property",
    Kind.PROOF: "proof derivation",
    Kind.DEFINITION: "definition notation",
    Kind.ASSUMPTION: "assumption axiom condition",
    Kind.EXAMPLE: "example counterexample",
    Kind.EXERCISE: "exercise problem question homework quiz task",
    Kind.SOLUTION: "solution soln answer hint",
    Kind.REMARK: "remark note comment observation aside warning caution",
    Kind.ALGORITHM: "algorithm",
}
_NAMES = {
    Kind.THEOREM: "thm theo lem prop prp cor coro cnj criterion",
    Kind.PROOF: "pf prf",
    Kind.DEFINITION: "def defn dfn defi",
    Kind.ASSUMPTION: "ass asm assump hypothesis hyp",
    Kind.EXAMPLE: "ex exm eg exa exmp exampleblock",
    Kind.EXERCISE: "exr exer exc prob hw",
    Kind.SOLUTION: "sol ans",
    Kind.REMARK: "rem rmk tip important admonition callout margin seealso attention danger",
    Kind.ALGORITHM: "alg algo algorithmic",
    Kind.FRAME: "frame vbframe slide",
}
_KINDS = {name: kind for table in (_NAMES, _WORDS) for kind, names in table.items() for name in names.split()}
_WORD = "|".join(" ".join(_WORDS.values()).split())
_ENDS_A_NAME = re.compile(rf"(?:my|new|named|boxed|rmd|num)?({_WORD})(?:s|box|env|block)?")
_FRAME = re.compile(r"frame[a-ce-z]")  # but not `framed`


def kind_of(name: str) -> Kind | None:
    """Of an environment, a class or a directive, such as `thm*`, `callout-note` or `prf:lemma`."""
    for word in re.findall("[a-z]+", name.lower().removeprefix("prf:")):
        if found := _ENDS_A_NAME.fullmatch(word):
            return _KINDS[found[1]]
        if word in _KINDS:
            return _KINDS[word]
        if _FRAME.fullmatch(word):
            return Kind.FRAME
    return None
