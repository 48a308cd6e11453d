"""An author's own formula as MathML: in rows, and those in pieces between which a narrow page may break.

latex2mathml builds the elements. Its text escapes nothing, so they are written out here, from a list of tags.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from markupsafe import Markup, escape

from theory.notes.macros import Pending, Stream, Token, Unreadable, texts_of, word

_LAYOUTS = re.compile(
    r"equation|(?:fl)?align\w*|gather\w*|mult\w*line\w*|\w*eqnarray|displaymath|dmath|split"
)
_UNSEEN = frozenset(
    texts_of(
        r"\nonumber\notag\ensuremath\displaystyle\textstyle\limits\nolimits\qedhere\protect\relax\pause\xspace"
        r"\allowbreak\displaybreak\boldmath\alert\mathclap\mathop\lefteqn\hfill\centering$\[\]\(\)\tiny\small"
        r"\scriptsize\footnotesize\normalsize\large\Large\noindent"
    )
)
_UNSEEN_WITH_ARGUMENT = frozenset(
    texts_of(r"\label\tag\vspace\color\textcolor\class\style\href\cssId\footnote")
)
_TEXTS = frozenset(texts_of(r"\text\mbox\hbox\textrm\textnormal\textup\textsl\textsc\textit\emph\intertext"))
_RESPELLED = {
    **dict.fromkeys((r"\mathbbm", r"\mathds"), r"\mathbb"),
    **dict.fromkeys((r"\pmb", r"\bm"), r"\boldsymbol"),
    **{rf"\{size}{side}": " " for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")},
    r"\arg": r"\operatorname{arg}",
    r"\hdots": r"\dots",
}
_BREAKS = frozenset(
    texts_of(
        r"=<>+-\le\leq\ge\geq\ne\neq\approx\sim\equiv\propto\Rightarrow\implies\iff\quad\qquad\times\cdot"
    )
)
_TAGS = frozenset(
    [
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "mrow",
        "mfrac",
        "msqrt",
        "mroot",
        "mstyle",
        "mpadded",
        "mphantom",
        "msub",
        "msup",
        "msubsup",
        "munder",
        "mover",
        "munderover",
        "mtable",
        "mtr",
        "mtd",
        "menclose",
    ]
)
_ATTRIBUTES = frozenset(
    [
        "stretchy",
        "fence",
        "form",
        "accent",
        "linethickness",
        "displaystyle",
        "movablelimits",
        "minsize",
        "maxsize",
        "width",
        "columnalign",
        "notation",
    ]
)
_LONGEST_LENGTH = 12  # tokens
_PRIMES = ("&#x02032;", "&#x02033;")
_ALPHABETS = {  # browsers know no variant but `normal`, so each letter is replaced by its own character
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "script": "SCRIPT",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "sans-serif": "SANS-SERIF",
    "monospace": "MONOSPACE",
}


@dataclass
class Piece:
    """A stretch of a row, from one sign to the next."""

    tokens: list[Token] = field(default_factory=list)

    @property
    def start(self) -> int:
        return min(token.start for token in self.tokens)

    @property
    def end(self) -> int:
        return max(token.end for token in self.tokens)

    @property
    def html(self) -> Markup:
        latex = "".join(each.text + " " if each.text[1:].isalpha() else each.text for each in self.tokens)
        return _typeset(re.sub(r" (?=\{)", "", latex))


def _words(first: Token, tokens: Sequence[Token]) -> list[Token]:
    """The argument of `\\text`, with each formula inside it moved out."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in ("$", "\\(", "\\)"):
            runs.append([])
        else:
            runs[-1].append(token)
    done: list[Token] = []
    for number, run in enumerate(runs):
        if number % 2 or any(
            token.text in ("\\boldmath", "\\bf", "\\mathbf", "\\ensuremath") for token in run
        ):
            done += [first._replace(text="{"), *_visible(run), first._replace(text="}")]
        elif run:
            said = "".join(token.text for token in run if token.text not in ("{", "}"))
            said = re.sub(r"\\(?:eq)?ref", "eq. ", said)
            done.append(
                Token(
                    "\\text{" + re.sub(r"\\[a-zA-Z]+|\\[{},;!]|\\|~", " ", said) + "}",
                    first.start,
                    run[-1].end,
                )
            )
    return [first._replace(text="{"), *done, first._replace(text="}")]


def _drop_length(stream: Stream) -> None:
    """The `[2pt]` after the end of a row. Any other bracket stays."""
    taken: list[Pending] = []
    while stream.peek() and len(taken) < _LONGEST_LENGTH and not word(taken).endswith("]"):
        taken.append(stream.take())
    if not re.fullmatch(r"\[ ?-?[\d.]+ ?[a-z]{2} ?\]", word(taken)):
        stream.push(taken)


def _negated(stream: Stream) -> Token:
    """The sign after `\\not`, struck through. Browsers do not draw the library's stroke."""
    while stream.skip("\\!"):
        pass
    sign = stream.next_token().token
    code = convert_symbol(sign.text)
    struck = unicodedata.normalize("NFC", (chr(int(code, 16)) if code else sign.text) + "\u0338")
    return sign._replace(text=f"\\text{{ {struck} }}")


