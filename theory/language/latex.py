"""Trees to LaTeX, for amsmath and amssymb or for MathJax."""

from theory.language.layout import GREEK, Box, Printable, is_tall, layout

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        **dict.fromkeys("\r\n", " "),
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)
_COMMANDS = {
    **{letter: "\\" + word for word, letter in GREEK.items()},
    "≠": r"\ne",
    "≤": r"\le",
    "≥": r"\ge",
    "⟹": r"\implies",
    "⟺": r"\iff",
    "−": "-",
    "≔": ":=",
    "⋅": r"\cdot",
    "×": r"\times",
    "⊗": r"\otimes",
    "∘": r"\circ",
    "∈": r"\in",
    "∼": r"\sim",
    "′": r"\prime",
    "‖": r"\|",
    "∑": r"\sum",
    "∏": r"\prod",
    "∂": r"\partial",
    "∇": r"\nabla",
    "∣": r"\mid",
    "…": r"\dots",
    "{": r"\{",
    "}": r"\}",
    "ℝ": r"\mathbb{R}",
}
_ACCENTS = {"hat": r"\hat", "tilde": r"\tilde", "bar": r"\bar"}


def latex_text(text: str) -> str:
    """Prose inside mathematics, with every special character escaped."""
    return rf"\text{{{text.translate(_ESCAPES)}}}"


def box_to_latex(box: Box) -> str:
    if box.kind == "table":
        lines = (" & ".join(map(box_to_latex, line.parts)) for line in box.parts)
        # After a line break, LaTeX would take a square bracket for an optional argument.
        body = r" \\ ".join("{}" + line if line.startswith("[") else line for line in lines)
        return rf"\begin{{matrix}} {body} \end{{matrix}}"
    parts = [box_to_latex(part) for part in box.parts]
    match box.kind:
        case "letter" | "sign" | "number":
            return _COMMANDS.get(box.text, box.text)
        case "word":
            return rf"\mathit{{{box.text}}}" if box.text.isalnum() else latex_text(box.text)
        case "function":
            return rf"\operatorname{{{box.text}}}"
        case "text":
            return latex_text(box.text)
        case "fence":
            left, right = (_COMMANDS.get(bracket, bracket) for bracket in box.text)
            return rf"\left{left} {parts[0]} \right{right}" if is_tall(box) else left + parts[0] + right
        case "accent":
            return f"{_ACCENTS[box.text]}{{{parts[0]}}}"
        case "sub" | "sup":
            return f"{parts[0]}{'_' if box.kind == 'sub' else '^'}{{{parts[1]}}}"
        case "fraction":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
    return " ".join(filter(None, parts))


def to_latex(thing: Printable) -> str:
    """A term, fact, statement, declaration or claim as LaTeX mathematics, without dollar signs."""
    return box_to_latex(layout(thing))
