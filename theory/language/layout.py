"""How mathematics is set: trees, raw or typed, to boxes that `latex` and `mathml` only spell out."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from theory.language.facts import Fact, Property, Relation, Statement
from theory.language.operators import FUNCTIONS, MOMENTS
from theory.language.printing import ATOM, PRODUCT, SUM, binding, exponent_of, number_text, steps
from theory.language.scope import Claim, Definition, Variable
from theory.language.sizes import Size
from theory.language.terms import Term

Printable = Term | Fact | Statement | Variable | Definition | Claim


class Box(NamedTuple):
    """A piece of a formula.

    kind                                     text               parts
    letter, word, function, number, sign     the characters     -
    text                                     prose              -
    row, table                               -                  left to right; a table's are rows of cells
    fence                                    both brackets      (inside,)
    accent                                   hat, tilde, bar    (base,)
    sub, sup, fraction                       -                  two
    """

    kind: str
    text: str = ""
    parts: tuple["Box", ...] = ()


def _greek(word: str) -> str:
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")


_SMALL = "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon"
_CAPITAL = "Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
GREEK = {word: _greek(word) for word in f"{_SMALL}|phi|chi|psi|omega|{_CAPITAL}".split("|")}
ACCENTS = ("hat", "tilde", "bar")
_HEAD = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z]+?)({'|'.join(ACCENTS)})?([0-9]*)")
_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥", "=>": "⟹", "<=>": "⟺", "-": "−"}


def row(*parts: Box) -> Box:
    return parts[0] if len(parts) == 1 else Box("row", parts=parts)


def _sign(text: str) -> Box:
    return Box("sign", _SIGNS.get(text, text))


def _listed(parts: Iterable[Box], between: str = ",") -> Box:
    return row(*[box for part in parts for box in (_sign(between), part)][1:])


def _fence(inside: Box, brackets: str = "()") -> Box:
    return Box("fence", brackets, (inside,))


def _sub(base: Box, index: Box) -> Box:
    return Box("sub", parts=(base, index))


def _word(text: str) -> Box:
    if text.isdigit():
        return Box("number", text)
    text = GREEK.get(text, text)
    return Box("letter" if len(text) == 1 and text.isalpha() else "word", text)


def _name(name: str) -> Box:
    """`beta1` has a subscript, `b_hat` and `bhat` an accent, and `beta_hat_q` both."""
    head, *rest = name.split("_")
    if not (match := _HEAD.fullmatch(head)) or not all(rest):
        return Box("word", name)
    box, indices = _word(match[1]), []
    for part in filter(None, [match[2], match[3], *rest]):
        if part in ACCENTS:
            box = Box("accent", part, (box,))
        else:
            indices.append(_word(part))
    return _sub(box, _listed(indices)) if indices else box


def _size(size: Size, bracketed: bool = False) -> Box:
    words = re.findall(r"[-+]|[^-+\s]+", str(size))
    box = row(*(_sign(w) if w in "+-" else _word(w) if w.isdigit() else _name(w) for w in words))
    return _fence(box) if bracketed and len(words) > 1 else box


def _number(value: Fraction) -> Box:
    text = number_text(value)
    if "/" not in text:
        return Box("number", text)
    return Box("fraction", parts=(_word(str(value.numerator)), _word(str(value.denominator))))


def _within(term: Term, level: int) -> Box:
    return _term(term) if binding(term) >= level else _fence(_term(term))


def _raised(base: Term, exponent: Box) -> Box:
    box = _within(base, ATOM)
    return Box("sup", parts=(_fence(box) if box.kind in ("sup", "fraction") else box, exponent))


def _power(term: Term) -> Box:
    base, exponent = exponent_of(term)
    digits = [_word(str(abs(exponent.numerator)))]
    digits += [_sign("/"), _word(str(exponent.denominator))] * (exponent.denominator > 1)
    return _raised(base, row(*[_sign("-")] * (exponent < 0), *digits))


def _constant(term: Term) -> Box:
    box = _word({"identity": "I", "zeros": "0", "ones": "1"}[term.op])
    if term.value is None:
        return box
    return _sub(box, _listed((_size(size, len(term.value) > 1) for size in term.value), "×"))


def _add(term: Term) -> Box:
    first, *rest = term.args
    parts = [_within(first, SUM if first.op == "neg" else PRODUCT)]
    for arg in rest:
        sign, arg = ("-", arg.args[0]) if arg.op == "neg" else ("+", arg)
        parts += [_sign(sign), _within(arg, PRODUCT)]
    return row(*parts)


def _product(term: Term) -> Box:
    left, right = term.args
    first = last = _term(right) if right.op == "div" else _within(right, ATOM)
    while first.kind in ("sup", "row"):
        first = first.parts[0]
    # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
    return row(_within(left, PRODUCT), _sign("⋅" if first.kind in ("number", "fraction") else ""), last)


def _block(term: Term) -> Box:
    cells, width = [_term(arg) for arg in term.args], term.value[1]
    rows = (Box("row", parts=tuple(cells[i : i + width])) for i in range(0, len(cells), width))
    return _fence(Box("table", parts=tuple(rows)), "[]")


def _call(term: Term) -> Box:
    if term.op in ("lmax", "lmin"):
        head = _sub(_word("lambda"), Box("function", term.op[1:]))
    else:
        head = Box("function", "diag" if term.op == "diagvec" else term.op)
    return row(head, _fence(_listed(map(_term, term.args)), "[]" if term.op in MOMENTS else "()"))


def _infix(term: Term) -> Box:
    return _fence(_listed((_within(arg, ATOM) for arg in term.args), "⊗" if term.op == "kron" else "∘"))


LAYOUTS: dict[str, Callable[[Term], Box]] = {
    **dict.fromkeys((*FUNCTIONS, "diagvec"), _call),
    **dict.fromkeys(("name", "var", "size", "ref"), lambda term: _name(term.value)),
    **dict.fromkeys(("identity", "zeros", "ones"), _constant),
    **dict.fromkeys(("power", "inverse", "sqrt"), _power),
    **dict.fromkeys(("mul", "scale"), _product),
    **dict.fromkeys(("kron", "hadamard"), _infix),
    "number": lambda term: _number(term.value),
    "add": _add,
    "neg": lambda term: row(_sign("-"), _within(term.args[0], PRODUCT)),
    "div": lambda term: Box("fraction", parts=tuple(map(_term, term.args))),
    "transpose": lambda term: _raised(term.args[0], _sign("′")),
    "pinv": lambda term: _raised(term.args[0], _sign("+")),
    "sizepower": lambda term: _raised(term.args[0], _size(term.value)),
    "norm": lambda term: _fence(_term(term.args[0]), "‖‖"),
    "block": _block,
}


def _term(term: Term) -> Box:
    return LAYOUTS[term.op](term)


def step_rows(statement: Statement) -> list[tuple[Box, str]]:
    """A statement as a derivation: a line for each step, with its reason."""
    rows = []
    for joint, fact, continues in steps(statement):
        parts = [Box("text", " and ") if joint == "and" else _sign(joint)] if joint else []
        parts += [] if continues else [_term(fact.terms[0])]
        if isinstance(fact, Property):
            parts.append(Box("text", f" is {fact.name}"))
        else:
            parts += [_sign(fact.op), _term(fact.right)]
        rows.append((row(*parts), fact.reason))
    return rows


def _variable(variable: Variable) -> Box:
    space = _word("ℝ")
    if not variable.shape.is_scalar:
        space = Box("sup", parts=(space, _listed((_size(size, True) for size in variable.shape), "×")))
    parts = [_name(variable.name), _sign("∈"), space]
    parts += [Box("text", f", {name}") for name in variable.properties]
    if variable.mean is not None and variable.cov is not None:
        parts += [Box("text", ", "), _name(variable.name), _sign("∼"), *[_word("N")] * variable.normal]
        parts.append(_fence(_listed([_term(variable.mean), _term(variable.cov)])))
    return row(*parts)


def layout(thing: Printable) -> Box:
    """A tree or a whole line, on one line. A claim is its statement, as it was written."""
    match thing:
        case Term():
            return _term(thing)
        case Relation() | Property():
            return layout(Statement(((thing,),)))
        case Statement():
            return row(*(box for box, _ in step_rows(thing)))
        case Variable():
            return _variable(thing)
        case Definition():
            return row(_name(thing.name), _sign("≔"), _term(thing.raw))
        case Claim():
            return layout(thing.raw) if thing.raw else Box("text", thing.span.text if thing.span else "?")
