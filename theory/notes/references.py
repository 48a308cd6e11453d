"""The labels of formulas, and references to labels, as LaTeX, bookdown, Quarto and MyST spell them."""

import re
from collections.abc import Iterable

from theory.notes.document import Math, Piece, Prose, Reference
from theory.notes.files import Passage

_NUMBER = r"[A-Z]?\.?\d{1,3}(?:\.\d{1,3}){0,2}[a-z]?|\*{1,3}"
_LABEL = re.compile(
    rf"""\\label\s*\{{(?P<label>[^{{}}]{{1,200}})\}}
    |\\tag\*?\s*\{{\$?\(?(?P<tag>[^{{}}$]{{1,40}}?)\)?\$?\}}
    |\(\\?\#(?P<bookdown>[\w:./-]{{1,200}})\)
    |(?:\\l?eqno|\\q?quad|\\hfill)\s*\{{?\((?P<typed>{_NUMBER})\)(?=[\s}}]*(?:$|\\\\|\\end))
    |^[ \t]*:(?:label|name):[ ]*(?P<option>\S{{1,200}})""",
    re.X | re.M,
)
_LABEL_AFTER = re.compile(
    r"[ \t]*\n?[ \t]*\{\#(?P<quarto>eq-[^\s{}]{1,200})[^{}\n]{0,200}\}"
    r"|[ \t]*\((?P<myst>[\w:.-]{1,200})\)[ \t]*$",
    re.M,
)
_REFERENCE = re.compile(
    rf"""(?=[\\@{{\](Ee])(?:  # a look at the first character is faster than trying each way
    \\(?:eq|auto|name|[cCv])?ref\*?\s*\{{(?P<latex>[^{{}}]{{1,200}})\}}
    |\\?@ref\((?P<bookdown>[^()\s]{{1,200}})\)
    |(?<!\w)@(?P<quarto>(?i:eq)-[\w-]{{0,200}}\w)
    |\{{(?:eq|ref|numref|prf:ref)\}}`(?:[^`<\n]{{0,200}}<)?(?P<myst>[^`<>\n]{{1,200}})>?`
    |\]\(\#(?P<link>[\w:.-]{{1,200}})\)
    |(?<![\w)\]}}'])\((?P<number>{_NUMBER})\)
    |\b[Ee]q(?:uation|n?\.)[ ~](?P<equation>{_NUMBER}))""",
    re.X,
)


def labels_of(passage: Passage, start: int, end: int, after: int) -> tuple[str, ...]:
    """Those inside a display, and the one that follows its closing mark, which ends at `after`."""
    found = [*_LABEL.finditer(passage.lines, start, end)]
    if not passage.latex and (following := _LABEL_AFTER.match(passage.lines, after)):
        found.append(following)
    return tuple(each[each.lastgroup or 0].strip() for each in found)


def references_in(passage: Passage, masked: str, start: int, end: int, prose: bool) -> tuple[Reference, ...]:
    """A number in brackets counts only in prose, or as the note on a relation in a formula."""
    references = []
    origin = start if prose else 0
    for found in _REFERENCE.finditer(passage.lines, start, end):
        first = found.start()
        if masked[first] != passage.lines[first] and found.lastgroup != "link":
            continue
        if found["number"] and not prose:
            before = masked[max(first - 30, start) : first]
            if not re.search(r"\\(?:overset|stackrel|underset|text\w*|mbox)\{[a-z. ]*$", before):
                continue
        name = found[found.lastgroup or 0]
        if found["quarto"]:
            name = name[0].lower() + name[1:]
        references += [Reference(part.strip(), first - origin) for part in name.split(",")]
    return tuple(references)


def targets(pieces: Iterable[Piece]) -> dict[Reference, Math]:
    """What each reference cites: the latest formula above it with that label."""
    latest: dict[str, Math] = {}
    cited: dict[Reference, Math] = {}
    for piece in pieces:
        if isinstance(piece, Prose | Math):
            cited |= {each: latest[each.label] for each in piece.references if each.label in latest}
        if isinstance(piece, Math):
            latest |= dict.fromkeys(piece.labels, piece)
    return cited
