"""Trees back to the claim language. Reading what is printed gives the same tree."""

from collections.abc import Iterable, Iterator
from decimal import Context
from fractions import Fraction
from typing import assert_never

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
from theory.language.operators import FUNCTIONS, MOMENTS
from theory.language.scope import Claim, Definition, Question, Variable
from theory.language.sizes import ONE
from theory.language.terms import Term, Use

SUM, PRODUCT, ATOM = range(3)
_POSTFIX = {"transpose": "'", "pinv": "^+"}
_CALLED = {
    "zeros",
    "ones",
    *(word.lower() for name, record in FUNCTIONS.items() for word in (name, *record.spellings)),
}


# Raised, these are marks on a matrix as often as they are sizes.
MARKS = frozenset("t H c g top prime tr transpose inv pinv dagger perp star ast adj".split())  # noqa: SIM905
BLOCK_LABELS = (11, 12, 21, 22)  # and these name the blocks of an inverse


def binding(term: Term) -> int:
    """How tightly a term's outermost operator binds."""
    if term.op in ("add", "neg"):
        return SUM
    return PRODUCT if term.op in ("mul", "scale", "div") else ATOM


def has_wrong_count(term: Term) -> bool:
    """Whether a raw call has too few arguments or too many. It is then shown as a call, with them all."""
    return term.op in FUNCTIONS and not FUNCTIONS[term.op].accepts(len(term.args))


def exponent_of(term: Term) -> tuple[Term, Fraction]:
    """A `power`, `inverse` or `sqrt` as one base and exponent: power(inverse(A), 2) is A and -2."""
    exponent = Fraction(1)
    if term.op == "power":
        if term.value < 2:
            return term.args[0], Fraction(term.value)
        term, exponent = term.args[0], Fraction(term.value)
    if term.op == "inverse":
        term, exponent = term.args[0], -exponent
    if term.op == "sqrt" and exponent.numerator % 2 and not has_wrong_count(term):
        term, exponent = term.args[0], exponent / 2
    return term, exponent


def _is_reciprocal(term: Term) -> bool:
    return term.op == "inverse" and term.args[0].op != "sqrt"


def is_tower(power: Term, base: Term) -> bool:
    """Whether one exponent on another, as in s^2^3, would need brackets. A^-1^2 needs none."""
    stacked = base.op in ("power", "sizepower", "inverse", "sqrt", "realpower")
    return stacked and not _is_reciprocal(base) and not (power.op == "inverse" and power.args[0] is base)


def may_go_inside(base: Term, is_inverse: bool) -> bool:
    """Whether books put the exponent of such a call on its argument, as in tr(X'X)^-1."""
    return base.op in ("tr", "lmax", "lmin") and is_inverse


def is_positive_part(term: Term) -> bool:
    """Whether `^+` would be taken for that, as in (1 - c)^+."""
    inner = term.args[0]
    return (
        term.op == "pinv" and inner.op == "add" and inner.args[0].op == "number" and inner.args[0].value != 0
    )


def number_text(value: Fraction) -> str:
    """A decimal where one is exact."""
    if value.denominator == 1:
        return str(value.numerator)
    decimal = Context(prec=400).divide(value.numerator, value.denominator)
    return f"{decimal:f}" if Fraction(decimal) == value else f"({value})"


def _within(term: Term, level: int) -> str:
    return _term(term) if binding(term) >= level else f"({_term(term)})"


def _base(power: Term, base: Term, is_inverse: bool) -> str:
    """In brackets wherever the exponent could seem to go inside it."""
    is_mean = base.op == "E" and base.args[0].op == "add"
    is_label = power.op == "power" and power.value in BLOCK_LABELS and base is power.args[0]
    if is_mean or is_label or is_tower(power, base) or may_go_inside(base, is_inverse):
        return f"({_term(base)})"
    return _within(base, ATOM)


