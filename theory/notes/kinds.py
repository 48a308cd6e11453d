"""The names that authors give to blocks, by the kind of block that each is."""

import re
from typing import NamedTuple

from theory.notes.document import Kind

# Words that may also head a paragraph or a section.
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
    Kind.QUOTATION: "quote quotation blockquote displayquote epigraph",
    Kind.FRAME: "frame vbframe slide",
    Kind.LIST: "itemize enumerate description compactitem compactenum inparaenum list parts",
    Kind.TABLE: "table tabular tabularx longtable tbl",
    Kind.FIGURE: "figure wrapfigure marginfigure fig",
}
_KINDS = {name: kind for table in (_NAMES, _WORDS) for kind, names in table.items() for name in names.split()}
_WORD = "|".join(" ".join(_WORDS.values()).split())
_ENDS_A_NAME = re.compile(rf"(?:my|new|named|boxed|rmd|num)?({_WORD})(?:s|box|env|block)?")
_VARIANT = re.compile(r"(itemize|enumerate|frame)(?!d)[a-z]")
_HEAD = re.compile(
    rf"""[ \t~]*(?:\\(?:noindent|medskip|bigskip|smallskip|par)\b\s*){{0,3}}
    (?P<stress>(?:[*_]{{1,3}}|\\(?:text(?:bf|it|sc)|emph|underline|paragraph\*?)\{{
        |\{{\\(?:bf|it|em|sc|bfseries|itshape)\b[ ]*|<(?:b|i|u|em|strong)>){{0,3}})
    (?=[A-Z])(?P<word>(?i:{_WORD}))(?i:s)?\b
    (?:[ ~]+(?P<number>[A-Z]?\.?\d+(?:\.\d+)*[a-z]?|[A-Z]\b))?
    (?:[ ]*\((?P<title>[^()\n]{{1,120}})\)|(?<=roof)[ ](?P<of>of[ ][^\n:*]{{1,80}}?))?
    [ ]*(?:[:.](?!\d)|(?P<closed>[*_}}]+|</\w+>)(?![*_}}]|[ ]*[a-z,])|(?P<bare>$|[-–—{{]))""",
    re.X | re.M,
)


class Head(NamedTuple):
    kind: Kind
    name: str
    number: str
    title: str


def kind_of(name: str) -> Kind | None:
    """Of an environment, a class or a directive, such as `thm*`, `callout-note` or `prf:lemma`."""
    for word in re.findall("[a-z]+", name.lower().removeprefix("prf:")):
        if found := _ENDS_A_NAME.fullmatch(word):
            return _KINDS[found[1]]
        if word in _KINDS:
            return _KINDS[word]
        if found := _VARIANT.fullmatch(word):
            return _KINDS[found[1]]
    return None


def head_at(text: str, position: int, heading: bool = False) -> Head | None:
    """A head such as "**Theorem 2 (Cochran).**" at the start of a line, or of the title of a `heading`."""
    found = _HEAD.match(text, position)
    if not found or (found["bare"] is not None and not (heading or found["stress"] or found["number"])):
        return None
    name = found["word"].lower()
    return Head(_KINDS[name], name, found["number"] or "", found["title"] or found["of"] or "")
