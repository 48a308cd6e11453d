"""Rewrites the primitives of plain TeX that no macro can stand for, such as `\\over` and `\\hskip`."""

import re

from theory.notes.macros import Token, tokenize

_INFIX = {  # what goes before, between and after the two halves
    "\\over": (r"\frac{", "}{", "}"),
    "\\choose": (r"\binom{", "}{", "}"),
    "\\atop": (r"\begin{matrix}", r"\\", r"\end{matrix}"),
    "\\brack": (r"\begin{bmatrix}", r"\\", r"\end{bmatrix}"),
}
_SKIPS = {"\\hskip": "\\quad"} | dict.fromkeys(
    ("\\vskip", "\\mskip", "\\kern", "\\mkern", "\\raise", "\\lower"), " "
)
_NUMBERS = ("\\eqno", "\\leqno")
_PRIMITIVES = {*_INFIX, *_SKIPS, *_NUMBERS}
_LENGTH = r" ?[-+]? ?(?:[\d.,]+ ?(?:true ?)?(?:p[tc]|[cm]m|in|e[mx]|mu|[bs]p|fil+)|[\d.]*\\[a-zA-Z]+)"
_GLUE = re.compile(rf"{_LENGTH}(?: ?(?:plus|minus){_LENGTH}){{0,2}}")
_LETTERS = {"\\mbox": "m", "\\hbox": "m", "\\text": "m", "\\boldmath": "b"} | {mark: mark for mark in "{}$ "}
_BOX = re.compile(r"m ?\{ ?(?P<bold>b ?)?\$(?P<formula>[^$]+)\$ ?\}")
_LONGEST_GLUE = 40  # tokens


def standardised(tokens: list[Token]) -> list[Token]:
    texts = {token.text for token in tokens}
    if "$" in texts:
        tokens = _unboxed(tokens)
    if _PRIMITIVES.isdisjoint(texts):
        return tokens
    return _prefixed(_without_lengths(tokens))


def _at(token: Token, text: str) -> list[Token]:
    return [token._replace(text=each.text) for each in tokenize(text)]


def _unboxed(tokens: list[Token]) -> list[Token]:
    """A box that holds only a formula, as in `\\mbox{\\boldmath $x$}`, is that formula."""
    # Each token stands as one letter, so that a match has the places of its tokens.
    letters = "".join(_LETTERS.get(token.text, "x") for token in tokens)
    done: list[Token] = []
    position = 0
    for box in _BOX.finditer(letters):
        first, last = tokens[box.start()], tokens[box.end() - 1]
        opening = _at(first, "\\boldsymbol{" if box["bold"] else "{")
        done += [*tokens[position : box.start()], *opening, *tokens[slice(*box.span("formula"))], last]
        position = box.end()
    return done + tokens[position:]


def _without_lengths(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    position = 0
    while position < len(tokens):
        token, position = tokens[position], position + 1
        if token.text in _NUMBERS:
            ends = (n for n in range(position, len(tokens)) if tokens[n].text in ("\\end", "\\]"))
            position = next(ends, len(tokens))
        elif token.text in _SKIPS:
            glue = _GLUE.match("".join(each.text for each in tokens[position : position + _LONGEST_GLUE]))
            length = len(glue[0]) if glue else 0
            while length > 0:
                length, position = length - len(tokens[position].text), position + 1
            done.append(token._replace(text=_SKIPS[token.text]))
        else:
            done.append(token)
    return done


def _prefixed(tokens: list[Token]) -> list[Token]:
    """`{a \\over b}` as `{\\frac{a}{b}}`. Braces, `\\left`, environments and their cells bound the halves."""
    done: list[Token] = []
    starts = [0]  # in `done`, of each group that is open
    endings = [""]  # what each still owes
    naming = False  # inside the braces that name an environment

    def finish(last: Token) -> None:
        done.extend(_at(last._replace(start=last.end), endings[-1]))
        endings[-1] = ""

    for token in tokens:
        before = done[-1].text if done else ""
        if naming or before in ("\\begin", "\\end"):
            naming = token.text != "}"
            done.append(token)
            starts[-1] = len(done) if starts[-1] == len(done) - 1 else starts[-1]
        elif token.text in _INFIX and not endings[-1]:
            opening, middle, endings[-1] = _INFIX[token.text]
            first = done[starts[-1]] if starts[-1] < len(done) else token
            done[starts[-1] : starts[-1]] = _at(first._replace(end=first.start), opening)
            done += _at(token, middle)
        elif token.text in ("{", "\\left", "\\begin"):
            done.append(token)
            starts.append(len(done) + 1 if token.text == "\\left" else len(done))
            endings.append("")
        elif token.text in ("}", "\\right", "\\end", "&", "\\\\", "\\cr") and done:
            finish(done[-1])
            done.append(token)
            if token.text in ("&", "\\\\", "\\cr"):
                starts[-1] = len(done)
            elif len(starts) > 1:
                del starts[-1], endings[-1]
        else:
            done.append(token)
    if done:
        finish(done[-1])
    return done
