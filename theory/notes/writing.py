"""Raw trees back to LaTeX, in the notation of the notes that they came from."""

from collections.abc import Mapping
from fractions import Fraction

from theory.language import Distribution, Fact, Independence, Property, Relation, Size, Statement, Term
from theory.language.operators import MOMENTS
from theory.language.printing import ATOM, PRODUCT, SUM, binding, exponent_of
from theory.notes.symbols import Notation
from theory.notes.trees import Range
from theory.notes.vocabulary import is_letter

_SIGNS = {"<=": "\\le", ">=": "\\ge", "!=": "\\ne", "=>": "\\implies", "<=>": "\\iff"}
_TRANSPOSES = {"'": "'", "prime": "^\\prime", "top": "^\\top"}
_PRODUCTS = {"kron": "\\otimes", "hadamard": "\\odot"}


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"\\frac{{{value.numerator}}}{{{value.denominator}}}"


def _typed(token: str) -> str:
    return f"\\{token}" if len(token) > 1 and is_letter(token) else token


class _Writer:
    def __init__(self, notation: Notation, written: Mapping[Term, Term]) -> None:
        self.notation, self.written = notation, written
        usual = next(iter(notation.transposes.most_common(1)), ("'",))[0]
        self.transpose = _TRANSPOSES.get(usual, f"^{{{usual if len(usual) == 1 else 'T'}}}")

    def constant(self, letter: str, sizes: tuple[Size, ...] | None, bold: bool) -> str:
        text = f"\\mathbf{{{letter}}}" if bold else letter
        below = " \\times ".join(
            size.bracketed if len(sizes or ()) > 1 else str(size) for size in sizes or ()
        )
        return f"{text}_{{{below}}}" if below else text

    def within(self, term: Term, level: int) -> str:
        term = self.written.get(term, term)
        loose = binding(term) < level and not (term.op == "div" and level == PRODUCT)
        return f"({self.term(term)})" if loose or term.op in _PRODUCTS else self.term(term)

    def symbol(self, name: str) -> str:
        symbol = self.notation.symbol(name)
        if symbol.spelling:
            return symbol.spelling
        bare = self.notation.names.get(symbol.head.with_scripts((), ()))
        text = (bare and self.notation.symbol(bare).spelling) or _typed(symbol.letter)
        for sign, script in zip("_^", symbol.scripts, strict=True):
            text += f"{sign}{{{' '.join(map(_typed, script))}}}" if script else ""
        call = self.notation.calls.get(name)
        return f"{text}({call.template.format(*map(self.term, call.parts))})" if call else text

    def base(self, term: Term) -> str:
        """A term that is about to get a superscript."""
        raised = term.op in ("transpose", "pinv", "power", "inverse", "sqrt", "sizepower", "realpower", "sum")
        text = self.within(term, ATOM)
        return f"({text})" if raised else f"{{{text}}}" if term.op == "name" and "^" in text else text

    def term(self, term: Term) -> str:
        term = self.written.get(term, term)
        args = term.args
        match term.op:
            case "name" | "var" | "size" | "ref":
                return self.symbol(term.value)
            case "number":
                return _number(term.value)
            case "identity" | "zeros" | "ones":
                letter = {"identity": "I", "zeros": "0", "ones": "1"}[term.op]
                return self.constant(letter, term.value, self.notation.uses_bold or letter == "1")
            case "add":
                rest = (
                    f" - {self.within(a.args[0], PRODUCT)}"
                    if a.op == "neg"
                    else f" + {self.within(a, PRODUCT)}"
                    for a in args[1:]
                )
                return self.within(args[0], SUM if args[0].op == "neg" else PRODUCT) + "".join(rest)
            case "neg":
                return "-" + self.within(args[0], PRODUCT)
            case "mul" | "scale":
                right = self.within(args[1], PRODUCT if args[1].op == "div" else ATOM)
                left = (
                    f"({self.term(args[0])})"
                    if args[0].op in ("sum", "prod")
                    else self.within(args[0], PRODUCT)
                )
                return left + (" \\cdot " if right[0].isdigit() else " ") + right
            case "div":
                return f"\\frac{{{self.term(args[0])}}}{{{self.term(args[1])}}}"
            case "transpose" | "pinv":
                return self.base(args[0]) + (self.transpose if term.op == "transpose" else "^+")
            case "power" | "inverse" | "sqrt":
                base, exponent = exponent_of(term)
                return f"{self.base(base)}^{{{exponent}}}"
            case "sizepower":
                return f"{self.base(args[0])}^{{{term.value}}}"
            case "block":
                width = term.value[1]
                rows = (" & ".join(map(self.term, args[i : i + width])) for i in range(0, len(args), width))
                return "\\begin{pmatrix} " + " \\\\ ".join(rows) + " \\end{pmatrix}"
            case "kron" | "hadamard":
                return f" {_PRODUCTS[term.op]} ".join(self.within(arg, ATOM) for arg in args)
            case "norm":
                return f"\\|{self.term(args[0])}\\|"
            case "sum" | "prod":
                over = self.written.get(Term(term.op, args[:1]), term).value or Range(args[0].value, None)
                ends = f"_{{{over.letter}=1}}^{{{over.size}}}" if over.size else f"_{{{over.letter}}}"
                return f"\\{term.op}{ends} {self.within(args[-1], PRODUCT)}"
            case "derivative" | "diff" | "grad" | "jacobian":
                return f"\\frac{{\\partial}}{{\\partial {self.term(args[1])}}} {self.within(args[0], ATOM)}"
            case "entry":
                return f"({self.term(args[0])})_{{{' '.join(term.value)}}}"
            case "select":
                places = (self.term(at.args[0]).rstrip("_") if at.args else "\\cdot" for at in args[1:])
                whole = self.base(args[0]).removesuffix("_all")
                return f"{whole if '_' not in whole else f'({whole})'}_{{{' '.join(places)}}}"
            case "realpower":
                return f"{self.base(args[1])}^{{{self.term(args[0])}}}"
            case "exp" | "log":
                return f"\\{term.op}({self.term(args[0])})"
        op = "diag" if term.op == "diagvec" else term.op
        inner = ", ".join(map(self.term, args))
        name = self.notation.moments.get(op) or ("E" if op == "E" else f"\\operatorname{{{op}}}")
        return f"{name}[{inner}]" if op == "E" and op in MOMENTS else f"{name}({inner})"

    def fact(self, fact: Fact) -> str:
        if isinstance(fact, Property):
            return f"{self.term(fact.term)} \\text{{ is {fact.name}}}"
        if isinstance(fact, Distribution):
            family = "\\chi^2" if fact.family == "chi2" else fact.family
            return f"{self.term(fact.subject)} \\sim {family}({', '.join(map(self.term, fact.parameters))})"
        if isinstance(fact, Independence):
            return " \\perp ".join(map(self.term, fact.terms))
        assert isinstance(fact, Relation)  # notes state no other facts
        return f"{self.term(fact.left)} {_SIGNS.get(fact.op, fact.op)} {self.term(fact.right)}"


def write(
    thing: Term | Fact | Statement, notation: Notation, written: Mapping[Term, Term] | None = None
) -> str:
    """LaTeX with the author's own symbols, macros and sign for the transpose.

    `written` has what the notes wrote for some terms of the claim language.
    """
    writer = _Writer(notation, written or {})
    if isinstance(thing, Term):
        return writer.term(thing)
    if not isinstance(thing, Statement):
        return writer.fact(thing)
    parts = [" \\text{ and } ".join(map(writer.fact, part)) for part in thing.parts]
    return parts[0] + "".join(
        f" {_SIGNS[arrow]} {part}" for arrow, part in zip(thing.arrows, parts[1:], strict=True)
    )
