"""The commands that define macros and environments. Each reads what follows its name, and defines it."""

import re
from collections.abc import Callable
from functools import partial

from theory.notes.macros import Macro, Parameter, Stream, Unreadable, spelled, texts_of, word

Macros = dict[str, Macro]
Definer = Callable[[Stream, Macros], None]

_NAME = re.compile(r"\\(?:[a-zA-Z@]+|\d)|\\(?:begin|end)\{.*\}")
# A macro that draws its sign from boxes says less than its name does.
_DRAWS = frozenset(
    texts_of(r"\mathpalette\ooalign\setbox\sbox\vbox\vcenter\mathaccent\tikz\rotatebox\halign")
)
_INDEPENDENT = texts_of(r"\perp\!\!\!\perp")
_SYMBOL = "symbol"
_STRUCTURE = frozenset(texts_of(r"\begin\end\left\right\label\item\over\choose\else\fi"))
_MATHJAX = re.compile(
    r"""(?<![\w\\])["']?\\{0,2}([a-zA-Z]+)["']?[ \t]*:[ \t]*\[?\s*"""
    r"""(?:"(?P<double>[^"\n]*\\[^"\n]*)"|'(?P<single>[^'\n]*\\[^'\n]*)')"""
    r"""(?:\s*,\s*["']?(\d)["']?\s*,\s*["']([^"'\n]*)["']\s*\])?"""
)


def _set(macros: Macros, name: str, macro: Macro) -> None:
    if not _NAME.fullmatch(name) or name in _STRUCTURE:
        return
    if not _DRAWS.intersection(macro.body):
        macros[name] = macro
    elif "\\perp" in macro.body and not macro.parameters:
        macros[name] = Macro(_INDEPENDENT)


def _name(stream: Stream) -> str:
    stream.skip("*")
    return word(stream.argument())


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """Parameters as in `[2][default]`."""
    count = word(stream.optional() or ()) or "0"
    if not re.fullmatch("[0-9]", count):
        raise Unreadable(f"`{count}` is no number of arguments")
    parameters = [Parameter()] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("[", ("]",), spelled(default))
    return tuple(parameters)


def _specified(stream: Stream) -> tuple[Parameter, ...]:
    """Parameters as xparse writes them: `{s O{n} m}`."""
    letters = Stream(each.token for each in stream.argument() if each.token.text not in (" ", "+", "!"))
    parameters = []
    while letters.peek():
        letter = letters.take().token.text
        if letter in ("m", "s", "t"):
            parameters.append(
                Parameter(word(letters.argument()) if letter == "t" else {"s": "*"}.get(letter, ""))
            )
        elif letter in ("o", "O", "g", "G", "d", "D", "r", "R"):
            pair = {"o": "[]", "g": "{}"}.get(letter.lower()) or spelled([letters.take(), letters.take()])
            parameter = Parameter(pair[0], (pair[1],))
            parameters.append(
                parameter._replace(default=spelled(letters.argument())) if letter.isupper() else parameter
            )
        else:
            raise Unreadable(f"the kind of argument `{letter}` is not known")
    return tuple(parameters)


def _command(
    read: Callable[[Stream], tuple[Parameter, ...]], stream: Stream, macros: Macros, weak: bool = False
) -> None:
    name, parameters = _name(stream), read(stream)
    name = "\\" + name.removeprefix("\\")  # MathJax needs no backslash
    body = spelled(stream.argument())
    if not (weak and name in macros):
        _set(macros, name, Macro(body, parameters))


def _environment(
    read: Callable[[Stream], tuple[Parameter, ...]], stream: Stream, macros: Macros, new: bool = True
) -> None:
    """One that is only restyled keeps its meaning."""
    name, parameters = _name(stream), read(stream)
    opening, closing = spelled(stream.argument()), spelled(stream.argument())
    if new:
        macros[f"\\begin{{{name}}}"], macros[f"\\end{{{name}}}"] = Macro(opening, parameters), Macro(closing)


def _theorem(stream: Stream, macros: Macros) -> None:
    stream.optional()
    name = _name(stream)
    stream.optional()
    macros[f"\\begin{{{name}}}"] = Macro((), caption=word(stream.argument()))


def _operator(stream: Stream, macros: Macros) -> None:
    name = _name(stream)
    _set(macros, name, Macro(("\\operatorname", "{", *spelled(stream.argument()), "}")))


