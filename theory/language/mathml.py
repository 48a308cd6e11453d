"""Trees to MathML Core, which browsers show with no script and no network."""

from html import escape

from theory.language.layout import Box, Printable, layout

_TAGS = {"letter": "mi", "number": "mn", "row": "mrow", "sub": "msub", "sup": "msup", "fraction": "mfrac"}
_TAGS["subsup"] = "msubsup"
_ACCENTS = {"hat": "^", "tilde": "~", "bar": "¯"}
_TIGHT = ("/", ":")  # they stand in exponents and subscripts
_UPRIGHT = "∇…"  # browsers would slant them, as they do a letter
_INVISIBLE_TIMES = "\u2062"


def _element(box: Box) -> str:
    if box.kind == "table":
        rows = ("".join(f"<mtd>{_element(cell)}</mtd>" for cell in line.parts) for line in box.parts)
        return f"<mtable>{''.join(f'<mtr>{cells}</mtr>' for cells in rows)}</mtable>"
    text, inside = escape(box.text), "".join(map(_element, box.parts))
    match box.kind:
        case "word":
            return f'<mi style="font-style:italic">{text}</mi>'
        case "letter" if text in _UPRIGHT:
            return f'<mi mathvariant="normal">{text}</mi>'
        case "function":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "sign" if not text:
            # A thin space keeps the factors apart where names have several letters.
            return f'<mo lspace="0" rspace="0.15em">{_INVISIBLE_TIMES}</mo>'
        case "sign" if text in _TIGHT:
            return f'<mo lspace="0" rspace="0">{text}</mo>'
        case "sign":
            return f"<mo>{text}</mo>"
        case "text":
            # Browsers trim ordinary spaces at the ends of an element.
            return f"<mtext>{text.replace(' ', '&#160;')}</mtext>"
        case "fence":
            mo = "<mo>" if "<mtable>" in inside or "<mfrac>" in inside else '<mo stretchy="false">'
            return f"<mrow>{mo}{text[0]}</mo>{inside}{mo}{text[1]}</mo></mrow>"
        case "accent":
            return f'<mover accent="true">{inside}<mo stretchy="false">{_ACCENTS[text]}</mo></mover>'
    return f"<{_TAGS[box.kind]}>{text}{inside}</{_TAGS[box.kind]}>"


def box_to_mathml(box: Box, display: bool = False) -> str:
    mode = "block" if display else "inline"
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML" display="{mode}">{_element(box)}</math>'


def to_mathml(thing: Printable, display: bool = False) -> str:
    """A term, fact, statement, declaration or claim as one `<math>` element. All text is escaped."""
    return box_to_mathml(layout(thing), display)
