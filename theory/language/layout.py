"""How mathematics is set: trees, raw or typed, to boxes that `latex` and `mathml` only spell out.

The name of a Greek letter is set as that letter. Final digits and whatever follows `_` are subscripts, except
that hat, tilde and bar are accents.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple, assert_never

from theory.language.builders import subscripts_of, untyped
from theory.language.facts import (
    Distribution,
    Fact,
    Inclusion,
    Independence,
    Property,
    Quantified,
    Relation,
    Statement,
)
from theory.language.operators import BINDERS, DERIVATIVES, FUNCTIONS, MOMENTS, SELECTORS
from theory.language.printing import (
    ATOM,
    PRODUCT,
    SUM,
    binding,
    exponent_of,
    has_wrong_count,
    number_text,
    steps,
)
from theory.language.properties import PROPERTIES
from theory.language.scope import Claim, Definition, Variable
from theory.language.sizes import ONE, Size
from theory.language.terms import Term, Use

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
    name: str = ""  # the name that the whole box spells, if it spells one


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


def is_tall(box: Box) -> bool:
    return box.kind in ("fraction", "table") or any(map(is_tall, box.parts))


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
        return Box("word", name, name=name)
    box, indices = _word(match[1]), []
    for part in filter(None, [match[2], match[3], *rest]):
        if part in ACCENTS:
            box = Box("accent", part, (box,))
        else:
            indices.append(_word(part))
    return (_sub(box, _listed(indices)) if indices else box)._replace(name=name)


def size_row(size: Size | str, bracketed: bool = False) -> Box:
    words = re.findall(r"[-+]|[^-+\s]+", str(size))
    box = row(*(_sign(w) if w in "+-" else _word(w) if w.isdigit() else _name(w) for w in words))
    return _fence(box) if bracketed and len(words) > 1 else box


def _number(value: Fraction) -> Box:
    text = number_text(value)
    if "/" not in text:
        return Box("number", text)
    return Box("fraction", parts=(_word(str(value.numerator)), _word(str(value.denominator))))


def _within(term: Term, level: int) -> Box:
    tightness = PRODUCT if term.op in BINDERS else binding(term)
    return _term(term) if tightness >= level else _fence(_term(term))


def _runs_on(term: Term) -> bool:
    """In print, a sum over an index has no closing bracket, so it would take in a factor that follows."""
    return term.op in BINDERS or (term.op in ("mul", "scale") and term.args[1].op in BINDERS)


def _raised(base: Term, exponent: Box) -> Box:
    box = _within(base, ATOM)
    is_open = box.kind in ("sup", "fraction") or base.op in DERIVATIVES
    if base.op == "select" and box.kind == "sub" and exponent.text != "′":
        # Set over the subscript, it would turn the inverse of a block into a block of the inverse.
        is_open = exponent.kind != "number" or box.parts[0].kind == "fence"
    return Box("sup", parts=(_fence(box) if is_open else box, exponent))


def _exponent(term: Term) -> Box:
    """A quotient is set with a stroke, as in (2 pi)^(-n/2)."""
    if term.op == "neg" and term.args[0].op == "div":
        return row(_sign("-"), _exponent(term.args[0]))
    if term.op != "div":
        return _term(term)
    above, below = term.args
    is_plain = above.op == "neg" and not above.args[0].args
    return row(_term(above) if is_plain else _within(above, PRODUCT), _sign("/"), _within(below, ATOM))


def _power(term: Term) -> Box:
    base, exponent = exponent_of(term)
    digits = [_word(str(abs(exponent.numerator)))]
    if exponent.denominator > 1:
        digits += [_sign("/"), _word(str(exponent.denominator))]
    return _raised(base, row(_sign("-"), *digits) if exponent < 0 else row(*digits))


def _constant(term: Term) -> Box:
    box = _word({"identity": "I", "zeros": "0", "ones": "1"}[term.op])
    if term.value is None:
        return box
    return _sub(box, _listed((size_row(size, len(term.value) > 1) for size in term.value), "×"))


def _add(term: Term) -> Box:
    first, *rest = term.args
    parts = [_within(first, SUM if first.op == "neg" else PRODUCT)]
    for arg in rest:
        sign, arg = ("-", arg.args[0]) if arg.op == "neg" else ("+", arg)
        parts += [_sign(sign), _within(arg, PRODUCT)]
    return row(*parts)


def _product(term: Term) -> Box:
    left, right = term.args
    first = last = _term(right) if right.op in ("div", *BINDERS) else _within(right, ATOM)
    while first.kind in ("sup", "row"):
        first = first.parts[0]
    # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
    is_number = first.kind in ("number", "fraction") and right.op not in DERIVATIVES
    return row(_within(left, ATOM if _runs_on(left) else PRODUCT), _sign("⋅" if is_number else ""), last)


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


def _used(term: Term) -> Box:
    return row(_name(term.value), _fence(_listed(map(_term, term.args))))


def _named(term: Term) -> Box:
    return _used(untyped(term)) if isinstance(term.value, Use) else _name(term.value)


def _selector(term: Term) -> Box:
    if term.op == "all":
        return _sign("⋅")
    if term.op != "at" and (term.value or term.args[0].op in ("at", "span")):
        return _term(untyped(term))
    if term.op == "without":
        return row(_sign("-"), _within(term.args[0], ATOM))
    return _listed(map(_term, term.args), ":")


def _select(term: Term) -> Box:
    matrix, (first, *others) = term.args[0], map(untyped, subscripts_of(term))
    if matrix.op == "eig" and not has_wrong_count(matrix) and first.op == "at" and not others:
        return row(_sub(_word("lambda"), _term(first)), _fence(_term(matrix.args[0])))
    base = _within(matrix, ATOM)
    is_plain = base.kind in ("letter", "word", "accent", "fence")
    return _sub(base if is_plain else _fence(base), _listed(map(_term, subscripts_of(term))))


def _binder(term: Term) -> Box:
    index, body = term.args
    return row(_sub(_sign("∑" if term.op == "sum" else "∏"), _term(index)), _within(body, PRODUCT))


def _derivative(term: Term) -> Box:
    of, within = term.args
    if term.op in ("grad", "hessian"):
        head = _sub(Box("letter", "∇"), _term(within))
        return row(head if term.op == "grad" else Box("sup", parts=(head, _word("2"))), _fence(_term(of)))
    # The Jacobian is the derivative in a row, so that it has a column for each entry.
    partial = Box("letter", "∂")
    below = row(partial, _term(within) if term.op == "diff" else _raised(within, _sign("′")))
    if of.op in ("name", "var", "ref", "use"):
        return Box("fraction", parts=(row(partial, _term(of)), below))
    return row(Box("fraction", parts=(partial, below)), _fence(_term(of)))


def _given(term: Term) -> Box:
    moment, *conditions = term.args
    inside = row(_listed(map(_term, moment.args)), _sign("∣"), _listed(map(_term, conditions)))
    return row(Box("function", moment.op), _fence(inside, "[]"))


LAYOUTS: dict[str, Callable[[Term], Box]] = {
    **dict.fromkeys((*FUNCTIONS, "diagvec"), _call),
    **dict.fromkeys(("name", "var", "size", "ref"), _named),
    **dict.fromkeys(SELECTORS, _selector),
    **dict.fromkeys(BINDERS, _binder),
    **dict.fromkeys(DERIVATIVES, _derivative),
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
    "sizepower": lambda term: _raised(term.args[0], size_row(term.value)),
    "norm": lambda term: _fence(_term(term.args[0]), "‖‖"),
    "block": _block,
    "use": _used,
    "select": _select,
    "given": _given,
    "pi": lambda term: _word("pi"),
    "abs": lambda term: _fence(_term(term.args[0]), "||"),
    "ginv": lambda term: _raised(term.args[0], _sign("-")),
    "realpower": lambda term: _raised(term.args[1], _exponent(term.args[0])),
}


def _term(term: Term) -> Box:
    return _call(term) if has_wrong_count(term) else LAYOUTS[term.op](term)


def _fact(fact: Fact) -> list[Box]:
    match fact:
        case Relation():
            return [_term(fact.left), _sign(fact.op), _term(fact.right)]
        case Property():
            return [_term(fact.term), Box("text", f" {PROPERTIES[fact.name].predicate}")]
        case Inclusion():
            return [_term(fact.left), _sign("∈"), Box("function", "col"), _fence(_term(fact.right))]
        case Distribution():
            given = [_sign("∣"), _listed(map(_term, fact.given))] if fact.given else []
            family = (
                Box("sup", parts=(_word("chi"), _word("2"))) if fact.family == "chi2" else _word(fact.family)
            )
            return [
                _term(fact.subject),
                *given,
                _sign("∼"),
                family,
                _fence(_listed(map(_term, fact.parameters))),
            ]
        case Independence():
            return [_listed(map(_term, fact.terms)), Box("text", " are independent")]
        case Quantified():
            words = Box("text", f"for {fact.quantifier} ")
            return [words, _listed(map(_term, fact.bound)), Box("text", ": "), layout(fact.body)]
        case _:
            assert_never(fact)


def step_rows(statement: Statement) -> list[tuple[Box, str]]:
    """A statement as a derivation: a line for each step, with its reason."""
    rows = []
    for joint, fact, continues in steps(statement):
        parts = [Box("text", " and ") if joint == "and" else _sign(joint)] if joint else []
        if continues and isinstance(fact, Relation):
            parts += [_sign(fact.op), _term(fact.right)]
        elif isinstance(fact, Quantified) and len(statement.facts) > 1:
            parts.append(_fence(row(*_fact(fact))))
        else:
            parts += _fact(fact)
        rows.append((row(*parts), fact.reason))
    return rows


def _variable(variable: Variable) -> Box:
    space = _word("ℝ")
    if not variable.shape.is_scalar:
        space = Box("sup", parts=(space, _listed((size_row(size, True) for size in variable.shape), "×")))
    if variable.index_of:
        space = _fence(_listed([_word("1"), Box("letter", "…"), size_row(variable.index_of)]), "{}")
    parts = [_name(variable.name), _sign("∈"), space]
    parts += [Box("text", f", {name}") for name in variable.properties]
    if variable.mean is not None and variable.cov is not None:
        mean, cov = _term(variable.mean), _term(variable.cov)
        if variable.shape.cols is ONE:
            law = [*([_word("N")] if variable.normal else []), _fence(_listed([mean, cov]))]
            parts += [Box("text", ", "), _name(variable.name), _sign("∼"), *law]
        else:
            parts += [Box("text", f", {'normal' if variable.normal else 'random'} with mean "), mean]
            parts += [Box("text", " and uncorrelated rows of covariance "), cov]
    if variable.conditions:
        parts += [Box("text", ", "), layout(Statement((variable.conditions,)))]
    return row(*parts)


def layout(thing: Printable) -> Box:
    """A tree or a whole line, on one line. A claim is its statement, as it was written."""
    match thing:
        case Term():
            return _term(thing)
        case Statement():
            return row(*(box for box, _ in step_rows(thing)))
        case Variable():
            return _variable(thing)
        case Definition():
            parameters = [_fence(_listed(map(_name, thing.parameters)))] if thing.parameters else []
            return row(_name(thing.name), *parameters, _sign("≔"), _term(thing.raw))
        case Claim():
            return layout(thing.raw) if thing.raw else Box("text", thing.span.text if thing.span else "?")
    return row(*_fact(thing))