def _delimiters(stream: Stream, macros: Macros, with_body: bool = False) -> None:
    """Those of mathtools, whose star and size come before their arguments."""
    name, parameters = _name(stream), _counted(stream) or (Parameter(),)
    opening, closing = spelled(stream.argument()), spelled(stream.argument())
    inner = spelled(stream.argument()) if with_body else ("#1",)
    inner = tuple(f"#{int(text[1]) + 2}" if re.fullmatch(r"#\d", text) else text for text in inner)
    _set(
        macros,
        name,
        Macro((*opening, *inner, *closing), (Parameter("*"), Parameter("[", ("]",)), *parameters)),
    )


def _def(stream: Stream, macros: Macros, expanded: bool = False) -> None:
    name = stream.next_token().token.text
    marks: list[list[str]] = [[]]  # what comes before the first parameter, and after each
    while stream.peek() != "{":
        text = stream.take().token.text
        if re.fullmatch(r"#\d", text):
            marks.append([])
        elif text != " ":
            marks[-1].append(text)
    body = tuple(text for text in spelled(stream.argument()) if not (expanded and text == "\\noexpand"))
    _set(macros, name, Macro(body, tuple(Parameter("", tuple(each)) for each in marks[1:]), tuple(marks[0])))


def _let(stream: Stream, macros: Macros) -> None:
    """It keeps the meaning that its target has now."""
    name = word(stream.argument())
    stream.skip("=")
    target = word(stream.argument())
    if target in ("\\relax", "\\undefined", "\\@undefined"):
        macros.pop(name, None)
    elif target in macros and macros[target].caption == _SYMBOL:
        return  # it only borrows a sign from another font
    elif name not in macros.get(target, Macro(())).body:  # else these definitions are being read again
        _set(macros, name, macros.get(target) or Macro(("\\noexpand", target)))


def _alphabet(stream: Stream, macros: Macros) -> None:
    """A font, as `{\\name}{encoding}{family}{series}{shape}`. A bold one is what its series says."""
    name, _, _, series, _ = (word(stream.argument()) for _ in range(5))
    if name not in ("\\mathcal", "\\mathbb", "\\mathscr", "\\mathsf", "\\mathrm", "\\mathit"):
        _set(macros, name, Macro(("\\noexpand", "\\mathbf" if series.startswith("b") else "\\mathscr")))


def _symbol(stream: Stream, macros: Macros) -> None:
    """A sign from a font, which keeps its name."""
    name = _name(stream)
    macros.setdefault(name, Macro(("\\noexpand", name), caption=_SYMBOL))
    for _ in range(3):
        stream.argument()


def _named(names: str, definer: Definer) -> dict[str, Definer]:
    return {"\\" + name: definer for name in names.split()}


DEFINERS: dict[str, Definer] = {
    **_named("newcommand renewcommand DeclareRobustCommand newrobustcmd", partial(_command, _counted)),
    **_named("providecommand", partial(_command, _counted, weak=True)),
    **_named("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", partial(_command, _specified)),
    **_named("ProvideDocumentCommand", partial(_command, _specified, weak=True)),
    **_named("newenvironment", partial(_environment, _counted)),
    **_named("renewenvironment", partial(_environment, _counted, new=False)),
    **_named("NewDocumentEnvironment", partial(_environment, _specified)),
    **_named("newtheorem spnewtheorem newtcbtheorem newmdtheoremenv", _theorem),
    **_named("DeclareMathOperator", _operator),
    **_named("DeclarePairedDelimiter", _delimiters),
    **_named("DeclarePairedDelimiterX", partial(_delimiters, with_body=True)),
    **_named("DeclareMathAlphabet", _alphabet),
    **_named("DeclareMathSymbol", _symbol),
    **_named("def gdef", _def),
    **_named("edef xdef", partial(_def, expanded=True)),
    **_named("let NewCommandCopy LetLtxMacro", _let),
}


def mathjax_macros(text: str) -> Macros:
    """The macros in the settings of MathJax or KaTeX, such as `vx: ["\\\\mathbf{#1}", 1]`."""
    macros: Macros = {}
    for name, double, single, _, default in _MATHJAX.findall(text):
        body = (double or single).replace("\\\\", "\\")
        parameters = [Parameter()] * max(map(int, re.findall(r"#(\d)", body)), default=0)
        if parameters and default:
            parameters[0] = Parameter("[", ("]",), texts_of(default))
        if not DEFINERS.keys() & set(texts_of(body)):
            _set(macros, "\\" + name, Macro(texts_of(body), tuple(parameters)))
    return macros