def _product(left: Term, right: Term) -> str:
    first = f"({_term(left)})" if left.op == "div" else _within(left, PRODUCT)
    second = _within(right, ATOM)
    last = left.args[1] if left.op in ("mul", "scale") else left
    while last.op in ("transpose", "pinv"):
        last = last.args[0]
    # Side by side, two numbers are refused, a size named `rank` before a bracket is a call, and what
    # follows the mean of a sum could be inside it.
    is_call = second[0] in "([" and first.rpartition(" ")[2].lower() in _CALLED
    is_mean = last.op == "E" and last.args[0].op == "add"
    return f"{first} * {second}" if is_call or is_mean or second[0].isdigit() else f"{first} {second}"


def _is_product(term: Term) -> bool:
    return (term.args[0] if term.op == "neg" else term).op in ("mul", "scale")


def _block(term: Term) -> str:
    cells, width = [_term(arg) for arg in term.args], term.value[1]
    free = ("number", "zeros", "identity")
    is_vector = term.shape.cols is ONE and term.shape.rows.constant is None
    if width == 1 and not is_vector and all(_is_product(arg) or arg.op in free for arg in term.args):
        # [A B; C D] would be taken for four blocks.
        cells = [
            f"({cell})" if _is_product(arg) else cell for arg, cell in zip(term.args, cells, strict=True)
        ]
    return f"[{'; '.join(', '.join(cells[i : i + width]) for i in range(0, len(cells), width))}]"


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(_term, terms))


def _selector(term: Term) -> str:
    if term.op == "all":
        return ":"
    if term.op == "at":
        return f"({_term(term.args[0])})" if term.args[0].op == "neg" else _term(term.args[0])
    if term.value or term.args[0].op in ("at", "span"):
        return _term(untyped(term))
    return ":".join(map(_term, term.args)) if term.op == "span" else f"-{_within(term.args[0], ATOM)}"


def _term(term: Term) -> str:
    args = term.args
    match term.op:
        case _ if has_wrong_count(term):
            pass
        case "ref" if isinstance(term.value, Use):
            return _term(untyped(term))
        case "name" | "var" | "size" | "ref":
            return str(term.value)
        case "pi":
            return "pi"
        case "use":
            return f"{term.value}({_listed(args)})"
        case "select":
            matrix = f"({_term(args[0])})" if args[0].op == "number" else _within(args[0], ATOM)
            return f"{matrix}[{_listed(subscripts_of(term))}]"
        case "all" | "at" | "span" | "without":
            return _selector(term)
        case "given":
            return f"{args[0].op}[{_listed(args[0].args)} | {_listed(args[1:])}]"
        case "realpower":
            exponent_text = _term(args[0])
            # In one pair of brackets, these would be marks of a transpose.
            if exponent_text in ("T", "-T"):
                exponent_text = f"({exponent_text})"
            return f"{_base(term, args[1], False)}^({exponent_text})"
        case "number":
            return number_text(term.value)
        case "identity" | "zeros" | "ones":
            if term.value is None:
                return "I" if term.op == "identity" else "0"
            return f"{'I' if term.op == 'identity' else term.op}({', '.join(map(str, term.value))})"
        case "add":
            rest = (
                f" - {_within(arg.args[0], PRODUCT)}" if arg.op == "neg" else f" + {_within(arg, PRODUCT)}"
                for arg in args[1:]
            )
            return _within(args[0], SUM if args[0].op == "neg" else PRODUCT) + "".join(rest)
        case "neg":
            return "-" + _within(args[0], PRODUCT)
        case "mul" | "scale":
            return _product(*args)
        case "div":
            return f"{_within(args[0], PRODUCT)} / {_within(args[1], ATOM)}"
        case "transpose" if args[0].op in ("number", "tr"):
            return f"({_term(args[0])})'"
        case "transpose" | "pinv" if not is_positive_part(term):
            return _within(args[0], ATOM) + _POSTFIX[term.op]
        case "power" | "inverse" | "sqrt":
            base, exponent = exponent_of(term)
            text = str(exponent) if exponent.denominator == 1 else f"({exponent})"
            return f"{_base(term, base, exponent < 0)}^{text}"
        case "sizepower":
            size = term.value.bracketed
            # A^T and A^t are transposes, so a size of such a name is written as a product.
            name = size.strip("(-)")
            if name == "T" or name in MARKS:
                size = f"(-1 {name})" if "-" in size else f"(1 {name})"
            return f"{_base(term, args[0], False)}^{size}"
        case "block":
            return _block(term)
    inner = _listed(args)
    if term.op in ("diag", "diagvec") and term.shape.is_scalar and len(args) == 1 and binding(args[0]) < ATOM:
        inner = f"({inner})"  # diag(a b) would be taken for two entries
    name = term.op if term.op in FUNCTIONS else "diag"
    return f"{name}[{inner}]" if term.op in MOMENTS else f"{name}({inner})"


