"""Trees back to the claim language. Reading what is printed gives the same tree."""

from collections.abc import Iterator
from decimal import Context
from fractions import Fraction

from theory.language.facts import Fact, Property, Relation, Statement
from theory.language.operators import FUNCTIONS, MOMENTS
from theory.language.scope import Claim, Definition, Variable
from theory.language.terms import Term

SUM, PRODUCT, ATOM = range(3)
_POSTFIX = {"transpose": "'", "pinv": "^+"}
_CALLED = {
    "zeros",
    "ones",
    *(word.lower() for name, record in FUNCTIONS.items() for word in (name, *record.spellings)),
}


def binding(term: Term) -> int:
    """How tightly a term's outermost operator binds."""
    if term.op in ("add", "neg"):
        return SUM
    return PRODUCT if term.op in ("mul", "scale", "div") else ATOM


def exponent_of(term: Term) -> tuple[Term, Fraction]:
    """A `power`, `inverse` or `sqrt` as one base and exponent: power(inverse(A), 2) is A and -2."""
    exponent = Fraction(1)
    if term.op == "power":
        if term.value < 2:
            return term.args[0], Fraction(term.value)
        term, exponent = term.args[0], Fraction(term.value)
    if term.op == "inverse":
        term, exponent = term.args[0], -exponent
    if term.op == "sqrt" and exponent.numerator % 2:
        term, exponent = term.args[0], exponent / 2
    return term, exponent


def number_text(value: Fraction) -> str:
    """A decimal where one is exact."""
    decimal = Context(prec=400).divide(value.numerator, value.denominator)
    return f"{decimal:f}" if Fraction(decimal) == value else f"({value})"


def _within(term: Term, level: int) -> str:
    return _term(term) if binding(term) >= level else f"({_term(term)})"


def _term(term: Term) -> str:
    args = term.args
    match term.op:
        case "name" | "var" | "size" | "ref":
            return str(term.value)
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
            left, right = _within(args[0], PRODUCT), _within(args[1], ATOM)
            # Side by side, two numbers are refused, and a size named `rank` before a bracket is a call.
            call = right[0] in "([" and left.rpartition(" ")[2].lower() in _CALLED
            return left + (" * " if call or right[0].isdigit() else " ") + right
        case "div":
            return f"{_within(args[0], PRODUCT)} / {_within(args[1], ATOM)}"
        case "transpose" | "pinv":
            return _within(args[0], ATOM) + _POSTFIX[term.op]
        case "power" | "inverse" | "sqrt":
            base, exponent = exponent_of(term)
            return f"{_within(base, ATOM)}^{exponent if exponent.denominator == 1 else f'({exponent})'}"
        case "sizepower":
            size = term.value.bracketed
            # A size named T is written as a product, since A^T and A^(-T) are transposes.
            size = {"T": "(1 T)", "(-T)": "(-1 T)"}.get(size, size)
            return f"{_within(args[0], ATOM)}^{size}"
        case "block":
            width = term.value[1]
            rows = (", ".join(map(_term, args[i : i + width])) for i in range(0, len(args), width))
            return f"[{'; '.join(rows)}]"
    inner = ", ".join(map(_term, args))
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


def step_texts(statement: Statement) -> list[str]:
    """A statement, cut before each of its facts."""
    texts = []
    for joint, fact, continues in steps(statement):
        end = f"is {fact.name}" if isinstance(fact, Property) else f"{fact.op} {_term(fact.right)}"
        texts.append(end if continues else f"{joint} {_term(fact.terms[0])} {end}".lstrip())
    return texts


def _variable(variable: Variable) -> str:
    words = ["scalar" if variable.shape.is_scalar else str(variable.shape), *variable.properties]
    if variable.mean is not None and variable.cov is not None:
        words += ["random", *["normal"] * variable.normal]
        words += [f"mean {_term(variable.mean)}", f"cov {_term(variable.cov)}"]
    return f"let {variable.name} : {', '.join(words)}"


def show(thing: Term | Fact | Statement | Variable | Definition | Claim) -> str:
    """A tree, raw or typed, or a whole line, in the claim language."""
    match thing:
        case Term():
            return _term(thing)
        case Relation() | Property():
            return show(Statement(((thing,),)))
        case Statement():
            return " ".join(step_texts(thing))
        case Variable():
            return _variable(thing)
        case Definition():
            return f"define {thing.name} = {_term(thing.raw)}"
        case Claim():
            return (
                f"{'slip' if thing.slip else 'claim'} {thing.name}: {show(thing.raw) if thing.raw else '?'}"
            )


def brief(term: Term, width: int = 60) -> str:
    """A term quoted in a message."""
    text = _term(term)
    return f"`{text if len(text) <= width else text[: width - 3] + '...'}`"
