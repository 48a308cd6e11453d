"""Blanks out what is not part of the text (programs, comments), so that every offset stays as it was."""

import re
from typing import NamedTuple

from theory.notes.files import Passage

CODE = "\ufffc"  # stands for inline code, which may print anything
CHILD = "\ufff9"  # stands for the option by which a chunk reads other files as part of the text
_CHILD_OPTION = re.compile(
    r"""\bchild\s*[=:]\s*(?:c\([^()\n]*\)|"[^"\n]*"|'[^'\n]*')|(?<=\{include\}[ ])\S+"""
)
_LATEX = re.compile(
    r"""^[ \t]*<<[^\r\n]*>>=.*?(?:^[ \t]*@|\Z)
    |\\begin\{(?P<env>[vV]erbatim\*?|lstlisting|minted|comment|Sinput|Soutput|Scode|alltt|tikzpicture)\}
        .*?(?:\\end\{(?P=env)\}|\Z)
    |\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]{0,200}?(?P=mark)
    |(?P<code>\\(?:Sexpr|lstinline|code)\{[^{}\n]*\})
    |\\(?:url|href)\{[^{}\n]*\}
    |^[ \t]*\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)
    |^[ \t]*\\end\{document\}.*
    |(?P<keep>\\[\\%])
    |%+(?P<comment>[^\n]*)""",
    re.X | re.S | re.M,
)
_MARKDOWN = re.compile(
    r"""\A---[ ]*\n(?=[\w"'-]+[ ]*:|\#).{0,20000}?\n(?:---|\.\.\.)[ ]*$
    |(?P<fence>^[ \t>]*(?:[-*][ ]|\d+\.[ ])?(?P<ticks>`{3,}|~{3,})(?P<info>[^`\n]*)$)
    |<!--+(?P<comment>.*?)(?:-->|\Z)
    |<(?P<tag>pre|code|style)\b.*?(?:</(?P=tag)>|\Z)
    |(?<=\$)`(?!r[ ]|\{\w+\}[ ])|`(?=\$(?!\w))
    |(?P<code>``[^`\n]{1,500}``|`[^`\n]{1,500}`|`r[ ][^`]{1,500}`)
    |^[ \t]*>(?:[ ]?>)*(?=[ \t\r\n$])
    |\]\([^()\s$]{0,500}\)(?=[\s.,;:)])(?<=[a-zA-Z/\d]{3}\))(?<!\\[a-z]{3}\))""",
    re.X | re.S | re.M,
)
_PROSE_FENCE = re.compile(
    r"\s*\{\s*[.=]?(?:prf:\w+|theorem|lemma|corollary|proposition|conjecture|definition|example|exercise"
    r"|hypothesis|proof|remark|solution|block2?|asis|latex|tex|note|admonition|tip|important|warning|hint"
    r"|margin|dropdown|seealso|callout|exercise-end|solution-end|epigraph|caution|attention|only|div)\b",
    re.I,
)
_MATH_FENCE = re.compile(r"\s*\{?math\}?\s*")


class Masked(NamedTuple):
    """A text with LF line ends, and blanks for what is not read."""

    text: str
    comments: list[tuple[int, int]]
    fences: list[tuple[int, int, str]]  # the lines that open a block of prose, with their words, or close one


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def mask(passage: Passage) -> Masked:
    text = passage.lines
    pattern = _LATEX if passage.latex else _MARKDOWN
    parts: list[str] = []
    comments: list[tuple[int, int]] = []
    fences: list[tuple[int, int, str]] = []
    position, open_fences = 0, list[str]()
    while found := pattern.search(text, position):
        start, end = found.span()
        kind = found.lastgroup
        shown = blank(found[0])
        if kind == "keep" or (found[0].startswith("](") and re.search(r"[\\^{]|^[^/#]*$", found[0])):
            shown = found[0]
        elif kind in ("code", "mark") or (kind == "tag" and found["tag"] == "code"):
            shown = CODE + shown[1:]
        elif kind == "comment":
            comments.append(found.span("comment"))
            # A line that is all comment does not end a paragraph.
            shown = "~" + shown[1:] if passage.latex else shown
        elif kind == "fence":
            depth = len(open_fences)
            shown, end = _fence(text, found, open_fences)
            if len(open_fences) != depth:
                fences.append((start, end, found["info"]))
        if kind == "fence" or found[0].lstrip().startswith("<<"):
            shown = _with_child(found[0].partition("\n")[0], shown)
        parts += [text[position:start], shown]
        position = end
    return Masked("".join(parts) + text[position:], comments, fences)


def _with_child(header: str, shown: str) -> str:
    option = _CHILD_OPTION.search(header)
    if option is None:
        return shown
    return shown[: option.start()] + CHILD * len(option[0]) + shown[option.end() :]


def _fence(text: str, found: re.Match[str], open_fences: list[str]) -> tuple[str, int]:
    """What stands for a fence, and where it ends. Only the marks of a theorem block are blanked."""
    ticks, info = found["ticks"], found["info"]
    if open_fences and not info.strip() and ticks.startswith(open_fences[-1]):
        open_fences.pop()
        return blank(found[0]), found.end()
    if _PROSE_FENCE.match(info):
        open_fences.append(ticks)
        return blank(found[0]), found.end()
    closer = re.compile(rf"^[ \t>]*{ticks}{ticks[0]}*[ \t]*$", re.M).search(text, found.end())
    if closer and _MATH_FENCE.fullmatch(info):
        body = re.sub(r"(?m)^[ \t]*:\w+:.*$", lambda m: blank(m[0]), text[found.end() : closer.start()])
        return "$$".ljust(len(found[0])) + body + "$$".ljust(len(closer[0])), closer.end()
    end = closer.end() if closer else len(text)
    return blank(text[found.start() : end]), end