def _visible(tokens: Sequence[Token]) -> Iterator[Token]:
    """Without labels and styles, and with the edge of an environment as one token."""
    stream = Stream(tokens)
    while stream.peek():
        token = stream.take().token
        if token.text in _UNSEEN_WITH_ARGUMENT:
            stream.skip("*")
            stream.argument()
        elif token.text == "(" and stream.peek() in ("\\#", "#"):  # a label of bookdown
            stream.until((")",))
        elif token.text in ("\\ref", "\\eqref"):
            yield token._replace(text=f"\\text{{({word(stream.argument())})}}")
        elif token.text == "\\not":
            yield _negated(stream)
        elif token.text in _TEXTS:
            yield from _words(token, [each.token for each in stream.argument()])
        elif token.text in ("\\begin", "\\end"):
            name = word(stream.argument()).rstrip("*")
            if token.text == "\\begin" and name in ("alignat", "alignedat", "IEEEeqnarray"):
                stream.argument()
            name = "align*" if _LAYOUTS.fullmatch(name) else re.sub("^[dr]cases", "cases", name)
            yield token._replace(text=f"{token.text}{{{name}}}")
        elif token.text not in _UNSEEN:
            if token.text == "\\operatorname":
                stream.skip("*")
            if token.text == "\\\\" and stream.peek() == "[":
                _drop_length(stream)
            yield token._replace(text=_RESPELLED.get(token.text, token.text))


def rows_of(tokens: Sequence[Token]) -> list[list[Piece]]:
    """None at all, if its braces do not close."""
    rows: list[list[Piece]] = [[Piece()]]
    depth = 0
    try:
        visible = list(_visible(tokens))
    except (Unreadable, RecursionError):
        return []
    for token in visible:
        text, last = token.text, rows[-1][-1].tokens
        if not depth and (text in ("&", "\\begin{align*}", "\\end{align*}") or (text == " " and not last)):
            continue
        if not depth and text == "\\\\":
            rows.append([Piece()])
            continue
        before = next((each.text for each in reversed(last) if each.text != " "), "")
        if not depth and text in _BREAKS and before and before not in (*_BREAKS, *"^_([:"):
            rows[-1].append(Piece([token._replace(text="{}")]))  # so that a sign keeps its spaces
        rows[-1][-1].tokens.append(token)
        depth += text in ("{", "\\left") or text.startswith("\\begin{")
        depth -= depth > 0 and (text in ("}", "\\right") or text.startswith("\\end{"))
    return [row for row in rows if row[0].tokens]


def _letter(character: str, variant: str) -> str:
    name = re.sub(r"^(?:LATIN|GREEK) (?:LUNATE )?| LETTER", "", unicodedata.name(character, ""))
    for alphabet in (
        f"MATHEMATICAL {_ALPHABETS[variant]}",
        _ALPHABETS[variant],
        f"MATHEMATICAL {_ALPHABETS[variant][:4]}",
    ):
        try:
            return unicodedata.lookup(f"{alphabet} {name}")
        except KeyError:
            continue
    return character


def _with_prime_beside(element: Element) -> Element:
    """Fonts draw a prime raised already, so as a superscript it would be raised twice."""
    if (
        element.tag not in ("msup", "msubsup")
        or not len(element)
        or "".join(element[-1].itertext()) not in _PRIMES
    ):
        return element
    primed = Element("mrow")
    primed.extend([element[0], element[-1]])
    if element.tag == "msup":
        return primed
    below = Element("msub")
    below.extend([primed, element[1]])
    return below


def _written(element: Element) -> str:
    element = _with_prime_beside(element)
    tag, variant = element.tag if element.tag in _TAGS else "mrow", element.get("mathvariant", "")
    text = re.sub(
        r"&#x(0[0-9A-F]{4}|1D[0-9A-F]{3}|[0-9A-F]{2,4});",
        lambda code: chr(int(code[1], 16)),
        element.text or "",
    )
    attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    if variant in _ALPHABETS:
        text = "".join(_letter(character, variant) for character in text)
    elif variant == "normal" or (tag == "mi" and text.isupper() and not text.isascii()):
        attributes["mathvariant"] = "normal"
    if tag == "mo" and text.isalpha() and len(text) > 1:
        attributes |= {"lspace": "0.17em", "rspace": "0.1em"}
    if tag == "mo" and text in ("|", "‖", "⊤", "/"):
        attributes = {
            "stretchy": attributes.get("fence", "false"),
            **attributes,
            "lspace": "0.05em",
            "rspace": "0.05em",
        }
    spelled = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{spelled}>{escape(text) if text else ''}{''.join(map(_written, element))}</{tag}>"


@lru_cache(maxsize=4096)
def _typeset(latex: str) -> Markup:
    try:
        return Markup(f'<math displaystyle="true">{_written(convert_to_element(latex))}</math>')
    except Exception:  # the library has no one class for the LaTeX that it refuses
        return Markup("<code>{}</code>").format(latex)
