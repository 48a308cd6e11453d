"""Trees to MathML Core, which browsers show with no script and no network.

Beside the boxes of `layout`, it sets those that breaking a formula makes: a `subsup`, and a `bracket` or a
`tall bracket` whose partner is on another line.
"""

from collections.abc import Mapping
from html import escape

from theory.language.layout import Box, Printable, is_tall, layout

_TAGS = {"letter": "mi", "number": "mn", "row": "mrow", "sub": "msub", "sup": "msup", "fraction": "mfrac"}
_TAGS["subsup"] = "msubsup"
_ACCENTS = {"hat": "^", "tilde": "~", "bar": "¯"}
_TIGHT = ("/", ":")  # they stand in exponents and subscripts
_UPRIGHT = "∇…"  # browsers would slant them, as they do a letter
_LARGE = ("∑", "∏")  # in a display, the index stands under them
_STRUT = '<mfrac linethickness="0"><mspace height="0.8em"/><mspace height="0.7em" depth="0.1em"/></mfrac>'
_INVISIBLE_TIMES = "\u2062"


def element(box: Box, links: Mapping[str, str]) -> str:
    """`links` gives the address, if any, of each `name` and `function()`."""
    if address := links.get(f"{box.text}()" if box.kind == "function" else box.name):
        return f'<a href="{escape(address)}" tabindex="-1">{element(box, {})}</a>'
    if box.kind == "table":
        rows = ("".join(f"<mtd>{element(cell, links)}</mtd>" for cell in line.parts) for line in box.parts)
        return f"<mtable>{''.join(f'<mtr>{cells}</mtr>' for cells in rows)}</mtable>"
    text, inside = escape(box.text), "".join(element(part, links) for part in box.parts)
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
            mo = "<mo>" if is_tall(box) else '<mo stretchy="false">'
            return f"<mrow>{mo}{text[0]}</mo>{inside}{mo}{text[1]}</mo></mrow>"
        case "bracket":
            return f'<mo stretchy="false" lspace="0" rspace="0">{text}</mo>'
        case "tall bracket":
            return f'<mrow><mo stretchy="true" lspace="0" rspace="0">{text}</mo>{_STRUT}</mrow>'
        case "accent":
            return f'<mover accent="true">{inside}<mo stretchy="false">{_ACCENTS[text]}</mo></mover>'
        case "sub" if box.parts[0].text in _LARGE:
            return f"<munder>{inside}</munder>"
    return f"<{_TAGS[box.kind]}>{text}{inside}</{_TAGS[box.kind]}>"


def box_to_mathml(box: Box, display: bool = False) -> str:
    mode = "block" if display else "inline"
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML" display="{mode}">{element(box, {})}</math>'


def to_mathml(thing: Printable, display: bool = False) -> str:
    """A term, fact, statement, declaration or claim as one `<math>` element. All text is escaped."""
    return box_to_mathml(layout(thing), display)