def steps(statement: Statement) -> Iterator[tuple[str, Fact, bool]]:
    """Each fact, after the arrow or `and` that joins it on, and whether it continues a chain instead."""
    for joint, part in zip(("", *statement.arrows), statement.parts, strict=True):
        last = None
        for fact in part:
            continues = isinstance(fact, Relation) and fact.left == last
            yield "" if continues else joint, fact, continues
            joint, last = "and", fact.right if isinstance(fact, Relation) else None


def _fact(fact: Fact) -> str:
    match fact:
        case Relation():
            return f"{_term(fact.left)} {fact.op} {_term(fact.right)}"
        case Property():
            return f"{_term(fact.term)} is {fact.name}"
        case Inclusion():
            return f"{_term(fact.left)} in col({_term(fact.right)})"
        case Distribution():
            given = f" | {_listed(fact.given)}" if fact.given else ""
            return f"{_term(fact.subject)}{given} ~ {fact.family}({_listed(fact.parameters)})"
        case Independence():
            return f"independent({_listed(fact.terms)})"
        case Quantified():
            return f"(for {fact.quantifier} {_listed(fact.bound)}: {show(fact.body)})"
        case _:
            assert_never(fact)


def step_texts(statement: Statement) -> list[str]:
    """A statement, cut before each of its facts."""
    texts = []
    for joint, fact, continues in steps(statement):
        if continues and isinstance(fact, Relation):
            texts.append(f"{fact.op} {_term(fact.right)}")
        else:
            texts.append(f"{joint} {_fact(fact)}".lstrip())
    return texts


def _variable(variable: Variable) -> str:
    words = ["scalar" if variable.shape.is_scalar else str(variable.shape), *variable.properties]
    if variable.index_of:
        words = [f"index of {variable.index_of.bracketed}"]
    if variable.mean is not None and variable.cov is not None:
        cov = "cov" if variable.shape.cols is ONE else "row cov"
        words += ["random", "normal"] if variable.normal else ["random"]
        words += [f"mean {_term(variable.mean)}", f"{cov} {_term(variable.cov)}"]
    return f"let {variable.name} : {', '.join([*words, *map(_fact, variable.conditions)])}"


def question_text(question: Question) -> str:
    """What follows the name on a `find` line."""
    subject = _term(question.subject) if question.subject else ""
    if question.facts:
        text = f"{subject} {question.kind} {show(Statement((question.facts,)))}".lstrip()
    else:
        text = f"law of {subject}" if question.kind == "law" else subject
    if question.given:
        text += f" | {', '.join(map(_term, question.given))}"
    return text if question.using is None else f"{text} using {', '.join(question.using)}"


def show(thing: Term | Fact | Statement | Variable | Definition | Claim) -> str:
    """A tree, raw or typed, or a whole line, in the claim language."""
    match thing:
        case Term():
            return _term(thing)
        case Statement():
            return " ".join(step_texts(thing))
        case Variable():
            return _variable(thing)
        case Definition():
            parameters = f"({', '.join(thing.parameters)})" if thing.parameters else ""
            return f"define {thing.name}{parameters} = {_term(thing.raw)}"
        case Claim(question=Question() as question, answer=None):
            return f"find {thing.name}: {question_text(question)}"
        case Claim():
            return (
                f"{'slip' if thing.slip else 'claim'} {thing.name}: {show(thing.raw) if thing.raw else '?'}"
            )
    return _fact(thing)


def brief(term: Term, width: int = 60) -> str:
    """A term quoted in a message."""
    text = _term(term)
    return f"`{text if len(text) <= width else text[: width - 3] + '...'}`"
